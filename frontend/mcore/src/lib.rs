//! The MCore front end: text in, core IR out.
//!
//! It resolves names, removes dead code, prunes utests, removes dead code again, and only then
//! checks types. Miking's own library relies on that order.

mod bindings;
mod check;
mod dead_code;
mod includes;
mod lexer;
mod lower;
mod maps;
mod parser;
mod program;
mod resolve;
mod syntax;
mod types;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use braidc_externals::{Binding, Package, Source};
use braidc_ir::interface::{Entry, Interface, Kind, Shape};
use braidc_source::{Diagnostic, Diagnostics, SourceFile, Sources, Span};
use itertools::Itertools;

use bindings::{Bindings, Candidates, Finder};
use includes::{Loader, Location};
use program::Program;
use syntax::VarId;

/// What the front end asks of the machine.
pub trait Host {
    fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<SourceFile, String>;
    /// The file's one true path, if it exists.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;
    fn is_installed(&mut self, package: &Package) -> bool;
}

#[derive(Default)]
pub struct Settings {
    /// From `MCORE_LIBS`.
    pub namespaces: Vec<(String, PathBuf)>,
    pub include_dirs: Vec<PathBuf>,
    pub keeps_utests: bool,
    pub prunes_utests: bool,
    /// Whether to check the root file's unused definitions too, and to let externals be missing.
    pub only_checks: bool,
}

pub struct Checked {
    program: Program,
    typing: check::Typing,
    bindings: Bindings,
    /// Each utest that was pruned, and the external that it needs.
    pub pruned: Vec<(Span, Missing)>,
    /// The live externals that have no binding here. Only a program that is not built has any.
    pub missing: Vec<Missing>,
    has_utests: bool,
}

#[derive(Clone)]
pub struct Missing {
    pub external: String,
    /// Such as "needs the OCaml package owl".
    pub obstacle: String,
}

/// The text of each embedded file that declares externals for programs to use.
pub fn library_with_externals() -> impl Iterator<Item = &'static [u8]> {
    let declaring = |map: &include_dir::File| map.path().with_extension("").with_extension("mc");
    let files =
        includes::library_maps().filter_map(move |map| includes::LIBRARY.get_file(declaring(map)));
    files.map(|file| file.contents())
}

/// `path` is where `root` was read from.
pub fn check(
    path: &Path,
    root: &SourceFile,
    sources: &mut Sources,
    host: &mut dyn Host,
    settings: &Settings,
) -> Result<Checked, Diagnostics> {
    let location =
        Location::Disk(path.to_owned(), host.canonical(path).unwrap_or_else(|| path.to_owned()));
    let mut loader = Loader { host, sources, settings, prefers_embedded: false };
    let files = loader.load(location, root).map_err(|error| vec![error])?;
    let mut program = resolve::program(files, settings.keeps_utests, settings.only_checks)?;
    let mut externals = dead_code::remove(&mut program, settings.only_checks);

    let mut finder =
        Finder { loader: Loader { prefers_embedded: true, ..loader }, maps: Default::default() };
    let found = externals.iter().map(|&var| Ok((var, finder.candidates(var, &program.names)?)));
    let candidates: BTreeMap<VarId, Candidates> = found.collect::<Result<_, Diagnostics>>()?;
    let is_missing = |var: &VarId| candidates[var].available.is_empty();
    let mut pruned = Vec::new();
    if settings.prunes_utests && externals.iter().any(is_missing) {
        pruned =
            dead_code::prune_utests(&mut program, externals.iter().copied().filter(is_missing));
        externals = dead_code::remove(&mut program, settings.only_checks);
    }

    let typing = check::program(&mut program)?;
    let names = &program.names;
    let describe = |var: VarId| Missing {
        external: names.vars[var].name.text.to_string(),
        obstacle: candidates[&var].obstacle(),
    };
    let (missing, present): (Vec<VarId>, Vec<VarId>) = externals.into_iter().partition(is_missing);
    let choose =
        |var: VarId| Ok((var, bindings::choose(var, &candidates[&var].available, names, &typing)?));
    let (chosen, mut errors): (_, Diagnostics) = present.into_iter().map(choose).partition_result();
    if !settings.only_checks {
        errors.extend(missing.iter().map(|&var| unavailable(var, &candidates[&var], &program)));
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    let pruned = pruned
        .into_iter()
        .unique_by(|it| it.utest)
        .map(|it| (it.utest, describe(it.external)))
        .collect();
    let missing = missing.into_iter().map(describe).collect();
    Ok(Checked {
        program,
        typing,
        bindings: Bindings { chosen },
        pruned,
        missing,
        has_utests: settings.keeps_utests,
    })
}

fn unavailable(var: VarId, candidates: &Candidates, program: &Program) -> Diagnostic {
    let name = program.names.vars[var].name;
    let map = program.names.file_of(name.span).location.path().with_extension(maps::EXTENSION);
    let help = match candidates.lacking.is_empty() {
        true => format!("give it an entry in `{}`", map.display()),
        false => {
            "install what it needs; for an OCaml package, `ocamlfind list` shows what is visible"
                .to_owned()
        }
    };
    // The last use is the likeliest to be in the user's own file.
    let mut last_use = name.span;
    let mut note = |expr: &syntax::Expr| {
        expr.walk(&mut |it| last_use = if it.var() == Some(var) { it.span } else { last_use })
    };
    program.decls.iter().for_each(|decl| decl.for_exprs(&mut note));
    note(&program.result);
    let diagnostic = Diagnostic::new(
        last_use,
        format!("the external `{}` {}", name.text, candidates.obstacle()),
    );
    diagnostic.cause(name.span, "declared here").help([help])
}

impl Checked {
    /// The bindings of the live externals.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.bindings.chosen.values()
    }

    /// `linked` are OCaml files that any binding may use.
    pub fn lower(
        &self,
        sources: &mut Sources,
        host: &mut dyn Host,
        linked: &[Source],
    ) -> Result<Entry, Diagnostics> {
        let (names, mut bindings) = (&self.program.names, self.bindings.clone());
        let mut loader =
            Loader { host, sources, settings: &Settings::default(), prefers_embedded: true };
        let map = Location::embedded(&Path::new(includes::PRELUDE).with_extension(maps::EXTENSION))
            .expect("it is embedded");
        for (name, implementations) in maps::read(&mut loader, map, names.files[0].span)? {
            let var = names.prelude[&name.into()];
            if self.typing.vars[var].is_some() {
                bindings.chosen.insert(
                    var,
                    bindings::choose(var, &implementations, names, &self.typing)
                        .map_err(|error| vec![error])?,
                );
            }
        }
        let mut lowering =
            lower::Lowering::new(&self.program, &self.typing, sources, Some(&bindings));
        let body = lowering.main(&self.program, |lowering, _| {
            if self.has_utests {
                let unit = braidc_ir::Atom::Int(0);
                lowering.prelude("_slowUtestFinish", &[unit]);
            }
            vec![]
        });
        let modules = linked
            .iter()
            .chain(self.bindings().flat_map(|binding| &binding.implementation.sources));
        lowering.builder.foreign_modules =
            modules.unique_by(|source| &source.module).map(Source::code).collect();
        let interface =
            Interface { parameters: vec![], result: Shape::Tuple(vec![]), kind: Kind::Command };
        if lowering.errors.is_empty() {
            Ok(Entry { builder: lowering.builder, body, interface })
        } else {
            Err(lowering.errors)
        }
    }
}
