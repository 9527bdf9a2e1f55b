//! The types whose values can leave an MCore program, and how the outside sees them.

use braidc_ir::interface::{Primitive, ValueType};
use ustr::Ustr;

use crate::program::Declarations;
use crate::syntax::{ConId, Name, VarId};

#[derive(Clone)]
pub enum Outside {
    /// With the integer type that it is outside.
    Int(Primitive),
    Float,
    Bool,
    Char,
    Seq(Box<Outside>),
    /// Its type does not tell its rank, so outside it is the record that [`tensor_parts`] gives.
    Tensor(Box<Outside>),
    Record(Vec<(Ustr, Outside)>),
    Variant(Vec<(ConId, Outside)>),
}

pub struct EntryPoint {
    pub name: Name,
    pub var: VarId,
    pub params: Vec<Outside>,
    pub result: Outside,
}

pub fn tensor_parts(element: &Outside) -> Outside {
    let parts = [("data", element.clone()), ("shape", Outside::Int(Primitive::I64))];
    Outside::Record(parts.map(|(label, it)| (label.into(), Outside::Seq(it.into()))).into())
}

impl Outside {
    pub fn value_type(&self, names: &Declarations) -> ValueType {
        match self {
            Outside::Int(element) => ValueType::Scalar(*element),
            Outside::Float => ValueType::Scalar(Primitive::F64),
            Outside::Bool => ValueType::Scalar(Primitive::Bool),
            Outside::Char => ValueType::Scalar(Primitive::U32),
            Outside::Seq(element) => ValueType::Array(element.value_type(names).into()),
            Outside::Tensor(element) => tensor_parts(element).value_type(names),
            Outside::Record(fields) => {
                let fields = fields.iter();
                ValueType::Record(
                    fields.map(|(label, it)| (label.to_string(), it.value_type(names))).collect(),
                )
            }
            Outside::Variant(cases) => {
                let variants = cases.iter().map(|(con, payload)| {
                    let is_unit = matches!(payload, Outside::Record(fields) if fields.is_empty());
                    let parts = (!is_unit).then(|| payload.value_type(names));
                    (names.constructors[*con].name.text.to_string(), parts.into_iter().collect())
                });
                ValueType::Sum(variants.collect())
            }
        }
    }
}
