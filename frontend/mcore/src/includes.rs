//! Finds and parses a program's files, each once and depth first.

use std::path::{Path, PathBuf};

use braidc_externals::Target;
use braidc_ir::interface::ValueType;
use braidc_source::guests::Signature;
use braidc_source::{Diagnostic, Diagnostics, SourceFile, Sources, Span};
use include_dir::{Dir, include_dir};
use itertools::Itertools;

use crate::syntax::{Decl, Module, Name};
use crate::{Host, Settings, parser};

pub static LIBRARY: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../stdlib/mcore");
pub const PRELUDE: &str = "intrinsics/all.mc";

/// These declare the types that values from other languages may have.
pub const BASIC_TYPES: &str = "basic-types.mc";
pub const MEASURE: &str = "measure.mc";
const GUEST_EXTENSIONS: [&str; 2] = ["fut", "hk"];

/// The folder that embedded files are said to be in.
pub const LIBRARY_NAME: &str = "<stdlib>";

/// The binding maps of the library's externals.
pub fn library_maps(language: Target) -> impl Iterator<Item = &'static include_dir::File<'static>> {
    let files = LIBRARY
        .dirs()
        .filter(|dir| !Path::new(PRELUDE).starts_with(dir.path()))
        .flat_map(Dir::files);
    files.filter(move |file| {
        file.path().to_string_lossy().ends_with(crate::maps::extension(language))
    })
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Location {
    /// As it is shown, and then in its canonical form.
    Disk(PathBuf, PathBuf),
    Embedded(&'static Path),
}

impl Location {
    pub fn embedded(path: &Path) -> Option<Location> {
        LIBRARY.get_file(path).map(|file| Location::Embedded(file.path()))
    }

    pub fn of_root(host: &dyn Host, path: &Path) -> Location {
        let on_disk = || {
            Location::Disk(path.to_owned(), host.canonical(path).unwrap_or_else(|| path.to_owned()))
        };
        path.strip_prefix(LIBRARY_NAME).ok().and_then(Location::embedded).unwrap_or_else(on_disk)
    }

    pub fn on_disk(host: &dyn Host, path: PathBuf) -> Option<Location> {
        host.canonical(&path).map(|canonical| Location::Disk(path, canonical))
    }

    pub fn path(&self) -> &Path {
        match self {
            Location::Disk(path, _) => path,
            Location::Embedded(path) => path,
        }
    }

    /// The same however the file was reached.
    pub fn true_path(&self) -> &Path {
        if let Location::Disk(_, canonical) = self { canonical } else { self.path() }
    }

    /// The file of this name in the same folder.
    pub fn beside(&self, host: &dyn Host, name: &Path) -> Option<Location> {
        let path = self.path().with_file_name(name.strip_prefix(".").unwrap_or(name));
        if let Location::Embedded(_) = self {
            Location::embedded(&path)
        } else {
            Location::on_disk(host, path)
        }
    }

    pub fn is_same_file(&self, other: &Location) -> bool {
        matches!((self, other), (Location::Disk(_, a), Location::Disk(_, b)) if a == b)
            || self == other
    }

    pub fn read(&self, host: &mut dyn Host, sources: &mut Sources) -> Result<SourceFile, String> {
        let Location::Embedded(path) = self else { return host.read(self.path(), sources) };
        let text = LIBRARY
            .get_file(path)
            .and_then(|file| file.contents_utf8())
            .expect("it was found there");
        Ok(sources.add(&format!("{LIBRARY_NAME}/{}", path.display()), text))
    }
}

pub struct File {
    pub location: Location,
    pub span: Span,
    pub is_prelude: bool,
    /// The files in other languages that it is or includes, directly or not.
    pub guests: Vec<Span>,
}

impl File {
    pub fn is_guest(&self) -> bool {
        self.guests.contains(&self.span)
    }
}

fn has_sum(ty: &ValueType) -> bool {
    match ty {
        ValueType::Scalar(_) => false,
        ValueType::Array(inside) | ValueType::Abstract(inside) => has_sum(inside),
        ValueType::Record(fields) => fields.iter().any(|(_, field)| has_sum(field)),
        ValueType::Sum(_) => true,
    }
}

/// The files of the library that declare its types.
fn needed_by(signature: &Signature) -> impl Iterator<Item = &'static str> {
    let has_sums = signature.params.iter().chain([&signature.result]).any(has_sum);
    has_sums.then_some(BASIC_TYPES).into_iter().chain(signature.is_measure.then_some(MEASURE))
}

pub struct Loader<'a> {
    pub host: &'a mut dyn Host,
    pub sources: &'a mut Sources,
    pub settings: &'a Settings,
    /// Whether a bare name means the embedded file, whatever `MCORE_LIBS` says.
    pub prefers_embedded: bool,
}

#[derive(Default)]
struct Progress {
    done: Vec<(File, Module)>,
    open: Vec<Location>,
}

