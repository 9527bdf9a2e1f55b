//! The source side of a conversion.

use std::fmt;

use itertools::Itertools;

/// A source type, as far as conversions care.
#[derive(Clone, PartialEq)]
pub enum Shape {
    Int,
    /// An integer that needs all 64 bits, so that it is never boxed. Only C takes and gives one.
    Int64,
    Float,
    Bool,
    Char,
    /// A type with no constructors, whose values come from externals.
    Abstract,
    /// A type variable or a variant.
    Opaque,
    Seq(Box<Shape>),
    Tensor(Box<Shape>),
    /// In the order of the fields in memory. A tuple's labels are 0, 1 and so on.
    Record(Vec<(String, Shape)>),
    Function(Box<Shape>, Box<Shape>),
}

pub fn is_tuple(fields: &[(String, Shape)]) -> bool {
    fields.iter().enumerate().all(|(at, (label, _))| *label == at.to_string())
}

impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Shape::Int => out.write_str("Int"),
            Shape::Int64 => out.write_str("Int64"),
            Shape::Float => out.write_str("Float"),
            Shape::Bool => out.write_str("Bool"),
            Shape::Char => out.write_str("Char"),
            Shape::Opaque | Shape::Abstract => out.write_str("_"),
            Shape::Seq(element) => write!(out, "[{element}]"),
            Shape::Tensor(element) => write!(out, "Tensor[{element}]"),
            Shape::Record(fields) if is_tuple(fields) => {
                write!(out, "({})", fields.iter().map(|(_, field)| field).format(", "))
            }
            Shape::Record(fields) => write!(
                out,
                "{{{}}}",
                fields.iter().map(|(label, field)| format!("{label} : {field}")).format(", ")
            ),
            Shape::Function(param, result) => write!(out, "({param} -> {result})"),
        }
    }
}
