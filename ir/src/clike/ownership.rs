//! Decides which variables own a reference, and which borrow one from a *lender*.
//!
//! What a statement creates is owned. A field, element or slice is borrowed from its whole. A
//! parameter, a branch's result or a loop's state is borrowed too, so that reading touches no count,
//! unless it is *consumed* (stored, returned or given to an owner), or its lender could die first.

use cranelift_entity::SecondaryMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::closures::Lifted;
use super::tail_calls::Jumps;
use super::{Expr, Word};
use crate::{Atom, Block, FunctionId, Memory, Object, Op, Prim, Program, Stmt, Type, Var, VarSet};

#[derive(Default)]
pub(super) struct Ownership {
    /// Those that are known to refer to nothing counted.
    uncounted: VarSet,
    owned: VarSet,
    consumed: VarSet,
    /// For each variable that may be borrowed, the variables that it comes from.
    sources: FxHashMap<Var, Vec<Var>>,
    /// A function that restarts with a value of its own, in a parameter that callers only lend, owns
    /// that value through a further variable: the parameter's keeper.
    pub keepers: FxHashMap<Var, Var>,
    /// The order of definition.
    ages: SecondaryMap<Var, usize>,
    pub params: FxHashMap<FunctionId, Vec<Var>>,
}

/// Values that flow into a variable, which outlives all that is defined from the age `scope` on.
struct Join {
    target: Var,
    values: Vec<Var>,
    scope: usize,
    may_be_kept: bool,
}

impl Ownership {
    pub fn of(program: &mut Program, lifted: &Lifted, jumps: &Jumps) -> Ownership {
        let mut survey = Survey {
            program,
            jumps,
            found: Ownership::default(),
            age: 0,
            start: 0,
            may_keep: false,
            uses: FxHashMap::default(),
            joins: vec![],
            inflows: FxHashMap::default(),
            demands: vec![],
            makers: FxHashMap::default(),
            reads: vec![],
        };
        survey.run(lifted);
        let lent_on = survey.mostly_lent_on();
        let Survey { mut found, joins, inflows, mut demands, .. } = survey;
        loop {
            while let Some(var) = demands.pop() {
                if found.consumed.insert(var)
                    && !lent_on.contains(&var)
                    && let Some(values) = inflows.get(&var)
                {
                    found.owned.insert(var);
                    demands.extend(values);
                }
            }
            let owner_count = found.owned.len();
            for join in &joins {
                if found.owned.contains(&join.target)
                    || found.outer_lenders(&join.values, join.target, join.scope).is_some()
                {
                    continue;
                } else if !join.may_be_kept {
                    found.owned.insert(join.target);
                    demands.extend(&inflows[&join.target]);
                } else if !found.keepers.contains_key(&join.target) {
                    let keeper = program.new_var(Type::Any);
                    program.suggest_name(keeper.into(), "keeper");
                    found.add_keeper(join.target, keeper);
                }
            }
            if owner_count == found.owned.len() {
                break;
            }
        }
        found.keepers.retain(|param, _| !found.owned.contains(param));
        let is_local = |join: &&Join| {
            !found.owned.contains(&join.target)
                && found.ages[join.target] >= join.scope
                && found.sources.get(&join.target) == Some(&join.values)
        };
        let lenders = |join: &Join| {
            Some((join.target, found.outer_lenders(&join.values, join.target, join.scope)?))
        };
        let resolved: Vec<(Var, Vec<Var>)> =
            joins.iter().filter(is_local).filter_map(lenders).collect();
        found.sources.extend(resolved);
        found.sources.retain(|var, _| !found.owned.contains(var) && !found.uncounted.contains(var));
        found
    }

    fn add_keeper(&mut self, param: Var, keeper: Var) {
        self.ages[keeper] = self.ages[param];
        self.owned.insert(keeper);
        self.sources.insert(param, vec![keeper]);
        self.keepers.insert(param, keeper);
    }

    /// The variables from before `scope` that the values come from, unless a later one owns them.
    /// What `target` lends does not count.
    fn outer_lenders(&self, values: &[Var], target: Var, scope: usize) -> Option<Vec<Var>> {
        let (mut pending, mut seen, mut outer) =
            (values.to_vec(), VarSet::from_iter([target]), vec![]);
        while let Some(var) = pending.pop() {
            if self.uncounted.contains(&var) || !seen.insert(var) {
                continue;
            } else if self.ages[var] < scope {
                outer.push(var);
            } else if self.owned.contains(&var) {
                return None;
            } else {
                pending.extend(self.lenders(var));
            }
        }
        Some(outer)
    }

    pub fn lenders(&self, var: Var) -> &[Var] {
        self.sources.get(&var).map_or(&[], Vec::as_slice)
    }

    /// Whether it lives as long as this call of its function, or as `param` does.
    pub fn is_lasting(&self, var: Var, param: Option<Var>) -> bool {
        let nobody = cranelift_entity::packed_option::ReservedValue::reserved_value();
        self.outer_lenders(&[var], param.unwrap_or(nobody), 0).is_some()
    }

