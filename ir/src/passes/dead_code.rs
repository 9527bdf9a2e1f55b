//! Removes what no result, failure or effect needs: statements, and the unused results, state and
//! outputs of branches and loops.

use crate::walk::VarSet;
use crate::{Atom, Block, Effect, Memory, Op, Prim, Program, Stmt, Var};

pub(crate) fn run(program: &Program, body: &mut Block) {
    Sweeper { program, live: VarSet::default() }.block(body);
}

struct Sweeper<'a> {
    program: &'a Program,
    live: VarSet,
}

/// Keeps the items from `start` on whose flags are set, and any after the last flag.
pub(super) fn retain_flagged<T>(items: &mut Vec<T>, start: usize, flags: &[bool]) {
    let mut flags = std::iter::repeat_n(&true, start).chain(flags);
    items.retain(|_| flags.next() != Some(&false));
}

impl Sweeper<'_> {
    fn block(&mut self, block: &mut Block) {
        self.live.extend(block.results.iter().filter_map(|atom| atom.var()));
        block.stmts.reverse();
        block.stmts.retain_mut(|stmt| self.keeps(stmt));
        block.stmts.reverse();
    }

    fn keeps(&mut self, stmt: &mut Stmt) -> bool {
        let used: Vec<bool> = stmt.results.iter().map(|var| self.live.contains(var)).collect();
        let only_reads = matches!(stmt.op, Op::Prim(Prim::Memory(Memory::Load), _));
        if !used.contains(&true) && (only_reads || self.program.effect(&stmt.op) <= Effect::Guarded)
        {
            return false;
        }
        match &mut stmt.op {
            Op::If(_) | Op::Switch(_) => {
                retain_flagged(&mut stmt.results, 0, &used);
                stmt.op.blocks_mut().for_each(|side| retain_flagged(&mut side.results, 0, &used));
            }
            Op::For(each) => {
                let mut channels = each.take_channels(&mut stmt.results);
                channels
                    .retain(|channel| channel.results.iter().any(|var| self.live.contains(var)));
                each.add_channels(&mut stmt.results, channels);
                trim_state(&mut each.state, &mut each.body, (1, 0), &mut stmt.results, &used);
            }
            Op::While(repeat) => {
                trim_state(&mut repeat.state, &mut repeat.body, (0, 1), &mut stmt.results, &used);
            }
            Op::Prim(..) | Op::Lambda(_) | Op::Stream(_) => {}
        }
        stmt.op.blocks_mut().for_each(|block| self.block(block));
        stmt.op.for_operands(|atom| self.live.extend(atom.var()));
        true
    }
}

/// Drops the state that neither the body nor anything after the loop reads. `offsets` say where
/// the state starts among the body's parameters and among its results.
fn trim_state(
    state: &mut Vec<Atom>,
    body: &mut Block,
    offsets: (usize, usize),
    results: &mut Vec<Var>,
    used: &[bool],
) {
    let mut kept = used[..state.len()].to_vec();
    if !kept.contains(&false) {
        return;
    }
    let uses = body.use_counts();
    for (keep, param) in kept.iter_mut().zip(&body.params[offsets.0..]) {
        *keep |= uses.contains_key(param);
    }
    retain_flagged(state, 0, &kept);
    retain_flagged(results, 0, &kept);
    retain_flagged(&mut body.params, offsets.0, &kept);
    retain_flagged(&mut body.results, offsets.1, &kept);
}
