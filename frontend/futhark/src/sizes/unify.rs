//! Makes the sizes of two types equal. The types are alike in all else.

use braidc_source::{Diagnostic, Span};

use super::Sizing;
use crate::store::{Freedom, NEVER, Role, Store};
use crate::typed::VarId;
use crate::types::{Arrow, Marks, Rewrite, Size, Substitution, Type};
use crate::{Result, outdated};

enum Clash {
    Sizes(Size, Size),
    /// The variable is not in scope where the size is needed.
    Scope(VarId),
    Consumes,
    Aliases,
}

type Unified = Result<(), Clash>;

impl Sizing<'_> {
    pub(super) fn unify(&mut self, expected: &Type, found: &Type, span: Span) -> Result<()> {
        let unified = Unifier { sizing: self, is_strict: true }.types(expected, found);
        unified.map_err(|clash| self.explain(clash, expected, found, span))
    }

    /// The type of a value that has either type. Sizes that differ become computed ones.
    pub(super) fn join(&mut self, left: &Type, right: &Type, span: Span) -> Result<Type> {
        let unified = Unifier { sizing: self, is_strict: false }.types(left, right);
        unified.map_err(|clash| self.explain(clash, left, right, span))?;
        let mut others = self.store.resolve(right).sizes().into_iter();
        let mut differences: Vec<(Size, Size, Size)> = Vec::new();
        Ok(self.store.resolve(left).map_sizes(|size| {
            let Some(other) = others.next().filter(|other| other != size) else {
                return size.clone();
            };
            if let Some(known) = differences.iter().find(|it| it.0 == *size && it.1 == other) {
                return known.2.clone();
            }
            let joined = Size::Var(self.computed_size(span));
            differences.push((size.clone(), other, joined.clone()));
            joined
        }))
    }

    fn explain(&self, clash: Clash, expected: &Type, found: &Type, span: Span) -> Diagnostic {
        let store = &*self.store;
        let types = format!("expected `{}`, found `{}`", store.show(expected), store.show(found));
        let error = |message: &str| Diagnostic::new(span, message).label(types);
        match clash {
            Clash::Consumes => {
                error("this function consumes its argument, which is not allowed here")
            }
            Clash::Aliases => error("this function's result must be declared unique, with `*`"),
            Clash::Scope(var) => {
                let name = store.show_size(&Size::Var(var));
                error(&format!("the size `{name}` is not in scope where it would be needed"))
                    .cause(store.vars[var].span, "it is bound here")
            }
            Clash::Sizes(left, right) => {
                let sizes = [left, right].map(|size| store.resolve_size(&size));
                let [left, right] = sizes.each_ref().map(|size| store.show_size(size));
                let help = (sizes.iter().find_map(|size| outdated::inclusive_range(size, store)))
                    .unwrap_or("if they are equal when the program runs, coerce with `:>`".into());
                let error = error(&format!("the sizes `{left}` and `{right}` do not match"));
                let unnamed = sizes.iter().filter_map(Size::var).map(|var| &store.vars[var]);
                unnamed.filter(|it| it.name.is_empty()).fold(error.help([help]), |error, size| {
                    error.cause(size.span, "a size `?` comes from here")
                })
            }
        }
    }
}

struct Unifier<'s, 'a> {
    sizing: &'s mut Sizing<'a>,
    /// Otherwise sizes may differ, and are solved only in terms of older variables.
    is_strict: bool,
}

impl Unifier<'_, '_> {
    fn store(&mut self) -> &mut Store {
        self.sizing.store
    }

    fn types(&mut self, expected: &Type, found: &Type) -> Unified {
        match (expected, found) {
            (Type::Function(expected), Type::Function(found)) => {
                return self.arrows(expected, found);
            }
            (Type::Array(expected, _), Type::Array(found, _)) => self.sizes(expected, found)?,
            (Type::Named(_, expected), Type::Named(_, found)) => {
                self.all_sizes(&expected.sizes, &found.sizes)?;
            }
            _ => {}
        }
        let mut parts = expected.parts().into_iter().zip(found.parts());
        parts.try_for_each(|(expected, found)| self.types(expected, found))
    }

    fn arrows(&mut self, expected: &Arrow, found: &Arrow) -> Unified {
        if found.consumes && !expected.consumes {
            return Err(Clash::Consumes);
        }
        if !covers(&found.fresh, &expected.fresh, &found.result) {
            return Err(Clash::Aliases);
        }
        self.types(&found.param, &expected.param)?;

        // What the expected type hides may be anything. What the function hides equals nothing else.
        let [anything, secrets] = [expected, found].map(|arrow| {
            arrow.hidden.iter().map(|size| self.store().duplicate(*size)).collect::<Vec<_>>()
        });
        for &size in &anything {
            self.store().vars[size].role =
                Role::Flexible(Freedom { may_vary: true, is_optional: true });
        }
        let mut in_expected = Substitution::renaming(&expected.hidden, &anything);
        let mut in_found = Substitution::renaming(&found.hidden, &secrets);
        let [wanted, given] = [expected, found].map(|arrow| self.store().resolve(&arrow.result));
        if let (Some(ours), Some(theirs)) = (expected.binder, found.binder) {
            if self.may_come_to_name(&given, theirs) {
                in_expected.sizes.insert(ours, Size::Var(theirs));
            } else {
                in_found.sizes.insert(theirs, Size::Var(ours));
            }
        }
        self.types(&in_expected.ty(&wanted), &in_found.ty(&given))
    }

