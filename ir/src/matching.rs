//! Compiles pattern matching to decision trees, for every front end.
//!
//! This is the matrix method of Maranget, "Compiling pattern matching to good decision trees"
//! (2008), testing the first row's leftmost constructor. Each arm is a closure, which serves as
//! its join point: the simplifier inlines it where it is small or reached once.

use std::cell::Cell;

use crate::{Atom, Build, Position, Prim, Type};

#[derive(Clone)]
pub enum Pattern {
    Any,
    /// Passes the value as this argument of the arm.
    Bind(usize),
    Bool(bool),
    Tuple(Vec<Pattern>),
    Case(usize, Box<Pattern>),
}

/// Calls the closure of the first arm whose pattern matches, or fails at `position`.
pub fn compile(
    builder: &mut impl Build,
    subject: Atom,
    arms: &[(Pattern, Atom)],
    results: &[Type],
    position: &Position,
) -> Vec<Atom> {
    let row = |(pattern, arm): &(Pattern, Atom)| Row {
        tests: vec![(subject, pattern.clone())],
        bound: Vec::new(),
        arm: *arm,
    };
    let rows = arms.iter().map(row).collect();
    Match { results, position, budget: Cell::new(64 * arms.len()) }.decide(builder, rows, None)
}

#[derive(Clone)]
struct Row {
    tests: Vec<(Atom, Pattern)>,
    bound: Vec<(usize, Atom)>,
    arm: Atom,
}

struct Match<'a> {
    results: &'a [Type],
    position: &'a Position,
    /// Trees can grow exponentially. After this many tests, the rows left are tried in turn.
    budget: Cell<usize>,
}

impl Row {
    /// Takes the tests that cannot fail out of the row.
    fn bind(&mut self) {
        self.tests.retain(|(value, pattern)| match pattern {
            Pattern::Any => false,
            Pattern::Bind(argument) => {
                self.bound.push((*argument, *value));
                false
            }
            Pattern::Bool(_) | Pattern::Tuple(_) | Pattern::Case(..) => true,
        });
    }
}

/// Replaces each row's test of `value` by the tests that `refine` gives, or drops the row.
fn specialise(
    rows: &[Row],
    value: Atom,
    refine: impl Fn(&Pattern) -> Option<Vec<(Atom, Pattern)>>,
) -> Vec<Row> {
    let refined = |row: &Row| {
        let mut row = row.clone();
        if let Some(at) = row.tests.iter().position(|(tested, _)| *tested == value) {
            let tests = refine(&row.tests[at].1)?;
            row.tests.splice(at..=at, tests);
        }
        Some(row)
    };
    rows.iter().filter_map(refined).collect()
}

impl Match<'_> {
    /// `fallback` is a closure to call where no row matches.
    fn decide<B: Build>(&self, b: &mut B, mut rows: Vec<Row>, fallback: Option<Atom>) -> Vec<Atom> {
        rows.iter_mut().for_each(Row::bind);
        let Some(first) = rows.first_mut() else {
            if let Some(fallback) = fallback {
                return b.apply(fallback, &[]);
            }
            b.check(Atom::Bool(false), self.position, "no branch matches the value", &[]);
            return b.placeholders(self.results);
        };
        let Some((value, pattern)) = first.tests.first().cloned() else {
            first.bound.sort_by_key(|(argument, _)| *argument);
            let args: Vec<Atom> = first.bound.iter().map(|(_, value)| *value).collect();
            return b.apply(first.arm, &args);
        };
        if self.budget.get() == 0 && rows.len() > 1 {
            let rest = rows.split_off(1);
            let rest = b.lambda(&[], |b, _| self.decide(b, rest, fallback));
            return self.decide(b, rows, Some(rest));
        }
        self.budget.set(self.budget.get().saturating_sub(1));
        match (pattern, b.ty(value)) {
            (Pattern::Tuple(fields), _) => {
                let values: Vec<Atom> =
                    (0..fields.len()).map(|at| b.prim(Prim::Field(at), &[value])).collect();
                let rows = specialise(&rows, value, |pattern| match pattern {
                    Pattern::Tuple(fields) => {
                        Some(values.iter().copied().zip(fields.clone()).collect())
                    }
                    _ => None,
                });
                self.decide(b, rows, fallback)
            }
            (Pattern::Case(..), Type::Sum(cases)) => {
                self.cases(b, &rows, value, cases.len(), fallback)
            }
            _ => {
                let side = |b: &mut B, truth: bool| {
                    let agrees = |pattern: &Pattern| {
                        matches!(pattern, Pattern::Bool(wanted) if *wanted == truth).then(Vec::new)
                    };
                    self.decide(b, specialise(&rows, value, agrees), fallback)
                };
                b.if_else(value, |b| side(b, true), |b| side(b, false))
            }
        }
    }

    /// Chooses among the first `count` cases of a sum, which is known to hold one of them.
    fn cases<B: Build>(
        &self,
        b: &mut B,
        rows: &[Row],
        value: Atom,
        count: usize,
        fallback: Option<Atom>,
    ) -> Vec<Atom> {
        let case = count - 1;
        let enter = |b: &mut B| {
            let payload = b.prim(Prim::Payload(case), &[value]);
            let rows = specialise(rows, value, |pattern| match pattern {
                Pattern::Case(wanted, inner) if *wanted == case => {
                    Some(vec![(payload, (**inner).clone())])
                }
                _ => None,
            });
            self.decide(b, rows, fallback)
        };
        if case == 0 {
            return enter(b);
        }
        let tag = b.prim(Prim::Tag, &[value]);
        let holds = b.prim(Prim::Equal, &[tag, Atom::Int(case as i64)]);
        b.if_else(holds, enter, |b| self.cases(b, rows, value, case, fallback))
    }
}
