//! From the typed tree to core IR.

mod entry;
mod expect;
mod guests;
mod labels;
mod loops;
mod measures;
mod numbers;

use braidc_ir::matching::{self, Arm, Pattern};
use braidc_ir::{Atom, Build, Builder, Position, Prim, Type};
use braidc_source::{Diagnostic, Diagnostics, Sources};
use rustc_hash::FxHashMap;

use crate::typed::{Binding, Local, Node, Term};
use crate::types::Ty;
pub use entry::{program, shape};
use measures::Facets;

struct Lowering<'a> {
    builder: &'a mut Builder,
    sources: &'a Sources,

    errors: Diagnostics,
    values: FxHashMap<usize, Atom>,
    /// For a function bound to a name, a closure that takes all its arguments at once.
    uncurried: FxHashMap<usize, Atom>,
    /// What measure values offer, and what has been asked of them.
    facets: Facets,
    needed_facets: Facets,
    /// Whether the code being written is a facet that the program may never call.
    speculative: bool,
    /// Whether any draw of the program can be rejected.
    rejects: bool,
}

impl Build for Lowering<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Lowering<'_> {
    fn position(&self, term: &Term) -> Position {
        self.sources.position(term.span)
    }

    fn ir_type(&self, ty: &Ty) -> Type {
        match ty {
            Ty::Nat | Ty::Int => Type::INT,
            Ty::Prob => Type::PROB,
            Ty::Real => Type::F64,
            Ty::Bool => Type::BOOL,
            Ty::Unit => Type::unit(),
            Ty::Array(element) => Type::array(self.ir_type(element)),
            Ty::Pair(a, b) => Type::Tuple([self.ir_type(a), self.ir_type(b)].into()),
            Ty::Either(a, b) => Type::Sum([self.ir_type(a), self.ir_type(b)].into()),
            Ty::Maybe(a) => Type::Sum([Type::unit(), self.ir_type(a)].into()),
            Ty::Function(a, b) => Type::function(vec![self.ir_type(a)], vec![self.ir_type(b)]),
            Ty::Measure(outcome) => self.facets.measure_type(self.ir_type(outcome)),
            Ty::Unknown => unreachable!("only well-typed programs are lowered"),
        }
    }

    /// Refuses the program; or, where it may never get here, stops it if it does.
    fn unsupported(&mut self, term: &Term, what: &str) {
        let message = format!("{what} is not supported yet");
        if self.speculative {
            self.check(Atom::Bool(false), &self.position(term), &message, &[]);
        } else {
            self.errors.push(Diagnostic::new(term.span, message));
        }
    }

    fn define(&mut self, local: &Local, value: Atom) {
        self.builder.suggest_name(value, local.name.clone());
        self.values.insert(local.id, value);
    }

    fn define_all(&mut self, locals: &[Local], values: &[Atom]) {
        locals.iter().zip(values).for_each(|(local, &value)| self.define(local, value));
    }

    /// A closure that binds the locals and then runs `body`.
    fn closure(&mut self, locals: &[Local], body: impl FnOnce(&mut Self) -> Vec<Atom>) -> Atom {
        let params: Vec<Type> = locals.iter().map(|local| self.ir_type(&local.ty)).collect();
        self.lambda(&params, |this, args| {
            this.define_all(locals, args);
            body(this)
        })
    }

    fn all(&mut self, terms: &[Term]) -> Vec<Atom> {
        terms.iter().map(|term| self.value(term)).collect()
    }

    fn value(&mut self, term: &Term) -> Atom {
        let args = term.args.as_slice();
        match &term.node {
            Node::Var(id) => self.values[id],
            Node::Bool(truth) => Atom::Bool(*truth),
            Node::Tuple => {
                let fields = self.all(args);
                self.prim(Prim::Tuple, &fields)
            }
            Node::Inject(case) => {
                let payload = self.all(args).pop().unwrap_or_else(|| self.prim(Prim::Tuple, &[]));
                self.typed_prim(Prim::Inject(*case), &[payload], self.ir_type(&term.ty))
            }
            Node::Array => {
                let elements = self.all(args);
                self.typed_prim(Prim::Array, &elements, self.ir_type(&term.ty))
            }
            Node::Index => {
                let (array, index) = (self.value(&args[0]), self.value(&args[1]));
                let size = self.prim(Prim::Length, &[array]);
                self.check_index(
                    term,
                    index,
                    size,
                    "index {} is out of bounds for an array of size {}",
                );
                self.prim(Prim::Index, &[array, index])
            }
            Node::Size => {
                let array = self.value(&args[0]);
                self.prim(Prim::Length, &[array])
            }
            Node::Block(bindings) if bindings.iter().any(|binding| binding.draws) => {
                self.measure_value(term)
            }
            Node::Block(bindings) => {
                let result = self.plain_bindings(bindings, args);
                self.value(result)
            }
            Node::Function(locals) => self.function(locals, &args[0]).0,
            Node::Apply => self.call(&args[0], &args[1..]),
            Node::If | Node::Match(_) => {
                self.branch(term, &mut |this, body| vec![this.value(body)])[0]
            }
            Node::Summate(_)
            | Node::Multiply(_)
            | Node::Integrate(_)
            | Node::Tabulate(_)
            | Node::Reduce
            | Node::Bucket(_) => self.iteration(term),
            Node::Distribution(_)
            | Node::Return
            | Node::Reject
            | Node::Weight
            | Node::Superpose
            | Node::Plate(_)
            | Node::Chain(_)
            | Node::Observe => self.measure_value(term),
            Node::Expect(local) => {
                let integrand =
                    self.closure(std::slice::from_ref(local), |this| vec![this.value(&args[1])]);
                self.integral(&args[0], integrand, None)
            }
            Node::Offered(offer) => self.offered(offer, term),
            Node::Unsupported(what) => {
                self.unsupported(term, what);
                self.placeholder(self.ir_type(&term.ty))
            }
            _ => self.operation(term),
        }
    }

    fn check_index(&mut self, term: &Term, index: Atom, size: Atom, message: &str) {
        let exists = self.prim(Prim::InBounds, &[index, size]);
        self.check(exists, &self.position(term), message, &[index, size]);
    }

    fn plain_binding(&mut self, local: &Local, value: &Term) -> Atom {
        let Node::Function(locals) = &value.node else { return self.value(value) };
        let (curried, uncurried) = self.function(locals, &value.args[0]);
        self.builder.suggest_name(uncurried, local.name.clone());
        self.uncurried.insert(local.id, uncurried);
        curried
    }

    /// Binds the values that `args` starts with, and gives the term after them.
    fn plain_bindings<'t>(&mut self, bindings: &[Binding], args: &'t [Term]) -> &'t Term {
        for (binding, value) in bindings.iter().zip(args) {
            let value = self.plain_binding(&binding.local, value);
            self.define(&binding.local, value);
        }
        &args[bindings.len()]
    }

    /// Gives the function as a value, and as a closure of all its parameters.
    fn function(&mut self, locals: &[Local], body: &Term) -> (Atom, Atom) {
        let uncurried = self.closure(locals, |this| vec![this.value(body)]);
        let curried = if locals.len() == 1 {
            uncurried
        } else {
            self.curry(uncurried, locals, &mut Vec::new())
        };
        (curried, uncurried)
    }

    fn curry(&mut self, uncurried: Atom, missing: &[Local], given: &mut Vec<Atom>) -> Atom {
        let Some((next, rest)) = missing.split_first() else {
            return self.apply(uncurried, given)[0];
        };
        self.lambda(&[self.ir_type(&next.ty)], |this, args| {
            given.push(args[0]);
            vec![this.curry(uncurried, rest, given)]
        })
    }

    fn call(&mut self, function: &Term, args: &[Term]) -> Atom {
        let arity = |this: &Self, closure: Atom| {
            this.builder.type_of(closure).signature().map_or(0, |s| s.params.len())
        };
        let known =
            if let Node::Var(id) = function.node { self.uncurried.get(&id).copied() } else { None };
        let mut callee = known
            .filter(|&known| arity(self, known) <= args.len())
            .unwrap_or_else(|| self.value(function));
        let mut rest = args;
        while !rest.is_empty() {
            let now;
            (now, rest) = rest.split_at(arity(self, callee));
            let values = self.all(now);
            callee = self.apply(callee, &values)[0];
        }
        callee
    }

    /// Lowers an `if` or a `match`, with `body` for each of its branches.
    fn branch(
        &mut self,
        term: &Term,
        body: &mut dyn FnMut(&mut Self, &Term) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let subject = self.value(&term.args[0]);
        let Node::Match(branches) = &term.node else {
            let [then, otherwise] =
                [1, 2].map(|at| self.block(&[], |this, _| body(this, &term.args[at])));
            return self.emit_if(braidc_ir::If {
                condition: subject,
                rare: false,
                then,
                otherwise,
            });
        };
        let mut bodies = Vec::new();
        for (branch, result) in branches.iter().zip(&term.args[1..]) {
            bodies.push(self.closure(&branch.locals, |this| body(this, result)));
        }
        let results = self.ty(bodies[0]).signature().expect("they are closures").results.clone();
        let patterns = branches.iter().map(|branch| branch.pattern.clone()).chain([Pattern::ANY]);
        let arms: Vec<Arm> = patterns.map(|pattern| Arm { pattern, is_small: true }).collect();
        matching::compile(self, subject, &arms, &mut |this, arm, values| match bodies.get(arm) {
            Some(&body) => this.apply(body, values),
            None => {
                this.check(
                    Atom::Bool(false),
                    &this.position(term),
                    "no branch matches the value",
                    &[],
                );
                this.placeholders(&results)
            }
        })
    }
}
