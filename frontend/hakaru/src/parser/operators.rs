//! Operators, tightest first, and the rewriting that Hakaru does to them before typing.

use braidc_source::Span;
use chumsky::prelude::*;

use super::layout::{Phrase, Rule, Tokens, nested, optional_token, span_of};
use super::{list, type_expr};
use crate::lexer::Kind;
use crate::syntax::{Expr, Form, Suffix};
use crate::types::Ty;

pub fn over_terms<'a, I: Tokens<'a>>(
    term: Rule<'a, I, Expr>,
    expr: Rule<'a, I, Expr>,
) -> Rule<'a, I, Expr> {
    let call = list(optional_token(&[Kind::OpenParen]), expr.clone(), &[Kind::CloseParen])
        .map_with(|args, extra| Suffix::Call(args, span_of(extra.span())));
    let index = super::enclosed(optional_token(&[Kind::OpenBracket]), expr, &[Kind::CloseBracket])
        .map_with(|index, extra| Suffix::Index(index, span_of(extra.span())));
    let suffixed = term.then(call.or(index).repeated().collect::<Vec<_>>()).map_with(
        |(term, suffixes), extra| {
            if suffixes.is_empty() {
                term
            } else {
                Expr::new(Form::Suffixed(term, suffixes), span_of(extra.span()))
            }
        },
    );
    let power =
        recursive(|power| binary(suffixed.boxed(), &[Kind::Caret, Kind::Power], nested(power)))
            .boxed();

    let product = operands(power.clone(), &[Kind::Times, Kind::Slash], power)
        .map(|(first, rest)| product(first, rest))
        .boxed();
    let signed = optional_token(&[Kind::Plus, Kind::Minus]).or_not().then(product.clone()).map(
        |(sign, operand)| match sign {
            Some(sign) => signed(sign.kind, span_of(sign.span), operand),
            None => operand,
        },
    );
    let sum = operands(signed.boxed(), &[Kind::Plus, Kind::Minus], product).map(|(first, rest)| {
        let term = |(sign, operand): (Kind, Expr)| {
            if sign == Kind::Minus { wrap(Form::Negated, operand) } else { operand }
        };
        chain(Kind::Plus, first, rest.into_iter().map(term).collect())
    });
    let annotated = sum
        .then(optional_token(&[Kind::Dot]).ignore_then(type_expr()).or_not())
        .map_with(|(sum, ty), extra| match ty {
            Some(ty) => Expr::new(Form::Annotated(sum, ty), span_of(extra.span())),
            None => sum,
        });
    let annotated = annotated.labelled(Phrase::Expression).boxed();
    const COMPARISONS: &[Kind] = &[
        Kind::Less,
        Kind::Greater,
        Kind::LessEqual,
        Kind::GreaterEqual,
        Kind::Equal,
        Kind::NotEqual,
    ];
    let comparison = binary(annotated.clone(), COMPARISONS, annotated);
    let weakest: [&'static [Kind]; 3] = [&[Kind::And], &[Kind::Or], &[Kind::Superpose]];
    weakest.into_iter().fold(comparison, |operand, operator| {
        let join = |(first, rest): (Expr, Vec<(Kind, Expr)>)| {
            chain(operator[0], first, rest.into_iter().map(|(_, operand)| operand).collect())
        };
        operands(operand.clone(), operator, operand).map(join).boxed()
    })
}

fn operands<'a, I: Tokens<'a>>(
    first: Rule<'a, I, Expr>,
    operators: &'static [Kind],
    other: Rule<'a, I, Expr>,
) -> Rule<'a, I, (Expr, Vec<(Kind, Expr)>)> {
    first
        .then(optional_token(operators).map(|token| token.kind).then(other).repeated().collect())
        .boxed()
}

fn binary<'a, I: Tokens<'a>>(
    left: Rule<'a, I, Expr>,
    operators: &'static [Kind],
    right: Rule<'a, I, Expr>,
) -> Rule<'a, I, Expr> {
    let parsed = left.then(optional_token(operators).then(right).or_not());
    let join = |(left, rest): (Expr, Option<(crate::lexer::Token, Expr)>)| match rest {
        Some((operator, right)) => {
            let span = left.span.to(right.span);
            Expr::new(Form::Binary(operator.kind, left, right), span)
        }
        None => left,
    };
    parsed.map(join).boxed()
}

fn wrap(form: fn(Expr) -> Form, operand: Expr) -> Expr {
    let span = operand.span;
    Expr::new(form(operand), span)
}

fn chain(operator: Kind, first: Expr, mut rest: Vec<Expr>) -> Expr {
    let Some(last) = rest.last() else { return first };
    let span = first.span.to(last.span);
    rest.insert(0, first);
    Expr::new(Form::Chain(operator, rest), span)
}

/// Two nat literals around the first `/` are one prob literal, and `1 / x` is a reciprocal.
fn product(mut first: Expr, rest: Vec<(Kind, Expr)>) -> Expr {
    let mut factors = Vec::new();
    for (operator, operand) in rest {
        let span = first.span.to(operand.span);
        match (operator, &*first.form, &*operand.form) {
            (Kind::Slash, Form::Number(a, Ty::Nat), Form::Number(b, Ty::Nat))
                if factors.is_empty() && !b.is_zero() =>
            {
                first = Expr::new(Form::Number(a.over(*b), Ty::Prob), span);
            }
            (Kind::Slash, Form::Number(a, Ty::Nat), _)
                if factors.is_empty() && a.whole == Some(1) =>
            {
                first = Expr::new(Form::Reciprocal(operand), span);
            }
            (Kind::Slash, ..) => factors.push(wrap(Form::Reciprocal, operand)),
            _ => factors.push(operand),
        }
    }
    chain(Kind::Times, first, factors)
}

/// A sign on a literal makes a literal of a signed type.
fn signed(sign: Kind, sign_span: Span, operand: Expr) -> Expr {
    let span = sign_span.to(operand.span);
    match &*operand.form {
        Form::Number(number, ty) => {
            let number = if sign == Kind::Minus { number.negated() } else { *number };
            Expr::new(Form::Number(number, if ty.is_whole() { Ty::Int } else { Ty::Real }), span)
        }
        _ if sign == Kind::Minus => Expr::new(Form::Negated(operand), span),
        _ => operand,
    }
}
