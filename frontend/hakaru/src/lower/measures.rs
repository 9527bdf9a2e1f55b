//! Measures. A draw is a pure function of a random key, and each part of it gets a key of its own.
//!
//! A measure that is written in place is lowered in place. As a value it is a tuple of closures,
//! its facets: one that draws, and those for `observe` and `expect` if the program needs them.

use braidc_ir::{Atom, Build, For, Output, Prim, Type};

use super::Lowering;
use crate::typed::{Binding, Node, Term};

pub(super) const ONE: Atom = Atom::prob(1.0);
/// The bindings after a draw that may be rejected nest inside a test of it, if they are this few.
/// Otherwise each has a test of its own, so that a long program is not a deep one.
const MOST_NESTED_BINDINGS: usize = 100;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Facets {
    observe: bool,
    pub expect: bool,
}

const SAMPLER: usize = 0;
const OBSERVER: usize = 1;
pub(super) const INTEGRATOR: usize = 2;

impl Facets {
    pub fn measure_type(self, outcome: Type) -> Type {
        let drawn = vec![Type::BOOL, Type::PROB, outcome.clone()];
        let observer = Type::function(vec![Type::U64, outcome.clone()], drawn.clone());
        let integrator =
            Type::function(vec![Type::function(vec![outcome], vec![Type::PROB])], vec![Type::PROB]);
        let present = |wanted: bool, ty: Type| if wanted { ty } else { Type::unit() };
        Type::Tuple(
            [
                Type::function(vec![Type::U64], drawn),
                present(self.observe, observer),
                present(self.expect, integrator),
            ]
            .into(),
        )
    }
}

/// The weight and the value mean nothing unless it is accepted.
#[derive(Clone, Copy)]
struct Draw {
    accepted: Atom,
    weight: Atom,
    value: Atom,
}

impl Draw {
    fn of(atoms: &[Atom]) -> Draw {
        Draw { accepted: atoms[0], weight: atoms[1], value: atoms[2] }
    }

    fn weighted(weight: Atom, value: Atom) -> Draw {
        Draw { accepted: Atom::Bool(true), weight, value }
    }

    fn atoms(self) -> Vec<Atom> {
        vec![self.accepted, self.weight, self.value]
    }
}

/// Where a draw gets its randomness, and the value that it must give if it is an observation.
#[derive(Clone, Copy)]
struct Source {
    key: Atom,
    observed: Option<Atom>,
}

