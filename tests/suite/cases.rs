//! The programs in `tests/cases`, each against the answer that its `cases.toml` derives.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::support::{
    self, BRAIDC, Folder, Outcome, ROOT, Run, SANITIZERS, difference, weighted_draws,
};

const DRAWS: usize = 50_000;

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    file: String,
    why: String,
    #[serde(default)]
    args: Vec<String>,
    #[serde(default)]
    stdin: String,
    stdout: Option<String>,
    rtol: Option<f64>,
    /// For a sampler: the weighted mean and deviation of each component, and the total mass.
    mean: Option<Vec<f64>>,
    sd: Option<Vec<f64>>,
    mass: Option<f64>,
    fails: Option<Stage>,
    line: Option<u32>,
    /// Whether to build its utests.
    #[serde(default)]
    test: bool,
    /// If it is not for all.
    targets: Option<Vec<String>>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Stage {
    Compile,
    Run,
}

fn folder(language: &str) -> PathBuf {
    Path::new(ROOT).join("tests/cases").join(language)
}

impl Case {
    fn folder(&self) -> PathBuf {
        folder(match self.file.rsplit('.').next() {
            Some("mc") => "mcore",
            Some("fut") => "futhark",
            Some("epoch") => "epoch",
            _ => "hakaru",
        })
    }

    fn judge_refusal(&self, outcome: &Outcome) -> Result<(), String> {
        let place = self.line.map_or("error".to_owned(), |line| format!("{}:{line}:", self.file));
        let is_clear = matches!(outcome.status, Some(1 | 2)) && outcome.stderr.contains(&place);
        if is_clear { Ok(()) } else { Err(format!("should fail at `{place}`: {outcome:?}")) }
    }

    fn judge_draws(&self, text: &str, means: &[f64]) -> Result<(), String> {
        let draws = weighted_draws(text);
        let total: f64 = draws.iter().map(|(weight, _)| weight).sum();
        let squares: f64 = draws.iter().map(|(weight, _)| (weight / total).powi(2)).sum();
        let within = |what: &str, found: f64, wanted: f64, error: f64| match (found - wanted).abs()
            <= 5.0 * error + 1e-9
        {
            true => Ok(()),
            false => Err(format!("the {what} is {found}, not {wanted} ± {error}")),
        };
        if let Some(mass) = self.mass {
            let error = mass * (squares - 1.0 / DRAWS as f64).max(0.0).sqrt();
            within("mass", total / DRAWS as f64, mass, error)?;
        }
        for (at, (&mean, &sd)) in means.iter().zip(self.sd.iter().flatten()).enumerate() {
            let moment = |power| {
                draws
                    .iter()
                    .map(|(weight, value)| weight / total * (value[at] - mean).powi(power))
                    .sum::<f64>()
            };
            within("mean", mean + moment(1), mean, sd * squares.sqrt())?;
            within("variance", moment(2), sd * sd, (moment(4) * squares).sqrt())?;
        }
        Ok(())
    }

    fn try_with(&self, flags: &[&str], cflags: &str) -> Result<(), String> {
        let scratch = Folder::new();
        let mut build = scratch.command(BRAIDC, &["build", &self.file, "-o"]);
        let built = build
            .arg(scratch.path("main"))
            .args(flags)
            .args(self.test.then_some("--test"))
            .env("CFLAGS", cflags)
            .current_dir(self.folder())
            .outcome();
        if self.fails == Some(Stage::Compile) {
            return self.judge_refusal(&built);
        } else if built.status != Some(0) {
            return Err(built.stderr);
        }
        let mut run = scratch.main(&[]);
        run.args(self.mean.iter().flat_map(|_| [format!("-n{DRAWS}"), "-s1".to_owned()]));
        // A program that fails ends at once, without freeing its arrays.
        run.env("ASAN_OPTIONS", if self.fails.is_some() { "detect_leaks=0" } else { "" });
        let ran = run
            .stdin(scratch.input(&self.stdin))
            .args(&self.args)
            .current_dir(self.folder())
            .outcome();
        match (&self.stdout, &self.mean) {
            _ if self.test && self.fails.is_some() && ran.status == Some(1) => Ok(()),
            _ if self.fails.is_some() => self.judge_refusal(&ran),
            _ if ran.status != Some(0) => Err(ran.stderr),
            (Some(wanted), _) => {
                difference(&ran.stdout, wanted, self.rtol.unwrap_or(1e-9), 0.0).map_or(Ok(()), Err)
            }
            (_, Some(means)) => self.judge_draws(&ran.stdout, means),
            (None, None) if self.test => Ok(()),
            (None, None) => Err("the case has no answer".to_owned()),
        }
    }
}

