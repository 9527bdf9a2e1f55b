//! Turns a loop's reductions into state, and its histograms into updates of arrays.

use super::{allocate, interleave, joint_monoid};
use crate::{Atom, Build, Builder, For, Memory, Monoid, Output, Prim, Type, cost};

const COPIES: usize = 4;
/// A body that costs more than this hides the latency of its own updates.
const COSTLIEST_UNROLLED: usize = 14;
/// A histogram is kept in several copies only if it has this many iterations for each bin.
const LEAST_FILL: i64 = 32;

/// A histogram being filled. With one copy for each of several consecutive iterations, a run of
/// equal bins does not wait on its own stores.
struct Table<'a> {
    monoid: &'a Monoid,
    bins: Atom,
    /// How far apart the copies lie. Zero where they coincide.
    stride: Atom,
    columns: Vec<Atom>,
}

/// The loop must collect nothing.
pub(super) fn run(builder: &mut Builder, each: For, may_unroll: bool) -> Vec<Atom> {
    if each.outputs.is_empty() {
        return builder.emit_for(each);
    }
    let monoid = joint_monoid(builder, &each.outputs);
    let waits = each.outputs.iter().any(Output::is_histogram)
        || builder.types_of(&monoid.neutral).contains(&Type::F64);
    let cost = cost::of_block(&each.body) + cost::of_block(&monoid.combine);
    let unrolled = may_unroll
        && waits
        && !each.outputs.iter().any(Output::is_ordered)
        && each.is_parallel()
        && cost <= COSTLIEST_UNROLLED;
    let tables: Vec<Option<Table>> = each
        .outputs
        .iter()
        .map(|output| Table::new(builder, output, each.count, unrolled))
        .collect();

    let step = |builder: &mut Builder, index: Atom, copy: usize, state: &[Atom]| {
        let (own, totals) = state.split_at(each.state.len());
        let mut values = builder.splice_copy(&each.body, &[&[index], own].concat()).into_iter();
        let mut next: Vec<Atom> = values.by_ref().take(own.len()).collect();
        let mut operands = totals.to_vec();
        for (output, table) in each.outputs.iter().zip(&tables) {
            let values: Vec<Atom> = values.by_ref().take(output.value_count()).collect();
            match table {
                Some(table) => table.update(builder, copy, values[0], &values[1..]),
                None => operands.extend(values),
            }
        }
        next.extend(builder.splice_copy(&monoid.combine, &operands));
        next
    };
    let (mut state, mut done) = ([each.state.as_slice(), &monoid.neutral].concat(), Atom::Int(0));
    if unrolled {
        let copies;
        (copies, done) = interleave(builder, each.count, (COPIES, Atom::Int(1)), &state, step);
        let merge = |a: Vec<Atom>, b| builder.splice_copy(&monoid.combine, &[a, b].concat());
        state = copies.into_iter().reduce(merge).expect("there are several copies");
    }
    let rest = if unrolled { builder.prim(Prim::SUB, &[each.count, done]) } else { each.count };
    let last = builder.fold(rest, &state, |builder, at, state| {
        let index = if unrolled { builder.prim(Prim::ADD, &[done, at]) } else { at };
        builder.inherit_name(each.index(), index);
        step(builder, index, 0, state)
    });

    let mut last = last.into_iter();
    let mut results: Vec<Atom> = last.by_ref().take(each.state.len()).collect();
    for (output, table) in each.outputs.iter().zip(tables) {
        match table {
            Some(table) => results.extend(table.finish(builder)),
            None => results.extend(last.by_ref().take(output.result_count())),
        }
    }
    results
}

impl<'a> Table<'a> {
    fn new(builder: &mut Builder, output: &'a Output, count: Atom, copied: bool) -> Option<Self> {
        let Output::Histogram { bins, monoid } = output else { return None };
        let (mut stride, mut cells) = (Atom::Int(0), *bins);
        if copied {
            let most_bins = builder.prim(Prim::Div, &[count, Atom::Int(LEAST_FILL)]);
            let is_dense = builder.prim(Prim::LessEqual, &[*bins, most_bins]);
            stride = builder.prim(Prim::Select, &[is_dense, *bins, Atom::Int(0)]);
            let extra = builder.prim(Prim::MUL, &[stride, Atom::Int(COPIES as i64 - 1)]);
            cells = builder.prim(Prim::ADD, &[*bins, extra]);
        }
        let types = builder.types_of(&monoid.neutral);
        let columns = types.into_iter().map(|ty| allocate(builder, ty, cells)).collect();
        let table = Table { monoid, bins: *bins, stride, columns };
        builder.fold(cells, &[], |builder, cell, _| table.store(builder, cell, &monoid.neutral));
        Some(table)
    }

    fn load(&self, builder: &mut Builder, cell: Atom) -> Vec<Atom> {
        self.columns
            .iter()
            .map(|&column| builder.prim(Prim::Memory(Memory::Load), &[column, cell]))
            .collect()
    }

    fn store(&self, builder: &mut Builder, cell: Atom, values: &[Atom]) -> Vec<Atom> {
        for (&column, &value) in self.columns.iter().zip(values) {
            builder.prims(Prim::Memory(Memory::Store), &[column, cell, value]);
        }
        vec![]
    }

    fn add_to(&self, builder: &mut Builder, cell: Atom, values: &[Atom]) -> Vec<Atom> {
        let operands = [self.load(builder, cell).as_slice(), values].concat();
        let combined = builder.splice_copy(&self.monoid.combine, &operands);
        self.store(builder, cell, &combined)
    }

    fn cell(&self, builder: &mut Builder, copy: usize, bin: Atom) -> Atom {
        let start = builder.prim(Prim::MUL, &[Atom::Int(copy as i64), self.stride]);
        builder.prim(Prim::ADD, &[start, bin])
    }

    fn update(&self, builder: &mut Builder, copy: usize, bin: Atom, values: &[Atom]) {
        let exists = builder.prim(Prim::InBounds, &[bin, self.bins]);
        builder.when(exists, |builder| {
            let cell = self.cell(builder, copy, bin);
            self.add_to(builder, cell, values)
        });
    }

    fn finish(self, builder: &mut Builder) -> Vec<Atom> {
        if self.stride == Atom::Int(0) {
            return self.columns;
        }
        builder.fold(self.stride, &[], |builder, bin, _| {
            for copy in 1..COPIES {
                let cell = self.cell(builder, copy, bin);
                let values = self.load(builder, cell);
                self.add_to(builder, bin, &values);
            }
            vec![]
        });
        self.columns
            .iter()
            .map(|&column| builder.prim(Prim::Slice, &[column, Atom::Int(0), self.bins]))
            .collect()
    }
}
