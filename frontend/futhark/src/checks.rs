//! The rules that do not affect inference, checked once a definition has its types and sizes.

mod causality;
mod consumption;
mod coverage;
mod recursion;

use braidc_ir::interface::Primitive;
use braidc_source::{Diagnostic, Span};

use crate::Result;
use crate::store::{Store, ValueId};
use crate::syntax::{Lift, Op};
use crate::tree::{Expr, Form, Function, Pattern, Shape};
use crate::typed::Operator;
use crate::types::{Scheme, Type};

/// Gives the definition's type, which now says what its result aliases.
pub fn definition(store: &Store, function: &Function, recursive: Option<ValueId>) -> Result<Type> {
    function.params.iter().try_for_each(coverage::irrefutable)?;
    local_rules(store, &function.body)?;
    causality::check(store, function)?;
    if let Some(value) = recursive {
        recursion::check(store, function, value)?;
    }
    Ok(function.ty_with(consumption::check(store, function)?))
}

fn local_rules(store: &Store, expr: &Expr) -> Result<()> {
    let patterns = expr.patterns();
    patterns.iter().try_for_each(|pattern| literals_in(pattern))?;
    match &expr.form {
        Form::Match(subject, _) => coverage::exhaustive(&patterns, subject.span)?,
        Form::Node(Op::Builtin(Operator::Equal | Operator::NotEqual), operands) => {
            let ty = operands.first().map_or_else(|| expr.ty.uncurried().0[0], |left| &left.ty);
            if ty.holds(&mut |part| matches!(part, Type::Named(..) | Type::Function(_))) {
                let message = format!("values of type `{}` cannot be compared", store.show(ty));
                return Err(Diagnostic::new(expr.span, message));
            }
        }
        Form::Node(op, _) => literal(op, &expr.ty, expr.span)?,
        _ => patterns.iter().try_for_each(|pattern| coverage::irrefutable(pattern))?,
    }
    expr.parts().into_iter().try_for_each(|part| local_rules(store, part))
}

fn literals_in(pattern: &Pattern) -> Result<()> {
    match &pattern.shape {
        Shape::Literal(op) => literal(op, &pattern.ty, pattern.span),
        _ => pattern.parts().into_iter().try_for_each(literals_in),
    }
}

/// The least magnitude that rounds to an infinite `f16`.
const F16_OVERFLOW: f64 = 65520.0;

fn literal(op: &Op, ty: &Type, span: Span) -> Result<()> {
    let Type::Primitive(primitive) = *ty else { return Ok(()) };
    let fits = match *op {
        Op::Integer(value) if primitive.is_signed() => {
            matches!(value >> (primitive.bits() - 1), -1 | 0)
        }
        Op::Integer(value) if primitive.is_integer() => value >> primitive.bits() == 0,
        Op::Integer(value) if primitive == Primitive::F16 => (value as f64).abs() < F16_OVERFLOW,
        Op::Float(value) if primitive == Primitive::F64 => value.is_finite(),
        Op::Float(value) => (value as f32).is_finite(),
        _ => true,
    };
    let message = || format!("this literal is out of range for `{}`", primitive.name());
    if fits { Ok(()) } else { Err(Diagnostic::new(span, message())) }
}

pub fn entry_point(store: &Store, Scheme { generics, ty }: &Scheme, span: Span) -> Result<()> {
    let (params, result) = ty.uncurried();
    let is_given = |size: &_| params.iter().any(|param| param.witnesses(*size));
    let fault = if !generics.types.is_empty() {
        "an entry point cannot be polymorphic"
    } else if !generics.sizes.iter().all(is_given) {
        "each size parameter of an entry point must be the size of an array among its arguments"
    } else if params.iter().chain([&result]).any(|ty| store.lift_of(ty) == Lift::Functions) {
        "an entry point cannot take or return a function"
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(span, fault).label(format!("its type is `{}`", store.show(ty))))
}
