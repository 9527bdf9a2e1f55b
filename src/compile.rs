//! From a source file to IR, C or OCaml.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use braidc_ir::interface::{self, Interface, PrintStyle};
use braidc_ir::{IntWidth, Program, passes};
use braidc_source::{Diagnostics, Loader, SourceFile, Sources};

use crate::cli::{Language, Options, Target};
use crate::error::{Error, Result};
use crate::files;

/// A program that has passed its front end's checks, and what is to be made of it.
pub struct Source<'a> {
    checked: braidc_hakaru::Checked,
    sources: Sources,
    pub options: &'a Options,
    /// The files that were read, and a digest of their names and texts.
    pub inputs: Vec<PathBuf>,
    pub digest: blake3::Hash,
    pub style: PrintStyle,
    /// The name of the C function to offer, in place of a `main`.
    pub function: Option<String>,
}

struct Reader<'a> {
    /// Where imports are looked for, in order.
    dirs: Vec<&'a Path>,
    inputs: Vec<PathBuf>,
    digest: blake3::Hasher,
}

impl Reader<'_> {
    fn read(
        &mut self,
        path: &Path,
        sources: &mut Sources,
    ) -> std::result::Result<SourceFile, String> {
        let name = if files::is_stdin(path) { "<stdin>".into() } else { path.to_string_lossy() };
        let text = files::read_source(path)
            .map_err(|problem| format!("cannot read `{name}`: {problem}"))?;
        self.inputs.extend((!files::is_stdin(path)).then(|| path.to_owned()));
        self.digest.update(format!("{name:?} {}\n", text.len()).as_bytes()).update(text.as_bytes());
        Ok(sources.add(&name, &text))
    }
}

impl Loader for Reader<'_> {
    fn load(
        &mut self,
        file_name: &str,
        sources: &mut Sources,
    ) -> std::result::Result<SourceFile, String> {
        match self.dirs.iter().map(|dir| dir.join(file_name)).find(|path| path.exists()) {
            Some(path) => self.read(&path, sources),
            None => Err(format!(
                "there is no `{file_name}` beside the program, or in a folder given with -I"
            )),
        }
    }
}

fn language_of(file: &Path) -> Result<Language> {
    let planned = |language: &str| {
        Err(Error::Usage(format!("`{}`: {language} is not supported yet", file.display())))
    };
    match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("hk") => Ok(Language::Hakaru),
        Some("mc") => planned("MCore"),
        Some("fut") => planned("Futhark"),
        Some("epoch") => planned("Epoch"),
        _ => Err(Error::Usage(format!(
            "cannot tell the language of `{}`: name it *.hk, or pass `--lang hakaru`",
            file.display()
        ))),
    }
}

fn faulty(sources: &Sources, diagnostics: Diagnostics) -> Error {
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    Error::Program(sources.render(diagnostics, colour))
}

impl<'a> Source<'a> {
    pub fn check(file: &Path, options: &'a Options) -> Result<Self> {
        if options.threads && options.target != Target::C {
            return Err(Error::Usage(
                "-j needs the C target: OCaml programs run on one thread".into(),
            ));
        }
        let Language::Hakaru = options.lang.map_or_else(|| language_of(file), Ok)?;
        let dirs = file
            .parent()
            .into_iter()
            .chain(options.import_dirs.iter().map(PathBuf::as_path))
            .collect();
        let (mut reader, mut sources) = (
            Reader { dirs, inputs: Vec::new(), digest: blake3::Hasher::new() },
            Sources::default(),
        );
        let main = reader.read(file, &mut sources).map_err(Error::System)?;
        let checked = braidc_hakaru::check(&main, &mut sources, &mut reader)
            .map_err(|errors| faulty(&sources, errors))?;
        let (inputs, digest) = (reader.inputs, reader.digest.finalize());
        Ok(Source {
            checked,
            sources,
            options,
            inputs,
            digest,
            style: PrintStyle::default(),
            function: None,
        })
    }

    fn through_passes(&self, last: Option<&str>) -> Result<(Program, Interface)> {
        let is_c = self.options.target == Target::C;
        let int_width = IntWidth(if is_c { 64 } else { 63 });
        let entry = self
            .checked
            .lower(&self.sources, int_width)
            .map_err(|errors| faulty(&self.sources, errors))?;
        let interface = entry.interface.clone();
        let builder = match &self.function {
            Some(_) if !is_c => {
                return Err(Error::Usage("-F is not supported yet for the OCaml target".into()));
            }
            Some(name) => {
                braidc_emit_c::check_function(name, &interface).map_err(Error::Usage)?;
                interface::function(entry, name)
            }
            None => interface::executable(entry, self.style),
        };
        let options = passes::Options {
            int_width,
            optimise: self.options.optimises(),
            simd: is_c,
            threads: self.options.threads,
            verify: cfg!(debug_assertions) || std::env::var_os("BRAIDC_VERIFY").is_some(),
        };
        Ok((passes::run(builder, &options, last), interface))
    }

    pub fn ir(&self, last_pass: Option<&str>) -> Result<String> {
        Ok(self.through_passes(last_pass)?.0.to_string())
    }

    /// C that is not `self_contained` needs the precompiled runtime.
    pub fn code(&self, self_contained: bool) -> Result<String> {
        let (program, interface) = self.through_passes(None)?;
        let options = braidc_emit_c::Options {
            function: self.function.as_deref(),
            threads: self.options.threads,
            self_contained,
        };
        Ok(match self.options.target {
            Target::C => braidc_emit_c::emit(program, &interface, options),
            Target::Ocaml => braidc_emit_ocaml::emit(&program, &interface),
        })
    }
}
