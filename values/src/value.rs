//! Scalars, and regular arrays of them.

use braidc_ir::interface::Primitive;
use half::f16;

/// A scalar has an empty shape.
#[derive(Clone, PartialEq, Debug)]
pub struct Type {
    pub shape: Vec<u64>,
    pub element: Primitive,
}

/// Equality is of bits; [`crate::first_difference`] has the tests' tolerance.
#[derive(Clone, PartialEq, Debug)]
pub struct Value {
    pub(crate) ty: Type,
    /// The elements, little-endian and in row-major order.
    pub(crate) bytes: Vec<u8>,
}

/// An element, widened without loss.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Scalar {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

impl Type {
    /// The size of the elements together. None if that overflows, or would but for a size of 0.
    pub(crate) fn byte_count(&self) -> Option<usize> {
        let mut sizes = self.shape.iter().filter(|&&size| size > 0);
        let bytes = sizes.try_fold(width(self.element) as i64, |bytes, &size| {
            bytes.checked_mul(size.try_into().ok()?)
        })?;
        if self.shape.contains(&0) { Some(0) } else { bytes.try_into().ok() }
    }
}

impl Value {
    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// In row-major order.
    pub fn elements(&self) -> impl Iterator<Item = Scalar> {
        let element = self.ty.element;
        self.bytes.chunks_exact(width(element)).map(move |bytes| Scalar::decode(element, bytes))
    }
}

impl Scalar {
    fn decode(element: Primitive, bytes: &[u8]) -> Scalar {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let spare = 64 - element.bits();
        match element {
            Primitive::Bool => Scalar::Bool(bits != 0),
            Primitive::F16 => Scalar::Float(f16::from_bits(bits as u16).into()),
            Primitive::F32 => Scalar::Float(f32::from_bits(bits as u32).into()),
            Primitive::F64 => Scalar::Float(f64::from_bits(bits)),
            _ if element.is_signed() => Scalar::Integer(((bits << spare) as i64 >> spare).into()),
            _ => Scalar::Integer(bits.into()),
        }
    }

    /// An integer wraps, and a float is rounded.
    pub(crate) fn encode(self, element: Primitive, bytes: &mut Vec<u8>) {
        let bits: u64 = match (self, element) {
            (Scalar::Bool(value), _) => value.into(),
            (Scalar::Integer(value), _) => value as u64,
            (Scalar::Float(value), Primitive::F16) => f16::from_f64(value).to_bits().into(),
            (Scalar::Float(value), Primitive::F32) => (value as f32).to_bits().into(),
            (Scalar::Float(value), _) => value.to_bits(),
        };
        bytes.extend(&bits.to_le_bytes()[..width(element)]);
    }
}

/// In bytes.
pub(crate) fn width(element: Primitive) -> usize {
    element.bits() as usize / 8
}
