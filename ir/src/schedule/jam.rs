//! Register tiling: several iterations of a loop run in step, with their inner loops made one. They
//! then share what they load, and none waits for its own last result.

use itertools::Itertools;

use super::joint_monoid;
use crate::passes::{merge_loop_pair, simplify_block};
use crate::{Atom, Block, Build, Builder, For, Op, Output, Prim, Stmt, VarSet};

const ROWS: usize = 4;
const LARGEST_TILED: usize = 40;

/// `stmts` is as many copies of some code, none of which depends on another.
pub(super) fn in_step(stmts: Vec<Stmt>, copies: usize) -> Vec<Stmt> {
    if !stmts.iter().any(|stmt| stmt.as_for().is_some()) {
        return stmts;
    }
    let mut places = vec![Vec::new(); stmts.len() / copies];
    (0..places.len()).cycle().zip(stmts).for_each(|(at, stmt)| places[at].push(stmt));
    let joined = |same: Vec<Stmt>| {
        let mut counts = same.iter().map(|stmt| stmt.as_for().map(|each| each.count));
        if !matches!(counts.all_equal_value(), Ok(Some(_))) {
            return same;
        }
        let mut merged = same.into_iter().reduce(merge_loop_pair).expect("there is a copy");
        let Op::For(each) = &mut merged.op else { unreachable!("loops merge into a loop") };
        each.body.stmts = in_step(std::mem::take(&mut each.body.stmts), copies);
        vec![merged]
    };
    places.into_iter().flat_map(joined).collect()
}

/// Whether a loop two levels down reads what does not depend on `own`, which it adds to.
fn shares_reads(block: &Block, own: &mut VarSet, depth: usize) -> bool {
    block.stmts.iter().any(|stmt| {
        let mut depends = false;
        stmt.op.for_operands(|atom| depends |= atom.is_in(own));
        let shares = match &stmt.op {
            Op::Prim(prim, _) => *prim == Prim::Index && depth >= 2 && !depends,
            Op::For(each) => !depends && shares_reads(&each.body, own, depth + 1),
            _ => false,
        };
        if stmt.op.uses_any(own) {
            own.extend(&stmt.results);
        }
        shares
    })
}

pub(super) fn suits(each: &For) -> bool {
    each.outputs.iter().all(|output| matches!(output, Output::Reduce(_)))
        && each.body.size() <= LARGEST_TILED
        && shares_reads(&each.body, &mut VarSet::from_iter([each.index()]), 0)
}

/// The iterations must be independent. A last group that is short repeats the last of them, so only
/// a loop that just stores and reduces is changed.
pub(super) fn rows(builder: &mut Builder, each: For) -> For {
    if !suits(&each) {
        return each;
    }
    let count = builder.library("divide_up", &[each.count, Atom::Int(ROWS as i64)])[0];
    let last = builder.prim(Prim::SUB, &[each.count, Atom::Int(1)]);
    let monoid = joint_monoid(builder, &each.outputs);
    let body = builder.loop_body(&[], |builder, group, _| {
        let first = builder.prim(Prim::MUL, &[group, Atom::Int(ROWS as i64)]);
        let one_row = |builder: &mut Builder, row: usize| {
            let index = builder.prim(Prim::ADD, &[first, Atom::Int(row as i64)]);
            let is_new = builder.prim(Prim::LessEqual, &[index, last]);
            let index = builder.prim(Prim::Min, &[index, last]);
            let terms = builder.splice_copy(&each.body, &[index]).into_iter().zip(&monoid.neutral);
            terms.map(|(term, &none)| builder.prim(Prim::Select, &[is_new, term, none])).collect()
        };
        let (stmts, terms): (_, Vec<Vec<Atom>>) =
            builder.capture(|builder| (0..ROWS).map(|row| one_row(builder, row)).collect());
        builder.current().extend(in_step(stmts, ROWS));
        let combine = |a: Vec<Atom>, b| builder.splice_copy(&monoid.combine, &[a, b].concat());
        terms.into_iter().reduce(combine).expect("there is a row")
    });
    For { count, body: simplify_block(builder, body), ..each }
}
