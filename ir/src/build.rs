//! Writes IR, one statement after another, into the innermost open block.

use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::passes::Inlining;
use crate::walk::Substitution;
use crate::{
    Arith, Atom, Block, Effect, Failure, For, Function, FunctionId, If, Monoid, Op, Output,
    Position, Prim, Program, Scalar, Signature, Stmt, Type, Var, While, atoms, library,
};
use crate::{Constructor, ConstructorId, Object, Switch};

#[derive(Default)]
pub struct Builder {
    pub program: Program,
    /// The functions besides the entries whose loops may go to several threads.
    pub threaded: FxHashSet<FunctionId>,
    open: Vec<Vec<Stmt>>,
    /// The library's `outline` functions that the program has so far.
    pub(crate) outlined: FxHashMap<&'static str, FunctionId>,
    /// For a function of scalars, the one that calls it in each SIMD lane.
    pub(crate) in_each_lane: FxHashMap<FunctionId, FunctionId>,
    pub(crate) inlining: Inlining,
    /// Functions with no loop and no prob, in which most passes have nothing to do.
    pub(crate) finished: FxHashSet<FunctionId>,
    /// The constructor of the records with each number of fields.
    records: FxHashMap<usize, ConstructorId>,
}

impl From<Program> for Builder {
    fn from(program: Program) -> Builder {
        Builder { program, ..Builder::default() }
    }
}

impl Deref for Builder {
    type Target = Program;

    fn deref(&self) -> &Program {
        &self.program
    }
}

impl DerefMut for Builder {
    fn deref_mut(&mut self) -> &mut Program {
        &mut self.program
    }
}

impl Build for Builder {
    fn builder(&mut self) -> &mut Builder {
        self
    }
}

impl Builder {
    /// The statements of the innermost open block, so far.
    pub(crate) fn current(&mut self) -> &mut Vec<Stmt> {
        self.open.last_mut().expect("statements are written inside a block")
    }

    pub(crate) fn signature_of(&self, body: &Block, effect: Effect) -> Signature {
        let (params, results) = (self.types_of(&body.params), self.types_of(&body.results));
        Signature { params, results, effect }
    }

    pub fn add_function(&mut self, name: &str, body: Block) -> FunctionId {
        let signature = self.signature_of(&body, self.block_effect(&body));
        self.functions.push(Function { name: name.to_owned(), signature, may_inline: false, body })
    }
}

impl Program {
    /// The types that a loop gives, from those of its body.
    pub(crate) fn loop_result_types(&self, each: &For) -> Vec<Type> {
        let mut values = self.types_of(&each.body.results).into_iter();
        let mut types: Vec<Type> = values.by_ref().take(each.state.len()).collect();
        for output in &each.outputs {
            let own = values.by_ref().take(output.value_count());
            match output {
                Output::Reduce(_) | Output::Concat { .. } => types.extend(own),
                Output::Collect => types.extend(own.map(Type::array)),
                Output::Histogram { .. } => types.extend(own.skip(1).map(Type::array)),
            }
        }
        types
    }
}

/// The constructors, as a trait so that the closures which fill blocks get the whole of whatever
/// owns the builder.
pub trait Build: Sized {
    fn builder(&mut self) -> &mut Builder;

    fn ty(&mut self, atom: Atom) -> Type {
        self.builder().type_of(atom)
    }

    fn push(&mut self, stmt: Stmt) {
        self.builder().current().push(stmt);
    }

    fn emit(&mut self, op: Op, types: Vec<Type>) -> Vec<Atom> {
        let results: Vec<Var> = types.into_iter().map(|ty| self.builder().new_var(ty)).collect();
        let values = atoms(&results);
        self.push(Stmt { results, op });
        values
    }

    /// Gives the statements that `fill` writes, in place of adding them.
    fn capture<T>(&mut self, fill: impl FnOnce(&mut Self) -> T) -> (Vec<Stmt>, T) {
        self.builder().open.push(Vec::new());
        let value = fill(self);
        (self.builder().open.pop().expect("pushed above"), value)
    }

