//! `--summary`, checked against closed forms and against the draws themselves.

use std::collections::HashMap;

use statrs::distribution::{Beta, Cauchy, ContinuousCDF, Gamma, Normal};
use statrs::function::beta::ln_beta;

use crate::support::{C, Folder, OCAML, Outcome, Run, SANITIZERS, THREADS, weighted_draws};

const LEVELS: [f64; 5] = [0.025, 0.25, 0.5, 0.75, 0.975];

pub const COIN: &str = include_str!("../../examples/coin.hk");

/// Rejections, weights, an array whose size varies, and a sum.
pub const MIXED: &str = "k <~ poisson(2)
xs <~ plate i of k + 1: normal(i, 1)
u <~ uniform(0, 1)
low = if u < 0.5: (just(u). maybe(real)) else: (nothing. maybe(real))
if u < 0.1: reject. measure(pair(array(real), pair(maybe(real), nat)))
else: weight(real2prob(u), return (xs, low, k))";

#[derive(Debug)]
struct Row {
    mean: f64,
    error: f64,
    deviation: f64,
    quantiles: [f64; 5],
    effective_size: f64,
}

fn rows(csv: &str) -> HashMap<String, Row> {
    let row = |line: &str| {
        let (name, rest) = line.split_once(',').unwrap();
        let cell = |text: &str| if text == "NA" { f64::NAN } else { text.parse().unwrap() };
        let cells: Vec<f64> = rest.split(',').map(cell).collect();
        let (mean, error, deviation) = (cells[0], cells[1], cells[2]);
        let quantiles = cells[3..8].try_into().unwrap();
        (name.to_owned(), Row { mean, error, deviation, quantiles, effective_size: cells[8] })
    };
    csv.lines().skip(1).map(row).collect()
}

fn run(folder: &Folder, args: &str) -> Outcome {
    folder.main(&Vec::from_iter(args.split(' '))).outcome()
}

fn summary(folder: &Folder, args: &str) -> HashMap<String, Row> {
    rows(&run(folder, &format!("--summary --csv {args}")).success())
}

impl Row {
    fn score(&self, truth: f64) -> f64 {
        (self.mean - truth) / self.error
    }

    #[track_caller]
    fn assert_estimates(&self, truth: f64) {
        assert!(self.score(truth).abs() < 4.0, "{self:?} misses {truth}");
    }

    #[track_caller]
    fn assert_quantiles(&self, truth: impl ContinuousCDF<f64, f64>) {
        for (level, quantile) in LEVELS.into_iter().zip(self.quantiles) {
            let error = (level * (1.0 - level) / self.effective_size).sqrt();
            assert!((truth.cdf(quantile) - level).abs() < 4.0 * error, "{level} in {self:?}");
        }
    }
}

/// The posterior's parameters, and the log of the evidence.
fn coin_posterior(heads: f64, tails: f64) -> (f64, f64, f64) {
    (heads + 2.0, tails + 2.0, ln_beta(heads + 2.0, tails + 2.0) - ln_beta(2.0, 2.0))
}

#[test]
fn a_conjugate_posterior_at_any_size_of_weight() {
    for flags in [C, OCAML] {
        let folder = Folder::built(COIN, flags);
        // The weights are near 1e-3, either side of a double's range, 1e-1000 and 1e-26500.
        for (heads, tails) in [(7, 3), (803, 344), (2640, 1130), (70_000, 30_000)] {
            let found = summary(&folder, &format!("{heads} {tails} -n 400000 -s 1"));
            let (a, b, log_mass) = coin_posterior(heads.into(), tails.into());
            let (bias, deviation) = (&found["bias"], (a * b / (a + b + 1.0)).sqrt() / (a + b));
            bias.assert_estimates(a / (a + b));
            bias.assert_quantiles(Beta::new(a, b).unwrap());
            assert!((bias.deviation / deviation - 1.0).abs() < 3.0 / bias.effective_size.sqrt());
            found["log_mass"].assert_estimates(log_mass);
        }
    }
}

#[test]
fn the_errors_are_calibrated() {
    const SEEDS: usize = 400;
    let folder = Folder::built(COIN, C);
    for (heads, tails, count) in [(7, 3, 1000), (2640, 1130, 20_000)] {
        let (a, b, log_mass) = coin_posterior(heads.into(), tails.into());
        let one = |seed| summary(&folder, &format!("{heads} {tails} -n {count} -s {seed}"));
        let runs = Vec::from_iter((0..SEEDS).map(one));
        for (name, truth) in [("bias", a / (a + b)), ("log_mass", log_mass)] {
            let scores = Vec::from_iter(runs.iter().map(|run| run[name].score(truth)));
            let spread = (scores.iter().map(|z| z * z).sum::<f64>() / SEEDS as f64).sqrt();
            let covered = scores.iter().filter(|z| z.abs() < 1.96).count() as f64 / SEEDS as f64;
            println!("{name} of {heads} and {tails}: spread {spread:.3}, coverage {covered}");
            assert!((0.88..1.12).contains(&spread) && (0.915..0.985).contains(&covered));
        }
    }
}

