//! Writes out the definitions that the entry points need, as lowering wants them.

mod operations;

use std::rc::Rc;

use braidc_source::Span;
use cranelift_entity::EntityRef;
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use ustr::{Ustr, ustr};

use crate::store::{Definition, Role, Source, Store, ValueId};
use crate::syntax::{Claim, Op, Repeat};
use crate::tree::{Expr, Form, Function, Loop, Pattern, Shape};
use crate::typed::{self, DefId, EntryPoint, LoopForm, PatternShape, Program, TypeParam, VarId};
use crate::types::{Generics, Head, Instance, Rewrite, Size, Substitution, Term, Type};

pub fn program(store: &mut Store, entries: &[(ValueId, typed::Written)]) -> Program {
    let concrete: Vec<_> = entries.iter().map(|(value, _)| store.concrete_params(*value)).collect();
    let mut exporter = Exporter {
        store,
        needed: IndexSet::new(),
        terms: FxHashMap::default(),
        program: Program::default(),
    };
    exporter.program.vars.extend(store.vars.values().map(|var| var.name));
    let entry_point = |(entry, params): (_, &Vec<_>)| exporter.entry_point(entry, params);
    exporter.program.entries = entries.iter().zip(&concrete).map(entry_point).collect();
    while let Some(&value) = exporter.needed.get_index(exporter.program.defs.len()) {
        let Source::Defined(definition) = &store.values[value].source else {
            unreachable!("a module that an entry point reaches has been matched")
        };
        let Definition { function, intrinsic, is_recursive } = &**definition;
        let (intrinsic, is_recursive) = (*intrinsic, *is_recursive);
        let function = typed::Function { intrinsic, is_recursive, ..exporter.function(function) };
        exporter.program.defs.push(function.into());
    }
    exporter.program
}

struct Exporter<'a> {
    store: &'a Store,
    /// In the order of their numbers in the output.
    needed: IndexSet<ValueId>,
    /// Many types share each size. Holding it keeps its address from being used again.
    terms: FxHashMap<*const Term, (Rc<Term>, typed::Size)>,
    program: Program,
}

