//! The `main` of a server, and the tables of types and entry points that drive its runtime.

use std::collections::HashMap;

use braidc_ir::interface::{Primitive, ValueEntry, ValueType};
use itertools::Itertools;

use super::leaves_of;
use crate::Emitter;
use crate::syntax::string_literal;

impl Emitter<'_> {
    pub(super) fn server_main(&self, entries: &[ValueEntry], head: &str) -> String {
        let (mut runners, mut names) = (String::new(), Vec::new());
        for (entry, &function) in entries.iter().zip(&self.unit.entries) {
            runners += &(self.runner(function, entry, leaves_of(&entry.result)) + "\n\n");
            names.push(self.runner_name(function));
        }
        runners + &tables_and_main(entries, &names, head, self.thread_setter())
    }
}

/// For entry points that are written in OCaml.
pub(crate) fn server_for_ocaml(entries: &[ValueEntry]) -> String {
    let names = (0..entries.len()).map(|number| format!("run_{number}")).collect_vec();
    let runners = names.iter().enumerate().map(|(number, name)| {
        format!(
            "static void {name}(const br_value *in, br_value *out) {{
  br_call_ocaml(&br_server.entries[{number}], {number}, in, out);
}}\n\n"
        )
    });
    format!(
        "{}{}

value serve_from_ocaml(value words) {{
  return br_main_for_ocaml(run_main, words);
}}",
        runners.collect::<String>(),
        tables_and_main(entries, &names, "static int run_main", "NULL")
    )
}

fn tables_and_main(
    entries: &[ValueEntry],
    runners: &[String],
    head: &str,
    set_threads: &str,
) -> String {
    let (mut table, mut rows) = (Table::default(), String::new());
    for primitive in Primitive::ALL {
        table.address(&ValueType::Scalar(primitive));
    }
    for (entry, runner) in entries.iter().zip(runners) {
        let (params, result) = (table.unnamed_record(&entry.params), table.address(&entry.result));
        rows +=
            &format!("    {{{}, {params}, {result}, {runner}}},\n", string_literal(&entry.name));
    }
    format!(
        "static const br_server_type br_program_types[{}] = {{
{}    {{0}},
}};

{head}(int argc, char **argv) {{
  static const br_server_entry entries[] = {{
{rows}    {{0}},
  }};
  return br_serve(argc, argv, br_program_types, entries, {set_threads});
}}",
        table.rows.len() + 1,
        table.rows.concat()
    )
}

/// The initialisers of `br_server_type`s.
#[derive(Default)]
struct Table {
    rows: Vec<String>,
    named: HashMap<ValueType, String>,
    unnamed: HashMap<Vec<ValueType>, String>,
}

impl Table {
    /// Adds the type and all that can be taken out of it.
    fn address(&mut self, ty: &ValueType) -> String {
        if let Some(address) = self.named.get(ty) {
            return address.clone();
        }
        let (kind, details) = match ty {
            ValueType::Abstract(inside) => return self.address(inside),
            ValueType::Scalar(_) => ("PRIMITIVE", String::new()),
            ValueType::Array(_) => ("ARRAY", self.array_details(ty)),
            ValueType::Record { fields, .. } => {
                let is_tuple = ty.tuple_parts().is_some_and(|parts| parts.len() != 1);
                let kind = if is_tuple { "TUPLE" } else { "RECORD" };
                (kind, parts(fields.iter().map(|(label, field)| (&**label, self.address(field)))))
            }
            ValueType::Sum { variants, .. } => {
                let variants = variants.iter();
                ("SUM", parts(variants.map(|(label, it)| (&**label, self.unnamed_record(it)))))
            }
        };
        let address = self.add(kind, &string_literal(&ty.name()), [ty], &details);
        self.named.insert(ty.clone(), address.clone());
        address
    }

    fn array_details(&mut self, ty: &ValueType) -> String {
        let (mut element, mut rank) = (ty, 0);
        while let ValueType::Array(row) = element {
            (element, rank) = (row, rank + 1);
        }
        let details = format!(", .rank = {rank}, .element = {}", self.address(element));
        let ValueType::Record { fields, .. } = element else { return details };
        let column = |field: &ValueType| {
            (0..rank).fold(field.clone(), |row, _| ValueType::Array(row.into()))
        };
        details + &parts(fields.iter().map(|(label, it)| (&**label, self.address(&column(it)))))
    }

    /// For a payload, or for an entry point's parameters.
    fn unnamed_record(&mut self, types: &[ValueType]) -> String {
        if let Some(address) = self.unnamed.get(types) {
            return address.clone();
        }
        let details = parts(types.iter().map(|ty| ("", self.address(ty))));
        let address = self.add("RECORD", "NULL", types, &details);
        self.unnamed.insert(types.to_vec(), address.clone());
        address
    }

    fn add<'t>(
        &mut self,
        kind: &str,
        name: &str,
        contents: impl IntoIterator<Item = &'t ValueType>,
        details: &str,
    ) -> String {
        let leaves = contents.into_iter().flat_map(ValueType::leaves).collect_vec();
        let descriptors = string_literal(&leaves.iter().map(|leaf| leaf.descriptor()).join(" "));
        let count = leaves.len();
        self.rows
            .push(format!("    {{BR_{kind}_TYPE, {name}, {descriptors}, {count}{details}}},\n"));
        format!("&br_program_types[{}]", self.rows.len() - 1)
    }
}

/// Each is a label and the address of a type.
fn parts<'t>(parts: impl Iterator<Item = (&'t str, String)>) -> String {
    let parts =
        parts.map(|(label, ty)| format!("{{{}, {ty}}}", string_literal(label))).collect_vec();
    if parts.is_empty() {
        return String::new();
    }
    format!(
        ", .part_count = {},\n     .parts = (const br_server_part[]){{{}}}",
        parts.len(),
        parts.join(", ")
    )
}