#[test]
fn every_figure_is_that_of_the_printed_draws() {
    let folder = Folder::built(
        "x <~ normal(0, 1)\nk <~ poisson(3)
if x < -1: reject. measure(pair(real, nat)) else: weight(exp(x), return (x, k))",
        C,
    );
    let draws = weighted_draws(&run(&folder, "-n 3000 -s 5").success());
    let found = summary(&folder, "-n 3000 -s 5");
    let assert_near = |a: f64, b: f64| assert!((a - b).abs() <= 1e-11 * b.abs(), "{a} is not {b}");
    let total: f64 = draws.iter().map(|(weight, _)| weight).sum();
    let size = total * total / draws.iter().map(|(weight, _)| weight * weight).sum::<f64>();
    assert_near(found["log_mass"].mean, (total / 3000.0).ln());
    assert_near(found["log_mass"].effective_size, size);
    assert_near(found["rejected"].mean, 1.0 - draws.len() as f64 / 3000.0);
    for (at, name) in ["x", "k"].into_iter().enumerate() {
        let mut pairs = Vec::from_iter(draws.iter().map(|(w, value)| (w / total, value[at])));
        let mean: f64 = pairs.iter().map(|(w, x)| w * x).sum();
        let spread = |power| {
            let sum: f64 = pairs.iter().map(|(w, x)| w.powi(power) * (x - mean).powi(2)).sum();
            (sum * size / (size - 1.0)).sqrt()
        };
        assert_near(found[name].mean, mean);
        assert_near(found[name].deviation, spread(1));
        assert_near(found[name].error, spread(2));
        pairs.sort_by(|a, b| a.1.total_cmp(&b.1));
        for (level, quantile) in LEVELS.into_iter().zip(found[name].quantiles) {
            let mut below = 0.0;
            let reaches = |(weight, _): &&(f64, f64)| {
                below += weight;
                below >= level
            };
            assert_near(quantile, pairs.iter().find(reaches).unwrap().1);
        }
    }
}

#[test]
fn values_of_any_scale_and_tail() {
    let folder = Folder::built(
        "z <~ normal(0, 1)\ny <~ normal(0, 1)\nskewed <~ gamma(0.05, 1)\ncount <~ poisson(1e7)
far = 1e9 + 1e-3 * z\ntiny = 1e-250 * z\nhuge = 1e306 * z\nheavy = z / y
return (far, tiny, huge, heavy, skewed, count, max(z, 0), z < 1)",
        C,
    );
    let found = summary(&folder, "-n 300000 -s 2");
    let normals = [("far", 1e9, 1e-3), ("tiny", 0.0, 1e-250), ("huge", 0.0, 1e306)];
    for (name, mean, deviation) in [&normals[..], &[("count", 1e7, 1e7f64.sqrt())]].concat() {
        found[name].assert_estimates(mean);
        found[name].assert_quantiles(Normal::new(mean, deviation).unwrap());
        assert!((found[name].deviation / deviation - 1.0).abs() < 0.01, "{:?}", found[name]);
    }
    found["heavy"].assert_quantiles(Cauchy::new(0.0, 1.0).unwrap());
    let skewed = &found["skewed"];
    // The reference takes so small a value for 0, where its distribution is a plain power.
    assert!((skewed.quantiles[0].powf(0.05) / 0.973_504 - 0.025).abs() < 0.002);
    assert!((Gamma::new(0.05, 1.0).unwrap().cdf(skewed.quantiles[3]) - 0.75).abs() < 0.004);
    assert_eq!(found["value7"].quantiles[..2], [0.0, 0.0]);
    found["value8"].assert_estimates(Normal::standard().cdf(1.0));
}

#[test]
fn a_narrow_posterior_in_a_wide_prior() {
    let program = "fn boost real:\n x <~ normal(0, 100)\n _ <~ observe(normal(x, 0.05), 70)
 weight(exp(boost), return x)";
    let folder = Folder::built(program, C);
    let variance = 1.0 / (1e-4 + 400.0f64);
    let evidence =
        statrs::distribution::Continuous::ln_pdf(&Normal::new(0.0, 100.0).unwrap(), 70.0);
    // The second puts the weights on both sides of the largest doubles.
    for boost in [0.0, 708.0, 1e5] {
        let found = summary(&folder, &format!("{boost} -n 3e6 -s 3"));
        found["x"].assert_estimates(70.0 * 400.0 * variance);
        found["x"].assert_quantiles(Normal::new(70.0 * 400.0 * variance, variance.sqrt()).unwrap());
        found["log_mass"].assert_estimates(evidence + boost);
    }
}

#[test]
fn parts_that_only_some_draws_have() {
    let folder = Folder::with(MIXED);
    folder.braidc(&["build", "main.hk"]).env("CFLAGS", SANITIZERS).outcome().success();
    let found = summary(&folder, "-n 100000 -s 4");
    let expectations = [
        ("xs.size", 3.0),
        ("xs.0", 0.0),
        ("xs.4", 4.0),
        ("k", 2.0),
        ("low.just", 0.24 / 0.99),
        ("low.just.value", 0.124 / 3.0 / 0.12),
        ("rejected", 0.1),
        ("log_mass", 0.495f64.ln()),
    ];
    expectations.into_iter().for_each(|(name, truth)| found[name].assert_estimates(truth));
    let outcome = run(&folder, "--summary -n 100000 -s 4");
    assert!(outcome.stderr.contains("warning: few draws have `xs."), "{outcome:?}");
    let shard = |k| format!("./main --summary -n 9000 -s 4 --shard {k}/2");
    let script = format!("({}; {}) | ./main --join -; ./main --csv=long -n 50", shard(1), shard(2));
    folder.shell(&script).success();
}

