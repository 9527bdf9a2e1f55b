//! The forms that make and transform measures.

use std::rc::Rc;

use braidc_source::{Diagnostic, Span};

use super::{Checker, element, first, second, wanted_part};
use crate::lexer::Kind;
use crate::syntax::{Expr, Name};
use crate::typed::{Node, Term};
use crate::types::Ty;

const RETURN_IT: &str = "put `return` before it";

fn outcome(ty: &Ty) -> Option<&Rc<Ty>> {
    if let Ty::Measure(outcome) = ty { Some(outcome) } else { None }
}

fn wanted_measure(wanted: Option<&Ty>) -> Option<&Ty> {
    wanted.filter(|ty| matches!(ty, Ty::Measure(_) | Ty::Unknown))
}

impl Checker<'_> {
    /// The type of a draw from the term.
    pub(super) fn outcome(&mut self, measure: &Term, help: &str) -> Ty {
        match outcome(&measure.ty) {
            Some(outcome) => (**outcome).clone(),
            None => self.expected("a measure", measure, Some(help)),
        }
    }

    fn measure(&mut self, expr: &Expr, wanted: Option<&Ty>) -> Term {
        let term = self.check_if(expr, wanted_measure(wanted));
        Term { ty: self.outcome(&term, RETURN_IT).measure(), ..term }
    }

    pub(super) fn dirac(&mut self, value: &Expr, wanted: Option<&Ty>, span: Span) -> Term {
        let value = self.check_if(value, wanted_part(wanted, outcome));
        let ty = value.ty.clone().measure();
        Term::new(Node::Return, vec![value], ty, span)
    }

    /// Without a measure, it is `factor`.
    pub(super) fn weight(
        &mut self,
        weight: &Expr,
        measure: Option<&Expr>,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let weight = self.check(weight, &Ty::Prob);
        let measure = match measure {
            Some(measure) => self.measure(measure, wanted),
            None => {
                Term::new(Node::Return, vec![self.tuple(&[], None, span)], Ty::Unit.measure(), span)
            }
        };
        let ty = measure.ty.clone();
        Term::new(Node::Weight, vec![weight, measure], ty, span)
    }

    pub(super) fn superpose(
        &mut self,
        operands: &[&Expr],
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let terms = operands.iter().map(|operand| self.measure(operand, wanted)).collect();
        let (ty, args) = self.join(terms, "the operands of `<|>`");
        Term::new(Node::Superpose, args, ty, span)
    }

    pub(super) fn plate(
        &mut self,
        name: &Name,
        size: &Expr,
        body: &Expr,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let size = self.check(size, &Ty::Nat);
        let wanted = wanted_part(wanted_part(wanted, outcome), element).cloned().map(Ty::measure);
        let (index, body) = self.under(name, Ty::Nat, body, wanted.as_ref());
        let ty = self.outcome(&body, "use `array` for plain values").array().measure();
        Term::new(Node::Plate(index), vec![size, body], ty, span)
    }

    pub(super) fn markov_chain(
        &mut self,
        name: &Name,
        head: &[Expr],
        step: &Expr,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let wanted = wanted_part(wanted, outcome);
        let start = self.check_if(&head[0], wanted_part(wanted, second));
        let size = self.check(&head[1], &Ty::Nat);
        let wanted_step = wanted_part(wanted_part(wanted, first), element)
            .map(|output| output.clone().pair(start.ty.clone()).measure());
        let (state, step) = self.under(name, start.ty.clone(), step, wanted_step.as_ref());
        let output = match self.outcome(&step, RETURN_IT) {
            Ty::Pair(output, next) if *next == start.ty => (*output).clone(),
            found if found.has_unknown() || start.ty.has_unknown() => Ty::Unknown,
            found => {
                let message =
                    format!("expected `measure(pair(_, {}))`, found `{}`", start.ty, step.ty);
                let help = match second(&found) {
                    Some(next) => format!("annotate the first state, as in `... . {next}`"),
                    None => "each step gives `(output, next state)`".to_owned(),
                };
                let cause = format!("the first state is `{}`", start.ty);
                self.fail(Diagnostic::new(step.span, message).cause(start.span, cause).help([help]))
                    .ty
            }
        };
        let ty = output.array().pair(start.ty.clone()).measure();
        Term::new(Node::Chain(state), vec![start, size, step], ty, span)
    }

    pub(super) fn transform(
        &mut self,
        name: Kind,
        args: &[Expr],
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let spelling = Kind::DESCRIPTIONS[name as usize];
        let unsupported = |ty: Ty| Term::new(Node::Unsupported(spelling), vec![], ty, span);
        match (name, args) {
            (Kind::Simplify | Kind::Summarize, [inner]) => self.elaborate(inner, wanted),
            (Kind::Reparam, [inner]) => unsupported(self.check_if(inner, wanted).ty),
            (Kind::Observe, [measure, value]) => {
                let measure = self.measure(measure, wanted);
                let outcome = self.outcome(&measure, RETURN_IT);
                let value = self.check(value, &outcome);
                Term::new(Node::Observe, vec![measure, value], outcome.measure(), span)
            }
            (Kind::Disint | Kind::DisintM, [joint]) => {
                let wanted = match wanted {
                    Some(Ty::Function(a, rest)) => {
                        outcome(rest).map(|b| Ty::Pair(a.clone(), b.clone()).measure())
                    }
                    _ => None,
                };
                let joint = self.check_if(joint, wanted.as_ref());
                unsupported(match outcome(&joint.ty).map(|ty| &**ty) {
                    Some(Ty::Pair(a, b)) => (**a).clone().to(Ty::Measure(b.clone())),
                    _ => self.expected(
                        "a measure over pairs",
                        &joint,
                        Some("return `(observed, rest)`"),
                    ),
                })
            }
            (Kind::Mcmc | Kind::Mh, [proposal, target]) => {
                let target = self.measure(target, None);
                let state = self.outcome(&target, RETURN_IT);
                self.check(proposal, &state.clone().to(target.ty.clone()));
                let next =
                    if name == Kind::Mh { state.clone().pair(Ty::Prob) } else { state.clone() };
                unsupported(state.to(next.measure()))
            }
            _ => {
                let count = if matches!(name, Kind::Observe | Kind::Mcmc | Kind::Mh) {
                    "2 arguments"
                } else {
                    "1 argument"
                };
                self.fail(Diagnostic::new(
                    span,
                    format!("{spelling} takes {count}, but is given {}", args.len()),
                ))
            }
        }
    }
}
