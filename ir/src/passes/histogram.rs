//! The histogram rewrite. In a loop over `k`, a reduction over `i` whose terms are neutral unless
//! `k == e(i)` makes a pass over `i` for every `k`. One pass before the loop, which sends each term
//! to bin `e(i)`, serves them all. A histogram that is filtered so gains a dimension.
//!
//! Runs after hoisting, which leaves in the loop over `k` only what depends on it.

use super::hoist::{self, Reach};
use super::simplify;
use crate::program::Channel;
use crate::walk::{Substitution, VarSet};
use crate::{
    Arith, Atom, Block, Build, Builder, Effect, For, If, IntWidth, Op, Output, Prim, Stmt, Var,
    cost,
};

const MOST_DIMENSIONS: usize = 3;
const LARGEST_BODY: usize = 300;
/// What a term needs from the loop over `k` is computed again for each term, up to this cost.
const MOST_RECOMPUTED: usize = 100;

pub(super) fn run(builder: &mut Builder, mut body: Block, width: IntWidth) -> Block {
    for _ in 0..MOST_DIMENSIONS {
        let mut rewriter = Rewriter { builder, width, changed: false };
        rewriter.visit(&mut body);
        if !rewriter.changed {
            break;
        }
        body = simplify::run(builder, body, width);
        body = hoist::run(builder, body, Reach::Certain);
    }
    body
}

struct Rewriter<'a> {
    builder: &'a mut Builder,
    width: IntWidth,
    changed: bool,
}

impl Build for Rewriter<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

/// The loop over `k`.
struct Outer<'a> {
    key: Var,
    count: Atom,
    params: &'a [Var],
    /// The statements of its body before the reduction.
    before: &'a [Stmt],
}

/// A comparison `key == bin` that the terms are neutral without.
#[derive(Clone, Copy)]
struct Filter {
    test: Var,
    bin: Atom,
}

