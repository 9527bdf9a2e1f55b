//! Rebuilding a type with some of its parts changed.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Arrow, Generics, Head, Instance, Size, Type, TypeName};
use crate::typed::VarId;

/// Each method keeps what it is given, unless it is overridden.
pub trait Rewrite: Sized {
    fn ty(&mut self, ty: &Type) -> Type {
        self.inside(ty)
    }

    fn size(&mut self, size: &Size) -> Size {
        size.clone()
    }

    fn arrow(&mut self, arrow: &Arrow) -> Arrow {
        Arrow { param: self.ty(&arrow.param), result: self.ty(&arrow.result), ..arrow.clone() }
    }

    fn types(&mut self, types: &[Type]) -> Vec<Type> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    fn instance(&mut self, instance: &Instance) -> Instance {
        let sizes = instance.sizes.iter().map(|size| self.size(size)).collect();
        Instance { sizes, types: self.types(&instance.types) }
    }

    /// Rewrites the parts of `ty`, in the order in which `Type::sizes` lists them.
    fn inside(&mut self, ty: &Type) -> Type {
        match ty {
            Type::Primitive(_) | Type::Var(_) => ty.clone(),
            Type::Array(size, element) => Type::array(self.size(size), self.ty(element)),
            Type::Record(fields) => {
                Type::Record(fields.iter().map(|(label, ty)| (*label, self.ty(ty))).collect())
            }
            Type::Sum(cases) => {
                Type::Sum(cases.iter().map(|(name, types)| (*name, self.types(types))).collect())
            }
            Type::Function(arrow) => Type::Function(self.arrow(arrow).into()),
            Type::Named(name, arguments) => Type::Named(*name, self.instance(arguments).into()),
        }
    }
}

impl<F: FnMut(&Size) -> Size> Rewrite for F {
    fn size(&mut self, size: &Size) -> Size {
        self(size)
    }
}

impl Type {
    pub fn map_sizes(&self, mut change: impl FnMut(&Size) -> Size) -> Type {
        change.ty(self)
    }
}

impl Size {
    /// A term whose parts do not change stays shared.
    pub fn map_parts(&self, change: impl FnMut(&Size) -> Size) -> Size {
        let Size::Term(term) = self else { return self.clone() };
        let parts: Vec<Size> = term.parts.iter().map(change).collect();
        let is_kept = |pair: (&Size, &Size)| match pair {
            (Size::Term(old), Size::Term(new)) => Rc::ptr_eq(old, new),
            (old, new) => old == new,
        };
        if term.parts.iter().zip(&parts).all(is_kept) {
            return self.clone();
        }
        Size::term(term.head.clone(), parts, term.ty.clone(), term.span)
    }
}

#[derive(Default)]
pub struct Substitution {
    pub types: FxHashMap<TypeName, Type>,
    pub sizes: FxHashMap<VarId, Size>,
}

impl Substitution {
    pub fn new(generics: &Generics, instance: &Instance) -> Substitution {
        Substitution {
            types: generics.types.iter().copied().zip(instance.types.iter().cloned()).collect(),
            sizes: generics.sizes.iter().copied().zip(instance.sizes.iter().cloned()).collect(),
        }
    }

    pub fn of_sizes(sizes: impl IntoIterator<Item = (VarId, Size)>) -> Substitution {
        Substitution { sizes: sizes.into_iter().collect(), ..Substitution::default() }
    }

    pub fn renaming(old: &[VarId], new: &[VarId]) -> Substitution {
        Substitution::of_sizes(old.iter().copied().zip(new.iter().copied().map(Size::Var)))
    }
}

impl Rewrite for Substitution {
    fn ty(&mut self, ty: &Type) -> Type {
        match ty {
            _ if self.types.is_empty() && self.sizes.is_empty() => ty.clone(),
            Type::Named(name, _) if self.types.contains_key(name) => self.types[name].clone(),
            _ => self.inside(ty),
        }
    }

    fn size(&mut self, size: &Size) -> Size {
        match size {
            Size::Var(var) => self.sizes.get(var).unwrap_or(size).clone(),
            Size::Term(term) if !self.types.is_empty() => {
                let mut types = Substitution { types: self.types.clone(), ..Default::default() };
                let head = match &term.head {
                    Head::Global(value, all) => Head::Global(*value, types.types(all)),
                    Head::Op(_) => term.head.clone(),
                };
                let parts = term.parts.iter().map(|part| self.size(part)).collect();
                Size::term(head, parts, types.ty(&term.ty), term.span)
            }
            _ => size.map_parts(|part| self.size(part)),
        }
    }

    /// A binder hides an outer variable that is the same, as happens when a function's type is an
    /// argument of itself.
    fn arrow(&mut self, arrow: &Arrow) -> Arrow {
        let param = self.ty(&arrow.param);
        let outer = arrow.binder.and_then(|binder| self.sizes.remove_entry(&binder));
        let result = self.ty(&arrow.result);
        self.sizes.extend(outer);
        Arrow { param, result, ..arrow.clone() }
    }
}

impl From<Arrow> for Type {
    fn from(arrow: Arrow) -> Type {
        Type::Function(Rc::new(arrow))
    }
}
