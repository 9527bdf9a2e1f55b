//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

pub use braidc_externals::Target;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};

/// Compiles Hakaru, MCore, Futhark and Epoch to C with OpenMP, or to OCaml
#[derive(Parser)]
#[command(name = "braidc", version, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Build a program, or find it in the cache, and run it
    Run {
        /// The program, or - for standard input
        file: PathBuf,
        /// The other files of an Epoch program
        more: Vec<PathBuf>,
        #[command(flatten)]
        options: Options,
        /// The program's own arguments
        #[arg(last = true)]
        args: Vec<OsString>,
    },
    /// Build an executable, or a library
    Build {
        /// The program, or - for standard input
        file: PathBuf,
        /// The other files of an Epoch program
        more: Vec<PathBuf>,
        /// Where to put it [default: the file's name without its extension]
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Write a program as one self-contained C or OCaml file
    Emit {
        /// The program, or - for standard input
        file: PathBuf,
        /// The other files of an Epoch program
        more: Vec<PathBuf>,
        /// Where to put it [default: standard output]
        #[arg(short, long, value_name = "OUT")]
        output: Option<PathBuf>,
        /// Offer a C function of this name, in place of a main
        #[arg(short = 'F', long, value_name = "NAME")]
        function: Option<String>,
        /// Write the IR instead, after all passes or after the first of this name
        #[arg(long, value_name = "PASS", require_equals = true, value_parser = PossibleValuesParser::new(braidc_ir::passes::names()))]
        ir: Option<Option<String>>,
        #[command(flatten)]
        options: Options,
    },
    /// Report the errors in programs, without building them
    Check {
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Run MCore's utests and Futhark's test blocks, in files or in folders
    Test {
        #[arg(required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Write a program as Markdown, with the results of its directives
    Literate(crate::literate::Literate),
    /// List a program's externals, each with its binding or with what to install
    Externals {
        /// [default: the externals of the embedded library]
        file: Option<PathBuf>,
        #[command(flatten)]
        options: Options,
    },
    /// Say which compilers and libraries work here
    Doctor {
        /// The C compiler to try [default: $CC, or cc]
        #[arg(long, value_name = "COMMAND")]
        cc: Option<PathBuf>,
    },
    /// Futhark's own command line, also chosen by a link named futhark
    Futhark(crate::futhark::Futhark),
    /// Hakaru's own command line, also chosen by a link named hkc
    Hkc(crate::hkc::Hkc),
    /// Miking's own command line, also chosen by a link named mi
    Mi(crate::mi::Mi),
}

#[derive(Args, Clone, Default)]
pub struct Options {
    /// [default: c, unless an external is bound only for OCaml]
    #[arg(long, value_parser = PossibleValuesParser::new(["c", "ocaml"]).map(target_named))]
    pub target: Option<Target>,
    /// Run large loops and batches of draws on all cores, with OpenMP
    #[arg(short = 'j')]
    pub threads: bool,
    /// Make a sampler share its draws among the ranks of an MPI job
    #[arg(long)]
    pub mpi: bool,
    /// Make a program that takes commands by Futhark's server protocol
    #[arg(long)]
    pub server: bool,
    /// Write a library, for C or OCaml programs to call, in place of an executable
    #[arg(long, conflicts_with = "server")]
    pub library: bool,
    /// Start the names in a C library with this [default: futhark]
    #[arg(long, value_name = "NAME", requires = "library", value_parser = crate::library::prefix)]
    pub prefix: Option<String>,
    /// Make this definition an entry point. In Hakaru, those that are not named are left out
    #[arg(long = "entry", value_name = "NAME")]
    pub entries: Vec<String>,
    /// Definitions that become entry points, if the program has them.
    #[arg(skip)]
    pub extra_entries: Vec<String>,
    /// -O0 runs no optional pass
    #[arg(short = 'O', value_name = "LEVEL", value_parser = clap::value_parser!(u8).range(..=3))]
    pub level: Option<u8>,
    /// Look for imports and includes here too
    #[arg(short = 'I', value_name = "DIR")]
    pub import_dirs: Vec<PathBuf>,
    /// The C compiler [default: $CC, or cc]
    #[arg(long, value_name = "COMMAND")]
    pub cc: Option<PathBuf>,
    /// The language [default: by the file's extension]
    #[arg(long, value_enum)]
    pub lang: Option<Language>,
    /// Show the commands that are run
    #[arg(short, long)]
    pub verbose: bool,
    /// Compile this OCaml file in, as a module that bindings may use
    #[arg(long, value_name = "FILE.ml")]
    pub link: Vec<PathBuf>,
    #[command(flatten)]
    pub utests: Utests,
    #[arg(skip)]
    pub more_files: Vec<PathBuf>,
}

#[derive(Args, Clone, Default, Debug)]
pub struct Utests {
    /// Keep the utests, and run them with the program
    #[arg(long)]
    pub test: bool,
    /// Make it an error if a utest needs an external that is missing
    #[arg(long)]
    pub disable_prune_utests: bool,
    /// Do not warn of pruned utests
    #[arg(long)]
    pub disable_prune_warning: bool,
    /// List each pruned utest, and why it was pruned
    #[arg(long)]
    pub debug_prune_utests: bool,
}

fn target_named(name: String) -> Target {
    if name == "c" { Target::C } else { Target::Ocaml }
}

#[derive(ValueEnum, Clone, Copy, PartialEq)]
pub enum Language {
    Hakaru,
    Mcore,
    Futhark,
    Epoch,
}

impl Options {
    /// Whether a Hakaru or MCore program is built as its entry points.
    pub fn wants_entries(&self) -> bool {
        self.serves_clients() || !self.entries.is_empty()
    }

    /// Whether other programs call it, with values that a command line could not carry.
    pub fn serves_clients(&self) -> bool {
        self.server || self.library
    }

    pub fn optimises(&self) -> bool {
        self.level != Some(0)
    }
}
