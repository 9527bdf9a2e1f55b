//! Matches, as views for the shared decision trees.

use braidc_ir::matching::{self, Pattern as Test, View};
use braidc_ir::{Atom, Build, HIGHEST_TAG, Object, Prim, Type};
use itertools::Itertools;

use super::{Lowering, constant};
use crate::syntax::{Arm, ConId, Expr, Form, Literal, Pattern, PatternShape, VarId};

/// A string pattern this long is compared in one call.
const SHORTEST_COMPARED_TEXT: usize = 3;

/// How many fields all the prelude's sequences start with. The first is the length.
const SEQUENCE_HEAD: usize = 2;

fn in_field(at: usize, of: usize, test: Test) -> Test {
    test.through(Prim::Object(Object::Field { at, of }), &[])
}

fn unboxed(ty: Type, test: Test) -> Test {
    Test::Through(
        View { prim: Prim::Object(Object::Unbox), args: vec![], ty: Some(ty) },
        Box::new(test),
    )
}

fn is(value: usize) -> Test {
    Test::Is(Atom::Int(value as i64), None)
}

impl<'a> Lowering<'a> {
    pub(super) fn matching(&mut self, subject: &'a Expr, arms: &'a [Arm]) -> Atom {
        if let [
            Arm {
                pattern: Pattern { shape: PatternShape::Literal(Literal::Bool(true)), .. },
                body,
            },
            otherwise,
        ] = arms
        {
            let condition = self.expr(subject);
            let condition = self.unboxed(condition, &Type::BOOL);
            return self.if_else(
                condition,
                |this| vec![this.any(body)],
                |this| vec![this.any(&otherwise.body)],
            )[0];
        }
        // A chain of matches on one variable is one match.
        let mut arms = arms.iter().collect_vec();
        while let Some(Form::Match(again, more)) = arms.last().map(|last| &last.body.form)
            && subject
                .var()
                .is_some_and(|var| again.var() == Some(var) && self.names.external(var).is_none())
        {
            arms.pop();
            arms.extend(more);
        }
        let subject = self.any(subject);
        let bound = arms
            .iter()
            .map(|arm| arm.pattern.bound().into_iter().map(|(_, var)| var).unique().collect_vec())
            .collect_vec();
        let test = |(arm, bound): (&&Arm, &Vec<VarId>)| {
            let is_small =
                matches!(arm.body.form, Form::Never | Form::Literal(_) | Form::Var { .. });
            matching::Arm { pattern: self.test(&arm.pattern, bound), is_small }
        };
        let tests = arms.iter().zip(&bound).map(test).collect_vec();
        matching::compile(self, subject, &tests, &mut |this, arm, values| {
            bound[arm].iter().zip(values).for_each(|(&var, &value)| this.bind(var, value));
            vec![this.any(&arms[arm].body)]
        })[0]
    }

    fn test(&mut self, pattern: &Pattern, bound: &[VarId]) -> Test {
        match &pattern.shape {
            PatternShape::Wild => Test::ANY,
            PatternShape::Bind(_, var) => {
                bound.iter().position(|other| other == var).map_or(Test::ANY, Test::Bind)
            }
            PatternShape::Literal(Literal::Bool(truth)) => unboxed(Type::BOOL, Test::bool(*truth)),
            PatternShape::Literal(literal) => {
                unboxed(Type::INT, Test::Is(constant(*literal), None))
            }
            PatternShape::Seq { front, middle, back } => {
                self.sequence_test(front, middle.as_deref(), back, bound)
            }
            PatternShape::Record(fields, ty) => Test::All(
                fields
                    .iter()
                    .map(|(label, field)| {
                        self.test(field, bound)
                            .through(Prim::Object(self.projection(*ty, *label)), &[])
                    })
                    .collect(),
            ),
            PatternShape::Con(_, con, payload) => {
                let payload = self.test(payload, bound);
                self.case_test(*con, payload)
            }
            PatternShape::And(sides) => {
                Test::All(sides.iter().map(|side| self.test(side, bound)).collect())
            }
            PatternShape::Or(sides) => {
                Test::Either(Box::new(sides.each_ref().map(|side| self.test(side, bound))))
            }
            PatternShape::Not(inner) => Test::Not(Box::new(self.test(inner, &[]))),
        }
    }

    pub(super) fn case_test(&self, con: ConId, payload: Test) -> Test {
        let layout = self.layouts[&con];
        let tag = is(layout.number.min(HIGHEST_TAG))
            .through(Prim::Object(Object::Tag { may_be_packed: layout.family_packs }), &[]);
        Test::All(match layout.inlined {
            Some(_) => vec![tag, payload],
            None if layout.packs => vec![tag, payload.through(Prim::Object(Object::Payload), &[])],
            None if layout.number < HIGHEST_TAG => vec![tag, in_field(0, 1, payload)],
            None => vec![
                tag,
                in_field(0, 2, unboxed(Type::INT, is(layout.number))),
                in_field(1, 2, payload),
            ],
        })
    }

    fn sequence_test(
        &mut self,
        front: &[Pattern],
        middle: Option<&Pattern>,
        back: &[Pattern],
        bound: &[VarId],
    ) -> Test {
        let character = |it: &Pattern| {
            if let PatternShape::Literal(Literal::Char(c)) = it.shape { Some(c) } else { None }
        };
        if let Some(text) = front.iter().map(character).collect::<Option<String>>()
            && middle.is_none()
            && front.len() >= SHORTEST_COMPARED_TEXT
        {
            let (points, compare) =
                (self.text(&text), Prim::Call(self.prelude_function("_slowIsText")));
            return unboxed(Type::BOOL, Test::bool(true)).through(compare, &[points]);
        }
        let least = front.len() + back.len();
        let length = if middle.is_some() { Test::AtLeast(least as i64) } else { is(least) };
        let mut tests = vec![in_field(0, SEQUENCE_HEAD, unboxed(Type::INT, length))];
        let mut add = |function: &str, args: &[usize], part: &Pattern| {
            let args = args.iter().map(|&arg| Atom::Int(arg as i64)).collect_vec();
            tests.push(
                self.test(part, bound).through(Prim::Call(self.prelude_function(function)), &args),
            );
        };
        front.iter().enumerate().for_each(|(at, part)| add("_element", &[at], part));
        back.iter()
            .enumerate()
            .for_each(|(at, part)| add("_elementFromEnd", &[back.len() - at], part));
        match middle {
            Some(middle) if back.is_empty() => add("_drop", &[front.len()], middle),
            Some(middle) => add("_between", &[front.len(), back.len()], middle),
            None => {}
        }
        Test::All(tests)
    }
}
