//! Random values: integers over their whole range, and floats from 0 to 1.

use braidc_ir::interface::Primitive;
use fastrand::Rng;

use crate::{Scalar, Type, Value};

/// One argument of a `random input`.
#[derive(Clone, PartialEq, Debug)]
pub enum Generator {
    Any(Type),
    Constant(Value),
}

/// The same seed gives the same values.
pub fn generate(generators: &[Generator], seed: u64) -> Result<Vec<Value>, String> {
    let mut rng = Rng::with_seed(seed);
    let values = generators.iter().map(|generator| match generator {
        Generator::Any(ty) => random_value(ty, &mut rng)
            .ok_or_else(|| format!("a random `{ty}` does not fit in memory")),
        Generator::Constant(value) => Ok(value.clone()),
    });
    values.collect()
}

fn random_value(ty: &Type, rng: &mut Rng) -> Option<Value> {
    let (mut bytes, count) = (Vec::new(), ty.byte_count()?);
    bytes.try_reserve_exact(count).ok()?;
    while bytes.len() < count {
        let scalar = match ty.element {
            Primitive::Bool => Scalar::Bool(rng.bool()),
            element if element.is_float() => Scalar::Float(rng.f64()),
            _ => Scalar::Integer(rng.u64(..).into()),
        };
        scalar.encode(ty.element, &mut bytes);
    }
    Some(Value { ty: ty.clone(), bytes })
}