impl Lowering<'_> {
    pub(super) fn sampler(&mut self, measure: &Term) -> Atom {
        self.lambda(&[Type::U64], |this, key| {
            this.draw(measure, Source { key: key[0], observed: None }).atoms()
        })
    }

    pub(super) fn sampler_of(&mut self, measure: Atom) -> Atom {
        self.prim(Prim::Field(SAMPLER), &[measure])
    }

    pub(super) fn outcome_type(&self, measure: &Term) -> Type {
        self.ir_type(measure.ty.parts()[0])
    }

    pub(super) fn measure_value(&mut self, measure: &Term) -> Atom {
        let (outcome, absent) = (self.outcome_type(measure), self.prim(Prim::Tuple, &[]));
        let mut facets = [self.sampler(measure), absent, absent];
        let was_speculative = std::mem::replace(&mut self.speculative, true);
        if self.facets.observe {
            facets[OBSERVER] = self.lambda(&[Type::U64, outcome.clone()], |this, args| {
                this.draw(measure, Source { key: args[0], observed: Some(args[1]) }).atoms()
            });
        }
        if self.facets.expect {
            let integrand = Type::function(vec![outcome], vec![Type::PROB]);
            facets[INTEGRATOR] =
                self.lambda(&[integrand], |this, args| vec![this.integral(measure, args[0], None)]);
        }
        self.speculative = was_speculative;
        self.prim(Prim::Tuple, &facets)
    }

    fn child(&mut self, source: Source, number: Atom) -> Source {
        Source { key: self.library("child_key", &[source.key, number])[0], ..source }
    }

    fn rejection(&mut self, measure: &Term) -> Draw {
        Draw {
            accepted: Atom::Bool(false),
            weight: ONE,
            value: self.placeholder(self.outcome_type(measure)),
        }
    }

    fn scaled(&mut self, factor: Atom, draw: Draw) -> Draw {
        Draw { weight: self.prim(Prim::MUL, &[factor, draw.weight]), ..draw }
    }

    /// A draw that is rejected unless the condition holds.
    fn draw_if(&mut self, condition: Atom, draw: impl FnOnce(&mut Self) -> Draw) -> Draw {
        Draw::of(&self.when(condition, |this| draw(this).atoms()))
    }

    fn draw(&mut self, measure: &Term, source: Source) -> Draw {
        let args = measure.args.as_slice();
        let draw = match (&measure.node, source.observed) {
            (Node::Distribution(name), Some(value)) => {
                Draw::weighted(self.density(measure, name, value), value)
            }
            (Node::Distribution(name), None) => {
                let args = [vec![source.key], self.all(args)].concat();
                let drawn =
                    self.library_at(&self.position(measure), &format!("{name}_draw"), &args);
                Draw::weighted(drawn.get(1).copied().unwrap_or(ONE), drawn[0])
            }
            (Node::Return, None) => Draw::weighted(ONE, self.value(&args[0])),
            (Node::Reject, _) => self.rejection(measure),
            (Node::Weight, _) => {
                let (factor, draw) = (self.value(&args[0]), self.draw(&args[1], source));
                self.scaled(factor, draw)
            }
            (Node::Block(bindings), _) => self.draw_block(bindings, args, source),
            (Node::If | Node::Match(_), _) => {
                Draw::of(&self.branch(measure, &mut |this, body| this.draw(body, source).atoms()))
            }
            (Node::Superpose, _) => self.draw_superposed(measure, source),
            (Node::Plate(_), _) => self.draw_plate(measure, source),
            (Node::Chain(_), None) => self.draw_chain(measure, source),
            (Node::Observe, None) => {
                let observed = Some(self.value(&args[1]));
                self.draw(&args[0], Source { observed, ..source })
            }
            (Node::Return | Node::Chain(_) | Node::Observe, Some(_)) => {
                self.unsupported(
                    measure,
                    "`observe` of a measure that does not end in a distribution",
                );
                self.rejection(measure)
            }
            (_, Some(_)) if !self.facets.observe => {
                self.needed_facets.observe = true;
                self.rejection(measure)
            }
            (_, observed) => {
                let facets = self.value(measure);
                let facet = self.prim(
                    Prim::Field(if observed.is_some() { OBSERVER } else { SAMPLER }),
                    &[facets],
                );
                Draw::of(&self.apply(facet, &[&[source.key], observed.as_slice()].concat()))
            }
        };
        if self.rejects { draw } else { Draw { accepted: Atom::Bool(true), ..draw } }
    }

    pub(super) fn density(&mut self, distribution: &Term, name: &str, value: Atom) -> Atom {
        let args = [vec![value], self.all(&distribution.args)].concat();
        self.library_at(&self.position(distribution), &format!("{name}_density"), &args)[0]
    }

    fn draw_block(&mut self, bindings: &[Binding], args: &[Term], source: Source) -> Draw {
        if bindings.iter().any(|binding| binding.draws) {
            return self.draw_bindings(bindings, args, source);
        }
        let result = self.plain_bindings(bindings, args);
        self.draw(result, source)
    }

    /// Each term's key is numbered by how many follow it.
    fn draw_bindings(&mut self, bindings: &[Binding], args: &[Term], source: Source) -> Draw {
        let (mut accepted, mut weight) = (Atom::Bool(true), ONE);
        let nests = |at: usize, accepted: Atom| {
            accepted != Atom::Bool(true) && bindings.len() - at <= MOST_NESTED_BINDINGS
        };
        let mut at = 0;
        while at < bindings.len() && !nests(at, accepted) {
            let (Binding { local, draws }, value) = (&bindings[at], &args[at]);
            let bound = if *draws {
                let own = self.child(
                    Source { observed: None, ..source },
                    Atom::Int((bindings.len() - at) as i64),
                );
                let draw = self.draw_if(accepted, |this| this.draw(value, own));
                (accepted, weight) = (draw.accepted, self.scaled(weight, draw).weight);
                draw.value
            } else if accepted == Atom::Bool(true) {
                self.plain_binding(local, value)
            } else {
                self.when(accepted, |this| vec![this.value(value)])[0]
            };
            self.define(local, bound);
            at += 1;
        }
        let rest = self.draw_if(accepted, |this| {
            if at < bindings.len() {
                return this.draw_bindings(&bindings[at..], &args[at..], source);
            }
            let own = this.child(source, Atom::Int(0));
            this.draw(&args[at], own)
        });
        self.scaled(weight, rest)
    }

    fn draw_superposed(&mut self, measure: &Term, source: Source) -> Draw {
        let split = |operand| match operand {
            &Term { node: Node::Weight, ref args, .. } => (self.value(&args[0]), &args[1]),
            _ => (ONE, operand),
        };
        let (weights, operands): (Vec<Atom>, Vec<&Term>) = measure.args.iter().map(split).unzip();
        let weights = self.typed_prim(Prim::Array, &weights, Type::array(Type::PROB));
        let total = self.library("weights_total", &[weights])[0];
        let is_empty = self.prim(Prim::Equal, &[total, Atom::prob(0.0)]);
        let has_mass = self.prim(Prim::Not, &[is_empty]);
        self.draw_if(has_mass, |this| {
            let [chooser, rest] = [0, 1].map(|number| this.child(source, Atom::Int(number)));
            let choice = this.library_at(
                &this.position(measure),
                "categorical_draw",
                &[chooser.key, weights],
            )[0];
            let draw = this.draw_chosen(&operands, 0, choice, rest);
            this.scaled(total, draw)
        })
    }

    /// Draws from operand `choice`, where `operands` start at number `first`.
    fn draw_chosen(
        &mut self,
        operands: &[&Term],
        first: usize,
        choice: Atom,
        source: Source,
    ) -> Draw {
        if let [only] = operands {
            return self.draw(only, source);
        }
        let (lower, upper) = operands.split_at(operands.len() / 2);
        let middle = first + lower.len();
        let is_lower = self.prim(Prim::Less, &[choice, Atom::Int(middle as i64)]);
        let half = |half, first| {
            move |this: &mut Self| this.draw_chosen(half, first, choice, source).atoms()
        };
        Draw::of(&self.if_else(is_lower, half(lower, first), half(upper, middle)))
    }

    pub(super) fn plate_size(&mut self, plate: &Term, observed: Option<Atom>) -> Atom {
        let count = self.value(&plate.args[0]);
        if let Some(observed) = observed {
            let size = self.prim(Prim::Length, &[observed]);
            let fits = self.prim(Prim::Equal, &[size, count]);
            self.check(
                fits,
                &self.position(plate),
                "an array of size {} is observed for a plate of size {}",
                &[size, count],
            );
        }
        count
    }

    fn draw_plate(&mut self, plate: &Term, source: Source) -> Draw {
        let Node::Plate(index) = &plate.node else { unreachable!("the caller matched a plate") };
        let count = self.plate_size(plate, source.observed);
        let body = self.loop_body(&[], |this, at, _| {
            this.define(index, at);
            let observed = source.observed.map(|array| this.prim(Prim::Index, &[array, at]));
            let own = this.child(Source { observed, ..source }, at);
            this.draw(&plate.args[1], own).atoms()
        });
        let (all, product) =
            (self.prim_monoid(Prim::And, Atom::Bool(true)), self.prim_monoid(Prim::MUL, ONE));
        let outputs = vec![Output::Reduce(all), Output::Reduce(product), Output::Collect];
        let is_certain = body.results[0] == Atom::Bool(true);
        let draw = Draw::of(&self.emit_for(For { count, state: vec![], outputs, body }));
        Draw {
            accepted: if is_certain { Atom::Bool(true) } else { draw.accepted },
            value: source.observed.unwrap_or(draw.value),
            ..draw
        }
    }

    fn draw_chain(&mut self, chain: &Term, source: Source) -> Draw {
        let Node::Chain(state) = &chain.node else { unreachable!("the caller matched a chain") };
        let (start, count) = (self.value(&chain.args[0]), self.value(&chain.args[1]));
        let results = self.fold(count, &Draw::weighted(ONE, start).atoms(), |this, at, so_far| {
            let so_far = Draw::of(so_far);
            this.define(state, so_far.value);
            let (own, going) = (
                this.child(source, at),
                if this.rejects { so_far.accepted } else { Atom::Bool(true) },
            );
            let step = this.draw_if(going, |this| this.draw(&chain.args[2], own));
            let [output, next] = [0, 1].map(|field| this.prim(Prim::Field(field), &[step.value]));
            [this.scaled(so_far.weight, Draw { value: next, ..step }).atoms(), vec![output]]
                .concat()
        });
        let last = Draw::of(&results);
        Draw { value: self.prim(Prim::Tuple, &[results[3], last.value]), ..last }
    }
}
