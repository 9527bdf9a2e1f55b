//! Lays out a document. Prose is Markdown already, and all other text is quoted.

use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

use crate::directive::Kind;
use crate::document::Block;
use crate::{Directive, Document};

const ESCAPED_IN_LINKS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'/');

/// What came of a directive.
pub enum Outcome {
    Inline(String),
    /// Relative to the document.
    File(PathBuf),
    Failed(String),
}

impl Document {
    /// There is an outcome for each directive, in order.
    pub fn markdown(&self, language: &str, outcomes: &[Outcome]) -> String {
        let mut outcomes = outcomes.iter();
        let block = |block: &Block| match block {
            Block::Code(code) if code.is_empty() => String::new(),
            Block::Code(code) => fenced(language, code),
            Block::Prose(prose) => format!("{prose}\n"),
            Block::Directive(directive) => {
                let echo = directive.echo.as_ref().map_or(String::new(), |echo| fenced("", echo));
                let outcome = outcomes.next().expect("each directive has an outcome");
                format!("{echo}\n{}", result(directive, outcome))
            }
        };
        self.blocks.iter().map(block).join("\n")
    }
}

fn result(directive: &Directive, outcome: &Outcome) -> String {
    match outcome {
        Outcome::Inline(table) if directive.kind == Kind::Bench => table.clone(),
        Outcome::Inline(value) => fenced("", value),
        Outcome::File(path) => format!("![]({}){}\n", link(path), attributes(directive)),
        Outcome::Failed(reason) => format!("**FAILED**\n{}", fenced("", reason)),
    }
}

/// The fence is longer than any that the text holds.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat((longest + 1).max(3));
    format!("{fence}{language}\n{text}\n{fence}\n")
}

fn link(path: &Path) -> String {
    percent_encode(path.as_os_str().as_bytes(), ESCAPED_IN_LINKS).to_string()
}

/// As Pandoc reads them.
fn attributes(Directive { settings, .. }: &Directive) -> String {
    let all = [("loop", settings.loops), ("autoplay", settings.autoplays)];
    let mut given = all.into_iter().filter_map(|(key, it)| Some(format!("{key}=\"{}\"", it?)));
    match given.join(" ") {
        none if none.is_empty() => none,
        some => format!("{{{some}}}"),
    }
}
