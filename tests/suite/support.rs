//! Runs braidc, and the programs that it builds, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const BRAIDC: &str = env!("CARGO_BIN_EXE_braidc");
pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub type Flags = &'static [&'static str];
pub const C: Flags = &[];
pub const UNOPTIMISED: Flags = &["-O0"];
pub const THREADS: Flags = &["-j"];
pub const OCAML: Flags = &["--target", "ocaml"];
pub const TARGETS: [Flags; 2] = [C, OCAML];
pub const EVERY_BUILD: [Flags; 4] = [UNOPTIMISED, C, THREADS, OCAML];

/// As `CFLAGS`.
pub const SANITIZERS: &str = "-O1 -fsanitize=address,undefined -fno-sanitize-recover=all";

/// A folder to work in, with a build cache of its own.
pub struct Folder(TempDir);

#[derive(Debug)]
pub struct Outcome {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    pub fn new() -> Folder {
        Folder(TempDir::new().unwrap())
    }

    /// With the program as `main.hk`.
    pub fn with(program: &str) -> Folder {
        let folder = Folder::new();
        folder.write("main.hk", program);
        folder
    }

    /// With the program built as `./main` too.
    pub fn built(program: &str, flags: &[&str]) -> Folder {
        let folder = Folder::with(program);
        folder.braidc(&["build", "main.hk"]).args(flags).outcome().success();
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.0.path()).args(args).stdin(Stdio::null());
        command.env("BRAIDC_CACHE", self.path(".cache")).env("BRAIDC_VERIFY", "1");
        command.env_remove("CC").env_remove("CFLAGS").env_remove("MCORE_LIBS");
        command
    }

    /// To be a command's stdin.
    pub fn input(&self, text: &str) -> fs::File {
        self.write("stdin", text);
        fs::File::open(self.path("stdin")).unwrap()
    }

    pub fn braidc(&self, args: &[&str]) -> Command {
        self.command(BRAIDC, args)
    }

    pub fn main(&self, args: &[&str]) -> Command {
        self.command(self.path("main"), args)
    }

    /// Runs a shell script, in which `$BRAIDC` is the compiler.
    pub fn shell(&self, script: &str) -> Outcome {
        self.command("bash", &["-eo", "pipefail", "-c", script]).env("BRAIDC", BRAIDC).outcome()
    }
}

pub trait Run {
    fn outcome(&mut self) -> Outcome;
}

impl Run for Command {
    fn outcome(&mut self) -> Outcome {
        let output =
            self.output().unwrap_or_else(|problem| panic!("cannot run {self:?}: {problem}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Outcome {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Outcome {
    /// Gives what it printed.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn assert_fails(&self, status: i32, complaint: &str) {
        assert!(
            self.status == Some(status) && self.stderr.contains(complaint),
            "wanted status {status} and `{complaint}`: {self:?}"
        );
    }
}

pub fn output_of(program: &str, flags: &[&str], args: &[&str]) -> String {
    Folder::built(program, flags).main(args).outcome().success()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "[](),".contains(c)).filter(|word| !word.is_empty())
}

pub fn numbers(text: &str) -> Vec<f64> {
    words(text)
        .map(|word| word.parse().unwrap_or_else(|_| panic!("`{word}` is no number")))
        .collect()
}

/// Each line's weight and the numbers of its value.
pub fn weighted_draws(text: &str) -> Vec<(f64, Vec<f64>)> {
    let draw = |line: &str| match line.split_once('\t') {
        Some((weight, value)) => (numbers(weight)[0], numbers(value)),
        None => (1.0, numbers(line)),
    };
    text.lines().map(draw).collect()
}

/// The first words that differ by more than `tolerance` times their size, or times `least_size`.
pub fn difference(found: &str, wanted: &str, tolerance: f64, least_size: f64) -> Option<String> {
    let (found, wanted): (Vec<_>, Vec<_>) = (words(found).collect(), words(wanted).collect());
    let without_suffix = |[a, b]: [&str; 2]| {
        let common = ["f32", "f64"].into_iter().find(|it| a.ends_with(it) && b.ends_with(it));
        [a, b].map(|word| word[..word.len() - common.map_or(0, str::len)].parse::<f64>())
    };
    let agree = |a: &str, b: &str| match without_suffix([a, b]) {
        [Ok(a), Ok(b)] if b.is_finite() => (a - b).abs() <= tolerance * b.abs().max(least_size),
        _ => a == b,
    };
    match found.iter().zip(&wanted).position(|(a, b)| !agree(a, b)) {
        Some(at) => Some(format!("word {at} is {}, not {}", found[at], wanted[at])),
        None => (found.len() != wanted.len())
            .then(|| format!("{} words, not {}", found.len(), wanted.len())),
    }
}

#[track_caller]
pub fn assert_close(found: &str, wanted: &str, tolerance: f64) {
    if let Some(difference) = difference(found, wanted, tolerance, 0.0) {
        panic!("{difference} in\n{found}");
    }
}

/// Checks a program's value in every kind of build.
#[track_caller]
pub fn assert_value(program: &str, args: &[&str], wanted: &str) {
    for flags in EVERY_BUILD {
        if let Some(difference) = difference(&output_of(program, flags, args), wanted, 1e-9, 0.0) {
            panic!("with {flags:?}, {difference}");
        }
    }
}
