//! `expect`: the integral of a closure against a measure, as nested integrals and sums.

use std::slice;

use braidc_ir::{Atom, Build, Prim};

use super::Lowering;
use super::measures::{INTEGRATOR, ONE};
use crate::typed::{Binding, Node, Term};

const ZERO: Atom = Atom::prob(0.0);

impl Lowering<'_> {
    /// With `observed`, the integral is against `observe(measure, observed)`.
    pub(super) fn integral(
        &mut self,
        measure: &Term,
        integrand: Atom,
        observed: Option<Atom>,
    ) -> Atom {
        let args = measure.args.as_slice();
        match (&measure.node, observed) {
            (Node::Distribution(name), None) => {
                let args = [vec![integrand], self.all(args)].concat();
                self.library_at(&self.position(measure), &format!("{name}_expect"), &args)[0]
            }
            (Node::Distribution(name), Some(value)) => {
                let factors =
                    [self.density(measure, name, value), self.apply(integrand, &[value])[0]];
                self.prim(Prim::MUL, &factors)
            }
            (Node::Return, None) => {
                let value = self.value(&args[0]);
                self.apply(integrand, &[value])[0]
            }
            (Node::Reject, _) => ZERO,
            (Node::Weight, _) => {
                let factors = [self.value(&args[0]), self.integral(&args[1], integrand, observed)];
                self.prim(Prim::MUL, &factors)
            }
            (Node::Superpose, _) => args.iter().fold(ZERO, |total, operand| {
                let part = self.integral(operand, integrand, observed);
                self.prim(Prim::ADD, &[total, part])
            }),
            (Node::Block(bindings), _) => self.block_integral(bindings, args, integrand, observed),
            (Node::If | Node::Match(_), _) => self
                .branch(measure, &mut |this, body| vec![this.integral(body, integrand, observed)])
                [0],
            (Node::Observe, None) => {
                let value = self.value(&args[1]);
                self.integral(&args[0], integrand, Some(value))
            }
            (Node::Plate(index), Some(values)) => {
                let (count, product) =
                    (self.plate_size(measure, observed), self.prim_monoid(Prim::MUL, ONE));
                let density = self.reduce(count, product, |this, at| {
                    this.define(index, at);
                    let value = this.prim(Prim::Index, &[values, at]);
                    let outcome = [this.ty(value)];
                    let constant = this.lambda(&outcome, |_, _| vec![ONE]);
                    vec![this.integral(&args[1], constant, Some(value))]
                })[0];
                let at_values = self.apply(integrand, &[values])[0];
                self.prim(Prim::MUL, &[density, at_values])
            }
            (Node::Plate(_) | Node::Chain(_), _) => {
                self.unsupported(
                    measure,
                    "`expect` over a `chain`, or a `plate` that is not observed,",
                );
                ZERO
            }
            (_, Some(_)) => {
                self.unsupported(
                    measure,
                    "`expect` over an `observe` of anything but a distribution",
                );
                ZERO
            }
            _ if !self.facets.expect => {
                self.needed_facets.expect = true;
                ZERO
            }
            _ => {
                let facets = self.value(measure);
                let integrator = self.prim(Prim::Field(INTEGRATOR), &[facets]);
                self.apply(integrator, &[integrand])[0]
            }
        }
    }

    fn block_integral(
        &mut self,
        bindings: &[Binding],
        args: &[Term],
        integrand: Atom,
        observed: Option<Atom>,
    ) -> Atom {
        let plain = bindings.iter().take_while(|binding| !binding.draws).count();
        let next = self.plain_bindings(&bindings[..plain], args);
        let Some(draw) = bindings.get(plain) else {
            return self.integral(next, integrand, observed);
        };
        let rest = self.closure(slice::from_ref(&draw.local), |this| {
            vec![this.block_integral(
                &bindings[plain + 1..],
                &args[plain + 1..],
                integrand,
                observed,
            )]
        });
        self.integral(next, rest, None)
    }
}
