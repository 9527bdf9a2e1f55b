//! A whole program with its names resolved.

use std::rc::Rc;

use braidc_source::Span;
use braidc_source::guests::Offer;
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::includes::File;
use crate::outside::Outside;
use crate::syntax::{ConId, Decl, Expr, Name, TypeDecl, TypeExpr, TypeId, VarId};

pub struct Program {
    /// The prelude's, then the files', then those that the `mexpr` starts with.
    pub decls: Vec<Decl>,
    pub result: Expr,
    /// The variables that the outside calls. With any, the result is `()`.
    pub entry_points: Vec<Expr>,
    pub names: Declarations,
}

#[derive(Default)]
pub struct Declarations {
    pub files: Vec<File>,
    pub vars: PrimaryMap<VarId, Variable>,
    pub types: PrimaryMap<TypeId, TypeDecl>,
    /// For each `syn` that a `with` has merged, the type that it became.
    pub merged: FxHashMap<TypeId, TypeId>,
    /// Where a fragment names a type of one that it does not include, and will be composed with.
    pub stray_types: FxHashMap<Span, TypeId>,
    pub constructors: PrimaryMap<ConId, Constructor>,
    /// The prelude's definitions, private ones included.
    pub prelude: FxHashMap<Ustr, VarId>,
}

pub struct Variable {
    pub name: Name,
    pub role: Role,
}

pub enum Role {
    Plain,
    /// An intrinsic that can fail. It takes the position of its use as a first argument.
    Positioned,
    /// Bound by only some of the ways in which its pattern can match.
    SometimesBound,
    External(Rc<External>),
    /// A definition in another language, and why it cannot be used.
    Refused(Rc<Offer>, String),
}

pub struct External {
    pub ty: TypeExpr,
    pub has_effect: bool,
    /// It has no effect, and takes no function that could have one.
    pub is_pure: bool,
    pub arity: usize,
    pub guest: Option<Guest>,
}

/// What stands in for a binding, where the definition is in another language.
pub struct Guest {
    pub offer: Rc<Offer>,
    pub params: Vec<Outside>,
    /// Of a measure, the outcome.
    pub result: Outside,
    pub is_measure: bool,
}

pub struct Constructor {
    pub name: Name,
    pub ty: TypeExpr,
}

impl Declarations {
    pub fn file_of(&self, span: Span) -> &File {
        self.files.iter().find(|file| file.span.contains(span)).unwrap_or(&self.files[0])
    }

    pub fn is_in_prelude(&self, span: Span) -> bool {
        self.files.iter().take_while(|file| file.is_prelude).any(|file| file.span.contains(span))
    }

    pub fn is_in_root(&self, span: Span) -> bool {
        self.files.last().is_some_and(|root| root.span.contains(span))
    }

    pub fn external(&self, var: VarId) -> Option<&Rc<External>> {
        if let Role::External(external) = &self.vars[var].role { Some(external) } else { None }
    }

    pub fn guest(&self, var: VarId) -> Option<&Guest> {
        self.external(var)?.guest.as_ref()
    }

    /// Whether a map must bind it. The externals that the prelude declares are intrinsics.
    pub fn is_users_external(&self, var: VarId) -> bool {
        self.external(var).is_some_and(|it| it.guest.is_none())
            && !self.is_in_prelude(self.vars[var].name.span)
    }

    pub fn canonical(&self, id: TypeId) -> TypeId {
        self.merged.get(&id).map_or(id, |&merged| self.canonical(merged))
    }
}
