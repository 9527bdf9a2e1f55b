//! Reads arrays, and moves values between their structure and flat lists of atoms.

use std::rc::Rc;

use braidc_ir::{Arith, Atom, Block, Build, For, If, Op, Output, Prim, Type};
use itertools::Itertools;

use super::Lowering;
use super::value::{Array, Buffer, Column, Shape, Source, Value};

impl<'a> Lowering<'a> {
    /// Arithmetic on sizes and places, which cannot overflow since the arrays exist.
    pub(super) fn plus(&mut self, a: Atom, b: Atom) -> Atom {
        match (a, b) {
            (Atom::Int(0), other) | (other, Atom::Int(0)) => other,
            _ => self.folded(Prim::ADD, &[a, b]),
        }
    }

    pub(super) fn times(&mut self, a: Atom, b: Atom) -> Atom {
        match (a, b) {
            (Atom::Int(1), other) | (other, Atom::Int(1)) => other,
            _ => self.folded(Prim::MUL, &[a, b]),
        }
    }

    pub(super) fn width(&mut self, column: &Column) -> Atom {
        column.sizes.iter().fold(Atom::Int(1), |width, &size| self.times(width, size))
    }

    /// For an array that does not exist yet.
    pub(super) fn checked_width(&mut self, column: &Column) -> Atom {
        let position = self.position();
        let product = column
            .sizes
            .iter()
            .copied()
            .reduce(|width, size| self.checked(Arith::Mul, width, size, &position));
        product.unwrap_or(Atom::Int(1))
    }

    /// The index must be in bounds.
    pub(super) fn row(&mut self, array: &Array<'a>, index: Atom) -> Value<'a> {
        match (&array.source, index) {
            (Source::Computed(at), _) => at(self, index),
            (Source::Listed(rows), Atom::Int(at)) if let Some(row) = rows.get(at as usize) => {
                row.clone()
            }
            _ => {
                let buffers = self.buffers(array);
                self.stored_row(&array.row, &mut buffers.iter().copied(), index)
            }
        }
    }

    fn stored_row(
        &mut self,
        row: &Shape,
        buffers: &mut impl Iterator<Item = Buffer>,
        index: Atom,
    ) -> Value<'a> {
        match row {
            Shape::Scalar(primitive) => {
                let buffer = buffers.next().expect("each column has a buffer");
                let place = self.plus(buffer.offset.unwrap_or(Atom::Int(0)), index);
                let stored = self.prim(Prim::Index, &[buffer.elements, place]);
                self.loaded(*primitive, stored)
            }
            Shape::Record(fields) => Value::Record(
                fields.iter().map(|field| self.stored_row(field, buffers, index)).collect(),
            ),
            Shape::Array(length, inner) => {
                let source = Source::Stored(self.skipping(row, buffers, index));
                Value::Array(Array { length: *length, row: inner.clone(), source })
            }
        }
    }

    /// The next buffers, each after so many rows.
    pub(super) fn skipping(
        &mut self,
        row: &Shape,
        buffers: &mut impl Iterator<Item = Buffer>,
        rows: Atom,
    ) -> Rc<[Buffer]> {
        let skip = |(column, buffer): (Column, Buffer)| {
            let width = self.width(&column);
            let skipped = self.times(rows, width);
            Buffer {
                offset: Some(self.plus(buffer.offset.unwrap_or(Atom::Int(0)), skipped)),
                ..buffer
            }
        };
        row.columns().into_iter().zip(buffers).map(skip).collect()
    }

    /// Stores the array, if it is not stored.
    pub(super) fn buffers(&mut self, array: &Array<'a>) -> Rc<[Buffer]> {
        let whole = match &array.source {
            Source::Stored(buffers) => return buffers.clone(),
            Source::Listed(rows) => self.listed(array, rows),
            Source::Computed(_) => self.copied(array),
        };
        whole.into_iter().map(|elements| Buffer { elements, offset: None }).collect()
    }

    pub(super) fn copied(&mut self, array: &Array<'a>) -> Vec<Atom> {
        let body = self.loop_body(&[], |this, index, _| {
            let row = this.row(array, index);
            this.flat(&row)
        });
        self.collected(array.length, &[], body, &array.row)
    }

