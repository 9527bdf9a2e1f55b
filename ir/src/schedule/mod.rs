//! Decides how each loop runs: across threads, in SIMD lanes, or one iteration at a time. After
//! this pass no loop has outputs, and no `Stream` is left.
//!
//! A nest is spread and vectorised at its outermost loop that allows it. Where that loop may turn
//! out to be short, a second version does the same for the loops inside it.

mod destinations;
mod in_place;
mod interior;
mod jam;
mod lanes;
mod prefixes;
mod serial;
mod simd;
mod staging;
mod threads;
mod variation;

use crate::passes::Options;
use crate::walk::Substitution;
use crate::{
    Atom, Block, Build, Builder, Effect, For, Memory, Monoid, Op, Output, Prim, Runtime, Simd,
    Stmt, Type,
};

/// Below this count, the loops inside a nest get the lanes and threads.
const SHORT_COUNT: i64 = 6;
const LARGEST_VERSIONED: usize = 300;

pub(crate) fn run(builder: &mut Builder, body: Block, options: &Options) -> Block {
    let plan = Plan {
        threads: options.threads,
        simd: options.simd && options.optimise,
        versions: options.optimise,
        unroll: options.optimise,
    };
    schedule_block(builder, body, plan)
}

/// What the loops of some code may use.
#[derive(Clone, Copy)]
struct Plan {
    threads: bool,
    simd: bool,
    versions: bool,
    /// Whether a serial reduction with a small body keeps several totals at once.
    unroll: bool,
}

fn schedule_block(builder: &mut Builder, mut block: Block, plan: Plan) -> Block {
    in_place::pass(builder, &mut block);
    let stmts = std::mem::take(&mut block.stmts);
    let mut replaced = Substitution::default();
    (block.stmts, ()) = builder.capture(|builder| {
        for mut stmt in stmts {
            let values = match stmt.op {
                Op::For(mut each) => {
                    destinations::pass(builder, &mut each, &mut stmt.results);
                    for_loop(builder, *each, plan)
                }
                Op::Stream(body) => stream(builder, *body, plan),
                Op::Prim(Prim::Term, args) => vec![args[1].substituted(&replaced)],
                Op::Prim(Prim::Scatter { spare }, args) => {
                    let update = |builder: &mut Builder| {
                        builder.prims(Prim::With, &[args[0], args[2], args[3]])
                    };
                    builder.if_else(if spare { Atom::Bool(true) } else { args[1] }, update, |_| {
                        vec![args[0]]
                    })
                }
                _ => {
                    for inner in stmt.op.blocks_mut() {
                        *inner = schedule_block(builder, std::mem::take(inner), plan);
                    }
                    builder.push(stmt);
                    continue;
                }
            };
            for (var, value) in stmt.results.into_iter().zip(values) {
                builder.inherit_name(var, value);
                replaced.insert(var, value);
            }
        }
    });
    if !replaced.is_empty() {
        block.substitute(&replaced);
    }
    block
}

fn has_parallel_loop(block: &Block) -> bool {
    block.any_stmt(&|stmt| stmt.as_for().is_some_and(For::is_parallel))
}

/// Before scheduling, only `destinations` and `in_place` store scalars, and each has its own place.
fn interferes(builder: &Builder, stmt: &Stmt) -> bool {
    match stmt.as_prim() {
        Some((Prim::Memory(Memory::Store), args)) => builder.type_of(args[2]).scalar().is_none(),
        Some((prim, args)) => prim.effect(builder, args) == Effect::Effectful,
        None => matches!(stmt.op, Op::Stream(_)),
    }
}

