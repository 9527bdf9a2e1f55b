//! Hashes what a function computes, so that its results can be kept while other code changes.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use indexmap::IndexSet;

use crate::{
    Atom, Block, Constructor, FunctionId, GlobalId, Object, Op, Prim, Program, Runtime, Stmt, Var,
};

impl Program {
    /// Covers the function and all that it reaches. Names, source positions, the wording of failures
    /// and the rest of the program make no difference.
    pub fn hash_function(&self, function: FunctionId, hasher: &mut impl Hasher) {
        let (vars, globals) = Default::default();
        let mut digest =
            Digest { program: self, hasher, functions: [function].into(), globals, vars };
        let mut done = 0;
        while let Some(&next) = digest.functions.get_index(done) {
            digest.block(&self.functions[next].body);
            done += 1;
        }
    }
}

/// Each entity is numbered by where it is first met.
struct Digest<'a, H> {
    program: &'a Program,
    hasher: &'a mut H,
    functions: IndexSet<FunctionId>,
    globals: IndexSet<GlobalId>,
    vars: IndexSet<Var>,
}

impl<H: Hasher> Digest<'_, H> {
    fn add(&mut self, value: impl Hash) {
        value.hash(self.hasher);
    }

    fn atom(&mut self, atom: Atom) {
        let number = atom.var().map(|var| self.vars.insert_full(var).0);
        self.add(number.ok_or(atom));
    }

    fn binders(&mut self, vars: &[Var]) {
        self.add(self.program.types_of(vars));
        vars.iter().for_each(|&var| self.atom(var.into()));
    }

    fn block(&mut self, block: &Block) {
        self.binders(&block.params);
        self.add((block.stmts.len(), block.results.len()));
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
        block.results.iter().for_each(|&atom| self.atom(atom));
    }

    fn stmt(&mut self, Stmt { results, op }: &Stmt) {
        self.add(discriminant(op));
        match op {
            Op::Prim(prim, args) => {
                self.prim(*prim);
                self.add(args.len());
            }
            Op::Switch(switch) => self.add(&switch.keys),
            Op::For(each) => {
                let outputs = each.outputs.iter();
                let outputs =
                    outputs.map(|it| (discriminant(it), it.result_count(), it.is_ordered()));
                self.add((each.state.len(), Vec::from_iter(outputs)));
            }
            Op::While(repeat) => self.add(repeat.state.len()),
            Op::If(_) | Op::Lambda(_) | Op::Stream(_) => {}
        }
        op.for_operands(|&atom| self.atom(atom));
        op.blocks().for_each(|block| self.block(block));
        self.binders(results);
    }

    fn prim(&mut self, prim: Prim) {
        let program = self.program;
        self.add(discriminant(&prim));
        match prim {
            Prim::Call(function) | Prim::Object(Object::Closure(function)) => {
                let (number, _) = self.functions.insert_full(function);
                self.add(("function", number));
            }
            Prim::Global(global) | Prim::SetGlobal(global) => self.global(global),
            Prim::Runtime(Runtime::WriteText(text)) | Prim::Object(Object::Text(text)) => {
                self.add(("text", &program.texts[text]));
            }
            Prim::Object(Object::Make(constructor)) => {
                let Constructor { tag, may_be_packed, .. } = program.constructors[constructor];
                self.add(("make", tag, may_be_packed));
            }
            Prim::Foreign(foreign) => {
                let foreign = &program.foreigns[foreign];
                self.add((&foreign.c, &foreign.ocaml, &program.c_modules, &program.ocaml_modules));
            }
            _ => self.add(prim.without_failure()),
        }
    }

    /// It depends on the function that sets it.
    fn global(&mut self, global: GlobalId) {
        let (number, is_new) = self.globals.insert_full(global);
        self.add(number);
        if is_new {
            let sets =
                |stmt: &Stmt| stmt.as_prim().is_some_and(|it| it.0 == Prim::SetGlobal(global));
            let setters = self.program.functions.iter().filter(|(_, it)| it.body.any_stmt(&sets));
            self.functions.extend(setters.map(|(id, _)| id));
        }
    }
}
