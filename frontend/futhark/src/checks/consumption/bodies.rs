//! Functions and loops, whose bodies may run many times.

use braidc_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::aliases::{Aliases, Root, Roots};
use super::operations::{shared_roots, shared_with_marked};
use super::{Consumption, Owner};
use crate::Result;
use crate::syntax::Repeat;
use crate::tree::{Function, Loop, Pattern, Shape};
use crate::types::{Marks, Type};

impl Consumption<'_> {
    /// Also gives the outer roots that `work` used, and where.
    fn in_frame<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, FxHashMap<Root, Span>)> {
        let before = self.consumed.len();
        self.frames.push(FxHashMap::default());
        let done = work(self)?;
        self.consumed.truncate(before);
        let used = self.frames.pop().unwrap_or_default();
        for (root, span) in &used {
            self.observe(&Roots::from_iter([*root]), None, *span)?;
        }
        Ok((done, used))
    }

    fn parameter(&mut self, pattern: &Pattern, consumable: &Marks) -> Aliases {
        let aliases = Aliases::of(&pattern.ty, consumable, &mut |_, is_marked| {
            self.new_roots(if is_marked { Owner::Frame } else { Owner::Caller })
        });
        self.bind(pattern, &aliases);
        aliases
    }

    /// What the function captures, and which parts of its result are fresh.
    pub(super) fn function(&mut self, function: &Function) -> Result<(Roots, Marks)> {
        let (fresh, captured) = self.in_frame(|this| {
            for param in &function.params {
                this.parameter(param, &param.marks());
            }
            let result = this.expr(&function.body)?;
            if function.params.is_empty() {
                Ok(Marks::NONE)
            } else {
                this.returned(function, &result)
            }
        })?;
        Ok((captured.into_keys().collect(), fresh))
    }

    fn returned(&self, function: &Function, result: &Aliases) -> Result<Marks> {
        let error = |root, message: &str| {
            let message = format!("{message} {}", self.describe(root));
            self.about(root, Diagnostic::new(function.body.span, message).help(["return a `copy`"]))
        };
        if let Some(root) =
            result.data().into_iter().find(|it| self.roots[*it].owner == Owner::Program)
        {
            return Err(error(root, "a function's result cannot alias the constant"));
        }
        let Some(declared) = &function.declared else {
            let shared = shared_roots(&result.components(&function.result, &Marks::NONE));
            let is_fresh = |root| self.is_own(root) && !shared.contains(root);
            return Ok(marks_where(result, &function.result, &|it| {
                it.roots().iter().all(is_fresh)
            }));
        };
        let parts = result.components(&function.result, &declared.marks);
        let mut unique = parts.iter().filter(|part| part.1).flat_map(|part| part.0.data());
        if let Some(root) = unique.find(|root| !self.is_own(*root)) {
            return Err(error(root, "the result is declared unique, but it aliases"));
        }
        match shared_with_marked(&parts) {
            Some(root) => Err(error(
                root,
                "a part of the result is declared unique, but it and another alias",
            )),
            None => Ok(declared.marks.clone()),
        }
    }

    pub(super) fn repetition(&mut self, it: &Loop) -> Result<Aliases> {
        if !matches!(it.repeat, Repeat::While) {
            self.expr(&it.control)?;
        }
        let ty = &it.state.ty;
        let ((consumed, next), used) = self.in_frame(|this| {
            let state = this.parameter(&it.state, &consumable(&it.state));
            match it.repeat.pattern() {
                Some(pattern) => drop(this.parameter(pattern, &Marks::NONE)),
                None => drop(this.expr(&it.control)?),
            }
            let next = this.expr(&it.body)?;
            Ok((this.consumed_state(it, &state, &next)?, next))
        })?;

        let first = self.expr(&it.first)?;
        self.give_away(&first, &it.first, &consumed)?;
        for (root, span) in used {
            self.observe(&Roots::from_iter([root]), None, span)?;
        }
        // The last state is the first, or what some iteration made, in which any parts may be one.
        let (depth, made) = (self.frames.len(), self.root(Owner::Frame));
        let next = next.map(&mut |root| if self.roots[root].depth > depth { made } else { root });
        let mut kept = first.join(&next).leaves().into_iter();
        Ok(Aliases::of(ty, &consumed, &mut |_, is_consumed| match kept.next() {
            Some(roots) if !is_consumed => roots.union(&Roots::from_iter([made])),
            _ => self.new_roots(Owner::Frame),
        }))
    }

    /// The parts of a loop's state that its body consumes, or that flow into those.
    fn consumed_state(&self, it: &Loop, state: &Aliases, next: &Aliases) -> Result<Marks> {
        let (ty, state_roots) = (&it.state.ty, state.roots());
        let declared = state.components(ty, &it.state.marks());
        let mut consumed: Roots =
            (declared.iter().filter(|part| part.1).flat_map(|part| part.0.data()))
                .chain(state_roots.iter().filter(|root| self.roots[*root].consumed_at.is_some()))
                .collect();
        loop {
            let marks = marks_where(state, ty, &|it| it.roots().first_shared(&consumed).is_some());
            let parts = next.components(ty, &marks);
            let needed: Roots =
                parts.iter().filter(|part| part.1).flat_map(|part| part.0.data()).collect();
            let fault = match (
                needed.iter().find(|root| !self.is_own(*root)),
                shared_with_marked(&parts),
            ) {
                (Some(root), _) => Some((root, "its next value aliases")),
                (_, Some(root)) => {
                    Some((root, "its next value and that of another part both alias"))
                }
                _ => None,
            };
            if let Some((root, fault)) = fault {
                let message = format!(
                    "the loop consumes a part of its state, but {fault} {}",
                    self.describe(root)
                );
                return Err(self.about(root, Diagnostic::new(it.body.span, message)));
            }
            let more: Roots = needed
                .iter()
                .filter(|it| state_roots.contains(*it) && !consumed.contains(*it))
                .collect();
            if more.is_empty() {
                return Ok(marks);
            }
            consumed = consumed.union(&more);
        }
    }
}

/// A loop may consume any part of its state whose type is not written without a `*`.
fn consumable(state: &Pattern) -> Marks {
    match &state.shape {
        Shape::Annotated(..) => state.marks(),
        Shape::Record(fields) => Marks::Fields(fields.iter().map(|it| consumable(&it.1)).collect()),
        _ => Marks::Whole(true),
    }
}

/// Marks each part that is not a record, and of which `test` holds.
fn marks_where(aliases: &Aliases, ty: &Type, test: &impl Fn(&Aliases) -> bool) -> Marks {
    let Type::Record(fields) = ty else { return Marks::Whole(test(aliases)) };
    let fields = fields.iter().enumerate();
    Marks::Fields(fields.map(|(at, field)| marks_where(aliases.part(at), &field.1, test)).collect())
}
