//! Types under inference: a graph with union-find links, and levels for generalisation.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use itertools::Itertools;
use ustr::Ustr;

use crate::program::Declarations;
use crate::syntax::{Label, TypeId, is_tuple, label_order};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Default)]
pub struct Ty(u32);
entity_impl!(Ty);

/// How many `let`s are open around something.
pub type Level = u32;
pub type Fields = Rc<[(Label, Ty)]>;

#[derive(Clone)]
pub enum Node {
    /// Not known yet. With fields, it is a record that has at least those.
    Unsolved(Level, Option<Fields>),
    Link(Ty),
    /// Bound by an `All`, or rigid inside the definition that it annotates.
    Param(Ustr, Level),
    Named(TypeId),
    Apply(Ty, Ty),
    Arrow(Ty, Ty),
    /// In [`label_order`].
    Record(Fields),
    All(Ty, Ty),
}

pub enum Mismatch {
    Differ,
    Infinite,
    TooLarge,
    Escapes(Ustr),
    NoField(Label),
}

/// In parts, written out. A few lines of program can have a type too large ever to walk.
pub const LARGEST_TYPE: usize = 1_000_000;

#[derive(Default)]
struct Walk {
    /// The parameters of the `all`s around this part.
    bound: Vec<Ty>,
    parts: usize,
}

#[derive(Default)]
pub struct Types {
    nodes: PrimaryMap<Ty, Node>,
}

pub fn sorted(fields: impl Iterator<Item = (Label, Ty)>) -> Fields {
    fields.sorted_by(|a, b| label_order(&a.0, &b.0)).collect()
}

fn field_named(fields: &[(Label, Ty)], label: Label) -> Option<Ty> {
    fields.iter().find(|(known, _)| *known == label).map(|(_, ty)| *ty)
}

impl Types {
    pub fn add(&mut self, node: Node) -> Ty {
        self.nodes.push(node)
    }

    pub fn find(&self, mut ty: Ty) -> Ty {
        while let Node::Link(next) = self.nodes[ty] {
            ty = next;
        }
        ty
    }

    pub fn node(&self, ty: Ty) -> &Node {
        &self.nodes[self.find(ty)]
    }

    /// What is applied, and to which arguments.
    pub fn spine(&self, ty: Ty) -> (&Node, Vec<Ty>) {
        let Node::Apply(head, last) = *self.node(ty) else { return (self.node(ty), vec![]) };
        let (head, mut args) = self.spine(head);
        args.push(last);
        (head, args)
    }

    /// A record whose type was never settled has just the fields that were asked of it.
    pub fn fields(&self, ty: Ty) -> Option<&Fields> {
        if let Node::Record(fields) | Node::Unsolved(_, Some(fields)) = self.node(ty) {
            Some(fields)
        } else {
            None
        }
    }

    pub fn without_quantifiers(&self, ty: Ty) -> Ty {
        if let Node::All(_, body) = *self.node(ty) { self.without_quantifiers(body) } else { ty }
    }

    fn for_parts(node: &Node, mut visit: impl FnMut(Ty)) {
        match node {
            Node::Apply(a, b) | Node::Arrow(a, b) => [*a, *b].into_iter().for_each(visit),
            Node::Record(fields) | Node::Unsolved(_, Some(fields)) => {
                fields.iter().for_each(|(_, ty)| visit(*ty))
            }
            Node::All(_, inner) | Node::Link(inner) => visit(*inner),
            Node::Unsolved(_, None) | Node::Param(..) | Node::Named(_) => {}
        }
    }

    /// Shares whatever does not change.
    pub fn substitute(&mut self, ty: Ty, replacements: &[(Ty, Ty)]) -> Ty {
        let ty = self.find(ty);
        let node = self.nodes[ty].clone();
        let mut has_changed = false;
        let mut part = |part: Ty| {
            let new = self.substitute(part, replacements);
            has_changed |= new != self.find(part);
            new
        };
        let new = match node {
            Node::Param(..) => {
                return replacements
                    .iter()
                    .find(|(param, _)| *param == ty)
                    .map_or(ty, |(_, new)| *new);
            }
            Node::Apply(a, b) => Node::Apply(part(a), part(b)),
            Node::Arrow(a, b) => Node::Arrow(part(a), part(b)),
            Node::Record(fields) => {
                Node::Record(fields.iter().map(|&(label, ty)| (label, part(ty))).collect())
            }
            Node::All(param, body)
                if replacements.iter().all(|(replaced, _)| *replaced != param) =>
            {
                Node::All(param, part(body))
            }
            Node::All(..) | Node::Unsolved(..) | Node::Link(_) | Node::Named(_) => return ty,
        };
        if has_changed { self.add(new) } else { ty }
    }

