//! Indexing, slicing, updates and ranges, with their checks.

use std::rc::Rc;

use braidc_ir::{Arith, Atom, Build, IntWidth, Prim};
use itertools::Itertools;

use super::Lowering;
use super::value::{Array, Shape, Source, Value};
use crate::typed::{Bound, Expr, Range, Step, Subscript};

/// What is taken along one dimension. It is in bounds.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    At(Atom),
    Span { start: Atom, stride: Atom, count: Atom },
}

/// A step of an update's path, with its indices evaluated.
enum Place {
    Field(usize),
    Axes(Vec<Axis>),
}

const ZERO: Atom = Atom::Int(0);
const ONE: Atom = Atom::Int(1);

fn shape_after(shape: &Shape, axes: &[Axis]) -> Shape {
    match axes.split_first() {
        None => shape.clone(),
        Some((Axis::At(_), rest)) => shape_after(shape.as_array().1, rest),
        Some((Axis::Span { count, .. }, rest)) => {
            Shape::Array(*count, Rc::new(shape_after(shape.as_array().1, rest)))
        }
    }
}

impl<'a> Lowering<'a> {
    /// For numbers that have not been checked yet.
    pub(super) fn wrapping(&mut self, op: Arith, a: Atom, b: Atom) -> Atom {
        match (op, b) {
            (Arith::Add | Arith::Sub, ZERO) | (Arith::Mul, ONE) => a,
            _ => self.folded(Prim::Wrapping(op, IntWidth::FULL), &[a, b]),
        }
    }

    pub(super) fn select(&mut self, condition: Atom, a: Atom, b: Atom) -> Atom {
        match condition {
            Atom::Bool(truth) => {
                if truth {
                    a
                } else {
                    b
                }
            }
            _ => self.prim(Prim::Select, &[condition, a, b]),
        }
    }

    pub(super) fn all_of(&mut self, conditions: &[Atom]) -> Atom {
        conditions
            .iter()
            .fold(Atom::Bool(true), |so_far, &next| self.select(so_far, next, Atom::Bool(false)))
    }

    pub(super) fn all_equal(&mut self, some: &[Atom], others: &[Atom]) -> Atom {
        let each = some
            .iter()
            .zip(others)
            .filter(|(a, b)| a != b)
            .map(|(&a, &b)| self.folded(Prim::Equal, &[a, b]))
            .collect_vec();
        self.all_of(&each)
    }

    pub(super) fn axes(&mut self, mut shape: &Shape, subscripts: &'a [Subscript]) -> Vec<Axis> {
        let (mut axes, mut conditions, mut sizes, mut shown, mut reported) =
            (vec![], vec![], vec![], vec![], vec![]);
        for subscript in subscripts {
            let (size, row) = shape.as_array();
            let (axis, holds, numbers) = match subscript {
                Subscript::At(index) => {
                    let index = self.expr(index).atom();
                    (Axis::At(index), self.folded(Prim::InBounds, &[index, size]), vec![index])
                }
                Subscript::Slice { start, end, stride } => {
                    let ends =
                        [start, end, stride].map(|it| it.as_ref().map(|it| self.expr(it).atom()));
                    self.span(size, ends)
                }
            };
            shown.push(vec!["{}"; numbers.len()].join(":"));
            reported.extend(numbers);
            axes.push(axis);
            conditions.push(holds);
            sizes.push(size);
            shape = row;
        }
        let message = format!(
            "Index [{}] out of bounds for array of shape {}.",
            shown.join(", "),
            "[{}]".repeat(sizes.len())
        );
        reported.extend(sizes);
        conditions.into_iter().for_each(|holds| self.require(holds, &message, &reported));
        axes
    }

