//! Finds the iterations of a loop in which its tests of the index all go the usual way: the bounds
//! checks, clamps and tests for the rim of a stencil. Those iterations can do without them.

use rustc_hash::FxHashMap;

use crate::passes::simplify_block;
use crate::walk::Substitution;
use crate::{Arith, Atom, Block, Build, Builder, IntWidth, Op, Prim, Stmt, Type, Var, VarSet};

/// A test against a constant up to this size is taken to be of the first iterations.
const WIDEST_RIM: u64 = 8;
/// Numbers within this cannot overflow when they are added.
const MODEST: i64 = 1 << 60;

/// `body` does what the loop's does in `start..end`, which lies within the loop's range.
pub(super) struct Interior {
    pub body: Block,
    pub start: Atom,
    pub end: Atom,
}

pub(super) fn of(builder: &mut Builder, body: &Block, count: Atom) -> Interior {
    let mut body = builder.copy_block(body);
    let mut finder = Finder {
        inside: body.bound_vars(),
        offsets: FxHashMap::from_iter([(body.params[0], Atom::Int(0))]),
        invariants: Substitution::default(),
        has_rim: false,
        start: Atom::Int(0),
        end: count,
        replaced: Substitution::default(),
        builder,
    };
    finder.visit(&mut body, Finder::usual_value);
    if finder.has_rim {
        finder.visit(&mut body, Finder::usual_of_row);
    }
    let Finder { mut start, mut end, replaced, .. } = finder;
    if !replaced.is_empty() {
        body.substitute(&replaced);
        body = simplify_block(builder, body);
        start = builder.prim(Prim::Min, &[start, count]);
        end = builder.prim(Prim::Min, &[end, Atom::Int(MODEST)]);
        end = builder.prim(Prim::Max, &[start, end]);
    }
    Interior { body, start, end }
}

struct Finder<'a> {
    builder: &'a mut Builder,
    inside: VarSet,
    /// For the variables that are the index plus an amount that the loop does not change.
    offsets: FxHashMap<Var, Atom>,
    /// What the body computes the same way each time, computed before the loop.
    invariants: Substitution,
    has_rim: bool,
    start: Atom,
    end: Atom,
    replaced: Substitution,
}

impl Finder<'_> {
    fn visit(&mut self, block: &mut Block, usual_value: fn(&mut Self, &mut Stmt) -> Option<Atom>) {
        block.stmts.retain_mut(|stmt| {
            stmt.op.blocks_mut().for_each(|inner| self.visit(inner, usual_value));
            let usual = usual_value(self, stmt);
            self.replaced.extend(usual.map(|value| (stmt.results[0], value)));
            usual.is_none()
        });
    }

    fn wrapping(&mut self, op: Arith, a: Atom, b: Atom) -> Atom {
        self.builder.folded(Prim::Wrapping(op, IntWidth::FULL), &[a, b])
    }

    fn resolved(&self, atom: Atom) -> Atom {
        atom.substituted(&self.replaced).substituted(&self.invariants)
    }

    /// The interior is empty unless the condition is as expected.
    fn expect(&mut self, condition: Atom, truth: bool) -> Atom {
        let (then, otherwise) =
            if truth { (self.end, Atom::Int(0)) } else { (Atom::Int(0), self.end) };
        self.end = self.builder.prim(Prim::Select, &[condition, then, otherwise]);
        Atom::Bool(truth)
    }

    /// A row with a rim is itself seldom part of the rim, in the tests that do not involve the index.
    fn usual_of_row(&mut self, stmt: &mut Stmt) -> Option<Atom> {
        let is_fixed = |atom: &Atom| !self.resolved(*atom).is_in(&self.inside);
        let (condition, truth) = match &mut stmt.op {
            Op::Prim(prim @ (Prim::Equal | Prim::InBounds), args) if args.iter().all(is_fixed) => {
                let operands = [args[0], args[1]].map(|it| self.resolved(it));
                let condition = self.builder.prim(*prim, &operands);
                return Some(self.expect(condition, *prim == Prim::InBounds));
            }
            Op::Prim(prim @ (Prim::Check(_) | Prim::Or), args) => (&mut args[0], *prim != Prim::Or),
            Op::If(branch) if branch.then.results == [Atom::Bool(true)] => {
                (&mut branch.condition, false)
            }
            _ => return None,
        };
        if condition.var().is_some() && !condition.is_in(&self.inside) {
            *condition = self.expect(*condition, truth);
        }
        None
    }

    fn usual_value(&mut self, stmt: &mut Stmt) -> Option<Atom> {
        let (prim, &[a, b]) = stmt.as_prim()? else { return None };
        let [a, b] = [a, b].map(|it| self.resolved(it));
        if let Prim::Arith(op) | Prim::Wrapping(op, IntWidth::FULL) = prim
            && !(a.is_in(&self.inside) || b.is_in(&self.inside))
            && self.builder.ty(a) == Type::INT
        {
            let value = self.wrapping(op, a, b);
            self.invariants.insert(stmt.results[0], value);
        }
        let is_first = a.is_in(&self.inside);
        let (moving, fixed) = if is_first { (a, b) } else { (b, a) };
        let offset = *self.offsets.get(&moving.var()?)?;
        if fixed.is_in(&self.inside) || self.builder.ty(fixed) != Type::INT {
            return None;
        }
        let is_early = fixed.int().is_some_and(|known| known.unsigned_abs() <= WIDEST_RIM);
        let truth = match prim {
            Prim::Arith(op) | Prim::Wrapping(op, IntWidth::FULL) => {
                if op == Arith::Add || op == Arith::Sub && is_first {
                    let offset = self.wrapping(op, offset, fixed);
                    self.offsets.insert(stmt.results[0], offset);
                }
                return None;
            }
            Prim::Min | Prim::Max => {
                self.keep(offset, fixed, 0, prim == Prim::Max);
                return Some(moving);
            }
            Prim::InBounds if is_first => {
                self.keep(offset, Atom::Int(0), 0, true);
                self.keep(offset, fixed, 0, false);
                true
            }
            Prim::Equal => {
                self.has_rim = true;
                self.keep(offset, fixed, is_early.into(), is_early);
                false
            }
            Prim::Less | Prim::LessEqual => {
                self.keep(offset, fixed, (is_first == (prim == Prim::LessEqual)).into(), is_early);
                is_first != is_early
            }
            _ => return None,
        };
        Some(Atom::Bool(truth))
    }

    /// Keeps the iterations in which the index plus `offset` has reached `limit + extra`, or has not.
    fn keep(&mut self, offset: Atom, limit: Atom, extra: i64, has_reached: bool) {
        for number in [offset, limit] {
            let raised = self.wrapping(Arith::Add, number, Atom::Int(MODEST));
            let is_modest = self.builder.folded(Prim::InBounds, &[raised, Atom::Int(2 * MODEST)]);
            self.expect(is_modest, true);
        }
        let limit = self.wrapping(Arith::Add, limit, Atom::Int(extra));
        let edge = self.wrapping(Arith::Sub, limit, offset);
        match has_reached {
            true => self.start = self.builder.folded(Prim::Max, &[self.start, edge]),
            false => self.end = self.builder.folded(Prim::Min, &[self.end, edge]),
        }
    }
}
