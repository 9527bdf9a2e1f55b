//! The grammar. No alternative shares more than two tokens with another, so nothing is parsed
//! twice, and after an error the parser resumes at the next binding.

mod layout;
mod operators;

use braidc_source::{Diagnostics, SourceFile};
use chumsky::prelude::*;

use crate::lexer::{self, Kind, Token};
use crate::number::Number;
use crate::syntax::{Binding, Expr, Form, Module, Name, Pattern, Reducer, TypeExpr};
use crate::types::Ty;
use layout::{
    Extra, Phrase, Rule, Tokens, aligned, anywhere, end_of_indented, indented, nested, on_margin,
    optional_token, skip_indented, span_of, token,
};

/// Gives what could be parsed, even if there are errors.
pub fn parse(file: &SourceFile, errors: &mut Diagnostics) -> Option<Module> {
    let tokens = lexer::lex(file).map_err(|found| errors.extend(found)).ok()?;
    let end = tokens.last().map_or(file.start, |last| last.span.end);
    let input = tokens.as_slice().map((end..end).into(), |token| (token, &token.span));
    let (module, found) = module().parse(input).into_output_errors();
    errors.extend(found.into_iter().map(|error| {
        let start = error.diagnostic(None).span().start;
        error.diagnostic(tokens[..tokens.partition_point(|token| token.span.start < start)].last())
    }));
    module
}

fn module<'a, I: Tokens<'a>>() -> Rule<'a, I, Module> {
    let imports = optional_token(&[Kind::Import]).ignore_then(name()).repeated().collect();
    let module = |(imports, body): (_, Option<Expr>)| match body {
        Some(body) => match *body.form {
            Form::Block(bindings, result) => Module { imports, bindings, result },
            form => Module { imports, bindings: vec![], result: Some(Expr::new(form, body.span)) },
        },
        None => Module { imports, bindings: vec![], result: None },
    };
    imports.then(expr().or_not()).map(module).boxed()
}

fn name_of(token: Token) -> Name {
    Name { text: token.text.into(), span: span_of(token.span) }
}

fn name<'a, I: Tokens<'a>>() -> impl Parser<'a, I, Name, Extra> + Copy {
    token(&[Kind::Name]).map(name_of)
}

/// The rule, after a token.
fn after<'a, I: Tokens<'a>, T: 'a>(
    kinds: &'static [Kind],
    rule: &Rule<'a, I, T>,
) -> Rule<'a, I, T> {
    token(kinds).ignore_then(rule.clone()).boxed()
}

fn enclosed<'a, I: Tokens<'a>, T: 'a>(
    open: impl Parser<'a, I, Token<'a>, Extra> + 'a,
    inside: impl Parser<'a, I, T, Extra> + 'a,
    close: &'static [Kind],
) -> Rule<'a, I, T> {
    anywhere(inside).delimited_by(open, token(close)).boxed()
}

fn list<'a, I: Tokens<'a>, T: 'a>(
    open: impl Parser<'a, I, Token<'a>, Extra> + 'a,
    item: Rule<'a, I, T>,
    close: &'static [Kind],
) -> Rule<'a, I, Vec<T>> {
    enclosed(open, item.separated_by(token(&[Kind::Comma])).collect(), close)
}

fn parenthesised<'a, I: Tokens<'a>, T: 'a>(item: Rule<'a, I, T>) -> Rule<'a, I, Vec<T>> {
    list(token(&[Kind::OpenParen]), item, &[Kind::CloseParen])
}

fn spanned<'a, I: Tokens<'a>>(form: impl Parser<'a, I, Form, Extra> + 'a) -> Rule<'a, I, Expr> {
    form.map_with(|form, extra| Expr::new(form, span_of(extra.span()))).boxed()
}

fn expr<'a, I: Tokens<'a>>() -> Rule<'a, I, Expr> {
    let expr = recursive(|expr| {
        let expr = nested(expr);
        let mut plain = Recursive::declare();
        let block = block(&expr, plain.clone().boxed());
        let def_block = optional_token(&[Kind::Def]).rewind().ignore_then(block.clone());
        let term = term(&expr).or(def_block).labelled(Phrase::Expression).boxed();
        let dirac = spanned(after(&[Kind::Return, Kind::Dirac], &expr).map(Form::Return));
        plain.define(dirac.or(operators::over_terms(term, expr)));
        let starts_binding = name().then(optional_token(&[Kind::Assign, Kind::Draw])).ignored();
        let starts_block = starts_binding.or(optional_token(&[Kind::Def]).ignored()).rewind();
        let without_block = starts_block.not().ignore_then(plain);
        starts_block.ignore_then(block).or(without_block).labelled(Phrase::Expression)
    });
    expr.boxed()
}

