//! Infers the sizes in one definition, whose types are otherwise known.
//!
//! Wherever plain inference chose a type, this gives it flexible sizes, and unification solves them.
//! Each variable has a moment of birth, and a size may only be solved in terms of variables that
//! were alive when it arose. A size that leaves its scope is replaced by a computed one, which a
//! function's type then hides.

mod expressions;
mod functions;
mod hide;
mod loops;
mod operations;
mod unify;

use braidc_source::{Diagnostic, Span};

use crate::Result;
use crate::store::{Freedom, Role, Store, ValueId};
use crate::syntax::Lift;
use crate::tree::{Annotation, Expr, Function};
use crate::typed::VarId;
use crate::types::{Arrow, Generics, Instance, Marks, Rewrite, Scheme, Size, Substitution, Type};

/// A size with more nodes becomes a computed one. `let b = a ++ a` doubles them.
const LARGEST_SIZE: usize = 64;

const FIXED: Freedom = Freedom { may_vary: false, is_optional: false };
const VARIABLE: Freedom = Freedom { may_vary: true, is_optional: false };

#[derive(Clone, Copy)]
pub enum Body {
    Ordinary,
    /// It calls this value, which is itself.
    Recursive(ValueId),
    /// It is a hole, and it computes whatever sizes its result leaves anonymous.
    Intrinsic,
}

pub struct Sizing<'a> {
    store: &'a mut Store,
    /// Every size that has been flexible.
    flexible: Vec<VarId>,
    has_varying: bool,
    /// The definition, if it is recursive, and how many size parameters it declares.
    own: Option<(ValueId, usize)>,
}

impl<'a> Sizing<'a> {
    pub fn new(store: &'a mut Store) -> Sizing<'a> {
        Sizing { store, flexible: Vec::new(), has_varying: false, own: None }
    }

    pub fn definition(mut self, function: &mut Function, body: Body) -> Result<()> {
        self.function(function, body)?;
        let is_ambiguous = |size: &&VarId| matches!(self.store.vars[**size].role, Role::Flexible(it) if !it.is_optional);
        let Some(&size) = self.flexible.iter().find(is_ambiguous) else { return Ok(()) };
        Err(Diagnostic::new(self.store.vars[size].span, "a size here is ambiguous")
            .help(["add a type annotation that gives it"]))
    }

    /// The instance that makes `general` into `specific`, whose type arguments are known but for
    /// their sizes.
    pub fn specialise(
        mut self,
        general: &Scheme,
        types: Vec<Type>,
        specific: &Scheme,
        span: Span,
    ) -> Result<Instance> {
        specific.generics.sizes.iter().for_each(|size| self.store.enter(*size, Role::Bound));

        let mut instance = Instance { types, sizes: Vec::new() };
        let ty = self.instantiate(general, &mut instance, span);
        self.unify(&specific.ty, &ty, span)?;
        Ok((|size: &Size| self.store.resolve_size(size)).instance(&instance))
    }

    fn loosen(&mut self, size: VarId, freedom: Freedom) {
        self.store.enter(size, Role::Flexible(freedom));
        self.flexible.push(size);
    }

    fn flexible_size(&mut self, freedom: Freedom, span: Span) -> Size {
        let size = self.store.anonymous_size(span);
        self.loosen(size, freedom);
        Size::Var(size)
    }

    fn computed_size(&mut self, span: Span) -> VarId {
        computed_size(self.store, span)
    }

    /// The type that plain inference found, with a flexible size in every place.
    fn freshen(&mut self, ty: &Type, freedom: Freedom, span: Span) -> Type {
        Freshener { sizing: self, freedom, span }.ty(ty)
    }

    fn annotation(&mut self, annotation: &Annotation) -> Type {
        annotation.anonymous.iter().for_each(|size| self.loosen(*size, FIXED));
        annotation.ty.clone()
    }

    /// Completes the instance, which has its types from plain inference.
    fn instantiate(&mut self, scheme: &Scheme, instance: &mut Instance, span: Span) -> Type {
        let Generics { types, sizes } = &scheme.generics;
        for (ty, param) in instance.types.iter_mut().zip(types) {
            let is_lifted = self.store.names[*param].lift > Lift::Plain;
            *ty = self.freshen(ty, if is_lifted { VARIABLE } else { FIXED }, span);
        }
        instance.sizes = sizes.iter().map(|_| self.flexible_size(VARIABLE, span)).collect();
        Substitution::new(&scheme.generics, instance).ty(&scheme.ty)
    }

    fn start_lives(&mut self, vars: impl IntoIterator<Item = VarId>) {
        self.store.tick();
        vars.into_iter().for_each(|var| self.store.enter(var, Role::Bound));
    }

    fn end_lives(&mut self, vars: impl IntoIterator<Item = VarId>) {
        vars.into_iter().for_each(|var| self.store.vars[var].dies = self.store.now);
        self.store.tick();
    }
}

fn as_size(expr: &Expr) -> Option<Size> {
    expr.as_size(&mut { LARGEST_SIZE })
}

fn computed_size(store: &mut Store, span: Span) -> VarId {
    let size = store.anonymous_size(span);
    store.tick();
    store.enter(size, Role::Computed);
    size
}

struct Freshener<'s, 'a> {
    sizing: &'s mut Sizing<'a>,
    freedom: Freedom,
    span: Span,
}

impl Rewrite for Freshener<'_, '_> {
    fn ty(&mut self, ty: &Type) -> Type {
        let ty = self.sizing.store.outermost(ty);
        self.inside(&ty)
    }

    fn size(&mut self, _: &Size) -> Size {
        self.sizing.flexible_size(self.freedom, self.span)
    }

    /// The sizes in the result may yet turn out to name the argument.
    fn arrow(&mut self, arrow: &Arrow) -> Arrow {
        let param = self.ty(&arrow.param);
        let binder = arrow.binder.map(|binder| self.sizing.store.duplicate(binder));
        self.sizing.start_lives(binder);
        let result = self.ty(&arrow.result);
        self.sizing.end_lives(binder);
        let (hidden, fresh) = (Vec::new(), Marks::NONE);
        Arrow { binder, consumes: arrow.consumes, param, hidden, fresh, result }
    }
}
