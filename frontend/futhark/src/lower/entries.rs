//! Entry points.

use std::rc::Rc;

use braidc_ir::interface::{ValueEntry, ValueType};
use itertools::Itertools;

use super::Lowering;
use super::frames::Frame;
use super::storage::packed_types;
use super::value::{Shape, Value};
use crate::typed::{EntryPoint, Function, Type};

fn outside_form(ty: &Type) -> Option<ValueType> {
    match ty {
        Type::Primitive(element) => Some(ValueType { element: *element, rank: 0 }),
        Type::Array(_, row) => outside_form(row).map(|row| ValueType { rank: row.rank + 1, ..row }),
        _ => None,
    }
}

/// A tuple gives one result for each of its parts.
fn result_forms(ty: &Type) -> Vec<Option<ValueType>> {
    match ty {
        Type::Record(fields)
            if fields.iter().enumerate().all(|(at, (label, _))| **label == at.to_string()) =>
        {
            fields.iter().flat_map(|(_, field)| result_forms(field)).collect()
        }
        _ => vec![outside_form(ty)],
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn entry(&mut self, entry: &EntryPoint) -> ValueEntry {
        let function = &*self.program.defs[entry.def];
        let (mut params, mut result) =
            (function.params.iter().map(|param| &param.ty).collect_vec(), &function.result);
        while let Type::Function(param, rest) = result {
            params.push(param);
            result = rest;
        }
        let is_plain = |at: usize| entry.params_are_abstract.get(at) != Some(&true);
        let described = ValueEntry {
            name: entry.name.to_string(),
            params: params
                .iter()
                .enumerate()
                .map(|(at, ty)| outside_form(ty).filter(|_| is_plain(at)))
                .collect(),
            results: if entry.result_is_abstract { vec![None] } else { result_forms(result) },
        };
        if described.can_run() {
            self.add_entry(&entry.name, function, &params);
        }
        described
    }

    fn add_entry(&mut self, name: &str, function: &'a Function, params: &[&'a Type]) {
        (self.site, self.frame) = (function.span, Rc::new(Frame::default()));
        let outlines = params.iter().map(|ty| self.outline_of(ty)).collect_vec();
        let body = self.function_body(
            &outlines.iter().flat_map(packed_types).collect_vec(),
            |this, atoms| {
                let mut atoms = atoms.iter().copied();
                let args =
                    outlines.iter().map(|outline| this.unpacked(outline, &mut atoms)).collect_vec();
                params.iter().zip(&args).for_each(|(ty, arg)| this.frame.learn(ty, &arg.shape()));
                function.params.iter().zip(&args).for_each(|(param, arg)| this.bind(param, arg));
                for (ty, arg) in params.iter().zip(&args) {
                    let wanted = this.coerced_shape(ty, &arg.shape());
                    this.check_sizes(
                        &arg.shape(),
                        &wanted,
                        "entry point arguments have invalid sizes: {} is not {}",
                    );
                }
                let whole = this.called(this.closure(function, this.frame.clone()));
                let result = this.applied(&whole, args);
                this.results(&result)
            },
        );
        let id = self.builder.add_function(name, body);
        // Making any array may fail.
        self.builder.functions[id].signature.effect = braidc_ir::Effect::MayFail;
        self.builder.entries.push(id);
    }

    fn results(&mut self, value: &Value<'a>) -> Vec<braidc_ir::Atom> {
        match value {
            Value::Record(fields) => fields.iter().flat_map(|field| self.results(field)).collect(),
            _ => self.packed(value),
        }
    }

    /// The type's sizes where they are known, and otherwise those that were found.
    pub(super) fn coerced_shape(&mut self, ty: &'a Type, found: &Shape) -> Shape {
        let sizes = self.shape(ty).sizes().into_iter().zip(found.sizes());
        found.with_sizes(&mut sizes.map(|(wanted, found)| wanted.unwrap_or(found)))
    }
}
