//! What a built program does with its arguments, its data files and its output, on both targets.

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::support::{
    EVERY_BUILD, Folder, Run, TARGETS, THREADS, assert_close, numbers, output_of,
};

fn on_each_target(program: &str, test: impl Fn(&Folder)) {
    TARGETS.into_iter().for_each(|target| test(&Folder::built(program, target)));
}

#[test]
fn arguments_of_every_type_are_printed_back() {
    let program = "fn a bool: fn b pair(int, pair(nat, unit)): fn c array(array(nat)):
        fn d either(nat, maybe(bool)): fn e prob: (a, b, c, d, e)";
    on_each_target(program, |folder| {
        let printed = folder
            .main(&["true", "(-1, 2, ())", "[[1,2], []]", "right(just(false))", "2.5e-1000"])
            .outcome()
            .success();
        assert_eq!(
            printed,
            "(true, ((-1, (2, ())), ([ [ 1 2 ] [ ] ], (right(just(false)), 2.5e-1000))))\n"
        );
    });
}

#[test]
fn bad_arguments_are_named() {
    on_each_target("fn n nat: fn p prob: fn x array(real): return (n, p, x)", |folder| {
        let refusals: [(&[&str], &str); 10] = [
            (&["1"], "expected 3 arguments, found 1"),
            (
                &["-3", "1", "[]"],
                "expected a nat (0, 1, 2, ...), found `-3` (in the argument n : nat)",
            ),
            (&["1.5", "1", "[]"], "found `1.5`"),
            (&["99999999999999999999", "1", "[]"], "expected a nat"),
            (&["1", "-0.5", "[]"], "expected a prob"),
            (&["1", "0,5", "[]"], "write decimals with a point"),
            (&["1", "nan", "[]"], "found `nan`"),
            (&["1", "1", "[1, 2"], "closing bracket"),
            (&["1", "1", "missing.txt"], "cannot read `missing.txt`: No such file"),
            (&["1", "1", "[]", "-n", "ten"], "found `ten` (in the argument -n)"),
        ];
        for (args, complaint) in refusals {
            folder.main(args).outcome().assert_fails(2, complaint);
        }
        assert!(folder.main(&["--help"]).outcome().success().contains("  x : array(real)\n"));
    });
}

#[test]
fn columns_as_people_save_them() {
    on_each_target("fn x array(real): x", |folder| {
        let files = [
            "1\n-2.5\n1e5\n",
            "\u{feff}1\r\n-2.5\r\n1E+05",
            "1\r-2.5\r100000\r",
            "\"1\"\n \"-2.5\" \n100000.\t\n\n\n",
            "[1, -2.5,\n 1e5]\n",
            "\n1\n\n-2.5\n1e5",
        ];
        for file in files {
            folder.write("x.csv", file);
            let outcome = folder.main(&["x.csv"]).outcome();
            assert_eq!(
                outcome.stderr.contains("x.csv:1: warning: empty lines"),
                file.starts_with('\n')
            );
            assert_eq!(numbers(&outcome.success()), [1.0, -2.5, 1e5], "{file:?}");
        }
        assert_eq!(numbers(&folder.shell("seq 3 | ./main -").success()), [1.0, 2.0, 3.0]);
        let refusals: [(&[u8], &str); 6] = [
            (
                b"height\n1\n",
                "x.csv:1: error: expected a real, found `height`; if this line is a header",
            ),
            (
                b"1\n2,5\n",
                "x.csv:2: error: this line holds more than one element; if the comma marks decimals",
            ),
            (b"1\r\n2\r\nNA\r\n", "x.csv:3: error: expected a real, found `NA`"),
            (b"\"1,000\"\n", "x.csv:1: error: a number holds a comma"),
            (b"1e999\n", "x.csv:1: error: expected a real"),
            (b"\xff\xfe1\0\n\0", "UTF-16"),
        ];
        for (file, complaint) in refusals {
            folder.write("x.csv", file);
            folder.main(&["x.csv"]).outcome().assert_fails(1, complaint);
        }
    });
}

#[test]
fn tables_as_people_save_them() {
    on_each_target(
        "fn rows array(array(nat)): fn pairs array(pair(nat, bool)): (rows, pairs)",
        |folder| {
            for separator in [",", ", ", ";", "\t", "  "] {
                folder.write("rows", "1|2\n3|4|5\n".replace('|', separator));
                folder.write("pairs", "7|TRUE\n8|false\n".replace('|', separator));
                let printed = folder.main(&["rows", "pairs"]).outcome().success();
                assert_eq!(printed, "([ [ 1 2 ] [ 3 4 5 ] ], [ (7, true) (8, false) ])\n");
            }
            for (rows, complaint) in [
                ("1,5;2,5\n", "more than one way"),
                ("1,,2\n", "rows:1"),
                ("1\n\n2\n", "rows:2: error: this line is empty"),
            ] {
                folder.write("rows", rows);
                folder.main(&["rows", "[]"]).outcome().assert_fails(1, complaint);
            }
        },
    );
}

