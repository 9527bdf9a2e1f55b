//! The core IR: typed, structured, in static single assignment form.
//!
//! A block is a flat list of statements, and a statement may hold blocks. Any of them may give
//! several values. `verify` states the rules.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use itertools::Itertools;

use crate::{
    Constructor, ConstructorId, Effect, Foreign, ForeignId, GlobalId, Prim, Scalar, Signature, Type,
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Var(u32);
entity_impl!(Var, "v");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);
entity_impl!(FunctionId, "f");

/// An entry of [`Program::failures`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct FailureId(u32);
entity_impl!(FailureId, "failure");

/// An entry of [`Program::texts`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct TextId(u32);
entity_impl!(TextId, "text");

#[derive(Default)]
pub struct Program {
    pub functions: PrimaryMap<FunctionId, Function>,
    /// The functions that the outside world calls, once `interface` has made them.
    pub entries: Vec<FunctionId>,
    pub vars: PrimaryMap<Var, VarInfo>,
    pub failures: PrimaryMap<FailureId, Failure>,
    pub texts: PrimaryMap<TextId, String>,
    pub constructors: PrimaryMap<ConstructorId, Constructor>,
    /// Variables that all functions see. Each is set once, before it is read.
    pub globals: PrimaryMap<GlobalId, VarInfo>,
    pub foreigns: PrimaryMap<ForeignId, Foreign>,
    /// The code that comes before the foreign functions of each language.
    pub ocaml_modules: Vec<String>,
    pub c_modules: Vec<String>,
    /// What the passes took the width of an `Int` to be.
    pub int_width: crate::IntWidth,
}

/// A function with no free variables.
pub struct Function {
    pub name: String,
    pub signature: Signature,
    pub may_inline: bool,
    pub body: Block,
}

#[derive(Clone)]
pub struct VarInfo {
    pub ty: Type,
    /// What the user called it. Not unique.
    pub name: Option<Rc<str>>,
}

/// A source position as `file:line:column`.
pub type Position = Rc<str>;

pub struct Failure {
    pub position: Position,
    /// Each `{}` stands for the next value that the failing statement reports.
    pub message: String,
}

/// A double that compares and hashes by its bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Float(u64);

impl Float {
    pub const fn new(value: f64) -> Float {
        Float(value.to_bits())
    }

    pub const fn get(self) -> f64 {
        f64::from_bits(self.0)
    }
}

/// An operand: a variable or a constant.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Atom {
    Var(Var),
    Bool(bool),
    Int(i64),
    U64(u64),
    F64(Float),
    F32(Float),
    /// The value itself, not its logarithm.
    Prob(Float),
}

#[derive(Clone, Default)]
pub struct Block {
    pub params: Vec<Var>,
    pub stmts: Vec<Stmt>,
    pub results: Vec<Atom>,
}

#[derive(Clone)]
pub struct Stmt {
    pub results: Vec<Var>,
    pub op: Op,
}

#[derive(Clone)]
pub enum Op {
    Prim(Prim, Vec<Atom>),
    If(Box<If>),
    Switch(Box<Switch>),
    For(Box<For>),
    While(Box<While>),
    /// A closure over the block's free variables.
    Lambda(Box<Block>),
    /// Runs the block on 0, 1, 2, ... for as long as the user wants, and at least once. What the
    /// runs write appears in that order.
    Stream(Box<Block>),
}

#[derive(Clone)]
pub struct If {
    pub condition: Atom,
    /// A hint that the condition seldom holds.
    pub rare: bool,
    pub then: Block,
    pub otherwise: Block,
}

#[derive(Clone)]
pub struct Switch {
    pub subject: Atom,
    /// Distinct.
    pub keys: Vec<i64>,
    /// One for each key, and a last one for all other values.
    pub branches: Vec<Block>,
}

/// The one loop over `0..count`. It is parallel unless it carries state.
///
/// The body takes the index and the state, and gives the next state and then the values for each
/// output. The loop gives the last state and then each output's results.
#[derive(Clone)]
pub struct For {
    /// Never negative.
    pub count: Atom,
    pub state: Vec<Atom>,
    pub outputs: Vec<Output>,
    pub body: Block,
}

