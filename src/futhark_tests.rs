//! Runs the test blocks of one Futhark file.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Output};

use braidc_literate::{Expr, Failure, Session};
use braidc_source::Sources;
use braidc_values::{Case, Data, Expected, Input, Pattern, Script, TestPlan, Value};

use crate::cache::{self, Executable};
use crate::cli::{Options, Target};
use crate::compile::{Purpose, Source, faulty};
use crate::error::{Error, Result};
use crate::files;
use crate::literate::Machine;
use crate::testing::Findings;

/// Every run draws the same random inputs, so a failure can be seen again.
const SEED: u64 = 1;

/// Which tests to run, and how far.
#[derive(clap::Args, Default)]
pub struct Selection {
    /// Only check the programs
    #[arg(short = 't')]
    only_checks: bool,
    /// Build the programs, but do not run them
    #[arg(short = 'C')]
    only_builds: bool,
    /// Skip the programs and cases that have this tag
    #[arg(long, value_name = "TAG")]
    exclude: Vec<String>,
    /// Run only the cases of this entry point
    #[arg(long, value_name = "NAME")]
    entry_point: Vec<String>,
    /// Give this option to each program
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    pass_option: Vec<OsString>,
}

enum Verdict {
    Passed,
    Failed(String),
    /// By a tag or a flag.
    LeftOut,
    Unsupported(&'static str),
}

pub fn test(
    file: &Path,
    options: &Options,
    selection: &Selection,
    findings: &mut Findings,
) -> Result<()> {
    let text = files::read_source(file).map_err(Error::on_file("read", file))?;
    // With the line ends that the compiler sees.
    let text = Sources::default().add("", &text).text;
    let plan = TestPlan::parse(&text).map_err(|error| syntax_error(file, error))?;
    let mut record = |subject: &str, verdict: Verdict| verdict.record(subject, findings);
    if selection.excludes(&plan.tags, options) {
        record("the program", Verdict::LeftOut);
        return Ok(());
    }
    let checked = Source::check(file, options, Purpose::Build);
    if let Some(pattern) = &plan.refusal {
        record("the program", judge_refusal(checked.err(), pattern)?);
        return Ok(());
    }
    let source = checked?;
    if selection.only_checks {
        return Ok(());
    }
    let executable = cache::executable(&source)?;
    if selection.only_builds {
        return Ok(());
    }
    let mut runner = Runner { file, options, selection, executable, reference: None };
    for case in &plan.cases {
        for entry in &case.entries {
            let name = case.name.as_ref().map_or(String::new(), |name| format!(" \"{name}\""));
            record(&format!("line {}, {entry}{name}", case.line), runner.judge(case, entry)?);
        }
    }
    for pattern in &plan.warnings {
        record(&format!("`{pattern}`"), Verdict::Unsupported("`warning:`"));
    }
    for property in &plan.properties {
        record(property, Verdict::Unsupported("`property:`"));
    }
    Ok(())
}

impl Selection {
    fn excludes(&self, tags: &[String], options: &Options) -> bool {
        let other_backend = if options.threads { "no_multicore" } else { "no_c" };
        let always = ["disable", "notest", other_backend];
        tags.iter().any(|tag| always.contains(&tag.as_str()) || self.exclude.contains(tag))
    }

    fn includes_entry(&self, entry: &str) -> bool {
        self.entry_point.is_empty() || self.entry_point.iter().any(|chosen| chosen == entry)
    }
}

impl Verdict {
    fn record(self, subject: &str, findings: &mut Findings) {
        match self {
            Verdict::Passed => findings.counts.passed += 1,
            Verdict::LeftOut => findings.counts.skipped += 1,
            Verdict::Failed(reason) => {
                findings.counts.failed += 1;
                findings.is_faulty = true;
                findings.note(&format!("{subject}: {reason}"));
            }
            Verdict::Unsupported(feature) => {
                findings.counts.skipped += 1;
                findings.note(&format!("{subject}: skipped, since {feature} is not supported yet"));
            }
        }
    }
}

fn judge_refusal(error: Option<Error>, pattern: &Pattern) -> Result<Verdict> {
    match error {
        None => Ok(Verdict::Failed("expected an error, found none".into())),
        Some(Error::Program(message)) => {
            Ok(judge_message(&anstream::adapter::strip_str(&message).to_string(), pattern))
        }
        Some(error) => Err(error),
    }
}

fn judge_values(found: &[Value], expected: &[Value]) -> Verdict {
    braidc_values::first_difference(found, expected).map_or(Verdict::Passed, Verdict::Failed)
}

/// Patterns may count on the word that Futhark's own messages start with.
fn judge_failure(message: &str, pattern: &Pattern) -> Verdict {
    judge_message(&format!("Error: {message}"), pattern)
}

fn judge_message(message: &str, pattern: &Pattern) -> Verdict {
    if pattern.matches(message) {
        Verdict::Passed
    } else {
        Verdict::Failed(format!("expected an error like `{pattern}`, found:\n{message}"))
    }
}

struct Runner<'a> {
    file: &'a Path,
    options: &'a Options,
    selection: &'a Selection,
    executable: Executable,
    /// The build that gives `auto output`, once one is needed.
    reference: Option<Executable>,
}

