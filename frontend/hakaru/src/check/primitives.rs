//! The names that every program starts with.

use std::rc::Rc;

use braidc_ir::{Math, Prim, ProbOp};
use braidc_source::{Diagnostic, Span};

use super::operators::{infinity, not};
use super::{Checker, wanted_part};
use crate::lexer::Kind;
use crate::number::Number;
use crate::syntax::{Expr, Suffix};
use crate::typed::{Node, Term};
use crate::types::Ty;

/// Each with its parameters, as messages show it.
const SPELLINGS: &[&str] = &[
    "true",
    "false",
    "pi",
    "inf",
    "left(a)",
    "right(b)",
    "just(a)",
    "nothing",
    "nat2int(n)",
    "nat2prob(n)",
    "nat2real(n)",
    "int2real(i)",
    "prob2real(p)",
    "int2nat(i)",
    "real2prob(x)",
    "negate(x)",
    "signum(x)",
    "abs(x)",
    "recip(x)",
    "floor(p)",
    "min(x, y)",
    "max(x, y)",
    "less(x, y)",
    "equal(a, b)",
    "sqrt(p)",
    "natroot(p, n)",
    "exp(x)",
    "log(p)",
    "gammaFunc(x)",
    "betaFunc(p, q)",
    "choose(n, k)",
    "erf(x)",
    "sin(x)",
    "cos(x)",
    "tan(x)",
    "asin(x)",
    "acos(x)",
    "atan(x)",
    "sinh(x)",
    "cosh(x)",
    "tanh(x)",
    "asinh(x)",
    "acosh(x)",
    "atanh(x)",
    "not(a)",
    "xor(a, b)",
    "iff(a, b)",
    "impl(a, b)",
    "diff(a, b)",
    "nand(a, b)",
    "nor(a, b)",
    "size(array)",
    "reduce(function, start, array)",
    "uniform(low, high)",
    "lebesgue(low, high)",
    "normal(mean, deviation)",
    "gamma(shape, scale)",
    "beta(a, b)",
    "weibull(scale, shape)",
    "poisson(rate)",
    "categorical(weights)",
    "counting",
    "weight(w, measure)",
    "factor(w)",
    "reject",
];

