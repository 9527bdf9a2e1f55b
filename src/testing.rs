//! `braidc test`: builds and runs the utests of many files at once.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use rayon::prelude::*;
use walkdir::WalkDir;

use crate::cli::Options;
use crate::compile::{Purpose, Source};
use crate::error::{Error, Result};
use crate::{cache, externals, files};

/// A test program writes how many of its utests passed and failed to the file of this name.
const COUNTS_VARIABLE: &str = "BRAIDC_UTEST_COUNTS";

#[derive(Default, Clone, Copy)]
struct Counts {
    passed: usize,
    failed: usize,
    pruned: usize,
}

impl std::fmt::Display for Counts {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} passed", self.passed)?;
        let others = [(self.failed, "failed"), (self.pruned, "pruned")];
        others
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| write!(out, ", {count} {what}"))
    }
}

pub fn run(paths: &[PathBuf], mut options: Options) -> Result<ExitCode> {
    options.utests.test = true;
    let files = paths.iter().map(|path| files_under(path)).collect::<Result<Vec<_>>>()?.concat();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_SIZE).build();
    let pool = pool.map_err(|problem| Error::System(format!("cannot start threads: {problem}")))?;
    let outcomes = pool.install(|| {
        files
            .par_iter()
            .with_max_len(1)
            .map(|file| report(file, &options))
            .collect::<Result<Vec<_>>>()
    })?;
    let sum = |part: fn(&Counts) -> usize| outcomes.iter().map(|(_, counts)| part(counts)).sum();
    let total = Counts {
        passed: sum(|it| it.passed),
        failed: sum(|it| it.failed),
        pruned: sum(|it| it.pruned),
    };
    let good = outcomes.iter().filter(|(is_good, _)| *is_good).count();
    files::print(&format!("\nfiles: {good} of {} ok; utests: {total}\n", files.len()))?;
    Ok(if good == files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// In a folder, the MCore files that are not binding maps.
fn files_under(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .map(|entry| entry.map(walkdir::DirEntry::into_path));
    let mut found = entries
        .collect::<std::result::Result<Vec<_>, _>>()
        .map_err(Error::on_file("read", path))?;
    let is_map =
        |file: &Path| file.file_stem().is_some_and(|stem| stem.to_string_lossy().contains(".ext-"));
    found.retain(|file| {
        file.extension().is_some_and(|extension| extension == "mc")
            && file.is_file()
            && !is_map(file)
    });
    if found.is_empty() {
        Err(Error::Usage(format!("there is no .mc file in `{}`", path.display())))
    } else {
        Ok(found)
    }
}

/// Prints a file's result, and gives whether it is good.
fn report(file: &Path, options: &Options) -> Result<(bool, Counts)> {
    let mut counts = Counts::default();
    let (is_good, details) = match test(file, options, &mut counts) {
        Ok(None) => (true, String::new()),
        Ok(Some(output)) => (false, output),
        Err(error @ Error::Usage(_)) => return Err(error),
        Err(error) => {
            error.report();
            (false, String::new())
        }
    };
    files::print(&format!(
        "{} {}: {counts}\n{details}",
        if is_good { "ok    " } else { "FAILED" },
        file.display()
    ))?;
    Ok((is_good, counts))
}

/// Gives the program's output if it fails.
fn test(file: &Path, options: &Options, counts: &mut Counts) -> Result<Option<String>> {
    let source = Source::check(file, options, Purpose::Build)?;
    let checked = source.mcore().ok_or_else(|| {
        Error::Usage(format!("`{}` has no tests: only MCore has", file.display()))
    })?;
    counts.pruned = checked.pruned.len();
    eprint!("{}", externals::pruning_report(&source));
    let executable = cache::executable(&source)?;
    let record = tempfile::NamedTempFile::new()
        .map_err(Error::on_file("write to", &std::env::temp_dir()))?;
    let mut command = Command::new(&executable.path);
    let ran = command
        .env(COUNTS_VARIABLE, record.path())
        .stdin(Stdio::null())
        .output()
        .map_err(Error::on_file("run", file))?;
    let recorded =
        std::fs::read_to_string(record.path()).map_err(Error::on_file("read", record.path()))?;
    let mut numbers = recorded.split(' ').map(|number| number.parse().unwrap_or(0));
    (counts.passed, counts.failed) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
    let output = String::from_utf8_lossy(&[ran.stdout, ran.stderr].join(&b'\n')).into_owned();
    let lines = output
        .lines()
        .filter(|line| line.contains(|c| c != '.'))
        .map(|line| format!("    {line}\n"));
    let ending = ran.status.code().is_none().then(|| format!("    {}\n", ran.status));
    Ok((!ran.status.success()).then(|| lines.chain(ending).collect()))
}
