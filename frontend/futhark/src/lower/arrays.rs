//! The prelude's intrinsics on arrays.

use std::rc::Rc;

use braidc_ir::interface::Primitive;
use braidc_ir::{Arith, Atom, Build, Prim};
use cranelift_entity::EntityRef;
use itertools::Itertools;

use super::Lowering;
use super::value::{Array, Shape, Source, Value};
use crate::typed::{self, Function, Operator};

const ZERO: Atom = Atom::Int(0);
pub(super) const IRREGULAR: &str = "the rows of an array differ in size: {} and {}";

impl<'a> Lowering<'a> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        function: &'a Function,
        args: &[Value<'a>],
    ) -> Value<'a> {
        match (name, args) {
            ("unsupported", _) => {
                self.unsupported(&format!("`{}`", function.name), &function.result)
            }
            ("iota", [count]) => {
                self.require_size(count.atom(), "Range 0..1..<{} is invalid.");
                Value::computed(count.atom(), Shape::Scalar(Primitive::I64), |_, index| {
                    Value::size(index)
                })
            }
            ("replicate", [count, row]) => {
                self.require_size(count.atom(), "a size cannot be {}");
                let row = row.clone();
                Value::computed(count.atom(), row.shape(), move |_, _| row.clone())
            }
            ("copy" | "manifest", [value]) => self.unshared(value),
            ("concat", [first, second]) => {
                let (first, second, position) = (first.array(), second.array(), self.position());
                let length = self.checked(Arith::Add, first.length, second.length, &position);
                let buffers = self.joined(&[first.clone(), second.clone()], length);
                self.assembled(&Shape::Array(length, first.row.clone()), &mut buffers.into_iter())
            }
            ("rotate", [distance, array]) => self.rotated(distance, array.array().clone()),
            ("transpose", [matrix]) => transposed(matrix.array().clone()),
            ("flatten", [matrix]) => {
                let (matrix, (width, row)) = (matrix.array(), matrix.array().row.as_array());
                let source = Source::Stored(self.buffers(matrix));
                Value::Array(Array {
                    length: self.checked(Arith::Mul, matrix.length, width, &self.position()),
                    row: row.clone(),
                    source,
                })
            }
            ("unflatten", [array]) => self.unflattened(array.array(), &function.result),
            ("zip", _) => zipped(args.iter().map(|arg| arg.array().clone()).collect()),
            ("unzip", [array]) => unzipped(array.array()),
            ("map", [mapped, arrays @ ..]) => self.map(mapped, arrays, &function.result),
            ("reduce" | "reduce_comm", [operator, neutral, array]) => {
                self.reduction(operator, neutral, array.array(), name == "reduce")
            }
            ("scan", [operator, neutral, array]) => self.scan(operator, neutral, array.array()),
            ("filter", [test, array]) => self.filter(test, array.array()),
            ("scatter", [target, indices, values]) => {
                self.scatter(target, indices.array(), values.array())
            }
            ("reduce_by_index", [target, operator, neutral, indices, values]) => {
                self.histogram(target, operator, neutral, [indices.array(), values.array()])
            }
            _ => {
                let Shape::Scalar(result) = self.outline_of(&function.result) else {
                    unreachable!("`{name}` gives a scalar")
                };
                self.scalar_intrinsic(name, args, result)
            }
        }
    }

    fn require_size(&mut self, size: Atom, message: &str) {
        let holds = self.folded(Prim::LessEqual, &[ZERO, size]);
        self.require(holds, message, &[size]);
    }

    /// With each view in it stored, so that it is computed once.
    pub(super) fn manifest(&mut self, value: &Value<'a>) -> Value<'a> {
        match value {
            Value::Record(fields) => {
                Value::Record(fields.iter().map(|field| self.manifest(field)).collect())
            }
            Value::Array(array) => {
                Value::Array(Array { source: Source::Stored(self.buffers(array)), ..array.clone() })
            }
            _ => value.clone(),
        }
    }

    /// A part of an array is copied, since it would keep the whole from changing in place. A whole one
    /// is copied only if both it and the copy are needed after a change.
    fn unshared(&mut self, value: &Value<'a>) -> Value<'a> {
        match value {
            Value::Record(fields) => {
                Value::Record(fields.iter().map(|field| self.unshared(field)).collect())
            }
            Value::Array(array @ Array { source: Source::Stored(buffers), .. })
                if buffers.iter().any(|it| it.offset.is_some()) =>
            {
                let buffers = self.copied(array);
                self.assembled(&value.shape(), &mut buffers.into_iter())
            }
            _ => self.manifest(value),
        }
    }

    fn rotated(&mut self, distance: &Value<'a>, array: Array<'a>) -> Value<'a> {
        let period = Value::size(self.folded(Prim::Max, &[array.length, Atom::Int(1)]));
        let shift = self.binary(Operator::Modulo, distance, &period).atom();
        Value::computed(array.length, array.row.clone(), move |this, index| {
            let ahead = this.plus(index, shift);
            let (is_inside, wrapped) = (
                this.prim(Prim::Less, &[ahead, array.length]),
                this.prim(Prim::SUB, &[ahead, array.length]),
            );
            let index = this.select(is_inside, ahead, wrapped);
            this.row(&array, index)
        })
    }

    fn unflattened(&mut self, array: &Array<'a>, ty: &'a typed::Type) -> Value<'a> {
        let sizes = self.shape(ty).sizes();
        let (Some(rows), Some(width)) = (sizes[0], sizes[1]) else {
            return self.unsupported("finding the sizes for this `unflatten`", ty);
        };
        let product = self.checked(Arith::Mul, rows, width, &self.position());
        let tests = [
            (Prim::LessEqual, [ZERO, rows]),
            (Prim::LessEqual, [ZERO, width]),
            (Prim::Equal, [product, array.length]),
        ];
        let tests = tests.map(|(test, operands)| self.folded(test, &operands));
        let fits = self.all_of(&tests);
        self.require(
            fits,
            "Cannot unflatten array of shape [{}] to array of shape [{}][{}]",
            &[array.length, rows, width],
        );
        let source = Source::Stored(self.buffers(array));
        Value::Array(Array {
            length: rows,
            row: Rc::new(Shape::Array(width, array.row.clone())),
            source,
        })
    }

    fn map(
        &mut self,
        function: &Value<'a>,
        arrays: &[Value<'a>],
        ty: &'a typed::Type,
    ) -> Value<'a> {
        let (count, first_inside) = (arrays[0].array().length, self.builder.vars.len());
        let row_at = |this: &mut Self, index: Atom| {
            let rows = arrays.iter().map(|array| this.row(array.array(), index)).collect_vec();
            this.applied(function, rows)
        };
        let mut found = Shape::Record(vec![]);
        let mut body = self.loop_body(&[], |this, index, _| {
            let row = row_at(this, index);
            found = row.shape();
            this.flat(&row)
        });
        // The rows' sizes are needed before the loop. Failing its type, the first row tells them.
        let mut sizes = found
            .map(&mut |size: Atom| {
                size.var().is_none_or(|var| var.index() < first_inside).then_some(size)
            })
            .sizes();
        if sizes.contains(&None) {
            sizes
                .iter_mut()
                .zip(self.shape(ty).as_array().1.sizes())
                .for_each(|(size, typed)| *size = size.or(typed));
        }
        if sizes.contains(&None) {
            let has_row = self.folded(Prim::Less, &[ZERO, count]);
            let first = self.when(has_row, |this| row_at(this, ZERO).shape().sizes());
            sizes.iter_mut().zip(first).for_each(|(size, first)| *size = size.or(Some(first)));
        }
        let row = found.with_sizes(&mut sizes.into_iter().flatten());
        body.stmts.extend(self.capture(|this| this.check_sizes(&found, &row, IRREGULAR)).0);
        let buffers = self.collected(count, &[], body, &row);
        self.assembled(&Shape::Array(count, Rc::new(row)), &mut buffers.into_iter())
    }

    pub(super) fn are_equal(&mut self, a: &Value<'a>, b: &Value<'a>) -> Atom {
        match (a, b) {
            (Value::Record(some), Value::Record(others)) => {
                let each =
                    some.iter().zip(others.iter()).map(|(a, b)| self.are_equal(a, b)).collect_vec();
                self.all_of(&each)
            }
            (Value::Array(some), Value::Array(others)) => {
                let (has_shape, all) = (
                    self.all_equal(&a.shape().sizes(), &b.shape().sizes()),
                    self.prim_monoid(Prim::And, Atom::Bool(true)),
                );
                let rows_agree = |this: &mut Self, index: Atom| {
                    let (a, b) = (this.row(some, index), this.row(others, index));
                    vec![this.are_equal(&a, &b)]
                };
                self.when(has_shape, |this| this.reduce(some.length, all, rows_agree))[0]
            }
            (Value::Scalar(Primitive::Bool, a), _) => {
                let differ = self.folded(Prim::Xor, &[*a, b.atom()]);
                self.folded(Prim::Not, &[differ])
            }
            _ => self.folded(Prim::Equal, &[a.atom(), b.atom()]),
        }
    }
}

