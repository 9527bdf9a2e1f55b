//! For a target that counts no references: copies arrays so that every update can be in place.
//!
//! An array that may reach an update has one name at a time. It is copied wherever it is passed on
//! and still needed. One that another array or a closure may hold is always needed.

use rustc_hash::FxHashMap;

use crate::{Atom, Block, Build, Builder, Memory, Op, Prim, Stmt, Var, VarSet};

pub(super) fn run(builder: &mut Builder) {
    let updated = updated_arrays(builder);
    if updated.is_empty() {
        return;
    }
    for id in builder.reachable_functions() {
        let mut body = std::mem::take(&mut builder.functions[id].body);
        let mut copier = Copier { builder, updated: &updated, held: held_arrays(&body) };
        copier.block(&mut body, &mut VarSet::default());
        if copier.builder.entries.contains(&id) {
            let copies = body.params.iter_mut().flat_map(|param| copier.detached(param)).collect();
            body.stmts = [copies, body.stmts].concat();
        }
        builder.functions[id].body = body;
    }
}

/// The variables whose arrays may reach an update.
fn updated_arrays(builder: &Builder) -> VarSet {
    let (mut sources, mut pending) = (FxHashMap::<Var, Vec<Var>>::default(), Vec::new());
    let mut flow = |from: &[Atom], to: &[Var]| {
        for (from, &to) in from.iter().zip(to).filter(|(_, to)| builder.vars[**to].ty.is_managed())
        {
            sources.entry(to).or_default().extend(from.var());
        }
    };
    for id in builder.reachable_functions() {
        builder.functions[id].body.for_stmts(&mut |Stmt { results, op }| {
            let (first, params, next) = match op {
                Op::Prim(prim, args) if prim.updates() => return pending.extend(args[0].var()),
                Op::Prim(Prim::Call(callee), args) => {
                    let body = &builder.functions[*callee].body;
                    flow(args, &body.params);
                    return flow(&body.results, results);
                }
                Op::For(each) => (&each.state, &each.body.params[1..], &each.body.results[..]),
                Op::While(it) => (&it.state, &it.body.params[..], &it.body.results[1..]),
                _ => return op.blocks().for_each(|branch| flow(&branch.results, results)),
            };
            for (from, to) in itertools::iproduct!([first, next], [params, results]) {
                flow(from, to);
            }
        });
    }
    let mut updated = VarSet::default();
    while let Some(var) = pending.pop() {
        updated.insert(var);
        pending.extend(sources.remove(&var).unwrap_or_default());
    }
    updated
}

fn held_arrays(body: &Block) -> VarSet {
    let mut held = VarSet::default();
    let vars = |atoms: &[Atom]| atoms.iter().filter_map(|atom| atom.var()).collect::<Vec<_>>();
    body.for_stmts(&mut |Stmt { results, op }| match op {
        Op::Prim(Prim::Index, _) => held.extend(results),
        Op::Prim(Prim::Apply, args) => held.extend(vars(args).iter().chain(results)),
        Op::Prim(Prim::Array, args) => held.extend(vars(args)),
        Op::Prim(Prim::Memory(Memory::Store), args) => held.extend(args[2].var()),
        Op::Lambda(body) => held.extend(body.free_vars().iter().chain(&body.params)),
        _ => {}
    });
    held
}

struct Copier<'a> {
    builder: &'a mut Builder,
    updated: &'a VarSet,
    held: VarSet,
}

impl Copier<'_> {
    fn copy(&mut self, array: Var, into: Var) -> [Stmt; 2] {
        let length = self.builder.new_var(crate::Type::INT);
        let whole = vec![array.into(), Atom::Int(0), length.into()];
        [
            Stmt { results: vec![length], op: Op::Prim(Prim::Length, vec![array.into()]) },
            Stmt { results: vec![into], op: Op::Prim(Prim::Slice, whole) },
        ]
    }

    fn twin(&mut self, array: Var) -> Var {
        let ty = self.builder.ty(array.into());
        self.builder.new_var_like(array, ty)
    }

    /// Renames the definition of an array that outlives the function, and copies it to the old name.
    fn detached(&mut self, array: &mut Var) -> Vec<Stmt> {
        if !self.updated.contains(array) {
            return vec![];
        }
        let (copy, original) = (*array, self.twin(*array));
        *array = original;
        self.copy(original, copy).into()
    }

    /// Gives the copies that must come first.
    fn pass_on(&mut self, arrays: &mut [Atom], needed: &mut VarSet) -> Vec<Stmt> {
        let mut copies = Vec::new();
        for atom in arrays {
            if let Atom::Var(array) = *atom
                && self.updated.contains(&array)
                && (!needed.insert(array) || self.held.contains(&array))
            {
                let copy = self.twin(array);
                copies.extend(self.copy(array, copy));
                *atom = copy.into();
            }
        }
        copies
    }

    /// `needed` has the arrays that are used after the block, and then those used from its start on.
    fn block(&mut self, block: &mut Block, needed: &mut VarSet) {
        let mut backwards = self.pass_on(&mut block.results, needed);
        backwards.reverse();
        while let Some(mut stmt) = block.stmts.pop() {
            needed.retain(|var| !stmt.results.contains(var));
            if let Op::Prim(Prim::Array, _) = stmt.op {
                backwards.extend(self.detached(&mut stmt.results[0]).into_iter().rev());
            }
            let copies = self.op(&mut stmt.op, needed);
            backwards.extend([stmt].into_iter().chain(copies.into_iter().rev()));
        }
        block.stmts.extend(backwards.into_iter().rev());
    }

    fn op(&mut self, op: &mut Op, needed: &mut VarSet) -> Vec<Stmt> {
        let updated = self.updated;
        let mut need = |vars: &mut dyn Iterator<Item = Var>| {
            needed.extend(vars.filter(|var| updated.contains(var)));
        };
        let (state, body) = match op {
            Op::Prim(prim, args) => {
                let (passed, read) = match prim {
                    Prim::Call(_) => (&mut args[..], &mut [][..]),
                    _ => args.split_at_mut(prim.updates().into()),
                };
                need(&mut read.iter().filter_map(|atom| atom.var()));
                return self.pass_on(passed, needed);
            }
            Op::For(each) => (&mut each.state, &mut each.body),
            Op::While(repeat) => (&mut repeat.state, &mut repeat.body),
            _ => {
                let afterwards = needed.clone();
                for branch in op.blocks_mut() {
                    let mut own = afterwards.clone();
                    self.block(branch, &mut own);
                    needed.extend(own);
                }
                return vec![];
            }
        };
        need(&mut body.free_vars().into_iter());
        self.block(body, &mut needed.clone());
        self.pass_on(state, needed)
    }
}
