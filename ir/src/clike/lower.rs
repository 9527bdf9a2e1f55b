//! Lowers the scheduled core IR to the C-like IR.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::{Callee, Expr, Function, Stmt, Unit, lifetimes};
use crate::walk::{Substitution, VarSet};
use crate::{
    self as core, Atom, Block, Effect, FailureId, FunctionId, Memory, Op, Prim, Program, Type, Var,
    atoms, layout,
};

pub fn lower(program: &mut Program) -> Unit {
    let mut lowering = Lowering {
        program,
        functions: Vec::new(),
        numbers: FxHashMap::default(),
        tables: IndexSet::new(),
        deferred: VarSet::default(),
        trees: FxHashMap::default(),
    };
    for id in lowering.program.reachable_functions() {
        let function = &mut lowering.program.functions[id];
        let (name, mut body) = (function.name.clone(), std::mem::take(&mut function.body));
        lowering.deferred = layout::subexpressions(lowering.program, &body, true);
        let mut renamed = Substitution::default();
        leave_results_in_state(lowering.program, &mut body, &mut renamed);
        body.substitute(&renamed);
        let number = lowering.function(name, None, &body);
        lowering.numbers.insert(id, number);
    }
    Unit { functions: lowering.functions, tables: lowering.tables.into_iter().collect() }
}

/// Makes each loop's state variables its results too, so that nothing is copied after it.
fn leave_results_in_state(program: &mut Program, block: &mut Block, renamed: &mut Substitution) {
    for stmt in &mut block.stmts {
        stmt.op.blocks_mut().for_each(|inner| leave_results_in_state(program, inner, renamed));
        let state = match &stmt.op {
            Op::For(each) => &each.body.params[1..],
            Op::While(repeat) => &repeat.body.params,
            _ => continue,
        };
        for (result, var) in
            std::mem::replace(&mut stmt.results, state.to_vec()).into_iter().zip(atoms(state))
        {
            program.inherit_name(result, var);
            renamed.insert(result, var);
        }
    }
}

struct Lowering<'a> {
    program: &'a mut Program,
    functions: Vec<Function>,
    numbers: FxHashMap<FunctionId, usize>,
    tables: IndexSet<(Type, Vec<Atom>)>,
    /// The variables that are computed where they are used, and their expressions.
    deferred: VarSet,
    trees: FxHashMap<Var, Expr>,
}

/// Where a block's results go.
#[derive(Clone, Copy)]
enum Destination<'a> {
    Assign(&'a [Var]),
    Return,
}

fn mentions(expr: &Expr, vars: &[Var]) -> bool {
    let mut found = false;
    expr.for_vars(&mut |var| found |= vars.contains(&var));
    found
}

