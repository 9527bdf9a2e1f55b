//! The sizes of the operations that bind no name, once those of their operands are known.

use std::slice;

use braidc_ir::interface::Primitive;
use braidc_source::Span;

use super::{FIXED, Sizing, VARIABLE, as_size};
use crate::Result;
use crate::syntax::{Op, Step, Subscript};
use crate::tree::Expr;
use crate::typed::{Bound, Operator};
use crate::types::{Head, I64, Rewrite, Size, Substitution, Type};

const CHECKED: &str = "plain inference has checked the form of this type";

impl Sizing<'_> {
    /// `plain` is the type that plain inference found.
    pub(super) fn operation(
        &mut self,
        op: &Op,
        operands: &mut [Expr],
        plain: &Type,
        span: Span,
    ) -> Result<Type> {
        Ok(match (op, &mut *operands) {
            (Op::Bool(_) | Op::Integer(_) | Op::Float(_) | Op::Negate | Op::Not, _) => {
                self.store.outermost(plain)
            }
            (Op::Hole, _) => self.freshen(plain, VARIABLE, span),
            (Op::Builtin(_), [left, right]) => {
                self.unify(&left.ty, &right.ty, right.span)?;
                self.store.outermost(plain)
            }
            (Op::Builtin(_), _) => {
                let (params, result) = plain.uncurried();
                let operand = self.freshen(params[0], FIXED, span);
                Type::function(
                    operand.clone(),
                    Type::function(operand, self.store.outermost(result)),
                )
            }
            (Op::Apply(_), operands) => {
                let mut ty = operands[0].ty.clone();
                for argument in &mut operands[1..] {
                    ty = self.apply(&ty, argument, span)?;
                }
                self.unscope(&ty, &[], span)
            }
            (Op::If, operands) => self.join(&operands[1].ty, &operands[2].ty, span)?,
            (Op::Assert(_), operands) => operands[1].ty.clone(),
            (Op::Record(labels), fields) => {
                Type::Record(labels.iter().zip(fields).map(|(l, it)| (*l, it.ty.clone())).collect())
            }
            (Op::Project(label), operands) => {
                operands[0].ty.field(*label).expect(CHECKED).1.clone()
            }
            (Op::Construct(name), payload) => {
                let ty = self.freshen(plain, VARIABLE, span);
                let mut parts = ty.payload(*name).expect(CHECKED).1.iter().zip(payload);
                parts.try_for_each(|(ty, part)| self.unify(ty, &part.ty, part.span))?;
                ty
            }
            (Op::Array, []) => {
                Type::array(Size::integer(0, span), self.freshen(plain.parts()[0], FIXED, span))
            }
            (Op::Array, [first, rest @ ..]) => {
                rest.iter().try_for_each(|it| self.unify(&first.ty, &it.ty, it.span))?;
                Type::array(Size::integer(1 + rest.len(), span), first.ty.clone())
            }
            (Op::Range(bound), operands) => {
                let size = range_size(*bound, operands, span);
                let size = size.unwrap_or_else(|| Size::Var(self.computed_size(span)));
                Type::array(size, operands[0].ty.clone())
            }
            (Op::Index(subscripts), operands) => {
                let mut indices = operands[1..].iter();
                sliced(&operands[0].ty, subscripts, &mut indices, |whole, bounds| {
                    let size = slice_size(whole, bounds, span);
                    size.unwrap_or_else(|| Size::Var(self.computed_size(span)))
                })
            }
            (Op::Update(steps), operands) => self.update(steps, operands, span)?,
        })
    }

    fn apply(&mut self, function: &Type, argument: &mut Expr, span: Span) -> Result<Type> {
        let Type::Function(arrow) = function else { unreachable!("{CHECKED}") };
        self.unify(&arrow.param, &argument.ty, argument.span)?;
        let hidden: Vec<_> = arrow.hidden.iter().map(|_| self.computed_size(span)).collect();
        let mut substitution = Substitution::renaming(&arrow.hidden, &hidden);
        let result = self.store.resolve(&arrow.result);
        if let Some(binder) = arrow.binder.filter(|binder| result.vars().contains(binder)) {
            let size = as_size(argument).unwrap_or_else(|| {
                let size = self.computed_size(argument.span);
                self.store.vars[size].scheme = argument.ty.clone().into();
                Size::Var(*argument.names.insert(size))
            });
            substitution.sizes.insert(binder, size);
        }
        self.settle_varying(substitution.ty(&result), span)
    }

    fn update(&mut self, steps: &[Step], operands: &[Expr], span: Span) -> Result<Type> {
        let [whole, indices @ .., value] = operands else { unreachable!("an update has two ends") };
        if let Some(ty) = with_field(&whole.ty, steps, &value.ty) {
            return Ok(ty);
        }
        let mut indices = indices.iter();
        let part = steps.iter().fold(whole.ty.clone(), |ty, step| match step {
            Step::Field(label) => ty.field(*label).expect(CHECKED).1.clone(),
            Step::Index(subscripts) => {
                sliced(&ty, subscripts, &mut indices, |_, _| self.flexible_size(FIXED, span))
            }
        });
        self.unify(&part, &value.ty, value.span)?;
        Ok(whole.ty.clone())
    }
}

