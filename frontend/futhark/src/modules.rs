//! Evaluates the module language, checking each definition on the way.
//!
//! A module type evaluates to a module of fresh abstract types and of values with no definitions.
//! Matching a module with it gives them their definitions, and it is then itself the result of the
//! ascription. A parametric module's body is checked once against such an unmatched parameter, and
//! again for each application, which thus has definitions of its own.

mod definitions;
mod functors;
mod matching;
mod signatures;

use std::path::Path;
use std::rc::Rc;

use braidc_ir::interface::Primitive;
use braidc_source::{DEEPEST_NESTING, Diagnostic, Span, too_deep};
use rustc_hash::FxHashMap;
use ustr::ustr;

use crate::Result;
use crate::files::{Files, is_in_prelude};
use crate::operators::OPERATORS;
use crate::scope::{Distinct, Item, Module, Scope, Space, Structure};
use crate::store::{Store, ValueId};
use crate::syntax::{Declaration, Lift, ModuleExpr, ModuleForm};
use crate::typed::Written;
use crate::types::{Abbreviation, Type};
pub use functors::Functor;
use signatures::Holes;

/// How much work modules may take, beyond a share for each byte of source. A step is about a byte
/// that is checked again. Applications within applications can ask for any amount.
const SPARE_STEPS: usize = 20_000_000;
const STEPS_FOR_A_BYTE: usize = 50;
const STEPS_FOR_A_TASK: usize = 50;

pub struct Elaborator<'a> {
    pub store: Store,
    pub files: Files<'a>,
    /// What every file starts with.
    pub standard: Scope,
    pub entries: Vec<(ValueId, Written)>,
    /// The names that are to be entry points too, and every definition that has one of them.
    extra_entries: &'a [String],
    candidates: FxHashMap<ValueId, Written>,
    /// What the root file defines, opens and imports.
    top_level: Structure,
    steps_left: usize,
    depth: u32,
}

#[derive(Clone)]
pub struct Context {
    pub scope: Scope,
    pub file: Rc<Path>,
    /// Whether this code has been through the checker before.
    pub is_checked: bool,
    /// Those of the parametric modules that it is inside.
    pub parameters: Option<Rc<Holes>>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    RootFile,
    ImportedFile,
    Module,
}

impl Context {
    fn child(&self) -> Context {
        Context { scope: self.scope.child(), ..self.clone() }
    }
}

impl<'a> Elaborator<'a> {
    pub fn new(files: Files<'a>, extra_entries: &'a [String]) -> Elaborator<'a> {
        let mut standard = Scope::default();
        for (name, operator) in OPERATORS {
            standard.define((Space::Term, ustr(name)), Item::Builtin(operator));
        }
        for primitive in Primitive::ALL {
            let meaning = Abbreviation::plain(Type::Primitive(primitive), Lift::Plain);
            standard.define((Space::Type, ustr(primitive.name())), Item::Type(meaning.into()));
        }
        let (store, entries, candidates, top_level) = Default::default();
        Elaborator {
            store,
            files,
            standard,
            entries,
            extra_entries,
            candidates,
            top_level,
            steps_left: SPARE_STEPS,
            depth: 0,
        }
    }

    pub fn grant_steps(&mut self, bytes: usize) {
        self.steps_left += bytes * STEPS_FOR_A_BYTE;
    }

    fn spend(&mut self, steps: usize, span: Span) -> Result<()> {
        self.steps_left =
            self.steps_left.checked_sub(STEPS_FOR_A_TASK + steps).ok_or_else(|| {
                Diagnostic::new(span, "the program is too large once its modules are expanded")
            })?;
        Ok(())
    }

    /// Modules and module types can be nested through their names, which the parser does not see.
    fn nested<T>(&mut self, span: Span, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(0, span)?;
        if self.depth > 2 * DEEPEST_NESTING {
            return Err(too_deep(span));
        }
        self.depth += 1;
        let done = work(self);
        self.depth -= 1;
        done
    }

    pub fn structure(
        &mut self,
        all: &[Declaration],
        context: &Context,
        level: Level,
    ) -> Result<Structure> {
        let (mut context, mut names) = (context.child(), Distinct::default());
        let mut exported = Structure::default();
        for declaration in all {
            match declaration {
                Declaration::Value(definition) => names.add(Space::Term, definition.name)?,
                Declaration::Module(name, _) => names.add(Space::Term, *name)?,
                Declaration::Type(declared, _) => names.add(Space::Type, declared.name)?,
                Declaration::Signature(name, _) => names.add(Space::Signature, *name)?,
                Declaration::Open(_) | Declaration::Local(_) => {}
            }
            let defined = self.declaration(declaration, &context, level)?;
            context.scope.open(&defined);
            if level == Level::RootFile {
                self.top_level.extend((*defined).clone());
            }
            if !matches!(declaration, Declaration::Local(_)) {
                exported.extend(defined.iter().map(|(key, item)| (*key, item.clone())));
            }
        }
        Ok(exported)
    }

    fn declaration(
        &mut self,
        it: &Declaration,
        context: &Context,
        level: Level,
    ) -> Result<Rc<Structure>> {
        let (space, name, item) = match it {
            Declaration::Local(inner) => return self.declaration(inner, context, level),
            Declaration::Open(module) => {
                let structure = self.module(module, context)?.structure(module.span)?;
                self.spend(structure.len(), module.span)?;
                return Ok(structure);
            }
            Declaration::Value(definition) => {
                (Space::Term, definition.name, Item::Value(self.value(definition, context, level)?))
            }
            Declaration::Type(declared, ty) => {
                (Space::Type, declared.name, Item::Type(self.abbreviation(declared, ty, context)?))
            }
            Declaration::Module(name, module) => {
                (Space::Term, *name, Item::Module(self.module(module, context)?))
            }
            Declaration::Signature(name, signature) => {
                // The prelude's are all evaluated where they are used.
                if !context.is_checked && !is_in_prelude(&context.file) {
                    self.signature(signature, context)?;
                }
                (Space::Signature, *name, Item::Signature(context.scope.clone(), signature.clone()))
            }
        };
        Ok(Rc::new(Structure::from_iter([((space, name.text), item)])))
    }

    fn module(&mut self, module: &ModuleExpr, context: &Context) -> Result<Module> {
        self.nested(module.span, |this| match &module.form {
            ModuleForm::Path(path) => context.scope.module(path),
            ModuleForm::Import(name) => {
                this.import(name, &context.file, module.span).map(Module::Structure)
            }
            ModuleForm::Structure(declarations) => {
                Ok(Module::Structure(this.structure(declarations, context, Level::Module)?.into()))
            }
            ModuleForm::Ascribe(inner, signature) => {
                let (inner, wanted) =
                    (this.module(inner, context)?, this.signature(signature, context)?);
                this.match_with(&inner, &wanted, signature.span)?;
                Ok(wanted.module)
            }
            ModuleForm::Lambda(name, param, body) => this.functor(*name, param, body, context),
            ModuleForm::Apply(function, argument) => {
                let Module::Functor(functor) = this.module(function, context)? else {
                    let message = "this module is applied, but it is not parametric";
                    return Err(Diagnostic::new(function.span, message));
                };
                let given = this.module(argument, context)?;
                this.apply(&functor, &given, argument.span)
            }
        })
    }
}
