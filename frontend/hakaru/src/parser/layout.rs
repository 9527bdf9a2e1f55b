//! The parsers of single tokens, through which layout is enforced, and the errors that they give.

use braidc_source::{DEEPEST_NESTING, Diagnostic, Span};
use chumsky::error::{Error, LabelError};
use chumsky::input::{BorrowInput, InputRef};
use chumsky::prelude::*;
use chumsky::util::MaybeRef;
use itertools::Itertools;

use crate::lexer::{Kind, Token};

pub trait Tokens<'a>: BorrowInput<'a, Token = Token<'a>, Span = SimpleSpan> {}
impl<'a, I: BorrowInput<'a, Token = Token<'a>, Span = SimpleSpan>> Tokens<'a> for I {}

pub type Extra = extra::Full<SyntaxError, (), Layout>;
pub type Rule<'a, I, T> = Boxed<'a, 'a, I, T, Extra>;

#[derive(Clone, Copy, Default)]
pub struct Layout {
    /// No token may be left of this column.
    margin: u32,
    /// How many brackets were open when the margin was set.
    brackets: u32,
    depth: u32,
}

/// Cheap to make, since every alternative that is tried makes one.
#[derive(Clone, Copy)]
pub struct SyntaxError {
    span: Span,
    found: Option<Kind>,
    /// A bit for each [`Kind`], and then for each [`Phrase`].
    expected: u128,
    /// Set if the token would have done in this column or right of it.
    margin: Option<u32>,
    too_deep: bool,
}

#[derive(Clone, Copy)]
pub enum Phrase {
    Expression,
    Type,
    Pattern,
    Reducer,
}

const PHRASES: [&str; 4] = ["an expression", "a type", "a pattern", "a reducer such as `r_add`"];

pub fn span_of(span: SimpleSpan) -> Span {
    Span { start: span.start, end: span.end }
}

fn unexpected<'a, I: Tokens<'a>>(input: &mut InputRef<'a, '_, I, Extra>) -> SyntaxError {
    let (span, found) = match input.peek_ref() {
        Some(token) => (token.span, Some(token.kind)),
        None => (input.span_since(&input.cursor()), None),
    };
    SyntaxError { span: span_of(span), found, expected: 0, margin: None, too_deep: false }
}

fn take<'a, I: Tokens<'a>>(
    kinds: &'static [Kind],
    expected: u128,
) -> impl Parser<'a, I, Token<'a>, Extra> + Copy {
    custom(move |input: &mut InputRef<'a, '_, I, Extra>| {
        let (margin, next) =
            (input.ctx().margin, input.peek_ref().filter(|token| kinds.contains(&token.kind)));
        match next {
            Some(token) if token.column >= margin => Ok(*input.next_ref().unwrap_or(token)),
            _ => Err(SyntaxError { expected, margin: next.map(|_| margin), ..unexpected(input) }),
        }
    })
}

pub fn token<'a, I: Tokens<'a>>(
    kinds: &'static [Kind],
) -> impl Parser<'a, I, Token<'a>, Extra> + Copy {
    take(kinds, kinds.iter().map(|&kind| 1 << kind as u8).sum())
}

/// A token that could follow almost anything, and so is not worth listing as expected.
pub fn optional_token<'a, I: Tokens<'a>>(
    kinds: &'static [Kind],
) -> impl Parser<'a, I, Token<'a>, Extra> + Copy {
    take(kinds, 0)
}

/// Consumes nothing, and gives what `test` makes of the next token.
fn peek<'a, I: Tokens<'a>, T>(
    test: impl Fn(Option<&Token>, Layout) -> Option<T> + Copy,
) -> impl Parser<'a, I, T, Extra> + Copy {
    custom(move |input: &mut InputRef<'a, '_, I, Extra>| {
        test(input.peek_ref(), *input.ctx()).ok_or_else(|| unexpected(input))
    })
}

