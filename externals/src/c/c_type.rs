//! The `ty` of a C binding: C's names for types, joined as in MCore. So `double -> (double, int)`
//! is `double f(double, int *)`.

use chumsky::prelude::*;
use itertools::Itertools;

#[derive(Clone, PartialEq)]
pub enum CType {
    /// With one space between its words, and before each `*`.
    Named(String),
    Tuple(Vec<CType>),
    Function(Box<CType>, Box<CType>),
}

impl CType {
    pub fn parse(text: &str) -> Result<CType, String> {
        let parsed = Some(text)
            .filter(|text| text.len() < 10_000)
            .and_then(|text| parser().parse(text).into_output());
        parsed.ok_or_else(|| {
            let text: String = text.chars().take(200).collect();
            format!("`{text}` is not a C type, as in `const char * -> int -> double`")
        })
    }
}

fn parser<'a>() -> impl Parser<'a, &'a str, CType> {
    let mark = |text: &'static str| just(text).padded();
    let word = text::ascii::ident().or(just("*")).padded();
    let named = word
        .repeated()
        .at_least(1)
        .collect()
        .map(|words: Vec<&str>| CType::Named(words.into_iter().join(" ")));
    recursive(|ty| {
        let parts = ty
            .clone()
            .separated_by(mark(","))
            .collect::<Vec<_>>()
            .delimited_by(mark("("), mark(")"));
        let grouped = parts.map(|mut parts| match parts.len() {
            0 => CType::Named("void".to_owned()),
            1 => parts.remove(0),
            _ => CType::Tuple(parts),
        });
        named
            .or(grouped)
            .then(mark("->").ignore_then(ty).or_not())
            .map(|(param, result)| match result {
                Some(result) => CType::Function(Box::new(param), Box::new(result)),
                None => param,
            })
            .boxed()
    })
}
