//! What braidc says about faulty programs. Each snapshot shows the source beside the messages.

use crate::support::{Folder, Run};

fn assert_complaints(name: &str, programs: &[&str]) {
    let complaint = |program: &&str| {
        let outcome = Folder::with(program).braidc(&["emit", "main.hk"]).outcome();
        outcome.assert_fails(1, "main.hk:");
        format!("{program}\n----\n{}", outcome.stderr)
    };
    let complaints = programs.iter().map(complaint).collect::<Vec<_>>().join("====\n");
    insta::assert_snapshot!(name, complaints);
}

#[test]
fn syntax() {
    assert_complaints(
        "syntax",
        &[
            "",
            "x = 1",
            "x = (1 + 2\nx",
            "2 * -1",
            "x = .5\nx",
            "if 1 < 2 < 3: 1 else: 2",
            "if true: 1",
            "x = if true: 1\nelse: 2\nx",
            "to = 1\nto",
            "1 != 2",
            "a = 1 +* 2\nb = [1, 2,, 3]\na",
            "data pair:\n  a(nat)\n1",
        ],
    );
}

#[test]
fn names() {
    assert_complaints(
        "names",
        &[
            "height = 3\nx <~ nromal(heigth, 1)\nreturn x",
            "fn x rael: x",
            "def f(n nat): f(n)\nf(1)",
            "import absent\n1",
        ],
    );
}

#[test]
fn types() {
    assert_complaints(
        "types",
        &[
            "fn s real: normal(0, s)",
            "fn a array(real): a[size(a) - 1]",
            "fn a array(real): a[size(a) / 2]",
            "x = normal(0, 1)\nreturn x + 1",
            "x <~ normal(0, 1)\nx + 1",
            "x <~ 3\nreturn x",
            "fn b bool: if b: 1 else: true",
            "normal(0)",
            "[]",
            "gamma(1, 1). measure(real)",
            "match (1, 2):\n  just(x): x",
            "99999999999999999999",
        ],
    );
}

#[test]
fn what_is_not_supported_yet_still_type_checks() {
    let programs = [
        "disint(x <~ normal(0, 1)\n       return (x, x))",
        "mcmc(fn x real: normal(x, 1), normal(0, 1))",
    ];
    for program in programs {
        Folder::with(program).braidc(&["check", "main.hk"]).outcome().success();
    }
    assert_complaints("unsupported", &programs);
}

#[test]
fn a_faulty_import_matters_only_where_it_is_used() {
    let folder = Folder::with("import lib\ngood(1)");
    folder.write(
        "lib.hk",
        "def good(x nat): x + 1\ndef bad(x real) prob: x\ndef worse(x real): bad(x)",
    );
    assert_eq!(folder.braidc(&["run", "main.hk"]).outcome().success(), "2\n");
    folder.write("main.hk", "import lib\nworse(1)");
    folder.braidc(&["run", "main.hk"]).outcome().assert_fails(1, "lib.hk:2:23");
    folder.braidc(&["check", "lib.hk"]).outcome().assert_fails(1, "lib.hk:2:23");
}
