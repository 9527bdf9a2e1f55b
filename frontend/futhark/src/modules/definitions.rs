//! Takes the definition of a value or of a type through all of its checks.

use std::rc::Rc;

use braidc_source::Diagnostic;
use ustr::ustr;

use super::{Context, Elaborator, Level};
use crate::files::is_in_prelude;
use crate::infer::Inference;
use crate::scope::{Item, Space};
use crate::sizes::{Body, Sizing};
use crate::store::{Definition, Source, ValueId};
use crate::syntax::{self, Lift, TypeDeclaration, TypeExpr};

use crate::types::{Abbreviation, BOOL, Scheme};
use crate::{Result, checks, spelling};

impl Elaborator<'_> {
    pub(super) fn value(
        &mut self,
        written: &syntax::Definition,
        context: &Context,
        level: Level,
    ) -> Result<ValueId> {
        let name = written.name;
        if written.is_entry && level == Level::Module {
            return Err(Diagnostic::new(name.span, "an entry point cannot be inside a module"));
        }
        self.spend(written.function.body.span.end - name.span.start, name.span)?;
        let store = &mut self.store;
        let value = store.declare(name, BOOL.into());
        let (mut function, is_recursive) =
            Inference::new(store, &context.scope).definition(value, &written.function)?;
        let intrinsic = written.intrinsic().filter(|_| is_in_prelude(&context.file));
        let body = match intrinsic {
            Some(_) => Body::Intrinsic,
            None if is_recursive => Body::Recursive(value),
            None => Body::Ordinary,
        };
        Sizing::new(store).definition(&mut function, body)?;
        let ty = match intrinsic {
            Some(_) => function.ty(),
            None => checks::definition(store, &function, is_recursive.then_some(value))?,
        };
        let scheme = Scheme { generics: function.generics.clone(), ty: store.resolve(&ty) };
        if written.is_entry || level == Level::RootFile && name.text == "main" {
            checks::entry_point(store, &scheme, name.span)?;
            let entry = || (value, spelling::of_entry(written, &scheme.ty, &context.scope));
            self.entries.extend((level == Level::RootFile).then(entry));
        }
        if intrinsic.is_none() && self.extra_entries.iter().any(|extra| name.text == *extra) {
            self.candidates.insert(value, spelling::of_entry(written, &scheme.ty, &context.scope));
        }
        let source = Source::Defined(Definition { function, intrinsic, is_recursive }.into());
        (store.values[value].scheme, store.values[value].source) = (scheme, source);
        Ok(value)
    }

    /// Passes over a name that has no definition of its own at the root file's top level.
    pub fn add_extra_entries(&mut self) -> Result<()> {
        let values = &self.store.values;
        for name in self.extra_entries {
            if let Some(&Item::Value(value)) = self.top_level.get(&(Space::Term, ustr(name)))
                && self.entries.iter().all(|(entry, _)| values[*entry].name.text != *name)
                && let Some(written) = self.candidates.remove(&value)
            {
                checks::entry_point(&self.store, &values[value].scheme, values[value].name.span)?;
                self.entries.push((value, written));
            }
        }
        Ok(())
    }

    pub(super) fn abbreviation(
        &mut self,
        declared: &TypeDeclaration,
        ty: &TypeExpr,
        context: &Context,
    ) -> Result<Rc<Abbreviation>> {
        self.spend(ty.span.end - declared.name.span.start, ty.span)?;
        let it =
            Inference::new(&mut self.store, &context.scope).abbreviation(&declared.generics, ty)?;
        self.store.check_used(&it.generics.sizes, &it.ty)?;
        if it.lift > declared.lift {
            let (fault, keyword) = match it.lift {
                Lift::Functions => ("may hold a function", "type^"),
                _ => ("hides sizes", "type~"),
            };
            let message = format!("`{}` {fault}, but is not declared so", declared.name.text);
            return Err(
                Diagnostic::new(ty.span, message).help([format!("declare it with `{keyword}`")])
            );
        }
        let spelling = spelling::of_type(ty, &context.scope);
        Ok(Rc::new(Abbreviation { lift: declared.lift, spelling, ..it }))
    }
}
