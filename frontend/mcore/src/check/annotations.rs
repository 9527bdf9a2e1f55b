//! From types as they are written, and the declared types of constructors and externals.

use braidc_source::{Diagnostic, nearest_name};
use ustr::Ustr;

use super::{Checked, Checker, ConstructorType};
use crate::syntax::{ConId, TypeExpr, TypeForm, TypeId, VarId};
use crate::types::{Node, Ty, sorted};

/// What `Unknown` means.
#[derive(Clone, Copy)]
enum Holes {
    Inferred,
    Opaque,
}

impl Checker<'_> {
    pub(super) fn annotation(&mut self, ty: &TypeExpr) -> Checked<Ty> {
        self.written(ty, &[], Holes::Inferred)
    }

    pub(super) fn variable(&mut self, var: VarId) -> Checked<Ty> {
        if let Some(ty) = self.typing.vars[var] {
            return Ok(ty);
        }
        let external =
            self.names.external(var).expect("other variables are typed where they are bound");
        let level = std::mem::take(&mut self.level);
        let ty = self.annotation(&external.ty)?;
        (self.level, self.typing.vars[var]) = (level, Some(ty));
        for part in external.guest.iter().flat_map(|it| it.params.iter().chain([&it.result])) {
            self.mention(part)?;
        }
        Ok(ty)
    }

    /// The payload and the result, freshly instantiated.
    pub(super) fn constructor(&mut self, id: ConId) -> Checked<(Ty, Ty)> {
        if !self.typing.constructors.contains_key(&id) {
            let declared = self.constructor_type(id)?;
            self.typing.constructors.insert(id, declared);
        }
        let ty = self.typing.types.instantiate(self.typing.constructors[&id].scheme, self.level);
        Ok(self.as_function(ty).expect("`constructor_type` has checked that"))
    }

    pub(super) fn constructor_type(&mut self, id: ConId) -> Checked<ConstructorType> {
        let declared = &self.names.constructors[id];
        let scheme = self.written(&declared.ty, &[], Holes::Opaque)?;
        let types = &self.typing.types;
        if let Node::Arrow(payload, result) = *types.node(types.without_quantifiers(scheme))
            && let Node::Named(family) = *types.spine(result).0
            && (family.as_u32() as usize >= TypeId::BUILT_IN.len()
                || self.names.is_in_prelude(declared.name.span))
        {
            return Ok(ConstructorType { scheme, payload, result, family });
        }
        let help =
            format!("declare `type T`, and then `con {} : Payload -> T`", declared.name.text);
        Err(Diagnostic::new(
            declared.ty.span,
            "a constructor's type must be a function to a variant type",
        )
        .help([help]))
    }

    fn written(&mut self, ty: &TypeExpr, args: &[Ty], holes: Holes) -> Checked<Ty> {
        let head = match &ty.form {
            TypeForm::Hole if matches!(holes, Holes::Opaque) => self.named(TypeId::UNKNOWN),
            TypeForm::Hole => self.fresh(),
            TypeForm::Var(name) => match self.type_vars.iter().rfind(|(bound, _)| bound == name) {
                Some((_, param)) => *param,
                None => {
                    let diagnostic = Diagnostic::new(
                        ty.span,
                        format!("the type variable `{name}` is not bound"),
                    );
                    return Err(
                        diagnostic.help([format!("start the annotation with `all {name}.`")])
                    );
                }
            },
            TypeForm::Named(name, id) => return self.type_named(ty, *name, *id, args, holes),
            TypeForm::Apply(head, own) => {
                let own = own
                    .iter()
                    .map(|arg| self.written(arg, &[], holes))
                    .collect::<Checked<Vec<Ty>>>()?;
                return self.written(head, &[own.as_slice(), args].concat(), holes);
            }
            TypeForm::Use(_, body) => return self.written(body, args, holes),
            TypeForm::Arrow(sides) => {
                let arrow = Node::Arrow(
                    self.written(&sides[0], &[], holes)?,
                    self.written(&sides[1], &[], holes)?,
                );
                self.add(arrow)
            }
            TypeForm::Record(fields) => {
                let field =
                    |(label, ty): &(Ustr, TypeExpr)| Ok((*label, self.written(ty, &[], holes)?));
                let fields = fields.iter().map(field).collect::<Checked<Vec<_>>>()?;
                self.add(Node::Record(sorted(fields.into_iter())))
            }
            TypeForm::All(name, body) => {
                let param = self.add(Node::Param(*name, self.level));
                self.type_vars.push((*name, param));
                let body = self.written(body, &[], holes)?;
                self.type_vars.pop();
                self.add(Node::All(param, body))
            }
        };
        Ok(self.applied(head, args))
    }

    fn applied(&mut self, head: Ty, args: &[Ty]) -> Ty {
        args.iter().fold(head, |head, &arg| self.add(Node::Apply(head, arg)))
    }

    fn type_named(
        &mut self,
        ty: &TypeExpr,
        name: Ustr,
        id: Option<TypeId>,
        args: &[Ty],
        holes: Holes,
    ) -> Checked<Ty> {
        let id = id.or_else(|| self.names.stray_types.get(&ty.span).copied());
        let id = id.ok_or_else(|| {
            let known = self.names.types.values().map(|decl| decl.name.text.as_str());
            let help = match nearest_name(&name, known) {
                Some(same) if same == name => Some(
                    "it may belong to a language: write `use TheLanguage in` before it".to_owned(),
                ),
                near => near.map(|near| format!("did you mean `{near}`?")),
            };
            Diagnostic::new(ty.span, format!("the type `{name}` is not defined")).help(help)
        })?;
        let decl = &self.names.types[id];
        let Some(alias) = &decl.alias else {
            let head = self.named(id);
            return Ok(self.applied(head, args));
        };
        if args.len() < decl.params.len() {
            let message = format!(
                "the alias `{name}` takes {} arguments, but is given {}",
                decl.params.len(),
                args.len()
            );
            return Err(Diagnostic::new(ty.span, message).cause(decl.name.span, "declared here"));
        } else if self.expanding.contains(&id) {
            return Err(Diagnostic::new(
                decl.name.span,
                format!("the alias `{name}` contains itself"),
            )
            .help(["make it a `syn`"]));
        }
        let outer = self.type_vars.len();
        self.expanding.push(id);
        self.type_vars.extend(decl.params.iter().copied().zip(args.iter().copied()));
        let expanded = self.written(alias, &args[decl.params.len()..], holes);
        self.type_vars.truncate(outer);
        self.expanding.pop();
        expanded
    }
}
