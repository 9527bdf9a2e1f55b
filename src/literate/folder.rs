//! The folder of a document's results.
//!
//! Its index has a line for each file that braidc wrote: the key of the directive, a digest of the
//! contents and the name. A file that is not listed, or that has changed since, is the user's.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::keys::Key;
use crate::error::{Error, Result};
use crate::files::Output;

const INDEX: &str = ".braidc-index";

pub struct Folder {
    path: PathBuf,
    /// By name.
    written: BTreeMap<String, Record>,
    /// The names that the document refers to.
    used: HashSet<String>,
}

struct Record {
    key: String,
    digest: String,
}

fn digest_of(contents: impl Read) -> io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(contents)?.finalize().to_hex()[..32].to_owned())
}

impl Folder {
    pub fn beside(document: &Path) -> Result<Folder> {
        let mut name = document.file_stem().unwrap_or_default().to_owned();
        name.push("-img");
        let path = document.with_file_name(name);
        let index = match fs::read(path.join(INDEX)) {
            Err(problem) if problem.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read.map_err(Error::on_file("read", &path))?,
        };
        let record = |line: &str| {
            let (key, digest, name) = line.splitn(3, ' ').map(str::to_owned).collect_tuple()?;
            (!name.contains('/')).then_some((name, Record { key, digest }))
        };
        let written = String::from_utf8_lossy(&index).lines().filter_map(record).collect();
        Ok(Folder { path, written, used: HashSet::new() })
    }

    /// The name of a result that is still good.
    pub fn find(&self, key: &Key) -> Option<&str> {
        let (name, _) = self.written.iter().find(|(_, record)| record.key == key.name)?;
        (key.is_complete && self.path.join(name).is_file()).then_some(name)
    }

    /// Gives the file's name, which is the chosen one, or else the key and the kind.
    pub fn add(
        &mut self,
        key: &Key,
        chosen: Option<&str>,
        kind: &str,
        contents: &mut (impl Read + Seek),
    ) -> Result<String> {
        let name = chosen.map_or_else(|| format!("{}-{kind}", key.name), str::to_owned);
        let path = self.path.join(&name);
        let digest = contents.rewind().and_then(|()| digest_of(&mut *contents));
        let digest = digest.and_then(|it| contents.rewind().map(|()| it));
        let digest = digest.map_err(Error::on_file("write", &path))?;

        let earlier = self.written.get(&name);
        let is_replaceable = match self.digest(&name) {
            Some(found) => {
                found == digest || earlier.map_or(chosen.is_none(), |record| record.digest == found)
            }
            None => path.symlink_metadata().is_err(),
        };
        if self.used.contains(&name) && earlier.is_some_and(|record| record.key != key.name) {
            return Err(Error::on_file("write", &path)("an earlier directive has the same `file`"));
        } else if !is_replaceable {
            let reason =
                "it is not as braidc left it, so it is kept; move it, or choose another `file`";
            return Err(Error::on_file("replace", &path)(reason));
        }
        fs::create_dir_all(&self.path).map_err(Error::on_file("create", &self.path))?;
        Output::create(&path, &[], 0o666)?.finish(contents)?;
        self.written.insert(name.clone(), Record { key: key.name.clone(), digest });
        self.save_index().map(|()| name)
    }

    /// None for a link, which is never ours.
    fn digest(&self, name: &str) -> Option<String> {
        let path = self.path.join(name);
        path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
        File::open(path).and_then(digest_of).ok()
    }

    /// Relative to the document. It keeps the file from being removed.
    pub fn link_to(&mut self, name: &str) -> PathBuf {
        self.used.insert(name.to_owned());
        Path::new(self.path.file_name().unwrap_or_default()).join(name)
    }

    pub fn read(&self, name: &str) -> Result<String> {
        let path = self.path.join(name);
        fs::read_to_string(&path).map_err(Error::on_file("read", &path))
    }

    pub fn remove_unused(mut self) -> Result<()> {
        let unused = self.written.extract_if(.., |name, _| !self.used.contains(name)).collect_vec();
        for (name, record) in &unused {
            if self.digest(name).is_some_and(|found| found == record.digest) {
                let path = self.path.join(name);
                fs::remove_file(&path).map_err(Error::on_file("remove", &path))?;
            }
        }
        if unused.is_empty() { Ok(()) } else { self.save_index() }
    }

    fn save_index(&self) -> Result<()> {
        let line = |(name, Record { key, digest }): (_, &_)| format!("{key} {digest} {name}\n");
        let index: String = self.written.iter().map(line).collect();
        Output::create(&self.path.join(INDEX), &[], 0o666)?.finish(index.as_bytes())
    }
}
