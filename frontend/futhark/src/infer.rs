//! Resolves the names in one declaration and infers its types, without regard to sizes.
//!
//! This is Hindley-Milner inference. Only top-level definitions are generalised, and a variable may
//! be confined to some primitive types, or to records or sums with certain parts.

mod annotations;
mod expressions;
mod operations;
mod patterns;
mod unify;

use braidc_source::{Diagnostic, Span};
use cranelift_entity::EntityRef;
use ustr::ustr;

use crate::Result;
use crate::scope::{Distinct, Item, Scope, Space};
use crate::store::{Constraint, Store, ValueId};
use crate::syntax::{self, Lift, Name};
use crate::tree::{Expr, Function, curried};
use crate::types::{Generics, Marks, Type, TypeName, TypeVar};

pub struct Inference<'a> {
    store: &'a mut Store,
    scope: Scope,
    /// The type variables before this one belong to other declarations.
    first_var: usize,
    /// The definition being checked, and whether it has used itself.
    own: Option<(ValueId, bool)>,
}

impl<'a> Inference<'a> {
    pub fn new(store: &'a mut Store, scope: &Scope) -> Inference<'a> {
        Inference { first_var: store.type_vars.len(), store, scope: scope.child(), own: None }
    }

    /// The definition of `value`, and whether it is recursive.
    pub fn definition(mut self, value: ValueId, it: &syntax::Function) -> Result<(Function, bool)> {
        let name = self.store.values[value].name;
        if !it.params.is_empty() {
            self.scope.define((Space::Term, name.text), Item::Value(value));
        }
        let mut function = self.function(Some(name), it, name.span, Some(value))?;
        let ty = function.ty();
        self.store.check_size(&ty, name.span)?;
        self.generalise(&ty, &mut function.generics.types);
        self.choose_defaults()?;
        self.check_sizes(&function.body)?;
        Ok((function, self.own.is_some_and(|own| own.1)))
    }

    fn function(
        &mut self,
        name: Option<Name>,
        function: &syntax::Function,
        span: Span,
        value: Option<ValueId>,
    ) -> Result<Function> {
        let (mark, mut names) = (self.scope.mark(), Distinct::default());
        let generics = self.generics(&function.generics, &mut names)?;
        let mut params = Vec::new();
        for param in &function.params {
            let ty = self.free(Lift::Functions, param.span);
            params.push(self.bind(param, &ty, &mut names)?);
        }
        let declared = function.result.as_ref().map(|ty| self.annotation(ty)).transpose()?;
        let result = match &declared {
            Some(declared) => declared.ty.clone(),
            None => self.free(Lift::Functions, span),
        };
        if let Some(value) = value {
            let ty = curried(&params, Vec::new(), Marks::NONE, result.clone());
            self.store.values[value].scheme = ty.into();
            self.own = Some((value, false));
        }
        let body = self.expr(&function.body)?;
        self.expect(&result, &body).map_err(|error| match &declared {
            Some(declared) => error.cause(declared.span, "the result's type is declared here"),
            None => error,
        })?;
        self.scope.restore(mark);
        let (name, hidden) = (name.map(|name| name.text), Vec::new());
        Ok(Function { name, span, generics, params, declared, hidden, result, body })
    }

    fn free(&mut self, lift: Lift, span: Span) -> Type {
        self.store.type_var(Constraint::Free, lift, span)
    }

    /// A variable for each type parameter.
    fn type_arguments(&mut self, generics: &Generics, span: Span) -> Vec<Type> {
        generics.types.iter().map(|name| self.free(self.store.names[*name].lift, span)).collect()
    }

    fn generalise(&mut self, ty: &Type, params: &mut Vec<TypeName>) {
        match self.store.outermost(ty) {
            Type::Var(var) if matches!(self.store.type_vars[var].constraint, Constraint::Free) => {
                let (text, span) =
                    (ustr(&format!("t{}", params.len())), self.store.type_vars[var].span);
                let name = Name { text, span };
                let param = self.store.type_name(name, self.store.type_vars[var].lift);
                self.store.type_vars[var].constraint = Constraint::Solved(Type::named(param));
                params.push(param);
            }
            ty => ty.parts().into_iter().for_each(|part| self.generalise(part, params)),
        }
    }

    /// Solves every variable that is left.
    fn choose_defaults(&mut self) -> Result<()> {
        for var in (self.first_var..self.store.type_vars.len()).map(TypeVar::new) {
            let unsolved = &self.store.type_vars[var];
            let default = match unsolved.constraint {
                Constraint::Solved(_) => continue,
                Constraint::Free => Type::Record([].into()),
                Constraint::OneOf(set) => Type::Primitive(set.default()),
                Constraint::Fields(_) | Constraint::Constructors(_) => {
                    let known = self.store.show_plain(&Type::Var(var));
                    return Err(Diagnostic::new(unsolved.span, "the type here is ambiguous")
                        .label(format!("all that is known is `{known}`"))
                        .help(["add a type annotation"]));
                }
            };
            self.store.type_vars[var].constraint = Constraint::Solved(default);
        }
        Ok(())
    }

    /// Later passes walk these types without counting.
    fn check_sizes(&self, expr: &Expr) -> Result<()> {
        expr.parts().into_iter().try_for_each(|part| self.check_sizes(part))?;
        self.store.check_size(&expr.ty, expr.span)
    }
}
