//! Calls into another language. Its code is written in place, so it fuses with the program's.

use braidc_ir::interface::{Primitive, ValueType};
use braidc_ir::{Atom, Build, Builder, Position, Prim};
use braidc_source::guests::{Offer, Usage};
use itertools::Itertools;

use super::Lowering;
use crate::typed::Term;

impl Lowering<'_> {
    pub(super) fn offered(&mut self, offer: &Offer, term: &Term) -> Atom {
        let signature = offer.signature.as_ref().expect("the checker refused the others");
        let (position, args) = (self.position(term), self.all(&term.args));
        let function = match offer.code.lower(self.builder, self.sources, Usage::Value) {
            Ok(function) => function,
            Err(errors) => {
                self.errors.extend(errors);
                return self.placeholder(self.ir_type(&term.ty));
            }
        };
        let (builder, params) = (&mut *self.builder, signature.params.iter());
        let args = params.zip(args).map(|(ty, arg)| plain(builder, ty, arg)).collect_vec();
        let body = builder.functions[function].body.clone();
        let run = &mut |builder: &mut Builder, args: &[Atom]| builder.splice_copy(&body, args);
        let result = offer.code.call(builder, Usage::Value, &args, &position, run)[0];
        own(builder, &signature.result, result, &position)
    }
}

/// Whether Hakaru's value and the plain one are the same, with no check.
fn is_alike(ty: &ValueType) -> bool {
    match ty {
        ValueType::Scalar(element) => *element != Primitive::U64,
        ValueType::Array(inside) | ValueType::Abstract(inside) => is_alike(inside),
        ValueType::Record(fields) => {
            matches!(fields.len(), 0 | 2) && fields.iter().all(|(_, field)| is_alike(field))
        }
        ValueType::Sum(_) => unreachable!("the checker refuses sums"),
    }
}

fn each(builder: &mut Builder, array: Atom, map: impl FnOnce(&mut Builder, Atom) -> Atom) -> Atom {
    let length = builder.prim(Prim::Length, &[array]);
    builder.tabulate(length, |builder, index| {
        let element = builder.prim(Prim::Index, &[array, index]);
        map(builder, element)
    })
}

fn plain(builder: &mut Builder, ty: &ValueType, mut value: Atom) -> Atom {
    match ty {
        _ if is_alike(ty) => value,
        ValueType::Array(row) => each(builder, value, |builder, it| plain(builder, row, it)),
        ValueType::Record(fields) => {
            let mut parts = Vec::new();
            for (at, (_, ty)) in fields.iter().enumerate() {
                let mut field = value;
                if at + 1 < fields.len() {
                    [field, value] = [0, 1].map(|side| builder.prim(Prim::Field(side), &[value]));
                }
                parts.push(plain(builder, ty, field));
            }
            builder.prim(Prim::Tuple, &parts)
        }
        ValueType::Abstract(inside) => plain(builder, inside, value),
        ValueType::Scalar(_) | ValueType::Sum(_) => value,
    }
}

fn own(builder: &mut Builder, ty: &ValueType, value: Atom, position: &Position) -> Atom {
    match ty {
        _ if is_alike(ty) => value,
        ValueType::Array(row) => each(builder, value, |it, one| own(it, row, one, position)),
        ValueType::Record(fields) => {
            let parts = fields.iter().enumerate().map(|(at, (_, ty))| {
                let field = builder.prim(Prim::Field(at), &[value]);
                own(builder, ty, field, position)
            });
            let parts = parts.collect_vec().into_iter().rev();
            let pairs = parts.reduce(|rest, field| builder.prim(Prim::Tuple, &[field, rest]));
            pairs.expect("the empty record is alike")
        }
        ValueType::Abstract(inside) => own(builder, inside, value, position),
        ValueType::Scalar(_) | ValueType::Sum(_) => {
            let message = "the u64 with the bits of {} does not fit in a nat";
            braidc_ir::interface::check_range(builder, value, 0..=i64::MAX, position, message);
            value
        }
    }
}
