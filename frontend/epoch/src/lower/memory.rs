//! Values in memory, and the values of sums.
//!
//! Copying a list or a buffer must not cost its size, yet a `ref` must change it in place. So a node
//! or a buffer is *frozen* or *open*. A frozen one never changes, holds only frozen ones, and is
//! shared by all copies. Before a `ref` reaches into one, its slot gets an open copy, which has no
//! other owner. A value never holds an open one: loading makes frozen copies of them.

use braidc_ir::{Arith, Atom, Build, IntWidth, Memory, Prim, Type};

use super::runtime::Service;
use super::{Lowering, Routine};
use crate::types::{Kind, Member, Ty};

const ZERO: Atom = Atom::Int(0);
const ONE: Atom = Atom::Int(1);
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

    fn slot(&mut self, at: Address, ty: &Type) -> Atom {
        let word = self.prim(Prim::Memory(Memory::Load), &[at.block, at.offset]);
        self.unboxed(word, ty)
    }

    fn set_slot(&mut self, at: Address, value: Atom, slots: Slots) {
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
                    if member.is_ref { self.load_reference(own) } else { self.load(own, member.ty) }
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

    /// The value of a `ref` member.
    pub(super) fn load_reference(&mut self, at: Address) -> Atom {
        let (block, next) = (self.slot(at, &Type::Any), self.beyond(at, ONE));
        let offset = self.slot(next, &Type::INT);
        self.prim(Prim::Tuple, &[block, offset])
    }

    pub(super) fn store(&mut self, at: Address, value: Atom, ty: Ty, slots: Slots) {
        let layout = self.layout(ty);
        if layout.is_bulky {
            let from = self.as_block(value);
            return self.each(Atom::Int(layout.width), |this, offset| {
                let (word, own) = (
                    this.slot(Address { block: from, offset }, &Type::Any),
                    this.beyond(at, offset),
                );
                this.set_slot(own, word, slots);
            });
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

    /// A switch on a number that is known to be one of `cases`.
    pub(super) fn by_case(
        &mut self,
        case: Atom,
        cases: impl IntoIterator<Item = usize>,
        write: &mut dyn FnMut(&mut Self, usize) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let keys: Vec<i64> = cases.into_iter().map(|case| case as i64).collect();
        self.switch(case, &keys[..keys.len() - 1], &mut |this, at| write(this, keys[at] as usize))
    }

    pub(super) fn inject(&mut self, payload: Atom, case: usize, sum: Ty) -> Atom {
        if !self.layout(sum).is_boxed {
            return self.typed_prim(Prim::Inject(case), &[payload], self.value_type(sum));
        }
        // A header is twice the case, and one more if the node is open.
        let (header, ty) = (Atom::Int(2 * case as i64), self.case_type(sum, case));
        if self.layout(ty).width == 0 {
            let word = self.boxed(header);
            let constant = self.typed_prim(Prim::Array, &[word], block_type());
            return self.boxed(constant);
        }
        let block = self.allocate(Atom::Int(1 + self.layout(ty).width));
        self.set_slot(Address::of(block), header, Slots::Fresh);
        self.store(Address { block, offset: ONE }, payload, ty, Slots::Fresh);
        self.boxed(block)
    }

    pub(super) fn case_type(&self, sum: Ty, case: usize) -> Ty {
        self.program.types.cases(sum).expect("it is a sum")[case]
    }

    fn header(&mut self, node: Atom) -> Atom {
        let block = self.as_block(node);
        self.slot(Address::of(block), &Type::INT)
    }

    fn is_frozen(&mut self, header: Atom) -> Atom {
        let flag = self.prim(Prim::And, &[header, ONE]);
        self.prim(Prim::Equal, &[flag, ZERO])
    }

    pub(super) fn case_of_node(&mut self, node: Atom) -> Atom {
        let header = self.header(node);
        self.prim(Prim::ShiftRight, &[header, ONE])
    }

    /// The word in the slot of a boxed sum or a buffer, which may be open.
    pub(super) fn shared_at(&mut self, at: Address) -> Atom {
        self.slot(at, &Type::Any)
    }

    pub(super) fn case_at(&mut self, at: Address, sum: Ty) -> Atom {
        if !self.layout(sum).is_boxed {
            return self.slot(at, &Type::INT);
        }
        let node = self.shared_at(at);
        self.case_of_node(node)
    }

    pub(super) fn payload_of_node(&mut self, node: Atom) -> Address {
        Address { block: self.as_block(node), offset: ONE }
    }

    /// A copy that is open if the node is frozen, and the reverse.
    fn toggled(&mut self, node: Atom, header: Atom) -> Atom {
        let block = self.as_block(node);
        let width = self.prim(Prim::Length, &[block]);
        let (copy, header) =
            (self.copied(Address::of(block), width), self.prim(Prim::Xor, &[header, ONE]));
        self.set_slot(Address::of(copy), header, Slots::Used);
        self.boxed(copy)
    }

    /// The node at the address, made ready to be changed.
    pub(super) fn open_node(&mut self, at: Address) -> Atom {
        let node = self.shared_at(at);
        let header = self.header(node);
        let is_frozen = self.is_frozen(header);
        let open = |this: &mut Self| {
            let copy = this.toggled(node, header);
            this.set_slot(at, copy, Slots::Used);
            vec![copy]
        };
        self.if_else(is_frozen, open, |_| vec![node])[0]
    }

    pub(super) fn open_buffer(&mut self, at: Address) -> Atom {
        let buffer = self.shared_at(at);
        let is_open = self.serve(Service::IsOpen, &[buffer]);
        self.if_else(
            is_open,
            |_| vec![buffer],
            |this| {
                let copy = this.serve(Service::Copy, &[buffer, Atom::Bool(true)]);
                this.set_slot(at, copy, Slots::Used);
                vec![copy]
            },
        )[0]
    }

    /// For a copy of some slots that nothing else sees yet.
    fn freeze_in_place(&mut self, at: Address, ty: Ty) {
        let layout = self.layout(ty);
        if layout.is_bulky && layout.has_shared_parts {
            self.call_routine(Routine::Freeze(ty), &[at.block, at.offset], vec![]);
        } else if layout.has_shared_parts {
            self.freeze_parts(at, ty);
        }
    }

    fn freeze_parts(&mut self, at: Address, ty: Ty) {
        match self.kind(ty) {
            Kind::Structure(members) => {
                for (index, member) in members.iter().enumerate().filter(|(_, it)| !it.is_ref) {
                    let own = self.part_at(at, ty, index);
                    self.freeze_in_place(own, member.ty);
                }
            }
            &Kind::Array(element, length) => self.each(Atom::Int(length), |this, index| {
                let own = this.element_at(at, element, index);
                this.freeze_in_place(own, element);
            }),
            _ => {
                let frozen = self.load(at, ty);
                self.store(at, frozen, ty, Slots::Used);
            }
        }
    }

    pub(super) fn write_freeze(&mut self, ty: Ty, args: &[Atom]) -> Vec<Atom> {
        let (&[node], Kind::Sum(cases)) = (args, self.kind(ty)) else {
            self.freeze_parts(Address { block: args[0], offset: args[1] }, ty);
            return vec![];
        };
        let header = self.header(node);
        let is_frozen = self.is_frozen(header);
        self.if_else(
            is_frozen,
            |_| vec![node],
            |this| {
                let (copy, case) =
                    (this.toggled(node, header), this.prim(Prim::ShiftRight, &[header, ONE]));
                let payload = this.payload_of_node(copy);
                this.by_case(case, 0..cases.len(), &mut |this, case| {
                    this.freeze_in_place(payload, cases[case]);
                    vec![]
                });
                vec![copy]
            },
        )
    }
}