    fn block(
        &mut self,
        params: &[Type],
        fill: impl FnOnce(&mut Self, &[Atom]) -> Vec<Atom>,
    ) -> Block {
        let params: Vec<Var> = params.iter().map(|ty| self.builder().new_var(ty.clone())).collect();
        let (stmts, results) = self.capture(|this| fill(this, &atoms(&params)));
        Block { params, stmts, results }
    }

    /// Adds a block's own statements, with `args` for its parameters.
    fn splice(&mut self, mut block: Block, args: &[Atom]) -> Vec<Atom> {
        let substitution: Substitution = block.params.drain(..).zip(args.iter().copied()).collect();
        if !substitution.is_empty() {
            block.substitute(&substitution);
        }
        self.builder().current().append(&mut block.stmts);
        block.results
    }

    fn splice_copy(&mut self, block: &Block, args: &[Atom]) -> Vec<Atom> {
        let copy = self.builder().copy_block(block);
        self.splice(copy, args)
    }

    /// A primitive with any number of results.
    fn prims(&mut self, prim: Prim, args: &[Atom]) -> Vec<Atom> {
        let program = &self.builder().program;
        let operands = program.types_of(args);
        let types = prim.result_types(program, &operands, None);
        let types = types.unwrap_or_else(|| panic!("{prim:?} does not apply to {operands:?}"));
        self.emit(Op::Prim(prim, args.to_vec()), types)
    }

    fn prim(&mut self, prim: Prim, args: &[Atom]) -> Atom {
        self.prims(prim, args)[0]
    }

    /// As `prim`, but a constant if the operands are.
    fn folded(&mut self, prim: Prim, args: &[Atom]) -> Atom {
        crate::passes::constant(prim, args, crate::IntWidth::FULL)
            .unwrap_or_else(|| self.prim(prim, args))
    }

    /// A primitive whose operands do not settle its type.
    fn typed_prim(&mut self, prim: Prim, args: &[Atom], ty: Type) -> Atom {
        self.emit(Op::Prim(prim, args.to_vec()), vec![ty])[0]
    }

    fn placeholder(&mut self, ty: Type) -> Atom {
        match ty {
            Type::Scalar(scalar) => Atom::number(scalar, 0),
            ty => self.typed_prim(Prim::Placeholder, &[], ty),
        }
    }

    fn placeholders(&mut self, types: &[Type]) -> Vec<Atom> {
        types.iter().map(|ty| self.placeholder(ty.clone())).collect()
    }

    fn convert(&mut self, value: Atom, to: Scalar) -> Atom {
        let same = self.ty(value) == Type::Scalar(to);
        if same { value } else { self.prim(Prim::Convert(to), &[value]) }
    }

    fn apply(&mut self, function: Atom, args: &[Atom]) -> Vec<Atom> {
        self.prims(Prim::Apply, &[&[function], args].concat())
    }

    fn check(&mut self, holds: Atom, position: &Position, message: &str, reported: &[Atom]) {
        let failure = Failure { position: position.clone(), message: message.to_owned() };
        let failure = self.builder().failures.push(failure);
        self.prims(Prim::Check(failure), &[&[holds], reported].concat());
    }

    /// Integer arithmetic that fails on overflow.
    fn checked(&mut self, arith: Arith, a: Atom, b: Atom, position: &Position) -> Atom {
        let message = format!("integer overflow in {{}} {} {{}}", arith.symbol());
        let failure = self.builder().failures.push(Failure { position: position.clone(), message });
        self.prim(Prim::Checked(arith, failure), &[a, b])
    }

    fn emit_if(&mut self, branch: If) -> Vec<Atom> {
        let types = self.builder().types_of(&branch.then.results);
        self.emit(Op::If(Box::new(branch)), types)
    }

    fn if_else(
        &mut self,
        condition: Atom,
        then: impl FnOnce(&mut Self) -> Vec<Atom>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Atom>,
    ) -> Vec<Atom> {
        match condition {
            Atom::Bool(true) => then(self),
            Atom::Bool(false) => otherwise(self),
            _ => {
                let then = self.block(&[], |this, _| then(this));
                let otherwise = self.block(&[], |this, _| otherwise(this));
                self.emit_if(If { condition, rare: false, then, otherwise })
            }
        }
    }

