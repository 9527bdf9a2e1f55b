//! Evaluates module types.

use std::rc::Rc;

use braidc_source::{Diagnostic, Span};
use ustr::Ustr;

use super::functors::Functor;
use super::{Context, Elaborator};
use crate::Result;
use crate::infer::Inference;
use crate::scope::{Distinct, Item, Module, Space, Structure};
use crate::store::ValueId;
use crate::syntax::{Generic, Name, SignatureExpr, SignatureForm, Spec, TypeExpr, path_span};
use crate::types::{Abbreviation, Type, TypeName};

/// A module that waits for its definitions.
pub struct Signature {
    pub module: Module,
    pub holes: Holes,
}

#[derive(Clone, Default)]
pub struct Holes {
    pub types: Vec<TypeHole>,
    pub values: Vec<ValueId>,
}

#[derive(Clone)]
pub struct TypeHole {
    /// Its own name comes first, and then the modules that it is in, outwards.
    pub path: Vec<Ustr>,
    pub name: TypeName,
    pub declared: Rc<Abbreviation>,
}

impl Holes {
    pub fn extend(&mut self, more: Holes) {
        self.types.extend(more.types);
        self.values.extend(more.values);
    }
}

impl Elaborator<'_> {
    pub(super) fn signature(&mut self, it: &SignatureExpr, context: &Context) -> Result<Signature> {
        self.nested(it.span, |this| match &it.form {
            SignatureForm::Path(path) => match context.scope.lookup(Space::Signature, path)? {
                Item::Signature(scope, named) => {
                    this.signature(&named, &Context { scope, is_checked: true, ..context.clone() })
                }
                _ => unreachable!("only module types are in their name space"),
            },
            SignatureForm::Specs(specs) => this.specs(specs, context),
            SignatureForm::With(base, path, generics, ty) => {
                let mut signature = this.signature(base, context)?;
                this.refine(&mut signature, path, generics, ty, context)?;
                Ok(signature)
            }
            SignatureForm::Arrow(name, param, result) => {
                let functor = Functor::declared(*name, param, result, context);
                if !context.is_checked {
                    this.try_out(&functor)?;
                }
                Ok(Signature { module: Module::Functor(functor.into()), holes: Holes::default() })
            }
        })
    }

    fn specs(&mut self, specs: &[Spec], context: &Context) -> Result<Signature> {
        let (mut context, mut names) = (context.child(), Distinct::default());
        let (mut structure, mut holes) = (Structure::default(), Holes::default());
        for spec in specs {
            let (space, name, item) = match spec {
                Spec::Include(included) => {
                    let Signature { module, holes: more } = self.signature(included, &context)?;
                    let members = module.structure(included.span)?;
                    self.spend(members.len(), included.span)?;
                    context.scope.open(&members);
                    structure.extend(Rc::unwrap_or_clone(members));
                    holes.extend(more);
                    continue;
                }
                Spec::Value(name, generics, ty) => {
                    self.spend(ty.span.end - name.span.start, ty.span)?;
                    let scheme = Inference::new(&mut self.store, &context.scope)
                        .specification(generics, ty)?;
                    let value = self.store.declare(*name, scheme);
                    holes.values.push(value);
                    (Space::Term, *name, Item::Value(value))
                }
                Spec::Type(declared, Some(ty)) => (
                    Space::Type,
                    declared.name,
                    Item::Type(self.abbreviation(declared, ty, &context)?),
                ),
                Spec::Type(declared, None) => {
                    let it = Rc::new(
                        Inference::new(&mut self.store, &context.scope).abstract_type(declared)?,
                    );
                    if let Type::Named(name, _) = it.ty {
                        holes.types.push(TypeHole {
                            path: vec![declared.name.text],
                            name,
                            declared: it.clone(),
                        });
                    }
                    (Space::Type, declared.name, Item::Type(it))
                }
                Spec::Module(name, inner) => {
                    let mut inner = self.signature(inner, &context)?;
                    inner.holes.types.iter_mut().for_each(|hole| hole.path.push(name.text));
                    holes.extend(inner.holes);
                    (Space::Term, *name, Item::Module(inner.module))
                }
            };
            names.add(space, name)?;
            context.scope.define((space, name.text), item.clone());
            structure.insert((space, name.text), item);
        }
        Ok(Signature { module: Module::Structure(structure.into()), holes })
    }

    /// `with path generics = ty`
    fn refine(
        &mut self,
        signature: &mut Signature,
        path: &[Name],
        generics: &[Generic],
        ty: &TypeExpr,
        context: &Context,
    ) -> Result<()> {
        let span = path_span(path);
        let definition =
            Rc::new(Inference::new(&mut self.store, &context.scope).abbreviation(generics, ty)?);
        let is_named =
            |hole: &mut TypeHole| hole.path.iter().rev().eq(path.iter().map(|it| &it.text));
        let refined: Vec<TypeHole> = signature.holes.types.extract_if(.., is_named).collect();
        if refined.is_empty() {
            let name = path[path.len() - 1].text;
            return Err(Diagnostic::new(
                span,
                format!("the module type has no abstract type `{name}`"),
            ));
        }
        for hole in refined {
            let mut params = hole.declared.generics.types.iter().zip(&definition.generics.types);
            if params.any(|(old, new)| self.store.names[*old].lift > self.store.names[*new].lift) {
                let message = "a refinement cannot make a type's parameter less lifted";
                return Err(Diagnostic::new(span, message));
            }
            self.define_type(&hole, definition.clone(), span)?;
            self.store.names[hole.name].is_revealed = true;
        }
        Ok(())
    }

    pub(super) fn define_type(
        &mut self,
        hole: &TypeHole,
        definition: Rc<Abbreviation>,
        span: Span,
    ) -> Result<()> {
        let (name, declared) = (hole.path[0], &hole.declared);

        if definition.takes_size != declared.takes_size {
            let message =
                format!("the parameters of the type `{name}` differ from the module type's");
            return Err(Diagnostic::new(span, message));
        }

        self.store.names[hole.name].definition = Some(definition);
        self.store.check_size(&declared.ty, span)
    }
}
