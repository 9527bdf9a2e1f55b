//! The built-in operators, and the sets of primitive types that overloading chooses from.

use braidc_ir::interface::Primitive;

use crate::typed::Operator::{self, *};

#[rustfmt::skip]
pub const OPERATORS: [(&str, Operator); 21] = [
    ("+", Add), ("-", Subtract), ("*", Multiply), ("/", Divide), ("%", Modulo), ("//", Quotient),
    ("%%", Remainder), ("**", Power), ("<<", ShiftLeft), (">>", ShiftRight), ("&", BitAnd),
    ("|", BitOr), ("^", BitXor), ("&&", And), ("||", Or), ("==", Equal), ("!=", NotEqual),
    ("<", Less), ("<=", LessEqual), (">", Greater), (">=", GreaterEqual),
];

pub fn spelling(operator: Operator) -> &'static str {
    OPERATORS.iter().find(|it| it.1 == operator).expect("every operator is listed").0
}

/// The types that both operands may have. Equality takes more than primitives.
pub fn operand_types(operator: Operator) -> Option<Primitives> {
    Some(match operator {
        Add | Subtract | Multiply | Divide | Modulo | Power => Primitives::NUMBERS,
        Quotient | Remainder | ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => {
            Primitives::INTEGERS
        }
        And | Or => Primitives::BOOL,
        Less | LessEqual | Greater | GreaterEqual => Primitives::ALL,
        Equal | NotEqual => return None,
    })
}

pub fn is_comparison(operator: Operator) -> bool {
    matches!(operator, Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual)
}

/// A bit for each primitive type.
#[derive(Clone, Copy, PartialEq)]
pub struct Primitives(u16);

impl Primitives {
    const BOOL: Primitives = Primitives::range(Primitive::Bool, Primitive::Bool);
    const ALL: Primitives = Primitives::range(Primitive::Bool, Primitive::F64);
    pub const BITS: Primitives = Primitives::range(Primitive::Bool, Primitive::U64);
    pub const SIGNED: Primitives = Primitives::range(Primitive::I8, Primitive::I64);
    pub const INTEGERS: Primitives = Primitives::range(Primitive::I8, Primitive::U64);
    pub const NUMBERS: Primitives = Primitives::range(Primitive::I8, Primitive::F64);
    pub const FLOATS: Primitives = Primitives::range(Primitive::F16, Primitive::F64);

    const fn range(first: Primitive, last: Primitive) -> Primitives {
        Primitives((2 << last as u16) - (1 << first as u16))
    }

    pub fn contains(self, primitive: Primitive) -> bool {
        self.0 & 1 << primitive as u16 != 0
    }

    pub fn intersection(self, other: Primitives) -> Option<Primitives> {
        Some(Primitives(self.0 & other.0)).filter(|both| both.0 != 0)
    }

    /// The type that is chosen if nothing else decides.
    pub fn default(self) -> Primitive {
        let choices = [Primitive::I32, Primitive::F64];
        choices.into_iter().find(|it| self.contains(*it)).unwrap_or(Primitive::Bool)
    }

    pub fn description(self) -> &'static str {
        match self {
            Primitives::BOOL => "bool",
            Primitives::BITS => "<bool or integer>",
            Primitives::SIGNED => "<signed integer>",
            Primitives::INTEGERS => "<integer>",
            Primitives::NUMBERS => "<number>",
            Primitives::FLOATS => "<float>",
            _ => "<primitive>",
        }
    }
}
