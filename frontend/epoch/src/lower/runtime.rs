//! What programs need of their target: the console, the command line, and buffers. These are bound
//! as externals are.

use braidc_externals::{Binding, Code, ForeignType, Implementation, Shape, Source, Target};
use braidc_ir::{Atom, Type};
use braidc_source::Span;

use super::Lowering;
use super::memory::block_type;
use crate::bindings::{CSignature, Crossing};

const SUPPORT: &str = include_str!("../../../../stdlib/epoch/support.c");

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(super) enum Service {
    Print,
    Read,
    Stop,
    CountArguments,
    Argument,
    ShowReal,
    ParseReal,
    New,
    Copy,
    IsOpen,
    Size,
    Load,
    Store,
    Narrow,
    Widen,
}

impl Service {
    /// Its name in the C runtime or in `support.c`, and its type.
    fn in_c(self) -> (&'static str, CSignature) {
        let text = |ty| (Shape::Seq(Box::new(Shape::Char)), ty);
        let (int, bits, truth) =
            ((Shape::Int, "int64_t"), (Shape::Int64, "int64_t"), (Shape::Bool, "bool"));
        let (real, buffer, void) =
            ((Shape::Float, "float"), (Shape::Abstract, "void *"), (Shape::Record(vec![]), "void"));
        let of = |params: &[&Crossing], result: &Crossing, finaliser| CSignature {
            params: params.iter().map(|&it| it.clone()).collect(),
            result: result.clone(),
            finaliser,
        };
        let frees = Some("epoch_free_buffer");
        match self {
            Service::Print => ("br_print", of(&[&text("bytes")], &void, None)),
            Service::Read => ("br_read_line", of(&[], &text("bytes"), Some("free"))),
            Service::Stop => ("br_stop_with", of(&[&text("br_any")], &void, None)),
            Service::CountArguments => ("br_count_arguments", of(&[], &int, None)),
            Service::Argument => ("br_argument", of(&[&int], &text("const char *"), None)),
            Service::ShowReal => ("epoch_show_real", of(&[&real], &text("const char *"), None)),
            Service::ParseReal => ("epoch_parse_real", of(&[&text("bytes")], &real, None)),
            Service::New => ("epoch_new_buffer", of(&[&int], &buffer, frees)),
            Service::Copy => ("epoch_copy_buffer", of(&[&buffer, &truth], &buffer, frees)),
            Service::IsOpen => ("epoch_is_open", of(&[&buffer], &truth, None)),
            Service::Size => ("epoch_size", of(&[&buffer], &int, None)),
            Service::Load => ("epoch_load", of(&[&buffer, &int, &int], &bits, None)),
            Service::Store => ("epoch_store", of(&[&buffer, &int, &int, &bits], &void, None)),
            Service::Narrow => ("epoch_narrow", of(&[&text("bytes")], &buffer, frees)),
            Service::Widen => ("epoch_widen", of(&[&buffer, &int], &text("bytes"), None)),
        }
    }

    /// Its expression and its type, if the OCaml target does not use the C.
    fn in_ocaml(self) -> Option<(&'static str, &'static str)> {
        Some(match self {
            Service::Print => ("br_writing print_string", "string -> unit"),
            Service::Read => (
                "fun () -> try read_line () with End_of_file | Sys_error _ -> \"\"",
                "unit -> string",
            ),
            Service::Stop => ("br_stop_with", "string -> unit"),
            Service::CountArguments => ("fun () -> Array.length Sys.argv", "unit -> int"),
            Service::Argument => ("Array.get Sys.argv", "int -> string"),
            _ => return None,
        })
    }

    fn bind(self, target: Target) -> Binding {
        let (ident, signature) = self.in_c();
        let code = match self.in_ocaml().filter(|_| target == Target::Ocaml) {
            Some((expr, ty)) => Code::Ocaml {
                expr: expr.to_owned(),
                ty: ForeignType::parse(ty).expect("it is a type"),
            },
            None => signature.code(ident.to_owned()),
        };
        let support =
            || Source { language: Target::C, name: "support".to_owned(), code: SUPPORT.to_owned() };
        let sources = Vec::from_iter(self.in_ocaml().is_none().then(support));
        let implementation =
            Implementation { code, packages: vec![], sources, origin: Span { start: 0, end: 0 } };
        Binding::cheapest(&signature.declaration(ident), &[implementation], target)
            .expect("its type converts")
    }
}

impl Lowering<'_> {
    pub(super) fn serve(&mut self, service: Service, args: &[Atom]) -> Atom {
        let binding = self.services.remove(&service).unwrap_or_else(|| service.bind(self.target));
        let result = match service.in_c().1.result.0 {
            Shape::Int | Shape::Int64 => Type::INT,
            Shape::Bool => Type::BOOL,
            Shape::Float => Type::F32,
            Shape::Seq(_) => block_type(),
            _ => Type::Any,
        };
        let value = self.call_foreign(&binding, args, &result, None);
        self.services.insert(service, binding);
        value
    }
}
