//! Long, deep and oddly saved sources end in a result or a message.

use crate::support::{C, Folder, Run, TARGETS, output_of};

#[test]
fn deep_nesting_is_refused_by_name() {
    let nests = [
        ("(", ")"),
        ("[", "]"),
        ("if true: 1 else: ", ""),
        ("fn x nat: ", ""),
        ("2 ^ ", ""),
        ("return ", ""),
    ];
    for (before, after) in nests {
        let program = format!("{}1{}", before.repeat(100_000), after.repeat(100_000));
        Folder::with(&program).braidc(&["check", "main.hk"]).outcome().assert_fails(1, "nest");
    }
}

#[test]
fn nesting_below_the_limit_runs() {
    let program = format!("fn n nat: {}n{}", "(1 + ".repeat(4_000), ")".repeat(4_000));
    assert_eq!(output_of(&program, C, &["2"]), "4002\n");
    let branches: String = (0..1_000).map(|k| format!("if n == {k}: n * {k} else: ")).collect();
    for target in TARGETS {
        assert_eq!(output_of(&format!("fn n nat: {branches}0"), target, &["900"]), "810000\n");
    }
}

#[test]
fn long_flat_programs_are_not_nesting() {
    let bindings = format!("x = 0\n{}x", "x = x + 1\n".repeat(100_000));
    let sum = format!("0{}", " + 1".repeat(100_000));
    let literal = format!("a = [{}1]\nsummate i from 0 to size(a): a[i]", "1, ".repeat(99_999));
    for program in [bindings, sum, literal] {
        assert_eq!(output_of(&program, C, &[]), "100000\n");
    }
}

#[test]
fn inlining_has_a_budget() {
    let doublings: String = (0..40)
        .map(|k| format!("def f{}(x nat): if x < {k}: f{k}(x + 1) else: f{k}(x + 2)\n", k + 1))
        .collect();
    let wanted = (0..40).rev().fold(0, |x, k| if x < k { x + 1 } else { x + 2 });
    assert_eq!(
        output_of(&format!("def f0(x nat): x\n{doublings}f40"), C, &["0"]),
        format!("{wanted}\n")
    );
}

#[test]
fn sources_as_people_save_them() {
    let clean = "def f(x nat):\n        y = x + 1 # é\n        y * 2\n\nf(20)\n";
    let saved = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "  \n"),
        clean.replacen("        ", "\t", 1),
        format!("\u{feff}{}", clean.trim_end()),
    ];
    for program in saved {
        assert_eq!(output_of(&program, C, &[]), "42\n", "{program:?}");
    }
}
