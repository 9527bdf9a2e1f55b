//! The rules that do not affect inference, checked once a definition has its types and sizes.

use braidc_source::{Diagnostic, Span};

use crate::Result;
use crate::store::{Store, ValueId};
use crate::syntax::Lift;
use crate::tree::Function;
use crate::types::{Scheme, Type};

/// Gives the definition's type, which now says what its result aliases.
pub fn definition(
    store: &mut Store,
    function: &Function,
    recursive: Option<ValueId>,
) -> Result<Type> {
    Ok(function.ty())
}

pub fn entry_point(store: &Store, Scheme { generics, ty }: &Scheme, span: Span) -> Result<()> {
    let (params, result) = ty.uncurried();
    let is_given = |size: &_| params.iter().any(|param| param.witnesses(*size));
    let fault = if !generics.types.is_empty() {
        "an entry point cannot be polymorphic"
    } else if !generics.sizes.iter().all(is_given) {
        "each size parameter of an entry point must be the size of an array among its arguments"
    } else if params.iter().chain([&result]).any(|ty| store.lift_of(ty) == Lift::Functions) {
        "an entry point cannot take or return a function"
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(span, fault).label(format!("its type is `{}`", store.show(ty))))
}
