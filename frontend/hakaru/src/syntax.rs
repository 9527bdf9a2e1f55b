//! The syntax tree. Whatever can be long without being nested is a list.

use std::rc::Rc;

use braidc_source::Span;
use braidc_source::guests::Offer;

use crate::lexer::Kind;
use crate::number::Number;
use crate::types::Ty;

pub struct Module {
    pub imports: Vec<Name>,
    pub bindings: Vec<Binding>,
    /// A file that is only imported needs none.
    pub result: Option<Expr>,
}

#[derive(Clone)]
pub struct Name {
    pub text: Rc<str>,
    pub span: Span,
}

/// A `def` is a binding of a function.
pub struct Binding {
    pub name: Name,
    /// Whether it is written with `<~`.
    pub draws: bool,
    pub is_def: bool,
    pub value: Expr,
}

pub struct Expr {
    pub form: Box<Form>,
    pub span: Span,
}

pub enum Form {
    Name(Rc<str>),
    Number(Number, Ty),
    Infinity,
    /// Of no element, or at least two.
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Block(Vec<Binding>, Option<Expr>),
    Return(Expr),
    Annotated(Expr, TypeExpr),
    Suffixed(Expr, Vec<Suffix>),
    /// Operands joined by `+`, `*`, `&&`, `||` or `<|>`.
    Chain(Kind, Vec<Expr>),
    /// A power or a comparison.
    Binary(Kind, Expr, Expr),
    Negated(Expr),
    Reciprocal(Expr),
    If(Expr, Expr, Expr),
    Match(Expr, Vec<(Pattern, Expr)>),
    Function(Name, TypeExpr, Expr),
    /// `summate`, `product`, `integrate` or `chain`, with two expressions before the body; or
    /// `array`, `plate` or `expect`, with one.
    Binder {
        keyword: Kind,
        name: Name,
        head: Vec<Expr>,
        body: Expr,
    },
    Bucket {
        index: Name,
        low: Expr,
        high: Expr,
        reducer: Reducer,
    },
    Transform(Kind, Vec<Expr>),
    /// The value of a definition that is imported from another language.
    Offered(Offer),
    /// The value of a name that two imports define, at these places.
    Clash(Rc<str>, [Span; 2]),
    /// What the parser skipped after an error.
    Missing,
}

/// With the span of its brackets.
pub enum Suffix {
    Call(Vec<Expr>, Span),
    Index(Expr, Span),
}

pub enum Reducer {
    Nop,
    Add(Expr),
    Fanout(Box<Reducer>, Box<Reducer>),
    Split(Expr, Box<Reducer>, Box<Reducer>),
    Index { name: Name, size: Expr, slot: Expr, inner: Box<Reducer> },
}

/// A name, perhaps applied. A function type is `->` applied to its parameters and its result.
pub struct TypeExpr {
    pub name: Name,
    pub args: Vec<TypeExpr>,
}

pub struct Pattern {
    /// A tuple has none.
    pub name: Option<Rc<str>>,
    /// A bare name has none.
    pub fields: Option<Vec<Pattern>>,
    pub span: Span,
}

impl Expr {
    pub fn new(form: Form, span: Span) -> Expr {
        Expr { form: Box::new(form), span }
    }
}
