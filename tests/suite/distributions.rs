//! Draws against the distribution functions of `statrs`, and against each other.

use statrs::distribution::{
    Beta, ChiSquared, ContinuousCDF, Discrete, Gamma, Normal, Poisson, Uniform,
};
use statrs::function::gamma::ln_gamma;

use crate::support::{C, Folder, Run, TARGETS, THREADS, numbers, output_of};

const DRAWS: usize = 200_000;
/// The chance that one check fails a right sampler.
const SIGNIFICANCE: f64 = 1e-6;

/// Calls `check` with the draws for each list of parameters, on each target.
fn for_draws<const N: usize>(
    program: &str,
    parameters: &[[f64; N]],
    check: impl Fn([f64; N], Vec<f64>) -> Result<(), String>,
) {
    for target in TARGETS {
        let folder = Folder::built(program, target);
        for &parameters in parameters {
            let mut run = folder.main(&[&format!("-n{DRAWS}"), "-s1"]);
            let draws =
                numbers(&run.args(parameters.map(|it| format!("{it:e}"))).outcome().success());
            assert_eq!(draws.len(), DRAWS);
            check(parameters, draws)
                .unwrap_or_else(|fault| panic!("{parameters:?} {target:?}: {fault}"));
        }
    }
}

/// Kolmogorov and Smirnov's test.
fn fits(mut draws: Vec<f64>, cdf: impl Fn(f64) -> f64) -> Result<(), String> {
    draws.sort_by(f64::total_cmp);
    let size = draws.len() as f64;
    let gaps =
        draws.iter().enumerate().map(|(rank, &x)| (cdf(x) - (rank as f64 + 0.5) / size).abs());
    let widest = gaps.max_by(f64::total_cmp).unwrap();
    let allowed = ((2.0 / SIGNIFICANCE).ln() / (2.0 * size)).sqrt();
    if widest < allowed { Ok(()) } else { Err(format!("the distribution is off by {widest}")) }
}

/// Pearson's test. Neighbouring cells are pooled until they expect enough draws.
fn fits_cells(draws: &[f64], masses: &[f64]) -> Result<(), String> {
    let mut counts = vec![0.0; masses.len()];
    for &draw in draws {
        if masses.get(draw as usize).is_none_or(|&mass| mass == 0.0) {
            return Err(format!("{draw} is impossible"));
        }
        counts[draw as usize] += 1.0;
    }
    let mut pools = vec![(0.0, 0.0)];
    for (count, mass) in counts.iter().zip(masses) {
        let (seen, expected) = pools.pop().unwrap();
        pools.push((seen + count, expected + mass * draws.len() as f64));
        pools.extend(Some((0.0, 0.0)).filter(|_| expected + mass * draws.len() as f64 >= 20.0));
    }
    let statistic: f64 =
        pools.iter().map(|(seen, expected)| (seen - expected).powi(2) / expected.max(5.0)).sum();
    let chance = ChiSquared::new(pools.len() as f64).unwrap().sf(statistic);
    if chance > SIGNIFICANCE {
        Ok(())
    } else {
        Err(format!("chi-squared is {statistic} over {} cells", pools.len()))
    }
}

#[test]
fn uniform() {
    let ranges = [[0.0, 1.0], [-1e300, 1e300], [1.0, 1.000001]];
    for_draws("fn a real: fn b real: uniform(a, b)", &ranges, |[a, b], draws| {
        fits(draws, |x| Uniform::new(a, b).unwrap().cdf(x))
    });
}

#[test]
fn normal() {
    let parameters = [[0.0, 1.0], [-1e6, 1e-3], [0.0, 1e-200], [5.0, 1e200]];
    for_draws("fn m real: fn s prob: normal(m, s)", &parameters, |[mean, sd], draws| {
        fits(draws, |x| Normal::standard().cdf((x - mean) / sd))
    });
}

