//! The tables of types and entry points that drive the runtime of a server or a library.

use braidc_ir::interface::{Catalogue, Form, Leaf, ListedEntry, TypeNumber};
use itertools::Itertools;

use crate::syntax::string_literal;

pub(super) fn type_address(ty: TypeNumber) -> String {
    format!("&br_program_types[{ty}]")
}

/// `runners` names a function for each entry point.
pub(super) fn tables(catalogue: &Catalogue, runners: &[String]) -> String {
    let mut table = Table { catalogue, unnamed: Vec::new() };
    let named = (0..catalogue.types.len()).map(|ty| table.named(ty)).join("");
    let entries = catalogue.entries.iter().zip(runners);
    let entries = entries.map(|(entry, runner)| table.entry(entry, runner)).join("");
    format!(
        "BR_DATA const br_type br_program_types[{}] = {{
{named}{}    {{0}},
}};

BR_DATA const br_typed_entry br_program_entries[] = {{
{entries}    {{0}},
}};",
        catalogue.types.len() + table.unnamed.len() + 1,
        table.unnamed.concat()
    )
}

struct Table<'a> {
    catalogue: &'a Catalogue<'a>,
    /// The rows of payloads and of entry points' parameters, which follow the others.
    unnamed: Vec<String>,
}

impl Table<'_> {
    fn named(&mut self, ty: TypeNumber) -> String {
        let listed = &self.catalogue.types[ty];
        let (kind, details) = match &listed.form {
            Form::Scalar(_) => ("PRIMITIVE", String::new()),
            Form::Array { rank, element, columns } => {
                let element = type_address(*element);
                ("ARRAY", format!(", .rank = {rank}, .element = {element}{}", parts(columns)))
            }
            Form::Record { is_tuple, fields } => {
                (if *is_tuple { "TUPLE" } else { "RECORD" }, parts(fields))
            }
            Form::Sum(variants) => {
                let variants = variants.iter().map(|(label, it)| (label.clone(), self.unnamed(it)));
                ("SUM", parts(&variants.collect_vec()))
            }
        };
        let details = format!(", .structure = {}{details}", listed.structure);
        row(kind, &string_literal(&listed.name), listed.leaves.iter(), &details)
    }

    fn unnamed(&mut self, types: &[TypeNumber]) -> TypeNumber {
        let details = parts(&types.iter().map(|&ty| (String::new(), ty)).collect_vec());
        let leaves = types.iter().flat_map(|&ty| &self.catalogue.types[ty].leaves);
        self.unnamed.push(row("RECORD", "NULL", leaves, &details));
        self.catalogue.types.len() + self.unnamed.len() - 1
    }

    fn entry(&mut self, entry: &ListedEntry, runner: &str) -> String {
        let (params, notes): (Vec<_>, Vec<_>) = entry.params.iter().cloned().unzip();
        let notes = notes.iter().chain([&entry.source.result_notes]);
        let marks: String = notes.map(|it| if it.is_unique { '*' } else { ' ' }).collect();
        let attributes = entry.source.attributes.iter().map(|it| format!("{it}\n")).join("");
        let [name, marks, attributes] =
            [&entry.source.name, &marks, &attributes].map(|text| string_literal(text));
        let [params, result] = [self.unnamed(&params), entry.result].map(type_address);
        format!("    {{{name}, {params}, {result}, {runner}, {marks}, {attributes}}},\n")
    }
}

fn row<'a>(kind: &str, name: &str, leaves: impl Iterator<Item = &'a Leaf>, rest: &str) -> String {
    let leaves = leaves.map(Leaf::descriptor).collect_vec();
    let descriptors = string_literal(&leaves.join(" "));
    format!("    {{BR_{kind}_TYPE, {name}, {descriptors}, {}{rest}}},\n", leaves.len())
}

fn parts(parts: &[(String, TypeNumber)]) -> String {
    if parts.is_empty() {
        return String::new();
    }
    let part =
        |(label, ty): &(String, _)| format!("{{{}, {}}}", string_literal(label), type_address(*ty));
    format!(
        ", .part_count = {},\n     .parts = (const br_part[]){{{}}}",
        parts.len(),
        parts.iter().map(part).format(", ")
    )
}
