//! Resolves names, and turns language fragments into plain functions.

mod guests;
mod instances;
mod langs;
mod scope;
mod specificity;

use std::rc::Rc;

use braidc_source::{Diagnostic, Diagnostics, Span, nearest_name};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use crate::Settings;
use crate::includes::File;
use crate::program::{Constructor, Declarations, External, Program, Role, Variable};
use crate::syntax::{
    Arm, Binder, ConId, Decl, Expr, Form, Module, Name, Pattern, PatternShape, Target, TypeDecl,
    TypeExpr, TypeForm, TypeId, VarId,
};
use langs::Languages;
use scope::Scope;

/// Beyond this many errors, no more time goes into suggestions.
const MOST_SUGGESTIONS: usize = 50;
const PUBLIC_PRELUDE_TYPES: [&str; 3] = ["Symbol", "Ref", "BootParseTree"];

pub fn program(files: Vec<(File, Module)>, settings: &Settings) -> Result<Program, Diagnostics> {
    let keeps_utests = settings.keeps_utests;
    let (files, modules): (Vec<File>, Vec<Module>) = files.into_iter().unzip();
    let (prelude_files, root) =
        (files.iter().filter(|file| file.is_prelude).count(), files.len() - 1);
    let mut result = Expr { form: Form::Record(vec![]), span: files[root].span };
    let names = Declarations { files, ..Declarations::default() };
    let mut resolver = Resolver { names, keeps_utests, in_prelude: true, ..Resolver::default() };
    for text in TypeId::BUILT_IN {
        let name = Name { text: text.into(), span: result.span };
        resolver.names.types.push(TypeDecl { name, params: vec![], alias: None });
    }
    let mut decls = Vec::new();
    for (number, mut module) in modules.into_iter().enumerate() {
        if number == prelude_files {
            resolver.leave_prelude();
        }
        if number != root {
            module.decls.retain(|decl| !matches!(decl, Decl::Utest(_)));
        } else if let Some(expr) = module.result.filter(|_| settings.entry_points.is_empty()) {
            result = expr;
            while let Form::Block(leading, rest) = result.form {
                module.decls.extend(leading);
                result = *rest;
            }
        }
        resolver.decls(&mut module.decls);
        decls.append(&mut module.decls);
    }
    resolver.expr(&mut result);
    let entry_points = settings.entry_points.iter().unique();
    let entry_points = entry_points.map(|text| resolver.entry_point(text, result.span)).collect();
    if !resolver.errors.is_empty() {
        return Err(resolver.errors);
    }
    let found = |name: &Name| Some((name.span, resolver.langs.last_type_named(name.text)?));
    resolver.names.stray_types = resolver.stray_types.iter().filter_map(found).collect();
    let mut program = Program { decls, result, entry_points, names: resolver.names };
    instances::expand(&mut program, &resolver.langs, settings.only_checks).map(|()| program)
}

#[derive(Default)]
struct Resolver {
    names: Declarations,
    langs: Languages,
    scope: Scope,
    externals: FxHashMap<Ustr, Span>,
    offered_names: FxHashSet<Ustr>,
    stray_types: Vec<Name>,
    errors: Diagnostics,
    keeps_utests: bool,
    in_prelude: bool,
}

impl Resolver {
    /// The prelude's constructors, most of its types and its names that start with `_` are private.
    fn leave_prelude(&mut self) {
        let values = &self.scope.values;
        self.names.prelude =
            values.names().filter_map(|name| Some((name, values.get(name)?.1))).collect();
        self.scope.values.hide(|name| name.starts_with('_'));
        self.scope.constructors.hide(|_| true);
        self.scope.types.hide(|name| !PUBLIC_PRELUDE_TYPES.contains(&name));
        self.in_prelude = false;
    }

    fn entry_point(&mut self, text: &str, root: Span) -> Expr {
        let name = Name { text: text.into(), span: Span { end: root.start, ..root } };
        let (mut named, known_errors) = (Expr::named(name, true), self.errors.len());
        self.variable(&mut named, usize::MAX);
        for error in &mut self.errors[known_errors..] {
            error.message.push_str(" before `mexpr`, but --entry names it");
        }
        named
    }

    fn scoped(&mut self, inside: impl FnOnce(&mut Self)) {
        let since = self.scope.tick();
        inside(self);
        self.scope.leave(since);
    }

    fn undefined(&mut self, what: &str, name: Name, known: impl FnOnce(&Self) -> Vec<Ustr>) {
        let known = if self.errors.len() < MOST_SUGGESTIONS { known(self) } else { vec![] };
        let help = nearest_name(&name.text, known.iter().map(Ustr::as_str))
            .map(|near| format!("did you mean `{near}`?"));
        let is_futhark = |file: &File| file.location.path().extension() == Some("fut".as_ref());
        let has_futhark = what.is_empty() && self.names.files.iter().any(is_futhark);
        let help = help.or_else(|| {
            has_futhark.then(|| "of a Futhark file, only the entry points are included".to_owned())
        });
        self.errors.push(
            Diagnostic::new(name.span, format!("{what}`{}` is not defined", name.text)).help(help),
        );
    }