fn for_each_case(language: &str, test: impl Fn(&Case) -> Result<(), String>) {
    let cases: Cases =
        toml::from_str(&fs::read_to_string(folder(language).join("cases.toml")).unwrap()).unwrap();
    let fault =
        |case: &Case| Some(format!("{}: {}\n  ({})", case.file, test(case).err()?, case.why));
    let faults: Vec<String> = cases.case.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn in_c() {
    for_each_case("hakaru", |case| case.try_with(support::C, ""));
}

#[test]
fn unoptimised() {
    for_each_case("hakaru", |case| case.try_with(support::UNOPTIMISED, ""));
}

#[test]
fn with_threads() {
    for_each_case("hakaru", |case| case.try_with(support::THREADS, ""));
}

#[test]
fn in_ocaml() {
    for_each_case("hakaru", |case| case.try_with(support::OCAML, ""));
}

#[test]
fn under_gcc_sanitizers() {
    for_each_case("hakaru", |case| case.try_with(&["--cc", "gcc", "-j"], SANITIZERS));
}

#[test]
fn under_clang_sanitizers() {
    for_each_case("hakaru", |case| case.try_with(&["--cc", "clang"], SANITIZERS));
}

#[test]
fn with_clang_threads_and_no_avx() {
    let portable = if cfg!(target_arch = "x86_64") { "-march=x86-64" } else { "" };
    for_each_case("hakaru", |case| case.try_with(&["--cc", "clang", "-j"], portable));
}

#[test]
fn emitted_c_is_c99_without_warnings() {
    let test = |case: &Case| {
        let script = format!(
            r#"for threads in "" -j; do
                 "$BRAIDC" emit $threads {} '{}' -o out.c
                 for cc in gcc clang; do $cc -std=c99 -Wall -Werror ${{threads:+-fopenmp -march=native}} -c out.c; done
               done"#,
            if case.test { "--test" } else { "" },
            case.folder().join(&case.file).display()
        );
        let outcome = Folder::new().shell(&script);
        if outcome.status == Some(0) || case.fails == Some(Stage::Compile) {
            Ok(())
        } else {
            Err(outcome.stderr)
        }
    };
    for_each_case("hakaru", test);
    for_each_case("futhark", test);
    for_each_case("epoch", test);
    for_each_mcore_case_in_c(test);
}

fn for_each_mcore_case_in_c(test: impl Fn(&Case) -> Result<(), String>) {
    for_each_case("mcore", |case| if case.targets.is_some() { Ok(()) } else { test(case) });
}

#[test]
fn mcore_in_c() {
    for_each_case("mcore", |case| case.try_with(support::C, ""));
}

#[test]
fn mcore_under_gcc_sanitizers() {
    for_each_mcore_case_in_c(|case| case.try_with(&["--cc", "gcc", "-j"], SANITIZERS));
}

#[test]
fn mcore_under_clang_sanitizers() {
    for_each_mcore_case_in_c(|case| case.try_with(&["--cc", "clang"], SANITIZERS));
}

#[test]
fn mcore_in_ocaml() {
    for_each_case("mcore", |case| case.try_with(support::OCAML, ""));
}

#[test]
fn mcore_unoptimised() {
    for_each_case("mcore", |case| case.try_with(support::UNOPTIMISED, ""));
}

#[test]
fn futhark_in_every_build() {
    for flags in support::EVERY_BUILD {
        for_each_case("futhark", |case| case.try_with(flags, ""));
    }
}

#[test]
fn futhark_under_sanitizers() {
    for flags in [["--cc", "gcc", "-j"].as_slice(), &["--cc", "clang"]] {
        for_each_case("futhark", |case| case.try_with(flags, SANITIZERS));
    }
}

#[test]
fn epoch_in_every_build() {
    for flags in [support::UNOPTIMISED, support::C, support::OCAML] {
        for_each_case("epoch", |case| case.try_with(flags, ""));
    }
}

#[test]
fn epoch_under_sanitizers() {
    for flags in [["--cc", "gcc", "-j"].as_slice(), &["--cc", "clang"]] {
        for_each_case("epoch", |case| case.try_with(flags, SANITIZERS));
    }
}
