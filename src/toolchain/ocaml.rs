//! The OCaml compiler.

use std::path::Path;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{EXECUTABLE, execute, rejected, write};
use crate::compile::Source;
use crate::error::{Error, Result};

const WAY_OUT: &str =
    "the OCaml target needs OCaml 4.13 or later, and findlib (on Debian, ocaml and ocaml-findlib)";
const COMPILER_STACK: u64 = 4 << 30;

fn ocamlopt() -> Result<Command> {
    let ocamlfind = which::which("ocamlfind")
        .map_err(|_| Error::System(format!("cannot find `ocamlfind`: {WAY_OUT}")))?;
    let mut command = Command::new(ocamlfind);
    command.arg("ocamlopt");
    Ok(command)
}

pub fn version() -> Result<String> {
    let version = execute(ocamlopt()?.arg("-version"), false);
    let version = version.map_err(|complaint| {
        Error::System(format!("cannot run `ocamlopt`: {WAY_OUT}\n{complaint}"))
    })?;
    let numbers: Vec<u32> = version.split('.').map_while(|part| part.parse().ok()).collect();
    if numbers[..] >= [4, 13][..] {
        Ok(version)
    } else {
        Err(Error::System(format!("OCaml {version} is too old: {WAY_OUT}")))
    }
}

pub fn build(source: &Source, folder: &Path) -> Result<()> {
    let code = source.code(true)?;
    write(&folder.join("program.ml"), &code)?;
    // ocamlopt recurses over long chains of `let`. Most programs need no more than it has anyway.
    let maximum = getrlimit(Resource::Stack).maximum;
    _ = setrlimit(
        Resource::Stack,
        Rlimit { current: Some(COMPILER_STACK.min(maximum.unwrap_or(u64::MAX))), maximum },
    );
    let mut command = ocamlopt()?;
    // The program checks its own indices.
    command.current_dir(folder).args([
        "-O3",
        "-unsafe",
        "-inline",
        "50",
        "-w",
        "-a",
        "program.ml",
        "-o",
        EXECUTABLE,
    ]);
    match execute(&mut command, source.options.verbose) {
        Ok(_) => Ok(()),
        Err(complaint) => version().and_then(|_| Err(rejected(&code, ".ml", &complaint))),
    }
}