impl Exporter<'_> {
    fn entry_point(
        &mut self,
        &(value, ref written): &(ValueId, typed::Written),
        concrete: &[Option<Type>],
    ) -> EntryPoint {
        let entry = &self.store.values[value];

        EntryPoint {
            name: entry.name.text,
            def: DefId::new(self.needed.insert_full(value).0),
            abstract_params: concrete.iter().map(|it| it.as_ref().map(|ty| self.ty(ty))).collect(),
            result_is_abstract: entry.scheme.ty.uncurried().1.is_abstract(),
            written: written.clone(),
        }
    }

    fn function(&mut self, function: &Function) -> typed::Function {
        typed::Function {
            name: function.name.unwrap_or_else(lambda_name),
            span: function.span,
            type_params: function
                .generics
                .types
                .iter()
                .map(|it| TypeParam::new(it.index()))
                .collect(),
            size_params: function.generics.sizes.clone(),
            params: function.params.iter().map(|param| self.pattern(param)).collect(),
            result: self.ty(&function.result),
            body: self.expr(&function.body),
            intrinsic: None,
            is_recursive: false,
        }
    }

    fn ty(&mut self, ty: &Type) -> typed::Type {
        match &self.store.outermost(ty) {
            Type::Primitive(primitive) => typed::Type::Primitive(*primitive),
            Type::Array(size, element) => {
                typed::Type::Array(self.size(size), self.ty(element).into())
            }
            Type::Record(fields) => typed::Type::Record(
                fields.iter().map(|(label, ty)| (*label, self.ty(ty))).collect(),
            ),
            Type::Sum(cases) => typed::Type::Sum(
                cases.iter().map(|(name, types)| (*name, self.types(types))).collect(),
            ),
            Type::Function(arrow) => {
                typed::Type::Function(self.ty(&arrow.param).into(), self.ty(&arrow.result).into())
            }
            Type::Named(name, arguments) => {
                let Some(definition) = &self.store.names[*name].definition else {
                    return typed::Type::Param(TypeParam::new(name.index()));
                };
                let mut substitution = Substitution::new(&definition.generics, arguments);
                substitution.sizes.extend(definition.hidden.iter().map(|it| (*it, Size::Unknown)));
                self.ty(&substitution.ty(&definition.ty))
            }
            Type::Var(_) => unreachable!("inference solves every variable"),
        }
    }

    fn types(&mut self, types: &[Type]) -> Vec<typed::Type> {
        types.iter().map(|ty| self.ty(ty)).collect()
    }

    fn size(&mut self, size: &Size) -> typed::Size {
        match &self.store.outermost_size(size) {
            Size::Term(term) if let Head::Op(Op::Integer(value)) = term.head => {
                typed::Size::Constant(value as i64)
            }
            size @ Size::Term(term) => {
                if let Some(known) = self.terms.get(&Rc::as_ptr(term)) {
                    return known.1.clone();
                }
                let expr = self.size_expr(size, None);
                let exported = expr.map_or(typed::Size::Unknown, |it| typed::Size::Expr(it.into()));
                self.terms.insert(Rc::as_ptr(term), (term.clone(), exported.clone()));
                exported
            }
            Size::Var(var) if self.has_value(*var) => typed::Size::Var(*var),
            Size::Var(_) | Size::Unknown => typed::Size::Unknown,
        }
    }

    fn has_value(&self, var: VarId) -> bool {
        matches!(self.store.vars[var].role, Role::Bound | Role::Computed)
    }

    /// None if a part of it is unknown.
    fn size_expr(&mut self, size: &Size, span: Option<Span>) -> Option<typed::Expr> {
        match &self.store.outermost_size(size) {
            Size::Unknown => None,
            Size::Var(var) => {
                let it = &self.store.vars[*var];
                let instance = self.instance(&fitted(Instance::default(), &it.scheme.generics));
                let form = typed::Form::Var(*var, instance);
                self.has_value(*var).then(|| typed::Expr {
                    form,
                    ty: self.ty(&self.sizeless(&it.scheme.ty)),
                    span: span.unwrap_or(it.span),
                })
            }
            Size::Term(term) => {
                let ty = self.ty(&self.sizeless(&term.ty));
                let parts = term.parts.iter().map(|part| self.size_expr(part, Some(term.span)));
                let parts: Vec<_> = parts.collect::<Option<_>>()?;
                let form = match &term.head {
                    Head::Op(op) => self.operation(op, parts, &[], &ty, term.span),
                    Head::Global(value, types) => {
                        let types = types.iter().map(|ty| self.sizeless(ty)).collect();
                        self.global(*value, Instance { types, sizes: Vec::new() })
                    }
                };
                Some(typed::Expr { form, ty, span: term.span })
            }
        }
    }

    fn sizeless(&self, ty: &Type) -> Type {
        self.store.resolve(ty).map_sizes(|_| Size::Unknown)
    }

    fn global(&mut self, mut value: ValueId, mut instance: Instance) -> typed::Form {
        loop {
            let it = &self.store.values[value];
            instance = fitted(instance, &it.scheme.generics);
            let Source::Alias(target, inner) = &it.source else { break };
            (value, instance) =
                (*target, Substitution::new(&it.scheme.generics, &instance).instance(inner));
        }
        typed::Form::Def(DefId::new(self.needed.insert_full(value).0), self.instance(&instance))
    }

    fn instance(&mut self, instance: &Instance) -> typed::Instance {
        let sizes = instance.sizes.iter().map(|size| self.size(size)).collect();
        typed::Instance { sizes, types: self.types(&instance.types) }
    }

    fn expr(&mut self, expr: &Expr) -> typed::Expr {
        let (ty, span) = (self.ty(&expr.ty), expr.span);
        let form = match &expr.form {
            Form::Local(var, instance) => typed::Form::Var(*var, self.instance(instance)),
            Form::Global(value, instance) => self.global(*value, instance.clone()),
            Form::Node(op, operands) => self.node(op, operands, &ty, span),
            Form::Annotated(Claim::Ascription, inner, _) => return self.expr(inner),
            Form::Annotated(Claim::Coercion, inner, _) => {
                typed::Form::Coerce(self.expr(inner).into())
            }
            Form::Lambda(function) => typed::Form::Lambda(Rc::new(self.function(function))),
            Form::Block(bindings, body) => {
                let bindings =
                    bindings.iter().map(|it| (self.pattern(&it.pattern), self.expr(&it.value)));
                typed::Form::Block(bindings.collect(), self.expr(body).into())
            }
            Form::Match(subject, cases) => {
                let cases =
                    cases.iter().map(|it| (self.pattern(&it.0), self.expr(&it.1))).collect();
                typed::Form::Match(self.expr(subject).into(), cases)
            }
            Form::Loop(repetition) => typed::Form::Loop(self.repetition(repetition).into()),
        };
        typed::Expr { form, ty, span }
    }

    fn repetition(&mut self, it: &Loop) -> typed::Loop {
        let control = self.expr(&it.control);
        let form = match &it.repeat {
            Repeat::Below(counter) => LoopForm::Below(counter.vars()[0], control),
            Repeat::In(pattern) => LoopForm::In(self.pattern(pattern), control),
            Repeat::While => LoopForm::While(control),
        };
        let (state, first, body) =
            (self.pattern(&it.state), self.expr(&it.first), self.expr(&it.body));
        typed::Loop { sizes: it.sizes.clone(), state, first, form, body }
    }

    fn pattern(&mut self, pattern: &Pattern) -> typed::Pattern {
        let (ty, span) = (self.ty(&pattern.ty), pattern.span);
        let mut parts: Vec<_> =
            pattern.parts().into_iter().map(|part| self.pattern(part)).collect();
        let shape = match &pattern.shape {
            Shape::Wild => PatternShape::Wild,
            Shape::Bind(var) => PatternShape::Bind(*var),
            Shape::Record(_) => PatternShape::Record(parts),
            Shape::Annotated(..) => return parts.remove(0),
            Shape::Construct(name, _) => PatternShape::Construct(position(&ty, *name), parts),
            Shape::Literal(op) => {
                let form = self.operation(op, Vec::new(), &[], &ty, span);
                PatternShape::Literal(typed::Expr { form, ty: ty.clone(), span }.into())
            }
        };
        typed::Pattern { shape, ty, span }
    }
}

/// One argument for each parameter. A function calls itself at its own type parameters, and before
/// its inferred size parameters are known.
fn fitted(mut instance: Instance, generics: &Generics) -> Instance {
    instance
        .types
        .extend(generics.types.iter().skip(instance.types.len()).copied().map(Type::named));
    instance.sizes.resize(generics.sizes.len(), Size::Unknown);
    instance
}

/// Of a field or a constructor.
fn position(ty: &typed::Type, label: Ustr) -> usize {
    let found = match ty {
        typed::Type::Record(fields) => fields.iter().position(|field| field.0 == label),
        typed::Type::Sum(cases) => cases.iter().position(|case| case.0 == label),
        _ => None,
    };
    found.expect("inference has checked the label")
}

fn lambda_name() -> Ustr {
    ustr("lambda")
}
