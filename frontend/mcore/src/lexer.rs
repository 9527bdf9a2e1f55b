//! MCore's tokens.

use braidc_source::{Diagnostic, SourceFile, Span};
use logos::{FilterResult, Lexer, Logos};

macro_rules! tokens {
    ($($fixed:ident $text:literal)*) => {
        #[derive(Logos, Clone, Copy, PartialEq, Debug)]
        #[logos(skip r"[ \t\n\x0c]+")]
        #[logos(skip(r"--[^\n]*", allow_greedy = true))]
        pub enum Kind {
            $(#[token($text)] $fixed,)*
            #[regex("[a-z][A-Za-z0-9_]*|_[A-Za-z0-9_]+")]
            Lower,
            #[regex("[A-Z][A-Za-z0-9_]*")]
            Upper,
            #[regex(r#"#var"([^"\\]|\\.)*""#)]
            QuotedVar,
            #[regex(r#"#con"([^"\\]|\\.)*""#)]
            QuotedCon,
            #[regex(r#"#type"([^"\\]|\\.)*""#)]
            QuotedType,
            #[regex(r#"#label"([^"\\]|\\.)*""#)]
            QuotedLabel,
            #[regex(r#"#frozen"([^"\\]|\\.)*""#)]
            Frozen,
            #[regex("-?[0-9]+")]
            Integer,
            #[regex(r"-?[0-9]+(\.[0-9]*([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")]
            Decimal,
            #[regex(r"'([^\\]|\\.)'")]
            Character,
            #[regex(r#""([^"\\]|\\.)*""#)]
            Text,
            #[token("/-", block_comment)]
            EndOfFile,
        }

        impl Kind {
            pub fn description(self) -> &'static str {
                match self {
                    $(Kind::$fixed => concat!("`", $text, "`"),)*
                    Kind::Lower => "a name",
                    Kind::QuotedVar => "a quoted name",
                    Kind::QuotedLabel => "a quoted label",
                    Kind::Frozen => "a frozen name",
                    Kind::Upper | Kind::QuotedCon | Kind::QuotedType => "a capitalised name",
                    Kind::Integer | Kind::Decimal => "a number",
                    Kind::Character => "a character",
                    Kind::Text => "a string",
                    Kind::EndOfFile => "the end of the file",
                }
            }
        }
    };
}

tokens! {
    If "if" Then "then" Else "else" True "true" False "false" Match "match" With "with"
    Utest "utest" Type "type" Con "con" Lang "lang" Let "let" Recursive "recursive" Lam "lam"
    In "in" End "end" Syn "syn" Sem "sem" Use "use" Mexpr "mexpr" Include "include" Never "never"
    Using "using" External "external" Switch "switch" Case "case" All "all" Dive "dive"
    Prerun "prerun" Unknown "Unknown" Bool "Bool" Int "Int" Float "Float" Char "Char"
    String "String" Tensor "Tensor"
    Equals "=" Plus "+" Concat "++" OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]"
    OpenBrace "{" CloseBrace "}" Colon ":" DoubleColon "::" Comma "," Semicolon ";" Dot "."
    Bar "|" And "&" Not "!" Underscore "_" Arrow "->" Greater ">" Less "<"
}

fn block_comment(lexer: &mut Lexer<Kind>) -> FilterResult<(), ()> {
    let (rest, mut depth, mut at) = (lexer.remainder().as_bytes(), 1, 0);
    while depth > 0 {
        match rest.get(at..at + 2) {
            None => return FilterResult::Error(()),
            Some(b"/-") => (depth, at) = (depth + 1, at + 2),
            Some(b"-/") => (depth, at) = (depth - 1, at + 2),
            Some(_) => at += 1,
        }
    }
    lexer.bump(at);
    FilterResult::Skip
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: Span,
}

/// The last token is the end of the file.
pub fn tokens(file: &SourceFile) -> Result<Vec<Token<'_>>, Diagnostic> {
    let mut tokens = Vec::with_capacity(file.text.len() / 4);
    for (kind, bytes) in Kind::lexer(&file.text).spanned() {
        let kind = kind.map_err(|()| stray(file, bytes.start))?;
        tokens.push(Token { kind, text: &file.text[bytes.clone()], span: file.span(bytes) });
    }
    let end = file.text.trim_end().len();
    tokens.push(Token { kind: Kind::EndOfFile, text: "", span: file.span(end..end) });
    Ok(tokens)
}

fn stray(file: &SourceFile, at: usize) -> Diagnostic {
    let rest = &file.text[at..];
    let first = rest.chars().next().unwrap_or_default();
    let span = file.span(at..at + first.len_utf8());
    let help = match first {
        '/' if rest.starts_with("/-") => {
            return Diagnostic::new(span, "this comment is never closed");
        }
        '"' => return Diagnostic::new(span, "this string is never closed"),
        '\'' => Some("a character is written as `'a'`, and a name has no primes"),
        '-' | '*' | '/' | '%' => {
            Some("there are no operators: write `subi a b`, `mulf a b` and so on")
        }
        '#' => Some("a comment starts with `--`"),
        '\0' => Some("the file may be UTF-16 or binary: save it as UTF-8"),
        _ => None,
    };
    Diagnostic::new(span, format!("unexpected character `{}`", first.escape_debug())).help(help)
}

impl Token<'_> {
    /// What stands between the quotes of a string, a character or a quoted name.
    pub fn unquoted(&self) -> Result<String, Diagnostic> {
        let start = self.text.find(['"', '\'']).map_or(0, |quote| quote + 1);
        let (mut rest, mut text) = (self.text[start..self.text.len() - 1].chars(), String::new());
        while let Some(next) = rest.next() {
            text.push(match (next == '\\').then(|| rest.next()).flatten() {
                None => next,
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some(same @ ('\\' | '\'' | '"' | '?')) => same,
                Some(other) => {
                    let diagnostic =
                        Diagnostic::new(self.span, format!("`\\{other}` is not an escape"));
                    return Err(diagnostic.help([r#"the escapes are \n \t \r \\ \' \" and \?"#]));
                }
            });
        }
        Ok(text)
    }
}
