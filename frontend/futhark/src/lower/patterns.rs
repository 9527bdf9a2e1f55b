//! Patterns, and matches as the shared decision trees.

use braidc_ir::matching::{self, Arm, Pattern as Test};
use braidc_ir::{Atom, Build, Prim};
use itertools::Itertools;

use super::Lowering;
use super::frames::Binding;
use super::value::Value;
use crate::typed::{Expr, Operator, Pattern, PatternShape, VarId};

impl<'a> Lowering<'a> {
    pub(super) fn bind_var(&mut self, var: VarId, value: &Value<'a>) {
        if let Value::Scalar(_, atom) = value {
            self.builder.suggest_name(*atom, self.program.vars[var].as_str());
        }
        self.frame.bind(var, Binding::Value(value.clone()));
    }

    /// The value must match.
    pub(super) fn bind(&mut self, pattern: &'a Pattern, value: &Value<'a>) {
        self.bind_vars(pattern, value);
        self.frame.learn(&pattern.ty, &value.shape());
    }

    fn bind_vars(&mut self, pattern: &'a Pattern, value: &Value<'a>) {
        let (patterns, values) = match &pattern.shape {
            PatternShape::Wild | PatternShape::Literal(_) => return,
            PatternShape::Bind(var) => return self.bind_var(*var, value),
            PatternShape::Record(fields) => (fields, value.fields()),
            PatternShape::Construct(case, payload) => (payload, value.fields()[1 + case].fields()),
        };
        patterns.iter().zip(values).for_each(|(pattern, value)| self.bind_vars(pattern, value));
    }

    pub(super) fn matching(&mut self, subject: &'a Expr, arms: &'a [(Pattern, Expr)]) -> Value<'a> {
        let (subject, mut tested) = (self.expr(subject), Vec::new());
        let (_, others) = arms.split_last().expect("a match has a case");
        let tests = others.iter().map(|(pattern, _)| self.test(pattern, &subject, &mut tested));
        let tests =
            tests.chain([Test::ANY]).map(|pattern| Arm { pattern, is_small: false }).collect_vec();
        let (tuple, mut shape) = (self.prim(Prim::Tuple, &tested), None);
        let results = matching::compile(self, tuple, &tests, &mut |this, arm, _| {
            let value = this.scoped(|this| {
                this.bind(&arms[arm].0, &subject);
                this.expr(&arms[arm].1)
            });
            shape = Some(value.shape());
            this.packed(&value)
        });
        self.unpacked(&shape.expect("some case is reached"), &mut results.into_iter())
    }

    /// The test is of a tuple of the scalars in `tested`, which it adds to.
    fn test(&mut self, pattern: &'a Pattern, value: &Value<'a>, tested: &mut Vec<Atom>) -> Test {
        let mut on = |atom: Atom, test: Test| {
            let known = tested.iter().position(|&other| other == atom);
            tested.extend(known.is_none().then_some(atom));
            test.through(Prim::Field(known.unwrap_or(tested.len() - 1)), &[])
        };
        let (first, patterns, values) = match &pattern.shape {
            PatternShape::Wild | PatternShape::Bind(_) => return Test::ANY,
            PatternShape::Literal(literal) => {
                let literal = self.expr(literal);
                return match literal.atom() {
                    Atom::Bool(truth) => on(value.atom(), Test::bool(truth)),
                    number @ Atom::Int(_) => on(value.atom(), Test::Is(number, None)),
                    _ => on(self.binary(Operator::Equal, value, &literal).atom(), Test::bool(true)),
                };
            }
            PatternShape::Record(fields) => (Test::ANY, fields, value.fields()),
            PatternShape::Construct(case, payload) => {
                let parts = value.fields();
                (
                    on(parts[0].atom(), Test::Is(Atom::Int(*case as i64), Some(parts.len() - 1))),
                    payload,
                    parts[1 + case].fields(),
                )
            }
        };
        let rest =
            patterns.iter().zip(values).map(|(pattern, value)| self.test(pattern, value, tested));
        Test::All([first].into_iter().chain(rest).collect())
    }
}
