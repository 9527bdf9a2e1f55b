//! Calls of one known function, and the bodies of functions.

use braidc_ir::{Atom, Build, Prim, Type};
use braidc_source::Span;
use itertools::Itertools;

use super::memory::{Address, Slots};
use super::places::Place;
use super::{Lowering, Routine};
use crate::typed::{Body, Function, FunctionId, Param, VarId};
use crate::types::{Kind, Ty};

/// Of one function. After so many, all its `ref` parameters come as addresses.
const MOST_VARIANTS: usize = 8;

impl Lowering<'_> {
    fn needs_address(&self, param: &Param) -> bool {
        self.program.vars[param.var].escapes || self.layout(param.ty).is_deep()
    }

    /// Whether a variant gives back the parameter's last value.
    fn is_copied_out(&self, param: &Param, is_address: bool) -> bool {
        param.is_ref && !is_address && self.program.vars[param.var].is_written
    }

    /// Which parameters come as addresses.
    fn variant_for(&mut self, id: FunctionId, args: &[Place]) -> Vec<bool> {
        let params = &self.program.functions[id].params;
        let is_address = |(param, arg): (&Param, &Place)| {
            param.is_ref && (self.needs_address(param) || matches!(arg, Place::Memory(_)))
        };
        let best = params.iter().zip(args).map(is_address).collect_vec();
        if !self.routines.contains_key(&Routine::Variant(id, best.clone())) {
            self.variant_counts[id] += 1;
            if self.variant_counts[id] > MOST_VARIANTS {
                return params.iter().map(|param| param.is_ref).collect();
            }
        }
        best
    }

    /// Each argument has the type of its parameter.
    pub(super) fn invoke(&mut self, id: FunctionId, args: Vec<Place>, span: Span) -> Atom {
        let function = &self.program.functions[id];
        let result = function.result.expect("it has been checked");
        match function.body {
            Body::BuiltIn => return self.built_in(function, &args, span),
            Body::Memberwise => return self.structure(result, &args),
            Body::External { .. } => return self.external(id, &args),
            Body::Code { .. } | Body::Apply | Body::Unchecked => {}
        }
        let addresses = self.variant_for(id, &args);
        let (mut values, mut results, mut outputs, mut borrowed) = (vec![], vec![], vec![], vec![]);
        for ((param, arg), &is_address) in function.params.iter().zip(&args).zip(&addresses) {
            if is_address {
                let at = self.address(arg, param.ty);
                values.extend([at.block, at.offset]);
                borrowed.extend(matches!(arg, Place::Local(..)).then_some((arg, at, param.ty)));
            } else {
                values.push(self.read(arg, param.ty));
            }
            if self.is_copied_out(param, is_address) {
                results.push(self.value_type(param.ty));
                outputs.push((arg, param.ty));
            }
        }
        results.push(self.value_type(result));
        let given = self.call_routine(Routine::Variant(id, addresses), &values, results);
        outputs.iter().zip(&given).for_each(|(&(arg, ty), &value)| self.assign(arg, value, ty));
        for (arg, at, ty) in borrowed {
            let value = self.load(at, ty);
            self.assign(arg, value, ty);
        }
        given[outputs.len()]
    }

    /// Of the place, or else of a copy of it.
    pub(super) fn address(&mut self, place: &Place, ty: Ty) -> Address {
        if let Place::Memory(at) = place {
            return *at;
        }
        let value = self.read(place, ty);
        self.spilled(value, ty)
    }

    /// One of the prelude's own functions.
    pub(super) fn helper(&mut self, name: &str, args: &[Atom]) -> Atom {
        let helper = self.program.helpers[&name.into()];
        let args = args.iter().copied().map(Place::Value).collect();
        self.invoke(helper, args, self.program.functions[helper].name.span)
    }

    fn structure(&mut self, ty: Ty, args: &[Place]) -> Atom {
        let members = self.program.types.members(ty);
        let parts = members.iter().zip(args).map(|(member, arg)| {
            if !member.is_ref {
                return self.read(arg, member.ty);
            }
            let Address { block, offset } = self.address(arg, member.ty);
            let word = self.boxed(block);
            self.prim(Prim::Tuple, &[word, offset])
        });
        let parts = parts.collect_vec();
        if !self.layout(ty).is_bulky {
            return self.prim(Prim::Tuple, &parts);
        }
        let start = Address::of(self.allocate(Atom::Int(self.layout(ty).width)));
        for (index, (member, part)) in members.iter().zip(parts).enumerate() {
            let at = self.part_at(start, ty, index);
            self.store_member(at, part, member, Slots::Fresh);
        }
        self.boxed(start.block)
    }

    pub(super) fn variant(
        &mut self,
        id: FunctionId,
        addresses: &[bool],
        args: &[Atom],
    ) -> Vec<Atom> {
        let function = &self.program.functions[id];
        let mut args = args.iter().copied();
        let mut next = || args.next().expect("there is an argument for each parameter");
        for (param, &is_address) in function.params.iter().zip(addresses) {
            if is_address {
                let at = Address { block: next(), offset: next() };
                self.builder.suggest_name(at.block, self.program.vars[param.var].name.as_str());
                self.locals.addresses.insert(param.var, at);
            } else {
                self.declare(param.var, next());
            }
        }
        let outputs = function
            .params
            .iter()
            .zip(addresses)
            .filter(|(param, it)| self.is_copied_out(param, **it));
        let outputs = outputs.map(|(param, _)| param.var).collect_vec();
        let Body::Code { result, stmts } = &function.body else {
            return self.applier(function, &outputs);
        };
        self.with_changes(&outputs, |this| {
            this.statements(stmts);
            vec![match *result {
                Some(var) => this.read(&this.local(var), this.program.vars[var].ty),
                None => this.unit(),
            }]
        })
    }

    fn applier(&mut self, function: &Function, outputs: &[VarId]) -> Vec<Atom> {
        let (Param { var, ty, .. }, params) =
            function.params.split_first().expect("it takes a function");
        let Some(callees) = self.program.function_values.get(ty) else {
            let Kind::Function(signature) = self.kind(*ty) else {
                unreachable!("it takes a function")
            };
            self.typed_prim(Prim::Unreachable, &[], Type::INT);
            return self.with_changes(outputs, |this| {
                vec![this.placeholder(this.value_type(signature.result))]
            });
        };
        let args = params.iter().map(|param| self.local(param.var)).collect_vec();
        self.by_case(self.locals.get(*var), 0..callees.len(), &mut |this, callee| {
            this.with_changes(outputs, |this| {
                vec![this.invoke(callees[callee], args.clone(), function.name.span)]
            })
        })
    }
}
