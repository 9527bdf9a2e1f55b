//! The ways into a program whose entry points take and give typed values.

pub(crate) mod library;
pub(crate) mod server;
mod tables;

use braidc_ir::Type;
use braidc_ir::interface::{Access, Catalogue, Primitive, ValueEntry, ValueType};
use itertools::Itertools;

use crate::Emitter;
use crate::syntax::string_literal;
use crate::types::declare;

/// Each leaf's element and rank.
type Leaves = Vec<(Option<Primitive>, usize)>;

fn leaves_of(ty: &ValueType) -> Leaves {
    ty.leaves().iter().map(|leaf| (leaf.element, leaf.rank())).collect()
}

impl Emitter<'_> {
    /// `head` is what comes before the parameters of the function.
    pub(crate) fn value_main(&self, entries: &[ValueEntry], head: &str) -> String {
        let callers = match self.options.access {
            Access::Executable => return self.command_line_main(entries, head),
            Access::Server => server::main(head, self.thread_setter()),
            Access::Library(library) => library.definitions(),
        };
        let functions = entries.iter().zip(&self.unit.entries);
        let runners =
            functions.map(|(entry, &it)| self.runner(it, entry, leaves_of(&entry.result)));
        let names = self.unit.entries.iter().map(|&it| self.runner_name(it)).collect_vec();
        runners.chain([tables::tables(&Catalogue::of(entries), &names), callers]).join("\n\n")
    }

    fn command_line_main(&self, entries: &[ValueEntry], head: &str) -> String {
        let (mut functions, mut items, mut rows) =
            (self.unit.entries.iter(), Vec::new(), String::new());
        for entry in entries {
            let function = entry.can_run().then(|| functions.next()).flatten();
            let runner = function.map_or("NULL".to_owned(), |&function| {
                // An empty tuple is not printed.
                let mut results = leaves_of(&entry.result);
                results.retain(|(element, _)| element.is_some());
                items.push(self.runner(function, entry, results));
                self.runner_name(function)
            });
            rows += &format!(
                "    {{{}, {runner}}},\n",
                entry.descriptors().map(|text| string_literal(&text)).join(", ")
            );
        }
        items.push(format!(
            "{head}(int argc, char **argv) {{
  static const br_entry entries[] = {{
{rows}    {{NULL, NULL, NULL, NULL}},
  }};
  return br_run_entries(argc, argv, entries, {});
}}",
            self.thread_setter()
        ));
        items.join("\n\n")
    }

    fn thread_setter(&self) -> &'static str {
        if self.options.threads { "BR_SET_THREAD_COUNT" } else { "NULL" }
    }

    fn element_type(&self, element: Primitive) -> String {
        self.c_type(&Type::Scalar(element.in_memory()))
    }

    fn runner_name(&self, function: usize) -> String {
        format!("run_{}", self.function_name(function))
    }

    fn runner(&self, function: usize, entry: &ValueEntry, results: Leaves) -> String {
        let mut args = Vec::new();
        for (at, (element, rank)) in entry.params.iter().flat_map(leaves_of).enumerate() {
            args.extend((0..rank).map(|axis| format!("in[{at}].shape[{axis}]")));
            args.extend(element.map(|element| match rank {
                0 => format!("*({} *)in[{at}].data", self.element_type(element)),
                _ => format!(
                    "({}){{br_product(in[{at}].shape, {rank}), in[{at}].data, in[{at}].owner}}",
                    self.c_type(&element.array())
                ),
            }));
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
        for (at, (element, rank)) in results.into_iter().enumerate() {
            lines.extend(
                parts
                    .by_ref()
                    .take(rank)
                    .enumerate()
                    .map(|(axis, size)| format!("out[{at}].shape[{axis}] = {size}")),
            );
            let Some(element) = element else { continue };
            lines.extend(parts.next().map(|part| match rank {
                0 => format!("*({} *)out[{at}].data = {part}", self.element_type(element)),
                _ => format!("out[{at}].data = {part}.data, out[{at}].owner = {part}.owner"),
            }));
        }
        let lines = lines.iter().map(|line| format!("  {line};\n")).join("");
        let name = self.runner_name(function);
        format!("static void {name}(const br_value *in, br_value *out) {{\n{lines}}}")
    }
}
