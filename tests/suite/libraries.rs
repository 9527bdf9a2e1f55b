//! Libraries and servers, through real clients: C, OCaml, Python and a browser.

use crate::support::{Folder, ROOT, Run, SANITIZERS};

/// With the files of `tests/clients`.
fn clients() -> Folder {
    let folder = Folder::new();
    folder.shell(&format!("cp '{ROOT}'/tests/clients/* .")).success();
    folder
}

/// `test.sh` makes it.
fn python() -> String {
    format!("{ROOT}/target/python/bin/python")
}

const TWO_LIBRARIES: &str = "$BRAIDC build --library $THREADS shapes.fut -o lib/shapes
    $BRAIDC build --library $THREADS --prefix model model.hk -o lib/model";

#[test]
fn c_calls_two_libraries_from_two_threads() {
    let script = format!(
        "mkdir lib; THREADS=-j; {TWO_LIBRARIES}
        cc -std=c99 -Wall -Werror -fopenmp {SANITIZERS} -Ilib client.c lib/*.c -lm; ./a.out 20
        clang -x c++ -fsyntax-only -Wall -Werror -Wno-pragma-once-outside-header lib/*.h"
    );
    assert_eq!(clients().shell(&script).success(), "done\n");
}

#[test]
fn calls_and_failures_do_not_grow_a_library() {
    let script = format!(
        "mkdir lib; {TWO_LIBRARIES}
        clang -Wall -Werror -O1 -Ilib client.c lib/*.c -lm -pthread
        for rounds in 100 10000; do env time -f %M ./a.out $rounds 2>&1 >/dev/null; done"
    );
    let output = clients().shell(&script).success();
    let kilobytes: Vec<u32> = output.lines().map(|line| line.parse().unwrap()).collect();
    assert!(kilobytes[1] < kilobytes[0] + 9000, "{kilobytes:?}");
}

#[test]
fn dune_builds_a_program_on_two_libraries() {
    let script = "mkdir shapes model
        $BRAIDC build --library --target ocaml shapes.fut -o shapes/shapes
        $BRAIDC build --library --target ocaml model.hk -o model/model
        echo '(lang dune 2.0)' > dune-project
        echo '(executable (name client) (libraries shapes model))' > dune
        dune exec --root . ./client.exe";
    assert_eq!(clients().shell(script).success(), "done\n");
}

#[test]
fn futharks_python_clients_drive_servers_and_libraries() {
    let script = format!(
        "for file in shapes.fut model.hk; do
          $BRAIDC build --server $file; $BRAIDC build --library $file
        done
        CFLAGS=-O1 '{}' from_numpy.py | tail -1",
        python()
    );
    assert_eq!(clients().shell(&script).success(), "done\n");
}

#[test]
fn the_heat_example_runs_in_a_browser() {
    let script = format!("timeout 300 '{}' browser.py '{ROOT}/examples/heat/server.py'", python());
    assert!(clients().shell(&script).success().contains("ms a frame"));
}

#[test]
fn the_manifest_describes_the_header() {
    let folder = clients();
    folder.braidc(&["futhark", "c", "--library", "shapes.fut"]).outcome().success();
    let manifest: serde_json::Value = serde_json::from_str(&folder.read("shapes.json")).unwrap();
    let (entries, types) = (&manifest["entry_points"], &manifest["types"]);
    let zeroed = serde_json::json!([{"name": "xs", "type": "[]u8", "unique": true}]);
    assert_eq!(entries["zeroed'"]["inputs"], zeroed);
    assert_eq!(entries["add"]["attributes"][0], "inline");
    assert_eq!(types["cloud"]["record_array"]["elemtype"], "point");
    assert_eq!(types["shape"]["sum"]["variants"][2]["payload"][0], "[]point");
    let (text, header) = (manifest.to_string(), folder.read("shapes.h"));
    for function in text.split('"').filter(|word| word.starts_with("futhark_")) {
        assert!(header.contains(&format!("{function}(")), "{function} is not declared");
    }
}

#[test]
fn a_library_overwrites_nothing_of_the_users() {
    let folder = Folder::with("def twice(x real): 2 * x\ntwice(1)");
    folder.write("main.c", "int main;");
    let outcome = folder.braidc(&["build", "--library", "main.hk"]).outcome();
    outcome.assert_fails(2, "`main.c` was not generated");
    assert!(folder.read("main.c") == "int main;" && !folder.path("main.h").exists());

    let build = || folder.braidc(&["build", "--library", "--target", "ocaml", "main.hk"]).outcome();
    assert_eq!([build().stderr, build().stderr], ["", ""]);
    let edited = folder.read("dune") + "(executable (name mine))\n";
    folder.write("dune", &edited);
    assert!(build().stderr.contains("(name main)"));
    assert_eq!(folder.read("dune"), edited);
}
