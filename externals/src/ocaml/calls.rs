//! The code of a call. Each conversion is IR, with small OCaml functions for its last step.

use braidc_ir::{Atom, Effect, Foreign, Signature, Type};
use itertools::Itertools;

use super::conversion::{Conversion, Direction, Params};
use super::{ForeignType, Plan};
use crate::Binding;
use crate::calls::{Site, Values, foreign};
use crate::source::attributed;

fn in_ocaml(name: String, ocaml: String, signature: Signature) -> Foreign {
    Foreign { name, ocaml, c: String::new(), signature, is_thread_safe: false }
}

/// Evaluates OCaml code in which `a0`, `a1` and so on are the arguments.
fn snippet(values: &mut impl Values, code: &str, args: &[Atom]) -> Atom {
    let signature = Signature {
        params: vec![Type::Any; args.len()],
        results: vec![Type::Any],
        effect: Effect::Effectful,
    };
    let params = (0..args.len()).map(|at| format!("(a{at} : br_any)")).join(" ");
    let function = foreign(values, code, "convert", |name| {
        let code = format!("let {name} {params} = br_box ({code})");
        in_ocaml(name, code, signature)
    });
    let args = args.iter().map(|&arg| values.boxed(arg)).collect_vec();
    values.prim(function, &args)
}

fn ir_type(conversion: &Conversion) -> Type {
    match conversion {
        Conversion::Free(Some("int")) => Type::INT,
        Conversion::Free(Some("float")) => Type::F64,
        Conversion::Free(Some("bool")) => Type::BOOL,
        _ => Type::Any,
    }
}

impl Plan {
    pub fn call(
        &self,
        binding: &Binding,
        values: &mut impl Values,
        args: &[Atom],
        call: &Site,
    ) -> Atom {
        let mut operands = Vec::new();
        for ((_, conversion), &arg) in self.params.iter().zip(args) {
            let converted = call.convert(values, conversion, Direction::Outward, arg);
            operands.push(values.unboxed(converted, &ir_type(conversion)));
        }
        let signature = Signature {
            params: values.builder().types_of(&operands),
            results: vec![ir_type(&self.result)],
            effect: binding.effect(),
        };
        let function = foreign(values, &binding.name, &binding.name, |name| {
            let code = attributed(&self.code(&name), binding.implementation.origin);
            in_ocaml(name, code, signature)
        });
        call.take_blame(values);
        let result = values.prim(function, &operands);
        call.convert(values, &self.result, Direction::Inward, result)
    }

    /// The expression is evaluated once. A wrapper gives it the IR's types.
    fn code(&self, name: &str) -> String {
        let is_boxed = |conversion: &Conversion| ir_type(conversion) == Type::Any;
        let params = self.params.iter().enumerate();
        let declared = params.clone().map(|(at, (_, it))| {
            format!(
                "(a{at} : {})",
                if is_boxed(it) { "br_any".to_owned() } else { it.annotation().to_string() }
            )
        });
        let passed = params.map(|(at, (label, it))| {
            let label = label.as_ref().map_or(String::new(), |label| format!("~{label}:"));
            if is_boxed(it) {
                format!(" {label}(br_cast a{at} : {})", it.annotation())
            } else {
                format!(" {label}a{at}")
            }
        });
        let (declared, passed) =
            (declared.pad_using(1, |_| "()".to_owned()).join(" "), passed.collect::<String>());
        let (boxing, result) =
            (if is_boxed(&self.result) { "br_box " } else { "" }, self.result.annotation());
        // Miking's maps write `int` for a private abbreviation of it.
        let bound = if is_boxed(&self.result) { ":" } else { ":>" };
        let expr = &self.expr;
        format!(
            "let {name}_value = ({expr})\nlet[@inline] {name} {declared} = {boxing}({name}_value{passed} {bound} {result})"
        )
    }
}

