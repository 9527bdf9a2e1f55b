//! Traversals, and the analyses that need nothing more.

use indexmap::IndexSet;
use itertools::Either;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{Atom, Block, FunctionId, Object, Op, Output, Prim, Program, Stmt, Var};

pub type VarSet = FxHashSet<Var>;
pub type OrderedVars = IndexSet<Var, FxBuildHasher>;
pub(crate) type Substitution = FxHashMap<Var, Atom>;

/// Defines a pair of traversals once, for shared and for mutable references.
macro_rules! traversals {
    ($blocks:ident, $operands:ident, $monoid:ident $(, $mut:tt)?) => {
        /// The blocks directly inside.
        pub fn $blocks(&$($mut)? self) -> impl Iterator<Item = &$($mut)? Block> {
            let blocks = match self {
                Op::Prim(..) => [None, None],
                Op::If(branch) => [Some(&$($mut)? branch.then), Some(&$($mut)? branch.otherwise)],
                Op::While(repeat) => [Some(&$($mut)? repeat.body), None],
                Op::Lambda(body) | Op::Stream(body) => [Some(&$($mut)? **body), None],
                Op::Switch(switch) => {
                    return Either::Right(Either::Left((&$($mut)? switch.branches).into_iter()));
                }
                Op::For(each) => {
                    let monoids = (&$($mut)? each.outputs).into_iter().filter_map(Output::$monoid);
                    let combines = monoids.map(|monoid| &$($mut)? monoid.combine);
                    let blocks = std::iter::once(&$($mut)? each.body).chain(combines);
                    return Either::Right(Either::Right(blocks));
                }
            };
            Either::Left(blocks.into_iter().flatten())
        }

        /// Visits the operands that are not inside a block.
        pub fn $operands(&$($mut)? self, mut visit: impl FnMut(&$($mut)? Atom)) {
            match self {
                Op::Prim(_, args) => args.into_iter().for_each(visit),
                Op::If(branch) => visit(&$($mut)? branch.condition),
                Op::Switch(switch) => visit(&$($mut)? switch.subject),
                Op::While(repeat) => (&$($mut)? repeat.state).into_iter().for_each(visit),
                Op::Lambda(_) | Op::Stream(_) => {}
                Op::For(each) => {
                    visit(&$($mut)? each.count);
                    (&$($mut)? each.state).into_iter().for_each(&mut visit);
                    for output in &$($mut)? each.outputs {
                        if let Output::Histogram { bins, .. } | Output::Concat { width: bins } = output {
                            visit(bins);
                        }
                        if let Some(monoid) = output.$monoid() {
                            (&$($mut)? monoid.neutral).into_iter().for_each(&mut visit);
                        }
                    }
                }
            }
        }
    };
}

impl Op {
    traversals!(blocks, for_operands, monoid);
    traversals!(blocks_mut, for_operands_mut, monoid_mut, mut);

    /// Visits every use of a variable, at any depth.
    pub fn for_uses(&self, visit: &mut impl FnMut(Var)) {
        self.for_operands(|atom| atom.var().into_iter().for_each(&mut *visit));
        self.blocks().for_each(|block| block.for_uses(visit));
    }

    pub(crate) fn uses_any(&self, vars: &VarSet) -> bool {
        let mut found = false;
        self.for_uses(&mut |var| found |= vars.contains(&var));
        found
    }

    pub(crate) fn substitute(&mut self, substitution: &Substitution) {
        self.for_operands_mut(|atom| *atom = atom.substituted(substitution));
        self.blocks_mut().for_each(|block| block.substitute(substitution));
    }

    /// The number of statements, this one included.
    pub(crate) fn size(&self) -> usize {
        1 + self.blocks().map(Block::size).sum::<usize>()
    }
}

impl Atom {
    pub(crate) fn substituted(self, substitution: &Substitution) -> Atom {
        self.var().and_then(|var| substitution.get(&var)).copied().unwrap_or(self)
    }

    pub(crate) fn is_in(self, vars: &VarSet) -> bool {
        self.var().is_some_and(|var| vars.contains(&var))
    }
}

impl Block {
    pub fn for_uses(&self, visit: &mut impl FnMut(Var)) {
        self.stmts.iter().for_each(|stmt| stmt.op.for_uses(visit));
        self.results.iter().filter_map(|atom| atom.var()).for_each(visit);
    }

