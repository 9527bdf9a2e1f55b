//! Cuts a file into tokens. A token is a kind and a span; the parser reads its text when it must.

use braidc_source::{Diagnostic, SourceFile, Span};
use logos::Logos;

use crate::Result;

#[derive(Logos, Clone, Copy, PartialEq, Eq, Debug)]
#[logos(skip r"[ \t\n\f\v]+")]
#[logos(skip(r"--[^\n]*", priority = 20, allow_greedy = true))]
#[logos(subpattern name = r"([a-zA-Z]|_[a-zA-Z0-9])[a-zA-Z0-9_']*")]
#[logos(subpattern digits = r"[0-9][0-9_]*")]
#[logos(subpattern hex = r"[0-9a-fA-F][0-9a-fA-F_]*")]
#[logos(subpattern width = r"[iu](8|16|32|64)")]
#[logos(subpattern precision = r"f(16|32|64)")]
#[rustfmt::skip]
pub enum Token {
    #[regex("(?&name)")] Name,
    #[regex("#(?&name)")] Constructor,
    /// With the modules that qualify it, if any.
    #[regex(r"[-+*/%=!><|&^][-+*/%=!><|&^.]*", priority = 1)] Operator,
    #[regex(r"`(?&name)(\.(?&name))*`")] Quoted,
    #[regex("((?&digits)|0[xX](?&hex)|0[bB][01][01_]*|0[rR][IVXLCDM][IVXLCDM_]*)(?&width)?")]
    Integer,
    #[regex(r"(?&digits)(\.(?&digits))?([eE][-+]?[0-9]+)?(?&precision)?", priority = 1)]
    #[regex(r"0[xX](?&hex)\.(?&hex)[pP][-+]?(?&digits)(?&precision)?")]
    Float,
    #[regex(r"'([^'\\\n]|\\[^\n]|\\[0-9][0-9]+)'")] Character,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)] Text,

    #[token("assert")] Assert,
    #[token("case")] Case,
    #[token("def")] Def,
    #[token("do")] Do,
    #[token("else")] Else,
    #[token("entry")] Entry,
    #[token("false")] False,
    #[token("for")] For,
    #[token("if")] If,
    #[token("import")] Import,
    #[token("in")] In,
    #[token("include")] Include,
    #[token("let")] Let,
    #[token("local")] Local,
    #[token("loop")] Loop,
    #[token("match")] Match,
    #[token("module")] Module,
    #[token("open")] Open,
    #[token("then")] Then,
    #[token("true")] True,
    #[token("type")] Type,
    #[token("val")] Val,
    #[token("while")] While,
    #[token("with")] With,

    #[token("(")] LeftParen,
    #[token(")")] RightParen,
    #[token("[")] LeftBracket,
    /// A `[` that touches what it indexes.
    IndexBracket,
    #[token("]")] RightBracket,
    #[token("{")] LeftBrace,
    #[token("}")] RightBrace,
    #[token("#[")] Attribute,
    #[token(",")] Comma,
    #[token("_")] Underscore,
    #[token("?")] Question,
    #[token("???")] Hole,
    #[token("=")] Equals,
    #[token("->")] Arrow,
    #[token("!")] Bang,
    #[token(":")] Colon,
    #[token(":>")] Coerce,
    #[token("\\")] Backslash,
    #[token("~")] Tilde,
    #[token("'")] Apostrophe,
    #[token(".")] Dot,
    #[token("..")] TwoDots,
    #[token("...")] Through,
    #[token("..<")] UpTo,
    #[token("..>")] DownTo,
    End,
}

/// The last token is `End`.
pub fn tokens(file: &SourceFile) -> Result<Vec<(Token, Span)>> {
    let mut tokens: Vec<(Token, Span)> = Vec::new();
    for (token, bytes) in Token::lexer(&file.text).spanned() {
        let span = file.span(bytes.clone());
        let text = &file.text[bytes.clone()];
        let follows_dot = tokens.last().is_some_and(|it| it.0 == Token::Dot && touch(it.1, span));
        let ends_operand = |last: char| last.is_ascii_alphanumeric() || "_')]".contains(last);
        match token.map_err(|()| unreadable(text, span))? {
            Token::LeftBracket if file.text[..bytes.start].ends_with(ends_operand) => {
                tokens.push((Token::IndexBracket, span));
            }
            // `pairs.0.1` holds no float.
            Token::Float if follows_dot && text.contains('.') => {
                let dot = span.start + text.find('.').unwrap_or(0);
                tokens.push((Token::Integer, Span { end: dot, ..span }));
                tokens.push((Token::Dot, Span { start: dot, end: dot + 1 }));
                tokens.push((Token::Integer, Span { start: dot + 1, ..span }));
            }
            Token::Operator => {
                let span = take_qualifiers(&mut tokens, span);
                tokens.push((Token::Operator, span));
            }
            token => tokens.push((token, span)),
        }
    }
    let end = tokens.last().map_or(file.start, |last| last.1.end);
    tokens.push((Token::End, Span { start: end, end }));
    Ok(tokens)
}

fn touch(left: Span, right: Span) -> bool {
    left.end == right.start
}

/// Widens an operator's span over the `a.b.` before it.
fn take_qualifiers(tokens: &mut Vec<(Token, Span)>, mut operator: Span) -> Span {
    while let [.., (Token::Name, name), (Token::Dot, dot)] = tokens[..]
        && touch(name, dot)
        && touch(dot, operator)
    {
        operator = name.to(operator);
        tokens.truncate(tokens.len() - 2);
    }
    operator
}

fn unreadable(text: &str, span: Span) -> Diagnostic {
    match text.chars().next().unwrap_or(' ') {
        '"' => Diagnostic::new(span, "this string does not end on its line"),
        first => Diagnostic::new(span, format!("unexpected character `{}`", first.escape_debug())),
    }
}
