//! Converts between MCore's boxed values and the IR's plain ones.

use braidc_ir::interface::{Primitive, check_range};
use braidc_ir::matching::{self, Arm, Pattern};
use braidc_ir::{Atom, Build, Prim, Type};
use braidc_source::Span;
use itertools::Itertools;

use super::Lowering;
use super::intrinsics::WIDTH;
use crate::outside::{Outside, tensor_parts};

impl Lowering<'_> {
    pub(super) fn plain(&mut self, ty: &Outside, value: Atom) -> Atom {
        match ty {
            Outside::Int(_) | Outside::Char => self.unboxed(value, &Type::INT),
            Outside::Float => self.unboxed(value, &Type::F64),
            Outside::Bool => self.unboxed(value, &Type::BOOL),
            Outside::Seq(element) => {
                let (length, view) =
                    (self.prelude("length", &[value]), self.prelude("_view", &[value]));
                let length = self.unboxed(length, &Type::INT);
                self.tabulate(length, |this, index| {
                    let one = this.prelude("_at", &[view, index]);
                    this.plain(element, one)
                })
            }
            Outside::Tensor(element) => {
                let parts = self.prelude("_tensorParts", &[value]);
                self.plain(&tensor_parts(element), parts)
            }
            Outside::Record(fields) => {
                let values = self.fields(value, fields.len());
                let parts = fields.iter().zip(values).map(|((_, ty), it)| self.plain(ty, it));
                let parts = parts.collect_vec();
                self.prim(Prim::Tuple, &parts)
            }
            Outside::Variant(cases) => {
                let sum = ty.value_type(self.names).plain_type();
                let patterns = cases.iter().map(|(con, _)| self.case_test(*con, Pattern::Bind(0)));
                let arms = patterns.chain([Pattern::ANY]);
                let arms = arms.map(|pattern| Arm { pattern, is_small: true }).collect_vec();
                matching::compile(self, value, &arms, &mut |this, case, bound| {
                    let Some((_, payload)) = cases.get(case) else {
                        return vec![this.placeholder(sum.clone())];
                    };
                    let payload = this.plain(payload, bound[0]);
                    vec![this.typed_prim(Prim::Inject(case), &[payload], sum.clone())]
                })[0]
            }
        }
    }

    /// A value that MCore's type cannot hold fails at `site`.
    pub(super) fn own(&mut self, ty: &Outside, plain: Atom, site: Span) -> Atom {
        let mut check = |range, message| {
            check_range(&mut self.builder, plain, range, &self.sources.position(site), message);
            plain
        };
        match ty {
            Outside::Int(Primitive::I64) => {
                check(WIDTH.min()..=WIDTH.max(), "{} does not fit in the 63 bits of an Int")
            }
            Outside::Int(Primitive::U64) => {
                check(0..=WIDTH.max(), "the u64 with the bits of {} does not fit in an Int")
            }
            Outside::Char => check(0..=u32::from(char::MAX).into(), "{} is not a code point"),
            Outside::Int(_) | Outside::Float | Outside::Bool => plain,
            Outside::Seq(element) => {
                let length = self.prim(Prim::Length, &[plain]);
                let elements = self.tabulate(length, |this, index| {
                    let one = this.prim(Prim::Index, &[plain, index]);
                    let one = this.own(element, one, site);
                    this.boxed(one)
                });
                self.prelude("_ofElements", &[elements])
            }
            Outside::Tensor(element) => {
                let kind = match **element {
                    Outside::Float => "_floats",
                    Outside::Int(_) => "_ints",
                    _ => "_dense",
                };
                let (here, kind) = (self.position(site), self.prelude(kind, &[]));
                let parts = self.own(&tensor_parts(element), plain, site);
                self.prelude("_tensorOfParts", &[here, kind, parts])
            }
            Outside::Record(fields) => {
                let values = fields.iter().enumerate().map(|(at, (_, ty))| {
                    let field = self.prim(Prim::Field(at), &[plain]);
                    self.own(ty, field, site)
                });
                let values = values.collect_vec();
                self.record(&values)
            }
            Outside::Variant(cases) => {
                let (tag, keys) = (self.prim(Prim::Tag, &[plain]), 0..cases.len() as i64 - 1);
                self.switch(tag, &keys.collect_vec(), &mut |this, case| {
                    let payload = this.prim(Prim::Payload(case), &[plain]);
                    let payload = this.own(&cases[case].1, payload, site);
                    let payload = this.boxed(payload);
                    vec![this.constructed(cases[case].0, payload)]
                })[0]
            }
        }
    }
}
