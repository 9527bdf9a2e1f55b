//! Expressions and literals.

use std::rc::Rc;

use braidc_source::Diagnostic;

use super::Parser;
use crate::Result;
use crate::lexer::Token;
use crate::syntax::{Applied, Expr, Form, Literal, Operator};

/// With its level, from the loosest.
fn operator(token: Token) -> Option<(Operator, u8)> {
    Some(match token {
        Token::And => (Operator::And, 0),
        Token::Equal => (Operator::Equal, 0),
        Token::Unequal => (Operator::Unequal, 0),
        Token::Less => (Operator::Less, 0),
        Token::Greater => (Operator::Greater, 0),
        Token::Ampersand => (Operator::BitAnd, 1),
        Token::Semicolon => (Operator::Join, 2),
        Token::Plus => (Operator::Add, 3),
        Token::Minus => (Operator::Subtract, 3),
        Token::Star => (Operator::Multiply, 4),
        Token::Slash => (Operator::Divide, 4),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.nested(|this| this.chain(0))
    }

    fn chain(&mut self, loosest: u8) -> Result<Expr> {
        let (first, mut rest) = (self.negated()?, Vec::new());
        while let Some((operator, level)) = operator(self.peek()).filter(|it| it.1 >= loosest) {
            rest.push((operator, self.advance(), self.chain(level + 1)?));
        }
        let span = self.since(first.span);
        Ok(if rest.is_empty() {
            first
        } else {
            Expr { form: Form::Chain(Box::new(first), rest), span }
        })
    }

    fn negated(&mut self) -> Result<Expr> {
        let start = self.span();
        if !self.eat(Token::Bang) {
            return self.postfixed();
        }
        // The operand is as near to a function's tags as the whole is.
        let bangs = self.tokens[self.at..].iter().take_while(|it| it.0 == Token::Bang).count();
        self.at += bangs;
        let operand = self.postfixed()?;
        let span = self.since(start);
        Ok((0..=bangs % 2)
            .fold(operand, |inner, _| Expr { form: Form::Not(Box::new(inner)), span }))
    }

    pub(super) fn postfixed(&mut self) -> Result<Expr> {
        let (mut expr, outer, mut steps) = (self.atom()?, self.depth, 0);
        loop {
            let (start, is_index) =
                (expr.span, self.peek() == Token::LeftBracket && !self.is_at_tags());
            if !is_index && self.peek() != Token::Dot {
                return Ok(expr);
            }
            self.depth += steps;
            self.deepen()?;
            self.advance();
            let form = if is_index {
                let index = self.expression()?;
                self.expect(Token::RightBracket, "`]`")?;
                Form::Index(Box::new(expr), Box::new(index))
            } else {
                Form::Member(Box::new(expr), self.name("a member")?)
            };
            (expr, self.depth, steps) = (Expr { form, span: self.since(start) }, outer, steps + 1);
        }
    }

    fn atom(&mut self) -> Result<Expr> {
        let start = self.span();
        let form = if let Some(literal) = self.literal()? {
            Form::Literal(literal)
        } else if self.eat(Token::LeftParen) {
            let mut inner = self.step_before()?.map_or_else(|| self.expression(), Ok)?;
            if matches!(self.peek(), Token::Increment | Token::Decrement) {
                inner = self.step_after(inner);
            }
            self.expect(Token::RightParen, "`)`")?;
            inner.form
        } else if self.peek() == Token::Name {
            self.named()?
        } else {
            let help = match self.peek() {
                Token::Minus => Some("there is no unary minus: write `0 - x`"),
                Token::Increment | Token::Decrement => {
                    Some("put a step in brackets, as in `(++n)`")
                }
                _ => None,
            };
            return Err(self.unexpected("an expression").help(help));
        };
        Ok(Expr { form, span: self.since(start) })
    }

    fn named(&mut self) -> Result<Form> {
        use Token::{Comma, LeftParen, RightParen};
        let has_args =
            matches!(self.token_at(self.after_applied(self.at)), LeftParen | RightParen | Comma);
        let name = self.name("a name")?;
        let callee = if has_args { self.applied(name)? } else { Applied { name, args: vec![] } };
        if !self.eat(LeftParen) {
            return Ok(Form::Name(callee));
        } else if self.eat(RightParen) {
            return Ok(Form::Call(callee, vec![]));
        }
        let args = self.separated(Comma, Self::expression)?;
        self.expect(RightParen, "`,` or `)`")?;
        Ok(Form::Call(callee, args))
    }

    pub(super) fn string(&mut self) -> Result<Rc<str>> {
        let span = self.expect(Token::Text, "a string")?;
        Ok(self.text(span).trim_matches('"').into())
    }

    /// If one comes next.
    pub(super) fn literal(&mut self) -> Result<Option<Literal>> {
        let start = self.span();
        let is_number = matches!(self.token_at(self.at + 1), Token::Decimal | Token::Real);
        if self.peek() == Token::Minus && is_number && self.touches_previous(self.at + 1) {
            self.advance();
        }
        let span = start.to(self.span());
        let text = self.text(span);
        let literal = match self.peek() {
            Token::Text => return Ok(Some(Literal::Text(self.string()?))),
            Token::True | Token::False => Some(Literal::Boolean(self.peek() == Token::True)),
            Token::Nothing => Some(Literal::Nothing),
            Token::Decimal => text.parse().ok().map(Literal::Integer),
            Token::Hexadecimal => u64::from_str_radix(&text[2..], 16).ok().map(Literal::Bits),
            Token::Real => {
                let value = text.parse::<f32>().ok().filter(|value| value.is_finite());
                value.map(|value| Literal::Real(value.to_bits()))
            }
            _ => return Ok(None),
        };
        self.advance();
        literal.map(Some).ok_or_else(|| Diagnostic::new(span, "this number is too large"))
    }
}
