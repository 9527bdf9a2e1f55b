//! A sampler's CSV, its progress, and how it ends when it is interrupted.

use crate::summaries::{COIN, MIXED};
use crate::support::{C, Folder, OCAML, Run, THREADS, assert_close, weighted_draws};

#[test]
fn csv_holds_the_printed_draws() {
    let program = "a <~ normal(0, 1)\nxs <~ plate _ of 2: poisson(5)
if a < -1: reject. measure(pair(real, array(nat))) else: weight(exp(a), return (a, xs))";
    for flags in [THREADS, OCAML] {
        let folder = Folder::built(program, flags);
        let print = |args: &[&str]| folder.main(&["-n", "30000", "-s", "1"]).args(args).outcome();
        let row = |(weight, value): (f64, Vec<f64>)| {
            format!("{},{},{},{}\n", value[0], value[1], value[2], weight.ln())
        };
        let rows: String = weighted_draws(&print(&[]).success()).into_iter().map(row).collect();
        let (found, wanted) =
            (print(&["--csv"]).success(), format!("a,xs.0,xs.1,log_weight\n{rows}"));
        assert_eq!(crate::support::difference(&found, &wanted, 1e-13, 1.0), None);
    }
}

#[test]
fn columns_are_named_after_what_is_returned() {
    let headers = [
        ("normal(0, 1)", "value"),
        (
            "x' <~ normal(0, 1)\nlog_weight = x'\nreturn (x', x', log_weight, 1)",
            "x_,x__2,log_weight_3,value4",
        ),
        (
            "def m(s prob):\n  é <~ normal(0, s)\n  p = (é, [[(1, true)]])\n  return (p, ())\nm(1)",
            "p.1,p.2.0.0.1,p.2.0.0.2",
        ),
        ("x <~ normal(0, 1)\ny = -x\nif x < 0: return (x, y) else: return (x, x)", "x,value2"),
    ];
    for (program, header) in headers {
        let csv = Folder::built(program, C).main(&["--csv", "-n1"]).outcome().success();
        assert_eq!(csv.lines().next(), Some(format!("{header},log_weight").as_str()));
    }
}

#[test]
fn draws_of_several_sizes_need_the_long_form() {
    let folder = Folder::built(MIXED, THREADS);
    let outcome = folder.main(&["--csv", "-s1"]).outcome();
    outcome.assert_fails(1, "use --csv=long");
    let widths = Vec::from_iter(outcome.stdout.lines().map(|line| line.split(',').count()));
    assert!(widths.len() > 1 && widths.iter().all(|&width| width == widths[0]), "{outcome:?}");
    let lines = folder.main(&["-n5000", "-s1"]).outcome().success();
    let long = folder.main(&["--csv=long", "-n5000", "-s1"]).outcome().success();
    let cells = long.lines().map(|line| Vec::from_iter(line.split(',')));
    let elements = cells.filter(|row| row[1].starts_with("xs.") && row[1] != "xs.size");
    let found = Vec::from_iter(elements.map(|row| row[2]));
    let wanted = Vec::from_iter(lines.lines().map(|line| line.split(['[', ']']).nth(1).unwrap()));
    assert_close(&found.join(" "), &wanted.join(" "), 0.0);
}

#[test]
fn pandas_and_r_read_the_csv_as_it_is() {
    let folder = Folder::built(
        "x <~ normal(0, 1)\nk <~ poisson(3)\nis_low = x < 0\ntiny = exp(x - 2000)
odd = [log(0), ∞, log(0) * 0, 1e-7, 1e20]
some = if is_low: (just(x). maybe(real)) else: (nothing. maybe(real))
weight(if k == 0: 0 else: tiny, return (x, k, is_low, tiny, odd, some))",
        C,
    );
    folder.write(
        "read.py",
        "import numpy, pandas
d = pandas.read_csv('draws.csv')
s = pandas.read_csv('summary.csv', index_col='name')
long = pandas.read_csv('long.csv')
print(*d.columns, ''.join(it.kind for it in [*d.dtypes, long.value.dtype]))
w = numpy.exp(d.log_weight - d.log_weight.max())
print(numpy.isclose((w * d.x).sum() / w.sum(), s['mean']['x']), *d.iloc[0, 4:9])
print((d['some.just.value'].isna() == d['some.nothing']).all(), len(d))
",
    );
    folder.write(
        "read.R",
        "d <- read.csv('draws.csv')
s <- read.csv('summary.csv', row.names = 1)
long <- read.csv('long.csv')
cat(names(d), paste(substr(c(sapply(d, class), class(long$value)), 1, 1), collapse = ''), '\\n')
w <- exp(d$log_weight - max(d$log_weight))
cat(isTRUE(all.equal(weighted.mean(d$x, w), s['x', 'mean'])), unlist(d[1, 5:9]), '\\n')
cat(all(is.na(d$some.just.value) == d$some.nothing), nrow(d), '\\n')
",
    );
    let script = "./main -n 500 -s 1 --csv > draws.csv; ./main -n 500 -s 1 --csv=long > long.csv
        ./main -n 500 -s 1 --csv --summary > summary.csv; /usr/bin/python3 read.py; Rscript read.R";
    let names = "x k is_low tiny odd.0 odd.1 odd.2 odd.3 odd.4 some.nothing some.just some.just.value log_weight";
    let wanted = format!(
        "{names} fibffffffbbfff True -inf inf nan 1e-07 1e+20 True 500
         {names} nilnnnnnnllnnn TRUE -Inf Inf NaN 1e-07 1e+20 TRUE 500"
    );
    assert_close(&folder.shell(script).success(), &wanted, 1e-15);
}

