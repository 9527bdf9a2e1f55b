//! What an expression evaluates to.

use std::f64::consts::LN_10;
use std::fmt::{self, Display};
use std::rc::Rc;

use braidc_ir::interface::Primitive;
use braidc_values::{Scalar, Type, Value, literal};
use itertools::Itertools;

use crate::connection::{Entry, Variable};
use crate::{Result, fail};

#[derive(Clone)]
pub enum Datum {
    /// It is in the server, and stays there until it is shown.
    Remote(Rc<Variable>),
    Plain(Rc<Value>),
    /// Their natural logarithms.
    Probs(Rc<Value>),
    /// A literal without a suffix.
    Number(String),
    Array(Vec<Datum>),
    Record(Fields),
    Variant(String, Vec<Datum>),
    /// It lacks some arguments.
    Function(Call),
}

pub type Fields = Vec<(String, Datum)>;

#[derive(Clone)]
pub struct Call {
    pub entry: Rc<Entry>,
    pub args: Vec<Datum>,
}

impl From<Value> for Datum {
    fn from(value: Value) -> Datum {
        Datum::Plain(value.into())
    }
}

/// The fields of a tuple.
pub fn numbered<T>(parts: impl IntoIterator<Item = T>) -> Vec<(String, T)> {
    parts.into_iter().enumerate().map(|(at, part)| (at.to_string(), part)).collect()
}

pub fn is_tuple<T>(fields: &[(String, T)]) -> bool {
    fields.len() != 1 && fields.iter().enumerate().all(|(at, (label, _))| *label == at.to_string())
}

impl Datum {
    /// For messages.
    pub fn type_name(&self) -> String {
        match self {
            Datum::Remote(variable) => variable.ty.name.clone(),
            Datum::Plain(value) => value.ty().to_string(),
            Datum::Probs(logs) => logs.ty().to_string().replace("f64", "prob"),
            Datum::Number(_) => self.element().name().to_owned(),
            Datum::Array(rows) => {
                format!("[{}]{}", rows.len(), rows.first().map_or(String::new(), Datum::type_name))
            }
            Datum::Record(fields) => record(fields, ": ", Datum::type_name),
            Datum::Variant(name, _) => format!("#{name}"),
            Datum::Function(Call { entry, args }) => {
                let types = entry.params[args.len()..].iter().map(|param| &param.ty);
                types.chain([&entry.result]).map(|ty| &ty.name).join(" -> ")
            }
        }
    }

    /// The error for a datum that is not of the kind that its use needs.
    pub fn is_not<T>(&self, wanted: &str) -> Result<T> {
        fail(format!("expected {wanted}, found a value of type {}", self.type_name()))
    }

    /// What an array holds, at any depth.
    pub fn leaves(&self) -> Vec<&Datum> {
        match self {
            Datum::Array(rows) => rows.iter().flat_map(Datum::leaves).collect(),
            _ => vec![self],
        }
    }

    /// The type of the first element that has one, or else the first default that holds them all.
    pub fn element(&self) -> Primitive {
        let leaves = self.leaves();
        let given = leaves.iter().find_map(|leaf| match leaf {
            Datum::Plain(value) => Some(value.ty().element),
            _ => None,
        });
        let holds = |&element: &Primitive| {
            leaves.iter().all(|leaf| leaf.add_scalars(element, &mut Vec::new()).is_ok())
        };
        let default = || [Primitive::I32, Primitive::I64, Primitive::U64].into_iter().find(holds);
        given.or_else(default).unwrap_or(Primitive::F64)
    }

    /// If it is a scalar or a regular array of them, and all of it is here.
    pub fn shape(&self) -> Option<Vec<u64>> {
        match self {
            Datum::Plain(value) | Datum::Probs(value) => Some(value.ty().shape.clone()),
            Datum::Number(_) => Some(Vec::new()),
            Datum::Array(rows) => {
                let row = rows.iter().map(Datum::shape).all_equal_value().ok()??;
                Some([vec![rows.len() as u64], row].concat())
            }
            Datum::Remote(_) | Datum::Record(_) | Datum::Variant(..) | Datum::Function(_) => None,
        }
    }

    /// Integers and literals without a suffix take any type of number that holds them.
    pub fn converted(&self, element: Primitive) -> Result<Rc<Value>> {
        match (self, self.shape()) {
            (Datum::Plain(value), _) if value.ty().element == element => Ok(value.clone()),
            (_, None) => self.is_not("a scalar or a regular array of them"),
            (_, Some(shape)) => {
                let mut scalars = Vec::new();
                self.leaves().iter().try_for_each(|it| it.add_scalars(element, &mut scalars))?;
                Ok(Value::new(Type { shape, element }, scalars).into())
            }
        }
    }

