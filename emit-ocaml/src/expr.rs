//! Constants and primitives.

use braidc_ir::{Atom, FailureId, Memory, Prim, Runtime, Scalar, Type};
use itertools::Itertools;
use pretty::DocAllocator;

use crate::{Doc, Emitter, MOST_PARAMS, string_literal};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Binding {
    Operator,
    Application,
    Atomic,
}

#[derive(Clone)]
pub struct Code<'a> {
    pub doc: Doc<'a>,
    binding: Binding,
}

impl<'a> Code<'a> {
    pub fn atomic(doc: Doc<'a>) -> Self {
        Code { doc, binding: Binding::Atomic }
    }

    /// As an argument, or before a `.`.
    pub fn argument(self) -> Doc<'a> {
        self.at_least(Binding::Atomic)
    }

    fn at_least(self, binding: Binding) -> Doc<'a> {
        if self.binding >= binding { self.doc } else { self.doc.parens() }
    }

    /// As part of a tuple or a list, or beside an operator.
    pub fn operand(self) -> Doc<'a> {
        self.at_least(Binding::Application)
    }

    pub fn infix(self, operator: impl Into<String>, right: Self) -> Self {
        let rest = self.doc.0.line().append(right.operand()).nest(2).group();
        Code {
            doc: self.operand().append(" ").append(operator.into()).append(rest),
            binding: Binding::Operator,
        }
    }
}

