//! A file's own definitions, for programs in other languages to call.

use std::rc::Rc;

use braidc_ir::interface::{Crossing, Probs, Shape, draws};
use braidc_ir::{Atom, Build, Builder, FunctionId, Position, Type};
use braidc_source::guests::{Code, Offer, Run, Signature, Usage};
use braidc_source::{Diagnostics, Sources};
use itertools::Itertools;

use crate::definitions::Part;
use crate::types::Ty;
use crate::{Checked, lower};

struct Offered {
    checked: Rc<Checked>,
    place: usize,
}

/// The shapes of the parameters, and of the result or its outcome.
fn shapes(ty: &Ty) -> (Vec<Shape>, Shape) {
    let shape = |ty| lower::shape(ty, &|_| unreachable!("only data crosses"));
    let (params, result) = ty.uncurried();
    let outcome = if let Ty::Measure(outcome) = result { outcome } else { result };
    (params.into_iter().map(shape).collect(), shape(outcome))
}

fn signature(ty: &Ty) -> Signature {
    let (params, result) = shapes(ty);
    Signature {
        params: params.iter().map(Shape::value_type).collect(),
        result: result.value_type(),
        is_measure: matches!(ty.uncurried().1, Ty::Measure(_)),
    }
}

impl Checked {
    pub fn offers(self) -> Vec<Offer> {
        let checked = Rc::new(self);
        let offer = |part: Part| Offer {
            name: part.name.into(),
            span: part.span,
            declared: part.ty.to_string(),
            signature: part.obstacle().map_or_else(|| Ok(signature(part.ty)), Err),
            needs_64_bits: checked.needs_64_bits,
            code: Rc::new(Offered { checked: checked.clone(), place: part.place }),
        };
        let parts = checked.named_parts().into_iter();
        parts.filter(|part| !checked.definitions[part.place].is_imported).map(offer).collect()
    }
}

impl Code for Offered {
    fn lower(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        usage: Usage,
    ) -> Result<FunctionId, Diagnostics> {
        let (term, name) =
            (self.checked.part(self.place)?, &self.checked.definitions[self.place].name);
        let (body, _) = lower::program(builder, &term, sources)?;
        let own = builder.types_of(&body.params);
        let added = match usage {
            Usage::Value => 0,
            Usage::Draw => 2,
            Usage::Draws => 3,
        };
        let body =
            builder.block(&[own.clone(), vec![Type::INT; added]].concat(), |builder, args| {
                let value = builder.splice(body, &args[..own.len()])[0];
                match args[own.len()..] {
                    [seed, number] => draws::one(builder, value, [seed, number]),
                    [seed, first, count] => draws::many(
                        builder,
                        value,
                        [seed, first, count],
                        &sources.position(name.span),
                    ),
                    _ => vec![value],
                }
            });
        Ok(builder.add_function(&name.text, body))
    }

    fn call(
        &self,
        builder: &mut Builder,
        usage: Usage,
        args: &[Atom],
        position: &Position,
        run: Run,
    ) -> Vec<Atom> {
        let (params, result) = shapes(&self.checked.term.args[self.place].ty);
        let crossing = Crossing::new(Probs::Values, position);
        let own = params.iter().zip(args).map(|(it, &arg)| crossing.inward(builder, it, arg));
        let args = [&own.collect_vec(), &args[params.len()..]].concat();
        let mut results = run(builder, &args);
        match usage {
            Usage::Value => results[0] = crossing.outward(builder, &result, results[0]),
            Usage::Draw => {
                let value = |it: &mut Builder| vec![crossing.outward(it, &result, results[1])];
                results[1] = builder.when(results[0], value)[0];
            }
            Usage::Draws => {
                results[0] = crossing.outward(builder, &Shape::Array(result.into()), results[0]);
            }
        }
        results
    }
}