impl Loader<'_> {
    /// The prelude's files come first, and the root last.
    pub fn load(
        &mut self,
        location: Location,
        root: &SourceFile,
    ) -> Result<Vec<(File, Module)>, Diagnostics> {
        let (mut progress, prelude) =
            (Progress::default(), Location::embedded(Path::new(PRELUDE)).expect("it is embedded"));
        let text = prelude.read(self.host, self.sources).expect("it is embedded");
        self.add(prelude, &text, &mut progress)?;
        progress.done.iter_mut().for_each(|(file, _)| file.is_prelude = true);
        self.add(location, root, &mut progress)?;
        Ok(progress.done)
    }

    fn add(
        &mut self,
        location: Location,
        text: &SourceFile,
        progress: &mut Progress,
    ) -> Result<(), Diagnostics> {
        let (span, extension) = (text.span(0..text.text.len()), location.path().extension());
        let is_guest = !progress.open.is_empty()
            && extension.is_some_and(|it| GUEST_EXTENSIONS.iter().any(|known| it == *known));
        let (module, mut guests) = match is_guest {
            true => (self.guest(location.path(), text)?, vec![span]),
            false => (parser::parse(text).map_err(|error| vec![error])?, vec![]),
        };
        progress.open.push(location.clone());
        for name in &module.includes {
            let found = self.find(&location, name).map_err(|error| vec![error])?;
            if let Some(first) = progress.open.iter().position(|open| open.is_same_file(&found)) {
                let cycle = progress.open[first..]
                    .iter()
                    .chain([&found])
                    .map(|file| file.path().display())
                    .join(" includes ");
                let message = format!("the includes form a cycle: {cycle}");
                return Err(vec![Diagnostic::new(name.span, message)]);
            } else if !progress.done.iter().any(|(file, _)| file.location.is_same_file(&found)) {
                let text = found
                    .read(self.host, self.sources)
                    .map_err(|problem| vec![Diagnostic::new(name.span, problem)])?;
                self.add(found.clone(), &text, progress)?;
            }
            let included = progress.done.iter().rfind(|(it, _)| it.location.is_same_file(&found));
            guests.extend(included.iter().flat_map(|(file, _)| &file.guests));
        }
        progress.open.pop();
        let guests = guests.into_iter().unique().collect();
        progress.done.push((File { location, span, is_prelude: false, guests }, module));
        Ok(())
    }

    fn guest(&mut self, path: &Path, text: &SourceFile) -> Result<Module, Diagnostics> {
        let offers = self.host.offers(path, text, self.sources)?;
        let needed = offers.iter().flat_map(|offer| &offer.signature).flat_map(needed_by).unique();
        let name = |file| Name { text: format!("stdlib::{file}").into(), span: text.span(0..0) };
        let includes = needed.map(name).collect();
        let decls = offers.into_iter().map(|offer| Decl::Offered(offer.into())).collect();
        Ok(Module { includes, decls, result: None })
    }

    fn in_namespace(&self, namespace: &str, path: &Path) -> Option<Location> {
        let embedded = Location::embedded(path).filter(|_| namespace == "stdlib");
        // No other library can have the file that knows how the compiler makes a measure.
        let prefers_embedded = self.prefers_embedded || path == Path::new(MEASURE);
        match self.settings.namespaces.iter().find(|(name, _)| name == namespace) {
            Some((_, folder)) if !(prefers_embedded && embedded.is_some()) => {
                Location::on_disk(self.host, folder.join(path))
            }
            _ => embedded,
        }
    }

    fn find(&self, from: &Location, name: &Name) -> Result<Location, Diagnostic> {
        let (text, path) = (name.text.as_str(), Path::new(name.text.as_str()));
        let missing =
            |help: &str| Diagnostic::new(name.span, format!("cannot find `{text}`")).help([help]);
        if let Some((namespace, rest)) = text.split_once("::") {
            let help =
                format!("MCORE_LIBS names each library's folder, as in `{namespace}=/some/folder`");
            return self.in_namespace(namespace, Path::new(rest)).ok_or_else(|| missing(&help));
        }
        let local = from.beside(self.host, path);
        if path.starts_with(".") || path.starts_with("..") {
            return local.ok_or_else(|| missing("this path starts from the file that includes it"));
        }
        match (local, self.in_namespace("stdlib", path)) {
            (Some(local @ Location::Disk(..)), Some(shared @ Location::Disk(..)))
                if !local.is_same_file(&shared) =>
            {
                let message = format!(
                    "`{text}` could be `{}` or `{}`",
                    local.path().display(),
                    shared.path().display()
                );
                Err(Diagnostic::new(name.span, message)
                    .help([format!("write `./{text}` or `stdlib::{text}`")]))
            }
            (_, Some(embedded @ Location::Embedded(_))) if self.prefers_embedded => Ok(embedded),
            (local, shared) => {
                let elsewhere = || {
                    self.settings
                        .include_dirs
                        .iter()
                        .find_map(|dir| Location::on_disk(self.host, dir.join(path)))
                };
                let help = "it is neither beside this file nor in the library; for Miking's own, set MCORE_LIBS=stdlib=FOLDER";
                local.or_else(elsewhere).or(shared).ok_or_else(|| missing(help))
            }
        }
    }
}
