//! Statements, functions and closures.

use braidc_ir::clike::{Callee, Expr, Function, Stmt};
use braidc_ir::layout::identifier;
use braidc_ir::{FailureId, Memory, Prim, Runtime, Type, Var, VarSet};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::Emitter;
use crate::syntax::{Code, Doc, block, call, commas, string_literal};
use crate::types::{declare, object_of, word};

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Place<'f> {
    function: &'f Function,
    /// The variables that the function reads.
    read: &'f VarSet,
    depth: usize,
}

impl<'a> Emitter<'a> {
    pub(crate) fn table(&self, number: usize) -> Doc<'a> {
        let (ty, elements) = &self.unit.tables[number];
        let element = ty.element().expect("a table is an array");
        // C has no empty arrays.
        let items =
            elements.iter().map(|&atom| self.atom(atom).doc).pad_using(1, |_| self.docs.text("0"));
        let (ty, name) = (self.c_type(element), format!("const table_{number}[]"));
        let size = if elements.is_empty() && element.element().is_some() { "{{0}}" } else { "" };
        let items =
            if size.is_empty() { commas(self.docs, items).braces() } else { self.docs.text(size) };
        self.docs.text(format!("static {} = ", declare(&ty, &name))).append(items).append(";")
    }

    pub(crate) fn function_name(&self, number: usize) -> String {
        format!("{}_f{number}", identifier(&self.unit.functions[number].name))
    }

    fn type_of(&self, var: Var) -> &'a Type {
        &self.program.vars[var].ty
    }

    fn declarator(&self, var: Var) -> String {
        declare(&self.c_type(self.type_of(var)), &self.names.of(var))
    }

    fn line(&self, text: String) -> Doc<'a> {
        self.docs.text(text).append(";")
    }

    pub(crate) fn function(&self, number: usize) -> Doc<'a> {
        let (function, name) = (&self.unit.functions[number], self.function_name(number));
        let mut params: Vec<String> =
            function.params.iter().map(|&param| self.declarator(param)).collect();
        let mut lines = Vec::new();
        if let Some(captures) = &function.captures {
            params.insert(0, "br_closure *self".to_owned());
            let record = self.closure_record(number);
            let unpack = |&var: &Var| {
                self.line(format!(
                    "{} = (({record} *)self)->{}",
                    self.declarator(var),
                    self.names.of(var)
                ))
            };
            lines.extend(captures.iter().map(unpack));
        }
        self.stmts(
            &function.body,
            Place { function, read: &self.unit.read_vars(number), depth: 1 },
            &mut lines,
        );
        let params = params
            .into_iter()
            .pad_using(1, |_| "void".to_owned())
            .map(|param| self.docs.text(param));
        let head = format!("BR_OUTLINE {}", declare(&self.result_type(&function.results), &name));
        block(call(self.docs, head, params).doc, lines, 0)
    }

    fn captures(&self, function: usize) -> &'a [Var] {
        self.unit.functions[function].captures.as_deref().unwrap_or_default()
    }

    fn closure_record(&self, function: usize) -> String {
        self.declared(format!("struct {}_captures", self.function_name(function)), |name| {
            let fields = self
                .captures(function)
                .iter()
                .map(|&var| format!("  {};\n", self.declarator(var)))
                .join("");
            format!("{name} {{\n  br_closure closure;\n{fields}}};")
        })
    }

    fn closure_dropper(&self, function: usize) -> String {
        let record = self.closure_record(function);
        let release = |&var: &Var| {
            let field = format!("(({record} *)self)->{}", self.names.of(var));
            self.type_of(var)
                .is_managed()
                .then(|| format!("  br_release({});\n", object_of(&field, self.type_of(var))))
        };
        let releases = self.captures(function).iter().filter_map(release).join("");
        if releases.is_empty() {
            return "NULL".to_owned();
        }
        let name = format!("{}_drop", self.function_name(function));
        self.declared(name, |name| format!("static void {name}(br_object *self) {{\n{releases}}}"))
    }

    fn stmts(&self, stmts: &[Stmt], place: Place, lines: &mut Vec<Doc<'a>>) {
        stmts.iter().for_each(|stmt| self.stmt(stmt, place, lines));
    }

    fn nested(&self, head: Doc<'a>, stmts: &[Stmt], place: Place) -> Doc<'a> {
        let mut lines = Vec::new();
        self.stmts(stmts, Place { depth: place.depth + 1, ..place }, &mut lines);
        block(head, lines, place.depth)
    }

    fn assignment(&self, target: Doc<'a>, value: Code<'a>) -> Doc<'a> {
        target.append(" = ").append(value.doc).append(";")
    }

    fn declaration(&self, var: Var, value: Option<Code<'a>>, place: Place) -> Doc<'a> {
        let unused = if place.read.contains(&var) { "" } else { " __attribute__((unused))" };
        let target = self.docs.text(self.declarator(var) + unused);
        match value {
            Some(value) => self.assignment(target, value),
            None => target.append(";"),
        }
    }

    fn stmt(&self, stmt: &Stmt, place: Place, lines: &mut Vec<Doc<'a>>) {
        let counted = |function: &str, var: Var| {
            self.line(format!("{function}({})", object_of(&self.names.of(var), self.type_of(var))))
        };
        let line = match stmt {
            Stmt::Declare(var, value) => {
                self.declaration(*var, value.as_ref().map(|value| self.expr(value)), place)
            }
            Stmt::Assign(var, value) => {
                self.assignment(self.docs.text(self.names.of(*var)), self.expr(value))
            }
            Stmt::Call { results, callee, args } => {
                return self.results(results, self.call(callee, args, results), place, lines);
            }
            Stmt::Closure { result, function } => {
                return self.closure(*result, *function, place, lines);
            }
            Stmt::Store { array, index, value } => {
                self.assignment(self.element(array, index).doc, self.expr(value))
            }
            Stmt::Fail(failure, values) => self.failure(*failure, values),
            Stmt::Retain(var) => counted("br_retain", *var),
            Stmt::Release(var) => counted("br_release", *var),
            Stmt::If { condition, rare, then, otherwise } => {
                let condition = self.expr(condition).doc;
                let condition =
                    if *rare { call(self.docs, "BR_RARE", [condition]).doc } else { condition };
                let first =
                    self.nested(self.docs.text("if ").append(condition.parens()), then, place);
                if otherwise.is_empty() {
                    first
                } else {
                    self.nested(first.append(" else"), otherwise, place)
                }
            }
            Stmt::For { index, count, body } => {
                let index = self.names.of(*index);
                let head = self
                    .docs
                    .text(format!("for (int64_t {index} = 0; {index} < "))
                    .append(self.expr(count).doc);
                self.nested(head.append(format!("; {index}++)")), body, place)
            }
            Stmt::DoWhile { body, again } => self
                .nested(self.docs.text("do"), body, place)
                .append(format!(" while ({});", self.names.of(*again))),
            Stmt::Return(values) => {
                let value = match values.as_slice() {
                    [only] => self.expr(only),
                    _ => {
                        self.compound(self.result_type(&place.function.results), self.exprs(values))
                    }
                };
                self.docs.text("return ").append(value.doc).append(";")
            }
        };
        lines.push(line);
    }

    /// Declares the variables as the results of a call.
    fn results(&self, results: &[Var], call: Code<'a>, place: Place, lines: &mut Vec<Doc<'a>>) {
        match results {
            _ if !results.iter().any(|var| place.read.contains(var)) => {
                lines.push(call.doc.append(";"))
            }
            [only] => lines.push(self.declaration(*only, Some(call), place)),
            _ => {
                let (ty, all) = (
                    self.result_type(&self.program.types_of(results)),
                    self.names.of(results[0]) + "_etc",
                );
                lines.push(self.assignment(self.docs.text(declare(&ty, &all)), call));
                for (at, &var) in
                    results.iter().enumerate().filter(|(_, var)| place.read.contains(var))
                {
                    lines.push(self.declaration(
                        var,
                        Some(self.plain(format!("{all}.r{at}"))),
                        place,
                    ));
                }
            }
        }
    }

    fn closure(&self, result: Var, function: usize, place: Place, lines: &mut Vec<Doc<'a>>) {
        let (record, name) = (self.closure_record(function), self.names.of(result));
        let args = [
            format!("sizeof({record})"),
            format!("(void (*)(void)){}", self.function_name(function)),
            self.closure_dropper(function),
        ];
        lines.push(self.declaration(
            result,
            Some(call(self.docs, "br_new_closure", args.map(|arg| self.docs.text(arg)))),
            place,
        ));
        let captures = self.captures(function).iter().map(|&var| self.names.of(var));
        lines.extend(captures.map(|var| self.line(format!("(({record} *){name})->{var} = {var}"))));
    }

    fn call(&self, callee: &Callee, args: &[Expr], results: &[Var]) -> Code<'a> {
        let named = |name: String| call(self.docs, name, self.exprs(args));
        let with_text = |name: String, text: &str| {
            call(
                self.docs,
                name,
                self.exprs(args).into_iter().chain([self.docs.text(string_literal(text))]),
            )
        };
        match callee {
            Callee::Function(number) => named(self.function_name(*number)),
            Callee::Closure(var) => {
                let (signature, name) =
                    (self.type_of(*var).signature().expect("it is a closure"), self.names.of(*var));
                let params =
                    signature.params.iter().map(|ty| format!(", {}", self.c_type(ty))).join("");
                let code = format!(
                    "(({} (*)(br_closure *{params})){name}->code)",
                    self.result_type(&signature.results)
                );
                call(self.docs, code, [self.docs.text(name)].into_iter().chain(self.exprs(args)))
            }
            Callee::Prim(Prim::Checked(op, failure), operand) => with_text(
                format!("br_checked_{}_{}", op.name(), word(operand)),
                &self.program.failures[*failure].position,
            ),
            Callee::Prim(Prim::Memory(Memory::Allocate), _) => {
                named(self.allocator(self.type_of(results[0])))
            }
            Callee::Prim(Prim::Simd(simd), operand) => self.simd(*simd, operand, args),
            Callee::Prim(Prim::Runtime(call), _) => match call {
                Runtime::ArgumentInts => named(self.tape_reader(Type::INT)),
                Runtime::ArgumentFloats => named(self.tape_reader(Type::F64)),
                Runtime::Seed => named("br_seed".into()),
                Runtime::WriteText(text) => {
                    with_text("br_write_text".into(), &self.program.texts[*text])
                }
                Runtime::WriteInt => named("br_write_int".into()),
                Runtime::WriteFloat => named("br_write_float".into()),
                Runtime::WriteExp => named("br_write_exp".into()),
                Runtime::CountRejection => named("br_count_rejection".into()),
                Runtime::Blame(_) => unreachable!("C has no foreign exceptions"),
                Runtime::Parallel => named("br_parallel".into()),
                Runtime::Batches if self.options.threads => named("br_parallel_batches".into()),
                Runtime::Batches => named("br_batches".into()),
            },
            Callee::Prim(prim, _) => unreachable!("{prim:?} is not a call"),
        }
    }

    fn failure(&self, failure: FailureId, values: &[(Expr, Type)]) -> Doc<'a> {
        let failure = &self.program.failures[failure];
        let conversions =
            values.iter().map(|(_, ty)| if *ty == Type::INT { "%lld" } else { "%.15g" });
        let format: String =
            failure.message.replace('%', "%%").split("{}").interleave(conversions).collect();
        let texts = [&*failure.position, &format].map(|text| self.docs.text(string_literal(text)));
        let values = values.iter().map(|(value, ty)| match *ty {
            Type::INT => self.expr(value).prefixed("(long long)").doc,
            _ => self.expr(value).doc,
        });
        call(self.docs, "br_fail", texts.into_iter().chain(values)).doc.append(";")
    }
}
