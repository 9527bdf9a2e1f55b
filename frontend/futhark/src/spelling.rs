//! How an entry point was written, which is what the clients of a server or a library see.

use braidc_ir::interface::{Notes, Spelling};
use itertools::Itertools;

use crate::scope::{Item, Scope, Space};
use crate::syntax::{Definition, Pattern, Shape, TypeArgument, TypeExpr, TypeForm};
use crate::typed::Written;
use crate::types::Type;

/// `ty` is the definition's whole type.
pub fn of_entry(definition: &Definition, ty: &Type, scope: &Scope) -> Written {
    let function = &definition.function;
    let notes = |pattern| Notes {
        name: name_of(pattern),
        spelling: of_pattern(pattern, scope),
        is_unique: false,
    };
    let (mut params, mut result) =
        (function.params.iter().map(notes).collect_vec(), function.result.as_ref());
    while let Some(TypeForm::Function(name, parts)) = result.map(|ty| &ty.form) {
        let name = name.map(|name| name.text.to_string());
        params.push(Notes { name, spelling: of_type(&parts[0], scope), is_unique: false });
        result = Some(&parts[1]);
    }
    let arrows = ty.arrows().collect_vec();
    // An alias of a function's type says nothing of that function's result.
    let result = result.filter(|_| params.len() == arrows.len());
    params.resize_with(arrows.len(), Notes::default);
    params.iter_mut().zip(&arrows).for_each(|(param, arrow)| param.is_unique = arrow.consumes);
    let result = Notes {
        name: None,
        spelling: result.map(|ty| of_type(ty, scope)).unwrap_or_default(),
        is_unique: result.is_some_and(|ty| matches!(ty.form, TypeForm::Unique(_))),
    };
    Written { params, result, attributes: definition.attributes.clone() }
}

fn name_of(pattern: &Pattern) -> Option<String> {
    match &pattern.shape {
        Shape::Bind(name) => Some(name.to_string()),
        Shape::Annotated(inner, _) => name_of(inner),
        _ => None,
    }
}

fn of_pattern(pattern: &Pattern, scope: &Scope) -> Spelling {
    match &pattern.shape {
        Shape::Annotated(_, ty) => of_type(ty, scope),
        Shape::Record(fields) => Spelling::of_parts(
            fields.iter().map(|(label, field)| (label.to_string(), of_pattern(field, scope))),
        ),
        _ => Spelling::default(),
    }
}

/// An alias that takes types names no one type, so it is left out.
pub fn of_type(ty: &TypeExpr, scope: &Scope) -> Spelling {
    match &ty.form {
        TypeForm::Named(path, args) => match scope.lookup(Space::Type, path) {
            Ok(Item::Type(meaning))
                if args.iter().all(|it| matches!(it, TypeArgument::Size(_))) =>
            {
                let alias = Some(path.iter().map(|name| name.text).join("."));
                Spelling { alias, ..meaning.spelling.clone() }
            }
            _ => Spelling::default(),
        },
        TypeForm::Array(_, row) => Spelling::array(of_type(row, scope)),
        TypeForm::Record(fields) => Spelling::of_parts(
            fields.iter().map(|(label, field)| (label.to_string(), of_type(field, scope))),
        ),
        TypeForm::Sum(variants) => Spelling::of_parts(variants.iter().map(|(label, payload)| {
            let parts = payload.iter().enumerate();
            let parts = parts.map(|(at, part)| (at.to_string(), of_type(part, scope)));
            (label.to_string(), Spelling::of_parts(parts))
        })),
        TypeForm::Unique(inner) | TypeForm::Exists(_, inner) => of_type(inner, scope),
        TypeForm::Function(..) => Spelling::default(),
    }
}
