//! Values while a program is lowered: their structure is known here, and only their scalars and
//! sizes wait for run time.
//!
//! An array of records is one flat buffer for each scalar in its rows. A sum is a record of its
//! constructor's number and of every constructor's payload, with zeros in those that it lacks.

use std::rc::Rc;

use braidc_ir::Atom;
use braidc_ir::interface::Primitive;

use super::Lowering;
use super::calls::Closure;

pub(super) const TAG: Primitive = Primitive::I32;

#[derive(Clone)]
pub(super) enum Value<'a> {
    Scalar(Primitive, Atom),
    Record(Rc<[Value<'a>]>),
    Array(Array<'a>),
    Function(Rc<Closure<'a>>),
}

#[derive(Clone)]
pub(super) struct Array<'a> {
    pub length: Atom,
    pub row: Rc<Shape>,
    pub source: Source<'a>,
}

pub(super) type RowAt<'a> = dyn Fn(&mut Lowering<'a>, Atom) -> Value<'a> + 'a;

#[derive(Clone)]
pub(super) enum Source<'a> {
    /// One for each of the row's columns, in row-major order.
    Stored(Rc<[Buffer]>),
    Listed(Rc<[Value<'a>]>),
    /// A view, such as a transpose. It is only ever cheap, and cannot fail.
    Computed(Rc<RowAt<'a>>),
}

#[derive(Clone, Copy)]
pub(super) struct Buffer {
    pub elements: Atom,
    /// Where the array starts, if it may not be all of them.
    pub offset: Option<Atom>,
}

/// A type with its sizes. A function has the shape of an empty record.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shape<Size = Atom> {
    Scalar(Primitive),
    Record(Vec<Shape<Size>>),
    Array(Size, Rc<Shape<Size>>),
}

/// A scalar's place in a shape, with the sizes of the arrays around it.
pub(super) struct Column {
    pub element: Primitive,
    pub sizes: Vec<Atom>,
}

impl<Size: Copy> Shape<Size> {
    pub fn map<Other>(&self, change: &mut impl FnMut(Size) -> Other) -> Shape<Other> {
        match self {
            Shape::Scalar(primitive) => Shape::Scalar(*primitive),
            Shape::Record(fields) => {
                Shape::Record(fields.iter().map(|field| field.map(change)).collect())
            }
            Shape::Array(size, row) => Shape::Array(change(*size), Rc::new(row.map(change))),
        }
    }

    pub fn sizes(&self) -> Vec<Size> {
        let mut sizes = Vec::new();
        self.map(&mut |size| sizes.push(size));
        sizes
    }

    pub fn with_sizes(&self, sizes: &mut impl Iterator<Item = Atom>) -> Shape {
        self.map(&mut |_| sizes.next().expect("there is one for each size"))
    }

    /// Its first size and its row.
    pub fn as_array(&self) -> (Size, &Rc<Shape<Size>>) {
        let Shape::Array(size, row) = self else { unreachable!("the checker made it an array") };
        (*size, row)
    }
}

impl Shape {
    pub fn columns(&self) -> Vec<Column> {
        match self {
            Shape::Scalar(element) => vec![Column { element: *element, sizes: vec![] }],
            Shape::Record(fields) => fields.iter().flat_map(Shape::columns).collect(),
            Shape::Array(size, row) => {
                let mut columns = row.columns();
                columns.iter_mut().for_each(|column| column.sizes.insert(0, *size));
                columns
            }
        }
    }
}

impl<'a> Value<'a> {
    pub fn size(atom: Atom) -> Self {
        Value::Scalar(Primitive::I64, atom)
    }

    pub fn truth(atom: Atom) -> Self {
        Value::Scalar(Primitive::Bool, atom)
    }

    pub fn shape(&self) -> Shape {
        match self {
            Value::Scalar(primitive, _) => Shape::Scalar(*primitive),
            Value::Record(fields) => Shape::Record(fields.iter().map(Value::shape).collect()),
            Value::Array(array) => Shape::Array(array.length, array.row.clone()),
            Value::Function(_) => Shape::Record(vec![]),
        }
    }

    pub fn has_function(&self) -> bool {
        match self {
            Value::Record(fields) => fields.iter().any(Value::has_function),
            _ => matches!(self, Value::Function(_)),
        }
    }

    pub fn scalar(&self) -> (Primitive, Atom) {
        let Value::Scalar(primitive, atom) = self else {
            unreachable!("the checker made it a scalar")
        };
        (*primitive, *atom)
    }

    pub fn atom(&self) -> Atom {
        self.scalar().1
    }

    pub fn fields(&self) -> &[Value<'a>] {
        let Value::Record(fields) = self else { unreachable!("the checker made it a record") };
        fields
    }

    pub fn array(&self) -> &Array<'a> {
        let Value::Array(array) = self else { unreachable!("the checker made it an array") };
        array
    }

    pub fn computed(
        length: Atom,
        row: impl Into<Rc<Shape>>,
        at: impl Fn(&mut Lowering<'a>, Atom) -> Value<'a> + 'a,
    ) -> Self {
        Value::Array(Array { length, row: row.into(), source: Source::Computed(Rc::new(at)) })
    }

    pub fn zero(shape: &Shape) -> Self {
        match shape {
            Shape::Scalar(primitive) => {
                Value::Scalar(*primitive, super::scalars::constant(*primitive, 0))
            }
            Shape::Record(fields) => Value::Record(fields.iter().map(Value::zero).collect()),
            Shape::Array(length, row) => {
                let zero = Value::zero(row);
                Value::computed(*length, row.clone(), move |_, _| zero.clone())
            }
        }
    }
}
