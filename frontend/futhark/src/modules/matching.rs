//! Matches a module with a module type, which gives the latter its definitions.

use std::rc::Rc;

use braidc_source::{Diagnostic, Span};
use ustr::Ustr;

use super::Elaborator;
use super::signatures::{Holes, Signature, TypeHole};
use crate::Result;
use crate::infer::Inference;
use crate::reveal::OpenSizes;
use crate::scope::{Item, Key, Module, Space};
use crate::sizes::Sizing;
use crate::store::{Source, ValueId};

use crate::types::{Abbreviation, Generics, Instance, Rewrite, Scheme, Size, Substitution};

impl Elaborator<'_> {
    /// Afterwards the module type's abstract types are still abstract.
    pub(super) fn match_with(
        &mut self,
        module: &Module,
        wanted: &Signature,
        span: Span,
    ) -> Result<()> {
        for hole in &wanted.holes.types {
            let definition = find_type(module, hole, span)?;
            if self.store.current_lift(&definition) > hole.declared.lift {
                let message = format!(
                    "the type `{}` is more lifted than the module type allows",
                    hole.path[0]
                );
                return Err(Diagnostic::new(span, message)
                    .help(["declare it there with `type~` or `type^`"]));
            }
            let ty = self.store.reveal(&definition.ty, &mut OpenSizes::default());
            self.store
                .check_witnessed(&definition.generics.sizes, &ty)
                .map_err(|error| error.cause(span, "so the type cannot be made abstract here"))?;
            self.define_type(hole, definition, span)?;
        }
        self.showing(&wanted.holes, true, |this| {
            this.link_values(module, &wanted.module);
            this.members(module, &wanted.module, &wanted.holes, span)
        })
    }

    /// Sets whether the definitions of the holes can be seen.
    pub(super) fn set_revealed(&mut self, holes: &Holes, is_revealed: bool) {
        holes.types.iter().for_each(|it| self.store.names[it.name].is_revealed = is_revealed);
        holes.values.iter().for_each(|it| self.store.values[*it].is_revealed = is_revealed);
    }

    pub(super) fn showing<T>(
        &mut self,
        holes: &Holes,
        is_revealed: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let types: Vec<bool> =
            holes.types.iter().map(|it| self.store.names[it.name].is_revealed).collect();
        let values: Vec<bool> =
            holes.values.iter().map(|it| self.store.values[*it].is_revealed).collect();
        self.set_revealed(holes, is_revealed);
        let done = work(self);
        holes
            .types
            .iter()
            .zip(types)
            .for_each(|(it, was)| self.store.names[it.name].is_revealed = was);
        holes
            .values
            .iter()
            .zip(values)
            .for_each(|(it, was)| self.store.values[*it].is_revealed = was);
        done
    }

    /// Sizes in the module type may name any of its values, so all are linked before any is checked.
    fn link_values(&mut self, module: &Module, wanted: &Module) {
        let (Module::Structure(given), Module::Structure(wanted)) = (module, wanted) else {
            return;
        };
        for (key, item) in wanted.iter() {
            match (item, given.get(key)) {
                (Item::Value(spec), Some(Item::Value(value))) => {
                    self.store.values[*spec].source = Source::Alias(*value, Instance::default());
                }
                (Item::Module(wanted), Some(Item::Module(given))) => {
                    self.link_values(given, wanted)
                }
                _ => {}
            }
        }
    }

    fn members(
        &mut self,
        module: &Module,
        wanted: &Module,
        holes: &Holes,
        span: Span,
    ) -> Result<()> {
        let (given, wanted) = match (module, wanted) {
            (Module::Structure(given), Module::Structure(wanted)) => (given, wanted),
            (Module::Functor(given), Module::Functor(wanted)) => {
                return self.implement(wanted, given, holes, span);
            }
            _ => {
                let message = "only one of the module and its module type is parametric";
                return Err(Diagnostic::new(span, message));
            }
        };
        wanted.iter().try_for_each(|(key, item)| match (item, given.get(key)) {
            (Item::Value(spec), Some(Item::Value(value))) => self.match_value(*spec, *value, span),
            (Item::Type(spec), Some(Item::Type(given))) => {
                self.match_type(key.1, spec, given, span)
            }
            (Item::Module(spec), Some(Item::Module(given))) => {
                self.members(given, spec, holes, span)
            }
            _ => Err(missing(*key, span)),
        })
    }

    fn match_value(&mut self, spec: ValueId, value: ValueId, span: Span) -> Result<()> {
        self.store.check_size(&self.store.values[spec].scheme.ty, span)?;
        let ((specific, hidden), (general, _)) =
            (self.store.scheme_of(spec), self.store.scheme_of(value));
        if !hidden.is_empty() {
            let name = self.store.values[spec].name;
            let message =
                format!("the constant `{}` would have a size that its type hides", name.text);
            return Err(Diagnostic::new(span, message)
                .cause(name.span, "declared here")
                .help(["make it a function of `()`"]));
        }
        let instance = self.specialise(&general, &specific, span).map_err(|reason| {
            let [spec, value] = [spec, value].map(|it| self.store.values[it].name);
            let [wanted, given] = [&specific, &general].map(|it| self.store.show(&it.ty));
            Diagnostic::new(span, format!("the value `{}` does not fit the module type", spec.text))
                .label(reason.message)
                .cause(spec.span, format!("declared as `{wanted}`"))
                .cause(value.span, format!("defined as `{given}`"))
        })?;
        // A use of the value has no arguments for the sizes that an abstract type hides.
        let hidden =
            &specific.generics.sizes[self.store.values[spec].scheme.generics.sizes.len()..];
        let instance = Substitution::of_sizes(hidden.iter().map(|it| (*it, Size::Unknown)))
            .instance(&instance);
        self.store.values[spec].source = Source::Alias(value, instance);
        Ok(())
    }

    fn match_type(
        &mut self,
        name: Ustr,
        spec: &Abbreviation,
        given: &Abbreviation,
        span: Span,
    ) -> Result<()> {
        let error = |reason: String| {
            Diagnostic::new(span, format!("the type `{name}` does not fit the module type"))
                .label(reason)
        };
        if spec.takes_size != given.takes_size {
            return Err(error("their parameters differ".into()));
        }
        self.store.check_size(&spec.ty, span)?;
        let arguments = spec.generics.identity();
        let [(specific, hidden), (general, open)] = [spec, given].map(|abbreviation| {
            let mut open = OpenSizes::default();
            (self.store.expand(abbreviation, &arguments, &mut open), open.all())
        });
        let scheme = |sizes, ty| Scheme { generics: Generics { types: Vec::new(), sizes }, ty };
        let specific = scheme([hidden, spec.generics.sizes.clone()].concat(), specific);
        let matched = self.specialise(&scheme(open, general), &specific, span);
        matched.map(drop).map_err(|reason| error(reason.message))
    }

    fn specialise(&mut self, general: &Scheme, specific: &Scheme, span: Span) -> Result<Instance> {
        let types = Inference::new(&mut self.store, &self.standard).specialise(
            general,
            &specific.ty,
            span,
        )?;
        Sizing::new(&mut self.store).specialise(general, types, specific, span)
    }
}

fn find_type(module: &Module, hole: &TypeHole, span: Span) -> Result<Rc<Abbreviation>> {
    let mut item = Item::Module(module.clone());
    for (at, name) in hole.path.iter().enumerate().rev() {
        let key = (if at == 0 { Space::Type } else { Space::Term }, *name);
        let Item::Module(module) = item else { break };
        item = module.structure(span)?.get(&key).cloned().ok_or_else(|| missing(key, span))?;
        if let Item::Type(found) = item {
            return Ok(found);
        }
    }
    Err(missing((Space::Type, hole.path[0]), span))
}

fn missing((space, name): Key, span: Span) -> Diagnostic {
    let message =
        format!("the module lacks the {} `{name}`, which its module type has", space.noun());
    Diagnostic::new(span, message)
}
