//! Cuts a file into tokens. A token is a kind and a span; the parser reads its text when it must.

use braidc_source::{Diagnostic, SourceFile, Span};
use logos::Logos;

use crate::Result;

#[derive(Logos, Clone, Copy, PartialEq, Eq, Debug)]
#[logos(skip r"[ \t\n\f\v]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[rustfmt::skip]
pub enum Token {
    /// Programs use `type`, `alias`, `structure` and `global` as names too.
    #[regex("[a-zA-Z_][a-zA-Z0-9_]*")] Name,
    #[regex("[0-9]+")] Decimal,
    #[regex("0[xX][0-9a-fA-F]+")] Hexadecimal,
    #[regex(r"[0-9]+\.[0-9]+")] Real,
    #[regex(r#""[^"]*""#)] Text,

    #[token("do")] Do,
    #[token("else")] Else,
    #[token("elseif")] ElseIf,
    #[token("false")] False,
    #[token("if")] If,
    #[token("nothing")] Nothing,
    #[token("ref")] Ref,
    #[token("return")] Return,
    #[token("true")] True,
    #[token("while")] While,

    #[token("(")] LeftParen,
    #[token(")")] RightParen,
    #[token("[")] LeftBracket,
    #[token("]")] RightBracket,
    #[token("{")] LeftBrace,
    #[token("}")] RightBrace,
    #[token(",")] Comma,
    #[token(":")] Colon,
    #[token(".")] Dot,
    #[token("->")] Arrow,
    #[token("|")] Bar,
    #[token("=")] Assign,
    #[token("+=")] PlusAssign,
    #[token("-=")] MinusAssign,
    #[token("++")] Increment,
    #[token("--")] Decrement,
    #[token("!")] Bang,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token(";")] Semicolon,
    #[token("&")] Ampersand,
    #[token("&&")] And,
    #[token("==")] Equal,
    #[token("!=")] Unequal,
    #[token("<")] Less,
    #[token(">")] Greater,

    /// What other languages have.
    #[regex(r"<=|>=|\|\||%|\*=|/=|/\*")] Borrowed,
    End,
}

/// The last is [`Token::End`].
pub fn tokens(file: &SourceFile) -> Result<Vec<(Token, Span)>> {
    let token = |(token, bytes): (std::result::Result<Token, ()>, std::ops::Range<usize>)| {
        let (text, span) = (&file.text[bytes.clone()], file.span(bytes));
        match token {
            Ok(Token::Borrowed) => {
                Err(Diagnostic::new(span, format!("Epoch has no `{text}`"))
                    .help([instead_of(text)]))
            }
            Ok(token) => Ok((token, span)),
            Err(()) if text.starts_with('"') => {
                Err(Diagnostic::new(Span { end: span.start + 1, ..span }, "this string never ends"))
            }
            Err(()) => {
                Err(Diagnostic::new(span, format!("`{}` is not Epoch", text.escape_debug())))
            }
        }
    };
    let end = (Token::End, file.span(file.text.len()..file.text.len()));
    Token::lexer(&file.text).spanned().map(token).chain([Ok(end)]).collect()
}

fn instead_of(operator: &str) -> &'static str {
    match operator {
        "<=" => "write `!(a > b)`",
        ">=" => "write `!(a < b)`",
        "||" => "write `!(!a && !b)`",
        "%" => "write `a - a / b * b`",
        "*=" => "write `a = a * b`",
        "/=" => "write `a = a / b`",
        _ => "start each line of a comment with `//`",
    }
}
