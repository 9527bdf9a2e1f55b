//! The types of patterns, and the names that they bind.

use braidc_source::Diagnostic;

use super::Inference;
use crate::Result;
use crate::scope::{Distinct, Item, Space};
use crate::syntax::{self, Lift, Name};
use crate::tree::{Pattern, Shape};
use crate::types::Type;

impl Inference<'_> {
    /// Checks the pattern against `ty`, and then brings its names into scope.
    pub(super) fn bind(
        &mut self,
        pattern: &syntax::Pattern,
        ty: &Type,
        names: &mut Distinct,
    ) -> Result<Pattern> {
        let pattern = self.pattern(pattern, ty.clone())?;
        for var in pattern.vars() {
            let name = Name { text: self.store.vars[var].name, span: self.store.vars[var].span };
            names.add(Space::Term, name)?;
            self.scope.define((Space::Term, name.text), Item::Local(var));
        }
        Ok(pattern)
    }

    fn pattern(&mut self, pattern: &syntax::Pattern, ty: Type) -> Result<Pattern> {
        let span = pattern.span;
        let shape = match &pattern.shape {
            syntax::Shape::Wild => Shape::Wild,
            syntax::Shape::Bind(text) => {
                Shape::Bind(self.store.variable(Name { text: *text, span }, ty.clone()))
            }
            syntax::Shape::Literal(op, suffix) => {
                let own = self.literal_type(op, *suffix, span);
                self.unify(&ty, &own, span)?;
                Shape::Literal(op.clone())
            }
            syntax::Shape::Annotated(inner, annotation) => {
                let annotation = self.annotation(annotation)?;
                self.unify(&annotation.ty, &ty, span)?;
                Shape::Annotated(
                    self.pattern(inner, annotation.ty.clone())?.into(),
                    annotation.into(),
                )
            }
            syntax::Shape::Record(fields) => {
                if let Some((label, field)) = fields.iter().find(|it| it.0.starts_with('_')) {
                    let help = format!("to ignore a field, write `{} = _`", &label[1..]);
                    let message = "a field in a pattern cannot start with `_`";
                    return Err(Diagnostic::new(field.span, message).help([help]));
                }
                let types = fields.iter().map(|it| (it.0, self.free(Lift::Functions, it.1.span)));
                let own = Type::Record(types.collect());
                self.unify(&ty, &own, span)?;
                let fields = fields.iter().zip(own.parts());
                let fields = fields.map(|(it, ty)| Ok((it.0, self.pattern(&it.1, ty.clone())?)));
                Shape::Record(fields.collect::<Result<_>>()?)
            }
            syntax::Shape::Construct(name, payload) => {
                let types: Vec<_> =
                    payload.iter().map(|part| self.free(Lift::Functions, part.span)).collect();
                let own = self.sum_with(*name, types.clone(), span);
                self.unify(&ty, &own, span)?;
                let payload = payload.iter().zip(types).map(|(part, ty)| self.pattern(part, ty));
                Shape::Construct(*name, payload.collect::<Result<_>>()?)
            }
        };
        Ok(Pattern { shape, ty, span })
    }
}
