//! Random well-typed programs must mean the same in every kind of build.
//!
//! `RANDOM_PROGRAMS=FIRST..END` tries other programs than the usual ones.

use std::ops::Range;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::generator::Generator;
use crate::support::{EVERY_BUILD, Folder, Run, UNOPTIMISED, difference, numbers, output_of};

fn program_numbers() -> Range<u64> {
    let chosen = std::env::var("RANDOM_PROGRAMS").unwrap_or_else(|_| "0..20".to_owned());
    let (first, end) = chosen.split_once("..").expect("a range");
    first.parse().unwrap()..end.parse().unwrap()
}

fn compare_builds(kind: &str, write: fn(&mut Generator) -> String, options: &[&str]) {
    let mut faults = Vec::new();
    for number in program_numbers() {
        let mut generator = Generator::new(number);
        let (program, arguments) = (write(&mut generator), generator.arguments());
        let path = format!("{}/{kind}-{number}.hk", env!("CARGO_TARGET_TMPDIR"));
        let folder = Folder::with(&program);
        let run = |flags: &[&str]| {
            let mut command = folder.braidc(&["run", "main.hk"]);
            command.args(flags).arg("--").args(options).args(&arguments).outcome()
        };
        let plain = run(UNOPTIMISED);
        for flags in EVERY_BUILD {
            let other = run(flags);
            let fault = match other.status {
                Some(0) => difference(&other.stdout, &plain.stdout, 1e-6, 1.0),
                _ => Some(other.stderr),
            };
            if let Some(fault) = fault {
                std::fs::write(&path, format!("{program}\n# {}\n", arguments.join(" "))).unwrap();
                faults.push(format!("{path} with {flags:?}: {fault}"));
                break;
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn values_agree() {
    compare_builds("value", Generator::value_program, &[]);
}

/// A draw is a function of its key, so even single draws agree.
#[test]
fn draws_agree() {
    compare_builds("sampler", Generator::sampler_program, &["-n9", "-s1"]);
}

/// An expression over the probs `p[i]` and `exp(l[i])`, and the logarithm of its value.
fn prob_expression(random: &mut StdRng, logs: &[f64], depth: u32) -> (String, f64) {
    let at = random.random_range(0..logs.len());
    if depth == 0 {
        return (
            if random.random() { format!("p[{at}]") } else { format!("exp(l[{at}])") },
            logs[at],
        );
    }
    let [(a, x), (b, y)] = [(); 2].map(|()| prob_expression(random, logs, depth - 1));
    let add = |x: f64, y: f64| {
        if x == y { x + 2f64.ln() } else { x.max(y) + (-(x - y).abs()).exp().ln_1p() }
    };
    match random.random_range(0..11) {
        0 | 1 => (format!("({a} + {b})"), add(x, y)),
        2 if y.is_finite() => (format!("({a} / {b})"), x - y),
        3 => (format!("sqrt({a})"), x / 2.0),
        4 => (format!("({a} ** 2.5)"), x * 2.5),
        5 => (format!("min({a}, {b})"), x.min(y)),
        6 => (format!("(if {a} < {b}: {b} else: {a})"), x.max(y)),
        7 => (format!("(summate _ from 0 to size(p): {a})"), x + (logs.len() as f64).ln()),
        8 => (
            format!("(product i from 0 to size(p): {a} + p[i])"),
            logs.iter().map(|&y| add(x, y)).sum(),
        ),
        _ => (format!("({a} * {b})"), x + y),
    }
}

#[test]
fn probs_of_any_size_agree_with_their_logarithms() {
    let logs = [
        f64::NEG_INFINITY,
        -90000.0,
        -745.0,
        -705.0,
        -300.0,
        -1.5,
        0.0,
        2.0,
        280.0,
        701.0,
        712.0,
        5000.0,
    ];
    let argument = format!("{logs:?}");
    for number in program_numbers().step_by(4) {
        let mut random = StdRng::seed_from_u64(number);
        let terms: Vec<_> =
            (0..30).map(|at| prob_expression(&mut random, &logs, 1 + at % 3)).collect();
        let list: Vec<_> = terms.iter().map(|(text, _)| format!("log({text})")).collect();
        let program = format!(
            "fn l array(real):\n p = array i of size(l): exp(l[i])\n [{}]",
            list.join(", ")
        );
        for flags in EVERY_BUILD {
            let found = numbers(&output_of(&program, flags, &[&argument]));
            assert_eq!(found.len(), terms.len());
            for (found, (text, wanted)) in found.into_iter().zip(&terms) {
                let is_right = found == *wanted || (found - wanted).abs() < 1e-8;
                assert!(is_right, "with {flags:?}, log({text}) is {found}, not {wanted}");
            }
        }
    }
}
