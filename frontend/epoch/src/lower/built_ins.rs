//! The functions that the prelude declares as `[native]`. They are expanded at each call, so that a
//! failure names the caller.

use braidc_ir::{Atom, Build, Math, Memory, Prim, Type};
use braidc_source::Span;
use itertools::Itertools;

use super::Lowering;
use super::memory::{Address, ZERO};
use super::places::Place;
use super::runtime::Service;
use crate::typed::Function;
use crate::types::Ty;

impl Lowering<'_> {
    pub(super) fn built_in(&mut self, function: &Function, places: &[Place], span: Span) -> Atom {
        let args =
            function.params.iter().zip(places).map(|(param, place)| match (param.ty, place) {
                (Ty::BUFFER, _) if param.is_ref => {
                    let at = self.address(place, param.ty);
                    self.open_buffer(at)
                }
                // None of them keeps a buffer, so an open one needs no copy.
                (Ty::BUFFER, Place::Memory(at) | Place::ReadOnly(at)) => self.shared_at(*at),
                _ => self.read(place, param.ty),
            });
        let (args, result) = (args.collect_vec(), function.result.expect("it has been checked"));
        let (name, last) =
            (function.name.text.as_str(), function.params.last().map(|param| param.ty));
        match (name, &args[..]) {
            ("assert", &[holds]) => self.require(holds, span, "Assertion failure", &[]),
            ("_write", _) => _ = self.serve(Service::Print, &args),
            ("_put", &[text, index, unit]) => {
                let word = self.boxed(unit);
                self.prims(Prim::Memory(Memory::Store), &[text, index, word]);
            }
            ("plotpixel", &[buffer, index, colour]) => {
                let offset = self.prim(Prim::MUL, &[index, Atom::Int(4)]);
                self.write_bytes(buffer, offset, 4, colour, span);
            }
            ("writebuffer", &[buffer, offset, value]) if last == Some(Ty::REAL) => {
                let bits = self.routine("bits_of_single", value);
                self.write_bytes(buffer, offset, 4, bits, span);
            }
            ("writebuffer", &[buffer, offset, byte]) => {
                self.write_bytes(buffer, offset, 1, byte, span)
            }
            ("writebuffer", &[buffer, offset, text, count])
                if function.params[2].ty == Ty::STRING =>
            {
                self.require_bytes(buffer, offset, count, span);
                self.each(count, |this, index| {
                    let (byte, at) = (
                        this.helper("_byte_of", &[text, index]),
                        this.prim(Prim::ADD, &[offset, index]),
                    );
                    this.store_bytes(buffer, at, 1, byte);
                });
            }
            ("writebuffer" | "widenfromptr", _) => {
                return self.unsupported(&format!("`{name}` with a pointer"), span, result);
            }
            _ => return self.built_in_value(name, &args, last, span),
        }
        self.unit()
    }

    fn built_in_value(&mut self, name: &str, args: &[Atom], last: Option<Ty>, span: Span) -> Atom {
        match (name, args) {
            ("sqrt", _) => self.prim(Prim::Math(Math::Sqrt), args),
            ("length", _) if last == Some(Ty::BUFFER) => self.serve(Service::Size, args),
            ("length", _) => self.prim(Prim::Length, args),
            ("_blank", &[length]) => self.allocate(length),
            ("_unit", _) => {
                let word = self.prim(Prim::Index, args);
                self.unboxed(word, &Type::INT)
            }
            ("subchar", &[text, index]) => {
                let length = self.prim(Prim::Length, &[text]);
                // As in C, a zero ends the string.
                self.require_at_most(
                    index,
                    length,
                    span,
                    "the index {} is outside a string of length {}",
                );
                let is_inside = self.prim(Prim::Less, &[index, length]);
                self.when(is_inside, |this| vec![this.built_in_value("_unit", args, last, span)])[0]
            }
            ("substring", &[text, start, ref most @ ..]) => {
                let length = self.prim(Prim::Length, &[text]);
                self.require_at_most(
                    start,
                    length,
                    span,
                    "the start {} is outside a string of length {}",
                );
                let rest = self.prim(Prim::SUB, &[length, start]);
                // Epoch reads the length without its sign.
                let count = most.iter().fold(rest, |rest, &most| {
                    let is_less = self.prim(Prim::InBounds, &[most, rest]);
                    self.prim(Prim::Select, &[is_less, most, rest])
                });
                self.copied(Address { block: text, offset: start }, count)
            }
            ("_read_line", _) => self.serve(Service::Read, args),
            ("cmdlinegetcount", _) => self.serve(Service::CountArguments, args),
            ("cmdlineget", &[index]) => {
                let count = self.serve(Service::CountArguments, &[]);
                let holds = self.prim(Prim::InBounds, &[index, count]);
                self.require(holds, span, "there is no argument {} among {}", &[index, count]);
                self.serve(Service::Argument, args)
            }
            ("buffer", &[size]) => {
                let holds = self.folded(Prim::LessEqual, &[ZERO, size]);
                self.require(holds, span, "a buffer cannot have {} bytes", args);
                self.serve(Service::New, args)
            }
            ("narrowstring", _) => self.serve(Service::Narrow, args),
            ("widenfrombuffer", &[buffer, count]) => {
                self.require_bytes(buffer, ZERO, count, span);
                self.serve(Service::Widen, args)
            }
            ("_load_unit", &[buffer, offset]) => self.load_bytes(buffer, offset, 2),
            _ => unreachable!("the prelude has no `{name}`"),
        }
    }

    fn require_at_most(&mut self, index: Atom, length: Atom, span: Span, message: &str) {
        let beyond = self.prim(Prim::ADD, &[length, Atom::Int(1)]);
        let holds = self.prim(Prim::InBounds, &[index, beyond]);
        self.require(holds, span, message, &[index, length]);
    }

    fn require_bytes(&mut self, buffer: Atom, offset: Atom, count: Atom, span: Span) {
        let (size, end) =
            (self.serve(Service::Size, &[buffer]), self.prim(Prim::ADD, &[offset, count]));
        let signs = self.prim(Prim::Or, &[offset, count]);
        let (are_natural, fits) =
            (self.prim(Prim::LessEqual, &[ZERO, signs]), self.prim(Prim::LessEqual, &[end, size]));
        let holds = self.prim(Prim::And, &[are_natural, fits]);
        self.require(
            holds,
            span,
            "the bytes from {} up to {} are outside a buffer of {}",
            &[offset, end, size],
        );
    }

    fn write_bytes(&mut self, buffer: Atom, offset: Atom, count: u32, value: Atom, span: Span) {
        self.require_bytes(buffer, offset, Atom::Int(count.into()), span);
        self.store_bytes(buffer, offset, count, value);
    }

    /// Of an integer, from its lowest.
    pub(super) fn store_bytes(&mut self, buffer: Atom, offset: Atom, count: u32, value: Atom) {
        self.serve(Service::Store, &[buffer, offset, Atom::Int(count.into()), value]);
    }

    /// As an integer, with zeros above them.
    pub(super) fn load_bytes(&mut self, buffer: Atom, offset: Atom, count: u32) -> Atom {
        self.serve(Service::Load, &[buffer, offset, Atom::Int(count.into())])
    }
}
