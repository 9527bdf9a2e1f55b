//! From a source file to IR, C or OCaml.

use std::cell::RefCell;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use braidc_externals::{Binding, Package};
use braidc_ir::interface::{self, Access, Entry, Interface, Kind, PrintStyle, ValueEntry};
use braidc_ir::{IntWidth, Program, passes};
use braidc_source::{Diagnostics, Disk, Sources};
use itertools::Itertools;

use crate::cli::{Language, Options, Target};
use crate::epoch;
use crate::error::{Error, Result};
use crate::host::Host;

pub enum Checked {
    Hakaru(braidc_hakaru::Checked),
    Mcore(Box<braidc_mcore::Checked>, Vec<braidc_externals::Source>),
    Futhark(braidc_futhark::typed::Program),
    Epoch(Box<braidc_epoch::Checked>),
}

/// A program that has passed its front end's checks, and what is to be made of it.
pub struct Source<'a> {
    pub checked: Checked,
    pub sources: RefCell<Sources>,
    pub options: &'a Options,
    pub target: Target,
    /// The files that were read, and a digest of all that the front end learnt.
    pub inputs: Vec<PathBuf>,
    pub digest: blake3::Hash,
    pub style: PrintStyle,
    /// The name of the C function to offer, in place of a `main`.
    pub function: Option<String>,
}

pub struct Code {
    pub text: String,
    /// The C that OCaml code must be linked with.
    pub stubs: Option<String>,
    /// Whether it must be linked with the precompiled runtime.
    pub needs_runtime: bool,
    /// The files that describe a library, each with its extension.
    pub beside: Vec<(&'static str, String)>,
}

/// What a program is checked for.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Build,
    /// Unused definitions are checked too, and externals may lack a binding.
    Inspect,
}

pub fn language_of(file: &Path) -> Result<Language> {
    match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("hk") => Ok(Language::Hakaru),
        Some("mc") => Ok(Language::Mcore),
        Some("fut") => Ok(Language::Futhark),
        Some("epoch" | "eprj") => Ok(Language::Epoch),
        _ => Err(Error::Usage(format!(
            "cannot tell the language of `{}`: name it *.hk, *.mc, *.fut or *.epoch, or pass `--lang` with hakaru, mcore, futhark or epoch",
            file.display()
        ))),
    }
}

fn check_entries(checked: &Checked, options: &Options) -> Result<()> {
    let problem = match checked {
        _ if !options.wants_entries() => None,
        Checked::Epoch(_) => Some("entry points are not supported yet for Epoch".into()),
        Checked::Mcore(..) if options.entries.is_empty() => {
            Some("name each function to offer with `--entry NAME`".into())
        }
        Checked::Futhark(program) => {
            let is_missing = |name: &&String| program.entries.iter().all(|it| it.name != **name);
            let missing = options.entries.iter().find(is_missing);
            missing.map(|name| format!("the program has no top-level definition `{name}`"))
        }
        Checked::Hakaru(_) | Checked::Mcore(..) => None,
    };
    problem.map_or(Ok(()), |problem| Err(Error::Usage(problem)))
}

fn target_for(checked: &Checked, options: &Options) -> Result<Target> {
    let (target, reason) = match checked {
        Checked::Mcore(checked, _) => (checked.target, checked.needs_ocaml.as_ref()),
        _ => (options.target.unwrap_or(Target::C), None),
    };
    match reason {
        _ if !options.threads || target == Target::C => Ok(target),
        Some(name) => Err(Error::Usage(format!(
            "-j needs the C target, but the external `{name}` is bound only for OCaml"
        ))),
        None => Err(Error::Usage("-j needs the C target: OCaml programs run on one thread".into())),
    }
}

fn rendered(sources: &Sources, diagnostics: Diagnostics) -> String {
    let colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    sources.render(diagnostics, colour)
}

pub fn faulty(sources: &Sources, diagnostics: Diagnostics) -> Error {
    Error::Program(rendered(sources, diagnostics))
}

fn mcore_settings(options: &Options, purpose: Purpose) -> Result<braidc_mcore::Settings> {
    let libraries = std::env::var("MCORE_LIBS").unwrap_or_default();
    let namespace = |entry: &str| match entry.split_once('=') {
        Some((name, folder)) => Ok((name.to_owned(), PathBuf::from(folder))),
        None => Err(Error::Usage(format!(
            "MCORE_LIBS holds `{entry}`, which is not of the form `name=folder`"
        ))),
    };
    Ok(braidc_mcore::Settings {
        namespaces: libraries
            .split(':')
            .filter(|entry| !entry.is_empty())
            .map(namespace)
            .collect::<Result<_>>()?,
        target: options.target,
        include_dirs: options.import_dirs.clone(),
        keeps_utests: options.utests.test || purpose == Purpose::Inspect,
        prunes_utests: !options.utests.disable_prune_utests && purpose == Purpose::Build,
        only_checks: purpose == Purpose::Inspect,
        entry_points: options.entries.clone(),
    })
}

