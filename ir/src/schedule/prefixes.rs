//! Threads for a loop whose state is only running totals and arrays that it scatters into, as scans,
//! filters and their fusions are. One pass totals each block. Then each block runs again, from the
//! total of those before it.

use itertools::Itertools;

use super::{Plan, schedule_block, shifted, threads};
use crate::passes::{remove_dead_code, simplify_block};
use crate::{
    Atom, Block, Build, Builder, Effect, For, Memory, Monoid, Op, Output, Prim, Stmt, Var, VarSet,
};

/// The loop, taken apart.
pub(super) struct Prefixes {
    /// Where in the state the totals are. The rest of it is arrays.
    totals: Vec<usize>,
    /// From the index to what each total takes in.
    terms: Block,
    monoid: Monoid,
}

fn find(each: &For, param: Var, is_wanted: fn(Prim) -> bool) -> Option<&Stmt> {
    let mut stmts = each.body.stmts.iter();
    stmts.find(|stmt| {
        stmt.as_prim().is_some_and(|(prim, args)| is_wanted(prim) && args[0] == param.into())
    })
}

/// The statements that the results need, but for those that give `params`.
fn part(builder: &mut Builder, body: &Block, params: Vec<Var>, results: Vec<Atom>) -> Block {
    let is_kept = |stmt: &&Stmt| {
        !matches!(stmt.op, Op::Prim(Prim::Memory(Memory::Store), _))
            && !stmt.results.iter().any(|var| params.contains(var))
    };
    let stmts = body.stmts.iter().filter(is_kept).cloned().collect();
    let mut part = Block { params, stmts, results };
    remove_dead_code(builder, &mut part);
    builder.copy_block(&part)
}

pub(super) fn of(builder: &mut Builder, each: &For) -> Option<Prefixes> {
    let (body, uses) = (&each.body, each.body.use_counts());
    let (mut totals, mut marks) = (Vec::new(), Vec::new());
    for (at, (&param, &next)) in body.params[1..].iter().zip(&body.results).enumerate() {
        if let Some(scatter) = find(each, param, |prim| matches!(prim, Prim::Scatter { .. })) {
            (next == scatter.results[0].into()
                && uses[&param] == 1
                && uses[&scatter.results[0]] == 1)
                .then_some(())?;
        } else {
            totals.push(at);
            marks.push(find(each, param, |prim| prim == Prim::Term)?);
        }
    }
    let has_effects = body.any_stmt(&|stmt| super::interferes(builder, stmt));
    if has_effects || !each.outputs.iter().all(|output| matches!(output, Output::Collect)) {
        return None;
    }
    let operands =
        marks.iter().flat_map(|mark| mark.as_prim()).map(|(_, args)| args[1]).collect_vec();
    let terms = part(builder, body, vec![each.index()], operands);
    let params =
        totals.iter().map(|at| body.params[1 + at]).chain(marks.iter().map(|mark| mark.results[0]));
    let mut harmless = body.clone();
    let mut stepping: VarSet = params.clone().collect();
    harmless.stmts.retain(|stmt| {
        let steps = stmt.op.uses_any(&stepping);
        stepping.extend(stmt.results.iter().filter(|_| steps));
        steps || builder.effect(&stmt.op) <= Effect::Guarded
    });
    let combine = part(
        builder,
        &harmless,
        params.collect(),
        totals.iter().map(|&at| body.results[at]).collect(),
    );
    let inside = body.bound_vars();
    let is_closed = |block: &Block| block.free_vars().iter().all(|var| !inside.contains(var));
    let neutral = totals.iter().map(|&at| each.state[at]).collect();
    (is_closed(&terms) && is_closed(&combine) && builder.block_effect(&combine) <= Effect::Guarded)
        .then_some(Prefixes {
            totals,
            terms,
            monoid: Monoid { neutral, combine, is_ordered: true },
        })
}

