//! Where the parts of a value are, when it is in memory.
//!
//! Memory is *blocks*: arrays of `Any`, whose elements are *slots*. A structure or an array lies
//! flat in consecutive slots, so a `ref` to any part is a block and an offset. A sum has a slot for
//! its case and room for each payload apart, so a `ref` to a payload keeps its type whatever is
//! assigned to the sum. A sum that is recursive or large is *boxed*: its one slot holds a *node*, a
//! block of a header and the payload.

use braidc_ir::Type;
use cranelift_entity::SecondaryMap;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::types::{Kind, Member, Ty, Types};

/// A value with more parts than this is not kept in variables of the IR.
const HEAVIEST_IN_REGISTERS: usize = 96;
/// In slots.
const WIDEST: i64 = 1 << 31;

#[derive(Clone, Default)]
pub struct Layout {
    /// In slots.
    pub width: i64,
    /// Of a structure's members, or of the payloads of a sum that is not boxed.
    pub offsets: Vec<i64>,
    pub is_boxed: bool,
    /// Whether its values are blocks, laid out as it is in memory and never changed.
    pub is_bulky: bool,
    /// Whether it holds nodes or buffers, which copies share until one of them is changed.
    pub has_shared_parts: bool,
    /// Whether it holds sums that are not boxed, and so slots that may be unset.
    pub has_spare_slots: bool,
    /// How C would lay it out, if it is made of numbers and booleans alone.
    pub in_c: Option<Packing>,
    weight: usize,
    value_type: Option<Type>,
}

/// In bytes.
#[derive(Clone, Copy)]
pub struct Packing {
    pub size: u64,
    pub alignment: u64,
}

#[derive(Default)]
pub struct Layouts(SecondaryMap<Ty, Layout>);

pub enum Fault {
    HoldsItself,
    TooLarge,
}

impl Layout {
    fn of_scalar(width: i64, ty: Type) -> Layout {
        Layout { width, weight: 1, value_type: Some(ty), ..Layout::default() }
    }

    fn of_shared(is_boxed: bool) -> Layout {
        Layout { is_boxed, has_shared_parts: true, ..Layout::of_scalar(1, Type::Any) }
    }

    /// The parts follow each other from the slot `start` on.
    fn of_parts(start: i64, parts: &[Layout], combine: fn(Vec<Type>) -> Type) -> Layout {
        let mut whole = Layout { width: start, weight: 1, ..Layout::default() };
        for part in parts {
            whole.offsets.push(whole.width);
            whole.width += part.width;
            whole.weight += part.weight;
            whole.is_bulky |= part.is_bulky;
            whole.has_shared_parts |= part.has_shared_parts;
            whole.has_spare_slots |= part.has_spare_slots;
        }
        if whole.is_bulky || whole.weight > HEAVIEST_IN_REGISTERS {
            return Layout { is_bulky: true, weight: 1, value_type: Some(Type::Any), ..whole };
        }
        Layout {
            value_type: Some(combine(parts.iter().map(Layout::value_type).collect())),
            ..whole
        }
    }

    pub fn value_type(&self) -> Type {
        self.value_type.clone().expect("every type has been laid out")
    }

    /// Whether copying it from memory may take more than constant time.
    pub fn is_deep(&self) -> bool {
        self.is_bulky || self.has_shared_parts
    }
}

impl std::ops::Index<Ty> for Layouts {
    type Output = Layout;

    fn index(&self, ty: Ty) -> &Layout {
        &self.0[ty]
    }
}

/// The types in groups that hold each other, each after those that it holds.
fn groups(types: &Types, parts: impl Fn(Ty) -> Vec<Ty>) -> Vec<Vec<Ty>> {
    let mut graph = DiGraphMap::<Ty, (), FxBuildHasher>::default();
    for ty in types.0.keys() {
        graph.add_node(ty);
        parts(ty).into_iter().for_each(|part| _ = graph.add_edge(ty, part, ()));
    }
    tarjan_scc(&graph)
}

