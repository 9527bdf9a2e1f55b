//! Entry points.

use std::rc::Rc;

use braidc_ir::interface::{ValueEntry, ValueType};
use braidc_ir::{Atom, Build, Prim};
use itertools::Itertools;

use super::Lowering;
use super::frames::{Binding, Frame, pair_up};
use super::storage::packed_types;
use super::value::{Shape, Value};
use crate::typed::{EntryPoint, Function, Program, Size, Type};

const INVALID_SIZES: &str = "entry point arguments have invalid sizes: {} is not {}";

fn outside_form(ty: &Type) -> ValueType {
    match ty {
        Type::Primitive(element) => ValueType::Scalar(*element),
        Type::Array(_, row) => ValueType::Array(outside_form(row).into()),
        Type::Record(fields) => ValueType::Record(
            fields.iter().map(|(label, field)| (label.to_string(), outside_form(field))).collect(),
        ),
        Type::Sum(cases) => {
            let variants = cases.iter().map(|(label, payload)| {
                (label.to_string(), payload.iter().map(outside_form).collect())
            });
            ValueType::Sum(variants.collect())
        }
        Type::Function(..) | Type::Param(_) => ValueType::Record(vec![]),
    }
}

fn uncurried<'a>(program: &'a Program, entry: &'a EntryPoint) -> (Vec<&'a Type>, &'a Type) {
    let function = &program.defs[entry.def];
    let (mut params, mut result) =
        (function.params.iter().map(|param| &param.ty).collect_vec(), &function.result);
    while let Type::Function(param, rest) = result {
        params.push(param);
        result = rest;
    }
    for (param, concrete) in params.iter_mut().zip(&entry.abstract_params) {
        *param = concrete.as_ref().unwrap_or(param);
    }
    (params, result)
}

pub(super) fn described(program: &Program, entry: &EntryPoint) -> ValueEntry {
    let (params, result) = uncurried(program, entry);
    let form = |ty: &Type, is_abstract: bool| {
        if is_abstract { ValueType::Abstract(outside_form(ty).into()) } else { outside_form(ty) }
    };
    ValueEntry {
        name: entry.name.to_string(),
        params: params
            .iter()
            .enumerate()
            .map(|(at, ty)| form(ty, matches!(entry.abstract_params.get(at), Some(Some(_)))))
            .collect(),
        result: form(result, entry.result_is_abstract),
        param_notes: entry.written.params.clone(),
        result_notes: entry.written.result.clone(),
        attributes: entry.written.attributes.clone(),
    }
}

/// For each atom by which a value enters or leaves the program, its place in the packed value.
fn packed_places(form: &ValueType) -> Vec<usize> {
    let leaves = form.leaves();
    let mut columns = leaves.iter().flat_map(|leaf| &leaf.axes).unique().count()..;
    let places = leaves.iter().flat_map(|leaf| {
        leaf.axes.iter().copied().chain(leaf.element.and_then(|_| columns.next()))
    });
    places.collect()
}

fn by_leaves<T: Clone>(form: &ValueType, packed: &[T]) -> Vec<T> {
    packed_places(form).into_iter().map(|place| packed[place].clone()).collect()
}

/// The inverse of `by_leaves`. The leaves of one array all have its size, so the first gives it.
fn from_leaves(form: &ValueType, atoms: &mut impl Iterator<Item = Atom>) -> Vec<Atom> {
    let placed = packed_places(form).into_iter().zip(atoms).unique_by(|(place, _)| *place);
    placed.sorted_by_key(|(place, _)| *place).map(|(_, atom)| atom).collect()
}

fn has_sized_payload(ty: &Type, shape: &Shape) -> bool {
    let mut found = false;
    pair_up(ty, shape, &mut |part, shape| {
        found |= matches!(part, Type::Sum(_)) && !shape.sizes().is_empty();
    });
    found
}

impl<'a> Lowering<'a> {
    pub(super) fn entry(&mut self, entry: &'a EntryPoint) -> ValueEntry {
        let (function, described) =
            (&*self.program.defs[entry.def], described(self.program, entry));
        let (params, result) = uncurried(self.program, entry);
        self.add_entry(&described, function, &params, result);
        described
    }

