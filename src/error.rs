//! Why a command failed, and so which status it exits with.

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub enum Error {
    /// The program is faulty. Holds its rendered diagnostics.
    Program(String),
    /// The command line is wrong.
    Usage(String),
    /// A file or a tool let us down.
    System(String),
}

impl Error {
    /// For `map_err`.
    pub fn on_file<E: std::fmt::Display>(verb: &str, path: &Path) -> impl FnOnce(E) -> Error {
        move |problem| Error::System(format!("cannot {verb} `{}`: {problem}", path.display()))
    }

    pub fn into_text(self) -> String {
        let (Error::Program(text) | Error::Usage(text) | Error::System(text)) = self;
        text
    }

    pub fn report(self) -> ExitCode {
        let (text, status) = match self {
            Error::Program(diagnostics) => (diagnostics, 1),
            Error::System(message) => (format!("error: {message}\n"), 1),
            Error::Usage(message) => (format!("error: {message}\n"), 2),
        };
        // With stderr closed there is nowhere left to complain.
        _ = std::io::stderr().write_all(text.as_bytes());
        ExitCode::from(status)
    }
}
