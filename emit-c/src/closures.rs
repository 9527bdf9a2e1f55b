//! Closures, as records of their captures. A boxed one is a cell, with the captures that are words
//! first. Any other is an object with a function that releases its captures.

use braidc_ir::clike::{Closure, Expr};
use braidc_ir::{Type, Var};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::Emitter;
use crate::syntax::{Code, Doc, call};
use crate::types::counting;

impl<'a> Emitter<'a> {
    fn closure(&self, code: usize) -> &'a Closure {
        self.unit.functions[code].closure.as_ref().expect("it is a closure's code")
    }

    /// Whether the runtime can release the capture by itself.
    fn is_scanned(&self, code: usize, capture: Var) -> bool {
        self.closure(code).is_boxed && *self.type_of(capture) == Type::Any
    }

    fn captures_record(&self, code: usize) -> String {
        self.declared(format!("struct {}_captures", self.function_name(code)), |name| {
            let captures = self
                .closure(code)
                .captures
                .iter()
                .sorted_by_key(|&&var| !self.is_scanned(code, var));
            let fields = captures.map(|&var| format!("  {};\n", self.declarator(var))).join("");
            let head = if self.closure(code).is_boxed {
                "br_any header, code"
            } else {
                "br_closure closure"
            };
            format!("{name} {{\n  {head};\n{fields}}};")
        })
    }

    fn capture(&self, code: usize, closure: &str, var: Var) -> String {
        format!("(({} *){closure})->{}", self.captures_record(code), self.names.of(var))
    }

    /// The declarator of the parameter through which the code gets its closure.
    pub(crate) fn self_param(&self, code: usize) -> &'static str {
        if self.closure(code).is_boxed { "br_any self" } else { "br_closure *self" }
    }

    pub(crate) fn unpack_captures(&self, code: usize) -> Vec<Doc<'a>> {
        let unpack = |&var: &Var| {
            self.line(format!("{} = {}", self.declarator(var), self.capture(code, "self", var)))
        };
        self.closure(code).captures.iter().map(unpack).collect()
    }

    fn dropper(&self, code: usize) -> String {
        let captures = self.closure(code).captures.iter().copied();
        let counted =
            captures.filter(|&var| self.type_of(var).is_managed() && !self.is_scanned(code, var));
        let release = |var: Var| {
            format!(
                "  {};\n",
                counting("release", &self.capture(code, "self", var), self.type_of(var))
            )
        };
        let releases = counted.map(release).join("");
        if releases.is_empty() {
            return "NULL".to_owned();
        }
        let param = if self.closure(code).is_boxed { "br_any self" } else { "br_object *self" };
        self.declared(format!("{}_drop", self.function_name(code)), |name| {
            format!("static void {name}({param}) {{\n{releases}}}")
        })
    }

    pub(crate) fn closure_tag(&self, code: usize) -> String {
        format!("BR_CLOSURE + {}", self.unit.functions[code].params.len())
    }

    /// What all the boxed closures with this code share.
    pub(crate) fn code_record(&self, code: usize) -> String {
        let (closure, function) = (self.closure(code), self.prototyped(code));
        self.declared(format!("{function}_code"), |name| {
            let words = closure.captures.iter().filter(|&&var| self.is_scanned(code, var)).count();
            let (drop, is_thread_safe) = (self.dropper(code), closure.is_thread_safe);
            format!("BR_DATA br_code {name} = {{(void (*)(void)){function}, {words}, {drop}, {is_thread_safe}}};")
        })
    }

    /// The new closure, and the lines that fill it in once it is called `name`.
    pub(crate) fn new_closure(
        &self,
        code: usize,
        name: &str,
        values: &[Expr],
    ) -> (Code<'a>, Vec<Doc<'a>>) {
        let (closure, record) = (self.closure(code), self.captures_record(code));
        let fill = |(&var, value)| {
            self.assignment(self.docs.text(self.capture(code, name, var)), self.expr(value))
        };
        let mut lines = closure.captures.iter().zip(values).map(fill).collect_vec();
        let (function, args) = if closure.is_boxed {
            lines.insert(
                0,
                self.line(format!("br_field({name}, 0) = (br_any)&{}", self.code_record(code))),
            );
            ("br_new_block", vec![self.closure_tag(code), format!("sizeof({record}) / 8 - 1")])
        } else {
            let run = format!("(void (*)(void)){}", self.function_name(code));
            ("br_new_closure", vec![format!("sizeof({record})"), run, self.dropper(code)])
        };
        (call(self.docs, function, args.into_iter().map(|arg| self.docs.text(arg))), lines)
    }
}
