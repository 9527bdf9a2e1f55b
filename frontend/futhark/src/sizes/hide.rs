//! Replaces the sizes in a type that can no longer be written by computed ones.

use std::mem;

use braidc_source::{Diagnostic, Span};
use cranelift_entity::EntityRef;

use super::{LARGEST_SIZE, Sizing, computed_size};
use crate::Result;
use crate::store::{NEVER, Role, Store};
use crate::typed::VarId;
use crate::types::{Arrow, Place, Rewrite, Size, Type};

impl Sizing<'_> {
    /// The type without the variables that are `lost`, and the sizes that replace them, other than
    /// those that a function in it now hides. Overgrown sizes go the same way.
    pub(super) fn hide(
        &mut self,
        ty: &Type,
        span: Span,
        lost: impl Fn(&Store, VarId) -> bool,
    ) -> (Type, Vec<VarId>) {
        if !ty.holds(&mut |part| matches!(part, Type::Array(..) | Type::Named(..))) {
            return (ty.clone(), Vec::new());
        }
        let (ty, first_new) = (self.store.resolve(ty), self.store.vars.len());
        let lost = |store: &Store, var: VarId| var.index() < first_new && lost(store, var);
        let mut hider =
            Hider { store: self.store, lost: &lost, span, replaced: vec![], made: vec![] };
        (hider.value(&ty), hider.made)
    }

    pub(super) fn unscope(&mut self, ty: &Type, vars: &[VarId], span: Span) -> Type {
        self.hide(ty, span, |_, var| vars.contains(&var)).0
    }

    /// Gives each size that was found to vary a size of its own, in what an application returns.
    pub(super) fn settle_varying(&mut self, ty: Type, span: Span) -> Result<Type> {
        let varies = |store: &Store, var| matches!(store.vars[var].role, Role::Varying(_));
        if !self.has_varying {
            return Ok(ty);
        }
        let ty = self.separate_calls(&self.store.resolve(&ty));
        let needed = ty.vars_at(|place| place == Place::Param);
        let given = ty.vars_at(|place| place != Place::Param);
        if needed.into_iter().any(|var| varies(self.store, var) && !given.contains(&var)) {
            let message = "a size that a function hides would be in the parameter of another";
            return Err(Diagnostic::new(span, message)
                .label(format!("this would have the type `{}`", self.store.show(&ty))));
        }

        Ok(self.hide(&ty, span, varies).0)
    }

    /// A varying size that appears twice comes from two calls, so it is two sizes. Two that vary
    /// with the same one are, call by call, the same.
    fn separate_calls(&mut self, ty: &Type) -> Type {
        let (mut seen, mut sizes) = (Vec::new(), Vec::<(Size, usize, VarId)>::new());
        ty.map_sizes(|size| {
            let Some(var) = size.var() else { return size.clone() };
            let Role::Varying(source) = self.store.vars[var].role.clone() else {
                return size.clone();
            };
            let call = seen.iter().filter(|earlier| **earlier == var).count();
            seen.push(var);
            if let Some(known) = sizes.iter().find(|it| it.0 == source && it.1 == call) {
                return Size::Var(known.2);
            }
            let own = self.store.duplicate(var);
            self.store.vars[own].role = Role::Varying(source.clone());
            sizes.push((source, call, own));
            Size::Var(own)
        })
    }
}

/// Makes computed sizes into ones that an arrow binds.
pub fn bind_by_arrow(store: &mut Store, sizes: &[VarId]) {
    for &size in sizes {
        (store.vars[size].role, store.vars[size].born) = (Role::Bound, NEVER);
    }
}

struct Hider<'a> {
    store: &'a mut Store,
    lost: &'a dyn Fn(&Store, VarId) -> bool,
    span: Span,
    replaced: Vec<(Size, VarId)>,
    made: Vec<VarId>,
}

impl Hider<'_> {
    /// The sizes that can be read off the value go first, and small ones before large, so that
    /// `([n], [n+1])` becomes `([m], [m+1])`.
    fn value(&mut self, ty: &Type) -> Type {
        let mut readable = Vec::new();
        ty.visit_sizes(&mut |size, at| readable.extend((at == Place::Value).then(|| size.clone())));
        readable.sort_by_key(Size::weight);
        readable.iter().for_each(|size| drop(self.size(size)));
        self.ty(ty)
    }

    fn with_replacements(&self, size: &Size) -> Size {
        match self.replaced.iter().find(|it| it.0 == *size) {
            Some(known) => Size::Var(known.1),
            None => size.map_parts(|part| self.with_replacements(part)),
        }
    }
}

impl Rewrite for Hider<'_> {
    fn size(&mut self, size: &Size) -> Size {
        let kept = self.with_replacements(size);
        let is_lost = kept.vars().into_iter().any(|var| (self.lost)(self.store, var));
        if !is_lost && kept.weight() <= LARGEST_SIZE {
            return kept;
        }
        let computed = computed_size(self.store, self.span);
        self.replaced.push((size.clone(), computed));
        self.made.push(computed);
        Size::Var(computed)
    }

    fn arrow(&mut self, arrow: &Arrow) -> Arrow {
        let param = self.ty(&arrow.param);
        let (outer, known) = (mem::take(&mut self.made), self.replaced.len());
        let result = self.value(&arrow.result);
        self.replaced.truncate(known);
        let mut hidden = mem::replace(&mut self.made, outer);
        bind_by_arrow(self.store, &hidden);
        hidden.extend(&arrow.hidden);
        Arrow { param, result, hidden, ..arrow.clone() }
    }
}
