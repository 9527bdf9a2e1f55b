//! Operators, conversions and the functions of floats. An `f16` is an `F32` that is rounded after each
//! operation, and is its bits in memory.

use braidc_ir::interface::Primitive;
use braidc_ir::{Arith, Atom, Build, If, Math, Prim, Routine, Scalar, Type};
use half::f16;
use itertools::Itertools;

use super::Lowering;
use super::value::Value;
use crate::typed::Operator;

const OPERATORS: [(&str, Operator); 18] = [
    ("add", Operator::Add),
    ("subtract", Operator::Subtract),
    ("multiply", Operator::Multiply),
    ("divide", Operator::Divide),
    ("modulo", Operator::Modulo),
    ("quotient", Operator::Quotient),
    ("remainder", Operator::Remainder),
    ("power", Operator::Power),
    ("shift_left", Operator::ShiftLeft),
    ("bit_and", Operator::BitAnd),
    ("bit_or", Operator::BitOr),
    ("bit_xor", Operator::BitXor),
    ("equal", Operator::Equal),
    ("not_equal", Operator::NotEqual),
    ("less", Operator::Less),
    ("less_equal", Operator::LessEqual),
    ("greater", Operator::Greater),
    ("greater_equal", Operator::GreaterEqual),
];

pub(super) fn constant(primitive: Primitive, value: i128) -> Atom {
    let spare = 128 - primitive.bits();
    match primitive {
        Primitive::Bool => Atom::Bool(value != 0),
        Primitive::F32 => Atom::f32(value as f32),
        _ if primitive.is_float() => float_constant(primitive, value as f64),
        _ if primitive.is_signed() => Atom::Int((value << spare >> spare) as i64),
        _ => Atom::Int(((value as u128) << spare >> spare) as i64),
    }
}

pub(super) fn float_constant(primitive: Primitive, value: f64) -> Atom {
    match primitive {
        Primitive::F16 => Atom::f32(f16::from_f64(value).to_f32()),
        Primitive::F32 => Atom::f32(value as f32),
        _ => Atom::f64(value),
    }
}

