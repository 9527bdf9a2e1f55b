//! Type inference, after FreezeML (Emrich and others, 2020): a variable is instantiated unless it is
//! frozen. The wanted type is pushed inwards, so annotations reach lambdas and errors are local.

mod annotations;
mod entry_points;
mod guests;
mod patterns;

use std::collections::BTreeMap;

use braidc_source::{Diagnostic, Diagnostics, Span, nearest_name};
use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::outside::EntryPoint;
use crate::program::{Declarations, Program};
use crate::syntax::{
    Binder, Binding, ConId, Decl, Expr, Form, Label, Literal, TypeId, Utest, VarId,
};
use crate::types::{LARGEST_TYPE, Level, Mismatch, Node, Ty, Types, sorted};

type Checked<T = ()> = Result<T, Diagnostic>;

/// What lowering needs besides the types that are written into the tree.
#[derive(Default)]
pub struct Typing {
    pub types: Types,
    pub vars: SecondaryMap<VarId, Option<Ty>>,
    /// Those that live code mentions, in the order of their declarations.
    pub constructors: BTreeMap<ConId, ConstructorType>,
    pub entry_points: Vec<EntryPoint>,
}

#[derive(Clone, Copy)]
pub struct ConstructorType {
    pub scheme: Ty,
    pub payload: Ty,
    pub result: Ty,
    pub family: TypeId,
}

pub fn program(program: &mut Program) -> Result<Typing, Diagnostics> {
    let mut checker = Checker {
        names: &program.names,
        typing: Typing::default(),
        named: FxHashMap::default(),
        type_vars: Vec::new(),
        expanding: Vec::new(),
        level: 0,
    };
    let mut errors = Vec::new();
    for decl in &mut program.decls {
        if let Err(error) = checker.decl(decl) {
            errors.push(error);
            checker.recover(decl);
        }
    }
    errors.extend(checker.infer(&mut program.result).err());
    if errors.is_empty() {
        let checked = program.entry_points.iter().map(|named| checker.entry_point(named));
        (checker.typing.entry_points, errors) = checked.partition_result();
    }
    if errors.is_empty() { Ok(checker.typing) } else { Err(errors) }
}

struct Checker<'a> {
    names: &'a Declarations,
    typing: Typing,
    named: FxHashMap<TypeId, Ty>,
    type_vars: Vec<(Ustr, Ty)>,
    /// The aliases being expanded, one inside another.
    expanding: Vec<TypeId>,
    level: Level,
}

/// Whether a `let` of it may be generalised. At the top of it, a frozen variable may not.
fn is_value(expr: &Expr, is_top: bool) -> bool {
    let mut all = true;
    match &expr.form {
        Form::Lambda(..) => {}
        Form::Var { frozen, .. } => all = !(*frozen && is_top),
        Form::Apply(_, args) => all = matches!(args[0].form, Form::Here),
        Form::Match(subject, arms) => {
            all = is_value(subject, false) && arms.iter().all(|arm| is_value(&arm.body, is_top))
        }
        Form::Block(decls, result) => {
            all = decls.iter().flat_map(Decl::bindings).all(|it| is_value(&it.value, false))
                && is_value(result, is_top);
        }
        _ => expr.for_children(&mut |child| all = all && is_value(child, false)),
    }
    all
}

