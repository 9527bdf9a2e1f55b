//! Entry points that read and write typed values: scalars, and regular arrays of them.

use itertools::Itertools;

use crate::{Scalar, Type};

/// A function takes and gives an array as its sizes and then its flat elements.
#[derive(Clone, Copy, PartialEq)]
pub struct ValueType {
    pub element: Primitive,
    pub rank: usize,
}

/// `None` stands for a type with no outside form. Then the entry has no function.
#[derive(Clone, PartialEq)]
pub struct ValueEntry {
    pub name: String,
    pub params: Vec<Option<ValueType>>,
    pub results: Vec<Option<ValueType>>,
}

impl ValueEntry {
    pub fn can_run(&self) -> bool {
        self.params.iter().chain(&self.results).all(Option::is_some)
    }

    /// Its name, parameters and results, as the runtimes read them.
    pub fn descriptors(&self) -> [String; 3] {
        let describe = |ty: &Option<ValueType>| {
            ty.map_or("?".to_owned(), |ty| "[]".repeat(ty.rank) + ty.element.name())
        };
        let [params, results] =
            [&self.params, &self.results].map(|types| types.iter().map(describe).join(" "));
        [self.name.clone(), params, results]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Primitive {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

impl Primitive {
    pub const ALL: [Primitive; 12] = {
        use Primitive::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]
    };

    pub fn name(self) -> &'static str {
        ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64"]
            [self as usize]
    }

    pub fn named(name: &str) -> Option<Primitive> {
        Primitive::ALL.into_iter().find(|primitive| primitive.name() == name)
    }

    /// In memory.
    pub fn bits(self) -> u32 {
        [8, 8, 16, 32, 64, 8, 16, 32, 64, 16, 32, 64][self as usize]
    }

    /// An integer is extended by its sign, if it has one. An `F16` is its bits.
    pub fn in_memory(self) -> Scalar {
        match self {
            Primitive::Bool => Scalar::Bool,
            Primitive::I64 | Primitive::U64 => Scalar::Int,
            Primitive::F32 => Scalar::F32,
            Primitive::F64 => Scalar::F64,
            _ => Scalar::Narrow { bits: self.bits() as u8, is_signed: self.is_signed() },
        }
    }

    pub fn array(self) -> Type {
        Type::array(Type::Scalar(self.in_memory()))
    }

    pub fn ty(self) -> Type {
        self.array().loaded().expect("it is an array").clone()
    }

    pub fn is_signed(self) -> bool {
        (Primitive::I8..=Primitive::I64).contains(&self)
    }

    pub fn is_integer(self) -> bool {
        (Primitive::I8..=Primitive::U64).contains(&self)
    }

    pub fn is_float(self) -> bool {
        self >= Primitive::F16
    }
}
