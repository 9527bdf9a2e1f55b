//! The C column of the conversion table: how a value of each source type crosses, and at what cost.

use itertools::Itertools;

use super::CType;
use crate::Target;
use crate::shape::{Shape, is_tuple};

/// The runtime's own type for any value. Only the C target has it.
const WORD: &str = "br_any";

/// Each has the type that C sees.
#[derive(Clone)]
pub(super) enum Crossing {
    Unit,
    Int(String),
    Int64,
    Bool(String),
    Float(String),
    Text(Text),
    Tensor { of_floats: bool, pointer: String },
    Handle(String),
    Word,
    Callback(Signature),
}

#[derive(Clone, PartialEq)]
pub(super) enum Text {
    /// UTF-8 that ends with a zero.
    Terminated(String),
    /// UTF-8, and then its size.
    Sized,
    /// The runtime's array of code points.
    Points,
}

#[derive(Clone)]
pub(super) struct Signature {
    pub params: Vec<Crossing>,
    /// The first is returned. The others are written through pointers that follow the parameters.
    pub results: Vec<Crossing>,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Param,
    Result,
    CallbackParam,
    CallbackResult,
}

pub(super) fn of_external(
    shape: &Shape,
    ty: Option<&CType>,
    arity: usize,
    target: Target,
) -> Result<Signature, String> {
    let (params, shape, ty) = parameters(shape, ty, arity, Place::Param, target)?;
    let result = |(shape, ty)| between(shape, ty, Place::Result, target);
    let results = match (shape, ty) {
        (Shape::Record(fields), None) if fields.len() > 1 && is_tuple(fields) => {
            fields.iter().map(|(_, part)| (part, None)).map(result).try_collect()?
        }
        (Shape::Record(fields), Some(CType::Tuple(parts)))
            if is_tuple(fields) && fields.len() == parts.len() =>
        {
            fields
                .iter()
                .map(|(_, part)| part)
                .zip(parts.iter().map(Some))
                .map(result)
                .try_collect()?
        }
        whole => vec![result(whole)?],
    };
    if results.len() > 1 && results.iter().any(|it| matches!(it, Crossing::Int64)) {
        return Err("a tuple cannot hold an `Int64`".to_owned());
    }
    match results[1..].iter().any(|it| matches!(it, Crossing::Unit)) {
        true => Err("only the first part of a result can be `()`".to_owned()),
        false => Ok(Signature { params, results }),
    }
}

/// Also gives the two sides' results.
fn parameters<'s, 't>(
    mut shape: &'s Shape,
    mut ty: Option<&'t CType>,
    arity: usize,
    place: Place,
    target: Target,
) -> Result<(Vec<Crossing>, &'s Shape, Option<&'t CType>), String> {
    let mut params = Vec::new();
    while params.len() < arity
        && let Shape::Function(param, result) = shape
    {
        let (own, rest) = match ty {
            Some(CType::Function(own, rest)) => (Some(&**own), Some(&**rest)),
            Some(_) => {
                return Err(format!(
                    "it takes more arguments than the {} in its `ty`",
                    params.len()
                ));
            }
            None => (None, None),
        };
        params.push(between(param, own, place, target)?);
        (shape, ty) = (result, rest);
    }
    Ok((params, shape, ty))
}

fn is_integer(name: &str) -> bool {
    const WORDS: [&str; 7] = ["signed", "unsigned", "char", "short", "int", "long", "bool"];
    name.split(' ').all(|word| WORDS.contains(&word)) || name.ends_with("_t") && !name.contains(' ')
}

