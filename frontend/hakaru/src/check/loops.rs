//! The forms that bind an index, and `reduce`.

use braidc_source::{Diagnostic, Span};

use super::{Checker, element, wanted_part};
use crate::lexer::Kind;
use crate::syntax::{Expr, Name, Reducer};
use crate::typed::{Local, Node, Term};
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn binder(
        &mut self,
        keyword: Kind,
        name: &Name,
        head: &[Expr],
        body: &Expr,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        match keyword {
            Kind::Summate | Kind::Product => {
                let mut low = self.infer(&head[0]);
                if !low.ty.is_whole() {
                    low.ty =
                        self.expected("a nat or an int", &low, Some("`integrate` has real bounds"));
                }
                let high = self.check(&head[1], &low.ty);
                let wanted = wanted.filter(|_| keyword == Kind::Product);
                let (index, body) = self.scoped(|this| {
                    (this.bind(&name.text, low.ty.clone()), this.number(body, wanted))
                });
                let node = if keyword == Kind::Summate {
                    Node::Summate(index)
                } else {
                    Node::Multiply(index)
                };
                let ty = body.ty.clone();
                Term::new(node, vec![low, high, body], ty, span)
            }
            Kind::Integrate => {
                let (low, high) =
                    (self.check(&head[0], &Ty::Real), self.check(&head[1], &Ty::Real));
                let (point, body) = self.under(name, Ty::Real, body, Some(&Ty::Prob));
                Term::new(Node::Integrate(point), vec![low, high, body], Ty::Prob, span)
            }
            Kind::Array => {
                let size = self.check(&head[0], &Ty::Nat);
                let (index, body) = self.under(name, Ty::Nat, body, wanted_part(wanted, element));
                let ty = body.ty.clone().array();
                Term::new(Node::Tabulate(index), vec![size, body], ty, span)
            }
            Kind::Plate => self.plate(name, &head[0], body, wanted, span),
            Kind::Chain => self.markov_chain(name, head, body, wanted, span),
            _ => {
                let measure = self.infer(&head[0]);
                let outcome = self.outcome(&measure, "`expect` integrates against a measure");
                let (value, body) = self.under(name, outcome, body, Some(&Ty::Prob));
                Term::new(Node::Expect(value), vec![measure, body], Ty::Prob, span)
            }
        }
    }

    pub(super) fn reduce(
        &mut self,
        function: &Expr,
        start: &Expr,
        array: &Expr,
        span: Span,
    ) -> Term {
        let function = self.infer(function);
        let ty = match &function.ty {
            Ty::Function(a, _)
                if function.ty == (**a).clone().to((**a).clone().to((**a).clone())) =>
            {
                (**a).clone()
            }
            _ => self.expected("a function `a -> a -> a`", &function, None),
        };
        let args = vec![function, self.check(start, &ty), self.check(array, &ty.clone().array())];
        Term::new(Node::Reduce, args, ty, span)
    }

    pub(super) fn bucket(
        &mut self,
        index: &Name,
        bounds: [&Expr; 2],
        reducer: &Reducer,
        span: Span,
    ) -> Term {
        let [low, high] = bounds.map(|bound| self.check(bound, &Ty::Nat));
        let index = self.new_local(&index.text, Ty::Nat);
        let reducer = self.scoped(|this| {
            this.enter(&index);
            this.reducer(reducer, &index, span)
        });
        let ty = reducer.ty.clone();
        Term::new(Node::Bucket(index), vec![low, high, reducer], ty, span)
    }

    fn reducer(&mut self, reducer: &Reducer, index: &Local, span: Span) -> Term {
        match reducer {
            Reducer::Nop => Term::new(Node::Tuple, vec![], Ty::Unit, span),
            Reducer::Add(term) => {
                let term = self.number(term, None);
                let (ty, span) = (term.ty.clone(), term.span);
                Term::new(Node::BucketAdd, vec![term], ty, span)
            }
            Reducer::Fanout(a, b) => {
                let (a, b) = (self.reducer(a, index, span), self.reducer(b, index, span));
                self.pair(a, b, span)
            }
            Reducer::Split(test, a, b) => {
                let args = vec![
                    self.check(test, &Ty::Bool),
                    self.reducer(a, index, span),
                    self.reducer(b, index, span),
                ];
                let ty = args[1].ty.clone().pair(args[2].ty.clone());
                Term::new(Node::BucketSplit, args, ty, span)
            }
            Reducer::Index { name, size, slot, inner } => {
                let (size, slot) = (self.check(size, &Ty::Nat), self.check(slot, &Ty::Nat));
                if let Some(used) = use_of(index, &size) {
                    let message =
                        format!("the size of an `r_index` cannot depend on `{}`", index.name);
                    self.fail(
                        Diagnostic::new(used, message)
                            .help(["the size comes first: `r_index k = size of slot`"]),
                    );
                }
                let (copy, inner) = self.scoped(|this| {
                    (this.bind(&name.text, Ty::Nat), this.reducer(inner, index, span))
                });
                let ty = inner.ty.clone().array();
                Term::new(Node::BucketIndex(copy), vec![size, slot, inner], ty, span)
            }
        }
    }
}

fn use_of(local: &Local, term: &Term) -> Option<Span> {
    match term.node {
        Node::Var(id) if id == local.id => Some(term.span),
        _ => term.args.iter().find_map(|arg| use_of(local, arg)),
    }
}
