//! hkc's command line, and C programs that call the functions of `-F`.

use crate::support::{Folder, numbers};

const LINK: &str = "ln -s $BRAIDC hkc";

/// Compiles each program to a function of its name, and runs a C program that calls them.
fn called_from_c(functions: &[(&str, &str)], caller: &str) -> String {
    let folder = Folder::new();
    folder.write(
        "caller.c",
        format!("#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n{caller}\n"),
    );
    for (name, program) in functions {
        folder.write(&format!("{name}.hk"), program);
    }
    let run = |(cc, hkc_flags): (&str, &str)| {
        let script = format!(
            r#"for f in *.hk; do $BRAIDC hkc {hkc_flags} -F ${{f%.hk}} $f -o ${{f%.hk}}.c; done
               {cc} -std=c99 -Wall -Werror -O1 -fsanitize=address,undefined -fno-sanitize-recover=all *.c -lm
               ./a.out"#
        );
        folder.shell(&script).success()
    };
    let [gcc, clang] = [("gcc -fopenmp", "-j"), ("clang", "")].map(run);
    assert_eq!(gcc, clang);
    gcc
}

#[test]
fn the_usual_ways_to_build() {
    let folder = Folder::with("summate i from 1 to 100000000:\n  nat2real(i) / nat2real(i)");
    let script = format!(
        "{LINK}
         ./hkc main.hk -o foo.c; gcc foo.c -lm; ./a.out
         ./hkc -j main.hk -o foo.c; gcc -lm -fopenmp foo.c -o foo.bin; ./foo.bin
         ./hkc main.hk --make gcc -o made; ./made
         ./hkc - -g -S -O 1 -m clang < main.hk; ./a.out"
    );
    assert_eq!(folder.shell(&script).success(), "99999999.00000000000000000\n".repeat(4));
}

#[test]
fn weights_are_printed_unless_refused() {
    let folder = Folder::with("return 0.5");
    let script = format!(
        r#"{LINK}; for flag in "" -w --show-prob-log; do ./hkc main.hk $flag -m gcc; ./a.out -n1; done"#
    );
    let wanted = "1.00000000000000000\t0.50000000000000000\n0.50000000000000000\nexp(0.00000000000000000)\texp(-0.69314718055994529)\n";
    assert_eq!(folder.shell(&script).success(), wanted);
}

#[test]
fn arrays_are_structs_and_probs_are_logarithms() {
    let functions = [
        ("mean", "fn x array(real): (summate i from 0 to size(x): x[i]) / size(x)"),
        (
            "shares",
            "fn w array(prob): array i of size(w): w[i] / summate j from 0 to size(w): w[j]",
        ),
        ("differences", "fn a array(nat): fn k int: array i of size(a): a[i] - k"),
    ];
    let caller = r#"
        struct arrayNat { int size; int *data; };
        struct arrayInt { int size; int *data; };
        struct arrayReal { int size; double *data; };
        struct arrayProb { int size; double *data; };
        double mean(struct arrayReal);
        struct arrayProb shares(struct arrayProb);
        struct arrayInt differences(struct arrayNat, int);
        int main(void) {
          struct arrayProb p = shares((struct arrayProb){2, (double[]){-2000, -2000 + log(3)}});
          struct arrayInt d = differences((struct arrayNat){2, (int[]){1, 9}}, 4);
          printf("%g ", mean((struct arrayReal){3, (double[]){1, 2, 6}}));
          printf("%g %g %d %d %d", exp(p.data[0]), exp(p.data[1]), d.size, d.data[0], d.data[1]);
          free(p.data);
          free(d.data);
        }"#;
    assert_eq!(called_from_c(&functions, caller), "3 0.25 0.75 2 -3 5");
}

#[test]
fn a_measure_returns_its_log_weight() {
    let program = "x <~ uniform(0, 1)\nif x < 0.5: weight(3, return x) else: reject. measure(real)";
    let caller = r#"
        double measure(double *sample);
        void measure_seed(unsigned long long);
        int main(void) {
          double sample, mass = 0;
          for (int draw = 0; draw < 100000; draw++) mass += exp(measure(&sample)) / 100000;
          measure_seed(7);
          while (isinf(measure(&sample))) {}
          printf("%.1f %.17f", mass, sample);
        }"#;
    let executable =
        Folder::with(program).shell("$BRAIDC run main.hk -- -s7 | head -n 1").success();
    assert_eq!(
        numbers(&called_from_c(&[("measure", program)], caller)),
        [1.5, numbers(&executable)[1]]
    );
}

#[test]
fn pairs_sums_and_nested_arrays_cross_both_ways() {
    let program = "fn rows array(array(nat)): fn m maybe(prob):
        match m:
          nothing(): (right(size(rows)), rows). pair(either(prob, nat), array(array(nat)))
          just(p): (left(p * 2), [rows[1]]). pair(either(prob, nat), array(array(nat)))";
    let caller = r#"
        struct row { int size; int *data; };
        struct rows { int size; struct row *data; };
        struct maybe { int index; double just; };
        struct result { struct { int index; double left; int right; } a; struct rows b; };
        struct result pick(struct rows, struct maybe);
        int main(void) {
          struct rows rows = {2, (struct row[]){{0, NULL}, {2, (int[]){4, 5}}}};
          struct result r = pick(rows, (struct maybe){1, log(3)});
          printf("%d %g %d %d", r.a.index, exp(r.a.left), r.b.size, r.b.data[0].data[1]);
          free(r.b.data[0].data);
          free(r.b.data);
        }"#;
    assert_eq!(called_from_c(&[("pick", program)], caller), "0 6 1 5");
}

#[test]
fn a_failure_goes_to_the_handler_and_leaks_nothing() {
    let program =
        "fn n nat: fn k nat:\n a = array i of n: array j of 3: exp(i + j)\n (size(a[k]) * k) ^ 2";
    let caller = r#"
        int square(int, int);
        void square_on_error(void (*)(const char *));
        static void handler(const char *message) { puts(message); }
        int main(void) {
          square_on_error(handler);
          square(100000, 100000);
          square(100000, 99999);
          printf("%d", square(5, 2));
        }"#;
    let wanted = "square.hk:3:8: error: index 100000 is out of bounds for an array of size 100000
square: error: the result 89998200009 does not fit in a C int\n36";
    assert_eq!(called_from_c(&[("square", program)], caller), wanted);
}
