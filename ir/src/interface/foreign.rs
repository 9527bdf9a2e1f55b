//! The program as a function for C to call. Its probs cross as logarithms, and its whole numbers
//! as 32-bit integers.

use super::crossing::{Crossing, Probs};
use super::{Entry, Kind, Shape, draw};
use crate::{Build, Builder, Type};

/// A sampler's function also takes a seed and the number of the draw, and gives whether it is
/// accepted and its log weight before its value. Values that cannot cross fail at `name`.
pub fn function(entry: Entry, name: &str) -> Builder {
    let Entry { mut builder, body, interface } = entry;
    let mut params: Vec<Type> =
        interface.parameters.iter().map(|p| p.shape.type_with(&Type::F64)).collect();
    if interface.kind != Kind::Value {
        params.extend([Type::U64, Type::INT]);
    }
    let crossing = Crossing::new(Probs::Logarithms, &name.into()).with_32_bits();
    let function = builder.block(&params, |builder, params| {
        let mut args = Vec::new();
        for (parameter, &value) in interface.parameters.iter().zip(params) {
            builder.suggest_name(value, parameter.name.as_str());
            args.push(crossing.inward(builder, &parameter.shape, value));
        }
        let result = builder.splice(body, &args)[0];
        let &[seed, number] = &params[args.len()..] else {
            return vec![crossing.outward(builder, &interface.result, result)];
        };
        let drawn = draw(builder, result, seed, number);
        let outside = builder.when(drawn[0], |builder| {
            vec![
                crossing.outward(builder, &Shape::Prob, drawn[1]),
                crossing.outward(builder, &interface.result, drawn[2]),
            ]
        });
        [&drawn[..1], &outside].concat()
    });
    let entry = builder.add_function("entry", function);
    builder.entries.push(entry);
    builder
}
