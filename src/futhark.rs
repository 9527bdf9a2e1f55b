//! The commands and flags of `futhark`, translated into braidc's own.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum};

use crate::cli::Options;
use crate::compile::{Purpose, Source};
use crate::error::{Error, Result};
use crate::futhark_tests::Selection;
use crate::{cache, commands, literate, testing};

const FAULTY_PROGRAM: u8 = 2;

/// Compiles, checks or tests Futhark
#[derive(Parser)]
#[command(name = "futhark", version, propagate_version = true, args_override_self = true)]
pub struct Futhark {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Build an executable that runs on one core
    C(Build),
    /// Build an executable that runs on all cores
    Multicore(Build),
    /// Report the errors in a program, without building it
    Check {
        file: PathBuf,
        #[command(flatten)]
        warnings: WarningFlags,
    },
    /// Run the test blocks of programs, or of all those in a folder
    Test(Test),
    /// Write a program as Markdown, with the results of its directives
    Literate(Literate),
    /// Write random values
    Dataset(crate::dataset::Dataset),
    #[command(external_subcommand)]
    Other(Vec<String>),
}

#[derive(Args)]
struct Build {
    file: PathBuf,
    /// Where to put the executable; its C goes in OUT.c [default: FILE without its extension]
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// Make the executable take commands by the server protocol
    #[arg(long)]
    server: bool,
    /// Show the commands that are run
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    #[command(flatten)]
    warnings: WarningFlags,
    // Checks are always on, and an executable is the default.
    #[arg(long, alias = "executable", hide = true)]
    safe: bool,
    /// Write OUT.c, OUT.h and OUT.json, for C programs to call, in place of an executable
    #[arg(long, conflicts_with = "server")]
    library: bool,
    /// Make this definition an entry point too
    #[arg(long, value_name = "NAME")]
    entry_point: Vec<String>,
}

// These have no effect, since there are no warnings.
#[derive(Args)]
struct WarningFlags {
    #[arg(short = 'w', short_alias = 'W', hide = true)]
    no_warnings: bool,
    #[arg(long = "Werror", hide = true)]
    warnings_are_errors: bool,
}

#[derive(Args)]
struct Test {
    #[arg(required = true)]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value = "c")]
    backend: Backend,
    #[command(flatten)]
    selection: Selection,
    // Tests are always compiled, their report is plain, and there is nothing to tune.
    #[arg(short = 'c', long = "no-terminal", aliases = ["notty", "no-tuning"], hide = true)]
    switches_without_effect: bool,
    #[arg(long = "tuning", aliases = ["cache-extension", "concurrency"], hide = true)]
    values_without_effect: Vec<String>,
    #[arg(short = 'i', hide = true)]
    interpret: bool,
    #[arg(short = 's', hide = true)]
    structure: bool,
}

#[derive(Args)]
struct Literate {
    #[command(flatten)]
    job: literate::Job,
    #[arg(long, value_enum, default_value = "c")]
    backend: Backend,
    /// Show the directives and the commands that are run
    #[arg(short, long, action = ArgAction::Count)]
    verbose: u8,
    // Builds are cached, and these options of the compiler change nothing.
    #[arg(long, hide = true)]
    skip_compilation: bool,
    #[arg(long, hide = true, allow_hyphen_values = true, value_parser = ["--safe", "-w", "-W", "--Werror"])]
    pass_compiler_option: Vec<String>,
    #[arg(long, hide = true)]
    futhark: Option<PathBuf>,
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
enum Backend {
    C,
    Multicore,
}

impl Futhark {
    pub fn run(self) -> Result<ExitCode> {
        let outcome = match self.command {
            Command::C(build) => build.run(Backend::C),
            Command::Multicore(build) => build.run(Backend::Multicore),
            Command::Check { file, .. } => check(&file),
            Command::Test(test) => test.run(),
            Command::Literate(literate) => literate.run(),
            Command::Dataset(dataset) => dataset.run(),
            Command::Other(words) => Err(Error::Usage(format!(
                "`futhark {}` is not supported yet: only `c`, `multicore`, `check`, `test`, `dataset` and `literate` are",
                words[0]
            ))),
        };
        match outcome {
            Err(error @ Error::Program(_)) => {
                error.report();
                Ok(ExitCode::from(FAULTY_PROGRAM))
            }
            outcome => outcome,
        }
    }
}

impl Backend {
    fn options(self) -> Options {
        Options { threads: self == Backend::Multicore, ..Options::default() }
    }
}

impl Build {
    fn run(self, backend: Backend) -> Result<ExitCode> {
        let (server, library, entries) = (self.server, self.library, self.entry_point);
        let verbose = self.verbose > 0;
        let options = Options { verbose, server, library, entries, ..backend.options() };
        let source = commands::prepare(&self.file, &options)?;
        let executable = self.output.unwrap_or_else(|| self.file.with_extension(""));
        let status = commands::build(&source, &executable)?;
        if library {
            return Ok(status);
        }
        let mut c_file = executable.into_os_string();
        c_file.push(".c");
        commands::emit(&source, Some(Path::new(&c_file)))
    }
}

impl Test {
    fn run(self) -> Result<ExitCode> {
        refuse_absent([("-i", self.interpret), ("-s", self.structure)])?;
        testing::run(&self.paths, &self.backend.options(), &self.selection)
    }
}

impl Literate {
    fn run(self) -> Result<ExitCode> {
        let version = |program: PathBuf| cache::version_of(&which::which(program).ok()?);
        let own = std::env::current_exe().ok().and_then(version);
        let is_other = self.futhark.is_some_and(|program| version(program) != own);
        refuse_absent([("--futhark with a compiler other than braidc", is_other)])?;
        self.job.run(Options { verbose: self.verbose > 0, ..self.backend.options() })
    }
}

fn check(file: &Path) -> Result<ExitCode> {
    Source::check(file, &Options::default(), Purpose::Inspect).map(|_| ExitCode::SUCCESS)
}

/// Each flag comes with whether it was given.
fn refuse_absent(flags: impl IntoIterator<Item = (&'static str, bool)>) -> Result<()> {
    match flags.into_iter().find(|(_, is_given)| *is_given) {
        Some((flag, _)) => Err(Error::Usage(format!("{flag} is not supported yet"))),
        None => Ok(()),
    }
}