    fn bind(&mut self, name: Name, role: Role) -> VarId {
        let var = self.names.vars.push(Variable { name, role });
        self.enter(name.text, var);
        var
    }

    fn enter(&mut self, name: Ustr, var: VarId) {
        let moment = self.scope.tick();
        self.scope.values.bind(name, var, moment);
    }

    fn annotation(&mut self, binder: &mut Binder) {
        binder.annotation.iter_mut().for_each(|ty| self.ty(Rc::make_mut(ty)));
    }

    fn binder(&mut self, binder: &mut Binder, value: Option<&Expr>) {
        self.annotation(binder);
        let takes_position = matches!(value.map(|value| &value.form), Some(Form::Lambda(params, _)) if params[0].name.text == "here");
        binder.var = self.bind(
            binder.name,
            if self.in_prelude && takes_position { Role::Positioned } else { Role::Plain },
        );
    }

    fn decls(&mut self, decls: &mut Vec<Decl>) {
        *decls = std::mem::take(decls).into_iter().filter_map(|decl| self.decl(decl)).collect();
    }

    fn decl(&mut self, mut decl: Decl) -> Option<Decl> {
        match decl {
            Decl::Let(ref mut binding) => {
                self.expr(&mut binding.value);
                self.binder(&mut binding.binder, Some(&binding.value));
                return Some(decl);
            }
            Decl::Recursive(ref mut bindings) => {
                bindings
                    .iter_mut()
                    .for_each(|binding| self.binder(&mut binding.binder, Some(&binding.value)));
                bindings.iter_mut().for_each(|binding| self.expr(&mut binding.value));
                return Some(decl);
            }
            Decl::Utest(ref mut test) => {
                test.parts.iter_mut().for_each(|part| self.expr(part));
                return self.keeps_utests.then_some(decl);
            }
            Decl::Lang(lang) => return Some(Decl::Sems(self.lang(*lang))),
            Decl::Type(mut decl) => {
                decl.alias.iter_mut().for_each(|alias| self.ty(alias));
                let (name, moment) = (decl.name.text, self.scope.tick());
                self.scope.types.bind(name, self.names.types.push(decl), moment);
            }
            Decl::Con(name, ty) => {
                let mut ty = ty.unwrap_or(TypeExpr { form: TypeForm::Hole, span: name.span });
                self.ty(&mut ty);
                let moment = self.scope.tick();
                self.scope.constructors.bind(
                    name.text,
                    self.names.constructors.push(Constructor { name, ty }),
                    moment,
                );
            }
            Decl::External { name, has_effect, ty } => self.external(name, has_effect, ty),
            Decl::Offered(offer) => self.offered(offer),
            Decl::Use(name) => self.use_lang(name),
            Decl::Sems(_) => unreachable!("the parser makes none"),
        }
        None
    }

    fn external(&mut self, name: Name, has_effect: bool, mut ty: TypeExpr) {
        if let Some(first) = self
            .externals
            .insert(name.text, name.span)
            .filter(|&first| !self.names.is_in_prelude(first))
        {
            let diagnostic = Diagnostic::new(
                name.span,
                format!("the external `{}` is declared twice", name.text),
            );
            self.errors.push(diagnostic.cause(first, "first here"));
        }
        self.ty(&mut ty);
        let params = parameters_of(&ty);
        let (arity, takes_function) =
            (params.len(), params.into_iter().any(|param| !parameters_of(param).is_empty()));
        self.bind(
            name,
            Role::External(Rc::new(External {
                arity,
                ty,
                has_effect,
                is_pure: !has_effect && !takes_function,
                guest: None,
            })),
        );
    }

    fn expr(&mut self, expr: &mut Expr) {
        match &mut expr.form {
            Form::Var { .. } => self.variable(expr, 0),
            Form::Apply(function, args) if matches!(function.form, Form::Var { .. }) => {
                self.variable(function, args.len());
                args.iter_mut().for_each(|arg| self.expr(arg));
            }
            Form::Construct(name, id, payload) => {
                *id = self.constructor(*name);
                self.expr(payload);
            }
            Form::Lambda(params, body) => self.scoped(|this| {
                params.iter_mut().for_each(|param| this.binder(param, None));
                this.expr(body);
            }),
            Form::Match(subject, arms) => {
                self.expr(subject);
                arms.iter_mut().for_each(|arm| self.arm(arm));
            }
            Form::Block(decls, result) => {
                self.scoped(|this| {
                    this.decls(decls);
                    this.expr(result);
                });
                // `use L in lam x. ...` is a function.
                if decls.is_empty() {
                    let form = std::mem::replace(&mut result.form, Form::Never);
                    *expr = Expr { form, span: result.span };
                }
            }
            _ => expr.for_children_mut(&mut |child| self.expr(child)),
        }
    }

