//! The `main` of a program whose entry points read and write typed values.

use braidc_ir::Type;
use braidc_ir::interface::{ValueEntry, ValueType};
use itertools::Itertools;

use crate::Emitter;
use crate::syntax::string_literal;
use crate::types::declare;

impl Emitter<'_> {
    pub(crate) fn value_main(&self, entries: &[ValueEntry]) -> String {
        let (mut functions, mut items, mut rows) =
            (self.unit.entries.iter(), Vec::new(), String::new());
        for entry in entries {
            let function = entry.can_run().then(|| functions.next()).flatten();
            let runner = function.map_or("NULL".to_owned(), |&function| {
                let name = format!("run_{}", self.function_name(function));
                items.push(self.runner(&name, function, entry));
                name
            });
            rows += &format!(
                "    {{{}, {runner}}},\n",
                entry.descriptors().map(|text| string_literal(&text)).join(", ")
            );
        }
        let set_threads = if self.options.threads { "BR_SET_THREAD_COUNT" } else { "NULL" };
        items.push(format!(
            "int main(int argc, char **argv) {{
  static const br_entry entries[] = {{
{rows}    {{NULL, NULL, NULL, NULL}},
  }};
  return br_run_entries(argc, argv, entries, {set_threads});
}}"
        ));
        items.join("\n\n")
    }

    fn element_type(&self, ty: ValueType) -> String {
        self.c_type(&Type::Scalar(ty.element.in_memory()))
    }

    fn runner(&self, name: &str, function: usize, entry: &ValueEntry) -> String {
        let mut args = Vec::new();
        for (at, &ty) in entry.params.iter().flatten().enumerate() {
            args.extend((0..ty.rank).map(|axis| format!("in[{at}].shape[{axis}]")));
            args.push(match ty.rank {
                0 => format!("*({} *)in[{at}].data", self.element_type(ty)),
                _ => format!(
                    "({}){{in[{at}].owner->length, in[{at}].data, in[{at}].owner}}",
                    self.c_type(&ty.element.array())
                ),
            });
        }
        let types = &self.unit.functions[function].results;
        let target = if types.is_empty() {
            String::new()
        } else {
            declare(&self.result_type(types), "result = ")
        };
        let mut lines =
            vec![format!("{target}{}({})", self.function_name(function), args.join(", "))];
        let mut parts = (0..types.len())
            .map(|at| if types.len() == 1 { "result".to_owned() } else { format!("result.r{at}") });
        for (at, &ty) in entry.results.iter().flatten().enumerate() {
            lines.extend(
                parts
                    .by_ref()
                    .take(ty.rank)
                    .enumerate()
                    .map(|(axis, size)| format!("out[{at}].shape[{axis}] = {size}")),
            );
            lines.extend(parts.next().map(|part| match ty.rank {
                0 => format!("*({} *)out[{at}].data = {part}", self.element_type(ty)),
                _ => format!("out[{at}].data = {part}.data, out[{at}].owner = {part}.owner"),
            }));
        }
        let lines = lines.iter().map(|line| format!("  {line};\n")).join("");
        format!("static void {name}(const br_value *in, br_value *out) {{\n{lines}}}")
    }
}
