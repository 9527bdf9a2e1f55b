//! A checked program. Templates have been expanded, and each call knows its overloads.

use std::ops::Range;
use std::rc::Rc;

use braidc_source::Span;
use cranelift_entity::{PrimaryMap, entity_impl};
use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::layout::Layouts;
pub use crate::syntax::{Literal, Name, Operator};
use crate::types::{Ty, Types};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(u32);
entity_impl!(VarId);

#[derive(Default)]
pub struct Program {
    pub types: Types,
    pub layouts: Layouts,
    pub functions: PrimaryMap<FunctionId, Function>,
    pub vars: PrimaryMap<VarId, Variable>,
    /// Each with the function that gives its first value, and after those which that needs.
    pub globals: Vec<(VarId, FunctionId)>,
    /// There are no closures, so a function value is its place among those of its type.
    pub function_values: FxHashMap<Ty, IndexSet<FunctionId>>,
    /// The prelude's functions that only lowering calls.
    pub helpers: FxHashMap<Ustr, FunctionId>,
    pub entry: Option<FunctionId>,
    /// The variables that statements may change, in the order of the statements.
    pub changes: Vec<VarId>,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Ustr,
    pub ty: Ty,
    /// Whether anything may change it, through a `ref` too.
    pub is_written: bool,
    /// Whether a `ref` member may come to refer to it.
    pub escapes: bool,
    /// Whether it, or a part of it, is passed by `ref`.
    pub is_lent: bool,
    pub is_partly_assigned: bool,
}

pub struct Function {
    pub name: Name,
    pub params: Vec<Param>,
    /// Known once checking is over.
    pub result: Option<Ty>,
    pub body: Body,
    /// The functions that it names, and the initialisers of the globals that it does.
    pub mentions: Vec<FunctionId>,
}

#[derive(Clone)]
pub struct Param {
    pub var: VarId,
    pub ty: Ty,
    pub is_ref: bool,
    pub literal: Option<Literal>,
}

pub enum Body {
    Unchecked,
    /// The first statement declares the result, if there is one.
    Code {
        result: Option<VarId>,
        stmts: Vec<Stmt>,
    },
    /// Makes a structure of its parameters.
    Memberwise,
    /// Lowering knows it by its name.
    BuiltIn,
    /// Calls the function value that is its first parameter.
    Apply,
    External {
        library: Rc<str>,
        symbol: Rc<str>,
        span: Span,
    },
}

pub enum Stmt {
    Declare(VarId, Expr),
    Evaluate(Expr),
    If(Expr, Vec<Stmt>, Vec<Stmt>),
    /// `changes` is a part of [`Program::changes`].
    Loop {
        condition: Expr,
        body: Vec<Stmt>,
        tests_first: bool,
        changes: Range<usize>,
    },
    Return,
}

#[derive(Clone)]
pub struct Expr {
    pub form: Rc<Form>,
    pub ty: Ty,
    pub span: Span,
}

pub enum Form {
    Literal(Literal),
    /// See [`Program::function_values`].
    Function(usize),
    Variable(VarId),
    Member(Expr, usize),
    Index(Expr, Expr),
    Not(Expr),
    Chain(Expr, Vec<Step>),
    /// Into a sum.
    Widen(Expr),
    /// To another primitive, or to its own type.
    Cast(Expr),
    SizeOf(Ty),
    /// A built-in function that needs the pointers of 32-bit Windows.
    Unsupported(Name),
    /// One element alone stands for all.
    Array(Vec<Expr>),
    Call(Call),
    Assign(Expr, Expr),
    Update {
        target: Expr,
        step: Step,
        gives_old: bool,
    },
}

/// Both operands have the same type.
pub struct Step {
    pub operator: Operator,
    pub operand: Expr,
    pub span: Span,
}

pub struct Call {
    pub name: Ustr,
    /// A function's name is no value until an overload gives it a type.
    pub args: Vec<Option<Expr>>,
    /// The first whose tests hold is called.
    pub arms: Vec<Arm>,
    /// Whether one always does.
    pub is_total: bool,
}

#[derive(Clone)]
pub struct Arm {
    pub function: FunctionId,
    pub tests: Vec<Test>,
    /// For each argument that is a literal or a function's name, its value as this overload takes it.
    pub constants: Vec<Option<Expr>>,
}

/// What an overload asks of an argument at run time.
#[derive(Clone, PartialEq, Eq, Hash, Default)]
pub struct Test {
    /// The places of some of a sum's cases.
    pub cases: Option<Vec<usize>>,
    /// With `cases`, this is about the payload of the only one.
    pub literal: Option<Literal>,
}

impl Test {
    pub fn always_holds(&self) -> bool {
        self.cases.is_none() && self.literal.is_none()
    }
}

impl Expr {
    pub fn new(form: Form, ty: Ty, span: Span) -> Expr {
        Expr { form: Rc::new(form), ty, span }
    }

    pub fn literal(&self) -> Option<&Literal> {
        if let Form::Literal(literal) = &*self.form { Some(literal) } else { None }
    }
}

impl Program {
    pub fn type_of_argument(&self, call: &Call, at: usize) -> Ty {
        let taken = || self.functions[call.arms[0].function].params[at].ty;
        call.args[at].as_ref().map_or_else(taken, |arg| arg.ty)
    }

    /// What a member or an element belongs to, unless a `ref` member only refers to it.
    pub fn whole_of<'e>(&self, part: &'e Expr) -> Option<&'e Expr> {
        match &*part.form {
            Form::Member(whole, at) if !self.types.members(whole.ty)[*at].is_ref => Some(whole),
            Form::Index(whole, _) => Some(whole),
            _ => None,
        }
    }

    pub fn root_of<'e>(&self, mut part: &'e Expr) -> &'e Form {
        while let Some(whole) = self.whole_of(part) {
            part = whole;
        }
        &part.form
    }

    /// Whether it is a variable, what a `ref` member refers to, or a part of either.
    pub fn is_place(&self, expr: &Expr) -> bool {
        matches!(self.root_of(expr), Form::Variable(_) | Form::Member(..))
    }
}
