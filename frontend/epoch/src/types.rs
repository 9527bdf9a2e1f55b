//! The types of a checked program. Each template's instance is a type of its own.

use braidc_ir::IntWidth;
use cranelift_entity::{PrimaryMap, entity_impl};
use indexmap::IndexSet;
use itertools::Itertools;
use ustr::Ustr;

use crate::syntax::Literal;

/// A name is cut short here, since templates can double it at every step.
const LONGEST_NAME: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ty(u32);
entity_impl!(Ty);

#[derive(Clone, PartialEq)]
pub enum Kind {
    /// With its number of bits.
    Integer(u32),
    Real,
    Boolean,
    String,
    Buffer,
    Nothing,
    /// What a function with no result gives.
    Void,
    Structure(Vec<Member>),
    /// No case is a sum itself.
    Sum(IndexSet<Ty>),
    Array(Ty, i64),
    Function(Signature),
    /// A structure or sum whose declaration has not been read yet.
    Pending,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Member {
    pub name: Ustr,
    pub ty: Ty,
    pub is_ref: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Signature {
    /// Each says whether it is `ref`.
    pub params: Vec<(Ty, bool)>,
    pub result: Ty,
}

pub struct Info {
    pub name: String,
    /// A distinct type over a primitive has the kind of that primitive.
    pub kind: Kind,
}

pub struct Types(pub PrimaryMap<Ty, Info>);

const BUILT_IN: [(&str, Kind); 9] = [
    ("integer", Kind::Integer(32)),
    ("integer16", Kind::Integer(16)),
    ("integer64", Kind::Integer(64)),
    ("real", Kind::Real),
    ("boolean", Kind::Boolean),
    ("string", Kind::String),
    ("buffer", Kind::Buffer),
    ("nothing", Kind::Nothing),
    ("no value", Kind::Void),
];

impl Ty {
    pub const INTEGER: Ty = Ty(0);
    pub const INTEGER64: Ty = Ty(2);
    pub const REAL: Ty = Ty(3);
    pub const BOOLEAN: Ty = Ty(4);
    pub const STRING: Ty = Ty(5);
    pub const BUFFER: Ty = Ty(6);
    pub const NOTHING: Ty = Ty(7);
    pub const VOID: Ty = Ty(8);
}

impl Kind {
    pub fn is_number(&self) -> bool {
        matches!(self, Kind::Integer(_) | Kind::Real)
    }

    pub fn is_primitive(&self) -> bool {
        self.is_number() || matches!(self, Kind::Boolean | Kind::String)
    }
}

impl Literal {
    /// The type that it has unless the context wants another.
    pub fn ty(&self) -> Ty {
        match self {
            Literal::Real(_) => Ty::REAL,
            Literal::Boolean(_) => Ty::BOOLEAN,
            Literal::Text(_) => Ty::STRING,
            Literal::Nothing => Ty::NOTHING,
            _ if self.fitted(&Kind::Integer(32)).is_some() => Ty::INTEGER,
            Literal::Integer(_) | Literal::Bits(_) => Ty::INTEGER64,
        }
    }

    /// Its value in a type of this kind, if it has one. That is never [`Literal::Bits`].
    pub fn fitted(&self, kind: &Kind) -> Option<Literal> {
        match (self, kind) {
            (&Literal::Integer(value), &Kind::Integer(bits)) => {
                IntWidth(bits).holds(value.into()).then_some(Literal::Integer(value))
            }
            (&Literal::Bits(value), &Kind::Integer(bits)) => {
                let spare = 64 - bits;
                (value.leading_zeros() >= spare)
                    .then(|| Literal::Integer((value << spare) as i64 >> spare))
            }
            (&Literal::Integer(value), Kind::Real) => Some(Literal::Real((value as f32).to_bits())),
            (Literal::Real(_), Kind::Real)
            | (Literal::Boolean(_), Kind::Boolean)
            | (Literal::Text(_), Kind::String)
            | (Literal::Nothing, Kind::Nothing) => Some(self.clone()),
            _ => None,
        }
    }
}

impl Default for Types {
    fn default() -> Types {
        Types(BUILT_IN.into_iter().map(|(name, kind)| Info { name: name.into(), kind }).collect())
    }
}

impl Types {
    pub fn built_in(&self) -> impl Iterator<Item = (&str, Ty)> {
        self.0.iter().take(BUILT_IN.len()).map(|(ty, info)| (info.name.as_str(), ty))
    }

    pub fn add(&mut self, mut name: String, kind: Kind) -> Ty {
        if name.len() > LONGEST_NAME {
            name.replace_range(LONGEST_NAME.., "...");
        }
        self.0.push(Info { name, kind })
    }

    pub fn kind(&self, ty: Ty) -> &Kind {
        &self.0[ty].kind
    }

    pub fn name(&self, ty: Ty) -> &str {
        &self.0[ty].name
    }

    pub fn param_name(&self, ty: Ty, is_ref: bool) -> String {
        format!("{}{}", self.name(ty), if is_ref { " ref" } else { "" })
    }

    pub fn names(&self, types: impl IntoIterator<Item = Ty>, separator: &str) -> String {
        types.into_iter().map(|ty| self.name(ty)).join(separator)
    }

    pub fn cases(&self, ty: Ty) -> Option<&IndexSet<Ty>> {
        if let Kind::Sum(cases) = self.kind(ty) { Some(cases) } else { None }
    }

    /// The types that a value of this one can turn out to have.
    pub fn leaves(&self, ty: Ty) -> Vec<Ty> {
        self.cases(ty).map_or(vec![ty], |cases| cases.iter().copied().collect())
    }

    pub fn members(&self, ty: Ty) -> &[Member] {
        if let Kind::Structure(members) = self.kind(ty) { members } else { &[] }
    }

    /// The types that its values hold, and do not only refer to.
    pub fn parts(&self, ty: Ty) -> Vec<Ty> {
        match self.kind(ty) {
            Kind::Sum(_) => self.leaves(ty),
            Kind::Array(element, _) => vec![*element],
            _ => self.members(ty).iter().filter(|it| !it.is_ref).map(|it| it.ty).collect(),
        }
    }
}