#[test]
fn numbers_are_read_and_written_as_rust_does() {
    let mut random = StdRng::seed_from_u64(0);
    let mut values = vec![
        1e-4,
        1e16,
        0.5,
        0.1,
        5e-324,
        f64::MAX,
        0.999_999_999_999_999_9,
        9.999_999_999_999_999e-5,
    ];
    for exponents in [-5..17, -300..300] {
        values.extend((0..20_000).map(|_| {
            random.random_range(-10.0..10.0) * 10f64.powi(random.random_range(exponents.clone()))
        }));
    }
    on_each_target("fn x array(real): x", |folder| {
        folder.write("x", values.iter().map(|value| format!("{value:?}\n")).collect::<String>());
        let printed = folder.main(&["x"]).outcome().success();
        assert_eq!(printed.split(' ').count(), values.len() + 2);
        for (word, value) in printed.split(' ').skip(1).zip(&values) {
            if (1e-4..=1e16).contains(&value.abs()) {
                assert_eq!(word, format!("{value:.17}"));
            } else if *value != f64::MAX {
                assert_close(word, &value.to_string(), 1e-15);
            }
        }
    });
}

#[test]
fn special_values_are_spelled_out() {
    for target in TARGETS {
        let printed =
            output_of("(1e-5, 1e17, 3.2e-1400, 2e1400, ∞, log(0), log(0) * 0, -0.0)", target, &[]);
        assert_eq!(
            printed.replace(['(', ')'], ""),
            "1e-05, 1e+17, 3.2e-1400, 2e+1400, inf, -inf, nan, 0.00000000000000000\n"
        );
    }
}

#[test]
fn rejections_count_and_print_nothing() {
    on_each_target(
        "x <~ uniform(0, 1)\nif x < 0.25: return x else: reject. measure(real)",
        |folder| {
            let outcome = folder.main(&["-n1000", "-s1"]).outcome();
            let rejected = 1000 - outcome.stdout.lines().count();
            assert!((680..820).contains(&rejected));
            assert_eq!(outcome.stderr, format!("main: {rejected} of 1000 draws were rejected\n"));
        },
    );
}

#[test]
fn a_closed_pipe_ends_a_sampler_quietly_and_a_full_disk_does_not() {
    for flags in EVERY_BUILD {
        let folder = Folder::built("normal(0, 1)", flags);
        let outcome = folder.shell("./main | head -n 3");
        assert_eq!((outcome.stderr.clone(), outcome.success().lines().count()), (String::new(), 3));
        folder
            .shell("./main > /dev/full")
            .assert_fails(1, "cannot write the output: No space left");
    }
}

#[test]
fn failures_give_their_position_and_values() {
    let failures = [
        (
            "fn n nat:\n [1, 2][n]",
            "main.hk:2:2: error: index 7 is out of bounds for an array of size 2",
        ),
        (
            "fn n nat:\n a = array i of n: i\n summate i from 0 to n + 5: a[i]",
            "index 7 is out of bounds for an array of size 7",
        ),
        ("fn n nat: int2nat(1 - n)", "-6 is negative"),
        ("fn n nat: real2prob(1.5 - n)", "-5.5 is not a prob"),
        ("fn n nat: n ^ 30", "integer overflow"),
        ("fn n nat: summate i from 0 to 100: n * 10 ^ 17", "integer overflow"),
        ("fn n nat: floor(n / abs(n - 7))", "the floor of 7 / 0"),
        ("fn n nat: uniform(n, 1)", "uniform(7, 1) needs finite bounds in order"),
        ("fn n nat: categorical(array _ of n: 0.0)", "positive, finite total"),
        ("fn n nat: match n < 3:\n  true: 1", "main.hk:1:11"),
        ("fn n nat: integrate x from 0 to n: 1 / abs(x)", "does not converge"),
        ("fn n nat: array i of n * 10 ^ 15: i", "does not fit"),
    ];
    for (program, complaint) in failures {
        for flags in EVERY_BUILD {
            Folder::built(program, flags).main(&["7"]).outcome().assert_fails(1, complaint);
        }
    }
}

#[test]
fn the_first_failure_wins_on_any_number_of_threads() {
    let sum = Folder::built(
        "fn n nat: summate i from 0 to n: log(real2prob(abs(2000000 - i) - 1000000.5))",
        THREADS,
    );
    let sampler = Folder::built("x <~ normal(4, 1)\nreturn real2prob(x)", THREADS);
    let run = |threads| sampler.main(&["-s1"]).env("OMP_NUM_THREADS", threads).outcome();
    for threads in ["2", "7"] {
        sum.main(&["4000000"])
            .env("OMP_NUM_THREADS", threads)
            .outcome()
            .assert_fails(1, "-0.5 is not a prob");
        let (one, many) = (run("1"), run(threads));
        many.assert_fails(1, &one.stderr);
        assert!(!one.stdout.is_empty() && one.stdout == many.stdout);
    }
}

#[test]
fn names_and_paths_stay_text() {
    let name = "a \"b\" %s ??/ *) \\é.hk";
    for target in TARGETS {
        let folder = Folder::new();
        folder.write(name, "fn été' nat: fn int nat: fn let nat: [int, let][été']");
        let outcome =
            folder.braidc(&["run", name]).args(target).args(["--", "2", "0", "0"]).outcome();
        outcome.assert_fails(1, &format!("{name}:1:"));
    }
}
