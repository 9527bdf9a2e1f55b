//! Reads binding maps. A map is an MCore program, so it is compiled and then evaluated.

use braidc_externals::{Implementation, Shape, Target};
use braidc_ir::evaluate::{Evaluator, Stop, Value};
use braidc_ir::{Atom, Build, FunctionId, IntWidth};
use braidc_source::{Diagnostic, Diagnostics, Span};

use crate::bindings::shape_of;
use crate::entries::Reader;
use crate::includes::{Loader, Location};
use crate::lower::Lowering;
use crate::syntax::{Binder, Binding, Decl, Expr, Form, Module, Name};
use crate::{check, dead_code, resolve};

/// Of a map of bindings in this language.
pub fn extension(language: Target) -> &'static str {
    match language {
        Target::C => "ext-c.mc",
        Target::Ocaml => "ext-ocaml.mc",
    }
}

pub(crate) fn form(language: Target) -> String {
    let entry = match language {
        Target::C => "{ident = \"...\", header = \"<...>\"}",
        Target::Ocaml => "[{expr = \"...\", ty = ..., libraries = [], cLibraries = []}]",
    };
    format!("a map is `mapFromSeq cmpString [(\"name\", {entry})]`")
}

pub type Map = Vec<(String, Vec<Implementation>)>;

/// An evaluated value, as far as a map is made of.
pub(crate) enum Data {
    Bool(bool),
    Text(String),
    List(Vec<Data>),
    Record(Vec<(String, Data)>),
    Other,
}

pub fn read(
    loader: &mut Loader,
    location: Location,
    language: Target,
    needed_by: Span,
) -> Result<Map, Diagnostics> {
    let text = location
        .read(loader.host, loader.sources)
        .map_err(|problem| vec![Diagnostic::new(needed_by, problem)])?;
    let mut files = loader.load(location.clone(), &text)?;
    let has_maps = files
        .iter()
        .flat_map(|(_, module)| &module.decls)
        .flat_map(Decl::bindings)
        .any(|it| it.binder.name.text == "mapBindings");
    let name = ask_for_entries(&mut files.last_mut().expect("the root is last").1, has_maps)
        .ok_or_else(|| {
            vec![
                Diagnostic::new(text.span(0..0), "this file defines no name that ends in `Map`")
                    .help([form(language)]),
            ]
        })?;
    let mut program = resolve::program(files, &crate::Settings::default())?;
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
        data(&mut evaluator, elements, &values[0], &shape_of(entries, &typing, &program.names))
    });
    let evaluated = evaluated.map_err(|stop| {
        vec![Diagnostic::new(name.span, format!("this map cannot be evaluated: {stop}"))]
    })?;
    Reader { loader, location, language, text, name }.map(&evaluated).map_err(|error| vec![error])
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
        Shape::Bool => Data::Bool(matches!(value, Value::Scalar(Atom::Bool(true)))),
        _ => Data::Other,
    })
}
