//! A directive: an expression, and how to show its value.

use std::io::Write;

use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use crate::script::{Expr, Parsed, Parser};
use crate::settings::Settings;
use crate::{Result, Session, audio, bench, gnuplot, histogram, picture, plot, video};

pub struct Directive {
    pub span: Span,
    pub expr: Expr,
    /// The text that its result depends on.
    pub request: String,
    /// What the document shows of it.
    pub(crate) echo: Option<String>,
    pub(crate) kind: Kind,
    pub(crate) settings: Settings,
}

#[derive(Clone, PartialEq)]
pub(crate) enum Kind {
    Value,
    Image,
    Plot,
    Histogram,
    Gnuplot { script: String },
    Video,
    Audio,
    Bench,
}

/// Each with its name and its settings.
const KINDS: [(&str, Kind, &[&str]); 7] = [
    ("img", Kind::Image, &["file"]),
    ("plot2d", Kind::Plot, &["file", "size", "title", "xlabel", "ylabel"]),
    (
        "hist",
        Kind::Histogram,
        &["file", "size", "title", "xlabel", "ylabel", "samples", "seed", "bins", "range", "field"],
    ),
    ("gnuplot", Kind::Gnuplot { script: String::new() }, &[]),
    ("video", Kind::Video, &["file", "fps", "format", "loop", "repeat", "autoplay"]),
    ("audio", Kind::Audio, &["file", "sampling_frequency", "codec"]),
    ("bench", Kind::Bench, &["runs", "backends"]),
];

impl Directive {
    /// `text` is its lines, with spaces in place of the `margin` bytes of each comment mark.
    pub(crate) fn parse(text: &str, margin: usize, start: usize) -> Parsed<Directive> {
        let mut parser = Parser::new(text, start);
        parser.accept(">");
        let (mut is_brief, mut is_covert, mut request) = (false, false, parser.rest());
        let (mut kind, mut keys) = (Kind::Value, &[][..]);
        while kind == Kind::Value && parser.accept(":") {
            match parser.word()? {
                "brief" => (is_brief, request) = (true, parser.rest()),
                "covert" => (is_covert, request) = (true, parser.rest()),
                name => {
                    let known = KINDS.into_iter().find(|(known, ..)| *known == name);
                    (_, kind, keys) = known.ok_or_else(|| unknown(name, parser.span(name)))?;
                }
            }
        }
        let expr = parser.expr()?;
        let head = &text[text.len() - request.len()..parser.at];
        if !parser.accept(";") && !parser.rest().is_empty() {
            return Err(parser
                .expected("`;` or the end of the directive")
                .help(["an empty line must come between a directive and prose"]));
        }
        let (tail, mut settings) = (&text[parser.at..], Settings::default());
        match &mut kind {
            Kind::Gnuplot { script } => *script = unindented(tail, margin),
            _ if parser.rest().is_empty() => {}
            _ => settings = Settings::parse(tail, keys, &parser)?,
        }
        let shown = if is_brief { format!("> {head}") } else { text.trim_start().to_owned() };
        Ok(Directive {
            span: parser.span(head),
            expr,
            request: request.trim_end().to_owned(),
            echo: (!is_covert).then(|| unindented(&shown, margin)),
            kind,
            settings,
        })
    }

    /// Whether its result is text that goes in the document, and not a file to link to.
    pub fn is_inline(&self) -> bool {
        matches!(self.kind, Kind::Value | Kind::Bench)
    }

    /// The name that the author chose for its result.
    pub fn file(&self) -> Option<&str> {
        self.settings.file.as_deref()
    }

    /// Writes its result, and gives a name for that kind of file, such as `img.png`.
    pub fn perform(&self, session: &mut Session, out: &mut dyn Write) -> Result<String> {
        let (expr, settings) = (&self.expr, &self.settings);
        let extension = self.file().and_then(|name| name.rsplit_once('.'));
        let extension = extension.map(|(_, extension)| extension.to_ascii_lowercase());
        let format = settings.format.as_deref().or(extension.as_deref());
        Ok(match &self.kind {
            Kind::Value => {
                let datum = session.evaluate(expr)?;
                let (datum, has_suffixes) =
                    (session.fetch(datum)?, session.host().interfaces().is_empty());
                write!(out, "{}", if has_suffixes { datum } else { datum.spelt_out() })?;
                "eval.txt".into()
            }
            Kind::Image => {
                picture::write(session, expr, format, out)?;
                "img.png".into()
            }
            Kind::Plot | Kind::Histogram => {
                if format.is_some_and(|format| format != "svg") {
                    return crate::fail("a plot is SVG, so its file's name must end in `.svg`");
                }
                let draw = if self.kind == Kind::Plot { plot::draw } else { histogram::draw };
                out.write_all(draw(session, expr, settings)?.as_bytes())?;
                "plot.svg".into()
            }
            Kind::Gnuplot { script } => {
                format!("plot.{}", gnuplot::write(session, expr, script, out)?)
            }
            Kind::Video => {
                let format = format.unwrap_or("webm");
                video::write(session, expr, settings, format, out)?;
                format!("video.{format}")
            }
            Kind::Audio => {
                let format = format.unwrap_or("wav");
                audio::write(session, expr, settings, format, out)?;
                format!("output.{format}")
            }
            Kind::Bench => {
                out.write_all(bench::table(session, expr, settings)?.as_bytes())?;
                "bench.txt".into()
            }
        })
    }
}

fn unknown(name: &str, span: Span) -> Diagnostic {
    let known = KINDS.into_iter().map(|(name, ..)| name).chain(["brief", "covert"]);
    Diagnostic::new(span, format!("there is no directive `:{name}`"))
        .help([format!("there are :{}", known.format(", :"))])
}

/// Without the margin of each line but the first, nor one space after it.
fn unindented(text: &str, margin: usize) -> String {
    let mut lines = text.trim_end().lines();
    let first = lines.next();
    let others = lines.map(|line| line[margin..].strip_prefix(' ').unwrap_or(&line[margin..]));
    first.into_iter().chain(others).join("\n")
}
