//! Binds externals to OCaml or to C: which values convert and at what cost, which implementation
//! wins, and the code that makes the call.

mod c;
mod calls;
mod ocaml;
mod package;
mod shape;
mod source;

use std::fmt;

use braidc_source::Span;

pub use c::{CFunction, CType};
pub use calls::{Foreigns, Values};
pub use ocaml::ForeignType;
pub use package::{CLibrary, Package};
pub use shape::Shape;
pub use source::{Source, origin_in_c, origin_in_ocaml};

/// What programs are compiled to, and what bindings are written in.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Target {
    C,
    Ocaml,
}

/// One entry of a binding map.
#[derive(Clone)]
pub struct Implementation {
    pub code: Code,
    pub packages: Vec<Package>,
    pub sources: Vec<Source>,
    pub origin: Span,
}

#[derive(Clone)]
pub enum Code {
    Ocaml { expr: String, ty: ForeignType },
    C(CFunction),
}

/// What a program says of an external.
pub struct Declaration<'a> {
    pub name: &'a str,
    pub shape: Shape,
    pub arity: usize,
    pub has_effect: bool,
    /// Whether the compiler vouches for it. Without an effect, it then depends on its arguments
    /// alone. Any other may read or allocate mutable memory.
    pub is_intrinsic: bool,
}

/// An external with its implementation chosen.
#[derive(Clone)]
pub struct Binding {
    pub name: String,
    pub implementation: Implementation,
    pub cost: u64,
    is_pure: bool,
    plan: Plan,
}

#[derive(Clone)]
enum Plan {
    Ocaml(ocaml::Plan),
    C(c::Plan),
}

impl Binding {
    /// The last wins a tie. If none converts, says where the last is and what is wrong with it.
    pub fn cheapest(
        declared: &Declaration,
        among: &[Implementation],
        target: Target,
    ) -> Result<Binding, (Span, String)> {
        let attempts = among
            .iter()
            .rev()
            .map(|it| Binding::new(declared, it, target).map_err(|problem| (it.origin, problem)));
        attempts
            .min_by_key(|attempt| attempt.as_ref().map_or(u64::MAX, |binding| binding.cost))
            .expect("there is an implementation")
    }

    fn new(
        declared: &Declaration,
        implementation: &Implementation,
        target: Target,
    ) -> Result<Binding, String> {
        let (cost, plan, is_vouched_for) = match &implementation.code {
            Code::Ocaml { expr, ty } => {
                let plan = ocaml::Plan::new(declared, expr, ty)?;
                (plan.cost(), Plan::Ocaml(plan), declared.is_intrinsic)
            }
            Code::C(function) => {
                let plan = c::Plan::new(declared, function, target)?;
                (plan.cost(), Plan::C(plan), declared.is_intrinsic || function.is_thread_safe)
            }
        };
        let is_pure = is_vouched_for && !declared.has_effect;
        Ok(Binding {
            name: declared.name.to_owned(),
            implementation: implementation.clone(),
            cost,
            is_pure,
            plan,
        })
    }

    pub fn c_function(&self) -> Option<&CFunction> {
        if let Code::C(function) = &self.implementation.code { Some(function) } else { None }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.plan {
            Plan::Ocaml(plan) => plan.fmt(out),
            Plan::C(plan) => plan.fmt(out),
        }
    }
}
