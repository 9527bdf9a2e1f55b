//! Records and variants. A constructor whose payload is declared as a record holds the fields
//! itself, and its block then serves as that record, so matching it copies nothing.

use braidc_ir::{Atom, Build, Builder, Constructor, ConstructorId, HIGHEST_TAG, Object};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowering;
use crate::check::Typing;
use crate::program::Declarations;
use crate::syntax::{ConId, Expr, Form, Label, TypeId, label_order};
use crate::types::{Node, Ty};

#[derive(Clone, Copy)]
pub(super) struct Layout {
    id: ConstructorId,
    /// Among the constructors of its type. From the highest tag on, this is the block's first field.
    pub number: usize,
    /// How many fields of the payload the block holds itself. If none, the payload is its last field.
    pub inlined: Option<usize>,
    /// Whether its values may be immediates, and whether those of any constructor of its type may.
    pub packs: bool,
    pub family_packs: bool,
}

fn may_be_immediate(ty: Ty, typing: &Typing) -> bool {
    match typing.types.node(ty) {
        Node::Named(TypeId::INT | TypeId::BOOL | TypeId::CHAR) | Node::Param(..) => true,
        _ => typing.types.fields(ty).is_some_and(|fields| fields.is_empty()),
    }
}

pub(super) fn layouts(
    builder: &mut Builder,
    names: &Declarations,
    typing: &Typing,
) -> FxHashMap<ConId, Layout> {
    let mut counts = FxHashMap::default();
    let mut layouts = FxHashMap::default();
    let packing =
        typing.constructors.values().filter(|declared| may_be_immediate(declared.payload, typing));
    let packing: FxHashSet<TypeId> = packing.map(|declared| declared.family).collect();
    for (&con, declared) in &typing.constructors {
        let count: &mut usize = counts.entry(declared.family).or_default();
        let (number, name) = (std::mem::replace(count, *count + 1), names.constructors[con].name);
        let fields = typing.types.fields(declared.payload).filter(|_| number < HIGHEST_TAG);
        let is_mutable = names.is_in_prelude(name.span)
            && fields.is_some_and(|all| all.iter().any(|(label, _)| label.starts_with("mutable")));
        let inlined = fields.map(|fields| fields.len());
        let packs = number < HIGHEST_TAG && may_be_immediate(declared.payload, typing);
        let id = builder.constructors.push(Constructor {
            name: name.text.to_string(),
            family: Some(declared.family.as_u32() as usize),
            tag: number.min(HIGHEST_TAG),
            field_count: inlined.unwrap_or(1 + usize::from(number >= HIGHEST_TAG)),
            is_mutable,
            may_be_packed: packs,
        });
        layouts.insert(
            con,
            Layout { id, number, inlined, packs, family_packs: packing.contains(&declared.family) },
        );
    }
    layouts
}

impl<'a> Lowering<'a> {
    pub(super) fn projection(&self, record: Ty, label: Label) -> Object {
        let fields = self.typing.types.fields(record).expect("the checker made it a record");
        let at = fields.iter().position(|(known, _)| *known == label);
        Object::Field { at: at.expect("and gave it this field"), of: fields.len() }
    }

    /// The fields of a record. Their `count` matters only if the record is not written out.
    pub(super) fn fields_of(&mut self, record: &'a Expr, count: usize) -> Vec<Atom> {
        match &record.form {
            Form::Record(fields) => {
                let values =
                    fields.iter().map(|(label, value)| (label, self.any(value))).collect_vec();
                values
                    .into_iter()
                    .sorted_by(|a, b| label_order(a.0, b.0))
                    .map(|(_, value)| value)
                    .collect()
            }
            Form::Update(old, changes, ty) => {
                let (old, typing) = (self.any(old), self.typing);
                let changes =
                    changes.iter().map(|(label, value)| (*label, self.any(value))).collect_vec();
                let field = |(label, _): &(Label, Ty)| match changes
                    .iter()
                    .find(|(changed, _)| changed == label)
                {
                    Some((_, value)) => *value,
                    None => self.object(self.projection(*ty, *label), &[old]),
                };
                typing
                    .types
                    .fields(*ty)
                    .into_iter()
                    .flat_map(|fields| fields.iter())
                    .map(field)
                    .collect()
            }
            _ => {
                let whole = self.any(record);
                self.fields(whole, count)
            }
        }
    }

    pub(super) fn construct(&mut self, con: ConId, payload: &'a Expr) -> Atom {
        let Layout { id, inlined: Some(count), .. } = self.layouts[&con] else {
            let payload = self.any(payload);
            return self.constructed(con, payload);
        };
        let fields = self.fields_of(payload, count);
        self.object(Object::Make(id), &fields)
    }

    pub(super) fn constructed(&mut self, con: ConId, payload: Atom) -> Atom {
        let Layout { id, number, inlined, .. } = self.layouts[&con];
        let fields = match inlined {
            Some(count) => self.fields(payload, count),
            None if number < HIGHEST_TAG => vec![payload],
            None => vec![self.boxed(Atom::Int(number as i64)), payload],
        };
        self.object(Object::Make(id), &fields)
    }
}