fn between(
    shape: &Shape,
    ty: Option<&CType>,
    place: Place,
    target: Target,
) -> Result<Crossing, String> {
    let name = match (shape, ty) {
        (Shape::Function(..), None | Some(CType::Function(..))) if place == Place::Param => {
            return callback(shape, ty, target);
        }
        (_, Some(CType::Named(name))) => Some(name.as_str()),
        (_, Some(_)) => return Err(format!("`{shape}` does not fit its `ty`")),
        (_, None) => None,
    };
    let or = |default: &str| name.unwrap_or(default).to_owned();
    let (is_text, is_param) = (
        *shape == Shape::Seq(Box::new(Shape::Char)),
        matches!(place, Place::Param | Place::CallbackParam),
    );
    let crossing = match (shape, name) {
        (_, Some(WORD)) if target != Target::C => {
            return Err(format!("only the C target has `{WORD}`"));
        }
        (_, Some(WORD)) if is_text => Some(Crossing::Text(Text::Points)),
        (_, Some(WORD)) => Some(Crossing::Word),
        (Shape::Record(fields), _)
            if fields.is_empty() && (place == Place::Result || or("void") == "void") =>
        {
            Some(Crossing::Unit)
        }
        (Shape::Opaque, Some("noreturn")) if place == Place::Result => Some(Crossing::Unit),
        (Shape::Int | Shape::Char, _) if name.is_none_or(is_integer) => {
            Some(Crossing::Int(or("int64_t")))
        }
        (Shape::Int64, None | Some("int64_t")) if matches!(place, Place::Param | Place::Result) => {
            Some(Crossing::Int64)
        }
        (Shape::Bool, _) if name.is_none_or(is_integer) => Some(Crossing::Bool(or("bool"))),
        (Shape::Float, None | Some("double" | "float" | "long double")) => {
            Some(Crossing::Float(or("double")))
        }
        _ if place == Place::CallbackResult => None,
        (_, None | Some("const char *" | "char *")) if is_text => {
            Some(Crossing::Text(Text::Terminated(or("const char *"))))
        }
        (_, Some("bytes")) if is_text => Some(Crossing::Text(Text::Sized)),
        (Shape::Tensor(element), _)
            if is_param && matches!(**element, Shape::Float | Shape::Int) =>
        {
            let of_floats = **element == Shape::Float;
            let plain = if of_floats { "double *" } else { "int64_t *" };
            (or(plain).trim_start_matches("const ") == plain)
                .then(|| Crossing::Tensor { of_floats, pointer: or(plain) })
        }
        (Shape::Abstract, _) if !name.is_some_and(is_integer) => {
            Some(Crossing::Handle(or("void *")))
        }
        _ => None,
    };
    let role = match place {
        Place::Param => "take",
        Place::Result => "give",
        Place::CallbackParam => "pass a callback",
        Place::CallbackResult => "take from a callback",
    };
    crossing.ok_or_else(|| match name {
        Some(name) => format!("C cannot {role} `{shape}` as `{name}`"),
        None if *shape == Shape::Opaque => {
            format!("C cannot {role} a variant, or a value of any type")
        }
        None => format!("C cannot {role} `{shape}`"),
    })
}

fn callback(shape: &Shape, ty: Option<&CType>, target: Target) -> Result<Crossing, String> {
    let most = braidc_ir::MOST_BOXED_PARAMS;
    let (params, shape, ty) = parameters(shape, ty, most, Place::CallbackParam, target)?;
    if let Shape::Function(..) = shape {
        return Err(format!("a callback can take at most {most} arguments"));
    }
    Ok(Crossing::Callback(Signature {
        params,
        results: vec![between(shape, ty, Place::CallbackResult, target)?],
    }))
}

impl Signature {
    pub fn cost(&self) -> u64 {
        let cost = |crossing: &Crossing| match crossing {
            Crossing::Text(_) => 2,
            Crossing::Tensor { .. } => 1,
            Crossing::Callback(signature) => signature.cost(),
            _ => 0,
        };
        self.params.iter().chain(&self.results).map(cost).sum()
    }

    /// Of a callback, before its context. A tensor comes with its size.
    pub fn callback_types(&self) -> Vec<Vec<String>> {
        let types = |param: &Crossing| match param {
            Crossing::Unit => vec![],
            Crossing::Tensor { pointer, .. } => vec![pointer.clone(), "int64_t".to_owned()],
            _ => param.c_types(),
        };
        self.params.iter().map(types).collect()
    }
}

impl Crossing {
    pub fn c_types(&self) -> Vec<String> {
        let context = "void *".to_owned();
        match self {
            Crossing::Unit => vec!["void".to_owned()],
            Crossing::Int64 => vec!["int64_t".to_owned()],
            Crossing::Word | Crossing::Text(Text::Points) => vec![WORD.to_owned()],
            Crossing::Text(Text::Sized) => vec!["const char *".to_owned(), "size_t".to_owned()],
            Crossing::Int(ty)
            | Crossing::Bool(ty)
            | Crossing::Float(ty)
            | Crossing::Handle(ty)
            | Crossing::Text(Text::Terminated(ty))
            | Crossing::Tensor { pointer: ty, .. } => vec![ty.clone()],
            Crossing::Callback(signature) => {
                let params = signature
                    .callback_types()
                    .into_iter()
                    .flatten()
                    .chain([context.clone()])
                    .join(", ");
                vec![format!("{} (*)({params})", signature.results[0].c_types()[0]), context]
            }
        }
    }
}