impl<'a> Emitter<'a> {
    pub(crate) fn plain(&self, text: impl Into<String>) -> Code<'a> {
        let text = text.into();
        let binding = if text.starts_with('-') {
            Binding::Operator
        } else if text.starts_with('!') {
            Binding::Application
        } else {
            Binding::Atomic
        };
        Code { doc: self.docs.text(text), binding }
    }

    pub(crate) fn atom(&self, atom: Atom) -> Code<'a> {
        match atom {
            Atom::Var(var) => self
                .trees
                .borrow()
                .get(&var)
                .cloned()
                .unwrap_or_else(|| self.plain(self.names.of(var))),
            Atom::Bool(truth) => self.plain(truth.to_string()),
            Atom::Int(value) if self.is_wide => self.plain(format!("{value}L")),
            Atom::Int(value) => self.plain(value.to_string()),
            Atom::U64(bits) => self.plain(format!("{bits:#x}L")),
            Atom::F32(value) | Atom::F64(value) | Atom::Prob(value) => {
                self.plain(match value.get() {
                    value if value.is_nan() => "nan".to_owned(),
                    f64::INFINITY => "infinity".to_owned(),
                    f64::NEG_INFINITY => "neg_infinity".to_owned(),
                    value => format!("{value:?}"),
                })
            }
        }
    }

    pub(crate) fn atoms(&self, atoms: &[Atom]) -> Vec<Code<'a>> {
        atoms.iter().map(|&atom| self.atom(atom)).collect()
    }

    pub(crate) fn apply(&self, function: impl Into<String>, args: Vec<Code<'a>>) -> Code<'a> {
        let args = args.into_iter().pad_using(1, |_| self.plain("()"));
        let args = self
            .docs
            .concat(args.map(|arg| self.docs.line().append(arg.at_least(Binding::Atomic)).group()));
        Code {
            doc: self.docs.text(function.into()).append(args.nest(2)),
            binding: Binding::Application,
        }
    }

    pub(crate) fn tuple(&self, parts: Vec<Code<'a>>) -> Code<'a> {
        Code::atomic(self.filled(parts.into_iter().map(Code::operand), ",").parens())
    }

    /// Items with a separator after each but the last, as many on a line as fit.
    pub(crate) fn filled(
        &self,
        items: impl IntoIterator<Item = Doc<'a>>,
        separator: &'static str,
    ) -> Doc<'a> {
        self.docs.intersperse(items, self.docs.text(separator).append(self.docs.softline())).nest(2)
    }

    pub(crate) fn placeholder(&self, ty: &Type) -> Code<'a> {
        match ty {
            Type::Scalar(scalar) => self.atom(Atom::number(*scalar, 0)),
            Type::Function(_) => self.plain("(fun _ -> assert false)"),
            Type::Any => self.apply("br_box", vec![self.plain("0")]),
            _ => self.plain("[||]"),
        }
    }

    fn element(&self, array: Atom, index: Atom) -> Code<'a> {
        let doc = self
            .atom(array)
            .at_least(Binding::Atomic)
            .append(".")
            .append(self.native(index).doc.parens());
        Code { doc, binding: Binding::Atomic }
    }

    fn choice(&self, test: Code<'a>, then: Code<'a>, otherwise: Option<Code<'a>>) -> Code<'a> {
        let part = |word: &'static str, code: Code<'a>| {
            self.docs.line().append(word).append(code.operand())
        };
        let rest = part("then ", then).append(otherwise.map(|otherwise| part("else ", otherwise)));
        Code {
            doc: self.docs.text("if ").append(test.doc).append(rest.nest(2)).group(),
            binding: Binding::Operator,
        }
    }

    /// `result` is the type of its first result.
    pub(crate) fn prim(&self, prim: Prim, args: &[Atom], result: Option<&Type>) -> Code<'a> {
        let wide = self.is_wide.then(|| self.wide_prim(prim, args, result)).flatten();
        wide.unwrap_or_else(|| self.widened(prim, self.usual_prim(prim, args, result), result))
    }

    fn usual_prim(&self, prim: Prim, args: &[Atom], result: Option<&Type>) -> Code<'a> {
        let call = |function: &str| self.apply(function, self.natives(args));
        match (prim, result) {
            (Prim::Check(failure), _) => self.check(failure, args[0], &args[1..]),
            (Prim::Checked(op, failure), _) => {
                let position = self.plain(string_literal(&self.program.failures[failure].position));
                self.apply(
                    format!("br_checked_{}{}", if self.is_wide { "wide_" } else { "" }, op.name()),
                    [self.atoms(args), vec![position]].concat(),
                )
            }
            (Prim::Select, _) => {
                self.choice(self.atom(args[0]), self.atom(args[1]), Some(self.atom(args[2])))
            }
            (Prim::Placeholder, Some(ty)) => self.placeholder(ty),
            (Prim::Array, _) => {
                let elements = self.filled(self.atoms(args).into_iter().map(Code::operand), ";");
                Code { doc: elements.enclose("[| ", " |]"), binding: Binding::Atomic }
            }
            (Prim::Unreachable, _) => self.apply("raise_notrace", vec![self.plain("Exit")]),
            (Prim::Length, _) => call("Array.length"),
            (Prim::Slice, _) => call("Array.sub"),
            (Prim::Index | Prim::Memory(Memory::Load), _) => self.element(args[0], args[1]),
            (Prim::Memory(Memory::Store), _) if self.program.type_of(args[2]) == Type::Any => {
                call("br_initialise")
            }
            (Prim::Memory(Memory::Copy), _) => call("br_copy"),
            (Prim::Memory(Memory::Update), _) if self.program.type_of(args[2]) == Type::Any => {
                call("br_update")
            }
            (Prim::Memory(Memory::Store | Memory::Replace | Memory::Update), _) => {
                self.element(args[0], args[1]).infix("<-", self.atom(args[2]))
            }
            (Prim::Memory(Memory::Allocate), Some(Type::Array(element))) => match **element {
                Type::F64 => call("br_float_array"),
                Type::Any => call("br_any_array"),
                _ => self.apply("br_array", vec![self.atom(args[0]), self.placeholder(element)]),
            },
            (Prim::Call(function), _) => {
                let mut args = self.atoms(args);
                if args.len() > MOST_PARAMS {
                    let rest = self.tuple(args.split_off(MOST_PARAMS - 1));
                    args.push(rest);
                }
                self.apply(self.function_name(function), args)
            }
            (Prim::Foreign(foreign), _) => {
                self.used.borrow_mut().foreigns.insert(foreign);
                call(&self.program.foreigns[foreign].name)
            }
            (Prim::Global(global), _) => self.plain(format!("!{}", self.global(global))),
            (Prim::SetGlobal(global), _) => {
                self.plain(self.global(global)).infix(":=", self.atom(args[0]))
            }
            (Prim::Object(object), _) => self.object(object, args, result),
            (Prim::Apply, _) => self.apply(
                self.names.of(args[0].var().expect("closures are variables")),
                self.atoms(&args[1..]),
            ),
            (Prim::Runtime(runtime), _) => match runtime {
                Runtime::ArgumentInts => self.plain("br_int_tape.cells"),
                Runtime::ArgumentFloats => self.plain("br_float_tape.cells"),
                Runtime::Seed => call("br_run_seed"),
                Runtime::WriteText(text) => self.with_text("br_write_text", text),
                Runtime::WriteInt => call("br_write_int"),
                Runtime::WriteFloat => call("br_write_float"),
                Runtime::WriteExp => call("br_write_exp"),
                Runtime::CountRejection => call("br_count_rejection"),
                Runtime::WantsRecords(outline) => self.with_text("br_wants_records", outline),
                Runtime::RecordInt => call("br_record_int"),
                Runtime::RecordFloat => call("br_record_float"),
                Runtime::RecordProb => call("br_record_prob"),
                Runtime::Blame(failure) => {
                    let (number, _) = self.used.borrow_mut().blames.insert_full(failure);
                    self.plain("br_blamed").infix(":=", self.plain(number.to_string()))
                }
                Runtime::Batches => call("br_batches"),
                Runtime::Parallel | Runtime::Spread | Runtime::IsDeep => {
                    unreachable!("only C needs {runtime:?}")
                }
            },
            _ => self.operation(prim, args),
        }
    }

    fn with_text(&self, function: &str, text: braidc_ir::TextId) -> Code<'a> {
        self.apply(function, vec![self.plain(string_literal(&self.program.texts[text]))])
    }

    pub(crate) fn operation(&self, prim: Prim, args: &[Atom]) -> Code<'a> {
        use Scalar::{Bool, F32, F64, Int, U64};
        let call = |function: &str| self.apply(function, self.atoms(args));
        let infix = |operator: &str| self.atom(args[0]).infix(operator, self.atom(args[1]));
        let operand =
            self.program.type_of(args[0]).scalar().expect("the other primitives are on scalars");
        match (prim, if operand == F32 { F64 } else { operand }) {
            (Prim::Arith(op), U64) => call(&format!("Int64.{}", op.name())),
            (Prim::Arith(op), F64) => infix(&format!("{}.", op.symbol())),
            (Prim::Arith(op) | Prim::Wrapping(op, _), _) => infix(op.symbol()),
            (Prim::Div, F64) => infix("/."),
            (Prim::Div, _) => infix("/"),
            (Prim::Neg, F64) => call("Float.neg"),
            (Prim::Neg, _) => call("Int.neg"),
            (Prim::Abs, F64) => call("Float.abs"),
            (Prim::Abs, _) => call("abs"),
            (Prim::Min, F64) => call("br_min_float"),
            (Prim::Min, _) => call("br_min_int"),
            (Prim::Max, F64) => call("br_max_float"),
            (Prim::Max, _) => call("br_max_int"),
            (Prim::Less, _) => infix("<"),
            (Prim::LessEqual, _) => infix("<="),
            (Prim::Equal, _) => infix("="),
            (Prim::InBounds, _) => call("br_in_bounds"),
            (Prim::And, Bool) => infix("&&"),
            (Prim::Or, Bool) => infix("||"),
            (Prim::Xor, Bool) => infix("<>"),
            (Prim::And, _) => call("Int64.logand"),
            (Prim::Or, _) => call("Int64.logor"),
            (Prim::Xor, _) => call("Int64.logxor"),
            (Prim::Not, _) => call("not"),
            (Prim::ShiftLeft, _) => call("Int64.shift_left"),
            (Prim::ShiftRight, _) => call("Int64.shift_right_logical"),
            (Prim::BitLength, _) => call("br_bit_length"),
            (Prim::Convert(F64), Int) => call("float"),
            (Prim::Convert(U64), Int) => call("Int64.of_int"),
            (Prim::Convert(Int), F64) => call("truncate"),
            (Prim::Convert(Int), U64) => call("Int64.to_int"),
            (Prim::FromBits, _) => call("Int64.float_of_bits"),
            (Prim::Math(math), _) => call(&format!("Float.{}", math.name())),
            _ => unreachable!("the passes remove {prim:?}"),
        }
    }

    fn check(&self, failure: FailureId, holds: Atom, reported: &[Atom]) -> Code<'a> {
        let failure = &self.program.failures[failure];
        let integer = if self.is_wide { "%Ld" } else { "%d" };
        let conversions = reported
            .iter()
            .map(|&value| if self.program.type_of(value) == Type::INT { integer } else { "%.15g" });
        let format: String =
            failure.message.replace('%', "%%").split("{}").interleave(conversions).collect();
        let texts = [&*failure.position, &format].map(|text| self.plain(string_literal(text)));
        let fail = self.apply("br_fail", [texts.to_vec(), self.atoms(reported)].concat());
        self.choice(self.apply("not", vec![self.atom(holds)]), fail, None)
    }
}
