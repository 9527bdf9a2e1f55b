//! The C-like IR: assignments, expression trees, closures as records, and explicit reference
//! counts. It shares its variables, types and primitives with the core IR.

mod lifetimes;
mod lower;

use crate::{Atom, FailureId, Prim, Type, Var, VarSet};
pub use lower::lower;

pub struct Unit {
    /// A function's number is its place here. Each follows those it uses, so the entry is last.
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
    /// `operand` is the type of the first operand. For `Select`, or without operands, it is the
    /// type of the result.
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
    Fail(FailureId, Vec<(Expr, Type)>),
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
        count: Expr,
        body: Vec<Stmt>,
    },
    DoWhile {
        body: Vec<Stmt>,
        again: Var,
    },
    Return(Vec<Expr>),
}

impl Expr {
    fn for_vars(&self, visit: &mut impl FnMut(Var)) {
        match self {
            Expr::Atom(atom) => atom.var().into_iter().for_each(visit),
            Expr::Table(_) => {}
            Expr::Prim { args, .. } => args.iter().for_each(|arg| arg.for_vars(visit)),
        }
    }
}

impl Unit {
    /// The variables whose values a function reads.
    pub fn read_vars(&self, function: usize) -> VarSet {
        let mut read = VarSet::default();
        self.add_read_vars(&self.functions[function].body, &mut read);
        read
    }

    fn add_read_vars(&self, stmts: &[Stmt], read: &mut VarSet) {
        for stmt in stmts {
            let (vars, exprs, blocks): (Vec<Var>, Vec<&Expr>, Vec<&[Stmt]>) = match stmt {
                Stmt::Declare(_, value) => (vec![], value.iter().collect(), vec![]),
                Stmt::Assign(_, value) => (vec![], vec![value], vec![]),
                Stmt::Call { callee: Callee::Closure(var), args, .. } => {
                    (vec![*var], args.iter().collect(), vec![])
                }
                Stmt::Call { args, .. } | Stmt::Return(args) => {
                    (vec![], args.iter().collect(), vec![])
                }
                Stmt::Closure { function, .. } => {
                    (self.functions[*function].captures.clone().unwrap_or_default(), vec![], vec![])
                }
                Stmt::Store { array, index, value } => (vec![], vec![array, index, value], vec![]),
                Stmt::Fail(_, values) => {
                    (vec![], values.iter().map(|(value, _)| value).collect(), vec![])
                }
                Stmt::Retain(var) | Stmt::Release(var) => (vec![*var], vec![], vec![]),
                Stmt::If { condition, then, otherwise, .. } => {
                    (vec![], vec![condition], vec![then, otherwise])
                }
                Stmt::For { count, body, .. } => (vec![], vec![count], vec![body]),
                Stmt::DoWhile { body, again } => (vec![*again], vec![], vec![body]),
            };
            read.extend(vars);
            exprs.into_iter().for_each(|expr| expr.for_vars(&mut |var| _ = read.insert(var)));
            blocks.into_iter().for_each(|block| self.add_read_vars(block, read));
        }
    }
}
