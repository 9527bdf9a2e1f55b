//! The flags of Miking's `mi`, translated into braidc's own commands.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Arg, ArgAction, Args, Parser};

use crate::cli::{Language, Options, Utests};
use crate::commands;
use crate::error::{Error, Result};

/// Checks are always on, constants are always folded, and sets of constructors are not checked.
const WITHOUT_EFFECT: [&str; 3] =
    ["runtime-checks", "enable-constant-fold", "enable-constructor-types"];
const ABSENT: &str = "keep-dead-code to-js js-target js-disable-optimizations js-disable-tco to-jvm accelerate \
    cpu-only tensor-max-rank use-32bit-integers use-32bit-floats tuned compile mlang-pipeline debug-parse \
    debug-type-annot debug-type-check debug-profile debug-shallow debug-constant-fold debug-phases debug-accelerate";

/// Compiles or runs MCore
#[derive(Parser)]
#[command(name = "mi", version)]
pub struct Mi {
    /// `compile`, or `run` or `eval`, which are the default; and then the program
    #[arg(required = true, value_name = "[COMMAND] FILE")]
    words: Vec<PathBuf>,
    /// Where `compile` puts the executable [default: the file's name without its extension]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    utests: Utests,
    /// Run no optional pass
    #[arg(long)]
    disable_optimizations: bool,
    /// Print the generated OCaml
    #[arg(long)]
    debug_generate: bool,
    /// Stop before building or running
    #[arg(long)]
    exit_before: bool,
    #[command(flatten)]
    others: OtherFlags,
    /// The program's own arguments
    #[arg(last = true)]
    args: Vec<OsString>,
}

/// The first flag given that asks for something absent.
struct OtherFlags(Option<&'static str>);

impl clap::FromArgMatches for OtherFlags {
    fn from_arg_matches(matches: &clap::ArgMatches) -> std::result::Result<Self, clap::Error> {
        Ok(OtherFlags(ABSENT.split_whitespace().find(|flag| matches.get_flag(flag))))
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &clap::ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

impl Args for OtherFlags {
    fn augment_args(command: clap::Command) -> clap::Command {
        let flag =
            |name: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).hide(true);
        command.args(WITHOUT_EFFECT.into_iter().chain(ABSENT.split_whitespace()).map(flag))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl Mi {
    pub fn run(self) -> Result<ExitCode> {
        if let Some(flag) = self.others.0 {
            return Err(Error::Usage(format!("--{flag} is not supported yet")));
        }
        let (command, file) = match self.words.as_slice() {
            [file] => ("run".into(), file),
            [command, file] => (command.to_string_lossy(), file),
            _ => {
                return Err(Error::Usage(
                    "give one file, and put the program's own arguments after `--`".into(),
                ));
            }
        };
        if !["compile", "run", "eval"].contains(&&*command) {
            return Err(Error::Usage(format!(
                "`mi {command}` is not supported yet: only `compile`, `run` and `eval` are"
            )));
        }
        let level = self.disable_optimizations.then_some(0);
        let options = Options {
            lang: Some(Language::Mcore),
            level,
            utests: self.utests,
            ..Options::default()
        };
        let source = commands::prepare(file, &options)?;
        if self.debug_generate {
            commands::write_text(&source, &source.code(true)?.text, None)?;
        }
        match &*command {
            _ if self.exit_before => Ok(ExitCode::SUCCESS),
            "compile" => commands::build(
                &source,
                &self.output.unwrap_or_else(|| commands::program_name(file)),
            ),
            _ => commands::run_program(&source, file, &self.args),
        }
    }
}
