//! Patterns.

use super::{CON, Parsed, Parser, VAR};
use crate::lexer::Kind;
use crate::syntax::{Literal, Pattern, PatternShape};

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Parsed<Pattern> {
        self.joined(Kind::Bar, PatternShape::Or, |this| {
            this.joined(Kind::And, PatternShape::And, Self::pattern_atom)
        })
    }

    fn joined(
        &mut self,
        operator: Kind,
        shape: fn(Box<[Pattern; 2]>) -> PatternShape,
        operand: fn(&mut Self) -> Parsed<Pattern>,
    ) -> Parsed<Pattern> {
        let left = operand(self)?;
        let Some(right) = self
            .optional(operator, |this| this.nested(|this| this.joined(operator, shape, operand)))?
        else {
            return Ok(left);
        };
        Ok(Pattern { span: left.span.to(right.span), shape: shape(Box::new([left, right])) })
    }

    fn pattern_atom(&mut self) -> Parsed<Pattern> {
        let start = self.next_span();
        let shape = self.nested(Self::pattern_shape)?;
        Ok(Pattern { shape, span: self.since(start) })
    }

    fn pattern_shape(&mut self) -> Parsed<PatternShape> {
        let record = |fields| PatternShape::Record(fields, Default::default());
        Ok(match self.next_kind() {
            Kind::OpenBracket | Kind::Text => {
                let front = self.elements()?;
                let middle = self.optional(Kind::Concat, Self::name_pattern)?.map(Box::new);
                let back = if middle.is_some() {
                    self.optional(Kind::Concat, Self::elements)?
                } else {
                    None
                };
                PatternShape::Seq { front, middle, back: back.unwrap_or_default() }
            }
            Kind::Lower | Kind::QuotedVar | Kind::Underscore => {
                let name = self.name_pattern()?;
                match self.optional(Kind::Concat, Self::elements)? {
                    Some(back) => {
                        PatternShape::Seq { front: vec![], middle: Some(Box::new(name)), back }
                    }
                    None => name.shape,
                }
            }
            Kind::Upper | Kind::QuotedCon => PatternShape::Con(
                self.name(&CON)?,
                Default::default(),
                Box::new(self.pattern_atom()?),
            ),
            _ if self.accept(Kind::Not) => PatternShape::Not(Box::new(self.pattern_atom()?)),
            _ if self.accept(Kind::OpenParen) => {
                self.parenthesised(Self::pattern)?.map_or_else(record, |inner| inner.shape)
            }
            _ if self.accept(Kind::OpenBrace) => record(self.fields(Kind::Equals, Self::pattern)?),
            kind => {
                let help = (kind == Kind::Decimal)
                    .then_some("there are no float patterns: compare with `eqf`");
                PatternShape::Literal(
                    self.literal()?.ok_or_else(|| self.unexpected("a pattern").help(help))?,
                )
            }
        })
    }

    fn name_pattern(&mut self) -> Parsed<Pattern> {
        let span = self.next_span();
        if self.accept(Kind::Underscore) {
            return Ok(Pattern::wild(span));
        }
        Ok(Pattern { shape: PatternShape::Bind(self.name(&VAR)?.text, Default::default()), span })
    }

    fn elements(&mut self) -> Parsed<Vec<Pattern>> {
        if self.next_kind() != Kind::Text {
            self.expect(Kind::OpenBracket)?;
            return self.list(Kind::CloseBracket, Self::pattern);
        }
        let token = self.take();
        let character =
            |c| Pattern { shape: PatternShape::Literal(Literal::Char(c)), span: token.span };
        Ok(token.unquoted()?.chars().map(character).collect())
    }
}
