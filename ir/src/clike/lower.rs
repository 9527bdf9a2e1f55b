//! Lowers the scheduled core IR to the C-like IR.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use super::closures::{self, Lifted};
use super::ownership::Ownership;
use super::tail_calls::{self, Jumps};
use super::{
    Callee, Expr, Function, Static, Stmt, Transfer, Unit, Word, counts, early_fields, loop_exits,
    words,
};
use crate::passes::Isolation;
use crate::walk::{Substitution, VarSet};
use crate::{
    self as core, Atom, Block, Builder, Count, Effect, FailureId, FunctionId, Memory, Object, Op,
    Prim, Program, Type, Var, layout,
};

pub fn lower(program: Program) -> (Program, Unit) {
    let mut builder = Builder::from(program);
    let (functions, isolation) = (builder.reachable_functions(), Isolation::if_spread(&builder));
    tail_calls::add_detours(&mut builder, &functions);
    rewrite(&mut builder, &functions, |builder, body| {
        loop_exits::run(builder, body);
        words::unify(builder, body, &mut Substitution::default());
        let mut renamed = Substitution::default();
        words::leave_results_in_state(builder, body, &mut renamed);
        body.substitute(&renamed);
    });
    let mut lifted = closures::lift(&mut builder, &functions, isolation.as_ref());
    words::retype(&mut builder);

    let (functions, jumps) =
        (Vec::from_iter(lifted.functions.keys().copied()), Jumps::of(&builder, &lifted));
    let ownership = Ownership::of(&mut builder, &lifted, &jumps);
    rewrite(&mut builder, &functions, |builder, body| early_fields::run(builder, body, &ownership));
    let (ownership, mut bounces) =
        (Ownership::of(&mut builder, &lifted, &jumps), VarSet::default());
    rewrite(&mut builder, &functions, |builder, body| {
        bounces.extend(counts::insert(builder, body, &ownership, &jumps))
    });

    let mut lowering = Lowering {
        program: &mut builder,
        trees: std::mem::take(&mut lifted.constants),
        lifted: &lifted,
        ownership: &ownership,
        jumps: &jumps,
        bounces,
        tables: IndexSet::new(),
        deferred: VarSet::default(),
        restarted: None,
    };
    let functions = functions.into_iter().map(|function| lowering.function(function)).collect();
    let statics = lifted.statics.iter().map(|object| lowering.numbered(object)).collect();
    let entries = lowering.program.entries.iter().map(|&entry| lowering.number(entry)).collect();
    let unit = Unit { functions, entries, statics, tables: lowering.tables.into_iter().collect() };
    (builder.program, unit)
}

fn rewrite(
    builder: &mut Builder,
    functions: &[FunctionId],
    mut change: impl FnMut(&mut Builder, &mut Block),
) {
    for &function in functions {
        let mut body = std::mem::take(&mut builder.functions[function].body);
        change(builder, &mut body);
        builder.functions[function].body = body;
    }
}

