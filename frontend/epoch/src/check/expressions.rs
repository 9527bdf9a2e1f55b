//! Expressions, other than the choice among overloads.

use braidc_source::{Diagnostic, Span, too_deep};
use itertools::Itertools;

use super::conversions::Offer;
use super::{Checker, Overloads, plural, suggestion};
use crate::Result;
use crate::syntax::{self, Applied, Name, Operator};
use crate::typed::{Expr, Form, Step};
use crate::types::{Kind, Ty};

/// Inferring a result adds that expression's nesting to the call's.
const DEEPEST_INFERENCE: usize = 200_000;

impl Checker<'_> {
    pub(super) fn expr(&mut self, written: &syntax::Expr) -> Result<Offer> {
        self.depth += 1;
        let offer = match self.depth {
            DEEPEST_INFERENCE.. => Err(too_deep(written.span)),
            _ => self.form(&written.form, written.span),
        };
        self.depth -= 1;
        offer
    }

    fn form(&mut self, written: &syntax::Form, span: Span) -> Result<Offer> {
        let (form, ty) = match written {
            syntax::Form::Literal(literal) => (Form::Literal(literal.clone()), literal.ty()),
            syntax::Form::Name(applied) => {
                return match self.variable_named(applied) {
                    Some(variable) => Ok(variable.into()),
                    None => Ok(Offer::Function(applied.name, self.functions_named(applied)?)),
                };
            }
            syntax::Form::Call(callee, args) => return self.call(callee, args, span),
            syntax::Form::Member(whole, name) => {
                let whole = self.value(whole)?;
                let (at, ty) = self.member(&whole, *name)?;
                (Form::Member(whole, at), ty)
            }
            syntax::Form::Index(array, index) => {
                let array = self.value(array)?;
                let &Kind::Array(element, _) = self.program.types.kind(array.ty) else {
                    let message = format!("expected an array, and found {}", self.show(array.ty));
                    return Err(Diagnostic::new(array.span, message));
                };
                (Form::Index(array, self.value_as(index, Ty::INTEGER)?), element)
            }
            syntax::Form::Not(operand) => {
                (Form::Not(self.value_as(operand, Ty::BOOLEAN)?), Ty::BOOLEAN)
            }
            syntax::Form::Chain(first, rest) => self.chain(first, rest)?,
            syntax::Form::Assign(target, value) => {
                let target = self.target(target)?;
                let value = self.value_as(value, target.ty)?;
                return Ok(self.assignment(target, value).into());
            }
            syntax::Form::Update { target, operator, operand, gives_old } => {
                let target = self.target(target)?;
                if !self.takes(*operator, target.ty) {
                    let message = format!("expected a number, and found {}", self.show(target.ty));
                    return Err(Diagnostic::new(target.span, message));
                }
                let (operand, ty) = (self.value_as(operand, target.ty)?, target.ty);
                self.note_assignment(&target);
                let step = Step { operator: *operator, operand, span };
                (Form::Update { target, step, gives_old: *gives_old }, ty)
            }
        };
        Ok(Expr::new(form, ty, span).into())
    }

    fn variable_named(&mut self, Applied { name, args }: &Applied) -> Option<Expr> {
        let local = self.scope.variables.get(&name.text).and_then(|same| same.last());
        let var = match local {
            _ if !args.is_empty() => return None,
            Some(&(var, _)) => var,
            None => {
                let &(var, initialiser) = self.globals.get(&name.text)?;
                self.mention(initialiser);
                var
            }
        };
        Some(Expr::new(Form::Variable(var), self.program.vars[var].ty, name.span))
    }

    fn functions_named(&mut self, applied: &Applied) -> Result<Overloads> {
        let (name, args) = (applied.name, self.template_args(applied)?);
        let overloads = self.overloads(name, args)?;
        if !overloads.is_empty() {
            return Ok(overloads);
        }
        let decls = self.function_decls.get(&name.text).into_iter().flatten();
        Err(match decls.into_iter().find(|it| it.template.len() != applied.args.len()) {
            Some(decl) => {
                let wanted = plural(decl.template.len(), "template argument");
                Diagnostic::new(
                    name.span,
                    format!("`{name}` takes {wanted}, and has {}", applied.args.len()),
                )
                .help(
                    applied
                        .args
                        .is_empty()
                        .then(|| format!("write them out, as in `{name}<integer>`")),
                )
            }
            None => self.unknown(name),
        })
    }

    fn unknown(&self, name: Name) -> Diagnostic {
        let locals = self.scope.declared.iter().map(|it| it.text.as_str());
        let others =
            self.globals.keys().chain(self.function_decls.keys()).chain(self.type_decls.keys());
        let known = locals.chain(others.map(|it| it.as_str()).filter(|it| !it.starts_with('_')));
        let help = if self.is_type(name) {
            Some(format!("`{name}` is a type"))
        } else if self.scope.variables.contains_key(&name.text) {
            Some(format!("the block that declares `{name}` has ended"))
        } else {
            self.slip_for_parameter(name).or_else(|| suggestion(name, known))
        };
        Diagnostic::new(name.span, format!("there is no variable or function `{name}`")).help(help)
    }

    /// For a name that another overload gives to a parameter, this one's name for it.
    fn slip_for_parameter(&self, name: Name) -> Option<String> {
        let own = &self.program.functions[self.scope.function?];
        let is_it = |param: &syntax::Param| matches!(param, syntax::Param::Named(it) if it.name.text == name.text);
        let mut overloads = self.function_decls.get(&own.name.text)?.iter();
        let at = overloads.find_map(|decl| decl.params.iter().position(is_it))?;
        let meant = self.program.vars[own.params.get(at)?.var].name;
        (!meant.is_empty()).then(|| {
            format!(
                "did you mean `{meant}`? `{name}` is a parameter of another overload of `{}`",
                own.name
            )
        })
    }

    fn member(&self, whole: &Expr, name: Name) -> Result<(usize, Ty)> {
        let members = self.program.types.members(whole.ty);
        let found = members.iter().find_position(|member| member.name == name.text);
        found.map(|(at, member)| (at, member.ty)).ok_or_else(|| {
            let help = match self.program.types.cases(whole.ty) {
                Some(_) => Some(
                    "to look inside a sum, call a function with an overload for each case".into(),
                ),
                None => suggestion(name, members.iter().map(|member| member.name.as_str())),
            };
            Diagnostic::new(name.span, format!("{} has no member `{name}`", self.show(whole.ty)))
                .help(help)
        })
    }

    fn target(&mut self, written: &syntax::Expr) -> Result<Expr> {
        let target = self.value(written)?;
        match self.program.is_place(&target) {
            true => Ok(target),
            false => Err(Diagnostic::new(
                target.span,
                "only a variable, or a part of one, can be assigned to",
            )),
        }
    }

    pub(super) fn assignment(&mut self, target: Expr, value: Expr) -> Expr {
        self.note_assignment(&target);
        let (ty, span) = (target.ty, target.span.to(value.span));
        Expr::new(Form::Assign(target, value), ty, span)
    }

    fn takes(&self, operator: Operator, ty: Ty) -> bool {
        let kind = self.program.types.kind(ty);
        match operator {
            Operator::Join => *kind == Kind::String,
            Operator::BitAnd => matches!(kind, Kind::Integer(_)),
            Operator::And => *kind == Kind::Boolean,
            Operator::Equal | Operator::Unequal => kind.is_primitive(),
            _ => kind.is_number(),
        }
    }

    fn chain(
        &mut self,
        first: &syntax::Expr,
        rest: &[(Operator, Span, syntax::Expr)],
    ) -> Result<(Form, Ty)> {
        let (mut left, mut start, mut steps) = (self.expr(first)?, None, Vec::<Step>::new());
        for (operator, span, right) in rest {
            let right = self.expr(right)?;
            let ty = self.operand_type(*operator, *span, &left, &right)?;
            start.get_or_insert(self.convert(&left, ty)?);
            steps.push(Step {
                operator: *operator,
                operand: self.convert(&right, ty)?,
                span: *span,
            });
            // It stands for the steps so far.
            let ty = if operator.compares() { Ty::BOOLEAN } else { ty };
            left = Expr::new(Form::Array(vec![]), ty, first.span.to(right.span())).into();
        }
        Ok((Form::Chain(start.expect("a chain has a step"), steps), left.values()[0].ty))
    }

    fn operand_type(
        &self,
        operator: Operator,
        span: Span,
        left: &Offer,
        right: &Offer,
    ) -> Result<Ty> {
        let best =
            |offer: &Offer, ty: Ty| offer.values().iter().filter_map(|it| self.fit(it, ty)).min();
        let types = left.values().iter().chain(right.values()).map(|it| it.ty).unique();
        let scored = types
            .filter(|&ty| self.takes(operator, ty))
            .filter_map(|ty| Some((best(left, ty)?.max(best(right, ty)?), ty)));
        match scored.min_set_by_key(|(fit, _)| *fit)[..] {
            [(_, ty)] => Ok(ty),
            [] => {
                let [a, b] = [left, right].map(|offer| self.describe(offer));
                let kinds = [left, right]
                    .map(|offer| offer.values().first().map(|it| self.program.types.kind(it.ty)));
                let help = match (operator, kinds) {
                    (Operator::And, _) => {
                        Some("`&&` is no looser than a comparison, so put each side in brackets")
                    }
                    (Operator::Add, [Some(Kind::String), _]) => Some("`;` joins strings"),
                    (Operator::Join, _) => {
                        Some("`;` joins strings, and `cast(string, ...)` makes one")
                    }
                    (_, [Some(a), Some(b)]) if a.is_number() && b.is_number() => {
                        Some("convert one side with `cast`")
                    }
                    _ => None,
                };
                Err(Diagnostic::new(span, format!("`{operator}` does not apply to {a} and {b}"))
                    .help(help))
            }
            _ => Err(self.undecided(left)),
        }
    }

    fn offers(&mut self, written: &[syntax::Expr]) -> Result<Vec<Offer>> {
        written.iter().map(|arg| self.expr(arg)).collect()
    }

    fn call(&mut self, callee: &Applied, args: &[syntax::Expr], span: Span) -> Result<Offer> {
        let name = callee.name;
        let local = self.scope.variables.get(&name.text).and_then(|same| same.last());
        if let Some(&(var, _)) = local
            && let ty = self.program.vars[var].ty
            && let Kind::Function(signature) = self.program.types.kind(ty).clone()
        {
            let applier = self.applier(ty, &signature, name);
            let function = Expr::new(Form::Variable(var), ty, name.span).into();
            let args = [vec![function], self.offers(args)?].concat();
            return self.resolve(name, &[applier], args, span);
        } else if self.is_type(name) {
            let template = self.template_args(callee)?;
            let ty = self.named_type(name, template)?;
            return self.construct(ty, name.span, args, span).map(Offer::from);
        }
        match (name.text.as_str(), args) {
            ("cast", [syntax::Expr { form: syntax::Form::Name(ty), .. }, value]) => {
                self.cast(ty, value, span).map(Offer::from)
            }
            ("cast", _) => Err(Diagnostic::new(span, "`cast` takes a type and a value")),
            ("sizeof", [measured]) => {
                let ty = match (&measured.form, self.scope.declaring) {
                    (syntax::Form::Name(it), Some((own, ty))) if it.name.text == own => ty,
                    (syntax::Form::Name(ty), _) if self.is_type(ty.name) => {
                        self.applied_type(ty)?
                    }
                    _ => self.value(measured)?.ty,
                };
                Ok(Expr::new(Form::SizeOf(ty), Ty::INTEGER, span).into())
            }
            ("marshalstructure", [_, _]) => {
                self.offers(args)?;
                Ok(Expr::new(Form::Unsupported(name), Ty::VOID, span).into())
            }
            _ => {
                let (overloads, args) = (self.functions_named(callee)?, self.offers(args)?);
                self.resolve(name, &overloads, args, span)
            }
        }
    }

    fn applied_type(&mut self, applied: &Applied) -> Result<Ty> {
        let args = self.template_args(applied)?;
        self.named_type(applied.name, args)
    }

    fn cast(&mut self, ty: &Applied, value: &syntax::Expr, span: Span) -> Result<Expr> {
        let (ty, offer) = (self.applied_type(ty)?, self.expr(value)?);
        let value = match offer.values().iter().find(|value| value.ty == ty) {
            Some(value) => value.clone(),
            None => self.only(offer)?,
        };
        if value.ty == ty || self.can_cast(value.ty, ty) {
            return Ok(Expr::new(Form::Cast(value), ty, span));
        }
        Err(Diagnostic::new(
            span,
            format!("there is no cast from {} to {}", self.show(value.ty), self.show(ty)),
        ))
    }

    /// For `Type(args)` and for `Type name = args`.
    pub(super) fn construct(
        &mut self,
        ty: Ty,
        named_at: Span,
        args: &[syntax::Expr],
        span: Span,
    ) -> Result<Expr> {
        let name = Name { text: self.program.types.name(ty).into(), span: named_at };
        let (args, mut constructors) = (self.offers(args)?, self.constructors(ty, name)?.to_vec());
        let fits = |offer: &Offer| offer.values().iter().any(|value| self.fit(value, ty).is_some());
        let kind = self.program.types.kind(ty);
        match (&args[..], kind) {
            ([only], _)
                if fits(only) || constructors.is_empty() && !matches!(kind, Kind::Array(..)) =>
            {
                // It is a copy, and no longer the variable or the literal.
                return Ok(Expr::new(Form::Cast(self.convert(only, ty)?), ty, span));
            }
            (_, &Kind::Array(element, length)) if [1, length].contains(&(args.len() as i64)) => {
                let elements = args.iter().map(|arg| self.convert(arg, element)).try_collect()?;
                return Ok(Expr::new(Form::Array(elements), ty, span));
            }
            _ if constructors.is_empty() => {
                let wanted = plural(
                    if let Kind::Array(_, length) = kind { *length as usize } else { 1 },
                    "value",
                );
                return Err(Diagnostic::new(
                    span,
                    format!("{} takes {wanted}, and has {}", self.show(ty), args.len()),
                ));
            }
            _ => {}
        }
        // A constructor hides the memberwise one if it has the same parameters, except from itself.
        if let Some((&last, others)) = constructors.split_last() {
            let twin = others.iter().position(|&it| self.parameters(it) == self.parameters(last));
            let hidden = twin
                .map(|at| if Some(others[at]) == self.scope.function { at } else { others.len() });
            hidden.map(|at| constructors.remove(at));
        }
        let made = self.resolve(name, &constructors, args, span)?;
        self.convert(&made, ty)
    }
}
