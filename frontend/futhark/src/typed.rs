//! A checked program, as lowering sees it. Modules are gone, names are resolved, abstract types are
//! replaced by their definitions, and every overloaded literal has its type.

use std::rc::Rc;

use braidc_ir::interface::{Notes, Primitive};
use braidc_source::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use ustr::Ustr;

/// A top-level definition. Each application of a parametric module makes its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct DefId(u32);
entity_impl!(DefId);

/// A local variable, or a size.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct VarId(u32);
entity_impl!(VarId);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct TypeParam(u32);
entity_impl!(TypeParam);

#[derive(Default)]
pub struct Program {
    /// Only those that an entry point needs must be here.
    pub defs: PrimaryMap<DefId, Rc<Function>>,
    /// What the user called each variable. The name of a size that inference made is empty.
    pub vars: PrimaryMap<VarId, Ustr>,
    pub entries: Vec<EntryPoint>,
}

pub struct EntryPoint {
    pub name: Ustr,
    pub def: DefId,
    /// Those of the definition's whole type, so also the parameters of a function that it gives.
    /// One that is or holds an abstract type has its definition here, with the sizes that it hides.
    pub abstract_params: Vec<Option<Type>>,
    pub result_is_abstract: bool,
    pub written: Written,
}

#[derive(Clone)]
pub struct Written {
    pub params: Vec<Notes>,
    pub result: Notes,
    pub attributes: Vec<String>,
}

/// A definition, a local function or a lambda. A constant has no parameters.
pub struct Function {
    pub name: Ustr,
    pub span: Span,
    /// Written or inferred. An anonymous `[]` in a parameter's type is a size parameter too.
    pub type_params: Vec<TypeParam>,
    pub size_params: Vec<VarId>,
    pub params: Vec<Pattern>,
    pub result: Type,
    pub body: Expr,
    /// From `#[intrinsic(name)]` in the prelude. The body then means nothing.
    pub intrinsic: Option<Ustr>,
    pub is_recursive: bool,
}

/// A tuple's labels are 0, 1 and so on, in that order. Other labels are in alphabetical order, and so
/// are constructors.
#[derive(Clone)]
pub enum Type {
    Primitive(Primitive),
    Array(Size, Rc<Type>),
    Record(Rc<[(Ustr, Type)]>),
    Sum(Rc<[(Ustr, Vec<Type>)]>),
    Function(Rc<Type>, Rc<Type>),
    Param(TypeParam),
}

/// A variable need not be bound by any pattern. Lowering binds one, at the first value whose type
/// has it as a size, to that size of the value. Within a loop's body it starts unbound again, if it
/// is among the loop's `sizes`.
#[derive(Clone)]
pub enum Size {
    Constant(i64),
    Var(VarId),
    Expr(Rc<Expr>),
    /// Nothing is known, and no other size is known to equal it.
    Unknown,
}

pub struct Expr {
    pub form: Form,
    pub ty: Type,
    pub span: Span,
}

/// What a function's type and size parameters stand for at one use, in their order.
#[derive(Default)]
pub struct Instance {
    pub types: Vec<Type>,
    pub sizes: Vec<Size>,
}

/// Operator sections are lambdas, a defined operator is an application, and `let a[i] = v` is an
/// update.
pub enum Form {
    Bool(bool),
    /// Its type may be a float's.
    Integer(i128),
    Float(f64),
    /// The instance is empty unless the variable is a local function with such parameters.
    Var(VarId, Instance),
    Def(DefId, Instance),
    /// `???`
    Hole,
    Lambda(Rc<Function>),
    Apply(Box<Expr>, Vec<Argument>),
    /// `&&` and `||` evaluate their second operand only if they need it.
    Binary(Operator, Box<[Expr; 2]>),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// A chain of `let`s is one block, however long it is.
    Block(Vec<(Pattern, Expr)>, Box<Expr>),
    If(Box<[Expr; 3]>),
    /// The cases cover every value.
    Match(Box<Expr>, Vec<(Pattern, Expr)>),
    Loop(Box<Loop>),
    /// In the order of the type's fields, as is every number of a field or of a constructor.
    Record(Vec<Expr>),
    Project(Box<Expr>, usize),
    Construct(usize, Vec<Expr>),
    /// Also a string.
    Array(Vec<Expr>),
    Range(Box<Range>),
    Index(Box<Expr>, Vec<Subscript>),
    /// `whole with path = part`
    Update(Box<Expr>, Vec<Step>, Box<Expr>),
    /// `:>`, to the type of this expression. Sizes that it leaves anonymous are the operand's own.
    Coerce(Box<Expr>),
    /// The condition, its source text, and the value.
    Assert(Box<Expr>, String, Box<Expr>),
}

pub struct Argument {
    pub value: Expr,
    /// The size variable that stands for the value, if types need one.
    pub names: Option<VarId>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    /// `/` and `%` round down.
    Divide,
    Modulo,
    /// `//` and `%%` round towards zero.
    Quotient,
    Remainder,
    Power,
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    And,
    Or,
    /// On any type without functions.
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

pub struct Loop {
    /// The sizes in the pattern's type that may change from one iteration to the next.
    pub sizes: Vec<VarId>,
    pub state: Pattern,
    pub first: Expr,
    pub form: LoopForm,
    pub body: Expr,
}

pub enum LoopForm {
    Below(VarId, Expr),
    In(Pattern, Expr),
    While(Expr),
}

pub struct Range {
    pub start: Expr,
    pub second: Option<Expr>,
    pub end: Expr,
    pub bound: Bound,
}

/// `...`, `..<` and `..>`.
#[derive(Clone, Copy, PartialEq)]
pub enum Bound {
    Inclusive,
    Below,
    Above,
}

#[expect(clippy::large_enum_variant, reason = "an index has only a few")]
pub enum Subscript {
    At(Expr),
    Slice { start: Option<Expr>, end: Option<Expr>, stride: Option<Expr> },
}

pub enum Step {
    Field(usize),
    Index(Vec<Subscript>),
}

pub struct Pattern {
    pub shape: PatternShape,
    pub ty: Type,
    pub span: Span,
}

pub enum PatternShape {
    Wild,
    Bind(VarId),
    Record(Vec<Pattern>),
    Construct(usize, Vec<Pattern>),
    /// A `Bool`, an `Integer` or a `Float`.
    Literal(Box<Expr>),
}
