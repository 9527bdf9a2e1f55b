//! From written types to [`Ty`].

use braidc_source::{Diagnostic, Span};
use indexmap::IndexSet;
use itertools::Itertools;

use super::{Checker, Template, all_different, declared_twice, plural, suggestion};
use crate::Result;
use crate::layout::{Fault, Layouts};
use crate::syntax::{Applied, Module, Name, Type, TypeBody, TypeForm};
use crate::types::{Kind, Member, Signature, Ty};

const LONGEST_ARRAY: i64 = i32::MAX as i64;

/// The types that are the same if their parts are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Nameless {
    Array(Ty, i64),
    Function(Signature),
    /// The result of a call whose overloads give different types.
    Sum(Vec<Ty>),
}

impl<'a> Checker<'a> {
    pub(super) fn declare_types(&mut self, module: &'a Module) {
        for (name, ty) in self.program.types.built_in() {
            self.named_types.insert((name.into(), vec![]), Some(ty));
            self.type_names.insert(ty, (name.into(), vec![]));
        }
        for decl in &module.types {
            if let Some(first) = self.type_decls.insert(decl.name.text, decl) {
                self.errors.push(declared_twice(decl.name, first.name.span));
            } else if self.named_types.contains_key(&(decl.name.text, vec![])) {
                let message = format!("`{}` is a built-in type", decl.name);
                self.errors.push(Diagnostic::new(decl.name.span, message));
            }
        }
        for decl in module.types.iter().filter(|decl| decl.template.is_empty()) {
            if self.should_go_on() {
                self.attempt(|this| this.named_type(decl.name, vec![]));
            }
        }
    }

    pub(super) fn lay_out(&mut self) {
        let fault = |(ty, fault): (Ty, Fault)| {
            let (span, name) = (self.type_spans[&ty], self.show(ty));
            match fault {
                Fault::HoldsItself => Diagnostic::new(span, format!("{name} holds itself"))
                    .help(["go through a sum with a case that ends it, such as `nothing`"]),
                Fault::TooLarge => Diagnostic::new(span, format!("{name} is too large for memory")),
            }
        };
        match Layouts::of(&self.program.types).map_err(fault) {
            Ok(layouts) => self.program.layouts = layouts,
            Err(error) => self.errors.push(error),
        }
    }

    pub(super) fn ty(&mut self, written: &Type) -> Result<Ty> {
        self.ty_in(written, &self.scope.template.clone())
    }

    pub(super) fn ty_in(&mut self, written: &Type, template: &Template) -> Result<Ty> {
        let ty = self.unread(written, template)?;
        self.read_declarations().map(|()| ty)
    }

    pub(super) fn template_args(&mut self, applied: &Applied) -> Result<Vec<Ty>> {
        applied.args.iter().map(|arg| self.ty(arg)).collect()
    }

    pub(super) fn is_type(&self, name: Name) -> bool {
        self.scope.template.iter().any(|(own, _)| *own == name.text)
            || self.type_decls.contains_key(&name.text) && !self.is_in_prelude(name.span)
            || self.program.types.built_in().any(|(own, _)| name.text == own)
    }

    pub(super) fn named_type(&mut self, name: Name, args: Vec<Ty>) -> Result<Ty> {
        let ty = self.instance(name, args, &self.scope.template.clone())?;
        self.read_declarations().map(|()| ty)
    }

    pub(super) fn nameless(&mut self, nameless: Nameless, span: Span) -> Ty {
        let types = &mut self.program.types;
        let ty = *self.nameless_types.entry(nameless).or_insert_with_key(|key| match key.clone() {
            Nameless::Array(element, length) => {
                let inner = types.name(element);
                let stem = inner.find('[').filter(|_| inner.ends_with(']'));
                let (stem, lengths) = inner.split_at(stem.unwrap_or(inner.len()));
                types.add(format!("{stem}[{length}]{lengths}"), Kind::Array(element, length))
            }
            Nameless::Sum(cases) => {
                types.add(types.names(cases.clone(), " | "), Kind::Sum(cases.into_iter().collect()))
            }
            Nameless::Function(signature) => {
                let params = signature
                    .params
                    .iter()
                    .map(|&(ty, is_ref)| types.param_name(ty, is_ref))
                    .join(", ");
                let result = (signature.result != Ty::VOID)
                    .then(|| format!(" -> {}", types.name(signature.result)));
                types.add(
                    format!("({params}{})", result.unwrap_or_default()),
                    Kind::Function(signature),
                )
            }
        });
        self.type_spans.entry(ty).or_insert(span);
        ty
    }

