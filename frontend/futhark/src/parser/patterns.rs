//! Patterns and parameters.

use braidc_source::Diagnostic;

use super::atoms::{record, variable};
use super::literals::negated;
use super::{Parser, numbered};
use crate::Result;
use crate::lexer::Token;
use crate::syntax::{Expr, Name, Pattern, Shape};

impl Parser<'_> {
    pub(super) fn pattern(&mut self) -> Result<Pattern> {
        self.attributes()?;
        if self.peek() != Token::Constructor {
            let pattern = self.pattern_atom()?;
            return self.annotated_pattern(pattern);
        }
        let (name, mut payload) = (self.constructor(), Vec::new());
        while self.at_parameter() || self.text() == "-" {
            payload.push(self.pattern_atom()?);
        }
        let is_bare = payload.is_empty();
        let shape = Shape::Construct(name.text, payload);
        let pattern = Pattern { shape, span: self.since(name.span) };
        if is_bare { self.annotated_pattern(pattern) } else { Ok(pattern) }
    }

    fn annotated_pattern(&mut self, pattern: Pattern) -> Result<Pattern> {
        if !self.eat(Token::Colon) {
            return Ok(pattern);
        }
        let (start, ty) = (pattern.span, self.ty()?);
        Ok(Pattern { shape: Shape::Annotated(pattern.into(), ty.into()), span: self.since(start) })
    }

    pub(super) fn parameters(&mut self) -> Result<Vec<Pattern>> {
        let mut params = Vec::new();
        while self.at_parameter() {
            // Each is one more arrow in the function's type.
            self.deepen()?;
            params.push(self.pattern_atom()?);
        }

        Ok(params)
    }

    fn at_parameter(&self) -> bool {
        use Token::*;
        matches!(self.peek(), Name | Underscore | LeftParen | LeftBrace | Constructor)
            || matches!(self.peek(), Integer | Float | Character | True | False)
    }

    pub(super) fn pattern_atom(&mut self) -> Result<Pattern> {
        let start = self.span();
        let shape = self.nested(Self::shape)?;
        Ok(Pattern { shape, span: self.since(start) })
    }

    fn shape(&mut self) -> Result<Shape> {
        Ok(if self.peek() == Token::Name || self.at_operator_in_parentheses() {
            Shape::Bind(self.new_name()?.text)
        } else if self.eat(Token::Underscore) {
            Shape::Wild
        } else if self.peek() == Token::Constructor {
            Shape::Construct(self.constructor().text, Vec::new())
        } else if self.eat(Token::LeftParen) {
            match <[Pattern; 1]>::try_from(self.list(Token::RightParen, Self::pattern)?) {
                Ok([only]) => only.shape,
                Err(parts) => Shape::Record(numbered(parts)),
            }
        } else if self.eat(Token::LeftBrace) {
            Shape::Record(self.fields(|parser, label| {
                if parser.eat(Token::Equals) {
                    parser.pattern()
                } else {
                    parser.annotated_pattern(binder(label))
                }
            })?)
        } else {
            let is_negative = self.eat_operator("-");
            let (op, suffix) = self.literal()?.ok_or_else(|| self.expected("a pattern"))?;
            Shape::Literal(negated(&op, suffix).filter(|_| is_negative).unwrap_or(op), suffix)
        })
    }
}

pub fn binder(name: Name) -> Pattern {
    Pattern { shape: Shape::Bind(name.text), span: name.span }
}

/// The first state of a loop that gives none: the variables that its pattern names.
pub fn as_expr(pattern: &Pattern) -> Result<Expr> {
    let span = pattern.span;
    match &pattern.shape {
        Shape::Bind(text) => Ok(variable(Name { text: *text, span })),
        Shape::Annotated(inner, _) => as_expr(inner),
        Shape::Record(fields) => {
            let fields = fields.iter().map(|(label, field)| Ok((*label, as_expr(field)?)));
            Ok(Expr { form: record(fields.collect::<Result<_>>()?), span })
        }
        Shape::Wild | Shape::Construct(..) | Shape::Literal(..) => {
            Err(Diagnostic::new(span, "this part of the loop's state has no first value")
                .help(["give one, as in `loop state = first`"]))
        }
    }
}
