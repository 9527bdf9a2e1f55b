//! The files and processes that directives ask for.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use braidc_literate::{Backend, Failure, Feed, Host, Interfaces, Result, Server, Tool};
use tempfile::TempDir;

use super::server::Process;
use crate::cache::{self, Executable};
use crate::cli::{Options, Target};
use crate::compile::{Purpose, Source};
use crate::error::{self, Error};

pub struct Machine<'a> {
    file: &'a Path,
    options: Options,
    program_flags: &'a [OsString],
    pub interfaces: Interfaces,
    /// The program's folder.
    home: PathBuf,
    scratch: TempDir,
    built: RefCell<HashMap<Option<Backend>, Executable>>,
    build_error: RefCell<Option<Error>>,
}

impl<'a> Machine<'a> {
    pub fn new(
        file: &'a Path,
        options: Options,
        program_flags: &'a [OsString],
    ) -> error::Result<Self> {
        let temporary = std::env::temp_dir();
        let scratch =
            TempDir::with_prefix("braidc-").map_err(Error::on_file("write to", &temporary))?;
        let (home, built, build_error) =
            (file.with_file_name("."), Default::default(), None.into());
        let options = Options { server: true, ..options };
        Ok(Machine {
            file,
            options,
            program_flags,
            interfaces: Interfaces::new(),
            home,
            scratch,
            built,
            build_error,
        })
    }

    /// If the program itself cannot be built, the fault is not that of one directive.
    pub fn take_build_error(&self) -> error::Result<()> {
        self.build_error.take().map_or(Ok(()), Err)
    }

    fn build(&self, backend: Option<Backend>) -> error::Result<Executable> {
        let mut options = self.options.clone();
        if let Some(backend) = backend {
            options.target =
                Some(if backend == Backend::Ocaml { Target::Ocaml } else { Target::C });
            options.threads = backend == Backend::Multicore;
        }
        cache::executable(&Source::check(self.file, &options, Purpose::Build)?)
    }
}

impl Host for Machine<'_> {
    fn interfaces(&self) -> &Interfaces {
        &self.interfaces
    }

    fn open(&self, path: &str) -> Result<Box<dyn Read>> {
        match File::open(self.home.join(path)) {
            Ok(file) => Ok(Box::new(file)),
            Err(problem) => Err(Failure(format!("cannot read `{path}`: {problem}"))),
        }
    }

    fn scratch(&self, name: &str, contents: &[u8]) -> Result<String> {
        let path = self.scratch.path().join(name);
        // Some file systems flush a file that is written over, which a new one escapes.
        _ = fs::remove_file(&path);
        fs::write(&path, contents).map_err(|it| Error::on_file("write", &path)(it).into_text())?;
        Ok(path.to_str().ok_or("the temporary folder's name is not UTF-8")?.to_owned())
    }

    fn run(&self, tool: Tool, args: &[&str], feed: Feed) -> Result<()> {
        let (name, need) = match tool {
            Tool::Gnuplot => ("gnuplot", "install it (on Debian, gnuplot-nox), or use :plot2d"),
            Tool::Ffmpeg => (
                "ffmpeg",
                "install it (on Debian, ffmpeg), or keep to GIF video, WAV sound and PNG pictures",
            ),
        };
        if self.options.verbose {
            eprintln!("{name} {}", args.join(" "));
        }
        // Unlike a pipe, a file cannot fill up while the input is being written.
        let mut log = tempfile::tempfile()?;
        let mut command = Command::new(name);
        command.args(args).current_dir(&self.home).stdin(Stdio::piped());
        let mut child = match command.stdout(log.try_clone()?).stderr(log.try_clone()?).spawn() {
            Err(problem) if problem.kind() == io::ErrorKind::NotFound => {
                return Err(Failure(format!("this needs {name}: {need}")));
            }
            spawned => spawned.map_err(|problem| format!("cannot run {name}: {problem}"))?,
        };
        let fed = feed(&mut child.stdin.take().expect("it is piped"));
        let status = child.wait()?;
        if status.success() {
            return fed;
        }
        let mut complaint = Vec::new();
        log.rewind().and_then(|()| log.read_to_end(&mut complaint))?;
        Err(Failure(format!(
            "{name} failed ({status}):\n{}",
            String::from_utf8_lossy(&complaint).trim_matches('\n')
        )))
    }

    fn serve(&self, backend: Option<Backend>) -> Result<Box<dyn Server>> {
        let mut built = self.built.borrow_mut();
        let executable = match built.entry(backend) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(self.build(backend).map_err(|error| {
                let text = error.clone().into_text();
                self.build_error.replace(backend.is_none().then_some(error));
                text
            })?),
        };
        let mut command = Command::new(&executable.path);
        command.args(self.program_flags).current_dir(self.scratch.path());
        Ok(Box::new(Process::start(command)?))
    }
}