impl Prefixes {
    /// The loop must collect nothing by now.
    pub(super) fn run(self, builder: &mut Builder, mut each: For, plan: Plan) -> Vec<Atom> {
        let (count, plan) = (each.count, Plan { threads: false, ..plan });
        let length = threads::block_length(builder, &each, false);
        let arrays = self.store_in_place(builder, &mut each);
        let (neutral, types) =
            (self.monoid.neutral.clone(), builder.types_of(&self.monoid.neutral));
        let starts = self.starts(builder, count, length, plan);
        // Even an empty loop has a block, which gives the last totals.
        let some = builder.prim(Prim::Max, &[count, Atom::Int(1)]);
        let (blocks, ends) =
            threads::in_blocks(builder, some, length, types, |builder, block, start, own| {
                let (index, own) = (each.index(), builder.prim(Prim::Min, &[own, count]));
                let first = starts
                    .iter()
                    .map(|&column| builder.prim(Prim::Index, &[column, block]))
                    .collect_vec();
                let body = builder.loop_body(&neutral, |builder, step, totals| {
                    let at = builder.prim(Prim::ADD, &[start, step]);
                    builder.inherit_name(index, at);
                    builder.splice(each.body, &[&[at], totals].concat())
                });
                super::one_by_one(
                    builder,
                    For { count: own, state: first, outputs: vec![], body },
                    plan,
                )
            });
        let last = builder.prim(Prim::SUB, &[blocks, Atom::Int(1)]);
        let mut totals = ends.into_iter().map(|column| builder.prim(Prim::Index, &[column, last]));
        arrays.into_iter().flat_map(|array| array.or_else(|| totals.next())).collect()
    }

    /// Takes the arrays out of the state. Gives each where it was.
    fn store_in_place(&self, builder: &mut Builder, each: &mut For) -> Vec<Option<Atom>> {
        let mut arrays = vec![None; each.state.len()];
        for at in (0..arrays.len()).rev().filter(|at| !self.totals.contains(at)) {
            let array = builder.prim(Prim::Memory(Memory::Own), &[each.state.remove(at)]);
            let (_, next) = (each.body.params.remove(1 + at), each.body.results.remove(at));
            let place = each
                .body
                .stmts
                .iter()
                .position(|stmt| stmt.results.iter().any(|&var| next == var.into()));
            let scatter = &mut each.body.stmts[place.expect("the array is scattered into")];
            let Some((_, &[_, holds, index, value])) = scatter.as_prim() else {
                unreachable!("it is a scatter")
            };
            let then = builder.block(&[], |builder, _| {
                builder.prims(Prim::Memory(Memory::Store), &[array, index, value])
            });
            let store =
                crate::If { condition: holds, rare: false, then, otherwise: Block::default() };
            *scatter = Stmt { results: vec![], op: Op::If(Box::new(store)) };
            arrays[at] = Some(array);
        }
        arrays
    }

    /// For each total, its value at the start of each block.
    fn starts(self, builder: &mut Builder, count: Atom, length: Atom, plan: Plan) -> Vec<Atom> {
        let Prefixes { terms, monoid, .. } = self;
        if monoid.neutral.is_empty() {
            return vec![];
        }
        let last = builder.prim(Prim::SUB, &[count, Atom::Int(1)]);
        let last = builder.prim(Prim::Max, &[last, Atom::Int(0)]);
        let earlier = builder.prim(Prim::Div, &[last, length]);
        let (covered, types) =
            (builder.prim(Prim::MUL, &[earlier, length]), builder.types_of(&monoid.neutral));
        let combine = builder.copy_block(&monoid.combine);
        let outputs = vec![Output::Reduce(Monoid { combine, ..monoid.clone() })];
        let (_, sums) =
            threads::in_blocks(builder, covered, length, types, |builder, _, start, own| {
                let total = builder.block(&[], |builder, _| {
                    let each = shifted(
                        builder,
                        For { count, state: vec![], outputs, body: terms },
                        start,
                        own,
                    );
                    builder.emit_for(each)
                });
                let total = simplify_block(builder, total);
                let total = schedule_block(builder, total, plan);
                builder.splice(total, &[])
            });
        let body = builder.loop_body(&monoid.neutral, |builder, block, so_far| {
            let has_sum = builder.prim(Prim::Less, &[block, earlier]);
            let step = |builder: &mut Builder| {
                let own = sums
                    .iter()
                    .map(|&column| builder.prim(Prim::Index, &[column, block]))
                    .collect_vec();
                builder.splice(monoid.combine, &[so_far, &own].concat())
            };
            [builder.if_else(has_sum, step, |_| so_far.to_vec()), so_far.to_vec()].concat()
        });
        let (count, outputs) =
            (builder.prim(Prim::ADD, &[earlier, Atom::Int(1)]), vec![Output::Collect; sums.len()]);
        let each = For { count, state: monoid.neutral, outputs, body };
        super::storing_elements(builder, each, |builder, each| builder.emit_for(each))
            .split_off(sums.len())
    }
}
