//! Errors in a user's program, as data, and how they are drawn.

use codespan_reporting::diagnostic::{self as codespan, Label, LabelStyle, Severity};
use codespan_reporting::term::{self, termcolor::Buffer};

use crate::{Sources, Span};

const MOST_SHOWN: usize = 20;
/// A diagnostic on a longer line gives its position without quoting it.
const LONGEST_QUOTED_LINE: usize = 2000;

pub type Diagnostics = Vec<Diagnostic>;

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: String,
    /// The first is where the fault is. Any others show its causes.
    labels: Vec<(Span, String)>,
    notes: Vec<String>,
    severity: Severity,
}

impl Diagnostic {
    pub fn new(span: Span, message: impl Into<String>) -> Diagnostic {
        let labels = vec![(span, String::new())];
        Diagnostic { message: message.into(), labels, notes: vec![], severity: Severity::Error }
    }

    /// For what does not stop the build.
    pub fn warning(self) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..self }
    }

    /// Words beside the place of the fault.
    pub fn label(mut self, text: impl Into<String>) -> Diagnostic {
        self.labels[0].1 = text.into();
        self
    }

    pub fn cause(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        self.labels.push((span, text.into()));
        self
    }

    /// A way out, if there is one.
    pub fn help<T: std::fmt::Display>(mut self, text: impl IntoIterator<Item = T>) -> Diagnostic {
        self.notes.extend(text.into_iter().map(|text| format!("help: {text}")));
        self
    }

    pub fn span(&self) -> Span {
        self.labels[0].0
    }
}

pub fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(
        span,
        format!("the nesting here is deeper than {} levels", crate::DEEPEST_NESTING),
    )
    .help(["bind some of the parts to names first"])
}

impl Sources {
    /// The diagnostics in source order, one for each place.
    pub fn render(&self, mut diagnostics: Diagnostics, colour: bool) -> String {
        diagnostics.sort_by_key(|diagnostic| diagnostic.span().start);
        diagnostics.dedup_by_key(|diagnostic| diagnostic.span());
        let hidden = diagnostics.len().saturating_sub(MOST_SHOWN);
        let has_errors = diagnostics.iter().any(|it| it.severity == Severity::Error);
        let mut out = if colour { Buffer::ansi() } else { Buffer::no_color() };
        for diagnostic in diagnostics.into_iter().take(MOST_SHOWN) {
            let quotable = diagnostic.labels.iter().all(|(span, _)| self.is_quotable(*span));
            let config = term::Config {
                display_style: if quotable {
                    term::DisplayStyle::Rich
                } else {
                    term::DisplayStyle::Medium
                },
                chars: term::Chars::ascii(),
                tab_width: 8,
                ..term::Config::default()
            };
            term::emit_to_write_style(&mut out, &config, &self.files, &self.in_files(diagnostic))
                .expect("spans come from these sources");
        }
        let more = if hidden > 0 {
            format!(
                "{hidden} more {} are not shown\n",
                if has_errors { "errors" } else { "warnings" }
            )
        } else {
            String::new()
        };
        String::from_utf8_lossy(out.as_slice()).into_owned() + &more
    }

    fn is_quotable(&self, span: Span) -> bool {
        let (file, bytes) = self.locate(span);
        self.files.get(file).is_ok_and(|file| {
            let (before, after) = file.source().split_at(bytes.start);
            let line_start = before.rfind('\n').unwrap_or(0);
            before.len() + after.find('\n').unwrap_or(after.len()) - line_start
                <= LONGEST_QUOTED_LINE
        })
    }

    fn in_files(&self, diagnostic: Diagnostic) -> codespan::Diagnostic<usize> {
        let label = |(at, (span, text)): (usize, (Span, String))| {
            let (file, bytes) = self.locate(span);
            let style = if at == 0 { LabelStyle::Primary } else { LabelStyle::Secondary };
            Label::new(style, file, bytes).with_message(text)
        };
        codespan::Diagnostic::new(diagnostic.severity)
            .with_message(diagnostic.message)
            .with_labels_iter(diagnostic.labels.into_iter().enumerate().map(label))
            .with_notes(diagnostic.notes)
    }
}

/// The known name that `wrong` is most likely a slip for.
pub fn nearest_name<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (length, lower) = (wrong.chars().count(), wrong.to_lowercase());
    let allowed = (length + 1) / 3;
    let similar = known.into_iter().filter(|name| name.chars().count().abs_diff(length) <= allowed);
    let distances = similar.map(|name| (strsim::osa_distance(&lower, &name.to_lowercase()), name));
    distances.min().filter(|(distance, _)| *distance <= allowed).map(|(_, name)| name)
}
