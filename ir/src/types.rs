//! The types of the core IR.

use std::rc::Rc;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Scalar {
    Bool,
    /// The target's own signed integer, used for sizes and indices too: 64 bits in C, 63 in OCaml.
    Int,
    /// Exactly 64 bits on every target. Its arithmetic wraps.
    U64,
    F64,
    /// A non-negative number with the range of a logarithm. The `prob` pass removes it.
    Prob,
    F32,
    /// Only an array's elements have this type. They are read and written as `Int`s, which must fit.
    Narrow {
        bits: u8,
        is_signed: bool,
    },
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Type {
    Scalar(Scalar),
    /// One scalar for each SIMD lane. Only the scheduler makes these.
    Lanes(Scalar),
    Array(Rc<Type>),
    /// Removed by the `flatten` pass.
    Tuple(Rc<[Type]>),
    /// One payload type for each case. Removed by the `flatten` pass.
    Sum(Rc<[Type]>),
    Function(Rc<Signature>),
    /// One word that may hold any value. See [`Object`](crate::Object).
    Any,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Signature {
    pub params: Vec<Type>,
    pub results: Vec<Type>,
    /// The most that a call can do.
    pub effect: Effect,
}

/// What running a statement can do besides giving its results, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Effect {
    /// May be dropped, and may run where the program would not have run it.
    Pure,
    /// May be dropped, but is safe only behind the checks and conditions that precede it.
    Guarded,
    /// May stop the program. May be reordered with other failures, but never introduced.
    MayFail,
    /// Runs exactly when, and as often as, it is written.
    Effectful,
}

impl Type {
    pub const BOOL: Type = Type::Scalar(Scalar::Bool);
    pub const INT: Type = Type::Scalar(Scalar::Int);
    pub const U64: Type = Type::Scalar(Scalar::U64);
    pub const F64: Type = Type::Scalar(Scalar::F64);
    pub const F32: Type = Type::Scalar(Scalar::F32);
    pub const PROB: Type = Type::Scalar(Scalar::Prob);

    pub fn unit() -> Type {
        Type::Tuple(Rc::new([]))
    }

    pub fn array(element: Type) -> Type {
        Type::Array(Rc::new(element))
    }

    /// The type of functions that may fail and have no other effect.
    pub fn function(params: Vec<Type>, results: Vec<Type>) -> Type {
        Type::Function(Rc::new(Signature { params, results, effect: Effect::MayFail }))
    }

    /// The scalar that this type is, or that it has one of in each lane.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Type::Scalar(scalar) | Type::Lanes(scalar) => Some(*scalar),
            Type::Array(_) | Type::Tuple(_) | Type::Sum(_) | Type::Function(_) | Type::Any => None,
        }
    }

    pub fn is_lanes(&self) -> bool {
        matches!(self, Type::Lanes(_))
    }

    pub fn element(&self) -> Option<&Type> {
        if let Type::Array(element) = self { Some(element) } else { None }
    }

    /// What an element of this array is read and written as.
    pub fn loaded(&self) -> Option<&Type> {
        self.element()
            .map(|ty| if let Type::Scalar(Scalar::Narrow { .. }) = ty { &Type::INT } else { ty })
    }

    pub fn signature(&self) -> Option<&Signature> {
        if let Type::Function(signature) = self { Some(signature) } else { None }
    }

    /// Whether values of this type refer to heap memory.
    pub fn is_managed(&self) -> bool {
        matches!(self, Type::Array(_) | Type::Function(_) | Type::Any)
    }
}

impl Signature {
    /// Replaces each parameter and result by any number of others.
    pub(crate) fn flat_map(&self, replace: impl Fn(&Type) -> Vec<Type>) -> Signature {
        Signature {
            params: self.params.iter().flat_map(&replace).collect(),
            results: self.results.iter().flat_map(&replace).collect(),
            effect: self.effect,
        }
    }
}
