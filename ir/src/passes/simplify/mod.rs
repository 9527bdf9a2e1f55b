//! The simplifier: constant folding, algebra, common subexpressions, known conditions, inlining,
//! and the unrolling of tiny loops. It walks forwards once a round, and dead code goes after each.

mod branches;
mod loops;
mod objects;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::algebra::{self, Definitions, Rewrite};
use super::fingerprint::{self, Fingerprint};
use super::scoped::ScopedMap;
use super::{dead_code, fold};
use crate::walk::{Substitution, VarSet};
use crate::{Atom, Block, Build, Builder, Effect, IntWidth, Op, Prim, Stmt, Type, Var, atoms};

const MOST_ROUNDS: usize = 8;

/// Statements with blocks are compared for equality up to this size.
const LARGEST_SHARED: usize = 200;
/// A literal array up to this long is indexed by comparisons, so that it needs no memory.
const LONGEST_SELECTION: usize = 4;

pub(super) fn run(builder: &mut Builder, mut body: Block, width: IntWidth) -> Block {
    // Inlining and unrolling may double a function, and add this much more.
    let mut fuel = body.size() + 10 * builder.inlining.largest;
    dead_code::run(builder, &mut body);
    for _ in 0..MOST_ROUNDS {
        let size = body.size();
        let mut simplifier = Simplifier {
            applied_once: applied_once(&body),
            builder,
            width,
            fuel,
            changed: false,
            replaced: Substitution::default(),
            definitions: Definitions::default(),
            closures: FxHashMap::default(),
            lengths: FxHashMap::default(),
            available: ScopedMap::default(),
            truths: ScopedMap::default(),
        };
        body = simplifier.simplify_block(body, None);
        let changed = simplifier.changed;
        fuel = simplifier.fuel;
        dead_code::run(builder, &mut body);
        if !changed && body.size() == size {
            break;
        }
    }
    body
}

/// The variables whose only use is to be applied.
fn applied_once(body: &Block) -> VarSet {
    let uses = body.use_counts();
    let mut once = VarSet::default();
    body.for_stmts(&mut |stmt| {
        if let Some((Prim::Apply, &[Atom::Var(callee), ..])) = stmt.as_prim() {
            once.extend(Some(callee).filter(|callee| uses[callee] == 1));
        }
    });
    once
}

enum Closure {
    /// Not simplified yet. It moves to its one use.
    Postponed(Block),
    Small(Rc<Block>),
}

struct Simplifier<'a> {
    builder: &'a mut Builder,
    width: IntWidth,
    /// How many more statements may be copied.
    fuel: usize,
    /// Whether another round may find more.
    changed: bool,
    applied_once: VarSet,
    replaced: Substitution,
    definitions: Definitions,
    closures: FxHashMap<Var, Closure>,
    /// The lengths of the arrays that loops make.
    lengths: FxHashMap<Var, Atom>,
    available: ScopedMap<Fingerprint, Vec<Atom>>,
    truths: ScopedMap<Var, bool>,
}

