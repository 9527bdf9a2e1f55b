//! Every type that a client can meet through some entry points, each with a name of its own.

use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Leaf, Primitive, ValueEntry, ValueType};

/// The aliases by which a user wrote a type and its parts.
#[derive(Clone, Default, PartialEq)]
pub struct Spelling {
    pub alias: Option<String>,
    /// By label. An array's row has the empty one, and a variant's payload is numbered.
    pub parts: Rc<[(String, Spelling)]>,
}

impl Spelling {
    pub fn of_parts(parts: impl IntoIterator<Item = (String, Spelling)>) -> Spelling {
        Spelling { alias: None, parts: parts.into_iter().collect() }
    }

    pub fn array(row: Spelling) -> Spelling {
        Spelling::of_parts([(String::new(), row)])
    }

    pub fn part(&self, label: &str) -> Spelling {
        let found = self.parts.iter().find(|(own, _)| own == label);
        found.map(|(_, part)| part.clone()).unwrap_or_default()
    }
}

/// What the source says of a parameter or of a result, beyond its type.
#[derive(Clone, Default, PartialEq)]
pub struct Notes {
    pub name: Option<String>,
    pub spelling: Spelling,
    /// A parameter is consumed, or a result shares nothing with the arguments.
    pub is_unique: bool,
}

/// A type's place in [`Catalogue::types`], which is after those of its parts.
pub type TypeNumber = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Form {
    Scalar(Primitive),
    /// The element is no array. If it is a record, there is a column for each of its fields.
    Array {
        rank: usize,
        element: TypeNumber,
        columns: Vec<(String, TypeNumber)>,
    },
    Record {
        is_tuple: bool,
        fields: Vec<(String, TypeNumber)>,
    },
    Sum(Vec<(String, Vec<TypeNumber>)>),
}

pub struct Listed {
    pub name: String,
    pub has_alias: bool,
    pub form: Form,
    pub leaves: Vec<Leaf>,
    /// Types with the same number differ only in their names.
    pub structure: usize,
}

pub struct ListedEntry<'a> {
    pub source: &'a ValueEntry,
    pub params: Vec<(TypeNumber, Notes)>,
    pub result: TypeNumber,
}

#[derive(Default)]
pub struct Catalogue<'a> {
    /// It starts with the primitive types.
    pub types: Vec<Listed>,
    pub entries: Vec<ListedEntry<'a>>,
    structures: FxHashMap<ValueType, usize>,
    by_wish: FxHashMap<(String, usize), TypeNumber>,
    names: Namespace,
}

