//! An executable's `main`, which takes the arguments from the runtime and gives it the result or
//! the draws.

use super::{Entry, Interface, Kind, PrintStyle, Shape, arguments, draw, printing, recording};
use crate::{Atom, Block, Build, Builder, Op, Prim, Runtime, Type};

pub fn executable(entry: Entry, style: PrintStyle) -> Builder {
    let Entry { mut builder, body, interface } = entry;
    let run = |builder: &mut Builder, body: Block| {
        let args = arguments::decode(builder, &interface.parameters);
        builder.splice(body, &args)[0]
    };
    let main = match &interface.kind {
        Kind::Entries(_) => return builder,
        Kind::Command => body,
        Kind::Value => {
            let print = builder.block(&[interface.result.ty()], |builder, args| {
                printing::line(builder, &interface.result, args[0], None, style)
            });
            let print = builder.add_function("print_line", print);
            builder.block(&[], |builder, _| {
                let result = run(builder, body);
                builder.prims(Prim::Call(print), &[result])
            })
        }
        &Kind::Sampler { weighted, ref label } => {
            let output = DrawOutput { interface: &interface, weighted, style };
            builder.block(&[], |builder, _| {
                let records = output.can_record().then(|| {
                    let outline = recording::outline(&interface.result, label, weighted);
                    let outline = builder.texts.push(outline);
                    builder.prim(Prim::Runtime(Runtime::WantsRecords(outline)), &[])
                });
                let sampler = run(builder, body);
                output.stream(builder, sampler, records.unwrap_or(Atom::Bool(false)))
            })
        }
    };
    let entry = builder.add_function("main", main);
    builder.entries.push(entry);
    builder
}

struct DrawOutput<'a> {
    interface: &'a Interface,
    weighted: bool,
    style: PrintStyle,
}

impl DrawOutput<'_> {
    fn keeps_weight(&self) -> bool {
        self.style.weights.unwrap_or(self.weighted)
    }

    /// Weights that are not printed are not computed, and records without them would mislead.
    fn can_record(&self) -> bool {
        self.keeps_weight() || !self.weighted
    }

    /// One call is all that the loop does besides drawing, so the draws can run in lanes and still
    /// come out in order.
    fn stream(&self, builder: &mut Builder, sampler: Atom, records: Atom) -> Vec<Atom> {
        let mut params = vec![Type::BOOL, Type::BOOL, self.interface.result.ty()];
        params.extend(self.keeps_weight().then_some(Type::PROB));
        let output = builder.block(&params, |builder, args| {
            let accepted =
                |builder: &mut Builder| self.put(builder, args[0], args[2], args.get(3).copied());
            builder.if_else(args[1], accepted, |builder| {
                builder.prims(Prim::Runtime(Runtime::CountRejection), &[])
            })
        });
        let output = builder.add_function("put_draw", output);
        let seed = builder.prim(Prim::Runtime(Runtime::Seed), &[]);
        let one_draw = builder.block(&[Type::INT], |builder, number| {
            let drawn = draw(builder, sampler, seed, number[0]);
            let args = [records, drawn[0], drawn[2], drawn[1]];
            builder.prims(Prim::Call(output), &args[..params.len()])
        });
        builder.emit(Op::Stream(Box::new(one_draw)), vec![])
    }

    fn put(
        &self,
        builder: &mut Builder,
        records: Atom,
        value: Atom,
        weight: Option<Atom>,
    ) -> Vec<Atom> {
        let shape = &self.interface.result;
        let record = |builder: &mut Builder| {
            if let Some(weight) = weight.filter(|_| self.weighted) {
                recording::record(builder, &Shape::Prob, weight);
            }
            recording::record(builder, shape, value)
        };
        builder.if_else(records, record, |builder| {
            printing::line(builder, shape, value, weight, self.style)
        })
    }
}
