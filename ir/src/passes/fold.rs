//! Primitives on constants.

use crate::{Arith, Atom, Math, Prim, Scalar};

/// How many bits an `Int` has.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct IntWidth(pub u32);

impl Default for IntWidth {
    fn default() -> IntWidth {
        IntWidth::FULL
    }
}

impl IntWidth {
    pub const FULL: IntWidth = IntWidth(64);

    pub(crate) fn or_less(self, other: IntWidth) -> IntWidth {
        IntWidth(self.0.min(other.0))
    }

    pub fn max(self) -> i64 {
        i64::MAX >> (64 - self.0)
    }

    pub fn min(self) -> i64 {
        -self.max() - 1
    }

    pub fn holds(self, value: i128) -> bool {
        (self.min().into()..=self.max().into()).contains(&value)
    }

    fn wrap(self, value: i128) -> Atom {
        Atom::Int((value as i64) << (64 - self.0) >> (64 - self.0))
    }
}

impl Arith {
    pub(crate) fn exact(self, a: i128, b: i128) -> i128 {
        match self {
            Arith::Add => a + b,
            Arith::Sub => a - b,
            Arith::Mul => a * b,
        }
    }

    fn on_floats(self, a: f64, b: f64) -> f64 {
        match self {
            Arith::Add => a + b,
            Arith::Sub => a - b,
            Arith::Mul => a * b,
        }
    }
}

fn compare<T: PartialOrd>(prim: Prim, a: T, b: T, atom: impl Fn(T) -> Atom) -> Option<Atom> {
    Some(match prim {
        Prim::Less => Atom::Bool(a < b),
        Prim::LessEqual => Atom::Bool(a <= b),
        Prim::Equal => Atom::Bool(a == b),
        Prim::Min => atom(if a < b { a } else { b }),
        Prim::Max => atom(if a > b { a } else { b }),
        _ => return None,
    })
}

/// The result, if the operands are constants and the operation succeeds on them.
pub(crate) fn constant(prim: Prim, args: &[Atom], width: IntWidth) -> Option<Atom> {
    use Atom::{Bool, F64, Int, Prob, U64};
    let fitting = |value: i128| width.holds(value).then_some(Int(value as i64));
    Some(match (prim, args) {
        // Rounding twice is harmless for these.
        (Prim::Convert(Scalar::F64), &[Atom::F32(a)]) => F64(a),
        (Prim::Convert(Scalar::F32), &[F64(a)]) => Atom::f32(a.get() as f32),
        (Prim::Convert(Scalar::F32), &[Int(a)]) => Atom::f32(a as f32),
        (_, [Atom::F32(_), ..]) if !matches!(prim, Prim::Routine(_) | Prim::Array) => {
            let widened = |&arg: &Atom| if let Atom::F32(a) = arg { Some(F64(a)) } else { None };
            match constant(prim, &args.iter().map(widened).collect::<Option<Vec<_>>>()?, width)? {
                F64(result) => Atom::f32(result.get() as f32),
                truth => truth,
            }
        }
        (Prim::And, &[Int(a), Int(b)]) => Int(a & b),
        (Prim::Or, &[Int(a), Int(b)]) => Int(a | b),
        (Prim::Xor, &[Int(a), Int(b)]) => Int(a ^ b),
        (Prim::ShiftRight, &[Int(a), Int(by)]) => Int(a >> by),
        (Prim::Arith(op) | Prim::Checked(op, _), &[Int(a), Int(b)]) => {
            fitting(op.exact(a.into(), b.into()))?
        }
        (Prim::Wrapping(op, own), &[Int(a), Int(b)]) => {
            width.or_less(own).wrap(op.exact(a.into(), b.into()))
        }
        (Prim::Div, &[Int(a), Int(b)]) if b != 0 => width.wrap(i128::from(a) / i128::from(b)),
        (Prim::InBounds, &[Int(index), Int(size)]) => Bool((0..size).contains(&index)),
        (Prim::Neg, &[Int(a)]) => fitting(-i128::from(a))?,
        (Prim::Abs, &[Int(a)]) => fitting(i128::from(a).abs())?,
        (Prim::BitLength, &[Int(a)]) if a >= 0 => Int((64 - a.leading_zeros()).into()),
        (_, &[Int(a), Int(b)]) => compare(prim, a, b, Int)?,

        (Prim::Arith(op), &[U64(a), U64(b)]) => {
            U64(op.exact((a as i64).into(), (b as i64).into()) as u64)
        }
        (Prim::And, &[U64(a), U64(b)]) => U64(a & b),
        (Prim::Or, &[U64(a), U64(b)]) => U64(a | b),
        (Prim::Xor, &[U64(a), U64(b)]) => U64(a ^ b),
        (Prim::ShiftLeft, &[U64(a), Int(by)]) => U64(a << by),
        (Prim::ShiftRight, &[U64(a), Int(by)]) => U64(a >> by),
        (Prim::FromBits, &[U64(bits)]) => Atom::f64(f64::from_bits(bits)),

        (Prim::Not, &[Bool(a)]) => Bool(!a),
        (Prim::Xor, &[Bool(a), Bool(b)]) => Bool(a != b),

        (Prim::Arith(op), &[F64(a), F64(b)]) => Atom::f64(op.on_floats(a.get(), b.get())),
        (Prim::Div, &[F64(a), F64(b)]) => Atom::f64(a.get() / b.get()),
        (Prim::Neg, &[F64(a)]) => Atom::f64(-a.get()),
        (Prim::Abs, &[F64(a)]) => Atom::f64(a.get().abs()),
        (Prim::Math(math), &[F64(a)]) => Atom::f64(on_float(math, a.get())?),
        (_, &[F64(a), F64(b)]) => compare(prim, a.get(), b.get(), Atom::f64)?,

        (Prim::Arith(op), &[Prob(a), Prob(b)]) => plain_prob(op.on_floats(a.get(), b.get()))?,
        (Prim::Div, &[Prob(a), Prob(b)]) => plain_prob(a.get() / b.get())?,
        (_, &[Prob(a), Prob(b)]) => compare(prim, a.get(), b.get(), Atom::prob)?,

        (Prim::Convert(to), &[value]) => match (value, to) {
            (Int(a), Scalar::U64) => U64(a as u64),
            (Int(a), Scalar::F64) => Atom::f64(a as f64),
            (Int(a), Scalar::Prob) if a >= 0 => Atom::prob(a as f64),
            (U64(a), Scalar::Int) => width.wrap(a.into()),
            (F64(a), Scalar::Int) if a.get().is_finite() => fitting(a.get() as i128)?,
            (F64(a), Scalar::Prob) if a.get() >= 0.0 => Atom::prob(a.get().abs()),
            (Prob(a), Scalar::F64) => F64(a),
            _ => return None,
        },
        _ => return None,
    })
}

/// `None` where a double may have lost the value.
fn plain_prob(value: f64) -> Option<Atom> {
    value.is_normal().then_some(Atom::prob(value))
}

fn on_float(math: Math, x: f64) -> Option<f64> {
    Some(match math {
        Math::Exp => x.exp(),
        Math::Log => x.ln(),
        Math::Log1p => x.ln_1p(),
        Math::Sqrt => x.sqrt(),
        Math::Floor => x.floor(),
        // Hoisting takes these out of loops, and the target's own library computes them.
        _ => return None,
    })
}
