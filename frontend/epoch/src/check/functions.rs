//! The signatures and bodies of functions, and the functions that no program writes.

use braidc_source::Diagnostic;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::conversions::Offer;
use super::statements::nest_after_returns;
use super::{Checker, Origin, Overloads, Scope, Template, declared_twice};
use crate::Result;
use crate::syntax::{self, Literal, Module, Name, Returned};
use crate::typed::{Body, Expr, Form, Function, FunctionId, Param, Stmt, VarId};
use crate::types::{Kind, Signature, Ty};

/// The prelude keeps to itself the names that start so.
const PRIVATE: char = '_';

impl<'a> Checker<'a> {
    pub(super) fn declare_functions(&mut self, module: &'a Module) {
        for decl in &module.functions {
            self.function_decls.entry(decl.name.text).or_default().push(decl);
            if decl.tag("constructor").is_some() && !self.is_type(decl.name) {
                let message = format!(
                    "a constructor is named after its type, and there is no `{}`",
                    decl.name
                );
                self.errors.push(Diagnostic::new(decl.name.span, message));
            }
        }
        module.globals.iter().for_each(|decl| _ = self.attempt(|this| this.declare_global(decl)));
        let names = module.functions.iter().filter(|it| it.template.is_empty()).map(|it| it.name);
        let prelude = self.prelude;
        for name in
            names.unique_by(|it| (it.text, prelude.is_some_and(|all| all.contains(it.span))))
        {
            let is_wanted = !self.is_in_prelude(name.span) || name.text.starts_with(PRIVATE);
            if is_wanted && self.should_go_on() {
                self.attempt(|this| this.declare_overloads(name));
            }
        }
        self.queue.reverse();
    }

    fn declare_global(&mut self, decl: &'a syntax::Variable) -> Result<()> {
        let ty = self.ty(&decl.ty)?;
        let var = self.new_variable(decl.name.text, ty);
        let initialiser = self.add_function(decl.name, vec![], Some(ty), Body::Unchecked);
        self.origins.insert(initialiser, Origin::Global(decl));
        self.enqueue(initialiser);
        match self.globals.insert(decl.name.text, (var, initialiser)) {
            Some((_, first)) => {
                Err(declared_twice(decl.name, self.program.functions[first].name.span))
            }
            None => Ok(()),
        }
    }

    fn declare_overloads(&mut self, name: Name) -> Result<()> {
        let overloads = self.overloads(name, vec![])?;
        overloads.iter().for_each(|&function| self.enqueue(function));
        if self.is_in_prelude(name.span) {
            self.program.helpers.insert(name.text, overloads[0]);
        } else if name.text == "entrypoint" {
            let takes_nothing = |&it: &FunctionId| self.program.functions[it].params.is_empty();
            let entry = overloads.iter().copied().find(takes_nothing);
            self.program.entry = Some(entry.ok_or_else(|| {
                Diagnostic::new(name.span, "`entrypoint` takes no parameters")
                    .help(["`cmdlineget` gives the arguments"])
            })?);
        }
        Ok(())
    }

    /// Whether code at the name's place can see this function of that name.
    fn sees(&self, name: Name, decl: &syntax::Function) -> bool {
        match (self.is_in_prelude(name.span), self.is_in_prelude(decl.name.span)) {
            (true, is_built_in) => is_built_in,
            (false, is_built_in) => !(is_built_in && name.text.starts_with(PRIVATE)),
        }
    }

