//! The C type of each IR type, and the declarations that those need.

use braidc_ir::{Scalar, Type};
use indexmap::IndexMap;
use itertools::Itertools;

use crate::Emitter;

/// Top-level items by name, each after those that it uses.
#[derive(Default)]
pub struct Declarations(IndexMap<String, String>);

impl Declarations {
    pub fn into_items(self) -> impl Iterator<Item = String> {
        self.0.into_values()
    }
}

/// The word that stands for the type in the names of structs and of the runtime's functions.
pub fn word(ty: &Type) -> String {
    match ty {
        Type::Scalar(Scalar::Bool) => "bool",
        Type::Scalar(Scalar::Int) => "int",
        Type::Scalar(Scalar::U64) => "word",
        Type::Scalar(Scalar::F64) => "real",
        Type::Scalar(Scalar::F32) => "single",
        Type::Scalar(narrow @ Scalar::Narrow { .. }) => narrow.name(),
        Type::Lanes(Scalar::F32) => "singles",
        Type::Lanes(narrow @ Scalar::Narrow { .. }) => return format!("{}s", narrow.name()),
        Type::Lanes(Scalar::Bool) => "mask",
        Type::Lanes(Scalar::Int | Scalar::U64) => "ints",
        Type::Lanes(Scalar::F64) => "reals",
        Type::Function(_) => "closure",
        Type::Any => "any",
        Type::Array(element) => return format!("array_{}", word(element)),
        Type::Scalar(Scalar::Prob) | Type::Lanes(Scalar::Prob) | Type::Tuple(_) | Type::Sum(_) => {
            unreachable!("the passes remove {ty}")
        }
    }
    .to_owned()
}

/// A call that does `retain` or `release`.
pub fn counting(verb: &str, value: &str, ty: &Type) -> String {
    match ty {
        Type::Any => format!("br_{verb}_any({value})"),
        Type::Array(_) => format!("br_{verb}({value}.owner)"),
        _ => format!("br_{verb}((br_object *){value})"),
    }
}

/// A declarator, with a pointer's star beside the name.
pub fn declare(ty: &str, name: &str) -> String {
    if ty.ends_with('*') { format!("{ty}{name}") } else { format!("{ty} {name}") }
}

impl Emitter<'_> {
    /// Adds a top-level item unless there is one of its name, and gives the name.
    pub(crate) fn declared(&self, name: String, item: impl FnOnce(&str) -> String) -> String {
        if !self.declarations.borrow().0.contains_key(&name) {
            let item = item(&name);
            self.declarations.borrow_mut().0.insert(name.clone(), item);
        }
        name
    }

    pub(crate) fn c_type(&self, ty: &Type) -> String {
        match ty {
            Type::Scalar(Scalar::Bool) => "bool".to_owned(),
            Type::Scalar(Scalar::Int) => "int64_t".to_owned(),
            Type::Scalar(Scalar::U64) => "uint64_t".to_owned(),
            Type::Scalar(Scalar::F32) => "float".to_owned(),
            Type::Scalar(Scalar::Narrow { bits, is_signed }) => {
                format!("{}int{bits}_t", if *is_signed { "" } else { "u" })
            }
            Type::Scalar(_) => "double".to_owned(),
            Type::Function(_) => "br_closure *".to_owned(),
            Type::Array(element) => self.declared(format!("struct {}", word(ty)), |name| {
                let data = declare(&self.c_type(element), "*data");
                format!("{name} {{\n  int64_t size;\n  {data};\n  br_object *owner;\n}};")
            }),
            _ => format!("br_{}", word(ty)),
        }
    }

    /// Several results are a struct with the fields `r0`, `r1` and so on.
    pub(crate) fn result_type(&self, results: &[Type]) -> String {
        match results {
            [] => "void".to_owned(),
            [only] => self.c_type(only),
            _ => self.declared(
                format!("struct results_{}", results.iter().map(word).join("_and_")),
                |name| {
                    let field =
                        |(at, ty)| format!("  {};\n", declare(&self.c_type(ty), &format!("r{at}")));
                    format!("{name} {{\n{}}};", results.iter().enumerate().map(field).join(""))
                },
            ),
        }
    }

    /// The name of a function from a size to a new array.
    pub(crate) fn allocator(&self, array: &Type) -> String {
        if *array == Type::Any {
            return "br_new_array".to_owned();
        }
        self.declared(format!("br_new_{}", word(array)), |name| {
            let element = array.element().expect("only arrays are allocated");
            let (array, element_type) = (self.c_type(array), self.c_type(element));
            let drop = if element.is_managed() {
                self.element_dropper(element)
            } else {
                "NULL".to_owned()
            };
            format!(
                "static inline {array} {name}(int64_t size) {{
  br_object *owner = br_allocate(size, sizeof({element_type}), {drop});
  return ({array}){{size, br_elements(owner), owner}};
}}"
            )
        })
    }

    /// The name of the function for `With`, or for `Paste`.
    pub(crate) fn updater(&self, ty: &Type, pastes: bool) -> String {
        let (array, element) =
            (self.c_type(ty), self.c_type(ty.element().expect("it is an array")));
        let (verb, value, change) = match pastes {
            true => (
                "paste",
                &array,
                "if (value.size > 0) __builtin_memcpy(array.data + at, value.data, value.size * sizeof *value.data)",
            ),
            false => ("with", &element, "array.data[at] = value"),
        };
        let own = self.owner(ty);
        self.declared(format!("br_{verb}_{}", word(ty)), |name| {
            format!(
                "BR_INLINE {array} {name}({array} array, int64_t at, {value} value) {{
  array = {own}(array);
  {change};
  return array;
}}"
            )
        })
    }

    /// The name of the function for `Own`.
    pub(crate) fn owner(&self, ty: &Type) -> String {
        let array = self.c_type(ty);
        self.declared(format!("br_own_{}", word(ty)), |name| {
            format!(
                "BR_INLINE {array} {name}({array} array) {{
  if (BR_RARE(!array.owner || array.owner->references != 1)) {{
    array.owner = br_own_copy(array.owner, array.data, array.size, sizeof *array.data);
    array.data = br_elements(array.owner);
  }}
  return array;
}}"
            )
        })
    }

    fn element_dropper(&self, element: &Type) -> String {
        self.declared(format!("br_drop_each_{}", word(element)), |name| {
            let (data, release) =
                (declare(&self.c_type(element), "*data"), counting("release", "data[at]", element));
            format!(
                "static void {name}(br_object *owner) {{
  {data} = br_elements(owner);
  for (int64_t at = 0; at < owner->length; at++)
    {release};
}}"
            )
        })
    }

    /// The name of a function that gives the integers or the floats of the arguments.
    pub(crate) fn tape_reader(&self, element: Type) -> String {
        self.declared(format!("br_argument_{}s", word(&element)), |name| {
            let (floats, array) = (element == Type::F64, self.c_type(&Type::array(element)));
            format!(
                "static {array} {name}(void) {{
  {array} tape = {{0, NULL, NULL}};
  tape.data = br_argument_tape({floats}, &tape.size);
  return tape;
}}"
            )
        })
    }
}
