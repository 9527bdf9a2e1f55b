//! Fusion. A producer whose elements cost about as much as loading them is inlined wherever it is
//! indexed. Other loops over the same range merge into one, in which a consumer takes each element
//! straight from its producer. Neither repeats costly work.
//!
//! Runs after hoisting, since a merged loop is invariant only if both its parts were.

mod nests;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use self::nests::Products;
use super::dead_code;
use crate::walk::{Substitution, VarSet};
use crate::{Atom, Block, Build, Builder, Effect, For, Op, Output, Prim, Stmt, Var, cost};

const CHEAP_ELEMENT: usize = 4;
const COSTLIEST_SERIALISED: usize = 24;
/// How far back to look for a loop to merge with, in statements, and how large to let one grow.
const WINDOW: usize = 64;
const LARGEST_MERGED: usize = 400;

pub(super) fn run(builder: &mut Builder, mut body: Block) -> Block {
    let mut other_uses = body.use_counts();
    body.for_stmts(&mut |stmt| {
        if let Some((Prim::Index, [Atom::Var(array), _])) = stmt.as_prim() {
            other_uses.entry(*array).and_modify(|count| *count -= 1);
        }
    });
    let only_indexed = other_uses.into_iter().filter(|(_, count)| *count == 0).map(|(var, _)| var);
    let mut changed = VarSet::default();
    body.for_stmts(&mut |stmt| {
        if stmt.op.changes_array() {
            stmt.op.for_operands(|atom| {
                changed.extend(atom.var().filter(|&var| builder.vars[var].ty.is_managed()))
            });
        }
    });
    let mut inliner = Inliner {
        changed,
        builder,
        only_indexed: only_indexed.collect(),
        producers: FxHashMap::default(),
        replaced: Substitution::default(),
    };
    inliner.visit(&mut body);
    dead_code::run(builder, &mut body);
    let products = Products::of(&body);
    merge_loops(builder, &products, &mut body);
    body
}

struct Inliner<'a> {
    builder: &'a mut Builder,
    only_indexed: VarSet,
    /// The arrays that may be changed in place. Reading one later would force a copy.
    changed: VarSet,
    /// For each cheap array, a block from an index to the element.
    producers: FxHashMap<Var, Rc<Block>>,
    replaced: Substitution,
}

impl Build for Inliner<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Inliner<'_> {
    fn visit(&mut self, block: &mut Block) {
        let stmts = std::mem::take(&mut block.stmts);
        (block.stmts, ()) = self.capture(|this| stmts.into_iter().for_each(|stmt| this.stmt(stmt)));
        block.results.iter_mut().for_each(|atom| *atom = atom.substituted(&self.replaced));
    }

    fn stmt(&mut self, mut stmt: Stmt) {
        stmt.op.for_operands_mut(|atom| *atom = atom.substituted(&self.replaced));
        stmt.op.blocks_mut().for_each(|block| self.visit(block));
        if let Some((Prim::Index, &[Atom::Var(array), index])) = stmt.as_prim()
            && let Some(producer) = self.producers.get(&array).cloned()
        {
            let element = self.splice_copy(&producer, &[index])[0];
            self.replaced.insert(stmt.results[0], element);
            return;
        }
        if let Some(each) = stmt.as_for().filter(|each| each.is_parallel())
            && each.body.size() <= WINDOW
            && !stmt.op.uses_any(&self.changed)
            && self.builder.block_effect(&each.body) <= Effect::Guarded
        {
            for (output, values, results) in each.channels(&stmt.results) {
                if matches!(output, Output::Collect) && self.only_indexed.contains(&results[0]) {
                    let mut element = Block { results: values.to_vec(), ..each.body.clone() };
                    dead_code::run(self.builder, &mut element);
                    if cost::of_block(&element) <= CHEAP_ELEMENT && !has_loop(&element) {
                        self.producers.insert(results[0], Rc::new(element));
                    }
                }
            }
        }
        self.push(stmt);
    }
}

impl Op {
    fn changes_array(&self) -> bool {
        let is_update = |op: &Op| matches!(op, Op::Prim(prim, _) if prim.updates());
        is_update(self) || self.blocks().any(|block| block.any_stmt(&|stmt| is_update(&stmt.op)))
    }
}

fn has_loop(block: &Block) -> bool {
    block.any_stmt(&|stmt| stmt.as_for().is_some_and(|each| !each.outputs.is_empty()))
}

fn merge_loops(builder: &mut Builder, products: &Products, block: &mut Block) {
    merge_in(block, |earlier, second| Some((merge_plan(builder, earlier, second)?, None)));
    merge_in(block, |earlier, second| {
        let nest = nests::reshaped(builder, products, &earlier[0], second)?;
        Some((merge_plan(builder, earlier, &nest)?, Some(nest)))
    });
    let inner = block.stmts.iter_mut().flat_map(|stmt| stmt.op.blocks_mut());
    inner.for_each(|inner| merge_loops(builder, products, inner));
}

