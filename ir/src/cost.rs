//! A rough count of machine operations, for decisions about recomputing, unrolling and threads.

use crate::{Block, Math, Object, Op, Prim, ProbOp, Simd};

/// The iterations assumed of a loop whose count is not known.
pub(crate) const ASSUMED_COUNT: usize = 16;

pub(crate) fn of_op(op: &Op) -> usize {
    match op {
        Op::Prim(prim, _) => of_prim(*prim),
        Op::If(branch) if branch.rare => 1 + of_block(&branch.otherwise),
        Op::If(branch) => 1 + of_block(&branch.then).max(of_block(&branch.otherwise)),
        Op::Switch(_) => 2 + op.blocks().map(of_block).max().unwrap_or(0),
        Op::For(each) => of_block(&each.body).saturating_mul(ASSUMED_COUNT).min(1 << 40),
        Op::While(repeat) => 2 * of_block(&repeat.body).min(1 << 40),
        Op::Lambda(_) | Op::Stream(_) => 30,
    }
}

pub(crate) fn of_block(block: &Block) -> usize {
    block.stmts.iter().map(|stmt| of_op(&stmt.op)).sum()
}

fn of_prim(prim: Prim) -> usize {
    match prim {
        Prim::Length | Prim::Term | Prim::Placeholder | Prim::Simd(Simd::Splat) => 0,
        Prim::Math(Math::Floor) => 1,
        Prim::Div | Prim::Math(Math::Sqrt) => 5,
        Prim::Math(_)
        | Prim::Routine(_)
        | Prim::Prob(ProbOp::Exp | ProbOp::Log | ProbOp::Pow | ProbOp::Floor) => 25,
        Prim::Object(Object::Apply | Object::Make(_))
        | Prim::Foreign(_)
        | Prim::Call(_)
        | Prim::Apply
        | Prim::Array
        | Prim::Blank
        | Prim::Paste
        | Prim::Runtime(_) => 40,
        _ => 1,
    }
}
