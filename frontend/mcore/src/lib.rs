//! The MCore front end: text in, core IR out.
//!
//! It resolves names, removes dead code, prunes utests, removes dead code again, and only then
//! checks types. Miking's own library relies on that order.

mod bindings;
mod check;
mod dead_code;
mod entries;
mod includes;
mod lexer;
mod lower;
mod maps;
mod outside;
mod parser;
mod program;
mod resolve;
mod syntax;
mod types;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use braidc_externals::{Binding, Package, Source, Target};
use braidc_ir::interface::{Entry, Interface, Kind, Shape};
use braidc_source::{Diagnostic, Diagnostics, SourceFile, Sources, Span};
use itertools::Itertools;

use bindings::{Bindings, Candidates, Finder};
use includes::{Loader, Location};
use program::Program;
use syntax::VarId;

/// What the front end asks of the machine.
pub trait Host: braidc_source::Disk + braidc_source::guests::Guests {
    fn is_installed(&mut self, package: &Package) -> bool;
}

#[derive(Default)]
pub struct Settings {
    /// From `MCORE_LIBS`.
    pub namespaces: Vec<(String, PathBuf)>,
    pub include_dirs: Vec<PathBuf>,
    /// By default C, unless a live external is bound only for OCaml.
    pub target: Option<Target>,
    pub keeps_utests: bool,
    pub prunes_utests: bool,
    /// Whether to check the root file's unused definitions too, and to let externals be missing.
    pub only_checks: bool,
    /// The definitions for the outside to call. With any, the `mexpr` is left out.
    pub entry_points: Vec<String>,
}

pub struct Checked {
    program: Program,
    typing: check::Typing,
    bindings: Bindings,
    pub target: Target,
    /// The external that made the target OCaml, if one did.
    pub needs_ocaml: Option<String>,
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

/// The path of each embedded file that declares externals for programs to use.
pub fn library_with_externals() -> impl Iterator<Item = PathBuf> {
    let declaring = |map: &include_dir::File| map.path().with_extension("").with_extension("mc");
    includes::library_maps(Target::C)
        .map(move |map| Path::new(includes::LIBRARY_NAME).join(declaring(map)))
}

/// Reads a file on disk, or one of [`library_with_externals`].
pub fn read(path: &Path, sources: &mut Sources, host: &mut dyn Host) -> Result<SourceFile, String> {
    Location::of_root(host, path).read(host, sources)
}

/// `path` is where `root` was read from.
pub fn check(
    path: &Path,
    root: &SourceFile,
    sources: &mut Sources,
    host: &mut dyn Host,
    settings: &Settings,
) -> Result<Checked, Diagnostics> {
    let location = Location::of_root(host, path);
    let mut loader = Loader { host, sources, settings, prefers_embedded: false };
    let files = loader.load(location, root)?;
    let mut program = resolve::program(files, settings)?;
    let mut externals = dead_code::remove(&mut program, settings.only_checks);

    let mut finder =
        Finder { loader: Loader { prefers_embedded: true, ..loader }, maps: Default::default() };
    let mut search = |externals: &BTreeSet<VarId>, program: &Program, target: Option<Target>| {
        let found =
            externals.iter().map(|&var| Ok((var, finder.candidates(var, &program.names, target)?)));
        found.collect::<Result<BTreeMap<VarId, Candidates>, Diagnostics>>()
    };
    let mut candidates = search(&externals, &program, settings.target)?;
    let is_missing = |var: &VarId| candidates[var].available.is_empty();
    let mut pruned = Vec::new();
    if settings.prunes_utests && externals.iter().any(is_missing) {
        pruned =
            dead_code::prune_utests(&mut program, externals.iter().copied().filter(is_missing));
        externals = dead_code::remove(&mut program, settings.only_checks);
    }

    let needs_ocaml = externals
        .iter()
        .copied()
        .find(|var| settings.target.is_none() && candidates[var].needs_ocaml);
    let target =
        settings.target.unwrap_or(if needs_ocaml.is_some() { Target::Ocaml } else { Target::C });
    if needs_ocaml.is_some() {
        candidates.extend(search(&externals, &program, Some(target))?);
    }

    let typing = check::program(&mut program)?;
    let (names, is_missing) = (&program.names, |var: &VarId| candidates[var].available.is_empty());
    let needs_ocaml = needs_ocaml.map(|var| names.vars[var].name.text.to_string());
    let describe = |var: VarId| Missing {
        external: names.vars[var].name.text.to_string(),
        obstacle: candidates[&var].obstacle(),
    };
    let (missing, present): (Vec<VarId>, Vec<VarId>) = externals.into_iter().partition(is_missing);
    let choose = |var: VarId| {
        Ok((var, bindings::choose(var, &candidates[&var].available, names, &typing, target)?))
    };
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
        target,
        needs_ocaml,
        pruned,
        missing,
        has_utests: settings.keeps_utests,
    })
}

