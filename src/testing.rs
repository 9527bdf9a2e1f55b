//! `braidc test`: finds the files that have tests, runs them all at once and reports.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use itertools::Itertools;
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::cli::Options;
use crate::error::{Error, Result};
use crate::futhark_tests::{self, Selection};
use crate::{files, utests};

/// What testing one file has shown.
#[derive(Default)]
pub struct Findings {
    pub counts: Counts,
    pub is_faulty: bool,
    notes: String,
}

impl Findings {
    /// Adds lines to those shown under the file's name.
    pub fn note(&mut self, text: &str) {
        self.notes.extend(text.lines().flat_map(|line| ["    ", line, "\n"]));
    }
}

#[derive(Default, Clone, Copy)]
pub struct Counts {
    pub passed: usize,
    pub failed: usize,
    pub pruned: usize,
    pub skipped: usize,
}

impl std::ops::Add for Counts {
    type Output = Counts;

    fn add(self, other: Counts) -> Counts {
        Counts {
            passed: self.passed + other.passed,
            failed: self.failed + other.failed,
            pruned: self.pruned + other.pruned,
            skipped: self.skipped + other.skipped,
        }
    }
}

impl std::fmt::Display for Counts {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} passed", self.passed)?;
        let others = [(self.failed, "failed"), (self.pruned, "pruned"), (self.skipped, "skipped")];
        others
            .into_iter()
            .filter(|(count, _)| *count > 0)
            .try_for_each(|(count, what)| write!(out, ", {count} {what}"))
    }
}

pub fn run(paths: &[PathBuf], options: &Options, selection: &Selection) -> Result<ExitCode> {
    let files = paths.iter().map(|path| files_under(path)).collect::<Result<Vec<_>>>()?.concat();
    let pool = rayon::ThreadPoolBuilder::new().stack_size(crate::STACK_SIZE).build();
    let pool = pool.map_err(|problem| Error::System(format!("cannot start threads: {problem}")))?;
    let findings = pool.install(|| {
        files
            .par_iter()
            .with_max_len(1)
            .map(|file| test_and_report(file, options, selection))
            .collect::<Result<Vec<_>>>()
    })?;
    let good = findings.iter().filter(|findings| !findings.is_faulty).count();
    let total = |(name, of_futhark)| {
        let chosen = files.iter().zip(&findings).filter(|(file, _)| is_futhark(file) == of_futhark);
        let counts = chosen.map(|(_, findings)| findings.counts).reduce(|a, b| a + b)?;
        Some(format!("{name}: {counts}"))
    };
    let totals = [("utests", false), ("cases", true)].into_iter().filter_map(total).join("; ");
    files::print(&format!("\nfiles: {good} of {} ok; {totals}\n", files.len()))?;
    Ok(if good == files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn is_futhark(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("fut"))
}

/// Binding maps are written in MCore too, but are not programs.
fn is_mcore_program(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "mc")
        && !file.file_stem().is_some_and(|stem| stem.to_string_lossy().contains(".ext-"))
}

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
    found.retain(|file| (is_mcore_program(file) || is_futhark(file)) && file.is_file());
    if found.is_empty() {
        Err(Error::Usage(format!("there is no .mc or .fut file in `{}`", path.display())))
    } else {
        Ok(found)
    }
}

fn test_and_report(file: &Path, options: &Options, selection: &Selection) -> Result<Findings> {
    let mut findings = Findings::default();
    let outcome = if is_futhark(file) {
        futhark_tests::test(file, options, selection, &mut findings)
    } else {
        utests::test(file, options, &mut findings)
    };
    match outcome {
        Ok(()) => {}
        Err(error @ Error::Usage(_)) => return Err(error),
        Err(error) => {
            error.report();
            findings.is_faulty = true;
        }
    }
    let verdict = if findings.is_faulty { "FAILED" } else { "ok    " };
    let Findings { counts, notes, .. } = &findings;
    files::print(&format!("{verdict} {}: {counts}\n{notes}", file.display()))?;
    Ok(findings)
}
