//! In an inner loop, costly work that depends on the index and not on the loops around it is the
//! same on every pass. It becomes a table, which hoisting takes out of those loops.

use rustc_hash::FxHashMap;

use crate::walk::{Substitution, VarSet};
use crate::{
    Atom, Block, Build, Builder, Effect, For, Op, Output, Prim, ProbOp, Stmt, Type, Var, cost,
};

/// About one call of `exp`.
const LEAST_COST: usize = 25;

/// Adds a loop that fills the tables to the current block, and makes `each` read them. The loop's
/// count must not be `varying`, and the loop must be certain to run.
pub(super) fn run(builder: &mut Builder, each: &mut For, varying: &VarSet) {
    let (fixed, costs) = fixed_statements(builder, &each.body, varying);
    let others =
        || each.body.stmts.iter().zip(&fixed).filter(|(_, fixed)| !**fixed).map(|(stmt, _)| stmt);
    let mut wanted: Vec<Var> = each.body.results.iter().filter_map(|atom| atom.var()).collect();
    others().for_each(|stmt| stmt.op.for_uses(&mut |var| wanted.push(var)));
    wanted.retain(|var| {
        costs.get(var) >= Some(&LEAST_COST)
            && [Type::F64, Type::PROB].contains(&builder.vars[*var].ty)
    });
    wanted.sort();
    wanted.dedup();
    if wanted.is_empty() {
        return;
    }
    // A factor is cheapest as a logarithm, which joins the product's without any range check.
    let is_factor = |var: &Var| {
        let multiplies = |stmt: &Stmt| matches!(stmt.op, Op::Prim(Prim::MUL | Prim::Div, _));
        let only = VarSet::from_iter([*var]);
        builder.vars[*var].ty == Type::PROB
            && others().all(|stmt| multiplies(stmt) || !stmt.op.uses_any(&only))
    };
    let as_logs: Vec<bool> = wanted.iter().map(is_factor).collect();

    let body = builder.loop_body(&[], |builder, index, _| {
        let mut renamed = Substitution::from_iter([(each.index(), index)]);
        for (stmt, _) in each.body.stmts.iter().zip(&fixed).filter(|(_, fixed)| **fixed) {
            let copy = builder.copy_stmt(stmt, &mut renamed);
            builder.push(copy);
        }
        let stored = |(var, &as_log)| {
            if as_log {
                builder.prim(Prim::Prob(ProbOp::Log), &[renamed[var]])
            } else {
                renamed[var]
            }
        };
        wanted.iter().zip(&as_logs).map(stored).collect()
    });
    let outputs = vec![Output::Collect; wanted.len()];
    let tables = builder.emit_for(For { count: each.count, state: vec![], outputs, body });

    let (mut lookups, values) = builder.capture(|builder| {
        let lookup = |(table, as_log)| {
            let entry = builder.prim(Prim::Index, &[table, each.index().into()]);
            if as_log { builder.prim(Prim::Prob(ProbOp::Exp), &[entry]) } else { entry }
        };
        tables.into_iter().zip(as_logs).map(lookup).collect::<Vec<Atom>>()
    });
    each.body.substitute(&wanted.into_iter().zip(values).collect());
    lookups.append(&mut each.body.stmts);
    each.body.stmts = lookups;
}

/// Which statements are the same on every pass, and the cost of the dearest way to each result.
fn fixed_statements(
    builder: &Builder,
    body: &Block,
    varying: &VarSet,
) -> (Vec<bool>, FxHashMap<Var, usize>) {
    let mut changing: VarSet = body.params[1..].iter().copied().collect();
    let mut costs = FxHashMap::default();
    let is_fixed = |stmt: &Stmt| {
        if stmt.op.uses_any(varying)
            || stmt.op.uses_any(&changing)
            || builder.effect(&stmt.op) == Effect::Effectful
        {
            changing.extend(&stmt.results);
            return false;
        }
        let mut before = 0;
        stmt.op.for_uses(&mut |var| before = before.max(costs.get(&var).copied().unwrap_or(0)));
        // The `prob` pass makes this one free.
        let own = if let Op::Prim(Prim::Prob(ProbOp::Exp), _) = stmt.op {
            0
        } else {
            cost::of_op(&stmt.op)
        };
        costs.extend(stmt.results.iter().map(|&result| (result, before + own)));
        true
    };
    (body.stmts.iter().map(is_fixed).collect(), costs)
}
