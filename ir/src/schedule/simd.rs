//! Runs consecutive iterations of a loop in SIMD lanes, with a total in each lane.

use super::lanes::{self, Mask, simd};
use super::variation::{Variation, Variations};
use super::{
    Plan, has_parallel_loop, interior, interleave, jam, joint_monoid, schedule_block, staging,
};
use crate::{Atom, Block, Build, Builder, For, Op, Prim, Simd, Stmt, VarSet, cost};

const FEWEST_ITERATIONS: i64 = 4;
const LARGEST_BODY: usize = 3000;
/// For an iteration of an inner loop.
const COSTLIEST_TILED: usize = 24;

/// The body with its own loops made serial.
fn serial_body(builder: &mut Builder, body: Block, unroll: bool) -> Block {
    schedule_block(builder, body, Plan { threads: false, simd: false, versions: false, unroll })
}

/// Whether the loop can run in lanes, and the loops inside it would not use them better.
pub(super) fn suits(builder: &mut Builder, each: &For) -> bool {
    let Some((body, gathered)) = trial(builder, each) else { return false };
    if gathered.is_empty() || !has_parallel_loop(&each.body) {
        return true;
    }
    let mut inner_loops = each.body.stmts.iter().filter_map(Stmt::as_for);
    let tiles_better = jam::suits(each)
        && inner_loops.all(|inner| {
            inner.is_parallel() && trial(builder, inner).is_some_and(|(_, it)| it.is_empty())
        });
    !tiles_better && gathered.is_subset(&staging::all_repeated(builder, &body))
}

/// If the loop can run in lanes, its serial body and what the loops in that would gather.
fn trial(builder: &mut Builder, each: &For) -> Option<(Block, VarSet)> {
    let gives_scalars = builder.types_of(&each.body.results).iter().all(|ty| ty.scalar().is_some());
    if !gives_scalars
        || matches!(each.count, Atom::Int(..FEWEST_ITERATIONS))
        || each.outputs.iter().any(|output| output.is_histogram() || output.is_ordered())
        || each.body.size() > LARGEST_BODY
    {
        return None;
    }
    let body = serial_body(builder, each.body.clone(), false);
    let variations = Variations::of(builder, &body, Variation::Linear(1))?;
    Some((body, variations.gathered_in_loops))
}

/// How many unmasked copies of a body to interleave. A costly body is left to the masked loop,
/// whose overhead it hides, since every copy costs compile time.
fn copies_of(body: &Block, combine: &Block) -> usize {
    let has_loop = body.any_stmt(&|stmt| stmt.as_for().is_some());
    let loads_rows = body.stmts.iter().filter_map(Stmt::as_for).any(|each| {
        let is_read = |stmt: &Stmt| matches!(stmt.op, Op::Prim(Prim::Index, _));
        each.body.stmts.iter().filter(|stmt| is_read(stmt)).count() > 1
    });
    match cost::of_block(body) + cost::of_block(combine) {
        _ if body.any_stmt(&|stmt| matches!(stmt.op, Op::While(_))) => 0,
        cost if loads_rows && cost <= COSTLIEST_TILED * cost::ASSUMED_COUNT => 3,
        _ if has_loop => 0,
        ..=12 if !combine.stmts.is_empty() => 4,
        ..=50 => 1,
        _ => 0,
    }
}

/// The loop must [suit](suits) and collect nothing.
pub(super) fn run(builder: &mut Builder, each: For, always_masked: bool) -> Vec<Atom> {
    let interior = interior::of(builder, &each.body, each.count);
    let unroll = staging::all_repeated(builder, &each.body).is_empty();
    let [usual, general] = [(interior.body, false), (each.body, unroll)].map(|(body, unroll)| {
        let body = serial_body(builder, body, unroll);
        let variations = Variations::of(builder, &body, Variation::Linear(1));
        (body, variations.expect("the loop suits lanes"))
    });
    let monoid = joint_monoid(builder, &each.outputs);
    let of_combine =
        Variations::of(builder, &monoid.combine, Variation::Varying).expect("it is on scalars");
    let width = simd(builder, Simd::LaneCount, &[]);
    let neutral: Vec<Atom> =
        monoid.neutral.iter().map(|&part| simd(builder, Simd::Splat, &[part])).collect();

    let combine = |builder: &mut Builder, a: &[Atom], b: &[Atom]| {
        lanes::run(builder, &monoid.combine, &of_combine, &[a, b].concat(), None)
    };
    let step = |builder: &mut Builder, first: Atom, totals: &[Atom], mask: Mask| {
        let (body, variations) = if mask.is_some() { &general } else { &usual };
        let mut terms = lanes::run(builder, body, variations, &[first], mask);
        for (term, &neutral) in terms.iter_mut().zip(&neutral) {
            *term = mask.map_or(*term, |mask| builder.prim(Prim::Select, &[mask, *term, neutral]));
        }
        combine(builder, totals, &terms)
    };

    // The unmasked loop takes the whole vectors in the interior, and the masked loop skips those.
    let (mut totals, mut start, mut done) = (neutral.clone(), Atom::Int(0), Atom::Int(0));
    let copies = if always_masked { 0 } else { copies_of(&usual.0, &monoid.combine) };
    if copies > 0 {
        let mut count = interior.end;
        if interior.start != Atom::Int(0) {
            let vectors = builder.library("divide_up", &[interior.start, width])[0];
            start = builder.prim(Prim::MUL, &[vectors, width]);
            count = builder.prim(Prim::SUB, &[interior.end, start]);
            count = builder.prim(Prim::Max, &[count, Atom::Int(0)]);
        }
        let unmasked = |builder: &mut Builder, offset, _, totals: &[Atom]| {
            let first = builder.prim(Prim::ADD, &[start, offset]);
            step(builder, first, totals, None)
        };
        let each_copy;
        (each_copy, done) = interleave(builder, count, (copies, width), &neutral, unmasked);
        totals =
            each_copy.into_iter().reduce(|a, b| combine(builder, &a, &b)).expect("there is a copy");
    }
    let rest = builder.prim(Prim::SUB, &[each.count, done]);
    let steps = builder.library("divide_up", &[rest, width])[0];
    let totals = builder.fold(steps, &totals, |builder, at, totals| {
        let offset = builder.prim(Prim::MUL, &[at, width]);
        let mut skipped = done;
        if start != Atom::Int(0) {
            let is_before = builder.prim(Prim::Less, &[offset, start]);
            skipped = builder.prim(Prim::Select, &[is_before, Atom::Int(0), done]);
        }
        let first = builder.prim(Prim::ADD, &[skipped, offset]);
        let left = builder.prim(Prim::SUB, &[each.count, first]);
        let (numbers, left) =
            (simd(builder, Simd::LaneNumbers, &[]), simd(builder, Simd::Splat, &[left]));
        let mask = builder.prim(Prim::Less, &[numbers, left]);
        step(builder, first, totals, Some(mask))
    });
    builder.fold(width, &monoid.neutral, |builder, lane, so_far| {
        let parts = totals.iter().map(|&total| simd(builder, Simd::Extract, &[total, lane]));
        let operands: Vec<Atom> = so_far.iter().copied().chain(parts).collect();
        builder.splice_copy(&monoid.combine, &operands)
    })
}