fn unavailable(var: VarId, candidates: &Candidates, program: &Program) -> Diagnostic {
    let name = program.names.vars[var].name;
    let path = program.names.file_of(name.span).location.path();
    let [c, ocaml] = [Target::C, Target::Ocaml].map(|it| path.with_extension(maps::extension(it)));
    let (c, ocaml) = (c.display(), ocaml.display());
    let is_ocaml = |package: &Package| matches!(package, Package::Ocaml(_));
    let help = match candidates.lacking.first() {
        None if candidates.needs_ocaml => {
            format!("leave out `--target c`, or give it an entry in `{c}`")
        }
        None => format!("give it an entry in `{c}` or `{ocaml}`"),
        Some((_, lacking)) if lacking.iter().any(is_ocaml) => {
            "install what it needs; `ocamlfind list` shows what is visible".to_owned()
        }
        Some(_) => {
            "install what it needs; CPATH and LIBRARY_PATH can name further folders".to_owned()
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
    let diagnostic = diagnostic.cause(name.span, "declared here").help([help]);
    candidates
        .lacking
        .iter()
        .take(1)
        .fold(diagnostic, |it, (origin, _)| it.cause(*origin, "its binding is here"))
}

impl Checked {
    /// The bindings of the live externals.
    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        self.bindings.chosen.values()
    }

    /// Whether it calls a language whose integers have them on every target.
    pub fn needs_64_bits(&self) -> bool {
        let mut live = self.typing.vars.iter().filter(|(_, ty)| ty.is_some());
        live.any(|(var, _)| self.program.names.guest(var).is_some_and(|it| it.offer.needs_64_bits))
    }

    /// `linked` are OCaml files that any binding may use.
    pub fn lower(
        &self,
        sources: &mut Sources,
        host: &mut dyn Host,
        linked: &[Source],
        int_width: braidc_ir::IntWidth,
        stub_suffix: String,
    ) -> Result<Entry, Diagnostics> {
        let (names, mut bindings) = (&self.program.names, self.bindings.clone());
        let mut loader =
            Loader { host, sources, settings: &Settings::default(), prefers_embedded: true };
        let map = Location::embedded(
            &Path::new(includes::PRELUDE).with_extension(maps::extension(self.target)),
        )
        .expect("it is embedded");
        for (name, implementations) in
            maps::read(&mut loader, map, self.target, names.files[0].span)?
        {
            let var = names.prelude[&name.into()];
            if self.typing.vars[var].is_some() {
                bindings.chosen.insert(
                    var,
                    bindings::choose(var, &implementations, names, &self.typing, self.target)
                        .map_err(|error| vec![error])?,
                );
            }
        }
        let mut lowering =
            lower::Lowering::new(&self.program, &self.typing, sources, Some(&bindings));
        lowering.builder.int_width = int_width;
        braidc_externals::Values::foreigns(&mut lowering).suffix = stub_suffix;
        let finish = |lowering: &mut lower::Lowering, _| {
            if self.has_utests {
                let unit = braidc_ir::Atom::Int(0);
                lowering.prelude("_slowUtestFinish", &[unit]);
            }
            vec![]
        };
        let (body, kind) = match self.typing.entry_points.is_empty() {
            true => (lowering.main(&self.program, finish), Kind::Command),
            false => (Default::default(), Kind::Entries(lowering.entry_points(&self.program))),
        };
        let modules = linked
            .iter()
            .chain(self.bindings().flat_map(|binding| &binding.implementation.sources));
        for source in modules.unique_by(|source| (source.language, &source.name)) {
            let program = &mut lowering.builder.program;
            let modules = if source.language == Target::C {
                &mut program.c_modules
            } else {
                &mut program.ocaml_modules
            };
            modules.push(source.code.clone());
        }
        let interface = Interface { parameters: vec![], result: Shape::Tuple(vec![]), kind };
        if lowering.errors.is_empty() {
            Ok(Entry { builder: lowering.builder, body, interface })
        } else {
            Err(lowering.errors)
        }
    }
}
