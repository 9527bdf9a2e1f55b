//! Bidirectional typing, from the syntax tree to the typed tree.
//!
//! `elaborate` takes the type that is wanted, if one is. The forms that Hakaru pushes a type into
//! use it, and the others ignore it; `check` then coerces whatever comes back.

mod guests;
mod loops;
mod measures;
mod mismatch;
mod operators;
mod patterns;
mod primitives;

use std::rc::Rc;

use braidc_source::guests::{Offer, name_clash};
use braidc_source::{DEEPEST_NESTING, Diagnostic, Diagnostics, Span, nearest_name};
use rustc_hash::FxHashMap;

use crate::syntax::{self, Expr, Form, Name, Suffix, TypeExpr};
use crate::typed::{Binding, Local, Node, Term};
use crate::types::Ty;

/// Beyond this many errors, no more time goes into suggestions.
const MOST_SUGGESTIONS: usize = 50;

/// Without a result, the bindings are checked alone.
pub fn program(bindings: &[syntax::Binding], result: &Expr, errors: &mut Diagnostics) -> Term {
    let mut checker = Checker {
        errors,
        scope: FxHashMap::default(),
        bound: Vec::new(),
        defining: Vec::new(),
        locals: 0,
        offers: FxHashMap::default(),
        clashes: FxHashMap::default(),
        faulty_uses: Vec::new(),
    };
    let mut term = checker.block(bindings, result, None, result.span);
    checker.faulty_uses.sort_by_key(|used| used.span.start);
    keep_causes(&mut term, &checker.faulty_uses);
    term
}

/// Lets each wrong term mention the faulty variables that it has replaced, so that their definitions
/// count as used.
fn keep_causes(term: &mut Term, uses: &[Term]) {
    if let Node::Error = term.node {
        let later = &uses[uses.partition_point(|used| used.span.start < term.span.start)..];
        term.args.extend(later.iter().take_while(|used| term.span.contains(used.span)).cloned());
    } else if !uses.is_empty() {
        term.args.iter_mut().for_each(|arg| keep_causes(arg, uses));
    }
}

struct Checker<'a> {
    errors: &'a mut Diagnostics,
    /// For each name, its binders from the outermost in.
    scope: FxHashMap<Rc<str>, Vec<Local>>,
    /// The names in scope, in the order they were bound.
    bound: Vec<Rc<str>>,
    /// The names whose right sides are being checked.
    defining: Vec<Rc<str>>,
    locals: usize,
    /// These two are by the variables that they are bound to.
    offers: FxHashMap<usize, Offer>,
    clashes: FxHashMap<usize, [Span; 2]>,
    /// Of the variables whose definitions are wrong.
    faulty_uses: Vec<Term>,
}

/// The part of the wanted type that goes to a part of the term.
fn wanted_part<'t>(
    wanted: Option<&'t Ty>,
    part: impl Fn(&'t Ty) -> Option<&'t Rc<Ty>>,
) -> Option<&'t Ty> {
    wanted.and_then(|ty| if *ty == Ty::Unknown { Some(ty) } else { part(ty).map(|part| &**part) })
}

fn element(ty: &Ty) -> Option<&Rc<Ty>> {
    if let Ty::Array(element) = ty { Some(element) } else { None }
}

fn first(ty: &Ty) -> Option<&Rc<Ty>> {
    if let Ty::Pair(first, _) = ty { Some(first) } else { None }
}

fn second(ty: &Ty) -> Option<&Rc<Ty>> {
    if let Ty::Pair(_, second) = ty { Some(second) } else { None }
}

