//! How a program uses the definitions of a file in another language, its guest.
//!
//! They are written into the same core IR. Values cross in their plain form, so each language
//! converts to that form and knows nothing of the others.

use std::path::Path;
use std::rc::Rc;

use braidc_ir::interface::ValueType;
use braidc_ir::{Atom, Builder, FunctionId, Position};

use crate::{Diagnostic, Diagnostics, SourceFile, Sources, Span};

/// How a front end has a file of another language checked.
pub trait Guests {
    /// `path` is where the file was read from, and its extension gives the language.
    fn offers(
        &mut self,
        path: &Path,
        file: &SourceFile,
        sources: &mut Sources,
    ) -> Result<Vec<Offer>, Diagnostics>;
}

/// One of a guest's definitions.
#[derive(Clone)]
pub struct Offer {
    pub name: Rc<str>,
    pub span: Span,
    /// Its type, as its own language writes it.
    pub declared: String,
    /// Or else why it has none, such as "it is higher-order".
    pub signature: Result<Signature, String>,
    pub needs_64_bits: bool,
    pub code: Rc<dyn Code>,
}

#[derive(Clone)]
pub struct Signature {
    pub params: Vec<ValueType>,
    /// Of a measure, the outcome.
    pub result: ValueType,
    pub is_measure: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Usage {
    /// For all but a measure. It gives the result.
    Value,
    /// It also takes a seed and the draw's number. It gives whether the draw is accepted, its
    /// value and its log weight.
    Draw,
    /// It also takes a seed, the first number and a count. It gives an array of the accepted
    /// values, and one of their log weights.
    Draws,
}

/// Runs the function that [`Code::lower`] gave, by a call or in place.
pub type Run<'a> = &'a mut dyn FnMut(&mut Builder, &[Atom]) -> Vec<Atom>;

pub trait Code {
    /// Adds a function that takes and gives values as its own language has them.
    fn lower(
        &self,
        builder: &mut Builder,
        sources: &Sources,
        usage: Usage,
    ) -> Result<FunctionId, Diagnostics>;

    /// Takes and gives plain values. One that cannot cross fails at `position`.
    fn call(
        &self,
        builder: &mut Builder,
        usage: Usage,
        args: &[Atom],
        position: &Position,
        run: Run,
    ) -> Vec<Atom>;
}

impl Offer {
    /// Shows its declaration beside a fault in its use.
    pub fn explain(&self, diagnostic: Diagnostic) -> Diagnostic {
        let Offer { name, declared, .. } = self;
        diagnostic.cause(self.span, format!("`{name}` is declared here, as `{declared}`"))
    }

    pub fn refusal(&self, used: Span, obstacle: &str) -> Diagnostic {
        let message =
            format!("`{}` cannot be used from another language, as {obstacle}", self.name);
        self.explain(Diagnostic::new(used, message))
    }
}

/// For the use of a name that two files define.
pub fn name_clash(name: &str, used: Span, [first, second]: [Span; 2]) -> Diagnostic {
    Diagnostic::new(used, format!("`{name}` is ambiguous: two files define it"))
        .cause(first, "one is here")
        .cause(second, "the other is here")
        .help(["rename one of them"])
}
