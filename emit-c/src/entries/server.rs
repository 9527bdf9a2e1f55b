//! The `main` of a server.

use braidc_ir::interface::{Catalogue, ValueEntry};
use itertools::Itertools;

use super::tables::tables;

/// `head` is what comes before the parameters of the function.
pub(super) fn main(head: &str, set_threads: &str) -> String {
    format!(
        "{head}(int argc, char **argv) {{
  return br_serve(argc, argv, br_program_types, br_program_entries, {set_threads});
}}"
    )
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

{}

value serve_from_ocaml(value words) {{
  return br_main_for_ocaml(run_main, words);
}}",
        runners.collect::<String>(),
        tables(&Catalogue::of(entries), &names),
        main("static int run_main", "NULL")
    )
}
