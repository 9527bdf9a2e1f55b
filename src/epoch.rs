//! Epoch's programs, which may be several files.

use std::path::{Path, PathBuf};

use braidc_externals::Package;
use braidc_source::{Diagnostics, Disk, SourceFile, Sources};

use crate::cli::{Language, Options, Target};
use crate::compile::{Checked, language_of};
use crate::error::{Error, Result};
use crate::host::Host;

impl braidc_epoch::Host for Host<'_> {
    fn has_package(&mut self, package: &Package) -> bool {
        braidc_mcore::Host::is_installed(self, package)
    }
}

pub fn is_epoch(file: &Path, options: &Options) -> bool {
    options.lang.or_else(|| language_of(file).ok()) == Some(Language::Epoch)
}

/// Only Epoch's programs have more files than the first.
pub fn check_files(first: &Path, options: &Options) -> Result<()> {
    let is_stray = |file: &&PathBuf| !(is_epoch(first, options) && is_epoch(file, options));
    match options.more_files.iter().find(is_stray) {
        Some(stray) => Err(Error::Usage(format!(
            "unexpected argument `{}`: only an Epoch program is several files, and a program's own arguments follow `--`",
            stray.display()
        ))),
        None => Ok(()),
    }
}

/// The outer error is about a file, and the inner ones about the program.
pub fn check(
    first: (&Path, SourceFile),
    sources: &mut Sources,
    host: &mut Host,
    options: &Options,
) -> Result<std::result::Result<Checked, Diagnostics>> {
    let mut files = vec![(first.0.to_owned(), first.1)];
    for path in &options.more_files {
        files.push((path.clone(), host.read(path, sources).map_err(Error::System)?));
    }
    let checked = braidc_epoch::check(&files, sources, host, options.target.unwrap_or(Target::C));
    Ok(checked.map(|checked| Checked::Epoch(Box::new(checked))))
}
