//! Times each program beside its baseline, in the target language or in one source language, and checks that they agree.
//!
//! `cargo bench -- NAME...` times only the programs whose paths contain one of those.

#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../tests/suite/support.rs"]
mod support;

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use serde::Deserialize;
use support::{C, Flags, Folder, OCAML, ROOT, Run, THREADS, assert_close, weighted_draws};

const RUNS: usize = 5;

#[derive(Deserialize)]
struct Benches {
    bench: Vec<Bench>,
}

#[derive(Deserialize)]
struct Bench {
    /// If it is not the file's.
    name: Option<String>,
    file: String,
    baseline: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    stdin: String,
    rtol: Option<f64>,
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
    fn name(&self) -> &str {
        self.name.as_deref().or(Path::new(&self.file).file_stem().and_then(OsStr::to_str)).unwrap()
    }

    /// Prints a row of the table, and gives the speed-up of each variant.
    fn run(&self, home: &Path, variants: &[Flags]) -> Vec<f64> {
        let folder = Folder::new();
        fs::copy(home.join(&self.baseline), folder.path(&self.baseline)).unwrap();
        let mut compiler = match self.baseline.rsplit('.').next() {
            Some("c") => folder.command(
                "gcc",
                &["-O3", "-march=native", "-I", home.to_str().unwrap(), &self.baseline, "-lm"],
            ),
            Some("ml") => {
                folder.command("ocamlfind", &["ocamlopt", "-O3", "-inline", "100", &self.baseline])
            }
            _ => folder.braidc(&["build", &self.baseline]),
        };
        compiler.env_remove("BRAIDC_VERIFY");
        let mut build_times = vec![seconds(compiler.args(["-o", "0"]))];
        for flags in variants {
            let mut build = folder.braidc(&["build", "-o", &build_times.len().to_string()]);
            build.env_remove("BRAIDC_VERIFY").arg(home.join(&self.file)).args(*flags);
            build_times.push(seconds(&mut build));
        }
        let command = |number: usize| {
            let mut command = folder.command(folder.path(&number.to_string()), &[]);
            command.stdin(folder.input(&self.stdin));
            command.args(&self.args).args(self.draws.map(|draws| format!("-n{draws}")));
            command
        };
        let all = || 0..=variants.len();
        let outputs: Vec<String> = all().map(|at| command(at).outcome().success()).collect();
        outputs[1..].iter().for_each(|output| self.check(output, &outputs[0]));
        let rounds = [(); RUNS].map(|()| Vec::from_iter(all().map(|at| seconds(&mut command(at)))));
        let median = |at: usize| {
            let mut times = rounds.each_ref().map(|round| round[at]);
            times.sort_by(f64::total_cmp);
            times[RUNS / 2]
        };
        let speedups: Vec<f64> = all().skip(1).map(|at| median(0) / median(at)).collect();
        let cells: String = speedups.iter().map(|speedup| format!(" {speedup:5.2} |")).collect();
        let name = self.name();
        let build_ratio = build_times[1] / build_times[0];
        println!("| {name:20} | {:.3} s |{cells} {build_ratio:.1} |", median(0));
        speedups
    }

    fn check(&self, output: &str, wanted: &str) {
        if self.draws.is_none() {
            return assert_close(output, wanted, self.rtol.unwrap_or(0.0).max(1e-7));
        }
        let [(found, a), (wanted, b)] = [output, wanted].map(estimate);
        assert!(
            (found - wanted).abs() < 5.0 * (a + b).sqrt(),
            "{}: the mean is {found}, not {wanted}",
            self.file
        );
    }
}

fn table(language: &str, variants: &[Flags], names: &[String]) {
    let home = Path::new(ROOT).join("benches").join(language);
    let benches: Benches =
        toml::from_str(&fs::read_to_string(home.join("bench.toml")).unwrap()).unwrap();
    let is_chosen = |bench: &&Bench| {
        let path = format!("{language}/{}", bench.name());
        names.is_empty() || names.iter().any(|name| path.contains(name))
    };
    let chosen: Vec<&Bench> = benches.bench.iter().filter(is_chosen).collect();
    if chosen.is_empty() {
        return;
    }
    let others: String =
        variants[1..].iter().map(|flags| format!(" With `{}` |", flags.join(" "))).collect();
    println!("\n| Program | Baseline | Speed-up |{others} Build time over the baseline's |");
    println!("{}|", "|---".repeat(3 + variants.len()));
    let rows: Vec<_> = chosen.iter().map(|bench| bench.run(&home, variants)).collect();
    let mean =
        |at: usize| (rows.iter().map(|row| row[at].ln()).sum::<f64>() / rows.len() as f64).exp();
    let means: String = (0..variants.len()).map(|at| format!(" **{:.2}** |", mean(at))).collect();
    println!("| **geometric mean** | |{means} |");
}

fn main() {
    let names: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    table("hakaru", &[C, THREADS], &names);
    table("mcore", &[C, OCAML], &names);
    table("futhark", &[C, THREADS], &names);
    table("across", &[C], &names);
    table("epoch", &[C, OCAML], &names);
}