fn name_in(spelling: &'static str) -> &'static str {
    spelling.split('(').next().unwrap_or(spelling)
}

pub(super) fn names<'a>() -> impl Iterator<Item = &'a str> {
    SPELLINGS.iter().map(|spelling| name_in(spelling))
}

/// The node, parameters and result of the primitives that have one type.
fn signature(name: &'static str) -> Option<(Node, Vec<Ty>, Ty)> {
    use Ty::{Bool, Int, Nat, Prob, Real};
    let distribution =
        |params: Vec<Ty>, outcome: Ty| (Node::Distribution(name), params, outcome.measure());
    Some(match name {
        "true" | "false" => (Node::Bool(name == "true"), vec![], Bool),
        "pi" => (Node::Number(Number::parse("3.141592653589793")), vec![], Prob),
        "int2nat" => (Node::Library("int_to_nat"), vec![Int], Nat),
        "real2prob" => (Node::Library("real_to_prob"), vec![Real], Prob),
        "floor" => (Node::Floor, vec![Prob], Nat),
        "natroot" => (Node::Library("prob_root"), vec![Prob, Nat], Prob),
        "sqrt" => (Node::Library("prob_sqrt"), vec![Prob], Prob),
        "exp" => (Node::Prim(Prim::Prob(ProbOp::Exp)), vec![Real], Prob),
        "log" => (Node::Prim(Prim::Prob(ProbOp::Log)), vec![Prob], Real),
        "gammaFunc" => (Node::Library("gamma_function"), vec![Real], Prob),
        "betaFunc" => (Node::Library("beta_function"), vec![Prob, Prob], Prob),
        "choose" => (Node::Library("choose"), vec![Nat, Nat], Nat),
        "not" => (Node::Not, vec![Bool], Bool),
        "xor" => (Node::Xor, vec![Bool, Bool], Bool),
        "iff" => (Node::Equal, vec![Bool, Bool], Bool),
        "uniform" | "lebesgue" => distribution(vec![Real, Real], Real),
        "normal" => distribution(vec![Real, Prob], Real),
        "gamma" | "beta" | "weibull" => distribution(vec![Prob, Prob], Prob),
        "poisson" => distribution(vec![Prob], Nat),
        "categorical" => distribution(vec![Prob.array()], Nat),
        "counting" => distribution(vec![], Int),
        _ => (Node::Prim(Prim::Math(Math::named(name)?)), vec![Real], Real),
    })
}

fn coercion(name: &str) -> Option<(Ty, Ty)> {
    Some(match name {
        "nat2int" => (Ty::Nat, Ty::Int),
        "nat2prob" => (Ty::Nat, Ty::Prob),
        "nat2real" => (Ty::Nat, Ty::Real),
        "int2real" => (Ty::Int, Ty::Real),
        "prob2real" => (Ty::Prob, Ty::Real),
        _ => return None,
    })
}

impl Checker<'_> {
    /// Takes the primitive's arguments from the front of `suffixes`.
    pub(super) fn primitive(
        &mut self,
        name: &str,
        mut span: Span,
        suffixes: &mut &[Suffix],
        wanted: Option<&Ty>,
    ) -> Term {
        let Some(&spelling) = SPELLINGS.iter().find(|spelling| name_in(spelling) == name) else {
            return self.unknown_name(name, span);
        };
        let mut args: Vec<&Expr> = Vec::new();
        while let [Suffix::Call(given, end), rest @ ..] = *suffixes {
            args.extend(given);
            (span, *suffixes) = (span.to(*end), rest);
        }
        let count = spelling.matches(['(', ',']).count();
        if args.len() != count {
            args.iter().for_each(|arg| _ = self.check(arg, &Ty::Unknown));
            let plural = if count == 1 { "" } else { "s" };
            let message =
                format!("`{name}` takes {count} argument{plural}, but is given {}", args.len());
            let as_value =
                args.is_empty().then(|| "to pass it as a value, wrap it in a `fn`".to_owned());
            return self.fail(
                Diagnostic::new(span, message).help([format!("write `{spelling}`")]).help(as_value),
            );
        }
        self.applied_primitive(
            name_in(spelling),
            &args,
            wanted.filter(|_| suffixes.is_empty()),
            span,
        )
    }

    fn applied_primitive(
        &mut self,
        name: &'static str,
        args: &[&Expr],
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        if let Some((node, params, ty)) = signature(name) {
            let args =
                args.iter().zip(&params).map(|(arg, param)| self.check(arg, param)).collect();
            return Term::new(node, args, ty, span);
        } else if let Some((from, to)) = coercion(name) {
            let operand = self.check(args[0], &from);
            return Term { span, ..self.coerce(operand, &to) };
        }
        match name {
            "inf" => infinity(wanted, span),
            "left" | "right" | "just" | "nothing" => {
                self.constructor(name, args.first().copied(), wanted, span)
            }
            "negate" => self.signed(Node::Negate, args[0], span),
            "signum" => self.signed(Node::Signum, args[0], span),
            "abs" => self.signed(Node::Abs, args[0], span),
            "recip" => self.reciprocal(args[0], span),
            "less" => self.binary(Kind::Less, args[0], args[1], span),
            "equal" => self.binary(Kind::Equal, args[0], args[1], span),
            "min" | "max" => {
                let (ty, args) = self.numbers(args, wanted);
                Term::new(if name == "min" { Node::Min } else { Node::Max }, args, ty, span)
            }
            "impl" | "diff" | "nand" | "nor" => {
                let [a, b] = [args[0], args[1]].map(|arg| self.check(arg, &Ty::Bool));
                let (node, operands) = match name {
                    "impl" => (Node::Or, vec![not(a, span), b]),
                    "diff" => (Node::And, vec![a, not(b, span)]),
                    "nand" => (Node::Or, vec![not(a, span), not(b, span)]),
                    _ => (Node::And, vec![not(a, span), not(b, span)]),
                };
                Term::new(node, operands, Ty::Bool, span)
            }
            "size" => {
                let array = self.infer(args[0]);
                self.element_of(&array);
                Term::new(Node::Size, vec![array], Ty::Nat, span)
            }
            "reduce" => self.reduce(args[0], args[1], args[2], span),
            "weight" | "factor" => self.weight(args[0], args.get(1).copied(), wanted, span),
            "reject" => match wanted {
                Some(ty @ Ty::Measure(_)) => Term::new(Node::Reject, vec![], ty.clone(), span),
                _ => self.needs_annotation("reject", "measure(real)", wanted, span),
            },
            _ => unreachable!("`{name}` has a spelling and no rule"),
        }
    }

    fn constructor(
        &mut self,
        name: &str,
        payload: Option<&Expr>,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let payload_type = wanted_part(wanted, |ty| payload_of(name, ty));
        let payload =
            payload.map(|payload| self.check(payload, payload_type.unwrap_or(&Ty::Unknown)));
        match (wanted, name) {
            (Some(ty), _) if payload_of(name, ty).is_some() => Term::new(
                Node::Inject(case_of(name)),
                payload.into_iter().collect(),
                ty.clone(),
                span,
            ),
            (_, "nothing") => self.needs_annotation(name, "maybe(real)", wanted, span),
            (_, "just") => self.needs_annotation("just(...)", "maybe(real)", wanted, span),
            _ => self.needs_annotation(&format!("{name}(...)"), "either(real, nat)", wanted, span),
        }
    }
}

pub(super) fn case_of(constructor: &str) -> usize {
    usize::from(matches!(constructor, "right" | "just"))
}

/// What the constructor holds, if it is one of this type's. For `nothing`, what it might have held.
pub(super) fn payload_of<'t>(constructor: &str, ty: &'t Ty) -> Option<&'t Rc<Ty>> {
    match (constructor, ty) {
        ("left", Ty::Either(payload, _)) | ("right", Ty::Either(_, payload)) => Some(payload),
        ("just" | "nothing", Ty::Maybe(payload)) => Some(payload),
        _ => None,
    }
}
