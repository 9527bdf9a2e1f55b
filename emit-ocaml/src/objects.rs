//! Values of type `Any`, and the declarations that they need.

use braidc_ir::layout::identifier;
use braidc_ir::{Atom, ConstructorId, GlobalId, HIGHEST_TAG, Object, Type};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::expr::Code;
use crate::{Emitter, WIDTH, string_literal};

/// A text up to this long is quoted where it is used.
const LONGEST_QUOTED: usize = 24;

impl<'a> Emitter<'a> {
    pub(crate) fn object(&self, object: Object, args: &[Atom], result: Option<&Type>) -> Code<'a> {
        let call = |function: &str| self.apply(function, self.natives(args));
        let cell = |at: usize| {
            Code::atomic(
                self.apply("br_fields", self.atoms(&args[..1]))
                    .argument()
                    .append(format!(".({at})")),
            )
        };
        match object {
            Object::Box => call("br_box"),
            Object::Unbox => call(match result {
                Some(&Type::INT) => "br_int",
                Some(&Type::BOOL) => "br_bool",
                Some(&Type::F64) => "br_float",
                _ => "br_fields",
            }),
            Object::Cast | Object::Claim => self.atom(args[0]),
            Object::IsUnique | Object::IsShared | Object::MayReach => self.atom(Atom::Bool(false)),
            Object::Nth => call("br_nth"),
            Object::IsImmediate => call("br_is_immediate"),
            Object::Make(constructor) => {
                self.apply("br_box", vec![self.construction(constructor, args)])
            }
            Object::Payload => self.object(Object::Field { at: 0, of: 1 }, args, result),
            Object::Tag { .. } => call("br_tag"),
            Object::Field { at, .. } => {
                let fields = &mut self.used.borrow_mut().fields;
                *fields = (at + 1).max(*fields);
                Code::atomic(self.atom(args[0]).argument().append(format!(".f{at}")))
            }
            Object::Load(at) => cell(at),
            Object::Replace(at) => cell(at).infix("<-", self.atom(args[1])),
            Object::Closure(function) => {
                let params = &self.program.functions[function].signature.params;
                let name = self.plain(self.function_name(function));
                self.apply("br_box", vec![self.taking_natives(name, params)])
            }
            Object::Apply => Code::atomic(call("br_cast").doc.append(" : br_any").parens()),
            Object::Text(text) => {
                let text = self.program.texts[text].as_str();
                let (number, _) = self.used.borrow_mut().texts.insert_full(text);
                let quoted = if text.len() <= LONGEST_QUOTED {
                    format!(" (* {} *)", string_literal(text))
                } else {
                    String::new()
                };
                self.plain(format!("texts.({number}{quoted})"))
            }
        }
    }

    fn constructor_name(&self, id: ConstructorId) -> String {
        let name = identifier(&self.program.constructors[id].name);
        format!("{}{}_{}", name[..1].to_uppercase(), &name[1..], id.as_u32())
    }

    fn construction(&self, id: ConstructorId, fields: &[Atom]) -> Code<'a> {
        let (constructor, fields) = (&self.program.constructors[id], self.atoms(fields));
        if constructor.family.is_none() {
            return if fields.len() == 1 { self.apply("ref", fields) } else { self.tuple(fields) };
        }
        self.used.borrow_mut().constructors.insert(id);
        let labelled = |(at, field): (usize, Code<'a>)| {
            self.docs.text(format!("m{at} = ")).append(field.operand())
        };
        let payload = match fields.len() {
            _ if constructor.is_mutable => vec![Code::atomic(
                self.filled(fields.into_iter().enumerate().map(labelled), ";").braces(),
            )],
            0 | 1 => fields,
            _ => vec![self.tuple(fields)],
        };
        self.apply(self.constructor_name(id), payload)
    }

    pub(crate) fn global(&self, global: GlobalId) -> String {
        self.used.borrow_mut().globals.insert(global);
        format!(
            "{}_{global}",
            identifier(self.program.globals[global].name.as_deref().unwrap_or("value"))
        )
    }

    /// A record of itself, so that a field is one load and an array of them is never a float array.
    pub(crate) fn any_type(&self) -> String {
        let fields = (0..self.used.borrow().fields.max(1))
            .map(|at| self.docs.text(format!("f{at} : br_any")));
        format!("type br_any = {}", self.filled(fields, ";").enclose("{ ", " }").pretty(WIDTH - 14))
    }

    /// The types, texts, globals and foreign functions that the functions so far have used.
    pub(crate) fn declarations(&self) -> Vec<String> {
        let used = self.used.borrow().clone();
        let constructors = &self.program.constructors;
        // Those that share the highest tag cannot share a type.
        let type_of = |id: &ConstructorId| {
            (constructors[*id].family, (constructors[*id].tag == HIGHEST_TAG).then_some(*id))
        };
        let families = used
            .constructors
            .into_iter()
            .sorted_by_key(|id| (type_of(id), constructors[*id].tag))
            .chunk_by(type_of);
        let mut items: Vec<String> =
            families.into_iter().map(|(_, family)| self.variant_type(family.collect())).collect();
        if !used.texts.is_empty() {
            let texts = used.texts.iter().map(|text| self.docs.text(string_literal(text)));
            let texts = self.filled(texts, ";").enclose("  Array.map br_decode [| ", " |]");
            items.push(format!("let texts =\n{}", texts.pretty(WIDTH)));
        }
        let global = |&global: &GlobalId| {
            let ty = &self.program.globals[global].ty;
            let first = self.placeholder(ty).argument();
            format!(
                "let {} : {} ref = ref {}",
                self.global(global),
                self.type_name(ty),
                first.pretty(WIDTH)
            )
        };
        items
            .extend((!used.globals.is_empty()).then(|| used.globals.iter().map(global).join("\n")));
        if !(used.foreigns.is_empty() && self.program.ocaml_modules.is_empty()) {
            // Opened, so that their types need not be generalisable.
            let functions =
                used.foreigns.iter().map(|&foreign| &self.program.foreigns[foreign].ocaml);
            let code = self.program.ocaml_modules.iter().chain(functions).join("\n\n");
            items.push(format!("open struct\n\n{code}\n\nend"));
        }
        items
    }

    /// Takes constructors in the order of their tags, and fills the gaps between those.
    fn variant_type(&self, family: Vec<ConstructorId>) -> String {
        let mut cases = Vec::new();
        for &id in &family {
            let constructor = &self.program.constructors[id];
            cases.extend((cases.len()..constructor.tag).map(|tag| format!("Unused_{tag} of unit")));
            let mut fields = 0..constructor.field_count;
            let payload = match constructor.is_mutable {
                true => format!(
                    "{{ {} }}",
                    fields.map(|at| format!("mutable m{at} : br_any")).join("; ")
                ),
                false if fields.is_empty() => "unit".to_owned(),
                false => fields.by_ref().map(|_| "br_any").join(" * "),
            };
            cases.push(format!("{} of {payload}", self.constructor_name(id)));
        }
        format!("type variant_{} =\n  | {}", family[0].as_u32(), cases.join("\n  | "))
    }
}
