//! The program as a function for C to call. Its probs cross as logarithms, and its whole numbers
//! as 32-bit integers.

use super::{Entry, Kind, Shape, by_case, draw};
use crate::{Atom, Build, Builder, Position, Prim, ProbOp, Type};

/// A sampler's function also takes a seed and the number of the draw, and gives whether it is
/// accepted and its log weight before its value. Values that cannot cross fail at `name`.
pub fn function(entry: Entry, name: &str) -> Builder {
    let Entry { mut builder, body, interface } = entry;
    let mut params: Vec<Type> =
        interface.parameters.iter().map(|p| p.shape.type_with(&Type::F64)).collect();
    if interface.kind != Kind::Value {
        params.extend([Type::U64, Type::INT]);
    }
    let [inward, outward] = [true, false].map(|inward| Crossing { inward, position: name.into() });
    let function = builder.block(&params, |builder, params| {
        let mut args = Vec::new();
        for (parameter, &value) in interface.parameters.iter().zip(params) {
            builder.suggest_name(value, parameter.name.as_str());
            args.push(inward.convert(builder, &parameter.shape, value));
        }
        let result = builder.splice(body, &args)[0];
        let &[seed, number] = &params[args.len()..] else {
            return vec![outward.convert(builder, &interface.result, result)];
        };
        let drawn = draw(builder, result, seed, number);
        let outside = builder.when(drawn[0], |builder| {
            vec![
                outward.convert(builder, &Shape::Prob, drawn[1]),
                outward.convert(builder, &interface.result, drawn[2]),
            ]
        });
        [&drawn[..1], &outside].concat()
    });
    let entry = builder.add_function("entry", function);
    builder.entries.push(entry);
    builder
}

struct Crossing {
    inward: bool,
    position: Position,
}

impl Crossing {
    fn affects(&self, shape: &Shape) -> bool {
        matches!(shape, Shape::Prob | Shape::Nat) || *shape == Shape::Int && !self.inward
    }

    fn convert(&self, builder: &mut Builder, shape: &Shape, value: Atom) -> Atom {
        match shape {
            _ if !shape.contains(&|part| self.affects(part)) => value,
            Shape::Prob => builder
                .prim(Prim::Prob(if self.inward { ProbOp::Exp } else { ProbOp::Log }), &[value]),
            Shape::Nat | Shape::Int => {
                let checker = if self.inward { "int_to_nat" } else { "int_to_32_bits" };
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
                let ty = shape.type_with(if self.inward { &Type::PROB } else { &Type::F64 });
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
