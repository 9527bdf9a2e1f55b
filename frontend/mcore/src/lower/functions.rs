//! Functions and calls. A local recursive function is lifted to the top level, and takes the
//! variables that it captures as its first parameters.

use std::rc::Rc;

use braidc_ir::{
    Atom, Block, Build, Effect, Function, FunctionId, MOST_BOXED_PARAMS, Object, Prim, Signature,
    Type,
};
use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use super::{Lowering, Value};
use crate::syntax::{Binder, Binding, Decl, Expr, Form, VarId};

fn parts(lambda: &Expr) -> (&[Binder], &Expr) {
    let Form::Lambda(params, body) = &lambda.form else {
        unreachable!("only lambdas become functions")
    };
    (params, body)
}

fn mentions(value: &Expr, bindings: &[&Binding]) -> bool {
    let mut found = false;
    value.for_vars(&mut |var| found |= bindings.iter().any(|binding| binding.binder.var == var));
    found
}

impl<'a> Lowering<'a> {
    pub(super) fn declare(
        &mut self,
        Binding { binder, value }: &Binding,
        captured: &[Type],
    ) -> FunctionId {
        let own = parts(value).0.iter().map(|param| self.representation(param.ty));
        let params = captured.iter().cloned().chain(own).collect();
        let signature = Signature { params, results: vec![Type::Any], effect: Effect::Effectful };
        // The prelude's slow paths would only bloat their callers.
        let may_inline =
            !(binder.name.text.starts_with("_slow") && self.names.is_in_prelude(binder.name.span));
        self.builder.functions.push(Function {
            name: binder.name.text.to_string(),
            signature,
            may_inline,
            body: Block::default(),
        })
    }

    pub(super) fn lower_pending(&mut self) {
        while let Some((function, lambda)) = self.pending.pop() {
            self.locals.clear();
            self.define(function, &[], lambda);
        }
        self.locals.clear();
    }

    fn define(&mut self, function: FunctionId, captured: &[VarId], lambda: &'a Expr) {
        let (params, body) = parts(lambda);
        let types = self.builder.functions[function].signature.params.clone();
        let outside: Vec<_> = captured.iter().map(|var| (*var, self.locals[var].clone())).collect();
        self.builder.functions[function].body = self.block(&types, |this, args| {
            let vars = captured.iter().copied().chain(params.iter().map(|param| param.var));
            vars.zip(args).for_each(|(var, &arg)| this.bind(var, arg));
            vec![this.any(body)]
        });
        self.locals.extend(outside);
    }

    pub(super) fn closure(&mut self, params: &'a [Binder], body: &'a Expr) -> Atom {
        let (now, later) = params.split_at(params.len().min(MOST_BOXED_PARAMS));
        let types: Vec<Type> = now.iter().map(|param| self.representation(param.ty)).collect();
        self.lambda_with(Effect::Effectful, &types, |this, args| {
            now.iter().zip(args).for_each(|(param, &arg)| this.bind(param.var, arg));
            let result = if later.is_empty() { this.expr(body) } else { this.closure(later, body) };
            vec![this.boxed(result)]
        })
    }

