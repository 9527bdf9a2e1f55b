//! Runs the C and OCaml compilers, and works out why one failed.

mod c;
mod mpi;
mod ocaml;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use braidc_externals::{Binding, Package, origin_in_c, origin_in_ocaml};
use braidc_source::{Diagnostic, Span};

use crate::cli::{Options, Target};
use crate::compile::{Source, faulty};
use crate::error::{Error, Result};
pub use c::{CCompiler, Feature};
pub use mpi::wrapper as mpi_wrapper;
pub use ocaml::version as ocaml_version;

const EXECUTABLE: &str = "program";

/// Builds inside `folder`, and gives the executable's path.
pub fn build(source: &Source, folder: &Path) -> Result<PathBuf> {
    match source.target {
        Target::C => c::build(source, folder)?,
        Target::Ocaml => ocaml::build(source, folder)?,
    }
    Ok(folder.join(EXECUTABLE))
}

/// If the package is installed, something that changes when it does.
pub fn find_package(package: &Package, options: &Options) -> Option<String> {
    let could_be_flag = |name: &String| name.starts_with('-') || name.contains(char::is_whitespace);
    match package {
        Package::Ocaml(name) if !could_be_flag(name) => ocaml::find_package(name),
        Package::C(library) if !library.libraries.iter().any(could_be_flag) => {
            CCompiler::find(options).ok()?.find_library(library)
        }
        _ => None,
    }
}

fn mpi_flags(source: &Source) -> Result<Vec<String>> {
    if source.options.mpi { mpi::flags() } else { Ok(vec![]) }
}

/// Writes the precompiled C runtime into `folder`.
fn runtime_object(folder: &Path) -> Result<PathBuf> {
    let path = folder.join("runtime.o");
    write(&path, braidc_emit_c::RUNTIME_OBJECT).map(|()| path)
}

/// As in `-lm`.
pub fn library_flags(source: &Source) -> Vec<String> {
    let libraries = source.packages().filter_map(|package| {
        if let Package::C(it) = package { Some(&it.libraries) } else { None }
    });
    libraries.flatten().map(|name| format!("-l{name}")).collect()
}

/// A complaint about a binding's text points at the map or the file that holds it.
fn blame(source: &Source, complaint: &str) -> Option<Error> {
    let sources = source.sources.borrow();
    let in_text = |(span, line, problem): (Span, usize, &str), compiler: &str| {
        let span = if span.start == span.end { sources.line_of(span, line) } else { span };
        Diagnostic::new(span, format!("{compiler} does not accept this binding")).label(problem)
    };
    let diagnostic = origin_in_ocaml(complaint)
        .map(|origin| in_text(origin, "OCaml"))
        .or_else(|| Some(in_text(origin_in_c(complaint)?, "the C compiler")))
        .or_else(|| missing_symbol(source, complaint))?;
    Some(faulty(&sources, vec![diagnostic]))
}

/// In the words of GNU's linkers or of LLVM's.
fn missing_symbol(source: &Source, complaint: &str) -> Option<Diagnostic> {
    let (_, rest) = complaint
        .split_once("undefined reference to ")
        .or_else(|| complaint.split_once("undefined symbol: "))?;
    let symbol = rest
        .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .find(|word| !word.is_empty())?;
    let names = |it: &&Binding| {
        it.c_function()
            .is_some_and(|it| it.ident == symbol || it.finaliser.as_deref() == Some(symbol))
    };
    let mentions = |it: &&Binding| {
        it.to_string().contains(symbol)
            || it.implementation.sources.iter().any(|it| it.code.contains(symbol))
    };
    let binding = source.bindings().find(names).or_else(|| source.bindings().find(mentions))?;
    let diagnostic = Diagnostic::new(
        binding.implementation.origin,
        format!("nothing defines the symbol `{symbol}`"),
    );
    let help = "name its library in the binding's `libraries`, or its file in `sources`";
    Some(diagnostic.help(source.mcore().map(|_| help)))
}

/// The variables that change what the compilers make.
pub fn environment() -> Vec<(OsString, OsString)> {
    let matters = |name: &str| {
        name.contains("CFLAGS")
            || name.split('_').any(|part| part == "CC")
            || ["OCAMLPARAM", "CPATH", "LIBRARY_PATH"].contains(&name)
    };
    let mut found: Vec<_> =
        std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters)).collect();
    found.sort();
    found
}

/// Found without running anything, so that a cached run stays quick.
pub fn compiler_path(source: &Source) -> Option<PathBuf> {
    let from_environment = || {
        std::env::var("CC")
            .ok()?
            .split_whitespace()
            .rfind(|word| !word.starts_with('-'))
            .map(PathBuf::from)
    };
    let name = match source.target {
        Target::C => {
            source.options.cc.clone().or_else(from_environment).unwrap_or_else(|| "cc".into())
        }
        Target::Ocaml => "ocamlopt".into(),
    };
    which::which(name).ok()
}

fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    std::fs::write(path, contents).map_err(Error::on_file("write", path))
}

/// Gives what the command printed: on stdout if it succeeded, and on stderr if it did not.
fn execute(command: &mut Command, verbose: bool) -> std::result::Result<String, String> {
    if verbose {
        let words = [command.get_program()].into_iter().chain(command.get_args());
        eprintln!("{}", words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" "));
    }
    let output = command.stdin(Stdio::null()).output().map_err(|problem| problem.to_string())?;
    let text = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes).trim().lines().take(20).collect::<Vec<_>>().join("\n")
    };
    match output.status.success() {
        true => Ok(text(&output.stdout)),
        false if output.stderr.is_empty() => Err(output.status.to_string()),
        false => Err(text(&output.stderr)),
    }
}

/// For a compiler that works, yet did not accept the generated code.
fn rejected(code: &str, extension: &str, complaint: &str) -> Error {
    const OUT_OF_ROOM: [&str; 5] =
        ["No space left", "quota exceeded", "File size limit", "File too large", "Killed"];
    if OUT_OF_ROOM.iter().any(|sign| complaint.contains(sign)) {
        return Error::System(format!(
            "the compiler ran out of disk space or memory:\n{complaint}"
        ));
    }
    let keep = || {
        let (_, path) = tempfile::Builder::new()
            .prefix("braidc-bug-")
            .suffix(extension)
            .tempfile()
            .ok()?
            .keep()
            .ok()?;
        write(&path, code).ok().map(|()| format!(" The code is kept in `{}`.", path.display()))
    };
    let kept = keep().unwrap_or_default();
    Error::System(format!(
        "the generated code did not compile, which is a bug in braidc.{kept}\n{complaint}"
    ))
}
