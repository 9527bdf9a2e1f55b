//! Entry points that take and give typed values.
//!
//! Any value is a list of leaves, each a scalar or a regular array of scalars. An entry point's
//! function takes and gives a leaf as its sizes and then its flat elements.

use itertools::Itertools;

use super::Notes;
use crate::{Scalar, Type};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ValueType {
    Scalar(Primitive),
    Array(Box<ValueType>),
    /// A tuple's labels are its fields' numbers.
    Record(Vec<(String, ValueType)>),
    /// Its leaves are the variant's number, an `I32`, and then those of every variant's payload.
    Sum(Vec<(String, Vec<ValueType>)>),
    /// It cannot be read or printed on the command line.
    Abstract(Box<ValueType>),
}

pub struct Leaf {
    /// An empty record is a leaf with no elements, so that an array of them has its sizes.
    pub element: Option<Primitive>,
    /// The arrays around it, each numbered by the order in which the whole type's arrays start.
    pub axes: Vec<usize>,
}

impl Leaf {
    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    /// As the runtimes read it. To them, an empty record is an array of no booleans.
    pub fn descriptor(&self) -> String {
        "[]".repeat(self.rank()) + self.element.map_or("[]bool", Primitive::name)
    }
}

impl ValueType {
    pub fn leaves(&self) -> Vec<Leaf> {
        self.leaves_within(&[], &mut 0)
    }

    fn leaves_within(&self, axes: &[usize], arrays: &mut usize) -> Vec<Leaf> {
        let leaf = |element| Leaf { element, axes: axes.to_vec() };
        match self {
            ValueType::Scalar(element) => vec![leaf(Some(*element))],
            ValueType::Array(row) => {
                *arrays += 1;
                row.leaves_within(&[axes, &[*arrays - 1]].concat(), arrays)
            }
            ValueType::Record(fields) if fields.is_empty() => vec![leaf(None)],
            ValueType::Record(fields) => {
                fields.iter().flat_map(|(_, field)| field.leaves_within(axes, arrays)).collect()
            }
            ValueType::Sum(variants) => {
                let parts = variants.iter().flat_map(|(_, payload)| payload);
                let parts = parts.flat_map(|part| part.leaves_within(axes, arrays));
                [leaf(Some(Primitive::I32))].into_iter().chain(parts).collect()
            }
            ValueType::Abstract(inside) => inside.leaves_within(axes, arrays),
        }
    }

    pub fn tuple(parts: Vec<ValueType>) -> ValueType {
        ValueType::Record((0..).map(|at: usize| at.to_string()).zip(parts).collect())
    }

    pub fn tuple_parts(&self) -> Option<Vec<&ValueType>> {
        let ValueType::Record(fields) = self else { return None };
        let numbered = fields.iter().enumerate();
        numbered.map(|(at, (label, field))| (*label == at.to_string()).then_some(field)).collect()
    }

    pub(super) fn is_plain(&self) -> bool {
        match self {
            ValueType::Array(row) => row.is_plain(),
            _ => matches!(self, ValueType::Scalar(_)),
        }
    }

    fn plain_leaf(&self) -> Option<Leaf> {
        self.is_plain().then(|| self.leaves().remove(0))
    }

    fn plain_results(&self) -> Vec<Option<Leaf>> {
        match self.tuple_parts() {
            Some(parts) => parts.into_iter().flat_map(ValueType::plain_results).collect(),
            None => vec![self.plain_leaf()],
        }
    }
}

#[derive(Clone, PartialEq)]
pub struct ValueEntry {
    pub name: String,
    pub params: Vec<ValueType>,
    pub result: ValueType,
    /// For as many parameters as the source says anything of.
    pub param_notes: Vec<Notes>,
    pub result_notes: Notes,
    pub attributes: Vec<String>,
}

impl ValueEntry {
    pub fn new(name: &str, params: Vec<ValueType>, result: ValueType) -> ValueEntry {
        let (param_notes, result_notes, attributes) = Default::default();
        ValueEntry { name: name.to_owned(), params, result, param_notes, result_notes, attributes }
    }

    /// Its parameters and results on the command line, where a tuple gives a result for each of its
    /// parts. `None` stands for one that is neither a scalar nor an array of them.
    fn plain_leaves(&self) -> [Vec<Option<Leaf>>; 2] {
        [self.params.iter().map(ValueType::plain_leaf).collect(), self.result.plain_results()]
    }

    /// From the command line. If it cannot, only a server or a library keeps its function.
    pub fn can_run(&self) -> bool {
        self.plain_leaves().iter().flatten().all(Option::is_some)
    }

    /// Its name, parameters and results, as the runtimes read them.
    pub fn descriptors(&self) -> [String; 3] {
        let describe = |leaf: &Option<Leaf>| leaf.as_ref().map_or("?".to_owned(), Leaf::descriptor);
        let [params, results] =
            self.plain_leaves().map(|leaves| leaves.iter().map(describe).join(" "));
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
