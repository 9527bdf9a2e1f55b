//! A recursive-descent parser. Nothing ends a declaration or a statement, so each is told from what
//! went before by its first few tokens.

mod declarations;
mod expressions;
mod statements;

use braidc_source::{DEEPEST_NESTING, Diagnostic, SourceFile, Span, too_deep};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::lexer::{self, Token};
use crate::syntax::{Applied, Module, Name, Type, TypeForm};

/// Adds the file's declarations to the module.
pub fn parse(file: &SourceFile, module: &mut Module) -> Result<()> {
    let tokens = lexer::tokens(file)?;
    let mut parser = Parser { file, closers: closers(&tokens), tokens, at: 0, depth: 0 };
    while parser.peek() != Token::End {
        parser.declaration(module)?;
    }
    Ok(())
}

struct Parser<'a> {
    file: &'a SourceFile,
    tokens: Vec<(Token, Span)>,
    /// For each `<` that could start template arguments, where their `>` is.
    closers: FxHashMap<usize, usize>,
    at: usize,
    depth: u32,
}

fn closers(tokens: &[(Token, Span)]) -> FxHashMap<usize, usize> {
    use Token::*;
    let (mut closers, mut open) = (FxHashMap::default(), Vec::new());
    for (at, (token, _)) in tokens.iter().enumerate() {
        match token {
            Less => open.push(at),
            Greater => closers.extend(open.pop().map(|opener| (opener, at))),
            Name | Nothing | Comma | LeftBracket | RightBracket => {}
            Decimal if !open.is_empty() && tokens[at - 1].0 == LeftBracket => {}
            _ => open.clear(),
        }
    }
    closers
}

impl<'a> Parser<'a> {
    fn token_at(&self, at: usize) -> Token {
        self.tokens.get(at).map_or(Token::End, |(token, _)| *token)
    }

    fn peek(&self) -> Token {
        self.token_at(self.at)
    }

    fn span(&self) -> Span {
        self.tokens[self.at].1
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].1)
    }

    fn text(&self, span: Span) -> &'a str {
        &self.file.text[span.start - self.file.start..span.end - self.file.start]
    }

    /// Whether nothing comes between the token and the one before it.
    fn touches_previous(&self, at: usize) -> bool {
        self.tokens[at - 1].1.end == self.tokens[at].1.start
    }

    fn advance(&mut self) -> Span {
        self.at += 1;
        self.tokens[self.at - 1].1
    }

    fn eat(&mut self, token: Token) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = match self.peek() {
            Token::End => "the end of the file".to_owned(),
            Token::Text => "a string".to_owned(),
            _ => format!("`{}`", self.text(self.span())),
        };
        let is_terminator = self.peek() == Token::Semicolon
            || self.at > 0 && self.token_at(self.at - 1) == Token::Semicolon;
        Diagnostic::new(self.span(), format!("expected {wanted}, and found {found}"))
            .help(is_terminator.then_some("`;` joins strings, and nothing ends a statement"))
    }

    fn expect(&mut self, token: Token, wanted: &str) -> Result<Span> {
        if self.peek() == token { Ok(self.advance()) } else { Err(self.unexpected(wanted)) }
    }

    fn name(&mut self, wanted: &str) -> Result<Name> {
        let span = self.expect(Token::Name, wanted)?;
        Ok(Name { text: self.text(span).into(), span })
    }

    /// One or more.
    fn separated<T>(
        &mut self,
        separator: Token,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn deepen(&mut self) -> Result<()> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING { Err(too_deep(self.span())) } else { Ok(()) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = self.depth;
        self.deepen()?;
        let parsed = parse(self)?;
        self.depth = outer;
        Ok(parsed)
    }

    /// The token after the name at `at` and its template arguments.
    fn after_applied(&self, at: usize) -> usize {
        self.closers.get(&(at + 1)).map_or(at + 1, |closer| closer + 1)
    }

    /// Whether `Type name =` comes next.
    fn is_at_variable(&self) -> bool {
        use Token::*;
        let are = |at: usize, wanted: &[Token]| {
            wanted.iter().zip(at..).all(|(&token, at)| self.token_at(at) == token)
        };
        let mut at = self.after_applied(self.at);
        while are(at, &[LeftBracket, Decimal, RightBracket]) {
            at += 3;
        }
        matches!(self.peek(), Name | Nothing) && are(at, &[Name, Assign])
    }

    fn applied(&mut self, name: Name) -> Result<Applied> {
        let mut args = Vec::new();
        if self.eat(Token::Less) {
            args = self.separated(Token::Comma, Self::ty)?;
            self.expect(Token::Greater, "`,` or `>`")?;
        }
        Ok(Applied { name, args })
    }

    fn ty(&mut self) -> Result<Type> {
        self.nested(|this| {
            let name = match this.peek() {
                Token::Nothing => Name { text: "nothing".into(), span: this.advance() },
                _ => this.name("a type")?,
            };
            let form = TypeForm::Named(this.applied(name)?);
            let mut lengths = Vec::new();
            while this.peek() == Token::LeftBracket && this.token_at(this.at + 1) == Token::Decimal
            {
                this.deepen()?;
                this.advance();
                let digits = this.advance();
                lengths.push(this.text(digits).parse().unwrap_or(i64::MAX));
                this.expect(Token::RightBracket, "`]`")?;
            }
            // As in C, the first length is that of the first index.
            let span = this.since(name.span);
            Ok(lengths.into_iter().rev().fold(Type { form, span }, |element, length| Type {
                form: TypeForm::Array(Box::new(element), length),
                span,
            }))
        })
    }
}
