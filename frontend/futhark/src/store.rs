//! The tables that outlive one definition: variables, abstract types, and the values of modules.

use std::rc::Rc;

use braidc_source::{Diagnostic, Span};
use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use rustc_hash::FxHashSet;
use ustr::Ustr;

use crate::Result;
use crate::operators::Primitives;
use crate::syntax::{Lift, Name};
use crate::tree::Function;
use crate::typed::VarId;
use crate::types::{
    Abbreviation, DEEPEST_TYPE, I64, Instance, LARGEST_TYPE, Rewrite, Scheme, Size, Type, TypeName,
    TypeVar,
};

/// A value in a module or in a module type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueId(u32);
entity_impl!(ValueId);

/// Size inference counts time, to know which variables were in scope when a size arose.
pub type Moment = u32;
/// When a variable is born that only a type binds.
pub const NEVER: Moment = Moment::MAX;

#[derive(Default)]
pub struct Store {
    pub vars: PrimaryMap<VarId, Variable>,
    pub type_vars: PrimaryMap<TypeVar, Unsolved>,
    pub names: PrimaryMap<TypeName, Abstract>,
    pub values: PrimaryMap<ValueId, Value>,
    pub now: Moment,
}

/// A variable of the program, or a size that inference made.
pub struct Variable {
    pub name: Ustr,
    pub span: Span,
    pub scheme: Scheme,
    pub role: Role,
    pub born: Moment,
    /// Only a parameter's death is noted.
    pub dies: Moment,
}

#[derive(Clone)]
pub enum Role {
    /// By a pattern, as a size parameter, or by a type.
    Bound,
    /// A size that is known only once some expression has been evaluated.
    Computed,
    /// A size still to be inferred.
    Flexible(Freedom),
    Solved(Size),
    /// It turned out to stand for a size that each call of some function chooses anew: this one.
    Varying(Size),
}

#[derive(Clone, Copy, Default)]
pub struct Freedom {
    pub may_vary: bool,
    /// Whether it may stay unsolved, because only a hidden size depends on it.
    pub is_optional: bool,
}

pub struct Unsolved {
    pub constraint: Constraint,
    pub lift: Lift,
    /// The first type parameter that is too young to be in its solution.
    pub horizon: TypeName,
    pub span: Span,
}

#[derive(Clone)]
pub enum Constraint {
    Free,
    OneOf(Primitives),
    Fields(Vec<(Ustr, Type)>),
    Constructors(Vec<(Ustr, Vec<Type>)>),
    Solved(Type),
}

pub struct Abstract {
    pub name: Name,
    pub lift: Lift,
    /// Set when a module is matched with the module type that declared this.
    pub definition: Option<Rc<Abbreviation>>,
    /// Whether the program may see the definition just now.
    pub is_revealed: bool,
}

pub struct Value {
    pub name: Name,
    pub scheme: Scheme,
    pub source: Source,
    /// Whether sizes may see through an alias just now.
    pub is_revealed: bool,
}

pub enum Source {
    /// By a module type that no module has been matched with, or by a definition being checked.
    Declared,
    /// The instance is in terms of this value's own parameters.
    Alias(ValueId, Instance),
    Defined(Box<Definition>),
}

pub struct Definition {
    pub function: Function,
    pub intrinsic: Option<Ustr>,
    pub is_recursive: bool,
}

impl Store {
    pub fn variable(&mut self, name: Name, ty: Type) -> VarId {
        let Name { text: name, span } = name;
        let (scheme, role) = (ty.into(), Role::Bound);
        self.vars.push(Variable { name, span, scheme, role, born: NEVER, dies: NEVER })
    }

    pub fn anonymous_size(&mut self, span: Span) -> VarId {
        self.variable(Name { text: Ustr::default(), span }, I64)
    }

    /// A variable like `var`, for a type to bind.
    pub fn duplicate(&mut self, var: VarId) -> VarId {
        let Variable { name, span, ref scheme, .. } = self.vars[var];
        self.variable(Name { text: name, span }, scheme.ty.clone())
    }

    pub fn type_name(&mut self, name: Name, lift: Lift) -> TypeName {
        self.names.push(Abstract { name, lift, definition: None, is_revealed: false })
    }

