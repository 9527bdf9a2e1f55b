//! Makes two types equal, sizes aside.

use std::mem;

use braidc_source::{Diagnostic, Span};
use ustr::Ustr;

use super::Inference;
use crate::store::{Constraint, Store, too_large};
use crate::syntax::Lift;
use crate::tree::Expr;
use crate::types::{
    Instance, LARGEST_TYPE, Rewrite, Scheme, Substitution, Type, TypeName, TypeVar,
};
use crate::{Result, outdated};

enum Clash {
    /// The innermost parts that differ.
    Types(Type, Type),
    Cycle,
    /// This part is more than a variable allows.
    Lifted(Type),
    Escapes(TypeName),
    TooLarge,
}

impl Inference<'_> {
    pub(super) fn expect(&mut self, expected: &Type, found: &Expr) -> Result<()> {
        self.unify(expected, &found.ty, found.span)
    }

    pub(super) fn unify(&mut self, expected: &Type, found: &Type, span: Span) -> Result<()> {
        self.unify_argument(expected, found, span, None)
    }

    pub(super) fn unify_argument(
        &mut self,
        expected: &Type,
        found: &Type,
        span: Span,
        callee: Option<Ustr>,
    ) -> Result<()> {
        let mut unifier = Unifier { store: self.store, room: 4 * LARGEST_TYPE };
        let Err(clash) = unifier.unify(expected, found) else { return Ok(()) };
        let show = |ty| self.store.show_plain(ty);
        let mismatch = format!("expected `{}`, found `{}`", show(expected), show(found));
        Err(match &clash {
            Clash::Types(left, right) => {
                let parts = format!("expected `{}`, found `{}`", show(left), show(right));
                let label =
                    if parts == mismatch { String::new() } else { format!("inside, {parts}") };
                let help = outdated::narrow_size(left, right, callee.map(|it| it.as_str()));
                let error = Diagnostic::new(span, mismatch).label(label).help(help);
                [left, right].into_iter().fold(error, |error, ty| match ty {
                    Type::Named(name, _) => {
                        let name = self.store.names[*name].name;
                        error.cause(name.span, format!("this `{}` equals no other type", name.text))
                    }
                    _ => error,
                })
            }
            Clash::Cycle => Diagnostic::new(span, "the type here would have to contain itself"),
            Clash::Lifted(part) => {
                let fault = match self.store.lift_of(part) {
                    _ if matches!(part, Type::Function(_)) => "is a function",
                    Lift::Functions => "is lifted, and may be a function",
                    _ => "is size-lifted, and may hide sizes",
                };
                let rule = "a function cannot be in an array, come from a branch, be a loop's state \
                            or stand for a type parameter that has no `^`";
                Diagnostic::new(
                    span,
                    format!("`{}` {fault}, which is not allowed here", show(part)),
                )
                .help(fault.ends_with("function").then_some(rule))
            }
            Clash::Escapes(param) => {
                let name = self.store.names[*param].name.text;
                Diagnostic::new(span, format!("the type parameter `{name}` would leave its scope"))
            }
            Clash::TooLarge => too_large(span),
        })
    }

    /// The type arguments that make `general` into `specific`.
    pub fn specialise(
        mut self,
        general: &Scheme,
        specific: &Type,
        span: Span,
    ) -> Result<Vec<Type>> {
        let types = self.type_arguments(&general.generics, span);
        let instance = Instance { types, sizes: Vec::new() };
        let ty = Substitution::new(&general.generics, &instance).ty(&general.ty);
        self.unify(specific, &ty, span)?;
        self.choose_defaults()?;
        Ok(instance.types)
    }
}

type Unified = Result<(), Clash>;

struct Unifier<'a> {
    store: &'a mut Store,
    /// How many more parts it may visit.
    room: usize,
}

