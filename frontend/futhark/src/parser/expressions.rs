//! Operators by precedence, applications, and the forms that start with a keyword.

use braidc_source::Diagnostic;

use super::atoms::{named, variable};
use super::literals::negated;
use super::patterns::{as_expr, binder};
use super::{Parser, starts_name};
use crate::Result;
use crate::lexer::Token;
use crate::outdated;
use crate::syntax::{Binding, Claim, Expr, Form, Function, Loop, Notation, Op, Repeat};
use crate::typed::Bound;

const RANGE: u8 = 1;
const QUOTED: u8 = 2;
const WITH: u8 = 3;
/// The only level whose operators group to the right.
const PIPE_LEFT: u8 = 5;

/// An operator binds as tightly as the longest built-in one that it starts with.
fn precedence(operator: &str) -> u8 {
    let symbols = operator.trim_start_matches(|it| starts_name(it) || "0123456789'.".contains(it));
    match symbols.as_bytes() {
        [b'|', b'>', ..] => 4,
        [b'<', b'|', ..] => PIPE_LEFT,
        [b'|', b'|', ..] => 6,
        [b'&', b'&', ..] => 7,
        [b'<', b'<', ..] | [b'>', b'>', ..] => 10,
        [b'<' | b'>' | b'=' | b'!', ..] => 8,
        [b'&' | b'^' | b'|', ..] => 9,
        [b'+' | b'-', ..] => 11,
        [b'*', b'*', ..] => 13,
        _ => 12,
    }
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Result<Expr> {
        self.apart(Self::annotated)
    }

    fn annotated(&mut self) -> Result<Expr> {
        let mut expr = self.operation(0)?;
        loop {
            let claim = match self.peek() {
                Token::Colon => Claim::Ascription,
                Token::Coerce => Claim::Coercion,
                _ => return Ok(expr),
            };
            self.advance();
            self.deepen()?;
            let (start, ty) = (expr.span, self.ty()?);
            let form = Form::Annotated(claim, expr.into(), ty.into());
            expr = Expr { form, span: self.since(start) };
        }
    }

    /// An expression whose operators bind at least as tightly as `loosest`.
    pub(super) fn operation(&mut self, loosest: u8) -> Result<Expr> {
        self.nested(|parser| {
            let mut left = parser.operand()?;
            while let Some(level) = parser.next_level().filter(|level| *level >= loosest) {
                left = match level {
                    RANGE => parser.range(left)?,
                    WITH => {
                        parser.advance();
                        parser.update(left, |parser| parser.operation(WITH + 1))?
                    }
                    _ => parser.infix(left, level)?,
                };
                parser.deepen()?;
            }
            Ok(left)
        })
    }

    fn next_level(&self) -> Option<u8> {
        match self.peek() {
            // The end of a section.
            _ if self.ahead(1) == Token::RightParen => None,
            Token::Operator => Some(precedence(self.text())),
            Token::Quoted => Some(QUOTED),
            Token::With => Some(WITH),
            Token::TwoDots | Token::Through | Token::UpTo | Token::DownTo => Some(RANGE),
            _ => None,
        }
    }

    fn infix(&mut self, left: Expr, level: u8) -> Result<Expr> {
        let operator = named(self.operator());
        let right = self.operation(level + u8::from(level != PIPE_LEFT))?;
        let span = left.span.to(right.span);
        Ok(Expr { form: Form::Node(Op::Apply(Notation::Infix), vec![operator, left, right]), span })
    }

    fn range(&mut self, first: Expr) -> Result<Expr> {
        let (start, mut operands) = (first.span, vec![first]);
        if self.eat(Token::TwoDots) {
            operands.push(self.operation(RANGE + 1)?);
        }
        let bound = match self.peek() {
            Token::Through => Bound::Inclusive,
            Token::UpTo => Bound::Below,
            Token::DownTo => Bound::Above,
            _ => {
                let help = "`a..b` only gives a range's first two elements; try `a...b` or `a..<b`";
                return Err(self.expected("`...`, `..<` or `..>`").help([help]));
            }
        };
        self.advance();
        operands.push(self.operation(RANGE + 1)?);
        Ok(Expr { form: Form::Node(Op::Range(bound), operands), span: self.since(start) })
    }

    fn operand(&mut self) -> Result<Expr> {
        let start = self.span();
        let form = match self.peek() {
            Token::Attribute => return self.attributes().and_then(|_| self.expr()),
            Token::Let => self.block()?,
            _ if self.eat(Token::If) => self.conditional()?,
            _ if self.eat(Token::Match) => self.cases()?,
            _ if self.eat(Token::Loop) => self.repetition()?,
            _ if self.eat(Token::Backslash) => self.lambda()?,
            _ if self.eat(Token::Assert) => {
                let condition = self.nested(Self::atom)?;
                let text = self.text_of(condition.span).into();
                Form::Node(Op::Assert(text), vec![condition, self.expr()?])
            }
            _ if self.eat(Token::Bang) => Form::Node(Op::Not, vec![self.nested(Self::operand)?]),
            _ if self.eat_operator("-") => negation(self.nested(Self::operand)?),
            _ => return self.application(),
        };
        Ok(Expr { form, span: self.since(start) })
    }

    fn application(&mut self) -> Result<Expr> {
        let starts_block =
            matches!(self.ahead(1), Token::If | Token::Loop | Token::Match | Token::Let);
        if starts_block && self.text() == "unsafe" {
            return Err(outdated::unsafe_keyword(self.span()));
        }
        let is_constructor = self.peek() == Token::Constructor;
        let function = self.atom()?;
        self.refuse_spaced_index(&function)?;
        let (start, mut operands) = (function.span, Vec::new());
        while self.at_atom() {
            operands.push(self.atom()?);
        }
        if self.peek() == Token::Backslash {
            operands.push(self.nested(Self::operand)?);
        }
        let form = match function.form {
            _ if operands.is_empty() => return Ok(function),
            Form::Node(op @ Op::Construct(_), _) if is_constructor => Form::Node(op, operands),
            _ => {
                operands.insert(0, function);
                Form::Node(Op::Apply(Notation::Prefix), operands)
            }
        };
        Ok(Expr { form, span: self.since(start) })
    }

    fn conditional(&mut self) -> Result<Form> {
        let condition = self.expr()?;
        self.expect(Token::Then, "`then`")?;
        let consequent = self.expr()?;
        self.expect(Token::Else, "`else`")?;
        Ok(Form::Node(Op::If, vec![condition, consequent, self.expr()?]))
    }

    fn cases(&mut self) -> Result<Form> {
        let (subject, mut cases) = (self.expr()?, Vec::new());
        while cases.is_empty() || self.peek() == Token::Case {
            self.expect(Token::Case, "`case`")?;
            let pattern = self.pattern()?;
            self.expect(Token::Arrow, "`->`")?;
            cases.push((pattern, self.expr()?));
        }
        Ok(Form::Match(subject.into(), cases))
    }

    fn repetition(&mut self) -> Result<Form> {
        let state = self.pattern()?;
        let first = if self.eat(Token::Equals) { self.expr()? } else { as_expr(&state)? };
        let repeat = if self.eat(Token::While) {
            Repeat::While
        } else {
            self.expect(Token::For, "`for` or `while`")?;
            let is_name = self.peek() == Token::Name && self.ahead(1) == Token::Operator;
            let pattern = self.pattern()?;
            if is_name && self.eat_operator("<") {
                Repeat::Below(pattern)
            } else {
                self.expect(Token::In, if is_name { "`<` or `in`" } else { "`in`" })?;
                Repeat::In(pattern)
            }
        };
        let control = self.expr()?;
        self.expect(Token::Do, "`do`")?;
        Ok(Form::Loop(Loop { state, first, repeat, control, body: self.expr()? }.into()))
    }

    fn lambda(&mut self) -> Result<Form> {
        let params = self.parameters()?;
        if params.is_empty() {
            return Err(self.expected("a parameter"));
        }
        let result = self.eat(Token::Colon).then(|| self.type_term()).transpose()?;
        self.expect(Token::Arrow, "`->`")?;
        let function = Function { generics: Vec::new(), params, result, body: self.expr()? };
        Ok(Form::Lambda(None, function.into()))
    }

    fn block(&mut self) -> Result<Form> {
        let mut bindings = Vec::new();
        while self.eat(Token::Let) {
            bindings.push(self.apart(Self::binding)?);
            if self.peek() != Token::Let {
                self.expect(Token::In, "`in` or another `let`")?;
            }
        }
        Ok(Form::Block(bindings, self.expr()?.into()))
    }

    fn binding(&mut self) -> Result<Binding> {
        let sizes = self.size_binders()?;
        let is_pattern =
            self.peek() != Token::Name || matches!(self.ahead(1), Token::Equals | Token::Colon);
        if is_pattern || !sizes.is_empty() {
            let pattern = self.pattern()?;
            self.expect(Token::Equals, "`=`")?;
            return Ok(Binding { sizes, pattern, value: self.expr()? });
        }
        let name = self.take_name();
        let value = if matches!(self.peek(), Token::IndexBracket | Token::Dot) {
            self.update(variable(name), Self::expr)?
        } else {
            let function = self.function()?;
            if function.params.is_empty() {
                return Err(Diagnostic::new(name.span, "a local function needs a parameter")
                    .help(["to update an array, put no space before the `[`"]));
            }
            Expr { form: Form::Lambda(Some(name), function.into()), span: self.since(name.span) }
        };
        Ok(Binding { sizes, pattern: binder(name), value })
    }
}

fn negation(operand: Expr) -> Form {
    if let Form::Literal(op, suffix) = &operand.form
        && let Some(op) = negated(op, *suffix)
    {
        return Form::Literal(op, *suffix);
    }
    Form::Node(Op::Negate, vec![operand])
}
