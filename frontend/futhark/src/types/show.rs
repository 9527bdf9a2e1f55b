//! Types and sizes as diagnostics write them.

use itertools::Itertools;
use ustr::Ustr;

use super::{Head, Size, Type};
use crate::operators::spelling;
use crate::store::{Constraint, Store};
use crate::syntax::{Op, are_positions};
use crate::typed::VarId;

/// After this many parts, the rest of a type is left out.
const MOST_PARTS: usize = 60;

impl Store {
    pub fn show(&self, ty: &Type) -> String {
        Writer { store: self, room: MOST_PARTS, has_sizes: true }.ty(ty)
    }

    /// For before sizes have been inferred.
    pub fn show_plain(&self, ty: &Type) -> String {
        Writer { store: self, room: MOST_PARTS, has_sizes: false }.ty(ty)
    }

    pub fn show_size(&self, size: &Size) -> String {
        Writer { store: self, room: MOST_PARTS, has_sizes: true }.size(&self.resolve_size(size))
    }
}

struct Writer<'a> {
    store: &'a Store,
    room: usize,
    has_sizes: bool,
}

impl Writer<'_> {
    fn ty(&mut self, ty: &Type) -> String {
        let Some(room) = self.room.checked_sub(1) else { return "...".into() };
        self.room = room;
        match &self.store.outermost(ty) {
            Type::Primitive(primitive) => primitive.name().into(),
            Type::Array(size, element) => self.dimension(size) + &self.atom(element),
            Type::Record(fields)
                if fields.len() != 1 && are_positions(fields.iter().map(|it| it.0)) =>
            {
                format!("({})", fields.iter().map(|(_, ty)| self.ty(ty)).join(", "))
            }
            Type::Record(fields) => format!("{{{}}}", self.fields(fields)),
            Type::Sum(cases) => self.cases(cases),
            Type::Function(arrow) => {
                let star = |is_marked| if is_marked { "*" } else { "" };
                let (consumes, fresh) = (star(arrow.consumes), star(arrow.fresh.any()));
                format!(
                    "{consumes}{} -> {fresh}{}",
                    self.atom(&arrow.param),
                    self.ty(&arrow.result)
                )
            }
            Type::Named(name, arguments) => {
                let mut words = vec![self.store.names[*name].name.text.to_string()];
                words.extend(arguments.sizes.iter().map(|size| self.dimension(size)));
                words.extend(arguments.types.iter().map(|ty| self.atom(ty)));
                words.join(" ")
            }
            Type::Var(var) => match &self.store.type_vars[*var].constraint {
                Constraint::Fields(fields) => format!("{{{}, ...}}", self.fields(fields)),
                Constraint::Constructors(cases) => format!("{} | ...", self.cases(cases)),
                Constraint::OneOf(set) => set.description().into(),
                Constraint::Free | Constraint::Solved(_) => "_".into(),
            },
        }
    }

    fn atom(&mut self, ty: &Type) -> String {
        let text = self.ty(ty);
        match self.store.outermost(ty) {
            Type::Function(_) | Type::Sum(_) | Type::Named(..) if text.contains(' ') => {
                format!("({text})")
            }
            _ => text,
        }
    }

    fn fields(&mut self, fields: &[(Ustr, Type)]) -> String {
        fields.iter().map(|(label, ty)| format!("{label}: {}", self.ty(ty))).join(", ")
    }

    fn cases(&mut self, cases: &[(Ustr, Vec<Type>)]) -> String {
        let mut case = |name, payload: &[Type]| {
            payload.iter().fold(format!("#{name}"), |text, ty| text + " " + &self.atom(ty))
        };
        cases.iter().map(|(name, payload)| case(name, payload)).join(" | ")
    }

    fn dimension(&mut self, size: &Size) -> String {
        let size = if self.has_sizes { self.store.resolve_size(size) } else { Size::Unknown };
        format!("[{}]", self.size(&size))
    }

    fn size(&mut self, size: &Size) -> String {
        let term = match size {
            Size::Var(var) => return self.var(*var),
            Size::Unknown => return String::new(),
            Size::Term(term) => term,
        };
        let mut operand = |part: &Size| match part.weight() {
            1 => self.size(part),
            _ => format!("({})", self.size(part)),
        };
        let parts: Vec<String> = term.parts.iter().map(&mut operand).collect();
        match (&term.head, &parts[..]) {
            (Head::Global(value, _), _) => self.store.values[*value].name.text.to_string(),
            (Head::Op(Op::Integer(value)), _) => value.to_string(),
            (Head::Op(Op::Builtin(op)), [left, right]) => {
                format!("{left} {} {right}", spelling(*op))
            }
            (Head::Op(Op::Project(label)), [record]) => format!("{record}.{label}"),
            (Head::Op(Op::Negate), [operand]) => format!("-{operand}"),
            (Head::Op(Op::Apply(_)), _) => parts.join(" "),
            _ => "...".into(),
        }
    }

    fn var(&self, var: VarId) -> String {
        match self.store.vars[var].name.as_str() {
            "" => "?".into(),
            name => name.into(),
        }
    }
}