    pub fn is_counted(&self, program: &Program, var: Var) -> bool {
        program.vars[var].ty.is_managed() && !self.uncounted.contains(&var)
    }

    pub fn is_owned(&self, var: Var) -> bool {
        self.owned.contains(&var)
    }

    pub fn is_consumed(&self, var: Var) -> bool {
        self.consumed.contains(&var)
    }

    /// Whether a primitive takes over a reference to its operand number `at`. After its parameters,
    /// a restart has an operand for each keeper.
    pub fn consumes(&self, prim: Prim, at: usize) -> bool {
        match prim {
            Prim::Call(function) => {
                self.params[&function].get(at).is_none_or(|&it| self.is_owned(it))
            }
            Prim::Array
            | Prim::SetGlobal(_)
            | Prim::Object(Object::Make(_) | Object::Closure(_) | Object::Claim) => true,
            _ if prim.updates() => at == 0,
            Prim::Object(Object::Apply | Object::Replace(_)) => at > 0,
            Prim::Memory(Memory::Store | Memory::Replace | Memory::Update) => at == 2,
            _ => false,
        }
    }
}

pub(super) fn is_load(stmt: &Stmt) -> bool {
    matches!(stmt.op, Op::Prim(Prim::Memory(Memory::Load) | Prim::Object(Object::Load(_)), _))
}

enum Maker {
    Block { size: usize },
    Call(FunctionId),
}

struct Survey<'a> {
    program: &'a Program,
    jumps: &'a Jumps,
    found: Ownership,
    age: usize,
    /// The age at which the current function starts, and whether it can have keepers.
    start: usize,
    may_keep: bool,
    uses: FxHashMap<Var, usize>,
    joins: Vec<Join>,
    /// For each variable that is free to be owned or borrowed, what flows into it.
    inflows: FxHashMap<Var, Vec<Var>>,
    /// What is certainly consumed.
    demands: Vec<Var>,
    makers: FxHashMap<Var, Maker>,
    /// The blocks whose fields are read, with their sizes.
    reads: Vec<(Var, usize)>,
}

