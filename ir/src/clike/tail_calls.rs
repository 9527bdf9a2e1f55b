//! Tail calls in constant stack, whatever the C compiler does.
//!
//! Only those that can recur matter: the *jumps*. A function's jump to itself starts it again. Any
//! other is a plain call while the stack is shallow, and the C compiler usually reuses the frame.
//! If it does not, the stack grows a little, until a jump through a closure sees that and bounces.
//! So that every cycle has such a jump, one of direct calls gets a detour through a closure.

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::closures::Lifted;
use crate::{
    Atom, Block, Build, Builder, Effect, FunctionId, If, Object, Op, Prim, Program, Runtime, Stmt,
    Type, VarSet,
};

/// A function, or `None` for any boxed closure.
type Node = Option<FunctionId>;

fn callee(stmt: &Stmt) -> Option<Node> {
    match stmt.as_prim()?.0 {
        Prim::Call(function) => Some(Some(function)),
        Prim::Object(Object::Apply) => Some(None),
        _ => None,
    }
}

/// For each node that is on a cycle with others, a number that those share.
fn cycles(
    program: &Program,
    functions: &[FunctionId],
    boxed: &[FunctionId],
) -> FxHashMap<Node, usize> {
    let mut graph = DiGraphMap::<Node, (), FxBuildHasher>::from_edges(
        boxed.iter().map(|&code| (None, Some(code))),
    );
    // Only a word can say that its call has bounced.
    let gives_word = |it: &&FunctionId| program.functions[**it].signature.results == [Type::Any];
    for &function in functions.iter().filter(gives_word) {
        program.functions[function].body.for_tails(&mut |stmt| {
            callee(stmt).into_iter().for_each(|to| _ = graph.add_edge(Some(function), to, ()));
        });
    }
    let groups = tarjan_scc(&graph).into_iter().filter(|group| group.len() > 1).zip(0..);
    groups.flat_map(|(group, number)| group.into_iter().map(move |node| (node, number))).collect()
}

pub(super) fn add_detours(builder: &mut Builder, functions: &[FunctionId]) {
    let cycles = cycles(builder, functions, &[]);
    for &function in functions {
        if let Some(cycle) = cycles.get(&Some(function)) {
            let mut body = std::mem::take(&mut builder.functions[function].body);
            // No cycle can go to a later function at every step.
            let goes_back = |to: FunctionId| to < function && cycles.get(&Some(to)) == Some(cycle);
            add_detours_to(builder, &mut body, &goes_back);
            builder.functions[function].body = body;
        }
    }
}

fn add_detours_to(
    builder: &mut Builder,
    block: &mut Block,
    goes_back: &impl Fn(FunctionId) -> bool,
) {
    if block.tail().is_none() {
        return;
    }
    let last = &mut block.stmts.last_mut().expect("it has a tail").op;
    match last {
        Op::Prim(call @ Prim::Call(_), args) if matches!(*call, Prim::Call(to) if goes_back(to)) => {
            let (call, args) = (*call, std::mem::take(args));
            block.stmts.pop();
            let (stmts, results) = builder.capture(|builder| {
                let condition = builder.prim(Prim::Runtime(Runtime::IsDeep), &[]);
                let then = builder.block(&[], |builder, _| {
                    let later =
                        builder.lambda_with(Effect::Effectful, &[Type::Any], |builder, _| {
                            builder.prims(call, &args)
                        });
                    vec![builder.apply_boxed(later, &[Atom::Int(0)])]
                });
                let otherwise = builder.block(&[], |builder, _| builder.prims(call, &args));
                builder.emit_if(If { condition, rare: true, then, otherwise })
            });
            block.stmts.extend(stmts);
            block.results = results;
        }
        op if op.is_branch() => {
            op.blocks_mut().for_each(|side| add_detours_to(builder, side, goes_back))
        }
        _ => {}
    }
}

/// Calls are known by their one result.
#[derive(Default)]
pub(super) struct Jumps {
    /// Those to other functions, and through closures.
    pub onward: VarSet,
    pub restarts: VarSet,
    pub may_bounce: FxHashSet<FunctionId>,
}

impl Jumps {
    pub fn of(program: &Program, lifted: &Lifted) -> Jumps {
        let functions: Vec<FunctionId> = lifted.functions.keys().copied().collect();
        let is_boxed =
            |code: &FunctionId| lifted.functions[code].as_ref().is_some_and(|it| it.is_boxed);
        let boxed: Vec<FunctionId> = functions.iter().copied().filter(is_boxed).collect();
        let (cycles, mut jumps) = (cycles(program, &functions, &boxed), Jumps::default());
        for function in functions {
            let cycle = cycles.get(&Some(function));
            jumps.may_bounce.extend(cycle.map(|_| function));
            program.functions[function].body.for_tails(&mut |stmt| match callee(stmt) {
                Some(to) if to == Some(function) => jumps.restarts.extend(&stmt.results),
                Some(to) if cycle.is_some() && cycles.get(&to) == cycle => {
                    jumps.onward.extend(&stmt.results)
                }
                _ => {}
            });
        }
        jumps
    }

    pub fn is_onward(&self, stmt: &Stmt) -> bool {
        stmt.results.first().is_some_and(|result| self.onward.contains(result))
    }

    pub fn is_restart(&self, stmt: &Stmt) -> bool {
        stmt.results.first().is_some_and(|result| self.restarts.contains(result))
    }
}
