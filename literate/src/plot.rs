//! `:plot2d`.

use itertools::Itertools;

use crate::chart::{self, Marks, Series};
use crate::datum::{Datum, is_tuple};
use crate::settings::Settings;
use crate::{Expr, Result, Session, fail};

pub fn draw(session: &mut Session, expr: &Expr, settings: &Settings) -> Result<String> {
    let datum = session.evaluate(expr)?;
    let mut all = Vec::new();
    for (label, datum) in labelled(session, datum)? {
        let [xs, ys] = &columns(session, datum.clone())?[..] else {
            return datum.is_not("a pair of arrays, or an array of pairs");
        };
        let points = xs.iter().copied().zip(ys.iter().copied()).collect();
        all.push(Series { label, marks: Marks::Line(points) });
    }
    chart::svg(&all, settings)
}

/// Each field of a record is drawn under its label. Anything else is drawn alone, without one.
pub fn labelled(session: &mut Session, datum: Datum) -> Result<Vec<(String, Datum)>> {
    let fields = session.fields(&datum)?.filter(|fields| !is_tuple(fields));
    Ok(fields.unwrap_or_else(|| vec![(String::new(), datum)]))
}

/// One array or more, all of one length.
pub fn columns(session: &mut Session, datum: Datum) -> Result<Vec<Vec<f64>>> {
    let fields = session.columns(&datum)?.filter(|fields| !fields.is_empty());
    let parts = fields.map_or(vec![datum], |it| it.into_iter().map(|(_, part)| part).collect());
    let columns: Vec<_> = parts.into_iter().map(|part| numbers(session, part)).try_collect()?;
    if !columns.iter().map(Vec::len).all_equal() {
        let lengths = columns.iter().map(Vec::len).format(", ");
        return fail(format!("the arrays must have one length, but have {lengths}"));
    }
    Ok(columns)
}

pub fn numbers(session: &mut Session, datum: Datum) -> Result<Vec<f64>> {
    let array = session.plain(datum, "an array of numbers", |ty| ty.shape.len() == 1)?;
    Ok(array.elements().map(|scalar| scalar.to_f64()).collect())
}