impl Rewriter<'_> {
    fn visit(&mut self, block: &mut Block) {
        let stmts = std::mem::take(&mut block.stmts);
        (block.stmts, ()) = self.capture(|this| {
            for mut stmt in stmts {
                stmt.op.blocks_mut().for_each(|inner| this.visit(inner));
                if let Op::For(each) = &mut stmt.op {
                    this.rewrite_reductions_in(each);
                }
                this.push(stmt);
            }
        });
    }

    fn rewrite_reductions_in(&mut self, each: &mut For) {
        let mut kept = Vec::new();
        for stmt in std::mem::take(&mut each.body.stmts) {
            let outer = Outer {
                key: each.index(),
                count: each.count,
                params: &each.body.params,
                before: &kept,
            };
            match self.rewrite(&outer, &stmt) {
                Some(lookups) => kept.extend(lookups),
                None => kept.push(stmt),
            }
        }
        each.body.stmts = kept;
    }

    /// Adds the histogram to the current block, and gives what replaces the reduction.
    fn rewrite(&mut self, outer: &Outer, stmt: &Stmt) -> Option<Vec<Stmt>> {
        let inner =
            stmt.as_for().filter(|inner| inner.is_parallel() && !inner.outputs.is_empty())?;
        if inner.outputs.iter().any(|output| output.monoid().is_none())
            || stmt.op.size() > LARGEST_BODY
            || self.builder.effect(&stmt.op) == Effect::Effectful
        {
            return None;
        }
        let mut keyed: VarSet = outer.params.iter().copied().collect();
        keyed.extend(outer.before.iter().flat_map(|stmt| &stmt.results));
        let mut shape_varies = false;
        stmt.op.for_operands(|atom| shape_varies |= atom.is_in(&keyed));
        if shape_varies
            || stmt
                .op
                .blocks()
                .skip(1)
                .any(|combine| combine.free_vars().iter().any(|var| keyed.contains(var)))
        {
            return None;
        }
        let needed = needed_from(outer, &inner.body)?;
        note_dependents(&inner.body, &mut keyed);
        let filters = candidate_filters(&inner.body, outer.key, &keyed);
        let filter =
            filters.into_iter().find(|filter| self.is_neutral_without(stmt, filter.test))?;
        self.changed = true;
        Some(self.build(outer, stmt, &needed, &keyed, filter))
    }

    fn is_neutral_without(&mut self, stmt: &Stmt, test: Var) -> bool {
        let mut trial = stmt.as_for().expect("only loops are rewritten").clone();
        trial.body.substitute(&Substitution::from_iter([(test, Atom::Bool(false))]));
        trial.body = simplify::run(self.builder, trial.body, self.width);
        trial.channels(&stmt.results).all(|(output, values, _)| {
            output.monoid().is_some_and(|monoid| values.ends_with(&monoid.neutral))
        })
    }

    fn build(
        &mut self,
        outer: &Outer,
        stmt: &Stmt,
        needed: &[Stmt],
        keyed: &VarSet,
        filter: Filter,
    ) -> Vec<Stmt> {
        let mut inner = stmt.as_for().expect("only loops are rewritten").clone();
        let term = Block {
            params: vec![outer.key, inner.index()],
            stmts: [needed, &inner.body.stmts].concat(),
            results: inner.body.results.clone(),
        };
        let original = inner.body.clone();
        let channels = inner.take_channels(&mut stmt.results.clone());
        let body = self.loop_body(&[], |this, index, _| {
            let mut renamed = Substitution::from_iter([(original.params[0], index)]);
            let bin = this.reach_bin(&original, filter, keyed, &mut renamed);
            let has_bin = this.prim(Prim::InBounds, &[bin, outer.count]);
            // Without a bin the values are ignored.
            let mut values =
                this.when(has_bin, |this| this.splice_copy(&term, &[bin, index])).into_iter();
            let mut results = Vec::new();
            for channel in &channels {
                results.push(match channel.output {
                    Output::Histogram { bins, .. } => {
                        let column = values.next().expect("a histogram's values start with a bin");
                        this.cell(bin, has_bin, column, bins)
                    }
                    _ => bin,
                });
                results.extend(values.by_ref().take(channel.results.len()));
            }
            results
        });
        let outputs = channels.iter().map(|channel| self.widened(channel, outer.count)).collect();
        let any_key = self.prim(Prim::Less, &[Atom::Int(0), outer.count]);
        let count = self.prim(Prim::Select, &[any_key, inner.count, Atom::Int(0)]);
        let mut tables = self.emit_for(For { count, state: vec![], outputs, body }).into_iter();
        let lookups = self.capture(|this| {
            for channel in &channels {
                for (&result, table) in channel.results.iter().zip(tables.by_ref()) {
                    let op = match channel.output {
                        Output::Histogram { bins, .. } => {
                            let start = this.prim(Prim::MUL, &[outer.key.into(), bins]);
                            Op::Prim(Prim::Slice, vec![table, start, bins])
                        }
                        _ => Op::Prim(Prim::Index, vec![table, outer.key.into()]),
                    };
                    this.push(Stmt { results: vec![result], op });
                }
            }
        });
        lookups.0
    }

    fn widened(&mut self, channel: &Channel, rows: Atom) -> Output {
        let mut monoid = channel.output.monoid().expect("only reductions are rewritten").clone();
        monoid.combine = self.builder.copy_block(&monoid.combine);
        let bins = match channel.output {
            Output::Histogram { bins, .. } => self.library("table_size", &[rows, bins])[0],
            _ => rows,
        };
        Output::Histogram { bins, monoid }
    }

    /// The bin of a table with rows of `width`, or -1.
    fn cell(&mut self, row: Atom, has_row: Atom, column: Atom, width: Atom) -> Atom {
        let has_column = self.prim(Prim::InBounds, &[column, width]);
        let exists = self.prim(Prim::And, &[has_row, has_column]);
        let start = self.prim(Prim::Wrapping(Arith::Mul, IntWidth::FULL), &[row, width]);
        let cell = self.prim(Prim::Wrapping(Arith::Add, IntWidth::FULL), &[start, column]);
        self.prim(Prim::Select, &[exists, cell, Atom::Int(-1)])
    }

    /// Copies what the block does on its way to the filter, apart from what depends on the key.
    /// Gives the bin, or -1 if the filter is not reached.
    fn reach_bin(
        &mut self,
        block: &Block,
        filter: Filter,
        keyed: &VarSet,
        renamed: &mut Substitution,
    ) -> Atom {
        let has_filter = |block: &Block| block.any_stmt(&|stmt| stmt.results == [filter.test]);
        for stmt in &block.stmts {
            match &stmt.op {
                _ if stmt.results == [filter.test] => return filter.bin.substituted(renamed),
                Op::If(branch) if stmt.op.blocks().any(has_filter) => {
                    let mut side = |this: &mut Self, block: &Block| {
                        this.block(&[], |this, _| {
                            let reached = has_filter(block)
                                .then(|| this.reach_bin(block, filter, keyed, renamed));
                            vec![reached.unwrap_or(Atom::Int(-1))]
                        })
                    };
                    let (then, otherwise) =
                        (side(self, &branch.then), side(self, &branch.otherwise));
                    let condition = branch.condition.substituted(renamed);
                    return self.emit_if(If { condition, rare: false, then, otherwise })[0];
                }
                op if op.uses_any(keyed) => {}
                _ => {
                    let copy = self.builder.copy_stmt(stmt, renamed);
                    self.push(copy);
                }
            }
        }
        unreachable!("the filter is in this block")
    }
}

