//! Programs whose `Int` has all 64 bits, and so is an `int64`. Objects, foreign functions and the
//! runtime still hold and take an `int`. An `F32` is a `float` that is rounded after each operation.

use braidc_ir::interface::{Leaf, Primitive, ValueEntry, ValueType};
use braidc_ir::{Atom, FunctionId, Math, Memory, Prim, Runtime, Scalar, Type};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::expr::Code;
use crate::{Emitter, MOST_PARAMS, string_literal};

fn column(element: Primitive) -> &'static str {
    match element.ty() {
        Type::BOOL => "bools",
        _ if element.name() == "f16" => "halves",
        Type::INT => "ints",
        _ => "floats",
    }
}

impl<'a> Emitter<'a> {
    /// As an `int`, which is what counts and indexes.
    pub(crate) fn native(&self, number: Atom) -> Code<'a> {
        match number {
            _ if !self.is_wide => self.atom(number),
            Atom::Int(known) if i32::try_from(known).is_ok() => self.plain(known.to_string()),
            _ => self.apply("Int64.to_int", vec![self.atom(number)]),
        }
    }

    /// As objects, foreign functions and the runtime take them.
    pub(crate) fn natives(&self, args: &[Atom]) -> Vec<Code<'a>> {
        let native = |&arg: &Atom| match self.program.type_of(arg) {
            Type::INT => self.native(arg),
            Type::Function(signature) => self.taking_natives(self.atom(arg), &signature.params),
            _ => self.atom(arg),
        };
        args.iter().map(native).collect()
    }

    /// The function, with an `int` for each `Int` among its parameters.
    pub(crate) fn taking_natives(&self, function: Code<'a>, params: &[Type]) -> Code<'a> {
        if !self.is_wide || !params.contains(&Type::INT) {
            return function;
        }
        let names = (0..params.len()).map(|at| format!("arg{at}"));
        let args = names.clone().zip(params).map(|(name, ty)| match *ty {
            Type::INT => format!(" (Int64.of_int {name})"),
            _ => format!(" {name}"),
        });
        let head = self.docs.text(format!("fun {} -> ", names.format(" ")));
        Code::atomic(head.append(function.argument()).append(args.collect::<String>()).parens())
    }

    /// The result of a primitive, from the code that would give it if `Int` were an `int`.
    pub(crate) fn widened(&self, prim: Prim, code: Code<'a>, result: Option<&Type>) -> Code<'a> {
        let is_native = matches!(prim, Prim::Object(_) | Prim::Foreign(_) | Prim::Runtime(_));
        match result.filter(|_| self.is_wide && is_native) {
            Some(&Type::INT) => self.apply("Int64.of_int", vec![code]),
            Some(ty) if ty.element() == Some(&Type::INT) => {
                self.apply("Array.map Int64.of_int", vec![code])
            }
            _ => code,
        }
    }

    /// The primitives that such a program spells otherwise.
    pub(crate) fn wide_prim(
        &self,
        prim: Prim,
        args: &[Atom],
        result: Option<&Type>,
    ) -> Option<Code<'a>> {
        let call = |function: &str| self.apply(function, self.atoms(args));
        let after = |function: &str, code: Code<'a>| self.apply(function, vec![code]);
        let shift =
            |function: &str| self.apply(function, vec![self.atom(args[0]), self.native(args[1])]);
        let operand = args.first().and_then(|&first| self.program.type_of(first).scalar());
        Some(match (prim, operand) {
            (Prim::Length, _) => after("Int64.of_int", call("Array.length")),
            (Prim::Slice, _) => call("br_slice"),
            (Prim::Memory(Memory::Own), _) => self.atom(args[0]),
            (Prim::Paste, _) => call("br_paste"),
            (Prim::With, _) => call(match self.program.type_of(args[2]) {
                Type::F32 | Type::F64 => "br_with_float",
                _ => "br_with",
            }),
            (Prim::Runtime(Runtime::WriteInt), _) => call("br_write_wide"),
            (Prim::Runtime(Runtime::RecordInt), _) => call("br_record_wide"),
            (Prim::Memory(Memory::Allocate), _) if *result?.element()? == Type::Any => return None,
            (Prim::Blank | Prim::Memory(Memory::Allocate), _) => self.apply(
                "br_wide_array",
                vec![self.atom(args[0]), self.placeholder(result?.element()?)],
            ),
            (Prim::Routine(routine), _) => call(&format!("br_{}", routine.name())),
            (Prim::ShiftRight, Some(Scalar::Int)) => shift("Int64.shift_right"),
            (Prim::ShiftRight, _) => shift("Int64.shift_right_logical"),
            (Prim::ShiftLeft, _) => shift("Int64.shift_left"),
            (Prim::Wrapping(op, width), _) if width.0 < 64 => {
                let spare = self.plain((64 - width.0).to_string());
                self.apply("br_wrapped", vec![spare, call(&format!("Int64.{}", op.name()))])
            }
            (Prim::Arith(op) | Prim::Wrapping(op, _), Some(Scalar::Int)) => {
                call(&format!("Int64.{}", op.name()))
            }
            (Prim::Div, Some(Scalar::Int)) => call("Int64.div"),
            (Prim::Neg, Some(Scalar::Int)) => call("Int64.neg"),
            (Prim::Abs, Some(Scalar::Int)) => call("Int64.abs"),
            (Prim::Min, Some(Scalar::Int)) => call("br_min_wide"),
            (Prim::Max, Some(Scalar::Int)) => call("br_max_wide"),
            (Prim::InBounds, _) => call("br_in_wide_bounds"),
            (Prim::BitLength, _) => call("br_wide_bit_length"),
            (Prim::Convert(Scalar::F32), Some(Scalar::Int)) => call("br_single_of_int"),
            (Prim::Convert(Scalar::F32), _) => call("br_single"),
            (Prim::Convert(Scalar::F64), Some(Scalar::Int)) => call("Int64.to_float"),
            (Prim::Convert(Scalar::Int), Some(Scalar::F64)) => call("Int64.of_float"),
            (Prim::Convert(_), _) => self.atom(args[0]),
            (Prim::Arith(_) | Prim::Div | Prim::Math(Math::Sqrt), Some(Scalar::F32)) => {
                after("br_single", self.operation(prim, args))
            }
            _ => return None,
        })
    }

    pub(crate) fn value_main(&self, entries: &[ValueEntry]) -> String {
        let mut functions = self.program.entries.iter();
        let row = |entry: &ValueEntry| {
            let function = entry.can_run().then(|| functions.next()).flatten();
            let printed = entry.result.leaves().into_iter().filter(|leaf| leaf.element.is_some());
            let runner =
                function.map_or("Fun.id".to_owned(), |&it| self.runner(it, entry, printed));
            format!(
                "\n      ({}, {runner});",
                entry.descriptors().map(|text| string_literal(&text)).join(", ")
            )
        };
        format!("let () =\n  br_run_entries\n    [{}\n    ]", entries.iter().map(row).join(""))
    }

    pub(crate) fn server_main(&self, entries: &[ValueEntry]) -> String {
        let rows = self.runners(entries).iter().map(|it| format!("\n      ({it});")).join("");
        format!("let () =\n  br_serve\n    [|{rows}\n    |]")
    }

    pub(crate) fn runners(&self, entries: &[ValueEntry]) -> Vec<String> {
        let all = entries.iter().zip(&self.program.entries);
        all.map(|(entry, &function)| self.runner(function, entry, entry.result.leaves())).collect()
    }

    fn runner(
        &self,
        function: FunctionId,
        entry: &ValueEntry,
        results: impl IntoIterator<Item = Leaf>,
    ) -> String {
        let mut args = Vec::new();
        for (at, leaf) in entry.params.iter().flat_map(ValueType::leaves).enumerate() {
            args.extend(
                (0..leaf.rank()).map(|axis| format!("(Int64.of_int args.({at}).shape.({axis}))")),
            );
            let only = if leaf.rank() == 0 { ".(0)" } else { "" };
            args.extend(leaf.element.map(|it| format!("(br_{}_in args.({at})){only}", column(it))));
        }
        if args.len() > MOST_PARAMS {
            let rest = args.split_off(MOST_PARAMS - 1);
            args.push(format!("({})", rest.join(", ")));
        }
        let (mut names, mut values) = (Vec::new(), Vec::new());
        for (at, leaf) in results.into_iter().enumerate() {
            let rank = leaf.rank();
            let sizes = (0..rank).map(|axis| format!("size_{at}_{axis}")).collect_vec();
            let Some(element) = leaf.element else {
                let shape: String = sizes.iter().map(|size| format!("{size}; ")).collect();
                values.push(format!("br_bools_out [| {shape}0L |] [||]"));
                names.extend(sizes);
                continue;
            };
            let elements =
                if rank == 0 { format!("[| result_{at} |]") } else { format!("result_{at}") };
            values.push(format!(
                "br_{}_out [| {} |] {elements}",
                column(element),
                sizes.join("; ")
            ));
            names.extend(sizes.into_iter().chain([format!("result_{at}")]));
        }
        format!(
            "fun args ->\n        let ({}) =\n          {} {}\n        in\n        [| {} |]",
            names.join(", "),
            self.function_name(function),
            args.into_iter().pad_using(1, |_| "()".to_owned()).join(" "),
            values.join("; "),
        )
    }
}