impl Build for Simplifier<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Simplifier<'_> {
    fn resolve(&self, atom: Atom) -> Atom {
        let atom = atom.substituted(&self.replaced);
        atom.var().and_then(|var| self.truths.get(&var)).map_or(atom, |&truth| Atom::Bool(truth))
    }

    fn replace(&mut self, vars: &[Var], values: &[Atom]) {
        for (&var, &value) in vars.iter().zip(values) {
            self.builder.inherit_name(var, value);
            self.replaced.insert(var, value);
        }
    }

    fn assume(&mut self, condition: Atom, truth: bool) {
        let Some(var) = condition.var().filter(|var| self.truths.get(var).is_none()) else {
            return;
        };
        self.truths.insert(var, truth);
        match (self.definitions.get(&var), truth) {
            (Some((Prim::Not, args)), _) => self.assume(args[0], !truth),
            (Some((Prim::And, args)), true) | (Some((Prim::Or, args)), false) => {
                args.clone().into_iter().for_each(|part| self.assume(part, truth));
            }
            _ => {}
        }
    }

    fn spend(&mut self, statements: usize) -> bool {
        self.fuel.checked_sub(statements).map(|left| self.fuel = left).is_some()
    }

    fn simplify_block(&mut self, mut block: Block, assumed: Option<(Atom, bool)>) -> Block {
        let (available, truths) = (self.available.enter(), self.truths.enter());
        if let Some((condition, truth)) = assumed {
            self.assume(condition, truth);
        }
        let params = std::mem::take(&mut block.params);
        let (stmts, results) = self.capture(|this| this.inline(block, &[]));
        self.available.leave(available);
        self.truths.leave(truths);
        Block { params, stmts, results }
    }

    /// Simplifies a block into the current one.
    fn inline(&mut self, block: Block, args: &[Atom]) -> Vec<Atom> {
        self.replace(&block.params, args);
        block.stmts.into_iter().for_each(|stmt| self.stmt(stmt));
        block.results.iter().map(|&atom| self.resolve(atom)).collect()
    }

    fn inline_copy(&mut self, block: &Block, args: &[Atom]) -> Vec<Atom> {
        self.changed = true;
        let copy = self.builder.copy_block(block);
        self.inline(copy, args)
    }

    fn stmt(&mut self, Stmt { results, mut op }: Stmt) {
        op.for_operands_mut(|atom| *atom = self.resolve(*atom));
        match op {
            Op::Prim(prim, args) => self.primitive(results, prim, args),
            Op::If(branch) => self.branch(results, *branch),
            Op::Switch(switch) => self.switch_on(results, *switch),
            Op::For(each) => self.for_loop(results, *each),
            Op::While(repeat) => self.while_loop(results, *repeat),
            Op::Lambda(body) if self.applied_once.contains(&results[0]) => {
                self.closures.insert(results[0], Closure::Postponed(*body));
            }
            Op::Lambda(body) => {
                let mut body = self.simplify_block(*body, None);
                let largest = self.builder.inlining.largest;
                if body.size() <= 4 * largest {
                    dead_code::run(self.builder, &mut body);
                }
                if body.size() <= largest {
                    self.closures.insert(results[0], Closure::Small(Rc::new(body.clone())));
                }
                self.push(Stmt { results, op: Op::Lambda(Box::new(body)) });
            }
            Op::Stream(body) => {
                let body = self.simplify_block(*body, None);
                self.push(Stmt { results, op: Op::Stream(Box::new(body)) });
            }
        }
    }

    /// Adds a statement, unless one before it computes the same. Says whether it was added.
    fn share(&mut self, stmt: Stmt) -> bool {
        if self.builder.effect(&stmt.op) < Effect::Effectful && stmt.op.size() <= LARGEST_SHARED {
            let fingerprint = fingerprint::of(self.builder, &stmt);
            if let Some(values) = self.available.get(&fingerprint).cloned() {
                self.replace(&stmt.results, &values);
                return false;
            }
            self.available.insert(fingerprint, atoms(&stmt.results));
        }
        self.push(stmt);
        true
    }

    fn simplified_prim(&mut self, prim: Prim, args: &[Atom], ty: Type) -> Atom {
        let result = self.builder.new_var(ty);
        self.primitive(vec![result], prim, args.to_vec());
        self.resolve(result.into())
    }

    fn primitive(&mut self, results: Vec<Var>, prim: Prim, args: Vec<Atom>) {
        if let Some(values) = self.known_results(prim, &args, &results) {
            return self.replace(&results, &values);
        }
        match algebra::rewrite(self.builder, &self.definitions, prim, &args) {
            Some(Rewrite::Value(value)) => return self.replace(&results, &[value]),
            Some(Rewrite::Prim(prim, args)) => return self.primitive(results, prim, args),
            None => {}
        }
        if let [result] = results[..] {
            self.definitions.insert(result, (prim, args.clone()));
        }
        let checked = matches!(prim, Prim::Check(_)).then(|| args[0]);
        self.share(Stmt { results, op: Op::Prim(prim, args) });
        if let Some(condition) = checked {
            self.assume(condition, true);
        }
    }

    fn known_results(&mut self, prim: Prim, args: &[Atom], results: &[Var]) -> Option<Vec<Atom>> {
        match (prim, args) {
            (Prim::Call(function), _) => self.inline_call(function, args),
            (Prim::Object(object), _) => {
                Some(vec![self.known_object(object, args, *results.first()?)?])
            }
            (Prim::Check(_), [Atom::Bool(true), ..]) => Some(vec![]),
            (Prim::Apply, [Atom::Var(callee), args @ ..]) => self.inline_closure(*callee, args),
            (Prim::Length, [Atom::Var(array)]) => Some(vec![*self.lengths.get(array)?]),
            (Prim::Index, &[Atom::Var(array), index @ Atom::Var(_)]) => {
                Some(vec![self.select_element(array, index)?])
            }
            _ => Some(vec![fold::constant(prim, args, self.width)?]),
        }
    }

    fn inline_closure(&mut self, callee: Var, args: &[Atom]) -> Option<Vec<Atom>> {
        match self.closures.remove(&callee)? {
            Closure::Postponed(body) => {
                self.changed = true;
                Some(self.inline(body, args))
            }
            Closure::Small(body) => {
                self.closures.insert(callee, Closure::Small(body.clone()));
                self.spend(body.size()).then(|| self.inline_copy(&body, args))
            }
        }
    }

    fn select_element(&mut self, array: Var, index: Atom) -> Option<Atom> {
        let (Prim::Array, elements) = self.definitions.get(&array)? else { return None };
        let constant = elements.iter().all(|element| element.is_constant());
        let longest = if constant { LONGEST_SELECTION } else { 2 * LONGEST_SELECTION };
        let elements = Some(elements).filter(|elements| elements.len() <= longest)?.clone();
        let (&last, others) = elements.split_last()?;
        let ty = Type::Scalar(self.ty(last).scalar()?);
        Some(others.iter().enumerate().rev().fold(last, |later, (at, &element)| {
            let chosen =
                self.simplified_prim(Prim::Equal, &[index, Atom::Int(at as i64)], Type::BOOL);
            self.simplified_prim(Prim::Select, &[chosen, element, later], ty.clone())
        }))
    }
}
