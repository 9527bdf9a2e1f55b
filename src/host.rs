//! What front ends ask of the machine. All that they learn goes into a digest, for the cache.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use braidc_externals::Package;
use braidc_source::{Disk, Loader, SourceFile, Sources};

use crate::cli::Options;
use crate::{files, toolchain};

pub struct Host<'a> {
    options: &'a Options,
    /// The folder where imports are looked for first.
    pub home: PathBuf,
    /// The files that were read.
    pub inputs: Vec<PathBuf>,
    pub digest: blake3::Hasher,
    installed: HashMap<Package, bool>,
}

impl<'a> Host<'a> {
    pub fn new(file: &Path, options: &'a Options) -> Self {
        let home = file.parent().unwrap_or(file).to_owned();
        Host {
            options,
            home,
            inputs: Vec::new(),
            digest: blake3::Hasher::new(),
            installed: HashMap::new(),
        }
    }
}

impl Disk for Host<'_> {
    fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<SourceFile, String> {
        let name = if files::is_stdin(path) { "<stdin>".into() } else { path.to_string_lossy() };
        let text = files::read_source(path)
            .map_err(|problem| format!("cannot read `{name}`: {problem}"))?;
        self.inputs.extend((!files::is_stdin(path)).then(|| path.to_owned()));
        let heading = format!("{name:?} {:?} {}\n", self.canonical(path), text.len());
        self.digest.update(heading.as_bytes()).update(text.as_bytes());
        Ok(sources.add(&name, &text))
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok().filter(|path| path.is_file())
    }
}

impl braidc_mcore::Host for Host<'_> {
    fn is_installed(&mut self, package: &Package) -> bool {
        *self.installed.entry(package.clone()).or_insert_with(|| {
            let found = toolchain::find_package(package, self.options);
            self.digest.update(format!("{package:?} {found:?}\n").as_bytes());
            found.is_some()
        })
    }
}

impl Loader for Host<'_> {
    fn find(&self, file_name: &str) -> Option<PathBuf> {
        let dirs = [&self.home].into_iter().chain(&self.options.import_dirs);
        dirs.map(|dir| dir.join(file_name)).find(|path| path.exists())
    }
}