    fn may_come_to_name(&self, ty: &Type, binder: VarId) -> bool {
        ty.vars().into_iter().any(|size| self.freedom(size).is_some() && self.sees(size, binder))
    }

    fn all_sizes(&mut self, expected: &[Size], found: &[Size]) -> Unified {
        expected.iter().zip(found).try_for_each(|(expected, found)| self.sizes(expected, found))
    }

    fn sizes(&mut self, expected: &Size, found: &Size) -> Unified {
        let [left, right] = [expected, found].map(|size| self.store().outermost_size(size));
        let flexible =
            [&left, &right].map(|size| size.var().filter(|it| self.freedom(*it).is_some()));
        let unified = match (&left, &right, flexible) {
            (Size::Var(left), Size::Var(right), _) if left == right => Ok(()),
            (Size::Term(a), Size::Term(b), _)
                if a.head == b.head && a.parts.len() == b.parts.len() =>
            {
                self.all_sizes(&a.parts, &b.parts).map_err(|clash| match clash {
                    Clash::Sizes(..) => Clash::Sizes(left.clone(), right.clone()),
                    clash => clash,
                })
            }
            (_, _, [Some(left), Some(right)]) => {
                self.merge(left, right);
                Ok(())
            }
            (_, other, [Some(size), None]) | (other, _, [None, Some(size)]) => {
                self.solve(size, other)
            }
            _ if self.varies_with(&left, &right) || self.varies_with(&right, &left) => Ok(()),
            _ => Err(Clash::Sizes(left.clone(), right.clone())),
        };
        if self.is_strict { unified } else { Ok(()) }
    }

    fn freedom(&self, size: VarId) -> Option<Freedom> {
        if let Role::Flexible(freedom) = self.sizing.store.vars[size].role {
            Some(freedom)
        } else {
            None
        }
    }

    /// Whether `var` was in scope when the flexible `size` arose.
    fn sees(&self, size: VarId, var: VarId) -> bool {
        let (size, var) = (&self.sizing.store.vars[size], &self.sizing.store.vars[var]);
        !matches!(var.role, Role::Bound)
            || size.born == NEVER
            || (var.born..=var.dies).contains(&size.born)
    }

    fn is_bound_by_arrow(&self, var: VarId) -> bool {
        let var = &self.sizing.store.vars[var];
        matches!(var.role, Role::Bound) && (var.born == NEVER || var.dies != NEVER)
    }

    fn varies_with(&self, size: &Size, other: &Size) -> bool {
        let store = &*self.sizing.store;
        size.var().is_some_and(|size| matches!(store.vars[size].role, Role::Varying(_)))
            && store.resolve_size(other).vars().into_iter().any(|var| self.is_bound_by_arrow(var))
    }

    fn merge(&mut self, left: VarId, right: VarId) {
        let mut both = [left, right];
        both.sort_by_key(|size| (self.sizing.store.vars[*size].born, *size));
        let ([old, young], [a, b]) =
            (both, both.map(|size| self.freedom(size).unwrap_or_default()));
        let (may_vary, is_optional) = (a.may_vary && b.may_vary, a.is_optional || b.is_optional);
        self.store().vars[old].role = Role::Flexible(Freedom { may_vary, is_optional });
        self.store().vars[young].role = Role::Solved(Size::Var(old));
    }

    fn solve(&mut self, size: VarId, solution: &Size) -> Unified {
        let solution = self.store().resolve_size(solution);
        let (vars, born) = (solution.vars(), self.store().vars[size].born);
        let is_too_young = |var: &VarId| self.sizing.store.vars[*var].born > born;
        if vars.contains(&size) || !self.is_strict && vars.iter().any(is_too_young) {
            return Err(Clash::Sizes(Size::Var(size), solution));
        }
        if let Some(&unseen) = vars.iter().find(|var| !self.sees(size, **var)) {
            if !self.is_bound_by_arrow(unseen) || !self.freedom(size).is_some_and(|it| it.may_vary)
            {
                return Err(Clash::Scope(unseen));
            }
            self.sizing.has_varying = true;
            self.store().vars[size].role = Role::Varying(solution);
            return Ok(());
        }
        for var in vars {
            let var = &mut self.store().vars[var];
            if !matches!(var.role, Role::Bound) {
                var.born = var.born.min(born);
            }
        }
        self.store().vars[size].role = Role::Solved(solution);
        Ok(())
    }
}

/// Whether each part of `ty` that is marked in `wanted`, and could have aliases, is in `given`.
fn covers(given: &Marks, wanted: &Marks, ty: &Type) -> bool {
    match ty {
        Type::Primitive(_) => true,
        Type::Record(fields) => (fields.iter().enumerate())
            .all(|(at, field)| covers(given.field(at), wanted.field(at), &field.1)),
        _ => given.any() || !wanted.any(),
    }
}
