//! Reading sources, and writing outputs so that a failure loses nothing.

use std::fs::{self, File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use braidc_source::LARGEST_SOURCE;
use tempfile::NamedTempFile;

use crate::error::{Error, Result};

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read_source(path: &Path) -> io::Result<String> {
    let input: Box<dyn Read> =
        if is_stdin(path) { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let mut bytes = Vec::new();
    if input.take(LARGEST_SOURCE as u64 + 1).read_to_end(&mut bytes)? > LARGEST_SOURCE {
        return Err(io::Error::other(format!(
            "it is larger than the limit of {} MiB",
            LARGEST_SOURCE >> 20
        )));
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()]
            .split(|&byte| byte == b'\n')
            .count();
        io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8"))
    })
}

pub fn print(text: &str) -> Result<()> {
    write_stdout(|out| out.write_all(text.as_bytes()))
}

/// A reader that has gone away is not an error.
pub fn write_stdout(write: impl FnOnce(&mut io::StdoutLock) -> io::Result<()>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(problem) if problem.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::System(format!("cannot write the output: {problem}")))
        }
        _ => Ok(()),
    }
}

/// A file that appears whole or not at all.
pub struct Output {
    path: PathBuf,
    /// A device or a pipe has none, and is written directly.
    staged: Option<NamedTempFile>,
}

impl Output {
    pub fn create(path: &Path, inputs: &[PathBuf], mode: u32) -> Result<Output> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            return Ok(Output { path: path.to_owned(), staged: None });
        } else if inputs.iter().any(|input| same_file::is_same_file(input, path).unwrap_or(false)) {
            return Err(Error::Usage(format!(
                "`{}` is an input, so it will not be overwritten: pass another with -o",
                path.display()
            )));
        } else if existing.is_some_and(|existing| existing.permissions().readonly()) {
            return Err(Error::on_file("write", path)("it is read-only"));
        }
        // Writing through a link keeps the link.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let mut builder = tempfile::Builder::new();
        let staged = builder
            .prefix(".braidc")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(target.parent().unwrap_or(Path::new(".")));
        // tempfile's own message would name the temporary file.
        let staged = staged.map_err(|problem| Error::on_file("write", path)(problem.kind()))?;
        Ok(Output { path: target, staged: Some(staged) })
    }

    pub fn finish(self, mut contents: impl Read) -> Result<()> {
        let write = || match self.staged {
            Some(mut staged) => {
                io::copy(&mut contents, staged.as_file_mut())?;
                staged.persist(&self.path)?;
                Ok(())
            }
            None => io::copy(&mut contents, &mut File::options().write(true).open(&self.path)?)
                .map(drop),
        };
        write().map_err(Error::on_file("write", &self.path))
    }
}