/// Runs `./main`, and sends it a signal once it has made draws for a while.
fn interrupted(signal: &str, args: &str) -> String {
    format!(
        "set -m; ./main {args} > out & job=$!
        until (( $(cut -d ' ' -f 14 /proc/$job/stat) > 5 )); do sleep 0.01; done
        set +m; kill -{signal} $job; trap : INT; wait $job || echo $?"
    )
}

#[test]
fn an_interruption_leaves_whole_lines_or_the_summary_so_far() {
    for flags in [C, THREADS, OCAML] {
        let folder = Folder::built(COIN, flags);
        let print = |args: &[&str]| folder.main(&["7", "3", "-s1"]).args(args).outcome().success();
        assert_eq!(folder.shell(&interrupted("TERM", "7 3 -s1 --csv")).success(), "143\n");
        let rows = folder.read("out");
        assert!(rows == print(&["--csv", "-n", &(rows.lines().count() - 1).to_string()]));

        let outcome = folder.shell(&interrupted("INT", "7 3 -s1 --csv --summary -n 1e15"));
        let summary = folder.read("out");
        let count = summary.trim_end().rsplit(',').next().unwrap();
        outcome.assert_fails(0, &format!("interrupted after {count} of 1000000000000000 draws"));
        assert_eq!(outcome.stdout, "130\n");
        assert_close(&summary, &print(&["--csv", "--summary", "-n", count]), 1e-9);
    }
}

#[test]
fn progress_shows_only_on_a_terminal() {
    let folder = Folder::built(COIN, C);
    // The second run gets a real Ctrl-C, once it shows progress.
    let script = r#"run='exec ./main 7 3 --summary -n 1e12'; : > screen
        $run 2> errors > /dev/null &
        (until grep -q left screen; do sleep 0.02; done; printf '\003') |
          env --default-signal=INT script -qc "$run" /dev/null > screen
        kill $!; wait $! || cat screen"#;
    let screen = folder.shell(script).success();
    let (progress, rest) = screen.split_once("main: warning: interrupted").unwrap();
    assert!(progress.contains(" draws (0%), ") && progress.ends_with("   \r"), "{progress:?}");
    assert!(rest.contains(" of 1000000000000 (interrupted)"), "{rest}");
    assert!(!folder.read("errors").contains('\r'));
}

#[test]
fn a_build_without_weights_gives_no_unweighted_answer() {
    let folder = Folder::with(COIN);
    folder.braidc(&["hkc", "-w", "--make", "cc", "main.hk", "-o", "main"]).outcome().success();
    folder.main(&["7", "3", "--summary"]).outcome().assert_fails(2, "need the weights");
}

#[test]
fn emitted_samplers_stand_alone() {
    let folder =
        Folder::with("x <~ uniform(0, 1)\nif x < 0.5: return x else: reject. measure(real)");
    // With no -lm, which hkc's manual puts where Debian's linker ignores it.
    let in_c = "$BRAIDC emit main.hk > main.c; cc -std=c99 -Wall -Werror main.c -o main
        ./main --summary -s1 > summary; ./main -n 99 -s1";
    let in_ocaml =
        "$BRAIDC emit --target ocaml main.hk > main.ml; ocamlfind ocamlopt main.ml -o main
        ./main -n 99 -s1";
    assert_eq!(folder.shell(in_c).success(), folder.shell(in_ocaml).success());
    assert!(folder.read("summary").contains("log mass        -0.69"));
    folder.main(&["--summary"]).outcome().assert_fails(2, "make the sampler with `braidc build`");
}

#[test]
fn an_ocaml_sampler_fails_as_one_in_c_does() {
    let program = "fn n int:\n x <~ normal(n, 1)\n return real2prob(x)";
    let [in_c, in_ocaml] = [C, OCAML].map(|flags| Folder::built(program, flags));
    let [wanted, found] = [&in_c, &in_ocaml].map(|folder| folder.main(&["3", "-s1"]).outcome());
    found.assert_fails(1, "main.hk:3:9: error: -0.");
    assert_close(&found.stdout, &wanted.stdout, 1e-12);
    in_ocaml.main(&["9000000000000000000"]).outcome().assert_fails(1, "63 bits");
}