    /// The structures and sums that it mentions may still be [`Kind::Pending`].
    fn unread(&mut self, written: &Type, template: &Template) -> Result<Ty> {
        let nameless = match &written.form {
            TypeForm::Named(Applied { name, args }) => {
                let args = args.iter().map(|arg| self.unread(arg, template)).try_collect()?;
                return self.instance(*name, args, template);
            }
            TypeForm::Array(element, length @ 1..=LONGEST_ARRAY) => {
                Nameless::Array(self.unread(element, template)?, *length)
            }
            TypeForm::Array(..) => {
                let message = format!("an array has from 1 to {LONGEST_ARRAY} elements");
                return Err(Diagnostic::new(written.span, message));
            }
            TypeForm::Function(params, result) => {
                let param = |(ty, is_ref): &(Type, bool)| Ok((self.unread(ty, template)?, *is_ref));
                let params = params.iter().map(param).collect::<Result<_>>()?;
                let result =
                    result.as_ref().map_or(Ok(Ty::VOID), |ty| self.unread(ty, template))?;
                Nameless::Function(Signature { params, result })
            }
        };
        Ok(self.nameless(nameless, written.span))
    }

    fn instance(&mut self, name: Name, args: Vec<Ty>, outer: &Template) -> Result<Ty> {
        if let Some((_, ty)) = outer.iter().find(|(own, _)| *own == name.text && args.is_empty()) {
            return Ok(*ty);
        }
        let key = (name.text, args);
        if let Some(known) = self.named_types.get(&key) {
            return known.ok_or_else(|| {
                Diagnostic::new(name.span, format!("`{name}` is an alias of itself"))
            });
        }
        let Some(&decl) = self.type_decls.get(&name.text) else {
            let built_in = self.program.types.built_in().map(|(name, _)| name);
            let known = self.type_decls.keys().map(|name| name.as_str()).chain(built_in);
            return Err(Diagnostic::new(name.span, format!("there is no type `{name}`"))
                .help(suggestion(name, known)));
        };
        if decl.template.len() != key.1.len() {
            let wanted = plural(decl.template.len(), "template argument");
            return Err(Diagnostic::new(
                name.span,
                format!("`{name}` takes {wanted}, and has {}", key.1.len()),
            ));
        }
        let template = self.instantiate(name, &decl.template, &key.1)?;
        let ty = if let TypeBody::Alias(target) = &decl.body {
            self.named_types.insert(key.clone(), None);
            self.unread(target, &template).inspect_err(|_| _ = self.named_types.remove(&key))?
        } else {
            let args = self.program.types.names(key.1.clone(), ", ");
            let title = if args.is_empty() { name.to_string() } else { format!("{name}<{args}>") };
            let ty = self.program.types.add(title, Kind::Pending);
            self.type_names.insert(ty, key.clone());
            self.type_spans.insert(ty, decl.name.span);
            self.unread_types.insert(ty, (decl, template));
            ty
        };
        self.named_types.insert(key, Some(ty));
        Ok(ty)
    }

    fn read_declarations(&mut self) -> Result<()> {
        while let Some((&ty, _)) = self.unread_types.last() {
            self.read_declaration(ty)?;
        }
        Ok(())
    }

    fn read_declaration(&mut self, ty: Ty) -> Result<()> {
        let Some((decl, template)) = self.unread_types.swap_remove(&ty) else { return Ok(()) };
        let kind = match &decl.body {
            TypeBody::Sum(cases) => self.sum(cases, &template),
            TypeBody::Alias(_) => unreachable!("an alias is no type of its own"),
            TypeBody::Structure(fields) => {
                all_different(fields.iter().map(|it| it.name)).and_then(|()| {
                    let members = fields.iter().map(|field| {
                        Ok(Member {
                            name: field.name.text,
                            ty: self.unread(&field.ty, &template)?,
                            is_ref: field.is_ref,
                        })
                    });
                    members.collect::<Result<_>>().map(Kind::Structure)
                })
            }
        };
        self.program.types.0[ty].kind = kind.clone().unwrap_or(Kind::Structure(vec![]));
        kind.map(drop)
    }

    /// A case that is a sum stands for its own cases.
    fn sum(&mut self, written: &[Type], template: &Template) -> Result<Kind> {
        let mut cases = IndexSet::new();
        for case in written {
            let ty = self.unread(case, template)?;
            self.read_declaration(ty)?;
            match self.program.types.kind(ty) {
                Kind::Pending => {
                    return Err(Diagnostic::new(
                        case.span,
                        format!("{} is a case of itself", self.show(ty)),
                    ));
                }
                kind if kind.is_primitive() && written.len() == 1 => return Ok(kind.clone()),
                _ => cases.extend(self.program.types.leaves(ty)),
            }
        }
        Ok(Kind::Sum(cases))
    }
}
