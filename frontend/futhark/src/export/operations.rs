//! Gives each operation's list of operands the structure that lowering wants.

use std::mem;
use std::vec::IntoIter;

use braidc_source::Span;
use ustr::Ustr;

use super::{Exporter, lambda_name, position};
use crate::store::Role;
use crate::syntax::{self, Notation, Op};
use crate::tree;
use crate::typed::{
    Argument, Expr, Form, Function, Instance, Operator, Pattern, PatternShape, Range, Step,
    Subscript, Type, VarId,
};

const COUNTED: &str = "the parser gives each operation its operands";

impl Exporter<'_> {
    pub(super) fn node(&mut self, op: &Op, written: &[tree::Expr], ty: &Type, span: Span) -> Form {
        let mut operands: Vec<Expr> = written.iter().map(|operand| self.expr(operand)).collect();
        let mut early = Vec::new();
        // Earlier arguments may need the sizes that later ones compute. With these bound first, the
        // order in which lowering evaluates arguments does not matter.
        if *op == Op::Apply(Notation::Prefix) {
            for (at, operand) in operands.iter_mut().enumerate().skip(1).rev() {
                if written[..at].iter().any(|it| self.needs_sizes(it))
                    && self.computes_size(&written[at])
                {
                    let (pattern, variable) =
                        self.temporary(written[at].names, &operand.ty, operand.span);
                    early.push((pattern, mem::replace(operand, variable)));
                }
            }
        }
        let form = self.operation(op, operands, written, ty, span);
        if early.is_empty() {
            form
        } else {
            Form::Block(early, Expr { form, ty: ty.clone(), span }.into())
        }
    }

    /// Whether evaluating it, short of any call, may need a size.
    fn needs_sizes(&self, expr: &tree::Expr) -> bool {
        match &expr.form {
            tree::Form::Lambda(_) => false,
            tree::Form::Local(_, instance) | tree::Form::Global(_, instance) => {
                !instance.sizes.is_empty() && !matches!(expr.ty, crate::types::Type::Function(_))
            }
            _ => true,
        }
    }

    fn computes_size(&self, argument: &tree::Expr) -> bool {
        let is_computed = |var| {
            let size = &self.store.vars[var];
            matches!(size.role, Role::Computed) && argument.span.contains(size.span)
        };
        argument.names.is_some()
            || self.store.resolve(&argument.ty).vars().into_iter().any(is_computed)
    }

    /// A pattern that binds `var`, or a new variable, and a use of it.
    fn temporary(&mut self, var: Option<VarId>, ty: &Type, span: Span) -> (Pattern, Expr) {
        let var = var.unwrap_or_else(|| self.program.vars.push(Ustr::default()));
        let pattern = Pattern { shape: PatternShape::Bind(var), ty: ty.clone(), span };
        (pattern, Expr { form: Form::Var(var, Instance::default()), ty: ty.clone(), span })
    }

    /// `written` are the operands as they were checked, unless they are part of a size.
    pub(super) fn operation(
        &mut self,
        op: &Op,
        operands: Vec<Expr>,
        written: &[tree::Expr],
        ty: &Type,
        span: Span,
    ) -> Form {
        let (count, mut rest) = (operands.len(), operands.into_iter());
        let mut next = || rest.next().expect(COUNTED);
        match op {
            Op::Bool(value) => Form::Bool(*value),
            Op::Integer(value) => Form::Integer(*value),
            Op::Float(value) => Form::Float(*value),
            Op::Hole => Form::Hole,
            Op::Builtin(operator) if count == 0 => self.operator_function(*operator, ty, span),
            Op::Builtin(operator) => Form::Binary(*operator, [next(), next()].into()),
            Op::Negate => Form::Negate(next().into()),
            Op::Not => Form::Not(next().into()),
            Op::If => Form::If([next(), next(), next()].into()),
            Op::Assert(text) => Form::Assert(next().into(), text.to_string(), next().into()),
            Op::Record(_) => Form::Record(rest.collect()),
            Op::Array => Form::Array(rest.collect()),
            Op::Construct(name) => Form::Construct(position(ty, *name), rest.collect()),
            Op::Project(label) => {
                let record = next();
                let at = position(&record.ty, *label);
                Form::Project(record.into(), at)
            }
            Op::Apply(_) => {
                let function = next();
                let names = |at: usize| written.get(at + 1).and_then(|argument| argument.names);
                let arguments =
                    rest.enumerate().map(|(at, value)| Argument { value, names: names(at) });
                Form::Apply(function.into(), arguments.collect())
            }
            Op::Range(bound) => {
                let (start, second) = (next(), (count == 3).then(&mut next));
                Form::Range(Range { start, second, end: next(), bound: *bound }.into())
            }
            Op::Index(written) => Form::Index(next().into(), subscripts(written, &mut rest)),
            Op::Update(steps) => update(next(), steps, rest),
        }
    }

    fn operator_function(&mut self, operator: Operator, ty: &Type, span: Span) -> Form {
        let (operand, partial) = arrow(ty);
        let result = arrow(partial).1;
        let [(first, left), (second, right)] =
            [(); 2].map(|()| self.temporary(None, operand, span));
        let function = Function {
            name: lambda_name(),
            span,
            type_params: Vec::new(),
            size_params: Vec::new(),
            params: vec![first, second],
            result: result.clone(),
            body: Expr {
                form: Form::Binary(operator, [left, right].into()),
                ty: result.clone(),
                span,
            },
            intrinsic: None,
            is_recursive: false,
        };
        Form::Lambda(function.into())
    }
}

fn arrow(ty: &Type) -> (&Type, &Type) {
    let Type::Function(param, result) = ty else { unreachable!("an operator takes two operands") };
    (param, result)
}

fn subscripts(written: &[syntax::Subscript], indices: &mut IntoIter<Expr>) -> Vec<Subscript> {
    let mut next = || indices.next().expect(COUNTED);
    let subscript = |subscript: &syntax::Subscript| match subscript {
        syntax::Subscript::At => Subscript::At(next()),
        syntax::Subscript::Slice(bounds) => {
            let [start, end, stride] = bounds.map(|is_written| is_written.then(&mut next));
            Subscript::Slice { start, end, stride }
        }
    };
    written.iter().map(subscript).collect()
}

fn update(whole: Expr, written: &[syntax::Step], mut rest: IntoIter<Expr>) -> Form {
    // The type reached so far, but for the dimensions that slices keep: no field follows those.
    let mut ty = &whole.ty;
    let (mut steps, mut kept) = (Vec::new(), 0);
    for step in written {
        steps.push(match step {
            syntax::Step::Field(label) => {
                let at = position(ty, *label);
                if let Type::Record(fields) = ty {
                    ty = &fields[at].1;
                }
                Step::Field(at)
            }
            syntax::Step::Index(written) => {
                for _ in kept..written.len() {
                    if let Type::Array(_, row) = ty {
                        ty = row;
                    }
                }
                let slices = written.iter().filter(|it| **it != syntax::Subscript::At).count();
                kept = kept.saturating_sub(written.len()) + slices;
                Step::Index(subscripts(written, &mut rest))
            }
        });
    }
    Form::Update(whole.into(), steps, rest.next().expect(COUNTED).into())
}
