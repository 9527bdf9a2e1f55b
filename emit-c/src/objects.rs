//! Values of type `Any`: operations on them, static ones, and calls of boxed closures.

use braidc_ir::clike::{Expr, Static, Transfer, Word};
use braidc_ir::layout::identifier;
use braidc_ir::{Count, GlobalId, Object, Type};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::Emitter;
use crate::syntax::{Code, Doc, call, commas};
use crate::types::{counting, declare};

/// A comment shows this many characters of a text.
const LONGEST_QUOTED: usize = 60;

impl<'a> Emitter<'a> {
    pub(crate) fn word(&self, word: Word) -> Code<'a> {
        self.plain(match word {
            Word::Immediate(value) => format!("br_of_int({value})"),
            Word::Static(number) => format!("(br_any)constant_{number}"),
        })
    }

    pub(crate) fn static_object(&self, number: usize) -> Doc<'a> {
        let words = |words: &[Word]| words.iter().map(|&word| self.word(word).doc).collect_vec();
        let array = |items: Vec<Doc<'a>>| [vec![self.docs.as_string(items.len())], items].concat();
        let mut comment = String::new();
        let (header, words) = match &self.unit.statics[number] {
            Static::Block { tag, fields } => (format!("{tag}, {}", fields.len()), words(fields)),
            Static::Array(elements) => ("BR_ARRAY, 0".to_owned(), array(words(elements))),
            Static::Text(text) => {
                let text = &self.program.texts[*text];
                let shown: String = text.chars().take(LONGEST_QUOTED).collect();
                comment = format!("// {}\n", crate::syntax::string_literal(&shown));
                let points =
                    text.chars().map(|point| self.docs.as_string(2 * u32::from(point) + 1));
                ("BR_ARRAY, 0".to_owned(), array(points.collect()))
            }
            Static::Closure(code) => {
                let words = vec![self.docs.text(format!("(br_any)&{}", self.code_record(*code)))];
                (format!("{}, 1", self.closure_tag(*code)), words)
            }
        };
        let items = [self.docs.text(format!("BR_STATIC({header})"))].into_iter().chain(words);
        self.docs
            .text(comment)
            .append(self.docs.text(format!("BR_DATA br_any constant_{number}[] = ")))
            .append(commas(self.docs, items).braces())
            .append(";")
    }

    pub(crate) fn global(&self, global: GlobalId) -> String {
        let info = &self.program.globals[global];
        let name = format!("{}_{global}", identifier(info.name.as_deref().unwrap_or("value")));
        // Without `used`, a store may be dropped, and a leak checker then misses the reference.
        self.declared(name, |name| {
            format!("static __attribute__((used)) {};", declare(&self.c_type(&info.ty), name))
        })
    }

    /// `operand` is the result's type for `Unbox`.
    pub(crate) fn object(&self, object: Object, operand: &Type, args: &[Expr]) -> Code<'a> {
        let named = |function: &str| call(self.docs, function, self.exprs(args));
        let with_number = |function: &str, number: usize| {
            call(self.docs, function, [self.expr(&args[0]).doc, self.docs.as_string(number)])
        };
        match object {
            Object::Box => named(if *operand == Type::F64 { "br_of_real" } else { "br_of_int" }),
            Object::Unbox => named(&format!("br_{}", crate::types::word(operand))),
            Object::Claim => self.expr(&args[0]),
            Object::IsImmediate => named("br_is_immediate"),
            Object::IsUnique => named("br_is_unique"),
            Object::IsShared => named("br_is_shared"),
            Object::MayReach => named("br_may_reach"),
            Object::Tag { may_be_packed } => {
                named(if may_be_packed { "br_case" } else { "br_tag" })
            }
            Object::Payload => named("br_payload"),
            Object::Field { at, .. } | Object::Load(at) => with_number("br_field", at),
            Object::Nth => named("br_field"),
            Object::Replace(at) => call(
                self.docs,
                "br_update",
                [with_number("&br_field", at).doc, self.expr(&args[1]).doc],
            ),
            Object::Make(id) => {
                let constructor = &self.program.constructors[id];
                let maker = if constructor.may_be_packed {
                    "br_pack".to_owned()
                } else {
                    self.block_maker(args.len())
                };
                call(
                    self.docs,
                    maker,
                    [self.docs.as_string(constructor.tag)].into_iter().chain(self.exprs(args)),
                )
            }
            Object::Cast | Object::Closure(_) | Object::Apply | Object::Text(_) => {
                unreachable!("{object:?} is not an expression by now")
            }
        }
    }

    pub(crate) fn count(&self, count: Count, operand: &Type, arg: &Expr) -> Code<'a> {
        let with_size = |function: &str, size: usize| {
            call(self.docs, function, [self.expr(arg).doc, self.docs.as_string(size)])
        };
        let text = || self.expr(arg).doc.pretty(usize::MAX).to_string();
        match count {
            Count::Retain => self.plain(counting("retain", &text(), operand)),
            Count::Release => self.plain(counting("release", &text(), operand)),
            Count::IsSole(size) => with_size("br_is_sole", size),
            Count::Discard(size) => with_size("br_discard", size),
        }
    }

    fn block_maker(&self, size: usize) -> String {
        self.declared(format!("br_make_{size}"), |name| {
            let stores = (0..size).map(|at| format!("  br_field(block, {at}) = a{at};\n")).join("");
            format!(
                "BR_SMALL br_any {name}(int tag{}) {{
  br_any block = br_new_cell(BR_HEADER(tag, {size}), {size});
{stores}  return block;
}}",
                listed("br_any a", size)
            )
        })
    }

    /// The name of the function that passes `count` arguments to a boxed closure.
    pub(crate) fn applier(&self, transfer: Transfer, count: usize) -> String {
        let (params, args) = (listed("br_any a", count), listed("a", count));
        let fits = format!("br_tag(f) == BR_CLOSURE + {count}");
        let run =
            format!("((br_any(*)(br_any{}))br_code_of(f)->run)(f{args})", ", br_any".repeat(count));
        let bounce = || self.applier(Transfer::Bounces, count);
        let (name, body) = match transfer {
            Transfer::Bounces => {
                let stores =
                    (0..count).map(|at| format!("br_bounced.args[{at}] = a{at};\n  ")).join("");
                (
                    "bounce",
                    format!(
                        "br_bounced.closure = f;\n  br_bounced.count = {count};\n  {stores}return BR_BOUNCE;"
                    ),
                )
            }
            Transfer::Jumps => (
                "jump",
                format!(
                    "if (BR_RARE(!({fits}) || br_is_deep()))\n    return br_retain_any(f), {}(f{args});\n  return {run};",
                    bounce()
                ),
            ),
            Transfer::Lands => (
                "apply",
                format!(
                    "if (BR_RARE(!({fits})))\n    return br_retain_any(f), {}(f{args}), br_land();\n  return br_landed({run});",
                    bounce()
                ),
            ),
        };
        self.declared(format!("br_{name}_{count}"), |name| {
            format!("BR_SMALL br_any {name}(br_any f{params}) {{\n  {body}\n}}")
        })
    }
}

/// As in `, a0, a1`.
fn listed(stem: &str, count: usize) -> String {
    (0..count).map(|at| format!(", {stem}{at}")).join("")
}
