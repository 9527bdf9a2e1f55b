//! Names, and the expressions that bind them.

use braidc_ir::interface::Primitive;
use braidc_source::{Diagnostic, Span};

use super::Inference;
use crate::Result;
use crate::operators::Primitives;
use crate::scope::{Distinct, Item, Space};
use crate::store::Constraint;
use crate::syntax::{self, Lift, Name, Op, Repeat, path_span};
use crate::tree::{Binding, Expr, Form, Loop};
use crate::types::{BOOL, Instance, Rewrite, Scheme, Size, Substitution, Type};

impl Inference<'_> {
    pub(super) fn checked(&mut self, expr: &syntax::Expr, ty: &Type) -> Result<Expr> {
        let expr = self.expr(expr)?;
        self.expect(ty, &expr)?;
        Ok(expr)
    }

    pub(super) fn expr(&mut self, expr: &syntax::Expr) -> Result<Expr> {
        let (span, mark) = (expr.span, self.scope.mark());
        let (form, ty) = match &expr.form {
            syntax::Form::Path(path) => return self.path(path),
            syntax::Form::Literal(op, suffix) => {
                (Form::Node(op.clone(), Vec::new()), self.literal_type(op, *suffix, span))
            }
            syntax::Form::Text(text) => {
                let ty = Type::Primitive(Primitive::U8);
                let byte = |byte: u8| Form::Node(Op::Integer(byte.into()), Vec::new());
                let bytes = text.bytes().map(|it| Expr::new(byte(it), ty.clone(), span)).collect();
                (Form::Node(Op::Array, bytes), Type::array(Size::Unknown, ty))
            }
            syntax::Form::Node(op, operands) => return self.node(op, operands, span),
            syntax::Form::Annotated(claim, inner, ty) => {
                let annotation = self.annotation(ty)?;
                let (inner, ty) = (self.checked(inner, &annotation.ty)?, annotation.ty.clone());
                (Form::Annotated(*claim, inner.into(), annotation.into()), ty)
            }
            syntax::Form::Opened(path, inner) => {
                let structure = self.scope.module(path)?.structure(path_span(path))?;
                self.scope.open(&structure);
                let Expr { form, ty, .. } = self.expr(inner)?;
                (form, ty)
            }
            syntax::Form::Lambda(name, function) => {
                let function = self.function(*name, function, span, None)?;
                let ty = function.ty();
                self.store.check_size(&ty, span)?;
                (Form::Lambda(function.into()), ty)
            }
            syntax::Form::Block(bindings, body) => {
                let bindings = bindings.iter().map(|it| self.binding(it)).collect::<Result<_>>()?;
                let body = self.expr(body)?;
                let ty = body.ty.clone();
                (Form::Block(bindings, body.into()), ty)
            }
            syntax::Form::Match(subject, cases) => self.cases(subject, cases, span)?,
            syntax::Form::Loop(repetition) => self.repetition(repetition)?,
        };
        self.scope.restore(mark);
        Ok(Expr::new(form, ty, span))
    }

    fn path(&mut self, path: &[Name]) -> Result<Expr> {
        let (item, fields) = self.scope.follow(Space::Term, path)?;
        let name = path[path.len() - fields.len() - 1];
        let span = path[0].span.to(name.span);
        if name.text.starts_with('_') {
            let message = format!("`{}` starts with `_`, so it cannot be used", name.text);
            return Err(Diagnostic::new(span, message));
        }
        let (form, ty) = match item {
            Item::Local(var) => {
                let (instance, ty) = self.instantiate(&self.store.vars[var].scheme.clone(), span);
                (Form::Local(var, instance), ty)
            }
            Item::Value(value) => {
                self.own = self.own.map(|(own, is_used)| (own, is_used || own == value));
                let (scheme, _) = self.store.scheme_of(value);
                let (instance, ty) = self.instantiate(&scheme, span);
                (Form::Global(value, instance), ty)
            }
            Item::Builtin(operator) => {
                let (operand, result) = self.operator_types(operator, span);
                let ty = Type::function(operand.clone(), Type::function(operand, result));
                (Form::Node(Op::Builtin(operator), Vec::new()), ty)
            }
            Item::Module(_) | Item::Type(_) | Item::Signature(..) => {
                return Err(Diagnostic::new(
                    span,
                    format!("`{}` is a module, not a value", name.text),
                ));
            }
        };
        fields.iter().try_fold(Expr::new(form, ty, span), |record, label| {
            self.operation(Op::Project(label.text), vec![record], span.to(label.span))
        })
    }

    fn instantiate(&mut self, scheme: &Scheme, span: Span) -> (Instance, Type) {
        let instance =
            Instance { types: self.type_arguments(&scheme.generics, span), sizes: Vec::new() };
        let ty = Substitution::new(&scheme.generics, &instance).ty(&scheme.ty);
        (instance, ty)
    }

    fn binding(&mut self, binding: &syntax::Binding) -> Result<Binding> {
        let (value, mut names) = (self.expr(&binding.value)?, Distinct::default());
        let sizes = binding.sizes.iter().map(|name| self.bind_size(*name, &mut names));
        let sizes = sizes.collect::<Result<_>>()?;
        let pattern = self.bind(&binding.pattern, &value.ty, &mut names)?;
        if let (Form::Lambda(function), Some(var)) = (&value.form, pattern.whole_name())
            && !function.generics.types.is_empty()
        {
            // A substitution does not look into solved variables.

            let ty = self.store.resolve(&value.ty);
            self.store.vars[var].scheme = Scheme { generics: function.generics.clone(), ty };
        }
        Ok(Binding { sizes, pattern, value })
    }

    fn cases(
        &mut self,
        subject: &syntax::Expr,
        cases: &[(syntax::Pattern, syntax::Expr)],
        span: Span,
    ) -> Result<(Form, Type)> {
        let (subject, ty) = (self.expr(subject)?, self.free(Lift::Sizes, span));
        let mark = self.scope.mark();
        let cases = cases.iter().map(|(pattern, body)| {
            self.scope.restore(mark);
            Ok((
                self.bind(pattern, &subject.ty, &mut Distinct::default())?,
                self.checked(body, &ty)?,
            ))
        });
        let cases = cases.collect::<Result<_>>()?;
        Ok((Form::Match(subject.into(), cases), ty))
    }

    fn repetition(&mut self, it: &syntax::Loop) -> Result<(Form, Type)> {
        let ty = self.free(Lift::Sizes, it.state.span);
        let first = self.checked(&it.first, &ty)?;
        let (mut names, span) = (Distinct::default(), it.control.span);
        let (state, repeat, control) = match &it.repeat {
            Repeat::While => {
                let state = self.bind(&it.state, &ty, &mut names)?;
                (state, Repeat::While, self.checked(&it.control, &BOOL)?)
            }
            Repeat::Below(counter) => {
                let count = self.one_of(Primitives::INTEGERS, span);
                let control = self.checked(&it.control, &count)?;
                let counter = self.bind(counter, &count, &mut Distinct::default())?;
                (self.bind(&it.state, &ty, &mut names)?, Repeat::Below(counter), control)
            }
            Repeat::In(pattern) => {
                let element = self.free(Lift::Plain, span);
                let control =
                    self.checked(&it.control, &Type::array(Size::Unknown, element.clone()))?;
                let pattern = self.bind(pattern, &element, &mut Distinct::default())?;
                (self.bind(&it.state, &ty, &mut names)?, Repeat::In(pattern), control)
            }
        };
        let body = self.checked(&it.body, &ty)?;
        Ok((Form::Loop(Loop { sizes: Vec::new(), state, first, repeat, control, body }.into()), ty))
    }

    pub(super) fn one_of(&mut self, set: Primitives, span: Span) -> Type {
        self.store.type_var(Constraint::OneOf(set), Lift::Plain, span)
    }

    pub(super) fn literal_type(&mut self, op: &Op, suffix: Option<Primitive>, span: Span) -> Type {
        match (suffix, op) {
            (Some(primitive), _) => Type::Primitive(primitive),
            (None, Op::Float(_)) => self.one_of(Primitives::FLOATS, span),
            (None, _) => self.one_of(Primitives::NUMBERS, span),
        }
    }
}