fn range_size(bound: Bound, operands: &[Expr], span: Span) -> Option<Size> {
    let Type::Primitive(Primitive::I64) = operands[0].ty else { return None };
    let sizes: Vec<Size> = operands.iter().map(as_size).collect::<Option<_>>()?;
    let difference = |end: &Size, start: &Size| arithmetic(Operator::Subtract, end, start, span);
    Some(match (bound, &sizes[..]) {
        (Bound::Below, [start, end]) if start.is(0) => end.clone(),
        (Bound::Below, [start, second, end]) if start.is(0) && second.is(1) => end.clone(),
        (Bound::Inclusive, [start, second, end]) if start.is(1) && second.is(2) => end.clone(),
        (Bound::Below, [start, end]) => difference(end, start),
        (Bound::Inclusive, [start, end]) => {
            arithmetic(Operator::Add, &difference(end, start), &Size::integer(1, span), span)
        }
        _ => return None,
    })
}

fn slice_size(whole: &Size, bounds: [Option<&Expr>; 3], span: Span) -> Option<Size> {
    let size = |bound: Option<&Expr>| bound.map_or(Some(None), |it| as_size(it).map(Some));
    let [start, end, stride] = [size(bounds[0])?, size(bounds[1])?, size(bounds[2])?];
    if stride.as_ref().is_none_or(|stride| stride.is(1)) {
        let end = end.unwrap_or_else(|| whole.clone());
        let start = start.filter(|start| !start.is(0));
        return Some(
            start.map_or(end.clone(), |it| arithmetic(Operator::Subtract, &end, &it, span)),
        );
    }
    match (start, end) {
        _ if !stride?.is(-1) => None,
        (None, None) => Some(whole.clone()),
        (Some(start), Some(end)) => Some(arithmetic(Operator::Subtract, &start, &end, span)),
        _ => None,
    }
}

/// A field that is in no array may be replaced by one of other sizes.
fn with_field(whole: &Type, steps: &[Step], part: &Type) -> Option<Type> {
    match (steps, whole) {
        ([], _) => Some(part.clone()),
        ([Step::Field(label), rest @ ..], Type::Record(fields)) => {
            let (at, field) = whole.field(*label)?;
            let mut fields = fields.to_vec();
            fields[at].1 = with_field(field, rest, part)?;
            Some(Type::Record(fields.into()))
        }
        _ => None,
    }
}

/// `size` gives the size of a slice, from that of its dimension and from its bounds.
fn sliced(
    array: &Type,
    subscripts: &[Subscript],
    indices: &mut slice::Iter<Expr>,
    mut size: impl FnMut(&Size, [Option<&Expr>; 3]) -> Size,
) -> Type {
    let (mut element, mut kept) = (array, Vec::new());
    for subscript in subscripts {
        let Type::Array(whole, row) = element else { unreachable!("{CHECKED}") };
        match subscript {
            Subscript::At => drop(indices.next()),
            Subscript::Slice(written) => {
                kept.push(size(whole, written.map(|it| it.then(|| indices.next()).flatten())));
            }
        }
        element = row;
    }
    kept.into_iter().rev().fold(element.clone(), |row, size| Type::array(size, row))
}

fn arithmetic(operator: Operator, left: &Size, right: &Size, span: Span) -> Size {
    Size::term(Head::Op(Op::Builtin(operator)), vec![left.clone(), right.clone()], I64, span)
}