impl Unifier<'_> {
    fn visit(&mut self, ty: &Type) -> Result<Type, Clash> {
        self.room = self.room.checked_sub(1).ok_or(Clash::TooLarge)?;
        let outermost = self.store.outermost(ty);
        // Shortens the chain of variables for next time.
        if let Type::Var(var) = ty
            && let Constraint::Solved(solution) = &mut self.store.type_vars[*var].constraint
        {
            *solution = outermost.clone();
        }
        Ok(outermost)
    }

    fn unify(&mut self, left: &Type, right: &Type) -> Unified {
        let (left, right) = (self.visit(left)?, self.visit(right)?);
        let fits = match (&left, &right) {
            (Type::Var(a), Type::Var(b)) if a == b => true,
            (Type::Var(a), Type::Var(b)) => self.merge(*a.max(b), *a.min(b))?,
            (Type::Var(var), ty) | (ty, Type::Var(var)) => self.solve(*var, ty)?,
            _ if have_same_form(&left, &right) => {
                return self.unify_all(left.parts(), right.parts());
            }
            _ => false,
        };
        if fits { Ok(()) } else { Err(Clash::Types(left, right)) }
    }

    fn unify_all<'t>(
        &mut self,
        left: impl IntoIterator<Item = &'t Type>,
        right: impl IntoIterator<Item = &'t Type>,
    ) -> Unified {
        left.into_iter().zip(right).try_for_each(|(left, right)| self.unify(left, right))
    }

    /// Says whether `ty` has the form that `var` needs.
    fn solve(&mut self, var: TypeVar, ty: &Type) -> Result<bool, Clash> {
        let pairs = match &self.store.type_vars[var].constraint {
            Constraint::Free | Constraint::Solved(_) => Some(Vec::new()),
            Constraint::OneOf(set) => {
                matches!(ty, Type::Primitive(it) if set.contains(*it)).then(Vec::new)
            }
            Constraint::Fields(fields) => (fields.iter())
                .map(|(label, field)| Some((field.clone(), ty.field(*label)?.1.clone())))
                .collect(),
            Constraint::Constructors(cases) => {
                cases.iter().try_fold(Vec::new(), |mut pairs, (name, payload)| {
                    let other = ty.payload(*name).filter(|it| it.1.len() == payload.len())?.1;
                    pairs.extend(payload.iter().cloned().zip(other.iter().cloned()));
                    Some(pairs)
                })
            }
        };
        let Some(pairs) = pairs else { return Ok(false) };
        self.link(var, ty, &pairs).map(|()| true)
    }

    /// Says whether the two constraints agree.
    fn merge(&mut self, young: TypeVar, old: TypeVar) -> Result<bool, Clash> {
        let constraint = |var: TypeVar| self.store.type_vars[var].constraint.clone();
        let mut pairs = Vec::new();
        let both = match (constraint(young), constraint(old)) {
            (Constraint::Free, only) | (only, Constraint::Free) => only,
            (Constraint::OneOf(a), Constraint::OneOf(b)) => match a.intersection(b) {
                Some(both) => Constraint::OneOf(both),
                None => return Ok(false),
            },
            (Constraint::Fields(new), Constraint::Fields(mut all)) => {
                pairs = union(&mut all, new);
                Constraint::Fields(all)
            }
            (Constraint::Constructors(new), Constraint::Constructors(mut all)) => {
                for (left, right) in union(&mut all, new) {
                    if left.len() != right.len() {
                        return Ok(false);
                    }
                    pairs.extend(left.into_iter().zip(right));
                }
                Constraint::Constructors(all)
            }
            _ => return Ok(false),
        };
        for part in self.required_parts(young) {
            self.confine(&part, old)?;
        }
        self.confine(&Type::Var(old), young)?;
        self.store.type_vars[old].constraint = both;
        self.link(young, &Type::Var(old), &pairs).map(|()| true)
    }

    fn link(&mut self, var: TypeVar, ty: &Type, pairs: &[(Type, Type)]) -> Unified {
        self.confine(ty, var)?;
        let solved = Constraint::Solved(ty.clone());
        let constraint = mem::replace(&mut self.store.type_vars[var].constraint, solved);
        let unified = pairs.iter().try_for_each(|(left, right)| self.unify(left, right));
        // The diagnostic is to show what was wanted.
        unified.inspect_err(|_| self.store.type_vars[var].constraint = constraint)
    }

    fn required_parts(&self, var: TypeVar) -> Vec<Type> {
        match &self.store.type_vars[var].constraint {
            Constraint::Fields(fields) => fields.iter().map(|field| field.1.clone()).collect(),
            Constraint::Constructors(cases) => cases.iter().flat_map(|it| it.1.clone()).collect(),
            Constraint::Free | Constraint::OneOf(_) | Constraint::Solved(_) => Vec::new(),
        }
    }

    /// Checks that `ty` may be in the solution of `owner`, and passes the limits on.
    fn confine(&mut self, ty: &Type, owner: TypeVar) -> Unified {
        let (lift, horizon) =
            (self.store.type_vars[owner].lift, self.store.type_vars[owner].horizon);
        let ty = self.visit(ty)?;
        match ty {
            Type::Var(var) if var == owner => Err(Clash::Cycle),
            Type::Var(var) => {
                let inner = &mut self.store.type_vars[var];
                (inner.lift, inner.horizon) = (inner.lift.min(lift), inner.horizon.min(horizon));
                self.required_parts(var).iter().try_for_each(|part| self.confine(part, owner))
            }
            Type::Function(_) if lift < Lift::Functions => Err(Clash::Lifted(ty)),
            Type::Named(name, _) if lift < self.store.names[name].lift => Err(Clash::Lifted(ty)),
            Type::Named(name, _) if name >= horizon => Err(Clash::Escapes(name)),
            _ => ty.parts().into_iter().try_for_each(|part| self.confine(part, owner)),
        }
    }
}

/// Adds the parts with new labels, and pairs up the others.
fn union<T: Clone>(all: &mut Vec<(Ustr, T)>, new: Vec<(Ustr, T)>) -> Vec<(T, T)> {
    let mut shared = Vec::new();
    for (label, part) in new {
        match all.iter().find(|known| known.0 == label) {
            Some(known) => shared.push((known.1.clone(), part)),
            None => all.push((label, part)),
        }
    }
    shared
}

fn have_same_form(left: &Type, right: &Type) -> bool {
    match (left, right) {
        (Type::Primitive(left), Type::Primitive(right)) => left == right,
        (Type::Named(left, _), Type::Named(right, _)) => left == right,
        (Type::Array(..), Type::Array(..)) | (Type::Function(_), Type::Function(_)) => true,
        (Type::Record(left), Type::Record(right)) => {
            left.iter().map(|field| field.0).eq(right.iter().map(|field| field.0))
        }
        (Type::Sum(left), Type::Sum(right)) => {
            let form = |case: &(Ustr, Vec<Type>)| (case.0, case.1.len());
            left.iter().map(form).eq(right.iter().map(form))
        }
        _ => false,
    }
}
