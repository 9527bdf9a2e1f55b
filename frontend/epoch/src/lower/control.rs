//! Statements. Each branch and loop gives the next values of the variables that it changes.

use std::collections::BTreeMap;

use braidc_ir::{Atom, Block, Build, If};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Lowering;
use super::memory::Address;
use super::places::Place;
use crate::typed::{Expr, Stmt, VarId};

/// In the order of a function's results, so that a call in a branch can be a tail call.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Key {
    /// Its value, or its block if it lives in memory.
    Variable(VarId),
    /// Whether no `return()` has been met.
    IsRunning,
}

const RUNNING: Atom = Atom::Bool(true);

/// The variables of the function that is being written.
pub(super) struct Locals {
    values: FxHashMap<Key, Atom>,
    /// Each change, with what it replaced.
    history: Vec<(Key, Option<Atom>)>,
    /// The `ref` parameters that came as addresses.
    pub addresses: FxHashMap<VarId, Address>,
}

/// One way through a branch, and the variables that it leaves changed.
struct Side {
    block: Block,
    changes: BTreeMap<Key, Atom>,
}

impl Default for Locals {
    fn default() -> Locals {
        let values = FxHashMap::from_iter([(Key::IsRunning, RUNNING)]);
        Locals { values, history: vec![], addresses: FxHashMap::default() }
    }
}

impl Locals {
    pub fn get(&self, var: VarId) -> Atom {
        self.values[&Key::Variable(var)]
    }

    fn set(&mut self, key: Key, value: Atom) {
        self.history.push((key, self.values.insert(key, value)));
    }

    fn is_running(&self) -> Atom {
        self.values[&Key::IsRunning]
    }

    /// Undoes the changes from this one on, and gives the values that they led to.
    fn rewind(&mut self, mark: usize) -> BTreeMap<Key, Atom> {
        let mut reached = BTreeMap::new();
        for (key, old) in self.history.drain(mark..).rev() {
            let new = match old {
                Some(old) => self.values.insert(key, old),
                None => self.values.remove(&key),
            };
            reached.entry(key).or_insert(new.expect("it was set"));
        }
        reached
    }
}

