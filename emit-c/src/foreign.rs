//! The function that C programs call, with the types of hkc's manual: whole numbers are `int`, and
//! an array is a struct of a size and a pointer. Inside, the same values are flattened.

use braidc_ir::Type;
use braidc_ir::interface::{Interface, Kind, Shape};
use braidc_ir::passes::{element_parts, parts_of};
use itertools::Itertools;

use crate::Emitter;
use crate::syntax::string_literal;
use crate::types::{counting, declare};

const KEYWORDS: &str = "auto bool break case char const continue default do double else enum extern false float for \
    goto if inline int long main register restrict return short signed sizeof static struct switch true typedef \
    union unsigned void volatile while";

/// Says why the program cannot be a C function of this name, if it cannot.
pub fn check_function(name: &str, interface: &Interface) -> Result<(), String> {
    if !braidc_ir::layout::is_identifier(name)
        || KEYWORDS.split(' ').contains(&name)
        || name.to_lowercase().starts_with("br_")
    {
        Err(format!(
            "`{name}` cannot name a C function: use letters, digits and `_`, and no keyword or `br_` prefix"
        ))
    } else if interface.result.contains(&|shape| matches!(shape, Shape::Opaque(..))) {
        Err("a result that holds a function or a measure is not supported yet as a C function's"
            .to_owned())
    } else {
        Ok(())
    }
}

fn title(shape: &Shape) -> String {
    let head = match shape {
        Shape::Bool => "Bool",
        Shape::Nat => "Nat",
        Shape::Int => "Int",
        Shape::Real => "Real",
        Shape::Prob => "Prob",
        Shape::Array(_) => "Array",
        Shape::Tuple(fields) if fields.is_empty() => "Unit",
        Shape::Tuple(_) => "Pair",
        Shape::Sum(cases) if cases[0].payload.is_none() => "Maybe",
        Shape::Sum(_) => "Either",
        Shape::Opaque(..) => unreachable!("`check_function` refuses these"),
    };
    shape.parts().into_iter().fold(head.to_owned(), |so_far, part| so_far + &title(part))
}

/// A tuple's or a sum's fields. A sum's comes with the case in which it is meaningful.
fn fields(shape: &Shape) -> Vec<(String, &Shape, Option<usize>)> {
    match shape {
        Shape::Tuple(fields) => {
            ('a'..).zip(fields).map(|(name, field)| (name.to_string(), field, None)).collect()
        }
        Shape::Sum(cases) => {
            let payloads = cases.iter().enumerate().filter_map(|(tag, case)| {
                Some((case.name.to_owned(), case.payload.as_ref()?, Some(tag)))
            });
            payloads.collect()
        }
        _ => vec![],
    }
}

fn inner_types(shape: &Shape) -> Vec<Type> {
    parts_of(&shape.type_with(&Type::F64))
}

/// The body of the function that converts the arguments, calls the program and converts its result.
struct Wrapper<'e, 'a> {
    emitter: &'e Emitter<'a>,
    position: String,
    text: String,
    depth: usize,
    variables: usize,
}

impl Wrapper<'_, '_> {
    fn line(&mut self, line: String) {
        self.text += &format!("{}{line}\n", "  ".repeat(self.depth));
    }

    fn nested(&mut self, head: String, body: impl FnOnce(&mut Self)) {
        self.line(head + " {");
        self.depth += 1;
        body(self);
        self.depth -= 1;
        self.line("}".to_owned());
    }

    fn variable(&mut self, ty: &Type, value: &str) -> String {
        self.variables += 1;
        let name = format!("v{}", self.variables);
        self.line(format!("{} = {value};", declare(&self.emitter.c_type(ty), &name)));
        name
    }

    fn each_element(&mut self, size: &str, body: impl FnOnce(&mut Self, &str)) {
        let at = format!("at{}", self.depth);
        self.nested(format!("for (int64_t {at} = 0; {at} < {size}; {at}++)"), |this| {
            body(this, &at)
        });
    }

