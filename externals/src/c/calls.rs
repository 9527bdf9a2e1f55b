//! The IR around a call of a stub, which takes and gives only ints, floats and words.

use braidc_ir::{Atom, Effect, Foreign, Prim, Scalar, Type};
use itertools::Itertools;

use super::crossing::{Crossing, Signature};
use super::{Plan, stub};
use crate::calls::{Site, Values, foreign};
use crate::source::attributed_c;
use crate::{Binding, Target};

impl Crossing {
    /// What a stub takes for it.
    pub(super) fn ir_types(&self) -> Vec<Type> {
        match self {
            Crossing::Unit => vec![],
            Crossing::Int(_) | Crossing::Bool(_) => vec![Type::INT],
            Crossing::Int64 => vec![Type::U64],
            Crossing::Float(_) => vec![Type::F64],
            Crossing::Tensor { .. } => vec![Type::Any, Type::INT],
            _ => vec![Type::Any],
        }
    }
}

impl Signature {
    pub(super) fn ir_result(&self) -> Type {
        match self.results.as_slice() {
            [only] => only.ir_types().pop().unwrap_or(Type::INT),
            _ => Type::Any,
        }
    }
}

impl Plan {
    pub fn call(
        &self,
        binding: &Binding,
        values: &mut impl Values,
        args: &[Atom],
        site: &Site,
    ) -> Atom {
        let Signature { params, results } = &self.signature;
        let mut operands = params
            .iter()
            .zip(args)
            .flat_map(|(param, &arg)| outward(values, param, arg, site))
            .collect_vec();
        // OCaml has no functions of nothing.
        operands.extend(operands.is_empty().then_some(Atom::Int(0)));
        let types = values.builder().types_of(&operands);
        // Overloads share a name.
        let function =
            foreign(values, &format!("{} {self}", binding.name), &binding.name, |name| {
                self.foreign(binding, name, types, site)
            });
        site.take_blame(values);
        let result = values.prim(function, &operands);
        if let [only] = results.as_slice() {
            return inward(values, only, result);
        }
        let parts = values.fields(result, results.len());
        let parts = results
            .iter()
            .zip(parts)
            .map(|(crossing, part)| inward(values, crossing, part))
            .collect_vec();
        values.record(&parts)
    }

    fn foreign(&self, binding: &Binding, name: String, params: Vec<Type>, site: &Site) -> Foreign {
        let signature = braidc_ir::Signature {
            params,
            results: vec![self.signature.ir_result()],
            effect: binding.effect(),
        };
        let name = format!("stub_{name}");
        let mut c = stub::code(&name, self);
        if site.is_in_program() {
            c = attributed_c(&c, binding.implementation.origin);
        }
        let spelled = |ty: &Type| match *ty {
            Type::INT => "(int[@untagged])",
            Type::U64 => "(int64[@unboxed])",
            Type::F64 => "(float[@unboxed])",
            _ => "br_any",
        };
        let types = || signature.params.iter().chain(&signature.results);
        let is_plain =
            binding.is_pure && self.function.ty.is_none() && types().all(|ty| *ty != Type::Any);
        let ocaml = match self.target {
            Target::C => String::new(),
            Target::Ocaml => {
                let hint = if is_plain { " [@@noalloc]" } else { "" };
                let declaration = format!(
                    "external {name} : {} = \"native_only\" \"{name}\"{hint}",
                    types().map(spelled).format(" -> ")
                );
                let args = (0..signature.params.len()).map(|at| format!("a{at}")).join(" ");
                // OCaml and C each have a buffer for stdout.
                let flushing =
                    format!("\nlet {name} {args} = br_writing flush stdout; {name} {args}");
                declaration + if self.may_print { &flushing } else { "" }
            }
        };
        Foreign {
            name,
            ocaml,
            c,
            signature,
            is_thread_safe: binding.is_pure || self.function.is_thread_safe,
        }
    }
}

fn outward<V: Values>(values: &mut V, crossing: &Crossing, value: Atom, site: &Site) -> Vec<Atom> {
    let parts = match crossing {
        Crossing::Bool(_) => {
            let truth = values.unboxed(value, &Type::BOOL);
            vec![values.prim(Prim::Select, &[truth, Atom::Int(1), Atom::Int(0)])]
        }
        Crossing::Int64 => vec![values.convert(value, Scalar::U64)],
        Crossing::Text(_) => vec![values.library_call("_toElements", &[value])],
        &Crossing::Tensor { of_floats, .. } => site.tensor_parts(values, value, of_floats, None),
        Crossing::Callback(signature) => vec![values.lambda_with(
            Effect::Effectful,
            &vec![Type::Any; signature.params.len()],
            |values, args| {
                let args = signature
                    .params
                    .iter()
                    .zip(args)
                    .map(|(param, &arg)| inward(values, param, arg))
                    .collect_vec();
                let given = values.apply_boxed(value, &args);
                // The callback may have called other externals.
                site.take_blame(values);
                vec![given]
            },
        )],
        _ => vec![value],
    };
    parts.into_iter().zip(crossing.ir_types()).map(|(part, ty)| values.unboxed(part, &ty)).collect()
}

fn inward(values: &mut impl Values, crossing: &Crossing, value: Atom) -> Atom {
    match crossing {
        // Of a function that does not return, it stands for any type.
        Crossing::Unit => values.placeholder(Type::Any),
        Crossing::Bool(_) => {
            let number = values.unboxed(value, &Type::INT);
            values.prim(Prim::Equal, &[number, Atom::Int(1)])
        }
        Crossing::Int64 => values.convert(value, Scalar::Int),
        Crossing::Text(_) => values.library_call("_ofElements", &[value]),
        &Crossing::Tensor { of_floats, .. } => {
            let parts = values.fields(value, 2);
            let dimensions = values.typed_prim(Prim::Array, &parts[1..], Type::array(Type::Any));
            values.library_call("_ofBigarray", &[Atom::Bool(of_floats), parts[0], dimensions])
        }
        _ => value,
    }
}
