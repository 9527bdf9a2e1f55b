//! Binds externals to OCaml: which values convert and at what cost, which implementation wins, and
//! the code that makes the call.

mod calls;
mod conversion;
mod foreign_type;

use std::fmt;
use std::path::Path;

use braidc_source::{SourceFile, Span};

pub use calls::{Foreigns, Values};
pub use conversion::Shape;
use conversion::{Conversion, Direction};
pub use foreign_type::ForeignType;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Package {
    /// As findlib knows it.
    Ocaml(String),
    /// As the linker's `-l` takes it.
    C(String),
}

impl fmt::Display for Package {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Package::Ocaml(name) => write!(out, "the OCaml package `{name}`"),
            Package::C(name) => write!(out, "the C library `{name}`"),
        }
    }
}

/// An OCaml file that is compiled into the program.
#[derive(Clone)]
pub struct Source {
    pub module: String,
    file: SourceFile,
}

/// One entry of a binding map.
#[derive(Clone)]
pub struct Implementation {
    pub expr: String,
    pub ty: ForeignType,
    pub packages: Vec<Package>,
    pub sources: Vec<Source>,
    pub origin: Span,
}

/// An external with its implementation chosen.
#[derive(Clone)]
pub struct Binding {
    pub name: String,
    pub implementation: Implementation,
    pub cost: u64,
    is_pure: bool,
    /// With their labels.
    params: Vec<(Option<String>, Conversion)>,
    result: Conversion,
}

impl Binding {
    /// The last wins a tie. If none converts, says where the last is and what is wrong with it.
    pub fn cheapest(
        name: &str,
        shape: &Shape,
        arity: usize,
        is_pure: bool,
        among: &[Implementation],
    ) -> Result<Binding, (Span, String)> {
        let bind = |implementation: &Implementation| {
            let planned = conversion::of_call(shape, &implementation.ty, arity);
            let (params, result) = planned.map_err(|problem| (implementation.origin, problem))?;
            let cost = conversion::cost_of_call(&params, &result, Direction::Inward);
            Ok(Binding {
                name: name.to_owned(),
                implementation: implementation.clone(),
                cost,
                is_pure,
                params,
                result,
            })
        };
        let attempts = among.iter().rev().map(bind);
        attempts
            .min_by_key(|attempt| attempt.as_ref().map_or(u64::MAX, |binding| binding.cost))
            .expect("there is an implementation")
    }
}

impl Source {
    pub fn new(path: &Path, file: &SourceFile) -> Result<Source, String> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_name = stem.starts_with(|c: char| c.is_ascii_alphabetic())
            && stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name || path.extension().is_none_or(|extension| extension != "ml") {
            return Err(format!(
                "`{}` does not name an OCaml module, as `helper.ml` would",
                path.display()
            ));
        }
        Ok(Source { module: stem[..1].to_uppercase() + &stem[1..], file: file.clone() })
    }

    pub fn code(&self) -> String {
        attributed(
            &format!("module {} = struct {}\nend", self.module, self.file.text),
            self.file.span(0..0),
        )
    }
}

const ORIGIN_MARK: &str = "user text at ";

/// Makes OCaml's messages about the code name the place that it came from. See [`origin_of`].
fn attributed(code: &str, origin: Span) -> String {
    format!("# 1 \"{ORIGIN_MARK}{} {}\"\n{code}\n# 1 \"generated\"", origin.start, origin.end)
}

/// If OCaml's complaint is about the user's own text: where that came from, the line within it, and
/// the complaint itself.
pub fn origin_of(complaint: &str) -> Option<(Span, usize, &str)> {
    let (head, _) = complaint.split_once("Error")?;
    let (_, place) = head.split_once(ORIGIN_MARK)?;
    let mut numbers =
        place.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    Some((
        Span { start: numbers.next()?, end: numbers.next()? },
        numbers.next()?,
        &complaint[head.len()..],
    ))
}
