//! braidc's own commands, its cache, and what it does when the machine lets it down.

use std::process::Stdio;

use crate::support::{Folder, Run};

#[test]
fn run_passes_on_arguments_and_status() {
    let folder = Folder::with("fn n nat: [10, 20][n]");
    assert_eq!(folder.braidc(&["run", "main.hk", "--", "1"]).outcome().success(), "20\n");
    folder.braidc(&["run", "main.hk", "--", "2"]).outcome().assert_fails(1, "out of bounds");
    assert_eq!(folder.shell("echo '6 * 7' | $BRAIDC run - --lang hakaru").success(), "42\n");
}

#[test]
fn emitted_files_stand_alone() {
    let folder = Folder::with("summate i from 0 to 1000000: i");
    let script = "$BRAIDC emit -j main.hk > out.c; cc -fopenmp out.c -lm; ./a.out; cc out.c -lm; ./a.out
        $BRAIDC emit --target ocaml main.hk -o out.ml; ocamlfind ocamlopt -warn-error +a out.ml 2>&1; ./a.out";
    assert_eq!(folder.shell(script).success(), "499999500000\n".repeat(3));
}

#[test]
fn check_reports_every_file() {
    let folder = Folder::with("1");
    folder.write("a.hk", "one");
    folder.write("b.hk", "two");
    let outcome = folder.braidc(&["check", "a.hk", "main.hk", "b.hk"]).outcome();
    outcome.assert_fails(1, "a.hk:1:1");
    outcome.assert_fails(1, "b.hk:1:1");
}

#[test]
fn wrong_calls_exit_with_2() {
    let folder = Folder::with("1");
    let calls: [(&[&str], &str); 5] = [
        (&["run", "main.txt"], "`--lang` with hakaru"),
        (&["run", "main.hk", "-j", "--target", "ocaml"], "-j needs the C target"),
        (&["emit", "main.hk", "-o", "./main.hk"], "is an input"),
        (&["emit", "main.hk", "-F", "a b"], "cannot name a C function"),
        (&["emit", "main.hk", "--ir=nonsense"], "possible values"),
    ];
    for (args, complaint) in calls {
        folder.braidc(args).outcome().assert_fails(2, complaint);
    }
    assert_eq!(folder.read("main.hk"), "1");
}

#[test]
fn the_cache_sees_every_change() {
    let folder = Folder::with("import shared\nk + 1");
    let run = |flags: &[&str]| {
        let outcome = folder.braidc(&["run", "-v", "-I", "lib", "main.hk"]).args(flags).outcome();
        (outcome.stderr.starts_with("cached"), outcome.success())
    };
    folder.write("lib/shared.hk", "k = 1");
    assert_eq!([run(&[]), run(&[]), run(&["-O0"])].map(|(cached, _)| cached), [false, true, false]);
    folder.write("lib/shared.hk", "k = 2");
    assert_eq!(run(&[]), (false, "3\n".to_owned()));
    folder.write("shared.hk", "k = 3");
    assert_eq!(run(&[]), (false, "4\n".to_owned()));
}

/// A failed first attempt would double the time of every build, and nothing else would show it.
#[test]
fn a_build_runs_the_c_compiler_once() {
    let folder = Folder::with("fn x array(prob): plate _ of size(x): categorical(x)");
    for cc in ["gcc", "clang"] {
        let outcome = folder.braidc(&["build", "-v", "-j", "--cc", cc, "main.hk"]).outcome();
        assert_eq!(outcome.stderr.matches("program.c").count(), 1, "{outcome:?}");
    }
}

#[test]
fn concurrent_builds_share_a_cache() {
    let folder = Folder::with("6 * 7");
    let start = |_| folder.braidc(&["run", "main.hk"]).stdout(Stdio::piped()).spawn().unwrap();
    for child in (0..8).map(start).collect::<Vec<_>>() {
        assert_eq!(child.wait_with_output().unwrap().stdout, b"42\n");
    }
}

#[test]
fn an_interrupted_build_leaves_no_entry() {
    let folder = Folder::with("6 * 7");
    let compiler = r#"#!/bin/sh
        if [ "$1" != -E ] && [ -e interrupt ]; then
          while [ "$1" != -o ]; do shift; done
          echo half > "$2"; kill -9 $PPID; exit
        fi
        exec gcc "$@""#;
    folder.write("mycc", compiler);
    let script = "chmod +x mycc; touch interrupt; $BRAIDC run --cc ./mycc main.hk || echo killed
        rm interrupt; $BRAIDC run --cc ./mycc main.hk";
    assert_eq!(folder.shell(script).success(), "killed\n42\n");
}

#[test]
fn an_unusable_cache_is_done_without() {
    let folder = Folder::with("6 * 7");
    assert_eq!(folder.shell("BRAIDC_CACHE=main.hk/cache $BRAIDC run main.hk").success(), "42\n");
}

#[test]
fn an_existing_output_survives_every_failure() {
    let folder = Folder::with("normal(0, 1)");
    folder.write("bad.hk", "1 +");
    folder.write("latin1.hk", b"1\n# \xe9\n");
    folder.write("serial-cc", "#!/bin/sh\ncase \"$*\" in *-fopenmp*) echo unsupported >&2; exit 1;; esac\nexec gcc \"$@\"");
    let failures = [
        ("$BRAIDC build bad.hk -o out", "bad.hk:1:4"),
        ("$BRAIDC emit absent.hk -o out", "cannot read `absent.hk`"),
        ("$BRAIDC build latin1.hk -o out", "line 2 is not UTF-8"),
        ("PATH=/nowhere $BRAIDC build main.hk -o out", "install gcc or clang"),
        ("PATH=/nowhere $BRAIDC build main.hk --target ocaml -o out", "cannot find `ocamlfind`"),
        ("CFLAGS=-nonsense $BRAIDC build main.hk -o out", "cannot build even a trivial program"),
        ("chmod +x serial-cc; $BRAIDC build main.hk -j --cc ./serial-cc -o out", "-j needs OpenMP"),
        ("$BRAIDC build main.hk -o out/inside", "cannot write `out/inside`"),
        ("$BRAIDC emit main.hk -o /dev/full", "No space left"),
        ("$BRAIDC emit main.hk > /dev/full", "No space left"),
        ("trap '' XFSZ; ulimit -f 1; $BRAIDC emit main.hk -o out", "cannot write"),
        ("trap '' XFSZ; ulimit -f 1; $BRAIDC build main.hk -o out", "cannot write"),
    ];
    for (script, complaint) in failures {
        folder.write("out", "precious");
        folder.shell(script).assert_fails(1, complaint);
        assert_eq!(folder.read("out"), "precious");
    }
    assert_eq!(folder.shell("ls -A | grep -c braidc || true").success(), "0\n");
}

#[test]
fn doctor_says_what_works() {
    let folder = Folder::new();
    let report = folder.braidc(&["doctor"]).outcome().success();
    assert!(report.contains("OpenMP        yes"), "{report}");
    let outcome = folder.braidc(&["doctor"]).env("PATH", "/nowhere").outcome();
    assert!(outcome.status == Some(1) && outcome.stdout.contains("install gcc or clang"));
}
