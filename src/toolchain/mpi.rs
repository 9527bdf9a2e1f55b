//! The system's MPI, as its compiler wrapper describes it.

use std::path::PathBuf;
use std::process::Command;

use super::execute;
use crate::error::{Error, Result};

const WAY_OUT: &str = "install an MPI (on Debian, libopenmpi-dev and openmpi-bin)";

pub fn wrapper() -> Result<PathBuf> {
    which::which("mpicc").map_err(|_| Error::System(format!("--mpi needs `mpicc`: {WAY_OUT}")))
}

/// What `mpicc` would add to a C compiler's command.
pub fn flags() -> Result<Vec<String>> {
    let line = execute(Command::new(wrapper()?).arg("-show"), false).map_err(|complaint| {
        Error::System(format!("cannot run `mpicc`: {WAY_OUT}\n{complaint}"))
    })?;
    let words = line.split_whitespace().skip_while(|word| !word.starts_with('-'));
    Ok(words.map(str::to_owned).collect())
}
