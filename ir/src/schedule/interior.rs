//! Finds the iterations of a loop in which its tests of the index all go the usual way: the bounds
//! checks, clamps and tests for the rim of a stencil. Those iterations can do without them.

use rustc_hash::FxHashMap;

use crate::passes::simplify_block;
use crate::walk::Substitution;
use crate::{Arith, Atom, Block, Build, Builder, IntWidth, Prim, Stmt, Type, Var, VarSet};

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
        start: Atom::Int(0),
        end: count,
        replaced: Substitution::default(),
        builder,
    };
    finder.visit(&mut body);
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
    start: Atom,
    end: Atom,
    replaced: Substitution,
}

impl Finder<'_> {
    fn visit(&mut self, block: &mut Block) {
        block.stmts.retain_mut(|stmt| {
            stmt.op.blocks_mut().for_each(|inner| self.visit(inner));
            let usual = self.usual_value(stmt);
            self.replaced.extend(usual.map(|value| (stmt.results[0], value)));
            usual.is_none()
        });
    }

    fn wrapping(&mut self, op: Arith, a: Atom, b: Atom) -> Atom {
        self.builder.folded(Prim::Wrapping(op, IntWidth::FULL), &[a, b])
    }

    fn usual_value(&mut self, stmt: &Stmt) -> Option<Atom> {
        let (prim, &[a, b]) = stmt.as_prim()? else { return None };
        let [a, b] = [a, b].map(|it| it.substituted(&self.replaced));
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
            self.end = self.builder.prim(Prim::Select, &[is_modest, self.end, Atom::Int(0)]);
        }
        let limit = self.wrapping(Arith::Add, limit, Atom::Int(extra));
        let edge = self.wrapping(Arith::Sub, limit, offset);
        match has_reached {
            true => self.start = self.builder.folded(Prim::Max, &[self.start, edge]),
            false => self.end = self.builder.folded(Prim::Min, &[self.end, edge]),
        }
    }
}
