//! A program as it is written.

use std::fmt;
use std::rc::Rc;

use braidc_source::Span;
use ustr::Ustr;

#[derive(Clone, Copy)]
pub struct Name {
    pub text: Ustr,
    pub span: Span,
}

/// The declarations of all the files, which share one namespace.
#[derive(Default)]
pub struct Module {
    pub types: Vec<TypeDecl>,
    pub functions: Vec<Function>,
    pub globals: Vec<Variable>,
}

pub struct TypeDecl {
    pub name: Name,
    pub template: Vec<Name>,
    pub body: TypeBody,
}

pub enum TypeBody {
    Structure(Vec<Field>),
    /// With one primitive alone, it is a distinct type like that one.
    Sum(Vec<Type>),
    Alias(Type),
}

/// A member or a parameter.
pub struct Field {
    pub ty: Type,
    pub is_ref: bool,
    pub name: Name,
}

pub struct Type {
    pub form: TypeForm,
    pub span: Span,
}

pub enum TypeForm {
    Named(Applied),
    Array(Box<Type>, i64),
    /// Each parameter says whether it is `ref`.
    Function(Vec<(Type, bool)>, Option<Box<Type>>),
}

/// A name with its template arguments, if any.
pub struct Applied {
    pub name: Name,
    pub args: Vec<Type>,
}

pub struct Function {
    pub name: Name,
    pub template: Vec<Name>,
    pub params: Vec<Param>,
    pub result: Option<Returned>,
    pub tags: Vec<Tag>,
    pub body: Vec<Stmt>,
}

pub enum Param {
    Named(Field),
    /// `nothing` too.
    Literal(Literal),
}

pub enum Returned {
    Slot(Variable),
    Value(Expr),
}

pub struct Tag {
    pub name: Name,
    pub args: Vec<Rc<str>>,
}

pub struct Variable {
    pub ty: Type,
    pub name: Name,
    pub args: Vec<Expr>,
}

pub enum Stmt {
    Declare(Variable),
    Evaluate(Expr),
    Block(Vec<Stmt>),
    If(Vec<(Expr, Vec<Stmt>)>, Vec<Stmt>),
    Loop { condition: Expr, body: Vec<Stmt>, tests_first: bool },
    Return,
}

pub struct Expr {
    pub form: Form,
    pub span: Span,
}

pub enum Form {
    Literal(Literal),
    Name(Applied),
    Call(Applied, Vec<Expr>),
    Member(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Not(Box<Expr>),
    /// Applied from left to right. It is flat, so that a long sum is no nesting.
    Chain(Box<Expr>, Vec<(Operator, Span, Expr)>),
    Assign(Box<Expr>, Box<Expr>),
    /// `+=`, `-=`, and with the operand 1, `++` and `--`.
    Update {
        target: Box<Expr>,
        operator: Operator,
        operand: Box<Expr>,
        gives_old: bool,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Literal {
    Integer(i64),
    /// In hexadecimal. It is negative if it has the highest bit of its type.
    Bits(u64),
    /// The bits of an `f32`.
    Real(u32),
    Boolean(bool),
    Text(Rc<str>),
    Nothing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Multiply,
    Divide,
    Add,
    Subtract,
    Join,
    BitAnd,
    And,
    Equal,
    Unequal,
    Less,
    Greater,
}

impl Operator {
    pub fn compares(self) -> bool {
        matches!(self, Operator::Equal | Operator::Unequal | Operator::Less | Operator::Greater)
    }
}

impl fmt::Display for Operator {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(["*", "/", "+", "-", ";", "&", "&&", "==", "!=", "<", ">"][*self as usize])
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Literal::Integer(value) => write!(out, "{value}"),
            Literal::Bits(bits) => write!(out, "{bits:#x}"),
            Literal::Real(bits) => write!(out, "{:?}", f32::from_bits(*bits)),
            Literal::Boolean(truth) => write!(out, "{truth}"),
            Literal::Text(text) => write!(out, "{text:?}"),
            Literal::Nothing => out.write_str("nothing"),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.text.fmt(out)
    }
}

impl Function {
    pub fn tag(&self, name: &str) -> Option<&Tag> {
        self.tags.iter().find(|tag| tag.name.text == name)
    }
}
