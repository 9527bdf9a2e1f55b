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

/// One of the library's variants.
struct Variant {
    name: &'static str,
    /// With the labels that each has in other languages. Those that hold a value come first, in the
    /// order of the type's parameters.
    constructors: [(&'static str, &'static [&'static str]); 2],
    param_count: usize,
}

const VARIANTS: [Variant; 2] = [
    Variant {
        name: "Option",
        constructors: [("Some", &["just", "some"]), ("None", &["nothing", "none"])],
        param_count: 1,
    },
    Variant {
        name: "Either",
        constructors: [("Left", &["left"]), ("Right", &["right"])],
        param_count: 2,
    },
];

type Cases = [(String, Vec<ValueType>)];

impl Variant {
    /// Where each constructor is among the cases, if those are this variant's.
    fn places(&self, cases: &Cases) -> Option<Vec<usize>> {
        let place = |(number, (_, labels)): (usize, &(_, &[&str]))| {
            let size = usize::from(number < self.param_count);
            cases
                .iter()
                .position(|(label, parts)| labels.contains(&&**label) && parts.len() == size)
        };
        let places = self.constructors.iter().enumerate().map(place);
        places.collect::<Option<Vec<usize>>>().filter(|places| places.len() == cases.len())
    }
}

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
            ValueType::Record(fields) => {
                let fields = fields.iter().map(|(label, field)| {
                    let (label, (ty, outside)) = (label.into(), self.translated(field, span)?);
                    Ok(((label, ty), (label, outside)))
                });
                let (types, fields) = fields.collect::<Result<_, String>>()?;
                (TypeExpr { form: TypeForm::Record(types), span }, Outside::Record(fields))
            }
            sum @ ValueType::Sum(variants) => {
                let known = VARIANTS.iter().find_map(|it| Some((it, it.places(variants)?)));
                let (variant, places) = known.ok_or_else(|| {
                    format!(
                        "passing the sum `{}` to or from MCore is not supported yet",
                        sum.name()
                    )
                })?;
                self.as_variant(variant, places, variants, span)?
            }
            ValueType::Abstract(inside) => self.translated(inside, span)?,
        })
    }

    fn as_variant(
        &self,
        variant: &Variant,
        places: Vec<usize>,
        cases: &Cases,
        span: Span,
    ) -> Translated {
        let (mut args, mut placed) = (Vec::new(), Vec::new());
        for ((name, _), place) in variant.constructors.iter().zip(places) {
            let held = cases[place].1.first().map(|ty| self.translated(ty, span)).transpose()?;
            let (ty, payload) = held.unzip();
            args.extend(ty);
            let all = self.names.constructors.iter().map(|(id, it)| (id, it.name));
            let con = self.declared_in(BASIC_TYPES, name, all)?;
            placed.push((place, (con, payload.unwrap_or(Outside::Record(vec![])))));
        }
        let cases = placed.into_iter().sorted_by_key(|(place, _)| *place).map(|(_, case)| case);
        let id = self.library_type(BASIC_TYPES, variant.name)?;
        Ok((TypeExpr::built_in(id, args, span), Outside::Variant(cases.collect())))
    }

    /// The library's own declaration, whatever hides it by now.
    fn declared_in<Id>(
        &self,
        file: &str,
        text: &str,
        mut among: impl Iterator<Item = (Id, Name)>,
    ) -> Result<Id, String> {
        let is_in_file =
            |name: &Name| self.names.file_of(name.span).location.path().ends_with(file);
        let found = among.find(|(_, name)| name.text == text && is_in_file(name));
        found.map(|(id, _)| id).ok_or_else(|| format!("`{file}` does not declare `{text}`"))
    }

    fn library_type(&self, file: &str, text: &str) -> Result<TypeId, String> {
        self.declared_in(file, text, self.names.types.iter().map(|(id, it)| (id, it.name)))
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
