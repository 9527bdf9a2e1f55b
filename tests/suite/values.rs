//! Futhark's executables, its test blocks and its command line.

use crate::support::{Folder, Outcome, Run, SANITIZERS, TARGETS};

const ECHO: &str = "
entry bytes (xs: []u8) = xs
entry grid (xs: [][]i32) = xs
entry floats (a: f16) (b: f32) (c: []f64) = (a, b, c)
entry ends (a: i8) (b: i64) (c: u64) (d: bool) = (a, b, c, d)
entry pairs (xs: [](i32, i32)) = length xs
";

fn echo_for_each_target() -> [Folder; 2] {
    TARGETS.map(|flags| {
        let folder = Folder::new();
        folder.write("main.fut", ECHO);
        let mut build = folder.braidc(&["build", "main.fut"]);
        build.args(flags).env("CFLAGS", SANITIZERS).outcome().success();
        folder
    })
}

fn feed(folder: &Folder, flags: &str, input: impl AsRef<[u8]>) -> Outcome {
    folder.write("input", input);
    let from_file = folder.shell(&format!("./main {flags} < input"));
    let from_pipe = folder.shell(&format!("./main {flags} < <(cat input)"));
    assert_eq!(format!("{from_file:?}"), format!("{from_pipe:?}"));
    from_file
}

fn binary_bytes(length: u64, elements: &[u8]) -> Vec<u8> {
    [b"b\x02\x01  u8", &length.to_le_bytes()[..], elements].concat()
}

#[test]
fn values_are_printed_so_that_they_read_back() {
    let cases = [
        (
            "grid",
            "\u{feff}-- rows\r\n[[1, 0x1f], [1_0, -4i32],]",
            "[[1i32, 31i32], [10i32, -4i32]]\n",
        ),
        ("grid", "empty([0][3]i32)", "empty([0][3]i32)\n"),
        (
            "floats",
            "65519 0.1 [1e-20, 0.001, -0.0, f64.nan, -f64.inf]",
            "65504f16\n0.100000001f32\n[9.9999999999999995e-21f64, 0.001f64, -0f64, f64.nan, -f64.inf]\n",
        ),
        (
            "ends",
            "-128 -9223372036854775808 18446744073709551615 true",
            "-128i8\n-9223372036854775808i64\n18446744073709551615u64\ntrue\n",
        ),
    ];
    for folder in echo_for_each_target() {
        for (entry, input, printed) in cases {
            assert_eq!(feed(&folder, &format!("-e {entry}"), input).success(), printed);
            let through_binary = format!("./main -be {entry} < input | ./main -e {entry}");
            assert_eq!(folder.shell(&through_binary).success(), printed);
        }
        let large = feed(&folder, "-e bytes", binary_bytes(300_000, &[7; 300_000])).success();
        assert!(large == format!("[{}]\n", ["7u8"; 300_000].join(", ")));
        let times = feed(&folder, "-e bytes -n -r 3 -t /dev/stderr", "[1]");
        assert_eq!((times.stdout.len(), times.stderr.lines().count()), (0, 3));
    }
}

#[test]
fn bad_input_and_wrong_flags_are_refused() {
    for folder in echo_for_each_target() {
        for (flags, input, status, complaint) in [
            (
                "-e bytes",
                "[1,\n 300]",
                1,
                "2:2: error: `300` is out of range for u8 (in argument 1",
            ),
            ("-e bytes", "[1i8]", 1, "expected a value of type u8, found `1i8`"),
            ("-e bytes", "[1", 1, "found the end of the input"),
            ("-e bytes", "[1] 2", 1, "expected the end of the input after 1 argument"),
            ("-e grid", "[[1], [2, 3]]", 1, "this row has length 2"),
            ("-e floats", "1 1e40 [0]", 1, "out of range for f32 (in argument 2"),
            ("-e pairs", "", 1, "cannot be run from the command line"),
            ("-e other", "", 2, "there is no entry point `other`"),
            ("-r 0", "", 2, "a positive number of runs"),
            ("--frob", "", 2, "there is no option `--frob`"),
        ] {
            feed(&folder, flags, input).assert_fails(status, complaint);
        }
        feed(&folder, "-e bytes", binary_bytes(1 << 40, b"abc"))
            .assert_fails(1, "byte 15: error: the header promises 1099511627776 bytes");
        feed(&folder, "-e bytes", binary_bytes(u64::MAX, b"")).assert_fails(1, "negative size");
        feed(&folder, "-e grid", binary_bytes(0, b"")).assert_fails(1, "rank 1");
    }
}

#[test]
fn test_blocks_are_run_and_counted() {
    let folder = Folder::new();
    folder.write("refused.fut", "-- ==\n-- error: missing\ndef main = missing\n");
    folder.write(
        "first.fut",
        "-- ==\n-- input @ data.gz output { 4 }\n-- input { [1] } output { 2 }\n\
         -- random input { [9]i32 } auto output\n-- input { empty([0]i32) } error: out of bounds\n\
         -- notest input { [1] } output { 3 }\ndef main (xs: []i32) = xs[0]\n",
    );
    let report = folder.shell("echo '[4, 5]' | gzip > data.gz; $BRAIDC test .");
    assert_eq!(report.status, Some(1), "{report:?}");
    for line in [
        "line 3, main: result 1: expected 2i32, found 1i32",
        "files: 1 of 2 ok; cases: 4 passed, 1 failed, 1 skipped",
    ] {
        assert!(report.stdout.contains(line), "{report:?}");
    }
}

#[test]
fn a_link_named_futhark_takes_its_commands() {
    let folder = Folder::new();
    folder.write("a/next.fut", "def main (x: i32) = x + 1");
    folder.write("bad.fut", "def main = missing");
    let script = "ln -s $BRAIDC futhark; ./futhark c --safe a/next.fut; echo 1 | a/next
        ./futhark multicore a/next.fut -o wide; echo 2 | ./wide --num-threads 2; ls a/next.c wide.c";
    assert_eq!(folder.shell(script).success(), "2i32\n3i32\na/next.c\nwide.c\n");
    folder.shell("./futhark check bad.fut").assert_fails(2, "missing");
    let generated = "./futhark dataset -g -7i32 | a/next; ./futhark dataset -b -g 4i32 | a/next
        ./futhark dataset -b -g '[2][3]f32' | wc -c";
    assert_eq!(folder.shell(generated).success(), "-6i32\n5i32\n47\n");
    folder.shell("./futhark repl").assert_fails(2, "`futhark repl` is not supported");
}
