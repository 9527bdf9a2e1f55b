//! Converts between a value's leaves and its plain form.
//!
//! A plain value is made of `Bool`, `Int` and `F64`, in tuples, sums and arrays of arrays. A payload
//! of one part is that part, and any other is a tuple. An array of those three scalars is its own
//! leaf, so it is not copied.

use std::rc::Rc;

use itertools::Itertools;

use super::{Primitive, ValueType, by_case};
use crate::{Atom, Build, Builder, For, Op, Output, Position, Prim, Routine, Scalar, Type};

const ZERO: Atom = Atom::Int(0);

impl Primitive {
    fn plain(self) -> Scalar {
        match self {
            Primitive::Bool => Scalar::Bool,
            _ if self.is_float() => Scalar::F64,
            _ => Scalar::Int,
        }
    }
}

impl ValueType {
    pub fn plain_type(&self) -> Type {
        match self {
            ValueType::Scalar(element) => Type::Scalar(element.plain()),
            ValueType::Array(row) => Type::array(row.plain_type()),
            ValueType::Record(fields) => {
                Type::Tuple(fields.iter().map(|(_, field)| field.plain_type()).collect())
            }
            ValueType::Sum(variants) => {
                Type::Sum(variants.iter().map(|(_, parts)| payload(parts).plain_type()).collect())
            }
            ValueType::Abstract(inside) => inside.plain_type(),
        }
    }

    pub(super) fn leaf_types(&self) -> Vec<Type> {
        let types = self.leaves().into_iter().flat_map(|leaf| {
            let data = leaf.element.map(|it| if leaf.rank() == 0 { it.ty() } else { it.array() });
            std::iter::repeat_n(Type::INT, leaf.rank()).chain(data)
        });
        types.collect()
    }

    fn array_count(&self) -> usize {
        self.leaves().iter().flat_map(|leaf| &leaf.axes).unique().count()
    }

    fn is_own_leaf(&self) -> bool {
        matches!(self, ValueType::Scalar(element) if element.plain() == element.in_memory())
    }
}

fn payload(parts: &[ValueType]) -> ValueType {
    match parts {
        [only] => only.clone(),
        _ => ValueType::tuple(parts.to_vec()),
    }
}

/// Takes the first `count` items off the list.
fn take<'a, T>(items: &mut &'a [T], count: usize) -> &'a [T] {
    items.split_off(..count).expect("the type gave the count")
}

fn routine(builder: &mut Builder, name: &str, operand: Atom) -> Atom {
    builder.prim(Prim::Routine(Routine::named(name).expect("it is a routine")), &[operand])
}

/// A leaf's sizes, and its scalar or flat array.
struct Column {
    sizes: Vec<Atom>,
    data: Option<Atom>,
}

/// Takes as many atoms as the type's leaves have. A `U64` keeps its bits.
pub fn from_leaves(
    builder: &mut Builder,
    ty: &ValueType,
    atoms: &mut impl Iterator<Item = Atom>,
) -> Atom {
    let column = |leaf: super::Leaf| Column {
        sizes: atoms.take(leaf.rank()).collect(),
        data: leaf.element.and_then(|_| atoms.next()),
    };
    let columns = ty.leaves().into_iter().map(column).collect_vec();
    Place { depth: 0, index: ZERO }.read(builder, ty, &columns)
}

/// A value inside `depth` arrays, by its number among all such in row-major order.
#[derive(Clone, Copy)]
struct Place {
    depth: usize,
    index: Atom,
}

impl Place {
    fn read(self, builder: &mut Builder, ty: &ValueType, mut columns: &[Column]) -> Atom {
        match ty {
            ValueType::Scalar(Primitive::F16) => {
                let bits = self.scalar(builder, &columns[0]);
                let single = routine(builder, "half_of_bits", bits);
                builder.convert(single, Scalar::F64)
            }
            ValueType::Scalar(element) => {
                let stored = self.scalar(builder, &columns[0]);
                builder.convert(stored, element.plain())
            }
            ValueType::Array(row) => self.read_array(builder, row, columns),
            ValueType::Record(fields) => {
                let read = |(_, field): &(String, ValueType)| {
                    self.read(builder, field, take(&mut columns, field.leaves().len()))
                };
                let fields = fields.iter().map(read).collect_vec();
                builder.prim(Prim::Tuple, &fields)
            }
            ValueType::Sum(variants) => {
                let tag = self.scalar(builder, &take(&mut columns, 1)[0]);
                let own = variants.iter().map(|(_, parts)| {
                    take(&mut columns, parts.iter().map(|part| part.leaves().len()).sum())
                });
                let own = own.collect_vec();
                by_case(builder, tag, variants.len(), &|builder, case| {
                    let held = self.read(builder, &payload(&variants[case].1), own[case]);
                    vec![builder.typed_prim(Prim::Inject(case), &[held], ty.plain_type())]
                })[0]
            }
            ValueType::Abstract(inside) => self.read(builder, inside, columns),
        }
    }