#[test]
fn threads_change_no_bit() {
    for (program, args) in [(MIXED, "-n 200000"), (COIN, "2640 1130 -n 3000001")] {
        let folder = Folder::built(program, THREADS);
        let on = |threads| {
            folder.shell(&format!("OMP_NUM_THREADS={threads} ./main --summary --csv -s 9 {args}"))
        };
        let alone = on(1).success();
        assert_eq!([on(2).success(), on(5).success()], [alone.as_str(); 2]);
    }
}

#[test]
fn the_report_for_a_person() {
    let folder =
        Folder::built("k <~ categorical([1, 3, 0, 4])\nx <~ uniform(0, 6)\nreturn (k, x)", C);
    let report = run(&folder, "--summary -s 1").success();
    let wanted = "\
draws           1000000
seed            1
rejected        0 (0%)
effective size  1000000
log mass        0 ± 0
";
    assert!(report.starts_with(wanted), "{report}");
    let lines = Vec::from_iter(report.lines().map(|line| Vec::from_iter(line.split_whitespace())));
    assert_eq!(lines[6], ["mean", "error", "deviation", "2.5%", "25%", "50%", "75%", "97.5%"]);
    assert_eq!(
        (lines[7][2], &lines[7][4..6], &lines[7][7..]),
        ("0.0012", &["0", "1"][..], &["3", "3"][..])
    );
    // The bars of k are 1, 3, 0 and 4 lines high, and those of x are level.
    let bars = |line: &Vec<&str>| line.iter().filter(|word| word.starts_with('█')).count();
    assert_eq!(Vec::from_iter(lines[10..14].iter().map(bars)), [1, 2, 2, 3], "{report}");
    assert_eq!(lines[14], ["0", "3"]);
    assert_eq!(lines[17], ["█".repeat(60)]);
}

#[test]
fn what_cannot_be_trusted_is_said() {
    let folder = Folder::built(
        "fn case nat:
  x <~ normal(0, 1)
  u <~ uniform(0, 1)
  w = [exp(8 * x), 1, 1, 1, 0, ∞, 1, 1][case]
  p = [1, exp(-2000 + x), 1, 1, 1, 1, 1, 1][case]
  y = [x, x, log(real2prob(max(x, 0))), if u < 0.8: 1000.3 + 1e-6 * x else: x, x, x, x, x][case]
  if case == 6: reject. measure(pair(prob, real))
  else: weight(w, return (p, if case == 7: prob2real(real2prob(x + 3)) else: y))",
        C,
    );
    let cases = [
        (0, "too small to trust this summary"),
        (0, "values of `p` are too small for a double"),
        (0, "values of `value2` are NaN, infinite"),
        (0, "the quantiles of `value2` are known only within"),
        (1, "all 100000 draws have weight 0"),
        (1, "100000 of 100000 draws have a weight that is infinite or NaN"),
        (1, "all 100000 draws were rejected: the measure has no mass"),
        (1, "is not a prob"),
    ];
    for (case, (status, complaint)) in cases.into_iter().enumerate() {
        let outcome = run(&folder, &format!("{case} --summary -n 100000 -s 1"));
        outcome.assert_fails(status, complaint);
        assert_eq!((outcome.stderr.lines().count(), outcome.stdout.is_empty()), (1, status == 1));
    }
    run(&folder, "0 --summary -n 0").assert_fails(1, "there are no draws");
    run(&folder, "0 --sumary").assert_fails(2, "there is no option `--sumary`");
}

#[test]
fn a_sampler_that_rejects_everything_says_so() {
    for flags in [C, OCAML] {
        let folder = Folder::built("reject. measure(real)", flags);
        run(&folder, "-n 50").assert_fails(0, "all 50 draws were rejected");
        run(&folder, "--summary").assert_fails(1, "all 1000000 draws were rejected");
        run(&folder, "-s 1").assert_fails(1, "the first 100000000 draws were all rejected");
        assert_eq!(run(&folder, "--csv -n 5").success(), "value,log_weight\n");
    }
}

#[test]
fn memory_does_not_grow_with_the_draws() {
    let folder = Folder::built("fn n nat: plate _ of n: normal(0, 1)", THREADS);
    for args in ["1 -n 1e7", "200 -n 50000", "20000 -n 300"] {
        let script =
            format!("OMP_NUM_THREADS=2 /usr/bin/time -o peak -f %M ./main --summary {args}");
        folder.shell(&script).success();
        let kibibytes: u64 = folder.read("peak").trim().parse().unwrap();
        assert!(kibibytes < 50 << 10, "{args} takes {kibibytes} KiB");
    }
}
