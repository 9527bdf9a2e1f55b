//! Pure functions of scalars that no pass looks into, and that each runtime defines.

use crate::Scalar::{self, F32, F64, Int};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Routine(u8);

/// Those that C's `math.h` has keep their names. The integers of `unsigned` ones are bit patterns.
const ROUTINES: [(&str, &[Scalar], Scalar); 31] = [
    ("atan2", &[F64, F64], F64),
    ("cbrt", &[F64], F64),
    ("ceil", &[F64], F64),
    ("copysign", &[F64, F64], F64),
    ("erfc", &[F64], F64),
    ("fma", &[F64, F64, F64], F64),
    ("fmaf", &[F32, F32, F32], F32),
    ("fmod", &[F64, F64], F64),
    ("hypot", &[F64, F64], F64),
    ("ldexp", &[F64, Int], F64),
    ("lgamma", &[F64], F64),
    ("log10", &[F64], F64),
    ("log2", &[F64], F64),
    ("nextafter", &[F64, F64], F64),
    ("nextafterf", &[F32, F32], F32),
    ("pow", &[F64, F64], F64),
    ("rint", &[F64], F64),
    ("tgamma", &[F64], F64),
    ("trunc", &[F64], F64),
    ("count_ones", &[Int], Int),
    ("leading_zeros", &[Int], Int),
    ("wrapping_power", &[Int, Int], Int),
    // The divisor may be 0, and then so is the result.
    ("unsigned_quotient", &[Int, Int], Int),
    ("unsigned_high_product", &[Int, Int], Int),
    ("unsigned_to_real", &[Int], F64),
    // Modulo 2^64. NaN and the infinities give 0.
    ("wrapped_whole", &[F64], Int),
    ("bits_of_real", &[F64], Int),
    ("bits_of_single", &[F32], Int),
    ("single_of_bits", &[Int], F32),
    // The first rounds to the nearest half-precision float.
    ("bits_of_half", &[F64], Int),
    ("half_of_bits", &[Int], F32),
];
const IN_MATH_H: u8 = 19;

impl Routine {
    pub fn named(name: &str) -> Option<Routine> {
        ROUTINES.iter().position(|(known, ..)| *known == name).map(|at| Routine(at as u8))
    }

    pub fn name(self) -> &'static str {
        ROUTINES[usize::from(self.0)].0
    }

    pub fn is_in_math_h(self) -> bool {
        self.0 < IN_MATH_H
    }

    pub(crate) fn result(self, args: &[Scalar]) -> Option<Scalar> {
        let (_, params, result) = ROUTINES[usize::from(self.0)];
        (params == args).then_some(result)
    }
}
