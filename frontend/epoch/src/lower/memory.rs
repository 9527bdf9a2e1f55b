//! Loads and stores of values, which [`crate::layout`] lays out.

use braidc_ir::{Arith, Atom, Build, IntWidth, Memory, Prim, Type};

use super::runtime::Service;
use super::{Lowering, Routine};
use crate::types::{Kind, Member, Ty};

pub(super) const ZERO: Atom = Atom::Int(0);
pub(super) const ONE: Atom = Atom::Int(1);
/// A real is kept in the upper half of its slot, where C can load it with no shift.
const REAL_SHIFT: i64 = 31;

#[derive(Clone, Copy)]
pub(super) struct Address {
    pub block: Atom,
    pub offset: Atom,
}

/// Whether a store finds anything in the slots.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Slots {
    Fresh,
    Used,
}

pub(super) fn block_type() -> Type {
    Type::array(Type::Any)
}

impl Address {
    pub fn of(block: Atom) -> Address {
        Address { block, offset: ZERO }
    }
}

impl Lowering<'_> {
    pub(super) fn allocate(&mut self, width: Atom) -> Atom {
        self.typed_prim(Prim::Memory(Memory::Allocate), &[width], block_type())
    }

    pub(super) fn as_block(&mut self, word: Atom) -> Atom {
        self.unboxed(word, &block_type())
    }

    pub(super) fn beyond(&mut self, at: Address, slots: Atom) -> Address {
        Address { offset: self.folded(Prim::ADD, &[at.offset, slots]), ..at }
    }

    /// Of a structure's member or an inline sum's payload.
    pub(super) fn part_at(&mut self, at: Address, whole: Ty, part: usize) -> Address {
        self.beyond(at, Atom::Int(self.layout(whole).offsets[part]))
    }

    pub(super) fn element_at(&mut self, at: Address, element: Ty, index: Atom) -> Address {
        let slots = self.folded(Prim::MUL, &[index, Atom::Int(self.layout(element).width)]);
        self.beyond(at, slots)
    }

    pub(super) fn slot(&mut self, at: Address, ty: &Type) -> Atom {
        let word = self.prim(Prim::Memory(Memory::Load), &[at.block, at.offset]);
        self.unboxed(word, ty)
    }

    pub(super) fn set_slot(&mut self, at: Address, value: Atom, slots: Slots) {
        // A slot keeps its type, so what a scalar replaces needs no release.
        let is_scalar = self.ty(value).scalar().is_some();
        let store = if is_scalar || slots == Slots::Fresh { Memory::Store } else { Memory::Update };
        let word = self.boxed(value);
        self.prims(Prim::Memory(store), &[at.block, at.offset, word]);
    }

    /// The value, in a block of its own.
    pub(super) fn spilled(&mut self, value: Atom, ty: Ty) -> Address {
        let at = Address::of(self.allocate(Atom::Int(self.layout(ty).width)));
        self.store(at, value, ty, Slots::Fresh);
        at
    }

    pub(super) fn copied(&mut self, from: Address, width: Atom) -> Atom {
        let copy = self.allocate(width);
        self.prims(Prim::Memory(Memory::Copy), &[copy, ZERO, from.block, from.offset, width]);
        copy
    }

    pub(super) fn load(&mut self, at: Address, ty: Ty) -> Atom {
        let layout = self.layout(ty);
        if layout.is_bulky {
            let copy = self.copied(at, Atom::Int(layout.width));
            self.freeze_in_place(Address::of(copy), ty);
            return self.boxed(copy);
        }
        match self.kind(ty) {
            Kind::Integer(64) => {
                let (high, next) = (self.slot(at, &Type::INT), self.beyond(at, ONE));
                let low = self.slot(next, &Type::INT);
                let raised = self.prim(Prim::MUL, &[high, Atom::Int(1 << 32)]);
                self.prim(Prim::Or, &[raised, low])
            }
            Kind::Real => {
                let raised = self.slot(at, &Type::INT);
                let bits = self.prim(Prim::ShiftRight, &[raised, Atom::Int(REAL_SHIFT)]);
                self.routine("single_of_bits", bits)
            }
            Kind::Nothing => self.unit(),
            Kind::Structure(members) => {
                let member = |(index, member): (usize, &Member)| {
                    let own = self.part_at(at, ty, index);
                    self.load_member(own, member)
                };
                let parts: Vec<Atom> = members.iter().enumerate().map(member).collect();
                self.prim(Prim::Tuple, &parts)
            }
            Kind::Sum(cases) if !layout.is_boxed => {
                let case = self.slot(at, &Type::INT);
                self.by_case(case, 0..cases.len(), &mut |this, case| {
                    let own = this.part_at(at, ty, case);
                    let payload = this.load(own, cases[case]);
                    vec![this.inject(payload, case, ty)]
                })[0]
            }
            Kind::Sum(_) => {
                let node = self.slot(at, &Type::Any);
                self.call_routine(Routine::Freeze(ty), &[node], vec![Type::Any])[0]
            }
            Kind::Buffer => {
                let buffer = self.slot(at, &Type::Any);
                let is_open = self.serve(Service::IsOpen, &[buffer]);
                self.if_else(
                    is_open,
                    |this| vec![this.serve(Service::Copy, &[buffer, Atom::Bool(false)])],
                    |_| vec![buffer],
                )[0]
            }
            _ => self.slot(at, &layout.value_type()),
        }
    }

    fn load_member(&mut self, at: Address, member: &Member) -> Atom {
        if member.is_ref { self.load_reference(at) } else { self.load(at, member.ty) }
    }

    /// The value of a `ref` member.
    pub(super) fn load_reference(&mut self, at: Address) -> Atom {
        let (block, next) = (self.slot(at, &Type::Any), self.beyond(at, ONE));
        let offset = self.slot(next, &Type::INT);
        self.prim(Prim::Tuple, &[block, offset])
    }

    pub(super) fn store(&mut self, at: Address, value: Atom, ty: Ty, slots: Slots) {
        let layout = self.layout(ty);
        if layout.is_bulky {
            let from = Address::of(self.as_block(value));
            return self.store_bulky(at, from, ty, slots);
        }
        match self.kind(ty) {
            Kind::Integer(64) => {
                let high = self.folded(Prim::ShiftRight, &[value, Atom::Int(32)]);
                let low = self.folded(Prim::And, &[value, Atom::Int(u32::MAX.into())]);
                let next = self.beyond(at, ONE);
                self.set_slot(at, high, slots);
                self.set_slot(next, low, slots);
            }
            Kind::Real => {
                let bits = self.routine("bits_of_single", value);
                let raised = self.prim(
                    Prim::Wrapping(Arith::Mul, IntWidth(63)),
                    &[bits, Atom::Int(1 << REAL_SHIFT)],
                );
                self.set_slot(at, raised, slots);
            }
            Kind::Nothing => {}
            Kind::Structure(members) => {
                for (index, member) in members.iter().enumerate() {
                    let (own, part) =
                        (self.part_at(at, ty, index), self.prim(Prim::Field(index), &[value]));
                    self.store_member(own, part, member, slots);
                }
            }
            Kind::Sum(cases) if !layout.is_boxed => {
                let case = self.prim(Prim::Tag, &[value]);
                self.set_slot(at, case, slots);
                self.by_case(case, 0..cases.len(), &mut |this, case| {
                    let (own, payload) =
                        (this.part_at(at, ty, case), this.prim(Prim::Payload(case), &[value]));
                    this.store(own, payload, cases[case], slots);
                    vec![]
                });
            }
            _ => self.set_slot(at, value, slots),
        }
    }

    /// A `ref` may still reach a payload of the old value, which unset slots must not replace.
    fn store_bulky(&mut self, to: Address, from: Address, ty: Ty, slots: Slots) {
        if slots == Slots::Used && self.layout(ty).has_spare_slots {
            let args = [to.block, to.offset, from.block, from.offset];
            self.call_routine(Routine::Assign(ty), &args, vec![]);
            return;
        }
        self.each(Atom::Int(self.layout(ty).width), |this, offset| {
            let [to, from] = [to, from].map(|start| this.beyond(start, offset));
            let word = this.slot(from, &Type::Any);
            this.set_slot(to, word, slots);
        });
    }

    pub(super) fn write_assign(&mut self, ty: Ty, args: &[Atom]) -> Vec<Atom> {
        let starts = [0, 2].map(|at| Address { block: args[at], offset: args[at + 1] });
        self.each_part(ty, |this, offset, part| {
            let [to, from] = starts.map(|start| this.beyond(start, offset));
            if !part.is_ref && this.layout(part.ty).is_bulky {
                return this.store_bulky(to, from, part.ty, Slots::Used);
            }
            let value = this.load_member(from, part);
            this.store_member(to, value, part, Slots::Used);
        });
        vec![]
    }

    /// Visits the members of a structure or the elements of an array, with their offsets.
    pub(super) fn each_part(&mut self, ty: Ty, visit: impl Fn(&mut Self, Atom, &Member)) {
        if let &Kind::Array(element, length) = self.kind(ty) {
            return self.each(Atom::Int(length), |this, index| {
                let offset = this.prim(Prim::MUL, &[index, Atom::Int(this.layout(element).width)]);
                visit(this, offset, &Member { name: "".into(), ty: element, is_ref: false });
            });
        }
        for (member, &offset) in self.program.types.members(ty).iter().zip(&self.layout(ty).offsets)
        {
            visit(self, Atom::Int(offset), member);
        }
    }

    pub(super) fn store_member(&mut self, at: Address, value: Atom, member: &Member, slots: Slots) {
        if !member.is_ref {
            return self.store(at, value, member.ty, slots);
        }
        let [block, offset] = [0, 1].map(|field| self.prim(Prim::Field(field), &[value]));
        let next = self.beyond(at, ONE);
        self.set_slot(at, block, slots);
        self.set_slot(next, offset, slots);
    }

    pub(super) fn each(&mut self, count: Atom, body: impl FnOnce(&mut Self, Atom)) {
        self.fold(count, &[], |this, index, _| {
            body(this, index);
            vec![]
        });
    }
}