#[test]
fn normal_far_into_its_tails() {
    let program = "x <~ plate _ of 20000000: normal(0, 1)
return array k of 46: summate i from 0 to size(x): if floor(min(abs(x[i]), 4.5) * 10) == k: 1 else: 0";
    let counts = numbers(&output_of(program, C, &["-n1", "-s1"]));
    let beyond = |cell: usize| {
        if cell == 46 { 0.0 } else { 2.0 * Normal::standard().sf(cell as f64 / 10.0) }
    };
    for (cell, count) in counts.into_iter().enumerate() {
        let expected = 2e7 * (beyond(cell) - beyond(cell + 1));
        assert!(
            (count - expected).abs() < 5.0 * expected.sqrt(),
            "cell {cell} has {count}, not {expected}"
        );
    }
}

/// Over logarithms, since a small shape gives draws far below a double's range.
#[test]
fn gamma() {
    let parameters = [
        [1e-4, 1.0],
        [0.05, 1e100],
        [0.3, 2.0],
        [1.0, 1.0],
        [2.5, 1e-100],
        [40.0, 3.0],
        [1e5, 1.0],
    ];
    let program = "fn k prob: fn s prob:\n x <~ gamma(k, s)\n return log(x / s)";
    for_draws(program, &parameters, |[shape, _], draws| {
        let near_zero = |log: f64| (shape * log - ln_gamma(shape + 1.0)).exp();
        fits(draws, |log| {
            if log < -30.0 {
                near_zero(log)
            } else {
                Gamma::new(shape, 1.0).unwrap().cdf(log.exp())
            }
        })
    });
}

#[test]
fn gamma_of_a_huge_shape_is_normal() {
    for_draws("fn k prob: gamma(k, 1)", &[[1e15]], |[shape], draws| {
        fits(draws, |x| Normal::new(shape, shape.sqrt()).unwrap().cdf(x))
    });
}

#[test]
fn beta() {
    let parameters =
        [[1.0, 1.0], [2.0, 3.0], [0.5, 0.5], [1e-3, 2.0], [2000.0, 3000.0], [0.7, 1e4]];
    let program = "fn a prob: fn b prob:\n x <~ beta(a, b)\n return log(x)";
    for_draws(program, &parameters, |[a, b], draws| {
        let near_zero =
            |log: f64| (a * log + ln_gamma(a + b) - ln_gamma(a + 1.0) - ln_gamma(b)).exp();
        fits(draws, |log| {
            if log < -30.0 { near_zero(log) } else { Beta::new(a, b).unwrap().cdf(log.exp()) }
        })
    });
}

#[test]
fn weibull() {
    let parameters = [[1.0, 1.0], [3.0, 0.001], [1e-50, 2.0], [2.0, 500.0]];
    let program = "fn s prob: fn k prob:\n x <~ weibull(s, k)\n return log(x)";
    for_draws(program, &parameters, |[scale, shape], draws| {
        fits(draws, |log| -(-(shape * (log - scale.ln())).exp()).exp_m1())
    });
}

#[test]
fn poisson() {
    let program = "fn rate prob: poisson(rate)";
    let rates = [1e-9, 0.3, 4.0, 9.999, 10.0, 31.5, 800.0, 1e5].map(|rate| [rate]);
    for_draws(program, &rates, |[rate], draws| {
        let masses: Vec<f64> =
            (0..2 * rate as u64 + 40).map(|k| Poisson::new(rate).unwrap().pmf(k)).collect();
        fits_cells(&draws, &masses)
    });
    for_draws(program, &[[1e10], [1e17]], |[rate], draws| {
        fits(draws, |x| Normal::new(rate, rate.sqrt()).unwrap().cdf(x))
    });
}

#[test]
fn categorical() {
    let program = "fn n nat: fn level real:
        categorical(array i of n: if floor(i / 3) * 3 == i: 0 else: exp(level) * i)";
    for_draws(
        program,
        &[[2.0, 0.0], [7.0, -5000.0], [10.0, 5000.0], [1000.0, 0.0]],
        |[size, _], draws| {
            let weights = (0..size as u32).map(|at| if at % 3 == 0 { 0.0 } else { f64::from(at) });
            let total: f64 = weights.clone().sum();
            fits_cells(&draws, &weights.map(|weight| weight / total).collect::<Vec<_>>())
        },
    );
}

