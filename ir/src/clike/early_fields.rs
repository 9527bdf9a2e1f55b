//! Reads all the wanted fields of a block at once, if one of them is consumed. Otherwise a later
//! read would keep the block alive, and the consumed field would not be unique.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::counts::WIDEST_DISMANTLED;
use super::ownership::Ownership;
use crate::passes::ScopedMap;
use crate::walk::Substitution;
use crate::{Atom, Block, Object, Op, Prim, Program, Stmt, Type, Var, VarSet};

/// A block, and how many fields it has.
type Whole = (Var, usize);

pub(super) fn as_read(stmt: &Stmt) -> Option<(Whole, usize)> {
    match stmt.as_prim()? {
        (Prim::Object(Object::Field { at, of }), &[Atom::Var(whole)]) => Some(((whole, of), at)),
        _ => None,
    }
}

pub(super) fn run(program: &mut Program, body: &mut Block, ownership: &Ownership) {
    let (mut wanted, mut worthwhile) =
        (FxHashMap::<Whole, BTreeSet<usize>>::default(), VarSet::default());
    body.for_stmts(&mut |stmt| {
        if let Some((whole, at)) = as_read(stmt).filter(|((_, of), _)| *of <= WIDEST_DISMANTLED) {
            wanted.entry(whole).or_default().insert(at);
            worthwhile.extend(ownership.is_consumed(stmt.results[0]).then_some(whole.0));
        }
    });
    wanted
        .retain(|(whole, _), _| worthwhile.contains(whole) && !ownership.is_lasting(*whole, None));
    if !wanted.is_empty() {
        let mut reader =
            Reader { program, wanted, read: ScopedMap::default(), same: Substitution::default() };
        reader.block(body);
        body.substitute(&reader.same);
        drop_unused_reads(body, &body.use_counts());
    }
}

struct Reader<'a> {
    program: &'a mut Program,
    wanted: FxHashMap<Whole, BTreeSet<usize>>,
    read: ScopedMap<(Whole, usize), Var>,
    same: Substitution,
}

impl Reader<'_> {
    fn block(&mut self, block: &mut Block) {
        let scope = self.read.enter();
        for mut stmt in std::mem::take(&mut block.stmts) {
            stmt.op.blocks_mut().for_each(|inner| self.block(inner));
            let Some((whole, at)) =
                as_read(&stmt).filter(|(whole, _)| self.wanted.contains_key(whole))
            else {
                block.stmts.push(stmt);
                continue;
            };
            if self.read.get(&(whole, at)).is_none() {
                let block_var = Atom::Var(whole.0).substituted(&self.same);
                for &at in &self.wanted[&whole] {
                    let field = self.program.new_var(Type::Any);
                    let op =
                        Op::Prim(Prim::Object(Object::Field { at, of: whole.1 }), vec![block_var]);
                    block.stmts.push(Stmt { results: vec![field], op });
                    self.read.insert((whole, at), field);
                }
            }
            let field = Atom::Var(*self.read.get(&(whole, at)).expect("it has been read"));
            self.program.inherit_name(stmt.results[0], field);
            self.same.insert(stmt.results[0], field);
        }
        self.read.leave(scope);
    }
}

fn drop_unused_reads(block: &mut Block, uses: &FxHashMap<Var, usize>) {
    block.stmts.retain(|stmt| as_read(stmt).is_none() || uses.contains_key(&stmt.results[0]));
    block
        .stmts
        .iter_mut()
        .flat_map(|stmt| stmt.op.blocks_mut())
        .for_each(|inner| drop_unused_reads(inner, uses));
}
