//! The functions that a library has for each type, and their part of the manifest.

use braidc_ir::interface::{Catalogue, Form, Namespace, Primitive, TypeNumber};
use itertools::Itertools;
use serde_json::{Value, json};

use super::function::Function;
use super::{Library, identifier};

pub(super) fn stems(catalogue: &Catalogue) -> Vec<String> {
    let (mut taken, mut words, mut stems) = (Namespace::default(), Vec::new(), Vec::new());
    for listed in &catalogue.types {
        let word = |ty: &TypeNumber| -> &String { &words[*ty] };
        let own = match &listed.form {
            _ if listed.has_alias => listed.name.clone(),
            Form::Scalar(element) => element.name().to_owned(),
            Form::Array { rank, element, .. } => format!("arr{rank}d_{}", word(element)),
            Form::Record { fields, .. } if fields.is_empty() => "unit".to_owned(),
            Form::Record { is_tuple: true, fields } => {
                format!("tup{}_{}", fields.len(), fields.iter().map(|it| word(&it.1)).format("_"))
            }
            Form::Record { fields, .. } => {
                let fields = fields.iter().map(|(label, ty)| format!("__{label}_{}", word(ty)));
                format!("rec{}", fields.format(""))
            }
            Form::Sum(variants) => format!("sum_{}", variants.iter().map(|it| &it.0).format("_")),
        };
        stems.push(taken.claim(match &listed.form {
            Form::Array { rank, element, .. } if catalogue.scalar(*element).is_some() => {
                format!("{}_{rank}d", word(element))
            }
            _ => format!("opaque_{}", identifier(&own)),
        }));
        words.push(own);
    }
    stems
}

fn scalar_type(element: Primitive) -> String {
    match element {
        Primitive::Bool => "bool".to_owned(),
        Primitive::F32 => "float".to_owned(),
        Primitive::F64 => "double".to_owned(),
        _ => format!("{}int{}_t", if element.is_signed() { "" } else { "u" }, element.bits()),
    }
}