#[track_caller]
fn assert_uncorrelated(a: &[f64], b: &[f64]) {
    // Both are standard normal, so these products have mean 0 and variance 1.
    for transform in [|x: f64| x, |x: f64| (x * x - 1.0) / 2f64.sqrt()] {
        let products: Vec<f64> =
            a.iter().zip(b).map(|(&a, &b)| transform(a) * transform(b)).collect();
        let score = products.iter().sum::<f64>() / (products.len() as f64).sqrt();
        assert!(score.abs() < 5.0, "the correlation is {score} standard errors from 0");
    }
}

#[test]
fn neighbouring_seeds_draws_and_elements_are_uncorrelated() {
    const SIZE: usize = 8;
    let folder = Folder::built(
        "plate _ of 2:\n a <~ normal(0, 1)\n b <~ plate _ of 3: normal(0, 1)\n return (a, b)",
        C,
    );
    let runs = ["0", "1", "2", "4294967296"]
        .map(|seed| numbers(&folder.main(&["-n20000", "-s", seed]).outcome().success()));
    for (at, run) in runs.iter().enumerate() {
        for lag in 0..=2 * SIZE {
            let others = runs[at + usize::from(lag == 0)..].iter();
            others.for_each(|other| assert_uncorrelated(run, &other[lag..]));
        }
    }
    let firsts: Vec<f64> = (0..400)
        .flat_map(|seed| numbers(&folder.main(&["-n1", &format!("-s{seed}")]).outcome().success()))
        .collect();
    assert_uncorrelated(&firsts, &firsts[SIZE..]);
}

#[test]
fn output_does_not_depend_on_the_number_of_threads() {
    let sampler = "x <~ plate _ of 37: gamma(0.7, 1)
k <~ categorical(x)
y <~ normal(k, x[k])
if y < 3: (reject. measure(real)) else: weight(exp(-y), return y + summate i from 0 to 37: x[i])";
    let value = "n = 3000000
z = array i of n: floor(abs(sin(i)) * 7)
(summate i from 0 to n: sin(i), product i from 0 to n: abs(cos(i)) + 0.1,
 array k of 7: summate i from 0 to n: if z[i] == k: cos(i) else: 0)";
    for (program, args) in [(sampler, &["-n30001", "-s5"][..]), (value, &[])] {
        let folder = Folder::built(program, THREADS);
        let run = |threads| folder.main(args).env("OMP_NUM_THREADS", threads).outcome().success();
        let [one, two, seven] = ["1", "2", "7"].map(run);
        assert!(one.len() > 100 && one == two && one == seven);
    }
}

#[test]
fn a_draw_depends_on_its_seed_and_number_alone() {
    let folder = Folder::built("x <~ gamma(2, 1)\nnormal(0, x)", C);
    let run = |args: &[&str]| folder.main(args).outcome().success();
    assert!(run(&["-n", "1000", "-s", "3"]).starts_with(&run(&["-s3", "-n13"])));
    assert_ne!(run(&["-n1"]), run(&["-n1"]));
}

#[test]
fn ten_million_draws_take_no_more_memory_than_a_few() {
    let program = "n <~ poisson(3)\nx <~ plate _ of n + 1: plate _ of 2: uniform(0, 1)\ni <~ categorical(array j of n + 1: abs(x[j][0]))\nreturn x[i][1] < 0.5";
    for flags in [C, THREADS] {
        let folder = Folder::built(program, flags);
        let peak = |count: &str| {
            let script =
                format!("OMP_NUM_THREADS=2 command time -f %M -o peak ./main -n {count} | wc -l");
            assert_eq!(folder.shell(&script).success().trim(), count);
            numbers(&folder.read("peak"))[0]
        };
        let (few, many) = (peak("200000"), peak("10000000"));
        assert!(many < few + 1024.0, "{few} KiB grew to {many}");
    }
}
