//! Checks the first and last iterations before a loop, in place of every iteration inside it,
//! where the value checked is a linear function of the index.

use crate::walk::{Substitution, VarSet};
use crate::{Arith, Atom, Block, Build, Builder, Effect, For, Op, Prim, Stmt, Var};

pub(super) fn run(builder: &mut Builder, mut block: Block) -> Block {
    let stmts = std::mem::take(&mut block.stmts);
    (block.stmts, ()) = builder.capture(|builder| {
        for mut stmt in stmts {
            stmt.op.blocks_mut().for_each(|inner| *inner = run(builder, std::mem::take(inner)));
            if let Op::For(each) = &mut stmt.op
                && builder.block_effect(&each.body) == Effect::MayFail
            {
                hoist_checks(builder, each);
            }
            builder.push(stmt);
        }
    });
    block
}

fn hoist_checks(builder: &mut Builder, each: &mut For) {
    let checks = take_linear_checks(each);
    if !checks.iter().any(|stmt| builder.effect(&stmt.op) == Effect::MayFail) {
        return;
    }
    let runs = builder.prim(Prim::Less, &[Atom::Int(0), each.count]);
    builder.when(runs, |builder| {
        let last = builder.prim(Prim::SUB, &[each.count, Atom::Int(1)]);
        for (index, is_last) in [(Atom::Int(0), false), (last, true)] {
            let mut renamed = Substitution::from_iter([(each.index(), index)]);
            for stmt in &checks {
                let mut copy = builder.copy_stmt(stmt, &mut renamed);
                if is_last && let Op::Prim(Prim::Check(_), args) = &mut copy.op {
                    report_first_fault(each.index(), &checks, stmt, args);
                }
                builder.push(copy);
            }
        }
        vec![]
    });
}

/// Where the loop's own index runs past the end of an array, the first bad index is the size.
fn report_first_fault(index: Var, checks: &[Stmt], original: &Stmt, args: &mut [Atom]) {
    let Some((_, [Atom::Var(test), reported @ ..])) = original.as_prim() else { return };
    let is_test =
        |stmt: &Stmt| stmt.results == [*test] && stmt.as_prim() == Some((Prim::InBounds, reported));
    if reported.first() == Some(&index.into()) && checks.iter().any(is_test) {
        args[1] = args[2];
    }
}

/// Makes the body's linear arithmetic unchecked and removes its checks of linear values. Gives
/// those statements as they were.
fn take_linear_checks(each: &mut For) -> Vec<Stmt> {
    let inside = each.body.bound_vars();
    let mut linear = VarSet::from_iter([each.index()]);
    // Comparisons that hold on one unbroken stretch of iterations.
    let mut convex = VarSet::default();
    let mut taken = Vec::new();
    each.body.stmts.retain_mut(|stmt| {
        let Some((prim, args)) = stmt.as_prim() else { return true };
        let is_known = |arg: &Atom| arg.is_in(&linear) || !arg.is_in(&inside);
        let linear_args = args.iter().filter(|arg| arg.is_in(&linear)).count();
        match prim {
            Prim::Arith(op) | Prim::Checked(op, _)
                if args.iter().all(is_known)
                    && (linear_args == 1 || linear_args == 2 && op != Arith::Mul) =>
            {
                linear.insert(stmt.results[0]);
                let unchecked = Op::Prim(Prim::Arith(op), args.to_vec());
                taken.push(stmt.clone());
                stmt.op = unchecked;
            }
            Prim::InBounds | Prim::Less | Prim::LessEqual
                if linear_args > 0 && args.iter().all(is_known) =>
            {
                convex.insert(stmt.results[0]);
                taken.push(stmt.clone());
            }
            Prim::Check(_) if args[0].is_in(&convex) && args[1..].iter().all(is_known) => {
                taken.push(stmt.clone());
                return false;
            }
            _ => {}
        }
        true
    });
    taken
}
