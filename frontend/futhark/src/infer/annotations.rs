//! The types that the user writes, in annotations, abbreviations and module types.

use std::mem;

use braidc_source::{Diagnostic, Span};

use super::Inference;
use crate::Result;
use crate::reveal::OpenSizes;
use crate::scope::{Distinct, Item, Space};
use crate::syntax::{self, Generic, Lift, Name, Op, TypeArgument, TypeExpr, TypeForm};
use crate::tree::{Annotation, Expr, Form};
use crate::typed::VarId;
use crate::types::{
    Abbreviation, Arrow, Generics, I64, Instance, LARGEST_TYPE, Marks, Scheme, Size, Type,
};

/// A type, and what its spelling says beyond that.
struct Written {
    ty: Type,
    marks: Marks,
    lift: Lift,
}

impl Inference<'_> {
    pub(super) fn generics(
        &mut self,
        written: &[Generic],
        names: &mut Distinct,
    ) -> Result<Generics> {
        let mut generics = Generics::default();
        for generic in written {
            match *generic {
                Generic::Size(name) => generics.sizes.push(self.bind_size(name, names)?),
                Generic::Type(name, lift) => {
                    names.add(Space::Type, name)?;
                    let param = self.store.type_name(name, lift);
                    let meaning = Abbreviation::plain(Type::named(param), lift);
                    self.scope.define((Space::Type, name.text), Item::Type(meaning.into()));
                    generics.types.push(param);
                }
            }
        }
        Ok(generics)
    }

    pub(super) fn bind_size(&mut self, name: Name, names: &mut Distinct) -> Result<VarId> {
        self.bind_name(name, I64, names)
    }

    fn bind_name(&mut self, name: Name, ty: Type, names: &mut Distinct) -> Result<VarId> {
        names.add(Space::Term, name)?;
        let var = self.store.variable(name, ty);
        self.scope.define((Space::Term, name.text), Item::Local(var));
        Ok(var)
    }

    pub(super) fn annotation(&mut self, ty: &TypeExpr) -> Result<Annotation> {
        let (span, mut open) = (ty.span, OpenSizes::default());
        let Written { ty, marks, .. } = self.written(ty, &mut open)?;
        Ok(Annotation { ty, marks, anonymous: open.all(), span })
    }

    /// The type of a value in a module type.
    pub fn specification(mut self, generics: &[Generic], ty: &TypeExpr) -> Result<Scheme> {
        let generics = self.generics(generics, &mut Distinct::default())?;
        let Annotation { ty, anonymous, span, .. } = self.annotation(ty)?;
        if !anonymous.is_empty() {
            let message = "only a function's result may have an anonymous size here";
            return Err(
                Diagnostic::new(span, message).help(["add a size parameter, such as `[n]`"])
            );
        }
        self.choose_defaults()?;
        Ok(Scheme { generics, ty })
    }

    /// A type that is known only by its name.
    pub fn abstract_type(mut self, declared: &syntax::TypeDeclaration) -> Result<Abbreviation> {
        let (generics, lift) =
            (self.generics(&declared.generics, &mut Distinct::default())?, declared.lift);
        let name = self.store.type_name(declared.name, lift);
        let ty = Type::Named(name, generics.identity().into());
        let takes_size = takes_size(&declared.generics);
        Ok(Abbreviation { generics, takes_size, ..Abbreviation::plain(ty, lift) })
    }

    /// Its `lift` is the least that the definition needs.
    pub fn abbreviation(mut self, params: &[Generic], ty: &TypeExpr) -> Result<Abbreviation> {
        let generics = self.generics(params, &mut Distinct::default())?;
        let (span, mut open) = (ty.span, OpenSizes::default());
        let Written { ty, lift, .. } = self.written(ty, &mut open)?;
        self.choose_defaults()?;
        if !open.in_params.is_empty() {
            let message = "a function's parameter cannot have an anonymous size here";
            return Err(Diagnostic::new(span, message).help(["give the type a size parameter"]));
        }
        let lift = if open.in_value.is_empty() { lift } else { lift.max(Lift::Sizes) };
        let (takes_size, hidden) = (takes_size(params), open.all());
        Ok(Abbreviation { generics, takes_size, hidden, ..Abbreviation::plain(ty, lift) })
    }

    fn written(&mut self, ty: &TypeExpr, open: &mut OpenSizes) -> Result<Written> {
        let (mark, mut lift) = (self.scope.mark(), Lift::Plain);
        let mut part = |this: &mut Self, ty: &TypeExpr| {
            let written = this.written(ty, open)?;
            lift = lift.max(written.lift);
            Ok((written.ty, written.marks))
        };
        let (ty, marks) = match &ty.form {
            TypeForm::Named(path, arguments) => {
                return self.applied(path, arguments, ty.span, open);
            }
            TypeForm::Unique(inner) => (part(self, inner)?.0, Marks::Whole(true)),
            TypeForm::Record(fields) => {
                let field = |(label, ty): &(_, _)| part(self, ty).map(|it| ((*label, it.0), it.1));
                let (fields, marks): (Vec<_>, Vec<_>) =
                    fields.iter().map(field).collect::<Result<_>>()?;
                (Type::Record(fields.into()), Marks::Fields(marks.into()))
            }
            TypeForm::Sum(cases) => {
                let (mut all, mut is_marked) = (Vec::new(), false);
                for (name, payload) in cases {
                    let (payload, marks): (_, Vec<_>) =
                        payload.iter().map(|ty| part(self, ty)).collect::<Result<_>>()?;
                    is_marked |= marks.iter().any(Marks::any);
                    all.push((*name, payload));
                }
                (Type::Sum(all.into()), Marks::Whole(is_marked))
            }
            TypeForm::Array(size, element) => {
                let size = self.size(size.as_deref(), ty.span, open)?;
                let written = self.written(element, open)?;
                if written.lift > Lift::Plain {
                    return Err(lifted_element(written.lift, element.span));
                }
                (Type::array(size, written.ty), Marks::NONE)
            }
            TypeForm::Function(name, parts) => {
                lift = Lift::Functions;
                (self.arrow(*name, parts, open)?.into(), Marks::NONE)
            }
            TypeForm::Exists(sizes, inner) => {
                let mut names = Distinct::default();
                let sizes = sizes.iter().map(|name| self.bind_size(*name, &mut names));
                let sizes = sizes.collect::<Result<Vec<_>>>()?;
                let (ty, marks) = part(self, inner)?;
                self.store.check_witnessed(&sizes, &ty)?;
                open.in_value.extend(sizes);
                lift = lift.max(Lift::Sizes);
                (ty, marks)
            }
        };
        self.scope.restore(mark);
        Ok(Written { ty, marks, lift })
    }

    fn arrow(
        &mut self,
        name: Option<Name>,
        [param, result]: &[TypeExpr; 2],
        open: &mut OpenSizes,
    ) -> Result<Arrow> {
        let mut names = Distinct::default();
        let mut later = result;
        while let (Some(_), TypeForm::Function(Some(next), parts)) = (name, &later.form) {
            names.add(Space::Term, *next)?;
            later = &parts[1];
        }
        let outer = mem::take(&mut open.in_value);
        let Written { ty: param, marks, .. } = self.written(param, open)?;
        open.in_params.append(&mut open.in_value);
        let binder =
            name.map(|name| self.bind_name(name, param.clone(), &mut names)).transpose()?;
        let Written { ty: result, marks: fresh, .. } = self.written(result, open)?;
        let hidden = mem::replace(&mut open.in_value, outer);
        Ok(Arrow { binder, consumes: marks.any(), param, hidden, fresh, result })
    }

    fn applied(
        &mut self,
        path: &[Name],
        arguments: &[TypeArgument],
        span: Span,
        open: &mut OpenSizes,
    ) -> Result<Written> {
        let Item::Type(named) = self.scope.lookup(Space::Type, path)? else {
            unreachable!("only types are in their name space")
        };
        let given = arguments.iter().map(|it| matches!(it, TypeArgument::Size(_)));
        if !given.eq(named.takes_size.iter().copied()) {
            let params = named.takes_size.iter().map(|size| if *size { " [n]" } else { " t" });
            let (name, params) = (path[path.len() - 1].text, params.collect::<String>());
            let message = format!("the type `{name}` has the wrong arguments");
            return Err(
                Diagnostic::new(span, message).help([format!("its form is `{name}{params}`")])
            );
        }
        let (mut instance, mut lift) = (Instance::default(), self.store.current_lift(&named));
        for argument in arguments {
            match argument {
                TypeArgument::Size(size) => {
                    instance.sizes.push(self.size(size.as_deref(), span, open)?)
                }
                TypeArgument::Type(ty) => {
                    let written = self.written(ty, open)?;
                    lift = lift.max(written.lift);
                    instance.types.push(written.ty);
                }
            }
        }
        self.store.check_size(&named.applied_to(&instance), span)?;
        let ty = self.store.expand(&named, &instance, open);
        Ok(Written { ty, marks: Marks::NONE, lift })
    }

    fn size(
        &mut self,
        size: Option<&syntax::Expr>,
        span: Span,
        open: &mut OpenSizes,
    ) -> Result<Size> {
        let Some(size) = size else {
            let var = self.store.anonymous_size(span);
            open.in_value.push(var);
            return Ok(Size::Var(var));
        };
        let size = self.checked(size, &I64)?;
        if consumes(&size) {
            return Err(Diagnostic::new(size.span, "a size cannot consume a variable"));
        }
        let term = size.as_size(&mut { LARGEST_TYPE }).map(|term| self.store.reveal_size(&term));
        term.ok_or_else(|| {
            Diagnostic::new(size.span, "a size cannot bind names")
                .help(["bind its value with a `let` first"])
        })
    }
}

/// Whether it gives a variable straight to a parameter that consumes it.
fn consumes(expr: &Expr) -> bool {
    let is_lost = |(arrow, argument): (&Arrow, &Expr)| {
        arrow.consumes && matches!(argument.form, Form::Local(..) | Form::Global(..))
    };
    matches!(&expr.form, Form::Node(Op::Apply(_), all) if all[0].ty.arrows().zip(&all[1..]).any(is_lost))
        || expr.parts().into_iter().any(consumes)
}

fn takes_size(generics: &[Generic]) -> Vec<bool> {
    generics.iter().map(|generic| matches!(generic, Generic::Size(_))).collect()
}

fn lifted_element(lift: Lift, span: Span) -> Diagnostic {
    let reason = match lift {
        Lift::Functions => "it may hold a function",
        _ => "it hides sizes, so the array could be irregular",
    };
    Diagnostic::new(span, "an array cannot have elements of a lifted type").label(reason)
}
