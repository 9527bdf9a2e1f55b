//! Simplifies `if`.

use itertools::Itertools;

use super::Simplifier;
use crate::passes::dead_code::retain_flagged;
use crate::walk::{Substitution, VarSet};
use crate::{Atom, Block, Build, Effect, If, Op, Prim, Stmt, Switch, Type, Var};

const MOST_CHAINED: usize = 6;

impl Simplifier<'_> {
    pub(super) fn branch(&mut self, mut results: Vec<Var>, mut branch: If) {
        let condition = branch.condition;
        if let Atom::Bool(truth) = condition {
            let values = self.inline(if truth { branch.then } else { branch.otherwise }, &[]);
            return self.replace(&results, &values);
        }
        if branch.then.stops() != branch.otherwise.stops() && !(results.is_empty() && branch.rare) {
            return self.guard(&results, branch);
        }
        branch.then = self.simplify_block(branch.then, Some((condition, true)));
        branch.otherwise = self.simplify_block(branch.otherwise, Some((condition, false)));

        // A result that neither side computes needs no branch.
        let (then_vars, other_vars) = (own_vars(&branch.then), own_vars(&branch.otherwise));
        // A branch over objects or with effects will stay a jump, which sets constants for free.
        let mut stmts = branch.then.stmts.iter().chain(&branch.otherwise.stmts);
        let stays = results.iter().any(|&result| self.ty(result.into()) == Type::Any)
            || results.len() > 1
                && stmts.any(|it| self.builder.effect(&it.op) == Effect::Effectful);
        let mut kept = Vec::new();
        for (at, &result) in results.iter().enumerate() {
            let (a, b) = (branch.then.results[at], branch.otherwise.results[at]);
            let ty = self.ty(a);
            let ready = !a.is_in(&then_vars) && !b.is_in(&other_vars);
            // Selecting would move work from a rare path onto the usual one.
            let selects =
                matches!(ty, Type::Scalar(_)) && (!branch.rare || branch.then.stmts.is_empty());
            let lifted = ready && (a == b || selects && !stays);
            if lifted {
                let value = self.simplified_prim(Prim::Select, &[condition, a, b], ty);
                self.replace(&[result], &[value]);
            }
            kept.push(!lifted);
        }
        retain_flagged(&mut results, 0, &kept);
        retain_flagged(&mut branch.then.results, 0, &kept);
        retain_flagged(&mut branch.otherwise.results, 0, &kept);
        if branch.then.stops() {
            self.push(Stmt { results, op: Op::If(Box::new(branch)) });
            return self.assume(condition, false);
        }
        if let Some(stmt) = self.merge_with_previous(Stmt { results, op: Op::If(Box::new(branch)) })
        {
            self.share(stmt);
        }
    }

    /// A branch with one side that stops becomes a rare branch with only that side. The other side
    /// follows it, so what that learns and computes serves the rest of the block.
    fn guard(&mut self, results: &[Var], If { mut condition, mut then, mut otherwise, .. }: If) {
        if otherwise.stops() {
            std::mem::swap(&mut then, &mut otherwise);
            condition = self.simplified_prim(Prim::Not, &[condition], Type::BOOL);
        }
        then.results.clear();
        self.branch(vec![], If { condition, rare: true, then, otherwise: Block::default() });
        let values = self.inline(otherwise, &[]);
        self.replace(results, &values);
    }

    pub(super) fn switch_on(&mut self, mut results: Vec<Var>, mut switch: Switch) {
        if let Atom::Int(subject) = switch.subject {
            let taken =
                switch.keys.iter().position(|&key| key == subject).unwrap_or(switch.keys.len());
            let values = self.inline(switch.branches.swap_remove(taken), &[]);
            return self.replace(&results, &values);
        }
        // SIMD lanes can take a chain of tests, and not a jump.
        let gives_scalars = self.builder.types_of(&results).iter().all(|ty| ty.scalar().is_some());
        if gives_scalars
            && (1..=MOST_CHAINED).contains(&switch.keys.len())
            && switch
                .branches
                .iter()
                .all(|side| self.builder.block_effect(side) < Effect::Effectful)
        {
            let (key, then) = (switch.keys.remove(0), switch.branches.remove(0));
            let condition =
                self.simplified_prim(Prim::Equal, &[switch.subject, Atom::Int(key)], Type::BOOL);
            let types = self.builder.types_of(&results);
            let otherwise = match switch.keys.is_empty() {
                true => switch.branches.remove(0),
                false => self
                    .builder
                    .block(&[], |builder, _| builder.emit(Op::Switch(Box::new(switch)), types)),
            };
            return self.branch(results, If { condition, rare: false, then, otherwise });
        }
        for side in &mut switch.branches {
            *side = self.simplify_block(std::mem::take(side), None);
        }
        let mut kept = Vec::new();
        for (at, &result) in results.iter().enumerate() {
            let common = switch.branches.iter().map(|side| side.results[at]).all_equal_value();
            common.iter().for_each(|&value| self.replace(&[result], &[value]));
            kept.push(common.is_err());
        }
        retain_flagged(&mut results, 0, &kept);
        switch.branches.iter_mut().for_each(|side| retain_flagged(&mut side.results, 0, &kept));
        self.share(Stmt { results, op: Op::Switch(Box::new(switch)) });
    }

    /// Continues the previous statement if it branches on the same condition. Otherwise gives the
    /// statement back.
    fn merge_with_previous(&mut self, stmt: Stmt) -> Option<Stmt> {
        let (Some(Stmt { results, op: Op::If(first) }), Op::If(second)) =
            (self.builder.current().last_mut(), &stmt.op)
        else {
            return Some(stmt);
        };
        if first.condition != second.condition {
            return Some(stmt);
        }
        let Op::If(second) = stmt.op else { unreachable!("matched above") };
        for (side, mut rest) in
            [(&mut first.then, second.then), (&mut first.otherwise, second.otherwise)]
        {
            let forwarded: Substitution =
                results.iter().copied().zip(side.results.clone()).collect();
            rest.substitute(&forwarded);
            side.stmts.extend(rest.stmts);
            side.results.extend(rest.results);
        }
        first.rare &= second.rare;
        results.extend(stmt.results);
        self.changed = true;
        None
    }
}

fn own_vars(block: &Block) -> VarSet {
    block.stmts.iter().flat_map(|stmt| stmt.results.iter().copied()).collect()
}
