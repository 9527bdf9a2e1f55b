//! The `braidc` command. Only this crate touches files and processes.

mod cache;
mod cli;
mod commands;
mod compile;
mod dataset;
mod doctor;
mod epoch;
mod error;
mod externals;
mod files;
mod futhark;
mod futhark_tests;
mod guests;
mod hkc;
mod host;
mod library;
mod literate;
mod mi;
mod testing;
mod toolchain;
mod utests;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Every pass recurses over the program, whose nesting the front ends bound.
const STACK_SIZE: usize = 2 << 30;

fn main() -> ExitCode {
    let compiler = std::thread::Builder::new().stack_size(STACK_SIZE).spawn(|| {
        let program = std::env::args_os().next().unwrap_or_default();
        let outcome = match Path::new(&program).file_stem().and_then(|name| name.to_str()) {
            Some("futhark") => futhark::Futhark::parse().run(),
            Some("hkc") => hkc::Hkc::parse().run(),
            Some("mi") => mi::Mi::parse().run(),
            _ => commands::run(cli::Cli::parse().command),
        };
        outcome.unwrap_or_else(error::Error::report)
    });
    match compiler.map(std::thread::JoinHandle::join) {
        Ok(Ok(status)) => status,
        Ok(Err(_)) => error::Error::System(
            "this is a bug in braidc; please report it, with the program".into(),
        )
        .report(),
        Err(problem) => {
            error::Error::System(format!("cannot reserve the compiler's stack: {problem}")).report()
        }
    }
}
