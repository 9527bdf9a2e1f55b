//! Builds an executable's arguments from what its runtime has read.
//!
//! The runtime parses each argument by its [descriptor](Shape::descriptor) onto two tapes, one of
//! integers and one of floats. A bool, nat or int is an integer, a real is a float, and a prob is
//! two floats: digits and a power of ten. An array starts with its length, and a sum with its tag.

use super::{Parameter, Shape, by_case};
use crate::{Atom, Build, Builder, Prim, Runtime};

impl Shape {
    /// `b`, `n`, `i`, `r` and `p` for scalars, `a` before an array's element, `(` and `)` around a
    /// tuple's fields, and `<` and `>` around cases, each its name and `;` or `:` and its payload.
    ///
    /// Panics on an opaque shape, which no front end offers as a parameter.
    pub fn descriptor(&self) -> String {
        match self {
            Shape::Bool => "b".to_owned(),
            Shape::Nat => "n".to_owned(),
            Shape::Int => "i".to_owned(),
            Shape::Real => "r".to_owned(),
            Shape::Prob => "p".to_owned(),
            Shape::Array(element) => format!("a{}", element.descriptor()),
            Shape::Tuple(fields) => {
                format!("({})", fields.iter().map(Shape::descriptor).collect::<String>())
            }
            Shape::Sum(cases) => {
                let cases = cases.iter().map(|case| match &case.payload {
                    Some(payload) => format!("{}:{}", case.name, payload.descriptor()),
                    None => format!("{};", case.name),
                });
                format!("<{}>", cases.collect::<String>())
            }
            Shape::Opaque(..) => panic!("an opaque value cannot be an argument"),
        }
    }
}

const INTS: usize = 0;
const FLOATS: usize = 1;

/// The two tapes, and the next position on each.
#[derive(Clone, Copy)]
struct Reader {
    tapes: [Atom; 2],
    at: [Atom; 2],
}

pub(super) fn decode(builder: &mut Builder, parameters: &[Parameter]) -> Vec<Atom> {
    if parameters.is_empty() {
        return vec![];
    }
    let tapes = [Runtime::ArgumentInts, Runtime::ArgumentFloats]
        .map(|tape| builder.prim(Prim::Runtime(tape), &[]));
    let mut reader = Reader { tapes, at: [Atom::Int(0); 2] };
    let read = |parameter: &Parameter| {
        let value = reader.read(builder, &parameter.shape);
        builder.suggest_name(value, parameter.name.as_str());
        value
    };
    parameters.iter().map(read).collect()
}

impl Reader {
    /// Moves on by `count`, and gives the position before.
    fn advance(&mut self, builder: &mut Builder, tape: usize, count: Atom) -> Atom {
        let next = builder.prim(Prim::ADD, &[self.at[tape], count]);
        std::mem::replace(&mut self.at[tape], next)
    }

    fn next(&mut self, builder: &mut Builder, tape: usize) -> Atom {
        let at = self.advance(builder, tape, Atom::Int(1));
        builder.prim(Prim::Index, &[self.tapes[tape], at])
    }

    /// Takes the positions from the start of a loop's or branch's results, and gives the value.
    fn resume(&mut self, results: &[Atom]) -> Atom {
        self.at = [results[INTS], results[FLOATS]];
        results[2]
    }

    fn read(&mut self, builder: &mut Builder, shape: &Shape) -> Atom {
        match shape {
            Shape::Nat | Shape::Int => self.next(builder, INTS),
            Shape::Real => self.next(builder, FLOATS),
            Shape::Bool => {
                let bit = self.next(builder, INTS);
                builder.prim(Prim::Equal, &[bit, Atom::Int(1)])
            }
            Shape::Prob => {
                let parts = [self.next(builder, FLOATS), self.next(builder, FLOATS)];
                builder.library("decimal_prob", &parts)[0]
            }
            Shape::Array(element) => self.read_array(builder, element),
            Shape::Tuple(fields) => {
                let fields: Vec<Atom> =
                    fields.iter().map(|field| self.read(builder, field)).collect();
                builder.prim(Prim::Tuple, &fields)
            }
            Shape::Sum(cases) => {
                let tag = self.next(builder, INTS);
                let results = by_case(builder, tag, cases.len(), &|builder, case| {
                    let mut reader = *self;
                    let payload = reader.read(
                        builder,
                        cases[case].payload.as_ref().unwrap_or(&Shape::Tuple(vec![])),
                    );
                    let value = builder.typed_prim(Prim::Inject(case), &[payload], shape.ty());
                    vec![reader.at[INTS], reader.at[FLOATS], value]
                });
                self.resume(&results)
            }
            Shape::Opaque(..) => panic!("an opaque value cannot be an argument"),
        }
    }

    fn read_array(&mut self, builder: &mut Builder, element: &Shape) -> Atom {
        let length = self.next(builder, INTS);
        if let Shape::Nat | Shape::Int | Shape::Real = element {
            let tape = if *element == Shape::Real { FLOATS } else { INTS };
            let start = self.advance(builder, tape, length);
            return builder.prim(Prim::Slice, &[self.tapes[tape], start, length]);
        }
        let results = builder.fold(length, &self.at, |builder, _, at| {
            let mut reader = Reader { at: [at[INTS], at[FLOATS]], ..*self };
            let value = reader.read(builder, element);
            vec![reader.at[INTS], reader.at[FLOATS], value]
        });
        self.resume(&results)
    }
}
