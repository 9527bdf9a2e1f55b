//! Finds how each value of a loop body varies from one SIMD lane to the next, and whether the body
//! can run in lanes at all.

use rustc_hash::FxHashMap;

use crate::{Arith, Atom, Block, Effect, Memory, Op, Prim, Program, Scalar, Stmt, Var, VarSet};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Variation {
    Uniform,
    /// Each lane holds this much more than the one before.
    Linear(i64),
    Varying,
}

pub(super) struct Variations {
    of_var: FxHashMap<Var, Variation>,
    /// What inner loops read from scattered places.
    pub gathered_in_loops: VarSet,
}

impl Variations {
    /// `None` if an array or a closure would differ between lanes, or the count of a loop would.
    pub fn of(program: &Program, block: &Block, params: Variation) -> Option<Variations> {
        let of_var = block.params.iter().map(|&param| (param, params)).collect();
        let mut found = Variations { of_var, gathered_in_loops: VarSet::default() };
        found.block(program, block, false)?;
        Some(found)
    }

    pub fn get(&self, atom: Atom) -> Variation {
        atom.var().and_then(|var| self.of_var.get(&var)).copied().unwrap_or(Variation::Uniform)
    }

    pub fn varies(&self, atom: Atom) -> bool {
        self.get(atom) != Variation::Uniform
    }

    /// Whether the statement can run once for all lanes, as it is.
    pub fn is_uniform(&self, program: &Program, stmt: &Stmt) -> bool {
        let mut varies = false;
        stmt.op.for_uses(&mut |var| varies |= self.varies(var.into()));
        // A call that writes must run once for each lane, even with the same arguments, and each lane
        // needs its own array to store into.
        let writes = matches!(stmt.op, Op::Prim(Prim::Call(_) | Prim::Memory(Memory::Own), _))
            && program.effect(&stmt.op) == Effect::Effectful;
        !varies && !writes
    }

    fn set(&mut self, program: &Program, var: Var, variation: Variation) -> Option<()> {
        self.of_var.insert(var, variation);
        (variation == Variation::Uniform || program.vars[var].ty.scalar().is_some()).then_some(())
    }

    fn set_varying_if(&mut self, program: &Program, var: Var, varies: bool) -> Option<()> {
        self.set(program, var, if varies { Variation::Varying } else { Variation::Uniform })
    }

    fn block(&mut self, program: &Program, block: &Block, in_loop: bool) -> Option<()> {
        block.stmts.iter().try_for_each(|stmt| self.stmt(program, stmt, in_loop))
    }

    fn stmt(&mut self, program: &Program, stmt: &Stmt, in_loop: bool) -> Option<()> {
        if self.is_uniform(program, stmt) {
            return Some(());
        }
        match &stmt.op {
            Op::Prim(prim, args) => {
                if *prim == Prim::Index && in_loop && self.get(args[1]) != Variation::Linear(1) {
                    self.gathered_in_loops.extend(&stmt.results);
                }
                let variation = self.prim(*prim, args)?;
                stmt.results.iter().try_for_each(|&result| self.set(program, result, variation))
            }
            Op::If(branch) => {
                self.block(program, &branch.then, in_loop)?;
                self.block(program, &branch.otherwise, in_loop)?;
                let sides = itertools::izip!(
                    &stmt.results,
                    &branch.then.results,
                    &branch.otherwise.results
                );
                for (&result, &a, &b) in sides {
                    let varies = [branch.condition, a, b].into_iter().any(|atom| self.varies(atom));
                    self.set_varying_if(program, result, varies)?;
                }
                Some(())
            }
            Op::For(each) if !self.varies(each.count) => {
                self.inner_loop(program, stmt, &each.state, &each.body, None)
            }
            Op::While(repeat) => self.inner_loop(
                program,
                stmt,
                &repeat.state,
                &repeat.body,
                Some(repeat.body.results[0]),
            ),
            Op::For(_) | Op::Switch(_) | Op::Lambda(_) | Op::Stream(_) => None,
        }
    }

    /// State varies if its first or next value does, or if lanes leave the loop at different times.
    fn inner_loop(
        &mut self,
        program: &Program,
        stmt: &Stmt,
        state: &[Atom],
        body: &Block,
        again: Option<Atom>,
    ) -> Option<()> {
        let params = &body.params[body.params.len() - state.len()..];
        let next = &body.results[body.results.len() - state.len()..];
        let mut visited = false;
        loop {
            let mut changed = !visited;
            for (&param, &first, &next, &result) in
                itertools::izip!(params, state, next, &stmt.results)
            {
                let varies = [first, next].into_iter().chain(again).any(|atom| self.varies(atom));
                changed |= varies != self.varies(param.into());
                self.set_varying_if(program, param, varies)?;
                self.set_varying_if(program, result, varies)?;
            }
            if !changed {
                return Some(());
            }
            self.block(program, body, true)?;
            visited = true;
        }
    }

    fn prim(&self, prim: Prim, args: &[Atom]) -> Option<Variation> {
        let stride = |atom: Atom| match self.get(atom) {
            Variation::Uniform => Some(0),
            Variation::Linear(stride) => Some(stride),
            Variation::Varying => None,
        };
        let constant = |atom: Atom| match atom {
            Atom::Int(value) => Some(value),
            Atom::U64(value) => Some(value as i64),
            _ => None,
        };
        let linear = match (prim, args) {
            (Prim::Wrapping(_, width), _) if width != crate::IntWidth::FULL => None,
            (Prim::Arith(op) | Prim::Wrapping(op, _), &[a, b]) => match op {
                Arith::Add => stride(a).zip(stride(b)).map(|(a, b)| a.wrapping_add(b)),
                Arith::Sub => stride(a).zip(stride(b)).map(|(a, b)| a.wrapping_sub(b)),
                Arith::Mul => (stride(a).zip(constant(b)).or(constant(a).zip(stride(b))))
                    .map(|(a, b)| a.wrapping_mul(b)),
            },
            (Prim::Convert(Scalar::U64 | Scalar::Int), &[a]) => stride(a),
            (Prim::Memory(Memory::Store), &[_, index, _])
                if self.get(index) == Variation::Linear(1) =>
            {
                None
            }
            (Prim::Memory(_) | Prim::Runtime(_) | Prim::Foreign(_), _) => return None,
            _ => None,
        };
        Some(linear.map_or(Variation::Varying, Variation::Linear))
    }
}
