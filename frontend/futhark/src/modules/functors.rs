//! Parametric modules, and their application.

use std::cell::OnceCell;
use std::rc::Rc;

use braidc_source::Span;

use super::signatures::{Holes, Signature};
use super::{Context, Elaborator};
use crate::Result;
use crate::scope::{Item, Module, Space};
use crate::syntax::{ModuleExpr, Name, SignatureExpr};

pub struct Functor {
    context: Context,
    name: Option<Name>,
    param: Rc<SignatureExpr>,
    body: Body,
    /// The parameters of the parametric modules that it is inside. Their types are abstract to it,
    /// though not to its users.
    outer: Holes,
}

enum Body {
    Defined(Rc<ModuleExpr>),
    /// By a module type. Matching gives it an implementation, which may see into that module type.
    Declared(Rc<SignatureExpr>, OnceCell<(Rc<Functor>, Holes)>),
}

impl Functor {
    pub(super) fn declared(
        name: Option<Name>,
        param: &Rc<SignatureExpr>,
        result: &Rc<SignatureExpr>,
        context: &Context,
    ) -> Functor {
        Functor::new(name, param, Body::Declared(result.clone(), OnceCell::new()), context)
    }

    fn new(
        name: Option<Name>,
        param: &Rc<SignatureExpr>,
        body: Body,
        context: &Context,
    ) -> Functor {
        let outer = context.parameters.as_deref().cloned().unwrap_or_default();
        Functor { context: context.clone(), name, param: param.clone(), body, outer }
    }
}

impl Elaborator<'_> {
    pub(super) fn functor(
        &mut self,
        name: Name,
        param: &Rc<SignatureExpr>,
        body: &Rc<ModuleExpr>,
        context: &Context,
    ) -> Result<Module> {
        let functor = Functor::new(Some(name), param, Body::Defined(body.clone()), context);
        if !context.is_checked {
            self.try_out(&functor)?;
        }
        Ok(Module::Functor(functor.into()))
    }

    /// Checks the body against a parameter of which only the module type is known.
    pub(super) fn try_out(&mut self, functor: &Functor) -> Result<()> {
        let param = self.signature(&functor.param, &functor.context)?;
        self.body(functor, &param, functor.context.is_checked, functor.param.span).map(drop)
    }

    /// Makes `given` the implementation of a parametric module that `owner` declares.
    pub(super) fn implement(
        &mut self,
        declared: &Functor,
        given: &Rc<Functor>,
        owner: &Holes,
        span: Span,
    ) -> Result<()> {
        if let Body::Declared(_, implementation) = &declared.body {
            implementation.get_or_init(|| (given.clone(), owner.clone()));
        }
        let param = self.signature(&declared.param, &declared.context)?;
        self.body(declared, &param, true, span).map(drop)
    }

    pub(super) fn apply(
        &mut self,
        functor: &Functor,
        argument: &Module,
        span: Span,
    ) -> Result<Module> {
        self.nested(span, |this| {
            let context = Context { is_checked: true, ..functor.context.clone() };
            let param =
                this.showing(&functor.outer, false, |it| it.signature(&functor.param, &context))?;
            this.match_with(argument, &param, span)?;
            let result =
                this.showing(&functor.outer, false, |it| it.body(functor, &param, true, span))?;
            this.set_revealed(&param.holes, true);
            Ok(result)
        })
    }

    fn body(
        &mut self,
        functor: &Functor,
        param: &Signature,
        is_checked: bool,
        span: Span,
    ) -> Result<Module> {
        let mut parameters = functor.outer.clone();
        parameters.extend(param.holes.clone());
        self.spend(parameters.types.len() + parameters.values.len(), span)?;
        let mut context =
            Context { is_checked, parameters: Some(parameters.into()), ..functor.context.child() };
        if let Some(name) = functor.name {
            context.scope.define((Space::Term, name.text), Item::Module(param.module.clone()));
        }
        match &functor.body {
            Body::Defined(body) => self.module(body, &context),
            Body::Declared(result, implementation) => {
                let result = self.signature(result, &context)?;
                if let Some((given, owner)) = implementation.get() {
                    self.showing(owner, true, |this| {
                        let module = this.apply(given, &param.module, span)?;
                        this.match_with(&module, &result, span)
                    })?;
                }
                Ok(result.module)
            }
        }
    }
}
