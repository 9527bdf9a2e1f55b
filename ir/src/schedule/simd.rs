//! Runs consecutive iterations of a loop in SIMD lanes, with a total in each lane.

use super::lanes::{self, Mask, simd};
use super::variation::{Variation, Variations};
use super::{Plan, has_parallel_loop, interleave, joint_monoid, schedule_block};
use crate::{Atom, Block, Build, Builder, For, Op, Prim, Simd, cost};

const FEWEST_ITERATIONS: i64 = 4;
const LARGEST_BODY: usize = 3000;

/// The body with its own loops made serial.
fn serial_body(builder: &mut Builder, body: Block) -> Block {
    schedule_block(
        builder,
        body,
        Plan { threads: false, simd: false, versions: false, unroll: true },
    )
}

/// Whether the loop can run in lanes, and the loops inside it would not use them better.
pub(super) fn suits(builder: &mut Builder, each: &For) -> bool {
    let gives_scalars = builder.types_of(&each.body.results).iter().all(|ty| ty.scalar().is_some());
    if !gives_scalars
        || matches!(each.count, Atom::Int(..FEWEST_ITERATIONS))
        || each.outputs.iter().any(|output| output.is_histogram() || output.is_ordered())
        || each.body.size() > LARGEST_BODY
    {
        return false;
    }
    let body = serial_body(builder, each.body.clone());
    Variations::of(builder, &body, Variation::Linear(1))
        .is_some_and(|variations| !(variations.gathers_in_loop && has_parallel_loop(&each.body)))
}

/// How many unmasked copies of a body to interleave. A costly body is left to the masked loop,
/// whose overhead it hides, since every copy costs compile time.
fn copies_of(body: &Block, combine: &Block) -> usize {
    let has_loop = body.any_stmt(&|stmt| matches!(stmt.op, Op::For(_) | Op::While(_)));
    match cost::of_block(body) + cost::of_block(combine) {
        _ if has_loop => 0,
        ..=12 if !combine.stmts.is_empty() => 4,
        ..=50 => 1,
        _ => 0,
    }
}

/// The loop must [suit](suits) and collect nothing.
pub(super) fn run(builder: &mut Builder, each: For, always_masked: bool) -> Vec<Atom> {
    let body = serial_body(builder, each.body);
    let monoid = joint_monoid(builder, &each.outputs);
    let of_body =
        Variations::of(builder, &body, Variation::Linear(1)).expect("the loop suits lanes");
    let of_combine =
        Variations::of(builder, &monoid.combine, Variation::Varying).expect("it is on scalars");
    let width = simd(builder, Simd::LaneCount, &[]);
    let neutral: Vec<Atom> =
        monoid.neutral.iter().map(|&part| simd(builder, Simd::Splat, &[part])).collect();

    let combine = |builder: &mut Builder, a: &[Atom], b: &[Atom]| {
        lanes::run(builder, &monoid.combine, &of_combine, &[a, b].concat(), None)
    };
    let step = |builder: &mut Builder, first: Atom, totals: &[Atom], mask: Mask| {
        let mut terms = lanes::run(builder, &body, &of_body, &[first], mask);
        for (term, &neutral) in terms.iter_mut().zip(&neutral) {
            *term = mask.map_or(*term, |mask| builder.prim(Prim::Select, &[mask, *term, neutral]));
        }
        combine(builder, totals, &terms)
    };

    let (mut totals, mut done) = (neutral.clone(), Atom::Int(0));
    let copies = if always_masked { 0 } else { copies_of(&body, &monoid.combine) };
    if copies > 0 {
        let unmasked =
            |builder: &mut Builder, first, _, totals: &[Atom]| step(builder, first, totals, None);
        let each_copy;
        (each_copy, done) = interleave(builder, each.count, (copies, width), &neutral, unmasked);
        totals =
            each_copy.into_iter().reduce(|a, b| combine(builder, &a, &b)).expect("there is a copy");
    }
    let rest = builder.prim(Prim::SUB, &[each.count, done]);
    let steps = builder.library("divide_up", &[rest, width])[0];
    let totals = builder.fold(steps, &totals, |builder, at, totals| {
        let offset = builder.prim(Prim::MUL, &[at, width]);
        let (first, left) =
            (builder.prim(Prim::ADD, &[done, offset]), builder.prim(Prim::SUB, &[rest, offset]));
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