    /// One that the program declares hides a built-in one with the same parameters.
    pub(super) fn overloads(&mut self, name: Name, args: Vec<Ty>) -> Result<Overloads> {
        let key = (name.text, args, self.is_in_prelude(name.span));
        if let Some(known) = self.overloads.get(&key) {
            return Ok(known.clone());
        }
        let decls = self.function_decls.get(&name.text).into_iter().flatten().copied();
        let decls = decls
            .filter(|it| it.template.len() == key.1.len() && self.sees(name, it))
            .collect_vec();
        let mut found = Vec::new();
        for decl in decls {
            let template = self.instantiate(name, &decl.template, &key.1)?;
            found.push(self.signature(decl, template)?);
        }
        let (built_in, mut own): (Vec<_>, Vec<_>) = found
            .into_iter()
            .partition(|&it| self.is_in_prelude(self.program.functions[it].name.span));
        let taken = own.iter().map(|&it| self.parameters(it)).collect_vec();
        own.extend(built_in.into_iter().filter(|&it| !taken.contains(&self.parameters(it))));
        let overloads = Overloads::from(own);
        self.overloads.insert(key, overloads.clone());
        Ok(overloads)
    }

    /// What tells overloads apart, besides their results.
    pub(super) fn parameters(&self, function: FunctionId) -> Vec<(Ty, Option<Literal>)> {
        let param = |it: &Param| {
            (it.ty, it.literal.as_ref().and_then(|own| own.fitted(self.program.types.kind(it.ty))))
        };
        self.program.functions[function].params.iter().map(param).collect()
    }

    fn signature(&mut self, decl: &'a syntax::Function, template: Template) -> Result<FunctionId> {
        let mut params = Vec::new();
        for param in &decl.params {
            params.push(match param {
                syntax::Param::Named(field) => {
                    let ty = self.ty_in(&field.ty, &template)?;
                    self.param(&field.name.text, ty, field.is_ref)
                }
                syntax::Param::Literal(literal) => Param {
                    literal: Some(literal.clone()).filter(|it| *it != Literal::Nothing),
                    ..self.param("", literal.ty(), false)
                },
            });
        }
        let result = match &decl.result {
            None => Some(Ty::VOID),
            Some(Returned::Slot(slot)) => Some(self.ty_in(&slot.ty, &template)?),
            Some(Returned::Value(_)) => None,
        };
        if self.is_in_prelude(decl.name.span) && decl.tag("native").is_some() {
            return Ok(self.add_function(decl.name, params, result, Body::BuiltIn));
        }
        let function = self.add_function(decl.name, params, result, Body::Unchecked);
        self.origins.insert(function, Origin::Declared(decl, template));
        Ok(function)
    }

    fn param(&mut self, name: &str, ty: Ty, is_ref: bool) -> Param {
        Param { var: self.new_variable(name.into(), ty), ty, is_ref, literal: None }
    }

    fn add_function(
        &mut self,
        name: Name,
        params: Vec<Param>,
        result: Option<Ty>,
        body: Body,
    ) -> FunctionId {
        for param in params.iter().filter(|param| param.is_ref) {
            let variable = &mut self.program.vars[param.var];
            variable.escapes = matches!(body, Body::Memberwise);
            variable.is_written =
                matches!(body, Body::Memberwise | Body::BuiltIn | Body::External { .. });
        }
        self.program.functions.push(Function { name, params, result, body, mentions: vec![] })
    }

    fn synthesise(&mut self, name: Name, signature: &Signature, body: Body) -> FunctionId {
        let params =
            signature.params.iter().map(|&(ty, is_ref)| self.param("part", ty, is_ref)).collect();
        self.add_function(name, params, Some(signature.result), body)
    }

    /// The functions that make a value of the type from a list of others.
    pub(super) fn constructors(&mut self, ty: Ty, at: Name) -> Result<Overloads> {
        if let Some(known) = self.constructors.get(&ty) {
            return Ok(known.clone());
        }
        let mut found = match self.type_names.get(&ty).cloned() {
            Some((text, args)) => self.overloads(Name { text, ..at }, args)?.to_vec(),
            None => vec![],
        };
        if let Kind::Structure(members) = self.program.types.kind(ty) {
            let params = members.iter().map(|member| (member.ty, member.is_ref)).collect();
            let name =
                Name { text: self.program.types.name(ty).into(), span: self.type_spans[&ty] };
            found.push(self.synthesise(name, &Signature { params, result: ty }, Body::Memberwise));
        }
        Ok(self.constructors.entry(ty).or_insert(found.into()).clone())
    }

