//! The Epoch front end: text in, core IR out.

mod bindings;
mod check;
mod layout;
mod lexer;
mod lower;
mod parser;
mod project;
mod syntax;
mod typed;
mod types;

use std::path::{Path, PathBuf};

use braidc_externals::{Binding, Package, Target};
use braidc_ir::interface::Entry;
use braidc_source::{Diagnostic, Diagnostics, Loader, SourceFile, Sources, Span};
use itertools::Itertools;

const PRELUDE: &str = include_str!("../../../stdlib/epoch/prelude.epoch");

type Result<T> = std::result::Result<T, Diagnostic>;

/// What the front end asks of the machine.
pub trait Host: Loader {
    fn has_package(&mut self, package: &Package) -> bool;
}

pub struct Checked {
    program: typed::Program,
    externals: bindings::Externals,
    target: Target,
    /// Of the first file.
    start: Span,
    pub warnings: Diagnostics,
}

/// The files, which may be sources or projects, are one program. There is at least one.
pub fn check(
    files: &[(PathBuf, SourceFile)],
    sources: &mut Sources,
    host: &mut dyn Host,
    target: Target,
) -> std::result::Result<Checked, Diagnostics> {
    let mut listed = Vec::new();
    for (path, file) in files {
        listed.extend(sources_in(path, file, sources, host).map_err(|error| vec![error])?);
    }
    let prelude = sources.add("<stdlib>/prelude.epoch", PRELUDE);
    let once =
        listed.iter().unique_by(|(path, _)| host.canonical(path).unwrap_or_else(|| path.clone()));
    let mut module = syntax::Module::default();
    let parse = |file| parser::parse(file, &mut module).err();
    let errors = once.map(|(_, file)| file).chain([&prelude]).filter_map(parse).collect_vec();
    if !errors.is_empty() {
        return Err(errors);
    }
    let (program, warnings) = check::check(&module, prelude.span(0..PRELUDE.len()))?;
    let externals = bindings::bind(&program, sources, host, target);
    Ok(Checked { program, externals, target, start: files[0].1.span(0..0), warnings })
}

fn sources_in(
    path: &Path,
    file: &SourceFile,
    sources: &mut Sources,
    host: &mut dyn Host,
) -> Result<Vec<(PathBuf, SourceFile)>> {
    if !project::is_project(path) {
        return Ok(vec![(path.to_owned(), file.clone())]);
    }
    let read = |(path, span): (PathBuf, Span)| {
        let file = host.read(&path, sources).map_err(|problem| Diagnostic::new(span, problem))?;
        Ok((path, file))
    };
    project::sources(path, file)?.into_iter().map(read).collect()
}

impl Checked {
    /// Of the externals that the program can reach.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.externals.values().flatten()
    }

    /// Why the others that it can reach have none.
    pub fn unbound(&self) -> impl Iterator<Item = &Diagnostic> {
        self.externals.values().filter_map(|it| it.as_ref().err())
    }

    pub fn lower(&self, sources: &Sources) -> std::result::Result<Entry, Diagnostics> {
        let Some(entry) = self.program.entry else {
            return Err(vec![
                Diagnostic::new(self.start, "the program has no `entrypoint`")
                    .help(["write `entrypoint : { ... }`, or name the file that has it too"]),
            ]);
        };
        match self.unbound().cloned().collect_vec() {
            errors if errors.is_empty() => lower::lower(self, entry, sources),
            errors => Err(errors),
        }
    }
}
