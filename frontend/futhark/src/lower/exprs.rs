//! Expressions.

use std::rc::Rc;

use braidc_ir::{Atom, Build, Prim};
use itertools::Itertools;

use super::Lowering;
use super::frames::Binding;
use super::scalars::{constant, float_constant};
use super::value::{Array, Shape, Source, TAG, Value};
use crate::typed::{Expr, Form, Instance, Loop, LoopForm, Operator, Type, VarId};

impl<'a> Lowering<'a> {
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Value<'a> {
        let outer_site = self.site;
        self.steps += 1;
        if !self.is_in_prelude(expr.span) {
            self.site = expr.span;
        }
        let value = self.form(expr);
        // Only these make arrays of new sizes.
        if !matches!(expr.form, Form::Binary(..) | Form::Project(..) | Form::Record(_))
            && !matches!(value, Value::Scalar(..))
        {
            self.frame.learn(&expr.ty, &value.shape());
        }
        self.site = outer_site;
        value
    }

    fn all(&mut self, exprs: &'a [Expr]) -> Rc<[Value<'a>]> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn form(&mut self, expr: &'a Expr) -> Value<'a> {
        let primitive = || {
            if let Type::Primitive(primitive) = expr.ty {
                primitive
            } else {
                unreachable!("a literal is a scalar")
            }
        };
        match &expr.form {
            Form::Bool(truth) => Value::truth(Atom::Bool(*truth)),
            Form::Integer(value) => Value::Scalar(primitive(), constant(primitive(), *value)),
            Form::Float(value) => Value::Scalar(primitive(), float_constant(primitive(), *value)),
            Form::Var(var, instance) => self.variable(*var, instance),
            Form::Def(def, instance) => self.definition(*def, instance),
            Form::Hole => self.hole(&expr.ty),
            Form::Lambda(function) => {
                Value::Function(Rc::new(self.closure(function, self.frame.clone())))
            }
            Form::Apply(function, args) => {
                let (function, mut values) = (self.expr(function), Vec::new());
                for arg in args {
                    let value = self.expr(&arg.value);
                    arg.names
                        .iter()
                        .for_each(|&size| self.frame.bind(size, Binding::Value(value.clone())));
                    values.push(value);
                }
                match function {
                    Value::Function(_) => self.applied(&function, values),
                    _ => Value::zero(&self.filler_shape(&expr.ty)),
                }
            }
            Form::Binary(operator, operands) => self.operation(*operator, operands),
            Form::Negate(operand) => self.unary("negate", operand),
            Form::Not(operand) => self.unary("not", operand),
            Form::Block(bindings, result) => {
                for (pattern, value) in bindings {
                    let value = self.expr(value);
                    self.bind(pattern, &value);
                }
                self.expr(result)
            }
            Form::If(parts) => {
                let condition = self.expr(&parts[0]).atom();
                self.branch(condition, |this| this.expr(&parts[1]), |this| this.expr(&parts[2]))
            }
            Form::Match(subject, arms) => self.matching(subject, arms),
            Form::Loop(repetition) => self.repetition(repetition),
            Form::Record(fields) => Value::Record(self.all(fields)),
            Form::Project(record, at) => self.expr(record).fields()[*at].clone(),
            Form::Construct(case, payload) => {
                let payload = self.all(payload);
                let mut parts = Value::zero(&self.filler_shape(&expr.ty)).fields().to_vec();
                (parts[0], parts[1 + case]) =
                    (Value::Scalar(TAG, Atom::Int(*case as i64)), Value::Record(payload));
                Value::Record(parts.into())
            }
            Form::Array(rows) => {
                let rows = self.all(rows);
                let Some(first) = rows.first() else {
                    return Value::zero(&self.filler_shape(&expr.ty));
                };
                let (length, row) = (Atom::Int(rows.len() as i64), Rc::new(first.shape()));
                Value::Array(Array { length, row, source: Source::Listed(rows) })
            }
            Form::Range(range) => self.range(range),
            Form::Index(array, subscripts) => {
                let array = self.expr(array);
                let axes = self.axes(&array.shape(), subscripts);
                self.view(&array, &axes)
            }
            Form::Update(whole, path, part) => self.update(whole, path, part),
            Form::Coerce(inner) => {
                let value = self.expr(inner);
                self.coerce(value, &expr.ty)
            }
            Form::Assert(condition, text, value) => {
                let holds = self.expr(condition).atom();
                self.require(
                    holds,
                    &format!("Assertion is false: {}", text.replace("{}", "{ }")),
                    &[],
                );
                self.expr(value)
            }
        }
    }

    fn variable(&mut self, var: VarId, instance: &'a Instance) -> Value<'a> {
        match self.known_var(var) {
            Some(Value::Function(closure))
                if !(instance.types.is_empty() && instance.sizes.is_empty()) =>
            {
                self.instantiated(Rc::unwrap_or_clone(closure), instance)
            }
            Some(value) => value,
            None => {
                self.refuse(format!(
                    "finding the size `{}` here is not supported yet",
                    self.program.vars[var]
                ));
                Value::size(Atom::Int(0))
            }
        }
    }

    fn hole(&mut self, ty: &'a Type) -> Value<'a> {
        self.require(Atom::Bool(false), "Reached hole", &[]);
        Value::zero(&self.filler_shape(ty))
    }

    fn unary(&mut self, name: &str, operand: &'a Expr) -> Value<'a> {
        let (primitive, atom) = self.expr(operand).scalar();
        self.scalar_function(name, primitive, &[atom], primitive)
    }

    fn operation(&mut self, operator: Operator, [left, right]: &'a [Expr; 2]) -> Value<'a> {
        let left = self.expr(left);
        match operator {
            Operator::And => self.branch(left.atom(), |this| this.expr(right), |_| left.clone()),
            Operator::Or => self.branch(left.atom(), |_| left.clone(), |this| this.expr(right)),
            _ => {
                let right = self.expr(right);
                self.binary(operator, &left, &right)
            }
        }
    }

    fn coerce(&mut self, value: Value<'a>, ty: &'a Type) -> Value<'a> {
        let found = value.shape();
        let wanted = self.coerced_shape(ty, &found);
        let (sizes, others) = (found.sizes(), wanted.sizes());
        let agree = self.all_equal(&sizes, &others);
        let (own, element) = (
            vec!["[{}]"; sizes.len()].concat(),
            found.columns().first().map_or("", |it| it.element.name()),
        );
        let message = format!(
            "Value of (desugared) shape {own} cannot match shape of type \"{own}{element}\"."
        );
        self.require(agree, &message, &[sizes, others].concat());
        resized(&value, &wanted)
    }

    fn repetition(&mut self, Loop { sizes, state, first, form, body }: &'a Loop) -> Value<'a> {
        let first = self.expr(first);
        let start = |this: &mut Self, value: &Value<'a>| {
            sizes.iter().for_each(|&size| this.frame.bind(size, Binding::Unbound));
            this.bind(state, value);
        };
        match form {
            LoopForm::Below(counter, limit) => {
                let (primitive, limit) = self.expr(limit).scalar();
                let count = self.folded(Prim::Max, &[limit, Atom::Int(0)]);
                self.folding(count, &first, |this, index, value| {
                    start(this, &value);
                    this.bind_var(*counter, &Value::Scalar(primitive, index));
                    this.expr(body)
                })
            }
            LoopForm::In(pattern, rows) => {
                let rows = self.expr(rows);
                self.folding(rows.array().length, &first, |this, index, value| {
                    start(this, &value);
                    let row = this.row(rows.array(), index);
                    this.bind(pattern, &row);
                    this.expr(body)
                })
            }
            LoopForm::While(condition) => {
                let under = |this: &mut Self, value: &Value<'a>, expr: &'a Expr| {
                    this.scoped(|this| {
                        start(this, value);
                        this.expr(expr)
                    })
                };
                let (first, shape) = (self.manifest(&first), first.shape());
                let runs = under(self, &first, condition).atom();
                let repeat = |this: &mut Self| {
                    let state = this.packed(&first);
                    let last = this.repeat(&state, |this, state| {
                        let value = this.unpacked(&shape, &mut state.iter().copied());
                        let next = under(this, &value, body);
                        let next = this.manifest(&next);
                        [under(this, &next, condition).atom()]
                            .into_iter()
                            .chain(this.packed(&next))
                            .collect_vec()
                    });
                    this.unpacked(&shape, &mut last.into_iter())
                };
                self.branch(runs, repeat, |_| first.clone())
            }
        }
    }
}

/// With other atoms for the same sizes.
fn resized<'a>(value: &Value<'a>, shape: &Shape) -> Value<'a> {
    match (value, shape) {
        (Value::Record(fields), Shape::Record(shapes)) => Value::Record(
            fields.iter().zip(shapes).map(|(field, shape)| resized(field, shape)).collect(),
        ),
        (Value::Array(array), Shape::Array(length, row)) => {
            Value::Array(Array { length: *length, row: row.clone(), source: array.source.clone() })
        }
        _ => value.clone(),
    }
}
