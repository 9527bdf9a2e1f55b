//! The intrinsics that combine or move the rows of an array: reductions, scans, filters, scatters
//! and histograms.

use std::rc::Rc;

use braidc_ir::{Arith, Atom, Block, Build, For, Op, Output, Prim, Type};
use itertools::Itertools;

use super::Lowering;
use super::arrays::IRREGULAR;
use super::slices::Axis;
use super::value::{Array, Shape, Value};

const ZERO: Atom = Atom::Int(0);
const ONE: Atom = Atom::Int(1);
/// A part of a histogram has this many values for each bin, to pay for clearing and merging.
const VALUES_PER_BIN: i64 = 64;
const SHORTEST_PART: i64 = 1 << 14;
const MOST_PARTS: i64 = 32;

impl<'a> Lowering<'a> {
    pub(super) fn reduction(
        &mut self,
        operator: &Value<'a>,
        neutral: &Value<'a>,
        array: &Array<'a>,
        is_ordered: bool,
    ) -> Value<'a> {
        let shape = neutral.shape();
        if shape.sizes().is_empty() && !shape.columns().is_empty() {
            let parts = self.flat(neutral);
            let mut monoid = self.monoid(&parts, |this, operands| {
                let mut operands = operands.iter().copied();
                let operands = [(); 2].map(|()| this.assembled(&shape, &mut operands));
                let combined = this.applied(operator, operands);
                this.flat(&combined)
            });
            monoid.is_ordered = is_ordered;
            if self.is_on_scalars(&monoid.combine) {
                let body = self.loop_body(&[], |this, index, _| {
                    let row = this.row(array, index);
                    this.flat(&row)
                });
                let totals = self.emit_for(For {
                    count: array.length,
                    state: vec![],
                    outputs: vec![Output::Reduce(monoid)],
                    body,
                });
                return self.assembled(&shape, &mut totals.into_iter());
            }
        }
        let first = self.flat(neutral);
        let last = self.fold(array.length, &first, |this, index, so_far| {
            let row = this.row(array, index);
            this.combined(operator, &shape, so_far, row)
        });
        self.assembled(&shape, &mut last.into_iter())
    }

    /// The IR's reductions take only such operators.
    fn is_on_scalars(&self, block: &Block) -> bool {
        !block.any_stmt(&|stmt| {
            let is_aggregate = |ty: &Type| ty.scalar().is_none() && !matches!(ty, Type::Tuple(_));
            matches!(stmt.op, Op::For(_) | Op::While(_) | Op::Switch(_))
                || self.builder.types_of(&stmt.results).iter().any(is_aggregate)
        })
    }

    /// One step of a fold whose state keeps its shape.
    fn combined(
        &mut self,
        operator: &Value<'a>,
        shape: &Shape,
        so_far: &[Atom],
        row: Value<'a>,
    ) -> Vec<Atom> {
        let so_far = self.assembled(shape, &mut so_far.iter().copied());
        let next = self.applied(operator, [so_far, row]);
        self.check_sizes(&next.shape(), shape, IRREGULAR);
        self.flat(&next)
    }

    pub(super) fn scan(
        &mut self,
        operator: &Value<'a>,
        neutral: &Value<'a>,
        array: &Array<'a>,
    ) -> Value<'a> {
        let (shape, first) = (neutral.shape(), self.flat(neutral));
        let body = self.loop_body(&first, |this, index, so_far| {
            let mut row = this.row(array, index);
            if shape.sizes().is_empty() {
                let parts = so_far.iter().zip(this.flat(&row));
                let terms =
                    parts.map(|(&total, part)| this.prim(Prim::Term, &[total, part])).collect_vec();
                row = this.assembled(&shape, &mut terms.into_iter());
            }
            this.combined(operator, &shape, so_far, row).repeat(2)
        });
        let results = self.collected(array.length, &first, body, &shape);
        self.assembled(
            &Shape::Array(array.length, Rc::new(shape)),
            &mut results.into_iter().skip(first.len()),
        )
    }

    /// For a row of scalars.
    fn scattered(
        &mut self,
        buffers: &[Atom],
        spare: bool,
        [holds, place]: [Atom; 2],
        row: &Value<'a>,
    ) -> Vec<Atom> {
        let parts = buffers.iter().zip(self.flat(row));
        parts
            .map(|(&buffer, part)| {
                self.prim(Prim::Scatter { spare }, &[buffer, holds, place, part])
            })
            .collect()
    }

    pub(super) fn filter(&mut self, test: &Value<'a>, array: &Array<'a>) -> Value<'a> {
        let first = [vec![ZERO], self.blank(array.length, &array.row)].concat();
        let last = self.fold(array.length, &first, |this, index, state| {
            let (row, (kept, buffers)) = (this.row(array, index), (state[0], &state[1..]));
            let passes = this.applied(test, [row.clone()]).atom();
            let buffers = match array.row.sizes().is_empty() {
                true => this.scattered(buffers, true, [passes, kept], &row),
                false => this.if_else(
                    passes,
                    |this| this.written(buffers, &array.row, kept, &row),
                    |_| buffers.to_vec(),
                ),
            };
            let added = this.select(passes, ONE, ZERO);
            let added = this.prim(Prim::Term, &[kept, added]);
            [vec![this.plus(kept, added)], buffers].concat()
        });
        let all = self.assembled(
            &Shape::Array(array.length, array.row.clone()),
            &mut last[1..].iter().copied(),
        );
        self.view(&all, &[Axis::Span { start: ZERO, stride: ONE, count: last[0] }])
    }

    /// The index in row number `at`, and whether the shape has such an index.
    fn index_at(&mut self, indices: &Array<'a>, at: Atom, shape: &Shape) -> (Vec<Atom>, Atom) {
        let index = self.row(indices, at);
        let index = self.flat(&index);
        let inside = index
            .iter()
            .zip(shape.sizes())
            .map(|(&index, size)| self.folded(Prim::InBounds, &[index, size]))
            .collect_vec();
        (index, self.all_of(&inside))
    }

    pub(super) fn scatter(
        &mut self,
        target: &Value<'a>,
        indices: &Array<'a>,
        values: &Array<'a>,
    ) -> Value<'a> {
        if !values.row.sizes().is_empty() {
            return self.update_each(target, None, [indices, values], ZERO, indices.length);
        }
        let (shape, first) = (target.shape(), self.flat(target));
        let last = self.fold(indices.length, &first, |this, at, buffers| {
            let (index, is_inside) = this.index_at(indices, at, &shape);
            let place = index.into_iter().zip(shape.sizes()).fold(ZERO, |outer, (index, size)| {
                let start =
                    if outer == ZERO { ZERO } else { this.wrapping(Arith::Mul, outer, size) };
                this.wrapping(Arith::Add, index, start)
            });
            let value = this.row(values, at);
            this.scattered(buffers, false, [is_inside, place], &value)
        });
        self.assembled(&shape, &mut last.into_iter())
    }

    /// Writes `count` of the values from `start` on, in order. With an operator, each is combined with
    /// what is there.
    fn update_each(
        &mut self,
        target: &Value<'a>,
        operator: Option<&Value<'a>>,
        [indices, values]: [&Array<'a>; 2],
        start: Atom,
        count: Atom,
    ) -> Value<'a> {
        let (shape, first) = (target.shape(), self.flat(target));
        let last = self.fold(count, &first, |this, step, buffers| {
            let at = this.plus(start, step);
            let (index, is_inside) = this.index_at(indices, at, &shape);
            let axes = index.into_iter().map(Axis::At).collect_vec();
            let write = |this: &mut Self| {
                let mut value = this.row(values, at);
                if let Some(operator) = operator {
                    let whole = this.assembled(&shape, &mut buffers.iter().copied());
                    let old = this.view(&whole, &axes);
                    value = this.applied(operator, [old, value]);
                }
                let row = axes.iter().fold(&shape, |shape, _| shape.as_array().1);
                this.check_sizes(&value.shape(), row, IRREGULAR);
                this.write(buffers, &shape, ZERO, &axes, &value)
            };
            this.if_else(is_inside, write, |_| buffers.to_vec())
        });
        self.assembled(&shape, &mut last.into_iter())
    }

    /// Many values for few bins are cut into parts of one length, each with bins of its own, so that
    /// the parts are independent. What is left over goes straight into the target.
    pub(super) fn histogram(
        &mut self,
        target: &Value<'a>,
        operator: &Value<'a>,
        neutral: &Value<'a>,
        inputs: [&Array<'a>; 2],
    ) -> Value<'a> {
        let (count, bins) = (inputs[0].length, target.array().length);
        let dense = self.library("table_size", &[bins, Atom::Int(VALUES_PER_BIN)])[0];
        let shortest = self.folded(Prim::Max, &[dense, Atom::Int(SHORTEST_PART)]);
        let parts = self.folded(Prim::Div, &[count, shortest]);
        if parts == ZERO || !matches!(*inputs[0].row, Shape::Scalar(_)) {
            return self.update_each(target, Some(operator), inputs, ZERO, count);
        }
        let parts = self.folded(Prim::Min, &[parts, Atom::Int(MOST_PARTS)]);
        let divisor = self.folded(Prim::Max, &[parts, ONE]);
        let (length, shape, neutral) =
            (self.folded(Prim::Div, &[count, divisor]), target.shape(), neutral.clone());
        let empty = Value::computed(bins, neutral.shape(), move |_, _| neutral.clone());
        let body = self.loop_body(&[], |this, part, _| {
            let start = this.times(part, length);
            let filled = this.update_each(&empty, Some(operator), inputs, start, length);
            this.flat(&filled)
        });
        let each = self.collected(parts, &[], body, &shape);
        let each = self.assembled(&Shape::Array(parts, Rc::new(shape)), &mut each.into_iter());
        let numbers = Value::computed(bins, inputs[0].row.clone(), |_, bin| Value::size(bin));
        let merged = self.folding(parts, target, |this, part, so_far| {
            let own = this.row(each.array(), part);
            this.update_each(&so_far, Some(operator), [numbers.array(), own.array()], ZERO, bins)
        });
        let done = self.times(parts, length);
        let rest = self.folded(Prim::SUB, &[count, done]);
        self.update_each(&merged, Some(operator), inputs, done, rest)
    }
}
