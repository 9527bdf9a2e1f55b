//! The C compiler.

use std::path::{Path, PathBuf};
use std::process::Command;

use braidc_externals::CLibrary;
use tempfile::TempDir;

use super::{
    EXECUTABLE, blame, execute, library_flags, mpi_flags, rejected, runtime_object, write,
};
use crate::cache;
use crate::cli::Options;
use crate::compile::Source;
use crate::error::{Error, Result};

/// C compilers take more than linear time over code of this many bytes at -O2.
const LARGEST_OPTIMISED: usize = 200_000;
/// Above this, counting references and allocating are calls, which halves the C compiler's time.
const LARGEST_INLINED: usize = 1_000_000;

/// They take a tenth of gcc's time, and find nothing left to do.
const REDUNDANT_GCC_PASSES: [&str; 3] = ["-fno-tree-vrp", "-fno-gcse", "-fno-schedule-insns2"];

const OPENMP: &str = "-fopenmp";

pub struct CCompiler<'a> {
    tool: cc::Tool,
    pub path: PathBuf,
    options: &'a Options,
}

#[derive(Clone, Copy)]
pub enum Feature {
    Basics,
    OpenMp,
    Avx2,
    Avx512,
    VectorMaths,
}

impl<'a> CCompiler<'a> {
    pub fn find(options: &'a Options) -> Result<Self> {
        let mut build = cc::Build::new();
        build.target(env!("TARGET")).host(env!("TARGET")).opt_level(2).no_default_flags(true);
        build.cargo_metadata(false).cargo_warnings(false).warnings(false).extra_warnings(false);
        if let Some(compiler) = &options.cc {
            build.compiler(compiler);
        }
        let tool = build
            .try_get_compiler()
            .map_err(|problem| Error::System(format!("cannot find a C compiler: {problem}")))?;
        let path = which::which(tool.path()).map_err(|_| {
            let name = tool.path().display();
            Error::System(format!("cannot find the C compiler `{name}`: install gcc or clang, or name one with --cc or CC"))
        })?;
        Ok(CCompiler { tool, path, options })
    }

    pub fn version(&self) -> std::result::Result<String, String> {
        execute(Command::new(&self.path).arg("--version"), false)
    }

    /// Compiles `code` in the folder of `output`. `flags` follow it, so they may be what it links.
    pub fn compile(
        &self,
        code: &str,
        flags: &[String],
        output: &Path,
    ) -> Result<std::result::Result<String, String>> {
        let source = output.with_extension("c");
        write(&source, code)?;
        // The `cc` crate turns warnings off, and with them the errors that bindings rely on.
        let given = self.tool.to_command();
        let mut command = Command::new(given.get_program());
        command.args(given.get_args().filter(|&flag| flag != "-w"));
        // These come after CFLAGS, so each gives way to the user's flag of its kind.
        let is_unset = |kind: &str| {
            !self.tool.args().iter().any(|flag| flag.to_string_lossy().starts_with(kind))
        };
        // Tests run once, so their build counts for more than their speed.
        let level = match code.len() {
            _ if self.options.utests.test => "-Og",
            ..=LARGEST_OPTIMISED if self.options.optimises() => "-O2",
            _ => "-O1",
        };
        command.args(is_unset("-O").then_some(level));
        command.args(
            (self.options.utests.test || code.len() > LARGEST_INLINED)
                .then_some("-DBRAIDC_COMPACT"),
        );
        command
            .args((cfg!(target_arch = "x86_64") && is_unset("-march")).then_some("-march=native"));
        command.args(self.tool.is_like_clang().then_some("-fbracket-depth=100000"));
        command.args(REDUNDANT_GCC_PASSES.iter().filter(|_| self.tool.is_like_gnu()));
        command.args(["-fno-math-errno", "-pipe", "-o"]).arg(output).arg(source).args(flags);
        command.args((!flags.iter().any(|flag| flag == "-c")).then_some("-lm"));
        Ok(execute(&mut command, self.options.verbose))
    }

