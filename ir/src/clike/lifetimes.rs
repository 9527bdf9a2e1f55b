//! Where in a function each reference is used, directly or through what borrows from it.
//!
//! Places are numbered in the order of the text: one where a block opens, one for each statement,
//! and one for the block's results.

use rustc_hash::FxHashMap;

use super::ownership::Ownership;
use crate::{Atom, Block, Op, Stmt, Var, VarSet};

/// An operand, and whether its user takes over a reference to it.
pub(super) type Operand = (Var, bool);

/// What a block knows of a reference that it owns.
pub(super) struct Holding {
    pub var: Var,
    /// The last place in the block that uses it, or 0.
    pub last_use: usize,
    /// The same, with the uses of its borrowers.
    pub last_need: usize,
    /// The places that consume a borrower.
    pub takings: Vec<usize>,
}

#[derive(Default)]
pub(super) struct Lifetimes {
    /// For each place, the last one of its statement or block.
    pub ends: Vec<usize>,
    uses: FxHashMap<Var, Vec<(usize, bool)>>,
    borrowers: FxHashMap<Var, Vec<Var>>,
    /// The borrowers that have a reference of their own by now.
    pub detached: VarSet,
}

fn flagged(atoms: &[Atom], is_consumed: impl Fn(usize) -> bool) -> Vec<Operand> {
    atoms.iter().enumerate().filter_map(|(at, atom)| Some((atom.var()?, is_consumed(at)))).collect()
}

/// `bounces` has the results of the calls that consume their closure.
pub(super) fn operands(stmt: &Stmt, ownership: &Ownership, bounces: &VarSet) -> Vec<Operand> {
    let state = |first: &[Atom]| flagged(first, |at| ownership.is_owned(stmt.results[at]));
    match &stmt.op {
        Op::Prim(prim, args) => {
            let bounces = stmt.results.first().is_some_and(|result| bounces.contains(result));
            flagged(args, |at| bounces || ownership.consumes(*prim, at))
        }
        Op::For(each) => state(&each.state),
        Op::While(repeat) => state(&repeat.state),
        _ => vec![],
    }
}

/// `targets` are the variables that the last results go to. Without them, all are returned.
pub(super) fn results(
    block: &Block,
    targets: Option<&[Var]>,
    ownership: &Ownership,
) -> Vec<Operand> {
    let Some(targets) = targets else { return flagged(&block.results, |_| true) };
    let own = &block.results[block.results.len().saturating_sub(targets.len())..];
    flagged(own, |at| ownership.is_owned(targets[at]))
}

impl Lifetimes {
    pub fn of(body: &Block, ownership: &Ownership, bounces: &VarSet) -> Lifetimes {
        let mut found = Lifetimes::default();
        found.define(&body.params, ownership);
        found.block(body, None, ownership, bounces);
        found
    }

    fn define(&mut self, vars: &[Var], ownership: &Ownership) {
        for &var in vars {
            ownership
                .lenders(var)
                .iter()
                .for_each(|&lender| self.borrowers.entry(lender).or_default().push(var));
        }
    }

    fn place(&mut self, operands: Vec<Operand>) -> usize {
        let place = self.ends.len();
        self.ends.push(place);
        operands
            .into_iter()
            .for_each(|(var, consumes)| self.uses.entry(var).or_default().push((place, consumes)));
        place
    }

    fn block(
        &mut self,
        block: &Block,
        targets: Option<&[Var]>,
        ownership: &Ownership,
        bounces: &VarSet,
    ) {
        let opening = self.place(vec![]);
        for stmt in &block.stmts {
            let place = self.place(operands(stmt, ownership, bounces));
            stmt.op
                .blocks()
                .for_each(|inner| self.block(inner, Some(&stmt.results), ownership, bounces));
            self.ends[place] = self.ends.len() - 1;
            self.define(&stmt.results, ownership);
        }
        self.ends[opening] = self.place(results(block, targets, ownership));
    }

    fn uses_between(&self, var: Var, from: usize, to: usize) -> &[(usize, bool)] {
        let uses = self.uses.get(&var).map_or(&[][..], Vec::as_slice);
        &uses[uses.partition_point(|it| it.0 < from)..uses.partition_point(|it| it.0 <= to)]
    }

    pub fn borrowers(&self, var: Var) -> impl Iterator<Item = Var> {
        self.borrowers
            .get(&var)
            .into_iter()
            .flatten()
            .copied()
            .filter(|it| !self.detached.contains(it))
    }

    /// Of the places `from..=to`.
    pub fn holding(&self, var: Var, from: usize, to: usize) -> Holding {
        let last_use = self.uses_between(var, from, to).last().map_or(0, |it| it.0);
        let mut holding = Holding { var, last_use, last_need: last_use, takings: vec![] };
        let (mut pending, mut seen) = (Vec::from_iter(self.borrowers(var)), VarSet::default());
        while let Some(borrower) = pending.pop() {
            if seen.insert(borrower) {
                let uses = self.uses_between(borrower, from, to);
                holding.last_need = holding.last_need.max(uses.last().map_or(0, |it| it.0));
                holding.takings.extend(uses.iter().filter(|it| it.1).map(|it| it.0));
                pending.extend(self.borrowers(borrower));
            }
        }
        holding
    }
}
