//! A position in bytes that may be text or binary, and the errors found there.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, SyntaxError>;

#[derive(Clone, PartialEq, Debug)]
pub struct SyntaxError {
    pub place: Place,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Place {
    Text { line: usize, column: usize },
    Binary { offset: usize },
}

/// To follow a file's name and a colon.
impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.place {
            Place::Text { line, column } => write!(out, "{line}:{column}: {}", self.message),
            Place::Binary { offset } => write!(out, " byte {offset}: {}", self.message),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
    first_line: usize,
    /// Binary data has no lines, so places after it are offsets.
    is_past_binary: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8], first_line: usize) -> Self {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        Cursor { bytes, at: 0, first_line, is_past_binary: false }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.bytes[self.at..]
    }

    pub fn take_while(&mut self, keeps: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !keeps(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }

    pub fn take_binary(&mut self, count: usize) -> Result<&'a [u8]> {
        self.is_past_binary = true;
        let left = self.rest().len();
        let taken = self.rest().get(..count).ok_or_else(|| {
            self.error(format!("the value is cut short: {count} bytes must follow, but {left} do"))
        })?;
        self.at += count;
        Ok(taken)
    }

    pub fn rest_of_line(&mut self) -> String {
        String::from_utf8_lossy(self.take_while(|byte| byte != b'\n')).trim().to_owned()
    }

    /// Skips blanks and comments, and gives the byte after them.
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            self.take_while(|byte| byte.is_ascii_whitespace());
            if !self.rest().starts_with(b"--") {
                return self.rest().first().copied();
            }
            self.take_while(|byte| byte != b'\n');
        }
    }

    pub fn accept(&mut self, text: &str) -> bool {
        self.peek();
        let is_there = self.rest().starts_with(text.as_bytes());
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    pub fn require(&mut self, text: &str) -> Result<()> {
        if self.accept(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// A name or a number. It is empty if something else is next.
    pub fn word(&mut self) -> &'a str {
        self.peek();
        let word = self.take_while(|byte| byte.is_ascii_alphanumeric() || b"._+-".contains(&byte));
        str::from_utf8(word).expect("words are ASCII")
    }

    /// Takes the next word only if it has a meaning.
    pub fn word_as<T>(&mut self, what: &str, meaning: impl Fn(&str) -> Option<T>) -> Result<T> {
        let before = *self;
        meaning(self.word()).ok_or_else(|| before.expected(what))
    }

    /// What is between two double quotes, if one is next.
    pub fn quoted(&mut self) -> Result<Option<&'a [u8]>> {
        if !self.accept("\"") {
            return Ok(None);
        }
        let text = self.take_while(|byte| byte != b'"');
        self.require("\"").map(|()| Some(text))
    }

    pub fn line(&self) -> usize {
        self.first_line + self.bytes[..self.at].iter().filter(|&&byte| byte == b'\n').count()
    }

    pub fn error(&self, message: impl Into<String>) -> SyntaxError {
        let place = if self.is_past_binary {
            Place::Binary { offset: self.at }
        } else {
            let before = self.bytes[..self.at].iter().rev().take_while(|&&byte| byte != b'\n');
            Place::Text { line: self.line(), column: before.count() + 1 }
        };
        SyntaxError { place, message: message.into() }
    }

    pub fn expected(mut self, what: &str) -> SyntaxError {
        let found = match (self.peek(), { self }.word()) {
            (None, _) => "nothing".to_owned(),
            (Some(byte), "") => format!("`{}`", byte.escape_ascii()),
            (_, word) => format!("`{word:.40}`"),
        };
        self.error(format!("expected {what}, found {found}"))
    }
}