impl Library<'_> {
    pub(super) fn c_type(&self, ty: TypeNumber) -> String {
        let handle = || format!("struct {}_{} *", self.prefix, self.stems[ty]);
        self.catalogue.scalar(ty).map_or_else(handle, scalar_type)
    }

    /// Its name is the verb, the type's stem and any label.
    fn operation(
        &mut self,
        ty: TypeNumber,
        (verb, label): (&str, Option<&str>),
        operation: &'static str,
        finish: impl FnOnce(Function, &Self) -> Function,
    ) -> String {
        let words = [verb, &self.stems[ty]].into_iter().chain(label).join("_");
        let function = self.function(&identifier(&words), operation).on(ty);
        let function = finish(function, self);
        self.add(function)
    }

    pub(super) fn add_type(&mut self, ty: TypeNumber) {
        if self.catalogue.scalar(ty).is_some() {
            return;
        }
        self.open_section(ty);
        let mut described = match self.catalogue.types[ty].form.clone() {
            Form::Array { rank, element, .. } if self.catalogue.scalar(element).is_some() => {
                self.plain_array(ty, rank, element)
            }
            Form::Array { rank, element, columns } => {
                let mut array = self.opaque_array(ty, rank, element);
                if columns.is_empty() {
                    self.opaque(ty, "opaque_array", array)
                } else {
                    array["zip"] = self.joiner(ty, "zip", &columns).into();
                    array["fields"] = self.projections(ty, &columns);
                    self.opaque(ty, "record_array", array)
                }
            }
            Form::Record { fields, .. } => {
                let new = self.joiner(ty, "new", &fields);
                let record = json!({"new": new, "fields": self.projections(ty, &fields)});
                self.opaque(ty, "record", record)
            }
            Form::Sum(variants) => {
                let sum = self.sum(ty, &variants);
                self.opaque(ty, "sum", sum)
            }
            Form::Scalar(_) => unreachable!("a scalar has no functions"),
        };
        described["ctype"] = self.c_type(ty).into();
        described["ops"]["free"] = self
            .operation(ty, ("free", None), "free", |f, it| f.changed_input("obj", it.c_type(ty)))
            .into();
        self.types.insert(self.name(ty).to_owned(), described);
    }

    fn shape_and_index(&mut self, ty: TypeNumber, rank: usize, element: TypeNumber) -> Value {
        json!({
            "shape": self.operation(ty, ("shape", None), "shape", |f, it| {
                f.input("arr", it.c_type(ty)).giving("const int64_t *")
            }),
            "index": self.operation(ty, ("index", None), "index", |f, it| {
                f.output("out", it.c_type(element)).input("arr", it.c_type(ty)).numbers("i", rank)
            }),
        })
    }

    fn plain_array(&mut self, ty: TypeNumber, rank: usize, element: TypeNumber) -> Value {
        let mut ops = self.shape_and_index(ty, rank, element);
        let (handle, scalar) = (self.c_type(ty), self.c_type(element));
        let made = |f: Function| f.numbers("dim", rank).giving_handle(handle.clone());
        ops["new"] = json!(self.operation(ty, ("new", None), "copy_in", |f, _| {
            made(f.input("data", format!("{scalar} *")))
        }));
        ops["new_raw"] = json!(self.operation(ty, ("new_raw", None), "borrow", |f, _| {
            made(f.changed_input("data", "unsigned char *".to_owned()))
        }));
        ops["values"] = json!(self.operation(ty, ("values", None), "copy_out", |f, _| {
            f.input("arr", handle.clone()).output("data", scalar.clone())
        }));
        ops["values_raw"] = json!(self.operation(ty, ("values_raw", None), "data", |f, _| {
            f.input("arr", handle.clone()).giving("unsigned char *")
        }));
        json!({"kind": "array", "rank": rank, "elemtype": self.name(element), "ops": ops})
    }

    fn opaque(&mut self, ty: TypeNumber, key: &str, details: Value) -> Value {
        let ops = json!({
            "store": self.operation(ty, ("store", None), "store", |f, it| {
                f.input("obj", it.c_type(ty)).output("p", "void *".into()).output("n", "size_t".into())
            }),
            "restore": self.operation(ty, ("restore", None), "restore", |f, it| {
                f.input("p", "void *".into()).giving_handle(it.c_type(ty))
            }),
        });
        json!({"kind": "opaque", "ops": ops, key: details})
    }

    fn opaque_array(&mut self, ty: TypeNumber, rank: usize, element: TypeNumber) -> Value {
        let mut array = self.shape_and_index(ty, rank, element);
        array["rank"] = rank.into();
        array["elemtype"] = self.name(element).into();
        array["new"] = json!(self.operation(ty, ("new", None), "gather", |f, it| {
            let f = f.output("out", it.c_type(ty));
            f.changed_input("elems", it.c_type(element) + "*").numbers("dim", rank)
        }));
        array["set"] = json!(self.operation(ty, ("set", None), "set", |f, it| {
            let f = f.changed_input("arr", it.c_type(ty));
            f.input("elem", it.c_type(element)).numbers("i", rank)
        }));
        array
    }

    /// Takes a value for each part, and gives the whole.
    fn making(
        &self,
        f: Function,
        ty: TypeNumber,
        parts: impl Iterator<Item = TypeNumber>,
    ) -> Function {
        let input = |f: Function, (at, part)| f.input(&format!("v{at}"), self.c_type(part));
        parts.enumerate().fold(f.output("out", self.c_type(ty)), input)
    }

    fn joiner(&mut self, ty: TypeNumber, verb: &str, parts: &[(String, TypeNumber)]) -> String {
        let parts = parts.iter().map(|(_, part)| *part);
        self.operation(ty, (verb, None), "join", |f, it| it.making(f, ty, parts))
    }

    fn projections(&mut self, ty: TypeNumber, parts: &[(String, TypeNumber)]) -> Value {
        let projection = |(at, (label, part)): (usize, &(String, TypeNumber))| {
            let project = self.operation(ty, ("project", Some(label)), "project", |f, it| {
                f.part(at).output("out", it.c_type(*part)).input("obj", it.c_type(ty))
            });
            json!({"name": label, "type": self.name(*part), "project": project})
        };
        parts.iter().enumerate().map(projection).collect()
    }

    fn sum(&mut self, ty: TypeNumber, variants: &[(String, Vec<TypeNumber>)]) -> Value {
        let variant = self.operation(ty, ("variant", None), "variant", |f, it| {
            f.input("obj", it.c_type(ty)).giving("int")
        });
        let described = |(at, (label, payload)): (usize, &(String, Vec<TypeNumber>))| {
            let parts = || payload.iter().copied();
            let construct = self.operation(ty, ("new", Some(label)), "construct", |f, it| {
                it.making(f.part(at), ty, parts())
            });
            let destruct = self.operation(ty, ("destruct", Some(label)), "destruct", |f, it| {
                let output = |f: Function, (at, part)| f.output(&format!("v{at}"), it.c_type(part));
                parts().enumerate().fold(f.part(at), output).input("obj", it.c_type(ty))
            });
            let payload = parts().map(|part| self.name(part)).collect_vec();
            json!({"name": label, "construct": construct, "destruct": destruct, "payload": payload})
        };
        let variants = variants.iter().enumerate().map(described).collect_vec();
        json!({"variant": variant, "variants": variants})
    }
}
