//! A sampler's draws as values. They are those that its executable prints for the same seed.

use super::{Shape, draw};
use crate::{Atom, Build, Builder, For, Output, Position, Prim, ProbOp, Scalar, Type};

/// The accepted values, and their log weights.
pub fn shape_of_many(value: Shape) -> Shape {
    Shape::Tuple([value, Shape::Real].map(|shape| Shape::Array(shape.into())).into())
}

/// Gives whether the draw is accepted, its value and its log weight. The seed is an `Int`.
pub fn one(builder: &mut Builder, sampler: Atom, [seed, number]: [Atom; 2]) -> Vec<Atom> {
    let seed = builder.convert(seed, Scalar::U64);
    let drawn = draw(builder, sampler, seed, number);
    vec![drawn[0], drawn[2], builder.prim(Prim::Prob(ProbOp::Log), &[drawn[1]])]
}

/// Makes `count` draws from number `first` on, in one parallel loop. Gives an array of the accepted
/// values, and one of their log weights.
pub fn many(
    builder: &mut Builder,
    sampler: Atom,
    [seed, first, count]: [Atom; 3],
    position: &Position,
) -> Vec<Atom> {
    let is_count = builder.prim(Prim::LessEqual, &[Atom::Int(0), count]);
    builder.check(is_count, position, "the number of draws cannot be {}", &[count]);
    let body = builder.loop_body(&[], |builder, step, _| {
        let number = builder.prim(Prim::ADD, &[first, step]);
        let drawn = one(builder, sampler, [seed, number]);
        [&drawn[..1], &drawn].concat()
    });
    let mut outputs = vec![Output::Collect; 4];
    outputs[0] = Output::Reduce(builder.prim_monoid(Prim::And, Atom::Bool(true)));
    let results = builder.emit_for(For { count, state: vec![], outputs, body });
    let (accepted, columns) = (results[1], &results[2..]);
    builder.if_else(results[0], |_| columns.to_vec(), |it| kept(it, count, accepted, columns))
}

/// The elements of each column where `flags` hold.
fn kept(builder: &mut Builder, count: Atom, flags: Atom, columns: &[Atom]) -> Vec<Atom> {
    let places = builder.typed_prim(Prim::Blank, &[count], Type::array(Type::INT));
    let found = builder.fold(count, &[Atom::Int(0), places], |builder, index, state| {
        let flag = builder.prim(Prim::Index, &[flags, index]);
        let places =
            builder.prim(Prim::Scatter { spare: true }, &[state[1], flag, state[0], index]);
        let added = builder.prim(Prim::Select, &[flag, Atom::Int(1), Atom::Int(0)]);
        let added = builder.prim(Prim::Term, &[state[0], added]);
        vec![builder.prim(Prim::ADD, &[state[0], added]), places]
    });
    builder.fold(found[0], &[], |builder, index, _| {
        let place = builder.prim(Prim::Index, &[found[1], index]);
        columns.iter().map(|&column| builder.prim(Prim::Index, &[column, place])).collect()
    })
}
