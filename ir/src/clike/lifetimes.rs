//! Who owns each array and closure of a block, and when it is last needed.
//!
//! A block owns what its statements create, and a loop's body owns its state. Everything else is
//! borrowed: parameters, variables of outer blocks, elements, slices and constants. Counts change
//! only where a borrowed value is kept, so reading arrays in an inner loop never touches one.

use rustc_hash::FxHashMap;

use crate::walk::VarSet;
use crate::{Block, Prim, Program, Stmt, Var};

/// Whether the statement's results refer to memory that something else keeps alive.
pub(super) fn borrows(stmt: &Stmt) -> bool {
    match stmt.as_prim() {
        Some((Prim::Index | Prim::Slice | Prim::Placeholder, _)) => true,
        Some((Prim::Array, elements)) => elements.iter().all(|element| element.is_constant()),
        _ => false,
    }
}

/// For each statement, the owned variables to release after it. One more entry, last, holds those
/// that the block's results need.
pub(super) fn releases(
    program: &Program,
    block: &Block,
    owned_params: &[Var],
    deferred: &VarSet,
) -> Vec<Vec<Var>> {
    let is_managed = |var: &&Var| program.vars[**var].ty.is_managed();
    let mut releases = vec![Vec::new(); block.stmts.len() + 1];
    let created = block.stmts.iter().enumerate().filter(|(_, stmt)| !borrows(stmt));
    let created = created
        .flat_map(|(at, stmt)| stmt.results.iter().filter(is_managed).map(move |var| (at, *var)));
    let owned: Vec<(usize, Var)> =
        owned_params.iter().filter(is_managed).map(|&var| (0, var)).chain(created).collect();
    if owned.is_empty() {
        return releases;
    }
    let mut last_use: FxHashMap<Var, usize> =
        block.results.iter().filter_map(|atom| Some((atom.var()?, block.stmts.len()))).collect();
    for (at, stmt) in block.stmts.iter().enumerate().rev() {
        // A borrower, or an expression that is computed at its use, keeps its operands alive.
        let outlasts = |var: &&Var| deferred.contains(var) || borrows(stmt) && is_managed(var);
        let until = stmt
            .results
            .iter()
            .filter(outlasts)
            .filter_map(|var| last_use.get(var))
            .max()
            .copied()
            .unwrap_or(at);
        stmt.op.for_uses(&mut |var| {
            let last = last_use.entry(var).or_insert(until);
            *last = until.max(*last);
        });
    }
    for (defined, var) in owned {
        releases[last_use.get(&var).copied().unwrap_or(defined)].push(var);
    }
    releases
}
