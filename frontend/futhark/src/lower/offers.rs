//! Entry points, for programs in other languages to call.

use std::rc::Rc;

use braidc_ir::interface::{ValueEntry, from_leaves, to_leaves};
use braidc_ir::{Atom, Builder, FunctionId, Position};
use braidc_source::guests::{Code, Offer, Run, Signature, Usage};
use braidc_source::{Diagnostics, Sources};
use itertools::Itertools;

use super::{Lowering, entries};
use crate::typed::Program;

struct Offered {
    program: Rc<Program>,
    number: usize,
    entry: ValueEntry,
}

pub fn offers(program: Program) -> Vec<Offer> {
    let program = Rc::new(program);
    let offer = |(number, point)| {
        let entry = entries::described(&program, point);
        let (params, result) = (entry.params.clone(), entry.result.clone());
        let declared = params.iter().chain([&result]).map(|ty| ty.name()).join(" -> ");
        Offer {
            name: entry.name.as_str().into(),
            span: program.defs[point.def].span,
            declared,
            signature: Ok(Signature { params, result, is_measure: false }),
            needs_64_bits: true,
            code: Rc::new(Offered { program: program.clone(), number, entry }),
        }
    };
    program.entries.iter().enumerate().map(offer).collect()
}

impl Code for Offered {
    fn lower(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        _: Usage,
    ) -> Result<FunctionId, Diagnostics> {
        let mut lowering = Lowering::new(std::mem::take(builder), &self.program, sources);
        lowering.entry(&self.program.entries[self.number]);
        *builder = lowering.builder;
        let function = builder.entries.pop().expect("it was just added");
        lowering.errors.into_iter().next().map_or(Ok(function), |error| Err(vec![error]))
    }

    fn call(
        &self,
        builder: &mut Builder,
        _: Usage,
        args: &[Atom],
        position: &Position,
        run: Run,
    ) -> Vec<Atom> {
        let params = self.entry.params.iter().zip(args);
        let leaves = params.flat_map(|(ty, &arg)| to_leaves(builder, ty, arg, position));
        let leaves = leaves.collect_vec();
        let results = run(builder, &leaves);
        vec![from_leaves(builder, &self.entry.result, &mut results.into_iter())]
    }
}
