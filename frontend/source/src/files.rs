//! The source files of one program, laid end to end so that a span needs no file number.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use codespan_reporting::files::{Files, SimpleFiles};

/// A range of bytes in [`Sources`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { start: self.start, end: last.end }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

#[derive(Clone)]
pub struct SourceFile {
    pub text: Rc<str>,
    /// Where the text starts among all the sources.
    pub start: usize,
}

impl SourceFile {
    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span { start: self.start + bytes.start, end: self.start + bytes.end }
    }
}

/// How a front end reaches files by their paths. Only the driver touches the disk.
pub trait Disk {
    /// Adds the file to `sources`, or says why it cannot.
    fn read(&mut self, path: &Path, sources: &mut Sources) -> Result<SourceFile, String>;
    /// The file's one true path, if it exists.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;
}

/// How it reaches a file by its name, in the folders that are searched.
pub trait Loader: Disk + crate::guests::Guests {
    fn find(&self, file_name: &str) -> Option<PathBuf>;
}

#[derive(Default)]
pub struct Sources {
    pub(crate) files: SimpleFiles<String, Rc<str>>,
    starts: Vec<usize>,
    end: usize,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> SourceFile {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        let text: Rc<str> = text.replace("\r\n", "\n").replace('\r', "\n").into();
        let file = SourceFile { text: text.clone(), start: self.end };
        self.starts.push(self.end);
        // The gap lets a span point just past a file's last byte.
        self.end += text.len() + 1;
        self.files.add(name.to_owned(), text);
        file
    }

    /// The span's file, and its bytes there.
    pub(crate) fn locate(&self, span: Span) -> (usize, Range<usize>) {
        let file = self.starts.partition_point(|&start| start <= span.start) - 1;
        (file, span.start - self.starts[file]..span.end.max(span.start) - self.starts[file])
    }

    /// The name of the span's file.
    pub fn name_of(&self, span: Span) -> &str {
        self.files.get(self.locate(span).0).expect("spans come from these sources").name()
    }

    /// The file's name, the line's number from 1, and the text before the offset on that line.
    pub fn place(&self, offset: usize) -> (&str, usize, &str) {
        let (id, bytes) = self.locate(Span { start: offset, end: offset });
        let place = || {
            let (file, line) =
                (self.files.get(id).ok()?, self.files.line_index(id, bytes.start).ok()?);
            let before = &file.source()[self.files.line_range(id, line).ok()?.start..bytes.start];
            Some((file.name().as_str(), line + 1, before))
        };
        place().expect("offsets come from these sources")
    }

    /// Where the span starts, as `file:line:column`.
    pub fn position(&self, span: Span) -> Rc<str> {
        let (file, line, before) = self.place(span.start);
        format!("{file}:{line}:{}", before.chars().count() + 1).into()
    }

    /// A line of the span's file, by its number from 1; or the span itself if there is none.
    pub fn line_of(&self, span: Span, number: usize) -> Span {
        let (id, _) = self.locate(span);
        let line = number.checked_sub(1).and_then(|index| self.files.line_range(id, index).ok());
        line.map_or(span, |bytes| {
            let whole =
                Span { start: self.starts[id] + bytes.start, end: self.starts[id] + bytes.end };
            Span { end: whole.start + self.text(whole).trim_end().len(), ..whole }
        })
    }

    pub fn text(&self, span: Span) -> &str {
        let (id, bytes) = self.locate(span);
        &self.files.get(id).expect("spans come from these sources").source()[bytes]
    }
}