#[derive(Clone)]
pub enum Output {
    /// Gathers one value from each iteration into an array.
    Collect,
    /// Joins the iterations' arrays, each of `width` scalars.
    Concat { width: Atom },
    /// Combines the iterations' values, in any order unless the monoid is ordered.
    Reduce(Monoid),
    /// As `Reduce`, into the bin that the iteration gives before its values, if there is such a
    /// bin. The results are arrays.
    Histogram { bins: Atom, monoid: Monoid },
}

/// An associative operator on one or more scalars.
#[derive(Clone)]
pub struct Monoid {
    pub neutral: Vec<Atom>,
    /// Takes the parts of one operand, then the parts of the other.
    pub combine: Block,
    /// If not, it is commutative.
    pub is_ordered: bool,
}

/// Runs its body at least once. The body takes the state, and gives whether to run again and
/// then the next state. The loop gives the last state.
#[derive(Clone)]
pub struct While {
    pub state: Vec<Atom>,
    pub body: Block,
}

impl Program {
    pub fn type_of(&self, atom: Atom) -> Type {
        match atom {
            Atom::Var(var) => self.vars[var].ty.clone(),
            Atom::Bool(_) => Type::BOOL,
            Atom::Int(_) => Type::INT,
            Atom::U64(_) => Type::U64,
            Atom::F64(_) => Type::F64,
            Atom::F32(_) => Type::F32,
            Atom::Prob(_) => Type::PROB,
        }
    }

    pub fn types_of<A: Into<Atom> + Copy>(&self, atoms: &[A]) -> Vec<Type> {
        atoms.iter().map(|&atom| self.type_of(atom.into())).collect()
    }

    pub fn new_var(&mut self, ty: Type) -> Var {
        self.vars.push(VarInfo { ty, name: None })
    }

    /// A new variable with the name of another.
    pub fn new_var_like(&mut self, var: Var, ty: Type) -> Var {
        self.vars.push(VarInfo { ty, name: self.vars[var].name.clone() })
    }

    /// Names the atom, if it is a variable that has no name yet.
    pub fn suggest_name(&mut self, atom: Atom, name: impl Into<Rc<str>>) {
        if let Atom::Var(var) = atom {
            self.vars[var].name.get_or_insert_with(|| name.into());
        }
    }

    /// Lets `heir`, which takes over from `var`, have its name.
    pub(crate) fn inherit_name(&mut self, var: Var, heir: Atom) {
        if let Some(name) = self.vars[var].name.clone() {
            self.suggest_name(heir, name);
        }
    }

    pub fn effect(&self, op: &Op) -> Effect {
        let own = match op {
            Op::Prim(prim, args) => return prim.effect(self, args),
            Op::Lambda(_) => return Effect::Pure,
            Op::Stream(_) => return Effect::Effectful,
            // Whatever the side that stops does is part of failing.
            Op::If(branch) if branch.then.stops() => {
                return Effect::MayFail.max(self.block_effect(&branch.otherwise));
            }
            Op::If(_) | Op::Switch(_) => Effect::Pure,
            Op::For(_) | Op::While(_) => Effect::Guarded,
        };
        let stmts = op.blocks().flat_map(|block| &block.stmts);
        own.max(self.greatest_effect(stmts))
    }

    pub fn block_effect(&self, block: &Block) -> Effect {
        self.greatest_effect(&block.stmts)
    }

    fn greatest_effect<'a>(&self, stmts: impl IntoIterator<Item = &'a Stmt>) -> Effect {
        let effects = stmts.into_iter().map(|stmt| self.effect(&stmt.op));
        effects
            .take_while_inclusive(|&effect| effect < Effect::Effectful)
            .fold(Effect::Pure, Effect::max)
    }
}

impl Atom {
    pub const fn f64(value: f64) -> Atom {
        Atom::F64(Float::new(value))
    }

    pub const fn f32(value: f32) -> Atom {
        Atom::F32(Float::new(value as f64))
    }

    pub const fn prob(value: f64) -> Atom {
        Atom::Prob(Float::new(value))
    }

    /// A whole number as a constant of the given type.
    pub fn number(scalar: Scalar, value: u8) -> Atom {
        match scalar {
            Scalar::Bool => Atom::Bool(value != 0),
            Scalar::Int | Scalar::Narrow { .. } => Atom::Int(value.into()),
            Scalar::F32 => Atom::f32(value.into()),
            Scalar::U64 => Atom::U64(value.into()),
            Scalar::F64 => Atom::f64(value.into()),
            Scalar::Prob => Atom::prob(value.into()),
        }
    }

    pub fn var(self) -> Option<Var> {
        if let Atom::Var(var) = self { Some(var) } else { None }
    }

