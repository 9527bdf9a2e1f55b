//! Futhark programs: those in `tests/properties` that check themselves, and the limits.

use std::path::Path;

use crate::support::{C, EVERY_BUILD, Folder, OCAML, Outcome, ROOT, Run, SANITIZERS, THREADS};

fn run_test_blocks(flags: &[&str], cflags: &str) {
    let file = Path::new(ROOT).join("tests/properties/loops.fut");
    let folder = Folder::new();
    let report = folder.braidc(&["test"]).arg(file).args(flags).env("CFLAGS", cflags).outcome();
    assert!(report.status == Some(0) && report.stdout.contains("23 passed"), "{report:?}");
}

#[test]
fn scheduled_loops_agree_with_plain_ones() {
    EVERY_BUILD.iter().for_each(|flags| run_test_blocks(flags, ""));
}

#[test]
fn scheduled_loops_stay_in_bounds() {
    run_test_blocks(&["--cc", "gcc", "-j"], SANITIZERS);
    run_test_blocks(&["--cc", "clang"], SANITIZERS);
}

#[cfg(target_arch = "x86_64")]
#[test]
fn scheduled_loops_agree_in_two_lanes() {
    run_test_blocks(&[], "-march=x86-64");
}

fn run_on(program: &str, flags: &[&str], input: &str) -> Outcome {
    let folder = Folder::new();
    folder.write("main.fut", program);
    folder.braidc(&["build", "main.fut"]).args(flags).outcome().success();
    folder.main(&[]).stdin(folder.input(input)).outcome()
}

#[test]
fn recursion_goes_deep_and_ends_in_a_message() {
    let program = "def f (n: i64) : i64 = if n == 0 then 0 else (f (n - 1) * 3 + 1) % 1000
                   def main (n: i64) = i64.maximum (tabulate 20000 (\\i -> f (n * i64.bool (i == 19999))))";
    let wanted = (0..1_000_007).fold(0, |so_far, _| (so_far * 3 + 1) % 1000);
    for flags in [C, THREADS] {
        assert_eq!(run_on(program, flags, "1000007").success(), format!("{wanted}i64\n"));
        run_on(program, flags, "-1").assert_fails(1, "nested too deeply");
    }
}

#[test]
fn a_size_beyond_memory_or_integers_is_an_error() {
    let cases = [
        ("replicate n 1i32", "4611686018427387904", "does not fit"),
        ("tabulate_2d n n (+)", "30000000", "does not fit"),
        ("length (flatten (replicate n (replicate n ())))", "4294967296", "overflow"),
        ("length (iota n ++ iota n)", "4611686018427387904", "overflow"),
        ("(unflatten (iota 0 :> [n * n]i64))[1, 1]", "4294967296", "overflow"),
    ];
    for (body, size, complaint) in cases {
        for flags in [C, OCAML] {
            run_on(&format!("def main (n: i64) = {body}"), flags, size).assert_fails(1, complaint);
        }
    }
}

#[test]
fn a_float_out_of_range_converts_alike_on_both_targets() {
    let program = "def main (xs: []f64) = (map i32.f64 xs, map u8.f64 xs)";
    for flags in EVERY_BUILD {
        assert_eq!(
            run_on(program, flags, "[-2.9, 300, 4294967297, f64.inf]").success(),
            "[-2i32, 300i32, -2147483648i32, 0i32]\n[254u8, 44u8, 1u8, 0u8]\n"
        );
    }
}

#[test]
fn test_blocks_are_found_whatever_ends_a_line() {
    let (folder, lines) =
        (Folder::new(), ["-- ==", "-- input { 1 } output { 2 }", "def main x = x + 1i32"]);
    for end in ["\n", "\r\n", "\r"] {
        folder.write("main.fut", format!("\u{feff}{}", lines.join(end)));
        assert!(
            folder.braidc(&["test", "main.fut"]).outcome().success().contains("cases: 1 passed")
        );
    }
}

#[test]
fn a_server_may_have_no_entry_point() {
    let folder = Folder::new();
    folder.write("main.fut", "def unused = 1");
    for flags in [C, OCAML] {
        folder.braidc(&["build", "--server", "main.fut"]).args(flags).outcome().success();
        let mut server = folder.main(&[]);
        assert_eq!(
            server.stdin(folder.input("entry_points\n")).outcome().success(),
            "%%% OK\n%%% OK\n"
        );
    }
}
