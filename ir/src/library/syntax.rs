//! The syntax of the core library's `.braid` files. `docs/architecture.md` describes it.

use chumsky::input::ValueInput;
use chumsky::pratt::{infix, left, postfix, prefix};
use chumsky::prelude::*;
use logos::Logos;

use crate::{Atom, Prim, Type};

pub type Name = &'static str;

pub struct Definition {
    pub name: Name,
    /// One function serves all its callers. Other definitions are expanded at each use.
    pub outline: bool,
    pub params: Vec<(Name, Type)>,
    pub results: Vec<Type>,
    pub body: Expr,
}

/// An expression gives any number of values.
pub enum Expr {
    Constant(Atom),
    Name(Name),
    Values(Vec<Expr>),
    Array(Vec<Expr>),
    Prim(Prim, Vec<Expr>),
    Call(Name, Vec<Expr>),
    Block(Vec<Statement>, Box<Expr>),
    If { rare: bool, condition: Box<Expr>, then: Box<Expr>, otherwise: Box<Expr> },
    For { index: Name, count: Box<Expr>, state: Vec<(Name, Expr)>, body: Box<Expr> },
    Sum { index: Name, count: Box<Expr>, term: Box<Expr> },
    Repeat { state: Vec<(Name, Expr)>, body: Box<Expr> },
    Lambda(Vec<(Name, Type)>, Box<Expr>),
}

pub enum Statement {
    Let(Vec<Name>, Expr),
    Check { holds: Expr, message: Name, reported: Vec<Expr> },
}

#[derive(Logos, Clone, Copy, PartialEq, Debug)]
#[logos(skip r"\s+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
enum Token<'a> {
    #[regex(r"[a-zA-Z_][a-zA-Z0-9_]*")]
    Word(&'a str),
    #[regex(r"[0-9]+", |lexer| lexer.slice().parse().ok().map(Atom::Int))]
    #[regex(r"0x[0-9a-f]+", |lexer| u64::from_str_radix(&lexer.slice()[2..], 16).ok().map(Atom::U64))]
    #[regex(r"[0-9]+\.[0-9]+(e-?[0-9]+)?", |lexer| lexer.slice().parse().ok().map(Atom::f64))]
    Number(Atom),
    #[regex(r#""[^"]*""#, |lexer| lexer.slice().trim_matches('"'))]
    Text(&'a str),
    #[regex(r"[-+*/<>=!&|^(){}\[\],;:]|<=|>=|==|<<|>>|->")]
    Symbol(&'a str),
}

type Extra = extra::Err<Cheap>;

/// Panics on a syntax error: the library is part of the compiler.
pub fn parse(source: &'static str) -> Vec<Definition> {
    let (tokens, spans): (Vec<_>, Vec<_>) = Token::lexer(source)
        .spanned()
        .map(|(token, span)| (token.expect("the core library has only valid tokens"), span))
        .unzip();
    let parsed = definitions().parse(chumsky::input::Stream::from_iter(tokens)).into_result();
    parsed.unwrap_or_else(|errors| {
        let rest = spans.get(errors[0].span().start).map_or("", |span| &source[span.start..]);
        panic!("syntax error in the core library at: {rest:.80}")
    })
}

trait Tokens: ValueInput<'static, Token = Token<'static>, Span = SimpleSpan> + 'static {}
impl<I: ValueInput<'static, Token = Token<'static>, Span = SimpleSpan> + 'static> Tokens for I {}

type Rule<I, T> = Boxed<'static, 'static, I, T, Extra>;

fn symbol<I: Tokens>(text: Name) -> Rule<I, ()> {
    just(Token::Symbol(text)).ignored().boxed()
}

fn word<I: Tokens>(text: Name) -> Rule<I, ()> {
    just(Token::Word(text)).ignored().boxed()
}

fn name<I: Tokens>() -> Rule<I, Name> {
    select! { Token::Word(name) => name }.boxed()
}

fn list<I: Tokens, T: 'static>(open: Name, item: Rule<I, T>, close: Name) -> Rule<I, Vec<T>> {
    let items = item.separated_by(symbol(",")).allow_trailing().collect();
    items.delimited_by(symbol(open), symbol(close)).boxed()
}

fn one_or_list<I: Tokens, T: 'static>(item: Rule<I, T>) -> Rule<I, Vec<T>> {
    list("(", item.clone(), ")").or(item.map(|one| vec![one])).boxed()
}

fn ty<I: Tokens>() -> Rule<I, Type> {
    recursive(|ty| {
        let ty: Rule<I, Type> = ty.boxed();
        let function = word("fn").ignore_then(list("(", ty.clone(), ")")).then_ignore(symbol("->"));
        choice((
            name()
                .try_map(|name, span| super::scalar_named(name).ok_or(Cheap::new(span)))
                .map(Type::Scalar),
            ty.clone().delimited_by(symbol("["), symbol("]")).map(Type::array),
            function.then(one_or_list(ty)).map(|(params, results)| Type::function(params, results)),
        ))
    })
    .boxed()
}

fn parameter<I: Tokens>() -> Rule<I, (Name, Type)> {
    name().then_ignore(symbol(":")).then(ty()).boxed()
}

