//! Warns of the combinations of cases that no overload of a call takes.

use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use super::Checker;
use crate::syntax::Literal;
use crate::typed::{Call, Test};
use crate::types::Kind;

const MOST_LISTED: usize = 32;
/// The combinations can be exponentially many. After this many tests, the rest are left to run time.
const MOST_TESTS: usize = 10_000_000;

/// Some values of an argument, which the overloads do not tell apart but by other literals.
struct Class {
    name: String,
    case: usize,
    truth: Option<Literal>,
}

struct Search<'a> {
    /// For each argument.
    classes: &'a [Vec<Class>],
    chosen: Vec<&'a str>,
    missing: Vec<String>,
    tests: usize,
}

impl Search<'_> {
    /// `rows` have what is left of the tests of the overloads that take the classes chosen so far.
    fn visit(&mut self, rows: &[&[Test]]) {
        if rows.iter().any(|row| row.iter().all(Test::always_holds)) {
            return;
        }
        let Some(classes) = self.classes.get(self.chosen.len()) else {
            return self.missing.push(self.chosen.join(", "));
        };
        let (some, all): (Vec<&[Test]>, Vec<_>) =
            rows.iter().partition(|row| row[0].cases.is_some());
        let by_case = some
            .into_iter()
            .flat_map(|row| row[0].cases.iter().flatten().map(move |&case| (case, row)));
        let by_case = by_case.into_group_map();
        for class in classes {
            let own = by_case.get(&class.case).map_or(&[][..], Vec::as_slice);
            self.tests += own.len() + all.len() + 1;
            if self.tests > MOST_TESTS || self.missing.len() > MOST_LISTED {
                return;
            }
            let takes = |row: &&&[Test]| row[0].literal.is_none() || row[0].literal == class.truth;
            self.chosen.push(&class.name);
            self.visit(&own.iter().chain(&all).filter(takes).map(|row| &row[1..]).collect_vec());
            self.chosen.pop();
        }
    }
}

impl Checker<'_> {
    /// Says whether some overload is sure to take the arguments.
    pub(super) fn check_coverage(&mut self, call: &Call, span: Span) -> bool {
        let rows = call.arms.iter().map(|arm| arm.tests.as_slice()).collect_vec();
        if rows.iter().any(|row| row.iter().all(Test::always_holds)) {
            return true;
        }
        let classes = (0..call.args.len()).map(|at| self.classes(call, at)).collect_vec();
        let mut search = Search { classes: &classes, chosen: vec![], missing: vec![], tests: 0 };
        search.visit(&rows);
        let (name, count) = (call.name, search.missing.len());
        if count > 0 {
            let message = match count {
                1 => format!(
                    "no overload of `{name}` takes one of the combinations that may come here"
                ),
                ..=MOST_LISTED => format!(
                    "no overload of `{name}` takes {count} of the combinations that may come here"
                ),
                _ => format!(
                    "no overload of `{name}` takes many of the combinations that may come here"
                ),
            };
            let listed = search
                .missing
                .iter()
                .take(MOST_LISTED)
                .map(|args| format!("\n{name}({args})"))
                .join("");
            let help = format!(
                "the program stops if it meets one of these{listed}{}",
                if count > MOST_LISTED { "\n..." } else { "" }
            );
            self.warnings.push(Diagnostic::new(span, message).help([help]).warning());
        }
        count == 0 && search.tests <= MOST_TESTS
    }

    fn classes(&self, call: &Call, at: usize) -> Vec<Class> {
        let (types, tests) = (&self.program.types, || call.arms.iter().map(|arm| &arm.tests[at]));
        let ty = self.program.type_of_argument(call, at);
        let leaves =
            if tests().any(|test| test.cases.is_some()) { types.leaves(ty) } else { vec![ty] };
        let has_literals = tests().any(|test| test.literal.is_some());
        let classes = |(case, leaf)| match types.kind(leaf) {
            Kind::Boolean if has_literals => {
                let class = |truth: bool| Class {
                    name: truth.to_string(),
                    case,
                    truth: Some(Literal::Boolean(truth)),
                };
                vec![class(false), class(true)]
            }
            _ => vec![Class { name: types.name(leaf).to_owned(), case, truth: None }],
        };
        leaves.into_iter().enumerate().flat_map(classes).collect()
    }
}
