//! Turns a function that calls itself only in tail position into a loop, which can then be inlined
//! and have its state unboxed.
//!
//! Its other tail calls stop being tail calls. So it is left alone if one of them could recur.

use rustc_hash::FxHashSet;

use crate::walk::Substitution;
use crate::{Atom, Block, Build, Builder, FunctionId, Object, Op, Prim, Stmt, Type, While, atoms};

/// Functions must come callees first.
#[derive(Default)]
pub(super) struct Converter {
    /// Those whose chains of tail calls are known to end.
    bounded: FxHashSet<FunctionId>,
}

impl Converter {
    /// Says whether the body became a loop.
    pub fn run(
        &mut self,
        builder: &mut Builder,
        function: FunctionId,
        body: &mut Block,
        group: &[FunctionId],
    ) -> bool {
        let (mut own_calls, mut is_bounded) = (0, true);
        body.for_tail_calls(&mut |prim, _| match prim {
            Prim::Call(callee) if callee == function => own_calls += 1,
            Prim::Call(callee) => {
                is_bounded &= self.bounded.contains(&callee) && !group.contains(&callee)
            }
            _ => is_bounded = false,
        });
        if is_bounded {
            self.bounded.insert(function);
        }
        let mut mentions = 0;
        body.for_functions(&mut |callee| mentions += usize::from(callee == function));
        let converts = is_bounded && own_calls > 0 && own_calls == mentions;
        if converts {
            *body = as_loop(builder, function, std::mem::take(body));
        }
        converts
    }
}

impl Block {
    /// The last statement, if its results are the block's.
    pub fn tail(&self) -> Option<&Stmt> {
        self.stmts.last().filter(|last| {
            last.results.iter().map(|&var| Atom::Var(var)).eq(self.results.iter().copied())
        })
    }

    /// Visits the statements in tail position, other than branches.
    pub(crate) fn for_tails(&self, visit: &mut impl FnMut(&Stmt)) {
        match self.tail() {
            Some(stmt) if stmt.op.is_branch() => {
                stmt.op.blocks().for_each(|side| side.for_tails(visit))
            }
            Some(stmt) => visit(stmt),
            None => {}
        }
    }

    pub fn for_tail_calls(&self, visit: &mut impl FnMut(Prim, &[Atom])) {
        self.for_tails(&mut |stmt| {
            if let Some((
                prim @ (Prim::Call(_) | Prim::Apply | Prim::Object(Object::Apply)),
                args,
            )) = stmt.as_prim()
            {
                visit(prim, args);
            }
        });
    }
}

fn as_loop(builder: &mut Builder, function: FunctionId, mut body: Block) -> Block {
    let mut params = body.params.clone();
    builder.rebind_vars(&mut params, &mut Substitution::default());
    let results = builder.types_of(&body.results);
    let step = Step { function, params: atoms(&body.params), results: &results };
    let types = [builder.types_of(&params), results.clone()].concat();
    step.rewrite(builder, &mut body, &[&[Type::BOOL], types.as_slice()].concat());
    body.params.extend(results.iter().map(|ty| builder.new_var(ty.clone())));
    let (stmts, last) = builder.capture(|builder| {
        let state = [atoms(&params), builder.placeholders(&results)].concat();
        builder.emit(Op::While(Box::new(While { state, body })), types)
    });
    Block { results: last[params.len()..].to_vec(), params, stmts }
}

struct Step<'a> {
    function: FunctionId,
    params: Vec<Atom>,
    results: &'a [Type],
}

impl Step<'_> {
    /// Makes the block give whether to go on, the next parameters and the function's results.
    fn rewrite(&self, builder: &mut Builder, block: &mut Block, types: &[Type]) {
        let mut recurs = false;
        block.for_tail_calls(&mut |prim, _| recurs |= prim == Prim::Call(self.function));
        if !recurs {
            block.results = [&[Atom::Bool(false)], self.params.as_slice(), &block.results].concat();
            return;
        }
        let mut op = block.stmts.pop().expect("it ends in a call or a branch").op;
        let (stmts, results) = builder.capture(|builder| {
            if let Op::Prim(_, args) = op {
                return [vec![Atom::Bool(true)], args, builder.placeholders(self.results)].concat();
            }
            op.blocks_mut().for_each(|side| self.rewrite(builder, side, types));
            builder.emit(op, types.to_vec())
        });
        block.stmts.extend(stmts);
        block.results = results;
    }
}