fn named_constant(name: &str, primitive: Primitive) -> Atom {
    let half = 1_i128 << (primitive.bits() - 1);
    match (name, primitive) {
        ("nan", _) => float_constant(primitive, f64::NAN),
        ("epsilon", Primitive::F16) => Atom::f32(f16::EPSILON.to_f32()),
        ("epsilon", Primitive::F32) => Atom::f32(f32::EPSILON),
        ("epsilon", _) => Atom::f64(f64::EPSILON),
        ("lowest", _) if primitive.is_float() => float_constant(primitive, f64::NEG_INFINITY),
        _ if primitive.is_float() => float_constant(primitive, f64::INFINITY),
        ("lowest", _) => constant(primitive, if primitive.is_signed() { -half } else { 0 }),
        _ => constant(primitive, if primitive.is_signed() { half - 1 } else { -1 }),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn routine(&mut self, name: &str, args: &[Atom]) -> Atom {
        self.prim(Prim::Routine(Routine::named(name).expect("the IR has it")), args)
    }

    fn widened(&mut self, float: Atom) -> Atom {
        if self.ty(float) == Type::F64 {
            float
        } else {
            self.folded(Prim::Convert(Scalar::F64), &[float])
        }
    }

    /// From an `F32` or an `F64`.
    fn rounded(&mut self, primitive: Primitive, float: Atom) -> Atom {
        match primitive {
            Primitive::F16 => {
                let bits = self.stored(primitive, float);
                self.loaded(primitive, bits).atom()
            }
            _ if self.ty(float) == primitive.ty() => float,
            _ => self.folded(Prim::Convert(primitive.in_memory()), &[float]),
        }
    }

    pub(super) fn stored(&mut self, primitive: Primitive, value: Atom) -> Atom {
        match (primitive, value) {
            (Primitive::F16, Atom::F32(known)) => {
                Atom::Int(f16::from_f64(known.get()).to_bits().into())
            }
            (Primitive::F16, _) => {
                let wide = self.widened(value);
                self.routine("bits_of_half", &[wide])
            }
            _ => value,
        }
    }

    pub(super) fn loaded(&mut self, primitive: Primitive, stored: Atom) -> Value<'a> {
        Value::Scalar(
            primitive,
            if primitive == Primitive::F16 {
                self.routine("half_of_bits", &[stored])
            } else {
                stored
            },
        )
    }

    /// Not `&&` or `||`.
    pub(super) fn binary(
        &mut self,
        operator: Operator,
        left: &Value<'a>,
        right: &Value<'a>,
    ) -> Value<'a> {
        use Operator::*;
        match operator {
            Equal => return Value::truth(self.are_equal(left, right)),
            NotEqual => {
                let are_equal = self.are_equal(left, right);
                return Value::truth(self.folded(Prim::Not, &[are_equal]));
            }
            Greater => return self.binary(Less, right, left),
            GreaterEqual => return self.binary(LessEqual, right, left),
            _ => {}
        }
        let ((primitive, a), b) = (left.scalar(), right.atom());
        let result = match operator {
            Less | LessEqual => {
                let operands = [a, b].map(|it| self.ordered(primitive, it));
                return Value::truth(self.folded(
                    if operator == Less { Prim::Less } else { Prim::LessEqual },
                    &operands,
                ));
            }
            Power if b == constant(primitive, 2) => return self.binary(Multiply, left, left),
            _ if primitive.is_float() => self.float_operation(operator, primitive, a, b),
            Add => self.integer_arith(Arith::Add, primitive, a, b),
            Subtract => self.integer_arith(Arith::Sub, primitive, a, b),
            Multiply => self.integer_arith(Arith::Mul, primitive, a, b),
            Power => self.integer_power(primitive, a, b),
            ShiftLeft => self.shifted("shift_left", primitive, a, b),
            ShiftRight if primitive.is_signed() => {
                self.shifted("shift_right_arithmetic", primitive, a, b)
            }
            ShiftRight => self.shifted("shift_right_logical", primitive, a, b),
            BitAnd => self.folded(Prim::And, &[a, b]),
            BitOr => self.folded(Prim::Or, &[a, b]),
            BitXor => self.folded(Prim::Xor, &[a, b]),
            _ => self.division(operator, primitive, a, b),
        };
        Value::Scalar(primitive, result)
    }

    fn float_operation(
        &mut self,
        operator: Operator,
        primitive: Primitive,
        a: Atom,
        b: Atom,
    ) -> Atom {
        let prim = match operator {
            Operator::Add => Prim::ADD,
            Operator::Subtract => Prim::SUB,
            Operator::Multiply => Prim::MUL,
            Operator::Divide => Prim::Div,
            Operator::Power => return self.c_function("pow", primitive, &[a, b]),
            _ => return self.c_function("fmod", primitive, &[a, b]),
        };
        let exact = self.folded(prim, &[a, b]);
        self.rounded(primitive, exact)
    }

    /// Narrow floats go through the function for doubles, unless that would change the result.
    fn c_function(&mut self, name: &str, primitive: Primitive, args: &[Atom]) -> Atom {
        let result = match (name, primitive) {
            ("sqrt", _) => self.folded(Prim::Math(Math::Sqrt), args),
            ("fma" | "nextafter", Primitive::F32) => self.routine(&format!("{name}f"), args),
            ("nextafter", Primitive::F16) => return self.next_half(args[0], args[1]),
            _ => {
                let args = args
                    .iter()
                    .map(|&arg| if self.ty(arg) == Type::F32 { self.widened(arg) } else { arg })
                    .collect_vec();
                match Math::named(name) {
                    Some(math) => self.folded(Prim::Math(math), &args),
                    None => self.routine(name, &args),
                }
            }
        };
        self.rounded(primitive, result)
    }

    /// Halves of one sign are in the order of their bits.
    fn next_half(&mut self, from: Atom, towards: Atom) -> Atom {
        let nudged = self.routine("nextafterf", &[from, towards]);
        let sizes = [from, nudged].map(|it| self.prim(Prim::Abs, &[it]));
        let (grows, shrinks) =
            (self.prim(Prim::Less, &sizes), self.prim(Prim::Less, &[sizes[1], sizes[0]]));
        let otherwise = self.select(shrinks, Atom::Int(-1), Atom::Int(0));
        let (step, bits) =
            (self.select(grows, Atom::Int(1), otherwise), self.stored(Primitive::F16, nudged));
        let bits = self.plus(bits, step);
        self.loaded(Primitive::F16, bits).atom()
    }

    pub(super) fn scalar_intrinsic(
        &mut self,
        name: &str,
        args: &[Value<'a>],
        result: Primitive,
    ) -> Value<'a> {
        match (OPERATORS.iter().find(|(known, _)| *known == name), args) {
            (Some((_, operator)), _) => self.binary(*operator, &args[0], &args[1]),
            (None, []) => Value::Scalar(result, named_constant(name, result)),
            (None, [first, ..]) => self.scalar_function(
                name,
                first.scalar().0,
                &args.iter().map(Value::atom).collect_vec(),
                result,
            ),
        }
    }

    /// `primitive` is the type of the first argument.
    pub(super) fn scalar_function(
        &mut self,
        name: &str,
        primitive: Primitive,
        args: &[Atom],
        result: Primitive,
    ) -> Value<'a> {
        let (a, is_float) = (args[0], primitive.is_float());
        let atom = match name {
            "convert" => self.converted(a, primitive, result),
            "reinterpret" => self.reinterpreted(a, primitive, result),
            "num_bits" => Atom::Int(primitive.bits().into()),
            "min" | "max" => self.extreme(name == "min", primitive, a, args[1]),
            "not" if primitive == Primitive::Bool => self.folded(Prim::Not, args),
            "negate" if primitive == Primitive::Bool => self.folded(Prim::Not, args),
            "negate" if is_float => self.folded(Prim::Neg, args),
            "abs" if is_float => self.folded(Prim::Abs, args),
            "isnan" => {
                let is_number = self.folded(Prim::Equal, &[a, a]);
                self.folded(Prim::Not, &[is_number])
            }
            "isinf" => {
                let size = self.folded(Prim::Abs, args);
                self.folded(Prim::Equal, &[size, named_constant("inf", primitive)])
            }
            _ if let Some(name) = name.strip_prefix("c_") => self.c_function(name, primitive, args),
            _ => self.integer_function(name, primitive, args),
        };
        Value::Scalar(result, atom)
    }

    /// A NaN operand is ignored.
    fn extreme(&mut self, is_least: bool, primitive: Primitive, a: Atom, b: Atom) -> Atom {
        let operands = [a, b].map(|it| self.ordered(primitive, it));
        let extreme = self.folded(if is_least { Prim::Min } else { Prim::Max }, &operands);
        if !primitive.is_float() {
            return self.ordered(primitive, extreme);
        }
        let is_number = self.folded(Prim::Equal, &[b, b]);
        self.select(is_number, extreme, a)
    }

    fn converted(&mut self, value: Atom, from: Primitive, to: Primitive) -> Atom {
        match (from, to) {
            _ if from == to => value,
            (Primitive::Bool, _) => self.select(value, constant(to, 1), constant(to, 0)),
            (_, Primitive::Bool) => {
                let is_zero = self.folded(Prim::Equal, &[value, constant(from, 0)]);
                self.folded(Prim::Not, &[is_zero])
            }
            _ if from.is_float() && to.is_float() => self.rounded(to, value),
            _ if from.is_float() => {
                let whole = self.truncated(value, to);
                self.wrapped(to, whole)
            }
            _ if to.is_float() => {
                let float = match from {
                    Primitive::U64 => self.routine("unsigned_to_real", &[value]),
                    _ => self.folded(
                        Prim::Convert(if to == Primitive::F32 { Scalar::F32 } else { Scalar::F64 }),
                        &[value],
                    ),
                };
                self.rounded(to, float)
            }
            _ if to.bits() <= from.bits() => self.wrapped(to, value),
            // Widening extends the sign only if both types have one.
            _ if from.is_signed() && !to.is_signed() => self.unsigned(from, value),
            _ => value,
        }
    }

    /// Out of range, an `i32` or an `i64` is the lowest, as in Futhark's executables on x86, and
    /// the others wrap around.
    fn truncated(&mut self, float: Atom, to: Primitive) -> Atom {
        let gives_lowest = to.is_signed() && to.bits() >= 32;
        let float = self.widened(float);
        let size = self.folded(Prim::Abs, &[float]);
        let limit = f64::from(if gives_lowest { to.bits() - 1 } else { 63 }).exp2();
        let fits = self.folded(Prim::Less, &[size, Atom::f64(limit)]);
        let condition = self.folded(Prim::Not, &[fits]);
        let then = self.block(&[], |this, _| {
            if !gives_lowest {
                return vec![this.routine("wrapped_whole", &[float])];
            }
            let is_finite = this.prim(Prim::Less, &[size, Atom::f64(f64::INFINITY)]);
            vec![this.select(is_finite, named_constant("lowest", to), Atom::Int(0))]
        });
        let otherwise =
            self.block(&[], |this, _| vec![this.prim(Prim::Convert(Scalar::Int), &[float])]);
        self.emit_if(If { condition, rare: true, then, otherwise })[0]
    }

    fn reinterpreted(&mut self, value: Atom, from: Primitive, to: Primitive) -> Atom {
        match (from, to) {
            (Primitive::F16, _) => self.stored(from, value),
            (Primitive::F32, _) => self.routine("bits_of_single", &[value]),
            (Primitive::F64, _) => self.routine("bits_of_real", &[value]),
            (_, Primitive::F16) => self.loaded(to, value).atom(),
            (_, Primitive::F32) => self.routine("single_of_bits", &[value]),
            _ => {
                let bits = self.folded(Prim::Convert(Scalar::U64), &[value]);
                self.folded(Prim::FromBits, &[bits])
            }
        }
    }
}
