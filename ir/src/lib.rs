//! braidc's intermediate representations and everything that works on them. Nothing here knows
//! which language a program came from, and nothing touches a file.

mod build;
pub mod clike;
mod cost;
mod digest;
pub mod evaluate;
pub mod interface;
pub mod layout;
mod library;
pub mod matching;
mod object;
pub mod passes;
mod prim;
mod print;
mod program;
mod routine;
mod schedule;
mod types;
mod verify;
mod walk;

pub use build::{Build, Builder};
pub use object::{
    Constructor, ConstructorId, Foreign, ForeignId, GlobalId, HIGHEST_TAG, MOST_BOXED_PARAMS,
    Object,
};
pub use passes::IntWidth;
pub use prim::{Arith, Count, Math, Memory, Prim, ProbOp, Runtime, Simd};
pub use program::{
    Atom, Block, Failure, FailureId, Float, For, Function, FunctionId, If, Monoid, Op, Output,
    Position, Program, Stmt, Switch, TextId, Var, VarInfo, While, atoms,
};
pub use routine::Routine;
pub use types::{Effect, Scalar, Signature, Type};
pub use verify::verify;
pub use walk::VarSet;
