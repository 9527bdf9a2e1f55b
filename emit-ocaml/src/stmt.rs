//! Blocks as flat chains of `let`, and loops over local references, which ocamlopt keeps unboxed.

use braidc_ir::layout::{DEEPEST_INDENT, subexpressions};
use braidc_ir::{Atom, Block, FunctionId, If, Op, Prim, Stmt, Var};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::{Doc, Emitter, type_name};

impl<'a> Emitter<'a> {
    pub(crate) fn function(&mut self, function: FunctionId) {
        let body = &self.program.functions[function].body;
        self.deferred = subexpressions(self.program, body);
        let head = self
            .docs
            .text(format!("let {} ", self.function_name(function)))
            .append(self.params(body))
            .append(" =");
        let item = head.append(self.block(body, 0));
        self.items.borrow_mut().push(item);
    }

    /// Annotated, so that comparisons and arrays are specialised.
    fn params(&self, block: &Block) -> Doc<'a> {
        let param = |&var: &Var| {
            format!("({} : {})", self.names.of(var), type_name(&self.program.vars[var].ty))
        };
        let params = block.params.iter().map(param).pad_using(1, |_| "()".to_owned());
        self.filled(params.map(|param| self.docs.text(param)), "").nest(2)
    }

    fn indented(&self, lines: Vec<Doc<'a>>, depth: usize) -> Doc<'a> {
        let lines =
            self.docs.concat(lines.into_iter().map(|line| self.docs.hardline().append(line)));
        lines.nest(if depth < DEEPEST_INDENT { 2 } else { 0 })
    }

    fn lines(&self, block: &Block, depth: usize) -> Vec<Doc<'a>> {
        let mut lines = Vec::new();
        block.stmts.iter().for_each(|stmt| self.stmt(stmt, depth + 1, &mut lines));
        lines
    }

    /// On indented lines of its own.
    fn block(&self, block: &Block, depth: usize) -> Doc<'a> {
        let mut lines = self.lines(block, depth);
        lines.push(match block.results[..] {
            [only] => self.atom(only).doc,
            _ => self
                .filled(block.results.iter().map(|&result| self.atom(result).operand()), ",")
                .parens(),
        });
        self.indented(lines, depth)
    }

    fn bound(&self, results: &[Var], value: Doc<'a>) -> Doc<'a> {
        if results.is_empty() {
            return value.append(";");
        }
        let names = self.filled(results.iter().map(|&var| self.docs.text(self.names.of(var))), ",");
        self.docs.text("let ").append(names).append(" = ").append(value).append(" in")
    }

    fn stmt(&self, stmt: &Stmt, depth: usize, lines: &mut Vec<Doc<'a>>) {
        let results = stmt.results.as_slice();
        let value = match &stmt.op {
            Op::Prim(prim, args) => {
                let code = self.prim(
                    *prim,
                    args,
                    results.first().map(|&result| &self.program.vars[result].ty),
                );
                match results {
                    [result] if self.deferred.contains(result) => {
                        self.trees.borrow_mut().insert(*result, code);
                        return;
                    }
                    // An array literal is copied each time that it is evaluated.
                    [result]
                        if *prim == Prim::Array && args.iter().all(|arg| arg.is_constant()) =>
                    {
                        let table = self
                            .docs
                            .text(format!("let {} = ", self.names.of(*result)))
                            .append(code.doc);
                        return self.items.borrow_mut().push(table);
                    }
                    _ => code.doc,
                }
            }
            Op::If(branch) => self.branch(branch, depth),
            Op::For(each) => {
                let index = self.names.of(each.index());
                let head = self
                    .docs
                    .text(format!("for {index} = 0 to "))
                    .append(self.atom(each.count).operand())
                    .append(" - 1 do");
                return self.repetition(head, None, &each.state, &each.body, results, depth, lines);
            }
            Op::While(repeat) => {
                let again = format!("again_{depth}");
                lines.push(self.docs.text(format!("let {again} = ref true in")));
                let head = self.docs.text(format!("while !{again} do"));
                return self.repetition(
                    head,
                    Some(again),
                    &repeat.state,
                    &repeat.body,
                    results,
                    depth,
                    lines,
                );
            }
            Op::Lambda(body) => {
                let head = self.docs.text("fun ").append(self.params(body)).append(" ->");
                head.append(self.block(body, depth))
            }
            Op::Stream(_) => unreachable!("the scheduler removes streams"),
        };
        lines.push(self.bound(results, value));
    }

    fn branch(&self, branch: &If, depth: usize) -> Doc<'a> {
        let side = |block: &Block| {
            self.docs
                .text("begin")
                .append(self.block(block, depth))
                .append(self.docs.hardline())
                .append("end")
        };
        let first = self
            .docs
            .text("if ")
            .append(self.atom(branch.condition).doc)
            .append(" then ")
            .append(side(&branch.then));
        let does_nothing = branch.otherwise.stmts.is_empty() && branch.otherwise.results.is_empty();
        if does_nothing { first } else { first.append(" else ").append(side(&branch.otherwise)) }
    }

    /// A loop whose body gives a value for the reference `again`, if there is one, and then the
    /// next state.
    #[expect(clippy::too_many_arguments, reason = "the two loops differ only in these")]
    fn repetition(
        &self,
        head: Doc<'a>,
        again: Option<String>,
        first: &[Atom],
        body: &Block,
        results: &[Var],
        depth: usize,
        lines: &mut Vec<Doc<'a>>,
    ) {
        let state = &body.params[body.params.len() - first.len()..];
        let cells: Vec<String> = state.iter().map(|&var| self.names.of(var) + "_ref").collect();
        let read =
            |(&var, cell): (&Var, &String)| self.bound(&[var], self.docs.text(format!("!{cell}")));
        for (cell, &value) in cells.iter().zip(first) {
            lines.push(
                self.docs
                    .text(format!("let {cell} = "))
                    .append(self.apply("ref", vec![self.atom(value)]).doc)
                    .append(" in"),
            );
        }
        let mut inside: Vec<Doc> = state.iter().zip(&cells).map(read).collect();
        inside.extend(self.lines(body, depth));
        let write = |(cell, &next): (&String, &Atom)| {
            self.docs.text(format!("{cell} := ")).append(self.atom(next).doc).append(";")
        };
        inside.extend(again.iter().chain(&cells).zip(&body.results).map(write));
        inside.extend((body.results.is_empty()).then(|| self.docs.text("()")));
        lines.push(
            head.append(self.indented(inside, depth)).append(self.docs.hardline()).append("done;"),
        );
        lines.extend(results.iter().zip(&cells).map(read));
    }
}
