//! `futhark dataset`, by which Futhark's own test runner gets its random inputs.

use std::process::ExitCode;

use braidc_values::{Generator, generate};
use clap::Args;

use crate::error::{Error, Result};
use crate::files;

#[derive(Args)]
pub struct Dataset {
    /// A type with its sizes, such as [2][3]f32, or a scalar to pass on
    #[arg(short, long, value_name = "TYPE", required = true, allow_hyphen_values = true)]
    generate: Vec<Generator>,
    /// Write the values in binary
    #[arg(short, long)]
    binary: bool,
    #[arg(short, long, default_value = "1")]
    seed: u64,
}

impl Dataset {
    pub fn run(self) -> Result<ExitCode> {
        let values = generate(&self.generate, self.seed).map_err(Error::System)?;
        for value in values {
            match self.binary {
                true => files::write_stdout(|out| value.write_binary(out))?,
                false => files::print(&format!("{value}\n"))?,
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