    fn add_entry(
        &mut self,
        entry: &ValueEntry,
        function: &'a Function,
        params: &[&'a Type],
        result: &'a Type,
    ) {
        (self.site, self.frame) = (function.span, Rc::new(Frame::default()));
        let outlines = params.iter().map(|ty| self.outline_of(ty)).collect_vec();
        let forms = || entry.params.iter().zip(&outlines);
        let types = forms().flat_map(|(form, outline)| by_leaves(form, &packed_types(outline)));
        let body = self.function_body(&types.collect_vec(), |this, atoms| {
            let mut atoms = atoms.iter().copied();
            let args = forms().map(|(form, outline)| {
                this.unpacked(outline, &mut from_leaves(form, &mut atoms).into_iter())
            });
            let args = args.collect();
            let args = this.checked_arguments(function, params, args);
            let whole = this.called(this.closure(function, this.frame.clone()));
            let mut value = this.applied(&whole, args);
            // A hole in place of a function has failed by now, and gives nothing.
            if value.shape().map(&mut |_| ()) != this.outline_of(result) {
                value = Value::zero(&this.filler_shape(result));
            }
            by_leaves(&entry.result, &this.packed(&value))
        });
        let id = self.builder.add_function(&entry.name, body);
        // Making any array may fail.
        self.builder.functions[id].signature.effect = braidc_ir::Effect::MayFail;
        self.builder.entries.push(id);
    }

    /// Binds the arguments and their sizes, and stops the program unless those fit the types.
    fn checked_arguments(
        &mut self,
        function: &'a Function,
        params: &[&'a Type],
        args: Vec<Value<'a>>,
    ) -> Vec<Value<'a>> {
        let shapes = args.iter().map(Value::shape).collect_vec();
        if params.iter().zip(&shapes).any(|(ty, shape)| has_sized_payload(ty, shape)) {
            self.learn_largest_sizes(function, params, &shapes);
        }
        params.iter().zip(&shapes).for_each(|(ty, shape)| self.frame.learn(ty, shape));
        function.params.iter().zip(&args).for_each(|(param, arg)| self.bind(param, arg));
        let checked = |(&ty, arg): (&&'a Type, Value<'a>)| {
            let wanted = self.coerced_shape(ty, &arg.shape());
            let arg = self.with_absent_payloads(ty, arg, &wanted);
            self.check_sizes(&arg.shape(), &wanted, INVALID_SIZES);
            arg
        };
        params.iter().zip(args).map(checked).collect()
    }

    /// A sum that was made outside has sizes of 0 in the payloads that it lacks.
    fn learn_largest_sizes(&mut self, function: &Function, params: &[&Type], shapes: &[Shape]) {
        let mut found = Vec::new();
        for (ty, shape) in params.iter().zip(shapes) {
            pair_up(ty, shape, &mut |part, shape| {
                if let (Type::Array(Size::Var(var), _), Shape::Array(size, _)) = (part, shape) {
                    found.push((*var, *size));
                }
            });
        }
        for &var in &function.size_params {
            let sizes = found.iter().filter(|(other, _)| *other == var).map(|(_, size)| *size);
            if let Some(size) = sizes.reduce(|a, b| self.folded(Prim::Max, &[a, b])) {
                self.frame.bind(var, Binding::Value(Value::size(size)));
            }
        }
    }

    /// Gives the payloads that its sums lack the wanted sizes.
    fn with_absent_payloads(&mut self, ty: &Type, value: Value<'a>, wanted: &Shape) -> Value<'a> {
        if !has_sized_payload(ty, wanted) || value.shape() == *wanted {
            return value;
        }
        let Shape::Record(shapes) = wanted else {
            return self.with_absent_payloads_in_rows(ty, value, wanted.as_array().1);
        };
        let mut parts = value.fields().to_vec();
        match ty {
            Type::Record(fields) => {
                for (part, (_, ty), wanted) in itertools::izip!(&mut parts, fields.iter(), shapes) {
                    *part = self.with_absent_payloads(ty, part.clone(), wanted);
                }
            }
            Type::Sum(cases) => {
                for (case, (label, types)) in cases.iter().enumerate() {
                    let (payload, wanted) = (parts[1 + case].clone(), &shapes[1 + case]);
                    if payload.shape() == *wanted {
                        continue;
                    }
                    let ty = Type::Record(types.iter().map(|ty| (*label, ty.clone())).collect());
                    let is_held =
                        self.folded(Prim::Equal, &[parts[0].atom(), Atom::Int(case as i64)]);
                    parts[1 + case] = self.branch(
                        is_held,
                        |this| this.with_absent_payloads(&ty, payload, wanted),
                        |_| Value::zero(wanted),
                    );
                }
            }
            _ => {}
        }
        Value::Record(parts.into())
    }

    /// It copies the array only if the sizes of its rows are wrong.
    fn with_absent_payloads_in_rows(
        &mut self,
        ty: &Type,
        value: Value<'a>,
        wanted: &Rc<Shape>,
    ) -> Value<'a> {
        let (Type::Array(_, row_type), array) = (ty, value.array()) else {
            unreachable!("its shape is an array's")
        };
        let mut agree = Atom::Bool(true);
        for (found, wanted) in array.row.sizes().into_iter().zip(wanted.sizes()) {
            let is_same = self.folded(Prim::Equal, &[found, wanted]);
            agree = self.folded(Prim::And, &[agree, is_same]);
        }
        let copy = |this: &mut Self| {
            let body = this.loop_body(&[], |this, index, _| {
                let row = this.row(array, index);
                let row = this.with_absent_payloads(row_type, row, wanted);
                this.check_sizes(&row.shape(), wanted, INVALID_SIZES);
                this.flat(&row)
            });
            let buffers = this.collected(array.length, &[], body, wanted);
            this.assembled(&Shape::Array(array.length, wanted.clone()), &mut buffers.into_iter())
        };
        self.branch(agree, |_| value.clone(), copy)
    }

    /// The type's sizes where they are known, and otherwise those that were found.
    pub(super) fn coerced_shape(&mut self, ty: &'a Type, found: &Shape) -> Shape {
        let sizes = self.shape(ty).sizes().into_iter().zip(found.sizes());
        found.with_sizes(&mut sizes.map(|(wanted, found)| wanted.unwrap_or(found)))
    }
}
