//! Hakaru's harder corners, against values worked out by mathematics.

use std::f64::consts::{E, PI};

use statrs::distribution::{Beta, Continuous, Discrete, Gamma, Normal, Poisson, Weibull};
use statrs::function::gamma::ln_gamma;

use crate::support::{TARGETS, assert_close, assert_value, output_of};

fn assert_each(terms: &[(&str, f64)], tolerance: f64) {
    let (texts, values): (Vec<&str>, Vec<f64>) = terms.iter().copied().unzip();
    let program = format!("fn one prob: [({})]. array(real)", texts.join("), ("));
    for target in TARGETS {
        assert_close(&output_of(&program, target, &["1"]), &format!("{values:?}"), tolerance);
    }
}

#[test]
fn integrals() {
    let terms = [
        ("integrate x from 0 to one: 1 / sqrt(abs(x))", 2.0),
        ("integrate x from -∞ to ∞: 1 / real2prob(1 + x ^ 2)", PI),
        ("integrate x from -∞ to ∞: exp(-(x - 1000) ^ 2)", PI.sqrt()),
        ("integrate x from -∞ to 1: exp(x)", E),
        ("integrate x from 0 to 3: if x < 1.234: 2.0 else: 0.0", 2.468),
        ("integrate x from 0 to 1: integrate y from 0 to x: abs(x * y)", 0.125),
        ("integrate x from 2 to 1: one", 0.0),
        ("log(integrate x from 0 to ∞: exp(-5000 - x))", -5000.0),
        ("summate i from 1 to ∞: one / i ^ 2", PI * PI / 6.0),
    ];
    assert_each(&terms, 1e-7);
}

#[test]
fn expectations() {
    let terms = [
        ("expect x <~ normal(3, 2): abs(x * x)", 13.0),
        ("expect x <~ gamma(0.2, 3): x", 0.6),
        ("expect x <~ beta(0.5, 1.5): x", 0.25),
        ("expect x <~ weibull(2, 1): x", 2.0),
        ("expect k <~ poisson(30): k * k", 930.0),
        ("expect k <~ categorical([1, 0, 3]. array(prob)): k", 1.5),
        ("expect k <~ counting: 0.5 ** abs(k)", 3.0),
        ("m = weight(2, uniform(0, 1)) <|> uniform(1, 2)\n  expect x <~ m: abs(x)", 2.5),
    ];
    for term in terms {
        assert_each(&[(&term.0.replace("\n  ", &format!("\n{:15}", "")), term.1)], 1e-7);
    }
}

#[test]
fn densities() {
    let terms = [
        ("normal(1, 2), 0.3", Normal::new(1.0, 2.0).unwrap().pdf(0.3)),
        ("gamma(2.5, 2), 0.3", Gamma::new(2.5, 0.5).unwrap().pdf(0.3)),
        ("beta(2.5, 40), 0.3", Beta::new(2.5, 40.0).unwrap().pdf(0.3)),
        ("weibull(2, 1.5), 0.3", Weibull::new(1.5, 2.0).unwrap().pdf(0.3)),
        ("poisson(900), 870", Poisson::new(900.0).unwrap().pmf(870)),
        ("uniform(1, 5), 2", 0.25),
        ("uniform(1, 5), 6", 0.0),
        ("plate i of 2: normal(i, 1), [0, 1]", 0.5 / PI),
    ];
    let texts = terms.map(|(observation, _)| format!("expect _ <~ observe({observation}): 1"));
    let terms: Vec<_> =
        texts.iter().zip(terms).map(|(text, (_, density))| (text.as_str(), density)).collect();
    assert_each(&terms, 1e-10);
}

#[test]
fn the_gamma_function_over_its_range() {
    let points = [1e-300, 0.01, 0.5, 1.5, 7.99, 8.0, 23.0, 24.0, 171.7, 1e9];
    let program = "fn x array(prob): array i of size(x): log(gammaFunc(x[i])) + 10";
    assert_value(
        program,
        &[&format!("{points:?}")],
        &format!("{:?}", points.map(|x| ln_gamma(x) + 10.0)),
    );
}

#[test]
fn a_loop_that_never_runs_raises_no_hoisted_failure() {
    let program = "fn a array(nat): fn n nat:
        (summate i from 0 to n: a[5] + i,
         summate i from 0 to 9: if i < size(a): a[i] + a[0] else: 0,
         array k of n: summate i from 0 to 9: if a[i] == k: 1 else: 0)";
    assert_value(program, &["[]", "0"], "0 0");
}

#[test]
fn an_int_sum_overflows_only_if_its_total_does() {
    let program = "fn k int: summate i from 0 to 40: if i < 20: k else: -k";
    assert_value(program, &["4000000000000000000"], "0");
}

#[test]
fn filtered_sums_in_two_dimensions() {
    let program = "fn a array(nat): fn b array(nat):
        array j of 2: array k of 3: summate i from 0 to size(a): if a[i] == j && b[i] == k: i + 1 else: 0";
    assert_value(program, &["[0,1,1,0,5,1]", "[0,2,2,1,0,7]"], "1 4 0  0 0 5");
}
