//! Reads binding maps. A map is an MCore program, so it is compiled and then evaluated.

use std::path::Path;

use braidc_externals::{ForeignType, Implementation, Package, Shape, Source};
use braidc_ir::evaluate::{Evaluator, Stop, Value};
use braidc_ir::{Build, FunctionId, IntWidth};
use braidc_source::{Diagnostic, Diagnostics, SourceFile, Span};

use crate::bindings::shape_of;
use crate::includes::{Loader, Location};
use crate::lower::Lowering;
use crate::syntax::{Binder, Binding, Decl, Expr, Form, Module, Name};
use crate::{check, dead_code, resolve};

pub const EXTENSION: &str = "ext-ocaml.mc";
const FORM: &str = "a map is `mapFromSeq cmpString [(\"name\", [{expr = \"...\", ty = ..., libraries = [], cLibraries = []}])]`";

pub type Map = Vec<(String, Vec<Implementation>)>;

/// An evaluated value, as far as a map is made of.
enum Data {
    Text(String),
    List(Vec<Data>),
    Record(Vec<(String, Data)>),
    Other,
}

pub fn read(loader: &mut Loader, location: Location, needed_by: Span) -> Result<Map, Diagnostics> {
    let text = location
        .read(loader.host, loader.sources)
        .map_err(|problem| vec![Diagnostic::new(needed_by, problem)])?;
    let mut files = loader.load(location.clone(), &text).map_err(|error| vec![error])?;
    let has_maps = files
        .iter()
        .flat_map(|(_, module)| &module.decls)
        .flat_map(Decl::bindings)
        .any(|it| it.binder.name.text == "mapBindings");
    let name = ask_for_entries(&mut files.last_mut().expect("the root is last").1, has_maps)
        .ok_or_else(|| {
            vec![
                Diagnostic::new(text.span(0..0), "this file defines no name that ends in `Map`")
                    .help([FORM]),
            ]
        })?;
    let mut program = resolve::program(files, false, false)?;
    dead_code::remove(&mut program, false);
    let typing = check::program(&mut program)?;
    let entries = program
        .result
        .var()
        .and_then(|var| typing.vars[var])
        .expect("the result names the entries");
    let mut lowering = Lowering::new(&program, &typing, loader.sources, None);
    let elements = lowering.prelude_function("_toElements");
    let main = lowering.main(&program, |_, entries| vec![entries]);
    if !lowering.errors.is_empty() {
        return Err(lowering.errors);
    }
    let main = lowering.builder().add_function("main", main);
    let mut evaluator = Evaluator::new(&lowering.builder.program, IntWidth(63));
    let evaluated = evaluator.call(main, vec![]).and_then(|values| {
        data(&mut evaluator, elements, &values[0], &shape_of(entries, &typing.types))
    });
    let evaluated = evaluated.map_err(|stop| {
        vec![Diagnostic::new(name.span, format!("this map cannot be evaluated: {stop}"))]
    })?;
    Reader { loader, location, text, name }.map(&evaluated).map_err(|error| vec![error])
}

/// Makes the module's result the entries of its last map, and gives that map's name.
fn ask_for_entries(module: &mut Module, has_maps: bool) -> Option<Name> {
    let name = module
        .decls
        .iter()
        .flat_map(Decl::bindings)
        .rfind(|it| it.binder.name.text.ends_with("Map"))?
        .binder
        .name;
    let (called, mut value) =
        (|text: &str| Name { text: text.into(), ..name }, Expr::named(name, false));
    if has_maps {
        value = Expr {
            form: Form::Apply(Box::new(Expr::named(called("mapBindings"), false)), vec![value]),
            span: name.span,
        };
    }
    module.decls.push(Decl::Let(Binding { binder: Binder::new(called("entries"), None), value }));
    module.result = Some(Expr::named(called("entries"), false));
    Some(name)
}

