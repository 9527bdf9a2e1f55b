//! Literate programs: prose, code and directives in, Markdown and its pictures out.
//!
//! A [`Document`] holds [`Directive`]s. Each has an expression in FutharkScript, which a [`Session`]
//! evaluates by sending commands to the compiled program, and says how to show the value.
//! Files and processes are reached only through a [`Host`].

mod audio;
mod bench;
mod builtins;
mod chart;
mod connection;
mod datum;
mod directive;
mod document;
mod ffmpeg;
mod gnuplot;
mod histogram;
mod markdown;
mod picture;
mod plot;
mod script;
mod session;
mod settings;
mod transfer;
mod types;
mod video;

use std::collections::HashMap;
use std::io::{Read, Write};

use braidc_ir::interface::Interface;

pub use directive::Directive;
pub use document::Document;
pub use markdown::Outcome;
pub use script::Expr;
pub use session::Session;

/// Why a directive failed.
#[derive(Debug)]
pub struct Failure(pub String);

pub type Result<T> = std::result::Result<T, Failure>;

impl<E: std::fmt::Display> From<E> for Failure {
    fn from(problem: E) -> Failure {
        Failure(problem.to_string())
    }
}

/// Writes a tool's standard input.
pub type Feed<'a> = &'a mut dyn FnMut(&mut dyn Write) -> Result<()>;

/// Entry points, by name, with the types that their source gives them.
pub type Interfaces = HashMap<String, Interface>;

pub trait Host {
    /// It is empty for a language whose types are the server's own.
    fn interfaces(&self) -> &Interfaces;
    /// A relative path starts at the program's folder.
    fn open(&self, path: &str) -> Result<Box<dyn Read>>;
    /// Writes a temporary file, and gives its absolute path.
    fn scratch(&self, name: &str, contents: &[u8]) -> Result<String>;
    /// Runs the tool in the program's folder.
    fn run(&self, tool: Tool, args: &[&str], feed: Feed) -> Result<()>;
    /// Starts the program in the folder of the temporary files. Without a backend, it is built as
    /// the user asked.
    fn serve(&self, backend: Option<Backend>) -> Result<Box<dyn Server>>;

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open(path)?.read_to_end(&mut bytes);
        read.map_err(|problem| format!("cannot read `{path}`: {problem}"))?;
        Ok(bytes)
    }
}

/// A running program that speaks the server protocol.
pub trait Server {
    /// Gives the lines of the answer.
    fn command(&mut self, line: &str) -> Result<Vec<String>>;
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Gnuplot,
    Ffmpeg,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Backend {
    C,
    Multicore,
    Ocaml,
}

impl Backend {
    const ALL: [Backend; 3] = [Backend::C, Backend::Multicore, Backend::Ocaml];

    fn name(self) -> &'static str {
        ["c", "multicore", "ocaml"][self as usize]
    }
}

fn fail<T>(message: impl Into<String>) -> Result<T> {
    Err(Failure(message.into()))
}
