//! Inlines a recursive function's base cases at its calls of itself. In a walk over a tree most
//! calls are for leaves, which cost less than the call does.

use super::dead_code::retain_flagged;
use crate::{Block, Build, Builder, Effect, FunctionId, Op, Prim, Stmt, atoms};

/// In statements.
const LARGEST_BASE_CASE: usize = 24;
const LARGEST_HEAD: usize = 64;

/// Says whether anything changed.
pub(super) fn run(
    builder: &mut Builder,
    function: FunctionId,
    body: &mut Block,
    group: &[FunctionId],
) -> bool {
    let is_own_call =
        |stmt: &Stmt| matches!(stmt.op, Op::Prim(Prim::Call(callee), _) if callee == function);
    let (mut calls, mut tail_calls) = (0, crate::VarSet::default());
    body.for_tails(&mut |stmt| tail_calls.extend(&stmt.results));
    let is_site = |stmt: &Stmt| {
        is_own_call(stmt) && !stmt.results.iter().any(|result| tail_calls.contains(result))
    };
    body.for_stmts(&mut |stmt| calls += usize::from(is_site(stmt)));
    // With one call, only one step of many is a base case.
    if calls < 2 || !builder.functions[function].may_inline {
        return false;
    }
    let mut head = body.clone();
    let cutter = Cutter { function, params: atoms(&body.params), group };
    let is_worthwhile = cutter.cut(builder, &mut head)
        && head.size() <= LARGEST_HEAD
        && calls * head.size() <= 2 * builder.inlining.largest;
    if is_worthwhile {
        inline_at(builder, body, &head, &is_site);
    }
    is_worthwhile
}

struct Cutter<'a> {
    function: FunctionId,
    params: Vec<crate::Atom>,
    group: &'a [FunctionId],
}

impl Cutter<'_> {
    /// Replaces all but the base cases by a call of the whole function, which repeats the tests.
    /// Says whether there is a base case.
    fn cut(&self, builder: &mut Builder, block: &mut Block) -> bool {
        let recurs = |stmt: &Stmt| {
            stmt.as_prim().is_some_and(
                |(prim, _)| matches!(prim, Prim::Call(callee) if self.group.contains(&callee)),
            )
        };
        if block.size() <= LARGEST_BASE_CASE && !block.any_stmt(&recurs) && !block.stops() {
            return true;
        }
        let ends_in_branch = block.tail().is_some_and(|last| last.op.is_branch());
        if let Some((last, tests)) = block.stmts.split_last_mut().filter(|_| ends_in_branch)
            && tests.iter().all(|test| builder.effect(&test.op) <= Effect::Guarded)
        {
            let mut kept: Vec<bool> =
                last.op.blocks_mut().map(|side| self.cut(builder, side)).collect();
            let has_base_case = kept.contains(&true);
            // The other cases of a switch can share its last.
            if let (Op::Switch(switch), Some(false)) = (&mut last.op, kept.pop()) {
                retain_flagged(&mut switch.keys, 0, &kept);
                retain_flagged(&mut switch.branches, 0, &kept);
            }
            if has_base_case {
                return true;
            }
        }
        (block.stmts, block.results) =
            builder.capture(|builder| builder.prims(Prim::Call(self.function), &self.params));
        false
    }
}

fn inline_at(
    builder: &mut Builder,
    block: &mut Block,
    head: &Block,
    is_site: &impl Fn(&Stmt) -> bool,
) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        stmt.op.blocks_mut().for_each(|inner| inline_at(builder, inner, head, is_site));
        let Some((_, args)) = stmt.as_prim().filter(|_| is_site(&stmt)) else {
            block.stmts.push(stmt);
            continue;
        };
        let (stmts, _) = builder.capture(|builder| builder.splice_copy(head, args));
        block.stmts.extend(stmts);
        block.stmts.last_mut().expect("a head ends in a branch").results = stmt.results;
    }
}
