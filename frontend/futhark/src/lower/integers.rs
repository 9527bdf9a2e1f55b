//! Integers. Each is an `Int`, extended by its sign if its type has one. A `u64` is its bits.

use braidc_ir::interface::Primitive;
use braidc_ir::{Arith, Atom, Build, IntWidth, Prim, Scalar};

use super::Lowering;
use crate::typed::Operator;

const ZERO: Atom = Atom::Int(0);

fn mask(primitive: Primitive) -> Atom {
    Atom::Int((u64::MAX >> (64 - primitive.bits())) as i64)
}

impl Lowering<'_> {
    fn on_bits(&mut self, shift: Prim, value: Atom, by: Atom) -> Atom {
        let bits = self.folded(Prim::Convert(Scalar::U64), &[value]);
        let shifted = self.folded(shift, &[bits, by]);
        self.folded(Prim::Convert(Scalar::Int), &[shifted])
    }

    /// Its low bits, as if they had no sign.
    pub(super) fn unsigned(&mut self, primitive: Primitive, value: Atom) -> Atom {
        if primitive.bits() == 64 {
            value
        } else {
            self.folded(Prim::And, &[value, mask(primitive)])
        }
    }

    pub(super) fn signed(&mut self, primitive: Primitive, value: Atom) -> Atom {
        let spare = Atom::Int((64 - primitive.bits()).into());
        if spare == ZERO {
            return value;
        }
        let raised = self.on_bits(Prim::ShiftLeft, value, spare);
        self.folded(Prim::ShiftRight, &[raised, spare])
    }

    pub(super) fn wrapped(&mut self, primitive: Primitive, value: Atom) -> Atom {
        if primitive.is_signed() {
            self.signed(primitive, value)
        } else {
            self.unsigned(primitive, value)
        }
    }

    pub(super) fn integer_arith(
        &mut self,
        op: Arith,
        primitive: Primitive,
        a: Atom,
        b: Atom,
    ) -> Atom {
        if primitive.is_signed() {
            return self.folded(Prim::Wrapping(op, IntWidth(primitive.bits())), &[a, b]);
        }
        let exact = self.wrapping(op, a, b);
        self.unsigned(primitive, exact)
    }

    /// A value whose signed order is this one's own.
    pub(super) fn ordered(&mut self, primitive: Primitive, value: Atom) -> Atom {
        match primitive {
            Primitive::U64 => self.folded(Prim::Xor, &[value, Atom::Int(i64::MIN)]),
            Primitive::Bool => self.select(value, Atom::Int(1), ZERO),
            _ => value,
        }
    }

    /// A count beyond the width has no meaning, and must only do no harm.
    pub(super) fn shifted(
        &mut self,
        name: &str,
        primitive: Primitive,
        value: Atom,
        by: Atom,
    ) -> Atom {
        let by = self.folded(Prim::And, &[by, Atom::Int(63)]);
        let is_arithmetic = name == "shift_right_arithmetic";
        let keeps_range = name != "shift_left" && is_arithmetic == primitive.is_signed();
        let value = match name {
            "shift_left" => value,
            _ if keeps_range => value,
            _ if is_arithmetic => self.signed(primitive, value),
            _ => self.unsigned(primitive, value),
        };
        let shifted = match name {
            "shift_left" => self.on_bits(Prim::ShiftLeft, value, by),
            _ if is_arithmetic || primitive.bits() < 64 => {
                self.folded(Prim::ShiftRight, &[value, by])
            }
            _ => self.on_bits(Prim::ShiftRight, value, by),
        };
        if keeps_range { shifted } else { self.wrapped(primitive, shifted) }
    }

    pub(super) fn division(
        &mut self,
        operator: Operator,
        primitive: Primitive,
        a: Atom,
        b: Atom,
    ) -> Atom {
        let rounds_down =
            matches!(operator, Operator::Divide | Operator::Modulo) || !primitive.is_signed();
        let gives_quotient = matches!(operator, Operator::Divide | Operator::Quotient);
        if let Atom::Int(divisor @ 1..) = b
            && divisor.count_ones() == 1
            && rounds_down
        {
            let shift = if primitive.is_signed() {
                "shift_right_arithmetic"
            } else {
                "shift_right_logical"
            };
            return match gives_quotient {
                true => self.shifted(shift, primitive, a, Atom::Int(divisor.ilog2().into())),
                false => self.folded(Prim::And, &[a, Atom::Int(divisor - 1)]),
            };
        }
        let is_zero = self.folded(Prim::Equal, &[b, ZERO]);
        let is_divisor = self.folded(Prim::Not, &[is_zero]);
        self.require(is_divisor, "division by zero", &[]);
        let quotient = self.truncated_quotient(primitive, a, b);
        let taken = self.wrapping(Arith::Mul, quotient, b);
        let remainder = self.integer_arith(Arith::Sub, primitive, a, taken);
        let (plain, correction) =
            if gives_quotient { (quotient, Atom::Int(-1)) } else { (remainder, b) };
        if !(rounds_down && primitive.is_signed()) {
            return plain;
        }
        let (below, above) = (
            self.folded(Prim::Less, &[remainder, ZERO]),
            self.folded(Prim::Less, &[ZERO, remainder]),
        );
        let is_negative = self.folded(Prim::Less, &[b, ZERO]);
        let overshot = self.select(is_negative, above, below);
        let correction = self.select(overshot, correction, ZERO);
        self.wrapping(Arith::Add, plain, correction)
    }

    /// The least integer over -1 wraps around.
    fn truncated_quotient(&mut self, primitive: Primitive, a: Atom, b: Atom) -> Atom {
        match primitive {
            _ if b == ZERO => ZERO,
            Primitive::U64 => self.routine("unsigned_quotient", &[a, b]),
            _ if !primitive.is_signed() => self.folded(Prim::Div, &[a, b]),
            _ => {
                let negates = self.folded(Prim::Equal, &[b, Atom::Int(-1)]);
                let divisor = self.select(negates, Atom::Int(1), b);
                let (negated, quotient) = (
                    self.integer_arith(Arith::Sub, primitive, ZERO, a),
                    self.folded(Prim::Div, &[a, divisor]),
                );
                self.select(negates, negated, quotient)
            }
        }
    }

    pub(super) fn integer_power(
        &mut self,
        primitive: Primitive,
        base: Atom,
        exponent: Atom,
    ) -> Atom {
        if primitive.is_signed() {
            let is_natural = self.folded(Prim::LessEqual, &[ZERO, exponent]);
            self.require(is_natural, "negative exponent", &[]);
        }
        let power = self.routine("wrapping_power", &[base, exponent]);
        self.wrapped(primitive, power)
    }

    /// Those that only integers have.
    pub(super) fn integer_function(
        &mut self,
        name: &str,
        primitive: Primitive,
        args: &[Atom],
    ) -> Atom {
        let (a, bits) = (args[0], i64::from(primitive.bits()));
        match name {
            "negate" => self.integer_arith(Arith::Sub, primitive, ZERO, a),
            "not" => self.folded(
                Prim::Xor,
                &[a, if primitive.is_signed() { Atom::Int(-1) } else { mask(primitive) }],
            ),
            "abs" if primitive.is_signed() => {
                let negated = self.integer_function("negate", primitive, args);
                self.folded(Prim::Max, &[a, negated])
            }
            "abs" => a,
            "popc" => {
                let own = self.unsigned(primitive, a);
                self.routine("count_ones", &[own])
            }
            "clz" => {
                let own = self.unsigned(primitive, a);
                let zeros = self.routine("leading_zeros", &[own]);
                self.plus(zeros, Atom::Int(bits - 64))
            }
            "ctz" => {
                let (lowered, flipped) = (
                    self.wrapping(Arith::Sub, a, Atom::Int(1)),
                    self.folded(Prim::Xor, &[a, Atom::Int(-1)]),
                );
                let trailing = self.folded(Prim::And, &[lowered, flipped]);
                self.integer_function("popc", primitive, &[trailing])
            }
            "mul_hi" => self.high_product(primitive, a, args[1]),
            _ => self.shifted(name, primitive, a, args[1]),
        }
    }

    fn high_product(&mut self, primitive: Primitive, a: Atom, b: Atom) -> Atom {
        if primitive.bits() < 64 {
            let whole = self.wrapping(Arith::Mul, a, b);
            let high = self.folded(Prim::ShiftRight, &[whole, Atom::Int(primitive.bits().into())]);
            return self.wrapped(primitive, high);
        }
        let high = self.routine("unsigned_high_product", &[a, b]);
        // Read without its sign, a negative factor is 2^64 too large.
        [(a, b), (b, a)].into_iter().filter(|_| primitive.is_signed()).fold(
            high,
            |high, (factor, other)| {
                let is_negative = self.folded(Prim::Less, &[factor, ZERO]);
                let excess = self.select(is_negative, other, ZERO);
                self.wrapping(Arith::Sub, high, excess)
            },
        )
    }
}