    /// Ends a loop whose body gives its state and then a flat row. Gives the last state, and then
    /// the buffers of all the rows.
    pub(super) fn collected(
        &mut self,
        count: Atom,
        state: &[Atom],
        body: Block,
        row: &Shape,
    ) -> Vec<Atom> {
        let (mut types, mut outputs) = (self.builder.types_of(state), Vec::new());
        for column in row.columns() {
            types.push(column.element.array());
            outputs.push(if column.sizes.is_empty() {
                Output::Collect
            } else {
                Output::Concat { width: self.checked_width(&column) }
            });
        }
        self.emit(Op::For(Box::new(For { count, state: state.to_vec(), outputs, body })), types)
    }

    fn listed(&mut self, array: &Array<'a>, rows: &[Value<'a>]) -> Vec<Atom> {
        let columns = array.row.columns();
        let mut scalars = vec![Vec::new(); columns.len()];
        if !rows.iter().all(|row| self.add_scalars(row, &mut scalars)) {
            let parts = rows.iter().map(|row| Array {
                length: Atom::Int(1),
                source: Source::Listed([row.clone()].into()),
                ..array.clone()
            });
            return self.joined(&parts.collect_vec(), array.length);
        }
        columns
            .iter()
            .zip(scalars)
            .map(|(column, scalars)| self.typed_prim(Prim::Array, &scalars, column.element.array()))
            .collect()
    }

    /// Says whether the value is made of nothing but scalars and literal arrays.
    fn add_scalars(&mut self, value: &Value<'a>, mut columns: &mut [Vec<Atom>]) -> bool {
        match value {
            Value::Scalar(primitive, atom) => columns[0].push(self.stored(*primitive, *atom)),
            Value::Array(Array { source: Source::Listed(rows), .. }) => {
                return rows.iter().all(|row| self.add_scalars(row, columns));
            }
            Value::Record(fields) => {
                for field in fields.iter() {
                    let own;
                    (own, columns) = columns.split_at_mut(field.shape().columns().len());
                    if !self.add_scalars(field, own) {
                        return false;
                    }
                }
            }
            Value::Array(_) | Value::Function(_) => return false,
        }
        true
    }

    pub(super) fn blank(&mut self, length: Atom, row: &Rc<Shape>) -> Vec<Atom> {
        let blank = |column: Column| {
            let size = self.checked_width(&column);
            self.typed_prim(Prim::Blank, &[size], column.element.array())
        };
        Shape::Array(length, row.clone()).columns().into_iter().map(blank).collect()
    }

    /// The buffers of the parts one after another, which have `length` rows in all.
    pub(super) fn joined(&mut self, parts: &[Array<'a>], length: Atom) -> Vec<Atom> {
        let (row, mut done) = (&parts[0].row, Atom::Int(0));
        let mut buffers = self.blank(length, row);
        for part in parts {
            self.check_sizes(&part.row, row, "the rows of an array differ in size: {} and {}");
            let value = match &part.source {
                Source::Listed(only) if only.len() == 1 => only[0].clone(),
                _ => Value::Array(part.clone()),
            };
            buffers = self.written(&buffers, row, done, &value);
            done = self.plus(done, part.length);
        }
        buffers
    }

    /// The buffers with `value`, which is a row or several, written from row number `at` on.
    pub(super) fn written(
        &mut self,
        buffers: &[Atom],
        row: &Shape,
        at: Atom,
        value: &Value<'a>,
    ) -> Vec<Atom> {
        let parts = self.flat(value);
        let write = |(column, &buffer, part): (Column, &Atom, Atom)| {
            let width = self.width(&column);
            let (place, is_array) = (self.times(at, width), self.ty(part).is_managed());
            self.prim(if is_array { Prim::Paste } else { Prim::With }, &[buffer, place, part])
        };
        itertools::izip!(row.columns(), buffers, parts).map(write).collect()
    }

    /// An atom for each column, as it is in memory. An array's has just its own elements.
    pub(super) fn flat(&mut self, value: &Value<'a>) -> Vec<Atom> {
        match value {
            Value::Scalar(primitive, atom) => vec![self.stored(*primitive, *atom)],
            Value::Record(fields) => fields.iter().flat_map(|field| self.flat(field)).collect(),
            Value::Array(array) => {
                let buffers = self.buffers(array);
                let exact = |(column, buffer): (Column, &Buffer)| match buffer.offset {
                    Some(offset) => {
                        let size = self.width(&column);
                        self.prim(Prim::Slice, &[buffer.elements, offset, size])
                    }
                    None => buffer.elements,
                };
                value.shape().columns().into_iter().zip(buffers.iter()).map(exact).collect()
            }
            Value::Function(_) => vec![],
        }
    }

    /// The inverse of `flat`.
    pub(super) fn assembled(
        &mut self,
        shape: &Shape,
        atoms: &mut impl Iterator<Item = Atom>,
    ) -> Value<'a> {
        match shape {
            Shape::Scalar(primitive) => {
                self.loaded(*primitive, atoms.next().expect("each column has an atom"))
            }
            Shape::Record(fields) => {
                Value::Record(fields.iter().map(|field| self.assembled(field, atoms)).collect())
            }
            Shape::Array(length, row) => {
                let buffers = atoms
                    .take(row.columns().len())
                    .map(|elements| Buffer { elements, offset: None });
                Value::Array(Array {
                    length: *length,
                    row: row.clone(),
                    source: Source::Stored(buffers.collect()),
                })
            }
        }
    }

    /// Its sizes, and then its columns.
    pub(super) fn packed(&mut self, value: &Value<'a>) -> Vec<Atom> {
        [value.shape().sizes(), self.flat(value)].concat()
    }

    pub(super) fn unpacked<Size: Copy>(
        &mut self,
        like: &Shape<Size>,
        atoms: &mut impl Iterator<Item = Atom>,
    ) -> Value<'a> {
        let shape = like.with_sizes(atoms);
        self.assembled(&shape, atoms)
    }

    /// The message takes a size of each.
    pub(super) fn check_sizes(&mut self, found: &Shape, wanted: &Shape, message: &str) {
        for (a, b) in found.sizes().into_iter().zip(wanted.sizes()).filter(|(a, b)| a != b) {
            let agree = self.folded(Prim::Equal, &[a, b]);
            self.require(agree, message, &[a, b]);
        }
    }

    pub(super) fn branch(
        &mut self,
        condition: Atom,
        then: impl FnOnce(&mut Self) -> Value<'a>,
        otherwise: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> Value<'a> {
        if let Atom::Bool(truth) = condition {
            return if truth { then(self) } else { otherwise(self) };
        }
        let (then, shape) = self.value_block(then);
        let (otherwise, other) = self.value_block(otherwise);
        let mut results = self.emit_if(If { condition, rare: false, then, otherwise });
        for (result, size, other) in itertools::izip!(&mut results, shape.sizes(), other.sizes()) {
            *result = if size == other { size } else { *result };
        }
        self.unpacked(&shape, &mut results.into_iter())
    }

    /// A block that gives the value packed.
    pub(super) fn value_block(
        &mut self,
        fill: impl FnOnce(&mut Self) -> Value<'a>,
    ) -> (Block, Shape) {
        let (stmts, (results, shape)) = self.capture(|this| {
            let value = this.scoped(fill);
            (this.packed(&value), value.shape())
        });
        (Block { params: vec![], stmts, results }, shape)
    }

    /// A loop over `0..count` whose state may change its sizes.
    pub(super) fn folding(
        &mut self,
        count: Atom,
        first: &Value<'a>,
        step: impl FnOnce(&mut Self, Atom, Value<'a>) -> Value<'a>,
    ) -> Value<'a> {
        let (shape, state) = (first.shape(), self.packed(first));
        let last = self.fold(count, &state, |this, index, state| {
            let value = this.unpacked(&shape, &mut state.iter().copied());
            let next = this.scoped(|this| step(this, index, value));
            this.packed(&next)
        });
        self.unpacked(&shape, &mut last.into_iter())
    }
}

/// The types of what `packed` gives.
pub(super) fn packed_types<Size: Copy>(shape: &Shape<Size>) -> Vec<Type> {
    let shape = shape.map(&mut |_| Atom::Int(0));
    let column =
        |it: Column| if it.sizes.is_empty() { it.element.ty() } else { it.element.array() };
    shape.sizes().iter().map(|_| Type::INT).chain(shape.columns().into_iter().map(column)).collect()
}
