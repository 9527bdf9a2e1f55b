//! Builds and runs the utests of one MCore file.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::cli::Options;
use crate::compile::{Purpose, Source};
use crate::error::{Error, Result};
use crate::testing::Findings;
use crate::{cache, externals};

/// A test program writes how many of its utests passed and failed to the file of this name.
const COUNTS_VARIABLE: &str = "BRAIDC_UTEST_COUNTS";

pub fn test(file: &Path, options: &Options, findings: &mut Findings) -> Result<()> {
    let mut options = options.clone();
    options.utests.test = true;
    let source = Source::check(file, &options, Purpose::Build)?;
    let checked = source.mcore().ok_or_else(|| {
        Error::Usage(format!("`{}` has no tests: only MCore and Futhark have", file.display()))
    })?;
    let counts = &mut findings.counts;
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
    if !ran.status.success() {
        findings.is_faulty = true;
        let output = String::from_utf8_lossy(&[ran.stdout, ran.stderr].join(&b'\n')).into_owned();
        output.lines().filter(|line| line.contains(|c| c != '.')).for_each(|it| findings.note(it));
        if ran.status.code().is_none() {
            findings.note(&ran.status.to_string());
        }
    }
    Ok(())
}
