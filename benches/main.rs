//! Times each program of `benches/hakaru` beside its plain C baseline, and checks that they agree.
//!
//! `cargo bench -- NAME...` times only the programs whose names contain one of those.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/support.rs"]
mod support;

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::Deserialize;
use support::{Folder, ROOT, Run, assert_close, weighted_draws};

const RUNS: usize = 5;

#[derive(Deserialize)]
struct Benches {
    bench: Vec<Bench>,
}

#[derive(Deserialize)]
struct Bench {
    file: String,
    args: Vec<String>,
    draws: Option<usize>,
}

fn seconds(command: &mut Command) -> f64 {
    let start = Instant::now();
    assert!(command.stdout(Stdio::null()).status().unwrap().success(), "{command:?} failed");
    start.elapsed().as_secs_f64()
}

/// The weighted mean of the draws, and its variance.
fn estimate(output: &str) -> (f64, f64) {
    let draws = weighted_draws(output);
    let total: f64 = draws.iter().map(|(weight, _)| weight).sum();
    let mean: f64 = draws.iter().map(|(weight, value)| weight / total * value[0]).sum();
    (mean, draws.iter().map(|(weight, value)| (weight / total * (value[0] - mean)).powi(2)).sum())
}

impl Bench {
    /// Prints a row of the table, and gives the speed-ups without and with threads.
    fn run(&self, source: &Path) -> [f64; 2] {
        let folder = Folder::new();
        let mut gcc = folder.command("gcc", &["-O3", "-march=native", "-o", "baseline"]);
        let gcc_time = seconds(gcc.arg(source.with_extension("c")).arg("-lm"));
        let build = |flags: &[&str]| {
            seconds(folder.braidc(&["build"]).env_remove("BRAIDC_VERIFY").arg(source).args(flags))
        };
        let [build_time, _] = [build(&["-o", "serial"]), build(&["-j", "-o", "threaded"])];
        let command = |name: &str| {
            let mut command = folder.command(folder.path(name), &[]);
            command.args(&self.args).args(self.draws.map(|draws| format!("-n{draws}")));
            command
        };
        let names = ["baseline", "serial", "threaded"];
        let [wanted, outputs @ ..] = names.map(|name| command(name).outcome().success());
        outputs.iter().for_each(|output| self.check(output, &wanted));
        let rounds = [(); RUNS].map(|()| names.map(|name| seconds(&mut command(name))));
        let [baseline, serial, threaded] = [0, 1, 2].map(|at| {
            let mut times = rounds.map(|round| round[at]);
            times.sort_by(f64::total_cmp);
            times[RUNS / 2]
        });
        let (name, speedups) =
            (self.file.trim_end_matches(".hk"), [baseline / serial, baseline / threaded]);
        let [alone, shared] = speedups;
        println!(
            "| {name:20} | {baseline:.3} s | {alone:5.2} | {shared:5.2} | {:.1} |",
            build_time / gcc_time
        );
        speedups
    }

    fn check(&self, output: &str, wanted: &str) {
        if self.draws.is_none() {
            return assert_close(output, wanted, 1e-7);
        }
        let [(found, a), (wanted, b)] = [output, wanted].map(estimate);
        assert!(
            (found - wanted).abs() < 5.0 * (a + b).sqrt(),
            "{}: the mean is {found}, not {wanted}",
            self.file
        );
    }
}

fn main() {
    let folder = Path::new(ROOT).join("benches/hakaru");
    let benches: Benches =
        toml::from_str(&fs::read_to_string(folder.join("bench.toml")).unwrap()).unwrap();
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    let is_chosen =
        |bench: &&Bench| names.is_empty() || names.iter().any(|name| bench.file.contains(name));
    println!(
        "| Program | Baseline | Speed-up | With `-j` | Build time over gcc's |\n|---|---|---|---|---|"
    );
    let rows: Vec<_> = benches
        .bench
        .iter()
        .filter(is_chosen)
        .map(|bench| bench.run(&folder.join(&bench.file)))
        .collect();
    let [alone, shared] = [0, 1]
        .map(|at| (rows.iter().map(|row| row[at].ln()).sum::<f64>() / rows.len() as f64).exp());
    println!("| **geometric mean** | | **{alone:.2}** | **{shared:.2}** | |");
}
