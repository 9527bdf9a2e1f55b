//! The values of numbers, characters and strings.

use braidc_ir::interface::Primitive;
use braidc_source::Diagnostic;

use super::Parser;
use crate::Result;
use crate::lexer::Token;
use crate::syntax::Op;

/// A value, and the type that its suffix gives.
pub type Literal = (Op, Option<Primitive>);

impl Parser<'_> {
    pub(super) fn literal(&mut self) -> Result<Option<Literal>> {
        let text = self.text();
        let literal = match self.peek() {
            Token::True | Token::False => Ok((Op::Bool(text == "true"), Some(Primitive::Bool))),
            Token::Integer => integer(text).ok_or("this integer is too large"),
            Token::Float => float(text).ok_or("this number is too large"),
            Token::Character => unquote(text)
                .and_then(|text| Some((Op::Integer(u32::from(text.chars().next()?).into()), None)))
                .ok_or("this character has an unknown escape"),
            _ => return Ok(None),
        };
        let span = self.advance();
        literal.map(Some).map_err(|fault| Diagnostic::new(span, fault))
    }

    pub(super) fn string(&mut self) -> Result<String> {
        let span = self.expect(Token::Text, "a string")?;
        unquote(self.text_of(span))
            .ok_or_else(|| Diagnostic::new(span, "this string has an unknown escape"))
    }
}

/// The literal with a minus before it. A bare 0 has none, since its type may have two zeros.
pub fn negated(op: &Op, suffix: Option<Primitive>) -> Option<Op> {
    match *op {
        Op::Integer(value) if value != 0 => Some(Op::Integer(wrapped(-value, suffix))),
        Op::Float(value) => Some(Op::Float(-value)),
        _ => None,
    }
}

/// A literal with a suffix wraps around, where one without is checked against its type.
fn wrapped(value: i128, suffix: Option<Primitive>) -> i128 {
    let Some(primitive) = suffix else { return value };
    let spare = 128 - primitive.bits();
    let high = value << spare;
    if primitive.is_signed() { high >> spare } else { (high as u128 >> spare) as i128 }
}

fn split_suffix(text: &str, letters: &[char]) -> (String, Option<Primitive>) {
    let suffix = text.rfind(letters).and_then(|at| Primitive::named(&text[at..]));
    let end = text.len() - suffix.map_or(0, |suffix| suffix.name().len());
    (text[..end].replace('_', "").to_lowercase(), suffix)
}

fn integer(text: &str) -> Option<Literal> {
    let (digits, suffix) = split_suffix(text, &['i', 'u']);
    let value = match digits.split_at_checked(2) {
        Some(("0x", digits)) => i128::from_str_radix(digits, 16).ok()?,
        Some(("0b", digits)) => i128::from_str_radix(digits, 2).ok()?,
        Some(("0r", numerals)) => roman(numerals),
        _ => digits.parse().ok()?,
    };
    Some((Op::Integer(wrapped(value, suffix)), suffix))
}

fn roman(numerals: &str) -> i128 {
    let worth = |numeral| Some([1, 5, 10, 50, 100, 500, 1000]["ivxlcdm".find(numeral)?]);
    let add = |(sum, next), worth| (if worth < next { sum - worth } else { sum + worth }, worth);
    numerals.chars().rev().filter_map(worth).fold((0, 0), add).0
}

fn float(text: &str) -> Option<Literal> {
    let (digits, suffix) = split_suffix(text, &['f']);
    let value = match digits.strip_prefix("0x") {
        Some(digits) => hexadecimal_float(digits)?,
        // By way of an f64 it would be rounded twice.
        None if suffix == Some(Primitive::F32) => digits.parse::<f32>().ok()?.into(),
        None => digits.parse().ok()?,
    };
    Some((Op::Float(value), suffix))
}

fn hexadecimal_float(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let fraction = i32::try_from(digits.split_once('.')?.1.len()).ok()?;
    let digits = digits.chars().filter_map(|digit| digit.to_digit(16));
    let mantissa = digits.fold(0.0, |sum, digit| sum * 16.0 + f64::from(digit));
    let exponent = exponent.parse::<i32>().ok()?.checked_sub(fraction.checked_mul(4)?)?;
    // In two steps, since the power alone may be out of range when the product is not.
    Some(mantissa * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2))
}

fn unquote(quoted: &str) -> Option<String> {
    let mut rest = quoted[1..quoted.len() - 1].chars().peekable();
    let mut text = String::new();
    while let Some(next) = rest.next() {
        if next != '\\' {
            text.push(next);
            continue;
        }
        let code: String = std::iter::from_fn(|| rest.next_if(char::is_ascii_digit)).collect();
        text.push(if code.is_empty() {
            b"\x07\x08\x0c\n\r\t\x0b\\'\""["abfnrtv\\'\"".find(rest.next()?)?].into()
        } else {
            char::from_u32(code.parse().ok()?)?
        });
    }
    Some(text)
}
