//! Orders a `sem`'s cases by the sets of values that they match. Types are open, and not known yet.

use std::cmp::Reverse;

use braidc_source::{Diagnostic, Diagnostics};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::langs::{Languages, Sem};
use crate::syntax::{CaseId, Label, Literal, Pattern, PatternShape};

pub(super) struct Specificity<'a> {
    langs: &'a Languages,
    /// Of two cases, the one that matches more, if they are not disjoint.
    wider: FxHashMap<(CaseId, CaseId), Option<CaseId>>,
    pub errors: Diagnostics,
}

impl<'a> Specificity<'a> {
    pub fn new(langs: &'a Languages) -> Self {
        Specificity { langs, wider: FxHashMap::default(), errors: Vec::new() }
    }

    /// A case lies inside more cases than any that it lies inside does.
    pub fn order(&mut self, sem: &Sem) -> Vec<CaseId> {
        let mut inside: FxHashMap<CaseId, usize> = FxHashMap::default();
        let head = |case: CaseId| head_of(&self.langs.cases[case].pattern);
        let heads = sem.cases.iter().map(|&case| (case, head(case))).collect_vec();
        for (&(a, a_head), &(b, b_head)) in heads.iter().tuple_combinations() {
            if a_head.zip(b_head).is_none_or(|(a, b)| a == b)
                && let Some(wider) = self.wider(sem, a, b)
            {
                *inside.entry(if wider == a { b } else { a }).or_default() += 1;
            }
        }
        sem.cases.iter().copied().sorted_by_key(|case| Reverse(inside.get(case).copied())).collect()
    }

    fn wider(&mut self, sem: &Sem, a: CaseId, b: CaseId) -> Option<CaseId> {
        *self.wider.entry((a, b)).or_insert_with(|| {
            let (first, second) = (&self.langs.cases[a].pattern, &self.langs.cases[b].pattern);
            let exists = |in_first, in_second| is_inhabited(vec![(first, in_first), (second, in_second)], vec![]);
            let problem = match exists(true, true).then(|| (exists(true, false), exists(false, true)))? {
                (true, false) => return Some(a),
                (false, true) => return Some(b),
                (true, true) => "overlap, and neither lies inside the other",
                (false, false) => "match the same values",
            };
            let diagnostic = Diagnostic::new(second.span, format!("two cases of `{}` {problem}", sem.name.text));
            let help = "cases are chosen by specificity, not by order: exclude one from the other with `& !`";
            self.errors.push(diagnostic.cause(first.span, "the other case").help([help]));
            None
        })
    }
}

fn head_of(pattern: &Pattern) -> Option<crate::syntax::ConId> {
    match &pattern.shape {
        PatternShape::Con(_, id, _) => Some(*id),
        PatternShape::And(sides) => sides.iter().find_map(head_of),
        _ => None,
    }
}

/// A pattern, and whether a value must match it or must not.
type Demand<'p> = (&'p Pattern, bool);

/// Whether some value meets all the demands. Those that are `plain` have no connective on top.
fn is_inhabited<'p>(mut pending: Vec<Demand<'p>>, mut plain: Vec<Demand<'p>>) -> bool {
    while let Some((pattern, matches)) = pending.pop() {
        match (&pattern.shape, matches) {
            (PatternShape::Wild | PatternShape::Bind(..), true) => {}
            (PatternShape::Wild | PatternShape::Bind(..), false) => return false,
            (PatternShape::Not(inner), _) => pending.push((inner, !matches)),
            (PatternShape::And(sides), true) | (PatternShape::Or(sides), false) => {
                pending.extend(sides.iter().map(|side| (side, matches)))
            }
            (PatternShape::And(sides), false) | (PatternShape::Or(sides), true) => {
                return sides.iter().any(|side| {
                    is_inhabited([pending.as_slice(), &[(side, matches)]].concat(), plain.clone())
                });
            }
            _ => plain.push((pattern, matches)),
        }
    }
    match plain.first().map(|(pattern, _)| &pattern.shape) {
        Some(PatternShape::Literal(literal)) => has_literal(&plain, *literal),
        Some(PatternShape::Con(..)) => has_variant(&plain),
        Some(PatternShape::Record(..)) => has_record(&plain),
        Some(_) => has_sequence(&plain),
        None => true,
    }
}

