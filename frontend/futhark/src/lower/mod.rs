//! From the typed tree to core IR, by partial evaluation: records, functions and views of arrays
//! exist only here, and the IR gets scalars and flat arrays.

mod arrays;
mod calls;
mod combinators;
mod entries;
mod exprs;
mod frames;
mod integers;
mod offers;
mod patterns;
mod scalars;
mod slices;
mod storage;
mod value;

use std::rc::Rc;

use braidc_ir::interface::Entry;
use braidc_ir::{Atom, Build, Builder, FunctionId, Position, Stmt};
use braidc_source::{Diagnostic, Diagnostics, Sources, Span};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::typed::{DefId, Program, Type};
use frames::Frame;
pub use offers::offers;
use value::Value;

/// Expanding functions can take exponential time.
const MOST_STEPS: usize = 20_000_000;

struct Lowering<'a> {
    builder: Builder,
    errors: Diagnostics,
    program: &'a Program,
    sources: &'a Sources,

    frame: Rc<Frame<'a>>,
    /// The innermost expression of the user's that is being lowered.
    site: Span,
    /// The top-level values that the current function has, and the statements that compute them.
    constants: FxHashMap<DefId, Value<'a>>,
    prologue: Vec<Stmt>,
    copies: FxHashMap<calls::CopyKey, FunctionId>,
    steps: usize,
}

impl Build for Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        &mut self.builder
    }
}

pub fn lower(program: &Program, sources: &Sources) -> Result<Entry, Diagnostics> {
    let mut lowering = Lowering::new(Builder::default(), program, sources);
    let entries = program.entries.iter().map(|entry| lowering.entry(entry)).collect();
    match lowering.errors.into_iter().take(1).collect_vec() {
        none if none.is_empty() => Ok(Entry::of_entries(lowering.builder, entries)),
        errors => Err(errors),
    }
}

impl<'a> Lowering<'a> {
    fn new(builder: Builder, program: &'a Program, sources: &'a Sources) -> Self {
        let (errors, frame, constants, prologue, copies, steps) = Default::default();
        let site = Span { start: 0, end: 0 };
        Lowering {
            builder,
            errors,
            program,
            sources,
            frame,
            site,
            constants,
            prologue,
            copies,
            steps,
        }
    }

    fn position(&self) -> Position {
        self.sources.position(self.site)
    }

    fn is_in_prelude(&self, span: Span) -> bool {
        crate::files::is_in_prelude(self.sources.name_of(span).as_ref())
    }

    /// Stops the program unless the condition holds. Each `{}` stands for the next value.
    fn require(&mut self, holds: Atom, message: &str, reported: &[Atom]) {
        if holds != Atom::Bool(true) {
            self.check(holds, &self.position(), message, reported);
        }
    }

    fn refuse(&mut self, message: String) {
        self.errors.push(Diagnostic::new(self.site, message));
    }

    fn unsupported(&mut self, what: &str, ty: &'a Type) -> Value<'a> {
        self.refuse(format!("{what} is not supported yet"));
        Value::zero(&self.filler_shape(ty))
    }

    fn is_too_large(&mut self) -> bool {
        if self.steps > MOST_STEPS && self.errors.is_empty() {
            self.refuse(format!(
                "expanding the program's functions takes more than {MOST_STEPS} steps"
            ));
        }
        self.steps > MOST_STEPS
    }
}