    pub fn int(self) -> Option<i64> {
        if let Atom::Int(value) = self { Some(value) } else { None }
    }

    pub fn is_constant(self) -> bool {
        self.var().is_none()
    }
}

impl From<Var> for Atom {
    fn from(var: Var) -> Atom {
        Atom::Var(var)
    }
}

pub fn atoms(vars: &[Var]) -> Vec<Atom> {
    vars.iter().copied().map(Atom::Var).collect()
}

impl Op {
    /// Whether it runs one of its blocks, and gives that block's results.
    pub fn is_branch(&self) -> bool {
        matches!(self, Op::If(_) | Op::Switch(_))
    }
}

impl Stmt {
    pub fn as_prim(&self) -> Option<(Prim, &[Atom])> {
        if let Op::Prim(prim, args) = &self.op { Some((*prim, args)) } else { None }
    }

    pub fn as_for(&self) -> Option<&For> {
        if let Op::For(each) = &self.op { Some(each) } else { None }
    }
}

impl Output {
    pub fn monoid(&self) -> Option<&Monoid> {
        match self {
            Output::Collect | Output::Concat { .. } => None,
            Output::Reduce(monoid) | Output::Histogram { monoid, .. } => Some(monoid),
        }
    }

    pub fn monoid_mut(&mut self) -> Option<&mut Monoid> {
        match self {
            Output::Collect | Output::Concat { .. } => None,
            Output::Reduce(monoid) | Output::Histogram { monoid, .. } => Some(monoid),
        }
    }

    pub(crate) fn is_ordered(&self) -> bool {
        self.monoid().is_some_and(|monoid| monoid.is_ordered)
    }

    pub fn is_histogram(&self) -> bool {
        matches!(self, Output::Histogram { .. })
    }

    /// How many of the loop's results it gives.
    pub fn result_count(&self) -> usize {
        self.monoid().map_or(1, |monoid| monoid.neutral.len())
    }

    /// How many of the body's results it takes.
    pub fn value_count(&self) -> usize {
        self.result_count() + usize::from(self.is_histogram())
    }
}

impl Monoid {
    /// The operator, where `combine` is one primitive on its two parameters.
    pub fn operator(&self) -> Option<Prim> {
        let [stmt] = self.combine.stmts.as_slice() else { return None };
        let (prim, args) = stmt.as_prim()?;
        let direct =
            args == atoms(&self.combine.params) && self.combine.results == atoms(&stmt.results);
        direct.then_some(prim)
    }
}

/// One output of a loop, with the body's values for it and the loop's results from it.
#[derive(Clone)]
pub(crate) struct Channel {
    pub output: Output,
    pub values: Vec<Atom>,
    pub results: Vec<Var>,
}

impl For {
    pub fn index(&self) -> Var {
        self.body.params[0]
    }

    pub fn is_parallel(&self) -> bool {
        self.state.is_empty()
    }

    /// Each output with its values and results, given the results of the loop's statement.
    pub(crate) fn channels<'a>(
        &'a self,
        results: &'a [Var],
    ) -> impl Iterator<Item = (&'a Output, &'a [Atom], &'a [Var])> {
        let mut values = &self.body.results[self.state.len()..];
        let mut results = &results[self.state.len()..];
        self.outputs.iter().map(move |output| {
            let (own_values, own_results);
            (own_values, values) = values.split_at(output.value_count());
            (own_results, results) = results.split_at(output.result_count());
            (output, own_values, own_results)
        })
    }

    /// Removes the outputs from the loop, from its body's results and from `results`.
    pub(crate) fn take_channels(&mut self, results: &mut Vec<Var>) -> Vec<Channel> {
        let mut values = self.body.results.drain(self.state.len()..);
        let mut results = results.drain(self.state.len()..);
        let channel = |output: Output| Channel {
            values: values.by_ref().take(output.value_count()).collect(),
            results: results.by_ref().take(output.result_count()).collect(),
            output,
        };
        self.outputs.drain(..).map(channel).collect()
    }

    /// The inverse of [`For::take_channels`].
    pub(crate) fn add_channels(
        &mut self,
        results: &mut Vec<Var>,
        channels: impl IntoIterator<Item = Channel>,
    ) {
        for channel in channels {
            self.outputs.push(channel.output);
            self.body.results.extend(channel.values);
            results.extend(channel.results);
        }
    }
}
