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
    /// The elements are in row-major order, and there must be as many as the shape asks for.
    pub fn new(ty: Type, elements: impl IntoIterator<Item = Scalar>) -> Value {
        let mut bytes = Vec::new();
        elements.into_iter().for_each(|scalar| scalar.encode(ty.element, &mut bytes));
        assert_eq!(ty.byte_count(), Some(bytes.len()), "the elements fill the shape");
        Value { ty, bytes }
    }

    /// A `[]u8`.
    pub fn of_bytes(bytes: Vec<u8>) -> Value {
        Value { ty: Type { shape: vec![bytes.len() as u64], element: Primitive::U8 }, bytes }
    }

    pub fn ty(&self) -> &Type {
        &self.ty
    }

    /// The elements, little-endian and in row-major order.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn row(&self, index: u64) -> Option<Value> {
        let (_, shape) = self.ty.shape.split_first().filter(|(length, _)| index < **length)?;
        let ty = Type { shape: shape.to_vec(), element: self.ty.element };
        let size = ty.byte_count()?;
        Some(Value { ty, bytes: self.bytes[index as usize * size..][..size].to_vec() })
    }

    /// In row-major order.
    pub fn elements(&self) -> impl Iterator<Item = Scalar> {
        let element = self.ty.element;
        self.bytes.chunks_exact(width(element)).map(move |bytes| Scalar::decode(element, bytes))
    }
}

impl Scalar {
    /// Whether the type holds it, but for the rounding of floats.
    pub fn fits(self, element: Primitive) -> bool {
        let mut bytes = Vec::new();
        self.encode(element, &mut bytes);
        match (self, Scalar::decode(element, &bytes)) {
            (Scalar::Float(_), Scalar::Float(stored)) if stored.is_finite() => true,
            (Scalar::Float(given), Scalar::Float(_)) => !given.is_finite(),
            (given, stored) => given == stored,
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Scalar::Bool(value) => value.into(),
            Scalar::Integer(value) => value as f64,
            Scalar::Float(value) => value,
        }
    }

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