/// Moves the margin to the column of the next token.
pub fn aligned<'a, I: Tokens<'a>, T: 'a>(
    rule: impl Parser<'a, I, T, Extra> + 'a,
) -> Rule<'a, I, T> {
    let layout = peek(|next, outer| {
        let next = next.filter(|next| next.column >= outer.margin)?;
        Some(Layout { margin: next.column, brackets: next.brackets, ..outer })
    });
    layout.ignore_with_ctx(rule).boxed()
}

/// Passes if the next token is exactly on the margin.
pub fn on_margin<'a, I: Tokens<'a>>() -> impl Parser<'a, I, (), Extra> + Copy {
    peek(|next, layout| next.filter(|next| next.column == layout.margin).map(drop))
}

fn is_indented(token: &Token, layout: Layout) -> bool {
    token.brackets > layout.brackets || (token.column > layout.margin && !token.kind.closes())
}

/// Passes if nothing more is indented beyond the margin.
pub fn end_of_indented<'a, I: Tokens<'a>>() -> impl Parser<'a, I, (), Extra> + Copy {
    peek(|next, layout| next.is_none_or(|next| !is_indented(next, layout)).then_some(()))
}

/// Skips all that is indented beyond the margin.
pub fn skip_indented<'a, I: Tokens<'a>>() -> impl Parser<'a, I, (), Extra> + Copy {
    custom(|input: &mut InputRef<'a, '_, I, Extra>| {
        while input.peek_ref().is_some_and(|next| is_indented(next, *input.ctx())) {
            input.next_ref();
        }
        Ok(())
    })
}

fn with_layout<'a, I: Tokens<'a>, T: 'a>(
    change: fn(&Layout) -> Layout,
    rule: impl Parser<'a, I, T, Extra> + 'a,
) -> Rule<'a, I, T> {
    map_ctx::<_, _, _, Extra, Extra, _>(change, rule).boxed()
}

/// Keeps the rule strictly right of the margin.
pub fn indented<'a, I: Tokens<'a>, T: 'a>(
    rule: impl Parser<'a, I, T, Extra> + 'a,
) -> Rule<'a, I, T> {
    with_layout(|outer| Layout { margin: outer.margin + 1, ..*outer }, rule)
}

/// Lifts the margin, as brackets do.
pub fn anywhere<'a, I: Tokens<'a>, T: 'a>(
    rule: impl Parser<'a, I, T, Extra> + 'a,
) -> Rule<'a, I, T> {
    with_layout(|outer| Layout { margin: 0, ..*outer }, rule)
}

/// Counts one level of nesting. Every recursive rule goes through here.
pub fn nested<'a, I: Tokens<'a>, T: 'a>(rule: impl Parser<'a, I, T, Extra> + 'a) -> Rule<'a, I, T> {
    let has_room = custom(|input: &mut InputRef<'a, '_, I, Extra>| match input.ctx().depth {
        ..=DEEPEST_NESTING => Ok(()),
        _ => Err(SyntaxError { too_deep: true, ..unexpected(input) }),
    });
    has_room
        .ignore_then(with_layout(|outer| Layout { depth: outer.depth + 1, ..*outer }, rule))
        .boxed()
}

impl<'a, I: Tokens<'a>> Error<'a, I> for SyntaxError {
    fn merge(self, other: Self) -> Self {
        SyntaxError {
            expected: self.expected | other.expected,
            margin: self.margin.or(other.margin),
            too_deep: self.too_deep || other.too_deep,
            ..self
        }
    }
}

impl<'a, I: Tokens<'a>> LabelError<'a, I, chumsky::DefaultExpected<'a, Token<'a>>> for SyntaxError {
    fn expected_found<E>(_: E, found: Option<MaybeRef<'a, Token<'a>>>, span: SimpleSpan) -> Self {
        let found = found.map(|token| token.kind);
        SyntaxError { span: span_of(span), found, expected: 0, margin: None, too_deep: false }
    }
}