    pub fn instantiate(&mut self, mut ty: Ty, level: Level) -> Ty {
        let mut fresh = Vec::new();
        while let Node::All(param, body) = *self.node(ty) {
            fresh.push((param, self.add(Node::Unsolved(level, None))));
            ty = body;
        }
        if fresh.is_empty() { ty } else { self.substitute(ty, &fresh) }
    }

    /// Quantifies each type over what is free in it and deeper than `level`. A variable that stands
    /// for a record is never quantified, and neither is anything in its fields.
    pub fn generalise(&mut self, types: &[Ty], level: Level) -> Vec<Ty> {
        for &ty in types {
            for open in self.free_in(ty, level) {
                if let Node::Unsolved(_, Some(_)) = self.nodes[open] {
                    _ = self.lower(open, None, level, &mut Walk::default());
                }
            }
        }
        let quantify = |&ty: &Ty| {
            self.free_in(ty, level).into_iter().rfold(ty, |body, param| {
                if let Node::Unsolved(own, _) = self.nodes[param] {
                    self.nodes[param] = Node::Param(variable_name(param), own);
                }
                self.add(Node::All(param, body))
            })
        };
        types.iter().map(quantify).collect()
    }

    fn free_in(&self, ty: Ty, level: Level) -> Vec<Ty> {
        fn add(types: &Types, ty: Ty, level: Level, bound: &mut Vec<Ty>, free: &mut Vec<Ty>) {
            let ty = types.find(ty);
            match types.nodes[ty] {
                Node::Unsolved(own, _) | Node::Param(_, own) => {
                    free.extend(
                        Some(ty)
                            .filter(|ty| own > level && !bound.contains(ty) && !free.contains(ty)),
                    );
                }
                Node::All(param, body) => {
                    bound.push(param);
                    add(types, body, level, bound, free);
                    bound.pop();
                }
                ref node => Types::for_parts(node, |part| add(types, part, level, bound, free)),
            }
        }
        let mut free = Vec::new();
        add(self, ty, level, &mut Vec::new(), &mut free);
        free
    }

    /// Brings a type up to `level`, for it to become the solution of `owner`.
    fn lower(
        &mut self,
        ty: Ty,
        owner: Option<Ty>,
        level: Level,
        walk: &mut Walk,
    ) -> Result<(), Mismatch> {
        let ty = self.find(ty);
        let before = walk.bound.len();
        walk.parts += 1;
        match &mut self.nodes[ty] {
            _ if walk.parts > LARGEST_TYPE => return Err(Mismatch::TooLarge),
            _ if Some(ty) == owner => return Err(Mismatch::Infinite),
            Node::Param(name, own) if *own > level && !walk.bound.contains(&ty) => {
                return Err(Mismatch::Escapes(*name));
            }
            Node::Unsolved(own, _) => *own = level.min(*own),
            Node::All(param, _) => walk.bound.push(*param),
            _ => {}
        }
        let mut outcome = Ok(());
        Types::for_parts(&self.nodes[ty].clone(), |part| {
            if outcome.is_ok() {
                outcome = self.lower(part, owner, level, walk);
            }
        });
        walk.bound.truncate(before);
        outcome
    }

    /// The type of a field, which a record that is not settled yet gains if it must.
    pub fn field(&mut self, record: Ty, label: Label) -> Result<Ty, Mismatch> {
        let record = self.find(record);
        if let Some(known) = self.fields(record).and_then(|fields| field_named(fields, label)) {
            return Ok(known);
        }
        let Node::Unsolved(level, fields) = self.nodes[record].clone() else {
            return Err(Mismatch::NoField(label));
        };
        let field = self.add(Node::Unsolved(level, None));
        let fields =
            fields.iter().flat_map(|fields| fields.iter().copied()).chain([(label, field)]);
        self.nodes[record] = Node::Unsolved(level, Some(sorted(fields)));
        Ok(field)
    }

