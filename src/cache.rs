//! The cache of executables, named by a digest of all that went into them.
//!
//! A build happens in a folder of its own, and its result is renamed into place. So an entry is
//! always whole, and concurrent builds of one program merely repeat each other.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use etcetera::BaseStrategy;
use tempfile::TempDir;

use crate::compile::Source;
use crate::error::{Error, Result};
use crate::toolchain;

const LONGEST_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const PREFIX: &str = "braidc-";

pub struct Executable {
    pub path: PathBuf,
    /// Holds it, where there is no cache to write to.
    scratch: Option<TempDir>,
}

impl Executable {
    pub fn is_temporary(&self) -> bool {
        self.scratch.is_some()
    }
}

pub fn folder() -> Option<PathBuf> {
    let chosen =
        std::env::var_os("BRAIDC_CACHE").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let root = chosen
        .or_else(|| Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("braidc")))?;
    std::path::absolute(root.join("executables")).ok()
}

pub fn executable(source: &Source) -> Result<Executable> {
    let (folder, name) = (folder(), format!("{PREFIX}{}", key(source)));
    if let Some(path) = folder.as_ref().map(|folder| folder.join(&name))
        && let Ok(entry) = File::open(&path)
    {
        // An entry that cannot be marked as used is still good.
        _ = entry.set_modified(SystemTime::now());
        if source.options.verbose {
            eprintln!("cached: {}", path.display());
        }
        return Ok(Executable { path, scratch: None });
    }
    let inside = |folder: PathBuf| {
        Some((
            fs::create_dir_all(&folder)
                .and_then(|()| TempDir::with_prefix_in(PREFIX, &folder))
                .ok()?,
            folder,
        ))
    };
    let Some((scratch, folder)) = folder.and_then(inside) else {
        let scratch = TempDir::with_prefix(PREFIX)
            .map_err(Error::on_file("write to", &std::env::temp_dir()))?;
        return Ok(Executable {
            path: toolchain::build(source, scratch.path())?,
            scratch: Some(scratch),
        });
    };
    let (built, path) = (toolchain::build(source, scratch.path())?, folder.join(name));
    let publish = File::open(&built)
        .and_then(|file| file.sync_data())
        .and_then(|()| fs::rename(&built, &path));
    publish.map_err(Error::on_file("write", &path))?;
    // Another process may be tidying too.
    _ = remove_unused(&folder);
    Ok(Executable { path, scratch: None })
}

/// Also removes what interrupted builds left behind.
fn remove_unused(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let (metadata, is_ours) =
            (entry.metadata()?, entry.file_name().to_string_lossy().starts_with(PREFIX));
        if is_ours && metadata.modified()?.elapsed().is_ok_and(|age| age > LONGEST_UNUSED) {
            if metadata.is_dir() {
                fs::remove_dir_all(entry.path())?
            } else {
                fs::remove_file(entry.path())?
            }
        }
    }
    Ok(())
}

fn key(source: &Source) -> String {
    let options = source.options;
    let programs = [std::env::current_exe().ok(), toolchain::compiler_path(source)];
    let settings = (
        source.target,
        options.lang.map(|lang| lang as u8),
        options.utests.test,
        options.threads,
        (options.server, &options.entries, &options.extra_entries),
        options.mpi.then(|| version_of(&toolchain::mpi_wrapper().ok()?)),
        options.optimises(),
        source.style,
        &options.cc,
    );
    let identity = (
        source.digest,
        settings,
        programs.map(|path| version_of(&path?)),
        toolchain::environment(),
        processor(),
    );
    blake3::hash(format!("{identity:?}").as_bytes()).to_hex()[..32].to_owned()
}

/// What changes when a program is upgraded, and can be had without running it.
pub fn version_of(program: &Path) -> Option<(PathBuf, u64, SystemTime)> {
    let metadata = fs::metadata(program).ok()?;
    Some((fs::canonicalize(program).ok()?, metadata.len(), metadata.modified().ok()?))
}

/// Executables are built for this processor, and a home folder may be shared by several.
fn processor() -> Option<String> {
    let mut lines =
        BufReader::new(File::open("/proc/cpuinfo").ok()?).lines().map_while(io::Result::ok);
    lines.find(|line| line.starts_with("flags") || line.starts_with("Features"))
}
