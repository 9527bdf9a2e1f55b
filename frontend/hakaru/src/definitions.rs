//! A file's leading definitions, as entry points.

use braidc_ir::Builder;
use braidc_ir::interface::{self, Entry, Interface};
use braidc_source::{Diagnostic, Diagnostics, Sources, Span, nearest_name};
use itertools::Itertools;

use crate::syntax::Name;
use crate::types::Ty;
use crate::{Checked, lower};

pub struct Definition {
    pub name: Name,
    pub is_def: bool,
    pub is_imported: bool,
}

/// A definition or the result, with its place in the program's block.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub name: &'a str,
    pub span: Span,
    pub place: usize,
    pub ty: &'a Ty,
}

impl Part<'_> {
    /// Why the outside cannot call it, if it cannot.
    pub fn obstacle(&self) -> Option<String> {
        let (params, result) = self.ty.uncurried();
        let outcome = if let Ty::Measure(outcome) = result { outcome } else { result };
        match params.iter().find(|param| !param.is_data()) {
            Some(param) => Some(format!("it is higher-order: it takes a `{param}`")),
            None if outcome.is_data() => None,
            None => Some(format!("it is higher-order: it gives a `{result}`")),
        }
    }
}

impl Checked {
    /// The last definition of each name, in their order.
    pub(crate) fn named_parts(&self) -> Vec<Part<'_>> {
        let parts = self.definitions.iter().enumerate().map(|(place, Definition { name, .. })| {
            Part { name: &name.text, span: name.span, place, ty: &self.term.args[place].ty }
        });
        let mut parts = parts.rev().unique_by(|part| part.name).collect_vec();
        parts.reverse();
        parts
    }

    /// Without `names`, they are the result and the file's own `def`s, as far as those are fit.
    pub fn lower_entries(&self, names: &[String], sources: &Sources) -> Result<Entry, Diagnostics> {
        let mut builder = Builder::default();
        let lower = |part: Part| {
            let term = self.part(part.place)?;
            let (body, shapes) = lower::program(&mut builder, &term, sources)?;
            let position = sources.position(part.span);
            Ok(interface::shaped_entry(&mut builder, (part.name, &position), body, &shapes))
        };
        let entries =
            self.chosen(names)?.into_iter().map(lower).collect::<Result<_, Diagnostics>>();
        Ok(Entry::of_entries(builder, entries?))
    }

    /// The same entry points' names, and their types with probs told from reals.
    pub fn entry_interfaces(
        &self,
        names: &[String],
        sources: &Sources,
    ) -> Result<Vec<(String, Interface)>, Diagnostics> {
        let describe = |part: Part| {
            let (mut unused, term) = (Builder::default(), self.part(part.place)?);
            let (_, interface) = lower::program(&mut unused, &term, sources)?;
            Ok((part.name.to_owned(), interface))
        };
        self.chosen(names)?.into_iter().map(describe).collect()
    }

    /// Whether it may be asked for as an entry point.
    pub fn defines(&self, name: &str) -> bool {
        let is_result = name == "main" && self.without_result.is_none();
        is_result || self.definitions.iter().any(|it| *it.name.text == *name)
    }

    fn chosen(&self, names: &[String]) -> Result<Vec<Part<'_>>, Diagnostics> {
        let (mut parts, place) = (self.named_parts(), self.result_place());
        let result = &self.term.args[place];
        if self.without_result.is_none() {
            parts.retain(|part| part.name != "main");
            parts.push(Part { name: "main", span: result.span, place, ty: &self.term.ty });
        }
        let start = Span { end: result.span.start, ..result.span };
        if names.is_empty() {
            let is_own_def = |it: &Definition| it.is_def && !it.is_imported;
            parts.retain(|part| self.definitions.get(part.place).is_none_or(is_own_def));
            let (fit, unfit): (Vec<Part>, _) = parts.iter().partition(|it| it.obstacle().is_none());
            let none = || Diagnostic::new(start, "the file has no `def` and no result");
            return match fit.is_empty() {
                true => Err(unfit.iter().filter_map(refusal).pad_using(1, |_| none()).collect()),
                false => Ok(fit),
            };
        }
        let find = |name: &String| match parts.iter().find(|part| part.name == name) {
            Some(part) => refusal(part).map_or(Ok(*part), Err),
            None => {
                let nearest = nearest_name(name, parts.iter().map(|part| part.name));
                let message = format!("--entry names `{name}`, which is not defined before this");
                Err(Diagnostic::new(start, message)
                    .help(nearest.map(|name| format!("did you mean `{name}`?"))))
            }
        };
        names.iter().unique().map(find).try_collect().map_err(|error| vec![error])
    }
}

fn refusal(part: &Part) -> Option<Diagnostic> {
    let message = format!("`{}` cannot be an entry point, as {}", part.name, part.obstacle()?);
    Some(Diagnostic::new(part.span, message).label(format!("this is `{}`", part.ty)))
}
