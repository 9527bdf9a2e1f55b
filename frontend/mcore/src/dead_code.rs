//! Removes the definitions that nothing needs, and the utests that need a missing external. This
//! comes before type checking, because Miking's own library has ill-typed code that is never used.

use std::collections::BTreeSet;

use braidc_source::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Declarations, Program};
use crate::syntax::{Binding, Decl, Expr, Form, VarId};

/// The intrinsics that change or read the world, or that may give a function which does.
const EFFECTFUL_INTRINSICS: &str = "print printError dprint flushStdout flushStderr readLine readFile writeFile \
    deleteFile command error exit gensym randIntU randSetSeed sleepMs modref deref tensorSetExn \
    tensorLinearSetExn tensorGetExn tensorLinearGetExn tensorIterSlice";

/// For each variable that leads to one of some chosen variables, one of those.
type Reach = FxHashMap<VarId, VarId>;

/// Adds the declaration's variables, given what a value leads to. A group takes several rounds.
fn propagate(decl: &Decl, reach: &mut Reach, leads_to: &impl Fn(&Expr, &Reach) -> Option<VarId>) {
    loop {
        let known = reach.len();
        for Binding { binder, value } in decl.bindings() {
            if !reach.contains_key(&binder.var)
                && let Some(end) = leads_to(value, reach)
            {
                reach.insert(binder.var, end);
            }
        }
        if reach.len() == known || decl.bindings().len() == 1 {
            return;
        }
    }
}

/// Gives the externals that are left. With `keeps_root`, nothing in the root file is removed.
pub fn remove(program: &mut Program, keeps_root: bool) -> BTreeSet<VarId> {
    let names = &program.names;
    let intrinsics =
        EFFECTFUL_INTRINSICS.split_whitespace().map(|name| names.prelude[&name.into()]);
    let externals = names.vars.keys().filter(|&var| {
        names.is_users_external(var) && names.external(var).is_some_and(|it| it.has_effect)
    });
    let mut sweeper = Sweeper {
        names,
        keeps_root,
        used: FxHashSet::default(),
        arities: FxHashMap::default(),
        effects: intrinsics.chain(externals).map(|var| (var, var)).collect(),
    };
    for decl in &program.decls {
        sweeper.arities.extend(
            decl.bindings().iter().map(|binding| (binding.binder.var, binding.value.arity())),
        );
        if decl.bindings().first().is_some_and(|first| !names.is_in_prelude(first.binder.name.span))
        {
            propagate(decl, &mut sweeper.effects, &mentioned_effect);
        }
    }
    sweeper.expr(&mut program.result);
    program.entry_points.iter_mut().for_each(|named| sweeper.expr(named));
    sweeper.decls(&mut program.decls, true);
    sweeper.used.into_iter().filter(|&var| names.is_users_external(var)).collect()
}

fn mentioned_effect(value: &Expr, effects: &Reach) -> Option<VarId> {
    let mut found = None;
    value.walk(&mut |expr| match &expr.form {
        Form::Block(decls, _) if decls.iter().any(|decl| matches!(decl, Decl::Utest(_))) => {
            found = Some(VarId::default())
        }
        _ => found = found.or_else(|| effects.get(&expr.var()?).copied()),
    });
    found
}

struct Sweeper<'a> {
    names: &'a Declarations,
    keeps_root: bool,
    used: FxHashSet<VarId>,
    arities: FxHashMap<VarId, usize>,
    effects: Reach,
}

