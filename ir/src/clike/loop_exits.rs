//! Lets a loop's last iteration drop the state that nothing reads afterwards. Handing that on would
//! keep it alive through every iteration, so that it was never unique.

use rustc_hash::FxHashMap;

use crate::{Atom, Block, Op, Prim, Program, Stmt, Var};

pub(super) fn run(program: &mut Program, body: &mut Block) {
    visit(program, body, &body.use_counts());
}

fn visit(program: &mut Program, block: &mut Block, uses: &FxHashMap<Var, usize>) {
    for stmt in &mut block.stmts {
        stmt.op.blocks_mut().for_each(|inner| visit(program, inner, uses));
        let Op::While(repeat) = &mut stmt.op else { continue };
        for (at, result) in stmt.results.iter().enumerate() {
            if program.vars[*result].ty.is_managed() && !uses.contains_key(result) {
                drop_on_exit(program, &mut repeat.body, (0, at + 1), uses);
            }
        }
    }
}

/// `again` and `value` are places among the block's results.
fn drop_on_exit(
    program: &mut Program,
    block: &mut Block,
    (again, value): (usize, usize),
    uses: &FxHashMap<Var, usize>,
) {
    if block.results[again] == Atom::Bool(false) {
        let nothing = program.new_var(program.type_of(block.results[value]));
        block
            .stmts
            .insert(0, Stmt { results: vec![nothing], op: Op::Prim(Prim::Placeholder, vec![]) });
        block.results[value] = nothing.into();
    } else if let Some((again, value)) = block.handed_on(again, value)
        && let Some(last) = block.stmts.last_mut().filter(|last| uses[&last.results[value]] == 1)
    {
        last.op.blocks_mut().for_each(|side| drop_on_exit(program, side, (again, value), uses));
    }
}

impl Block {
    /// If a final branch gives these two of the block's results, their places among its own.
    pub(super) fn handed_on(&self, first: usize, second: usize) -> Option<(usize, usize)> {
        let last = self.stmts.last().filter(|last| last.op.is_branch())?;
        let place_of =
            |at: usize| last.results.iter().position(|&result| self.results[at] == result.into());
        place_of(first).zip(place_of(second))
    }
}
