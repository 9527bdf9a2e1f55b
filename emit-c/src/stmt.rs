//! Statements and functions.

use braidc_ir::clike::{Callee, Expr, Function, Stmt};
use braidc_ir::layout::identifier;
use braidc_ir::{FailureId, Memory, Prim, Runtime, Type, Var, VarSet};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::Emitter;
use crate::syntax::{Code, Doc, block, call, commas, string_literal};
use crate::types::{declare, word};

/// Where a statement stands.
#[derive(Clone, Copy)]
struct Place<'f> {
    number: usize,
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

    /// The name of a function that may be defined further down.
    pub(crate) fn prototyped(&self, number: usize) -> String {
        let name = self.function_name(number);
        self.declared(name, |_| format!("{};", self.head(number).pretty(100)))
    }

    pub(crate) fn type_of(&self, var: Var) -> &'a Type {
        &self.program.vars[var].ty
    }

    pub(crate) fn declarator(&self, var: Var) -> String {
        declare(&self.c_type(self.type_of(var)), &self.names.of(var))
    }

    pub(crate) fn line(&self, text: String) -> Doc<'a> {
        self.docs.text(text).append(";")
    }

    fn head(&self, number: usize) -> Doc<'a> {
        let function = &self.unit.functions[number];
        let own = function.closure.as_ref().map(|_| self.self_param(number).to_owned());
        let params =
            own.into_iter().chain(function.params.iter().map(|&param| self.declarator(param)));
        let params = params.pad_using(1, |_| "void".to_owned()).map(|param| self.docs.text(param));
        let name = declare(&self.result_type(&function.results), &self.function_name(number));
        call(self.docs, format!("BR_OUTLINE {name}"), params).doc
    }

    pub(crate) fn function(&self, number: usize) -> Doc<'a> {
        let function = &self.unit.functions[number];
        let mut lines =
            if function.closure.is_some() { self.unpack_captures(number) } else { vec![] };
        lines.extend(self.checks_stack().then(|| self.docs.text("br_check_stack();")));
        self.stmts(
            &function.body,
            Place { number, function, read: &function.read_vars(), depth: 1 },
            &mut lines,
        );
        block(self.head(number), lines, 0)
    }

    fn stmts(&self, stmts: &[Stmt], place: Place, lines: &mut Vec<Doc<'a>>) {
        stmts.iter().for_each(|stmt| self.stmt(stmt, place, lines));
    }

    fn nested(&self, head: Doc<'a>, stmts: &[Stmt], place: Place) -> Doc<'a> {
        let mut lines = Vec::new();
        self.stmts(stmts, Place { depth: place.depth + 1, ..place }, &mut lines);
        block(head, lines, place.depth)
    }

    pub(crate) fn assignment(&self, target: Doc<'a>, value: Code<'a>) -> Doc<'a> {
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
        let line = match stmt {
            Stmt::Declare(var, value) => {
                self.declaration(*var, value.as_ref().map(|value| self.expr(value)), place)
            }
            Stmt::Assign(var, value) => {
                self.assignment(self.docs.text(self.names.of(*var)), self.expr(value))
            }
            Stmt::Call { results, callee, args } => {
                return self.results(
                    results,
                    self.call(callee, args, results, place),
                    place,
                    lines,
                );
            }
            Stmt::Closure { result, function, captures } => {
                let (closure, filling) =
                    self.new_closure(*function, &self.names.of(*result), captures);
                lines.push(self.declaration(*result, Some(closure), place));
                return lines.extend(filling);
            }
            Stmt::Store { array, ty, index, value } => {
                self.assignment(self.element(array, ty, index).doc, self.expr(value))
            }
            Stmt::Fail(failure, values) => self.failure(*failure, values),
            Stmt::Start => self.docs.text("start:;"),
            Stmt::Restart => self.docs.text("goto start;"),
            Stmt::Switch { subject, keys, branches } => {
                let labels =
                    keys.iter().map(|key| format!("case {key}:")).chain(["default:".to_owned()]);
                let inner = Place { depth: place.depth + 1, ..place };
                let case = |(label, branch): (String, &Vec<Stmt>)| {
                    self.nested(self.docs.text(label), branch, inner).append(" break;")
                };
                let head = self.docs.text("switch ").append(self.expr(subject).doc.parens());
                block(head, labels.zip(branches).map(case), place.depth)
            }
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

    fn call(&self, callee: &Callee, args: &[Expr], results: &[Var], place: Place) -> Code<'a> {
        let named = |name: String| call(self.docs, name, self.exprs(args));
        let with_text = |name: String, text: &str| {
            call(
                self.docs,
                name,
                self.exprs(args).into_iter().chain([self.docs.text(string_literal(text))]),
            )
        };
        match callee {
            &Callee::Function { number, lands } => {
                let result = named(if number > place.number {
                    self.prototyped(number)
                } else {
                    self.function_name(number)
                });
                if lands { call(self.docs, "br_landed", [result.doc]) } else { result }
            }
            Callee::Boxed(transfer) => named(self.applier(*transfer, args.len() - 1)),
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
            Callee::Prim(Prim::Memory(Memory::Replace), Type::Any) => named("br_replace".into()),
            Callee::Prim(Prim::Memory(Memory::Own), array) => named(self.owner(array)),
            Callee::Prim(Prim::Memory(Memory::Copy), _) => named("br_copy".into()),
            Callee::Prim(Prim::Memory(Memory::Update), Type::Any) => {
                let element = self.element(&args[0], &Type::Any, &args[1]).prefixed("&");
                call(self.docs, "br_update", [element.doc, self.expr(&args[2]).doc])
            }
            Callee::Prim(Prim::Object(object), operand) => self.object(*object, operand, args),
            Callee::Prim(Prim::Count(count), operand) => self.count(*count, operand, &args[0]),
            Callee::Prim(Prim::Foreign(foreign), _) => self.foreign_call(*foreign, args),
            Callee::Prim(Prim::SetGlobal(global), _) => {
                self.plain(self.global(*global)).infix("=", self.expr(&args[0]))
            }
            Callee::Prim(Prim::Unreachable, _) => named("__builtin_unreachable".into()),
            Callee::Prim(Prim::Runtime(runtime), _) => match runtime {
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
                Runtime::WantsRecords(outline) => {
                    with_text("br_wants_records".into(), &self.program.texts[*outline])
                }
                Runtime::RecordInt => named("br_record_int".into()),
                Runtime::RecordFloat => named("br_record_float".into()),
                Runtime::RecordProb => named("br_record_prob".into()),
                Runtime::Blame(failure) => {
                    self.plain("br_blamed").infix("=", self.plain(self.blame(*failure)))
                }
                Runtime::IsDeep => named("br_is_deep".into()),
                Runtime::Spread => {
                    let roots = self.exprs(&args[..1]).into_iter().chain(self.exprs(&args[2..]));
                    let roots = self.compound("br_any[]".to_owned(), roots).doc;
                    call(
                        self.docs,
                        "br_spread",
                        [self.expr(&args[1]).doc, self.docs.as_string(args.len() - 1), roots],
                    )
                }
                Runtime::Parallel => named("br_parallel".into()),
                Runtime::Batches if self.options.threads => named("br_parallel_batches".into()),
                Runtime::Batches => named("br_batches".into()),
            },
            Callee::Prim(prim, _) => unreachable!("{prim:?} is not a call"),
        }
    }

    fn blame(&self, id: FailureId) -> String {
        let failure = &self.program.failures[id];
        let texts = [&*failure.position, &failure.message].map(string_literal).join(", ");
        self.declared(format!("call_site_{}", id.as_u32()), |name| {
            format!("static const char *const {name}[] = {{{texts}}};")
        })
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
