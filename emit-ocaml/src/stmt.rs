//! Blocks as flat chains of `let`, and loops over local references, which ocamlopt keeps unboxed.

use braidc_ir::layout::{DEEPEST_INDENT, subexpressions};
use braidc_ir::{Atom, Block, FunctionId, Op, Prim, Stmt, Type, Var};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::expr::Code;
use crate::{Doc, Emitter, MOST_PARAMS};

/// A reference that takes one of a block's results.
#[derive(Clone)]
struct Cell {
    name: String,
    result: usize,
    /// What it is known to hold already.
    holds: Option<Atom>,
}

/// Where a block's results go: into references, or else to whatever is around it.
type Destination<'d> = Option<&'d [Cell]>;

impl<'a> Emitter<'a> {
    /// `keyword` is `let`, `let rec` or `and`.
    pub(crate) fn function(&mut self, keyword: &str, function: FunctionId) -> Doc<'a> {
        let body = &self.program.functions[function].body;
        self.deferred = subexpressions(self.program, body, false);
        self.trees.get_mut().clear();
        let mut params = self.params(body);
        if params.len() > MOST_PARAMS {
            let rest = params.split_off(MOST_PARAMS - 1);
            params.push(self.filled(rest, ",").parens());
        }
        let head = self.docs.text(format!("{keyword} {} ", self.function_name(function)));
        head.append(self.filled(params, "").nest(2)).append(" =").append(self.block(body, None, 0))
    }

    /// Annotated, so that comparisons and arrays are specialised.
    fn params(&self, block: &Block) -> Vec<Doc<'a>> {
        let param = |&var: &Var| {
            format!("({} : {})", self.names.of(var), self.type_name(&self.program.vars[var].ty))
        };
        let params = block.params.iter().map(param).pad_using(1, |_| "()".to_owned());
        params.map(|param| self.docs.text(param)).collect()
    }

    fn indented(&self, lines: Vec<Doc<'a>>, depth: usize) -> Doc<'a> {
        let lines =
            self.docs.concat(lines.into_iter().map(|line| self.docs.hardline().append(line)));
        lines.nest(if depth < DEEPEST_INDENT { 2 } else { 0 })
    }

    /// On indented lines of its own.
    fn block(&self, block: &Block, destination: Destination, depth: usize) -> Doc<'a> {
        self.indented(self.lines(block, destination, depth + 1), depth)
    }

    fn lines(&self, block: &Block, destination: Destination, depth: usize) -> Vec<Doc<'a>> {
        // The last statement delivers its own results, where it can.
        let last = match destination {
            None => block.tail().filter(|last| {
                !matches!(last.op, Op::For(_) | Op::While(_) | Op::Prim(Prim::Array, _))
            }),
            Some(_) => block.stmts.last().filter(|last| last.op.is_branch()),
        };
        let mut lines = Vec::new();
        for stmt in &block.stmts[..block.stmts.len() - usize::from(last.is_some())] {
            self.stmt(stmt, depth, &mut lines);
        }
        let Some(cells) = destination else {
            lines.push(match (last, &block.results[..]) {
                (Some(last), _) => self.value(last, None, depth),
                (None, &[only]) => self.atom(only).doc,
                (None, results) => self.tuple(self.atoms(results)).doc,
            });
            return lines;
        };
        let mut passed_on = Vec::new();
        for cell in cells {
            let value = block.results[cell.result];
            match last.and_then(|last| last.results.iter().position(|&var| value == var.into())) {
                Some(result) => passed_on.push(Cell { result, ..cell.clone() }),
                None if cell.holds == Some(value) => {}
                None => {
                    lines.push(self.plain(&cell.name).infix(":=", self.atom(value)).doc.append(";"))
                }
            }
        }
        lines.extend(last.map(|last| self.value(last, Some(&passed_on), depth)));
        if last.is_none() {
            lines.push(self.docs.text("()"));
        }
        lines
    }

    fn bound(&self, results: &[Var], value: Doc<'a>) -> Doc<'a> {
        if results.is_empty() {
            return value.append(";");
        }
        let names = self.filled(results.iter().map(|&var| self.docs.text(self.names.of(var))), ",");
        self.docs.text("let ").append(names).append(" = ").append(value).append(" in")
    }

    fn prim_code(&self, stmt: &Stmt, prim: Prim, args: &[Atom]) -> Code<'a> {
        self.prim(prim, args, stmt.results.first().map(|&result| &self.program.vars[result].ty))
    }

    fn stmt(&self, stmt: &Stmt, depth: usize, lines: &mut Vec<Doc<'a>>) {
        let results = stmt.results.as_slice();
        let would_be_boxed =
            |&var: &Var| [Type::F32, Type::F64, Type::U64].contains(&self.program.vars[var].ty);
        match (&stmt.op, results) {
            (Op::Prim(prim, args), [result]) if self.deferred.contains(result) => {
                let code = self.prim_code(stmt, *prim, args);
                self.trees.borrow_mut().insert(*result, code);
            }
            // An array literal is copied each time that it is evaluated.
            (Op::Prim(Prim::Array, args), [result]) if args.iter().all(|arg| arg.is_constant()) => {
                let table = self.docs.text(format!("let {} = ", self.names.of(*result)));
                let table = table.append(self.prim_code(stmt, Prim::Array, args).doc);
                self.tables.borrow_mut().push(table);
            }
            (Op::For(each), _) => {
                let count = self.native(each.count).operand();
                let head = self.docs.text(format!("for {} = 0 to ", self.names.of(each.index())));
                let widening = self.is_wide.then(|| {
                    format!(" let {0} = Int64.of_int {0} in", self.names.of(each.index()))
                });
                let cells = self.cells(results, self.atoms(&each.state), lines);
                lines.push(self.repetition(
                    head.append(count).append(" - 1 do").append(widening),
                    &cells,
                    &each.body,
                    depth,
                ));
                lines.extend(self.read(results, &cells));
            }
            (Op::While(repeat), _) => {
                let again = Cell {
                    name: format!("again_{depth}"),
                    result: 0,
                    holds: Some(Atom::Bool(true)),
                };
                lines.push(self.docs.text(format!("let {} = ref true in", again.name)));
                let head = self.docs.text(format!("while !{} do", again.name));
                let state = self.cells(results, self.atoms(&repeat.state), lines);
                let cells: Vec<Cell> = [again]
                    .into_iter()
                    .chain(
                        state.iter().map(|cell| Cell { result: cell.result + 1, ..cell.clone() }),
                    )
                    .collect();
                lines.push(self.repetition(head, &cells, &repeat.body, depth));
                lines.extend(self.read(results, &state));
            }
            (op, [_, _, ..]) if op.is_branch() && results.iter().any(would_be_boxed) => {
                let first = results.iter().map(|&var| self.placeholder(&self.program.vars[var].ty));
                let cells = self.cells(results, first.collect(), lines);
                lines.push(self.value(stmt, Some(&cells), depth).append(";"));
                lines.extend(self.read(results, &cells));
            }
            _ => lines.push(self.bound(results, self.value(stmt, None, depth))),
        }
    }

    /// A statement that is not a loop, as an expression.
    fn value(&self, stmt: &Stmt, destination: Destination, depth: usize) -> Doc<'a> {
        let side = |block: &Block| {
            let lines = self.block(block, destination, depth);
            self.docs.text("(").append(lines).append(")")
        };
        match &stmt.op {
            Op::Prim(prim, args) => self.prim_code(stmt, *prim, args).doc,
            Op::If(branch) => {
                let first =
                    self.docs.text("if ").append(self.atom(branch.condition).doc).append(" then ");
                let first = first.append(side(&branch.then));
                if branch.otherwise.stmts.is_empty() && branch.otherwise.results.is_empty() {
                    return first;
                }
                first.append(self.docs.hardline()).append("else ").append(side(&branch.otherwise))
            }
            Op::Switch(switch) => {
                let keys = switch
                    .keys
                    .iter()
                    .map(|key| format!("{key}{}", if self.is_wide { "L" } else { "" }))
                    .chain(["_".to_owned()]);
                let case = |(key, branch)| {
                    self.docs.hardline().append(format!("| {key} ->")).append(self.block(
                        branch,
                        destination,
                        depth,
                    ))
                };
                let head =
                    self.docs.text("match ").append(self.atom(switch.subject).doc).append(" with");
                head.append(self.docs.concat(keys.zip(&switch.branches).map(case))).parens()
            }
            Op::Lambda(body) => {
                let head =
                    self.docs.text("fun ").append(self.filled(self.params(body), "").nest(2));
                head.append(" ->").append(self.block(body, None, depth)).parens()
            }
            Op::For(_) | Op::While(_) | Op::Stream(_) => unreachable!("loops are statements"),
        }
    }

    /// Declares a reference for each variable.
    fn cells(&self, vars: &[Var], first: Vec<Code<'a>>, lines: &mut Vec<Doc<'a>>) -> Vec<Cell> {
        let cell = |(result, (&var, first))| {
            let name = self.names.of(var) + "_ref";
            lines.push(
                self.docs
                    .text(format!("let {name} = "))
                    .append(self.apply("ref", vec![first]).doc)
                    .append(" in"),
            );
            Cell { name, result, holds: None }
        };
        vars.iter().zip(first).enumerate().map(cell).collect()
    }

    fn read(&self, vars: &[Var], cells: &[Cell]) -> Vec<Doc<'a>> {
        vars.iter()
            .zip(cells)
            .map(|(&var, cell)| self.bound(&[var], self.docs.text(format!("!{}", cell.name))))
            .collect()
    }

    /// The cells that hold nothing known are the state, which the body's parameters end with.
    fn repetition(&self, head: Doc<'a>, cells: &[Cell], body: &Block, depth: usize) -> Doc<'a> {
        let mut cells = cells.to_vec();
        let state_count = cells.iter().filter(|cell| cell.holds.is_none()).count();
        let (first, params) =
            (cells.len() - state_count, &body.params[body.params.len() - state_count..]);
        cells[first..]
            .iter_mut()
            .zip(params)
            .for_each(|(cell, &param)| cell.holds = Some(param.into()));
        let lines = [self.read(params, &cells[first..]), self.lines(body, Some(&cells), depth + 1)]
            .concat();
        head.append(self.indented(lines, depth)).append(self.docs.hardline()).append("done;")
    }
}