fn has_literal(demands: &[Demand], sample: Literal) -> bool {
    let literal = |pattern: &Pattern| {
        if let PatternShape::Literal(literal) = pattern.shape { Some(literal) } else { None }
    };
    let suits = |value: Literal| {
        demands.iter().all(|&(pattern, matches)| (literal(pattern) == Some(value)) == matches)
    };
    match (sample, demands.iter().find(|(_, matches)| *matches)) {
        (_, Some((pattern, _))) => literal(pattern).is_some_and(suits),
        (Literal::Bool(_), None) => suits(Literal::Bool(true)) || suits(Literal::Bool(false)),
        (_, None) => true,
    }
}

fn has_variant(demands: &[Demand]) -> bool {
    let Some(wanted) =
        demands.iter().find(|(_, matches)| *matches).map(|(pattern, _)| head_of(pattern))
    else {
        return true;
    };
    let (same, others): (Vec<Demand>, Vec<Demand>) =
        demands.iter().partition(|(pattern, _)| head_of(pattern) == wanted);
    let payloads = same.into_iter().flat_map(|(pattern, matches)| {
        pattern.parts().into_iter().map(move |payload| (payload, matches))
    });
    others.iter().all(|(_, matches)| !matches) && is_inhabited(payloads.collect(), vec![])
}

fn has_record(demands: &[Demand]) -> bool {
    fn fields(pattern: &Pattern) -> Vec<(Label, &Pattern)> {
        let PatternShape::Record(fields, _) = &pattern.shape else { return vec![] };
        fields.iter().map(|(label, field)| (*label, field)).collect()
    }
    let rows = demands.iter().map(|&(pattern, matches)| (fields(pattern), matches));
    has_product(&rows.collect_vec(), &mut Vec::new())
}

/// Beyond the longest front and back together, all lengths behave alike.
fn has_sequence(demands: &[Demand]) -> bool {
    fn edges(pattern: &Pattern) -> (&[Pattern], bool, &[Pattern]) {
        let PatternShape::Seq { front, middle, back } = &pattern.shape else {
            return (&[], true, &[]);
        };
        (front, middle.is_some(), back)
    }
    let longest = |edge: fn(&Pattern) -> usize| {
        demands.iter().map(|(pattern, _)| edge(pattern)).max().unwrap_or(0)
    };
    (0..=longest(|it| edges(it).0.len()) + longest(|it| edges(it).2.len()) + 1).any(|length| {
        let mut rows = Vec::new();
        for &(pattern, matches) in demands {
            let (front, is_open, back) = edges(pattern);
            if length == front.len() + back.len() || is_open && length > front.len() + back.len() {
                rows.push((
                    (0..).zip(front).chain((length - back.len()..).zip(back)).collect(),
                    matches,
                ));
            } else if matches {
                return false;
            }
        }
        has_product(&rows, &mut Vec::new())
    })
}

/// To match a row is to match all its parts, and to miss it is to miss one.
fn has_product<'p, K: Copy + PartialEq>(
    rows: &[(Vec<(K, &'p Pattern)>, bool)],
    chosen: &mut Vec<(K, Demand<'p>)>,
) -> bool {
    let Some(((parts, matches), rest)) = rows.split_first() else { return true };
    let mut works = |added: &[(K, &'p Pattern)]| {
        let before = chosen.len();
        chosen.extend(added.iter().map(|&(key, part)| (key, (part, *matches))));
        let demands_on = |key: K| {
            chosen.iter().filter(|(other, _)| *other == key).map(|(_, demand)| *demand).collect()
        };
        let found = added.iter().all(|&(key, _)| is_inhabited(demands_on(key), vec![]))
            && has_product(rest, chosen);
        chosen.truncate(before);
        found
    };
    if *matches { works(parts) } else { parts.chunks(1).any(works) }
}
