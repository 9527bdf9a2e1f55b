//! A file as it was written, less some sugar: operator sections are lambdas or partial applications,
//! `let a[i] = v` is an update, tuples are records, and fields are in their type's order.

use std::rc::Rc;

use braidc_ir::interface::Primitive;
use braidc_source::Span;
use ustr::Ustr;

use crate::typed::{Bound, Operator};

#[derive(Clone, Copy)]
pub struct Name {
    pub text: Ustr,
    pub span: Span,
}

/// Names with dots between them. It is never empty.
pub type Path = Vec<Name>;

pub fn path_span(path: &[Name]) -> Span {
    path[0].span.to(path[path.len() - 1].span)
}

pub enum Declaration {
    Value(Box<Definition>),
    Type(TypeDeclaration, TypeExpr),
    Module(Name, Rc<ModuleExpr>),
    Signature(Name, Rc<SignatureExpr>),
    Open(Rc<ModuleExpr>),
    /// `import "f"` is `local open import "f"`.
    Local(Box<Declaration>),
}

pub struct Definition {
    pub name: Name,
    pub function: Function,
    pub is_entry: bool,
    /// Each without its brackets.
    pub attributes: Vec<String>,
}

impl Definition {
    /// The `name` of any `#[intrinsic(name)]`.
    pub fn intrinsic(&self) -> Option<Ustr> {
        let mut attributes = self.attributes.iter();
        attributes.find_map(|it| Some(it.strip_prefix("intrinsic(")?.strip_suffix(')')?.into()))
    }
}

pub struct TypeDeclaration {
    pub name: Name,
    pub lift: Lift,
    pub generics: Vec<Generic>,
}

/// What a type may hold beyond plain data: `~` allows hidden sizes, and `^` functions too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lift {
    Plain,
    Sizes,
    Functions,
}

#[derive(Clone, Copy)]
pub enum Generic {
    Type(Name, Lift),
    Size(Name),
}

pub struct ModuleExpr {
    pub form: ModuleForm,
    pub span: Span,
}

pub enum ModuleForm {
    Path(Path),
    Import(String),
    Structure(Vec<Declaration>),
    Apply(Rc<ModuleExpr>, Rc<ModuleExpr>),
    Ascribe(Rc<ModuleExpr>, Rc<SignatureExpr>),
    Lambda(Name, Rc<SignatureExpr>, Rc<ModuleExpr>),
}

pub struct SignatureExpr {
    pub form: SignatureForm,
    pub span: Span,
}

pub enum SignatureForm {
    Path(Path),
    Specs(Vec<Spec>),
    With(Rc<SignatureExpr>, Path, Vec<Generic>, TypeExpr),
    Arrow(Option<Name>, Rc<SignatureExpr>, Rc<SignatureExpr>),
}

pub enum Spec {
    Value(Name, Vec<Generic>, TypeExpr),
    Type(TypeDeclaration, Option<TypeExpr>),
    Module(Name, Rc<SignatureExpr>),
    Include(Rc<SignatureExpr>),
}

pub struct TypeExpr {
    pub form: TypeForm,
    pub span: Span,
}

pub enum TypeForm {
    Named(Path, Vec<TypeArgument>),
    Array(Option<Box<Expr>>, Box<TypeExpr>),
    Record(Vec<(Ustr, TypeExpr)>),
    Sum(Vec<(Ustr, Vec<TypeExpr>)>),
    Function(Option<Name>, Box<[TypeExpr; 2]>),
    Unique(Box<TypeExpr>),
    Exists(Vec<Name>, Box<TypeExpr>),
}

pub enum TypeArgument {
    Type(TypeExpr),
    Size(Option<Box<Expr>>),
}

pub struct Function {
    pub generics: Vec<Generic>,
    pub params: Vec<Pattern>,
    pub result: Option<TypeExpr>,
    pub body: Expr,
}

pub struct Expr {
    pub form: Form,
    pub span: Span,
}

pub enum Form {
    /// Modules, then a value, then fields.
    Path(Path),
    /// With the type that its suffix gives.
    Literal(Op, Option<Primitive>),
    Text(String),
    Node(Op, Vec<Expr>),
    Annotated(Claim, Box<Expr>, Box<TypeExpr>),
    /// `M.(e)`
    Opened(Path, Box<Expr>),
    /// A local function has a name.
    Lambda(Option<Name>, Box<Function>),
    Block(Vec<Binding>, Box<Expr>),
    Match(Box<Expr>, Vec<(Pattern, Expr)>),
    Loop(Box<Loop>),
}

/// `:` and `:>`.
#[derive(Clone, Copy, PartialEq)]
pub enum Claim {
    Ascription,
    Coercion,
}

/// An operation that binds no name. Its operands are listed beside it, in source order.
#[derive(Clone, PartialEq)]
pub enum Op {
    Bool(bool),
    Integer(i128),
    Float(f64),
    Hole,
    /// The function, then its arguments.
    Apply(Notation),
    /// A built-in operator and its two operands, or, as a function, none. Only names resolve to it.
    Builtin(Operator),
    Negate,
    Not,
    If,
    Record(Rc<[Ustr]>),
    Project(Ustr),
    Construct(Ustr),
    Array,
    /// The start, perhaps the second element, and the end.
    Range(Bound),
    /// The array, then each index that is written.
    Index(Rc<[Subscript]>),
    /// The whole, each index that is written, and the new part.
    Update(Rc<[Step]>),
    /// With the text of the condition.
    Assert(Rc<str>),
}

/// Operands are evaluated from left to right, but arguments from right to left.
#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Prefix,
    Infix,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Subscript {
    At,
    /// Which of the start, the end and the stride are written.
    Slice([bool; 3]),
}

#[derive(Clone, PartialEq)]
pub enum Step {
    Field(Ustr),
    Index(Rc<[Subscript]>),
}

pub struct Binding {
    pub sizes: Vec<Name>,
    pub pattern: Pattern,
    pub value: Expr,
}

pub struct Loop {
    pub state: Pattern,
    pub first: Expr,
    pub repeat: Repeat<Pattern>,
    /// The count, the array or the condition.
    pub control: Expr,
    pub body: Expr,
}

pub enum Repeat<P> {
    Below(P),
    In(P),
    While,
}

impl<P> Repeat<P> {
    pub fn pattern(&self) -> Option<&P> {
        match self {
            Repeat::Below(pattern) | Repeat::In(pattern) => Some(pattern),
            Repeat::While => None,
        }
    }
}

pub struct Pattern {
    pub shape: Shape,
    pub span: Span,
}

pub enum Shape {
    Wild,
    Bind(Ustr),
    Record(Vec<(Ustr, Pattern)>),
    Construct(Ustr, Vec<Pattern>),
    Literal(Op, Option<Primitive>),
    Annotated(Box<Pattern>, Box<TypeExpr>),
}

/// Whether these distinct labels are 0, 1 and so on, in any order.
pub fn are_positions(mut labels: impl ExactSizeIterator<Item = Ustr>) -> bool {
    let count = labels.len();
    labels.all(|label| {
        label.parse().is_ok_and(|at: usize| at < count && (label == "0" || !label.starts_with('0')))
    })
}
