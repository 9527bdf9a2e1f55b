//! The user's own OCaml and C, and how a compiler's complaint is traced back to it.

use std::path::Path;

use braidc_source::{SourceFile, Span};

use crate::Target;

/// A file that is compiled into the program.
#[derive(Clone)]
pub struct Source {
    pub language: Target,
    /// Two with one name are the same.
    pub name: String,
    pub code: String,
}

impl Source {
    pub fn ocaml(path: &Path, file: &SourceFile) -> Result<Source, String> {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        if !braidc_ir::layout::is_identifier(&stem)
            || path.extension().is_none_or(|extension| extension != "ml")
        {
            return Err(format!(
                "`{}` does not name an OCaml module, as `helper.ml` would",
                path.display()
            ));
        }
        let name = stem[..1].to_uppercase() + &stem[1..];
        let code =
            attributed(&format!("module {name} = struct {}\nend", file.text), file.span(0..0));
        Ok(Source { language: Target::Ocaml, name, code })
    }

    /// `text` has the lines of the file.
    pub fn c(name: String, text: &str, file: &SourceFile) -> Source {
        Source { language: Target::C, name, code: attributed_c(text, file.span(0..0)) }
    }

    pub fn include(header: &str) -> Source {
        Source { language: Target::C, name: header.to_owned(), code: format!("#include {header}") }
    }
}

const ORIGIN_MARK: &str = "user text at ";

fn marked(directive: &str, code: &str, origin: Span) -> String {
    format!(
        "{directive} 1 \"{ORIGIN_MARK}{} {}\"\n{code}\n{directive} 1 \"generated\"",
        origin.start, origin.end
    )
}

/// Makes OCaml's messages about the code name the place that it came from.
pub(crate) fn attributed(code: &str, origin: Span) -> String {
    marked("#", code, origin)
}

pub(crate) fn attributed_c(code: &str, origin: Span) -> String {
    marked("#line", code, origin)
}

/// Where the text came from, and the line within it.
fn origin_in(message: &str) -> Option<(Span, usize)> {
    let (_, place) = message.split_once(ORIGIN_MARK)?;
    let mut numbers =
        place.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok());
    Some((Span { start: numbers.next()?, end: numbers.next()? }, numbers.next()?))
}

/// If OCaml's complaint is about the user's own text: where that came from, the line within it, and
/// the complaint itself.
pub fn origin_in_ocaml(complaint: &str) -> Option<(Span, usize, &str)> {
    let (head, problem) = complaint.split_once("Error")?;
    origin_in(head).map(|(span, line)| (span, line, problem.trim_start_matches(": ")))
}

/// The same, for the C compiler's first error.
pub fn origin_in_c(complaint: &str) -> Option<(Span, usize, &str)> {
    let (head, problem) = complaint.lines().find_map(|line| line.split_once("error: "))?;
    origin_in(head).map(|(span, line)| (span, line, problem))
}