fn data<'p>(
    evaluator: &mut Evaluator<'p>,
    elements: FunctionId,
    value: &Value<'p>,
    shape: &Shape,
) -> Result<Data, Stop> {
    Ok(match shape {
        Shape::Seq(element) => {
            let items = evaluator.call(elements, vec![value.clone()])?[0].parts();
            match **element {
                Shape::Char => Data::Text(
                    items
                        .iter()
                        .filter_map(|item| char::from_u32(item.int()?.try_into().ok()?))
                        .collect(),
                ),
                _ => Data::List(
                    items
                        .iter()
                        .map(|item| data(evaluator, elements, item, element))
                        .collect::<Result<_, _>>()?,
                ),
            }
        }
        Shape::Record(fields) => {
            let field = |((label, shape), value): (&(String, Shape), Value<'p>)| {
                Ok((label.clone(), data(evaluator, elements, &value, shape)?))
            };
            Data::Record(fields.iter().zip(value.parts()).map(field).collect::<Result<_, Stop>>()?)
        }
        _ => Data::Other,
    })
}

impl Data {
    fn field(&self, label: &str) -> Option<&Data> {
        let Data::Record(fields) = self else { return None };
        fields.iter().find(|(known, _)| known == label).map(|(_, field)| field)
    }

    fn text(&self) -> Option<&str> {
        if let Data::Text(text) = self { Some(text) } else { None }
    }

    fn items(&self) -> Option<&[Data]> {
        if let Data::List(items) = self { Some(items) } else { None }
    }
}

struct Reader<'r, 'l> {
    loader: &'r mut Loader<'l>,
    location: Location,
    text: SourceFile,
    name: Name,
}

impl Reader<'_, '_> {
    fn malformed(&self) -> Diagnostic {
        Diagnostic::new(self.name.span, format!("`{}` is not a binding map", self.name.text))
            .help([FORM])
    }

    fn map(&mut self, entries: &Data) -> Result<Map, Diagnostic> {
        let mut map = Map::new();
        for entry in entries.items().ok_or_else(|| self.malformed())? {
            let pair =
                entry.field("0").and_then(Data::text).zip(entry.field("1").and_then(Data::items));
            let (name, implementations) = pair.ok_or_else(|| self.malformed())?;
            // Values have no positions, so an entry is shown where its name is written.
            let quoted = format!("\"{name}\"");
            let span = self
                .text
                .text
                .find(&quoted)
                .map_or(self.name.span, |at| self.text.span(at..at + quoted.len()));
            let implementations = implementations
                .iter()
                .map(|it| self.implementation(it, span))
                .collect::<Result<_, _>>()?;
            map.push((name.to_owned(), implementations));
        }
        Ok(map)
    }

    fn implementation(&mut self, record: &Data, span: Span) -> Result<Implementation, Diagnostic> {
        let text =
            |label: &str| record.field(label).and_then(Data::text).ok_or_else(|| self.malformed());
        let list = |label: &str| match record.field(label) {
            Some(list) => list
                .items()
                .and_then(|items| items.iter().map(Data::text).collect::<Option<Vec<_>>>())
                .ok_or_else(|| self.malformed()),
            None => Ok(vec![]),
        };
        let (expr, ty) = (
            text("expr")?.to_owned(),
            ForeignType::parse(text("ty")?).map_err(|problem| Diagnostic::new(span, problem))?,
        );
        let mut packages: Vec<Package> =
            list("libraries")?.into_iter().map(|name| Package::Ocaml(name.to_owned())).collect();
        packages.extend(list("cLibraries")?.into_iter().map(|name| Package::C(name.to_owned())));
        let sources = list("sources")?
            .into_iter()
            .map(|name| self.source(name, span))
            .collect::<Result<_, _>>()?;
        Ok(Implementation { expr, ty, packages, sources, origin: span })
    }

    fn source(&mut self, name: &str, span: Span) -> Result<Source, Diagnostic> {
        let found = self
            .location
            .beside(self.loader.host, Path::new(name))
            .ok_or(format!("there is no `{name}` beside this map"));
        let file = found.and_then(|found| found.read(self.loader.host, self.loader.sources));
        file.and_then(|file| Source::new(Path::new(name), &file))
            .map_err(|problem| Diagnostic::new(span, problem))
    }
}
