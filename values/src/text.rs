//! The text format. A value's type is that of its first element, which without a suffix is `i32`
//! or `f64`. Unlike in a program's input, integers wrap: tests give bit patterns such as `255i8`.

use std::fmt;

use braidc_ir::interface::Primitive;

use crate::cursor::{Cursor, Result};

use crate::{Scalar, Type, Value};

/// The binary format has one byte for it.
const HIGHEST_RANK: usize = u8::MAX as usize;

pub(crate) fn read(cursor: &mut Cursor) -> Result<Value> {
    if let Some(text) = cursor.quoted()? {
        return Ok(Value::of_bytes(text.to_vec()));
    }
    if cursor.accept("empty") {
        cursor.require("(")?;
        let ty = read_type(cursor)?;
        if !ty.shape.contains(&0) {
            return Err(cursor.error("the shape of an empty array must have a size of 0"));
        }
        return cursor.require(")").map(|()| Value { ty, bytes: Vec::new() });
    }
    let (mut ahead, mut shape) = (*cursor, Vec::new());
    while shape.len() < HIGHEST_RANK && ahead.accept("[") {
        shape.push(0);
    }
    let element = ahead.word_as("a value", type_of_literal)?;
    let mut value = Value { ty: Type { shape, element }, bytes: Vec::new() };
    read_part(cursor, &mut value, 0).map(|()| value)
}

/// A type with all its sizes, such as `[2][3]f32`.
pub(crate) fn read_type(cursor: &mut Cursor) -> Result<Type> {
    let mut shape = Vec::new();
    while shape.len() < HIGHEST_RANK && cursor.accept("[") {
        shape.push(cursor.word_as("a size", |word| integer(word)?.try_into().ok())?);
        cursor.require("]")?;
    }
    let ty = Type { shape, element: cursor.word_as("a type", Primitive::named)? };
    ty.byte_count().ok_or_else(|| cursor.error(format!("`{ty}` is too large")))?;
    Ok(ty)
}

/// Appends the elements of a row, or one element. The first row of an axis settles its size.
fn read_part(cursor: &mut Cursor, value: &mut Value, axis: usize) -> Result<()> {
    let element = value.ty.element;
    if axis == value.ty.shape.len() {
        let before = *cursor;
        let scalar = literal(cursor.word(), element)
            .ok_or_else(|| before.expected(&format!("a value of type {}", element.name())))?;
        scalar.encode(element, &mut value.bytes);
        return Ok(());
    }
    cursor.require("[")?;
    let mut length = 0;
    while length == 0 || (cursor.accept(",") && cursor.peek() != Some(b']')) {
        read_part(cursor, value, axis + 1)?;
        length += 1;
    }
    cursor.require("]")?;
    match std::mem::replace(&mut value.ty.shape[axis], length) {
        before if before == 0 || before == length => Ok(()),
        before => Err(cursor.error(format!(
            "this row has length {length}, but those before it have length {before}"
        ))),
    }
}

/// That of its suffix, or else `i32`, `f64` or `bool`.
pub fn type_of_literal(word: &str) -> Option<Primitive> {
    let is_named = |element: &Primitive| {
        let is_hex_digits = element.is_float() && word.contains("0x") && !word.contains('p');
        (word.ends_with(element.name()) && !is_hex_digits) || special(word, *element).is_some()
    };
    let unsuffixed = || match integer(word) {
        Some(_) => Some(Primitive::I32),
        None => {
            [Primitive::Bool, Primitive::F64].into_iter().find(|&it| literal(word, it).is_some())
        }
    };
    Primitive::ALL.into_iter().find(is_named).or_else(unsuffixed)
}

/// It may be out of the type's range.
pub fn literal(word: &str, element: Primitive) -> Option<Scalar> {
    if element == Primitive::Bool {
        return word.parse().ok().map(Scalar::Bool);
    }
    let number = word.strip_suffix(element.name()).unwrap_or(word);
    if element.is_integer() {
        integer(number).map(Scalar::Integer)
    } else {
        special(word, element).or_else(|| float(number, element)).map(Scalar::Float)
    }
}

/// Gives whether there is a minus sign, and the digits without their underscores.
fn sign_and_digits(number: &str) -> Option<(bool, String)> {
    let digits = number.strip_prefix(['-', '+']).unwrap_or(number);
    let is_number = digits.starts_with(|first: char| first.is_ascii_digit() || first == '.');
    is_number.then(|| (number.starts_with('-'), digits.replace('_', "").to_ascii_lowercase()))
}

fn integer(number: &str) -> Option<i128> {
    let (is_negative, digits) = sign_and_digits(number)?;
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, &*digits),
    };
    let size = i128::from(u64::from_str_radix(digits, radix).ok()?);
    Some(if is_negative { -size } else { size })
}

fn float(number: &str, element: Primitive) -> Option<f64> {
    let (is_negative, digits) = sign_and_digits(number)?;
    let size = match digits.strip_prefix("0x") {
        Some(digits) => hex_float(digits)?,
        // By way of `f64` it would be rounded twice.
        None if element == Primitive::F32 => digits.parse::<f32>().ok()?.into(),
        None => digits.parse().ok()?,
    };
    Some(if is_negative { -size } else { size })
}

fn hex_float(digits: &str) -> Option<f64> {
    let (mantissa, exponent) = digits.split_once('p').unwrap_or((digits, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mantissa = u128::from_str_radix(&format!("{whole}{fraction}"), 16).ok()?;
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * fraction.len() as i32;
    // In two steps, since the power alone may be out of range.
    Some(mantissa as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

fn special(word: &str, element: Primitive) -> Option<f64> {
    let (sign, name) = word.strip_prefix('-').map_or((1.0, word), |name| (-1.0, name));
    match name.strip_prefix(element.name()).filter(|_| element.is_float())? {
        ".inf" => Some(sign * f64::INFINITY),
        ".nan" => Some(f64::NAN),
        _ => None,
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.shape.iter().try_for_each(|size| write!(out, "[{size}]"))?;
        out.write_str(self.element.name())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.bytes.is_empty() {
            return write!(out, "empty({})", self.ty);
        }
        let mut texts = self.elements().map(|scalar| scalar.text(self.ty.element));
        write_part(out, &self.ty.shape, &mut texts)
    }
}

fn write_part(
    out: &mut fmt::Formatter,
    shape: &[u64],
    texts: &mut impl Iterator<Item = String>,
) -> fmt::Result {
    let Some((&length, row)) = shape.split_first() else {
        return out.write_str(&texts.next().expect("a value has all its elements"));
    };
    for index in 0..length {
        out.write_str(if index == 0 { "[" } else { ", " })?;
        write_part(out, row, texts)?;
    }
    out.write_str("]")
}

impl Scalar {
    /// With its suffix, and with enough digits to be read back exactly.
    pub(crate) fn text(self, element: Primitive) -> String {
        let name = element.name();
        match self {
            Scalar::Bool(value) => value.to_string(),
            Scalar::Integer(value) => format!("{value}{name}"),
            Scalar::Float(value) if value.is_nan() => format!("{name}.nan"),
            Scalar::Float(f64::INFINITY) => format!("{name}.inf"),
            Scalar::Float(f64::NEG_INFINITY) => format!("-{name}.inf"),
            Scalar::Float(value) if element == Primitive::F64 => format!("{value:?}{name}"),
            Scalar::Float(value) => format!("{:?}{name}", value as f32),
        }
    }
}
