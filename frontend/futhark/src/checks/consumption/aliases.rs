//! Which memory each part of a value may share.

use std::rc::Rc;

use cranelift_entity::entity_impl;
use itertools::Itertools;

use crate::types::{Marks, Type};

/// Stands for some memory: a parameter, a constant, or something that an expression made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Root(u32);
entity_impl!(Root);

/// In order, without repeats.
#[derive(Clone, Default)]
pub struct Roots(Rc<[Root]>);

#[derive(Clone)]
pub enum Aliases {
    /// An array, or a value of an abstract type.
    Data(Roots),
    /// What it captures. For a lambda, also how many arguments it lacks, and which parts of its
    /// result were inferred to be fresh.
    Function(Roots, Option<(usize, Marks)>),
    /// A record's fields, a sum's payloads, a payload's parts, or nothing for a primitive.
    Parts(Vec<Aliases>),
}

impl FromIterator<Root> for Roots {
    fn from_iter<I: IntoIterator<Item = Root>>(roots: I) -> Roots {
        Roots(roots.into_iter().sorted().dedup().collect())
    }
}

impl Roots {
    pub fn iter(&self) -> impl Iterator<Item = Root> {
        self.0.iter().copied()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, root: Root) -> bool {
        self.0.binary_search(&root).is_ok()
    }

    pub fn union(&self, other: &Roots) -> Roots {
        match (self, other) {
            (none, only) | (only, none) if none.is_empty() => only.clone(),
            _ => Roots(self.iter().merge(other.iter()).dedup().collect()),
        }
    }

    pub fn first_shared(&self, other: &Roots) -> Option<Root> {
        self.iter().find(|root| other.contains(*root))
    }
}

impl Aliases {
    /// `roots` gives those of each array, abstract value or function, and is told if it is marked.
    pub fn of(ty: &Type, marks: &Marks, roots: &mut impl FnMut(&Type, bool) -> Roots) -> Aliases {
        match ty {
            Type::Primitive(_) | Type::Var(_) => Aliases::Parts(Vec::new()),
            Type::Array(..) | Type::Named(..) => Aliases::Data(roots(ty, marks.any())),
            Type::Function(_) => Aliases::Function(roots(ty, false), None),
            Type::Record(fields) => {
                let fields = fields.iter().enumerate();
                Aliases::Parts(
                    fields.map(|(at, it)| Aliases::of(&it.1, marks.field(at), roots)).collect(),
                )
            }
            Type::Sum(cases) => {
                let mut payload = |types: &[Type]| {
                    Aliases::Parts(types.iter().map(|ty| Aliases::of(ty, marks, roots)).collect())
                };
                Aliases::Parts(cases.iter().map(|case| payload(&case.1)).collect())
            }
        }
    }

    pub fn part(&self, at: usize) -> &Aliases {
        if let Aliases::Parts(parts) = self { &parts[at] } else { self }
    }

    pub fn with_part(mut self, at: usize, part: Aliases) -> Aliases {
        if let Aliases::Parts(parts) = &mut self {
            parts[at] = part;
        }
        self
    }

    /// In the order in which `of` asks for them.
    pub fn leaves(&self) -> Vec<Roots> {
        match self {
            Aliases::Data(roots) | Aliases::Function(roots, _) => vec![roots.clone()],
            Aliases::Parts(parts) => parts.iter().flat_map(Aliases::leaves).collect(),
        }
    }

    pub fn roots(&self) -> Roots {
        match &self.leaves()[..] {
            [only] => only.clone(),
            leaves => leaves.iter().flat_map(Roots::iter).collect(),
        }
    }

    pub fn map(&self, change: &mut impl FnMut(Root) -> Root) -> Aliases {
        match self {
            Aliases::Data(roots) => Aliases::Data(roots.iter().map(change).collect()),
            Aliases::Function(roots, fresh) => {
                Aliases::Function(roots.iter().map(change).collect(), fresh.clone())
            }
            Aliases::Parts(parts) => {
                Aliases::Parts(parts.iter().map(|it| it.map(change)).collect())
            }
        }
    }

    /// Those of a value that is either of two.
    pub fn join(&self, other: &Aliases) -> Aliases {
        match self {
            Aliases::Data(roots) => Aliases::Data(roots.union(&other.roots())),
            Aliases::Function(roots, _) => Aliases::Function(roots.union(&other.roots()), None),
            Aliases::Parts(parts) => Aliases::Parts(
                parts.iter().enumerate().map(|(at, it)| it.join(other.part(at))).collect(),
            ),
        }
    }

    /// The parts of a value of type `ty` that are not records, each with whether it is marked.
    pub fn components(&self, ty: &Type, marks: &Marks) -> Vec<(&Aliases, bool)> {
        let Type::Record(fields) = ty else { return vec![(self, marks.any())] };
        let fields = fields.iter().enumerate();
        fields.flat_map(|(at, field)| self.part(at).components(&field.1, marks.field(at))).collect()
    }

    /// The roots of its data, leaving out what functions capture.
    pub fn data(&self) -> Vec<Root> {
        match self {
            Aliases::Data(roots) => roots.0.to_vec(),
            Aliases::Function(..) => Vec::new(),
            Aliases::Parts(parts) => parts.iter().flat_map(Aliases::data).collect(),
        }
    }
}