    /// Also gives whether it is in bounds, and the numbers to report if not.
    fn span(
        &mut self,
        size: Atom,
        [start, end, given]: [Option<Atom>; 3],
    ) -> (Axis, Atom, Vec<Atom>) {
        let (stride, is_whole) = (given.unwrap_or(ONE), start.is_none() && end.is_none());
        let (backwards, last) =
            (self.folded(Prim::Less, &[stride, ZERO]), self.folded(Prim::SUB, &[size, ONE]));
        let start = start.unwrap_or_else(|| self.select(backwards, last, ZERO));
        let end = end.unwrap_or_else(|| self.select(backwards, Atom::Int(-1), size));
        let reported = [start, end].into_iter().chain(given).collect();
        if is_whole && matches!(stride, Atom::Int(1 | -1)) {
            return (Axis::Span { start, stride, count: size }, Atom::Bool(true), reported);
        }
        let (low, high) = (self.select(backwards, end, start), self.select(backwards, start, end));
        let (distance, is_ordered) =
            (self.wrapping(Arith::Sub, high, low), self.folded(Prim::LessEqual, &[low, high]));
        let (count, moves) = self.steps_within(distance, stride, backwards);
        let steps = self.wrapping(Arith::Sub, count, ONE);
        let reach = self.wrapping(Arith::Mul, steps, stride);
        let ends = [start, self.wrapping(Arith::Add, start, reach)]
            .map(|end| self.folded(Prim::InBounds, &[end, size]));
        let above_start = self.folded(Prim::LessEqual, &[Atom::Int(-1), low]);
        let (is_empty, is_inside) = (
            self.folded(Prim::Equal, &[count, ZERO]),
            self.all_of(&[above_start, ends[0], ends[1]]),
        );
        let fits = self.select(is_empty, Atom::Bool(true), is_inside);
        // An empty slice may be anywhere, but no pointer may.
        let start = self.select(is_empty, ZERO, start);
        (Axis::Span { start, stride, count }, self.all_of(&[moves, is_ordered, fits]), reported)
    }

    /// How many steps start within a distance that is not negative, and whether a step moves at all.
    fn steps_within(&mut self, distance: Atom, stride: Atom, backwards: Atom) -> (Atom, Atom) {
        let negated = self.wrapping(Arith::Sub, ZERO, stride);
        let length = self.select(backwards, negated, stride);
        let (moves, divisor) =
            (self.folded(Prim::Less, &[ZERO, length]), self.folded(Prim::Max, &[length, ONE]));
        (
            if divisor == ONE {
                distance
            } else {
                self.library("divide_up", &[distance, divisor])[0]
            },
            moves,
        )
    }

    fn stepped(&mut self, start: Atom, stride: Atom, step: Atom) -> Atom {
        let distance = self.times(step, stride);
        self.plus(start, distance)
    }

    pub(super) fn view(&mut self, whole: &Value<'a>, axes: &[Axis]) -> Value<'a> {
        let Some((&first, rest)) = axes.split_first() else { return whole.clone() };
        let array = whole.array().clone();
        match (first, &array.source) {
            (Axis::At(index), _) => {
                let row = self.row(&array, index);
                self.view(&row, rest)
            }
            (Axis::Span { start, stride: ONE, count }, Source::Stored(buffers))
                if rest.is_empty() =>
            {
                let source =
                    Source::Stored(self.skipping(&array.row, &mut buffers.iter().copied(), start));
                Value::Array(Array { length: count, source, ..array })
            }
            (Axis::Span { start, stride, count }, _) => {
                let rest = rest.to_vec();
                Value::computed(count, shape_after(&array.row, &rest), move |this, step| {
                    let index = this.stepped(start, stride, step);
                    let row = this.row(&array, index);
                    this.view(&row, &rest)
                })
            }
        }
    }

    pub(super) fn update(
        &mut self,
        whole: &'a Expr,
        path: &'a [Step],
        part: &'a Expr,
    ) -> Value<'a> {
        let whole = self.expr(whole);
        let (mut shape, mut places) = (whole.shape(), Vec::new());
        for step in path {
            let (place, inner) = match (step, &shape) {
                (Step::Field(at), Shape::Record(fields)) => {
                    (Place::Field(*at), fields[*at].clone())
                }
                (Step::Index(subscripts), _) => {
                    let axes = self.axes(&shape, subscripts);
                    let inner = shape_after(&shape, &axes);
                    (Place::Axes(axes), inner)
                }
                (Step::Field(_), _) => unreachable!("the checker made it a record"),
            };
            places.push(place);
            shape = inner;
        }
        let part = self.expr(part);
        self.replaced(&whole, &places, &part)
    }

