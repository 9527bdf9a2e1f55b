//! Lets the runtime spread over threads a loop that collects objects.
//!
//! Such a loop may call anything, so neither its cost nor all of its effects are known here. This
//! pass proves the code that it can see *isolated*: it changes nothing that another iteration could
//! see. The runtime times the first iterations, and checks the closures that the loop could call.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Atom, Block, Build, Builder, Effect, For, ForeignId, FunctionId, GlobalId, Memory, Object, Op,
    Output, Prim, Program, Runtime, Stmt, Type, cost,
};

/// A cheaper body is limited by memory, and not by the processor.
const CHEAPEST_BODY: usize = 16;

/// What some code does itself, with the closures that it makes.
#[derive(Default)]
struct Summary {
    meddles: bool,
    calls_closures: bool,
    globals: BTreeSet<GlobalId>,
    functions: Vec<FunctionId>,
}

pub(crate) struct Isolation {
    summaries: FxHashMap<FunctionId, Summary>,
    unsafe_foreigns: FxHashSet<ForeignId>,
    /// The functions that are not isolated.
    meddlers: FxHashSet<FunctionId>,
}

impl Isolation {
    fn of(program: &Program) -> Isolation {
        let foreigns = program.foreigns.iter().filter(|(_, foreign)| !foreign.is_thread_safe);
        let (summaries, meddlers) = Default::default();
        let mut found = Isolation {
            unsafe_foreigns: foreigns.map(|(id, _)| id).collect(),
            summaries,
            meddlers,
        };
        for group in program.function_groups() {
            for &function in &group {
                found.summaries.insert(function, found.summary(&program.functions[function].body));
            }
            if group.iter().any(|function| found.meddles(&found.summaries[function])) {
                found.meddlers.extend(group);
            }
        }
        found
    }

    pub fn if_spread(program: &Program) -> Option<Isolation> {
        let spreads = |stmt: &Stmt| matches!(stmt.op, Op::Prim(Prim::Runtime(Runtime::Spread), _));
        program
            .functions
            .values()
            .any(|function| function.body.any_stmt(&spreads))
            .then(|| Isolation::of(program))
    }

    /// A block's mutable fields are left out: code that replaces one asks first if it is shared.
    fn summary(&self, block: &Block) -> Summary {
        let mut summary = Summary::default();
        block.for_functions(&mut |function| summary.functions.push(function));
        block.for_stmts(&mut |stmt| match stmt.as_prim().map(|(prim, _)| prim) {
            Some(Prim::Global(global)) => _ = summary.globals.insert(global),
            Some(Prim::Apply | Prim::Object(Object::Apply)) => summary.calls_closures = true,
            Some(Prim::Foreign(foreign)) => {
                summary.meddles |= self.unsafe_foreigns.contains(&foreign)
            }
            Some(Prim::Runtime(
                Runtime::Spread | Runtime::Parallel | Runtime::Blame(_) | Runtime::IsDeep,
            )) => {}
            Some(Prim::Runtime(_) | Prim::SetGlobal(_) | Prim::Memory(Memory::Replace)) => {
                summary.meddles = true
            }
            _ => {}
        });
        summary
    }

    fn meddles(&self, summary: &Summary) -> bool {
        summary.meddles || summary.functions.iter().any(|function| self.meddlers.contains(function))
    }

    pub fn allows(&self, block: &Block) -> bool {
        !self.meddles(&self.summary(block))
    }

    /// With all that its functions do.
    fn closed(&self, mut summary: Summary) -> Summary {
        let mut seen = FxHashSet::default();
        while let Some(function) = summary.functions.pop() {
            if seen.insert(function) {
                summary.absorb(&self.summaries[&function]);
            }
        }
        summary
    }

    /// The globals that any isolated closure may read.
    fn closure_globals(&self, program: &Program) -> BTreeSet<GlobalId> {
        let mut all = Summary::default();
        for &function in self.summaries.keys() {
            program.functions[function].body.for_stmts(&mut |stmt| match &stmt.op {
                Op::Lambda(body) if self.allows(body) => all.absorb(&self.summary(body)),
                Op::Prim(Prim::Object(Object::Closure(code)), _)
                    if !self.meddlers.contains(code) =>
                {
                    all.functions.push(*code)
                }
                _ => {}
            });
        }
        self.closed(all).globals
    }
}

impl Summary {
    fn absorb(&mut self, other: &Summary) {
        self.calls_closures |= other.calls_closures;
        self.globals.extend(&other.globals);
        self.functions.extend(&other.functions);
    }
}

pub(super) fn run(builder: &mut Builder) {
    let isolation = Isolation::of(builder);
    let closure_globals = isolation.closure_globals(builder);
    let spreader = Spreader { isolation, closure_globals };
    super::each_function(builder, |builder, mut body| {
        spreader.block(builder, &mut body);
        body
    });
}

struct Spreader {
    isolation: Isolation,
    closure_globals: BTreeSet<GlobalId>,
}

impl Spreader {
    fn block(&self, builder: &mut Builder, block: &mut Block) {
        let stmts = std::mem::take(&mut block.stmts);
        (block.stmts, ()) = builder.capture(|builder| {
            for mut stmt in stmts {
                stmt.op.blocks_mut().for_each(|inner| self.block(builder, inner));
                match stmt.op {
                    Op::For(each) if self.suits(builder, &each) => {
                        self.spread(builder, *each, stmt.results)
                    }
                    _ => builder.push(stmt),
                }
            }
        });
    }

    fn suits(&self, program: &Program, each: &For) -> bool {
        each.is_parallel()
            && !each.outputs.is_empty()
            && each.outputs.iter().all(|output| matches!(output, Output::Collect))
            && program.types_of(&each.body.results).iter().all(|ty| *ty == Type::Any)
            && cost::of_block(&each.body) >= CHEAPEST_BODY
            && self.isolation.allows(&each.body)
    }

    fn spread(&self, builder: &mut Builder, each: For, arrays: Vec<crate::Var>) {
        let mut reach = self.isolation.closed(self.isolation.summary(&each.body));
        reach.globals.extend(self.closure_globals.iter().filter(|_| reach.calls_closures));
        for &array in &arrays {
            builder.push(Stmt {
                results: vec![array],
                op: Op::Prim(Prim::Memory(Memory::Allocate), vec![each.count]),
            });
        }
        let worker =
            builder.lambda_with(Effect::Effectful, &[Type::INT, Type::INT], |builder, range| {
                builder.fold(range[1], &[], |builder, step, _| {
                    let index = builder.prim(Prim::ADD, &[range[0], step]);
                    for (&array, element) in arrays.iter().zip(builder.splice(each.body, &[index]))
                    {
                        builder.prims(Prim::Memory(Memory::Store), &[array.into(), index, element]);
                    }
                    vec![]
                });
                vec![builder.record(&[])]
            });
        let mut operands: Vec<Atom> = vec![builder.boxed(worker), each.count];
        for global in reach.globals {
            if builder.globals[global].ty == Type::Any {
                operands.push(builder.prim(Prim::Global(global), &[]));
            }
        }
        builder.prims(Prim::Runtime(Runtime::Spread), &operands);
    }
}