fn for_loop(builder: &mut Builder, each: For, plan: Plan) -> Vec<Atom> {
    let independent = each.is_parallel() && !each.body.any_stmt(&|stmt| interferes(builder, stmt));
    if !independent {
        let may_spread = plan.threads && !each.is_parallel() && threads::may_be_worthwhile(&each);
        let prefixes = may_spread.then(|| prefixes::of(builder, &each)).flatten();
        return storing_elements(builder, each, |builder, each| match prefixes {
            Some(prefixes) => prefixes.run(builder, each, plan),
            None => one_by_one(builder, each, plan),
        });
    }
    let lanes = plan.simd && simd::suits(builder, &each);
    let each = if plan.simd && !lanes { jam::rows(builder, each) } else { each };
    let is_nest = has_parallel_loop(&each.body);
    // Objects have counts that are not atomic. Their loops are for the `spread` pass.
    let mut has_objects = false;
    each.body.for_uses(&mut |var| has_objects |= crate::object::is_word(&builder.vars[var].ty));
    let threads = plan.threads && !has_objects && threads::may_be_worthwhile(&each);
    let inside = Plan { threads: false, versions: plan.versions && !threads, ..plan };
    let here = |builder: &mut Builder, each: For| {
        let on_one_thread = |builder: &mut Builder, each: For| match lanes {
            true => simd::run(builder, each, false),
            false => one_by_one(builder, each, inside),
        };
        storing_elements(builder, each, |builder, each| match threads {
            true => threads::run(builder, each, lanes, on_one_thread),
            false => on_one_thread(builder, each),
        })
    };
    let within = |builder: &mut Builder, each: For| {
        let plan = Plan { versions: false, ..plan };
        storing_elements(builder, each, |builder, each| one_by_one(builder, each, plan))
    };
    match each.count {
        _ if !is_nest || !(threads || lanes) => here(builder, each),
        Atom::Int(..SHORT_COUNT) => within(builder, each),
        Atom::Var(_) if plan.versions && each.body.size() <= LARGEST_VERSIONED => {
            let is_long = builder.prim(Prim::LessEqual, &[Atom::Int(SHORT_COUNT), each.count]);
            let copy = copy_loop(builder, &each);
            builder.if_else(is_long, |builder| here(builder, each), |builder| within(builder, copy))
        }
        _ => here(builder, each),
    }
}

fn copy_loop(builder: &mut Builder, each: &For) -> For {
    let stmt = Stmt { results: vec![], op: Op::For(Box::new(each.clone())) };
    match builder.copy_stmt(&stmt, &mut Substitution::default()).op {
        Op::For(copy) => *copy,
        _ => unreachable!("a copy of a loop is a loop"),
    }
}

/// Runs this loop serially, and schedules the ones inside it by `plan`.
fn one_by_one(builder: &mut Builder, mut each: For, plan: Plan) -> Vec<Atom> {
    each.body = schedule_block(builder, each.body, plan);
    serial::run(builder, each, plan.unroll)
}

/// Allocates the arrays that a loop collects, and lets `run` have a loop that stores into them.
fn storing_elements(
    builder: &mut Builder,
    mut each: For,
    run: impl FnOnce(&mut Builder, For) -> Vec<Atom>,
) -> Vec<Atom> {
    let mut values = each.body.results.split_off(each.state.len()).into_iter();
    let mut arrays = vec![None; each.state.len()];
    for output in std::mem::take(&mut each.outputs) {
        let own: Vec<Atom> = values.by_ref().take(output.value_count()).collect();
        if let Output::Collect = output {
            let element = builder.ty(own[0]);
            let array = allocate(builder, element, each.count);
            let op =
                Op::Prim(Prim::Memory(Memory::Store), vec![array, each.index().into(), own[0]]);
            each.body.stmts.push(Stmt { results: vec![], op });
            arrays.push(Some(array));
        } else {
            arrays.extend(vec![None; output.result_count()]);
            each.body.results.extend(own);
            each.outputs.push(output);
        }
    }
    let mut others = run(builder, each).into_iter();
    arrays.into_iter().flat_map(|array| array.or_else(|| others.next())).collect()
}

fn allocate(builder: &mut Builder, element: Type, length: Atom) -> Atom {
    builder.typed_prim(Prim::Memory(Memory::Allocate), &[length], Type::array(element))
}

