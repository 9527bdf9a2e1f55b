//! Makes entry points of functions on plain values, or on values that have a [`Shape`].

use itertools::Itertools;

use super::crossing::{Crossing, Probs};
use super::leaves::{from_leaves, to_leaves};
use super::{Interface, Kind, Primitive, Shape, ValueEntry, ValueType, draws};
use crate::{Atom, Block, Build, Builder, Effect, Position, Prim};

impl Shape {
    /// Panics on an opaque shape.
    pub fn value_type(&self) -> ValueType {
        match self {
            Shape::Bool => ValueType::Scalar(Primitive::Bool),
            Shape::Nat | Shape::Int => ValueType::Scalar(Primitive::I64),
            Shape::Real | Shape::Prob => ValueType::Scalar(Primitive::F64),
            Shape::Array(element) => ValueType::Array(element.value_type().into()),
            Shape::Tuple(fields) => {
                ValueType::tuple(fields.iter().map(Shape::value_type).collect())
            }
            Shape::Sum(cases) => {
                let variants = cases.iter().map(|case| {
                    (case.name.to_owned(), case.payload.iter().map(Shape::value_type).collect())
                });
                ValueType::Sum(variants.collect())
            }
            Shape::Opaque(..) => panic!("an opaque value has no outside form"),
        }
    }
}

/// Adds an entry point. `call` takes and gives plain values. A result with no leaves fails at
/// `position`.
pub fn plain_entry<B: Build>(
    build: &mut B,
    (name, position): (&str, &Position),
    params: Vec<ValueType>,
    result: ValueType,
    call: impl FnOnce(&mut B, &[Atom]) -> Atom,
) -> ValueEntry {
    let types = params.iter().flat_map(ValueType::leaf_types).collect_vec();
    let body = build.block(&types, |build, atoms| {
        let mut atoms = atoms.iter().copied();
        let args = params.iter().map(|ty| from_leaves(build.builder(), ty, &mut atoms));
        let args = args.collect_vec();
        let value = call(build, &args);
        to_leaves(build.builder(), &result, value, position)
    });
    let builder = build.builder();
    let id = builder.add_function(name, body);
    // Making any array may fail.
    let effect = &mut builder.functions[id].signature.effect;
    *effect = Effect::MayFail.max(*effect);
    builder.entries.push(id);
    ValueEntry::new(name, params, result)
}

/// Adds an entry point, whose probs cross as logarithms. A sampler's also takes a seed and a count,
/// and gives the accepted values and their log weights.
pub fn shaped_entry(
    builder: &mut Builder,
    (name, position): (&str, &Position),
    body: Block,
    interface: &Interface,
) -> ValueEntry {
    let shapes = interface.parameters.iter().map(|parameter| &parameter.shape).collect_vec();
    let mut params = shapes.iter().map(|shape| shape.value_type()).collect_vec();
    let mut result = interface.result.clone();
    if interface.kind != Kind::Value {
        params.extend([Primitive::U64, Primitive::I64].map(ValueType::Scalar));
        result = draws::shape_of_many(result);
    }
    let crossing = Crossing::new(Probs::Logarithms, position);
    plain_entry(builder, (name, position), params, result.value_type(), |builder, plain| {
        let args = shapes.iter().zip(plain).map(|(it, &arg)| crossing.inward(builder, it, arg));
        let args = args.collect_vec();
        let mut value = builder.splice(body, &args)[0];
        if let &[seed, count] = &plain[args.len()..] {
            let drawn = draws::many(builder, value, [seed, Atom::Int(0), count], position);
            value = builder.prim(Prim::Tuple, &drawn);
        }
        crossing.outward(builder, &result, value)
    })
}
