//! hkc's flags, translated into braidc's own commands.

use std::path::PathBuf;
use std::process::ExitCode;

use braidc_ir::interface::PrintStyle;
use clap::Parser;

use crate::cli::{Language, Options};
use crate::commands;
use crate::error::Result;

/// Compiles Hakaru to C
#[derive(Parser)]
#[command(name = "hkc", version)]
pub struct Hkc {
    /// The program, or - for standard input
    input: PathBuf,
    /// Where to put the result [default: standard output, or a.out with --make]
    #[arg(short, value_name = "OUTPUT")]
    output: Option<PathBuf>,
    /// Build an executable with this C compiler
    #[arg(short, long, value_name = "CC")]
    make: Option<PathBuf>,
    /// Offer a C function of this name, in place of a main
    #[arg(short = 'F', long, value_name = "NAME", conflicts_with = "make")]
    as_function: Option<String>,
    /// Run large loops and batches of draws on all cores, with OpenMP
    #[arg(short = 'j')]
    threads: bool,
    /// Print draws without their weights
    #[arg(short = 'w', long)]
    no_weights: bool,
    /// Print a prob as exp(its logarithm)
    #[arg(long)]
    show_prob_log: bool,
    /// -O 0 runs no optional pass
    #[arg(short = 'O', value_name = "0|1|2", value_parser = clap::value_parser!(u8).range(..=2))]
    level: Option<u8>,
    /// Also write the IR to standard error
    #[arg(short = 'D', long)]
    debug: bool,
    /// No effect: memory is always freed
    #[arg(short = 'g', long = "garbage-collector")]
    _garbage_collector: bool,
    /// No effect: filtered sums always become one pass
    #[arg(short = 'S', long = "summary")]
    _summary: bool,
}

impl Hkc {
    pub fn run(self) -> Result<ExitCode> {
        let options = Options {
            threads: self.threads,
            level: self.level,
            cc: self.make,
            lang: Some(Language::Hakaru),
            ..Options::default()
        };
        let mut source = commands::prepare(&self.input, &options)?;
        source.style =
            PrintStyle { weights: Some(!self.no_weights), prob_logs: self.show_prob_log };
        source.function = self.as_function;
        if self.debug {
            eprint!("{}", source.ir(None)?);
        }
        if options.cc.is_some() {
            commands::build(&source, &self.output.unwrap_or_else(|| "a.out".into()))
        } else {
            commands::emit(&source, self.output.as_deref())
        }
    }
}
