//! Names each directive's result by a digest of all that it depends on.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use braidc_ir::IntWidth;
use braidc_ir::interface::Kind;
use braidc_literate::Directive;

use crate::compile::Source;
use crate::error::Result;

pub struct Key {
    pub name: String,
    /// False if the directive loads a file that cannot be known or read beforehand.
    pub is_complete: bool,
}

pub struct Keys {
    /// Of the compiler and its options.
    common: Digest,
    entries: HashMap<String, blake3::Hash>,
    home: PathBuf,
}

#[derive(Default, Clone)]
struct Digest(blake3::Hasher);

impl Hasher for Digest {
    fn write(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    fn finish(&self) -> u64 {
        u64::from_le_bytes(self.0.finalize().as_bytes().as_chunks().0[0])
    }
}

impl Keys {
    pub fn new(source: &Source, file: &Path, program_flags: &[OsString]) -> Result<Keys> {
        let (options, mut common) = (source.options, Digest::default());
        let build = (source.target as u8, options.threads, options.optimises());
        (env!("CARGO_PKG_VERSION"), build, program_flags).hash(&mut common);

        let (lowered, mut entries) = (source.lower(IntWidth::FULL)?, HashMap::new());
        if let Kind::Entries(described) = &lowered.interface.kind {
            for (entry, &function) in described.iter().zip(&lowered.builder.entries) {
                let mut digest = Digest::default();
                (&entry.params, &entry.result).hash(&mut digest);
                lowered.builder.hash_function(function, &mut digest);
                entries.insert(entry.name.clone(), digest.0.finalize());
            }
        }
        Ok(Keys { common, entries, home: file.with_file_name("") })
    }

    pub fn of(&self, directive: &Directive) -> Key {
        let mut digest = self.common.clone();
        directive.request.hash(&mut digest);
        directive
            .expr
            .names()
            .into_iter()
            .for_each(|name| self.entries.get(name).hash(&mut digest));
        let files = directive.expr.files();
        let contents = files.and_then(|names| {
            names.into_iter().map(|name| self.contents(name)).collect::<Option<Vec<_>>>()
        });
        contents.hash(&mut digest);
        Key { name: format!("{:016x}", digest.finish()), is_complete: contents.is_some() }
    }

    /// A pipe or a device can be read only once.
    fn contents(&self, name: &str) -> Option<blake3::Hash> {
        let path = Some(self.home.join(name)).filter(|path| path.is_file())?;
        Some(blake3::Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize())
    }
}
