//! Finds a value that no pattern matches, after Maranget's "Warnings for pattern matching".

use braidc_ir::interface::Primitive;
use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use crate::Result;
use crate::syntax::{Op, are_positions};
use crate::tree::{Pattern, Shape};
use crate::types::Type;

/// The search can take exponential time, so it may copy only this many cells of its matrix.
const MOST_CELLS: usize = 50_000_000;

pub fn exhaustive(cases: &[&Pattern], span: Span) -> Result<()> {
    let Some(value) = unmatched(cases, span)? else { return Ok(()) };
    Err(Diagnostic::new(span, format!("no case matches `{value}`")))
}

pub fn irrefutable(pattern: &Pattern) -> Result<()> {
    fn can_fail(pattern: &Pattern) -> bool {
        matches!(pattern.shape, Shape::Literal(_) | Shape::Construct(..))
            || pattern.parts().into_iter().any(can_fail)
    }
    let value = if can_fail(pattern) { unmatched(&[pattern], pattern.span)? } else { None };
    let Some(value) = value else { return Ok(()) };
    Err(Diagnostic::new(pattern.span, format!("this pattern does not match `{value}`"))
        .help(["only a `match` may have patterns that can fail"]))
}

fn unmatched(cases: &[&Pattern], span: Span) -> Result<Option<String>> {
    let rows = cases.iter().map(|case| vec![cell(case)]).collect();
    let found = Search { room: MOST_CELLS, span }.unmatched(rows, 1)?;
    Ok(found.and_then(|mut values| values.pop()))
}

/// None matches anything.
type Cell<'a> = Option<&'a Pattern>;
/// Its first column is last.
type Row<'a> = Vec<Cell<'a>>;

fn cell(pattern: &Pattern) -> Cell<'_> {
    match &pattern.shape {
        Shape::Wild | Shape::Bind(_) => None,
        Shape::Annotated(inner, _) => cell(inner),
        _ => Some(pattern),
    }
}

/// A way to make a value: a constructor, a truth value, or a record.
struct Maker {
    name: String,
    arity: usize,
}

/// All of them, if they are few.
fn makers(ty: &Type) -> Option<Vec<Maker>> {
    let maker = |name: &str, arity| Maker { name: name.to_owned(), arity };
    Some(match ty {
        Type::Primitive(Primitive::Bool) => vec![maker("false", 0), maker("true", 0)],
        Type::Record(fields) => vec![maker("", fields.len())],
        Type::Sum(cases) => cases.iter().map(|it| maker(&it.0, it.1.len())).collect(),
        _ => return None,
    })
}

fn maker_name(pattern: &Pattern) -> &'static str {
    match pattern.shape {
        Shape::Construct(name, _) => name.as_str(),
        Shape::Literal(Op::Bool(true)) => "true",
        Shape::Literal(Op::Bool(false)) => "false",
        _ => "",
    }
}

struct Search {
    room: usize,
    span: Span,
}

impl Search {
    /// A value for each column, such that no row matches them all.
    fn unmatched(&mut self, mut rows: Vec<Row>, width: usize) -> Result<Option<Vec<String>>> {
        let too_complex = || Diagnostic::new(self.span, "these patterns are too many to check");
        self.room = self.room.checked_sub(rows.len() * width).ok_or_else(too_complex)?;
        if rows.is_empty() {
            return Ok(Some(vec!["_".to_owned(); width]));
        }
        if rows.iter().any(|row| row.iter().all(Option::is_none)) {
            return Ok(None);
        }
        let heads: Vec<Cell> = rows.iter_mut().map(|row| row.pop().flatten()).collect();
        let ty = heads.iter().flatten().next().map(|head| &head.ty);
        let Some((ty, makers)) = ty.and_then(|ty| Some((ty, makers(ty)?))) else {
            let others = rows.into_iter().zip(heads).filter(|it| it.1.is_none()).map(|it| it.0);
            let found = self.unmatched(others.collect(), width - 1)?;
            return Ok(found.map(|values| [values, vec!["_".to_owned()]].concat()));
        };
        for maker in makers {
            let opened = rows.iter().zip(&heads).filter_map(|(row, head)| {
                let parts = match head {
                    None => vec![None; maker.arity],
                    Some(head) if maker_name(head) != maker.name => return None,
                    Some(head) => head.parts().into_iter().rev().map(cell).collect(),
                };
                Some([&row[..], &parts].concat())
            });
            if let Some(mut values) = self.unmatched(opened.collect(), width - 1 + maker.arity)? {
                let parts = values.split_off(width - 1).into_iter().rev();
                values.push(show(ty, &maker.name, parts));
                return Ok(Some(values));
            }
        }
        Ok(None)
    }
}

fn show(ty: &Type, name: &str, mut parts: impl Iterator<Item = String>) -> String {
    match ty {
        Type::Record(fields) if are_positions(fields.iter().map(|field| field.0)) => {
            format!("({})", parts.join(", "))
        }
        Type::Record(fields) => {
            let mut fields =
                fields.iter().zip(parts).map(|(it, part)| format!("{} = {part}", it.0));
            format!("{{{}}}", fields.join(", "))
        }
        Type::Sum(_) => parts.fold(format!("#{name}"), |text, part| {
            let is_atom = !part.starts_with('#') || !part.contains(' ');
            if is_atom { format!("{text} {part}") } else { format!("{text} ({part})") }
        }),
        _ => name.to_owned(),
    }
}
