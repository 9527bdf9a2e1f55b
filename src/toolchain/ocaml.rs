//! The OCaml compiler.

use std::path::{Path, PathBuf};
use std::process::Command;

use braidc_externals::Package;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::{
    CCompiler, EXECUTABLE, blame, execute, library_flags, mpi_flags, rejected, runtime_object,
    write,
};
use crate::cache;
use crate::compile::{Code, Source};
use crate::error::{Error, Result};

const WAY_OUT: &str =
    "the OCaml target needs OCaml 4.13 or later, and findlib (on Debian, ocaml and ocaml-findlib)";
/// In bytes of code. Above it, the time of the build matters more.
const LARGEST_OPTIMISED: usize = 300_000;
/// Bytes of code times the percentage of garbage that ocamlopt may keep.
const COMPILER_SLACK: usize = 2_000_000_000;
/// A program that is then run inherits it, so it is what the runtime would ask for.
const COMPILER_STACK: u64 = 1 << 30;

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

/// The archives of the package and of those that it needs, with their versions.
pub fn find_package(name: &str) -> Option<String> {
    let mut query = Command::new(which::which("ocamlfind").ok()?);
    let archives = execute(
        query.args(["query", "-r", "-predicates", "native", "-format", "%+A", name]),
        false,
    )
    .ok()?;
    Some(format!(
        "{:?}",
        archives
            .split_whitespace()
            .map(|path| cache::version_of(Path::new(path)))
            .collect::<Vec<_>>()
    ))
}

fn link_flags(source: &Source, mpi: Vec<String>) -> Vec<String> {
    let packages = source.packages().filter_map(Package::ocaml_name);
    let packages = packages.flat_map(|name| ["-package".to_owned(), name.clone()]);
    let libraries =
        library_flags(source).into_iter().chain(mpi).flat_map(|flag| ["-cclib".to_owned(), flag]);
    ["-linkpkg".to_owned()].into_iter().chain(packages).chain(libraries).collect()
}

/// Gives the object file.
fn compile_stubs(source: &Source, stubs: &str, mpi: &[String], folder: &Path) -> Result<PathBuf> {
    let headers = execute(ocamlopt()?.arg("-where"), false)
        .or_else(|complaint| version().and(Err(Error::System(complaint))))?;
    let object = folder.join("stubs.o");
    let flags = [&["-c".into(), "-fPIC".into(), format!("-I{headers}")], mpi].concat();
    match CCompiler::find(source.options)?.compile(stubs, &flags, &object)? {
        Ok(_) => Ok(object),
        Err(complaint) => {
            Err(blame(source, &complaint).unwrap_or_else(|| rejected(stubs, ".c", &complaint)))
        }
    }
}

pub fn build(source: &Source, folder: &Path) -> Result<()> {
    let Code { text: code, stubs, needs_runtime, .. } = source.code(false)?;
    let mpi = mpi_flags(source)?;
    let runtime = needs_runtime.then(|| runtime_object(folder)).transpose()?;
    let stubs = stubs.map(|stubs| compile_stubs(source, &stubs, &mpi, folder)).transpose()?;
    write(&folder.join("program.ml"), &code)?;
    // ocamlopt recurses over long chains of `let`. Most programs need no more than it has anyway.
    let maximum = getrlimit(Resource::Stack).maximum;
    _ = setrlimit(
        Resource::Stack,
        Rlimit { current: Some(COMPILER_STACK.min(maximum.unwrap_or(u64::MAX))), maximum },
    );
    let mut command = ocamlopt()?;
    // Tests run once, so their build counts for more than their speed.
    let effort: &[&str] = if code.len() <= LARGEST_OPTIMISED && !source.options.utests.test {
        &["-O3", "-inline", "50"]
    } else {
        &["-linscan", "-inline", "0"]
    };
    // ocamlopt spends a third of its time collecting garbage, which only a large program must.
    let overhead = (COMPILER_SLACK / code.len()).clamp(120, 10_000);
    command.env("OCAMLRUNPARAM", format!("o={overhead},i=100,a=0"));
    // With an empty interface, nothing is exported.
    write(&folder.join("program.mli"), "")?;
    // The program checks its own indices.
    command
        .args(effort)
        .args(["-unsafe", "-w", "-a", "-I"])
        .arg(folder)
        .args(stubs)
        .args(runtime)
        .args(link_flags(source, mpi));
    command
        .args(["program.mli", "program.ml"].map(|name| folder.join(name)))
        .arg("-o")
        .arg(folder.join(EXECUTABLE));
    match execute(&mut command, source.options.verbose) {
        Ok(_) => Ok(()),
        Err(complaint) => version().and_then(|_| {
            Err(blame(source, &complaint).unwrap_or_else(|| rejected(&code, ".ml", &complaint)))
        }),
    }
}
