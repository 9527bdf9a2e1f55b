//! Rewrites scalar code to run in all SIMD lanes at once, in the manner of ISPC.
//!
//! What is uniform stays scalar. A branch on a varying condition runs both sides under masks, and
//! a `while` runs until its last lane is done. What has no vector form runs lane by lane. No lane's
//! result depends on another's, and lanes that are masked out neither fail nor touch memory.

use rustc_hash::FxHashMap;

use super::allocate;
use super::staging::{Repeated, repeated_reads};
use super::variation::{Variation, Variations};
use crate::walk::Substitution;
use crate::{
    Atom, Block, Build, Builder, Effect, For, Function, FunctionId, If, Memory, Op, Prim, Scalar,
    Simd, Stmt, Type, Var, While, cost,
};

/// A side of a branch that costs more is skipped when no lane takes it.
const COSTLIEST_UNGUARDED: usize = 20;

/// The lanes that take part, if not all do. Unless the code is harmless, at least one does.
pub(super) type Mask = Option<Atom>;

/// Emits `block` for all lanes. A linear argument is given as its value in the first lane.
pub(super) fn run(
    builder: &mut Builder,
    block: &Block,
    variations: &Variations,
    args: &[Atom],
    mask: Mask,
) -> Vec<Atom> {
    let mut lanes = Lanes {
        builder,
        variations,
        scalars: Substitution::default(),
        vectors: FxHashMap::default(),
        staged: FxHashMap::default(),
        mask,
        first_is_active: true,
    };
    lanes.bind(&block.params, args);
    lanes.all_vectors(block)
}

pub(super) fn simd(builder: &mut impl Build, op: Simd, args: &[Atom]) -> Atom {
    builder.prim(Prim::Simd(op), args)
}

fn lanes_of(ty: &Type) -> Type {
    Type::Lanes(ty.scalar().expect("`Variations` allows only scalars"))
}

fn in_lane(builder: &mut Builder, operands: &[Atom], lane: Atom) -> Vec<Atom> {
    let extract = |&operand: &Atom| match builder.ty(operand).is_lanes() {
        true => simd(builder, Simd::Extract, &[operand, lane]),
        false => operand,
    };
    operands.iter().map(extract).collect()
}

/// Runs a primitive that has no vector form in one lane after another.
fn by_lane(
    builder: &mut Builder,
    prim: Prim,
    operands: &[Atom],
    results: &[Type],
    mask: Mask,
) -> Vec<Atom> {
    let types: Vec<Type> = results.iter().map(lanes_of).collect();
    let (count, empty) = (simd(builder, Simd::LaneCount, &[]), builder.placeholders(&types));
    builder.fold(count, &empty, |builder, lane, so_far| {
        let active =
            mask.map_or(Atom::Bool(true), |mask| simd(builder, Simd::Extract, &[mask, lane]));
        let run = |builder: &mut Builder| {
            let args = in_lane(builder, operands, lane);
            let values = so_far.iter().zip(builder.prims(prim, &args));
            values
                .map(|(&lanes, value)| simd(builder, Simd::Insert, &[lanes, lane, value]))
                .collect()
        };
        builder.if_else(active, run, |_| so_far.to_vec())
    })
}

struct Lanes<'a> {
    builder: &'a mut Builder,
    variations: &'a Variations,
    /// The values of uniform variables, and of linear ones in the first lane.
    scalars: Substitution,
    vectors: FxHashMap<Var, Atom>,
    /// For a value that has been gathered already: its buffer, and the index of its loop.
    staged: FxHashMap<Var, (Atom, Var)>,
    mask: Mask,
    first_is_active: bool,
}

