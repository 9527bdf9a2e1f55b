//! A recursive-descent parser. This file holds the cursor and what all of the grammar shares.

mod atoms;
mod declarations;
mod expressions;
mod literals;
mod patterns;
mod types;

use std::mem;

use braidc_source::{DEEPEST_NESTING, Diagnostic, SourceFile, Span, too_deep};
use itertools::Itertools;
use ustr::{Ustr, ustr};

use crate::Result;
use crate::lexer::{self, Token};
use crate::syntax::{Declaration, Name, Path, are_positions};

/// A definition's body and the leaf at the bottom are not levels that the user would count.
const UNCOUNTED: u32 = 2;

pub fn parse(file: &SourceFile) -> Result<Vec<Declaration>> {
    let mut parser = Parser { file, tokens: lexer::tokens(file)?, at: 0, depth: 0, deepest: 0 };
    parser.declarations(Token::End)
}

struct Parser<'a> {
    file: &'a SourceFile,
    tokens: Vec<(Token, Span)>,
    at: usize,
    depth: u32,
    /// The depth of the lowest node since the innermost `apart` began.
    deepest: u32,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> Token {
        self.tokens[self.at].0
    }

    fn ahead(&self, distance: usize) -> Token {
        self.tokens.get(self.at + distance).map_or(Token::End, |token| token.0)
    }

    fn span(&self) -> Span {
        self.tokens[self.at].1
    }

    /// From `start` to the last token that was taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].1)
    }

    fn text_of(&self, span: Span) -> &'a str {
        &self.file.text[span.start - self.file.start..span.end - self.file.start]
    }

    fn text(&self) -> &'a str {
        self.text_of(self.span())
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        span
    }

    fn eat_if(&mut self, is_wanted: bool) -> bool {
        if is_wanted {
            self.advance();
        }
        is_wanted
    }

    fn eat(&mut self, token: Token) -> bool {
        self.eat_if(self.peek() == token)
    }

    fn eat_operator(&mut self, text: &str) -> bool {
        self.eat_if(self.peek() == Token::Operator && self.text() == text)
    }

    fn at_bracket(&self) -> bool {
        matches!(self.peek(), Token::LeftBracket | Token::IndexBracket)
    }

    fn eat_bracket(&mut self) -> bool {
        self.eat_if(self.at_bracket())
    }

    fn expect(&mut self, token: Token, wanted: &str) -> Result<Span> {
        if self.peek() == token { Ok(self.advance()) } else { Err(self.expected(wanted)) }
    }

    fn expected(&self, wanted: &str) -> Diagnostic {
        let found = match self.peek() {
            Token::End => "the end of the file".to_owned(),
            Token::Text => "a string".to_owned(),
            _ => format!("`{}`", self.text()),
        };
        Diagnostic::new(self.span(), format!("expected {wanted}, found {found}"))
    }

    /// Counts a node above all that the innermost `apart` has parsed. A chain that groups to the
    /// left deepens the tree without any recursion here.
    fn deepen(&mut self) -> Result<()> {
        self.deepest += 1;
        if self.deepest > DEEPEST_NESTING + UNCOUNTED { Err(too_deep(self.span())) } else { Ok(()) }
    }

    fn apart<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outer = mem::replace(&mut self.deepest, self.depth);
        let parsed = parse(self);
        self.deepest = self.deepest.max(outer);
        parsed
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.apart(|parser| {
            parser.deepen()?;
            parser.depth += 1;
            let parsed = parse(parser);
            parser.depth -= 1;
            parsed
        })
    }

    /// Items with commas between them and perhaps after them, then `close`.
    fn list<T>(
        &mut self,
        close: Token,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(Token::Comma) && self.peek() != close {
                return Err(self.expected(match close {
                    Token::RightParen => "`,` or `)`",
                    Token::RightBracket => "`,` or `]`",
                    _ => "`,` or `}`",
                }));
            }
        }
        Ok(items)
    }

    /// The fields between braces, the first of which is taken. `value` is given each label.
    fn fields<T>(
        &mut self,
        mut value: impl FnMut(&mut Self, Name) -> Result<T>,
    ) -> Result<Vec<(Ustr, T)>> {
        let fields = self.list(Token::RightBrace, |parser| {
            let label = parser.label()?;
            Ok((label, value(parser, label)?))
        })?;
        in_label_order(fields, "field")
    }

    fn take_name(&mut self) -> Name {
        Name { text: ustr(self.text()), span: self.advance() }
    }

    fn name(&mut self) -> Result<Name> {
        if self.peek() == Token::Name { Ok(self.take_name()) } else { Err(self.expected("a name")) }
    }

    fn label(&mut self) -> Result<Name> {
        let is_position =
            self.peek() == Token::Integer && self.text().bytes().all(|it| it.is_ascii_digit());
        if is_position { Ok(self.take_name()) } else { self.name() }
    }

    fn constructor(&mut self) -> Name {
        Name { text: ustr(&self.text()[1..]), span: self.advance() }
    }

    fn path(&mut self) -> Result<Path> {
        self.apart(|parser| {
            let mut path = vec![parser.name()?];
            while parser.peek() == Token::Dot && parser.ahead(1) == Token::Name {
                parser.deepen()?;
                parser.advance();
                path.push(parser.take_name());
            }
            Ok(path)
        })
    }

    /// An operator that is being defined.
    fn new_operator(&mut self) -> Result<Name> {
        let fault = match self.peek() {
            Token::Bang => "`!` is a prefix operator, and cannot be redefined",
            Token::Operator if matches!(self.text(), "&&" | "||") => {
                "`&&` and `||` cannot be redefined"
            }
            Token::Operator | Token::Quoted => match self.operator()[..] {
                [name] => return Ok(name),
                ref path => {
                    let message = "a name that is being defined cannot be qualified";
                    return Err(Diagnostic::new(path[0].span, message));
                }
            },
            _ => return Err(self.expected("an operator")),
        };
        Err(Diagnostic::new(self.span(), fault))
    }

    /// Takes an `Operator` or a `Quoted` token.
    fn operator(&mut self) -> Path {
        let mut rest = self.text().trim_matches('`');
        let span = self.advance();
        let mut path = Vec::new();
        while rest.starts_with(starts_name)
            && let Some((module, after)) = rest.split_once('.')
        {
            path.push(Name { text: ustr(module), span });
            rest = after;
        }
        path.push(Name { text: ustr(rest), span });
        path
    }

    fn at_operator_in_parentheses(&self) -> bool {
        self.peek() == Token::LeftParen
            && matches!(self.ahead(1), Token::Operator | Token::Quoted | Token::Bang)
            && self.ahead(2) == Token::RightParen
    }

    /// `name` or `(+)`.
    fn new_name(&mut self) -> Result<Name> {
        if !self.at_operator_in_parentheses() {
            return self.name();
        }
        self.advance();
        let name = self.new_operator()?;
        self.advance();
        Ok(name)
    }

    /// Gives the text of each, with no spaces.
    fn attributes(&mut self) -> Result<Vec<String>> {
        let mut attributes = Vec::new();
        while self.eat(Token::Attribute) {
            if self.text() == "param" {
                let span = self.tokens[self.at].1;
                return Err(Diagnostic::new(span, "tuning parameters are not supported yet"));
            }
            let start = self.at;
            self.attribute()?;
            attributes
                .push(self.tokens[start..self.at].iter().map(|it| self.text_of(it.1)).collect());
            self.expect(Token::RightBracket, "`]`")?;
        }
        Ok(attributes)
    }

    fn attribute(&mut self) -> Result<()> {
        if !self.eat(Token::Integer) {
            self.expect(Token::Name, "an attribute")?;
            if self.eat(Token::LeftParen) {
                self.nested(|parser| parser.list(Token::RightParen, Self::attribute))?;
            }
        }
        Ok(())
    }
}

fn starts_name(first: char) -> bool {
    first.is_ascii_alphabetic() || first == '_'
}

fn numbered<T>(parts: Vec<T>) -> Vec<(Ustr, T)> {
    parts.into_iter().enumerate().map(|(at, part)| (ustr(&at.to_string()), part)).collect()
}

fn in_label_order<T>(mut parts: Vec<(Name, T)>, what: &str) -> Result<Vec<(Ustr, T)>> {
    parts.sort_by_key(|(label, _)| label.text.as_str());
    let mut neighbours = parts.iter().map(|(label, _)| label).tuple_windows();
    if let Some((first, second)) = neighbours.find(|(first, second)| first.text == second.text) {
        let message = format!("the {what} `{}` appears twice", first.text);
        return Err(Diagnostic::new(second.span, message).cause(first.span, "first here"));
    }
    if are_positions(parts.iter().map(|(label, _)| label.text)) {
        parts.sort_by_key(|(label, _)| label.text.len());
    }
    Ok(parts.into_iter().map(|(label, part)| (label.text, part)).collect())
}