/// `plan` gives what [`merge_plan`] does, and any loop to take the second one's place.
fn merge_in(
    block: &mut Block,
    mut plan: impl FnMut(&[Stmt], &Stmt) -> Option<(Vec<bool>, Option<Stmt>)>,
) {
    for mut stmt in std::mem::take(&mut block.stmts) {
        let nearest = block.stmts.len().saturating_sub(WINDOW);
        let mut after = Vec::new();
        for at in (nearest..block.stmts.len()).rev() {
            let Some((follows, stand_in)) = plan(&block.stmts[at..], &stmt) else { continue };
            let mut moved = block.stmts.split_off(at).into_iter();
            let first = moved.next().expect("the plan starts at a loop");
            stmt = merge(first, stand_in.unwrap_or(stmt));
            for (between, follows) in moved.zip(follows) {
                if follows { &mut after } else { &mut block.stmts }.push(between);
            }
            break;
        }
        block.stmts.push(stmt);
        block.stmts.append(&mut after);
    }
}

/// If the loop that starts `earlier` can merge with `second`, which of the statements between
/// them must follow the merged loop.
fn merge_plan(builder: &Builder, earlier: &[Stmt], second: &Stmt) -> Option<Vec<bool>> {
    let (first, between) = earlier.split_first()?;
    let (a, b) = (first.as_for()?, second.as_for()?);
    let has_histogram = |each: &For| each.outputs.iter().any(Output::is_histogram);
    if a.count != b.count
        || between.iter().any(|stmt| stmt.op.changes_array())
        || has_histogram(a) != has_histogram(b)
        || first.op.size() + second.op.size() > LARGEST_MERGED
        || earlier.iter().chain([second]).any(|stmt| builder.effect(&stmt.op) == Effect::Effectful)
    {
        return None;
    }
    let mut dependent: VarSet = first.results.iter().copied().collect();
    let mut follows = Vec::new();
    for stmt in between {
        let depends = stmt.op.uses_any(&dependent);
        if depends && builder.effect(&stmt.op) == Effect::MayFail {
            return None;
        }
        dependent.extend(stmt.results.iter().filter(|_| depends));
        follows.push(depends);
    }
    let (mut uses, mut forwardable) = (0, 0);
    second.op.for_uses(&mut |var| uses += usize::from(dependent.contains(&var)));
    let elements = collected_elements(first);
    b.body.for_stmts(&mut |stmt| {
        forwardable += usize::from(forwarded(stmt, b.index(), &elements).is_some())
    });
    // A flat loop would lose its own lanes inside a nest, which only shared elements make up for.
    // Likewise beside a loop that must run in order.
    let is_in_order =
        |each: &For| !each.is_parallel() || each.outputs.iter().any(Output::is_ordered);
    let loses_little =
        |each: &For| is_in_order(each) || cost::of_block(&each.body) <= COSTLIEST_SERIALISED;
    let worthwhile = match is_in_order(a) || is_in_order(b) {
        false => uses > 0 || has_loop(&a.body) == has_loop(&b.body),
        true => {
            uses > 0 && (loses_little(a) && loses_little(b) || a.is_parallel() && b.is_parallel())
        }
    };
    (uses == forwardable && worthwhile).then_some(follows)
}

/// For each array that the loop collects, the body's value for it.
fn collected_elements(stmt: &Stmt) -> Substitution {
    let channels = stmt.as_for().into_iter().flat_map(|each| each.channels(&stmt.results));
    let collected = channels.filter(|(output, ..)| matches!(output, Output::Collect));
    collected.map(|(_, values, results)| (results[0], values[0])).collect()
}

fn forwarded(stmt: &Stmt, index: Var, elements: &Substitution) -> Option<Atom> {
    match stmt.as_prim()? {
        (Prim::Index, &[Atom::Var(array), at]) if at == index.into() => {
            elements.get(&array).copied()
        }
        _ => None,
    }
}

/// The second loop must use only elements of the first, each in its own iteration.
pub(crate) fn merge(mut first: Stmt, mut second: Stmt) -> Stmt {
    let elements = collected_elements(&first);
    let (Op::For(a), Op::For(b)) = (&mut first.op, &mut second.op) else {
        unreachable!("only loops are planned")
    };
    let mut replaced = Substitution::from_iter([(b.index(), a.index().into())]);
    let index = b.index();
    remove_forwarded(&mut b.body, index, &elements, &mut replaced);
    b.body.substitute(&replaced);
    a.body.stmts.append(&mut b.body.stmts);
    let channels =
        [a.take_channels(&mut first.results), b.take_channels(&mut second.results)].concat();
    a.state.append(&mut b.state);
    a.body.params.extend(&b.body.params[1..]);
    a.body.results.append(&mut b.body.results);
    first.results.append(&mut second.results);
    a.add_channels(&mut first.results, channels);
    first
}

fn remove_forwarded(
    block: &mut Block,
    index: Var,
    elements: &Substitution,
    replaced: &mut Substitution,
) {
    block.stmts.retain_mut(|stmt| {
        stmt.op.blocks_mut().for_each(|inner| remove_forwarded(inner, index, elements, replaced));
        let element = forwarded(stmt, index, elements);
        replaced.extend(element.map(|element| (stmt.results[0], element)));
        element.is_none()
    });
}
