//! The C between the IR and a bound function. Under OCaml any allocation may move a word, so each
//! one that outlives an allocation is a `BR_KEEP`.

use braidc_ir::Type;
use itertools::Itertools;

use super::Plan;
use super::crossing::{Crossing, Signature, Text};

fn c_type(ty: &Type) -> &'static str {
    match *ty {
        Type::INT | Type::U64 => "int64_t",
        Type::F64 => "double",
        _ => "br_any",
    }
}

/// A function that is being written.
#[derive(Default)]
struct Body {
    params: Vec<String>,
    lines: Vec<String>,
    /// What must follow the call.
    cleanup: Vec<String>,
    has_roots: bool,
}

impl Body {
    fn root(&mut self, name: String, value: &str) -> String {
        self.has_roots = true;
        self.lines.push(format!("BR_KEEP({name}, {value})"));
        name
    }

    fn record(&mut self, name: String, fields: &[String]) -> String {
        let record = self.root(name, &format!("br_new_record({})", fields.len()));
        self.lines.extend(
            fields
                .iter()
                .enumerate()
                .map(|(at, field)| format!("br_set_field({record}, {at}, {field})")),
        );
        record
    }

    fn finish(mut self, linkage: &str, ty: &str, name: &str, result: &str) -> String {
        self.lines.append(&mut self.cleanup);
        self.lines.push(match (self.has_roots, ty) {
            (true, "void") => "BR_LEAVE_VOID".to_owned(),
            (true, _) => format!("BR_LEAVE({ty}, {result})"),
            (false, "void") => "return".to_owned(),
            (false, _) => format!("return {result}"),
        });
        let lines = self.has_roots.then_some("BR_ENTER".to_owned()).into_iter().chain(self.lines);
        let lines = lines.map(|line| format!("  {line};\n")).join("");
        format!("{linkage} {ty} {name}({}) {{\n{lines}}}", self.params.join(", "))
    }
}

pub(super) fn code(name: &str, Plan { function, signature, may_print, .. }: &Plan) -> String {
    let (mut body, mut helpers) = (Body::default(), Vec::new());
    let mut args = Vec::new();
    for (at, param) in signature.params.iter().enumerate() {
        let own = format!("a{at}");
        if let Crossing::Callback(signature) = param {
            helpers.push(callback(&format!("{name}_{own}"), signature));
        }
        args.extend(argument(&mut body, param, &own, name));
    }
    if body.params.is_empty() {
        body.params.push("int64_t unused".to_owned());
    }
    for (at, result) in signature.results.iter().enumerate() {
        for (ty, var) in result
            .c_types()
            .into_iter()
            .zip([format!("r{at}"), format!("r{at}_size")])
            .skip(usize::from(at == 0))
        {
            body.lines.push(format!("{ty} {var} = 0"));
            args.push(format!("&{var}"));
        }
    }
    let call = if signature.params.is_empty() {
        function.ident.clone()
    } else {
        format!("{}({})", function.ident, args.join(", "))
    };
    body.lines.push(match &signature.results[0] {
        Crossing::Unit => format!("(void)({call})"),
        first => format!("{} r0 = {call}", first.c_types()[0]),
    });
    body.lines.extend(may_print.then(|| "fflush(stdout)".to_owned()));
    let mut finaliser = "NULL".to_owned();
    match (&function.finaliser, &signature.results[0]) {
        (Some(free), Crossing::Handle(_)) => {
            finaliser = format!("{name}_finalise");
            helpers
                .push(format!("static void {finaliser}(void *handle) {{\n  {free}(handle);\n}}"));
        }
        (Some(free), _) => body.cleanup.push(format!("{free}((void *)r0)")),
        (None, _) => {}
    }
    let result = match signature.results.as_slice() {
        [Crossing::Unit] => "0".to_owned(),
        [Crossing::Int(_)] => "br_wrap(63, (uint64_t)r0)".to_owned(),
        [Crossing::Bool(_)] => "r0 != 0".to_owned(),
        [Crossing::Int64 | Crossing::Float(_)] => "r0".to_owned(),
        [only] => body.root("result".to_owned(), &boxed(only, "r0", &finaliser)),
        all => {
            let part = |(at, result)| {
                body.root(
                    format!("part{at}"),
                    &boxed(result, &format!("r{at}"), if at == 0 { &finaliser } else { "NULL" }),
                )
            };
            let parts = all.iter().enumerate().map(part).collect_vec();
            body.record("result".to_owned(), &parts)
        }
    };
    helpers.push(body.finish("BR_STUB", c_type(&signature.ir_result()), name, &result));
    helpers.join("\n\n")
}