impl Sweeper<'_> {
    fn expr(&mut self, expr: &mut Expr) {
        self.used.extend(expr.var());
        if let Form::Block(decls, result) = &mut expr.form {
            self.expr(result);
            self.decls(decls, false);
        } else {
            expr.for_children_mut(&mut |child| self.expr(child));
        }
    }

    fn decls(&mut self, decls: &mut Vec<Decl>, is_top: bool) {
        decls.reverse();
        decls.retain_mut(|decl| match decl {
            Decl::Let(binding) => self.keeps(binding, is_top),
            Decl::Recursive(bindings) => {
                let mut is_kept = vec![false; bindings.len()];
                let mut has_grown = true;
                while std::mem::take(&mut has_grown) {
                    for (binding, is_kept) in
                        bindings.iter_mut().zip(&mut is_kept).filter(|(_, is_kept)| !**is_kept)
                    {
                        *is_kept = self.keeps(binding, is_top);
                        has_grown |= *is_kept;
                    }
                }
                let mut is_kept = is_kept.into_iter();
                bindings.retain(|_| is_kept.next() == Some(true));
                !bindings.is_empty()
            }
            _ => {
                decl.for_exprs_mut(&mut |expr| self.expr(expr));
                true
            }
        });
        decls.reverse();
    }

    /// At the top a value is closed, so it has no effect unless it leads to one. A local value may
    /// call a parameter, which could do anything.
    fn keeps(&mut self, Binding { binder, value }: &mut Binding, is_top: bool) -> bool {
        let is_kept = self.used.contains(&binder.var)
            || is_top && self.names.is_in_prelude(binder.name.span)
            || self.keeps_root && self.names.is_in_root(binder.name.span)
            || self.runs_code(value)
                && (!is_top || mentioned_effect(value, &self.effects).is_some());
        if is_kept {
            self.expr(value);
        }
        is_kept
    }

    fn runs_code(&self, expr: &Expr) -> bool {
        let mut found = match &expr.form {
            Form::Lambda(..) => return false,
            Form::Never => true,
            Form::Block(decls, _) => decls.iter().any(|decl| matches!(decl, Decl::Utest(_))),
            Form::Apply(function, args) => {
                !function.var().is_some_and(|var| match self.names.external(var) {
                    Some(external) => {
                        external.is_pure
                            && args.len() <= external.arity
                            && self.names.is_users_external(var)
                    }
                    None => self.arities.get(&var).is_some_and(|&arity| args.len() < arity),
                })
            }
            _ => false,
        };
        expr.for_children(&mut |child| found = found || self.runs_code(child));
        found
    }
}

/// A utest that was removed, and a missing external that it leads to.
pub struct Pruned {
    pub utest: Span,
    pub external: VarId,
}

pub fn prune_utests(program: &mut Program, missing: impl Iterator<Item = VarId>) -> Vec<Pruned> {
    let mut pruner = Pruner { reach: missing.map(|var| (var, var)).collect(), pruned: Vec::new() };
    pruner.decls(&mut program.decls);
    pruner.expr(&mut program.result);
    pruner.pruned
}

struct Pruner {
    reach: Reach,
    pruned: Vec<Pruned>,
}

/// A utest inside a function does not make the function's callers need what it needs.
fn needed_outside_utests(expr: &Expr, reach: &Reach) -> Option<VarId> {
    let mut found = expr.var().and_then(|var| reach.get(&var).copied());
    let mut visit = |child: &Expr| found = found.or_else(|| needed_outside_utests(child, reach));
    match &expr.form {
        Form::Block(decls, result) => {
            let runs = decls.iter().flat_map(Decl::bindings).map(|binding| &binding.value);
            runs.chain([&**result]).for_each(visit);
        }
        _ => expr.for_children(&mut visit),
    }
    found
}

impl Pruner {
    fn expr(&mut self, expr: &mut Expr) {
        if let Form::Block(decls, result) = &mut expr.form {
            self.decls(decls);
            self.expr(result);
        } else {
            expr.for_children_mut(&mut |child| self.expr(child));
        }
    }

    fn decls(&mut self, decls: &mut Vec<Decl>) {
        decls.retain_mut(|decl| {
            propagate(decl, &mut self.reach, &needed_outside_utests);
            if let Decl::Utest(test) = decl
                && let Some(external) =
                    test.parts.iter().find_map(|part| needed_outside_utests(part, &self.reach))
            {
                self.pruned.push(Pruned { utest: test.span, external });
                return false;
            }
            decl.for_exprs_mut(&mut |expr| self.expr(expr));
            true
        });
    }
}
