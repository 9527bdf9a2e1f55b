//! Sums, products, integrals, arrays and buckets.

use std::slice;

use braidc_ir::{Arith, Atom, Build, Prim, Type};

use super::Lowering;
use super::numbers::scalar_of;
use crate::typed::{Local, Node, Term};
use crate::types::Ty;

/// The values that an index takes.
#[derive(Clone, Copy)]
struct Range<'t> {
    index: &'t Local,
    low: Atom,
    count: Atom,
}

/// A condition for an index to reach a reducer.
#[derive(Clone, Copy)]
enum Filter<'t> {
    Split(&'t Term, bool),
    Slot(&'t Term, Atom),
}

impl Lowering<'_> {
    pub(super) fn iteration(&mut self, term: &Term) -> Atom {
        let args = term.args.as_slice();
        match &term.node {
            Node::Summate(index) if matches!(args[1].uncoerced().node, Node::Infinity) => {
                self.series(term, index)
            }
            Node::Summate(index) => {
                let range = self.range(index, term);
                self.total(term, range, |this| this.value(&args[2]))
            }
            Node::Multiply(index) => self.product(term, index),
            Node::Integrate(point) => {
                let bounds = self.all(&args[..2]);
                let integrand =
                    self.closure(slice::from_ref(point), |this| vec![this.value(&args[2])]);
                self.library_at(
                    &self.position(term),
                    "integral",
                    &[integrand, bounds[0], bounds[1]],
                )[0]
            }
            Node::Tabulate(index) => {
                let size = self.value(&args[0]);
                self.tabulate(size, |this, at| {
                    this.define(index, at);
                    this.value(&args[1])
                })
            }
            Node::Bucket(index) => {
                let range = self.range(index, term);
                self.fold(range.count, &[], |this, step, _| {
                    this.enter(range, step);
                    this.check_slots(&args[2])
                });
                self.reducer(&args[2], range, &[])
            }
            _ => {
                let (function, start, array) =
                    (self.value(&args[0]), self.value(&args[1]), self.value(&args[2]));
                let size = self.prim(Prim::Length, &[array]);
                self.fold(size, &[start], |this, at, so_far| {
                    let element = this.prim(Prim::Index, &[array, at]);
                    let partial = this.apply(function, so_far)[0];
                    this.apply(partial, &[element])
                })[0]
            }
        }
    }

    /// From the bounds that the term's arguments start with.
    fn range<'t>(&mut self, index: &'t Local, term: &Term) -> Range<'t> {
        let (low, high) = (self.value(&term.args[0]), self.value(&term.args[1]));
        if index.ty == Ty::Nat && low == Atom::Int(0) {
            return Range { index, low, count: high };
        }
        let end = self.prim(Prim::Max, &[low, high]);
        let count = match index.ty {
            Ty::Nat => self.prim(Prim::SUB, &[end, low]),
            _ => self.checked(Arith::Sub, end, low, &self.position(term)),
        };
        Range { index, low, count }
    }

    fn enter(&mut self, range: Range, step: Atom) {
        let index = self.prim(Prim::ADD, &[range.low, step]);
        self.define(range.index, index);
    }

    /// A sum of the term's type. Whether it overflows does not depend on the order of its terms.
    fn total(
        &mut self,
        term: &Term,
        range: Range,
        summand: impl FnOnce(&mut Self) -> Atom,
    ) -> Atom {
        let zero = Atom::number(scalar_of(&term.ty), 0);
        let is_signed = term.ty == Ty::Int;
        let monoid = match is_signed {
            true => self.monoid(&[zero, zero], |this, both| this.library("wide_add", both)),
            false => self
                .monoid(&[zero], |this, both| vec![this.arith(Arith::Add, term, both[0], both[1])]),
        };
        let total = self.reduce(range.count, monoid, |this, step| {
            this.enter(range, step);
            [summand(this)].into_iter().chain(is_signed.then_some(zero)).collect()
        });
        if is_signed {
            self.library_at(&self.position(term), "wide_narrow", &total)[0]
        } else {
            total[0]
        }
    }

    /// Only probs multiply in any order: another order could overflow other numbers.
    fn product(&mut self, term: &Term, index: &Local) -> Atom {
        let (range, one) = (self.range(index, term), Atom::number(scalar_of(&term.ty), 1));
        let factor = |this: &mut Self, step: Atom| {
            this.enter(range, step);
            this.value(&term.args[2])
        };
        if term.ty == Ty::Prob {
            let monoid = self.prim_monoid(Prim::MUL, one);
            return self.reduce(range.count, monoid, |this, step| vec![factor(this, step)])[0];
        }
        self.fold(range.count, &[one], |this, step, so_far| {
            let factor = factor(this, step);
            vec![this.arith(Arith::Mul, term, so_far[0], factor)]
        })[0]
    }

    fn series(&mut self, term: &Term, index: &Local) -> Atom {
        if term.ty.is_whole() {
            self.unsupported(term, "an infinite sum of whole numbers");
            return Atom::Int(0);
        }
        let (low, position) = (self.value(&term.args[0]), self.position(term));
        let summand = self.lambda(&[Type::INT], |this, step| {
            let at = this.checked(Arith::Add, low, step[0], &position);
            this.define(index, at);
            vec![this.value(&term.args[2])]
        });
        self.library_at(
            &position,
            if term.ty == Ty::Prob { "series" } else { "real_series" },
            &[summand],
        )[0]
    }

    /// Follows the current index through the reducer, and stops the program at a missing slot.
    fn check_slots(&mut self, reducer: &Term) -> Vec<Atom> {
        let args = reducer.args.as_slice();
        match &reducer.node {
            Node::BucketIndex(copy) => {
                let (size, slot) = (self.value(&args[0]), self.value(&args[1]));
                self.check_index(
                    &args[1],
                    slot,
                    size,
                    "slot {} is out of bounds for an r_index of size {}",
                );
                self.define(copy, slot);
                self.check_slots(&args[2])
            }
            Node::BucketSplit => {
                let test = self.value(&args[0]);
                self.if_else(
                    test,
                    |this| this.check_slots(&args[1]),
                    |this| this.check_slots(&args[2]),
                )
            }
            Node::Tuple => args.iter().flat_map(|part| self.check_slots(part)).collect(),
            _ => vec![],
        }
    }

    /// A bucket means arrays of filtered sums. The histogram pass makes them one pass.
    fn reducer(&mut self, reducer: &Term, range: Range, filters: &[Filter]) -> Atom {
        let args = reducer.args.as_slice();
        let under = |this: &mut Self, inner: &Term, filter: Filter| {
            this.reducer(inner, range, &[filters, &[filter]].concat())
        };
        let fields = match &reducer.node {
            Node::BucketAdd => {
                return self.total(reducer, range, |this| this.filtered(&args[0], filters));
            }
            Node::BucketIndex(copy) => {
                let size = self.value(&args[0]);
                return self.tabulate(size, |this, slot| {
                    this.define(copy, slot);
                    under(this, &args[2], Filter::Slot(&args[1], slot))
                });
            }
            Node::BucketSplit => {
                vec![
                    under(self, &args[1], Filter::Split(&args[0], true)),
                    under(self, &args[2], Filter::Split(&args[0], false)),
                ]
            }
            _ => args.iter().map(|part| self.reducer(part, range, filters)).collect(),
        };
        self.prim(Prim::Tuple, &fields)
    }

    fn filtered(&mut self, summand: &Term, filters: &[Filter]) -> Atom {
        let Some((filter, rest)) = filters.split_first() else { return self.value(summand) };
        let (Filter::Split(tested, _) | Filter::Slot(tested, _)) = *filter;
        let value = self.value(tested);
        let passes = match *filter {
            Filter::Split(_, true) => value,
            Filter::Split(_, false) => self.prim(Prim::Not, &[value]),
            Filter::Slot(_, slot) => self.prim(Prim::Equal, &[value, slot]),
        };
        self.when(passes, |this| vec![this.filtered(summand, rest)])[0]
    }
}