impl Checker<'_> {
    fn fail(&mut self, diagnostic: Diagnostic) -> Term {
        let term = Term::error(diagnostic.span());
        self.errors.push(diagnostic);
        term
    }

    fn new_local(&mut self, name: &Rc<str>, ty: Ty) -> Local {
        self.locals += 1;
        Local { id: self.locals, name: name.clone(), ty }
    }

    fn enter(&mut self, local: &Local) {
        self.scope.entry(local.name.clone()).or_default().push(local.clone());
        self.bound.push(local.name.clone());
    }

    fn bind(&mut self, name: &Rc<str>, ty: Ty) -> Local {
        let local = self.new_local(name, ty);
        self.enter(&local);
        local
    }

    /// Whatever `inside` binds goes out of scope after it.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bound.len();
        let value = inside(self);
        for name in self.bound.drain(outer..) {
            self.scope.get_mut(&name).and_then(Vec::pop);
        }
        value
    }

    fn under(&mut self, name: &Name, ty: Ty, body: &Expr, wanted: Option<&Ty>) -> (Local, Term) {
        self.scoped(|this| (this.bind(&name.text, ty), this.check_if(body, wanted)))
    }

    fn local(&self, name: &str) -> Option<&Local> {
        self.scope.get(name)?.last()
    }

    fn infer(&mut self, expr: &Expr) -> Term {
        self.elaborate(expr, None)
    }

    fn check(&mut self, expr: &Expr, wanted: &Ty) -> Term {
        let term = self.elaborate(expr, Some(wanted));
        self.coerce(term, wanted)
    }

    fn check_if(&mut self, expr: &Expr, wanted: Option<&Ty>) -> Term {
        match wanted {
            Some(wanted) => self.check(expr, wanted),
            None => self.infer(expr),
        }
    }

    fn elaborate(&mut self, expr: &Expr, wanted: Option<&Ty>) -> Term {
        let span = expr.span;
        match &*expr.form {
            Form::Name(_) => self.suffixed(expr, &[], wanted),
            Form::Suffixed(base, suffixes) => self.suffixed(base, suffixes, wanted),
            Form::Number(number, ty) => Term::new(Node::Number(*number), vec![], ty.clone(), span),
            Form::Infinity => operators::infinity(wanted, span),
            Form::Tuple(items) => self.tuple(items, wanted, span),
            Form::Array(items) => self.array(items, wanted, span),
            Form::Block(bindings, Some(result)) => self.block(bindings, result, wanted, span),
            Form::Block(bindings, None) => self.fail(unfinished(bindings)),
            Form::Annotated(inner, ty) => {
                let ty = self.resolve(ty);
                self.check(inner, &ty)
            }
            Form::Function(name, ty, body) => self.function(name, ty, body, wanted, span),
            Form::If(condition, then, otherwise) => {
                let condition = self.check(condition, &Ty::Bool);
                let branches = vec![self.check_if(then, wanted), self.check_if(otherwise, wanted)];
                let (ty, mut args) = self.join(branches, "the branches of this `if`");
                args.insert(0, condition);
                Term::new(Node::If, args, ty, span)
            }
            Form::Match(subject, branches) => self.matching(subject, branches, wanted, span),
            Form::Chain(operator, operands) => self.chain(*operator, operands, wanted, span),
            Form::Binary(operator, left, right) => self.binary(*operator, left, right, span),
            Form::Negated(operand) => self.signed(Node::Negate, operand, span),
            Form::Reciprocal(operand) => self.reciprocal(operand, span),
            Form::Return(value) => self.dirac(value, wanted, span),
            Form::Binder { keyword, name, head, body } => {
                self.binder(*keyword, name, head, body, wanted, span)
            }
            Form::Bucket { index, low, high, reducer } => {
                self.bucket(index, [low, high], reducer, span)
            }
            Form::Transform(name, args) => self.transform(*name, args, wanted, span),
            Form::Offered(offer) => self.offered(offer),
            Form::Clash(name, places) => self.fail(name_clash(name, span, *places)),
            Form::Missing => Term::error(span),
        }
    }

    fn block(
        &mut self,
        bindings: &[syntax::Binding],
        result: &Expr,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        self.scoped(|this| {
            let (mut typed, mut args) = (Vec::new(), Vec::new());
            for binding in bindings {
                this.defining.push(binding.name.text.clone());
                let value = this.infer(&binding.value);
                this.defining.pop();
                let ty = if binding.draws {
                    this.outcome(&value, "bind a plain value with `=`")
                } else {
                    value.ty.clone()
                };
                let local = this.bind(&binding.name.text, ty);
                this.note_guest(&local, &binding.value.form);
                typed.push(Binding { local, draws: binding.draws });
                args.push(value);
            }
            let draw = bindings.iter().rfind(|binding| binding.draws);
            let wanted =
                wanted.filter(|ty| draw.is_none() || matches!(ty, Ty::Measure(_) | Ty::Unknown));
            let mut result = this.check_if(result, wanted);
            if let Some(draw) = draw.filter(|_| !matches!(result.ty, Ty::Measure(_) | Ty::Unknown))
            {
                let diagnostic = Diagnostic::new(
                    result.span,
                    format!("expected a measure, found `{}`", result.ty),
                );
                let diagnostic =
                    diagnostic.cause(draw.name.span, "after this draw, the rest must be a measure");
                result = this.fail(diagnostic.help(["put `return` before it"]));
            }
            let ty = result.ty.clone();
            args.push(result);
            Term::new(Node::Block(typed), args, ty, span)
        })
    }

    fn function(
        &mut self,
        name: &Name,
        ty: &TypeExpr,
        body: &Expr,
        wanted: Option<&Ty>,
        span: Span,
    ) -> Term {
        let parameter = self.resolve(ty);
        let result =
            wanted_part(
                wanted,
                |ty| if let Ty::Function(_, result) = ty { Some(result) } else { None },
            );
        let (local, mut body) = self.under(name, parameter.clone(), body, result);
        let ty = parameter.to(body.ty.clone());
        if let Node::Function(locals) = &mut body.node {
            locals.insert(0, local);
            return Term { ty, span, ..body };
        }
        Term::new(Node::Function(vec![local]), vec![body], ty, span)
    }

    fn tuple(&mut self, items: &[Expr], wanted: Option<&Ty>, span: Span) -> Term {
        match items {
            [] => Term::new(Node::Tuple, vec![], Ty::Unit, span),
            [last] => self.check_if(last, wanted),
            _ if items.len() > DEEPEST_NESTING as usize => self.fail(too_many_parts(span)),
            [head, rest @ ..] => {
                let head = self.check_if(head, wanted_part(wanted, first));
                let rest = self.tuple(rest, wanted_part(wanted, second), rest[0].span.to(span));
                self.pair(head, rest, span)
            }
        }
    }

    fn pair(&mut self, first: Term, second: Term, span: Span) -> Term {
        // Each pair of a variable with itself doubles a type.
        let ty = first.ty.clone().pair(second.ty.clone());
        if ty.walk().nth(2 * DEEPEST_NESTING as usize).is_some() {
            return self.fail(too_many_parts(span));
        }
        Term::new(Node::Tuple, vec![first, second], ty, span)
    }

    fn array(&mut self, items: &[Expr], wanted: Option<&Ty>, span: Span) -> Term {
        let wanted_element = wanted_part(wanted, element);
        if items.is_empty() {
            return match wanted_element {
                Some(ty) => Term::new(Node::Array, vec![], ty.clone().array(), span),
                None => self.needs_annotation("[]", "array(real)", wanted, span),
            };
        }
        let elements = items.iter().map(|item| self.check_if(item, wanted_element)).collect();
        let (ty, elements) = self.join(elements, "the elements of this array");
        Term::new(Node::Array, elements, ty.array(), span)
    }

    /// A name or any other term, and then its calls and indices.
    fn suffixed(&mut self, base: &Expr, mut suffixes: &[Suffix], wanted: Option<&Ty>) -> Term {
        let mut term = match &*base.form {
            Form::Name(name) => match self.local(name).cloned() {
                Some(local) => self.variable(local, base.span),
                None => self.primitive(name, base.span, &mut suffixes, wanted),
            },
            _ => self.infer(base),
        };
        for suffix in suffixes {
            term = match suffix {
                Suffix::Call(args, end) => {
                    args.iter().fold(term, |function, arg| self.apply(function, arg, *end))
                }
                Suffix::Index(index, end) => {
                    let (span, index) = (term.span.to(*end), self.check(index, &Ty::Nat));
                    match self.element_of(&term) {
                        Ty::Unknown => Term::error(span),
                        ty => Term::new(Node::Index, vec![term, index], ty, span),
                    }
                }
            };
        }
        term
    }

    fn variable(&mut self, local: Local, span: Span) -> Term {
        if let Some(refusal) = self.refusal(&local, span) {
            return self.fail(refusal);
        }
        let term = Term::new(Node::Var(local.id), vec![], local.ty, span);
        if !self.errors.is_empty() && term.ty.has_unknown() {
            self.faulty_uses.push(term.clone());
        }
        term
    }

    fn apply(&mut self, mut function: Term, arg: &Expr, end: Span) -> Term {
        let span = function.span.to(end);
        let Ty::Function(parameter, result) = function.ty.clone() else {
            self.check(arg, &Ty::Unknown);
            return match (&function.node, &function.ty) {
                (_, Ty::Unknown) => Term::error(span),
                (Node::Apply, ty) => {
                    self.fail(Diagnostic::new(arg.span, "too many arguments").cause(
                        function.args[0].span,
                        format!("without it, this already gives `{ty}`"),
                    ))
                }
                (_, ty) => {
                    let help = element(ty).map(|_| "index an array with `[ ]`");
                    self.fail(
                        Diagnostic::new(
                            function.span,
                            format!("expected a function, found `{ty}`"),
                        )
                        .help(help),
                    )
                }
            };
        };
        let known_errors = self.errors.len();
        let arg = self.check(arg, &parameter);
        self.explain_argument(&function, &arg, known_errors);
        let mut args = if let Node::Apply = function.node {
            std::mem::take(&mut function.args)
        } else {
            vec![function]
        };
        args.push(arg);
        Term::new(Node::Apply, args, (*result).clone(), span)
    }

    fn element_of(&mut self, array: &Term) -> Ty {
        match &array.ty {
            Ty::Array(element) => (**element).clone(),
            _ => self.expected("an array", array, None),
        }
    }

    fn unknown_name(&mut self, name: &str, span: Span) -> Term {
        let known = self.bound.iter().map(|name| &**name).chain(primitives::names());
        let nearest =
            (self.errors.len() < MOST_SUGGESTIONS).then(|| nearest_name(name, known)).flatten();
        let help = match self.defining.iter().any(|own| **own == *name) {
            true => Some(
                "a definition cannot use itself: loop with `summate`, `reduce` or `chain`"
                    .to_owned(),
            ),
            false => nearest.map(|name| format!("did you mean `{name}`?")),
        };
        self.fail(Diagnostic::new(span, format!("`{name}` is not defined")).help(help))
    }

    fn resolve(&mut self, ty: &TypeExpr) -> Ty {
        const SPELLINGS: [&str; 11] = [
            "nat",
            "int",
            "prob",
            "real",
            "bool",
            "unit",
            "array(a)",
            "measure(a)",
            "maybe(a)",
            "pair(a, b)",
            "either(a, b)",
        ];
        let args: Vec<Rc<Ty>> = ty.args.iter().map(|arg| Rc::new(self.resolve(arg))).collect();
        match (&*ty.name.text, args.as_slice()) {
            ("nat", []) => Ty::Nat,
            ("int", []) => Ty::Int,
            ("prob", []) => Ty::Prob,
            ("real", []) => Ty::Real,
            ("bool", []) => Ty::Bool,
            ("unit", []) => Ty::Unit,
            ("array", [a]) => Ty::Array(a.clone()),
            ("measure", [a]) => Ty::Measure(a.clone()),
            ("maybe", [a]) => Ty::Maybe(a.clone()),
            ("pair", [a, b]) => Ty::Pair(a.clone(), b.clone()),
            ("either", [a, b]) => Ty::Either(a.clone(), b.clone()),
            ("->", [a, b]) => Ty::Function(a.clone(), b.clone()),
            (name, _) => {
                let head = |spelling: &&'static str| spelling.split('(').next().unwrap_or(spelling);
                let nearest = nearest_name(name, SPELLINGS.iter().map(head));
                let help = match SPELLINGS.iter().find(|spelling| Some(head(spelling)) == nearest) {
                    Some(spelling) => format!("did you mean `{spelling}`?"),
                    None => format!("the types are {} and a -> b", SPELLINGS.join(", ")),
                };
                self.fail(
                    Diagnostic::new(ty.name.span, format!("`{name}` here is not a type"))
                        .help([help]),
                )
                .ty
            }
        }
    }
}

/// For bindings that no expression follows.
pub fn unfinished(bindings: &[syntax::Binding]) -> Diagnostic {
    let last = &bindings[bindings.len() - 1].name;
    Diagnostic::new(last.span, format!("nothing follows the binding of `{}`", last.text))
        .help(["write the result below it, starting in the same column"])
}

fn too_many_parts(span: Span) -> Diagnostic {
    Diagnostic::new(span, format!("the type of this tuple has more than {DEEPEST_NESTING} parts"))
        .help(["use an array"])
}
