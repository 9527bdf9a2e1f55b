//! Finds the implementations of each external, and chooses among them.

use std::collections::BTreeMap;
use std::path::Path;

use braidc_externals::{Binding, Implementation, Package, Shape};
use braidc_source::{Diagnostic, Diagnostics, Span};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::check::Typing;
use crate::includes::{Loader, Location, library_maps};
use crate::maps::{self, Map};
use crate::program::Declarations;
use crate::syntax::{Name, TypeId, VarId};
use crate::types::{Node, Ty, Types};

#[derive(Default, Clone)]
pub struct Bindings {
    pub chosen: BTreeMap<VarId, Binding>,
}

pub fn shape_of(ty: Ty, types: &Types) -> Shape {
    let part = |ty: Ty| Box::new(shape_of(ty, types));
    match types.spine(types.without_quantifiers(ty)) {
        (Node::Named(TypeId::INT), _) => Shape::Int,
        (Node::Named(TypeId::FLOAT), _) => Shape::Float,
        (Node::Named(TypeId::BOOL), _) => Shape::Bool,
        (Node::Named(TypeId::CHAR), _) => Shape::Char,
        (Node::Named(TypeId::SEQ), args) => Shape::Seq(part(args[0])),
        (Node::Named(TypeId::TENSOR), args) => Shape::Tensor(part(args[0])),
        (Node::Record(fields), _) => Shape::Record(
            fields.iter().map(|(label, ty)| (label.to_string(), *part(*ty))).collect(),
        ),
        (Node::Arrow(param, result), _) => Shape::Function(part(*param), part(*result)),
        _ => Shape::Opaque,
    }
}

/// An external's implementations: those that can be built here, and what the others lack.
#[derive(Default)]
pub struct Candidates {
    pub available: Vec<Implementation>,
    pub lacking: Vec<Vec<Package>>,
}

impl Candidates {
    /// Why none is available.
    pub fn obstacle(&self) -> String {
        match self.lacking.is_empty() {
            true => "has no binding".to_owned(),
            false => format!(
                "needs {}",
                self.lacking.iter().map(|set| set.iter().join(" and ")).unique().join(", or ")
            ),
        }
    }
}

/// Reads each map at most once.
pub struct Finder<'a> {
    pub loader: Loader<'a>,
    pub maps: FxHashMap<Location, Map>,
}

impl Finder<'_> {
    /// The map beside the declaration wins. Those of the program's other files, and then the
    /// embedded ones, fill in where it has nothing that can be built.
    pub fn candidates(
        &mut self,
        var: VarId,
        names: &Declarations,
    ) -> Result<Candidates, Diagnostics> {
        let name = names.vars[var].name;
        let files = [names.file_of(name.span)]
            .into_iter()
            .chain(names.files.iter().rev())
            .filter(|file| !file.is_prelude);
        let mut candidates = Candidates::default();
        for file in files {
            let map = file.location.path().with_extension(maps::EXTENSION);
            if let Some(map) = map
                .file_name()
                .and_then(|map| file.location.beside(self.loader.host, Path::new(map)))
                && self.add(map, name, &mut candidates)?
            {
                return Ok(candidates);
            }
        }
        let quoted = format!("\"{}\"", name.text);
        if let Some(file) = library_maps()
            .find(|file| file.contents_utf8().is_some_and(|text| text.contains(&quoted)))
        {
            self.add(Location::Embedded(file.path()), name, &mut candidates)?;
        }
        Ok(candidates)
    }

    pub fn map(&mut self, location: Location, needed_by: Span) -> Result<&Map, Diagnostics> {
        if !self.maps.contains_key(&location) {
            let map = maps::read(&mut self.loader, location.clone(), needed_by)?;
            self.maps.insert(location.clone(), map);
        }
        Ok(&self.maps[&location])
    }

    /// Says whether an implementation is available now.
    fn add(
        &mut self,
        map: Location,
        name: Name,
        candidates: &mut Candidates,
    ) -> Result<bool, Diagnostics> {
        let entry = self.map(map, name.span)?.iter().find(|(known, _)| *known == name.text);
        for mut implementation in entry.map(|(_, all)| all.clone()).unwrap_or_default() {
            let host = &mut *self.loader.host;
            // Miking links its own runtime into every program, so its maps use that unannounced.
            let boot = Package::Ocaml("boot".to_owned());
            if implementation.expr.contains("Boot.") && host.is_installed(&boot) {
                implementation.packages.push(boot);
            }
            match implementation
                .packages
                .iter()
                .filter(|package| !host.is_installed(package))
                .cloned()
                .collect_vec()
            {
                lacking if lacking.is_empty() => candidates.available.push(implementation),
                lacking => candidates.lacking.push(lacking),
            }
        }
        Ok(!candidates.available.is_empty())
    }
}

pub fn choose(
    var: VarId,
    available: &[Implementation],
    names: &Declarations,
    typing: &Typing,
) -> Result<Binding, Diagnostic> {
    let (name, external) = (names.vars[var].name, names.external(var).expect("it is an external"));
    let shape =
        shape_of(typing.vars[var].expect("a live external has been checked"), &typing.types);
    // Even without `!`, a user's external may read or allocate mutable memory.
    let is_pure = !external.has_effect && !names.is_users_external(var);
    Binding::cheapest(&name.text, &shape, external.arity, is_pure, available).map_err(
        |(origin, problem)| {
            let diagnostic = Diagnostic::new(
                external.ty.span,
                format!("the type of `{}` does not convert: {problem}", name.text),
            );
            diagnostic.cause(origin, "its binding is here")
        },
    )
}
