//! Patterns.

use super::{Checked, Checker};
use crate::syntax::{Arm, Pattern, PatternShape, VarId};
use crate::types::Ty;

impl Checker<'_> {
    pub(super) fn arm(&mut self, arm: &mut Arm, subject: Ty, wanted: Ty) -> Checked {
        self.pattern(&mut arm.pattern, subject, &mut Vec::new())?;
        self.check(&mut arm.body, wanted)
    }

    fn pattern(
        &mut self,
        pattern: &mut Pattern,
        subject: Ty,
        bound: &mut Vec<(VarId, Ty)>,
    ) -> Checked {
        let span = pattern.span;
        match &mut pattern.shape {
            PatternShape::Bind(_, var) => match bound.iter().find(|(other, _)| other == var) {
                Some(&(_, first)) => self.expect(subject, first, span),
                None => {
                    bound.push((*var, subject));
                    self.typing.vars[*var] = Some(subject);
                    Ok(())
                }
            },
            PatternShape::Literal(literal) => {
                let ty = self.literal(*literal);
                self.expect(ty, subject, span)
            }
            PatternShape::Seq { front, middle, back } => {
                let element = self.as_seq(subject, span)?;
                front
                    .iter_mut()
                    .chain(back)
                    .try_for_each(|part| self.pattern(part, element, bound))?;
                middle.iter_mut().try_for_each(|middle| self.pattern(middle, subject, bound))
            }
            PatternShape::Record(fields, ty) => {
                *ty = subject;
                fields.iter_mut().try_for_each(|(label, part)| {
                    let field = self.field(subject, *label, span)?;
                    self.pattern(part, field, bound)
                })
            }
            PatternShape::Con(_, id, payload) => {
                let (param, result) = self.constructor(*id)?;
                self.expect(result, subject, span)?;
                self.pattern(payload, param, bound)
            }
            PatternShape::Wild
            | PatternShape::And(_)
            | PatternShape::Or(_)
            | PatternShape::Not(_) => pattern
                .parts_mut()
                .into_iter()
                .try_for_each(|part| self.pattern(part, subject, bound)),
        }
    }
}