impl Checker<'_> {
    /// Lets the names of a faulty declaration stand for anything, so that one fault is one error.
    fn recover(&mut self, decl: &Decl) {
        (self.level, self.type_vars, self.expanding) = (0, Vec::new(), Vec::new());
        let anything = self.add(Node::Param("a".into(), 1));
        let anything = self.add(Node::All(anything, anything));
        decl.bindings()
            .iter()
            .for_each(|binding| self.typing.vars[binding.binder.var] = Some(anything));
    }

    fn add(&mut self, node: Node) -> Ty {
        self.typing.types.add(node)
    }

    fn fresh(&mut self) -> Ty {
        self.add(Node::Unsolved(self.level, None))
    }

    fn named(&mut self, id: TypeId) -> Ty {
        *self
            .named
            .entry(id)
            .or_insert_with(|| self.typing.types.add(Node::Named(self.names.canonical(id))))
    }

    fn seq(&mut self, element: Ty) -> Ty {
        let seq = self.named(TypeId::SEQ);
        self.add(Node::Apply(seq, element))
    }

    fn string(&mut self) -> Ty {
        let element = self.named(TypeId::CHAR);
        self.seq(element)
    }

    fn literal(&mut self, literal: Literal) -> Ty {
        self.named(match literal {
            Literal::Int(_) => TypeId::INT,
            Literal::Char(_) => TypeId::CHAR,
            Literal::Bool(_) => TypeId::BOOL,
        })
    }

    fn show(&self, ty: Ty) -> String {
        self.typing.types.show(ty, self.names)
    }

    fn expect(&mut self, found: Ty, wanted: Ty, span: Span) -> Checked {
        let Err(mismatch) = self.typing.types.unify(found, wanted) else { return Ok(()) };
        if let Mismatch::TooLarge = mismatch {
            let message = format!("the type here has more than {LARGEST_TYPE} parts");
            return Err(Diagnostic::new(span, message));
        }
        let (found_text, wanted_text) = (self.show(found), self.show(wanted));
        let help = match (mismatch, self.typing.types.node(found), self.typing.types.node(wanted)) {
            (Mismatch::Infinite, ..) => Some("one would have to contain the other".to_owned()),
            (Mismatch::Escapes(name), ..) => {
                Some(format!("the type variable `{name}` would be used outside its `all`"))
            }
            (Mismatch::NoField(label), ..) => Some(format!("one of them has no field `{label}`")),
            (_, Node::Named(TypeId::INT), Node::Named(TypeId::FLOAT)) => {
                Some("write `1.0` for `1`, or convert with `int2float`".to_owned())
            }
            (_, Node::Named(TypeId::FLOAT), Node::Named(TypeId::INT)) => {
                Some("convert with `floorfi`, `ceilfi` or `roundfi`".to_owned())
            }
            (_, _, Node::All(..)) => Some(
                "pass a polymorphic variable without instantiating it: `#frozen\"f\"`".to_owned(),
            ),
            (_, Node::Arrow(..), Node::Named(_) | Node::Apply(..) | Node::Record(_)) => {
                Some("an argument may be missing".to_owned())
            }
            _ if found_text == wanted_text => {
                Some("they are different types of the same name".to_owned())
            }
            _ => None,
        };
        Err(Diagnostic::new(span, format!("expected `{wanted_text}`, found `{found_text}`"))
            .help(help))
    }

    fn field(&mut self, record: Ty, label: Label, span: Span) -> Checked<Ty> {
        self.typing.types.field(record, label).map_err(|_| {
            let labels = self
                .typing
                .types
                .fields(record)
                .into_iter()
                .flat_map(|fields| fields.iter().map(|(label, _)| label.as_str()));
            let help = nearest_name(&label, labels).map(|near| format!("did you mean `{near}`?"));
            Diagnostic::new(span, format!("`{}` has no field `{label}`", self.show(record)))
                .help(help)
        })
    }

    /// The parameter and the result, if the type is a function's or can become one.
    fn as_function(&mut self, ty: Ty) -> Option<(Ty, Ty)> {
        if let Node::Arrow(param, result) = *self.typing.types.node(ty) {
            return Some((param, result));
        }
        let (param, result) = (self.fresh(), self.fresh());
        let arrow = self.add(Node::Arrow(param, result));
        self.typing.types.unify(ty, arrow).ok().map(|()| (param, result))
    }

    fn as_seq(&mut self, wanted: Ty, span: Span) -> Checked<Ty> {
        let element = self.fresh();
        let seq = self.seq(element);
        self.expect(seq, wanted, span).map(|()| element)
    }

    fn infer(&mut self, expr: &mut Expr) -> Checked<Ty> {
        let ty = self.fresh();
        self.check(expr, ty).map(|()| ty)
    }

    fn check(&mut self, expr: &mut Expr, wanted: Ty) -> Checked {
        let (span, var) = (expr.span, expr.var());
        let found = match &mut expr.form {
            Form::Var { frozen, .. } => {
                let ty = self.variable(var.expect("live code has only variables"))?;
                if *frozen { ty } else { self.typing.types.instantiate(ty, self.level) }
            }
            Form::Literal(literal) => self.literal(*literal),
            Form::Float(_) => self.named(TypeId::FLOAT),
            // Miking prints every empty sequence as `""`, and reads that back at any type.
            Form::Text(text) if text.is_empty() => return self.as_seq(wanted, span).map(drop),
            Form::Text(_) => self.string(),
            Form::Here => self.named(TypeId::INT),
            Form::Never => wanted,
            Form::Seq(items) => {
                let element = self.as_seq(wanted, span)?;
                return items.iter_mut().try_for_each(|item| self.check(item, element));
            }
            Form::Record(fields) => self.record(fields, wanted)?,
            Form::Update(record, fields, ty) => {
                *ty = self.infer(record)?;
                for (label, value) in fields {
                    let field = self.field(*ty, *label, value.span)?;
                    self.check(value, field)?;
                }
                *ty
            }
            Form::Project(record, label, ty) => {
                *ty = self.infer(record)?;
                let field = self.field(*ty, *label, span)?;
                self.typing.types.instantiate(field, self.level)
            }
            Form::Construct(_, id, payload) => {
                let (param, result) = self.constructor(*id)?;
                self.check(payload, param).map(|()| result)?
            }
            Form::Apply(function, args) => self.application(function, args)?,
            Form::Lambda(params, body) => return self.lambda(params, body, wanted, span),
            Form::Match(subject, arms) => {
                let subject = self.infer(subject)?;
                return arms.iter_mut().try_for_each(|arm| self.arm(arm, subject, wanted));
            }
            Form::Block(decls, result) => {
                decls.iter_mut().try_for_each(|decl| self.decl(decl))?;
                return self.check(result, wanted);
            }
        };
        self.expect(found, wanted, span).map_err(|error| self.explain(error, expr, None))
    }

    fn record(&mut self, fields: &mut [(Label, Expr)], wanted: Ty) -> Checked<Ty> {
        let known = self.typing.types.fields(wanted).cloned().unwrap_or_default();
        let mut types = Vec::new();
        for (label, value) in fields {
            let ty = known
                .iter()
                .find(|(other, _)| other == label)
                .map_or_else(|| self.fresh(), |(_, ty)| *ty);
            self.check(value, ty)?;
            types.push((*label, ty));
        }
        Ok(self.add(Node::Record(sorted(types.into_iter()))))
    }

    fn application(&mut self, function: &mut Expr, args: &mut [Expr]) -> Checked<Ty> {
        let (mut ty, mut so_far) = (self.infer(function)?, function.span);
        for arg in args {
            let Some((param, result)) = self.as_function(ty) else {
                let diagnostic = Diagnostic::new(
                    arg.span,
                    "this is an argument to something that is not a function",
                );
                let diagnostic = diagnostic.cause(so_far, format!("this is `{}`", self.show(ty)));
                let diagnostic = self.explain(diagnostic, function, None);
                return Err(diagnostic.help(["parentheses or a `;` may be missing"]));
            };
            self.check(arg, param).map_err(|error| {
                let is_literal = matches!(arg.form, Form::Seq(_) | Form::Record(_));
                let is_mismatch = is_literal || error.span() == arg.span;
                if is_mismatch { self.explain(error, function, Some(arg)) } else { error }
            })?;
            (ty, so_far) = (result, so_far.to(arg.span));
        }
        Ok(ty)
    }

    fn lambda(
        &mut self,
        params: &mut [Binder],
        body: &mut Expr,
        mut wanted: Ty,
        span: Span,
    ) -> Checked {
        for param in params {
            let Some((ty, result)) = self.as_function(wanted) else {
                let is_polymorphic = matches!(self.typing.types.node(wanted), Node::All(..));
                let help = is_polymorphic
                    .then_some("bind the function with `let`, and pass it as `#frozen\"f\"`");
                return Err(Diagnostic::new(
                    span,
                    format!("expected `{}`, found a function", self.show(wanted)),
                )
                .help(help));
            };
            if let Some(annotation) = &param.annotation {
                let annotated = self.annotation(annotation)?;
                self.expect(annotated, ty, annotation.span)?;
            }
            (param.ty, self.typing.vars[param.var], wanted) = (ty, Some(ty), result);
        }
        self.check(body, wanted)
    }

    fn decl(&mut self, decl: &mut Decl) -> Checked {
        match decl {
            Decl::Let(binding) => self.bindings(std::slice::from_mut(binding)),
            Decl::Recursive(bindings) => self.bindings(bindings),
            Decl::Utest(test) => self.utest(test),
            _ => unreachable!("the resolver removes the others"),
        }
    }

    fn bindings(&mut self, bindings: &mut [Binding]) -> Checked {
        let generalises = bindings.iter().all(|binding| is_value(&binding.value, true));
        self.level += Level::from(generalises);
        for Binding { binder, .. } in bindings.iter_mut() {
            binder.ty = match &binder.annotation {
                Some(annotation) => self.annotation(annotation)?,
                None => self.fresh(),
            };
            self.typing.vars[binder.var] = Some(binder.ty);
        }
        for Binding { binder, value } in bindings.iter_mut() {
            let (outer, mut ty) = (self.type_vars.len(), binder.ty);
            let opens = binder.annotation.is_some() && is_value(value, true);
            while opens && let Node::All(param, body) = *self.typing.types.node(ty) {
                if let Node::Param(name, _) = *self.typing.types.node(param) {
                    self.type_vars.push((name, param));
                }
                ty = body;
            }
            let help = (!opens && matches!(self.typing.types.node(ty), Node::All(..)))
                .then_some("only a value is generalised, and an application is not one");
            self.check(value, ty).map_err(|error| error.help(help))?;
            self.type_vars.truncate(outer);
        }
        if generalises {
            self.level -= 1;
            let types: Vec<Ty> = bindings.iter().map(|binding| binding.binder.ty).collect();
            for (binding, scheme) in
                bindings.iter().zip(self.typing.types.generalise(&types, self.level))
            {
                self.typing.vars[binding.binder.var] = Some(scheme);
            }
        }
        Ok(())
    }

    fn utest(&mut self, test: &mut Utest) -> Checked {
        let left = self.infer(&mut test.parts[0])?;
        let right = if test.using.is_some() { self.fresh() } else { left };
        self.check(&mut test.parts[1], right)?;
        test.types = [left, right];
        let results =
            test.using.map(|_| self.named(TypeId::BOOL)).into_iter().chain([self.string()]);
        for (function, result) in test.parts[2..].iter_mut().zip(results) {
            let partial = self.add(Node::Arrow(right, result));
            let ty = self.add(Node::Arrow(left, partial));
            self.check(function, ty)?;
        }
        Ok(())
    }
}