    fn variable(&mut self, expr: &mut Expr, arg_count: usize) {
        let Form::Var { name: text, target, .. } = &mut expr.form else { return };
        let name = Name { text: *text, span: expr.span };
        let plain = match self.offered_names.contains(&name.text) {
            true => self.among_guests(name),
            false => self.scope.values.get(name.text),
        };
        let plain = plain.map(|(moment, var)| (moment, Target::Var(var)));
        let Some(found) =
            self.scope.latest(plain, |lang, is_own| self.langs.sem_named(lang, name.text, is_own))
        else {
            let sems = |this: &Self| {
                this.used_langs().flat_map(|lang| lang.sems.keys().copied()).collect::<Vec<_>>()
            };
            return self
                .undefined("", name, |this| this.scope.values.names().chain(sems(this)).collect());
        };
        *target = found;
        let Target::Var(var) = found else { return };
        let declared = self.names.vars[var].name.span;
        match &self.names.vars[var].role {
            Role::Positioned if !self.in_prelude => {
                let here = Expr { form: Form::Here, span: expr.span };
                expr.form = Form::Apply(Box::new(expr.clone()), vec![here]);
            }
            Role::Refused(offer, obstacle) => self.errors.push(offer.refusal(name.span, obstacle)),
            Role::SometimesBound => {
                let diagnostic = Diagnostic::new(
                    name.span,
                    format!("`{}` is not bound by every way that its pattern can match", name.text),
                );
                self.errors.push(
                    diagnostic.cause(declared, "bind it on both sides of `|`, and not under `!`"),
                );
            }
            Role::External(external)
                if arg_count < external.arity && self.names.is_users_external(var) =>
            {
                let message = format!(
                    "the external `{}` must be applied to all its {} arguments",
                    name.text, external.arity
                );
                let help = format!("wrap it in a function, as in `lam x. {} x`", name.text);
                self.errors.push(
                    Diagnostic::new(
                        name.span,
                        message.replace("all its 1 arguments", "its argument"),
                    )
                    .help([help]),
                );
            }
            _ => {}
        }
    }

    fn constructor(&mut self, name: Name) -> ConId {
        let in_lang = |lang, _| self.langs.all[lang].constructors.get(&name.text).copied();
        self.scope.latest(self.scope.constructors.get(name.text), in_lang).unwrap_or_else(|| {
            let in_langs = |this: &Self| {
                this.used_langs()
                    .flat_map(|lang| lang.constructors.keys().copied())
                    .collect::<Vec<_>>()
            };
            self.undefined("the constructor ", name, |this| {
                this.scope.constructors.names().chain(in_langs(this)).collect()
            });
            ConId::default()
        })
    }

    fn arm(&mut self, arm: &mut Arm) {
        self.scoped(|this| {
            let mut vars = FxHashMap::default();
            this.pattern(&mut arm.pattern, &mut vars);
            arm.pattern
                .bound()
                .into_iter()
                .for_each(|(_, var)| this.names.vars[var].role = Role::Plain);
            this.expr(&mut arm.body);
        });
    }

    fn pattern(&mut self, pattern: &mut Pattern, vars: &mut FxHashMap<Ustr, VarId>) {
        match &mut pattern.shape {
            PatternShape::Bind(text, var) => {
                let name = Name { text: *text, span: pattern.span };
                *var = *vars.entry(*text).or_insert_with(|| self.bind(name, Role::SometimesBound));
            }
            PatternShape::Con(name, id, _) => *id = self.constructor(*name),
            _ => {}
        }
        pattern.parts_mut().into_iter().for_each(|part| self.pattern(part, vars));
    }

    fn ty(&mut self, ty: &mut TypeExpr) {
        match &mut ty.form {
            TypeForm::Hole | TypeForm::Var(_) | TypeForm::Named(_, Some(_)) => {}
            TypeForm::Named(name, id) => {
                *id = self.scope.latest(self.scope.types.get(*name), |lang, _| {
                    self.langs.all[lang].types.get(name).copied()
                });
                if id.is_none() && self.scope.used.iter().any(|&(_, _, is_own)| is_own) {
                    self.stray_types.push(Name { text: *name, span: ty.span });
                }
            }
            TypeForm::Apply(head, args) => {
                [&mut **head].into_iter().chain(args).for_each(|part| self.ty(part))
            }
            TypeForm::Arrow(sides) => sides.iter_mut().for_each(|side| self.ty(side)),
            TypeForm::Record(fields) => fields.iter_mut().for_each(|(_, field)| self.ty(field)),
            TypeForm::All(_, body) => self.ty(body),
            TypeForm::Use(lang, body) => self.scoped(|this| {
                this.use_lang(*lang);
                this.ty(body);
            }),
        }
    }
}

fn parameters_of(ty: &TypeExpr) -> Vec<&TypeExpr> {
    match &ty.form {
        TypeForm::Arrow(sides) => [vec![&sides[0]], parameters_of(&sides[1])].concat(),
        TypeForm::All(_, body) | TypeForm::Use(_, body) => parameters_of(body),
        _ => vec![],
    }
}
