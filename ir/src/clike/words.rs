//! Gives the type `Any` to the arrays and functions that can be boxed, since in C they are the same
//! word with or without the box.

use crate::object::is_word;
use crate::walk::Substitution;
use crate::{Atom, Block, Build, Builder, Object, Op, Prim, Program, Stmt, Type, atoms};

/// Makes closures take boxed arguments, and removes what only changed a word's type, and what
/// cannot be reached. A block that stops then has no results.
pub(super) fn unify(builder: &mut Builder, block: &mut Block, same: &mut Substitution) {
    let stmts = std::mem::take(&mut block.stmts);
    (block.stmts, ()) = builder.capture(|builder| {
        for mut stmt in stmts {
            stmt.op.for_operands_mut(|atom| *atom = atom.substituted(same));
            stmt.op.blocks_mut().for_each(|inner| unify(builder, inner, same));
            if let Op::Prim(Prim::Unreachable, _) = stmt.op {
                block.results.clear();
                return builder.push(Stmt { results: vec![], ..stmt });
            }
            add(builder, stmt, same);
        }
    });
    block.results.iter_mut().for_each(|atom| *atom = atom.substituted(same));
}

fn add(builder: &mut Builder, mut stmt: Stmt, same: &mut Substitution) {
    let gives_word = stmt.results.first().is_some_and(|&var| is_word(&builder.vars[var].ty));
    match &mut stmt.op {
        Op::Prim(Prim::Object(Object::Box | Object::Unbox | Object::Cast), args)
            if gives_word && is_word(&builder.type_of(args[0])) =>
        {
            builder.inherit_name(stmt.results[0], args[0]);
            same.insert(stmt.results[0], args[0]);
            return;
        }
        Op::Prim(prim @ Prim::Apply, args) if is_word(&builder.type_of(args[0])) => {
            *prim = Prim::Object(Object::Apply);
            for arg in args {
                if !is_word(&builder.type_of(*arg)) {
                    *arg = builder.boxed(*arg);
                }
            }
        }
        Op::Lambda(body) if gives_word => box_params(builder, body),
        _ => {}
    }
    builder.push(stmt);
}

fn box_params(program: &mut Program, body: &mut Block) {
    for param in &mut body.params {
        if !is_word(&program.vars[*param].ty) {
            let scalar = std::mem::replace(param, program.new_var(Type::Any));
            let op = Op::Prim(Prim::Object(Object::Unbox), vec![Atom::Var(*param)]);
            body.stmts.insert(0, Stmt { results: vec![scalar], op });
        }
    }
}

pub(super) fn retype(program: &mut Program) {
    let results = program.functions.values_mut().flat_map(|it| &mut it.signature.results);
    let infos = program.vars.values_mut().chain(program.globals.values_mut());
    infos
        .map(|info| &mut info.ty)
        .chain(results)
        .filter(|ty| is_word(ty))
        .for_each(|ty| *ty = Type::Any);
}

/// Makes each loop's state variables its results too, so that nothing is copied after it.
pub(super) fn leave_results_in_state(
    program: &mut Program,
    block: &mut Block,
    renamed: &mut Substitution,
) {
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
