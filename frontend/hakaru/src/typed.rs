//! The typed tree: names resolved, coercions explicit, and every node of one shape.

use std::rc::Rc;

use braidc_ir::matching::Pattern;
use braidc_source::Span;
use braidc_source::guests::Offer;
use rustc_hash::FxHashSet;

use crate::number::Number;
use crate::types::Ty;

#[derive(Clone)]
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

#[derive(Clone)]
pub struct Binding {
    pub local: Local,
    /// Whether it draws from its value.
    pub draws: bool,
}

#[derive(Clone)]
pub struct Branch {
    pub pattern: Pattern,
    pub locals: Vec<Local>,
}

/// The comments give the arguments, where they are not just the operands in order.
#[derive(Clone)]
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
    /// A definition in another language, on all its arguments.
    Offered(Rc<Offer>),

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
    fn without_unused(&self, used: &mut FxHashSet<usize>) -> Term {
        match &self.node {
            Node::Block(bindings) => return self.part(bindings.len(), used),
            Node::Var(id) => _ = used.insert(*id),
            _ => {}
        }
        let args = self.args.iter().map(|arg| arg.without_unused(used)).collect();
        Term::new(self.node.clone(), args, self.ty.clone(), self.span)
    }

    /// Of a block: one of its values, or its result, after the bindings that are needed for it.
    pub fn part(&self, at: usize, used: &mut FxHashSet<usize>) -> Term {
        let Node::Block(bindings) = &self.node else { unreachable!("only a block has parts") };
        let (result, mut kept) = (self.args[at].without_unused(used), Vec::new());
        for (binding, value) in bindings[..at].iter().zip(&self.args).rev() {
            if binding.draws || used.contains(&binding.local.id) {
                kept.push((binding.clone(), value.without_unused(used)));
            }
        }
        let (bindings, mut args): (_, Vec<Term>) = kept.into_iter().rev().unzip();
        let ty = result.ty.clone();
        args.push(result);
        Term::new(Node::Block(bindings), args, ty, self.span)
    }
}
