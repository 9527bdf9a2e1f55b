//! Replaces abstract types by the definitions that the program may see.
//!
//! Stored types keep their abstract names, and are revealed each time they are looked up. So
//! applying a parametric module, or refining a module type, only has to set a flag.

use std::mem;

use crate::store::{Role, Source, Store, ValueId};
use crate::syntax::Lift;
use crate::typed::VarId;
use crate::types::{
    Abbreviation, Arrow, Head, Instance, Rewrite, Scheme, Size, Substitution, Type,
};

/// The sizes that a type leaves open and that no arrow in it hides.
#[derive(Default)]
pub struct OpenSizes {
    pub in_value: Vec<VarId>,
    pub in_params: Vec<VarId>,
}

impl OpenSizes {
    pub fn all(self) -> Vec<VarId> {
        [self.in_value, self.in_params].concat()
    }
}

impl Store {
    pub fn reveal(&mut self, ty: &Type, open: &mut OpenSizes) -> Type {
        Revealer { store: self, open }.ty(ty)
    }

    pub fn reveal_size(&mut self, size: &Size) -> Size {
        Revealer { store: self, open: &mut OpenSizes::default() }.size(size)
    }

    /// The abbreviation for these arguments, with its hidden sizes made afresh.
    pub fn expand(
        &mut self,
        abbreviation: &Abbreviation,
        arguments: &Instance,
        open: &mut OpenSizes,
    ) -> Type {
        let hidden: Vec<VarId> = abbreviation.hidden.iter().map(|it| self.duplicate(*it)).collect();
        let mut substitution = Substitution::new(&abbreviation.generics, arguments);
        substitution.sizes.extend(Substitution::renaming(&abbreviation.hidden, &hidden).sizes);
        open.in_value.extend(hidden);
        self.reveal(&substitution.ty(&abbreviation.ty), open)
    }

    /// The value's type as a use sees it. Sizes that revealing opens in parameters are further size
    /// parameters. Any others are given beside it, as sizes computed before any function starts.
    pub fn scheme_of(&mut self, value: ValueId) -> (Scheme, Vec<VarId>) {
        let (Scheme { mut generics, ty }, mut open) =
            (self.values[value].scheme.clone(), OpenSizes::default());
        let ty = self.reveal(&ty, &mut open);
        generics.sizes.append(&mut open.in_params);
        for &size in &open.in_value {
            (self.vars[size].role, self.vars[size].born) = (Role::Computed, 0);
        }
        (Scheme { generics, ty }, open.in_value)
    }

    /// For each parameter that holds an abstract type, all that a value from outside must satisfy.
    pub fn concrete_params(&mut self, value: ValueId) -> Vec<Option<Type>> {
        let ty = self.values[value].scheme.ty.clone();
        let concrete = |param: &Type| param.is_abstract().then(|| Concrete(self).ty(param));
        ty.uncurried().0.into_iter().map(concrete).collect()
    }

    /// An abstract type that has been revealed is as lifted as its definition.
    pub fn current_lift(&self, named: &Abbreviation) -> Lift {
        match named.ty {
            Type::Named(name, _) if self.names[name].is_revealed => {
                let definition = self.names[name].definition.as_ref();
                definition.map_or(named.lift, |it| self.current_lift(it))
            }
            _ => named.lift,
        }
    }

    /// The value that this one is known to be.
    fn original(&self, mut value: ValueId) -> ValueId {
        while let Source::Alias(target, _) = self.values[value].source
            && self.values[value].is_revealed
            && self.values[target].scheme.generics.types.is_empty()
        {
            value = target;
        }
        value
    }
}

impl Type {
    pub fn is_abstract(&self) -> bool {
        self.holds(&mut |part| matches!(part, Type::Named(..)))
    }
}

/// Reveals even what the program may not see.
struct Concrete<'a>(&'a mut Store);

impl Rewrite for Concrete<'_> {
    fn ty(&mut self, ty: &Type) -> Type {
        if let Type::Named(name, arguments) = ty
            && let Some(definition) = self.0.names[*name].definition.clone()
        {
            let expanded = self.0.expand(&definition, arguments, &mut OpenSizes::default());
            return self.ty(&expanded);
        }
        self.inside(ty)
    }

    fn size(&mut self, size: &Size) -> Size {
        size.clone()
    }
}

struct Revealer<'a> {
    store: &'a mut Store,
    open: &'a mut OpenSizes,
}

impl Rewrite for Revealer<'_> {
    fn ty(&mut self, ty: &Type) -> Type {
        if let Type::Named(name, arguments) = ty
            && self.store.names[*name].is_revealed
            && let Some(definition) = self.store.names[*name].definition.clone()
        {
            return self.store.expand(&definition, arguments, self.open);
        }
        self.inside(ty)
    }

    fn size(&mut self, size: &Size) -> Size {
        if let Size::Term(term) = size
            && let Head::Global(value, types) = &term.head
        {
            let head = Head::Global(self.store.original(*value), types.clone());
            return Size::term(head, Vec::new(), term.ty.clone(), term.span);
        }
        size.map_parts(|part| self.size(part))
    }

    fn arrow(&mut self, arrow: &Arrow) -> Arrow {
        let outer = mem::take(&mut self.open.in_value);
        let param = self.ty(&arrow.param);
        self.open.in_params.append(&mut self.open.in_value);
        let result = self.ty(&arrow.result);
        let mut hidden = mem::replace(&mut self.open.in_value, outer);
        hidden.extend(&arrow.hidden);
        Arrow { param, result, hidden, ..arrow.clone() }
    }
}