struct Lowering<'a> {
    program: &'a mut Program,
    lifted: &'a Lifted,
    ownership: &'a Ownership,
    jumps: &'a Jumps,
    bounces: VarSet,
    tables: IndexSet<(Type, Vec<Atom>)>,
    /// The variables that are computed where they are used, and their expressions.
    deferred: VarSet,
    trees: FxHashMap<Var, Expr>,
    /// What a restart of the current function assigns to, if it has one.
    restarted: Option<Vec<Var>>,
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
    fn number(&self, function: FunctionId) -> usize {
        self.lifted.functions.get_index_of(&function).expect("it is reachable")
    }

    fn numbered(&self, object: &Static<FunctionId>) -> Static {
        match object.clone() {
            Static::Block { tag, fields } => Static::Block { tag, fields },
            Static::Array(elements) => Static::Array(elements),
            Static::Text(text) => Static::Text(text),
            Static::Closure(code) => Static::Closure(self.number(code)),
        }
    }

    fn function(&mut self, id: FunctionId) -> Function {
        let function = &mut self.program.functions[id];
        let (name, results) = (function.name.clone(), function.signature.results.clone());
        let block = std::mem::take(&mut function.body);
        self.deferred = layout::subexpressions(self.program, &block, true);
        let keepers: Vec<Var> = block
            .params
            .iter()
            .filter_map(|param| self.ownership.keepers.get(param))
            .copied()
            .collect();
        let mut body: Vec<Stmt> = keepers
            .iter()
            .map(|&keeper| Stmt::Declare(keeper, Some(Expr::Word(Word::Immediate(0)))))
            .collect();
        let restarts = block.any_stmt(&|stmt| self.jumps.is_restart(stmt));
        self.restarted = restarts.then(|| [block.params.clone(), keepers].concat());
        body.extend(restarts.then_some(Stmt::Start));
        body.extend(self.block(&block, Destination::Return));
        Function {
            name,
            closure: self.lifted.functions[&id].clone(),
            params: block.params,
            results,
            body,
        }
    }

    fn expr(&self, atom: Atom) -> Expr {
        atom.var().and_then(|var| self.trees.get(&var)).cloned().unwrap_or(Expr::Atom(atom))
    }

    fn exprs(&self, atoms: &[Atom]) -> Vec<Expr> {
        atoms.iter().map(|&atom| self.expr(atom)).collect()
    }

    fn block(&mut self, block: &Block, destination: Destination) -> Vec<Stmt> {
        let mut out = Vec::new();
        let ends_function = |last: &&core::Stmt| {
            matches!(destination, Destination::Return)
                && (last.op.is_branch() || self.jumps.is_restart(last))
        };
        let tail = block.tail().filter(ends_function);
        block.stmts[..block.stmts.len() - usize::from(tail.is_some())]
            .iter()
            .for_each(|stmt| self.stmt(stmt, &mut out));
        match (tail.map(|stmt| &stmt.op), destination) {
            (Some(Op::Prim(_, args)), _) => {
                self.assign(&self.restarted.clone().expect("it restarts"), args, &mut out);
                out.push(Stmt::Restart);
            }
            (Some(branch), _) => out.push(self.branch(branch, destination)),
            (None, Destination::Assign(targets)) => self.assign(targets, &block.results, &mut out),
            (None, Destination::Return) if block.results.is_empty() => {}
            (None, Destination::Return) => out.push(Stmt::Return(self.exprs(&block.results))),
        }
        out
    }

    /// All at once: a value that reads what is about to be overwritten is computed first.
    fn assign(&mut self, targets: &[Var], values: &[Atom], out: &mut Vec<Stmt>) {
        let (mut assigned, mut assignments) = (Vec::new(), Vec::new());
        for (&target, &atom) in
            targets.iter().zip(values).filter(|(target, atom)| atom.var() != Some(**target))
        {
            let mut value = self.expr(atom);
            if mentions(&value, &assigned) {
                let early = self.program.new_var(self.program.type_of(atom));
                out.push(Stmt::Declare(
                    early,
                    Some(std::mem::replace(&mut value, Expr::Atom(early.into()))),
                ));
            }
            assigned.push(target);
            assignments.push(Stmt::Assign(target, value));
        }
        out.extend(assignments);
    }

    fn branch(&mut self, op: &Op, destination: Destination) -> Stmt {
        match op {
            Op::If(branch) => Stmt::If {
                condition: self.expr(branch.condition),
                rare: branch.rare,
                then: self.block(&branch.then, destination),
                otherwise: self.block(&branch.otherwise, destination),
            },
            Op::Switch(switch) => Stmt::Switch {
                subject: self.expr(switch.subject),
                keys: switch.keys.clone(),
                branches: switch
                    .branches
                    .iter()
                    .map(|side| self.block(side, destination))
                    .collect(),
            },
            _ => unreachable!("it is a branch"),
        }
    }

    fn stmt(&mut self, stmt: &core::Stmt, out: &mut Vec<Stmt>) {
        let results = stmt.results.as_slice();
        match &stmt.op {
            Op::Prim(prim, args) => self.prim(stmt, *prim, args, out),
            Op::If(_) | Op::Switch(_) => {
                out.extend(results.iter().map(|&result| Stmt::Declare(result, None)));
                out.push(self.branch(&stmt.op, Destination::Assign(results)));
            }
            Op::For(each) => {
                self.start_loop(results, &each.state, out);
                let body = self.block(&each.body, Destination::Assign(results));
                out.push(Stmt::For { index: each.index(), count: self.expr(each.count), body });
            }
            Op::While(repeat) => {
                let again = self.program.new_var(Type::BOOL);
                self.program.suggest_name(again.into(), "again");
                self.start_loop(results, &repeat.state, out);
                out.push(Stmt::Declare(again, None));
                let body =
                    self.block(&repeat.body, Destination::Assign(&[&[again], results].concat()));
                out.push(Stmt::DoWhile { body, again });
            }
            Op::Lambda(_) | Op::Stream(_) => {
                unreachable!("closures are lifted, and streams scheduled")
            }
        }
    }

    fn start_loop(&mut self, state: &[Var], first: &[Atom], out: &mut Vec<Stmt>) {
        out.extend(
            state
                .iter()
                .zip(first)
                .map(|(&var, &value)| Stmt::Declare(var, Some(self.expr(value)))),
        );
    }

    fn prim(&mut self, stmt: &core::Stmt, prim: Prim, args: &[Atom], out: &mut Vec<Stmt>) {
        let results = stmt.results.clone();
        let first = args
            .first()
            .copied()
            .filter(|_| !matches!(prim, Prim::Select | Prim::Object(Object::Unbox)));
        let subject = first.or(results.first().map(|&result| result.into()));
        let operand = subject.map_or(Type::INT, |atom| self.program.type_of(atom));
        let call = |callee: Callee, args: &[Atom]| Stmt::Call {
            results: results.clone(),
            callee,
            args: self.exprs(args),
        };
        let is_onward = self.jumps.is_onward(stmt);
        let lowered = match (prim, args) {
            (Prim::Call(function), _) => {
                let lands = !is_onward && self.jumps.may_bounce.contains(&function);
                call(Callee::Function { number: self.number(function), lands }, args)
            }
            (Prim::Apply, [Atom::Var(closure), args @ ..]) => call(Callee::Closure(*closure), args),
            (Prim::Object(Object::Apply), _) if !is_onward => {
                call(Callee::Boxed(Transfer::Lands), args)
            }
            (Prim::Object(Object::Apply), _) if self.bounces.contains(&results[0]) => {
                call(Callee::Boxed(Transfer::Bounces), args)
            }
            (Prim::Object(Object::Apply), _) => call(Callee::Boxed(Transfer::Jumps), args),
            (Prim::Object(Object::Closure(code)), _) => Stmt::Closure {
                result: results[0],
                function: self.number(code),
                captures: self.exprs(args),
            },
            (Prim::Check(failure), [Atom::Bool(false), reported @ ..]) => {
                self.failure(failure, reported)
            }
            (Prim::Check(failure), [holds, reported @ ..]) => {
                let condition =
                    Expr::Prim { prim: Prim::Not, operand, args: vec![self.expr(*holds)] };
                Stmt::If {
                    condition,
                    rare: true,
                    then: vec![self.failure(failure, reported)],
                    otherwise: vec![],
                }
            }
            (Prim::Memory(Memory::Store), &[array, index, value]) => {
                self.store(array, index, value)
            }
            (Prim::Array, _) if args.iter().all(|arg| arg.is_constant()) => {
                let (table, _) = self
                    .tables
                    .insert_full((self.program.type_of(results[0].into()), args.to_vec()));
                Stmt::Declare(results[0], Some(Expr::Table(table)))
            }
            (Prim::Array, _) => {
                let allocate = Callee::Prim(Prim::Memory(Memory::Allocate), Type::INT);
                out.push(call(allocate, &[Atom::Int(args.len() as i64)]));
                let stores = (0..)
                    .zip(args)
                    .map(|(at, &element)| self.store(results[0].into(), Atom::Int(at), element));
                return out.extend(stores);
            }
            (Prim::Blank, _) => call(Callee::Prim(Prim::Memory(Memory::Allocate), operand), args),
            _ if is_expression(prim) || prim.effect(self.program, args) <= Effect::Guarded => {
                let expr = Expr::Prim { prim, operand, args: self.exprs(args) };
                if self.deferred.contains(&results[0]) {
                    self.trees.insert(results[0], expr);
                    return;
                }
                Stmt::Declare(results[0], Some(expr))
            }
            _ => call(Callee::Prim(prim, operand), args),
        };
        out.push(lowered);
    }

    fn failure(&self, failure: FailureId, reported: &[Atom]) -> Stmt {
        Stmt::Fail(
            failure,
            self.exprs(reported).into_iter().zip(self.program.types_of(reported)).collect(),
        )
    }

    fn store(&self, array: Atom, index: Atom, value: Atom) -> Stmt {
        Stmt::Store {
            array: self.expr(array),
            ty: self.program.type_of(array),
            index: self.expr(index),
            value: self.expr(value),
        }
    }
}

/// These have an effect only in that their result depends on when they run.
fn is_expression(prim: Prim) -> bool {
    use Object::{Claim, IsShared, IsUnique, Load, MayReach};
    matches!(
        prim,
        Prim::Memory(Memory::Load)
            | Prim::Count(Count::IsSole(_))
            | Prim::Object(Load(_) | Claim | IsUnique | IsShared | MayReach)
    )
}