impl<'a> Source<'a> {
    pub fn check(file: &Path, options: &'a Options, purpose: Purpose) -> Result<Self> {
        let language = options.lang.map_or_else(|| language_of(file), Ok)?;
        epoch::check_files(file, options)?;
        let (mut host, mut sources) = (Host::new(file, options), Sources::default());
        let main = braidc_mcore::read(file, &mut sources, &mut host).map_err(Error::System)?;
        let checked = match language {
            Language::Hakaru => {
                braidc_hakaru::check(&main, &mut sources, &mut host).map(Checked::Hakaru)
            }
            Language::Futhark => {
                let entries = [&options.entries[..], &options.extra_entries].concat();
                braidc_futhark::check(file, &main, &mut sources, &mut host, &entries)
                    .map(Checked::Futhark)
            }
            Language::Epoch => epoch::check((file, main), &mut sources, &mut host, options)?,
            Language::Mcore => {
                let link = |path: &PathBuf| {
                    braidc_externals::Source::ocaml(path, &host.read(path, &mut sources)?)
                };
                let linked = options
                    .link
                    .iter()
                    .map(link)
                    .collect::<std::result::Result<_, _>>()
                    .map_err(Error::System)?;
                let checked = braidc_mcore::check(
                    file,
                    &main,
                    &mut sources,
                    &mut host,
                    &mcore_settings(options, purpose)?,
                );
                checked.map(|checked| Checked::Mcore(Box::new(checked), linked))
            }
        };
        let checked = checked.map_err(|errors| faulty(&sources, errors))?;
        check_entries(&checked, options)?;
        let target = target_for(&checked, options)?;
        let (inputs, digest, style) = (host.inputs, host.digest.finalize(), PrintStyle::default());
        Ok(Source {
            checked,
            sources: sources.into(),
            options,
            target,
            inputs,
            digest,
            style,
            function: None,
        })
    }

    pub fn mcore(&self) -> Option<&braidc_mcore::Checked> {
        if let Checked::Mcore(checked, _) = &self.checked { Some(checked) } else { None }
    }

    pub fn epoch(&self) -> Option<&braidc_epoch::Checked> {
        if let Checked::Epoch(checked) = &self.checked { Some(checked) } else { None }
    }

    pub fn warnings(&self) -> String {
        rendered(&self.sources.borrow(), self.epoch().map_or(vec![], |it| it.warnings.clone()))
    }

    pub fn bindings(&self) -> impl Iterator<Item = &Binding> {
        let epoch = self.epoch().into_iter().flat_map(|checked| checked.bindings());
        self.mcore().into_iter().flat_map(|checked| checked.bindings()).chain(epoch)
    }

    /// What the live externals must be linked with.
    pub fn packages(&self) -> impl Iterator<Item = &Package> {
        self.bindings().flat_map(|binding| &binding.implementation.packages).unique()
    }

    pub fn lower(&self, int_width: IntWidth) -> Result<Entry> {
        let sources = &mut *self.sources.borrow_mut();
        let entry = match &self.checked {
            Checked::Hakaru(checked) if self.options.wants_entries() => {
                checked.lower_entries(&self.hakaru_entries(checked), sources)
            }
            Checked::Hakaru(checked) => checked.lower(sources, int_width),
            Checked::Futhark(program) => braidc_futhark::lower(program, sources),
            Checked::Epoch(checked) => checked.lower(sources),
            Checked::Mcore(checked, linked) => {
                let host = &mut Host::new(Path::new(""), self.options);
                checked.lower(sources, host, linked, int_width, self.stub_suffix())
            }
        };
        entry.map_err(|errors| faulty(sources, errors))
    }

    /// An OCaml program links the stubs of all its libraries into one name space.
    fn stub_suffix(&self) -> String {
        if !self.options.library || self.target == Target::C {
            return String::new();
        }
        let identity = format!("{} {:?}", self.digest, self.options.entries);
        format!("_{}", &blake3::hash(identity.as_bytes()).to_hex()[..12])
    }

    fn hakaru_entries(&self, checked: &braidc_hakaru::Checked) -> Vec<String> {
        let extra = self.options.extra_entries.iter().filter(|name| checked.defines(name));
        self.options.entries.iter().chain(extra).cloned().collect()
    }

    /// The entry points' types, where the source says more of them than a server does.
    pub fn interfaces(&self) -> Result<Vec<(String, Interface)>> {
        let Checked::Hakaru(checked) = &self.checked else { return Ok(Vec::new()) };
        let sources = &*self.sources.borrow();
        let found = checked.entry_interfaces(&self.hakaru_entries(checked), sources);
        found.map_err(|errors| faulty(sources, errors))
    }

    /// OCaml's own integers serve, unless the program takes or computes with 64 bits.
    fn int_width(&self) -> IntWidth {
        let is_wide = match &self.checked {
            _ if self.options.wants_entries() => true,
            Checked::Hakaru(checked) => checked.needs_64_bits,
            Checked::Mcore(checked, _) => checked.needs_64_bits(),
            Checked::Futhark(_) | Checked::Epoch(_) => true,
        };
        if self.target == Target::C || is_wide { IntWidth::FULL } else { IntWidth(63) }
    }