impl Runner<'_> {
    fn judge(&mut self, case: &Case, entry: &str) -> Result<Verdict> {
        if self.selection.excludes(&case.tags, self.options)
            || !self.selection.includes_entry(entry)
        {
            return Ok(Verdict::LeftOut);
        }
        let arguments = match &case.input {
            Input::Given(data) => self.load(data)?,
            Input::Random(generators) => {
                braidc_values::generate(generators, SEED).map_err(Error::System)?
            }
            Input::Script(script) => return self.judge_script(case, entry, script),
        };
        let ran = run(&self.executable, entry, &arguments, &self.selection.pass_option)?;
        let (found, expected) = match (results(&ran), &case.expected) {
            // Any other status is a crash or a wrong flag, and not the program's own error.
            (Err(_), Expected::Failure(pattern)) if ran.status.code() == Some(1) => {
                return Ok(judge_failure(&String::from_utf8_lossy(&ran.stderr), pattern));
            }
            (Err(reason), _) => return Ok(Verdict::Failed(reason)),
            (Ok(_), Expected::Failure(pattern)) => return judge_refusal(None, pattern),
            (Ok(_), Expected::Success) => return Ok(Verdict::Passed),
            (Ok(found), Expected::Output(data)) => (found, self.load(data)?),
            (Ok(found), Expected::AutoOutput) => {
                match results(&run(self.reference()?, entry, &arguments, &[])?) {
                    Ok(expected) => (found, expected),
                    Err(reason) => return Ok(Verdict::Failed(format!("with -O0, {reason}"))),
                }
            }
        };
        Ok(judge_values(&found, &expected))
    }

    fn judge_script(&self, case: &Case, entry: &str, script: &Script) -> Result<Verdict> {
        let (name, text) = match script {
            Script::Inline(text) => (format!("the script on line {}", case.line), text.clone()),
            Script::File(name) => {
                let path = self.file.with_file_name("").join(name);
                let text = files::read_source(&path).map_err(Error::on_file("read", &path))?;
                (path.display().to_string(), text)
            }
        };
        let mut sources = Sources::default();
        let input = Expr::parse(&sources.add(&name, &text));
        let input = input.map_err(|error| faulty(&sources, vec![error]))?;
        let call = |options: &Options| {
            let machine = Machine::new(self.file, options.clone(), &self.selection.pass_option)?;
            Ok(Session::new(&machine).test(entry, &input))
        };
        let (found, expected) = match (call(self.options)?, &case.expected) {
            (Ok(Err(Failure(message))), Expected::Failure(pattern)) => {
                return Ok(judge_failure(&message, pattern));
            }
            (Err(Failure(reason)) | Ok(Err(Failure(reason))), _) => {
                return Ok(Verdict::Failed(reason));
            }
            (_, Expected::Failure(pattern)) => return judge_refusal(None, pattern),
            (_, Expected::Success) => return Ok(Verdict::Passed),
            (Ok(Ok(found)), Expected::Output(data)) => (found, self.load(data)?),
            (Ok(Ok(found)), Expected::AutoOutput) => match call(&self.plain_options())?.flatten() {
                Ok(expected) => (found, expected),
                Err(Failure(reason)) => return Ok(Verdict::Failed(format!("with -O0, {reason}"))),
            },
        };
        Ok(judge_values(&found, &expected))
    }

    fn plain_options(&self) -> Options {
        Options { target: Some(Target::C), level: Some(0), threads: false, ..self.options.clone() }
    }

    fn load(&self, data: &Data) -> Result<Vec<Value>> {
        let path = match data {
            Data::Inline(values) => return Ok(values.clone()),
            Data::File(name) => self.file.parent().unwrap_or(Path::new("")).join(name),
        };
        let bytes = read_unzipped(&path).map_err(Error::on_file("read", &path))?;
        braidc_values::parse_values(&bytes).map_err(|error| syntax_error(&path, error))
    }

    fn reference(&mut self) -> Result<&Executable> {
        let plain = self.plain_options();
        let executable = match self.reference.take() {
            Some(executable) => executable,
            None => cache::executable(&Source::check(self.file, &plain, Purpose::Build)?)?,
        };
        Ok(self.reference.insert(executable))
    }
}

fn run(
    program: &Executable,
    entry: &str,
    arguments: &[Value],
    flags: &[OsString],
) -> Result<Output> {
    // Unlike a pipe, a file needs no second thread to fill it.
    let stdin = tempfile::tempfile().and_then(|mut file| {
        arguments.iter().try_for_each(|value| value.write_binary(&mut file))?;
        file.rewind().map(|()| file)
    });
    let stdin = stdin.map_err(Error::on_file("write to", &std::env::temp_dir()))?;
    let mut command = Command::new(&program.path);
    command.arg0("program").args(["-e", entry, "-b"]).args(flags).stdin(stdin);
    command.output().map_err(Error::on_file("run", &program.path))
}

/// Or why there are none.
fn results(ran: &Output) -> std::result::Result<Vec<Value>, String> {
    if !ran.status.success() {
        let message = String::from_utf8_lossy(&ran.stderr);
        return Err(format!("the program failed ({})\n{message}", ran.status));
    }
    braidc_values::parse_values(&ran.stdout).map_err(|error| format!("<stdout>:{error}"))
}

fn read_unzipped(path: &Path) -> io::Result<Vec<u8>> {
    if path.extension().is_none_or(|extension| extension != "gz") {
        return std::fs::read(path);
    }
    let mut bytes = Vec::new();
    flate2::read::MultiGzDecoder::new(File::open(path)?).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn syntax_error(file: &Path, error: braidc_values::SyntaxError) -> Error {
    Error::System(format!("{}:{error}", file.display()))
}
