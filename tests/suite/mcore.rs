//! The MCore language, its library, and the commands that are for it alone.

use crate::support::{Folder, OCAML, Outcome, ROOT, Run, SANITIZERS, TARGETS};

/// On both targets, which must agree.
fn run(program: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("main.mc", program);
    let [c, ocaml] =
        TARGETS.map(|target| folder.braidc(&["run", "main.mc"]).args(target).outcome());
    assert_eq!((c.status, &c.stdout), (ocaml.status, &ocaml.stdout), "{c:?}\n{ocaml:?}");
    c
}

const LIBRARY: &str = "stdlib/mcore/{*.mc,ext,ipopt,sundials}";

fn assert_utests_pass(files: &str, flags: &[&str], cflags: &str) {
    let script = format!("cd '{ROOT}'; CFLAGS='{cflags}' $BRAIDC test {files} {}", flags.join(" "));
    let report = Folder::new().shell(&script);
    assert_eq!(report.status, Some(0), "{}{}", report.stdout, report.stderr);
    assert!(
        !report.stdout.contains("pruned") && !report.stdout.contains("utests: 0"),
        "{report:?}"
    );
}

#[test]
fn the_library_passes_its_utests_in_c_under_sanitizers() {
    assert_utests_pass(LIBRARY, &[], SANITIZERS);
}

#[test]
fn the_library_passes_its_utests_in_ocaml() {
    assert_utests_pass(LIBRARY, OCAML, "");
}

#[test]
fn properties_hold() {
    for level in ["-O0", "-O1"] {
        assert_utests_pass("tests/properties", &[level], SANITIZERS);
        assert_utests_pass("tests/properties", &[level, "--target", "ocaml"], "");
    }
    assert_utests_pass("tests/properties", &["-j"], "");
}

#[test]
fn a_recursive_function_may_start_with_use() {
    let program = "lang L sem step = | n -> subi n 1 end
        recursive let count = use L in lam n. if eqi n 0 then 0 else addi 2 (count (step n)) end
        mexpr exit (count 21)";
    assert_eq!(run(program).status, Some(42));
}

#[test]
fn a_fragment_may_name_a_later_fragments_type() {
    let program = "lang A sem first : Pair -> Int sem first = | pair -> pair.0 end
        lang B = A type Pair = (Int, Int) end
        mexpr use B in exit (first (42, 0))";
    assert_eq!(run(program).status, Some(42));
}

#[test]
fn the_empty_string_is_any_empty_sequence() {
    assert_eq!(run("mexpr exit (head (snoc \"\" 42))").status, Some(42));
}

#[test]
fn ten_million_frames_fit() {
    let program =
        "recursive let depth = lam n. if eqi n 0 then 0 else addi 1 (depth (subi n 1)) end
        mexpr exit (divi (depth (muli (length argv) 10000000)) 1000000)";
    assert_eq!(run(program).status, Some(10));
}

#[test]
fn faults_name_their_place() {
    for (program, complaint) in [
        ("mexpr\naddi 1 true", "main.mc:2:8"),
        ("mexpr\nlenght [1]", "did you mean `length`?"),
        ("mexpr\nprint (get [\"a\"] (length argv))", "main.mc:2:8"),
        ("mexpr\nexit (divi 1 (subi (length argv) 1))", "main.mc:2:7"),
        ("mexpr\nmatch argv with [] then () else never", "main.mc:2:33"),
        ("mexpr\nprint \"open", "main.mc:2:7"),
        ("include \"absent.mc\"\nmexpr ()", "main.mc:1:9"),
        ("mexpr\nexit (bootParserGetId (bootParserParseMLangString \"\"))", "not supported yet"),
    ] {
        run(program).assert_fails(1, complaint);
    }
}

#[test]
fn an_include_cycle_is_refused() {
    let folder = Folder::new();
    folder.write("a.mc", "include \"b.mc\"");
    folder.write("b.mc", "\ninclude \"a.mc\"");
    folder.braidc(&["check", "a.mc"]).outcome().assert_fails(1, "b.mc:2:9");
}

#[test]
fn mcore_libs_replaces_the_library() {
    let folder = Folder::new();
    folder.write("own/seq.mc", "let answer = 42");
    folder.write("main.mc", "include \"seq.mc\" mexpr exit answer");
    let outcome = folder.braidc(&["run", "main.mc"]).env("MCORE_LIBS", "stdlib=own").outcome();
    assert_eq!(outcome.status, Some(42), "{outcome:?}");
}

#[test]
fn a_failed_utest_shows_both_values() {
    let folder = Folder::new();
    folder.write("main.mc", "utest 1 with 1\nutest (1, [2.5]) with (1, [3.5])");
    let outcome = folder.braidc(&["test", "main.mc"]).outcome();
    assert_eq!(outcome.status, Some(1));
    for part in ["main.mc 2:0", "2.5", "3.5", "1 passed, 1 failed"] {
        assert!(outcome.stdout.contains(part), "{outcome:?}");
    }
    folder.braidc(&["run", "main.mc"]).outcome().success();
}

#[test]
fn mi_takes_mikings_commands() {
    let folder = Folder::new();
    folder.write("main.mc", "utest 1 with 1 mexpr iter print (tail argv)");
    let script = "ln -s $BRAIDC mi; ./mi eval main.mc -- a; ./mi run main.mc -- b
        ./mi compile main.mc --output exe; ./exe c; ./mi compile --test main.mc; ./main";
    assert_eq!(folder.shell(script).success().trim_end(), "abc.");
}

#[test]
fn without_ocaml_it_says_what_to_install() {
    let folder = Folder::new();
    folder.write("main.mc", "mexpr ()");
    folder
        .braidc(&["run", "main.mc"])
        .args(OCAML)
        .env("PATH", "")
        .outcome()
        .assert_fails(1, "ocaml-findlib");
}

#[test]
fn the_c_target_needs_no_ocaml() {
    let folder = Folder::new();
    folder.write("main.mc", "include \"math.mc\" include \"ext/file-ext.mc\" mexpr writeString stdout (float2string (sqrt 4.))");
    let script = "mkdir bin; for tool in cc as ld; do ln -s $(which $tool) bin; done; PATH=$PWD/bin $BRAIDC run main.mc";
    assert_eq!(folder.shell(script).success(), "2.");
}

#[test]
fn endless_recursion_ends_in_a_message() {
    run("recursive let f = lam n. addi 1 (f (addi n 1)) end mexpr exit (f 0)")
        .assert_fails(1, "nested too deeply");
}

#[test]
fn a_type_too_large_to_walk_is_refused() {
    let program = format!(
        "mexpr let f = lam x. (x, x) in {} dprint (f 1)",
        "let f = lam x. f (f x) in ".repeat(8)
    );
    run(&program).assert_fails(1, "more than 1000000 parts");
}

#[test]
fn long_literals_keep_their_values() {
    let listed = |show: fn(u32) -> String| (0..50_000).map(show).collect::<Vec<_>>().join(",");
    let program = format!(
        "mexpr let trues = foldl (lam n. lam truth. if truth then addi n 1 else n) 0 [{}] in
         print (float2string (addf (int2float (foldl addi trues [{}])) (foldl addf 0. [{}])))",
        listed(|at| (at % 2 == 0).to_string()),
        listed(|at| at.to_string()),
        listed(|at| format!("{at}.5")),
    );
    assert_eq!(run(&program).success(), "2500000000.");
}
