//! The C-like IR: assignments, expression trees, closures as records, and explicit reference
//! counts. It shares its variables, types and primitives with the core IR.
//!
//! On the way here, closures become functions (`closures`), tail calls get a way to run in constant
//! stack (`tail_calls`), and each reference becomes owned or borrowed (`ownership`, `counts`).

mod closures;
mod counts;
mod early_fields;
mod lifetimes;
mod loop_exits;
mod lower;
mod ownership;
mod tail_calls;
mod words;

use crate::{Atom, FailureId, Prim, TextId, Type, Var, VarSet};
pub use lower::lower;

pub struct Unit {
    /// A function's number is its place here.
    pub functions: Vec<Function>,
    pub entries: Vec<usize>,
    /// The arrays of scalar constants.
    pub tables: Vec<(Type, Vec<Atom>)>,
    /// The objects that exist before the program starts, each after those that it refers to.
    pub statics: Vec<Static>,
}

pub struct Function {
    pub name: String,
    /// If it is the code of a closure.
    pub closure: Option<Closure>,
    pub params: Vec<Var>,
    pub results: Vec<Type>,
    pub body: Vec<Stmt>,
}

#[derive(Clone)]
pub struct Closure {
    /// The function borrows these from its closure.
    pub captures: Vec<Var>,
    /// A boxed closure is an `Any`, and owns its arguments, which are too.
    pub is_boxed: bool,
    /// Whether calls may run on several threads at once, if that holds of the closures they call.
    pub is_thread_safe: bool,
}

/// A constant of the type `Any`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Word {
    Immediate(i64),
    /// An entry of [`Unit::statics`].
    Static(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Static<F = usize> {
    Block { tag: usize, fields: Vec<Word> },
    Array(Vec<Word>),
    Text(TextId),
    Closure(F),
}

/// Changes nothing that exists.
#[derive(Clone)]
pub enum Expr {
    Atom(Atom),
    Word(Word),
    /// An entry of [`Unit::tables`].
    Table(usize),
    /// `operand` is the type of the first operand. For `Select` and `Unbox`, or without operands, it
    /// is the type of the result.
    Prim {
        prim: Prim,
        operand: Type,
        args: Vec<Expr>,
    },
}

/// A call that *bounces* returns at once, and leaves the call to be made by the nearest caller that
/// *lands*.
pub enum Callee {
    Function {
        number: usize,
        lands: bool,
    },
    Closure(Var),
    /// The first argument is a boxed closure.
    Boxed(Transfer),
    /// A primitive that may fail or has an effect, with the type of its first operand.
    Prim(Prim, Type),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Transfer {
    Lands,
    /// A tail call of a borrowed closure. It bounces if the stack is deep.
    Jumps,
    /// A tail call that hands over its closure, for the caller that lands it to release.
    Bounces,
}

pub enum Stmt {
    Declare(Var, Option<Expr>),
    Assign(Var, Expr),
    /// Declares its results.
    Call {
        results: Vec<Var>,
        callee: Callee,
        args: Vec<Expr>,
    },
    /// Declares a closure, which takes over one reference to each of its captures.
    Closure {
        result: Var,
        function: usize,
        captures: Vec<Expr>,
    },
    /// The array takes over one reference to the value.
    Store {
        array: Expr,
        ty: Type,
        index: Expr,
        value: Expr,
    },
    Fail(FailureId, Vec<(Expr, Type)>),
    If {
        condition: Expr,
        rare: bool,
        then: Vec<Stmt>,
        otherwise: Vec<Stmt>,
    },
    /// The last branch is for all other values.
    Switch {
        subject: Expr,
        keys: Vec<i64>,
        branches: Vec<Vec<Stmt>>,
    },
    For {
        index: Var,
        count: Expr,
        body: Vec<Stmt>,
    },
    DoWhile {
        body: Vec<Stmt>,
        again: Var,
    },
    /// Where `Restart` goes on from.
    Start,
    Restart,
    Return(Vec<Expr>),
}

impl Expr {
    fn for_vars(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Expr::Atom(atom) => atom.var().into_iter().for_each(visit),
            Expr::Table(_) | Expr::Word(_) => {}
            Expr::Prim { args, .. } => args.iter().for_each(|arg| arg.for_vars(visit)),
        }
    }
}

impl Function {
    /// The variables whose values it reads.
    pub fn read_vars(&self) -> VarSet {
        let mut read = VarSet::default();
        add_read_vars(&self.body, &mut read);
        read
    }
}

fn add_read_vars(stmts: &[Stmt], read: &mut VarSet) {
    for stmt in stmts {
        let (var, exprs, blocks): (Option<Var>, Vec<&Expr>, Vec<&Vec<Stmt>>) = match stmt {
            Stmt::Declare(_, value) => (None, value.iter().collect(), vec![]),
            Stmt::Assign(_, value) => (None, vec![value], vec![]),
            Stmt::Call { callee: Callee::Closure(var), args, .. } => {
                (Some(*var), args.iter().collect(), vec![])
            }
            Stmt::Call { args, .. } | Stmt::Return(args) | Stmt::Closure { captures: args, .. } => {
                (None, args.iter().collect(), vec![])
            }
            Stmt::Store { array, index, value, .. } => (None, vec![array, index, value], vec![]),
            Stmt::Fail(_, values) => {
                (None, values.iter().map(|(value, _)| value).collect(), vec![])
            }
            Stmt::If { condition, then, otherwise, .. } => {
                (None, vec![condition], vec![then, otherwise])
            }
            Stmt::Switch { subject, branches, .. } => {
                (None, vec![subject], branches.iter().collect())
            }
            Stmt::For { count, body, .. } => (None, vec![count], vec![body]),
            Stmt::DoWhile { body, again } => (Some(*again), vec![], vec![body]),
            Stmt::Start | Stmt::Restart => continue,
        };
        read.extend(var);
        exprs.into_iter().for_each(|expr| expr.for_vars(&mut |var| _ = read.insert(var)));
        blocks.into_iter().for_each(|block| add_read_vars(block, read));
    }
}