fn transposed(matrix: Array<'_>) -> Value<'_> {
    let (width, element) = matrix.row.as_array();
    let (column, element) = (Shape::Array(matrix.length, element.clone()), element.clone());
    Value::computed(width, column, move |_, across| {
        let matrix = matrix.clone();
        Value::computed(matrix.length, element.clone(), move |this, down| {
            let row = this.row(&matrix, down);
            this.row(row.array(), across)
        })
    })
}

fn zipped(arrays: Vec<Array<'_>>) -> Value<'_> {
    let (length, row) = (
        arrays[0].length,
        Rc::new(Shape::Record(arrays.iter().map(|it| (*it.row).clone()).collect())),
    );
    let buffers = arrays.iter().map(|it| {
        if let Source::Stored(buffers) = &it.source { Some(buffers.to_vec()) } else { None }
    });
    match buffers.collect::<Option<Vec<_>>>() {
        Some(buffers) => {
            Value::Array(Array { length, row, source: Source::Stored(buffers.concat().into()) })
        }
        None => Value::computed(length, row, move |this, index| {
            Value::Record(arrays.iter().map(|it| this.row(it, index)).collect())
        }),
    }
}

fn unzipped<'a>(array: &Array<'a>) -> Value<'a> {
    let Shape::Record(fields) = &*array.row else {
        unreachable!("the checker made its rows tuples")
    };
    let mut taken = 0;
    let part = |(at, field): (usize, &Shape)| {
        let (length, row, whole) = (array.length, Rc::new(field.clone()), array.clone());
        let Source::Stored(buffers) = &array.source else {
            return Value::computed(length, row, move |this, index| {
                this.row(&whole, index).fields()[at].clone()
            });
        };
        let own = &buffers[taken..][..field.columns().len()];
        taken += own.len();
        Value::Array(Array { length, row, source: Source::Stored(own.into()) })
    };
    Value::Record(fields.iter().enumerate().map(part).collect())
}
