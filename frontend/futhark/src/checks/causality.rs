//! Checks that no size is needed before the expression that computes it has been evaluated.

use braidc_source::{Diagnostic, Span};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::Result;
use crate::store::{Role, Store};
use crate::syntax::{Notation, Op};
use crate::tree::{Expr, Form, Function};
use crate::typed::VarId;
use crate::types::Type;

pub fn check(store: &Store, function: &Function) -> Result<()> {
    Causality { store, body: function.body.span, known: IndexSet::default() }.expr(&function.body)
}

struct Causality<'a> {
    store: &'a Store,
    /// Sizes that are computed elsewhere are those of constants, which are always known.
    body: Span,
    known: IndexSet<VarId, FxBuildHasher>,
}

impl Causality<'_> {
    fn pending(&self, ty: &Type) -> Vec<VarId> {
        let mut pending = Vec::new();
        ty.visit_sizes(&mut |size, _| pending.extend(self.store.resolve_size(size).vars()));
        pending.retain(|var| {
            let size = &self.store.vars[*var];
            matches!(size.role, Role::Computed)
                && size.born > 0
                && self.body.contains(size.span)
                && !self.known.contains(var)
        });
        pending
    }

    fn need(&self, ty: &Type, span: Span) -> Result<()> {
        let Some(&size) = self.pending(ty).first() else { return Ok(()) };
        Err(Diagnostic::new(span, "this needs a size that has not been computed yet")
            .label(format!("its type is `{}`", self.store.show(ty)))
            .cause(self.store.vars[size].span, "the size is computed here")
            .help(["bind the expression that computes it with an earlier `let`"]))
    }

    /// The payloads that a sum does not hold need sizes too.
    fn refuse_varying(&self, sum: &Expr) -> Result<()> {
        let varies = |var: &VarId| matches!(self.store.vars[*var].role, Role::Varying(_));
        if !self.store.resolve(&sum.ty).vars().iter().any(varies) {
            return Ok(());
        }
        Err(Diagnostic::new(sum.span, "this needs a size that only another function computes")
            .label(format!("its type is `{}`", self.store.show(&sum.ty))))
    }

    fn in_order<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<()> {
        exprs.into_iter().try_for_each(|expr| self.expr(expr))
    }

    /// None of them may rely on another.
    fn in_any_order<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Result<()> {
        let (before, mut learned) = (self.known.len(), Vec::new());
        for expr in exprs {
            self.expr(expr)?;
            learned.extend(self.known.drain(before..));
        }
        self.known.extend(learned);
        Ok(())
    }

    fn expr(&mut self, expr: &Expr) -> Result<()> {
        let before = self.known.len();
        match &expr.form {
            Form::Local(..) | Form::Global(..) => self.need(&expr.ty, expr.span)?,
            Form::Node(Op::Hole | Op::Array, operands) if operands.is_empty() => {
                self.need(&expr.ty, expr.span)?;
            }
            Form::Node(Op::Construct(_), payload) => {
                self.in_order(payload)?;
                self.refuse_varying(expr)?;
                self.need(&expr.ty, expr.span)?;
            }
            Form::Node(Op::Apply(Notation::Prefix), operands) => {
                self.in_order(operands.iter().rev())?
            }
            // A section has only one operand, and its operator is taken first.
            Form::Node(Op::Apply(Notation::Infix), operands) if operands.len() == 3 => {
                self.in_order(operands[1..].iter().chain(&operands[..1]))?;
            }
            Form::Node(Op::Builtin(_) | Op::Apply(_), _) | Form::Block(..) => {
                self.in_order(expr.parts())?
            }
            Form::Node(..) | Form::Annotated(..) => self.in_any_order(expr.parts())?,
            Form::Lambda(function) => {
                function.params.iter().try_for_each(|param| self.need(&param.ty, param.span))?;
                self.expr(&function.body)?;
                self.known.truncate(before);
            }
            Form::Match(subject, cases) => {
                self.expr(subject)?;
                self.in_any_order(cases.iter().map(|case| &case.1))?;
            }
            Form::Loop(it) => {
                self.in_order([&it.first, &it.control])?;
                self.need(&it.state.ty, it.state.span)?;
                self.expr(&it.body)?;
            }
        }
        let computed = self.pending(&expr.ty);
        self.known.extend(computed.into_iter().chain(expr.names));
        Ok(())
    }
}
