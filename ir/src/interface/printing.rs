//! Writes values as text.

use super::{Shape, by_case};
use crate::{Atom, Build, Builder, Prim, ProbOp, Runtime, Scalar};

#[derive(Clone, Copy, Default, Debug)]
pub struct PrintStyle {
    /// Whether a draw's weight is printed. By default it is if the program has weights.
    pub weights: Option<bool>,
    /// Prints a prob as `exp(` its logarithm `)`.
    pub prob_logs: bool,
}

/// Writes a value as a line, after its weight if it has one.
pub(super) fn line(
    builder: &mut Builder,
    shape: &Shape,
    value: Atom,
    weight: Option<Atom>,
    style: PrintStyle,
) -> Vec<Atom> {
    if let Some(weight) = weight {
        write(builder, &Shape::Prob, weight, style);
        text(builder, "\t");
    }
    write(builder, shape, value, style);
    text(builder, "\n")
}

fn runtime(builder: &mut Builder, call: Runtime, args: &[Atom]) -> Vec<Atom> {
    builder.prims(Prim::Runtime(call), args)
}

fn text(builder: &mut Builder, text: &str) -> Vec<Atom> {
    let text = builder.texts.push(text.to_owned());
    runtime(builder, Runtime::WriteText(text), &[])
}

fn write(builder: &mut Builder, shape: &Shape, value: Atom, style: PrintStyle) -> Vec<Atom> {
    match shape {
        Shape::Bool => builder.if_else(value, |b| text(b, "true"), |b| text(b, "false")),
        Shape::Nat | Shape::Int => runtime(builder, Runtime::WriteInt, &[value]),
        Shape::Real => runtime(builder, Runtime::WriteFloat, &[value]),
        Shape::Prob => write_prob(builder, value, style),
        Shape::Opaque(stand_in, _) => text(builder, stand_in),
        Shape::Array(element) => {
            text(builder, "[ ");
            let length = builder.prim(Prim::Length, &[value]);
            builder.fold(length, &[], |builder, index, _| {
                let one = builder.prim(Prim::Index, &[value, index]);
                write(builder, element, one, style);
                text(builder, " ")
            });
            text(builder, "]")
        }
        Shape::Tuple(fields) => {
            text(builder, "(");
            for (at, shape) in fields.iter().enumerate() {
                if at > 0 {
                    text(builder, ", ");
                }
                let field = builder.prim(Prim::Field(at), &[value]);
                write(builder, shape, field, style);
            }
            text(builder, ")")
        }
        Shape::Sum(cases) => {
            let tag = builder.prim(Prim::Tag, &[value]);
            by_case(builder, tag, cases.len(), &|builder, case| {
                let Some(shape) = &cases[case].payload else {
                    return text(builder, cases[case].name);
                };
                text(builder, &format!("{}(", cases[case].name));
                let payload = builder.prim(Prim::Payload(case), &[value]);
                write(builder, shape, payload, style);
                text(builder, ")")
            })
        }
    }
}

fn write_prob(builder: &mut Builder, value: Atom, style: PrintStyle) -> Vec<Atom> {
    let write_log = |builder: &mut Builder, call: Runtime| {
        let log = builder.prim(Prim::Prob(ProbOp::Log), &[value]);
        runtime(builder, call, &[log])
    };
    if style.prob_logs {
        text(builder, "exp(");
        write_log(builder, Runtime::WriteFloat);
        return text(builder, ")");
    }
    let is_far = builder.library("is_beyond_doubles", &[value])[0];
    let write_plain = |builder: &mut Builder| {
        let plain = builder.convert(value, Scalar::F64);
        runtime(builder, Runtime::WriteFloat, &[plain])
    };
    builder.if_else(is_far, |builder| write_log(builder, Runtime::WriteExp), write_plain)
}