    fn replaced(&mut self, whole: &Value<'a>, places: &[Place], part: &Value<'a>) -> Value<'a> {
        match places.split_first() {
            None => part.clone(),
            Some((Place::Field(at), rest)) => {
                let mut fields = whole.fields().to_vec();
                fields[*at] = self.replaced(&fields[*at], rest, part);
                Value::Record(fields.into())
            }
            Some((Place::Axes(axes), rest)) => {
                let old = if rest.is_empty() { part.clone() } else { self.view(whole, axes) };
                let (new, shape) = (self.replaced(&old, rest, part), whole.shape());
                self.check_sizes(
                    &new.shape(),
                    &shape_after(&shape, axes),
                    "a value of size {} cannot replace one of size {}",
                );
                let buffers = self.flat(whole);
                let buffers = self.write(&buffers, &shape, ZERO, axes, &new);
                self.assembled(&shape, &mut buffers.into_iter())
            }
        }
    }

    /// The buffers hold values of this shape, and the axes are of the one that is `number`.
    pub(super) fn write(
        &mut self,
        buffers: &[Atom],
        shape: &Shape,
        number: Atom,
        axes: &[Axis],
        value: &Value<'a>,
    ) -> Vec<Atom> {
        let Some((&first, rest)) = axes.split_first() else {
            return self.written(buffers, shape, number, value);
        };
        let (size, row) = shape.as_array();
        match first {
            Axis::At(index) => {
                let number = self.stepped(index, size, number);
                self.write(buffers, row, number, rest, value)
            }
            Axis::Span { start, stride: ONE, .. } if rest.is_empty() => {
                let number = self.stepped(start, size, number);
                self.written(buffers, row, number, value)
            }
            Axis::Span { start, stride, count } => {
                self.fold(count, buffers, |this, step, buffers| {
                    let (at, part) = (
                        Axis::At(this.stepped(start, stride, step)),
                        this.row(value.array(), step),
                    );
                    this.write(buffers, shape, number, &[&[at], rest].concat(), &part)
                })
            }
        }
    }

    pub(super) fn range(&mut self, Range { start, second, end, bound }: &'a Range) -> Value<'a> {
        let (primitive, start) = self.expr(start).scalar();
        let (second, end) = (second.as_ref().map(|it| self.expr(it).atom()), self.expr(end).atom());
        let usual = Atom::Int(if *bound == Bound::Above { -1 } else { 1 });
        let stride = second.map_or(usual, |second| self.wrapping(Arith::Sub, second, start));
        let backwards = match bound {
            Bound::Inclusive => self.folded(Prim::Less, &[stride, ZERO]),
            _ => Atom::Bool(*bound == Bound::Above),
        };
        let (low, high) = (self.select(backwards, end, start), self.select(backwards, start, end));
        let distance = self.wrapping(Arith::Sub, high, low);
        let distance =
            self.wrapping(Arith::Add, distance, Atom::Int((*bound == Bound::Inclusive).into()));
        let (count, moves) = self.steps_within(distance, stride, backwards);
        let (is_ordered, is_size) = (
            self.folded(Prim::LessEqual, &[low, high]),
            self.folded(Prim::LessEqual, &[ZERO, distance]),
        );
        let is_valid = self.all_of(&[moves, is_ordered, is_size]);
        let mark = match bound {
            Bound::Inclusive => "...",
            Bound::Below => "..<",
            Bound::Above => "..>",
        };
        let message = format!("Range {{}}{}{mark}{{}} is invalid.", second.map_or("", |_| "..{}"));
        self.require(
            is_valid,
            &message,
            &[start].into_iter().chain(second).chain([end]).collect_vec(),
        );
        Value::computed(count, Shape::Scalar(primitive), move |this, step| {
            Value::Scalar(primitive, this.stepped(start, stride, step))
        })
    }
}