impl Lowering<'_> {
    /// Adds a function, and gives its number.
    fn function(&mut self, name: String, captures: Option<Vec<Var>>, block: &Block) -> usize {
        let (params, results) = (block.params.clone(), self.program.types_of(&block.results));
        let body = self.block(block, &[], Destination::Return);
        self.functions.push(Function { name, captures, params, results, body });
        self.functions.len() - 1
    }

    fn expr(&self, atom: Atom) -> Expr {
        atom.var().and_then(|var| self.trees.get(&var)).cloned().unwrap_or(Expr::Atom(atom))
    }

    fn exprs(&self, atoms: &[Atom]) -> Vec<Expr> {
        atoms.iter().map(|&atom| self.expr(atom)).collect()
    }

    /// The atom's value, with a reference of its own.
    fn kept(&self, atom: Atom, out: &mut Vec<Stmt>) -> Expr {
        out.extend(
            atom.var().filter(|&var| self.program.vars[var].ty.is_managed()).map(Stmt::Retain),
        );
        self.expr(atom)
    }

    fn block(
        &mut self,
        block: &Block,
        owned_params: &[Var],
        destination: Destination,
    ) -> Vec<Stmt> {
        let mut out = Vec::new();
        let mut releases = lifetimes::releases(self.program, block, owned_params, &self.deferred);
        let mut remaining = releases.pop().expect("the last entry is for the results");
        for (stmt, dead) in block.stmts.iter().zip(releases) {
            self.stmt(stmt, &mut out);
            out.extend(dead.into_iter().map(Stmt::Release));
        }

        let targets = if let Destination::Assign(targets) = destination { targets } else { &[] };
        let mut values = Vec::new();
        for &atom in &block.results {
            let moved =
                remaining.iter().position(|&var| atom == var.into()).map(|at| remaining.remove(at));
            values.push(if moved.is_some() { self.expr(atom) } else { self.kept(atom, &mut out) });
        }
        // A value that reads what is about to be released or overwritten is computed first.
        for (at, value) in values.iter_mut().enumerate() {
            if mentions(value, &targets[..at.min(targets.len())]) || !remaining.is_empty() {
                let early = self.program.new_var(self.program.type_of(block.results[at]));
                out.push(Stmt::Declare(
                    early,
                    Some(std::mem::replace(value, Expr::Atom(early.into()))),
                ));
            }
        }
        out.extend(remaining.into_iter().map(Stmt::Release));
        match destination {
            Destination::Return if values.is_empty() => {}
            Destination::Return => out.push(Stmt::Return(values)),
            Destination::Assign(targets) => {
                let changes = |(target, value): &(&Var, Expr)| !matches!(value, Expr::Atom(Atom::Var(var)) if var == *target);
                out.extend(
                    targets
                        .iter()
                        .zip(values)
                        .filter(changes)
                        .map(|(&target, value)| Stmt::Assign(target, value)),
                );
            }
        }
        out
    }

    fn stmt(&mut self, stmt: &core::Stmt, out: &mut Vec<Stmt>) {
        match &stmt.op {
            Op::Prim(prim, args) => self.prim(stmt, *prim, args, out),
            Op::If(branch) => {
                out.extend(stmt.results.iter().map(|&result| Stmt::Declare(result, None)));
                let then = self.block(&branch.then, &[], Destination::Assign(&stmt.results));
                let otherwise =
                    self.block(&branch.otherwise, &[], Destination::Assign(&stmt.results));
                out.push(Stmt::If {
                    condition: self.expr(branch.condition),
                    rare: branch.rare,
                    then,
                    otherwise,
                });
            }
            Op::For(each) => {
                let state = &each.body.params[1..];
                self.start_loop(state, &each.state, out);
                let body = self.block(&each.body, state, Destination::Assign(state));
                out.push(Stmt::For { index: each.index(), count: self.expr(each.count), body });
            }
            Op::While(repeat) => {
                let (state, again) = (&repeat.body.params, self.program.new_var(Type::BOOL));
                self.program.suggest_name(again.into(), "again");
                self.start_loop(state, &repeat.state, out);
                out.push(Stmt::Declare(again, None));
                let body = self.block(
                    &repeat.body,
                    state,
                    Destination::Assign(&[&[again], state.as_slice()].concat()),
                );
                out.push(Stmt::DoWhile { body, again });
            }
            Op::Lambda(body) => {
                let result = stmt.results[0];
                let captures: Vec<Var> = body
                    .free_vars()
                    .into_iter()
                    .filter(|var| !self.deferred.contains(var))
                    .collect();
                captures.iter().for_each(|&capture| _ = self.kept(capture.into(), out));
                let name =
                    self.program.vars[result].name.as_deref().unwrap_or("closure").to_owned();
                let function = self.function(name, Some(captures), body);
                out.push(Stmt::Closure { result, function });
            }
            Op::Switch(_) => unreachable!("only code over `Any` switches, and C has none yet"),
            Op::Stream(_) => unreachable!("the scheduler removes streams"),
        }
    }

    fn start_loop(&mut self, state: &[Var], first: &[Atom], out: &mut Vec<Stmt>) {
        for (&var, &value) in state.iter().zip(first) {
            let value = self.kept(value, out);
            out.push(Stmt::Declare(var, Some(value)));
        }
    }

    fn prim(&mut self, stmt: &core::Stmt, prim: Prim, args: &[Atom], out: &mut Vec<Stmt>) {
        let results = stmt.results.clone();
        let first = args.first().copied().filter(|_| prim != Prim::Select);
        let subject = first.or(results.first().map(|&result| result.into()));
        let operand = subject.map_or(Type::INT, |atom| self.program.type_of(atom));
        match (prim, args) {
            (Prim::Call(function), _) => {
                out.push(Stmt::Call {
                    results,
                    callee: Callee::Function(self.numbers[&function]),
                    args: self.exprs(args),
                });
            }
            (Prim::Apply, [Atom::Var(closure), args @ ..]) => {
                out.push(Stmt::Call {
                    results,
                    callee: Callee::Closure(*closure),
                    args: self.exprs(args),
                });
            }
            (Prim::Check(failure), [Atom::Bool(false), reported @ ..]) => {
                out.push(self.failure(failure, reported))
            }
            (Prim::Check(failure), [holds, reported @ ..]) => {
                let condition =
                    Expr::Prim { prim: Prim::Not, operand, args: vec![self.expr(*holds)] };
                let then = vec![self.failure(failure, reported)];
                out.push(Stmt::If { condition, rare: true, then, otherwise: vec![] });
            }
            (Prim::Memory(Memory::Store), &[array, index, value]) => {
                self.store(array, index, value, out)
            }
            (Prim::Array, _) if lifetimes::borrows(stmt) => {
                let (table, _) = self
                    .tables
                    .insert_full((self.program.type_of(results[0].into()), args.to_vec()));
                out.push(Stmt::Declare(results[0], Some(Expr::Table(table))));
            }
            (Prim::Array, _) => {
                let array = results[0].into();
                let callee = Callee::Prim(Prim::Memory(Memory::Allocate), Type::INT);
                out.push(Stmt::Call {
                    results,
                    callee,
                    args: vec![Expr::Atom(Atom::Int(args.len() as i64))],
                });
                (0..)
                    .zip(args)
                    .for_each(|(at, &element)| self.store(array, Atom::Int(at), element, out));
            }
            _ if prim.effect(self.program, args) <= Effect::Guarded
                || prim == Prim::Memory(Memory::Load) =>
            {
                let expr = Expr::Prim { prim, operand, args: self.exprs(args) };
                if self.deferred.contains(&results[0]) {
                    self.trees.insert(results[0], expr);
                } else {
                    out.push(Stmt::Declare(results[0], Some(expr)));
                }
            }
            _ => out.push(Stmt::Call {
                results,
                callee: Callee::Prim(prim, operand),
                args: self.exprs(args),
            }),
        }
    }

    fn failure(&self, failure: FailureId, reported: &[Atom]) -> Stmt {
        Stmt::Fail(
            failure,
            self.exprs(reported).into_iter().zip(self.program.types_of(reported)).collect(),
        )
    }

    fn store(&self, array: Atom, index: Atom, value: Atom, out: &mut Vec<Stmt>) {
        let value = self.kept(value, out);
        out.push(Stmt::Store { array: self.expr(array), index: self.expr(index), value });
    }
}
