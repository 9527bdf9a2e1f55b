//! The typed tree: names resolved, coercions explicit, and every node of one shape.

use std::rc::Rc;

use braidc_ir::matching::Pattern;
use braidc_source::Span;
use rustc_hash::FxHashSet;

use crate::number::Number;
use crate::types::Ty;

pub struct Term {
    pub node: Node,
    pub args: Vec<Term>,
    pub ty: Ty,
    pub span: Span,
}

/// A variable, at its binder.
#[derive(Clone)]
pub struct Local {
    pub id: usize,
    pub name: Rc<str>,
    pub ty: Ty,
}

pub struct Binding {
    pub local: Local,
    /// Whether it draws from its value.
    pub draws: bool,
}

pub struct Branch {
    pub pattern: Pattern,
    pub locals: Vec<Local>,
}

/// The comments give the arguments, where they are not just the operands in order.
pub enum Node {
    Var(usize),
    Number(Number),
    Infinity,
    Bool(bool),
    /// Unit or a pair.
    Tuple,
    /// A case of `either`, or of `maybe` with `nothing` first.
    Inject(usize),
    Array,
    Index,
    Size,
    /// Each binding's value, and then the result.
    Block(Vec<Binding>),
    Function(Vec<Local>),
    Apply,
    If,
    /// The subject, and then each branch's body.
    Match(Vec<Branch>),

    /// To a wider number.
    Coerce,
    Sum,
    Product,
    Min,
    Max,
    And,
    Or,
    Not,
    Xor,
    Less,
    Equal,
    Negate,
    Reciprocal,
    Abs,
    Signum,
    Floor,
    NatPower,
    /// A primitive of the IR.
    Prim(braidc_ir::Prim),
    /// A function of the core library.
    Library(&'static str),

    /// Low, high, body.
    Summate(Local),
    Multiply(Local),
    Integrate(Local),
    /// Size, element.
    Tabulate(Local),
    Reduce,
    /// Low, high, reducer. A reducer is one of the next three nodes, or a `Tuple` of reducers.
    Bucket(Local),
    BucketAdd,
    /// Condition, reducer, reducer.
    BucketSplit,
    /// Size, slot, reducer.
    BucketIndex(Local),

    /// By the name that the core library knows it by.
    Distribution(&'static str),
    Return,
    Reject,
    Weight,
    Superpose,
    /// Size, element's measure.
    Plate(Local),
    /// First state, size, step.
    Chain(Local),
    Observe,
    /// Measure, integrand.
    Expect(Local),

    /// Well typed, but it cannot be built. The text names it.
    Unsupported(&'static str),
    /// Already reported as wrong.
    Error,
}

impl Term {
    pub fn new(node: Node, args: Vec<Term>, ty: Ty, span: Span) -> Term {
        Term { node, args, ty, span }
    }

    pub fn error(span: Span) -> Term {
        Term::new(Node::Error, vec![], Ty::Unknown, span)
    }

    /// The term under its coercion, if it has one.
    pub fn uncoerced(&self) -> &Term {
        if let Node::Coerce = self.node { &self.args[0] } else { self }
    }

    /// Whether `test` holds of a node that can take part in a draw.
    pub fn draws_with(&self, test: &impl Fn(&Node) -> bool) -> bool {
        let integrates = matches!(self.node, Node::Expect(_));
        test(&self.node) || !integrates && self.args.iter().any(|arg| arg.draws_with(test))
    }

    /// Hakaru does not evaluate a binding that nothing uses, so such a binding cannot fail.
    pub fn drop_unused_bindings(&mut self, used: &mut FxHashSet<usize>) {
        match &mut self.node {
            Node::Var(id) => _ = used.insert(*id),
            Node::Block(bindings) => {
                let mut result = self.args.pop().expect("a block has a result");
                result.drop_unused_bindings(used);
                let mut kept = Vec::new();
                for (binding, mut value) in bindings.drain(..).zip(self.args.drain(..)).rev() {
                    if binding.draws || used.contains(&binding.local.id) {
                        value.drop_unused_bindings(used);
                        kept.push((binding, value));
                    }
                }
                (*bindings, self.args) = kept.into_iter().rev().unzip();
                self.args.push(result);
            }
            _ => self.args.iter_mut().for_each(|arg| arg.drop_unused_bindings(used)),
        }
    }
}
