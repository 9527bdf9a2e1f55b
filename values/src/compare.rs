//! Whether results are close enough to those that a test expects.

use itertools::Itertools;

use crate::{Scalar, Value};

/// Floats may differ by this much, or by this share of the largest finite element expected.
const TOLERANCE: f64 = 0.002;

/// In words. Types, shapes, integers and booleans must be equal; NaN equals NaN.
pub fn first_difference(found: &[Value], expected: &[Value]) -> Option<String> {
    if found.len() != expected.len() {
        let types = |values: &[Value]| values.iter().map(Value::ty).join(", ");
        return Some(format!("expected ({}), found ({})", types(expected), types(found)));
    }
    found.iter().zip(expected).zip(1..).find_map(|((found, expected), number)| {
        Some(format!("result {number}: {}", difference(found, expected)?))
    })
}

fn difference(found: &Value, expected: &Value) -> Option<String> {
    let ty = expected.ty();
    if found == expected {
        return None;
    } else if found.ty() != ty {
        return Some(format!("expected a value of type {ty}, found one of type {}", found.ty()));
    }
    let finite = expected.elements().filter_map(|scalar| match scalar {
        Scalar::Float(value) if value.is_finite() => Some(value),
        _ => None,
    });
    let tolerance = TOLERANCE * finite.fold(1.0, f64::max);
    let pairs = found.elements().zip(expected.elements()).zip(0..);
    let mut wrong = pairs.filter(|&((found, expected), _)| !is_close(found, expected, tolerance));
    let ((found, expected), position) = wrong.next()?;
    let text = format!("expected {}, found {}", expected.text(ty.element), found.text(ty.element));
    if ty.shape.is_empty() {
        return Some(text);
    }
    let (index, total) = (index_of(position, &ty.shape), ty.shape.iter().product::<u64>());
    Some(format!("{text} at {index:?} (wrong elements: {} of {total})", 1 + wrong.count()))
}

fn is_close(found: Scalar, expected: Scalar, tolerance: f64) -> bool {
    match (found, expected) {
        _ if found == expected => true,
        (Scalar::Float(a), Scalar::Float(b)) => {
            (a - b).abs() <= tolerance || (a.is_nan() && b.is_nan())
        }
        _ => false,
    }
}

fn index_of(mut position: u64, shape: &[u64]) -> Vec<u64> {
    let mut index = shape.to_vec();
    for size in index.iter_mut().rev() {
        (*size, position) = (position % *size, position / *size);
    }
    index
}
