//! Arithmetic, comparisons and logic.

use braidc_ir::{Arith, Atom, Build, Prim, ProbOp, Scalar};
use braidc_source::Diagnostic;

use super::Lowering;
use crate::number::Number;
use crate::typed::{Node, Term};
use crate::types::Ty;

/// A constant power up to this is written out as products, which are exact where a double can be.
const HIGHEST_EXPANDED_POWER: i64 = 64;

pub(super) fn scalar_of(ty: &Ty) -> Scalar {
    match ty {
        Ty::Prob => Scalar::Prob,
        Ty::Real => Scalar::F64,
        _ => Scalar::Int,
    }
}

impl Lowering<'_> {
    pub(super) fn operation(&mut self, term: &Term) -> Atom {
        let (args, ty) = (term.args.as_slice(), &term.ty);
        match term.node {
            Node::Number(_) | Node::Infinity | Node::Coerce => self.number_as(term, ty),
            Node::Sum | Node::Product => self.chain(term),
            Node::And | Node::Or => self.short_circuit(args, matches!(term.node, Node::And)),
            Node::Floor => self.floor(term, &args[0]),
            _ => {
                let values = self.all(args);
                self.strict_operation(term, &values)
            }
        }
    }

    fn strict_operation(&mut self, term: &Term, values: &[Atom]) -> Atom {
        let (operand, ty) = (&term.args[0], &term.ty);
        match term.node {
            Node::Prim(prim) => self.prim(prim, values),
            Node::Library(name) => self.library_at(&self.position(term), name, values)[0],
            Node::Min => self.prim(Prim::Min, values),
            Node::Max => self.prim(Prim::Max, values),
            Node::Not => self.prim(Prim::Not, values),
            Node::Xor => self.prim(Prim::Xor, values),
            Node::Less => self.prim(Prim::Less, values),
            Node::Equal => self.equal(&operand.ty, values[0], values[1]),
            Node::Negate if *ty == Ty::Real => self.prim(Prim::Neg, values),
            Node::Negate if operand.uncoerced().ty == Ty::Nat => {
                self.prim(Prim::SUB, &[Atom::Int(0), values[0]])
            }
            Node::Negate => self.arith(Arith::Sub, term, Atom::Int(0), values[0]),
            Node::Reciprocal => self.prim(Prim::Div, &[Atom::number(scalar_of(ty), 1), values[0]]),
            Node::Abs if *ty == Ty::Prob => {
                let size = self.prim(Prim::Abs, values);
                self.convert(size, Scalar::Prob)
            }
            Node::Abs => {
                let negated = self.arith(Arith::Sub, term, Atom::Int(0), values[0]);
                self.prim(Prim::Max, &[values[0], negated])
            }
            Node::Signum => {
                self.library(if *ty == Ty::Int { "int_signum" } else { "real_signum" }, values)[0]
            }
            Node::NatPower => self.power(term, values[0], values[1]),
            _ => unreachable!("`value` and `operation` lower the other nodes"),
        }
    }

    /// The term's value as a number of a type at least as wide.
    fn number_as(&mut self, term: &Term, ty: &Ty) -> Atom {
        let term = term.uncoerced();
        match (&term.node, ty) {
            (Node::Number(number), _) => self.literal(*number, term, ty),
            (Node::Infinity, Ty::Prob) => Atom::prob(f64::INFINITY),
            (Node::Infinity, Ty::Real) => Atom::f64(f64::INFINITY),
            (Node::Infinity, _) => {
                let message =
                    "`∞` as a whole number is not supported yet, except to end a `summate`";
                self.check(Atom::Bool(false), &self.position(term), message, &[]);
                Atom::Int(0)
            }
            _ => {
                let value = self.value(term);
                self.convert(value, scalar_of(ty))
            }
        }
    }

    fn literal(&mut self, number: Number, term: &Term, ty: &Ty) -> Atom {
        match ty {
            Ty::Real => Atom::f64(number.value),
            Ty::Prob if number.value.is_normal() || number.is_zero() => Atom::prob(number.value),
            Ty::Prob => self.prim(Prim::Prob(ProbOp::Exp), &[Atom::f64(number.log)]),
            _ => Atom::Int(
                number.whole.filter(|&whole| self.builder.int_width.holds(whole)).unwrap_or_else(
                    || {
                        let diagnostic = Diagnostic::new(
                            term.span,
                            format!(
                                "this `{ty}` does not fit in {} bits",
                                self.builder.int_width.0
                            ),
                        );
                        self.errors.push(diagnostic.help(["add `.0` to make it a prob or a real"]));
                        0
                    },
                ) as i64,
            ),
        }
    }

    /// Arithmetic of the term's type. On whole numbers it stops the program on overflow.
    pub(super) fn arith(&mut self, op: Arith, term: &Term, a: Atom, b: Atom) -> Atom {
        if term.ty.is_whole() {
            self.checked(op, a, b, &self.position(term))
        } else {
            self.prim(Prim::Arith(op), &[a, b])
        }
    }

    /// A sum or a product, with its negations as subtractions and its reciprocals as divisions.
    fn chain(&mut self, term: &Term) -> Atom {
        let first = self.value(&term.args[0]);
        term.args[1..].iter().fold(first, |so_far, operand| {
            let inner = operand.uncoerced();
            let (op, operand) = match (&term.node, &inner.node) {
                (Node::Sum, Node::Negate) => (Some(Arith::Sub), &inner.args[0]),
                (Node::Sum, _) => (Some(Arith::Add), operand),
                (_, Node::Reciprocal) => (None, &inner.args[0]),
                _ => (Some(Arith::Mul), operand),
            };
            let value = self.number_as(operand, &term.ty);
            match op {
                Some(op) => self.arith(op, term, so_far, value),
                None => self.prim(Prim::Div, &[so_far, value]),
            }
        })
    }

    fn short_circuit(&mut self, operands: &[Term], all: bool) -> Atom {
        let first = self.value(&operands[0]);
        operands[1..].iter().fold(first, |so_far, operand| {
            let (next, settled) = (
                |this: &mut Self| vec![this.value(operand)],
                |_: &mut Self| vec![Atom::Bool(!all)],
            );
            let results = if all {
                self.if_else(so_far, next, settled)
            } else {
                self.if_else(so_far, settled, next)
            };
            results[0]
        })
    }

    /// `floor(a / b)` is Hakaru's integer division, so on nats it is exact.
    fn floor(&mut self, term: &Term, operand: &Term) -> Atom {
        let is_nat = |term: &Term| match term.uncoerced() {
            Term { node: Node::Number(number), ty: Ty::Nat, .. } => {
                number.whole.is_some_and(|whole| self.builder.int_width.holds(whole))
            }
            inner => inner.ty == Ty::Nat,
        };
        match (&operand.node, operand.args.as_slice()) {
            _ if is_nat(operand) => self.value(operand.uncoerced()),
            (Node::Product, [a, Term { node: Node::Reciprocal, args: b, .. }])
                if is_nat(a) && is_nat(&b[0]) =>
            {
                let nats = [a, &b[0]].map(|nat| self.value(nat.uncoerced()));
                self.library_at(&self.position(term), "nat_quotient", &nats)[0]
            }
            _ => {
                let args = [self.value(operand), Atom::f64(self.builder.int_width.max() as f64)];
                self.library_at(&self.position(term), "floor_to_nat", &args)[0]
            }
        }
    }

    fn power(&mut self, term: &Term, base: Atom, exponent: Atom) -> Atom {
        match (exponent, &term.ty) {
            (Atom::Int(0), ty) => Atom::number(scalar_of(ty), 1),
            (Atom::Int(1), _) => base,
            (Atom::Int(constant @ ..=HIGHEST_EXPANDED_POWER), _) => {
                let root = self.power(term, base, Atom::Int(constant / 2));
                let square = self.arith(Arith::Mul, term, root, root);
                if constant % 2 == 0 { square } else { self.arith(Arith::Mul, term, square, base) }
            }
            (_, Ty::Prob) => {
                let exponent = self.convert(exponent, Scalar::F64);
                self.prim(Prim::Prob(ProbOp::Pow), &[base, exponent])
            }
            (_, Ty::Real) => self.library("real_power", &[base, exponent])[0],
            _ => self.library_at(&self.position(term), "int_power", &[base, exponent])[0],
        }
    }

    fn equal(&mut self, ty: &Ty, a: Atom, b: Atom) -> Atom {
        let parts_equal = |this: &mut Self, prim: Prim, ty: &Ty, index: &[Atom]| {
            let [a, b] = [a, b].map(|whole| this.prim(prim, &[&[whole], index].concat()));
            this.equal(ty, a, b)
        };
        match ty {
            Ty::Unit => Atom::Bool(true),
            Ty::Bool => {
                let differ = self.prim(Prim::Xor, &[a, b]);
                self.prim(Prim::Not, &[differ])
            }
            Ty::Pair(first, second) => {
                let both = [
                    parts_equal(self, Prim::Field(0), first, &[]),
                    parts_equal(self, Prim::Field(1), second, &[]),
                ];
                self.prim(Prim::And, &both)
            }
            Ty::Array(element) => {
                let same_size = parts_equal(self, Prim::Length, &Ty::Nat, &[]);
                self.when(same_size, |this| {
                    let (size, all) = (
                        this.prim(Prim::Length, &[a]),
                        this.prim_monoid(Prim::And, Atom::Bool(true)),
                    );
                    this.reduce(size, all, |this, index| {
                        vec![parts_equal(this, Prim::Index, element, &[index])]
                    })
                })[0]
            }
            Ty::Either(_, last) | Ty::Maybe(last) => {
                let first = if let Ty::Either(first, _) = ty { first } else { &Ty::Unit };
                let same_case = parts_equal(self, Prim::Tag, &Ty::Nat, &[]);
                self.when(same_case, |this| {
                    let tag = this.prim(Prim::Tag, &[a]);
                    let is_first = this.prim(Prim::Equal, &[tag, Atom::Int(0)]);
                    let case = |case, ty| {
                        move |this: &mut Self| vec![parts_equal(this, Prim::Payload(case), ty, &[])]
                    };
                    this.if_else(is_first, case(0, first), case(1, last))
                })[0]
            }
            _ => self.prim(Prim::Equal, &[a, b]),
        }
    }
}