impl Site {
    fn convert<V: Values>(
        &self,
        values: &mut V,
        conversion: &Conversion,
        direction: Direction,
        value: Atom,
    ) -> Atom {
        let is_outward = direction == Direction::Outward;
        match conversion {
            Conversion::Free(_) => value,
            Conversion::Unit => values.record(&[]),
            Conversion::String => self.sequence(
                values,
                None,
                direction,
                value,
                ["br_encode (br_fields a0)", "br_decode (br_cast a0)"],
            ),
            Conversion::List(element) => {
                let code =
                    ["Array.to_list (br_fields a0)", "br_of_array (Array.of_list (br_cast a0))"];
                self.sequence(values, Some(element), direction, value, code)
            }
            Conversion::Array(element) => self.sequence(
                values,
                Some(element),
                direction,
                value,
                ["br_to_array (br_fields a0)", "br_of_array (br_cast a0)"],
            ),
            // Outward even a free tuple is rebuilt: ours may be the block of a constructor, with its tag.
            Conversion::Tuple(_) if !is_outward && conversion.cost(direction) == 0 => value,
            Conversion::Tuple(parts) => {
                let parts = self.fields(values, parts.iter(), direction, value);
                values.record(&parts)
            }
            Conversion::Record(name, fields) if is_outward => {
                let parts =
                    self.fields(values, fields.iter().map(|(_, field)| field), direction, value);
                let field = |(at, (own, it)): (usize, &(String, Conversion))| {
                    format!("{own} = (br_cast a{at} : {})", it.annotation())
                };
                snippet(
                    values,
                    &format!(
                        "({{ {} }} : {name})",
                        fields.iter().enumerate().map(field).join("; ")
                    ),
                    &parts,
                )
            }
            Conversion::Record(name, fields) => {
                let field = |(own, it): &(String, Conversion)| {
                    let part = snippet(
                        values,
                        &format!("((br_cast a0 : {name}).{own} : {})", it.annotation()),
                        &[value],
                    );
                    self.convert(values, it, direction, part)
                };
                let parts = fields.iter().map(field).collect_vec();
                values.record(&parts)
            }
            &Conversion::Tensor { of_floats, rank } => {
                self.tensor(values, of_floats, rank, direction, value)
            }
            Conversion::Function(params, result) => {
                self.function(values, params, result, direction, value)
            }
        }
    }

    fn fields<'c, V: Values>(
        &self,
        values: &mut V,
        parts: impl ExactSizeIterator<Item = &'c Conversion>,
        direction: Direction,
        value: Atom,
    ) -> Vec<Atom> {
        let fields = values.fields(value, parts.len());
        parts
            .zip(fields)
            .map(|(part, field)| self.convert(values, part, direction, field))
            .collect()
    }

    /// `code` converts an array of elements outward, and back.
    fn sequence<V: Values>(
        &self,
        values: &mut V,
        element: Option<&Conversion>,
        direction: Direction,
        value: Atom,
        code: [&str; 2],
    ) -> Atom {
        let each = |values: &mut V, sequence: Atom| {
            let Some(element) = element.filter(|element| !matches!(element, Conversion::Free(_)))
            else {
                return sequence;
            };
            let function = values.lambda_with(Effect::Effectful, &[Type::Any], |values, args| {
                let converted = self.convert(values, element, direction, args[0]);
                vec![values.boxed(converted)]
            });
            values.library_call("map", &[function, sequence])
        };
        if direction == Direction::Outward {
            let converted = each(values, value);
            let elements = values.library_call("_toElements", &[converted]);
            return snippet(values, code[0], &[elements]);
        }
        let elements = snippet(values, code[1], &[value]);
        let sequence = values.library_call("_ofElements", &[elements]);
        each(values, sequence)
    }

    fn tensor<V: Values>(
        &self,
        values: &mut V,
        of_floats: bool,
        rank: Option<u8>,
        direction: Direction,
        value: Atom,
    ) -> Atom {
        if direction == Direction::Outward {
            let parts = self.tensor_parts(values, value, of_floats, rank);
            let fixed =
                rank.map_or(String::new(), |rank| format!("Bigarray.array{rank}_of_genarray @@ "));
            return snippet(
                values,
                &format!("{fixed}br_view (br_cast a0) (br_int a1) (br_to_array (br_fields a2))"),
                &parts,
            );
        }
        let general =
            rank.map_or(String::new(), |rank| format!("Bigarray.genarray_of_array{rank}"));
        let whole =
            format!("{general} (br_cast a0 : {})", ForeignType::Bigarray { of_floats, rank });
        let storage = snippet(values, &format!("br_storage ({whole})"), &[value]);
        let dimensions =
            snippet(values, &format!("br_of_array (Bigarray.Genarray.dims ({whole}))"), &[value]);
        values.library_call("_ofBigarray", &[Atom::Bool(of_floats), storage, dimensions])
    }

    fn function<V: Values>(
        &self,
        values: &mut V,
        params: &Params,
        result: &Conversion,
        direction: Direction,
        value: Atom,
    ) -> Atom {
        values.lambda_with(Effect::Effectful, &vec![Type::Any; params.len()], |values, args| {
            let converted = params
                .iter()
                .zip(args)
                .map(|((_, it), &arg)| self.convert(values, it, direction.opposite(), arg))
                .collect_vec();
            self.take_blame(values);
            let given = values.apply_boxed(value, &converted);
            // A callback may have called other externals.
            self.take_blame(values);
            let given = self.convert(values, result, direction, given);
            vec![values.boxed(given)]
        })
    }
}