    /// The bindings that are not functions. In a group, one that needs the group's functions, or
    /// itself or a later one, must not be needed by those.
    pub(super) fn values_among(&mut self, decl: &'a Decl) -> Vec<&'a Binding> {
        let (functions, values): (Vec<&Binding>, Vec<&Binding>) =
            decl.bindings().iter().partition(|it| it.value.arity() > 0);
        for (at, binding) in
            values.iter().enumerate().filter(|_| matches!(decl, Decl::Recursive(_)))
        {
            let is_needed = functions.iter().any(|function| mentions(&function.value, &[binding]));
            let needs_functions =
                values[..=at].iter().any(|earlier| mentions(&earlier.value, &functions));
            if mentions(&binding.value, &values[at..]) || is_needed && needs_functions {
                let diagnostic = Diagnostic::new(
                    binding.binder.name.span,
                    "a recursive value that is not a `lam` is not supported yet",
                );
                self.errors.push(diagnostic.help(["give it a parameter, as in `lam x. ... x`"]));
            }
        }
        values
    }

    pub(super) fn local_group(&mut self, decl: &'a Decl) {
        let functions: Vec<&Binding> =
            decl.bindings().iter().filter(|it| it.value.arity() > 0).collect();
        let values = self.values_among(decl);
        // Only a faulty group reads these.
        values.iter().for_each(|it| self.bind(it.binder.var, Atom::Int(0)));
        let early = values.iter().take_while(|it| !mentions(&it.value, &functions)).count();
        values[..early].iter().for_each(|binding| self.local_value(binding));
        let captured = self.captured_by(&functions);
        let types: Vec<Type> =
            self.captures(&captured).into_iter().map(|atom| self.ty(atom)).collect();
        let ids: Vec<FunctionId> =
            functions.iter().map(|binding| self.declare(binding, &types)).collect();
        for (binding, &id) in functions.iter().zip(&ids) {
            self.locals.insert(binding.binder.var, Value::Function(id, captured.clone()));
        }
        functions
            .iter()
            .zip(ids)
            .for_each(|(binding, id)| self.define(id, &captured, &binding.value));
        values[early..].iter().for_each(|binding| self.local_value(binding));
    }

    fn captured_by(&self, functions: &[&Binding]) -> Rc<[VarId]> {
        let mut captured = Vec::new();
        for function in functions {
            function.value.for_vars(&mut |var| match self.locals.get(&var) {
                Some(Value::Atom(Atom::Var(_))) => captured.push(var),
                Some(Value::Function(_, inner)) => captured.extend(inner.iter()),
                _ => {}
            });
        }
        captured.into_iter().unique().collect()
    }

    fn captures(&self, captured: &[VarId]) -> Vec<Atom> {
        let atom = |var| {
            if let Value::Atom(atom) = self.locals[var] {
                atom
            } else {
                unreachable!("only atoms are captured")
            }
        };
        captured.iter().map(atom).collect()
    }

    /// A variable, or anything applied to arguments.
    pub(super) fn application(&mut self, expr: &'a Expr) -> Atom {
        let (mut head, mut groups) = (expr, Vec::new());
        while let Form::Apply(function, args) = &head.form {
            groups.push(args);
            head = function;
        }
        let function = match head.var() {
            Some(var) => self.value_of(var),
            None => Value::Atom(self.expr(head)),
        };
        // `(f a) b` runs `f a` before `b`. A position is not an argument of the user's.
        let (mut function, mut args) = (function, Vec::new());
        while let Some(group) = groups.pop() {
            args.extend(self.all(group));
            if !groups.is_empty()
                && !matches!(group[0].form, Form::Here)
                && args.len() >= self.arity(&function)
            {
                function = Value::Atom(self.call(function, &std::mem::take(&mut args), head.span));
            }
        }
        self.call(function, &args, head.span)
    }

    fn arity(&self, function: &Value) -> usize {
        match function {
            Value::Function(id, captured) => {
                self.builder.functions[*id].signature.params.len() - captured.len()
            }
            Value::External(var) => self.names.external(*var).map_or(0, |external| external.arity),
            Value::Atom(_) | Value::Global(_) => 0,
        }
    }

    pub(super) fn call(&mut self, function: Value, args: &[Atom], span: Span) -> Atom {
        match function {
            Value::Atom(closure) => match self.ty(closure).signature().filter(|_| !args.is_empty())
            {
                Some(signature) => {
                    self.call_curried(Prim::Apply, &[closure], &signature.params, args)
                }
                None => self.apply_boxed(closure, args),
            },
            Value::Global(global) => {
                let value = self.prim(Prim::Global(global), &[]);
                self.apply_boxed(value, args)
            }
            Value::Function(id, captured) => {
                let (params, args) = (
                    self.builder.functions[id].signature.params.clone(),
                    [&self.captures(&captured), args].concat(),
                );
                if args.is_empty() && params.len() <= MOST_BOXED_PARAMS {
                    return self.object(Object::Closure(id), &[]);
                }
                self.call_curried(Prim::Call(id), &[], &params, &args)
            }
            Value::External(var) => {
                let arity = self.arity(&function);
                if args.len() < arity {
                    let missing = vec![Type::Any; arity - args.len()];
                    return self.lambda_with(Effect::Effectful, &missing, |this, rest| {
                        let result = this.external(var, &[args, rest].concat(), span);
                        vec![this.boxed(result)]
                    });
                }
                let result = self.external(var, &args[..arity], span);
                self.apply_boxed(result, &args[arity..])
            }
        }
    }
}
