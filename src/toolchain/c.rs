//! The C compiler.

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::{EXECUTABLE, execute, rejected, write};
use crate::cli::Options;
use crate::compile::Source;
use crate::error::{Error, Result};

/// C compilers take more than linear time over code of this many bytes at -O2.
const LARGEST_OPTIMISED: usize = 200_000;

/// They take a tenth of gcc's time, and find nothing left to do.
const REDUNDANT_GCC_PASSES: [&str; 3] = ["-fno-tree-vrp", "-fno-gcse", "-fno-schedule-insns2"];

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

    /// Compiles `code` in `folder`, and links it with `objects`.
    fn compile(
        &self,
        code: &str,
        objects: &[&Path],
        threads: bool,
        folder: &Path,
    ) -> Result<std::result::Result<String, String>> {
        let source = folder.join("program.c");
        write(&source, code)?;
        let mut command = self.tool.to_command();
        // These come after CFLAGS, so each gives way to the user's flag of its kind.
        let is_unset = |kind: &str| {
            !self.tool.args().iter().any(|flag| flag.to_string_lossy().starts_with(kind))
        };
        let level =
            if self.options.optimises() && code.len() <= LARGEST_OPTIMISED { "-O2" } else { "-O1" };
        command.args(is_unset("-O").then_some(level));
        command
            .args((cfg!(target_arch = "x86_64") && is_unset("-march")).then_some("-march=native"));
        command.args(self.tool.is_like_clang().then_some("-fbracket-depth=100000"));
        command.args(REDUNDANT_GCC_PASSES.iter().filter(|_| self.tool.is_like_gnu()));
        command.args(threads.then_some("-fopenmp")).args(["-fno-math-errno", "-pipe", "-o"]);
        command.arg(folder.join(EXECUTABLE)).arg(source).args(objects).arg("-lm");
        Ok(execute(&mut command, self.options.verbose))
    }

    pub fn can_link(&self, library: &str) -> bool {
        let flag = format!("-l{library}");
        let links = |folder: TempDir| {
            self.compile(
                "int main(void) { return 0; }\n",
                &[Path::new(&flag)],
                false,
                folder.path(),
            )
        };
        TempDir::new().is_ok_and(|folder| matches!(links(folder), Ok(Ok(_))))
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
        Ok(self.compile(&code, &[], matches!(feature, Feature::OpenMp), folder)?.err())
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
    let (mut code, compiler, threads) = (code?, compiler?, source.options.threads);
    if links_runtime {
        let runtime = folder.join("runtime.o");
        write(&runtime, braidc_emit_c::RUNTIME_OBJECT)?;
        if compiler.compile(&code, &[&runtime], threads, folder)?.is_ok() {
            return Ok(());
        }
        // This compiler may use another C library than the one that braidc was built with.
        code = source.code(true)?;
    }
    let Err(complaint) = compiler.compile(&code, &[], threads, folder)? else { return Ok(()) };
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
    Err(rejected(&code, ".c", &complaint))
}
