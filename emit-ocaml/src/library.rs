//! A library's types and functions, in OCaml's own terms, over the forms of `runtime/forms.ml`.

use braidc_ir::interface::{
    Catalogue, Form, ListedEntry, Namespace, Primitive, TypeNumber, ValueEntry,
};
use itertools::Itertools;

const KEYWORDS: &str = "and as assert asr begin class constraint do done downto effect else end \
    exception external false for fun function functor if in include inherit initializer land lazy \
    let lor lsl lsr lxor match method mod module mutable new nonrec object of open or private rec \
    sig struct then to true try type val virtual when while with _";
const BUILT_IN_TYPES: &str = "array bool float int int64 unit br_any br_form";

pub struct Library<'a> {
    catalogue: Catalogue<'a>,
    /// Whether integers of 64 bits are given and taken as `int64`, and not as `int`.
    has_int64: bool,
    /// How each type is written.
    types: Vec<String>,
    declarations: Vec<String>,
    /// The declarations again, each with its form. That comes before any later type with the same
    /// labels can hide them.
    forms: Vec<String>,
}

/// With a small first letter, or a capital.
fn identifier(name: &str, first: fn(&char) -> char) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '\'', "_");
    let name = if name.starts_with(char::is_alphabetic) { name } else { format!("v{name}") };
    name.chars().take(1).map(|c| first(&c)).chain(name.chars().skip(1)).collect()
}

/// A name that OCaml can take as it is has the first claim to itself.
fn distinct<'n>(names: impl Iterator<Item = &'n String>, first: fn(&char) -> char) -> Vec<String> {
    let mut taken = Namespace::without(KEYWORDS);
    let is_changed =
        |name: &str| identifier(name, first) != name || KEYWORDS.split_whitespace().contains(&name);
    let by_right = names.enumerate().sorted_by_key(|(_, name)| is_changed(name));
    let claimed = by_right.map(|(at, name)| (at, taken.claim(identifier(name, first))));
    claimed.sorted().map(|(_, name)| name).collect()
}

/// `x0`, `x1` and so on.
fn variables(count: usize) -> Vec<String> {
    (0..count).map(|at| format!("x{at}")).collect()
}

/// The value or pattern that goes with [`Library::parts_form`].
fn nested(count: usize) -> String {
    variables(count).iter().rev().fold("()".to_owned(), |rest, it| format!("({it}, {rest})"))
}

