//! `:hist`: the distribution of weighted draws.

use itertools::Itertools;

use crate::chart::{self, Marks, Series};
use crate::datum::Datum;
use crate::plot::{labelled, numbers};
use crate::settings::Settings;
use crate::{Expr, Result, Session, fail};

const DEFAULT_SAMPLES: u32 = 100_000;
const DEFAULT_BINS: u32 = 50;
/// Whole numbers get a bar each, if they need no more than this.
const MOST_UNIT_BARS: f64 = 200.0;
/// The share of the weight that may lie beyond each end, so that a long tail does not set the scale.
const TAIL: f64 = 0.001;

pub fn draw(session: &mut Session, expr: &Expr, settings: &Settings) -> Result<String> {
    let datum = session.evaluate(expr)?;
    let mut all = Vec::new();
    for (name, datum) in labelled(session, datum)? {
        let (values, log_weights) = draws(session, datum, settings)?;
        for (field, column) in components(session, values, settings)? {
            let label = [&name, &field].into_iter().filter(|it| !it.is_empty()).join(".");
            let values = numbers(session, column)?;
            let weighted = weighted(values, log_weights.as_deref())?;
            all.push(Series { label, marks: Marks::Bars(bars(&weighted, settings)) });
        }
    }
    chart::svg(&all, settings)
}

/// The values, and the logarithms of their weights if they have any.
fn draws(
    session: &mut Session,
    mut datum: Datum,
    settings: &Settings,
) -> Result<(Datum, Option<Vec<f64>>)> {
    if let Datum::Function(sampler) = &datum {
        let missing = sampler.entry.params[sampler.args.len()..].iter();
        if !missing.map(|param| param.ty.name.as_str()).eq(["u64", "i64"]) {
            return datum.is_not("a sampler with all its arguments");
        }
        let given =
            [settings.seed.unwrap_or(0), settings.samples.unwrap_or(DEFAULT_SAMPLES).into()];
        let args = given.map(|number| Datum::Number(number.to_string()));
        let call = session.extended(sampler.clone(), args.into())?;
        datum = session.finish(call)?;
    }
    Ok(match session.tuple(&datum)?.as_deref() {
        Some([values, weights]) => (values.clone(), Some(numbers(session, weights.clone())?)),
        _ => (datum, None),
    })
}

/// An array of tuples gives an array for each part.
fn components(
    session: &mut Session,
    values: Datum,
    settings: &Settings,
) -> Result<Vec<(String, Datum)>> {
    let mut columns =
        session.columns(&values)?.unwrap_or_else(|| vec![(String::new(), values.clone())]);
    let Some(field) = &settings.field else { return Ok(columns) };
    match columns.iter().position(|(label, _)| label == field) {
        Some(at) => Ok(vec![(String::new(), columns.remove(at).1)]),
        None => values.is_not(&format!("draws with the field `{field}`")),
    }
}

/// The values in order, each with its share of the weight.
fn weighted(values: Vec<f64>, log_weights: Option<&[f64]>) -> Result<Vec<(f64, f64)>> {
    let log_weights = log_weights.map_or_else(|| vec![0.0; values.len()], <[f64]>::to_vec);
    if values.len() != log_weights.len() {
        return fail(format!(
            "there are {} values, but {} weights",
            values.len(),
            log_weights.len()
        ));
    }
    let largest = log_weights.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    if largest == f64::NEG_INFINITY {
        return fail("no draw has any weight");
    }
    let weights = log_weights.iter().map(|weight| (weight - largest).exp());
    let total: f64 = weights.clone().sum();
    let mut draws = values.into_iter().zip(weights.map(|weight| weight / total)).collect_vec();
    draws.retain(|&(_, share)| share != 0.0);
    if !draws.iter().all(|(value, share)| value.is_finite() && share.is_finite()) {
        return fail("a draw's value or weight is infinite or not a number");
    }
    draws.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(draws)
}

/// The first value at which the weight so far passes that of a tail.
fn end_of_tail<'a>(draws: impl Iterator<Item = &'a (f64, f64)>) -> f64 {
    let mut passed = 0.0;
    let mut within = draws.skip_while(|(_, share)| {
        passed += share;
        passed <= TAIL
    });
    within.next().expect("the shares add up to 1").0
}

/// Each bar's ends and height. Its area is its share of all the weight.
fn bars(draws: &[(f64, f64)], settings: &Settings) -> Vec<(f64, f64, f64)> {
    let (mut low, mut high) = settings
        .range
        .unwrap_or_else(|| (end_of_tail(draws.iter()), end_of_tail(draws.iter().rev())));
    let mut count = settings.bins.unwrap_or(DEFAULT_BINS) as usize;
    if settings.bins.is_none() && draws.iter().all(|(value, _)| value.fract() == 0.0) {
        // Bins must hold equally many whole numbers, or the bars would look like a comb.
        let numbers = (high.floor() - low.ceil() + 1.0).max(1.0);
        let width = if numbers <= MOST_UNIT_BARS { 1.0 } else { (numbers / count as f64).ceil() };
        count = (numbers / width).ceil() as usize;
        low = low.ceil() - 0.5;
        high = low + width * count as f64;
    } else if low == high {
        (low, high, count) = (low - 0.5, high + 0.5, 1);
    }
    let (width, mut shares) = ((high - low) / count as f64, vec![0.0; count]);
    for (value, share) in draws.iter().filter(|(value, _)| (low..=high).contains(value)) {
        shares[(((value - low) / width) as usize).min(count - 1)] += share;
    }
    let edge = |at: usize| low + width * at as f64;
    shares.iter().enumerate().map(|(at, share)| (edge(at), edge(at + 1), share / width)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bars_hold_their_share_of_weights_beyond_the_range_of_a_double() {
        let log_weights = [3f64.ln(), 0.0, 4f64.ln(), f64::NEG_INFINITY].map(|it| it - 5000.0);
        let draws = weighted(vec![2.0, 0.0, 2.0, 9.0], Some(&log_weights)).unwrap();
        let found = bars(&draws, &Settings::default());
        let rounded = found.iter().map(|&(low, high, height)| (low, high, (height * 8e6).round()));
        assert_eq!(rounded.collect_vec(), [(-0.5, 0.5, 1e6), (0.5, 1.5, 0.0), (1.5, 2.5, 7e6)]);
    }

    #[test]
    fn a_range_shows_a_part_of_the_density_and_an_outlier_does_not_set_the_scale() {
        let values = (0..4000).map(|at| (f64::from(at) + 0.5) / 1000.0).chain([1e9]).collect();
        let draws = weighted(values, None).unwrap();
        assert!(bars(&draws, &Settings::default()).last().unwrap().1 < 4.0);
        let part = Settings { range: Some((1.0, 2.0)), bins: Some(4), ..Settings::default() };
        let heights = bars(&draws, &part).into_iter().map(|bar| (bar.2 * 4001.0).round());
        assert_eq!(heights.collect_vec(), [1000.0; 4]);
    }
}
