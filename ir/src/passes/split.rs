//! Cuts very large functions into pieces, since C and OCaml compilers take more than linear time
//! over one. A piece is large enough that calling it costs nothing to speak of.

use crate::verify::visible_effect;
use crate::walk::VarSet;
use crate::{Block, Builder, Op, Prim, Stmt, Var, atoms};

/// In statements. Smaller functions are left whole.
const LARGEST_FUNCTION: usize = 4000;
const PIECE: usize = 500;

pub(super) fn run(builder: &mut Builder, mut body: Block) -> Block {
    if body.size() > LARGEST_FUNCTION {
        shrink(builder, &mut body);
    }
    body
}

/// Gives the size that is left.
fn shrink(builder: &mut Builder, block: &mut Block) -> usize {
    let size_of = |stmt: &mut Stmt| {
        1 + stmt.op.blocks_mut().map(|inner| shrink(builder, inner)).sum::<usize>()
    };
    let sizes: Vec<usize> = block.stmts.iter_mut().map(size_of).collect();
    let total = sizes.iter().sum();
    if total <= PIECE {
        return total;
    }
    let mut used_later: VarSet = block.results.iter().filter_map(|atom| atom.var()).collect();
    let (mut calls, mut size) = (Vec::new(), 0);
    for (at, own) in sizes.into_iter().enumerate().rev() {
        size += own;
        if size >= PIECE || at == 0 {
            let call = outline(builder, block.stmts.split_off(at), &used_later);
            call.op.for_uses(&mut |var| _ = used_later.insert(var));
            calls.push(call);
            size = 0;
        }
    }
    block.stmts.extend(calls.into_iter().rev());
    block.stmts.len()
}

fn outline(builder: &mut Builder, stmts: Vec<Stmt>, used_later: &VarSet) -> Stmt {
    let defined = stmts.iter().flat_map(|stmt| &stmt.results);
    let results: Vec<Var> = defined.copied().filter(|var| used_later.contains(var)).collect();
    let mut piece = Block { params: vec![], stmts, results: atoms(&results) };
    piece.params = piece.free_vars().into_iter().collect();
    let (args, piece) = (atoms(&piece.params), builder.copy_block(&piece));
    let effect = visible_effect(builder, &piece);
    let function = builder.add_function("piece", piece);
    builder.functions[function].signature.effect = effect;
    Stmt { results, op: Op::Prim(Prim::Call(function), args) }
}