impl<'a> Library<'a> {
    pub fn new(entries: &'a [ValueEntry], has_int64: bool) -> Library<'a> {
        let (catalogue, (types, declarations, forms)) =
            (Catalogue::of(entries), Default::default());
        let mut library = Library { catalogue, has_int64, types, declarations, forms };
        let mut names = Namespace::without(&format!("{KEYWORDS} {BUILT_IN_TYPES}"));
        (0..library.catalogue.types.len()).for_each(|ty| library.add_type(ty, &mut names));
        library
    }

    fn add_type(&mut self, ty: TypeNumber, names: &mut Namespace) {
        let listed = &self.catalogue.types[ty];
        let twin =
            self.catalogue.types[..ty].iter().position(|it| it.structure == listed.structure);
        let wish = match &listed.form {
            _ if listed.has_alias => Some(listed.name.clone()),
            _ if twin.is_some() => None,
            Form::Record { is_tuple: false, fields } => {
                Some(fields.iter().map(|it| &it.0).join("_"))
            }
            Form::Sum(variants) => Some(variants.iter().map(|it| &it.0).join("_or_")),
            _ => None,
        };
        let name = wish.map(|wish| names.claim(identifier(&wish, char::to_ascii_lowercase)));
        let (written, form) = match &listed.form {
            // Values must pass between entry points, however those spell their type.
            Form::Record { .. } | Form::Sum(_) if let Some(twin) = twin => {
                (self.types[twin].clone(), self.form(twin))
            }
            Form::Scalar(element) => return self.types.push(self.scalar(*element).0.to_owned()),
            Form::Array { rank, element, .. } => (
                self.types[*element].clone() + &" array".repeat(*rank),
                (0..*rank).fold(self.form(*element), |row, _| format!("(br_array_form {row})")),
            ),
            Form::Record { fields, .. } if fields.is_empty() => {
                ("unit".to_owned(), "br_unit_form".to_owned())
            }
            Form::Record { is_tuple, fields } => self.record(*is_tuple, fields),
            Form::Sum(variants) => self.sum(variants),
        };
        let declaration = name.as_ref().map(|name| format!("type {name} = {written}"));
        self.declarations.extend(declaration.clone());
        self.types.push(name.unwrap_or(written));
        self.forms.extend(declaration);
        self.forms.push(format!("let form_{ty} : {} br_form =\n  {form}", self.types[ty]));
    }

    /// Its type and its form.
    fn scalar(&self, element: Primitive) -> (&'static str, String) {
        let (bits, name) = (element.bits(), element.name());
        let range = match element {
            Primitive::Bool => return ("bool", "br_bool_form".to_owned()),
            Primitive::F32 => return ("float", "br_single_form".to_owned()),
            Primitive::F16 | Primitive::F64 => return ("float", "br_float_form".to_owned()),
            _ if bits == 64 && self.has_int64 => return ("int64", "br_int64_form".to_owned()),
            Primitive::I64 => "min_int max_int".to_owned(),
            Primitive::U64 => "0 max_int".to_owned(),
            _ if element.is_signed() => {
                format!("(-{}) {}", 1u64 << (bits - 1), (1u64 << (bits - 1)) - 1)
            }
            _ => format!("0 {}", (1u64 << bits) - 1),
        };
        ("int", format!("(br_int_form \"{name}\" {range})"))
    }

    fn form(&self, ty: TypeNumber) -> String {
        self.catalogue.scalar(ty).map_or(format!("form_{ty}"), |element| self.scalar(element).1)
    }

    fn parts_form(&self, parts: impl DoubleEndedIterator<Item = TypeNumber>) -> String {
        let pair = |rest, part| format!("(br_pair_form {} {rest})", self.form(part));
        parts.rev().fold("br_no_form".to_owned(), pair)
    }

    fn record(&self, is_tuple: bool, fields: &[(String, TypeNumber)]) -> (String, String) {
        let labels = distinct(fields.iter().map(|(label, _)| label), char::to_ascii_lowercase);
        let whole = |parts: Vec<String>, (joint, link): (&str, &str)| match is_tuple {
            true => format!("({})", parts.join(joint)),
            false => {
                let fields =
                    labels.iter().zip(parts).map(|(label, it)| format!("{label} {link} {it}"));
                format!("{{ {} }}", fields.format("; "))
            }
        };
        let types = fields.iter().map(|(_, ty)| self.types[*ty].clone()).collect();
        let (value, parts) = (whole(variables(fields.len()), (", ", "=")), nested(fields.len()));
        let inner = self.parts_form(fields.iter().map(|(_, ty)| *ty));
        let form = format!(
            "br_mapped_form {inner}\n    (fun {value} -> {parts})\n    (fun {parts} -> {value})"
        );
        (whole(types, (" * ", ":")), form)
    }

    fn sum(&self, variants: &[(String, Vec<TypeNumber>)]) -> (String, String) {
        let labels = distinct(variants.iter().map(|(label, _)| label), char::to_ascii_uppercase);
        let variant = |(label, (_, payload)): (&String, &(String, Vec<TypeNumber>))| {
            let (mut written, mut value) = (label.clone(), label.clone());
            if !payload.is_empty() {
                written +=
                    &format!(" of {}", payload.iter().map(|&ty| &self.types[ty]).format(" * "));
                value += &format!(" ({})", variables(payload.len()).join(", "));
            }
            let (inner, parts) = (self.parts_form(payload.iter().copied()), nested(payload.len()));
            let form = format!(
                "\n      br_variant_form {inner}
        (function {value} -> Option.some {parts} | _ -> Option.none)
        (fun {parts} -> {value});"
            );
            (written, form)
        };
        let (written, forms): (Vec<_>, String) = labels.iter().zip(variants).map(variant).unzip();
        (written.join(" | "), format!("br_sum_form\n    [{forms}\n    ]"))
    }

    fn entry_names(&self) -> Vec<String> {
        let names = self.catalogue.entries.iter().map(|entry| &entry.source.name);
        distinct(names, char::to_ascii_lowercase)
    }

    /// What follows the program. `runners` has a function on leaves for each entry point.
    pub(crate) fn definitions(&self, runners: Vec<String>) -> String {
        let function = |(name, entry, runner): (String, &ListedEntry, String)| {
            let count = entry.params.len();
            format!(
                "{name} {} =\n  br_call_entry {} {}\n    ({runner})\n    {}",
                variables(count).into_iter().pad_using(1, |_| "()".to_owned()).join(" "),
                self.parts_form(entry.params.iter().map(|(ty, _)| *ty)),
                self.form(entry.result),
                nested(count)
            )
        };
        // They are defined at once, so that none hides a name which another needs.
        let functions = itertools::izip!(self.entry_names(), &self.catalogue.entries, runners);
        let functions = functions.map(function).join("\n\nand ");
        let functions = (!functions.is_empty()).then(|| format!("let {functions}"));
        self.forms.iter().chain(&functions).join("\n\n")
    }

    /// The text of its `.mli`.
    pub fn signature(&self) -> String {
        let value = |(name, entry): (String, &ListedEntry)| {
            let params = entry.params.iter().map(|(ty, _)| self.types[*ty].as_str());
            let types = params.pad_using(1, |_| "unit").chain([&*self.types[entry.result]]);
            format!("val {name} : {}", types.format(" -> "))
        };
        let values = self.entry_names().into_iter().zip(&self.catalogue.entries).map(value);
        format!(
            "(* Generated by braidc. A function raises [Invalid_argument] for a ragged array or an integer
   that is out of its range, and [Failure] for an error in the program. *)

{}
",
            self.declarations.iter().cloned().chain(values).join("\n\n")
        )
    }
}
