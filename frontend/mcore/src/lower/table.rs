//! One array of integers that describes source positions and types, for the prelude to read when
//! something fails or a utest compares values. Data is far smaller than derived code would be.
//! `stdlib/mcore/intrinsics/utest.mc` gives the format.

use braidc_ir::{Atom, Build, Builder, GlobalId, Prim, Type, VarInfo};
use braidc_source::{Diagnostic, Sources, Span};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Lowering;
use crate::syntax::{TypeId, Utest, is_tuple};
use crate::types::{Node, Ty};

enum Kind {
    Int,
    Float,
    Bool,
    Char,
    Seq,
    Tensor,
    Tuple,
    Record,
    Variant,
    Param,
    Opaque,
}

pub(super) struct Table {
    global: GlobalId,
    entries: Vec<i64>,
    starts: FxHashMap<Vec<i64>, i64>,
    variants: FxHashMap<TypeId, i64>,
}

impl Table {
    pub fn new(builder: &mut Builder) -> Table {
        let global = builder
            .globals
            .push(VarInfo { ty: Type::array(Type::INT), name: Some("table".into()) });
        Table {
            global,
            entries: Vec::new(),
            starts: FxHashMap::default(),
            variants: FxHashMap::default(),
        }
    }

    pub fn initialise(&self, builder: &mut Builder) {
        let entries = self.entries.iter().copied().map(Atom::Int).collect_vec();
        let table = builder.typed_prim(Prim::Array, &entries, Type::array(Type::INT));
        builder.prims(Prim::SetGlobal(self.global), &[table]);
    }

    pub fn entry(&self, builder: &mut Builder, index: Atom) -> Atom {
        let table = builder.prim(Prim::Global(self.global), &[]);
        builder.prim(Prim::Index, &[table, index])
    }

    /// Gives where the row starts.
    fn add(&mut self, row: Vec<i64>) -> i64 {
        *self.starts.entry(row).or_insert_with_key(|row| {
            self.entries.extend(row);
            (self.entries.len() - row.len()) as i64
        })
    }

    fn text(&mut self, text: &str) -> i64 {
        self.add(
            [text.chars().count() as i64]
                .into_iter()
                .chain(text.chars().map(|c| c as i64))
                .collect(),
        )
    }

    pub fn position(&mut self, sources: &Sources, span: Span) -> Atom {
        let (file, line, before) = sources.place(span.start);
        let row = vec![self.text(file), line as i64, before.chars().count() as i64 + 1];
        Atom::Int(self.add(row))
    }
}

impl Lowering<'_> {
    pub(super) fn utest_site(&mut self, test: &Utest) -> Atom {
        if test.using.is_none()
            && let Some(part) = self.incomparable_part(test.types[0])
        {
            let [whole, part] =
                [test.types[0], part].map(|ty| self.typing.types.show(ty, self.names));
            let diagnostic = Diagnostic::new(
                test.span,
                format!("values of type `{whole}` have no derived equality"),
            );
            self.errors.push(diagnostic.help([format!(
                "`{part}` cannot be compared: add `using` and a function that does"
            )]));
        }
        let path = self.names.file_of(test.span).location.true_path();
        let mut row = vec![self.table.text(&path.to_string_lossy())];
        for offset in [test.span.start, test.span.end] {
            let (_, line, before) = self.sources.place(offset);
            row.extend([line as i64, before.chars().map(|c| if c == '\t' { 8 } else { 1 }).sum()]);
        }
        row.extend(test.types.map(|ty| self.describe(ty, &[])));
        row.push(self.table.text(
            &test.using.map_or(String::new(), |using| {
                self.sources.text(using).split_whitespace().join(" ")
            }),
        ));
        Atom::Int(self.table.add(row))
    }

    /// The constructors of a variant are not looked into, since those that hold functions may never
    /// be met.
    fn incomparable_part(&self, ty: Ty) -> Option<Ty> {
        let parts = match self.typing.types.spine(ty) {
            (Node::Named(id), _) if self.is_prelude_type(*id, "Ref") => return Some(ty),
            (Node::Arrow(..) | Node::Param(..), _) => return Some(ty),
            (Node::Named(TypeId::SEQ | TypeId::TENSOR), args) => args,
            (Node::Record(fields), _) => fields.iter().map(|(_, field)| *field).collect(),
            _ => vec![],
        };
        parts.into_iter().find_map(|part| self.incomparable_part(part))
    }

    fn is_prelude_type(&self, id: TypeId, name: &str) -> bool {
        let declared = self.names.types[id].name;
        declared.text == name && self.names.is_in_prelude(declared.span)
    }

    /// `params` are those of the variant whose payload this is part of.
    fn describe(&mut self, ty: Ty, params: &[Ty]) -> i64 {
        let types = &self.typing.types;
        let (head, args) = types.spine(ty);
        let mut rest = args.into_iter().map(|arg| self.describe(arg, params)).collect_vec();
        let kind = match head {
            Node::Named(TypeId::INT) => Kind::Int,
            Node::Named(id) if self.is_prelude_type(*id, "Symbol") => Kind::Int,
            Node::Named(TypeId::FLOAT) => Kind::Float,
            Node::Named(TypeId::BOOL) => Kind::Bool,
            Node::Named(TypeId::CHAR) => Kind::Char,
            Node::Named(TypeId::SEQ) => Kind::Seq,
            Node::Named(TypeId::TENSOR) => Kind::Tensor,
            Node::Named(id) if let Some(constructors) = self.describe_constructors(*id) => {
                rest.insert(0, constructors);
                Kind::Variant
            }
            Node::Record(fields) | Node::Unsolved(_, Some(fields)) => {
                rest.push(fields.len() as i64);
                fields.iter().for_each(|(label, field)| {
                    rest.extend([self.table.text(label), self.describe(*field, params)])
                });
                if is_tuple(fields.iter().map(|(label, _)| *label)) {
                    Kind::Tuple
                } else {
                    Kind::Record
                }
            }
            Node::Param(..)
                if let Some(number) =
                    params.iter().position(|&param| types.find(param) == types.find(ty)) =>
            {
                rest.push(number as i64);
                Kind::Param
            }
            _ => Kind::Opaque,
        };
        self.table.add([vec![kind as i64], rest].concat())
    }

    /// The rows are reserved first, since a payload may mention its own type.
    fn describe_constructors(&mut self, id: TypeId) -> Option<i64> {
        const ROW: usize = 3;
        if let Some(&start) = self.table.variants.get(&id) {
            return Some(start);
        }
        let constructors = self
            .typing
            .constructors
            .iter()
            .filter(|(_, declared)| declared.family == id)
            .collect_vec();
        let start = constructors.first().map(|_| self.table.entries.len())?;
        self.table.variants.insert(id, start as i64);
        self.table.entries.resize(start + ROW * constructors.len(), 0);
        for (con, declared) in constructors {
            let (layout, params) = (self.layouts[con], self.typing.types.spine(declared.result).1);
            let name = self.table.text(&self.names.constructors[*con].name.text);
            let row =
                [name, self.describe(declared.payload, &params), layout.inlined.is_some().into()];
            self.table.entries[start + ROW * layout.number..][..ROW].copy_from_slice(&row);
        }
        Some(start as i64)
    }
}
