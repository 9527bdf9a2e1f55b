//! The definitions that are included from another language.
//!
//! One is seen only by the files that include it, so it never changes the meaning of a library. It
//! does not hide another file's definition, nor is it hidden by one: using such a name is an error.

use std::rc::Rc;

use braidc_ir::interface::{Primitive, ValueType};
use braidc_source::Span;
use braidc_source::guests::{Offer, Signature, name_clash};
use itertools::Itertools;

use super::Resolver;
use super::scope::Moment;
use crate::includes::{BASIC_TYPES, MEASURE};
use crate::outside::Outside;
use crate::program::{External, Guest, Role};
use crate::syntax::{Name, TypeExpr, TypeForm, TypeId, VarId};

/// The library's variants, with the labels that each constructor has in other languages. The
/// constructors that hold a value come in the order of the type's parameters.
const VARIANTS: [(&str, [(&str, &[&str]); 2]); 2] = [
    ("Option", [("Some", &["just", "some"]), ("None", &["nothing", "none"])]),
    ("Either", [("Left", &["left"]), ("Right", &["right"])]),
];

type Translated = Result<(TypeExpr, Outside), String>;

impl Resolver {
    pub(super) fn offered(&mut self, offer: Rc<Offer>) {
        let name = Name { text: (*offer.name).into(), span: offer.span };
        let external = offer.signature.clone().and_then(|it| self.as_external(&offer, &it));
        let role = match external {
            Ok(external) => Role::External(external.into()),
            Err(obstacle) => Role::Refused(offer, obstacle),
        };
        self.bind(name, role);
        self.offered_names.insert(name.text);
    }

    fn as_external(&self, offer: &Rc<Offer>, signature: &Signature) -> Result<External, String> {
        let (span, params) = (offer.span, signature.params.iter());
        let (types, params): (Vec<_>, Vec<_>) =
            params.map(|ty| self.translated(ty, span)).collect::<Result<_, _>>()?;
        let (mut ty, result) = self.translated(&signature.result, span)?;
        if signature.is_measure {
            ty = TypeExpr::built_in(self.library_type(MEASURE, "Measure")?, vec![ty], span);
        }
        let arrow = |rest, param| TypeExpr { form: TypeForm::Arrow([param, rest].into()), span };
        let (ty, arity) = (types.into_iter().rfold(ty, arrow), params.len());
        let guest =
            Guest { offer: offer.clone(), params, result, is_measure: signature.is_measure };
        Ok(External { ty, has_effect: false, is_pure: false, arity, guest: Some(guest) })
    }

    fn translated(&self, ty: &ValueType, span: Span) -> Translated {
        let named = |id, args| TypeExpr::built_in(id, args, span);
        Ok(match ty {
            ValueType::Scalar(Primitive::Bool) => (named(TypeId::BOOL, vec![]), Outside::Bool),
            ValueType::Scalar(it) if it.is_float() => {
                (named(TypeId::FLOAT, vec![]), Outside::Float)
            }
            ValueType::Scalar(it) => (named(TypeId::INT, vec![]), Outside::Int(*it)),
            ValueType::Array(row) => {
                let (row, outside) = self.translated(row, span)?;
                (named(TypeId::SEQ, vec![row]), Outside::Seq(outside.into()))
            }
            ValueType::Record { fields, .. } => {
                let fields = fields.iter().map(|(label, field)| {
                    let (label, (ty, outside)) = (label.into(), self.translated(field, span)?);
                    Ok(((label, ty), (label, outside)))
                });
                let (types, fields) = fields.collect::<Result<_, String>>()?;
                (TypeExpr { form: TypeForm::Record(types), span }, Outside::Record(fields))
            }
            ValueType::Sum { name, variants } => {
                let known = VARIANTS.iter().find_map(|it| self.as_variant(it, variants, span));
                known.ok_or_else(|| {
                    format!("passing the sum `{name}` to or from MCore is not supported yet")
                })??
            }
            ValueType::Abstract(inside) => self.translated(inside, span)?,
        })
    }

    fn as_variant(
        &self,
        (family, constructors): &(&str, [(&str, &[&str]); 2]),
        variants: &[(String, Vec<ValueType>)],
        span: Span,
    ) -> Option<Translated> {
        let (mut args, mut cases) = (Vec::new(), Vec::new());
        for (name, labels) in constructors.iter().filter(|_| variants.len() == 2) {
            let place = variants.iter().position(|(label, _)| labels.contains(&label.as_str()))?;
            let payload = match (&variants[place].1[..], *name) {
                ([], "None") => Outside::Record(vec![]),
                ([held], "Some" | "Left" | "Right") => match self.translated(held, span) {
                    Ok((ty, outside)) => (args.push(ty), outside).1,
                    faulty => return Some(faulty),
                },
                _ => return None,
            };
            let mut all = self.names.constructors.iter();
            let (con, _) = all.find(|(_, it)| self.is_declared_in(BASIC_TYPES, it.name, name))?;
            cases.push((place, (con, payload)));
        }
        let cases = cases.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, case)| case);
        let (id, cases) = (self.library_type(BASIC_TYPES, family).ok()?, cases.collect_vec());
        (!cases.is_empty())
            .then(|| Ok((TypeExpr::built_in(id, args, span), Outside::Variant(cases))))
    }

    fn is_declared_in(&self, file: &str, name: Name, text: &str) -> bool {
        name.text == text && self.names.file_of(name.span).location.path().ends_with(file)
    }

    fn library_type(&self, file: &str, text: &str) -> Result<TypeId, String> {
        let found =
            self.names.types.iter().find(|(_, it)| self.is_declared_in(file, it.name, text));
        found.map(|(id, _)| id).ok_or_else(|| format!("`{file}` does not declare `{text}`"))
    }

    /// What a name that some guest defines stands for at its use.
    pub(super) fn among_guests(&mut self, name: Name) -> Option<(Moment, VarId)> {
        let (names, user) = (&self.names, self.names.file_of(name.span));
        let place = |var: VarId| names.vars[var].name.span;
        let is_offered = |var| names.file_of(place(var)).is_guest();
        let is_seen =
            |var| !is_offered(var) || user.guests.iter().any(|it| it.contains(place(var)));
        let seen = self.scope.values.all(name.text).filter(|(_, var)| is_seen(*var)).collect_vec();
        let &(moment, latest) = seen.last()?;
        let rival = seen.iter().map(|(_, var)| *var).rfind(|&other| {
            other != latest
                && (is_offered(other) || is_offered(latest))
                && !names.is_in_prelude(place(other))
        });
        if let Some(rival) = rival.filter(|_| !user.span.contains(place(latest))) {
            self.errors.push(name_clash(&name.text, name.span, [rival, latest].map(place)));
        }
        Some((moment, latest))
    }
}
