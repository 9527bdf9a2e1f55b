//! How an expression gets the type that its context wants.

use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use super::{Checker, Overloads};
use crate::Result;
use crate::syntax::{self, Literal, Name};
use crate::typed::{Expr, Form, FunctionId};
use crate::types::{Kind, Signature, Ty};

/// What an expression can be, until its context chooses.
#[derive(Clone)]
pub(super) enum Offer {
    /// There are several if overloads differ in their results alone.
    Values(Vec<Expr>),
    Function(Name, Overloads),
}

/// How well a value suits a type, from the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Fit {
    Exact,
    /// A literal, as another type of its own sort.
    Adapted,
    /// A whole number as a `real`.
    AsReal,
    /// A sum, as one with fewer cases.
    Narrowed,
    /// A sum, as itself.
    Whole,
    Widened,
    AdaptedAndWidened,
}

impl From<Expr> for Offer {
    fn from(value: Expr) -> Offer {
        Offer::Values(vec![value])
    }
}

impl Offer {
    pub fn span(&self) -> Span {
        match self {
            Offer::Values(values) => values[0].span,
            Offer::Function(name, _) => name.span,
        }
    }

    pub fn values(&self) -> &[Expr] {
        if let Offer::Values(values) = self { values } else { &[] }
    }
}

impl Checker<'_> {
    pub(super) fn value(&mut self, written: &syntax::Expr) -> Result<Expr> {
        let offer = self.expr(written)?;
        self.only(offer)
    }

    pub(super) fn value_as(&mut self, written: &syntax::Expr, ty: Ty) -> Result<Expr> {
        let offer = self.expr(written)?;
        self.convert(&offer, ty)
    }

    pub(super) fn only(&self, offer: Offer) -> Result<Expr> {
        match &offer {
            Offer::Values(values) if values.len() == 1 => Ok(values[0].clone()),
            Offer::Values(_) => Err(self.undecided(&offer)),
            Offer::Function(name, _) => Err(Diagnostic::new(
                name.span,
                format!("`{name}` is a function, and nothing calls it"),
            )),
        }
    }

    pub(super) fn undecided(&self, offer: &Offer) -> Diagnostic {
        Diagnostic::new(offer.span(), format!("this call could give {}", self.describe(offer)))
            .help(["put it in a variable of the type that you want"])
    }

    pub(super) fn describe(&self, offer: &Offer) -> String {
        match offer {
            Offer::Values(values) => values.iter().map(|it| self.show(it.ty)).join(" or "),
            Offer::Function(name, _) => format!("the function `{name}`"),
        }
    }

    /// The case of the sum that takes the literal.
    pub(super) fn case_for(&self, literal: &Literal, sum: Ty) -> Option<Ty> {
        let fits = |&case: &Ty| Some((self.literal_fit(literal, case)?, case));
        let best = self.program.types.cases(sum)?.iter().filter_map(fits).min_by_key(|it| it.0);
        best.map(|(_, case)| case)
    }

    pub(super) fn literal_fit(&self, literal: &Literal, ty: Ty) -> Option<Fit> {
        Some(match (literal, literal.fitted(self.program.types.kind(ty))?) {
            _ if literal.ty() == ty => Fit::Exact,
            (Literal::Integer(_), Literal::Real(_)) => Fit::AsReal,
            _ => Fit::Adapted,
        })
    }

    pub(super) fn fit(&self, value: &Expr, ty: Ty) -> Option<Fit> {
        let types = &self.program.types;
        let Some(cases) = types.cases(ty) else {
            return if value.ty == ty {
                Some(Fit::Exact)
            } else {
                self.literal_fit(value.literal()?, ty)
            };
        };
        if value.ty == ty {
            Some(Fit::Whole)
        } else if types.leaves(value.ty).iter().all(|leaf| cases.contains(leaf)) {
            Some(Fit::Widened)
        } else {
            self.case_for(value.literal()?, ty).map(|_| Fit::AdaptedAndWidened)
        }
    }

    /// Whether one of the overloads may be called as a function of the type.
    pub(super) fn function_fits(&self, overloads: &[FunctionId], ty: Ty) -> bool {
        let types = &self.program.types;
        let Kind::Function(Signature { params, .. }) = types.kind(ty) else { return false };
        overloads.iter().map(|&id| &self.program.functions[id].params).any(|own| {
            own.len() == params.len()
                && own.iter().zip(params).all(|(own, &(given, _))| {
                    let taken = types.leaves(own.ty);
                    types.leaves(given).iter().any(|leaf| taken.contains(leaf))
                })
        })
    }

    pub(super) fn convert(&mut self, offer: &Offer, ty: Ty) -> Result<Expr> {
        if let Offer::Function(name, overloads) = offer
            && self.function_fits(overloads, ty)
        {
            let wrapper = self.wrapper(*name, overloads, ty)?;
            self.mention(wrapper);
            let (place, _) =
                self.program.function_values.entry(ty).or_default().insert_full(wrapper);
            return Ok(Expr::new(Form::Function(place), ty, name.span));
        }
        let fitting = offer.values().iter().filter_map(|value| Some((self.fit(value, ty)?, value)));
        match fitting.min_set_by_key(|(fit, _)| *fit)[..] {
            [] => Err(self.mismatch(offer, ty)),
            [(fit, value)] => Ok(self.converted(value.clone(), fit, ty)),
            _ => Err(self.undecided(offer)),
        }
    }

    fn converted(&self, value: Expr, fit: Fit, ty: Ty) -> Expr {
        let span = value.span;
        match (fit, value.literal().and_then(|literal| self.case_for(literal, ty))) {
            (Fit::Widened, _) => Expr::new(Form::Widen(value), ty, span),
            (_, Some(case)) => Expr::new(Form::Widen(Expr { ty: case, ..value }), ty, span),
            _ => Expr { ty, ..value },
        }
    }

    fn mismatch(&self, offer: &Offer, ty: Ty) -> Diagnostic {
        let types = &self.program.types;
        let help = match offer.values() {
            [value] if types.cases(value.ty).is_some_and(|cases| cases.contains(&ty)) => {
                Some("to look inside a sum, call a function with an overload for each case".into())
            }
            [value]
                if matches!(types.kind(ty), Kind::Integer(_))
                    && matches!(value.literal(), Some(Literal::Integer(_) | Literal::Bits(_))) =>
            {
                Some(format!("the number is too large for {}", self.show(ty)))
            }
            [value] if self.can_cast(value.ty, ty) => {
                Some(format!("convert it with `cast({}, ...)`", types.name(ty)))
            }
            _ => None,
        };
        Diagnostic::new(
            offer.span(),
            format!("expected {}, and found {}", self.show(ty), self.describe(offer)),
        )
        .help(help)
    }

    pub(super) fn can_cast(&self, from: Ty, to: Ty) -> bool {
        match (self.program.types.kind(from), self.program.types.kind(to)) {
            (Kind::Buffer, Kind::String) | (Kind::Boolean, Kind::Integer(_) | Kind::Boolean) => {
                true
            }
            (from, Kind::String) => from.is_primitive(),
            (from, to) => to.is_number() && (from.is_number() || *from == Kind::String),
        }
    }
}
