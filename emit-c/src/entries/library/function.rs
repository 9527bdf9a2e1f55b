//! One function of a library, built up parameter by parameter.

use braidc_ir::interface::TypeNumber;
use itertools::Itertools;

use crate::entries::tables::type_address;
use crate::types::declare;

pub(super) struct Function {
    pub name: String,
    operation: &'static str,
    params: Vec<String>,
    /// Of its `br_api_call`: single fields, and then the lists.
    fields: Vec<String>,
    outputs: Vec<String>,
    inputs: Vec<String>,
    numbers: Vec<String>,
    result: Result,
}

enum Result {
    Status,
    /// Of this type, or null after a failure.
    Handle(String),
    /// The type and the expression of a function that cannot fail.
    Direct(&'static str, String),
}

fn is_pointer(c_type: &str) -> bool {
    c_type.ends_with('*')
}

impl Function {
    pub(super) fn new(prefix: &str, name: &str, operation: &'static str) -> Function {
        let (name, params) =
            (format!("{prefix}_{name}"), vec![format!("struct {prefix}_context *ctx")]);
        let (fields, outputs, inputs, numbers) = Default::default();
        let result = Result::Status;
        Function { name, operation, params, fields, outputs, inputs, numbers, result }
    }

    pub(super) fn on(mut self, ty: TypeNumber) -> Function {
        self.fields.push(format!(".type = {}", type_address(ty)));
        self
    }

    pub(super) fn part(mut self, part: usize) -> Function {
        self.fields.push(format!(".part = {part}"));
        self
    }

    pub(super) fn entry(mut self, number: usize) -> Function {
        self.fields.push(format!(".entry = &br_program_entries[{number}]"));
        self
    }

    pub(super) fn input(self, name: &str, c_type: String) -> Function {
        let qualifier = if is_pointer(&c_type) { "const " } else { "" };
        self.changed_input(name, format!("{qualifier}{c_type}"))
    }

    pub(super) fn changed_input(mut self, name: &str, c_type: String) -> Function {
        self.params.push(declare(&c_type, name));
        self.inputs.push(if is_pointer(&c_type) { name.to_owned() } else { format!("&{name}") });
        self
    }

    pub(super) fn output(mut self, name: &str, c_type: String) -> Function {
        self.params.push(declare(&c_type, &format!("*{name}")));
        self.outputs.push(name.to_owned());
        self
    }

    /// Sizes or indices.
    pub(super) fn numbers(mut self, stem: &str, count: usize) -> Function {
        self.numbers = (0..count).map(|axis| format!("{stem}{axis}")).collect();
        self.params.extend(self.numbers.iter().map(|name| format!("int64_t {name}")));
        self
    }

    pub(super) fn giving_handle(mut self, c_type: String) -> Function {
        self.outputs.push("&made".to_owned());
        Function { result: Result::Handle(c_type), ..self }
    }

    /// The operation is then a function of the runtime, on the one input.
    pub(super) fn giving(self, c_type: &'static str) -> Function {
        let value = format!("br_api_{}({})", self.operation, self.inputs[0]);
        Function { result: Result::Direct(c_type, value), ..self }
    }

    pub(super) fn head(&self) -> String {
        let result = match &self.result {
            Result::Status => "int",
            Result::Handle(c_type) => c_type,
            Result::Direct(c_type, _) => c_type,
        };
        declare(result, &format!("{}({})", self.name, self.params.join(", ")))
    }

    pub(super) fn definition(&self) -> String {
        let body = match &self.result {
            Result::Status => self.request("return "),
            Result::Handle(c_type) => {
                format!(
                    "{} = NULL;\n  {}\n  return made;",
                    declare(c_type, "made"),
                    self.request("")
                )
            }
            Result::Direct(_, value) => format!("(void)ctx;\n  return {value};"),
        };
        format!("{} {{\n  {body}\n}}", self.head())
    }

    fn request(&self, keyword: &str) -> String {
        let lists = [
            (".out = (void *[])", &self.outputs),
            (".in = (const void *[])", &self.inputs),
            (".numbers = (int64_t[])", &self.numbers),
        ];
        let lists = lists.iter().filter(|(_, items)| !items.is_empty());
        let lists = lists.map(|(field, items)| format!("{field}{{{}}}", items.join(", ")));
        let fields = self.fields.iter().cloned().chain(lists).map(|it| format!("      {it},\n"));
        format!(
            "br_api_call call = {{\n{}  }};\n  {keyword}br_api(&ctx->shared, __func__, br_api_{}, call);",
            fields.format(""),
            self.operation
        )
    }
}