/// The statements of the outer body that `body` needs, if they are cheap and read no state.
fn needed_from(outer: &Outer, body: &Block) -> Option<Vec<Stmt>> {
    let mut wanted: VarSet = body.free_vars().into_iter().collect();
    let mut needed = Vec::new();
    for stmt in outer.before.iter().rev() {
        // A check may be what makes a later read safe.
        let guards =
            stmt.results.is_empty() && stmt.as_for().is_none() && stmt.op.uses_any(&wanted);
        if guards || stmt.results.iter().any(|var| wanted.contains(var)) {
            stmt.op.for_uses(&mut |var| _ = wanted.insert(var));
            needed.push(stmt.clone());
        }
    }
    needed.reverse();
    let cost: usize = needed.iter().map(|stmt| cost::of_op(&stmt.op)).sum();
    let has_loop = needed.iter().any(|stmt| stmt.as_for().is_some());
    let reads_state = outer.params[1..].iter().any(|param| wanted.contains(param));
    (cost <= MOST_RECOMPUTED && !has_loop && !reads_state).then_some(needed)
}

fn note_dependents(block: &Block, keyed: &mut VarSet) {
    for stmt in &block.stmts {
        stmt.op.blocks().for_each(|inner| note_dependents(inner, keyed));
        if stmt.op.uses_any(keyed) {
            keyed.extend(&stmt.results);
        }
    }
}

/// The comparisons of the key with something else, under conditions that do not depend on it.
fn candidate_filters(block: &Block, key: Var, keyed: &VarSet) -> Vec<Filter> {
    let in_stmt = |stmt: &Stmt| match &stmt.op {
        Op::Prim(Prim::Equal, args) if args.contains(&key.into()) => {
            let bin = args.iter().find(|arg| !arg.is_in(keyed));
            bin.map(|&bin| Filter { test: stmt.results[0], bin }).into_iter().collect()
        }
        Op::If(branch) if !branch.condition.is_in(keyed) => {
            stmt.op.blocks().flat_map(|side| candidate_filters(side, key, keyed)).collect()
        }
        _ => vec![],
    };
    block.stmts.iter().flat_map(in_stmt).collect()
}
