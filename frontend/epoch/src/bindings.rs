//! Binds each external to a C function: in a C file named after its library, or in that library.

use std::path::Path;

use braidc_externals::{
    Binding, CFunction, CLibrary, CType, Code, Declaration, Implementation, Package, Shape, Source,
    Target,
};
use braidc_source::{Diagnostic, Sources, Span};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::typed::{Body, Function, FunctionId, Program};
use crate::types::{Kind, Ty};
use crate::{Host, Result};

pub type Externals = IndexMap<FunctionId, Result<Binding>>;

/// A type on both sides of a call.
pub type Crossing = (Shape, &'static str);

#[derive(Clone)]
enum Provider {
    File(Source),
    Library(Package),
}

/// Of a program with no entry point, all the externals.
pub fn bind(
    program: &Program,
    sources: &mut Sources,
    host: &mut dyn Host,
    target: Target,
) -> Externals {
    let (mut providers, mut externals) = (FxHashMap::default(), Externals::default());
    for id in reachable(program) {
        let function = &program.functions[id];
        if let Body::External { library, symbol, span } = &function.body {
            let provider = providers.entry((library, sources.name_of(*span).to_owned()));
            let provider = provider.or_insert_with_key(|(_, home)| {
                provider_of(library, Path::new(home), sources, host)
            });
            let bound = match provider {
                Ok(provider) => binding(program, id, (symbol, *span), provider.clone(), target),
                Err(help) => Err(Diagnostic::new(
                    *span,
                    format!("cannot find the library `{library}` of `{}`", function.name),
                )
                .help(help.iter())),
            };
            externals.insert(id, bound);
        }
    }
    externals
}

fn reachable(program: &Program) -> IndexSet<FunctionId> {
    let Some(entry) = program.entry else { return program.functions.keys().collect() };
    let mut found: IndexSet<_> = program.globals.iter().map(|it| it.1).chain([entry]).collect();
    let mut visited = 0;
    while let Some(&function) = found.get_index(visited) {
        found.extend(&program.functions[function].mentions);
        visited += 1;
    }
    found
}

/// If there is none, gives the ways out. `home` is the file that names the library.
fn provider_of(
    library: &str,
    home: &Path,
    sources: &mut Sources,
    host: &mut dyn Host,
) -> std::result::Result<Provider, Vec<String>> {
    let library = library.replace('\\', "/");
    let name = library.rsplit('/').next().unwrap_or_default();
    let stem = name
        .strip_suffix(".dll")
        .or(name.strip_suffix(".DLL"))
        .or(name.split(".so").next())
        .unwrap_or(name);
    let is_file = library.ends_with(".c");
    let file_name = if is_file { library.clone() } else { format!("{stem}.c") };
    let beside = Some(home.with_file_name(&file_name)).filter(|it| host.canonical(it).is_some());
    if let Some(path) = beside.or_else(|| host.find(&file_name)) {
        let file = host.read(&path, sources).map_err(|problem| vec![problem])?;
        let name = host.canonical(&path).unwrap_or(path).display().to_string();
        return Ok(Provider::File(Source::c(name, &file.text, &file)));
    }
    let problem =
        format!("there is no `{file_name}` beside the source, or in a folder given with -I");
    if is_file {
        return Err(vec![problem]);
    }
    let linked = match stem.strip_prefix("lib").unwrap_or(stem) {
        windows if windows.eq_ignore_ascii_case("msvcrt") => "c",
        other => other,
    };
    let libraries = Vec::from_iter((linked != "c").then(|| linked.to_owned()));
    let library = CLibrary { libraries, ..CLibrary::default() };
    match library.is_standard()
        || !linked.is_empty() && host.has_package(&Package::C(library.clone()))
    {
        true => Ok(Provider::Library(Package::C(library))),
        false => Err(vec![
            format!("the linker has no `-l{linked}`"),
            format!("a C file may stand in for it, but {problem}"),
        ]),
    }
}

fn binding(
    program: &Program,
    id: FunctionId,
    (symbol, span): (&str, Span),
    provider: Provider,
    target: Target,
) -> Result<Binding> {
    let Function { name, params, result, .. } = &program.functions[id];
    let is_name = symbol.starts_with(|c: char| !c.is_ascii_digit())
        && symbol.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_name {
        return Err(Diagnostic::new(span, format!("{symbol:?} is not the name of a C function")));
    }
    let unsupported = |ty: Ty, is_ref: bool, verb: &str| {
        let ty = program.types.param_name(ty, is_ref);
        Diagnostic::new(name.span, format!("an external that {verb} `{ty}` is not supported yet"))
    };
    let params: Vec<Crossing> = params
        .iter()
        .map(|it| {
            parameter(program, it.ty, it.is_ref)
                .ok_or_else(|| unsupported(it.ty, it.is_ref, "takes"))
        })
        .try_collect()?;
    let result = result.expect("it has been checked");
    let result =
        by_value(program.types.kind(result)).ok_or_else(|| unsupported(result, false, "gives"))?;
    let (ident, packages, source) = match provider {
        Provider::File(source) => (symbol.to_owned(), vec![], source),
        // Under another name, so that it cannot clash with what a header declares.
        Provider::Library(package) => {
            let ident = format!("{symbol}_import{}", id.as_u32());
            let types = params.iter().map(|it| it.1).pad_using(1, |_| "void").join(", ");
            let code = format!("extern {} {ident}({types}) __asm__(\"{symbol}\");", result.1);
            (ident.clone(), vec![package], Source { language: Target::C, name: ident, code })
        }
    };
    let signature = CSignature { params, result, finaliser: None };
    let implementation = Implementation {
        code: signature.code(ident),
        packages,
        sources: vec![source],
        origin: span,
    };
    let declared = Declaration { has_effect: true, ..signature.declaration(&name.text) };
    Binding::cheapest(&declared, &[implementation], target)
        .map_err(|(span, problem)| Diagnostic::new(span, problem))
}

pub fn by_value(kind: &Kind) -> Option<Crossing> {
    Some(match kind {
        Kind::Integer(16) => (Shape::Int, "int16_t"),
        Kind::Integer(32) => (Shape::Int, "int32_t"),
        Kind::Integer(_) => (Shape::Int64, "int64_t"),
        Kind::Real => (Shape::Float, "float"),
        Kind::Boolean => (Shape::Bool, "int32_t"),
        Kind::String => (Shape::Seq(Box::new(Shape::Char)), "const char *"),
        Kind::Void | Kind::Nothing => (Shape::Record(vec![]), "void"),
        _ => return None,
    })
}

/// Whether C gets a pointer to a buffer with a copy of it.
pub fn is_packed(program: &Program, ty: Ty, is_ref: bool) -> bool {
    program.layouts[ty].in_c.is_some() && (is_ref || !program.types.kind(ty).is_primitive())
}

fn parameter(program: &Program, ty: Ty, is_ref: bool) -> Option<Crossing> {
    if ty == Ty::BUFFER || is_packed(program, ty, is_ref) {
        return Some((Shape::Abstract, "void *"));
    }
    by_value(program.types.kind(ty)).filter(|_| !is_ref && ty != Ty::NOTHING)
}

pub struct CSignature {
    pub params: Vec<Crossing>,
    pub result: Crossing,
    pub finaliser: Option<&'static str>,
}

impl CSignature {
    /// The externals crate has no functions of nothing, so those take `()`.
    fn padded(&self) -> Vec<Crossing> {
        self.params.iter().cloned().pad_using(1, |_| (Shape::Record(vec![]), "void")).collect()
    }

    pub fn declaration<'n>(&self, name: &'n str) -> Declaration<'n> {
        let params = self.padded().into_iter().map(|it| it.0);
        let arity = params.len();
        let shape = params.rfold(self.result.0.clone(), |result, param| {
            Shape::Function(Box::new(param), Box::new(result))
        });
        Declaration { name, shape, arity, has_effect: false, is_intrinsic: false }
    }

    pub fn code(&self, ident: String) -> Code {
        let named = |name: &str| CType::Named(name.to_owned());
        let params = self.padded().into_iter().map(|it| named(it.1));
        let ty = params.rfold(named(self.result.1), |result, param| {
            CType::Function(Box::new(param), Box::new(result))
        });
        let finaliser = self.finaliser.map(str::to_owned);
        Code::C(CFunction { ident, ty: Some(ty), finaliser, is_thread_safe: false })
    }
}
