//! Coercions, and what is said when there is none.

use braidc_source::{Diagnostic, Span};

use super::Checker;
use crate::typed::{Node, Term};
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn coerce(&mut self, term: Term, wanted: &Ty) -> Term {
        match term.ty.join(wanted) {
            _ if term.ty == *wanted => term,
            Some(Ty::Unknown) => Term { ty: wanted.clone(), ..Term::error(term.span) },
            Some(joined) if joined == *wanted => {
                let span = term.span;
                // Every chain of coercions equals the direct one.
                let args = if let Node::Coerce = term.node { term.args } else { vec![term] };
                Term::new(Node::Coerce, args, joined, span)
            }
            _ => {
                let diagnostic =
                    Diagnostic::new(term.span, format!("expected `{wanted}`, found `{}`", term.ty));
                let diagnostic = match (&term.node, &term.ty, wanted) {
                    (Node::Negate, _, Ty::Nat | Ty::Prob) => {
                        diagnostic.label("subtracting or negating this gives a signed number").help(
                            [format!("put `{}( )` around the whole difference", narrowing(wanted))],
                        )
                    }
                    (Node::Reciprocal, _, Ty::Nat | Ty::Int) => diagnostic
                        .label("dividing by this gives a fraction")
                        .help(["write `floor(a / b)` for a whole number"]),
                    _ => diagnostic.help(way_out(&term.ty, wanted)),
                };
                Term { ty: wanted.clone(), ..self.fail(diagnostic) }
            }
        }
    }

    /// Coerces the terms, of which there is at least one, to the least type that holds them all.
    pub(super) fn join(&mut self, terms: Vec<Term>, what: &str) -> (Ty, Vec<Term>) {
        let mut ty = terms[0].ty.clone();
        for term in &terms[1..] {
            ty = ty.join(&term.ty).unwrap_or_else(|| {
                let help = common_type(&ty, &term.ty).map(|common| {
                    format!("annotate the whole expression, as in `( ... ). {common}`")
                });
                let diagnostic = Diagnostic::new(term.span, format!("{what} have different types"))
                    .label(format!("this is `{}`", term.ty))
                    .cause(terms[0].span, format!("this is `{}`", terms[0].ty));
                self.fail(diagnostic.help(help)).ty
            });
        }
        let terms = terms.into_iter().map(|term| self.coerce(term, &ty)).collect();
        (ty, terms)
    }

    /// Reports that the term is not of the described kind, unless it is already wrong.
    pub(super) fn expected(&mut self, description: &str, term: &Term, help: Option<&str>) -> Ty {
        if !term.ty.has_unknown() {
            let help = if let Ty::Measure(_) = term.ty { Some(DRAW_FIRST) } else { help };
            self.fail(
                Diagnostic::new(term.span, format!("expected {description}, found `{}`", term.ty))
                    .help(help),
            );
        }
        Ty::Unknown
    }

    /// For the forms that can only be checked.
    pub(super) fn needs_annotation(
        &mut self,
        form: &str,
        example: &str,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        match wanted {
            Some(Ty::Unknown) => Term::error(span),
            Some(wanted) => {
                self.fail(Diagnostic::new(span, format!("expected `{wanted}`, found `{form}`")))
            }
            None => self.fail(
                Diagnostic::new(span, format!("the type of `{form}` cannot be inferred"))
                    .help([format!("annotate it, as in `{form}. {example}`")]),
            ),
        }
    }
}

const DRAW_FIRST: &str = "draw a value from the measure first, with `x <~ ...`";

fn narrowing(wanted: &Ty) -> &'static str {
    if *wanted == Ty::Nat { "int2nat" } else { "real2prob" }
}

/// The type that an annotation could push into both.
fn common_type(a: &Ty, b: &Ty) -> Option<Ty> {
    Some(match (a, b) {
        (Ty::Array(a), Ty::Array(b)) => common_type(a, b)?.array(),
        (Ty::Measure(a), Ty::Measure(b)) => common_type(a, b)?.measure(),
        (Ty::Pair(a, c), Ty::Pair(b, d)) => common_type(a, b)?.pair(common_type(c, d)?),
        _ => a.join(b)?,
    })
}

fn way_out(found: &Ty, wanted: &Ty) -> Option<String> {
    let help = match (found, wanted) {
        (Ty::Int, Ty::Nat) | (Ty::Int | Ty::Real, Ty::Prob) => {
            return Some(format!(
                "write `{}( )` around it; a negative value then stops the program",
                narrowing(wanted)
            ));
        }
        (Ty::Prob, Ty::Nat | Ty::Int) => "write `floor( )` around it",
        (Ty::Real, Ty::Nat | Ty::Int) => "write `floor(real2prob( ))` around it",
        (Ty::Bool, _) if wanted.is_number() => "write `if ... : 1 else: 0`",
        (_, Ty::Bool) if found.is_number() => "compare it, as in `x /= 0`",
        (Ty::Array(_), Ty::Array(_)) => {
            "arrays are not coerced: write `array i of size(a): a[i]`, which coerces each element"
        }
        (Ty::Measure(_), Ty::Measure(_)) => {
            "measures are not coerced: draw with `x <~ ...`, and then `return x`"
        }
        (Ty::Measure(_), _) => DRAW_FIRST,
        (Ty::Function(..), Ty::Function(..)) => return None,
        (Ty::Function(..), _) => "an argument may be missing",
        (_, Ty::Measure(_)) => "put `return` before it",
        _ => return None,
    };
    Some(help.to_owned())
}