impl<'a> Catalogue<'a> {
    pub fn of(entries: &'a [ValueEntry]) -> Catalogue<'a> {
        let mut catalogue = Catalogue::default();
        for primitive in Primitive::ALL {
            catalogue.add(&ValueType::Scalar(primitive), &Spelling::default());
        }
        for source in entries {
            let notes =
                source.param_notes.iter().cloned().chain(std::iter::repeat(Notes::default()));
            let params = source.params.iter().zip(notes);
            let params = params.map(|(ty, it)| (catalogue.add(ty, &it.spelling), it)).collect();
            let result = catalogue.add(&source.result, &source.result_notes.spelling);
            catalogue.entries.push(ListedEntry { source, params, result });
        }
        catalogue
    }

    pub fn scalar(&self, ty: TypeNumber) -> Option<Primitive> {
        if let Form::Scalar(element) = self.types[ty].form { Some(element) } else { None }
    }

    /// Adds the type and all that can be taken out of it.
    fn add(&mut self, ty: &ValueType, spelling: &Spelling) -> TypeNumber {
        if let ValueType::Abstract(inside) = ty {
            return self.add(inside, spelling);
        }
        let count = self.structures.len();
        let structure = *self.structures.entry(ty.clone()).or_insert(count);
        let alias = spelling.alias.clone().filter(|_| !ty.is_plain());
        let form = self.form_of(ty, spelling);
        let wish = alias.clone().unwrap_or_else(|| self.name_of(&form));
        *self.by_wish.entry((wish.clone(), structure)).or_insert_with(|| {
            let (name, has_alias) = (self.names.claim(wish), alias.is_some());
            self.types.push(Listed { name, has_alias, form, leaves: ty.leaves(), structure });
            self.types.len() - 1
        })
    }

    fn form_of(&mut self, ty: &ValueType, spelling: &Spelling) -> Form {
        match ty {
            ValueType::Scalar(element) => Form::Scalar(*element),
            ValueType::Abstract(inside) => self.form_of(inside, spelling),
            ValueType::Array(_) => self.array_form(ty, spelling),
            ValueType::Record(fields) => Form::Record {
                is_tuple: ty.tuple_parts().is_some_and(|parts| parts.len() != 1),
                fields: (fields.iter())
                    .map(|(label, it)| (label.clone(), self.add(it, &spelling.part(label))))
                    .collect(),
            },
            ValueType::Sum(variants) => {
                let variant = |(label, payload): &(String, Vec<ValueType>)| {
                    let written = spelling.part(label);
                    let part = |(at, it)| self.add(it, &written.part(&format!("{at}")));
                    (label.clone(), payload.iter().enumerate().map(part).collect())
                };
                Form::Sum(variants.iter().map(variant).collect())
            }
        }
    }

    fn array_form(&mut self, mut element: &ValueType, spelling: &Spelling) -> Form {
        let (mut spelling, mut rank) = (spelling.clone(), 0);
        while let ValueType::Array(row) = element {
            (element, spelling, rank) = (row, spelling.part(""), rank + 1);
        }
        let fields = if let ValueType::Record(fields) = element { &fields[..] } else { &[] };
        let column = |(label, field): &(String, ValueType)| {
            let (ty, written) = (0..rank).fold((field.clone(), spelling.part(label)), |row, _| {
                (ValueType::Array(row.0.into()), Spelling::array(row.1))
            });
            (label.clone(), self.add(&ty, &written))
        };
        let columns = fields.iter().map(column).collect();
        Form::Array { rank, element: self.add(element, &spelling), columns }
    }

    fn name_of(&self, form: &Form) -> String {
        let name = |ty: &TypeNumber| &self.types[*ty].name;
        let operand = |ty: &TypeNumber| match self.types[*ty].form {
            Form::Sum(_) if name(ty).contains(' ') => format!("({})", name(ty)),
            _ => name(ty).clone(),
        };
        match form {
            Form::Scalar(element) => element.name().to_owned(),
            Form::Array { rank, element, .. } => "[]".repeat(*rank) + &operand(element),
            Form::Record { is_tuple: true, fields } => {
                format!("({})", fields.iter().map(|(_, ty)| name(ty)).format(", "))
            }
            Form::Record { fields, .. } => {
                let fields = fields.iter().map(|(label, ty)| format!("{label}: {}", name(ty)));
                format!("{{{}}}", fields.format(", "))
            }
            Form::Sum(variants) => {
                let variant = |(label, payload): &(String, Vec<TypeNumber>)| {
                    [format!("#{label}")].into_iter().chain(payload.iter().map(operand)).join(" ")
                };
                variants.iter().map(variant).join(" | ")
            }
        }
    }
}

impl ValueType {
    /// By its structure alone.
    pub fn name(&self) -> String {
        let mut catalogue = Catalogue::default();
        let ty = catalogue.add(self, &Spelling::default());
        catalogue.types.swap_remove(ty).name
    }
}

/// Names that must all differ.
#[derive(Default)]
pub struct Namespace(FxHashSet<String>);

impl Namespace {
    pub fn without(reserved: &str) -> Namespace {
        Namespace(reserved.split_whitespace().map(str::to_owned).collect())
    }

    /// Gives the wish, with as many underscores after it as make it new.
    pub fn claim(&mut self, mut wish: String) -> String {
        while !self.0.insert(wish.clone()) {
            wish.push('_');
        }
        wish
    }
}
