//! The sizes of names, and of the expressions that bind them.

use braidc_ir::interface::Primitive;
use braidc_source::Span;

use super::{Body, FIXED, Sizing, as_size};
use crate::Result;
use crate::syntax::Claim;
use crate::tree::{Annotation, Binding, Expr, Form, Pattern};
use crate::types::{Rewrite, Scheme, Substitution, Type};

impl Sizing<'_> {
    pub(super) fn expr(&mut self, expr: &mut Expr) -> Result<()> {
        let span = expr.span;
        expr.ty = match &mut expr.form {
            Form::Local(var, instance) => {
                self.instantiate(&self.store.vars[*var].scheme.clone(), instance, span)
            }
            Form::Global(value, instance) => {
                let (scheme, _) = self.store.scheme_of(*value);
                let ty = self.instantiate(&scheme, instance, span);
                if let Some((_, declared)) = self.own.filter(|own| own.0 == *value) {
                    instance.sizes.truncate(declared);
                }
                ty
            }
            Form::Node(op, operands) => {
                operands.iter_mut().try_for_each(|operand| self.expr(operand))?;
                self.operation(op, operands, &expr.ty, span)?
            }
            Form::Annotated(claim, inner, annotation) => {
                self.annotated(*claim, inner, annotation)?
            }
            Form::Lambda(function) => {
                self.function(function, Body::Ordinary)?;
                function.ty()
            }
            Form::Block(bindings, body) => {
                bindings.iter_mut().try_for_each(|binding| self.binding(binding))?;
                self.expr(body)?;
                bindings.iter().rev().fold(body.ty.clone(), |ty, it| self.outside(it, &ty, span))
            }
            Form::Match(subject, cases) => self.cases(subject, cases, span)?,
            Form::Loop(repetition) => self.repetition(repetition, span)?,
        };
        Ok(())
    }

    fn annotated(
        &mut self,
        claim: Claim,
        inner: &mut Expr,
        annotation: &Annotation,
    ) -> Result<Type> {
        let declared = self.annotation(annotation);
        self.expr(inner)?;
        // A coercion takes its anonymous sizes from its operand, and asks nothing of the others.
        let wanted = declared.map_sizes(|size| {
            let is_anonymous = size.var().is_some_and(|var| annotation.anonymous.contains(&var));
            match claim {
                Claim::Coercion if !is_anonymous => self.flexible_size(FIXED, inner.span),
                _ => size.clone(),
            }
        });
        self.unify(&wanted, &inner.ty, inner.span)?;
        Ok(declared)
    }

    fn binding(&mut self, Binding { sizes, pattern, value }: &mut Binding) -> Result<()> {
        self.expr(value)?;
        self.start_lives(sizes.iter().copied());
        let stand_ins = sizes.iter().map(|size| (*size, self.flexible_size(FIXED, pattern.span)));
        let mut stand_ins = Substitution::of_sizes(stand_ins);
        self.pattern(pattern, Some(&value.ty), &mut stand_ins)?;
        self.store.check_witnessed(sizes, &pattern.ty)?;
        self.start_lives(pattern.vars());
        if let (Form::Lambda(function), Some(var)) = (&value.form, pattern.whole_name())
            && !function.generics.is_empty()
        {
            let ty = self.store.resolve(&value.ty);
            self.store.vars[var].scheme = Scheme { generics: function.generics.clone(), ty };
        }
        Ok(())
    }

    /// The type `ty` as it is outside the binding's scope.
    fn outside(&mut self, binding: &Binding, ty: &Type, span: Span) -> Type {
        let mut lost = [binding.pattern.vars(), binding.sizes.clone()].concat();
        let mut ty = self.store.resolve(ty);
        if let (&[var], Type::Primitive(Primitive::I64)) = (&lost[..], &binding.value.ty)
            && ty.vars().contains(&var)
            && let Some(size) = as_size(&binding.value)
        {
            ty = Substitution::of_sizes([(var, size)]).ty(&ty);
            lost.clear();
        }
        self.unscope(&ty, &lost, span)
    }

    fn cases(
        &mut self,
        subject: &mut Expr,
        cases: &mut [(Pattern, Expr)],
        span: Span,
    ) -> Result<Type> {
        self.expr(subject)?;
        let mut joined = None;
        for (pattern, body) in cases {
            self.bind(pattern, &subject.ty)?;
            self.expr(body)?;
            let ty = self.unscope(&body.ty, &pattern.vars(), body.span);
            joined = Some(match joined {
                Some(earlier) => self.join(&earlier, &ty, span)?,
                None => ty,
            });
        }
        Ok(joined.expect("a match has a case"))
    }
}
