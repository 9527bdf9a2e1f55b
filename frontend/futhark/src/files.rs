//! Finds the files that a program imports, and checks each of them once.

use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use braidc_source::{DEEPEST_NESTING, Diagnostic, Disk, SourceFile, Sources, Span, too_deep};
use include_dir::{Dir, include_dir};
use rustc_hash::FxHashMap;

use crate::modules::{Context, Elaborator, Level};
use crate::scope::Structure;
use crate::{Result, parser};

static PRELUDE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../stdlib/futhark");
/// The folder that imports find the prelude in.
const PRELUDE_FOLDER: &str = "/prelude";

pub struct Files<'a> {
    host: &'a mut dyn Disk,
    sources: &'a mut Sources,
    /// By true path. A file that is still being checked has no structure yet.
    checked: FxHashMap<PathBuf, Option<Rc<Structure>>>,
    depth: u32,
}

impl<'a> Files<'a> {
    pub fn new(host: &'a mut dyn Disk, sources: &'a mut Sources) -> Files<'a> {
        Files { host, sources, checked: FxHashMap::default(), depth: 0 }
    }

    fn true_path(&self, path: &Path) -> PathBuf {
        let on_disk = (!is_in_prelude(path)).then(|| self.host.canonical(path));
        on_disk.flatten().unwrap_or_else(|| path.to_owned())
    }

    fn read(&mut self, path: &Path) -> Result<SourceFile, String> {
        let Ok(name) = path.strip_prefix(PRELUDE_FOLDER) else {
            return self.host.read(path, self.sources);
        };
        let text = PRELUDE.get_file(name).and_then(|file| file.contents_utf8());
        let text = text.ok_or("the prelude has no such file")?;
        Ok(self.sources.add(&path.to_string_lossy(), text))
    }
}

pub fn is_in_prelude(path: &Path) -> bool {
    path.starts_with(PRELUDE_FOLDER)
}

impl Elaborator<'_> {
    pub fn root(&mut self, path: &Path, file: &SourceFile) -> Result<()> {
        let prelude = Path::new(PRELUDE_FOLDER).join("prelude.fut");
        let prelude = self.load(prelude, file.span(0..0))?;
        self.standard.open(&prelude);
        self.files.checked.insert(self.files.true_path(path), None);
        self.file(path, file, Level::RootFile).map(drop)
    }

    pub fn import(&mut self, name: &str, from: &Path, span: Span) -> Result<Rc<Structure>> {
        let mut path = PathBuf::new();
        for part in from.with_file_name("").join(format!("{name}.fut")).components() {
            match part {
                Component::ParentDir if path.file_name().is_some() => drop(path.pop()),
                Component::CurDir => {}
                part => path.push(part),
            }
        }
        self.load(path, span)
    }

    fn load(&mut self, path: PathBuf, span: Span) -> Result<Rc<Structure>> {
        let (key, shown) = (self.files.true_path(&path), path.display());
        if let Some(known) = self.files.checked.get(&key) {
            let message = format!("the imports form a cycle through `{shown}`");
            return known.clone().ok_or_else(|| Diagnostic::new(span, message));
        }
        if self.files.depth > DEEPEST_NESTING {
            return Err(too_deep(span));
        }
        let file = (self.files.read(&path)).map_err(|reason| {
            Diagnostic::new(span, format!("cannot import `{shown}`: {reason}"))
        })?;
        self.files.checked.insert(key.clone(), None);
        self.files.depth += 1;
        let structure = Rc::new(self.file(&path, &file, Level::ImportedFile)?);
        self.files.depth -= 1;
        self.files.checked.insert(key, Some(structure.clone()));
        Ok(structure)
    }

    fn file(&mut self, path: &Path, file: &SourceFile, level: Level) -> Result<Structure> {
        self.grant_steps(file.text.len());
        let scope = self.standard.clone();
        let context = Context { scope, file: path.into(), is_checked: false, parameters: None };
        self.structure(&parser::parse(file)?, &context, level)
    }
}