    fn through_passes(&self, last: Option<&str>) -> Result<(Program, Interface)> {
        let (is_c, int_width) = (self.target == Target::C, self.int_width());
        let mut entry = self.lower(int_width)?;
        let interface = entry.interface.clone();
        if let Kind::Entries(entries) = &interface.kind
            && !self.options.serves_clients()
        {
            let mut entries = entries.iter();
            entry.builder.entries.retain(|_| entries.next().is_some_and(ValueEntry::can_run));
        }
        if self.options.mpi
            && (self.function.is_some() || !matches!(interface.kind, Kind::Sampler { .. }))
        {
            return Err(Error::Usage("--mpi needs a sampler, built as an executable".into()));
        }
        let builder = match &self.function {
            Some(_) if interface.kind == Kind::Command => {
                return Err(Error::Usage("-F is not supported yet for MCore or Epoch".into()));
            }
            Some(_) if matches!(interface.kind, Kind::Entries(_)) => {
                return Err(Error::Usage(
                    "-F is not supported yet for Futhark, or with entry points".into(),
                ));
            }
            Some(_) if !is_c => {
                return Err(Error::Usage("-F is not supported yet for the OCaml target".into()));
            }
            Some(name) => {
                braidc_emit_c::check_function(name, &interface).map_err(Error::Usage)?;
                interface::function(entry, name)
            }
            None => interface::executable(entry, self.style),
        };
        let options = passes::Options {
            int_width,
            optimise: self.options.optimises(),
            counts_references: is_c,
            simd: is_c,
            threads: self.options.threads,
            verify: cfg!(debug_assertions) || std::env::var_os("BRAIDC_VERIFY").is_some(),
        };
        Ok((passes::run(builder, &options, last), interface))
    }

    pub fn ir(&self, last_pass: Option<&str>) -> Result<String> {
        Ok(self.through_passes(last_pass)?.0.to_string())
    }

    /// Code that is not `self_contained` may need the precompiled runtime.
    pub fn code(&self, self_contained: bool) -> Result<Code> {
        let (program, interface) = self.through_passes(None)?;
        Ok(match self.target {
            Target::C => self.c_code(program, &interface, self_contained),
            Target::Ocaml if self_contained && self.options.mpi => {
                return Err(Error::Usage(
                    "--mpi is not supported yet for emitted OCaml: use `build`".into(),
                ));
            }
            Target::Ocaml => self.ocaml_code(&program, &interface, self_contained),
        })
    }

    fn access<L>(&self, library: Option<L>) -> Access<L> {
        let plain = if self.options.server { Access::Server } else { Access::Executable };
        library.map_or(plain, Access::Library)
    }

    fn library_entries<'i>(&self, interface: &'i Interface) -> Option<&'i [ValueEntry]> {
        let Kind::Entries(entries) = &interface.kind else { return None };
        self.options.library.then_some(entries)
    }

    fn c_code(&self, program: Program, interface: &Interface, self_contained: bool) -> Code {
        let threads = self.options.threads;
        let prefix = self.options.prefix.as_deref().unwrap_or(braidc_emit_c::USUAL_PREFIX);
        let library = self.library_entries(interface);
        let library = library.map(|entries| braidc_emit_c::Library::new(entries, prefix, threads));
        let options = braidc_emit_c::Options {
            function: self.function.as_deref(),
            threads,
            mpi: self.options.mpi,
            access: self.access(library.as_ref()),
            self_contained,
        };
        let beside = library.iter().flat_map(|it| [("h", it.header()), ("json", it.manifest())]);
        let text = braidc_emit_c::emit(program, interface, options);
        Code { text, stubs: None, needs_runtime: !self_contained, beside: beside.collect() }
    }

    fn ocaml_code(&self, program: &Program, interface: &Interface, self_contained: bool) -> Code {
        let has_int64 = matches!(self.checked, Checked::Futhark(_));
        let library = self.library_entries(interface);
        let library = library.map(|entries| braidc_emit_ocaml::Library::new(entries, has_int64));
        let needs_runtime = !self_contained && matches!(interface.kind, Kind::Sampler { .. });
        let text = braidc_emit_ocaml::emit(
            program,
            interface,
            self.access(library.as_ref()),
            needs_runtime,
        );
        Code {
            stubs: match &interface.kind {
                Kind::Entries(entries) if self.options.server => {
                    let stubs = braidc_emit_c::ocaml_stubs(program).unwrap_or_default();
                    Some(braidc_emit_c::ocaml_server(entries) + &stubs)
                }
                _ if needs_runtime => {
                    Some(braidc_emit_c::ocaml_sampler(interface, &text, self.options.mpi))
                }
                _ => braidc_emit_c::ocaml_stubs(program),
            },
            text,
            needs_runtime,
            beside: library.iter().map(|it| ("mli", it.signature())).collect(),
        }
    }
}
