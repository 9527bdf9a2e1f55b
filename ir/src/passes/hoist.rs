//! Moves work that is the same on every iteration out of loops, the sampling loop included.
//!
//! What may fail, or relies on a check, goes behind the conditions under which it would have run.
//! Under a condition that varies, only what is harmless to run in vain moves.

use rustc_hash::FxHashMap;

use super::tabulate;
use crate::walk::{Substitution, VarSet};
use crate::{
    Atom, Block, Build, Builder, Effect, Memory, Object, Op, Output, Prim, Stmt, Var, While, atoms,
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// The code would certainly have run, so anything without an effect may move.
    Certain,
    /// Only what is harmless to run in vain may move.
    Speculative,
}

pub(super) fn run(builder: &mut Builder, mut body: Block, reach: Reach) -> Block {
    Hoister { builder, reach, lengths: FxHashMap::default(), sizes: VarSet::default() }
        .visit(&mut body);
    body
}

struct Hoister<'a> {
    builder: &'a mut Builder,
    reach: Reach,
    lengths: FxHashMap<Var, Atom>,
    /// The variables that are the length of some array.
    sizes: VarSet,
}

impl Build for Hoister<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Hoister<'_> {
    fn visit(&mut self, block: &mut Block) {
        let stmts = std::mem::take(&mut block.stmts);
        (block.stmts, ()) = self.capture(|this| stmts.into_iter().for_each(|stmt| this.stmt(stmt)));
    }

    fn stmt(&mut self, mut stmt: Stmt) {
        stmt.op.blocks_mut().for_each(|block| self.visit(block));
        match &mut stmt.op {
            Op::For(each) => {
                let hoisted = self.extract_from_loop(&mut each.body, self.reach);
                let count = each.count;
                self.place(hoisted, |this| match count {
                    Atom::Int(count) => Atom::Bool(count > 0),
                    _ => this.prim(Prim::Less, &[Atom::Int(0), count]),
                });
            }
            Op::While(repeat) => {
                self.hoist_unguarded(&mut repeat.body, self.reach);
                self.hoist_past_exit(repeat);
            }
            Op::Stream(body) => self.hoist_unguarded(body, self.reach),
            Op::Lambda(body) => self.hoist_unguarded(body, Reach::Speculative),
            Op::Prim(..) | Op::If(_) | Op::Switch(_) => {}
        }
        self.note_lengths(&stmt);
        self.push(stmt);
    }

    fn note_lengths(&mut self, stmt: &Stmt) {
        let mut note = |array: Var, length: Atom| {
            self.lengths.insert(array, length);
            self.sizes.extend(length.var());
        };
        if let Some((Prim::Length, &[Atom::Var(array)])) = stmt.as_prim() {
            note(array, stmt.results[0].into());
        } else if let Some((Prim::Array, elements)) = stmt.as_prim() {
            note(stmt.results[0], Atom::Int(elements.len() as i64));
        } else if let Some(each) = stmt.as_for() {
            let collected = each
                .channels(&stmt.results)
                .filter(|(output, ..)| matches!(output, Output::Collect));
            collected.for_each(|(.., results)| note(results[0], each.count));
        }
    }

    fn hoist_unguarded(&mut self, body: &mut Block, reach: Reach) {
        let hoisted = self.extract_from_loop(body, reach);
        self.builder.current().extend(hoisted);
    }

    /// For a loop that starts by testing whether to end. The rest of its body runs only if it does
    /// in the first iteration.
    fn hoist_past_exit(&mut self, repeat: &mut While) {
        let (mut varying, body) = (repeat.body.bound_vars(), &mut repeat.body);
        let Some((Stmt { results, op: Op::If(branch) }, test)) = body.stmts.split_last_mut() else {
            return;
        };
        let Some(again) = results.iter().position(|&result| body.results[0] == result.into())
        else {
            return;
        };
        let ends = |side: &Block| side.results[again] == Atom::Bool(false);
        let is_simple = |stmt: &Stmt| {
            stmt.as_prim().is_some() && self.builder.effect(&stmt.op) <= Effect::Guarded
        };
        let ends_if = ends(&branch.then);
        if self.reach != Reach::Certain
            || ends_if == ends(&branch.otherwise)
            || !test.iter().all(is_simple)
        {
            return;
        }
        let rest = if ends_if { &mut branch.otherwise } else { &mut branch.then };
        rest.bound_vars().iter().for_each(|var| _ = varying.remove(var));
        let (hoisted, ()) = self.capture(|this| this.extract(rest, &mut varying, Reach::Certain));
        let first = Block {
            params: body.params.clone(),
            stmts: test.to_vec(),
            results: vec![branch.condition],
        };
        self.place(hoisted, |this| {
            let holds = this.splice_copy(&first, &repeat.state)[0];
            if ends_if { this.prim(Prim::Not, &[holds]) } else { holds }
        });
    }

    fn extract_from_loop(&mut self, body: &mut Block, reach: Reach) -> Vec<Stmt> {
        let mut varying = body.params.iter().copied().collect();
        self.capture(|this| this.extract(body, &mut varying, reach)).0
    }

    /// Moves the statements that use nothing `varying` from the block to the current one.
    fn extract(&mut self, block: &mut Block, varying: &mut VarSet, mut reach: Reach) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            let effect = self.builder.effect(&stmt.op);
            let may_move = match reach {
                Reach::Certain => effect < Effect::Effectful,
                Reach::Speculative => self.is_harmless(&stmt),
            };
            if may_move && !stmt.op.uses_any(varying) {
                self.push(stmt);
                continue;
            }
            if effect == Effect::Effectful && !self.only_reads(&stmt) {
                reach = Reach::Speculative;
            }
            // A table no longer than an existing array cannot be what exhausts memory.
            if let Op::For(each) = &mut stmt.op
                && reach == Reach::Certain
                && each.count.is_in(&self.sizes)
                && !each.count.is_in(varying)
            {
                tabulate::run(self.builder, each, varying);
            }
            if let Op::If(branch) = &mut stmt.op {
                let condition = branch.condition;
                let reach = if condition.is_in(varying) { Reach::Speculative } else { reach };
                if !branch.rare {
                    let (hoisted, ()) =
                        self.capture(|this| this.extract(&mut branch.then, varying, reach));
                    self.place(hoisted, |_| condition);
                }
                let (hoisted, ()) =
                    self.capture(|this| this.extract(&mut branch.otherwise, varying, reach));
                self.place(hoisted, |this| this.prim(Prim::Not, &[condition]));
            }
            varying.extend(&stmt.results);
            block.stmts.push(stmt);
        }
    }

    /// Adds hoisted statements, the harmful ones behind a condition.
    fn place(&mut self, hoisted: Vec<Stmt>, condition: impl FnOnce(&mut Self) -> Atom) {
        let (mut guarded, mut exported) = (Vec::new(), VarSet::default());
        for stmt in hoisted {
            if self.is_harmless(&stmt) && !stmt.op.uses_any(&exported) {
                self.push(stmt);
            } else {
                exported.extend(&stmt.results);
                guarded.push(stmt);
            }
        }
        if guarded.is_empty() {
            return;
        }
        let condition = condition(self);
        if condition == Atom::Bool(true) {
            return self.builder.current().extend(guarded);
        }
        let results: Vec<Var> = guarded.iter().flat_map(|stmt| stmt.results.clone()).collect();
        self.when(condition, |this| {
            let mut renamed = Substitution::default();
            for stmt in &guarded {
                let copy = this.builder.copy_stmt(stmt, &mut renamed);
                this.push(copy);
            }
            atoms(&results).iter().map(|result| result.substituted(&renamed)).collect()
        });
        // The loop still uses the old names.
        self.builder.current().last_mut().expect("`when` adds a branch").results = results;
    }

    /// Whether nobody could tell that a failure came before it and not after.
    fn only_reads(&self, stmt: &Stmt) -> bool {
        match &stmt.op {
            op if self.builder.effect(op) < Effect::Effectful => true,
            Op::Prim(Prim::Foreign(foreign), _) => self.builder.foreigns[*foreign].is_thread_safe,
            Op::Prim(prim, _) => {
                matches!(prim, Prim::Memory(Memory::Load) | Prim::Object(Object::Load(_)))
            }
            op => {
                op.is_branch()
                    && op.blocks().flat_map(|side| &side.stmts).all(|inner| self.only_reads(inner))
            }
        }
    }

    /// Whether it is pure, or a pure walk over arrays that already exist.
    fn is_harmless(&self, stmt: &Stmt) -> bool {
        let is_pure = |stmt: &Stmt| self.builder.effect(&stmt.op) == Effect::Pure;
        let Some(each) = stmt.as_for() else { return is_pure(stmt) };
        let reads_in_step = |stmt: &Stmt| match stmt.as_prim() {
            Some((Prim::Index, &[Atom::Var(array), index])) => {
                index == each.index().into() && self.lengths.get(&array) == Some(&each.count)
            }
            _ => false,
        };
        let mut stmts = stmt.op.blocks().flat_map(|block| &block.stmts);
        (each.count.is_in(&self.sizes) || matches!(each.count, Atom::Int(0..=4096)))
            && !each.outputs.iter().any(|output| output.is_histogram())
            && stmts.all(|stmt| is_pure(stmt) || reads_in_step(stmt))
    }
}