impl<'a, I: Tokens<'a>> LabelError<'a, I, Phrase> for SyntaxError {
    fn expected_found<E>(_: E, found: Option<MaybeRef<'a, Token<'a>>>, span: SimpleSpan) -> Self {
        <Self as LabelError<I, chumsky::DefaultExpected<Token>>>::expected_found([], found, span)
    }

    fn label_with(&mut self, phrase: Phrase) {
        self.expected = 1 << (Kind::DESCRIPTIONS.len() + phrase as usize);
    }
}

impl SyntaxError {
    fn expects(&self, kind: Kind) -> bool {
        self.expected >> kind as u8 & 1 == 1
    }

    fn expects_expression(&self) -> bool {
        self.expected >> (Kind::DESCRIPTIONS.len() + Phrase::Expression as usize) & 1 == 1
    }

    /// `before` is the token before the one that was found.
    pub fn diagnostic(self, before: Option<&Token>) -> Diagnostic {
        if self.too_deep {
            return braidc_source::too_deep(self.span);
        }
        let found =
            self.found.map_or("the end of the file", |kind| Kind::DESCRIPTIONS[kind as usize]);
        if let Some(margin) = self.margin.filter(|_| self.expected != 0) {
            return Diagnostic::new(self.span, format!("{found} is not indented enough"))
                .label(format!("this must start in column {margin} or later"))
                .help([
                    "a binding's right side, and a branch's body, stay right of where it starts",
                ]);
        }
        let all = Kind::DESCRIPTIONS.iter().chain(&PHRASES).enumerate();
        // These all start an expression, so that says it for them.
        let is_implied = |bit: usize| {
            self.expects_expression()
                && [Kind::Name, Kind::Return, Kind::Dirac].iter().any(|&kind| kind as usize == bit)
        };
        let wanted = all.filter(|&(bit, _)| self.expected >> bit & 1 == 1 && !is_implied(bit));
        let expected = wanted.map(|(_, text)| text).join(" or ");
        let message = if expected.is_empty() {
            format!("{found} is not expected here")
        } else {
            format!("expected {expected}, found {found}")
        };
        Diagnostic::new(self.span, message).help(self.way_out(before.map(|token| token.kind)))
    }

    fn way_out(&self, before: Option<Kind>) -> Option<&'static str> {
        use Kind::*;
        Some(match (before, self.found?) {
            (_, Data) => {
                "`data` declarations are not supported yet: use `pair`, `either` and `maybe`"
            }
            (Some(Slash), Slash) => "a comment starts with `#`",
            (_, Minus | Plus) => "a sign goes only on the first operand: write `2 * (-1)`",
            (_, Return | Dirac) if self.expected != 0 && !self.expects(Colon) => {
                "put brackets around it: `(return x)`"
            }
            (Some(Dot), _) | (_, Dot) => {
                "a number has digits on both sides of its point, as in `0.5` and `1.0`"
            }
            (_, Less | Greater | LessEqual | GreaterEqual | Equal | NotEqual)
                if !self.expects_expression() =>
            {
                "comparisons do not chain: write `a < b && b < c`"
            }
            (_, Assign) if self.expects(Colon) => "write `==` to compare",
            (_, Assign | Draw) => "bindings that follow one another start in the same column",
            (_, Else) if self.expects(Name) => {
                "inside a binding, `else` stays right of the name that is bound"
            }
            (_, word)
                if word.is_reserved_word()
                    && (self.expects(Name) || self.expects_expression() && word != Else) =>
            {
                "this word is reserved, so it cannot be a name"
            }
            (Some(word), _) if word.is_reserved_word() && self.expects(Name) => {
                "the word before this is reserved"
            }
            (_, Name | Return | Def | If) if self.expected == 0 => {
                "an operator or a `,` may be missing; or, after a binding, start in the binding's column"
            }
            _ => return None,
        })
    }
}
