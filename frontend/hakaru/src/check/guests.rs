//! The definitions that are imported from another language.

use braidc_ir::interface::{Primitive, ValueType};
use braidc_source::guests::{Offer, name_clash};
use braidc_source::{Diagnostic, Span};

use super::Checker;
use crate::syntax::Form;
use crate::typed::{Local, Node, Term};
use crate::types::Ty;

/// The fields of a record are nested pairs, in their order.
fn own_type(ty: &ValueType) -> Result<Ty, String> {
    Ok(match ty {
        ValueType::Scalar(Primitive::Bool) => Ty::Bool,
        ValueType::Scalar(element) if element.is_float() => Ty::Real,
        ValueType::Scalar(element) if element.is_signed() => Ty::Int,
        ValueType::Scalar(_) => Ty::Nat,
        ValueType::Array(row) => own_type(row)?.array(),
        ValueType::Record(fields) => {
            let fields: Vec<Ty> =
                fields.iter().map(|(_, field)| own_type(field)).collect::<Result<_, _>>()?;
            fields.into_iter().rev().reduce(|rest, field| field.pair(rest)).unwrap_or(Ty::Unit)
        }
        sum @ ValueType::Sum(_) => {
            let name = sum.name();
            return Err(format!("passing the sum `{name}` to or from Hakaru is not supported yet"));
        }
        ValueType::Abstract(inside) => own_type(inside)?,
    })
}

/// The parameters' types, and then the result's.
fn own_types(offer: &Offer) -> Result<Vec<Ty>, String> {
    let signature = offer.signature.as_ref()?;
    signature.params.iter().chain([&signature.result]).map(own_type).collect()
}

impl Checker<'_> {
    pub(super) fn note_guest(&mut self, local: &Local, value: &Form) {
        match value {
            Form::Offered(offer) => _ = self.offers.insert(local.id, offer.clone()),
            Form::Clash(_, places) => _ = self.clashes.insert(local.id, *places),
            _ => {}
        }
    }

    /// Why the variable cannot be used, if it stands for a guest's definition that cannot.
    pub(super) fn refusal(&self, local: &Local, used: Span) -> Option<Diagnostic> {
        if let Some(&places) = self.clashes.get(&local.id) {
            return Some(name_clash(&local.name, used, places));
        }
        let offer = self.offers.get(&local.id)?;
        Some(offer.refusal(used, &own_types(offer).err()?))
    }

    pub(super) fn offered(&mut self, offer: &Offer) -> Term {
        let (mut params, span) = match own_types(offer) {
            Ok(types) => (types, offer.span),
            Err(obstacle) => return self.fail(offer.refusal(offer.span, &obstacle)),
        };
        let result = params.pop().expect("the result is last");
        let ty = params.iter().rfold(result.clone(), |rest, param| param.clone().to(rest));
        let locals: Vec<_> =
            params.into_iter().map(|ty| self.new_local(&"arg".into(), ty)).collect();
        let args = locals.iter().map(|it| Term::new(Node::Var(it.id), vec![], it.ty.clone(), span));
        let call = Term::new(Node::Offered(offer.clone().into()), args.collect(), result, span);
        if locals.is_empty() {
            call
        } else {
            Term::new(Node::Function(locals), vec![call], ty, span)
        }
    }

    /// Shows a guest's declaration beside the errors since `known` that are about its argument.
    pub(super) fn explain_argument(&mut self, function: &Term, arg: &Term, known: usize) {
        let head = if let Node::Apply = function.node { &function.args[0] } else { function };
        let Node::Var(id) = head.node else { return };
        let Some(offer) = self.offers.get(&id) else { return };
        let is_about = |error: &&mut Diagnostic| error.span() == arg.span;
        for error in self.errors[known..].iter_mut().filter(is_about) {
            *error = offer.explain(error.clone());
        }
    }
}
