//! The cases of sums, and the nodes and buffers that copies share.
//!
//! Copying a list or a buffer must not cost its size, yet a `ref` must change it in place. So a node
//! or a buffer is *frozen* or *open*. A frozen one never changes, holds only frozen ones, and is
//! shared by all copies. Before a `ref` reaches into one, its slot gets an open copy, which has no
//! other owner. A value never holds an open one: loading makes frozen copies of them.

use braidc_ir::{Atom, Build, Prim, Type};

use super::memory::{Address, ONE, Slots, ZERO, block_type};
use super::runtime::Service;
use super::{Lowering, Routine};
use crate::types::{Kind, Ty};

impl Lowering<'_> {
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
    pub(super) fn freeze_in_place(&mut self, at: Address, ty: Ty) {
        let layout = self.layout(ty);
        if layout.is_bulky && layout.has_shared_parts {
            self.call_routine(Routine::Freeze(ty), &[at.block, at.offset], vec![]);
        } else if layout.has_shared_parts {
            self.freeze_parts(at, ty);
        }
    }

    fn freeze_parts(&mut self, at: Address, ty: Ty) {
        if let Kind::Sum(_) | Kind::Buffer = self.kind(ty) {
            let frozen = self.load(at, ty);
            return self.store(at, frozen, ty, Slots::Used);
        }
        self.each_part(ty, |this, offset, part| {
            if !part.is_ref {
                let own = this.beyond(at, offset);
                this.freeze_in_place(own, part.ty);
            }
        });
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