/// Bindings that start in one column, and then what they are bound in.
fn block<'a, I: Tokens<'a>>(
    expr: &Rule<'a, I, Expr>,
    result: Rule<'a, I, Expr>,
) -> Rule<'a, I, Expr> {
    let right_side = |rule: Rule<'a, I, Expr>| {
        let skipped = spanned(skip_indented().map(|()| Form::Missing));
        rule.then_ignore(end_of_indented()).recover_with(via_parser(skipped))
    };
    let simple = (name().then(optional_token(&[Kind::Assign, Kind::Draw])))
        .then(right_side(indented(expr.clone())))
        .map(|((name, operator), value)| Binding {
            name,
            draws: operator.kind == Kind::Draw,
            is_def: false,
            value,
        });
    let def = optional_token(&[Kind::Def])
        .ignore_then(name())
        .then(right_side(def_function(expr)))
        .map(|(name, value)| Binding { name, draws: false, is_def: true, value });
    let bindings = on_margin().ignore_then(simple.or(def)).repeated().at_least(1).collect();
    let result = on_margin().ignore_then(result).map(Some).or(on_margin().not().map(|()| None));
    spanned(aligned(bindings.then(result)).map(|(bindings, result)| Form::Block(bindings, result)))
}

/// What follows the name in a `def`.
fn def_function<'a, I: Tokens<'a>>(expr: &Rule<'a, I, Expr>) -> Rule<'a, I, Expr> {
    let parameters =
        list(token(&[Kind::OpenParen]), name().then(type_expr()).boxed(), &[Kind::CloseParen]);
    let parts =
        parameters.then(type_expr().or_not()).then(after(&[Kind::Colon], &indented(expr.clone())));
    let function = |((parameters, result), mut body): ((Vec<(Name, TypeExpr)>, _), Expr)| {
        let span = body.span;
        if let Some(result) = result {
            body = Expr::new(Form::Annotated(body, result), span);
        }
        let abstracted = |body, (name, ty): (Name, _)| {
            Expr::new(Form::Function(name.clone(), ty, body), name.span.to(span))
        };
        parameters.into_iter().rev().fold(body, abstracted)
    };
    parts.map(function).boxed()
}

fn term<'a, I: Tokens<'a>>(expr: &Rule<'a, I, Expr>) -> Rule<'a, I, Expr> {
    let simple = token(&[Kind::Name, Kind::Number, Kind::Infinity]).map(|token| match token.kind {
        Kind::Name => Form::Name(token.text.into()),
        Kind::Number => {
            let is_whole = token.text.bytes().all(|byte| byte.is_ascii_digit());
            Form::Number(Number::parse(token.text), if is_whole { Ty::Nat } else { Ty::Prob })
        }
        _ => Form::Infinity,
    });
    let group = parenthesised(expr.clone())
        .map(|mut items| if items.len() == 1 { *items.remove(0).form } else { Form::Tuple(items) });
    let array =
        list(token(&[Kind::OpenBracket]), expr.clone(), &[Kind::CloseBracket]).map(Form::Array);
    let body = after(&[Kind::Colon], expr);
    let conditional = (after(&[Kind::If], expr).then(body.clone()))
        .then(after(&[Kind::Else], &body))
        .map(|((condition, then), otherwise)| Form::If(condition, then, otherwise));
    let function = (token(&[Kind::Fn]).ignore_then(name()).then(type_expr()))
        .then(body.clone())
        .map(|((name, ty), body)| Form::Function(name, ty, body));
    let branch =
        on_margin().ignore_then(pattern()).then(after(&[Kind::Colon], &indented(expr.clone())));
    let matching = (after(&[Kind::Match], expr).then_ignore(token(&[Kind::Colon])))
        .then(aligned(branch.repeated().at_least(1).collect()).labelled(Phrase::Pattern))
        .map(|(subject, branches)| Form::Match(subject, branches));
    let binder = |keywords: &'static [Kind], before_each: &[&'static [Kind]]| {
        let none = empty().map(|()| Vec::new()).boxed();
        let push = |(mut head, next): (Vec<Expr>, Expr)| {
            head.push(next);
            head
        };
        let head = before_each
            .iter()
            .fold(none, |head, word| head.then(after(word, expr)).map(push).boxed());
        (token(keywords).then(name()).then(head).then(body.clone()))
            .map(|(((keyword, name), head), body)| Form::Binder {
                keyword: keyword.kind,
                name,
                head,
                body,
            })
            .boxed()
    };
    let bucket = (token(&[Kind::Bucket]).ignore_then(name()))
        .then(after(&[Kind::From], expr).then(after(&[Kind::To], expr)))
        .then(after(&[Kind::Colon], &reducer(expr)))
        .map(|((index, (low, high)), reducer)| Form::Bucket { index, low, high, reducer });
    const TRANSFORMS: &[Kind] = &[
        Kind::Observe,
        Kind::Mh,
        Kind::Mcmc,
        Kind::Disint,
        Kind::DisintM,
        Kind::Summarize,
        Kind::Simplify,
        Kind::Reparam,
    ];
    let transform = token(TRANSFORMS)
        .then(parenthesised(expr.clone()))
        .map(|(name, args)| Form::Transform(name.kind, args));
    spanned(choice([
        simple.boxed(),
        group.boxed(),
        array.boxed(),
        conditional.boxed(),
        function.boxed(),
        matching.boxed(),
        binder(&[Kind::Summate, Kind::Product, Kind::Integrate], &[&[Kind::From], &[Kind::To]]),
        binder(&[Kind::Array, Kind::Plate], &[&[Kind::Of]]),
        binder(&[Kind::Chain], &[&[Kind::From], &[Kind::Of]]),
        binder(&[Kind::Expect], &[&[Kind::Draw]]),
        bucket.boxed(),
        transform.boxed(),
    ]))
}

fn reducer<'a, I: Tokens<'a>>(expr: &Rule<'a, I, Expr>) -> Rule<'a, I, Reducer> {
    let reducer = recursive(|reducer| {
        let inner = nested(reducer).map(Box::new).boxed();
        let body = after(&[Kind::Colon], &inner);
        let index = (token(&[Kind::Index]).ignore_then(name()))
            .then(after(&[Kind::Assign], expr).then(after(&[Kind::Of], expr)))
            .then(body.clone());
        let split =
            after(&[Kind::Split], expr).then(body.clone()).then(after(&[Kind::Else], &body));
        choice((
            token(&[Kind::Nop]).map(|_| Reducer::Nop),
            after(&[Kind::Add], expr).map(Reducer::Add),
            after(&[Kind::Fanout], &inner)
                .then(after(&[Kind::Or], &inner))
                .map(|(a, b)| Reducer::Fanout(a, b)),
            split.map(|((test, a), b)| Reducer::Split(test, a, b)),
            index.map(|((name, (size, slot)), inner)| Reducer::Index { name, size, slot, inner }),
        ))
        .labelled(Phrase::Reducer)
    });
    reducer.boxed()
}

fn type_expr<'a, I: Tokens<'a>>() -> Rule<'a, I, TypeExpr> {
    let ty = recursive(|ty| {
        let ty = nested(ty);
        let args =
            list(optional_token(&[Kind::OpenParen]), ty.clone(), &[Kind::CloseParen]).or_not();
        let named = token(&[Kind::Name, Kind::Array]).map(name_of).then(args);
        let atom = named
            .map(|(name, args)| TypeExpr { name, args: args.unwrap_or_default() })
            .or(enclosed(token(&[Kind::OpenParen]), ty.clone(), &[Kind::CloseParen]));
        let arrow = optional_token(&[Kind::Arrow]).map(name_of);
        atom.labelled(Phrase::Type).then(arrow.then(ty).or_not()).map(|(atom, rest)| match rest {
            Some((name, result)) => TypeExpr { name, args: vec![atom, result] },
            None => atom,
        })
    });
    ty.boxed()
}

fn pattern<'a, I: Tokens<'a>>() -> Rule<'a, I, Pattern> {
    let pattern = recursive(|pattern| {
        let fields = list(optional_token(&[Kind::OpenParen]), nested(pattern), &[Kind::CloseParen]);
        let named = name().map(|name| Some(name.text)).then(fields.clone().or_not());
        (named.or(fields.map(|fields| (None, Some(fields)))))
            .map_with(|(name, fields), extra| Pattern { name, fields, span: span_of(extra.span()) })
            .labelled(Phrase::Pattern)
    });
    pattern.boxed()
}