    /// If a program can include and link it, the versions of its headers.
    pub fn find_library(&self, library: &CLibrary) -> Option<String> {
        let folder = TempDir::new().ok()?;
        let include =
            library.header.as_ref().map_or(String::new(), |header| format!("#include {header}\n"));
        let flags =
            library.libraries.iter().map(|name| format!("-l{name}")).chain(["-MD".to_owned()]);
        let (code, output) =
            (include + "int main(void) { return 0; }\n", folder.path().join(EXECUTABLE));
        self.compile(&code, &Vec::from_iter(flags), &output).ok()?.ok()?;
        let headers = std::fs::read_to_string(output.with_extension("d")).unwrap_or_default();
        let headers = headers.split_whitespace().filter(|path| path.ends_with(".h"));
        Some(format!(
            "{:?}",
            Vec::from_iter(headers.map(|path| cache::version_of(Path::new(path))))
        ))
    }

    /// Builds a small program that needs the feature. Gives the compiler's complaint if it cannot.
    pub fn complaint_about(&self, feature: Feature, folder: &Path) -> Result<Option<String>> {
        let (declarations, value) = match feature {
            Feature::Basics => ("#include <stdio.h>", "puts(\"\")"),
            Feature::OpenMp => ("#include <omp.h>", "omp_get_max_threads() + _OPENMP"),
            Feature::Avx2 => ("", "__AVX2__"),
            Feature::Avx512 => ("", "__AVX512DQ__"),
            Feature::VectorMaths => ("void _ZGVdN4v_erf(void);", "_ZGVdN4v_erf(), __AVX2__"),
        };
        let code = format!("{declarations}\nint main(void) {{ return {value}; }}\n");
        let flags = Vec::from_iter(matches!(feature, Feature::OpenMp).then(|| OPENMP.to_owned()));
        Ok(self.compile(&code, &flags, &folder.join(EXECUTABLE))?.err())
    }
}

pub fn build(source: &Source, folder: &Path) -> Result<()> {
    // The user's flags may be sanitizers, which the precompiled runtime would escape.
    let links_runtime = std::env::var_os("CFLAGS").is_none_or(|flags| flags.is_empty());
    let (code, compiler) = std::thread::scope(|scope| {
        let options = source.options;
        let finder = scope.spawn(move || CCompiler::find(options));
        (source.code(!links_runtime), finder.join().expect("finding a compiler does not panic"))
    });
    let (mut code, compiler, threads) = (code?.text, compiler?, source.options.threads);
    let (mut flags, output) = (library_flags(source), folder.join(EXECUTABLE));
    flags.extend(threads.then(|| OPENMP.to_owned()));
    flags.extend(mpi_flags(source)?);
    // MCore's floats round after every operation, as they do in OCaml.
    flags.extend(
        source.mcore().iter().flat_map(|_| ["-pthread", "-ffp-contract=off"]).map(str::to_owned),
    );
    if links_runtime {
        let runtime = runtime_object(folder)?;
        let flags = [&[runtime.to_string_lossy().into_owned()], flags.as_slice()].concat();
        if compiler.compile(&code, &flags, &output)?.is_ok() {
            return Ok(());
        }
        // This compiler may use another C library than the one that braidc was built with.
        code = source.code(true)?.text;
    }
    let Err(complaint) = compiler.compile(&code, &flags, &output)? else { return Ok(()) };
    let name = compiler.path.display();
    if let Some(complaint) = compiler.complaint_about(Feature::Basics, folder)? {
        return Err(Error::System(format!(
            "the C compiler `{name}` cannot build even a trivial program:\n{complaint}"
        )));
    } else if threads && let Some(complaint) = compiler.complaint_about(Feature::OpenMp, folder)? {
        let way_out = "install it (for clang on Debian, libomp-dev), use gcc, or leave out -j";
        return Err(Error::System(format!(
            "-j needs OpenMP, which `{name}` lacks: {way_out}\n{complaint}"
        )));
    }
    Err(blame(source, &complaint).unwrap_or_else(|| rejected(&code, ".c", &complaint)))
}
