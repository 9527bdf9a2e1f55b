//! Operators and casts. An integer is an `Int`, extended by its sign. A string is an array of
//! UTF-16 code units.

use braidc_ir::{Arith, Atom, Block, Build, If, IntWidth, Memory, Object, Prim, Routine, Scalar};
use braidc_source::Span;

use super::Lowering;
use super::memory::ZERO;
use super::runtime::Service;
use crate::typed::{Operator, Step};
use crate::types::{Kind, Ty};

impl Lowering<'_> {
    pub(super) fn routine(&mut self, name: &str, arg: Atom) -> Atom {
        self.prim(Prim::Routine(Routine::named(name).expect("the IR has it")), &[arg])
    }

    pub(super) fn text(&mut self, text: &str) -> Atom {
        let texts = &mut self.builder.texts;
        let id = *self.texts.entry(text.to_owned()).or_insert_with(|| texts.push(text.to_owned()));
        let points = self.object(Object::Text(id), &[]);
        if text.chars().all(|it| it.len_utf16() == 1) {
            points
        } else {
            self.helper("_of_points", &[points])
        }
    }

    pub(super) fn joined(&mut self, a: Atom, b: Atom) -> Atom {
        let [first, second] = [a, b].map(|it| self.prim(Prim::Length, &[it]));
        let length = self.prim(Prim::ADD, &[first, second]);
        let whole = self.allocate(length);
        self.prims(Prim::Memory(Memory::Copy), &[whole, ZERO, a, ZERO, first]);
        self.prims(Prim::Memory(Memory::Copy), &[whole, first, b, ZERO, second]);
        whole
    }

    pub(super) fn step(&mut self, a: Atom, Step { operator, operand, span }: &Step) -> Atom {
        let b = self.value(operand);
        let arith = match (*operator, self.kind(operand.ty)) {
            (Operator::Add, _) => Arith::Add,
            (Operator::Subtract, _) => Arith::Sub,
            (Operator::Multiply, _) => Arith::Mul,
            (Operator::Divide, &Kind::Integer(bits)) => {
                return self.quotient(a, b, IntWidth(bits), *span);
            }
            (Operator::Divide, _) => return self.prim(Prim::Div, &[a, b]),
            (Operator::Join, _) => return self.joined(a, b),
            (Operator::BitAnd | Operator::And, _) => return self.prim(Prim::And, &[a, b]),
            _ => return self.compare(*operator, a, b, operand.ty),
        };
        match *self.kind(operand.ty) {
            Kind::Integer(bits) => self.folded(Prim::Wrapping(arith, IntWidth(bits)), &[a, b]),
            _ => self.prim(Prim::Arith(arith), &[a, b]),
        }
    }

    pub(super) fn compare(&mut self, operator: Operator, a: Atom, b: Atom, ty: Ty) -> Atom {
        let (found, finds) = match (operator, self.kind(ty)) {
            (Operator::Less, _) => return self.prim(Prim::Less, &[a, b]),
            (Operator::Greater, _) => return self.prim(Prim::Less, &[b, a]),
            (_, Kind::Boolean) => (self.prim(Prim::Xor, &[a, b]), Operator::Unequal),
            (_, Kind::String) => (self.helper("_are_equal", &[a, b]), Operator::Equal),
            _ => (self.prim(Prim::Equal, &[a, b]), Operator::Equal),
        };
        if finds == operator { found } else { self.prim(Prim::Not, &[found]) }
    }

    /// The least integer over -1 wraps around.
    fn quotient(&mut self, a: Atom, b: Atom, width: IntWidth, span: Span) -> Atom {
        let is_zero = self.folded(Prim::Equal, &[b, ZERO]);
        let is_divisor = self.folded(Prim::Not, &[is_zero]);
        self.require(is_divisor, span, "{} is divided by zero", &[a]);
        if b == ZERO {
            return ZERO;
        }
        let negates = self.folded(Prim::Equal, &[b, Atom::Int(-1)]);
        let negated =
            |this: &mut Self| vec![this.folded(Prim::Wrapping(Arith::Sub, width), &[ZERO, a])];
        self.if_else(negates, negated, |this| vec![this.folded(Prim::Div, &[a, b])])[0]
    }

    /// The low bits, extended by their sign.
    pub(super) fn wrapped(&mut self, value: Atom, bits: u32) -> Atom {
        if bits == 64 {
            return value;
        }
        let spare = Atom::Int((64 - bits).into());
        let word = self.folded(Prim::Convert(Scalar::U64), &[value]);
        let raised = self.folded(Prim::ShiftLeft, &[word, spare]);
        let raised = self.folded(Prim::Convert(Scalar::Int), &[raised]);
        self.folded(Prim::ShiftRight, &[raised, spare])
    }

    fn truncated(&mut self, real: Atom, bits: u32, span: Span, message: &str) -> Atom {
        let (size, limit) = (self.prim(Prim::Abs, &[real]), 2_f32.powi(bits as i32 - 1));
        let is_small = self.prim(Prim::Less, &[size, Atom::f32(limit)]);
        // The least integer is the one that this test misses.
        let then = self.block(&[], |this, _| {
            let too_low = (-limit - 1.0).min((-limit).next_down());
            let above = this.prim(Prim::Less, &[Atom::f32(too_low), real]);
            let below = this.prim(Prim::Less, &[real, Atom::f32(0.0)]);
            let (fits, shown) =
                (this.prim(Prim::And, &[above, below]), this.convert(real, Scalar::F64));
            this.require(fits, span, message, &[shown]);
            vec![]
        });
        let condition = self.prim(Prim::Not, &[is_small]);
        self.emit_if(If { condition, rare: true, then, otherwise: Block::default() });
        let wide = self.convert(real, Scalar::F64);
        self.convert(wide, Scalar::Int)
    }

    pub(super) fn cast(&mut self, value: Atom, from: Ty, to: Ty, span: Span) -> Atom {
        match (self.kind(from), self.kind(to)) {
            _ if from == to => value,
            (_, Kind::String) => self.shown(value, from),
            (&Kind::Integer(wide), &Kind::Integer(bits)) if bits < wide => {
                self.wrapped(value, bits)
            }
            (Kind::Integer(_), Kind::Real) => self.folded(Prim::Convert(Scalar::F32), &[value]),
            (Kind::Boolean, Kind::Integer(_)) => {
                self.prim(Prim::Select, &[value, Atom::Int(1), ZERO])
            }
            (Kind::Real, &Kind::Integer(bits)) => {
                let message = format!("{{}} does not fit in `{}`", self.program.types.name(to));
                self.truncated(value, bits, span, &message)
            }
            (Kind::String, Kind::Real) => self.serve(Service::ParseReal, &[value]),
            (Kind::String, &Kind::Integer(bits)) => {
                let number = self.helper("_parse_integer", &[value]);
                self.wrapped(number, bits)
            }
            _ => value,
        }
    }

    pub(super) fn shown(&mut self, value: Atom, ty: Ty) -> Atom {
        match self.kind(ty) {
            Kind::Integer(_) => self.helper("_digits", &[value]),
            Kind::Real => self.serve(Service::ShowReal, &[value]),
            Kind::Boolean => {
                self.if_else(value, |this| vec![this.text("true")], |this| vec![this.text("false")])
                    [0]
            }
            Kind::Buffer => self.helper("_units_in", &[value]),
            _ => value,
        }
    }
}
