//! What applications, updates and the other operations consume and alias.

use braidc_source::{Diagnostic, Span};
use itertools::Itertools;

use super::Consumption;
use super::aliases::{Aliases, Root, Roots};
use crate::Result;
use crate::syntax::{Notation, Op, Step};
use crate::tree::Expr;
use crate::types::{Marks, Type};

impl Consumption<'_> {
    pub(super) fn operation(&mut self, op: &Op, operands: &[Expr], expr: &Expr) -> Result<Aliases> {
        match op {
            Op::Apply(notation) => {
                return self.application(*notation, &operands[0], &operands[1..]);
            }
            Op::Update(steps) => return self.update(steps, operands, expr.span),
            Op::If => return self.expr(&operands[0]).and_then(|_| self.branches(&operands[1..])),
            _ => {}
        }
        // A record's fields are in its type's order, but are evaluated as they were written.
        let mut parts = vec![Aliases::Parts(Vec::new()); operands.len()];
        for (at, operand) in operands.iter().enumerate().sorted_by_key(|it| it.1.span.start) {
            parts[at] = self.expr(operand)?;
        }
        Ok(match op {
            Op::Record(_) => Aliases::Parts(parts),
            Op::Assert(_) => parts.swap_remove(1),
            Op::Project(label) => {
                parts[0].part(operands[0].ty.field(*label).map_or(0, |it| it.0)).clone()
            }
            Op::Index(_) => self.derived(&expr.ty, &Marks::NONE, parts[0].roots()),
            Op::Construct(name) => {
                let at = expr.ty.payload(*name).map_or(0, |case| case.0);
                self.fresh(&expr.ty).with_part(at, Aliases::Parts(parts))
            }
            _ => self.fresh(&expr.ty),
        })
    }

    fn application(
        &mut self,
        notation: Notation,
        function: &Expr,
        arguments: &[Expr],
    ) -> Result<Aliases> {
        let (first_new, mut result) = (self.roots.next_key(), self.expr(function)?);
        let arrows = function.ty.arrows();
        let mut calls: Vec<_> =
            arrows.zip(arguments).map(|(arrow, it)| (arrow, it, Roots::default())).collect();
        let mut evaluated: Vec<(Roots, Span)> = Vec::new();
        for step in 0..calls.len() {
            let at = if notation == Notation::Prefix { calls.len() - 1 - step } else { step };
            let (arrow, argument, observed) = &mut calls[at];
            let aliases = self.passed(argument)?;
            if arrow.consumes {
                self.give_away(&aliases, argument, &Marks::Whole(true))?;
                self.check_apart(&aliases.roots(), argument.span, &evaluated)?;
            } else {
                *observed = aliases.roots();
                evaluated.push((aliases.roots(), argument.span));
            }
        }
        for (arrow, _, observed) in calls {
            // Nothing else holds the arguments' temporaries. Kept, they would pile up along a chain.
            let is_shared = |root: &Root| *root < first_new || !self.is_own(*root);
            let roots = result.roots().union(&observed.iter().filter(is_shared).collect());
            result = match result {
                Aliases::Function(_, Some((1, fresh))) => {
                    self.derived(&arrow.result, &fresh, roots)
                }
                Aliases::Function(_, Some((lacks, fresh))) => {
                    Aliases::Function(roots, Some((lacks - 1, fresh)))
                }
                _ => self.derived(&arrow.result, &arrow.fresh, roots),
            };
        }
        Ok(result)
    }

    fn check_apart(&self, consumed: &Roots, span: Span, others: &[(Roots, Span)]) -> Result<()> {
        let shared =
            others.iter().find_map(|(roots, at)| Some((consumed.first_shared(roots)?, *at)));
        let Some((root, other)) = shared else { return Ok(()) };
        let message =
            format!("this consumes {}, which the same operation also reads", self.describe(root));
        Err(Diagnostic::new(span, message)
            .cause(other, "read here")
            .help(["use a `copy` in one place"]))
    }

    /// Consumes the marked parts of a value, which no other part may alias.
    pub(super) fn give_away(
        &mut self,
        aliases: &Aliases,
        value: &Expr,
        marks: &Marks,
    ) -> Result<()> {
        let parts = aliases.components(&value.ty, marks);
        if let Some(root) = shared_with_marked(&parts) {
            let message =
                format!("this is consumed, but two of its parts alias {}", self.describe(root));
            return Err(Diagnostic::new(value.span, message));
        }
        let mut marked = parts.into_iter().filter(|part| part.1);
        marked.try_for_each(|part| self.consume(&part.0.roots(), value.span))
    }

    fn update(&mut self, steps: &[Step], operands: &[Expr], span: Span) -> Result<Aliases> {
        let [whole, indices @ .., value] = operands else { unreachable!("an update has two ends") };
        indices.iter().try_for_each(|index| self.expr(index).map(drop))?;
        let (new, old) = (self.expr(value)?, self.expr(whole)?);
        if let Some(updated) = with_field(&old, &whole.ty, steps, &new) {
            return Ok(updated);
        }
        self.check_apart(&old.roots(), whole.span, &[(new.roots(), value.span)])?;
        self.consume(&old.roots(), span)?;
        Ok(self.fresh(&whole.ty))
    }
}

/// The roots that are in more than one of the parts.
pub fn shared_roots(parts: &[(&Aliases, bool)]) -> Roots {
    parts.iter().flat_map(|part| part.0.roots().iter().collect_vec()).duplicates().collect()
}

/// A root that is in a marked part and in another.
pub fn shared_with_marked(parts: &[(&Aliases, bool)]) -> Option<Root> {
    let shared = shared_roots(parts);
    parts.iter().filter(|part| part.1).find_map(|part| part.0.roots().first_shared(&shared))
}

/// None if the path has an index. Otherwise the update consumes nothing.
fn with_field(whole: &Aliases, ty: &Type, steps: &[Step], part: &Aliases) -> Option<Aliases> {
    match steps {
        [] => Some(part.clone()),
        [Step::Index(_), ..] => None,
        [Step::Field(label), rest @ ..] => {
            let (at, ty) = ty.field(*label)?;
            Some(whole.clone().with_part(at, with_field(whole.part(at), ty, rest, part)?))
        }
    }
}
