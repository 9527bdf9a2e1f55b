//! The sizes of functions and of patterns.

use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use super::hide::bind_by_arrow;
use super::{Body, FIXED, Sizing};
use crate::Result;
use crate::store::{Moment, Role, Store};
use crate::tree::{Function, Pattern, Shape, curried};
use crate::typed::VarId;
use crate::types::{Arrow, Generics, Marks, Place, Rewrite, Scheme, Size, Substitution, Type};

impl Sizing<'_> {
    pub(super) fn function(&mut self, it: &mut Function, body: Body) -> Result<()> {
        self.start_lives(it.generics.sizes.iter().copied());
        let start = self.store.now;
        for param in &mut it.params {
            self.pattern(param, None, &mut Substitution::default())?;
            self.start_lives(param.vars());
        }
        let declared = it.declared.as_ref().map(|declared| self.annotation(declared));
        match body {
            Body::Ordinary => {}
            Body::Recursive(value) => {
                self.store.values[value].scheme = self.recursive_scheme(it);
                self.own = Some((value, it.generics.sizes.len()));
            }
            Body::Intrinsic => {
                let anonymous = it.declared.iter().flat_map(|declared| &declared.anonymous);
                anonymous.for_each(|size| self.store.enter(*size, Role::Computed));
            }
        }
        self.expr(&mut it.body)?;

        // The function's type has no names for the parts of its parameters.
        let patterns = it.params.iter().filter(|param| param.whole_name().is_none());
        let parts: Vec<VarId> = patterns.flat_map(Pattern::vars).collect();
        let mut result = self.unscope(&it.body.ty, &parts, it.body.span);
        if let (Some(declared), Some(annotation)) = (declared, &it.declared) {
            self.check_accessible(&declared, annotation.span, |_, var| parts.contains(&var))?;
            self.unify(&declared, &result, it.body.span).map_err(|error| {
                error.cause(annotation.span, "the result's type is declared here")
            })?;
            result = declared;
        }
        let is_own = |store: &Store, var| {
            matches!(store.vars[var].role, Role::Computed) && store.vars[var].born >= start
        };
        for param in &it.params {
            self.check_accessible(&param.ty, param.span, |store, var| {
                parts.contains(&var) || is_own(store, var)
            })?;
        }
        (it.result, it.hidden) = self.hide(&result, it.span, is_own);
        if !it.params.is_empty() {
            bind_by_arrow(self.store, &it.hidden);
        }
        self.end_lives(it.params.iter().flat_map(Pattern::vars));
        if it.name.is_some() { self.generalise(it, start) } else { Ok(()) }
    }

    fn check_accessible(
        &self,
        ty: &Type,
        span: Span,
        is_private: impl Fn(&Store, VarId) -> bool,
    ) -> Result<()> {
        let vars = self.store.resolve(ty).vars();
        let Some(var) = vars.into_iter().find(|var| is_private(self.store, *var)) else {
            return Ok(());
        };
        let origin = match self.store.vars[var].name.as_str() {
            "" => "it is computed here".to_owned(),
            name => format!("`{name}` is only a part of a parameter"),
        };
        Err(Diagnostic::new(span, "a size in this type is not known to the function's caller")
            .label(format!("the type is `{}`", self.store.show(ty)))
            .cause(self.store.vars[var].span, origin))
    }

    /// Makes size parameters of the function's own flexible sizes.
    fn generalise(&mut self, function: &mut Function, start: Moment) -> Result<()> {
        let ty = self.store.resolve(&function.ty());
        self.store.check_used(&function.generics.sizes, &ty)?;
        for size in ty.vars() {
            let it = &mut self.store.vars[size];
            if matches!(it.role, Role::Flexible(_)) && it.born >= start {
                it.role = Role::Bound;
                function.generics.sizes.push(size);
            }
        }
        let Function { params, generics, hidden, result, span, .. } = function;
        if params.is_empty() && !generics.sizes.is_empty() && !hidden.is_empty() {
            let message = "a constant with size parameters cannot have a size that it computes";
            return Err(Diagnostic::new(*span, message)
                .label(format!("its type is `{}`", self.store.show(result))));
        }
        let in_params = result.vars_at(|place| place == Place::Param);
        if let Some(size) =
            hidden.iter().find(|it| in_params.contains(it) && !result.witnesses(**it))
        {
            let message = "a size that this function computes is in a parameter of its result";
            return Err(Diagnostic::new(*span, message)
                .label(format!("its result has the type `{}`", self.store.show(result)))
                .cause(self.store.vars[*size].span, "it is computed in here"));
        }
        Ok(())
    }

    /// The type at which a function calls itself. Without a declared result, nothing relates the
    /// sizes that its parameters leave open, or those of its result, to any others.
    fn recursive_scheme(&mut self, function: &Function) -> Scheme {
        let Function { params, declared, span, .. } = function;
        let mut generics = Generics { types: Vec::new(), sizes: function.generics.sizes.clone() };
        let (written, marks) = match declared {
            Some(declared) => (declared.ty.clone(), declared.marks.clone()),
            None => {
                let vars = params.iter().flat_map(|param| self.store.resolve(&param.ty).vars());
                let is_open = |var: &VarId| matches!(self.store.vars[*var].role, Role::Flexible(_));
                generics.sizes.extend(vars.filter(is_open).unique());
                (self.store.resolve(&function.result), Marks::NONE)
            }
        };
        let open = declared.as_ref().map_or(&[][..], |declared| &declared.anonymous);
        let mut hidden: Vec<VarId> = open.iter().map(|size| self.store.duplicate(*size)).collect();
        let mut result = Substitution::renaming(open, &hidden).ty(&written);
        if declared.is_none() {
            result = result.map_sizes(|_| {
                hidden.push(self.store.anonymous_size(*span));
                Size::Var(hidden[hidden.len() - 1])
            });
        }
        let ty = self.store.resolve(&curried(params, hidden, marks, result));
        Scheme { generics, ty: Renamer(self.store).ty(&ty) }
    }

    /// Gives the pattern the type `ty`, if it has a value yet. `bound` stands in for the sizes that
    /// the pattern's `let` binds.
    pub(super) fn pattern(
        &mut self,
        pattern: &mut Pattern,
        ty: Option<&Type>,
        bound: &mut Substitution,
    ) -> Result<()> {
        let span = pattern.span;
        pattern.ty = match &mut pattern.shape {
            Shape::Annotated(inner, annotation) => {
                let declared = self.annotation(annotation);
                if let Some(ty) = ty {
                    self.unify(&bound.ty(&declared), ty, span)?;
                }
                self.pattern(inner, Some(&declared), &mut Substitution::default())?;
                declared
            }
            Shape::Record(fields) => {
                let mut types = ty.map(Type::parts).unwrap_or_default().into_iter();
                fields
                    .iter_mut()
                    .try_for_each(|field| self.pattern(&mut field.1, types.next(), bound))?;
                Type::Record(
                    fields.iter().map(|(label, field)| (*label, field.ty.clone())).collect(),
                )
            }
            shape => {
                let ty = ty.cloned().unwrap_or_else(|| self.freshen(&pattern.ty, FIXED, span));
                if let Shape::Bind(var) = shape {
                    self.store.vars[*var].scheme = ty.clone().into();
                } else if let Shape::Construct(name, payload) = shape {
                    let types = ty.payload(*name).map_or(&[][..], |case| case.1);
                    let mut parts = payload.iter_mut().zip(types);
                    parts.try_for_each(|(part, ty)| self.pattern(part, Some(ty), bound))?;
                }
                ty
            }
        };
        Ok(())
    }

    pub(super) fn bind(&mut self, pattern: &mut Pattern, ty: &Type) -> Result<()> {
        self.pattern(pattern, Some(ty), &mut Substitution::default())?;
        self.start_lives(pattern.vars());
        Ok(())
    }
}

/// Gives arrows new binders, so that arguments which name the old ones are not captured.
struct Renamer<'a>(&'a mut Store);

impl Rewrite for Renamer<'_> {
    fn arrow(&mut self, arrow: &Arrow) -> Arrow {
        let binder = arrow.binder.map(|binder| self.0.duplicate(binder));
        let result =
            Substitution::renaming(arrow.binder.as_slice(), binder.as_slice()).ty(&arrow.result);
        Arrow { binder, result: self.ty(&result), ..arrow.clone() }
    }
}