/// The fewest iterations that keep the processor's lanes busy.
fn grain(builder: &mut Builder, in_lanes: bool) -> Atom {
    if in_lanes { builder.prim(Prim::Simd(Simd::LaneCount), &[]) } else { Atom::Int(1) }
}

/// The same loop over `start..start + count`.
fn shifted(builder: &mut Builder, each: For, start: Atom, count: Atom) -> For {
    let body = builder.loop_body(&[], |builder, step, _| {
        let index = builder.prim(Prim::ADD, &[start, step]);
        builder.inherit_name(each.body.params[0], index);
        builder.splice(each.body, &[index])
    });
    For { count, body, ..each }
}

/// Every run goes through the same masked code, so its result cannot depend on its batch.
fn stream(builder: &mut Builder, body: Block, plan: Plan) -> Vec<Atom> {
    let mut in_lanes = false;
    let batch =
        builder.lambda_with(Effect::Effectful, &[Type::INT, Type::INT], |builder, range| {
            let whole = For { count: range[1], state: vec![], outputs: vec![], body };
            let each = shifted(builder, whole, range[0], range[1]);
            in_lanes = plan.simd && simd::suits(builder, &each);
            if in_lanes {
                simd::run(builder, each, true)
            } else {
                one_by_one(builder, each, Plan { threads: false, ..plan })
            }
        });
    let grain = grain(builder, in_lanes);
    builder.prims(Prim::Runtime(Runtime::Batches), &[batch, grain])
}

/// Runs the whole groups of `copies * width` iterations, with a separate state for each copy, so
/// that no copy waits for another. `step` takes the first index of a copy, its number and its
/// state. Gives each copy's last state, and how many iterations ran.
fn interleave(
    builder: &mut Builder,
    count: Atom,
    (copies, width): (usize, Atom),
    initial: &[Atom],
    mut step: impl FnMut(&mut Builder, Atom, usize, &[Atom]) -> Vec<Atom>,
) -> (Vec<Vec<Atom>>, Atom) {
    let stride = builder.prim(Prim::MUL, &[Atom::Int(copies as i64), width]);
    let groups = builder.prim(Prim::Div, &[count, stride]);
    let own = |state: &[Atom], copy: usize| state[copy * initial.len()..][..initial.len()].to_vec();
    let last = builder.fold(groups, &initial.repeat(copies), |builder, group, state| {
        let start = builder.prim(Prim::MUL, &[group, stride]);
        let mut one_copy = |builder: &mut Builder, copy: usize| {
            let offset = builder.prim(Prim::MUL, &[Atom::Int(copy as i64), width]);
            let first = builder.prim(Prim::ADD, &[start, offset]);
            step(builder, first, copy, &own(state, copy))
        };
        let (stmts, next) = builder
            .capture(|builder| (0..copies).flat_map(|copy| one_copy(builder, copy)).collect());
        builder.current().extend(jam::in_step(stmts, copies));
        next
    });
    ((0..copies).map(|copy| own(&last, copy)).collect(), builder.prim(Prim::MUL, &[groups, stride]))
}

/// One block that does what all the `Reduce` outputs' operators do, and their neutral values.
fn joint_monoid(builder: &mut Builder, outputs: &[Output]) -> Monoid {
    let monoids: Vec<_> =
        outputs.iter().filter(|output| !output.is_histogram()).filter_map(Output::monoid).collect();
    let neutral: Vec<Atom> = monoids.iter().flat_map(|monoid| monoid.neutral.clone()).collect();
    builder.monoid(&neutral, |builder, operands| {
        let mut combined = Vec::new();
        for monoid in monoids {
            let part = |offset: usize| &operands[offset + combined.len()..][..monoid.neutral.len()];
            let own = [part(0), part(neutral.len())].concat();
            combined.extend(builder.splice_copy(&monoid.combine, &own));
        }
        combined
    })
}