/// Declares the stub's parameters for it, and gives what the bound function takes.
fn argument(body: &mut Body, crossing: &Crossing, own: &str, stub: &str) -> Vec<String> {
    let names = [own.to_owned(), format!("{own}_offset")];
    body.params.extend(
        crossing.ir_types().iter().zip(names).map(|(ty, name)| format!("{} {name}", c_type(ty))),
    );
    let mut kept = || body.root(format!("{own}_kept"), own);
    match crossing {
        Crossing::Unit => vec![],
        Crossing::Int(ty) if ty != "int64_t" => vec![narrowed(body, ty, own)],
        Crossing::Int(_)
        | Crossing::Int64
        | Crossing::Bool(_)
        | Crossing::Float(_)
        | Crossing::Word
        | Crossing::Text(Text::Points) => vec![own.to_owned()],
        Crossing::Handle(ty) => vec![format!("({ty})br_handle({})", kept())],
        Crossing::Tensor { pointer, .. } => {
            vec![format!("({pointer})br_storage({}) + {own}_offset", kept())]
        }
        Crossing::Callback(_) => vec![format!("{stub}_{own}"), format!("&{}", kept())],
        Crossing::Text(text) => {
            let (bytes, size) = (format!("{own}_text"), format!("{own}_size"));
            body.cleanup.push(format!("free({bytes})"));
            if *text == Text::Sized {
                body.lines.extend([
                    format!("size_t {size}"),
                    format!("char *{bytes} = br_to_utf8({own}, &{size})"),
                ]);
                return vec![bytes, size];
            }
            body.lines.push(format!("char *{bytes} = br_to_c_string({own})"));
            vec![bytes]
        }
    }
}

fn narrowed(body: &mut Body, ty: &str, value: &str) -> String {
    let misfits =
        format!("(int64_t)({ty}){value} != {value} || (({ty}){value} > 0) != ({value} > 0)");
    body.lines.push(format!(
        "if ({misfits})\n    br_fail_external(\"a number does not fit C's `{ty}`\")"
    ));
    format!("({ty}){value}")
}

/// The word for the C variable of this name.
fn boxed(crossing: &Crossing, var: &str, finaliser: &str) -> String {
    match crossing {
        Crossing::Unit => "br_of_int(0)".to_owned(),
        Crossing::Int(_) => format!("br_of_int({var})"),
        Crossing::Bool(_) => format!("br_of_int({var} != 0)"),
        Crossing::Float(_) => format!("br_of_real({var})"),
        Crossing::Text(Text::Terminated(_)) => format!("br_of_c_string({var})"),
        Crossing::Text(Text::Sized) => format!("br_of_utf8({var}, {var}_size)"),
        Crossing::Text(Text::Points) | Crossing::Word => var.to_owned(),
        Crossing::Handle(_) => format!("br_new_handle((void *){var}, {finaliser})"),
        Crossing::Tensor { of_floats, .. } => format!("br_lend({var}, {var}_size, {of_floats})"),
        Crossing::Int64 | Crossing::Callback(_) => unreachable!("the table never boxes these"),
    }
}

/// The function that C calls. Its context points to the closure.
fn callback(name: &str, signature: &Signature) -> String {
    let (mut body, mut args) = (Body::default(), Vec::new());
    for (at, (param, types)) in signature.params.iter().zip(signature.callback_types()).enumerate()
    {
        let (own, size) = (format!("a{at}"), format!("a{at}_size"));
        body.params
            .extend(types.iter().zip([&own, &size]).map(|(ty, name)| format!("{ty} {name}")));
        let mut word = body.root(format!("word{at}"), &boxed(param, &own, "NULL"));
        if let Crossing::Tensor { .. } = param {
            body.lines.push(format!("br_retain_any({word})"));
            body.cleanup.push(format!("br_take_back({word}, {size})"));
            word = body.record(format!("tensor{at}"), &[word, format!("br_of_int({size})")]);
        }
        args.push(word);
    }
    body.params.push("void *context".to_owned());
    body.lines.push(format!("br_any args[] = {{{}}}", args.join(", ")));
    body.lines
        .push(format!("br_any given = br_call_back(*(br_any *)context, {}, args)", args.len()));
    let ty = &signature.results[0].c_types()[0];
    let result = match &signature.results[0] {
        Crossing::Unit => None,
        Crossing::Float(_) => Some("br_real(given)".to_owned()),
        Crossing::Int(_) if ty != "int64_t" => Some(narrowed(&mut body, ty, "br_int(given)")),
        Crossing::Word => Some("(br_retain_any(given), given)".to_owned()),
        _ => Some("br_int(given)".to_owned()),
    };
    body.lines.extend(result.map(|result| format!("{ty} result = {result}")));
    body.lines.push("br_release_any(given)".to_owned());
    body.finish("static", ty, name, "result")
}