impl Build for Lanes<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Lanes<'_> {
    fn bind(&mut self, vars: &[Var], values: &[Atom]) {
        for (&var, &value) in itertools::zip_eq(vars, values) {
            self.builder.inherit_name(var, value);
            match self.variations.get(var.into()) {
                Variation::Varying => self.vectors.insert(var, value),
                Variation::Uniform | Variation::Linear(_) => self.scalars.insert(var, value),
            };
        }
    }

    fn scalar(&self, atom: Atom) -> Atom {
        atom.substituted(&self.scalars)
    }

    fn vector(&mut self, atom: Atom) -> Atom {
        match self.variations.get(atom) {
            Variation::Varying => self.vectors[&atom.var().expect("constants are uniform")],
            Variation::Uniform => self.splat(self.scalar(atom)),
            Variation::Linear(stride) => {
                let scalar = self.ty(atom).scalar().expect("linear values are integers");
                self.progression(self.scalar(atom), stride, scalar)
            }
        }
    }

    fn splat(&mut self, value: Atom) -> Atom {
        simd(self, Simd::Splat, &[value])
    }

    /// `first`, `first + stride` and so on, as lanes of `scalar`.
    fn progression(&mut self, first: Atom, stride: i64, scalar: Scalar) -> Atom {
        let mut steps = simd(self, Simd::LaneNumbers, &[]);
        if stride != 1 {
            let stride = self.splat(Atom::Int(stride));
            steps = self.prim(Prim::MUL, &[steps, stride]);
        }
        if scalar != Scalar::Int {
            steps = self.prim(Prim::Convert(scalar), &[steps]);
        }
        let first = self.convert(first, scalar);
        let first = self.splat(first);
        self.prim(Prim::ADD, &[first, steps])
    }

    /// Each value as the variable beside it holds values: in lanes, or as a scalar.
    fn as_held_by(&mut self, vars: &[Var], values: &[Atom]) -> Vec<Atom> {
        let held = |(&var, &value): (&Var, &Atom)| {
            if self.variations.varies(var.into()) { self.vector(value) } else { self.scalar(value) }
        };
        vars.iter().zip(values).map(held).collect()
    }

    fn stmts(&mut self, block: &Block) {
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn all_vectors(&mut self, block: &Block) -> Vec<Atom> {
        self.stmts(block);
        block.results.iter().map(|&result| self.vector(result)).collect()
    }

    fn under<T>(&mut self, mask: Atom, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.mask.replace(mask), std::mem::replace(&mut self.first_is_active, false));
        let value = emit(self);
        (self.mask, self.first_is_active) = outer;
        value
    }

    fn masked(&mut self, condition: Atom) -> Atom {
        self.mask.map_or(condition, |mask| self.prim(Prim::And, &[mask, condition]))
    }

    fn full_mask(&mut self) -> Atom {
        self.mask.unwrap_or_else(|| self.splat(Atom::Bool(true)))
    }

    fn stmt(&mut self, stmt: &Stmt) {
        if self.variations.is_uniform(self.builder, stmt) {
            let copy = self.builder.copy_stmt(stmt, &mut self.scalars);
            return self.push(copy);
        }
        let values = match &stmt.op {
            Op::Prim(Prim::Index, _)
                if let Some(&(buffer, index)) = self.staged.get(&stmt.results[0]) =>
            {
                let place = self.vectors_long(self.scalar(index.into()));
                vec![simd(self, Simd::Load, &[buffer, place])]
            }
            Op::Prim(prim, args) => self.primitive(*prim, args, &stmt.results),
            Op::If(branch) if self.variations.varies(branch.condition) => {
                self.varying_branch(branch)
            }
            Op::If(branch) => self.uniform_branch(branch, &stmt.results),
            Op::For(each) => self.for_loop(each),
            Op::While(repeat) => self.while_loop(repeat),
            Op::Switch(_) | Op::Lambda(_) | Op::Stream(_) => {
                unreachable!("`Variations` refuses these")
            }
        };
        self.bind(&stmt.results, &values);
    }

    fn runs_by_lane(prim: Prim, is_int: bool) -> bool {
        matches!(prim, Prim::Call(_) | Prim::Apply | Prim::BitLength | Prim::Routine(_))
            || prim == Prim::Div && is_int
    }

    fn primitive(&mut self, prim: Prim, args: &[Atom], results: &[Var]) -> Vec<Atom> {
        let is_int = args.first().is_some_and(|&arg| self.ty(arg) == Type::INT);
        let scalars: Vec<Atom> = args.iter().map(|&arg| self.scalar(arg)).collect();
        let variation = |at: usize| self.variations.get(args[at]);
        if results.first().is_some_and(|&result| {
            matches!(self.variations.get(result.into()), Variation::Linear(_))
        }) {
            // The first lane may be one whose arithmetic would not have run.
            return match prim {
                Prim::Arith(op) if is_int && !self.first_is_active => {
                    self.prims(Prim::Wrapping(op, crate::IntWidth::FULL), &scalars)
                }
                _ => self.prims(prim, &scalars),
            };
        }
        match prim {
            Prim::Call(function) if self.is_on_scalars(function) => self.call(function, args),
            _ if Self::runs_by_lane(prim, is_int) => {
                let (operands, types) = (self.operands(args), self.builder.types_of(results));
                by_lane(self.builder, prim, &operands, &types, self.mask)
            }
            Prim::Check(_) => self.masked_check(prim, args),
            Prim::Index if variation(1) == Variation::Linear(1) => {
                let operands: Vec<Atom> = scalars.into_iter().chain(self.mask).collect();
                vec![simd(self, Simd::Load, &operands)]
            }
            Prim::Index => {
                let mut indices = self.vector(args[1]);
                if let Some(mask) = self.mask {
                    // Some lane is in bounds, so the array has a first element.
                    let first = self.splat(Atom::Int(0));
                    indices = self.prim(Prim::Select, &[mask, indices, first]);
                }
                vec![simd(self, Simd::Gather, &[scalars[0], indices])]
            }
            Prim::Memory(Memory::Store) => {
                let operands = [scalars[0], scalars[1], self.vector(args[2])];
                self.prims(
                    Prim::Simd(Simd::Store),
                    &operands.into_iter().chain(self.mask).collect::<Vec<_>>(),
                )
            }
            Prim::ShiftLeft | Prim::ShiftRight if variation(1) == Variation::Uniform => {
                let bits = self.vector(args[0]);
                self.prims(prim, &[bits, scalars[1]])
            }
            Prim::Convert(Scalar::F64) if variation(0) == Variation::Linear(1) => {
                vec![self.progression(scalars[0], 1, Scalar::F64)]
            }
            _ => {
                let mut operands: Vec<Atom> = args.iter().map(|&arg| self.vector(arg)).collect();
                if let Prim::Checked(..) = prim {
                    operands.push(self.full_mask());
                }
                self.prims(prim, &operands)
            }
        }
    }

    /// The operands in lanes where they vary, for [`in_lane`].
    fn operands(&mut self, args: &[Atom]) -> Vec<Atom> {
        args.iter()
            .map(
                |&arg| {
                    if self.variations.varies(arg) { self.vector(arg) } else { self.scalar(arg) }
                },
            )
            .collect()
    }

    fn is_on_scalars(&self, function: FunctionId) -> bool {
        let signature = &self.builder.functions[function].signature;
        !signature.results.is_empty() && signature.params.iter().all(|ty| ty.scalar().is_some())
    }

    /// The loop over the lanes is written once for all the calls of a function, to keep code small.
    fn call(&mut self, function: FunctionId, args: &[Atom]) -> Vec<Atom> {
        if !self.builder.in_each_lane.contains_key(&function) {
            let Function { name, signature, .. } = &self.builder.functions[function];
            let (name, results) = (format!("{name}_in_each_lane"), signature.results.clone());
            let params: Vec<Type> =
                [Type::BOOL].iter().chain(&signature.params).map(lanes_of).collect();
            let body = self.builder.block(&params, |builder, params| {
                by_lane(builder, Prim::Call(function), &params[1..], &results, Some(params[0]))
            });
            let wrapper = self.builder.add_function(&name, body);
            self.builder.in_each_lane.insert(function, wrapper);
        }
        let mut operands = vec![self.full_mask()];
        operands.extend(args.iter().map(|&arg| self.vector(arg)));
        self.prims(Prim::Call(self.builder.in_each_lane[&function]), &operands)
    }

    fn masked_check(&mut self, check: Prim, args: &[Atom]) -> Vec<Atom> {
        let holds = self.vector(args[0]);
        let fails = self.prim(Prim::Not, &[holds]);
        let fails = self.masked(fails);
        let condition = simd(self, Simd::Any, &[fails]);
        let then = self.block(&[], |this, _| {
            let (reported, lane) = (this.operands(&args[1..]), simd(this, Simd::First, &[fails]));
            let reported = in_lane(this.builder, &reported, lane);
            this.prims(check, &[&[Atom::Bool(false)], reported.as_slice()].concat())
        });
        self.emit_if(If { condition, rare: true, then, otherwise: Block::default() })
    }

    fn uniform_branch(&mut self, branch: &If, results: &[Var]) -> Vec<Atom> {
        let mut side = |side: &Block| {
            self.block(&[], |this, _| {
                this.stmts(side);
                this.as_held_by(results, &side.results)
            })
        };
        let (then, otherwise) = (side(&branch.then), side(&branch.otherwise));
        self.emit_if(If {
            condition: self.scalar(branch.condition),
            rare: branch.rare,
            then,
            otherwise,
        })
    }

    /// Whether the block may run with no lane taking part.
    fn is_harmless(&self, block: &Block) -> bool {
        !block.any_stmt(&|stmt| match &stmt.op {
            op if self.variations.is_uniform(self.builder, stmt) => {
                self.builder.effect(op) > Effect::Pure
            }
            Op::Prim(Prim::Index, args) => self.variations.get(args[1]) != Variation::Linear(1),
            Op::For(_) | Op::While(_) => true,
            _ => false,
        })
    }

    fn varying_branch(&mut self, branch: &If) -> Vec<Atom> {
        let condition = self.vector(branch.condition);
        let opposite = self.prim(Prim::Not, &[condition]);
        let (taken, not_taken) = (self.masked(condition), self.masked(opposite));
        let is_cheap = |side: &Block| cost::of_block(side) <= COSTLIEST_UNGUARDED;

        let run_otherwise =
            |this: &mut Self| this.under(not_taken, |this| this.all_vectors(&branch.otherwise));
        let others = if self.is_harmless(&branch.otherwise)
            && (branch.rare || is_cheap(&branch.otherwise))
        {
            run_otherwise(self)
        } else {
            let any = simd(self, Simd::Any, &[not_taken]);
            self.when(any, run_otherwise)
        };
        let run_then = |this: &mut Self| -> Vec<Atom> {
            let values = this.under(taken, |this| this.all_vectors(&branch.then));
            values
                .into_iter()
                .zip(&others)
                .map(|(a, &b)| this.prim(Prim::Select, &[condition, a, b]))
                .collect()
        };
        if !branch.rare && self.is_harmless(&branch.then) && is_cheap(&branch.then) {
            return run_then(self);
        }
        let condition = simd(self, Simd::Any, &[taken]);
        let then = self.block(&[], |this, _| run_then(this));
        let otherwise = Block { results: others.clone(), ..Block::default() };
        self.emit_if(If { condition, rare: branch.rare, then, otherwise })
    }

    /// How many elements so many vectors have.
    fn vectors_long(&mut self, count: Atom) -> Atom {
        let width = simd(self, Simd::LaneCount, &[]);
        self.prim(Prim::MUL, &[count, width])
    }

    fn stage(&mut self, Repeated { inner, stmts, value }: Repeated, outer_count: Atom) {
        let runs = self.prim(Prim::Less, &[Atom::Int(0), outer_count]);
        let count = self.prim(Prim::Select, &[runs, self.scalar(inner.count), Atom::Int(0)]);
        let (length, element) = (self.vectors_long(count), self.ty(value.into()));
        let buffer = allocate(self.builder, element, length);
        self.fold(count, &[], |this, index, _| {
            this.bind(&[inner.index()], &[index]);
            stmts.iter().for_each(|stmt| this.stmt(stmt));
            let operands = [buffer, this.vectors_long(index), this.vector(value.into())];
            this.prims(Prim::Simd(Simd::Store), &operands)
        });
        self.staged.insert(value, (buffer, inner.index()));
    }

    fn for_loop(&mut self, each: &For) -> Vec<Atom> {
        for read in repeated_reads(self.builder, each) {
            if self.variations.gathered_in_loops.contains(&read.value)
                && !self.staged.contains_key(&read.value)
            {
                self.stage(read, self.scalar(each.count));
            }
        }
        let params = &each.body.params;
        let state = self.as_held_by(&params[1..], &each.state);
        self.fold(self.scalar(each.count), &state, |this, index, state| {
            this.bind(params, &[&[index], state].concat());
            this.stmts(&each.body);
            this.as_held_by(&params[1..], &each.body.results)
        })
    }

    fn while_loop(&mut self, repeat: &While) -> Vec<Atom> {
        let (body, again) = (&repeat.body, repeat.body.results[0]);
        let mut state = self.as_held_by(&body.params, &repeat.state);
        if !self.variations.varies(again) {
            return self.repeat(&state, |this, state| {
                this.bind(&body.params, state);
                this.stmts(body);
                [vec![this.scalar(again)], this.as_held_by(&body.params, &body.results[1..])]
                    .concat()
            });
        }
        state.push(self.full_mask());
        let mut last = self.repeat(&state, |this, state| {
            let (&active, state) = state.split_last().expect("the mask is last");
            this.bind(&body.params, state);
            let values = this.under(active, |this| this.all_vectors(body));
            let remaining = this.prim(Prim::And, &[active, values[0]]);
            let mut results = vec![simd(this, Simd::Any, &[remaining])];
            for (&next, &old) in values[1..].iter().zip(state) {
                results.push(this.prim(Prim::Select, &[active, next, old]));
            }
            results.push(remaining);
            results
        });
        last.pop();
        last
    }
}
