//! Hakaru's types, and the coercions among its numbers.

use std::fmt;
use std::rc::Rc;

#[derive(Clone, PartialEq, Debug)]
pub enum Ty {
    Nat,
    Int,
    Prob,
    Real,
    Bool,
    Unit,
    Array(Rc<Ty>),
    Measure(Rc<Ty>),
    Maybe(Rc<Ty>),
    Pair(Rc<Ty>, Rc<Ty>),
    Either(Rc<Ty>, Rc<Ty>),
    Function(Rc<Ty>, Rc<Ty>),
    /// Of something already reported as wrong. It fits everywhere.
    Unknown,
}

impl Ty {
    pub fn array(self) -> Ty {
        Ty::Array(Rc::new(self))
    }

    pub fn measure(self) -> Ty {
        Ty::Measure(Rc::new(self))
    }

    pub fn pair(self, second: Ty) -> Ty {
        Ty::Pair(Rc::new(self), Rc::new(second))
    }

    pub fn to(self, result: Ty) -> Ty {
        Ty::Function(Rc::new(self), Rc::new(result))
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Ty::Nat | Ty::Int | Ty::Prob | Ty::Real)
    }

    pub fn is_whole(&self) -> bool {
        matches!(self, Ty::Nat | Ty::Int)
    }

    /// The types directly inside.
    pub fn parts(&self) -> Vec<&Ty> {
        match self {
            Ty::Array(a) | Ty::Measure(a) | Ty::Maybe(a) => vec![a],
            Ty::Pair(a, b) | Ty::Either(a, b) | Ty::Function(a, b) => vec![a, b],
            Ty::Nat | Ty::Int | Ty::Prob | Ty::Real | Ty::Bool | Ty::Unit | Ty::Unknown => vec![],
        }
    }

    /// Itself and every type inside, at any depth.
    pub fn walk(&self) -> impl Iterator<Item = &Ty> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|ty| pending.extend(ty.parts())))
    }

    pub fn has_unknown(&self) -> bool {
        self.walk().any(|ty| *ty == Ty::Unknown)
    }

    /// Whether it holds no function or measure, and so can be compared and read.
    pub fn is_data(&self) -> bool {
        !self.walk().any(|ty| matches!(ty, Ty::Function(..) | Ty::Measure(_)))
    }

    /// The parameters that it takes one after another, and what it then gives.
    pub fn uncurried(&self) -> (Vec<&Ty>, &Ty) {
        let (mut params, mut result) = (Vec::new(), self);
        while let Ty::Function(param, rest) = result {
            params.push(&**param);
            result = rest;
        }
        (params, result)
    }

    /// The least type that both coerce to.
    pub fn join(&self, other: &Ty) -> Option<Ty> {
        match (self, other) {
            _ if self == other => Some(self.clone()),
            (Ty::Nat, wider) | (wider, Ty::Nat) if wider.is_number() => Some(wider.clone()),
            _ if self.is_number() && other.is_number() => Some(Ty::Real),
            _ => (self.has_unknown() || other.has_unknown()).then_some(Ty::Unknown),
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ty::Nat => write!(f, "nat"),
            Ty::Int => write!(f, "int"),
            Ty::Prob => write!(f, "prob"),
            Ty::Real => write!(f, "real"),
            Ty::Bool => write!(f, "bool"),
            Ty::Unit => write!(f, "unit"),
            Ty::Array(a) => write!(f, "array({a})"),
            Ty::Measure(a) => write!(f, "measure({a})"),
            Ty::Maybe(a) => write!(f, "maybe({a})"),
            Ty::Pair(a, b) => write!(f, "pair({a}, {b})"),
            Ty::Either(a, b) => write!(f, "either({a}, {b})"),
            Ty::Function(a, b) if matches!(**a, Ty::Function(..)) => write!(f, "({a}) -> {b}"),
            Ty::Function(a, b) => write!(f, "{a} -> {b}"),
            Ty::Unknown => write!(f, "_"),
        }
    }
}