impl Lowering<'_> {
    fn lives_in_memory(&self, var: VarId) -> bool {
        let variable = &self.program.vars[var];
        let layout = self.layout(variable.ty);
        variable.escapes
            || variable.is_lent && layout.is_deep()
            || variable.is_partly_assigned && layout.is_bulky
    }

    pub(super) fn local(&self, var: VarId) -> Place {
        match self.locals.addresses.get(&var) {
            Some(&at) => Place::Memory(at),
            None if self.lives_in_memory(var) => Place::Memory(Address::of(self.locals.get(var))),
            None => Place::Local(var, vec![]),
        }
    }

    pub(super) fn set_local(&mut self, var: VarId, value: Atom) {
        self.builder.suggest_name(value, self.program.vars[var].name.as_str());
        self.locals.set(Key::Variable(var), value);
    }

    pub(super) fn declare(&mut self, var: VarId, mut value: Atom) {
        if self.lives_in_memory(var) {
            value = self.spilled(value, self.program.vars[var].ty).block;
        }
        self.set_local(var, value);
    }

    /// Writes a block, and leaves the variables as they were before it.
    fn side(&mut self, fill: impl FnOnce(&mut Self) -> Vec<Atom>) -> Side {
        let mark = self.locals.history.len();
        let block = self.block(&[], |this, _| fill(this));
        Side { block, changes: self.locals.rewind(mark) }
    }

    /// Gives the values that `fill` leaves in the variables, and then its results. The variables keep
    /// the values that they had.
    pub(super) fn with_changes(
        &mut self,
        vars: &[VarId],
        fill: impl FnOnce(&mut Self) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let mark = self.locals.history.len();
        let results = fill(self);
        let values = vars.iter().map(|&var| self.locals.get(var)).chain(results).collect();
        self.locals.rewind(mark);
        values
    }

    /// With `exports`, what the first side declares outlives it.
    fn branch(&mut self, condition: Atom, mut sides: [Side; 2], exports: bool) {
        let changed = sides[0]
            .changes
            .iter()
            .merge_by(&sides[1].changes, |a, b| a.0 <= b.0)
            .dedup_by(|a, b| a.0 == b.0);
        let changed = changed.filter(|(key, _)| exports || self.locals.values.contains_key(key));
        let changed = changed.map(|(&key, &value)| (key, value)).collect_vec();
        for Side { block, changes } in &mut sides {
            let (stmts, results) = self.capture(|this| {
                let value = |(key, example): &(Key, Atom)| {
                    let known = changes.get(key).or(this.locals.values.get(key)).copied();
                    known.unwrap_or_else(|| this.placeholder(this.builder.type_of(*example)))
                };
                changed.iter().map(value).collect()
            });
            block.stmts.extend(stmts);
            block.results = results;
        }
        let [then, otherwise] = sides.map(|side| side.block);
        let values = self.emit_if(If { condition, rare: false, then, otherwise });
        self.set_all(changed.into_iter().map(|(key, _)| key), &values);
    }

    fn set_all(&mut self, keys: impl IntoIterator<Item = Key>, values: &[Atom]) {
        for (key, &value) in keys.into_iter().zip(values) {
            match key {
                Key::Variable(var) => self.set_local(var, value),
                Key::IsRunning => self.locals.set(key, value),
            }
        }
    }

    /// After a statement that may return, those up to the next such one run behind a test.
    pub(super) fn statements(&mut self, stmts: &[Stmt]) {
        let mut rest = stmts.iter();
        let mut run = |this: &mut Self| {
            while this.locals.is_running() == RUNNING
                && let Some(stmt) = rest.next()
            {
                this.statement(stmt);
            }
            rest.len() > 0
        };
        let mut has_more = run(self);
        while has_more && self.locals.is_running() != Atom::Bool(false) {
            let then = self.side(|this| {
                this.locals.set(Key::IsRunning, RUNNING);
                has_more = run(this);
                vec![]
            });
            let otherwise = self.side(|_| vec![]);
            self.branch(self.locals.is_running(), [then, otherwise], true);
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Declare(var, value) => {
                let value = self.value(value);
                self.declare(*var, value);
            }
            Stmt::Evaluate(action) => _ = self.value(action),
            Stmt::If(condition, then, otherwise) => {
                let condition = self.value(condition);
                let sides = [then, otherwise].map(|stmts| {
                    self.side(|this| {
                        this.statements(stmts);
                        vec![]
                    })
                });
                self.branch(condition, sides, false);
            }
            Stmt::Loop { condition, body, tests_first, changes } => {
                let changed = self.program.changes[changes.clone()].iter().copied();
                let state = changed.filter(|&var| {
                    self.locals.values.contains_key(&Key::Variable(var))
                        && !self.lives_in_memory(var)
                });
                let state = state.sorted().dedup().map(Key::Variable).collect_vec();
                self.repetition(condition, body, *tests_first, state);
            }
            Stmt::Return => self.locals.set(Key::IsRunning, Atom::Bool(false)),
        }
    }

    fn repetition(
        &mut self,
        condition: &Expr,
        body: &[Stmt],
        tests_first: bool,
        mut state: Vec<Key>,
    ) {
        state.push(Key::IsRunning);
        let current = |this: &Self, again: Atom| {
            [again].into_iter().chain(state.iter().map(|key| this.locals.values[key])).collect_vec()
        };
        let (first, mark, mut may_return) =
            (current(self, RUNNING), self.locals.history.len(), false);
        let last = self.repeat(&first[1..], |this, values| {
            this.set_all(state.iter().copied(), &values[..values.len() - 1]);
            let mut run = |this: &mut Self| {
                this.statements(body);
                may_return = this.locals.is_running() != RUNNING;
                this.locals.is_running()
            };
            let goes_on = if tests_first { this.value(condition) } else { run(this) };
            let ended = current(this, Atom::Bool(false));
            let rest = |this: &mut Self| {
                let again = if tests_first { run(this) } else { this.value(condition) };
                current(this, again)
            };
            this.if_else(goes_on, rest, |_| ended)
        });
        self.locals.rewind(mark);
        self.set_all(state.iter().copied(), &last[..last.len() - usize::from(!may_return)]);
    }
}