    pub fn logarithms(&self) -> Result<Rc<Value>> {
        if let Datum::Probs(logs) = self {
            return Ok(logs.clone());
        }
        let value = self.converted(Primitive::F64)?;
        let numbers = || value.elements().map(Scalar::to_f64);
        match numbers().find(|number| *number < 0.0) {
            Some(number) => fail(format!("a prob cannot be {number}")),
            None => {
                Ok(Value::new(value.ty().clone(), numbers().map(f64::ln).map(Scalar::Float)).into())
            }
        }
    }

    /// With each scalar as a literal without a suffix, to be shown.
    pub fn spelt_out(self) -> Datum {
        let all = |parts: Vec<Datum>| parts.into_iter().map(Datum::spelt_out).collect();
        match self {
            Datum::Plain(value) => literals(&value, |scalar| match scalar {
                Scalar::Bool(truth) => truth.to_string(),
                Scalar::Integer(number) => number.to_string(),
                Scalar::Float(number) => format!("{number:?}"),
            }),
            Datum::Probs(logs) => literals(&logs, |log| exponential(log.to_f64())),
            Datum::Array(rows) => Datum::Array(all(rows)),
            Datum::Record(fields) => Datum::Record(
                fields.into_iter().map(|(label, it)| (label, it.spelt_out())).collect(),
            ),
            Datum::Variant(name, payload) => Datum::Variant(name, all(payload)),
            Datum::Remote(_) | Datum::Number(_) | Datum::Function(_) => self,
        }
    }

    fn add_scalars(&self, element: Primitive, scalars: &mut Vec<Scalar>) -> Result<()> {
        let (start, name) = (scalars.len(), element.name());
        match self {
            Datum::Number(text) => scalars.push(match literal(text, Primitive::I64) {
                // Read as a float, `0x1f32` would seem to have a suffix.
                Some(whole) if element.is_float() && text.contains(['x', 'b']) => {
                    Scalar::Float(whole.to_f64())
                }
                _ => literal(text, element)
                    .ok_or_else(|| format!("expected {name}, found {text}"))?,
            }),
            Datum::Plain(value) => match value.ty().element {
                own if own == element || own.is_integer() && element.is_integer() => {
                    scalars.extend(value.elements())
                }
                own if own.is_integer() && element.is_float() => {
                    scalars.extend(value.elements().map(|it| Scalar::Float(it.to_f64())))
                }
                _ => return self.is_not(name),
            },
            Datum::Probs(logs) if element.is_float() => {
                scalars.extend(logs.elements().map(|it| Scalar::Float(it.to_f64().exp())))
            }
            _ => return self.is_not(name),
        }
        match scalars[start..].iter().find(|scalar| !scalar.fits(element)) {
            Some(scalar) => fail(format!("{} is out of range for {name}", scalar.to_f64())),
            None => Ok(()),
        }
    }
}

fn literals(value: &Value, text: fn(Scalar) -> String) -> Datum {
    match value.ty().shape.first() {
        Some(&length) => {
            let rows = (0..length).filter_map(|index| value.row(index));
            Datum::Array(rows.map(|row| literals(&row, text)).collect())
        }
        None => Datum::Number(value.elements().map(text).collect()),
    }
}

/// To twelve digits, which survive the logarithm, and also beyond the range of a double.
fn exponential(log: f64) -> String {
    let rounded = |number: f64| format!("{number:.11e}").parse().unwrap_or(number);
    if log.exp().is_normal() || !log.is_finite() {
        return format!("{:?}", rounded(log.exp()));
    }
    let power = (log / LN_10).floor();
    format!("{}e{power}", rounded((log - power * LN_10).exp()))
}

fn record<T: Display>(fields: &Fields, link: &str, show: impl Fn(&Datum) -> T) -> String {
    if is_tuple(fields) {
        return format!("({})", fields.iter().map(|(_, field)| show(field)).format(", "));
    }
    let fields = fields.iter().map(|(label, field)| format!("{label}{link}{}", show(field)));
    format!("{{{}}}", fields.format(", "))
}

impl Display for Datum {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Datum::Plain(value) => out.write_str(&value.to_string().replace("], [", "],\n[")),
            Datum::Probs(_) => self.clone().spelt_out().fmt(out),
            Datum::Number(text) => out.write_str(text),
            Datum::Array(rows) => write!(out, "[{}]", rows.iter().format(", ")),
            Datum::Record(fields) => out.write_str(&record(fields, "=", Datum::to_string)),
            Datum::Variant(name, payload) => {
                write!(out, "#{name}")?;
                payload.iter().try_for_each(|part| match part {
                    Datum::Variant(_, inner) if !inner.is_empty() => write!(out, " ({part})"),
                    _ => write!(out, " {part}"),
                })
            }
            Datum::Remote(_) | Datum::Function(_) => write!(out, "<{}>", self.type_name()),
        }
    }
}