    /// Gives the parts of the caller's value. Its arrays are owned, or have no owner.
    fn import(&mut self, shape: &Shape, outer: &str) -> Vec<String> {
        match shape {
            Shape::Array(element) => {
                let size = self.variable(
                    &Type::INT,
                    &format!("br_caller_size({outer}.size, {})", self.position),
                );
                if let Shape::Real | Shape::Prob = **element {
                    return vec![self.variable(
                        &Type::array(Type::F64),
                        &format!("{{{size}, {outer}.data, NULL}}"),
                    )];
                }
                let column = |ty: Type| {
                    let ty = Type::array(ty);
                    self.variable(&ty, &format!("{}({size})", self.emitter.allocator(&ty)))
                };
                let columns: Vec<String> =
                    element_parts(&element.type_with(&Type::F64)).into_iter().map(column).collect();
                self.each_element(&size, |this, at| {
                    let parts = this
                        .import(element, &format!("{outer}.data[{at}]"))
                        .into_iter()
                        .pad_using(1, |_| "false".to_owned());
                    columns.iter().zip(parts).for_each(|(column, part)| {
                        this.line(format!("{column}.data[{at}] = {part};"))
                    });
                });
                columns
            }
            Shape::Tuple(_) | Shape::Sum(_) => {
                let mut parts: Vec<String> = matches!(shape, Shape::Sum(_))
                    .then(|| format!("{outer}.index != 0"))
                    .into_iter()
                    .collect();
                for (name, field, case) in fields(shape) {
                    let outer_field = format!("{outer}.{name}");
                    let Some(case) = case else {
                        parts.extend(self.import(field, &outer_field));
                        continue;
                    };
                    let zero =
                        |ty: &Type| self.variable(ty, if ty.is_managed() { "{0}" } else { "0" });
                    let own: Vec<String> = inner_types(field).iter().map(zero).collect();
                    self.nested(format!("if (({}) == {case})", parts[0]), |this| {
                        let values = this.import(field, &outer_field);
                        own.iter()
                            .zip(values)
                            .for_each(|(part, value)| this.line(format!("{part} = {value};")));
                    });
                    parts.extend(own);
                }
                parts
            }
            _ => vec![outer.to_owned()],
        }
    }

    fn export(&mut self, shape: &Shape, parts: &[String], outer: &str) {
        match shape {
            Shape::Array(element) => {
                let size = format!("{}.size", parts[0]);
                self.line(format!("{outer}.data = br_caller_array({size}, sizeof *{outer}.data);"));
                self.line(format!("{outer}.size = (int){size};"));
                self.each_element(&size, |this, at| {
                    let elements: Vec<String> =
                        parts.iter().map(|column| format!("{column}.data[{at}]")).collect();
                    this.export(element, &elements, &format!("{outer}.data[{at}]"));
                });
            }
            Shape::Tuple(_) | Shape::Sum(_) => {
                let mut rest = parts;
                if let Shape::Sum(_) = shape {
                    self.line(format!("{outer}.index = (int){};", parts[0]));
                    rest = &parts[1..];
                }
                for (name, field, case) in fields(shape) {
                    let own;
                    (own, rest) = rest.split_at(inner_types(field).len());
                    let export =
                        |this: &mut Self| this.export(field, own, &format!("{outer}.{name}"));
                    match case {
                        Some(case) => self.nested(format!("if ({} == {case})", parts[0]), export),
                        None => export(self),
                    }
                }
            }
            _ => self.line(format!("{outer} = {};", parts[0])),
        }
    }

    fn run(&mut self, interface: &Interface) {
        let (mut args, mut types) = (Vec::new(), Vec::new());
        for (at, parameter) in interface.parameters.iter().enumerate() {
            args.extend(self.import(&parameter.shape, &format!("call->argument{at}")));
            types.extend(inner_types(&parameter.shape));
        }
        let mut owned: Vec<(String, Type)> = args.iter().cloned().zip(types).collect();
        let samples = interface.kind != Kind::Value;
        args.extend(
            ["call->draw.seed", "call->draw.drawn"]
                .map(str::to_owned)
                .into_iter()
                .filter(|_| samples),
        );
        let types = &self.emitter.unit.functions[self.emitter.unit.entries[0]].results;
        let call = format!("{}({});", self.emitter.entry_name(), args.join(", "));
        self.line(if types.is_empty() {
            call
        } else {
            format!("{} = {call}", declare(&self.emitter.result_type(types), "result"))
        });
        let results: Vec<String> = (0..types.len())
            .map(|at| if types.len() == 1 { "result".to_owned() } else { format!("result.r{at}") })
            .collect();
        if samples {
            self.line("call->weight = result.r0 ? result.r1 : -BR_INFINITY;".to_owned());
            self.nested("if (result.r0)".to_owned(), |this| {
                this.export(&interface.result, &results[2..], "(*call->sample)")
            });
        } else {
            self.export(&interface.result, &results, "call->result");
        }
        owned.extend(results.into_iter().zip(types.iter().cloned()));
        for (value, ty) in owned.iter().filter(|(_, ty)| ty.is_managed()) {
            self.line(counting("release", value, ty) + ";");
        }
    }
}

