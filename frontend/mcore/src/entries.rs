//! Turns the value of a binding map into implementations.

use std::path::Path;

use braidc_externals::{
    CFunction, CLibrary, CType, Code, ForeignType, Implementation, Package, Source, Target,
};
use braidc_source::{Diagnostic, SourceFile, Span};

use crate::includes::{Loader, Location};
use crate::maps::{self, Data, Map};
use crate::syntax::Name;

impl Data {
    fn field(&self, label: &str) -> Option<&Data> {
        let Data::Record(fields) = self else { return None };
        fields.iter().find(|(known, _)| known == label).map(|(_, field)| field)
    }

    fn text(&self) -> Option<&str> {
        if let Data::Text(text) = self { Some(text) } else { None }
    }

    /// A record alone stands for a list of one.
    fn items(&self) -> Option<&[Data]> {
        match self {
            Data::List(items) => Some(items),
            Data::Record(_) => Some(std::slice::from_ref(self)),
            _ => None,
        }
    }
}

pub struct Reader<'r, 'l> {
    pub loader: &'r mut Loader<'l>,
    pub location: Location,
    pub language: Target,
    pub text: SourceFile,
    pub name: Name,
}

impl Reader<'_, '_> {
    fn malformed(&self) -> Diagnostic {
        Diagnostic::new(self.name.span, format!("`{}` is not a binding map", self.name.text))
            .help([maps::form(self.language)])
    }

    pub fn map(&mut self, entries: &Data) -> Result<Map, Diagnostic> {
        let mut map = Map::new();
        for entry in entries.items().ok_or_else(|| self.malformed())? {
            let pair =
                entry.field("0").and_then(Data::text).zip(entry.field("1").and_then(Data::items));
            let (name, records) = pair.ok_or_else(|| self.malformed())?;
            // Values have no positions, so an entry is shown where its name is written.
            let quoted = format!("\"{name}\"");
            let span = self
                .text
                .text
                .find(&quoted)
                .map_or(self.name.span, |at| self.text.span(at..at + quoted.len()));
            let implementation = |record| match self.language {
                Target::C => self.in_c(record, span),
                Target::Ocaml => self.in_ocaml(record, span),
            };
            map.push((
                name.to_owned(),
                records.iter().map(implementation).collect::<Result<_, _>>()?,
            ));
        }
        Ok(map)
    }

    /// An empty text is as good as none.
    fn optional(&self, record: &Data, label: &str) -> Result<Option<String>, Diagnostic> {
        let text = record
            .field(label)
            .map(|field| field.text().ok_or_else(|| self.malformed()))
            .transpose()?;
        Ok(text.filter(|text| !text.is_empty()).map(str::to_owned))
    }

    fn required(&self, record: &Data, label: &str) -> Result<String, Diagnostic> {
        self.optional(record, label)?.ok_or_else(|| self.malformed())
    }

    fn list(&self, record: &Data, label: &str) -> Result<Vec<String>, Diagnostic> {
        let items = record.field(label).map_or(Some(&[][..]), Data::items);
        let texts = items
            .and_then(|items| items.iter().map(|item| item.text().map(str::to_owned)).collect());
        texts.ok_or_else(|| self.malformed())
    }

    fn in_ocaml(&mut self, record: &Data, origin: Span) -> Result<Implementation, Diagnostic> {
        let here = |problem: String| Diagnostic::new(origin, problem);
        let (expr, ty) = (
            self.required(record, "expr")?,
            ForeignType::parse(&self.required(record, "ty")?).map_err(here)?,
        );
        let mut packages: Vec<Package> =
            self.list(record, "libraries")?.into_iter().map(Package::Ocaml).collect();
        let library = |name| Package::C(CLibrary { libraries: vec![name], ..CLibrary::default() });
        packages.extend(self.list(record, "cLibraries")?.into_iter().map(library));
        // Miking links its own runtime into every program, so its maps use that unannounced.
        let boot = Package::Ocaml("boot".to_owned());
        if expr.contains("Boot.") && self.loader.host.is_installed(&boot) {
            packages.push(boot);
        }
        let mut sources = Vec::new();
        for name in self.list(record, "sources")? {
            let file = self
                .beside(&name)
                .and_then(|found| found.read(self.loader.host, self.loader.sources));
            sources
                .push(file.and_then(|file| Source::ocaml(Path::new(&name), &file)).map_err(here)?);
        }
        Ok(Implementation { code: Code::Ocaml { expr, ty }, packages, sources, origin })
    }

