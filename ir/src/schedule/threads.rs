//! Cuts a loop into blocks that any thread may run, and combines their results in order.

use super::{allocate, grain, serial, shifted, storing_elements};
use crate::walk::VarSet;
use crate::{
    Atom, Block, Build, Builder, Effect, For, Memory, Monoid, Op, Output, Prim, Runtime, Scalar,
    Type, cost,
};

/// A block of a histogram has this many iterations for each bin, to pay for clearing and merging.
const ITERATIONS_PER_BIN: i64 = 64;
const LEAST_WORK: i64 = 200_000;

pub(super) fn may_be_worthwhile(each: &For) -> bool {
    let Atom::Int(count) = each.count else { return true };
    let has_loop = each.body.any_stmt(&|stmt| stmt.as_for().is_some());
    has_loop || count.saturating_mul(cost::of_block(&each.body) as i64 + 1) >= LEAST_WORK
}

/// The loop must collect nothing. `run_block` schedules the loop over one block.
pub(super) fn run(
    builder: &mut Builder,
    each: For,
    in_lanes: bool,
    run_block: impl FnOnce(&mut Builder, For) -> Vec<Atom>,
) -> Vec<Atom> {
    let (count, outputs) = (each.count, each.outputs.clone());
    let length = block_length(builder, &each, in_lanes);
    let types = builder.loop_result_types(&each);
    let (blocks, partials) =
        in_blocks(builder, count, length, types, |builder, _, start, own_count| {
            let part = shifted(builder, each, start, own_count);
            run_block(builder, part)
        });

    let mut partials = partials.into_iter();
    let combine_output = |output: Output| {
        let own: Vec<Atom> = partials.by_ref().take(output.result_count()).collect();
        match output {
            Output::Collect | Output::Concat { .. } => {
                unreachable!("elements are stored as they are made")
            }
            Output::Reduce(monoid) => combine(builder, monoid, blocks, &own, None),
            Output::Histogram { bins, monoid } => {
                let body = builder.loop_body(&[], |builder, bin, _| {
                    combine(builder, monoid, blocks, &own, Some(bin))
                });
                let each = For {
                    count: bins,
                    state: vec![],
                    outputs: vec![Output::Collect; own.len()],
                    body,
                };
                storing_elements(builder, each, |builder, each| builder.emit_for(each))
            }
        }
    };
    outputs.into_iter().flat_map(combine_output).collect()
}

/// `run_block` takes a block's number, start and count, and gives values of these types. Gives the
/// number of blocks, and an array of each value.
pub(super) fn in_blocks(
    builder: &mut Builder,
    count: Atom,
    length: Atom,
    types: Vec<Type>,
    run_block: impl FnOnce(&mut Builder, Atom, Atom, Atom) -> Vec<Atom>,
) -> (Atom, Vec<Atom>) {
    let blocks = builder.library("divide_up", &[count, length])[0];
    let partials: Vec<Atom> = types.into_iter().map(|ty| allocate(builder, ty, blocks)).collect();
    let worker = builder.lambda_with(Effect::Effectful, &[Type::INT], |builder, block| {
        let start = builder.prim(Prim::MUL, &[block[0], length]);
        let left = builder.prim(Prim::SUB, &[count, start]);
        let own_count = builder.prim(Prim::Min, &[length, left]);
        for (&partial, value) in partials.iter().zip(run_block(builder, block[0], start, own_count))
        {
            builder.prims(Prim::Memory(Memory::Store), &[partial, block[0], value]);
        }
        vec![]
    });
    builder.prims(Prim::Runtime(Runtime::Parallel), &[worker, blocks]);
    (blocks, partials)
}

fn combine(
    builder: &mut Builder,
    monoid: Monoid,
    blocks: Atom,
    partials: &[Atom],
    bin: Option<Atom>,
) -> Vec<Atom> {
    let body = builder.loop_body(&[], |builder, block, _| {
        let read = |&partial: &Atom| {
            let value = builder.prim(Prim::Index, &[partial, block]);
            bin.map_or(value, |bin| builder.prim(Prim::Index, &[value, bin]))
        };
        partials.iter().map(read).collect()
    });
    serial::run(
        builder,
        For { count: blocks, state: vec![], outputs: vec![Output::Reduce(monoid)], body },
        false,
    )
}

pub(super) fn block_length(builder: &mut Builder, each: &For, in_lanes: bool) -> Atom {
    let cost = estimate(builder, &each.body, &each.body.bound_vars(), each.count);
    let mut least = Atom::Int(0);
    for output in &each.outputs {
        if let Output::Histogram { bins, .. } = output {
            let iterations =
                builder.library("table_size", &[*bins, Atom::Int(ITERATIONS_PER_BIN)])[0];
            least = builder.prim(Prim::Max, &[least, iterations]);
        }
    }
    let grain = grain(builder, in_lanes);
    builder.library("block_length", &[each.count, cost, least, grain])[0]
}

/// Computes the cost of a block at run time. An inner count that is not known before the loop is
/// taken to be the loop's own, as in a triangular nest, up to a limit.
fn estimate(builder: &mut Builder, block: &Block, inside: &VarSet, outer_count: Atom) -> Atom {
    let has_loop = |op: &Op| {
        matches!(op, Op::For(_)) || op.blocks().any(|b| b.any_stmt(&|s| s.as_for().is_some()))
    };
    let (loops, plain): (Vec<&Op>, Vec<&Op>) =
        block.stmts.iter().map(|stmt| &stmt.op).partition(|op| has_loop(op));
    let mut total = Atom::f64(1.0 + plain.into_iter().map(cost::of_op).sum::<usize>() as f64);
    for op in loops {
        for inner in op.blocks() {
            let mut cost = estimate(builder, inner, inside, outer_count);
            if let Op::For(each) = op {
                let known = !each.count.is_in(inside);
                let count = if known {
                    each.count
                } else {
                    builder.prim(Prim::Min, &[outer_count, Atom::Int(1000)])
                };
                let count = builder.convert(count, Scalar::F64);
                cost = builder.prim(Prim::MUL, &[cost, count]);
            }
            total = builder.prim(Prim::ADD, &[total, cost]);
        }
    }
    total
}