    /// The function that calls a value of this function type.
    pub(super) fn applier(&mut self, ty: Ty, signature: &Signature, name: Name) -> FunctionId {
        self.appliers.get(&ty).copied().unwrap_or_else(|| {
            let params =
                [(ty, false)].into_iter().chain(signature.params.iter().copied()).collect();
            let applier = self.synthesise(name, &Signature { params, ..*signature }, Body::Apply);
            *self.appliers.entry(ty).or_insert(applier)
        })
    }

    /// A function of the type, which calls whichever of the overloads fits its arguments.
    pub(super) fn wrapper(
        &mut self,
        name: Name,
        overloads: &Overloads,
        ty: Ty,
    ) -> Result<FunctionId> {
        let Kind::Function(signature) = self.program.types.kind(ty).clone() else {
            unreachable!("a function's name fits only function types")
        };
        let key = (overloads.clone(), ty);
        if let Some(&known) = self.wrappers.get(&key) {
            return Ok(known);
        }
        let wrapper = self.synthesise(name, &signature, Body::Unchecked);
        self.wrappers.insert(key, wrapper);
        self.within(wrapper, Template::default(), |this| {
            let call = this.forward(name, overloads)?;
            let (result, stmt) = match signature.result {
                Ty::VOID => (None, Stmt::Evaluate(this.only(call)?)),
                ty => {
                    let (value, var) =
                        (this.convert(&call, ty)?, this.new_variable("result".into(), ty));
                    (Some(var), Stmt::Declare(var, value))
                }
            };
            this.program.functions[wrapper].body = Body::Code { result, stmts: vec![stmt] };
            Ok(wrapper)
        })
    }

    /// A call with the current function's own parameters.
    fn forward(&mut self, name: Name, overloads: &[FunctionId]) -> Result<Offer> {
        let own = &self.program.functions[self.scope.function.expect("it is inside a function")];
        let arg = |param: &Param| {
            let form = param.literal.clone().map_or(Form::Variable(param.var), Form::Literal);
            Expr::new(form, param.ty, name.span).into()
        };
        self.resolve(name, overloads, own.params.iter().map(arg).collect(), name.span)
    }

    fn enqueue(&mut self, function: FunctionId) {
        if self.origins.contains_key(&function) && self.queued.insert(function) {
            self.queue.push(function);
        }
    }

    pub(super) fn mention(&mut self, function: FunctionId) {
        let current = self.scope.function.expect("it is inside a function");
        self.program.functions[current].mentions.push(function);
        self.enqueue(function);
    }

    pub(super) fn check_queue(&mut self) {
        while let Some(function) = self.queue.pop().filter(|_| self.should_go_on()) {
            if let Some(body) = self.attempt(|this| this.body(function)) {
                self.program.functions[function].body = body;
            }
        }
        let plain = self.overloads.iter().filter(|((_, args, _), _)| args.is_empty());
        for (_, overloads) in plain {
            let mut seen = FxHashMap::default();
            for &id in overloads.iter() {
                let Function { name, result, .. } = self.program.functions[id];
                if let Some(first) = seen.insert((self.parameters(id), result), name.span) {
                    self.errors.push(
                        declared_twice(name, first).label("with the same parameters and result"),
                    );
                }
            }
        }
    }

    fn within<T>(
        &mut self,
        function: FunctionId,
        template: Template,
        check: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let scope = Scope { function: Some(function), template, ..Scope::default() };
        let outer = std::mem::replace(&mut self.scope, scope);
        let checked = check(self);
        let inner = std::mem::replace(&mut self.scope, outer);
        checked.map_err(|error| {
            let binding = |(name, ty): &(_, Ty)| format!("`{name}` is {}", self.show(*ty));
            let bindings = inner.template.iter().map(binding).join(" and ");
            error.help((!bindings.is_empty()).then(|| format!("in this instance, {bindings}")))
        })
    }

