//! The rules of the core IR.
//!
//! Checked: each variable is bound once and used only in its scope; operands, results and block
//! parameters have the types that their statement calls for; a function does no more than its
//! signature's effect allows; a reduction works on scalars and has no effects.
//!
//! Not checked: the promises behind [`Effect::Guarded`] statements, that a loop's count is not
//! negative, and that a monoid obeys its laws.

use crate::walk::VarSet;
use crate::{
    Atom, Block, Effect, For, Op, Output, Prim, Program, Runtime, Signature, Simd, Stmt, Type, Var,
};

pub fn verify(program: &Program) -> Result<(), String> {
    let mut verifier = Verifier { program, bound: VarSet::default(), in_scope: VarSet::default() };
    program.reachable_functions().into_iter().map(|id| &program.functions[id]).try_for_each(
        |function| {
            let checked = verifier.function(&function.body, &function.signature);
            checked.map_err(|problem| format!("in `{}`: {problem}", function.name))
        },
    )
}

struct Verifier<'a> {
    program: &'a Program,
    bound: VarSet,
    in_scope: VarSet,
}

fn same(what: &str, found: &[Type], wanted: &[Type]) -> Result<(), String> {
    if found == wanted { Ok(()) } else { Err(format!("{what} are {found:?}, not {wanted:?}")) }
}

/// A caller cannot see a function fill in the arrays that it has allocated.
pub(crate) fn visible_effect(program: &Program, block: &Block) -> Effect {
    let of_stmt = |stmt: &Stmt| match &stmt.op {
        Op::Prim(Prim::Memory(_) | Prim::Simd(Simd::Store), _) => Effect::Guarded,
        Op::Prim(Prim::Runtime(Runtime::Parallel), _) => Effect::MayFail,
        Op::Prim(..) | Op::Lambda(_) | Op::Stream(_) => program.effect(&stmt.op),
        Op::If(_) | Op::Switch(_) | Op::For(_) | Op::While(_) => stmt
            .op
            .blocks()
            .map(|inner| visible_effect(program, inner))
            .fold(Effect::Pure, Effect::max),
    };
    block.stmts.iter().map(of_stmt).fold(Effect::Pure, Effect::max)
}

impl Verifier<'_> {
    fn function(&mut self, body: &Block, signature: &Signature) -> Result<(), String> {
        same("the results", &self.block(body, &signature.params)?, &signature.results)?;
        match visible_effect(self.program, body) {
            effect if effect > signature.effect => Err(format!("the body is {effect:?}")),
            _ => Ok(()),
        }
    }

    fn bind(&mut self, vars: &[Var]) -> Result<(), String> {
        self.in_scope.extend(vars);
        match vars.iter().find(|&&var| !self.bound.insert(var)) {
            Some(var) => Err(format!("{var} is bound twice")),
            None => Ok(()),
        }
    }

    fn operands(&self, atoms: &[Atom]) -> Result<Vec<Type>, String> {
        match atoms.iter().filter_map(|atom| atom.var()).find(|var| !self.in_scope.contains(var)) {
            Some(var) => Err(format!("{var} is not in scope")),
            None => Ok(self.program.types_of(atoms)),
        }
    }

    fn block(&mut self, block: &Block, params: &[Type]) -> Result<Vec<Type>, String> {
        same("the parameters", &self.program.types_of(&block.params), params)?;
        self.bind(&block.params)?;
        for stmt in &block.stmts {
            self.stmt(stmt).map_err(|problem| format!("{problem}\n  at {:?}", stmt.results))?;
            self.bind(&stmt.results)?;
        }
        let results = self.operands(&block.results)?;
        for var in block.params.iter().chain(block.stmts.iter().flat_map(|stmt| &stmt.results)) {
            self.in_scope.remove(var);
        }
        Ok(results)
    }

    fn stmt(&mut self, stmt: &Stmt) -> Result<(), String> {
        let declared = self.program.types_of(&stmt.results);
        let results = match &stmt.op {
            Op::Prim(prim, args) => {
                let args = self.operands(args)?;
                let results = prim.result_types(self.program, &args, declared.first());
                results.ok_or_else(|| format!("{prim:?} does not apply to {args:?}"))?
            }
            Op::If(branch) => {
                same("the conditions", &self.operands(&[branch.condition])?, &[Type::BOOL])?;
                same("the first branch's results", &self.block(&branch.then, &[])?, &declared)?;
                self.block(&branch.otherwise, &[])?
            }
            Op::Switch(switch) => {
                same("the subjects", &self.operands(&[switch.subject])?, &[Type::INT])?;
                for branch in &switch.branches {
                    same("a branch's results", &self.block(branch, &[])?, &declared)?;
                }
                let fits = switch.branches.len() == switch.keys.len() + 1;
                return fits
                    .then_some(())
                    .ok_or_else(|| "a switch's keys and branches differ".to_owned());
            }
            Op::For(each) => {
                // A loop may collect `Int`s into narrow elements.
                let widened = |ty: &Type| ty.loaded().cloned().map_or(ty.clone(), Type::array);
                let [declared, given] = [declared, self.for_loop(each)?]
                    .map(|types| Vec::from_iter(types.iter().map(widened)));
                return same("the results", &declared, &given);
            }
            Op::While(repeat) => {
                let state = self.operands(&repeat.state)?;
                let wanted = [&[Type::BOOL], state.as_slice()].concat();
                same("the body's results", &self.block(&repeat.body, &state)?, &wanted)?;
                state
            }
            Op::Lambda(body) => {
                let [Type::Function(signature)] = declared.as_slice() else {
                    return Err("a lambda does not give one function".to_owned());
                };
                return self.function(body, signature);
            }
            Op::Stream(body) => self.block(body, &[Type::INT])?,
        };
        same("the results", &declared, &results)
    }

    fn for_loop(&mut self, each: &For) -> Result<Vec<Type>, String> {
        same("the counts", &self.operands(&[each.count])?, &[Type::INT])?;
        let mut wanted = self.operands(&each.state)?;
        let values = self.block(&each.body, &[&[Type::INT], wanted.as_slice()].concat())?;
        for output in &each.outputs {
            if let Output::Histogram { bins, .. } = output {
                same("the bin counts", &self.operands(&[*bins])?, &[Type::INT])?;
                wanted.push(Type::INT);
            }
            if let Output::Concat { width } = output {
                same("the widths", &self.operands(&[*width])?, &[Type::INT])?;
            }
            let Some(monoid) = output.monoid() else {
                wanted.push(values.get(wanted.len()).ok_or("nothing to collect")?.clone());
                continue;
            };
            let parts = self.operands(&monoid.neutral)?;
            if parts.iter().any(|ty| ty.scalar().is_none()) {
                return Err("a reduction is not on scalars".to_owned());
            }
            let params = [parts.as_slice(), &parts].concat();
            wanted.extend(parts.iter().cloned());
            let signature = Signature { params, results: parts, effect: Effect::MayFail };
            self.function(&monoid.combine, &signature)?;
        }
        same("the body's results", &values, &wanted)?;
        Ok(self.program.loop_result_types(each))
    }
}
