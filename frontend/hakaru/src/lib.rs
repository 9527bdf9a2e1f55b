//! The Hakaru front end: text in, core IR out.

mod check;
mod lexer;
mod lower;
mod number;
mod parser;
mod syntax;
mod typed;
mod types;

use std::rc::Rc;

use braidc_ir::IntWidth;
use braidc_ir::interface::Entry;
use braidc_source::{Diagnostic, Diagnostics, Loader, SourceFile, Sources};
use rustc_hash::FxHashSet;

use syntax::{Binding, Expr, Form, Name};

/// A well-typed program, or a file of definitions for others to import.
pub struct Checked {
    term: typed::Term,
    /// What to say if a file of definitions is built.
    without_result: Option<Diagnostic>,
}

pub fn check(
    file: &SourceFile,
    sources: &mut Sources,
    loader: &mut dyn Loader,
) -> Result<Checked, Diagnostics> {
    let mut errors = Vec::new();
    let Some(module) = parser::parse(file, &mut errors) else { return Err(errors) };
    let mut imports = Imports {
        sources,
        loader,
        errors: &mut errors,
        seen: FxHashSet::default(),
        bindings: Vec::new(),
    };
    let complete = imports.add(&module.imports);
    let mut bindings = imports.bindings;
    if !complete {
        return Err(errors);
    }
    let start = file.span(0..0);
    let without_result = match (&module.result, module.bindings.is_empty()) {
        (Some(_), _) => None,
        (None, true) => Some(Diagnostic::new(start, "the program is empty")),
        (None, false) => Some(check::unfinished(&module.bindings)),
    };
    let imported = bindings.len();
    bindings.extend(module.bindings);
    let result = module.result.unwrap_or_else(|| Expr::new(Form::Missing, start));
    let mut type_errors = Vec::new();
    let mut term = check::program(&bindings, &result, &mut type_errors);
    term.drop_unused_bindings(&mut FxHashSet::default());
    // One faulty definition does not make the rest of a library unusable.
    let is_in_unused_import = |error: &Diagnostic| {
        let mut extents = bindings[..imported].iter().map(|it| it.name.span.to(it.value.span));
        let extent = extents.find(|extent| extent.contains(error.span()));
        extent.is_some_and(|extent| !term.args.iter().any(|kept| extent.contains(kept.span)))
    };
    errors.extend(type_errors.into_iter().filter(|error| !is_in_unused_import(error)));
    if errors.is_empty() { Ok(Checked { term, without_result }) } else { Err(errors) }
}

impl Checked {
    pub fn lower(&self, sources: &Sources, int_width: IntWidth) -> Result<Entry, Diagnostics> {
        if let Some(diagnostic) = &self.without_result {
            return Err(vec![diagnostic.clone()]);
        }
        lower::program(&self.term, sources, int_width)
    }
}

/// Gathers the leading definitions of imported files, each file once.
struct Imports<'a> {
    sources: &'a mut Sources,
    loader: &'a mut dyn Loader,
    errors: &'a mut Diagnostics,
    seen: FxHashSet<Rc<str>>,
    bindings: Vec<Binding>,
}

impl Imports<'_> {
    /// Says whether every file could be read and parsed.
    fn add(&mut self, names: &[Name]) -> bool {
        let failures = names
            .iter()
            .filter(|name| self.seen.insert(name.text.clone()) && self.add_file(name).is_none());
        failures.count() == 0
    }

    fn add_file(&mut self, name: &Name) -> Option<()> {
        let loaded = self.loader.load(&format!("{}.hk", name.text), self.sources);
        let file =
            loaded.map_err(|problem| self.errors.push(Diagnostic::new(name.span, problem))).ok()?;
        let module = parser::parse(&file, self.errors)?;
        let complete = self.add(&module.imports);
        self.bindings.extend(module.bindings.into_iter().take_while(|binding| !binding.draws));
        complete.then_some(())
    }
}
