//! Finds the implementations of each external, and chooses among them.

use std::collections::BTreeMap;

use braidc_externals::{Binding, Declaration, Implementation, Package, Shape, Target};
use braidc_source::{Diagnostic, Diagnostics, Span};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::check::Typing;
use crate::includes::{Loader, Location, library_maps};
use crate::maps::{self, Map};
use crate::program::Declarations;
use crate::syntax::{Name, TypeId, VarId};
use crate::types::{Node, Ty};

#[derive(Default, Clone)]
pub struct Bindings {
    pub chosen: BTreeMap<VarId, Binding>,
}

pub fn shape_of(ty: Ty, typing: &Typing, names: &Declarations) -> Shape {
    let (types, part) = (&typing.types, |ty: Ty| Box::new(shape_of(ty, typing, names)));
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
        (Node::Named(id), _)
            if !names.is_in_prelude(names.types[*id].name.span)
                && typing.constructors.values().all(|declared| declared.family != *id) =>
        {
            Shape::Abstract
        }
        _ => Shape::Opaque,
    }
}

/// An external's implementations: those that can be built here, and what the others lack.
#[derive(Default)]
pub struct Candidates {
    pub available: Vec<Implementation>,
    pub lacking: Vec<(Span, Vec<Package>)>,
    /// Whether it has an OCaml binding that works here, and none for C.
    pub needs_ocaml: bool,
}

impl Candidates {
    /// Why none is available.
    pub fn obstacle(&self) -> String {
        let mut choices = self.lacking.iter().map(|(_, set)| set.iter().join(" and ")).unique();
        match self.lacking.is_empty() {
            _ if self.needs_ocaml => "is bound only for OCaml".to_owned(),
            true => "has no binding".to_owned(),
            false => format!("needs {}", choices.join(", or ")),
        }
    }
}

/// Reads each map at most once.
pub struct Finder<'a> {
    pub loader: Loader<'a>,
    pub maps: FxHashMap<Location, Map>,
}

impl Finder<'_> {
    /// The maps beside the declaration win. Those of the program's other files, and then the
    /// embedded ones, fill in where they have nothing that can be built. Of two maps for one file,
    /// the one in the target's language comes first, and without a target the one for C.
    pub fn candidates(
        &mut self,
        var: VarId,
        names: &Declarations,
        target: Option<Target>,
    ) -> Result<Candidates, Diagnostics> {
        let (name, mut candidates) = (names.vars[var].name, Candidates::default());
        let languages: &[Target] = match target {
            Some(Target::C) => &[Target::C],
            Some(Target::Ocaml) => &[Target::Ocaml, Target::C],
            None => &[Target::C, Target::Ocaml],
        };
        for (map, language) in self.search_order(name, names, languages) {
            if self.add(map, language, name, &mut candidates)? {
                candidates.needs_ocaml = language == Target::Ocaml;
                return Ok(candidates);
            }
        }
        if target == Some(Target::C) && candidates.lacking.is_empty() {
            let others = self.candidates(var, names, None)?;
            candidates.needs_ocaml = others.needs_ocaml || !others.lacking.is_empty();
        }
        Ok(candidates)
    }

    fn search_order(
        &self,
        name: Name,
        names: &Declarations,
        languages: &[Target],
    ) -> Vec<(Location, Target)> {
        let quoted = format!("\"{}\"", name.text);
        let binds = |file: &&include_dir::File| {
            file.contents_utf8().is_some_and(|text| text.contains(&quoted))
        };
        let embedded: FxHashMap<Target, _> = languages
            .iter()
            .filter_map(|&it| Some((it, library_maps(it).find(binds)?.path())))
            .collect();
        let embedded = |language: Target| embedded.get(&language).copied();
        let files = [names.file_of(name.span)].into_iter().chain(names.files.iter().rev());
        let mut order = Vec::new();
        for (file, &language) in files.filter(|file| !file.is_prelude).cartesian_product(languages)
        {
            let path = file.location.path().with_extension(maps::extension(language));
            let beside = path
                .file_name()
                .and_then(|map| file.location.beside(self.loader.host, map.as_ref()));
            // Another copy of one of the library's files needs no OCaml where the embedded one does not.
            let twin =
                || embedded(language).filter(|twin| language == Target::C && path.ends_with(twin));
            order.extend(
                beside.into_iter().chain(twin().map(Location::Embedded)).map(|map| (map, language)),
            );
        }
        order.extend(
            languages
                .iter()
                .filter_map(|&language| Some((Location::Embedded(embedded(language)?), language))),
        );
        order.into_iter().unique().collect()
    }

    /// Says whether an implementation is available now.
    fn add(
        &mut self,
        map: Location,
        language: Target,
        name: Name,
        candidates: &mut Candidates,
    ) -> Result<bool, Diagnostics> {
        if !self.maps.contains_key(&map) {
            let entries = maps::read(&mut self.loader, map.clone(), language, name.span)?;
            self.maps.insert(map.clone(), entries);
        }
        let entry = self.maps[&map].iter().find(|(known, _)| *known == name.text);
        for implementation in entry.into_iter().flat_map(|(_, all)| all) {
            let packages = implementation.packages.iter();
            match packages
                .filter(|package| !self.loader.host.is_installed(package))
                .cloned()
                .collect_vec()
            {
                lacking if lacking.is_empty() => candidates.available.push(implementation.clone()),
                lacking => candidates.lacking.push((implementation.origin, lacking)),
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
    target: Target,
) -> Result<Binding, Diagnostic> {
    let (name, external) = (names.vars[var].name, names.external(var).expect("it is an external"));
    let declared = Declaration {
        name: &name.text,
        shape: shape_of(typing.vars[var].expect("a live external has been checked"), typing, names),
        arity: external.arity,
        has_effect: external.has_effect,
        is_intrinsic: !names.is_users_external(var),
    };
    Binding::cheapest(&declared, available, target).map_err(|(origin, problem)| {
        let message = format!("the type of `{}` does not convert: {problem}", name.text);
        Diagnostic::new(external.ty.span, message).cause(origin, "its binding is here")
    })
}