impl Layouts {
    pub fn of(types: &Types) -> Result<Layouts, (Ty, Fault)> {
        let mut layouts = Layouts::default();
        let cyclic = groups(types, |ty| types.parts(ty)).into_iter().filter(|it| it.len() > 1);
        for sum in cyclic.flatten().filter(|&ty| types.cases(ty).is_some()) {
            layouts.0[sum] = Layout::of_shared(true);
        }
        let inline_parts = |ty| if layouts[ty].is_boxed { vec![] } else { types.parts(ty) };
        for group in groups(types, inline_parts) {
            let ty = *group.iter().min().expect("no group is empty");
            if layouts[ty].is_boxed {
                continue;
            } else if group.len() > 1 || types.parts(ty).contains(&ty) {
                return Err((ty, Fault::HoldsItself));
            }
            layouts.0[ty] = layouts.new_layout(types.kind(ty));
            if layouts[ty].width > WIDEST {
                return Err((ty, Fault::TooLarge));
            }
            layouts.0[ty].in_c = layouts.new_packing(types.kind(ty));
        }
        Ok(layouts)
    }

    /// Where C would put each member, and then where the last would end.
    pub fn offsets_in_c(&self, members: &[Member]) -> Option<Vec<u64>> {
        let mut offsets = vec![0_u64];
        for member in members {
            let packing = self[member.ty].in_c.filter(|_| !member.is_ref)?;
            let start = offsets.pop()?.next_multiple_of(packing.alignment);
            offsets.extend([start, start + packing.size]);
        }
        Some(offsets)
    }

    fn new_packing(&self, kind: &Kind) -> Option<Packing> {
        let scalar = |size: u64| Some(Packing { size, alignment: size });
        match *kind {
            Kind::Integer(bits) => scalar((bits / 8).into()),
            Kind::Real | Kind::Boolean => scalar(4),
            Kind::Array(element, length) => {
                self[element].in_c.map(|it| Packing { size: it.size * length as u64, ..it })
            }
            Kind::Structure(ref members) => {
                let end = self.offsets_in_c(members)?.pop()?;
                let alignment =
                    members.iter().filter_map(|it| Some(self[it.ty].in_c?.alignment)).max()?;
                Some(Packing { size: end.next_multiple_of(alignment), alignment })
            }
            _ => None,
        }
    }

    /// Without its own offsets.
    fn as_part(&self, ty: Ty) -> Layout {
        Layout { offsets: vec![], value_type: self[ty].value_type.clone(), ..self[ty] }
    }

    fn new_layout(&self, kind: &Kind) -> Layout {
        match kind {
            Kind::Integer(64) => Layout::of_scalar(2, Type::INT),
            Kind::Integer(_) | Kind::Function(_) => Layout::of_scalar(1, Type::INT),
            Kind::Real => Layout::of_scalar(1, Type::F32),
            Kind::Boolean => Layout::of_scalar(1, Type::BOOL),
            Kind::String => Layout::of_scalar(1, Type::array(Type::Any)),
            Kind::Buffer => Layout::of_shared(false),
            Kind::Nothing | Kind::Void => Layout::of_scalar(0, Type::unit()),
            Kind::Structure(members) => {
                let part = |member: &Member| match member.is_ref {
                    true => Layout::of_scalar(2, Type::Tuple([Type::Any, Type::INT].into())),
                    false => self.as_part(member.ty),
                };
                Layout::of_parts(0, &Vec::from_iter(members.iter().map(part)), |it| {
                    Type::Tuple(it.into())
                })
            }
            Kind::Sum(cases) => {
                let parts = Vec::from_iter(cases.iter().map(|&case| self.as_part(case)));
                let inline = Layout::of_parts(1, &parts, |cases| Type::Sum(cases.into()));
                if inline.is_bulky {
                    Layout::of_shared(true)
                } else {
                    Layout { has_spare_slots: true, ..inline }
                }
            }
            &Kind::Array(element, length) => Layout {
                is_bulky: true,
                has_shared_parts: self[element].has_shared_parts,
                has_spare_slots: self[element].has_spare_slots,
                ..Layout::of_scalar(self[element].width.saturating_mul(length), Type::Any)
            },
            Kind::Pending => unreachable!("checking reads every declaration"),
        }
    }
}
