//! Finds the reads in an inner loop that are the same in every run of it. Where the lanes would gather
//! such a read again and again, they gather it once, into a buffer that they can load from.

use crate::{Block, Effect, For, Op, Prim, Program, Stmt, Var, VarSet};

pub(super) struct Repeated<'a> {
    pub inner: &'a For,
    /// The read comes last, after what finds its index.
    pub stmts: Vec<&'a Stmt>,
    pub value: Var,
}

/// Nothing in `outer` may fail, since a check could be what makes a read safe.
pub(super) fn repeated_reads<'a>(program: &Program, outer: &'a For) -> Vec<Repeated<'a>> {
    let mut inner_loops = outer.body.stmts.iter().filter_map(Stmt::as_for).peekable();
    if inner_loops.peek().is_none() || program.block_effect(&outer.body) > Effect::Guarded {
        return vec![];
    }
    let (inside, mut found) = (outer.body.bound_vars(), Vec::new());
    for inner in inner_loops.filter(|inner| !inner.count.is_in(&inside)) {
        for stmt in
            inner.body.stmts.iter().filter(|stmt| matches!(stmt.op, Op::Prim(Prim::Index, _)))
        {
            let (stmts, mut needed) = finding(&inner.body, stmt.results[0]);
            if needed.remove(&inner.index()) && needed.is_disjoint(&inside) {
                found.push(Repeated { inner, stmts, value: stmt.results[0] });
            }
        }
    }
    found
}

/// The primitives of the block that the value comes from, and what else they need.
fn finding(block: &Block, value: Var) -> (Vec<&Stmt>, VarSet) {
    let (mut stmts, mut needed) = (Vec::new(), VarSet::from_iter([value]));
    for stmt in block.stmts.iter().rev() {
        if let (Op::Prim(_, args), [result]) = (&stmt.op, &stmt.results[..])
            && needed.remove(result)
        {
            needed.extend(args.iter().filter_map(|arg| arg.var()));
            stmts.insert(0, stmt);
        }
    }
    (stmts, needed)
}

/// Those in every loop of the block.
pub(super) fn all_repeated(program: &Program, block: &Block) -> VarSet {
    let mut values = VarSet::default();
    block.for_stmts(&mut |stmt| {
        let reads = stmt.as_for().into_iter().flat_map(|each| repeated_reads(program, each));
        values.extend(reads.map(|read| read.value));
    });
    values
}