    pub fn declare(&mut self, name: Name, scheme: Scheme) -> ValueId {
        self.values.push(Value { name, scheme, source: Source::Declared, is_revealed: false })
    }

    pub fn type_var(&mut self, constraint: Constraint, lift: Lift, span: Span) -> Type {
        let horizon = TypeName::new(self.names.len());
        Type::Var(self.type_vars.push(Unsolved { constraint, lift, horizon, span }))
    }

    pub fn tick(&mut self) -> Moment {
        self.now += 1;
        self.now
    }

    /// Starts the variable's life, in `role`.
    pub fn enter(&mut self, var: VarId, role: Role) {
        (self.vars[var].role, self.vars[var].born) = (role, self.now);
    }

    /// The type, which is a variable only if that is unsolved.
    pub fn outermost(&self, ty: &Type) -> Type {
        let mut ty = ty;
        while let Type::Var(var) = ty
            && let Constraint::Solved(solution) = &self.type_vars[*var].constraint
        {
            ty = solution;
        }
        ty.clone()
    }

    /// The type, with each solved variable in it replaced.
    pub fn resolve(&self, ty: &Type) -> Type {
        Resolver(self).ty(ty)
    }

    pub fn resolve_size(&self, size: &Size) -> Size {
        self.outermost_size(size).map_parts(|part| self.resolve_size(part))
    }

    pub fn outermost_size(&self, size: &Size) -> Size {
        let mut size = size;
        while let Size::Var(var) = size
            && let Role::Solved(solution) = &self.vars[*var].role
        {
            size = solution;
        }
        size.clone()
    }

    /// The least that a type parameter must allow to stand for `ty`, which is resolved.
    pub fn lift_of(&self, ty: &Type) -> Lift {
        let own = match ty {
            Type::Function(_) => Lift::Functions,
            Type::Named(name, _) => self.names[*name].lift,
            _ => Lift::Plain,
        };
        ty.parts().into_iter().map(|part| self.lift_of(part)).fold(own, Lift::max)
    }

    /// Refuses a size that cannot be read off a value of type `ty`.
    pub fn check_witnessed(&self, sizes: &[VarId], ty: &Type) -> Result<()> {
        let Some(&size) = sizes.iter().find(|size| !ty.witnesses(**size)) else { return Ok(()) };
        let Variable { name, span, .. } = self.vars[size];
        Err(Diagnostic::new(span, format!("`{name}` is not the size of any array in this type")))
    }

    /// Refuses a size parameter that `ty` does not mention.
    pub fn check_used(&self, sizes: &[VarId], ty: &Type) -> Result<()> {
        let used: FxHashSet<VarId> = ty.vars().into_iter().collect();
        let Some(&size) = sizes.iter().find(|size| !used.contains(size)) else { return Ok(()) };
        let Variable { name, span, .. } = self.vars[size];
        Err(Diagnostic::new(span, format!("the size parameter `{name}` is not used in the type")))
    }

    /// Refuses a type that is too large once its variables and abstract types are replaced.
    pub fn check_size(&self, ty: &Type, span: Span) -> Result<()> {
        match self.room_after(ty, LARGEST_TYPE, DEEPEST_TYPE) {
            Some(_) => Ok(()),
            None => Err(too_large(span)),
        }
    }

    fn room_after(&self, ty: &Type, room: usize, levels: usize) -> Option<usize> {
        let (ty, mut room) = (self.outermost(ty), room.checked_sub(1)?);
        let inner = levels.checked_sub(1)?;
        if let Type::Named(name, arguments) = &ty
            && let Some(definition) = &self.names[*name].definition
        {
            room = self.room_after(&definition.applied_to(arguments), room, levels)?;
        }
        ty.parts().into_iter().try_fold(room, |room, part| self.room_after(part, room, inner))
    }
}

pub fn too_large(span: Span) -> Diagnostic {
    Diagnostic::new(span, "the type here is too large")
        .label(format!("the limits are {LARGEST_TYPE} parts and {DEEPEST_TYPE} levels"))
}

struct Resolver<'a>(&'a Store);

impl Rewrite for Resolver<'_> {
    fn ty(&mut self, ty: &Type) -> Type {
        self.inside(&self.0.outermost(ty))
    }

    fn size(&mut self, size: &Size) -> Size {
        self.0.resolve_size(size)
    }
}
