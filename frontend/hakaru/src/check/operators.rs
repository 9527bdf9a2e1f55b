//! Arithmetic, comparisons and logic.

use braidc_ir::{Prim, ProbOp};
use braidc_source::{Diagnostic, Span};

use super::Checker;
use crate::lexer::Kind;
use crate::syntax::{Expr, Form};
use crate::typed::{Node, Term};
use crate::types::Ty;

pub(super) fn infinity(wanted: Option<&Ty>, span: Span) -> Term {
    Term::new(
        Node::Infinity,
        vec![],
        wanted.filter(|ty| ty.is_number()).cloned().unwrap_or(Ty::Prob),
        span,
    )
}

pub(super) fn not(operand: Term, span: Span) -> Term {
    Term::new(Node::Not, vec![operand], Ty::Bool, span)
}

/// The operands of a chain and of the like chains inside it, which are all typed together.
fn leaves<'e>(operator: Kind, operands: &'e [Expr], found: &mut Vec<&'e Expr>) {
    for operand in operands {
        match &*operand.form {
            Form::Chain(inner, operands) if *inner == operator => leaves(operator, operands, found),
            _ => found.push(operand),
        }
    }
}

/// Puts typed leaves back in the user's brackets, which decide how floats round.
fn regroup(
    operator: Kind,
    operands: &[Expr],
    leaves: &mut impl Iterator<Item = Term>,
    ty: &Ty,
    span: Span,
) -> Term {
    let operand = |operand: &Expr| match &*operand.form {
        Form::Chain(inner, operands) if *inner == operator => {
            regroup(operator, operands, leaves, ty, operand.span)
        }
        _ => leaves.next().expect("there is a term for each leaf"),
    };
    let node = if operator == Kind::Plus { Node::Sum } else { Node::Product };
    Term::new(node, operands.iter().map(operand).collect(), ty.clone(), span)
}

impl Checker<'_> {
    pub(super) fn chain(
        &mut self,
        operator: Kind,
        operands: &[Expr],
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let mut all = Vec::new();
        leaves(operator, operands, &mut all);
        match operator {
            Kind::Superpose => self.superpose(&all, wanted, span),
            Kind::And | Kind::Or => {
                let args = all.iter().map(|operand| self.check(operand, &Ty::Bool)).collect();
                Term::new(
                    if operator == Kind::And { Node::And } else { Node::Or },
                    args,
                    Ty::Bool,
                    span,
                )
            }
            _ => {
                let (ty, terms) = self.numbers(&all, wanted);
                regroup(operator, operands, &mut terms.into_iter(), &ty, span)
            }
        }
    }

    pub(super) fn number(&mut self, expr: &Expr, wanted: Option<&Ty>) -> Term {
        let term = self.check_if(expr, wanted.filter(|ty| ty.is_number()));
        if term.ty.is_number() {
            term
        } else {
            Term { ty: self.expected("a number", &term, None), ..term }
        }
    }

    /// Numbers of one type: the wanted one, or their join.
    pub(super) fn numbers(&mut self, operands: &[&Expr], wanted: Option<&Ty>) -> (Ty, Vec<Term>) {
        let terms = operands.iter().map(|operand| self.number(operand, wanted)).collect();
        self.join(terms, "these numbers")
    }

    pub(super) fn binary(&mut self, operator: Kind, left: &Expr, right: &Expr, span: Span) -> Term {
        let compare = |node: Node, args: Vec<Term>| Term::new(node, args, Ty::Bool, span);
        match operator {
            Kind::Caret => self.nat_power(left, right, span),
            Kind::Power => {
                let args = vec![self.check(left, &Ty::Prob), self.check(right, &Ty::Real)];
                Term::new(Node::Prim(Prim::Prob(ProbOp::Pow)), args, Ty::Prob, span)
            }
            Kind::Equal | Kind::NotEqual => {
                let sides = vec![self.infer(left), self.infer(right)];
                let (ty, args) = self.join(sides, "the two sides of this comparison");
                if !ty.is_data() {
                    self.expected("values that can be compared", &args[0], None);
                }
                let equal = compare(Node::Equal, args);
                if operator == Kind::Equal { equal } else { not(equal, span) }
            }
            _ => {
                let (_, mut args) = self.numbers(&[left, right], None);
                if matches!(operator, Kind::Greater | Kind::LessEqual) {
                    args.reverse();
                }
                let less = compare(Node::Less, args);
                if matches!(operator, Kind::Less | Kind::Greater) { less } else { not(less, span) }
            }
        }
    }

    fn nat_power(&mut self, base: &Expr, exponent: &Expr, span: Span) -> Term {
        let (base, reported) = (self.number(base, None), self.errors.len());
        let exponent = self.check(exponent, &Ty::Nat);
        if self.errors.len() > reported
            && let Some(error) = self.errors.pop()
        {
            self.errors.push(error.help(["`^` takes a nat; `**` raises a prob to any real power"]));
        }
        let ty = base.ty.clone();
        Term::new(Node::NatPower, vec![base, exponent], ty, span)
    }

    /// `negate`, `signum` or `abs`, which first raise a nat to an int and a prob to a real.
    pub(super) fn signed(&mut self, node: Node, operand: &Expr, span: Span) -> Term {
        let operand = self.number(operand, None);
        let signed = operand.ty.join(&Ty::Int).unwrap_or(Ty::Unknown);
        let operand = self.coerce(operand, &signed);
        let ty = match (&node, signed) {
            (Node::Abs, Ty::Int) => Ty::Nat,
            (Node::Abs, Ty::Real) => Ty::Prob,
            (_, signed) => signed,
        };
        Term::new(node, vec![operand], ty, span)
    }

    pub(super) fn reciprocal(&mut self, operand: &Expr, span: Span) -> Term {
        if matches!(&*operand.form, Form::Number(number, Ty::Nat) if number.is_zero()) {
            return self.fail(
                Diagnostic::new(operand.span, "division by zero").help(["write `∞` for infinity"]),
            );
        }
        let operand = self.number(operand, None);
        let ty = operand.ty.join(&Ty::Prob).unwrap_or(Ty::Unknown);
        Term::new(Node::Reciprocal, vec![self.coerce(operand, &ty)], ty, span)
    }
}
