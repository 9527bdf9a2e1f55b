//! The types of the operations that bind no name.

use std::slice;

use braidc_source::{Diagnostic, Span};
use ustr::Ustr;

use super::Inference;
use crate::Result;
use crate::operators::{Primitives, is_comparison, operand_types};
use crate::store::Constraint;
use crate::syntax::{self, Lift, Notation, Op, Step, Subscript};
use crate::tree::{Expr, Form};
use crate::typed::Operator;
use crate::types::{BOOL, I64, Size, Type};

impl Inference<'_> {
    pub(super) fn node(&mut self, op: &Op, operands: &[syntax::Expr], span: Span) -> Result<Expr> {
        let operands = operands.iter().map(|operand| self.expr(operand)).collect::<Result<_>>()?;
        self.operation(op.clone(), operands, span)
    }

    pub(super) fn operation(
        &mut self,
        mut op: Op,
        mut operands: Vec<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let ty = self.result(&op, &operands, span)?;
        if let (Op::Apply(Notation::Infix), [function, _, _]) = (&op, &operands[..])
            && let Form::Node(builtin @ Op::Builtin(_), _) = &function.form
        {
            op = builtin.clone();
            operands.remove(0);
        }
        Ok(Expr::new(Form::Node(op, operands), ty, span))
    }

    fn result(&mut self, op: &Op, operands: &[Expr], span: Span) -> Result<Type> {
        let types = operands.iter().map(|operand| operand.ty.clone());
        Ok(match op {
            Op::Bool(_) | Op::Integer(_) | Op::Float(_) | Op::Builtin(_) => {
                unreachable!("the parser makes literals and names of these")
            }
            Op::Hole => self.free(Lift::Functions, span),
            Op::Apply(_) => self.application(&operands[0], &operands[1..])?,
            Op::Negate => self.all_in(Primitives::NUMBERS, operands, span)?,
            Op::Not => self.all_in(Primitives::BITS, operands, span)?,
            Op::Range(_) => {
                Type::array(Size::Unknown, self.all_in(Primitives::INTEGERS, operands, span)?)
            }
            Op::Array => {
                let ty = Type::array(Size::Unknown, self.common(Lift::Plain, operands, span)?);
                self.store.check_size(&ty, span).map(|()| ty)?
            }
            Op::If => {
                self.expect(&BOOL, &operands[0])?;
                self.common(Lift::Sizes, &operands[1..], span)?
            }
            Op::Assert(_) => {
                self.expect(&BOOL, &operands[0])?;
                operands[1].ty.clone()
            }
            Op::Record(labels) => Type::Record(labels.iter().copied().zip(types).collect()),
            Op::Project(label) => self.field(&operands[0].ty, *label, span)?,
            Op::Construct(name) => self.sum_with(*name, types.collect(), span),
            Op::Index(subscripts) => {
                self.indexed(&operands[0].ty, subscripts, &mut operands[1..].iter(), span)?
            }
            Op::Update(steps) => {
                let (mut part, mut rest) = (operands[0].ty.clone(), operands[1..].iter());
                for step in steps.iter() {
                    part = match step {
                        Step::Field(label) => self.field(&part, *label, span)?,
                        Step::Index(subscripts) => {
                            self.indexed(&part, subscripts, &mut rest, span)?
                        }
                    };
                }
                rest.try_for_each(|value| self.expect(&part, value))?;
                operands[0].ty.clone()
            }
        })
    }

    fn all_in(&mut self, set: Primitives, operands: &[Expr], span: Span) -> Result<Type> {
        let ty = self.one_of(set, span);
        operands.iter().try_for_each(|operand| self.expect(&ty, operand))?;
        Ok(ty)
    }

    fn common(&mut self, lift: Lift, operands: &[Expr], span: Span) -> Result<Type> {
        let ty = self.free(lift, span);
        for (at, operand) in operands.iter().enumerate() {
            self.expect(&ty, operand).map_err(|error| match at {
                0 => error,
                _ => error.cause(operands[0].span, "it must have the same type as this"),
            })?;
        }
        Ok(ty)
    }

    /// The type of both operands, and that of the result.
    pub(super) fn operator_types(&mut self, operator: Operator, span: Span) -> (Type, Type) {
        let operand = match operand_types(operator) {
            Some(set) => self.one_of(set, span),
            None => self.free(Lift::Sizes, span),
        };
        (operand.clone(), if is_comparison(operator) { BOOL } else { operand })
    }

    fn application(&mut self, function: &Expr, arguments: &[Expr]) -> Result<Type> {
        let callee = match function.form {
            Form::Global(value, _) => Some(self.store.values[value].name.text),
            _ => None,
        };
        let mut ty = function.ty.clone();
        for (at, argument) in arguments.iter().enumerate() {
            if let Type::Var(_) = self.store.outermost(&ty) {
                let [param, result] = [(); 2].map(|()| self.free(Lift::Functions, argument.span));
                self.unify(&Type::function(param, result), &ty, function.span)?;
            }
            let Type::Function(arrow) = self.store.outermost(&ty) else {
                let message = match at {
                    0 => "this is applied, but it is not a function".to_owned(),
                    _ => format!(
                        "this function is given {} arguments, but takes {at}",
                        arguments.len()
                    ),
                };
                let label = format!("its type is `{}`", self.store.show_plain(&function.ty));
                return Err(Diagnostic::new(function.span, message).label(label));
            };
            self.unify_argument(&arrow.param, &argument.ty, argument.span, callee)
                .map_err(|error| error.cause(function.span, "in an argument of this"))?;
            ty = arrow.result.clone();
        }
        Ok(ty)
    }

    fn field(&mut self, record: &Type, label: Ustr, span: Span) -> Result<Type> {
        let known = self.store.outermost(record);
        if let Type::Var(_) = known {
            let field = self.free(Lift::Functions, span);
            let constraint = Constraint::Fields(vec![(label, field.clone())]);
            let wanted = self.store.type_var(constraint, Lift::Functions, span);
            return self.unify(&wanted, record, span).map(|()| field);
        }
        known.field(label).map(|field| field.1.clone()).ok_or_else(|| {
            Diagnostic::new(
                span,
                format!("`{}` has no field `{label}`", self.store.show_plain(record)),
            )
        })
    }

    pub(super) fn sum_with(&mut self, name: Ustr, payload: Vec<Type>, span: Span) -> Type {
        self.store.type_var(Constraint::Constructors(vec![(name, payload)]), Lift::Functions, span)
    }

    fn indexed(
        &mut self,
        array: &Type,
        subscripts: &[Subscript],
        indices: &mut slice::Iter<Expr>,
        span: Span,
    ) -> Result<Type> {
        let mut element = array.clone();
        let mut kept = 0;
        for subscript in subscripts {
            let row = self.free(Lift::Plain, span);
            self.unify(&Type::array(Size::Unknown, row.clone()), &element, span).map_err(
                |error| error.label(format!("this indexes `{}`", self.store.show_plain(array))),
            )?;
            element = row;
            let (ty, count) = match subscript {
                Subscript::At => (self.one_of(Primitives::SIGNED, span), 1),
                Subscript::Slice(written) => {
                    kept += 1;
                    (I64, written.iter().filter(|it| **it).count())
                }
            };
            indices.take(count).try_for_each(|index| self.expect(&ty, index))?;
        }
        Ok((0..kept).fold(element, |row, _| Type::array(Size::Unknown, row)))
    }
}