    fn scalar(self, builder: &mut Builder, column: &Column) -> Atom {
        let data = column.data.expect("only an empty record has no elements");
        if self.depth == 0 { data } else { builder.prim(Prim::Index, &[data, self.index]) }
    }

    fn read_array(self, builder: &mut Builder, row: &ValueType, columns: &[Column]) -> Atom {
        let length = columns[0].sizes[self.depth];
        let start = builder.prim(Prim::MUL, &[self.index, length]);
        match columns[0].data.filter(|_| row.is_own_leaf()) {
            Some(data) if self.depth == 0 => data,
            Some(data) => builder.prim(Prim::Slice, &[data, start, length]),
            None => builder.tabulate(length, |builder, step| {
                let index = builder.prim(Prim::ADD, &[start, step]);
                Place { depth: self.depth + 1, index }.read(builder, row, columns)
            }),
        }
    }
}

/// A ragged array, or an integer that its type cannot hold, fails at `position`.
pub fn to_leaves(
    builder: &mut Builder,
    ty: &ValueType,
    value: Atom,
    position: &Position,
) -> Vec<Atom> {
    let sizes = largest_sizes(builder, ty, value);
    let mut data = Writer { position: Rc::clone(position) }.write(builder, ty, value, &sizes);
    data.reverse();
    let atoms = ty.leaves().into_iter().flat_map(|leaf| {
        let own = leaf.element.and_then(|_| data.pop());
        leaf.axes.into_iter().map(|axis| sizes[axis]).chain(own)
    });
    atoms.collect()
}

/// For each array of the type, the length of the longest that the value has there, or 0.
fn largest_sizes(builder: &mut Builder, ty: &ValueType, value: Atom) -> Vec<Atom> {
    match ty {
        ValueType::Array(row) => {
            let (length, count) = (builder.prim(Prim::Length, &[value]), row.array_count());
            if count == 0 {
                return vec![length];
            }
            let body = builder.loop_body(&[], |builder, index, _| {
                let one = builder.prim(Prim::Index, &[value, index]);
                largest_sizes(builder, row, one)
            });
            let outputs = (0..count).map(|_| Output::Reduce(builder.prim_monoid(Prim::Max, ZERO)));
            let each = For { count: length, state: vec![], outputs: outputs.collect(), body };
            [vec![length], builder.emit_for(each)].concat()
        }
        ValueType::Record(fields) => {
            let sizes = fields.iter().enumerate().flat_map(|(at, (_, ty))| {
                let field = builder.prim(Prim::Field(at), &[value]);
                largest_sizes(builder, ty, field)
            });
            sizes.collect()
        }
        ValueType::Sum(variants) => {
            let sizes = variants.iter().enumerate().flat_map(|(case, (_, parts))| {
                let is_held = holds_case(builder, value, case);
                builder.when(is_held, |builder| {
                    let held = builder.prim(Prim::Payload(case), &[value]);
                    largest_sizes(builder, &payload(parts), held)
                })
            });
            sizes.collect()
        }
        ValueType::Abstract(inside) => largest_sizes(builder, inside, value),
        ValueType::Scalar(_) => vec![],
    }
}

fn holds_case(builder: &mut Builder, sum: Atom, case: usize) -> Atom {
    let tag = builder.prim(Prim::Tag, &[sum]);
    builder.prim(Prim::Equal, &[tag, Atom::Int(case as i64)])
}

/// The element of each leaf that has one, and the leaf's size unless it is a scalar.
fn extents(
    builder: &mut Builder,
    ty: &ValueType,
    sizes: &[Atom],
    position: &Position,
) -> Vec<(Primitive, Option<Atom>)> {
    let mut product = |a, b| builder.checked(crate::Arith::Mul, a, b, position);
    let extents = ty.leaves().into_iter().filter_map(|leaf| {
        Some((leaf.element?, leaf.axes.iter().map(|&axis| sizes[axis]).reduce(&mut product)))
    });
    extents.collect()
}

struct Writer {
    position: Position,
}

