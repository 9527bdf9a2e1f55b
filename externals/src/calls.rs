//! What calls of OCaml and of C have in common.

use braidc_ir::{
    Atom, Build, Effect, Failure, FailureId, Foreign, ForeignId, Position, Prim, Runtime,
};
use rustc_hash::FxHashMap;

use crate::{Binding, Plan};

/// The foreign functions that a program has so far, by their code.
#[derive(Default)]
pub struct Foreigns {
    known: FxHashMap<String, ForeignId>,
    /// It ends each name, to keep them apart from those of another unit in the same executable.
    pub suffix: String,
}

/// The source language's side of a conversion.
pub trait Values: Build {
    /// One of these functions of its library:
    /// - `map function sequence`;
    /// - `_toElements sequence` and `_ofElements array`;
    /// - `_toBigarray position ofFloats rank tensor`, which gives the storage, the offset and an
    ///   array of the dimensions, and checks the rank unless that is -1;
    /// - `_ofBigarray ofFloats storage dimensions`.
    fn library_call(&mut self, name: &str, args: &[Atom]) -> Atom;

    fn foreigns(&mut self) -> &mut Foreigns;
}

/// `define` takes the function's name, and `key` tells it from all others.
pub(crate) fn foreign(
    values: &mut impl Values,
    key: &str,
    stem: &str,
    define: impl FnOnce(String) -> Foreign,
) -> Prim {
    if let Some(&known) = values.foreigns().known.get(key) {
        return Prim::Foreign(known);
    }
    let (stem, number) = (braidc_ir::layout::identifier(stem), values.builder().foreigns.len());
    let name = format!("{stem}_x{number}{}", values.foreigns().suffix);
    let id = values.builder().foreigns.push(define(name));
    values.foreigns().known.insert(key.to_owned(), id);
    Prim::Foreign(id)
}

/// Where a call is.
pub(crate) struct Site {
    blame: Option<FailureId>,
    /// As the library takes it.
    position: Option<Atom>,
}

impl Site {
    /// And not in the compiler's own library.
    pub fn is_in_program(&self) -> bool {
        self.position.is_some()
    }

    pub fn take_blame(&self, values: &mut impl Values) {
        self.blame
            .into_iter()
            .for_each(|blame| _ = values.prims(Prim::Runtime(Runtime::Blame(blame)), &[]));
    }

    /// The storage, the offset and an array of the dimensions.
    pub fn tensor_parts(
        &self,
        values: &mut impl Values,
        tensor: Atom,
        of_floats: bool,
        rank: Option<u8>,
    ) -> Vec<Atom> {
        let rank = Atom::Int(rank.map_or(-1, i64::from));
        let parts = values.library_call(
            "_toBigarray",
            &[self.position.unwrap_or(Atom::Int(0)), Atom::Bool(of_floats), rank, tensor],
        );
        values.fields(parts, 3)
    }
}

impl Binding {
    /// Takes exactly the external's arguments. If the call can fail, `site` is its position, as text
    /// and as the library takes it.
    pub fn call(
        &self,
        values: &mut impl Values,
        args: &[Atom],
        site: Option<(Position, Atom)>,
    ) -> Atom {
        let outcome = if let Plan::C(_) = self.plan { "failed:" } else { "raised the exception" };
        let blame = site.as_ref().filter(|_| !self.is_pure).map(|(position, _)| {
            let message = format!("the external `{}` {outcome}", self.name);
            values.builder().failures.push(Failure { position: position.clone(), message })
        });
        let site = Site { blame, position: site.map(|(_, position)| position) };
        match &self.plan {
            Plan::Ocaml(plan) => plan.call(self, values, args, &site),
            Plan::C(plan) => plan.call(self, values, args, &site),
        }
    }

    pub(crate) fn effect(&self) -> Effect {
        if self.is_pure { Effect::Guarded } else { Effect::Effectful }
    }
}