impl Survey<'_> {
    fn run(&mut self, lifted: &Lifted) {
        let immediates =
            lifted.constants.iter().filter(|(_, it)| matches!(it, Expr::Word(Word::Immediate(_))));
        self.found.uncounted.extend(immediates.map(|(var, _)| var));
        for (&function, closure) in &lifted.functions {
            let params = &self.program.functions[function].body.params;
            self.found.params.insert(function, params.clone());
            let words =
                params.iter().copied().filter(|&param| self.program.vars[param].ty.is_managed());
            match closure {
                None if self.program.entries.contains(&function) => {}
                None => self.inflows.extend(words.map(|param| (param, vec![]))),
                Some(closure) if closure.is_boxed => self.found.owned.extend(words),
                Some(_) => {}
            }
        }
        for &function in lifted.functions.keys() {
            let body = &self.program.functions[function].body;
            (self.start, self.may_keep) =
                (self.age + 1, !self.jumps.may_bounce.contains(&function));
            self.uses = body.use_counts();
            self.block(body);
            self.demands.extend(self.managed(&body.results));
        }
        self.own_what_is_rebuilt(lifted);
    }

    fn managed(&self, atoms: &[Atom]) -> Vec<Var> {
        atoms
            .iter()
            .filter_map(|atom| atom.var())
            .filter(|&var| self.program.vars[var].ty.is_managed())
            .collect()
    }

    fn define(&mut self, vars: &[Var]) {
        self.age += 1;
        vars.iter().for_each(|&var| self.found.ages[var] = self.age);
    }

    fn block(&mut self, block: &Block) {
        self.define(&block.params);
        let mut own = VarSet::from_iter(block.params.iter().copied());
        for (at, stmt) in block.stmts.iter().enumerate() {
            self.stmt(stmt);
            // A load cannot be borrowed, since it may be replaced, unless it is unboxed at once.
            if is_load(stmt)
                && let Some((Prim::Object(Object::Unbox), &[Atom::Var(boxed)])) =
                    block.stmts.get(at + 1).and_then(Stmt::as_prim)
                && stmt.results == [boxed]
                && self.uses[&boxed] == 1
            {
                self.found.uncounted.insert(boxed);
            }
            own.extend(&stmt.results);
            // What is unboxed on only some paths might be something else on others.
            if let Some((Prim::Object(Object::Unbox), &[Atom::Var(boxed)])) = stmt.as_prim()
                && own.contains(&boxed)
                && self.program.vars[stmt.results[0]].ty != Type::F64
            {
                self.found.uncounted.insert(boxed);
            }
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let scope = self.age + 1;
        stmt.op.blocks().for_each(|block| self.block(block));
        self.define(&stmt.results);
        let flows: Vec<&[Atom]> = match &stmt.op {
            Op::Prim(prim, args) => return self.prim(stmt, *prim, args),
            Op::For(each) => vec![&each.state, &each.body.results],
            Op::While(repeat) => {
                vec![&repeat.state, repeat.body.results.get(1..).unwrap_or_default()]
            }
            op => op.blocks().map(|side| side.results.as_slice()).collect(),
        };
        for (at, &target) in stmt.results.iter().enumerate() {
            if self.program.vars[target].ty.is_managed() {
                let values: Vec<Var> =
                    flows.iter().filter_map(|flow| flow.get(at)?.var()).collect();
                self.found.sources.insert(target, values.clone());
                self.inflows.insert(target, values.clone());
                self.joins.push(Join { target, values, scope, may_be_kept: false });
            }
        }
    }

    fn prim(&mut self, stmt: &Stmt, prim: Prim, args: &[Atom]) {
        let results = self.managed(&crate::atoms(&stmt.results));
        match prim {
            Prim::Call(function) => self.call(stmt, function, args),
            _ => {
                let consumed =
                    args.iter().enumerate().filter(|(at, _)| self.found.consumes(prim, *at));
                self.demands.extend(consumed.filter_map(|(_, arg)| arg.var()));
            }
        }
        let Some(&result) = results.first() else { return };
        match (prim, args) {
            (Prim::Object(Object::Field { of, .. }), &[Atom::Var(whole)]) => {
                self.reads.push((whole, of))
            }
            (Prim::Object(Object::Make(_)), _) => {
                _ = self.makers.insert(result, Maker::Block { size: args.len() })
            }
            (Prim::Call(function), _) => _ = self.makers.insert(result, Maker::Call(function)),
            _ => {}
        }
        match prim {
            Prim::Index
            | Prim::Slice
            | Prim::Object(Object::Field { .. } | Object::Payload | Object::Nth) => {
                self.found.sources.insert(result, self.managed(&args[..1]));
            }
            Prim::Global(_) => {}
            Prim::Placeholder => _ = self.found.uncounted.insert(result),
            Prim::Array if args.iter().all(|arg| arg.is_constant()) => {
                _ = self.found.uncounted.insert(result)
            }
            Prim::Object(Object::Box) if self.program.type_of(args[0]) != Type::F64 => {
                _ = self.found.uncounted.insert(result)
            }
            _ => self.found.owned.extend(results),
        }
    }

    fn call(&mut self, stmt: &Stmt, function: FunctionId, args: &[Atom]) {
        let restarts = self.jumps.is_restart(stmt);
        for (param, arg) in self.found.params[&function].iter().zip(args) {
            let (Some(inflows), Some(arg)) = (self.inflows.get_mut(param), arg.var()) else {
                continue;
            };
            inflows.push(arg);
            // Nothing can be released after a jump.
            if restarts || self.jumps.is_onward(stmt) {
                let may_be_kept =
                    restarts && self.may_keep && self.program.vars[arg].ty == Type::Any;
                self.joins.push(Join {
                    target: *param,
                    values: vec![arg],
                    scope: self.start,
                    may_be_kept,
                });
            }
        }
    }

    /// The parameters that a function passes on to itself far more often than it consumes them, as
    /// an interpreter does its environment. Owning one would cost a count at each of those calls.
    fn mostly_lent_on(&self) -> VarSet {
        let consumptions = self.demands.iter().copied().counts();
        let is_lent_on = |(var, values): &(&Var, &Vec<Var>)| {
            let passes = values.iter().filter(|value| value == var).count();
            passes > 2 * consumptions.get(var).unwrap_or(&1) + 2
        };
        self.inflows.iter().filter(is_lent_on).map(|(var, _)| *var).collect()
    }

    /// A function that reads a block and gives one of its size is likely to be its last user. If it
    /// owns the block, the fields stay unique and the memory is reused at once.
    fn own_what_is_rebuilt(&mut self, lifted: &Lifted) {
        let bit = |size: usize| if (2..64).contains(&size) { 1_u64 << size } else { 0 };
        let mut sizes_given = FxHashMap::<FunctionId, u64>::default();
        // The second round is for the functions that recur.
        for &function in lifted.functions.keys().chain(lifted.functions.keys()) {
            let (mut pending, mut seen, mut sizes) = (
                self.managed(&self.program.functions[function].body.results),
                VarSet::default(),
                0,
            );
            while let Some(var) = pending.pop() {
                match self.makers.get(&var) {
                    Some(Maker::Block { size }) => sizes |= bit(*size),
                    Some(Maker::Call(callee)) => sizes |= sizes_given.get(callee).unwrap_or(&0),
                    None if self.inflows.contains_key(&var) && seen.insert(var) => {
                        pending.extend(self.found.lenders(var))
                    }
                    None => {}
                }
            }
            sizes_given.insert(function, sizes);
        }
        let owners: FxHashMap<Var, u64> = sizes_given
            .iter()
            .flat_map(|(function, &sizes)| {
                self.found.params[function].iter().map(move |&param| (param, sizes))
            })
            .collect();
        let is_rebuilt = |(whole, size): &&(Var, usize)| {
            owners.get(whole).is_some_and(|sizes| sizes & bit(*size) != 0)
        };
        self.demands.extend(self.reads.iter().filter(is_rebuilt).map(|(whole, _)| whole));
    }
}
