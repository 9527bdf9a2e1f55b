//! Gives the runtime a draw as numbers, from which it makes CSV and summaries.
//!
//! A *record* is a draw's weight, if the program has weights, and then its value, with tuples
//! flattened. The *outline* has a word for each part of a record, which is a letter and a name:
//!
//! | Letter | In the record |
//! |---|---|
//! | `w` | The weight, as a prob |
//! | `b`, `i` | A bool or an integer |
//! | `r` | A float |
//! | `p` | A prob: two floats, for `scale * e^power`. Either the scale is 1 or the power is 0 |
//! | `a` | An array's length, and for each element the parts up to the matching `)` |
//! | `c` | One case of a sum: 1 and the parts up to the matching `)`, or 0 |
//!
//! The name of a part inside another continues that one's name.

use rustc_hash::FxHashSet;

use super::Shape;
use crate::{Atom, Build, Builder, Prim, Runtime};

/// What a program calls the parts of its result.
#[derive(Clone, PartialEq)]
pub enum Label {
    None,
    Name(String),
    /// One for each field of a tuple.
    Fields(Vec<Label>),
}

/// The runtime's own columns and rows.
const TAKEN_NAMES: [&str; 3] = ["log_weight", "log_mass", "rejected"];

pub(super) fn outline(shape: &Shape, label: &Label, weighted: bool) -> String {
    let mut text = String::from(if weighted { "w " } else { "" });
    let mut taken: FxHashSet<String> = TAKEN_NAMES.map(str::to_owned).into_iter().collect();
    let parts = labelled_parts(shape, label);
    for (at, &(shape, name)) in parts.iter().enumerate() {
        let plain = |c: char| if c.is_alphanumeric() { c } else { '_' };
        let mut name = match name {
            Some(name) => name.chars().map(plain).collect(),
            None if parts.len() == 1 => "value".to_owned(),
            None => format!("value{}", at + 1),
        };
        while !taken.insert(name.clone()) {
            name += &format!("_{}", at + 1);
        }
        describe(&mut text, shape, &name);
    }
    text
}

fn labelled_parts<'a>(shape: &'a Shape, label: &'a Label) -> Vec<(&'a Shape, Option<&'a str>)> {
    match (shape, label) {
        (_, Label::Name(name)) => vec![(shape, Some(name))],
        (Shape::Tuple(fields), Label::Fields(labels)) => fields
            .iter()
            .zip(labels)
            .flat_map(|(field, label)| labelled_parts(field, label))
            .collect(),
        _ => flattened(shape).into_iter().map(|part| (part, None)).collect(),
    }
}

fn flattened(shape: &Shape) -> Vec<&Shape> {
    match shape {
        Shape::Tuple(fields) => fields.iter().flat_map(flattened).collect(),
        _ => vec![shape],
    }
}

fn describe(text: &mut String, shape: &Shape, name: &str) {
    match shape {
        Shape::Bool => *text += &format!("b{name} "),
        Shape::Nat | Shape::Int => *text += &format!("i{name} "),
        Shape::Real => *text += &format!("r{name} "),
        Shape::Prob => *text += &format!("p{name} "),
        Shape::Opaque(..) => {}
        Shape::Tuple(_) => {
            for (at, field) in flattened(shape).into_iter().enumerate() {
                describe(text, field, &format!("{name}.{}", at + 1));
            }
        }
        Shape::Array(element) => {
            *text += &format!("a{name} ");
            describe(text, element, "");
            *text += ") ";
        }
        Shape::Sum(cases) => {
            for case in cases {
                *text += &format!("c{name}.{} ", case.name);
                case.payload.iter().for_each(|payload| describe(text, payload, ".value"));
                *text += ") ";
            }
        }
    }
}

pub(super) fn record(builder: &mut Builder, shape: &Shape, value: Atom) -> Vec<Atom> {
    let runtime =
        |builder: &mut Builder, call, args: &[Atom]| builder.prims(Prim::Runtime(call), args);
    match shape {
        Shape::Bool => {
            let bit = builder.prim(Prim::Select, &[value, Atom::Int(1), Atom::Int(0)]);
            runtime(builder, Runtime::RecordInt, &[bit])
        }
        Shape::Nat | Shape::Int => runtime(builder, Runtime::RecordInt, &[value]),
        Shape::Real => runtime(builder, Runtime::RecordFloat, &[value]),
        Shape::Prob => {
            let parts = builder.library("scale_and_power", &[value]);
            runtime(builder, Runtime::RecordProb, &parts)
        }
        Shape::Opaque(..) => vec![],
        Shape::Array(element) => {
            let length = builder.prim(Prim::Length, &[value]);
            record(builder, &Shape::Nat, length);
            builder.fold(length, &[], |builder, index, _| {
                let one = builder.prim(Prim::Index, &[value, index]);
                record(builder, element, one)
            })
        }
        Shape::Tuple(fields) => {
            for (at, shape) in fields.iter().enumerate() {
                let field = builder.prim(Prim::Field(at), &[value]);
                record(builder, shape, field);
            }
            vec![]
        }
        Shape::Sum(cases) => {
            let tag = builder.prim(Prim::Tag, &[value]);
            for (at, case) in cases.iter().enumerate() {
                let holds = builder.prim(Prim::Equal, &[tag, Atom::Int(at as i64)]);
                record(builder, &Shape::Bool, holds);
                let Some(shape) = &case.payload else { continue };
                let record_payload = |builder: &mut Builder| {
                    let payload = builder.prim(Prim::Payload(at), &[value]);
                    record(builder, shape, payload)
                };
                builder.if_else(holds, record_payload, |_| vec![]);
            }
            vec![]
        }
    }
}
