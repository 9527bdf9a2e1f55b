//! The POSIX regular expressions that a test matches messages with.

use std::fmt;

use regex_lite::{Regex, RegexBuilder};

#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    regex: Regex,
}

impl Pattern {
    pub(crate) fn new(text: String) -> Result<Pattern, regex_lite::Error> {
        let regex = RegexBuilder::new(&from_posix(&text)).dot_matches_new_line(true).build()?;
        Ok(Pattern { text, regex })
    }

    /// Anywhere in the message, so an empty pattern matches all.
    pub fn matches(&self, message: &str) -> bool {
        self.regex.is_match(message)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

/// POSIX takes literally a brace that starts no count, and any character after a backslash.
fn from_posix(pattern: &str) -> String {
    let (mut chars, mut translated) = (pattern.chars().peekable(), String::new());
    while let Some(next) = chars.next() {
        match (next, chars.peek().copied()) {
            ('\\', Some(escaped)) => {
                chars.next();
                translated += &regex_lite::escape(&escaped.to_string());
            }
            ('{', after) if !after.is_some_and(|it| it.is_ascii_digit()) => translated += r"\{",
            _ => translated.push(next),
        }
    }
    translated
}
