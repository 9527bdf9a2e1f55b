//! Bindings to C. The same stub serves both targets, over macros that each runtime defines.

mod c_type;
mod calls;
mod crossing;
mod stub;

use std::fmt;

use itertools::Itertools;

use crate::{Declaration, Target};
pub use c_type::CType;
use crossing::{Crossing, Signature};

#[derive(Clone)]
pub struct CFunction {
    /// A function, or a macro that is used like one. For an external of no arguments, a value.
    pub ident: String,
    pub ty: Option<CType>,
    /// The function that frees the result.
    pub finaliser: Option<String>,
    /// It changes nothing that exists, so calls may run in any order and on any thread.
    pub is_thread_safe: bool,
}

#[derive(Clone)]
pub(crate) struct Plan {
    function: CFunction,
    signature: Signature,
    target: Target,
    may_print: bool,
}

impl Plan {
    pub fn new(
        declared: &Declaration,
        function: &CFunction,
        target: Target,
    ) -> Result<Plan, String> {
        let signature =
            crossing::of_external(&declared.shape, function.ty.as_ref(), declared.arity, target)?;
        if function.finaliser.is_some()
            && !matches!(signature.results[0], Crossing::Handle(_) | Crossing::Text(_))
        {
            return Err(
                "it has a finaliser, so its result must be a `String` or of an abstract type"
                    .to_owned(),
            );
        }
        Ok(Plan {
            function: function.clone(),
            signature,
            target,
            may_print: declared.has_effect && target == Target::Ocaml,
        })
    }

    pub fn cost(&self) -> u64 {
        self.signature.cost()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Signature { params, results } = &self.signature;
        write!(out, "{} {}", results[0].c_types()[0], self.function.ident)?;
        if params.is_empty() {
            return Ok(());
        }
        let outputs =
            results.iter().flat_map(Crossing::c_types).skip(1).map(|ty| format!("{ty} *"));
        let inputs = params.iter().flat_map(Crossing::c_types).filter(|ty| ty != "void");
        write!(out, "({})", inputs.chain(outputs).format(", "))
    }
}
