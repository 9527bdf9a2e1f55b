//! What each command does.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{self, ExitCode};

use crate::cli::{Command, Options};
use crate::compile::{Purpose, Source};
use crate::error::{Error, Result};
use crate::files::{self, Output};
use crate::{cache, doctor, epoch, externals, library, testing};

pub fn run(command: Command) -> Result<ExitCode> {
    match command {
        Command::Run { options, .. }
        | Command::Emit { options, ir: None, .. }
        | Command::Test { options, .. }
            if options.library =>
        {
            Err(Error::Usage(
                "a library is several files: write them with `braidc build --library`".into(),
            ))
        }
        Command::Run { file, more, options, args } => {
            let options = Options { more_files: more, ..options };
            run_program(&prepare(&file, &options)?, &file, &args)
        }
        Command::Build { file, more, output, options } => {
            let options = Options { more_files: more, ..options };
            build(&prepare(&file, &options)?, &output.unwrap_or_else(|| program_name(&file)))
        }
        Command::Emit { file, more, output, function, ir, options } => {
            let options = Options { more_files: more, ..options };
            let mut source = prepare(&file, &options)?;
            source.function = function;
            match ir {
                Some(pass) => write_text(&source, &source.ir(pass.as_deref())?, output.as_deref()),
                None => emit(&source, output.as_deref()),
            }
        }
        Command::Check { files, options } => Ok(check(&files, &options)),
        Command::Doctor { cc } => doctor::run(cc),
        Command::Test { options, .. } if options.server => {
            Err(Error::Usage("--server is not supported yet for `test`".into()))
        }
        Command::Test { paths, options } => testing::run(&paths, &options, &Default::default()),
        Command::Externals { file, options } => externals::list(file.as_deref(), &options),
        Command::Literate(literate) => literate.run(),
        Command::Futhark(futhark) => futhark.run(),
        Command::Hkc(hkc) => hkc.run(),
        Command::Mi(mi) => mi.run(),
    }
}

/// Checks a program that is to be built, and says what was left out of it.
pub fn prepare<'a>(file: &Path, options: &'a Options) -> Result<Source<'a>> {
    let source = Source::check(file, options, Purpose::Build)?;
    if let Some(name) = source.mcore().and_then(|checked| checked.needs_ocaml.as_ref()) {
        eprintln!("note: the target is OCaml, since the external `{name}` is bound only for it");
    }
    eprint!("{}{}", source.warnings(), externals::pruning_report(&source));
    Ok(source)
}

pub fn program_name(file: &Path) -> PathBuf {
    file.file_stem().filter(|_| !files::is_stdin(file)).map_or("a.out".into(), PathBuf::from)
}

/// Checks every program, whatever is wrong with those before it. Epoch's files are one together.
fn check(files: &[PathBuf], options: &Options) -> ExitCode {
    let (epoch, others): (Vec<_>, Vec<_>) =
        files.iter().cloned().partition(|file| epoch::is_epoch(file, options));
    let programs = others.chunks(1).chain([&epoch[..]]).filter_map(<[_]>::split_first);
    let failures = programs.filter_map(|(file, more)| {
        let options = Options { more_files: more.to_vec(), ..options.clone() };
        Source::check(file, &options, Purpose::Inspect).map(|it| eprint!("{}", it.warnings())).err()
    });
    failures.map(Error::report).fold(ExitCode::SUCCESS, |_, status| status)
}

/// OCaml's stubs go in a second file, beside the first.
pub fn emit(source: &Source, output: Option<&Path>) -> Result<ExitCode> {
    let code = source.code(true)?;
    if let Some(stubs) = &code.stubs {
        let Some(output) = output.filter(|path| !files::is_stdin(path)) else {
            return Err(Error::Usage("this program's OCaml comes with C stubs: `-o NAME.ml` writes those to NAME_stubs.c".into()));
        };
        let mut name = output.file_stem().unwrap_or_default().to_owned();
        name.push("_stubs.c");
        write_text(source, stubs, Some(&output.with_file_name(name)))?;
    }
    write_text(source, &code.text, output)
}

pub fn write_text(source: &Source, text: &str, output: Option<&Path>) -> Result<ExitCode> {
    match output.filter(|path| !files::is_stdin(path)) {
        Some(path) => Output::create(path, &source.inputs, 0o666)?.finish(text.as_bytes())?,
        None => files::print(text)?,
    }
    Ok(ExitCode::SUCCESS)
}

pub fn build(source: &Source, output: &Path) -> Result<ExitCode> {
    if source.options.library {
        return library::write(source, output);
    }
    let executable = cache::executable(source)?;
    let contents =
        std::fs::File::open(&executable.path).map_err(Error::on_file("read", &executable.path))?;
    Output::create(output, &source.inputs, 0o777)?.finish(contents)?;
    Ok(ExitCode::SUCCESS)
}

pub fn run_program(source: &Source, file: &Path, args: &[OsString]) -> Result<ExitCode> {
    let executable = cache::executable(source)?;
    let mut command = process::Command::new(&executable.path);
    command.arg0(program_name(file)).args(args);
    // Becoming the program leaves its signals and status to the shell, but would leak a
    // temporary build.
    let status = if executable.is_temporary() { command.status() } else { Err(command.exec()) };
    let status = status.map_err(Error::on_file("run", &executable.path))?;
    Ok(ExitCode::from(status.code().unwrap_or(128 + status.signal().unwrap_or(0)) as u8))
}
