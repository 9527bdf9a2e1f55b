//! Variables and their parts, wherever they are, and the values of expressions.

use braidc_ir::{Atom, Build, Prim, Type};
use itertools::Itertools;

use super::memory::{Address, Slots, block_type};
use super::{Global, Lowering};
use crate::typed::{Expr, Form, Literal, VarId};
use crate::types::{Kind, Ty};

#[derive(Clone)]
pub(super) enum Place {
    /// A part of a variable that is a value of the IR.
    Local(VarId, Vec<Step>),
    Memory(Address),
    /// Inside a bulky value or a node.
    ReadOnly(Address),
    Value(Atom),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Member(usize),
    Payload(usize),
}

impl Step {
    fn prim(self) -> Prim {
        match self {
            Step::Member(at) => Prim::Field(at),
            Step::Payload(case) => Prim::Payload(case),
        }
    }
}

impl Lowering<'_> {
    pub(super) fn value(&mut self, expr: &Expr) -> Atom {
        match &*expr.form {
            Form::Literal(literal) => self.literal(literal, expr.ty),
            Form::Function(place) => Atom::Int(*place as i64),
            Form::Variable(_) | Form::Member(..) | Form::Index(..) => {
                let place = self.place(expr);
                self.read(&place, expr.ty)
            }
            Form::Not(operand) => {
                let truth = self.value(operand);
                self.prim(Prim::Not, &[truth])
            }
            Form::Chain(first, steps) => {
                let first = self.value(first);
                steps.iter().fold(first, |so_far, step| self.step(so_far, step))
            }
            Form::Widen(inner) => {
                let value = self.value(inner);
                self.converted(&Place::Value(value), inner.ty, expr.ty)
            }
            Form::Cast(inner) => {
                let value = self.value(inner);
                self.cast(value, inner.ty, expr.ty, expr.span)
            }
            Form::SizeOf(ty) => {
                match self.layout(*ty).in_c.and_then(|it| i32::try_from(it.size).ok()) {
                    Some(size) => Atom::Int(size.into()),
                    None => self.unsupported(
                        &format!("the size of `{}`", self.program.types.name(*ty)),
                        expr.span,
                        expr.ty,
                    ),
                }
            }
            Form::Unsupported(name) => self.unsupported(&format!("`{name}`"), name.span, expr.ty),
            Form::Array(elements) => self.array(elements, expr.ty),
            Form::Call(call) => self.dispatch(call, expr.ty, expr.span),
            Form::Assign(target, value) => {
                let (place, value) = (self.place(target), self.value(value));
                self.assign(&place, value, expr.ty);
                value
            }
            Form::Update { target, step, gives_old } => {
                let place = self.place(target);
                let old = self.read(&place, expr.ty);
                let new = self.step(old, step);
                self.assign(&place, new, expr.ty);
                if *gives_old { old } else { new }
            }
        }
    }

    pub(super) fn literal(&mut self, literal: &Literal, ty: Ty) -> Atom {
        match literal.fitted(self.kind(ty)) {
            Some(Literal::Integer(value)) => Atom::Int(value),
            Some(Literal::Real(bits)) => Atom::f32(f32::from_bits(bits)),
            Some(Literal::Boolean(truth)) => Atom::Bool(truth),
            Some(Literal::Text(text)) => self.text(&text),
            Some(Literal::Nothing) => self.unit(),
            Some(Literal::Bits(_)) | None => unreachable!("a literal fits its type"),
        }
    }

    fn array(&mut self, elements: &[Expr], ty: Ty) -> Atom {
        let &Kind::Array(element, length) = self.kind(ty) else { unreachable!("it is an array") };
        let start = Address::of(self.allocate(Atom::Int(self.layout(ty).width)));
        let put = |this: &mut Self, index: Atom, value: Atom| {
            let at = this.element_at(start, element, index);
            this.store(at, value, element, Slots::Fresh);
        };
        for (index, written) in (0..).zip(elements) {
            let value = self.value(written);
            match elements {
                [_] => self.each(Atom::Int(length), |this, index| put(this, index, value)),
                _ => put(self, Atom::Int(index), value),
            }
        }
        self.boxed(start.block)
    }

    /// Evaluates the expression as far as it must, to say where its value is.
    pub(super) fn place(&mut self, expr: &Expr) -> Place {
        match &*expr.form {
            Form::Variable(var) => match self.globals.get(var).copied() {
                Some(Global::Literal(first)) => Place::Value(self.value(first)),
                Some(Global::Block(global)) => {
                    Place::Memory(Address::of(self.prim(Prim::Global(global), &[])))
                }
                None => self.local(*var),
            },
            Form::Member(whole, at) => {
                let place = self.place(whole);
                let own = self.part(place, whole.ty, Step::Member(*at));
                if !self.program.types.members(whole.ty)[*at].is_ref {
                    return own;
                }
                let reference = match own {
                    Place::Memory(at) | Place::ReadOnly(at) => self.load_reference(at),
                    _ => self.read(&own, expr.ty),
                };
                let [word, offset] =
                    [0, 1].map(|field| self.prim(Prim::Field(field), &[reference]));
                Place::Memory(Address { block: self.unboxed(word, &block_type()), offset })
            }
            Form::Index(array, index) => {
                let &Kind::Array(_, length) = self.kind(array.ty) else {
                    unreachable!("it is an array")
                };
                let (place, index) = (self.place(array), self.value(index));
                let holds = self.folded(Prim::InBounds, &[index, Atom::Int(length)]);
                let message = format!("the index {{}} is outside an array of {length} elements");
                self.require(holds, expr.span, &message, &[index]);
                self.within(place, array.ty, |this, at| this.element_at(at, expr.ty, index))
            }
            _ => Place::Value(self.value(expr)),
        }
    }

    /// For a whole that is bulky, or has an address.
    fn within(
        &mut self,
        whole: Place,
        ty: Ty,
        part: impl FnOnce(&mut Self, Address) -> Address,
    ) -> Place {
        match whole {
            Place::Memory(at) => Place::Memory(part(self, at)),
            Place::ReadOnly(at) => Place::ReadOnly(part(self, at)),
            Place::Local(..) | Place::Value(_) => {
                let value = self.read(&whole, ty);
                let start = Address::of(self.as_block(value));
                Place::ReadOnly(part(self, start))
            }
        }
    }

    /// Of a structure or of a sum that is not boxed.
    pub(super) fn part(&mut self, whole: Place, ty: Ty, step: Step) -> Place {
        let (Step::Member(index) | Step::Payload(index)) = step;
        match (whole, self.layout(ty).is_bulky) {
            (Place::Local(var, mut path), false) => {
                path.push(step);
                Place::Local(var, path)
            }
            (Place::Value(value), false) => Place::Value(self.prim(step.prim(), &[value])),
            (whole, _) => self.within(whole, ty, |this, at| this.part_at(at, ty, index)),
        }
    }

    pub(super) fn read(&mut self, place: &Place, ty: Ty) -> Atom {
        match place {
            Place::Local(var, path) => path
                .iter()
                .fold(self.locals.get(*var), |whole, step| self.prim(step.prim(), &[whole])),
            Place::Memory(at) | Place::ReadOnly(at) => self.load(*at, ty),
            Place::Value(value) => *value,
        }
    }

    /// Does nothing to a temporary.
    pub(super) fn assign(&mut self, place: &Place, value: Atom, ty: Ty) {
        match place {
            Place::Local(var, path) => {
                let whole = self.replaced(self.locals.get(*var), path, value);
                self.set_local(*var, whole);
            }
            Place::Memory(at) => self.store(*at, value, ty, Slots::Used),
            Place::ReadOnly(_) | Place::Value(_) => {}
        }
    }

    fn replaced(&mut self, whole: Atom, path: &[Step], value: Atom) -> Atom {
        let Some((step, rest)) = path.split_first() else { return value };
        let old = self.prim(step.prim(), &[whole]);
        let new = self.replaced(old, rest, value);
        match (*step, self.ty(whole)) {
            (Step::Member(at), Type::Tuple(types)) => {
                let field =
                    |own| if own == at { new } else { self.prim(Prim::Field(own), &[whole]) };
                let fields = (0..types.len()).map(field).collect_vec();
                self.prim(Prim::Tuple, &fields)
            }
            (Step::Payload(case) | Step::Member(case), sum) => {
                self.typed_prim(Prim::Inject(case), &[new], sum)
            }
        }
    }

    pub(super) fn case_of(&mut self, place: &Place, sum: Ty) -> Atom {
        if let Place::Memory(at) | Place::ReadOnly(at) = place {
            return self.case_at(*at, sum);
        }
        let value = self.read(place, sum);
        if self.layout(sum).is_boxed {
            self.case_of_node(value)
        } else {
            self.prim(Prim::Tag, &[value])
        }
    }

    /// The sum must hold this case.
    pub(super) fn payload(&mut self, place: &Place, sum: Ty, case: usize, is_lent: bool) -> Place {
        if !self.layout(sum).is_boxed {
            return self.part(place.clone(), sum, Step::Payload(case));
        }
        let node = match *place {
            Place::Memory(at) if is_lent => {
                let node = self.open_node(at);
                return Place::Memory(self.payload_of_node(node));
            }
            Place::Memory(at) | Place::ReadOnly(at) => self.shared_at(at),
            _ => self.read(place, sum),
        };
        Place::ReadOnly(self.payload_of_node(node))
    }

    /// The value as another type, which has the case that it holds.
    pub(super) fn converted(&mut self, place: &Place, from: Ty, to: Ty) -> Atom {
        let types = &self.program.types;
        if from == to {
            return self.read(place, from);
        }
        let Some(cases) = types.cases(from) else {
            let case = types.cases(to).and_then(|cases| cases.get_index_of(&from));
            let payload = self.read(place, from);
            return self.inject(payload, case.expect("it is one of the cases"), to);
        };
        let (case, wanted) = (self.case_of(place, from), types.leaves(to));
        let possible = wanted.iter().filter_map(|leaf| cases.get_index_of(leaf));
        self.by_case(case, possible, &mut |this, case| {
            let payload = this.payload(place, from, case, false);
            vec![this.converted(&payload, cases[case], to)]
        })[0]
    }
}
