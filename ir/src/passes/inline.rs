//! Simplifies functions, callees first, and offers each to its callers for inlining.
//!
//! How much may be copied falls as the program grows, so that small programs run fast and large
//! ones compile fast.

use std::rc::Rc;

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{IntWidth, base_cases, simplify, tail_loops, unbox};
use crate::{Block, Builder, FunctionId, Op, Prim, Program, Stmt, Type, cost};

const MOST_UNBOXING_ROUNDS: usize = 3;
/// Up to this cost, an iteration takes about as long as converting its elements does.
const COSTLIEST_LIGHT_LOOP: usize = 16;
/// In statements of the whole program.
const LARGEST_UNFOLDED: usize = 10_000;

/// What the simplifier may copy.
pub(crate) struct Inlining {
    /// In statements: the largest closure, or function that is likely to shrink where it lands.
    pub largest: usize,
    pub bodies: FxHashMap<FunctionId, Rc<Block>>,
    pub used_once: FxHashSet<FunctionId>,
}

impl Default for Inlining {
    fn default() -> Self {
        Inlining { largest: 400, bodies: FxHashMap::default(), used_once: FxHashSet::default() }
    }
}

impl Program {
    /// The reachable functions in groups that mention each other, each after those that it uses.
    pub fn function_groups(&self) -> Vec<Vec<FunctionId>> {
        let mut graph = DiGraphMap::<_, _, FxBuildHasher>::default();
        for function in self.reachable_functions() {
            graph.add_node(function);
            self.functions[function]
                .body
                .for_functions(&mut |callee| _ = graph.add_edge(function, callee, ()));
        }
        tarjan_scc(&graph)
    }

    /// For one of the [groups](Self::function_groups).
    pub fn is_recursive(&self, group: &[FunctionId]) -> bool {
        let mut calls_back = false;
        self.functions[group[0]]
            .body
            .for_functions(&mut |callee| calls_back |= group.contains(&callee));
        calls_back
    }
}

pub(super) fn run(builder: &mut Builder, width: IntWidth) {
    let groups = builder.function_groups();
    let (mut size, mut uses) = (1, FxHashMap::<FunctionId, usize>::default());
    for &function in groups.iter().flatten() {
        let body = &builder.functions[function].body;
        size += body.size();
        body.for_functions(&mut |callee| {
            *uses.entry(callee).or_default() += usize::from(callee != function)
        });
    }
    builder.inlining.largest = (2_000_000 / size).clamp(20, 400);
    builder.inlining.used_once =
        uses.into_iter().filter(|(_, count)| *count == 1).map(|(id, _)| id).collect();
    let mut loops = tail_loops::Converter::default();
    for group in &groups {
        for &function in group {
            let mut body = std::mem::take(&mut builder.functions[function].body);
            body = simplify::run(builder, body, width);
            let mut changed = loops.run(builder, function, &mut body, group);
            changed |=
                size <= LARGEST_UNFOLDED && base_cases::run(builder, function, &mut body, group);
            for _ in 0..MOST_UNBOXING_ROUNDS {
                if changed {
                    body = simplify::run(builder, body, width);
                }
                changed = unbox::run(builder, &mut body);
                if !changed {
                    break;
                }
            }
            if changed {
                body = simplify::run(builder, body, width);
            }
            offer(builder, function, &body, group);
            builder.functions[function].body = body;
        }
    }
    builder.inlining.bodies.clear();
}

/// In a caller, it might get no threads, and lose its lanes by merging with a loop over objects.
fn is_costly_loop(stmt: &Stmt) -> bool {
    stmt.as_for()
        .is_some_and(|each| each.is_parallel() && cost::of_block(&each.body) > COSTLIEST_LIGHT_LOOP)
}

fn offer(builder: &mut Builder, function: FunctionId, body: &Block, group: &[FunctionId]) {
    let mut is_recursive = false;
    body.for_functions(&mut |callee| is_recursive |= group.contains(&callee));
    if builder.functions[function].may_inline
        && !is_recursive
        && body.size() <= builder.inlining.largest
        && !(builder.threaded.contains(&function) && body.any_stmt(&is_costly_loop))
    {
        builder.inlining.bodies.insert(function, Rc::new(body.clone()));
    }
    let is_prob = |ty: &Type| *ty != super::prob::lowered(ty);
    let has_work = |stmt: &Stmt| {
        let mut found = matches!(
            stmt.op,
            Op::For(_)
                | Op::While(_)
                | Op::Stream(_)
                | Op::Prim(Prim::Scatter { .. } | Prim::Term, _)
        );
        stmt.op.for_operands(|&atom| found |= is_prob(&builder.type_of(atom)));
        found || stmt.results.iter().any(|&var| is_prob(&builder.vars[var].ty))
    };
    let signature = &builder.functions[function].signature;
    if !signature.params.iter().chain(&signature.results).any(is_prob) && !body.any_stmt(&has_work)
    {
        builder.finished.insert(function);
    }
}
