//! The conversion table: for a source type and an OCaml type, how to convert and at what cost.

use itertools::Itertools;

use super::ForeignType;
use crate::shape::{Shape, is_tuple};

pub type Params = Vec<(Option<String>, Conversion)>;

#[derive(Clone)]
pub enum Conversion {
    /// Both sides see the same word. A scalar has its OCaml type.
    Free(Option<&'static str>),
    Unit,
    String,
    List(Box<Conversion>),
    Array(Box<Conversion>),
    Tuple(Vec<Conversion>),
    /// The OCaml type, and the OCaml name of each field, in the source's order.
    Record(String, Vec<(String, Conversion)>),
    Tensor {
        of_floats: bool,
        rank: Option<u8>,
    },
    Function(Params, Box<Conversion>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// To OCaml.
    Outward,
    Inward,
}

impl Direction {
    pub fn opposite(self) -> Direction {
        if self == Direction::Inward { Direction::Outward } else { Direction::Inward }
    }
}

fn between(shape: &Shape, foreign: &ForeignType) -> Result<Conversion, String> {
    use ForeignType as Ocaml;
    let mismatch = || format!("`{shape}` cannot be OCaml's `{foreign}`");
    Ok(match (shape, foreign) {
        (Shape::Int, Ocaml::Scalar(name @ "int"))
        | (Shape::Float, Ocaml::Scalar(name @ "float"))
        | (Shape::Bool, Ocaml::Scalar(name @ "bool")) => Conversion::Free(Some(name)),
        (Shape::Opaque | Shape::Abstract, _)
        | (_, Ocaml::Opaque)
        | (Shape::Char, Ocaml::Scalar("int")) => Conversion::Free(None),
        (Shape::Seq(element), Ocaml::String) if **element == Shape::Char => Conversion::String,
        (Shape::Seq(element), Ocaml::List(other)) => {
            Conversion::List(Box::new(between(element, other)?))
        }
        (Shape::Seq(element), Ocaml::Array(other)) => {
            Conversion::Array(Box::new(between(element, other)?))
        }
        (Shape::Tensor(element), &Ocaml::Bigarray { of_floats, rank })
            if [Shape::Opaque, if of_floats { Shape::Float } else { Shape::Int }]
                .contains(element) =>
        {
            Conversion::Tensor { of_floats, rank }
        }
        (Shape::Record(fields), Ocaml::Tuple(parts)) if fields.is_empty() && parts.is_empty() => {
            Conversion::Unit
        }
        (Shape::Record(fields), Ocaml::Tuple(parts))
            if is_tuple(fields) && fields.len() == parts.len() =>
        {
            Conversion::Tuple(
                fields
                    .iter()
                    .zip(parts)
                    .map(|((_, field), part)| between(field, part))
                    .try_collect()?,
            )
        }
        (Shape::Record(fields), Ocaml::Record(name, others)) if fields.len() == others.len() => {
            let field = |(label, shape): &(String, Shape)| {
                let mapped = others.iter().find(|(_, mapped, _)| mapped == label);
                let (own, _, ty) =
                    mapped.ok_or_else(|| format!("no field of `{name}` is mapped to `{label}`"))?;
                Ok::<_, String>((own.clone(), between(shape, ty)?))
            };
            Conversion::Record(name.clone(), fields.iter().map(field).try_collect()?)
        }
        (Shape::Function(..), Ocaml::Function(..)) => {
            let (params, result) = of_call(shape, foreign, shared_arity(shape, foreign))?;
            Conversion::Function(params, Box::new(result))
        }
        _ => return Err(mismatch()),
    })
}

fn shared_arity(shape: &Shape, foreign: &ForeignType) -> usize {
    match (shape, foreign) {
        (Shape::Function(_, result), ForeignType::Function(_, _, other)) => {
            (1 + shared_arity(result, other)).min(braidc_ir::MOST_BOXED_PARAMS)
        }
        _ => 0,
    }
}

/// For the first `arity` parameters of a function, and what it then gives.
pub fn of_call(
    mut shape: &Shape,
    mut foreign: &ForeignType,
    arity: usize,
) -> Result<(Params, Conversion), String> {
    let mut params = Vec::new();
    while params.len() < arity
        && let Shape::Function(param, result) = shape
    {
        let (label, other, rest) = match foreign {
            ForeignType::Function(label, other, rest) => (label.clone(), &**other, &**rest),
            ForeignType::Opaque => (None, foreign, foreign),
            _ => {
                return Err(format!(
                    "it takes {arity} arguments, and OCaml's side takes {}",
                    params.len()
                ));
            }
        };
        params.push((label, between(param, other)?));
        (shape, foreign) = (result, rest);
    }
    Ok((params, between(shape, foreign)?))
}

/// Of a function that goes in this direction. Its arguments go the other way.
pub fn cost_of_call(params: &Params, result: &Conversion, direction: Direction) -> u64 {
    params
        .iter()
        .map(|(_, param)| param.cost(direction.opposite()))
        .fold(result.cost(direction), u64::saturating_add)
}

impl Conversion {
    /// Miking's figures, so that the same implementation wins.
    pub fn cost(&self, direction: Direction) -> u64 {
        let total = |parts: &mut dyn Iterator<Item = &Conversion>| {
            parts.map(|part| part.cost(direction)).fold(0, u64::saturating_add)
        };
        match self {
            Conversion::Free(_) | Conversion::Unit => 0,
            Conversion::Tensor { .. } => 1,
            Conversion::String => 2,
            Conversion::Array(element) => {
                element.cost(direction).saturating_mul(10).saturating_add(2)
            }
            Conversion::List(element) => {
                element.cost(direction).saturating_mul(10).saturating_add(5)
            }
            Conversion::Tuple(parts) => match total(&mut parts.iter()) {
                0 => 0,
                cost => cost.saturating_add(1),
            },
            Conversion::Record(_, fields) => total(&mut fields.iter().map(|(_, field)| field))
                .saturating_add((direction == Direction::Inward).into()),
            Conversion::Function(params, result) => cost_of_call(params, result, direction),
        }
    }

    /// The OCaml type that the conversion relies on. OCaml checks the binding against it.
    pub fn annotation(&self) -> ForeignType {
        let part = |part: &Conversion| Box::new(part.annotation());
        match self {
            Conversion::Free(name) => name.map_or(ForeignType::Opaque, ForeignType::Scalar),
            Conversion::Unit => ForeignType::Tuple(vec![]),
            Conversion::String => ForeignType::String,
            Conversion::List(element) => ForeignType::List(part(element)),
            Conversion::Array(element) => ForeignType::Array(part(element)),
            Conversion::Tuple(parts) => {
                ForeignType::Tuple(parts.iter().map(Conversion::annotation).collect())
            }
            Conversion::Record(name, _) => ForeignType::Record(name.clone(), vec![]),
            &Conversion::Tensor { of_floats, rank } => ForeignType::Bigarray { of_floats, rank },
            Conversion::Function(params, result) => {
                params.iter().rfold(result.annotation(), |rest, (label, param)| {
                    ForeignType::Function(label.clone(), part(param), Box::new(rest))
                })
            }
        }
    }
}
