//! Converts between a value that has a [`Shape`] and its plain form, which has no nats or probs.

use super::{Shape, by_case};
use crate::{Atom, Build, Builder, Position, Prim, ProbOp, Scalar, Type};

/// What the `F64` that stands for a prob holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Probs {
    Logarithms,
    Values,
}

#[derive(Clone)]
pub struct Crossing {
    probs: Probs,
    /// Where a value that cannot cross fails.
    position: Position,
    is_inward: bool,
    has_32_bits: bool,
}

impl Crossing {
    pub fn new(probs: Probs, position: &Position) -> Crossing {
        Crossing { probs, position: position.clone(), is_inward: false, has_32_bits: false }
    }

    /// For an outside whose whole numbers are C's `int`.
    pub(super) fn with_32_bits(self) -> Crossing {
        Crossing { has_32_bits: true, ..self }
    }

    pub fn inward(&self, builder: &mut Builder, shape: &Shape, plain: Atom) -> Atom {
        Crossing { is_inward: true, ..self.clone() }.convert(builder, shape, plain)
    }

    pub fn outward(&self, builder: &mut Builder, shape: &Shape, value: Atom) -> Atom {
        self.convert(builder, shape, value)
    }

    fn affects(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Prob => true,
            Shape::Nat => self.is_inward || self.has_32_bits,
            _ => *shape == Shape::Int && !self.is_inward && self.has_32_bits,
        }
    }

    fn convert(&self, builder: &mut Builder, shape: &Shape, value: Atom) -> Atom {
        if !shape.contains(&|part| self.affects(part)) {
            return value;
        }
        let rebuilt = self.rebuild(builder, shape, value);
        // Whole numbers are only checked, so an array of them needs no copy.
        if shape.contains(&|part| *part == Shape::Prob) { rebuilt } else { value }
    }

    fn rebuild(&self, builder: &mut Builder, shape: &Shape, value: Atom) -> Atom {
        match shape {
            Shape::Prob => match (self.probs, self.is_inward) {
                (Probs::Logarithms, true) => builder.prim(Prim::Prob(ProbOp::Exp), &[value]),
                (Probs::Logarithms, false) => builder.prim(Prim::Prob(ProbOp::Log), &[value]),
                (Probs::Values, true) => {
                    builder.library_at(&self.position, "real_to_prob", &[value])[0]
                }
                (Probs::Values, false) => builder.convert(value, Scalar::F64),
            },
            Shape::Nat | Shape::Int => {
                let checker = if self.is_inward { "int_to_nat" } else { "int_to_32_bits" };
                builder.library_at(&self.position, checker, &[value])[0]
            }
            Shape::Array(element) => {
                let length = builder.prim(Prim::Length, &[value]);
                builder.tabulate(length, |builder, index| {
                    let one = builder.prim(Prim::Index, &[value, index]);
                    self.convert(builder, element, one)
                })
            }
            Shape::Tuple(fields) => {
                let field = |(at, shape)| {
                    let field = builder.prim(Prim::Field(at), &[value]);
                    self.convert(builder, shape, field)
                };
                let fields: Vec<Atom> = fields.iter().enumerate().map(field).collect();
                builder.prim(Prim::Tuple, &fields)
            }
            Shape::Sum(cases) => {
                let ty = shape.type_with(if self.is_inward { &Type::PROB } else { &Type::F64 });
                let tag = builder.prim(Prim::Tag, &[value]);
                by_case(builder, tag, cases.len(), &|builder, case| {
                    let mut payload = builder.prim(Prim::Payload(case), &[value]);
                    if let Some(shape) = &cases[case].payload {
                        payload = self.convert(builder, shape, payload);
                    }
                    vec![builder.typed_prim(Prim::Inject(case), &[payload], ty.clone())]
                })[0]
            }
            Shape::Bool | Shape::Real | Shape::Opaque(..) => value,
        }
    }
}
