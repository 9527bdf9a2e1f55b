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
mod lower;
mod modules;
mod operators;
mod outdated;
mod parser;
mod reveal;
mod scope;
mod sizes;
mod spelling;
mod store;
mod syntax;
mod tree;
pub mod typed;
mod types;

use std::path::Path;

use braidc_source::{Diagnostic, Diagnostics, Disk, SourceFile, Sources};

use files::Files;
pub use lower::{lower, offers};
use modules::Elaborator;

/// Checking stops at the first fault.
type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// `path` is where `root` was read from. Each of `extra_entries` that the file defines or imports
/// becomes an entry point, however it is declared. The others are ignored.
pub fn check(
    path: &Path,
    root: &SourceFile,
    sources: &mut Sources,
    host: &mut dyn Disk,
    extra_entries: &[String],
) -> Result<typed::Program, Diagnostics> {
    let mut elaborator = Elaborator::new(Files::new(host, sources), extra_entries);
    elaborator.root(path, root).map_err(|error| vec![error])?;
    elaborator.add_extra_entries().map_err(|error| vec![error])?;
    Ok(export::program(&mut elaborator.store, &elaborator.entries))
}
