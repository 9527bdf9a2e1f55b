//! Resolves names, types and overloads, and expands the templates that are used.

mod calls;
mod conversions;
mod coverage;
mod expressions;
mod functions;
mod statements;
mod types;
mod usage;

use std::rc::Rc;

use braidc_source::{Diagnostic, Diagnostics, Span, nearest_name};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use ustr::Ustr;

use crate::Result;
use crate::syntax::{self, Module, Name};
use crate::typed::{Expr, FunctionId, Program, VarId, Variable};
use crate::types::Ty;

/// Of templates. One that uses itself at ever larger types would have no end.
const MOST_INSTANCES: usize = 100_000;

/// What the parameters of a template stand for.
type Template = Rc<[(Ustr, Ty)]>;
type Overloads = Rc<[FunctionId]>;

/// Where a function's code is.
#[derive(Clone)]
enum Origin<'a> {
    Declared(&'a syntax::Function, Template),
    Global(&'a syntax::Variable),
}

#[derive(Default)]
struct Checker<'a> {
    program: Program,
    /// All that comes from the prelude is within it.
    prelude: Option<Span>,
    errors: Diagnostics,
    warnings: Diagnostics,
    instance_count: usize,
    /// Of expressions, with those whose result is being inferred.
    depth: usize,

    type_decls: FxHashMap<Ustr, &'a syntax::TypeDecl>,
    /// `None` while an alias is being followed.
    named_types: FxHashMap<(Ustr, Vec<Ty>), Option<Ty>>,
    nameless_types: FxHashMap<types::Nameless, Ty>,
    unread_types: IndexMap<Ty, (&'a syntax::TypeDecl, Template)>,
    /// The inverse of `named_types`, without the aliases.
    type_names: FxHashMap<Ty, (Ustr, Vec<Ty>)>,
    type_spans: FxHashMap<Ty, Span>,

    function_decls: FxHashMap<Ustr, Vec<&'a syntax::Function>>,
    /// By name, template arguments, and whether the prelude is asking.
    overloads: FxHashMap<(Ustr, Vec<Ty>, bool), Overloads>,
    constructors: FxHashMap<Ty, Overloads>,
    origins: FxHashMap<FunctionId, Origin<'a>>,
    queue: Vec<FunctionId>,
    queued: FxHashSet<FunctionId>,
    /// The results that have no name: `None` while one is being checked.
    inferred: FxHashMap<FunctionId, Option<Result<Expr>>>,
    /// For an overloaded name at a function type, the function that stands for it.
    wrappers: FxHashMap<(Overloads, Ty), FunctionId>,
    appliers: FxHashMap<Ty, FunctionId>,

    globals: IndexMap<Ustr, (VarId, FunctionId)>,
    /// Each `ref` parameter, with a variable that it may be a part of.
    loans: Vec<(VarId, VarId)>,
    scope: Scope,
}

/// What the code of one function sees.
#[derive(Default)]
struct Scope {
    function: Option<FunctionId>,
    template: Template,
    /// The innermost comes last. Each has its place in `declared`.
    variables: FxHashMap<Ustr, Vec<(VarId, usize)>>,
    declared: Vec<Name>,
    /// Where the current block starts in `declared`.
    block_start: usize,
    /// The variable whose first value is being checked, of which `sizeof` can be taken already.
    declaring: Option<(Ustr, Ty)>,
}

/// Gives the program and its warnings.
pub fn check(
    module: &Module,
    prelude: Span,
) -> std::result::Result<(Program, Diagnostics), Diagnostics> {
    let mut checker = Checker { prelude: Some(prelude), ..Checker::default() };
    checker.declare_types(module);
    checker.unless_failed(|it| it.declare_functions(module));
    checker.unless_failed(Checker::check_queue);
    checker.unless_failed(Checker::lay_out);
    checker.unless_failed(Checker::settle_usage);
    match checker.errors.is_empty() {
        true => Ok((checker.program, checker.warnings)),
        false => Err(checker.errors),
    }
}

fn suggestion<'n>(wrong: Name, known: impl IntoIterator<Item = &'n str>) -> Option<String> {
    nearest_name(&wrong.text, known).map(|name| format!("did you mean `{name}`?"))
}

fn declared_twice(name: Name, first: Span) -> Diagnostic {
    Diagnostic::new(name.span, format!("`{name}` is declared twice")).cause(first, "first here")
}

fn all_different(names: impl IntoIterator<Item = Name>) -> Result<()> {
    let mut seen = FxHashMap::default();
    names.into_iter().try_for_each(|name| match seen.insert(name.text, name.span) {
        Some(first) => Err(declared_twice(name, first)),
        None => Ok(()),
    })
}

fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Checker<'_> {
    fn unless_failed(&mut self, stage: impl FnOnce(&mut Self)) {
        if self.errors.is_empty() {
            stage(self);
        }
    }

    fn attempt<T>(&mut self, part: impl FnOnce(&mut Self) -> Result<T>) -> Option<T> {
        part(self).map_err(|error| self.errors.push(error)).ok()
    }

    /// Whether more errors are worth the search for suggestions.
    fn should_go_on(&self) -> bool {
        const MOST_ERRORS: usize = 50;
        self.errors.len() < MOST_ERRORS && self.instance_count <= MOST_INSTANCES
    }

    fn is_in_prelude(&self, span: Span) -> bool {
        self.prelude.is_some_and(|prelude| prelude.contains(span))
    }

    fn instantiate(&mut self, name: Name, params: &[Name], args: &[Ty]) -> Result<Template> {
        self.instance_count += usize::from(!args.is_empty());
        if self.instance_count > MOST_INSTANCES {
            let message = format!("templates have more than {MOST_INSTANCES} instances");
            return Err(Diagnostic::new(name.span, message)
                .help([format!("`{name}` may be using itself at ever larger types")]));
        }
        all_different(params.iter().copied())?;
        Ok(params.iter().map(|param| param.text).zip(args.iter().copied()).collect())
    }

    fn new_variable(&mut self, name: Ustr, ty: Ty) -> VarId {
        let [is_written, escapes, is_lent, is_partly_assigned] = [false; 4];
        self.program.vars.push(Variable {
            name,
            ty,
            is_written,
            escapes,
            is_lent,
            is_partly_assigned,
        })
    }

    /// As messages quote it.
    fn show(&self, ty: Ty) -> String {
        let name = self.program.types.name(ty);
        if ty == Ty::VOID { name.to_owned() } else { format!("`{name}`") }
    }
}
