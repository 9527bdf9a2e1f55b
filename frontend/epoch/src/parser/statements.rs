//! Blocks, control flow, variables and assignments.

use braidc_source::{Diagnostic, Span};

use super::Parser;
use crate::Result;
use crate::lexer::Token;
use crate::syntax::{Expr, Form, Literal, Operator, Stmt, Variable};

impl Parser<'_> {
    pub(super) fn block(&mut self) -> Result<Vec<Stmt>> {
        let opening = self.expect(Token::LeftBrace, "`{`")?;
        self.nested(|this| {
            let mut stmts = Vec::new();
            while !this.eat(Token::RightBrace) {
                if this.peek() == Token::End {
                    return Err(this.unexpected("`}`").cause(opening, "the block starts here"));
                }
                stmts.push(this.statement()?);
            }
            Ok(stmts)
        })
    }

    fn condition(&mut self) -> Result<Expr> {
        self.expect(Token::LeftParen, "`(`")?;
        let condition = self.expression()?;
        self.expect(Token::RightParen, "`)`")?;
        Ok(condition)
    }

    fn statement(&mut self) -> Result<Stmt> {
        Ok(if self.peek() == Token::LeftBrace {
            Stmt::Block(self.block()?)
        } else if self.eat(Token::If) {
            let arms = self.separated(Token::ElseIf, |it| Ok((it.condition()?, it.block()?)))?;
            let has_else = self.eat(Token::Else);
            if has_else && self.peek() == Token::If {
                return Err(self.unexpected("`{`").help(["write `elseif` as one word"]));
            }
            Stmt::If(arms, if has_else { self.block()? } else { vec![] })
        } else if self.eat(Token::While) {
            Stmt::Loop { condition: self.condition()?, body: self.block()?, tests_first: true }
        } else if self.eat(Token::Do) {
            let body = self.block()?;
            self.expect(Token::While, "`while`")?;
            Stmt::Loop { condition: self.condition()?, body, tests_first: false }
        } else if self.eat(Token::Return) {
            if !(self.eat(Token::LeftParen) && self.eat(Token::RightParen)) {
                let help = "assign to the named result, and then write `return()`";
                return Err(Diagnostic::new(self.span(), "`return()` takes no value").help([help]));
            }
            Stmt::Return
        } else if self.is_at_variable() {
            Stmt::Declare(self.variable()?)
        } else {
            Stmt::Evaluate(self.action()?)
        })
    }

    pub(super) fn variable(&mut self) -> Result<Variable> {
        let (ty, name) = (self.ty()?, self.name("a name")?);
        self.expect(Token::Assign, "`=` and a first value")?;
        Ok(Variable { ty, name, args: self.separated(Token::Comma, Self::expression)? })
    }

    /// A call, an assignment or a step.
    fn action(&mut self) -> Result<Expr> {
        if let Some(step) = self.step_before()? {
            return Ok(step);
        } else if self.peek() != Token::Name {
            return Err(self.unexpected("a statement"));
        }
        let first = self.nested(Self::postfixed)?;
        match self.peek() {
            _ if matches!(first.form, Form::Call(..)) => Ok(first),
            Token::Assign | Token::PlusAssign | Token::MinusAssign => self.assignment(first),
            Token::Increment | Token::Decrement => Ok(self.step_after(first)),
            Token::Name => {
                let help = "a variable needs a first value, as in `integer n = 0`";
                Err(self.unexpected("an assignment or a call").help([help]))
            }
            _ => Err(self.unexpected("an assignment or a call")),
        }
    }

    /// Gives `target` back if nothing is assigned to it.
    fn assignment(&mut self, target: Expr) -> Result<Expr> {
        let operator = match self.peek() {
            Token::Assign => None,
            Token::PlusAssign => Some(Operator::Add),
            Token::MinusAssign => Some(Operator::Subtract),
            _ => return Ok(target),
        };
        self.advance();
        let value = self.expression()?;
        let operand = Box::new(self.nested(|this| this.assignment(value))?);
        let (span, target) = (target.span.to(operand.span), Box::new(target));
        let form = match operator {
            None => Form::Assign(target, operand),
            Some(operator) => Form::Update { target, operator, operand, gives_old: false },
        };
        Ok(Expr { form, span })
    }

    /// `++n` or `--n`, if one comes next.
    pub(super) fn step_before(&mut self) -> Result<Option<Expr>> {
        let token @ (Token::Increment | Token::Decrement) = self.peek() else { return Ok(None) };
        let start = self.advance();
        let target = self.nested(Self::postfixed)?;
        Ok(Some(step(token, target, false, self.since(start))))
    }

    pub(super) fn step_after(&mut self, target: Expr) -> Expr {
        let (token, span) = (self.peek(), target.span.to(self.advance()));
        step(token, target, true, span)
    }
}

fn step(token: Token, target: Expr, gives_old: bool, span: Span) -> Expr {
    let operator = if token == Token::Increment { Operator::Add } else { Operator::Subtract };
    let operand = Box::new(Expr { form: Form::Literal(Literal::Integer(1)), span });
    Expr { form: Form::Update { target: Box::new(target), operator, operand, gives_old }, span }
}
