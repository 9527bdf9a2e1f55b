//! Calls into another language.

use braidc_ir::{Atom, Build, Builder, Effect, Prim, Type};
use braidc_source::Span;
use braidc_source::guests::Usage;
use itertools::Itertools;

use super::Lowering;
use crate::outside::Outside;
use crate::program::Guest;

impl Lowering<'_> {
    /// Takes exactly its arguments. A measure is the record that `measure.mc` declares.
    pub(super) fn guest(&mut self, guest: &Guest, args: &[Atom], site: Span) -> Atom {
        let args = args.iter().map(|&arg| self.boxed(arg)).collect_vec();
        if !guest.is_measure {
            return self.crossing(guest, Usage::Value, &args, site, |this, results| {
                this.own(&guest.result, results[0], site)
            });
        }
        let many = self.lambda_with(Effect::Effectful, &[Type::INT; 3], |this, more| {
            vec![this.crossing(
                guest,
                Usage::Draws,
                &[&args, more].concat(),
                site,
                |this, drawn| {
                    let types =
                        [guest.result.clone(), Outside::Float].map(|it| Outside::Seq(it.into()));
                    let fields = [0, 1].map(|at| this.own(&types[at], drawn[at], site));
                    this.record(&fields)
                },
            )]
        });
        let one = self.lambda_with(Effect::Effectful, &[Type::INT; 2], |this, more| {
            vec![this.crossing(guest, Usage::Draw, &[&args, more].concat(), site, |this, drawn| {
                let value =
                    this.when(drawn[0], |this| vec![this.own(&guest.result, drawn[1], site)]);
                this.record(&[drawn[0], value[0], drawn[2]])
            })]
        });
        self.record(&[many, one])
    }

    /// Any arguments after the guest's own are plain already.
    fn crossing(
        &mut self,
        guest: &Guest,
        usage: Usage,
        args: &[Atom],
        site: Span,
        finish: impl FnOnce(&mut Self, &[Atom]) -> Atom,
    ) -> Atom {
        let (code, builder) = (&guest.offer.code, &mut self.builder);
        let function = self.guests.entry((guest.offer.span, usage)).or_insert_with(|| {
            let lowered = code.lower(builder, self.sources, usage);
            let function = lowered.map_err(|errors| self.errors.extend(errors)).ok()?;
            builder.functions[function].may_inline = true;
            builder.threaded.insert(function);
            Some(function)
        });
        let Some(function) = *function else { return self.placeholder(Type::Any) };
        let own = guest.params.iter().zip(args).map(|(ty, &arg)| self.plain(ty, arg)).collect_vec();
        let (args, position) = ([&own, &args[own.len()..]].concat(), self.sources.position(site));
        let run = &mut |it: &mut Builder, args: &[Atom]| it.prims(Prim::Call(function), args);
        let results = code.call(&mut self.builder, usage, &args, &position, run);
        finish(self, &results)
    }
}
