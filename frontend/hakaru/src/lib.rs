//! The Hakaru front end: text in, core IR out.

mod check;
mod definitions;
mod imports;
mod lexer;
mod lower;
mod number;
mod offers;
mod parser;
mod syntax;
mod typed;
mod types;

use braidc_ir::interface::Entry;
use braidc_ir::{Builder, IntWidth};
use braidc_source::{Diagnostic, Diagnostics, Loader, SourceFile, Sources, Span};
use rustc_hash::FxHashSet;

use definitions::Definition;

use syntax::{Binding, Expr, Form};

/// A well-typed program, or a file of definitions for others to import.
pub struct Checked {
    /// A block of all the bindings, the imported ones first.
    term: typed::Term,
    /// One for each binding before the first draw.
    definitions: Vec<Definition>,
    /// Each error in an imported definition, with that definition. One faulty definition does not
    /// make the rest of a library unusable.
    latent: Vec<(Span, Diagnostic)>,
    /// What to say if a file of definitions is built.
    without_result: Option<Diagnostic>,
    /// Whether it imports a language whose integers have them on every target.
    pub needs_64_bits: bool,
}

pub fn check(
    file: &SourceFile,
    sources: &mut Sources,
    loader: &mut dyn Loader,
) -> Result<Checked, Diagnostics> {
    let mut errors = Vec::new();
    let Some(module) = parser::parse(file, &mut errors) else { return Err(errors) };
    let Some(mut bindings) = imports::bindings(&module.imports, sources, loader, &mut errors)
    else {
        return Err(errors);
    };
    let is_wide = |it: &Binding| matches!(&*it.value.form, Form::Offered(it) if it.needs_64_bits);
    let needs_64_bits = bindings.iter().any(is_wide);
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
    let term = check::program(&bindings, &result, &mut type_errors);
    let mut latent = Vec::new();
    for error in type_errors {
        let mut extents = bindings[..imported].iter().map(|it| it.name.span.to(it.value.span));
        match extents.find(|extent| extent.contains(error.span())) {
            Some(extent) => latent.push((extent, error)),
            None => errors.push(error),
        }
    }
    let leading = bindings.into_iter().take_while(|binding| !binding.draws).enumerate();
    let definitions = leading.map(|(at, Binding { name, is_def, .. })| Definition {
        name,
        is_def,
        is_imported: at < imported,
    });
    let checked =
        Checked { term, definitions: definitions.collect(), latent, without_result, needs_64_bits };
    if !checked.latent.is_empty() {
        errors.extend(checked.part(checked.result_place()).err().unwrap_or_default());
    }
    if errors.is_empty() { Ok(checked) } else { Err(errors) }
}

impl Checked {
    pub fn lower(&self, sources: &Sources, int_width: IntWidth) -> Result<Entry, Diagnostics> {
        if let Some(diagnostic) = &self.without_result {
            return Err(vec![diagnostic.clone()]);
        }
        let (mut builder, term) = (Builder::default(), self.part(self.result_place())?);
        builder.int_width = int_width;
        let (body, interface) = lower::program(&mut builder, &term, sources)?;
        Ok(Entry { builder, body, interface })
    }

    fn result_place(&self) -> usize {
        self.term.args.len() - 1
    }

    /// The value of a binding, or the result, as a program of its own.
    fn part(&self, at: usize) -> Result<typed::Term, Diagnostics> {
        let term = self.term.part(at, &mut FxHashSet::default());
        let is_needed = |extent: Span| term.args.iter().any(|kept| extent.contains(kept.span));
        let errors = self.latent.iter().filter(|(extent, _)| is_needed(*extent));
        let errors: Diagnostics = errors.map(|(_, error)| error.clone()).collect();
        if errors.is_empty() { Ok(term) } else { Err(errors) }
    }
}