    fn declare_params(&mut self, function: FunctionId, decl: &syntax::Function) -> Result<()> {
        for (written, param) in
            decl.params.iter().zip(self.program.functions[function].params.clone())
        {
            if let syntax::Param::Named(field) = written {
                self.declare(field.name, param.var)?;
            }
        }
        Ok(())
    }

    pub(super) fn result_of(&mut self, function: FunctionId) -> Result<Ty> {
        match self.program.functions[function].result {
            Some(ty) => Ok(ty),
            None => self.inferred_result(function).map(|value| value.ty),
        }
    }

    fn inferred_result(&mut self, function: FunctionId) -> Result<Expr> {
        let Origin::Declared(
            decl @ syntax::Function { result: Some(Returned::Value(value)), .. },
            template,
        ) = self.origins[&function].clone()
        else {
            unreachable!("any other result has its type written")
        };
        if let Some(known) = self.inferred.get(&function) {
            return known.clone().unwrap_or_else(|| {
                Err(Diagnostic::new(
                    value.span,
                    format!("the type of this result of `{}` depends on itself", decl.name),
                )
                .help(["name the result, as in `-> integer n = ...`"]))
            });
        }
        self.inferred.insert(function, None);
        let checked = self.within(function, template, |this| {
            this.declare_params(function, decl)?;
            this.value(value)
        });
        self.program.functions[function].result = checked.as_ref().ok().map(|value| value.ty);
        self.inferred.insert(function, Some(checked.clone()));
        checked
    }

    fn body(&mut self, function: FunctionId) -> Result<Body> {
        match self.origins[&function].clone() {
            Origin::Global(decl) => self.within(function, Template::default(), |this| {
                let value = this.first_value(decl)?;
                let var = this.new_variable(decl.name.text, value.ty);
                Ok(Body::Code { result: Some(var), stmts: vec![Stmt::Declare(var, value)] })
            }),
            Origin::Declared(decl, template) => {
                self.result_of(function)?;
                self.within(function, template, |this| this.code(function, decl))
            }
        }
    }

    fn code(&mut self, function: FunctionId, decl: &syntax::Function) -> Result<Body> {
        self.declare_params(function, decl)?;
        let (result, mut stmts) = match &decl.result {
            None => (None, vec![]),
            Some(Returned::Slot(slot)) => {
                let (var, value) = self.variable(slot)?;
                (Some(var), vec![Stmt::Declare(var, value)])
            }
            Some(Returned::Value(_)) => match self.inferred_result(function)? {
                value if value.ty == Ty::VOID => (None, vec![Stmt::Evaluate(value)]),
                value => {
                    let var = self.new_variable("result".into(), value.ty);
                    (Some(var), vec![Stmt::Declare(var, value)])
                }
            },
        };
        if let Some(tag) = decl.tag("external") {
            stmts.push(self.external_call(function, tag, result)?);
        }
        self.block(&decl.body, &mut stmts)?;
        nest_after_returns(&mut stmts);
        Ok(Body::Code { result, stmts })
    }

    /// It comes before the function's own body.
    fn external_call(
        &mut self,
        function: FunctionId,
        tag: &syntax::Tag,
        result: Option<VarId>,
    ) -> Result<Stmt> {
        let (span, Function { name, params, .. }) =
            (tag.name.span, &self.program.functions[function]);
        let signature = Signature {
            params: params.iter().map(|param| (param.ty, param.is_ref)).collect(),
            result: result.map_or(Ty::VOID, |var| self.program.vars[var].ty),
        };
        let (name, body) = (
            *name,
            Body::External { library: tag.args[0].clone(), symbol: tag.args[1].clone(), span },
        );
        let external = self.synthesise(name, &signature, body);
        let call = self.forward(name, &[external])?;
        let call = self.only(call)?;
        Ok(Stmt::Evaluate(match result {
            Some(var) => self.assignment(Expr::new(Form::Variable(var), call.ty, span), call),
            None => call,
        }))
    }
}
