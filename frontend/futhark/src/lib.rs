//! The Futhark front end: text in, core IR out.
//!
//! `modules` walks the declarations of each file. It takes every definition through `infer`, which
//! resolves names and finds types, then `sizes`, then `checks`. At the end, `export` writes out
//! what the entry points need as a `typed::Program`.

mod checks;
mod export;
mod files;
mod infer;
mod lexer;
mod modules;
mod operators;
mod outdated;
mod parser;
mod reveal;
mod scope;
mod sizes;
mod store;
mod syntax;
mod tree;
pub mod typed;
mod types;

use std::path::{Path, PathBuf};

use braidc_source::{Diagnostic, Diagnostics, SourceFile, Sources};

use files::Files;
use modules::Elaborator;

/// Checking stops at the first fault.
type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// What the front end asks of the machine.
pub trait Host {
    fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<SourceFile, String>;
    /// The file's one true path, if it exists.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;
}

/// `path` is where `root` was read from.
pub fn check(
    path: &Path,
    root: &SourceFile,
    sources: &mut Sources,
    host: &mut dyn Host,
) -> Result<typed::Program, Diagnostics> {
    let mut elaborator = Elaborator::new(Files::new(host, sources));
    elaborator.root(path, root).map_err(|error| vec![error])?;
    Ok(export::program(&elaborator.store, &elaborator.entries))
}