impl Emitter<'_> {
    fn outer_type(&self, shape: &Shape) -> String {
        let members = match shape {
            Shape::Bool | Shape::Nat | Shape::Int => return "int".to_owned(),
            Shape::Real | Shape::Prob => return "double".to_owned(),
            Shape::Array(element) => {
                vec!["int size".to_owned(), format!("{} *data", self.outer_type(element))]
            }
            Shape::Tuple(fields) if fields.is_empty() => vec!["char unused".to_owned()],
            _ => {
                let index = matches!(shape, Shape::Sum(_)).then(|| "int index".to_owned());
                let fields = fields(shape)
                    .into_iter()
                    .map(|(name, field, _)| format!("{} {name}", self.outer_type(field)));
                index.into_iter().chain(fields).collect()
            }
        };
        let title = title(shape);
        let name = format!("struct {}{}", title[..1].to_lowercase(), &title[1..]);
        self.declared(name, |name| format!("{name} {{\n  {};\n}};", members.join(";\n  ")))
    }

    pub(crate) fn foreign_function(&self, name: &str, interface: &Interface) -> String {
        let mut wrapper = Wrapper {
            emitter: self,
            position: string_literal(name),
            text: String::new(),
            depth: 1,
            variables: 0,
        };
        wrapper.run(interface);
        let result = self.outer_type(&interface.result);
        let parameters = interface.parameters.iter().enumerate();
        let mut params: Vec<String> = parameters
            .map(|(at, p)| format!("{} argument{at}", self.outer_type(&p.shape)))
            .collect();
        let mut values: Vec<String> =
            (0..params.len()).map(|at| format!(".argument{at} = argument{at}")).collect();
        let (mut members, mut seeding) = (params.clone(), String::new());
        let (returned, field, is_number) = if interface.kind == Kind::Value {
            (result.as_str(), "result", result == "double")
        } else {
            params.push(format!("{result} *sample"));
            members.extend([format!("{result} *sample"), "br_draws draw".to_owned()]);
            values.extend(
                [".sample = sample", ".draw = br_next_draw(&br_own_draws, br_is_seeded)"]
                    .map(str::to_owned),
            );
            seeding = format!(
                "static br_draws br_own_draws;
static bool br_is_seeded;

// Restarts the draws. They are then those of an executable run with this seed.
void {name}_seed(unsigned long long seed) {{
  br_own_draws = (br_draws){{seed, 0}};
  br_is_seeded = true;
}}

"
            );
            ("double", "weight", true)
        };
        members.push(format!("{returned} {field}"));
        values.extend(is_number.then(|| format!(".{field} = BR_NAN")));
        let (members, body) = (members.join(";\n  "), wrapper.text);
        let params = params.into_iter().pad_using(1, |_| "void".to_owned()).join(", ");
        let values = values.into_iter().pad_using(1, |_| "0".to_owned()).join(", ");
        format!(
            "struct br_call {{
  {members};
}};

static void br_run_call(void *context) {{
  struct br_call *call __attribute__((unused)) = context;
{body}}}

static void (*br_handler)(const char *message);

// If the handler returns, so does the call that failed: with NaN for a double, and otherwise zeros.
// Without a handler, a failure is printed and ends the process.
void {name}_on_error(void (*handler)(const char *message)) {{
  br_handler = handler;
}}

{seeding}// Probs are logarithms. The caller frees the data of each array in the result.
{returned} {name}({params}) {{
  struct br_call call = {{{values}}}, untouched = call;
  return (br_library_call(br_run_call, &call, br_handler) ? call : untouched).{field};
}}"
        )
    }
}
