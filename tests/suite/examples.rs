//! The commands in the examples' headers work, and the examples are right.

use std::f64::consts::LN_10;

use statrs::function::beta::ln_beta;

use crate::support::{Folder, ROOT, assert_close, numbers, weighted_draws};

/// Runs the indented commands in the example's first comment, with more text after the last.
fn run_header(example: &str, more: &str) -> String {
    let source = std::fs::read_to_string(format!("{ROOT}/examples/{example}")).unwrap();
    let commands = source.lines().filter_map(|line| {
        ["#   ", "//   ", "--   "].iter().find_map(|mark| line.strip_prefix(mark))
    });
    let script = commands.collect::<Vec<_>>().join("\n");
    Folder::new()
        .shell(&format!("ln -s '{ROOT}/examples'; braidc() {{ $BRAIDC \"$@\"; }}\n{script} {more}"))
        .success()
}

fn weighted_mean(output: &str, component: usize) -> f64 {
    let draws = weighted_draws(output);
    let total: f64 = draws.iter().map(|(weight, _)| weight).sum();
    draws.iter().map(|(weight, value)| weight * value[component]).sum::<f64>() / total
}

#[test]
fn the_coin_has_a_beta_posterior() {
    assert!((weighted_mean(&run_header("coin.hk", "-n100000 -s1"), 0) - 9.0 / 14.0).abs() < 0.003);
    assert_eq!(run_header("call_from_c.c", ""), "0.64\n");
}

#[test]
fn the_evidence_is_a_ratio_of_beta_functions() {
    let output = run_header("evidence.hk", "").replacen('e', " ", 1);
    let [digits, tens, mean] = numbers(&output)[..] else { panic!("{output}") };
    let wanted = [ln_beta(7002.0, 3002.0) - ln_beta(2.0, 2.0), 7002.0 / 10004.0];
    assert_close(&format!("{} {mean}", digits.ln() + tens * LN_10), &format!("{wanted:?}"), 1e-9);
}

/// The points' x sum to 0, so the two posteriors are independent normals.
#[test]
fn the_regression_has_a_normal_posterior() {
    let output = run_header("regression.hk", "-n500000 -s1");
    for (component, mean) in [9.1 / 0.25 / (9.0 / 0.25 + 0.25), 12.25 / 0.25 / (15.0 / 0.25 + 0.25)]
        .into_iter()
        .enumerate()
    {
        assert!((weighted_mean(&output, component) - mean).abs() < 0.015);
    }
}

/// The root of x e^x = 1 is the omega constant.
#[test]
fn the_little_language_finds_a_root() {
    assert!(run_header("derivatives.mc", "").ends_with("f is 0 at 0.56714329041\n"));
}

#[test]
fn the_factorial_is_exact() {
    assert_eq!(run_header("factorial.mc", ""), format!("{}\n", (1..=30).product::<u128>()));
}

#[test]
fn the_glider_moves_along_the_diagonal() {
    assert_eq!(
        run_header("life.fut", "&& braidc test examples/life.fut > /dev/null"),
        "[1i64, 2i64, 3i64, 3i64, 3i64]\n[2i64, 3i64, 1i64, 2i64, 3i64]\n"
    );
}
