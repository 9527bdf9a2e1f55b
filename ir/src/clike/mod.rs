//! The C-like IR: assignments, expression trees, closures as records, and explicit reference
//! counts. It shares its variables, types and primitives with the core IR.

mod lifetimes;
mod lower;

use crate::{Atom, FailureId, Prim, Type, Var};
pub use lower::lower;

pub struct Unit {
    /// A function's number is its place here. The core IR's functions keep theirs.
    pub functions: Vec<Function>,
    /// The arrays of constants.
    pub tables: Vec<(Type, Vec<Atom>)>,
}

pub struct Function {
    pub name: String,
    /// What it reads from its closure, if it is the code of one.
    pub captures: Option<Vec<Var>>,
    pub params: Vec<Var>,
    pub results: Vec<Type>,
    pub body: Vec<Stmt>,
}

/// Has no effects, and borrows the arrays and closures that it mentions.
#[derive(Clone)]
pub enum Expr {
    Atom(Atom),
    /// An entry of [`Unit::tables`].
    Table(usize),
    /// `operand` is the type of the first operand, or of the result if there is none.
    Prim {
        prim: Prim,
        operand: Type,
        args: Vec<Expr>,
    },
}

pub enum Callee {
    Function(usize),
    Closure(Var),
    /// A primitive that may fail or has an effect, with the type of its first operand.
    Prim(Prim, Type),
}

pub enum Stmt {
    Declare(Var, Option<Expr>),
    Assign(Var, Expr),
    /// Declares its results, which the caller owns. The callee borrows the arguments.
    Call {
        results: Vec<Var>,
        callee: Callee,
        args: Vec<Expr>,
    },
    /// Declares a closure, which takes over one reference to each of its captures.
    Closure {
        result: Var,
        function: usize,
    },
    /// The array takes over one reference to the value.
    Store {
        array: Expr,
        index: Expr,
        value: Expr,
    },
    Fail(FailureId, Vec<Expr>),
    Retain(Var),
    Release(Var),
    If {
        condition: Expr,
        rare: bool,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    For {
        index: Var,
        count: Atom,
        body: Vec<Stmt>,
    },
    DoWhile {
        body: Vec<Stmt>,
        again: Var,
    },
    Return(Vec<Expr>),
}
