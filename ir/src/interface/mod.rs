//! The ways into a program. A front end gives an [`Entry`], and this module wraps it as an
//! executable's `main` or as a function for C to call, once for every language and target.

mod arguments;
mod catalogue;
mod crossing;
pub mod draws;
mod entries;
mod executable;
mod foreign;
mod leaves;
mod printing;
mod recording;
mod values;

use std::rc::Rc;

use crate::{Atom, Block, Build, Builder, Prim, Type};
pub use catalogue::{Catalogue, Form, ListedEntry, Namespace, Notes, Spelling, TypeNumber};
pub use crossing::{Crossing, Probs};
pub use entries::{plain_entry, shaped_entry};
pub use executable::executable;
pub use foreign::function;
pub use leaves::{check_range, from_leaves, to_leaves};
pub use printing::PrintStyle;
pub use recording::Label;
pub use values::{Leaf, Primitive, ValueEntry, ValueType};

/// A type as the outside world sees it.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Shape {
    Bool,
    /// An `Int` that is not negative.
    Nat,
    Int,
    Real,
    Prob,
    Array(Rc<Shape>),
    Tuple(Vec<Shape>),
    Sum(Vec<Case>),
    /// A value with no outside form, and the text that stands for it.
    Opaque(&'static str, Type),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Case {
    pub name: &'static str,
    /// A case without one holds the empty tuple.
    pub payload: Option<Shape>,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: String,
    /// The type as the user writes it.
    pub type_name: String,
    pub shape: Shape,
}

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// The front end has made the entries itself, from these.
    Entries(Vec<ValueEntry>),
    /// It reads its own command line and writes its own output. It gives no result.
    Command,
    Value,
    /// The entry gives a closure from a random key to whether the draw is accepted, its weight and
    /// its value. Without `weighted`, every weight is 1.
    Sampler {
        weighted: bool,
        label: Label,
    },
}

/// How the outside world calls entry points. `L` is the target's description of a library.
#[derive(Clone, Copy)]
pub enum Access<L> {
    Executable,
    Server,
    Library(L),
}

#[derive(Clone)]
pub struct Interface {
    pub parameters: Vec<Parameter>,
    pub result: Shape,
    pub kind: Kind,
}

/// What a front end gives.
pub struct Entry {
    pub builder: Builder,
    /// Takes the interface's parameters and gives one result.
    pub body: Block,
    pub interface: Interface,
}

impl Entry {
    /// For a builder that has a function for each of the entry points.
    pub fn of_entries(builder: Builder, entries: Vec<ValueEntry>) -> Entry {
        let (result, kind) = (Shape::Tuple(vec![]), Kind::Entries(entries));
        let interface = Interface { parameters: vec![], result, kind };
        Entry { builder, body: Block::default(), interface }
    }
}

impl Shape {
    pub fn ty(&self) -> Type {
        self.type_with(&Type::PROB)
    }

    /// With another type in place of each prob.
    pub fn type_with(&self, prob: &Type) -> Type {
        let payload =
            |case: &Case| case.payload.as_ref().map_or(Type::unit(), |shape| shape.type_with(prob));
        match self {
            Shape::Bool => Type::BOOL,
            Shape::Nat | Shape::Int => Type::INT,
            Shape::Real => Type::F64,
            Shape::Prob => prob.clone(),
            Shape::Array(element) => Type::array(element.type_with(prob)),
            Shape::Tuple(fields) => {
                Type::Tuple(fields.iter().map(|field| field.type_with(prob)).collect())
            }
            Shape::Sum(cases) => Type::Sum(cases.iter().map(payload).collect()),
            Shape::Opaque(_, ty) => ty.clone(),
        }
    }

    /// The shapes directly inside.
    pub fn parts(&self) -> Vec<&Shape> {
        match self {
            Shape::Array(element) => vec![element],
            Shape::Tuple(fields) => fields.iter().collect(),
            Shape::Sum(cases) => cases.iter().filter_map(|case| case.payload.as_ref()).collect(),
            Shape::Bool
            | Shape::Nat
            | Shape::Int
            | Shape::Real
            | Shape::Prob
            | Shape::Opaque(..) => vec![],
        }
    }

    pub fn contains(&self, test: &impl Fn(&Shape) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.contains(test))
    }
}

/// Runs `on_case` for the case that `tag` names, among the first `count`.
fn by_case(
    builder: &mut Builder,
    tag: Atom,
    count: usize,
    on_case: &impl Fn(&mut Builder, usize) -> Vec<Atom>,
) -> Vec<Atom> {
    let last = count - 1;
    let is_last = if last == 0 {
        Atom::Bool(true)
    } else {
        builder.prim(Prim::Equal, &[tag, Atom::Int(last as i64)])
    };
    builder.if_else(
        is_last,
        |builder| on_case(builder, last),
        |builder| by_case(builder, tag, last, on_case),
    )
}

/// Draw `number` of the run that `seed` names.
fn draw(builder: &mut Builder, sampler: Atom, seed: Atom, number: Atom) -> Vec<Atom> {
    let root = builder.library("child_key", &[seed, Atom::Int(0)])[0];
    let key = builder.library("child_key", &[root, number])[0];
    builder.apply(sampler, &[key])
}
