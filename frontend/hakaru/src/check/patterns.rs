//! `match` and its patterns.

use braidc_ir::matching::Pattern;
use braidc_source::{Diagnostic, Span};

use super::Checker;
use super::primitives::{case_of, payload_of};
use crate::syntax::{self, Expr};
use crate::typed::{Branch, Local, Node, Term};
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn matching(
        &mut self,
        subject: &Expr,
        branches: &[(syntax::Pattern, Expr)],
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let subject = self.infer(subject);
        let branch = |(pattern, body): &(syntax::Pattern, Expr)| {
            self.scoped(|this| {
                let mut locals = Vec::new();
                let pattern = this.pattern(pattern, &subject.ty, &mut locals);
                (Branch { pattern, locals }, this.check_if(body, wanted))
            })
        };
        let (branches, bodies) = branches.iter().map(branch).unzip();
        let (ty, mut args) = self.join(bodies, "the branches of this `match`");
        args.insert(0, subject);
        Term::new(Node::Match(branches), args, ty, span)
    }

    fn pattern(&mut self, pattern: &syntax::Pattern, ty: &Ty, locals: &mut Vec<Local>) -> Pattern {
        let fields = pattern.fields.as_deref();
        let checked = match (pattern.name.as_deref(), fields, ty) {
            (Some("_"), None, _) | (Some("unit"), None | Some([]), Ty::Unit) => Some(Pattern::ANY),
            (Some(truth @ ("true" | "false")), None | Some([]), Ty::Bool) => {
                Some(Pattern::bool(truth == "true"))
            }
            (Some("nothing"), None | Some([]), Ty::Maybe(_)) => {
                Some(Pattern::case(0, 2, Pattern::ANY))
            }
            (Some("true" | "false" | "unit" | "nothing"), ..) => None,
            (Some(name), None, _) => {
                locals.push(self.bind(&name.into(), ty.clone()));
                Some(Pattern::Bind(locals.len() - 1))
            }
            (None, Some(fields), _) | (Some("pair"), Some(fields @ [_, _, ..]), _) => {
                self.tuple_pattern(fields, ty, locals)
            }
            (Some(name), Some([field]), _) => payload_of(name, ty).map(|payload| {
                Pattern::case(case_of(name), 2, self.pattern(field, payload, locals))
            }),
            _ => None,
        };
        checked.unwrap_or_else(|| {
            fields
                .into_iter()
                .flatten()
                .for_each(|field| _ = self.pattern(field, &Ty::Unknown, locals));
            if *ty != Ty::Unknown {
                let message = format!("this pattern cannot match a value of type `{ty}`");
                self.fail(Diagnostic::new(pattern.span, message).help([patterns_for(ty)]));
            }
            Pattern::ANY
        })
    }

    fn tuple_pattern(
        &mut self,
        fields: &[syntax::Pattern],
        ty: &Ty,
        locals: &mut Vec<Local>,
    ) -> Option<Pattern> {
        match (fields, ty) {
            ([], Ty::Unit) => Some(Pattern::ANY),
            ([last], _) => Some(self.pattern(last, ty, locals)),
            ([head, rest @ ..], Ty::Pair(first, second)) => {
                let head = self.pattern(head, first, locals);
                Some(Pattern::tuple(vec![head, self.tuple_pattern(rest, second, locals)?]))
            }
            _ => None,
        }
    }
}

fn patterns_for(ty: &Ty) -> &'static str {
    match ty {
        Ty::Bool => "its patterns are `true` and `false`",
        Ty::Unit => "its pattern is `()`",
        Ty::Pair(..) => "its pattern is `(a, b)`, and `(a, b, c)` stands for `(a, (b, c))`",
        Ty::Either(..) => "its patterns are `left(a)` and `right(b)`",
        Ty::Maybe(_) => "its patterns are `just(a)` and `nothing`",
        _ => "only a name or `_` matches it",
    }
}
