//! OCaml's types, as far as conversions care.
//!
//! The syntax is OCaml's, with two additions for what that cannot say: `<text>` is a type that is
//! left as it is, and `{<text> field = label : type; ...}` is a record whose fields map to labels.

use std::fmt;

use chumsky::prelude::*;
use itertools::Itertools;

#[derive(Clone, PartialEq)]
pub enum ForeignType {
    /// `int`, `float`, `bool` or `char`.
    Scalar(&'static str),
    String,
    /// A type variable, or a type that nothing converts to.
    Opaque,
    List(Box<ForeignType>),
    Array(Box<ForeignType>),
    /// `unit` has no parts.
    Tuple(Vec<ForeignType>),
    /// With the parameter's label.
    Function(Option<String>, Box<ForeignType>, Box<ForeignType>),
    /// The type's name, and each field's own name, label and type.
    Record(String, Vec<(String, String, ForeignType)>),
    /// Of floats or of ints, in C layout. A `Genarray` has no fixed rank.
    Bigarray {
        of_floats: bool,
        rank: Option<u8>,
    },
}

impl ForeignType {
    pub fn parse(text: &str) -> Result<ForeignType, String> {
        let is_shallow = text.len() < 100_000 && text.matches(['(', '{', '>']).count() < 2_000;
        let parsed =
            Some(text).filter(|_| is_shallow).and_then(|text| parser().parse(text).into_output());
        parsed.ok_or_else(|| {
            format!("`{}` is not an OCaml type", text.chars().take(200).collect::<String>())
        })
    }

    fn named(path: &str, mut args: Vec<(ForeignType, &str)>) -> ForeignType {
        let last_words = |path: &str, count: usize| {
            path.rsplit('.').take(count).collect_vec().into_iter().rev().join(".")
        };
        let words = args.iter().map(|(_, text)| last_words(text.trim(), 1)).collect_vec();
        let rank = match last_words(path, 2).as_str() {
            "Genarray.t" => Some(None),
            "Array1.t" => Some(Some(1)),
            "Array2.t" => Some(Some(2)),
            _ => None,
        };
        match (path, rank, words.iter().map(String::as_str).collect_vec().as_slice()) {
            ("string", _, []) => ForeignType::String,
            ("unit", _, []) => ForeignType::Tuple(vec![]),
            ("list", _, [_]) => ForeignType::List(Box::new(args.remove(0).0)),
            ("array", _, [_]) => ForeignType::Array(Box::new(args.remove(0).0)),
            (_, Some(rank), ["float", "float64_elt", "c_layout"]) => {
                ForeignType::Bigarray { of_floats: true, rank }
            }
            (_, Some(rank), ["int", "int_elt", "c_layout"]) => {
                ForeignType::Bigarray { of_floats: false, rank }
            }
            _ => ["int", "float", "bool", "char"]
                .into_iter()
                .find(|name| *name == path)
                .map_or(ForeignType::Opaque, ForeignType::Scalar),
        }
    }
}

fn parser<'a>() -> impl Parser<'a, &'a str, ForeignType> {
    let mark = |text: &'static str| just(text).padded();
    let word = any()
        .filter(|c: &char| c.is_ascii_alphanumeric() || "_.'".contains(*c))
        .repeated()
        .at_least(1)
        .to_slice()
        .padded();
    let verbatim = just("->")
        .ignored()
        .or(none_of('>').ignored())
        .repeated()
        .to_slice()
        .delimited_by(mark("<"), mark(">"));
    recursive(|ty| {
        let label = none_of(":").repeated().to_slice().map(|label: &str| label.trim().to_owned());
        let field = group((
            word.map(str::to_owned).then_ignore(mark("=")),
            label.then_ignore(mark(":")),
            ty.clone(),
        ));
        let record = verbatim
            .then(field.separated_by(mark(";")).collect())
            .delimited_by(mark("{"), mark("}"));
        let single = choice((
            word.map(|name| ForeignType::named(name, vec![])),
            verbatim.to(ForeignType::Opaque),
            record.map(|(name, fields): (&str, _)| ForeignType::Record(name.to_owned(), fields)),
        ));
        let with_text = ty.clone().map_with(|ty, extra| (ty, extra.slice()));
        let args = with_text
            .separated_by(mark(","))
            .at_least(1)
            .collect::<Vec<_>>()
            .delimited_by(mark("("), mark(")"));
        let applied = args
            .or(single.map(|ty| vec![(ty, "")]))
            .foldl(word.repeated(), |args, name| vec![(ForeignType::named(name, args), "")]);
        let applied = applied.filter(|types| types.len() == 1).map(|mut types| types.remove(0).0);
        let tuple = applied.separated_by(mark("*")).at_least(1).collect::<Vec<_>>();
        let tuple =
            tuple.map(
                |mut parts| {
                    if parts.len() == 1 { parts.remove(0) } else { ForeignType::Tuple(parts) }
                },
            );
        let labelled = word.map(str::to_owned).then_ignore(mark(":")).or_not().then(tuple);
        labelled
            .then(mark("->").ignore_then(ty).or_not())
            .map(|((label, param), result)| match result {
                Some(result) => ForeignType::Function(label, Box::new(param), Box::new(result)),
                None => param,
            })
            .boxed()
    })
}

impl fmt::Display for ForeignType {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            ForeignType::Scalar(name) => out.write_str(name),
            ForeignType::String => out.write_str("string"),
            ForeignType::Opaque => out.write_str("_"),
            ForeignType::List(element) => write!(out, "{element} list"),
            ForeignType::Array(element) => write!(out, "{element} array"),
            ForeignType::Tuple(parts) if parts.is_empty() => out.write_str("unit"),
            ForeignType::Tuple(parts) => write!(out, "({})", parts.iter().format(" * ")),
            ForeignType::Function(None, param, result) => write!(out, "({param} -> {result})"),
            ForeignType::Function(Some(label), param, result) => {
                write!(out, "({label}:{param} -> {result})")
            }
            ForeignType::Record(name, _) => out.write_str(name),
            ForeignType::Bigarray { of_floats, rank } => {
                let element = if *of_floats {
                    "float, Bigarray.float64_elt"
                } else {
                    "int, Bigarray.int_elt"
                };
                let module = rank.map_or("Genarray".to_owned(), |rank| format!("Array{rank}"));
                write!(out, "({element}, Bigarray.c_layout) Bigarray.{module}.t")
            }
        }
    }
}
