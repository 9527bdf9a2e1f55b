//! Identities of single primitives. On floats they hold for infinities and NaN too, and may only
//! change the sign of a zero.

use rustc_hash::FxHashMap;

use crate::{Arith, Atom, Math, Object, Prim, ProbOp, Program, Scalar, Type, Var};

/// The primitive that defines each variable seen so far.
pub(super) type Definitions = FxHashMap<Var, (Prim, Vec<Atom>)>;

pub(super) enum Rewrite {
    Value(Atom),
    Prim(Prim, Vec<Atom>),
}

fn is_number(atom: Atom, value: u8) -> bool {
    match atom {
        Atom::Int(constant) => constant == i64::from(value),
        Atom::U64(constant) => constant == u64::from(value),
        Atom::F64(constant) | Atom::F32(constant) | Atom::Prob(constant) => {
            constant.get() == f64::from(value)
        }
        Atom::Var(_) | Atom::Bool(_) => false,
    }
}

/// The reciprocal of a power of two.
fn exact_reciprocal(atom: Atom) -> Option<Atom> {
    let Atom::F64(value) = atom else { return None };
    let reciprocal = value.get().recip();
    let exact =
        value.get().is_normal() && reciprocal.is_normal() && reciprocal.to_bits() << 12 == 0;
    (exact && value.get().to_bits() << 12 == 0).then_some(Atom::f64(reciprocal))
}

pub(super) fn rewrite(
    program: &Program,
    known: &Definitions,
    prim: Prim,
    args: &[Atom],
) -> Option<Rewrite> {
    use Atom::{Bool, Int};
    let definition =
        |atom: Atom| known.get(&atom.var()?).map(|(prim, args)| (*prim, args.as_slice()));
    let is = |atom: Atom, ty: Type| program.type_of(atom) == ty;
    let value = |atom: Atom| Some(Rewrite::Value(atom));
    let other = |prim: Prim, args: &[Atom]| Some(Rewrite::Prim(prim, args.to_vec()));
    match (prim, args) {
        (Prim::Arith(op) | Prim::Checked(op, _) | Prim::Wrapping(op, _), &[a, b]) => match op {
            Arith::Add | Arith::Sub if is_number(b, 0) => value(a),
            Arith::Add if is_number(a, 0) => value(b),
            Arith::Mul if is_number(b, 1) => value(a),
            Arith::Mul if is_number(a, 1) => value(b),
            Arith::Mul if a == Int(0) || b == Int(0) => value(Int(0)),
            Arith::Sub if a == b && is(a, Type::INT) => value(Int(0)),
            Arith::Add => match (definition(a), definition(b)) {
                (_, Some((Prim::Neg, &[b]))) if prim == Prim::ADD => other(Prim::SUB, &[a, b]),
                (Some((Prim::Neg, &[a])), _) if prim == Prim::ADD => other(Prim::SUB, &[b, a]),
                _ => None,
            },
            Arith::Sub | Arith::Mul => None,
        },
        (Prim::Div, &[a, b]) if is_number(b, 1) => value(a),
        (Prim::Div, &[a, b]) => other(Prim::MUL, &[a, exact_reciprocal(b)?]),

        (Prim::And, &[Bool(true), a] | &[a, Bool(true)]) => value(a),
        (Prim::Or | Prim::Xor, &[Bool(false), a] | &[a, Bool(false)]) => value(a),
        (Prim::And, &[Bool(false), _] | &[_, Bool(false)]) => value(Bool(false)),
        (Prim::Or, &[Bool(true), _] | &[_, Bool(true)]) => value(Bool(true)),
        (Prim::And | Prim::Or | Prim::Min | Prim::Max, &[a, b]) if a == b => value(a),
        (Prim::Equal | Prim::LessEqual, &[a, b]) if a == b && is(a, Type::INT) => value(Bool(true)),
        (Prim::Less | Prim::InBounds, &[a, b]) if a == b && is(a, Type::INT) => value(Bool(false)),

        (Prim::Select, &[Bool(first), a, b]) => value(if first { a } else { b }),
        (Prim::Select, &[_, a, b]) if a == b => value(a),
        (Prim::Select, &[test, a, Bool(false)]) => other(Prim::And, &[test, a]),
        (Prim::Select, &[test, Bool(true), b]) => other(Prim::Or, &[test, b]),
        (Prim::Select, &[test, Bool(false), Bool(true)]) => other(Prim::Not, &[test]),
        (Prim::Select, &[test, a, b]) => match (definition(test), definition(a), definition(b)) {
            (Some((Prim::Not, &[test])), ..) => other(Prim::Select, &[test, b, a]),
            (_, Some((Prim::Select, &[same, a, _])), _) if same == test => {
                other(prim, &[test, a, b])
            }
            (.., Some((Prim::Select, &[same, _, b]))) if same == test => other(prim, &[test, a, b]),
            _ => None,
        },
        // A test of which constant was chosen is a test of the choice.
        (Prim::Equal, &[chosen, Int(wanted)]) => match definition(chosen)? {
            (Prim::Select, &[test, Int(a), Int(b)]) => {
                other(Prim::Select, &[test, Bool(a == wanted), Bool(b == wanted)])
            }
            _ => None,
        },

        (Prim::Index, &[array, Int(index)]) => match definition(array)? {
            (Prim::Array, elements) => value(*elements.get(usize::try_from(index).ok()?)?),
            _ => None,
        },
        (Prim::Prob(ProbOp::Pow), &[a, exponent]) if is_number(exponent, 1) => value(a),

        (_, &[operand]) => match (prim, definition(operand)?) {
            (Prim::Not, (Prim::Not, &[a])) | (Prim::Neg, (Prim::Neg, &[a])) => value(a),
            (Prim::Length, (Prim::Array, elements)) => value(Int(elements.len() as i64)),
            (Prim::Length, (Prim::Object(Object::Text(text)), _)) => {
                value(Int(program.texts[text].chars().count() as i64))
            }
            (Prim::Convert(Scalar::Int), (Prim::Convert(Scalar::U64), &[a])) => value(a),
            (Prim::Convert(Scalar::F32), (Prim::Convert(Scalar::F64), &[a]))
                if is(a, Type::F32) =>
            {
                value(a)
            }
            (Prim::Length, (Prim::Slice, &[_, _, length])) => value(length),
            (Prim::Prob(ProbOp::Log), (Prim::Prob(ProbOp::Exp), &[a])) => value(a),
            (Prim::Convert(Scalar::F64), (Prim::Prob(ProbOp::Exp), &[a])) => {
                other(Prim::Math(Math::Exp), &[a])
            }
            (Prim::Convert(Scalar::F64), (Prim::Convert(Scalar::Prob), &[a])) => {
                if is(a, Type::F64) { value(a) } else { other(prim, &[a]) }
            }
            _ => None,
        },
        _ => None,
    }
}