    /// Visits every statement, at any depth, before those inside it.
    pub fn for_stmts<'a>(&'a self, visit: &mut impl FnMut(&'a Stmt)) {
        for stmt in &self.stmts {
            visit(stmt);
            stmt.op.blocks().for_each(|block| block.for_stmts(visit));
        }
    }

    /// Visits each mention of a function.
    pub fn for_functions(&self, visit: &mut impl FnMut(FunctionId)) {
        self.for_stmts(&mut |stmt| {
            if let Op::Prim(Prim::Call(function) | Prim::Object(Object::Closure(function)), _) =
                stmt.op
            {
                visit(function);
            }
        });
    }

    /// Whether control never reaches its end.
    pub(crate) fn stops(&self) -> bool {
        self.stmts.iter().any(|stmt| matches!(stmt.op, Op::Prim(Prim::Unreachable, _)))
    }

    pub fn any_stmt(&self, test: &impl Fn(&Stmt) -> bool) -> bool {
        let holds = |stmt: &Stmt| test(stmt) || stmt.op.blocks().any(|block| block.any_stmt(test));
        self.stmts.iter().any(holds)
    }

    pub(crate) fn size(&self) -> usize {
        self.stmts.iter().map(|stmt| stmt.op.size()).sum()
    }

    /// The variables that are bound inside, parameters included.
    pub(crate) fn bound_vars(&self) -> VarSet {
        let mut bound: VarSet = self.params.iter().copied().collect();
        self.for_stmts(&mut |stmt| {
            bound.extend(&stmt.results);
            stmt.op.blocks().for_each(|block| bound.extend(&block.params));
        });
        bound
    }

    pub fn free_vars(&self) -> OrderedVars {
        let bound = self.bound_vars();
        let mut free = OrderedVars::default();
        self.for_uses(&mut |var| free.extend(Some(var).filter(|var| !bound.contains(var))));
        free
    }

    pub fn use_counts(&self) -> FxHashMap<Var, usize> {
        let mut counts = FxHashMap::default();
        self.for_uses(&mut |var| *counts.entry(var).or_default() += 1);
        counts
    }

    pub(crate) fn substitute(&mut self, substitution: &Substitution) {
        self.stmts.iter_mut().for_each(|stmt| stmt.op.substitute(substitution));
        self.results.iter_mut().for_each(|atom| *atom = atom.substituted(substitution));
    }
}

impl Program {
    /// The entries and all that they can call, callees first unless they are recursive.
    pub fn reachable_functions(&self) -> Vec<FunctionId> {
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        self.entries.iter().for_each(|&entry| self.add_reachable(entry, &mut seen, &mut found));
        found
    }

    fn add_reachable(
        &self,
        function: FunctionId,
        seen: &mut FxHashSet<FunctionId>,
        found: &mut Vec<FunctionId>,
    ) {
        if seen.insert(function) {
            self.functions[function]
                .body
                .for_functions(&mut |callee| self.add_reachable(callee, seen, found));
            found.push(function);
        }
    }

    /// A copy that binds new variables.
    pub(crate) fn copy_block(&mut self, block: &Block) -> Block {
        let mut copy = block.clone();
        self.rebind_block(&mut copy, &mut Substitution::default());
        copy
    }

    /// A copy that binds new variables, and adds the renaming to `renamed`.
    pub(crate) fn copy_stmt(&mut self, stmt: &Stmt, renamed: &mut Substitution) -> Stmt {
        let mut copy = stmt.clone();
        self.rebind_stmt(&mut copy, renamed);
        copy
    }

    fn rebind_block(&mut self, block: &mut Block, renamed: &mut Substitution) {
        self.rebind_vars(&mut block.params, renamed);
        block.stmts.iter_mut().for_each(|stmt| self.rebind_stmt(stmt, renamed));
        block.results.iter_mut().for_each(|atom| *atom = atom.substituted(renamed));
    }

    fn rebind_stmt(&mut self, stmt: &mut Stmt, renamed: &mut Substitution) {
        stmt.op.for_operands_mut(|atom| *atom = atom.substituted(renamed));
        stmt.op.blocks_mut().for_each(|block| self.rebind_block(block, renamed));
        self.rebind_vars(&mut stmt.results, renamed);
    }

    pub(crate) fn rebind_vars(&mut self, vars: &mut [Var], renamed: &mut Substitution) {
        for var in vars {
            let new = self.vars.push(self.vars[*var].clone());
            renamed.insert(std::mem::replace(var, new), new.into());
        }
    }
}
