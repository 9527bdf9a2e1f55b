//! The server's types, by their structure.

use std::iter::zip;
use std::rc::Rc;

use braidc_ir::interface::{Primitive, Shape};

use crate::datum::is_tuple;

pub struct Type {
    pub name: String,
    pub form: Form,
}

/// An alias is equal to what it stands for.
impl PartialEq for Type {
    fn eq(&self, other: &Type) -> bool {
        self.form == other.form
    }
}

#[derive(PartialEq)]
pub enum Form {
    Scalar(Primitive),
    /// To the server it is an `f64`, which holds its logarithm.
    Prob,
    Array {
        rank: usize,
        element: Rc<Type>,
    },
    Record(Vec<(String, Rc<Type>)>),
    Sum(Vec<(String, Vec<Rc<Type>>)>),
    Opaque(String),
}

impl Type {
    /// The rank and the element of a scalar, or of an array of scalars.
    pub fn plain(&self) -> Option<(usize, Primitive)> {
        match &self.form {
            Form::Scalar(element) => Some((0, *element)),
            Form::Prob => Some((0, Primitive::F64)),
            Form::Array { rank, element } => element.plain().map(|it| (rank + it.0, it.1)),
            Form::Record(_) | Form::Sum(_) | Form::Opaque(_) => None,
        }
    }

    /// How many tuples start where it starts.
    pub fn nesting(&self) -> usize {
        match &self.form {
            Form::Record(fields) if is_tuple(fields) => {
                1 + fields.first().map_or(0, |it| it.1.nesting())
            }
            _ => 0,
        }
    }

    /// Whether it is a prob, or an array of them.
    pub fn is_prob(&self) -> bool {
        match &self.form {
            Form::Array { element, .. } => element.is_prob(),
            form => *form == Form::Prob,
        }
    }

    /// The type of an array of `row`, which may be an array itself.
    pub fn array(name: &str, rank: usize, row: &Rc<Type>) -> Rc<Type> {
        let form = match &row.form {
            Form::Array { rank: inner, element } => {
                Form::Array { rank: rank + inner, element: element.clone() }
            }
            _ => Form::Array { rank, element: row.clone() },
        };
        Rc::new(Type { name: name.to_owned(), form })
    }

    /// With probs where the source's own type has them.
    pub fn refined(self: &Rc<Type>, shape: &Shape) -> Rc<Type> {
        let form = match (&self.form, shape) {
            (Form::Scalar(_), Shape::Prob) => Form::Prob,
            (Form::Array { rank, element }, Shape::Array(_)) => {
                let inner = (0..*rank).fold(shape, |array, _| array.parts()[0]);
                Form::Array { rank: *rank, element: element.refined(inner) }
            }
            (Form::Record(fields), Shape::Tuple(shapes)) => Form::Record(
                zip(fields, shapes)
                    .map(|((label, ty), it)| (label.clone(), ty.refined(it)))
                    .collect(),
            ),
            (Form::Sum(variants), Shape::Sum(cases)) => {
                let variants = zip(variants, cases).map(|((name, types), case)| {
                    (
                        name.clone(),
                        zip(types, &case.payload).map(|(ty, it)| ty.refined(it)).collect(),
                    )
                });
                Form::Sum(variants.collect())
            }
            _ => return self.clone(),
        };
        Rc::new(Type { name: self.name.clone(), form })
    }
}