    pub fn unify(&mut self, a: Ty, b: Ty) -> Result<(), Mismatch> {
        let (a, b) = (self.find(a), self.find(b));
        if a == b {
            return Ok(());
        }
        match (self.nodes[a].clone(), self.nodes[b].clone()) {
            (Node::Unsolved(level, None), _) => self.solve(a, level, None, b),
            (_, Node::Unsolved(level, fields)) => self.solve(b, level, fields, a),
            (Node::Unsolved(level, fields), _) => self.solve(a, level, fields, b),
            (Node::Named(a), Node::Named(b)) if a == b => Ok(()),
            (Node::Apply(a, x), Node::Apply(b, y)) | (Node::Arrow(a, x), Node::Arrow(b, y)) => {
                self.unify(a, b).and_then(|()| self.unify(x, y))
            }
            (Node::Record(a), Node::Record(b))
                if a.iter().map(|it| it.0).eq(b.iter().map(|it| it.0)) =>
            {
                a.iter().zip(b.iter()).try_for_each(|(a, b)| self.unify(a.1, b.1))
            }
            (Node::All(first, a), Node::All(second, b)) => {
                let rigid = self.add(Node::Param(variable_name(first), Level::MAX));
                let (a, b) =
                    (self.substitute(a, &[(first, rigid)]), self.substitute(b, &[(second, rigid)]));
                self.unify(a, b)
            }
            _ => Err(Mismatch::Differ),
        }
    }

    fn solve(
        &mut self,
        unsolved: Ty,
        level: Level,
        fields: Option<Fields>,
        solution: Ty,
    ) -> Result<(), Mismatch> {
        self.lower(solution, Some(unsolved), level, &mut Walk::default())?;
        for &(label, wanted) in fields.iter().flat_map(|fields| fields.iter()) {
            self.lower(wanted, Some(solution), Level::MAX, &mut Walk::default())?;
            let found = self.field(solution, label)?;
            self.unify(wanted, found)?;
        }
        self.nodes[unsolved] = Node::Link(solution);
        Ok(())
    }

    pub fn show(&self, ty: Ty, names: &Declarations) -> String {
        self.show_within(ty, names, 0, 6)
    }

    /// `tightness` is 1 left of an arrow, and 2 as an argument.
    fn show_within(&self, ty: Ty, names: &Declarations, tightness: u8, depth: u8) -> String {
        let Some(depth) = depth.checked_sub(1) else { return "...".to_owned() };
        let show = |ty: Ty, tightness| self.show_within(ty, names, tightness, depth);
        let labelled = |fields: &Fields| {
            fields.iter().map(|(label, ty)| format!("{label} : {}", show(*ty, 0))).join(", ")
        };
        let (head, args) = self.spine(ty);
        let is_char = |ty: Ty| matches!(self.node(ty), Node::Named(TypeId::CHAR));
        let (text, own) = match (head, args.as_slice()) {
            (Node::Named(TypeId::SEQ), &[element]) if is_char(element) => {
                return "String".to_owned();
            }
            (Node::Named(TypeId::SEQ), &[element]) => return format!("[{}]", show(element, 0)),
            (Node::Named(TypeId::TENSOR), &[element]) => {
                return format!("Tensor[{}]", show(element, 0));
            }
            (Node::Named(id), _) => (names.types[*id].name.text.to_string(), 2),
            (Node::Param(name, _), _) => (name.to_string(), 2),
            (Node::Unsolved(_, Some(fields)), _) => (format!("{{{}, ...}}", labelled(fields)), 2),
            (Node::Record(fields), _) if is_tuple(fields.iter().map(|it| it.0)) => {
                let comma = if fields.len() == 1 { "," } else { "" };
                (format!("({}{comma})", fields.iter().map(|(_, ty)| show(*ty, 0)).join(", ")), 2)
            }
            (Node::Record(fields), _) => (format!("{{{}}}", labelled(fields)), 2),
            (Node::Arrow(a, b), _) => {
                (format!("{} -> {}", show(*a, 1), self.show_within(*b, names, 0, depth + 1)), 0)
            }
            (Node::All(param, body), _) => (
                format!(
                    "all {}. {}",
                    show(*param, 0),
                    self.show_within(*body, names, 0, depth + 1)
                ),
                0,
            ),
            _ => ("_".to_owned(), 2),
        };
        let own = if args.is_empty() { own } else { 1 };
        let text = [text].into_iter().chain(args.iter().map(|&arg| show(arg, 2))).join(" ");
        if own >= tightness { text } else { format!("({text})") }
    }
}

fn variable_name(ty: Ty) -> Ustr {
    char::from(b'a' + (ty.0 % 26) as u8).to_string().into()
}
