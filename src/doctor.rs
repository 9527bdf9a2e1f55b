//! `braidc doctor`: what works on this machine, and what to install if something does not.

use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::Options;
use crate::error::{Error, Result};
use crate::toolchain::{self, CCompiler, Feature};
use crate::{cache, files};

const EXTRAS: [(&str, Feature, &str, &str); 4] = [
    (
        "OpenMP",
        Feature::OpenMp,
        "yes",
        "no, so -j will not work (for clang on Debian, install libomp-dev)",
    ),
    ("AVX2", Feature::Avx2, "yes", "no, so SIMD has 2 lanes"),
    ("AVX-512", Feature::Avx512, "yes, so SIMD has 8 lanes", "no"),
    (
        "vector maths",
        Feature::VectorMaths,
        "exp and log built in, the rest from libmvec",
        "exp and log built in; the rest need AVX2 and glibc 2.35",
    ),
];

/// Fails only if the default target cannot be built.
pub fn run(cc: Option<PathBuf>) -> Result<ExitCode> {
    let options = Options { cc, ..Options::default() };
    let scratch = tempfile::tempdir().map_err(Error::on_file("write to", &std::env::temp_dir()))?;
    let mut rows = vec![("braidc", env!("CARGO_PKG_VERSION").to_owned())];
    let working = CCompiler::find(&options).and_then(|compiler| {
        match compiler.complaint_about(Feature::Basics, scratch.path())? {
            Some(complaint) => Err(Error::System(format!(
                "`{}` cannot build a program: {complaint}",
                compiler.path.display()
            ))),
            None => Ok(compiler),
        }
    });
    let status = if working.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE };
    match working {
        Ok(compiler) => {
            let version = compiler.version().unwrap_or_default();
            rows.push((
                "C compiler",
                format!(
                    "{}, {}",
                    compiler.path.display(),
                    version.lines().next().unwrap_or("of no version")
                ),
            ));
            for (name, feature, present, absent) in EXTRAS {
                let is_present = compiler.complaint_about(feature, scratch.path())?.is_none();
                rows.push((name, if is_present { present } else { absent }.to_owned()));
            }
        }
        Err(problem) => rows.push(("C compiler", problem.into_text())),
    }
    rows.push(("OCaml", toolchain::ocaml_version().unwrap_or_else(Error::into_text)));
    let mpi = toolchain::mpi_wrapper().map(|path| path.display().to_string());
    rows.push(("MPI", mpi.unwrap_or_else(Error::into_text)));
    rows.push((
        "cache",
        cache::folder().map_or("none".to_owned(), |folder| folder.display().to_string()),
    ));
    files::print(
        &rows.iter().map(|(name, finding)| format!("{name:14}{finding}\n")).collect::<String>(),
    )?;
    Ok(status)
}