    /// `branch` takes the place of a key, or the number of keys for all other values.
    fn switch(
        &mut self,
        subject: Atom,
        keys: &[i64],
        branch: &mut dyn FnMut(&mut Self, usize) -> Vec<Atom>,
    ) -> Vec<Atom> {
        if keys.is_empty() {
            return branch(self, 0);
        }
        let mut branches: Vec<Block> =
            (0..=keys.len()).map(|at| self.block(&[], |this, _| branch(this, at))).collect();
        if let [key] = *keys {
            let condition = self.prim(Prim::Equal, &[subject, Atom::Int(key)]);
            return self.emit_if(If {
                condition,
                rare: false,
                then: branches.remove(0),
                otherwise: branches.remove(0),
            });
        }
        let types = self.builder().types_of(&branches[0].results);
        self.emit(Op::Switch(Box::new(Switch { subject, keys: keys.to_vec(), branches })), types)
    }

    /// Runs `then` if the condition holds. If not, the results are zeros and placeholders.
    fn when(&mut self, condition: Atom, then: impl FnOnce(&mut Self) -> Vec<Atom>) -> Vec<Atom> {
        if condition == Atom::Bool(true) {
            return then(self);
        }
        let then = self.block(&[], |this, _| then(this));
        let types = self.builder().types_of(&then.results);
        let otherwise = self.block(&[], |this, _| this.placeholders(&types));
        self.emit_if(If { condition, rare: false, then, otherwise })
    }

    fn emit_for(&mut self, each: For) -> Vec<Atom> {
        let types = self.builder().loop_result_types(&each);
        self.emit(Op::For(Box::new(each)), types)
    }

    /// The body of a loop that carries `state`.
    fn loop_body(
        &mut self,
        state: &[Atom],
        fill: impl FnOnce(&mut Self, Atom, &[Atom]) -> Vec<Atom>,
    ) -> Block {
        let params = [vec![Type::INT], self.builder().types_of(state)].concat();
        self.block(&params, |this, params| fill(this, params[0], &params[1..]))
    }

    /// A loop whose body gives the next state. Any values after that are collected into arrays.
    fn fold(
        &mut self,
        count: Atom,
        state: &[Atom],
        fill: impl FnOnce(&mut Self, Atom, &[Atom]) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let body = self.loop_body(state, fill);
        let outputs = vec![Output::Collect; body.results.len() - state.len()];
        self.emit_for(For { count, state: state.to_vec(), outputs, body })
    }

    fn tabulate(&mut self, count: Atom, element: impl FnOnce(&mut Self, Atom) -> Atom) -> Atom {
        self.fold(count, &[], |this, index, _| vec![element(this, index)])[0]
    }

    fn monoid(
        &mut self,
        neutral: &[Atom],
        combine: impl FnOnce(&mut Self, &[Atom]) -> Vec<Atom>,
    ) -> Monoid {
        let types = self.builder().types_of(&neutral.repeat(2));
        Monoid {
            neutral: neutral.to_vec(),
            combine: self.block(&types, combine),
            is_ordered: false,
        }
    }

    fn prim_monoid(&mut self, prim: Prim, neutral: Atom) -> Monoid {
        self.monoid(&[neutral], |this, operands| this.prims(prim, operands))
    }

    fn reduce(
        &mut self,
        count: Atom,
        monoid: Monoid,
        term: impl FnOnce(&mut Self, Atom) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let body = self.loop_body(&[], |this, index, _| term(this, index));
        self.emit_for(For { count, state: vec![], outputs: vec![Output::Reduce(monoid)], body })
    }

    /// A loop whose body gives whether to run again, and then the next state.
    fn repeat(
        &mut self,
        state: &[Atom],
        fill: impl FnOnce(&mut Self, &[Atom]) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let types = self.builder().types_of(state);
        let body = self.block(&types, fill);
        self.emit(Op::While(Box::new(While { state: state.to_vec(), body })), types)
    }

    fn lambda(
        &mut self,
        params: &[Type],
        fill: impl FnOnce(&mut Self, &[Atom]) -> Vec<Atom>,
    ) -> Atom {
        self.lambda_with(Effect::MayFail, params, fill)
    }

