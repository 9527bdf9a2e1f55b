//! Gives a loop that joins rows, or that collects into narrow elements, the array to store into. A
//! row that an inner loop makes goes straight to its place, so a nest of any depth allocates once.

use crate::{Atom, Block, Build, Builder, For, Memory, Op, Output, Prim, Stmt, Type, Var};

/// Takes such outputs out of the loop, and their results out of `results`.
pub(super) fn pass(builder: &mut Builder, each: &mut For, results: &mut Vec<Var>) {
    let mut kept = Vec::new();
    let mut moves = Vec::new();
    for channel in each.take_channels(results) {
        let (array, value) = (channel.results[0], channel.values[0]);
        let size = match channel.output {
            Output::Concat { width } => builder.library("table_size", &[each.count, width])[0],
            Output::Collect if builder.ty(array.into()) != Type::array(builder.ty(value)) => {
                each.count
            }
            _ => {
                kept.push(channel);
                continue;
            }
        };
        builder.push(Stmt {
            results: vec![array],
            op: Op::Prim(Prim::Memory(Memory::Allocate), vec![size]),
        });
        moves.push((channel.output, value, array));
    }
    each.add_channels(results, kept);
    // Until its turn, each value counts as used.
    each.body.results.extend(moves.iter().map(|(_, value, _)| value));
    for (output, value, array) in moves.into_iter().rev() {
        each.body.results.pop();
        store_output(builder, &mut each.body, &output, value, array.into(), Atom::Int(0));
    }
}

/// Makes a loop's body store its value for an output, whose elements start at `start`.
fn store_output(
    builder: &mut Builder,
    body: &mut Block,
    output: &Output,
    value: Atom,
    array: Atom,
    start: Atom,
) {
    let index = body.params[0].into();
    let (stmts, place) = builder.capture(|builder| {
        let offset = if let Output::Concat { width } = *output {
            builder.prim(Prim::MUL, &[index, width])
        } else {
            index
        };
        builder.prim(Prim::ADD, &[start, offset])
    });
    body.stmts.splice(0..0, stmts);
    match *output {
        Output::Concat { width } => store_row(builder, body, value, array, place, width),
        _ => body.stmts.push(store(array, place, value)),
    }
}

fn store(array: Atom, place: Atom, value: Atom) -> Stmt {
    Stmt { results: vec![], op: Op::Prim(Prim::Memory(Memory::Store), vec![array, place, value]) }
}

fn store_row(
    builder: &mut Builder,
    block: &mut Block,
    row: Atom,
    array: Atom,
    start: Atom,
    width: Atom,
) {
    let is_only_use = row.var().is_some_and(|row| !block.use_counts().contains_key(&row));
    let maker = block
        .stmts
        .iter_mut()
        .find(|stmt| is_only_use && stmt.results.iter().any(|&var| row == var.into()));
    match maker {
        Some(Stmt { results, op: Op::For(each) })
            if !results[..each.state.len()].iter().any(|&var| row == var.into()) =>
        {
            let mut channels = each.take_channels(results);
            let own = channels
                .iter()
                .position(|it| it.output.monoid().is_none() && row == it.results[0].into());
            let own = own.map(|at| channels.remove(at));
            each.add_channels(results, channels);
            if let Some(own) = own {
                return store_output(
                    builder,
                    &mut each.body,
                    &own.output,
                    own.values[0],
                    array,
                    start,
                );
            }
        }
        Some(Stmt { op: Op::Prim(Prim::Array, elements), .. })
            if !elements.iter().all(|it| it.is_constant()) =>
        {
            let elements = elements.clone();
            let (stmts, ()) = builder.capture(|builder| {
                for (at, element) in (0..).zip(elements) {
                    let place = builder.prim(Prim::ADD, &[start, Atom::Int(at)]);
                    builder.push(store(array, place, element));
                }
            });
            return block.stmts.extend(stmts);
        }
        _ => {}
    }
    let (stmts, _) = builder.capture(|builder| {
        builder.fold(width, &[], |builder, at, _| {
            let (element, place) =
                (builder.prim(Prim::Index, &[row, at]), builder.prim(Prim::ADD, &[start, at]));
            builder.push(store(array, place, element));
            vec![]
        })
    });
    block.stmts.extend(stmts);
}
