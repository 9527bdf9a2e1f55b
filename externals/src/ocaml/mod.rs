//! Bindings to OCaml.

mod calls;
mod conversion;
mod foreign_type;

use std::fmt;

use itertools::Itertools;

use crate::Declaration;
use conversion::{Conversion, Direction, Params};
pub use foreign_type::ForeignType;

#[derive(Clone)]
pub(crate) struct Plan {
    expr: String,
    ty: ForeignType,
    params: Params,
    result: Conversion,
}

impl Plan {
    pub fn new(declared: &Declaration, expr: &str, ty: &ForeignType) -> Result<Plan, String> {
        let (params, result) = conversion::of_call(&declared.shape, ty, declared.arity)?;
        Ok(Plan { expr: expr.to_owned(), ty: ty.clone(), params, result })
    }

    pub fn cost(&self) -> u64 {
        conversion::cost_of_call(&self.params, &self.result, Direction::Inward)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} : {}", self.expr.split_whitespace().format(" "), self.ty)
    }
}
