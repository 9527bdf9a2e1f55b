//! Calls of C. What C may change or takes by address goes in a buffer, laid out as C expects.

use braidc_externals::{Binding, Foreigns, Values};
use braidc_ir::{Atom, Build, Prim, Scalar, Type};
use braidc_source::Span;
use itertools::Itertools;

use super::Lowering;
use super::memory::{Address, Slots};
use super::places::Place;
use super::runtime::Service;
use crate::bindings::is_packed;
use crate::typed::FunctionId;
use crate::types::{Kind, Ty};

/// Takes a number or a boolean's address and type, and where it is in the buffer.
type Visit<'v, L> = &'v dyn Fn(&mut L, Address, Ty, Atom);

impl Values for Lowering<'_> {
    fn library_call(&mut self, name: &str, args: &[Atom]) -> Atom {
        let text = self.as_block(args[0]);
        match name {
            "_toElements" => self.helper("_to_points", &[text]),
            "_ofElements" => self.helper("_of_points", &[text]),
            _ => unreachable!("only strings are converted"),
        }
    }

    fn foreigns(&mut self) -> &mut Foreigns {
        &mut self.foreigns
    }
}

impl Lowering<'_> {
    /// A failure in the stub is reported at `site`.
    pub(super) fn call_foreign(
        &mut self,
        binding: &Binding,
        args: &[Atom],
        result: &Type,
        site: Option<Span>,
    ) -> Atom {
        for source in &binding.implementation.sources {
            if self.c_sources.insert(source.name.clone()) {
                self.builder.c_modules.push(source.code.clone());
            }
        }
        let widened = |&arg: &Atom| {
            if self.ty(arg) == Type::F32 { self.convert(arg, Scalar::F64) } else { arg }
        };
        let args = args.iter().map(widened).pad_using(1, |_| Atom::Int(0)).collect_vec();
        let site = site.map(|span| (self.sources.position(span), Atom::Int(0)));
        let value = binding.call(self, &args, site);
        match result {
            &Type::F32 => self.convert(value, Scalar::F32),
            Type::Tuple(_) => self.unit(),
            _ => self.unboxed(value, result),
        }
    }

    pub(super) fn external(&mut self, id: FunctionId, places: &[Place]) -> Atom {
        let function = &self.program.functions[id];
        let (mut args, mut changed) = (Vec::new(), Vec::new());
        for (param, place) in function.params.iter().zip(places) {
            let is_packed = is_packed(self.program, param.ty, param.is_ref);
            if !is_packed && param.ty != Ty::BUFFER {
                args.push(self.read(place, param.ty));
                continue;
            }
            let own =
                if param.is_ref { place.clone() } else { Place::Value(self.read(place, param.ty)) };
            let at = self.address(&own, param.ty);
            let buffer = if is_packed { self.packed(at, param.ty) } else { self.open_buffer(at) };
            changed.extend((is_packed && param.is_ref).then_some((place, at, param.ty, buffer)));
            args.push(buffer);
        }
        let binding =
            self.externals[&id].as_ref().expect("every external that is reached is bound");
        let result = self.value_type(function.result.expect("it has been checked"));
        let result = self.call_foreign(binding, &args, &result, Some(function.name.span));
        for (place, at, ty, buffer) in changed {
            self.unpack(at, ty, buffer);
            if let Place::Local(..) = place {
                let value = self.load(at, ty);
                self.assign(place, value, ty);
            }
        }
        result
    }

    fn size_in_c(&self, ty: Ty) -> u64 {
        self.layout(ty).in_c.expect("it can be packed").size
    }

    fn packed(&mut self, at: Address, ty: Ty) -> Atom {
        let buffer = self.serve(Service::New, &[Atom::Int(self.size_in_c(ty) as i64)]);
        self.each_scalar(at, ty, Atom::Int(0), &|this, at, ty, offset| {
            let value = this.load(at, ty);
            let bits = match this.kind(ty) {
                Kind::Real => this.routine("bits_of_single", value),
                Kind::Boolean => this.prim(Prim::Select, &[value, Atom::Int(1), Atom::Int(0)]),
                _ => value,
            };
            this.store_bytes(buffer, offset, this.size_in_c(ty) as u32, bits);
        });
        buffer
    }

    fn unpack(&mut self, at: Address, ty: Ty, buffer: Atom) {
        self.each_scalar(at, ty, Atom::Int(0), &|this, at, ty, offset| {
            let bits = this.load_bytes(buffer, offset, this.size_in_c(ty) as u32);
            let value = match *this.kind(ty) {
                Kind::Integer(width) => this.wrapped(bits, width),
                Kind::Real => this.routine("single_of_bits", bits),
                _ => this.prim(Prim::Less, &[Atom::Int(0), bits]),
            };
            this.store(at, value, ty, Slots::Used);
        });
    }

    fn each_scalar(&mut self, at: Address, ty: Ty, offset: Atom, visit: Visit<Self>) {
        match self.kind(ty) {
            Kind::Structure(members) => {
                let offsets = self.program.layouts.offsets_in_c(members).expect("it can be packed");
                for (index, (member, bytes)) in members.iter().zip(offsets).enumerate() {
                    let (own, offset) = (
                        self.part_at(at, ty, index),
                        self.folded(Prim::ADD, &[offset, Atom::Int(bytes as i64)]),
                    );
                    self.each_scalar(own, member.ty, offset, visit);
                }
            }
            &Kind::Array(element, length) => self.each(Atom::Int(length), |this, index| {
                let bytes =
                    this.prim(Prim::MUL, &[index, Atom::Int(this.size_in_c(element) as i64)]);
                let (own, offset) =
                    (this.element_at(at, element, index), this.prim(Prim::ADD, &[offset, bytes]));
                this.each_scalar(own, element, offset, visit);
            }),
            _ => visit(self, at, ty, offset),
        }
    }
}