fn definitions<I: Tokens>() -> Rule<I, Vec<Definition>> {
    let function = (word("outline").or_not().then_ignore(word("fn")).then(name()))
        .then(list("(", parameter(), ")"))
        .then(symbol("->").ignore_then(one_or_list(ty())))
        .then(block(expr()))
        .map(|((((outline, name), params), results), body)| Definition {
            name,
            outline: outline.is_some(),
            params,
            results,
            body,
        });
    let constant = (word("const").ignore_then(parameter()))
        .then(expr().delimited_by(symbol("="), symbol(";")))
        .map(|((name, ty), body)| Definition {
            name,
            outline: false,
            params: vec![],
            results: vec![ty],
            body,
        });
    function.or(constant).repeated().collect().boxed()
}

fn block<I: Tokens>(expr: Rule<I, Expr>) -> Rule<I, Expr> {
    let binding = (word("let").ignore_then(one_or_list(name())))
        .then(symbol("=").ignore_then(expr.clone()))
        .map(|(names, value)| Statement::Let(names, value));
    let check = (word("check").ignore_then(expr.clone()))
        .then(symbol(",").ignore_then(select! { Token::Text(text) => text }))
        .then(symbol(",").ignore_then(expr.clone()).repeated().collect())
        .map(|((holds, message), reported)| Statement::Check { holds, message, reported });
    (binding.or(check).then_ignore(symbol(";")).repeated().collect())
        .then(expr.map(Box::new))
        .delimited_by(symbol("{"), symbol("}"))
        .map(|(statements, result)| Expr::Block(statements, result))
        .boxed()
}

fn term<I: Tokens>(expr: Rule<I, Expr>) -> Rule<I, Expr> {
    let inner = expr.clone().map(Box::new).boxed();
    let body = block(expr.clone()).map(Box::new).boxed();
    let range = name().then_ignore(symbol("<")).then(inner.clone()).boxed();
    let initial = name().then_ignore(symbol("=")).then(expr.clone()).boxed();
    let state = word("with").ignore_then(list("(", initial, ")")).boxed();
    let branch = (word("if").ignore_then(word("rare").or_not()).then(inner.clone()))
        .then(body.clone())
        .then(word("else").ignore_then(inner.clone()))
        .map(|(((rare, condition), then), otherwise)| Expr::If {
            rare: rare.is_some(),
            condition,
            then,
            otherwise,
        });
    let each = (word("for").ignore_then(range.clone()).then(state.clone().or_not()))
        .then(body.clone())
        .map(|(((index, count), state), body)| Expr::For {
            index,
            count,
            state: state.unwrap_or_default(),
            body,
        });
    let sum = (word("sum").ignore_then(range).then(body.clone()))
        .map(|((index, count), term)| Expr::Sum { index, count, term });
    let repeat = (word("repeat").ignore_then(state).then(body))
        .map(|(state, body)| Expr::Repeat { state, body });
    let named = name().then(list("(", expr.clone(), ")").or_not()).map(|named| match named {
        (name, Some(args)) => Expr::Call(name, args),
        (name, None) => Expr::Name(name),
    });
    choice((
        select! { Token::Number(atom) => Expr::Constant(atom) }.boxed(),
        branch.boxed(),
        each.boxed(),
        sum.boxed(),
        repeat.boxed(),
        named.boxed(),
        list("(", expr.clone(), ")").map(Expr::Values).boxed(),
        list("[", expr.clone(), "]").map(Expr::Array).boxed(),
        (list("|", parameter(), "|").then(inner))
            .map(|(params, body)| Expr::Lambda(params, body))
            .boxed(),
        block(expr),
    ))
    .boxed()
}

fn expr<I: Tokens>() -> Rule<I, Expr> {
    let operators = |table: &'static [(Name, Prim)]| {
        choice(table.iter().map(|&(text, prim)| symbol::<I>(text).to(prim)).collect::<Vec<_>>())
    };
    let binary = |level, table| {
        infix(left(level), operators(table), |a, prim, b, _| Expr::Prim(prim, vec![a, b]))
    };
    recursive(|expr| {
        let expr: Rule<I, Expr> = expr.boxed();
        let index = expr.clone().delimited_by(symbol("["), symbol("]"));
        let mirrored = operators(&[(">", Prim::Less), (">=", Prim::LessEqual)]);
        term(expr).pratt((
            postfix(9, index, |array, index, _| Expr::Prim(Prim::Index, vec![array, index])),
            prefix(8, operators(&[("-", Prim::Neg), ("!", Prim::Not)]), |prim, a, _| {
                Expr::Prim(prim, vec![a])
            }),
            binary(7, &[("*", Prim::MUL), ("/", Prim::Div)]),
            binary(6, &[("+", Prim::ADD), ("-", Prim::SUB)]),
            binary(5, &[("<<", Prim::ShiftLeft), (">>", Prim::ShiftRight)]),
            binary(4, &[("<", Prim::Less), ("<=", Prim::LessEqual), ("==", Prim::Equal)]),
            infix(left(4), mirrored, |a, prim, b, _| Expr::Prim(prim, vec![b, a])),
            binary(3, &[("&", Prim::And)]),
            binary(2, &[("|", Prim::Or), ("^", Prim::Xor)]),
        ))
    })
    .boxed()
}
