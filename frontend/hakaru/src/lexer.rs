//! Text to tokens, each with the column that layout needs.

use braidc_source::{DEEPEST_NESTING, Diagnostic, Diagnostics, SourceFile, Span, too_deep};
use chumsky::span::SimpleSpan;
use logos::Logos;

macro_rules! kinds {
    ($($name:ident $text:literal)*) => {
        #[derive(Logos, Clone, Copy, PartialEq, Debug)]
        #[logos(skip r"\s+", skip(r"#[^\n]*", allow_greedy = true))]
        pub enum Kind {
            #[regex(r"[\p{L}_][\p{L}\p{M}\p{N}_']*")]
            Name,
            #[regex(r"[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")]
            Number,
            $(#[token($text, priority = 20)] $name,)*
        }

        impl Kind {
            /// How messages name each kind, in the order of their discriminants.
            pub const DESCRIPTIONS: &[&str] = &["a name", "a number", $(concat!("`", $text, "`")),*];
        }
    };
}

kinds! {
    Def "def" Fn "fn" If "if" Else "else" Match "match" Return "return" Dirac "dirac"
    Integrate "integrate" Summate "summate" Product "product" From "from" To "to" Array "array"
    Plate "plate" Chain "chain" Of "of" Bucket "bucket" Nop "r_nop" Split "r_split" Index "r_index"
    Fanout "r_fanout" Add "r_add" Import "import" Data "data" Expect "expect" Observe "observe"
    Mh "mh" Mcmc "mcmc" Disint "disint" DisintM "disint_m" Summarize "summarize"
    Simplify "simplify" Reparam "reparam"
    Infinity "∞" OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" Comma "," Colon ":"
    Arrow "->" Draw "<~" Assign "=" Caret "^" Power "**" Times "*" Slash "/" Plus "+" Minus "-"
    Dot "." Less "<" Greater ">" LessEqual "<=" GreaterEqual ">=" Equal "==" NotEqual "/="
    And "&&" Or "||" Superpose "<|>"
}

impl Kind {
    pub fn is_reserved_word(self) -> bool {
        (Kind::Def as u8..=Kind::Reparam as u8).contains(&(self as u8))
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub span: SimpleSpan,
    pub column: u32,
    /// How many brackets are open before it.
    pub brackets: u32,
}

pub fn lex(file: &SourceFile) -> Result<Vec<Token<'_>>, Diagnostics> {
    let (mut tokens, mut errors) = (Vec::new(), Vec::new());
    let mut open: Vec<(Kind, Span)> = Vec::new();
    let (mut column, mut counted) = (1, 0);
    for (kind, bytes) in Kind::lexer(&file.text).spanned() {
        column = file.text[counted..bytes.start].chars().fold(column, next_column);
        counted = bytes.start;
        let span = file.span(bytes.clone());
        let Ok(kind) = kind else {
            errors.push(stray_character(file, bytes.start));
            if errors.len() > 100 {
                return Err(errors);
            }
            continue;
        };
        let brackets = open.len() as u32;
        if let Err(error) = track_bracket(&mut open, kind, span) {
            errors.push(error);
            return Err(errors);
        }
        tokens.push(Token {
            kind,
            text: &file.text[bytes],
            span: (span.start..span.end).into(),
            column,
            brackets,
        });
    }
    errors.extend(
        open.last().map(|(_, span)| Diagnostic::new(*span, "this bracket is never closed")),
    );
    if errors.is_empty() { Ok(tokens) } else { Err(errors) }
}

fn next_column(column: u32, passed: char) -> u32 {
    match passed {
        '\n' => 1,
        '\t' => column.next_multiple_of(8) + 1,
        _ => column + 1,
    }
}

fn track_bracket(open: &mut Vec<(Kind, Span)>, kind: Kind, span: Span) -> Result<(), Diagnostic> {
    match kind {
        Kind::OpenParen => open.push((Kind::CloseParen, span)),
        Kind::OpenBracket => open.push((Kind::CloseBracket, span)),
        _ if kind.closes() => match open.pop() {
            Some((closer, _)) if closer == kind => {}
            Some((closer, opener)) => {
                let message = format!("expected {} first", Kind::DESCRIPTIONS[closer as usize]);
                return Err(Diagnostic::new(span, message).cause(opener, "this is still open"));
            }
            None => return Err(Diagnostic::new(span, "this bracket closes nothing")),
        },
        _ => {}
    }
    if open.len() > DEEPEST_NESTING as usize { Err(too_deep(span)) } else { Ok(()) }
}

fn stray_character(file: &SourceFile, at: usize) -> Diagnostic {
    let rest = &file.text[at..];
    let character = rest.chars().next().unwrap_or_default();
    let help = match character {
        '!' if rest.starts_with("!=") => Some("write `/=` for \"not equal\""),
        '!' => Some("write `not(x)`"),
        '%' => Some("there is no remainder: write `a - b * floor(a / b)`"),
        '~' => Some("write `x <~ m` to draw from a measure"),
        '&' => Some("write `&&`"),
        '|' => Some("write `||` for \"or\", or `<|>` to add measures"),
        ';' => Some("put each binding on its own line"),
        '{' | '}' => Some("a body starts with `:`, and `( )` groups"),
        '−' | '–' => Some("write the plain minus sign, `-`"),
        '\0' => Some("the file may be UTF-16 or binary: save it as UTF-8"),
        _ => None,
    };
    let span = file.span(at..at + character.len_utf8());
    Diagnostic::new(span, format!("unexpected character `{}`", character.escape_debug())).help(help)
}
