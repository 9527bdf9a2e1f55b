//! Bindings to C, on both targets.

use crate::support::{C, Folder, OCAML, ROOT, Run, SANITIZERS, TARGETS};

#[test]
fn values_cross_in_both_directions() {
    let file = format!("{ROOT}/tests/bindings/crossings.mc");
    for (target, cflags) in [(C, ""), (C, SANITIZERS), (OCAML, "")] {
        let folder = Folder::new();
        let mut test = folder.braidc(&["test", &file]);
        let outcome = test.args(target).env("CFLAGS", cflags).outcome();
        assert!(outcome.status == Some(0) && !outcome.stdout.contains("pruned"), "{outcome:?}");
    }
}

/// With the program as `main.mc`, and a map that binds `f` by these fields, on its third line.
fn bound(program: &str, fields: &str) -> Folder {
    let folder = Folder::new();
    folder.write("main.mc", program);
    let map = format!(
        "include \"c/externals.mc\"\nlet mainMap = mapFromSeq cmpString [\n(\"f\", {{{fields}}})]"
    );
    folder.write("main.ext-c.mc", map);
    folder.write(
        "own.c",
        "int64_t declared(int64_t);\nstatic int64_t broken(void) { return 1 +; }\n",
    );
    folder.write("declared.h", "int64_t declared(int64_t);\n");
    folder
}

#[test]
fn faults_name_their_place() {
    let call = "external f ! : Int -> Int\nmexpr\nexit (f 4294967296)";
    let (map, abs) = ("main.ext-c.mc:3:2", r#"ident = "abs", header = "<stdlib.h>""#);
    for (program, fields, complaints) in [
        (call, r#"ident = "abs", header = "<absent.h>""#, ["its binding is here", "`<absent.h>`"]),
        (call, r#"ident = "abs", header = "absent.h""#, [map, "no `absent.h` beside"]),
        (call, &format!(r#"{abs}, libraries = ["absent"]"#), ["its binding is here", "`absent`"]),
        (call, r#"ident = "absent", header = "<stdlib.h>""#, [map, "absent"]),
        (call, r#"ident = "declared", header = "declared.h""#, [map, "symbol `declared`"]),
        (call, r#"ident = "strlen", header = "<string.h>""#, [map, "pointer"]),
        (call, r#"ident = "abs(0);", header = "<stdlib.h>""#, [map, "not a name in C"]),
        (call, r#"ident = "broken", sources = ["own.c"]"#, ["own.c:2:", "expected expression"]),
        (call, &format!(r#"{abs}, ty = "int ->""#), [map, "not a C type"]),
        (
            call,
            &format!(r#"{abs}, ty = "char * -> int""#),
            ["main.mc:1:16", "take `Int` as `char *`"],
        ),
        (call, &format!(r#"{abs}, ty = "int -> int""#), ["main.mc:3:7", "does not fit C's `int`"]),
        (call, &format!(r#"{abs}, finaliser = "free""#), ["main.mc:1:16", "finaliser"]),
        ("external f : [Int] -> Int\nmexpr exit (f [])", abs, ["main.mc:1:14", "take `[Int]`"]),
        ("external f : all a. a -> Int\nmexpr exit (f 1)", abs, ["main.mc:1:14", "any type"]),
        (
            "external f : String -> Int\nmexpr exit (f [int2char 0])",
            r#"ident = "atoi", header = "<stdlib.h>""#,
            ["main.mc:2:13", "character 0"],
        ),
        (
            "external f : String -> String\nmexpr print (f \"=\")",
            r#"ident = "getenv", header = "<stdlib.h>""#,
            ["main.mc:2:14", "NULL"],
        ),
    ] {
        for target in TARGETS {
            let outcome = bound(program, fields).braidc(&["run", "main.mc"]).args(target).outcome();
            complaints.iter().for_each(|complaint| outcome.assert_fails(1, complaint));
        }
    }
}

#[test]
fn output_keeps_its_order() {
    let folder = bound(
        "external f ! : String -> Int mexpr print \"a\"; f \"b\"; print \"c\"",
        r#"ident = "puts", header = "<stdio.h>""#,
    );
    for target in TARGETS {
        assert_eq!(folder.braidc(&["run", "main.mc"]).args(target).outcome().success(), "ab\nc");
    }
}

#[test]
fn emitted_code_builds_by_itself() {
    let folder = bound(
        "external f : Int -> Int mexpr print (float2string (int2float (f -7)))",
        r#"ident = "labs", header = "<stdlib.h>""#,
    );
    let script = "$BRAIDC emit main.mc -o out.c; cc out.c -lm; ./a.out
        $BRAIDC emit --target ocaml main.mc -o out.ml; ocamlfind ocamlopt out_stubs.c out.ml; ./a.out";
    assert_eq!(folder.shell(script).success(), "7.7.");
}

#[test]
fn a_changed_header_is_seen() {
    let folder =
        bound("external f : Int mexpr exit f", r#"ident = "ANSWER", header = "<answer.h>""#);
    let run = || folder.braidc(&["run", "main.mc"]).env("CPATH", folder.path("include")).outcome();
    run().assert_fails(1, "answer.h");
    for answer in [7, 42] {
        folder.write("include/answer.h", format!("#define ANSWER {answer}\n"));
        assert_eq!(run().status, Some(answer));
    }
}