impl Writer {
    /// Gives the scalar or flat array of each leaf that has elements.
    fn write(
        &self,
        builder: &mut Builder,
        ty: &ValueType,
        value: Atom,
        mut sizes: &[Atom],
    ) -> Vec<Atom> {
        match ty {
            ValueType::Scalar(element) => vec![self.narrowed(builder, *element, value)],
            ValueType::Array(row) => self.write_array(builder, row, value, sizes),
            ValueType::Record(fields) => {
                let data = fields.iter().enumerate().flat_map(|(at, (_, ty))| {
                    let field = builder.prim(Prim::Field(at), &[value]);
                    self.write(builder, ty, field, take(&mut sizes, ty.array_count()))
                });
                data.collect()
            }
            ValueType::Sum(variants) => {
                let mut data = vec![builder.prim(Prim::Tag, &[value])];
                for (case, (_, parts)) in variants.iter().enumerate() {
                    let (ty, is_held) = (payload(parts), holds_case(builder, value, case));
                    let sizes = take(&mut sizes, ty.array_count());
                    let held = |builder: &mut Builder| {
                        let held = builder.prim(Prim::Payload(case), &[value]);
                        self.write(builder, &ty, held, sizes)
                    };
                    data.extend(builder.if_else(is_held, held, |it| self.zeros(it, &ty, sizes)));
                }
                data
            }
            ValueType::Abstract(inside) => self.write(builder, inside, value, sizes),
        }
    }

    fn write_array(
        &self,
        builder: &mut Builder,
        row: &ValueType,
        array: Atom,
        sizes: &[Atom],
    ) -> Vec<Atom> {
        let (count, length) = (sizes[0], builder.prim(Prim::Length, &[array]));
        let is_regular = builder.prim(Prim::Equal, &[length, count]);
        let message =
            "a ragged array cannot be passed: its rows must have one length, not {} and {}";
        builder.check(is_regular, &self.position, message, &[count, length]);
        if row.is_own_leaf() && *row != ValueType::Scalar(Primitive::U64) {
            return vec![array];
        }
        let body = builder.loop_body(&[], |builder, index, _| {
            let one = builder.prim(Prim::Index, &[array, index]);
            self.write(builder, row, one, &sizes[1..])
        });
        let output = |(element, width): (Primitive, Option<Atom>)| {
            (element.array(), width.map_or(Output::Collect, |width| Output::Concat { width }))
        };
        let (types, outputs) =
            extents(builder, row, &sizes[1..], &self.position).into_iter().map(output).unzip();
        builder.emit(Op::For(Box::new(For { count, state: vec![], outputs, body })), types)
    }

    /// For a payload that its sum lacks.
    fn zeros(&self, builder: &mut Builder, ty: &ValueType, sizes: &[Atom]) -> Vec<Atom> {
        let extents = extents(builder, ty, sizes, &self.position);
        let zeros = extents.into_iter().map(|(element, size)| {
            let zero = Atom::number(element.in_memory(), 0);
            let Some(count) = size else { return zero };
            let body = builder.loop_body(&[], |_, _, _| vec![zero]);
            let each = For { count, state: vec![], outputs: vec![Output::Collect], body };
            builder.emit(Op::For(Box::new(each)), vec![element.array()])[0]
        });
        zeros.collect()
    }

    fn narrowed(&self, builder: &mut Builder, element: Primitive, value: Atom) -> Atom {
        let values = 1i128 << element.bits();
        let least = match element {
            Primitive::Bool | Primitive::I64 | Primitive::F64 => return value,
            Primitive::F32 => return builder.convert(value, Scalar::F32),
            Primitive::F16 => return routine(builder, "bits_of_half", value),
            _ if element.is_signed() => -values / 2,
            _ => 0,
        };
        let most = i64::try_from(least + values - 1).unwrap_or(i64::MAX);
        let message = format!("{{}} does not fit in the type {}", element.name());
        check_range(builder, value, least as i64..=most, &self.position, &message);
        value
    }
}

/// The message's one `{}` stands for the value.
pub fn check_range(
    builder: &mut Builder,
    value: Atom,
    range: std::ops::RangeInclusive<i64>,
    position: &Position,
    message: &str,
) {
    let ends = [[Atom::Int(*range.start()), value], [value, Atom::Int(*range.end())]];
    let ends = ends.map(|pair| builder.prim(Prim::LessEqual, &pair));
    let fits = builder.prim(Prim::And, &ends);
    builder.check(fits, position, message, &[value]);
}
