//! `braidc literate`: performs the directives whose results are out of date, and writes the Markdown.

mod folder;
mod keys;
mod machine;
mod server;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use braidc_literate::{Directive, Document, Failure, Outcome, Session};
use braidc_source::Sources;
use clap::Args;
use itertools::Itertools;

use crate::cli::{Language, Options};
use crate::commands;
use crate::compile::{faulty, language_of};
use crate::error::{Error, Result};
use crate::files::{self, Output};
use folder::Folder;
use keys::{Key, Keys};
pub use machine::Machine;

/// A longer result, such as a long video, waits in a temporary file.
const LARGEST_IN_MEMORY: usize = 4 << 20;

#[derive(Args)]
pub struct Literate {
    #[command(flatten)]
    job: Job,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Job {
    file: PathBuf,
    /// Where to put the Markdown; its pictures go in OUT-img [default: FILE with the extension .md]
    #[arg(short, long, value_name = "OUT.md")]
    output: Option<PathBuf>,
    /// Write no Markdown if a directive fails
    #[arg(long)]
    stop_on_error: bool,
    /// Give this option to the compiled program
    #[arg(short, long, value_name = "OPTION", allow_hyphen_values = true)]
    pass_option: Vec<OsString>,
}

impl Literate {
    pub fn run(self) -> Result<ExitCode> {
        if self.options.library {
            return Err(Error::Usage("`literate` writes no library".into()));
        }
        self.job.run(self.options)
    }
}

fn names_in<'a>(directives: impl Iterator<Item = &'a Directive>) -> Vec<String> {
    directives.flat_map(|it| it.expr.names()).sorted().dedup().map(str::to_owned).collect()
}

impl Job {
    pub fn run(&self, options: Options) -> Result<ExitCode> {
        let (file, mut sources) = (&self.file, Sources::default());
        let output = self.output.clone().unwrap_or_else(|| file.with_extension("md"));
        if files::is_stdin(file) || files::is_stdin(&output) {
            return Err(Error::Usage(
                "`literate` needs files, since pictures go beside them".into(),
            ));
        }
        let (language, mark) = match options.lang.map_or_else(|| language_of(file), Ok)? {
            Language::Futhark => ("futhark", "--"),
            Language::Hakaru => ("hakaru", "#"),
            _ => {
                return Err(Error::Usage(
                    "`literate` is not supported yet for this language".into(),
                ));
            }
        };
        let text = files::read_source(file).map_err(Error::on_file("read", file))?;
        let document = Document::parse(&sources.add(&file.to_string_lossy(), &text), mark)
            .map_err(|errors| faulty(&sources, errors))?;

        let options =
            Options { server: true, extra_entries: names_in(document.directives()), ..options };
        let source = commands::prepare(file, &options)?;
        let keys = Keys::new(&source, file, &self.pass_option)?;
        let directives = document.directives().map(|it| (it, keys.of(it))).collect_vec();
        // A wrong output is better found before the work than after it.
        drop(Output::create(&output, &source.inputs, 0o666)?);
        let mut folder = Folder::beside(&output)?;

        // Only the functions that will be called are compiled.
        let stale = directives.iter().filter(|(_, key)| folder.find(key).is_none());
        let extra_entries = names_in(stale.map(|(directive, _)| *directive));
        let mut machine =
            Machine::new(file, Options { extra_entries, ..options.clone() }, &self.pass_option)?;
        machine.interfaces = source.interfaces()?.into_iter().collect();
        let (mut session, mut outcomes) = (Session::new(&machine), Vec::new());
        for (directive, key) in &directives {
            let place = sources.position(directive.span);
            if options.verbose {
                let verb = if folder.find(key).is_some() { "reusing" } else { "computing" };
                eprintln!("{verb} {place}");
            }
            let outcome = outcome(directive, key, &mut session, &mut folder);
            machine.take_build_error()?;
            outcomes.push(outcome.unwrap_or_else(|Failure(reason)| {
                eprintln!("{place}: error: {reason}");
                // The failure may have ended the server.
                session = Session::new(&machine);
                Outcome::Failed(reason)
            }));
            if self.stop_on_error && matches!(outcomes.last(), Some(Outcome::Failed(_))) {
                return Ok(ExitCode::FAILURE);
            }
        }

        commands::write_text(&source, &document.markdown(language, &outcomes), Some(&output))?;
        folder.remove_unused()?;
        let has_failed = outcomes.iter().any(|outcome| matches!(outcome, Outcome::Failed(_)));
        Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn outcome(
    directive: &Directive,
    key: &Key,
    session: &mut Session,
    folder: &mut Folder,
) -> braidc_literate::Result<Outcome> {
    let name = match folder.find(key) {
        Some(name) => name.to_owned(),
        None => {
            let mut result = tempfile::spooled_tempfile(LARGEST_IN_MEMORY);
            let kind = directive.perform(session, &mut result)?;
            folder.add(key, directive.file(), &kind, &mut result).map_err(Error::into_text)?
        }
    };
    let link = folder.link_to(&name);
    match directive.is_inline() {
        true => Ok(Outcome::Inline(folder.read(&name).map_err(Error::into_text)?)),
        false => Ok(Outcome::File(link)),
    }
}