    fn in_c(&mut self, record: &Data, origin: Span) -> Result<Implementation, Diagnostic> {
        let here = |problem: String| Diagnostic::new(origin, problem);
        let (mut header, mut files) =
            (self.optional(record, "header")?, self.list(record, "sources")?);
        files.splice(
            0..0,
            header
                .take_if(|name| !name.starts_with('<'))
                .map(|name| name.trim_matches('"').to_owned()),
        );
        let is_header = |name: &String| {
            name.ends_with('>') && !name[..name.len() - 1].contains(['>', '\n', '\r'])
        };
        if let Some(name) = header.as_ref().filter(|name| !is_header(name)) {
            return Err(here(format!("`{name}` is not a header, as `<math.h>` is")));
        }
        let function = CFunction {
            ident: identifier(self.required(record, "ident")?).map_err(here)?,
            ty: self
                .optional(record, "ty")?
                .map(|ty| CType::parse(&ty))
                .transpose()
                .map_err(here)?,
            finaliser: self
                .optional(record, "finaliser")?
                .map(identifier)
                .transpose()
                .map_err(here)?,
            is_thread_safe: header.as_deref() == Some("<math.h>")
                || matches!(record.field("threadSafe"), Some(Data::Bool(true))),
        };
        let mut sources = Vec::from_iter(header.as_deref().map(Source::include));
        for name in files {
            self.add_c_file(&self.beside(&name).map_err(here)?, &mut vec![], &mut sources)
                .map_err(here)?;
        }
        let library = CLibrary {
            header,
            libraries: self.list(record, "libraries")?,
            debian_package: self.optional(record, "debian")?,
        };
        let packages = Vec::from_iter((!library.is_standard()).then_some(Package::C(library)));
        Ok(Implementation { code: Code::C(function), packages, sources, origin })
    }

    fn beside(&self, name: &str) -> Result<Location, String> {
        self.location
            .beside(self.loader.host, Path::new(name))
            .ok_or(format!("there is no `{name}` beside this map"))
    }

    /// The files beside it that it includes come first, so the generated code needs no others.
    fn add_c_file(
        &mut self,
        location: &Location,
        seen: &mut Vec<String>,
        sources: &mut Vec<Source>,
    ) -> Result<(), String> {
        let name = location.true_path().to_string_lossy().into_owned();
        if seen.contains(&name) {
            return Ok(());
        }
        seen.push(name.clone());
        let (file, mut text) =
            (location.read(self.loader.host, self.loader.sources)?, String::new());
        for line in file.text.lines() {
            match included_by(line).and_then(|other| location.beside(self.loader.host, other)) {
                Some(other) => self.add_c_file(&other, seen, sources)?,
                None => text += line,
            }
            text.push('\n');
        }
        sources.push(Source::c(name, &text, &file));
        Ok(())
    }
}

fn identifier(name: String) -> Result<String, String> {
    let is_identifier = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !name.starts_with(|c: char| c.is_ascii_digit());
    if is_identifier { Ok(name) } else { Err(format!("`{name}` is not a name in C")) }
}

/// The name in `#include "name"`.
fn included_by(line: &str) -> Option<&Path> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    Some(Path::new(rest.trim_start().strip_prefix('"')?.split_once('"')?.0))
}
