//! Makes a loop whose array is only pasted into another store its elements there itself.

use crate::walk::Substitution;
use crate::{Atom, Block, Build, Builder, For, Memory, Op, Output, Prim, Stmt, Var, VarSet};

pub(super) fn pass(builder: &mut Builder, block: &mut Block) {
    for at in 1..block.stmts.len() {
        let Some((Prim::Paste, &[Atom::Var(array), start, Atom::Var(part)])) =
            block.stmts[at].as_prim()
        else {
            continue;
        };
        // What is between them finds the place. The loop moves past it.
        let before = &block.stmts[..at];
        let Some(maker) = before.iter().rposition(|stmt| stmt.as_prim().is_none()) else {
            continue;
        };
        let Stmt { results, op: Op::For(each) } = &before[maker] else { continue };
        let is_scalar =
            |stmt: &Stmt| stmt.results.iter().all(|&var| builder.vars[var].ty.scalar().is_some());
        if *results != [part]
            || !matches!(each.outputs[..], [Output::Collect])
            || !before[maker + 1..].iter().all(is_scalar)
            || !reads_only_own_place(each, array, start)
            || block.use_counts()[&part] > 1
        {
            continue;
        }
        block.stmts[maker..=at].rotate_left(1);
        let [paste, Stmt { results, op: Op::For(each) }] = &mut block.stmts[at - 1..=at] else {
            unreachable!("the loop has moved there")
        };
        let target = paste.results[0].into();
        paste.op = Op::Prim(Prim::Memory(Memory::Own), vec![array.into()]);
        each.body.substitute(&Substitution::from_iter([(array, target)]));
        let (index, element) = (each.index().into(), each.body.results.remove(0));
        let (store, _) = builder.capture(|builder| {
            let place = builder.prim(Prim::ADD, &[start, index]);
            builder.prims(Prim::Memory(Memory::Store), &[target, place, element])
        });
        each.body.stmts.extend(store);
        each.outputs.clear();
        results.clear();
    }
}

fn reads_only_own_place(each: &For, array: Var, start: Atom) -> bool {
    let (index, mut places) = (Atom::from(each.index()), VarSet::default());
    places.extend((start == Atom::Int(0)).then_some(each.index()));
    let array = VarSet::from_iter([array]);
    each.body.stmts.iter().all(|stmt| match stmt.as_prim() {
        Some((Prim::ADD, operands)) if operands == [start, index] || operands == [index, start] => {
            places.insert(stmt.results[0])
        }
        Some((Prim::Index, &[_, place])) if place.is_in(&places) => true,
        _ => !stmt.op.uses_any(&array),
    })
}