    fn lambda_with(
        &mut self,
        effect: Effect,
        params: &[Type],
        fill: impl FnOnce(&mut Self, &[Atom]) -> Vec<Atom>,
    ) -> Atom {
        let body = self.block(params, fill);
        let ty = Type::Function(Rc::new(self.builder().signature_of(&body, effect)));
        self.emit(Op::Lambda(Box::new(body)), vec![ty])[0]
    }

    fn object(&mut self, object: Object, args: &[Atom]) -> Atom {
        self.prim(Prim::Object(object), args)
    }

    /// The value as an `Any`, which it may be already.
    fn boxed(&mut self, value: Atom) -> Atom {
        if self.ty(value) == Type::Any { value } else { self.object(Object::Box, &[value]) }
    }

    /// The value as the given type, from that type, from `Any` or to `Any`.
    fn unboxed(&mut self, value: Atom, ty: &Type) -> Atom {
        if self.ty(value) == *ty {
            return value;
        }
        let boxed = self.boxed(value);
        if *ty == Type::Any {
            boxed
        } else {
            self.typed_prim(Prim::Object(Object::Unbox), &[boxed], ty.clone())
        }
    }

    fn field(&mut self, block: Atom, at: usize, of: usize) -> Atom {
        self.object(Object::Field { at, of }, &[block])
    }

    fn fields(&mut self, block: Atom, count: usize) -> Vec<Atom> {
        (0..count).map(|at| self.field(block, at, count)).collect()
    }

    /// The empty record is the immediate 0.
    fn record(&mut self, fields: &[Atom]) -> Atom {
        if fields.is_empty() {
            return self.boxed(Atom::Int(0));
        }
        let Builder { program, records, .. } = self.builder();
        let constructor = *records.entry(fields.len()).or_insert_with(|| {
            let (name, field_count) = ("record".to_owned(), fields.len());
            program.constructors.push(Constructor {
                name,
                family: None,
                tag: 0,
                field_count,
                is_mutable: false,
                may_be_packed: false,
            })
        });
        let fields: Vec<Atom> = fields.iter().map(|&field| self.boxed(field)).collect();
        self.object(Object::Make(constructor), &fields)
    }

    /// Applies a boxed function to any number of arguments.
    fn apply_boxed(&mut self, function: Atom, args: &[Atom]) -> Atom {
        args.chunks(crate::MOST_BOXED_PARAMS).fold(function, |function, args| {
            let operands: Vec<Atom> =
                [function].iter().chain(args).map(|&arg| self.boxed(arg)).collect();
            self.object(Object::Apply, &operands)
        })
    }

    /// Passes arguments to a function of `params`, which `call` on `callee` and its arguments
    /// runs. Too few give a boxed function, and any extra go to its result.
    fn call_curried(
        &mut self,
        call: Prim,
        callee: &[Atom],
        params: &[Type],
        args: &[Atom],
    ) -> Atom {
        let (now, later) = args.split_at(args.len().min(params.len()));
        let mut operands = callee.to_vec();
        operands.extend(now.iter().zip(params).map(|(&arg, ty)| self.unboxed(arg, ty)));
        let missing = &params[now.len()..];
        if missing.is_empty() {
            let result = self.prim(call, &operands);
            return self.apply_boxed(result, later);
        }
        let next = &missing[..missing.len().min(crate::MOST_BOXED_PARAMS)];
        let closure = self.lambda_with(Effect::Effectful, next, |this, args| {
            let result = this.call_curried(call, &operands, missing, args);
            vec![this.boxed(result)]
        });
        self.boxed(closure)
    }

    /// Calls a function of the core library that cannot fail.
    fn library(&mut self, name: &str, args: &[Atom]) -> Vec<Atom> {
        library::call(self.builder(), name, args, None)
    }

    /// Calls a function of the core library. Its failures are reported at `position`.
    fn library_at(&mut self, position: &Position, name: &str, args: &[Atom]) -> Vec<Atom> {
        library::call(self.builder(), name, args, Some(position))
    }
}
