//! The expressions that can be arguments, with their projections and indices.

use std::rc::Rc;

use braidc_source::{Diagnostic, Span};
use ustr::{Ustr, ustr};

use super::patterns::binder;
use super::{Parser, numbered};
use crate::Result;
use crate::lexer::Token;
use crate::syntax::{
    Binding, Expr, Form, Function, Name, Notation, Op, Path, Step, Subscript, path_span,
};

impl Parser<'_> {
    pub(super) fn at_atom(&self) -> bool {
        use Token::*;
        matches!(self.peek(), Name | Constructor | Hole | LeftParen | LeftBracket | LeftBrace)
            || matches!(self.peek(), Integer | Float | Character | Text | True | False)
    }

    pub(super) fn atom(&mut self) -> Result<Expr> {
        self.apart(|parser| {
            let start = parser.span();
            let form = parser.primary()?;
            parser.selections(Expr { form, span: parser.since(start) })
        })
    }

    fn selections(&mut self, mut whole: Expr) -> Result<Expr> {
        let start = whole.span;
        loop {
            let form = if self.eat(Token::IndexBracket) {
                self.indexed(whole)?
            } else if !self.eat(Token::Dot) {
                return Ok(whole);
            } else if self.peek() == Token::LeftParen
                && let Form::Path(module) = whole.form
            {
                let form = self.primary()?;
                Form::Opened(module, Expr { form, span: self.since(start) }.into())
            } else {
                Form::Node(Op::Project(self.label()?.text), vec![whole])
            };
            self.deepen()?;
            whole = Expr { form, span: self.since(start) };
        }
    }

    fn indexed(&mut self, array: Expr) -> Result<Form> {
        let mut operands = vec![array];
        Ok(Form::Node(Op::Index(self.subscripts(&mut operands)?), operands))
    }

    /// What follows a `[`. The indices join `operands`.
    fn subscripts(&mut self, operands: &mut Vec<Expr>) -> Result<Rc<[Subscript]>> {
        let subscripts = self.list(Token::RightBracket, |parser| {
            let mut bound = |parser: &mut Self| {
                let is_written =
                    !matches!(parser.peek(), Token::Colon | Token::Comma | Token::RightBracket);
                operands.extend(is_written.then(|| parser.operation(0)).transpose()?);
                Ok(is_written)
            };
            let start = bound(parser)?;
            if !parser.eat(Token::Colon) {
                return if start { Ok(Subscript::At) } else { Err(parser.expected("an index")) };
            }
            let end = bound(parser)?;
            Ok(Subscript::Slice([start, end, parser.eat(Token::Colon) && bound(parser)?]))
        })?;
        Ok(subscripts.into())
    }

    /// The way to the part that an update replaces, the `=`, and the new part.
    pub(super) fn update(
        &mut self,
        whole: Expr,
        part: impl FnOnce(&mut Self) -> Result<Expr>,
    ) -> Result<Expr> {
        let (start, mut operands, mut steps) = (whole.span, vec![whole], Vec::new());
        while steps.is_empty() || !self.eat(Token::Equals) {
            self.deepen()?;
            steps.push(if self.eat_bracket() {
                Step::Index(self.subscripts(&mut operands)?)
            } else if self.eat(Token::Dot) || steps.is_empty() {
                Step::Field(self.label()?.text)
            } else {
                return Err(self.expected("`=`"));
            });
        }

        operands.push(part(self)?);
        Ok(Expr { form: Form::Node(Op::Update(steps.into()), operands), span: self.since(start) })
    }

    fn primary(&mut self) -> Result<Form> {
        Ok(match self.peek() {
            Token::Name => Form::Path(self.path()?),
            Token::Constructor => Form::Node(Op::Construct(self.constructor().text), Vec::new()),
            Token::Text => Form::Text(self.string()?),
            _ if self.eat(Token::Hole) => Form::Node(Op::Hole, Vec::new()),
            _ if self.eat(Token::LeftParen) => self.parenthesised()?,
            _ if self.eat_bracket() => {
                Form::Node(Op::Array, self.list(Token::RightBracket, Self::expr)?)
            }
            _ if self.eat(Token::LeftBrace) => record(self.fields(|parser, label| {
                if parser.eat(Token::Equals) { parser.expr() } else { Ok(variable(label)) }
            })?),
            _ => {
                let (op, suffix) = self.literal()?.ok_or_else(|| self.expected("an expression"))?;
                Form::Literal(op, suffix)
            }
        })
    }

    pub(super) fn at_operator(&self) -> bool {
        matches!(self.peek(), Token::Operator | Token::Quoted)
    }

    /// What follows a `(`.
    fn parenthesised(&mut self) -> Result<Form> {
        let form = if self.peek() == Token::RightParen {
            record(Vec::new())
        } else if self.at_operator() && self.ahead(1) == Token::RightParen {
            Form::Path(self.operator())
        } else if self.at_operator() && self.text() != "-" {
            self.right_section()?
        } else if self.peek() == Token::Dot {
            self.nested(Self::selection_section)?
        } else {
            let first = self.expr()?;
            if self.eat(Token::Comma) {
                let mut parts = vec![first, self.expr()?];
                if self.eat(Token::Comma) {
                    parts.extend(self.list(Token::RightParen, Self::expr)?);
                    return Ok(record(numbered(parts)));
                }
                record(numbered(parts))
            } else if self.at_operator() {
                Form::Node(Op::Apply(Notation::Infix), vec![named(self.operator()), first])
            } else {
                first.form
            }
        };
        self.expect(Token::RightParen, "`)`")?;
        Ok(form)
    }

    /// `(+ e)` is `let operand = e in \argument -> argument + operand`.
    fn right_section(&mut self) -> Result<Form> {
        let operator = named(self.operator());
        let value = self.operation(0)?;
        let (argument, span) = (unspellable("argument", operator.span), self.since(operator.span));
        let section = |operand| {
            let operands = vec![operator, variable(argument), operand];
            lambda(argument, Expr { form: Form::Node(Op::Apply(Notation::Infix), operands), span })
        };
        if matches!(value.form, Form::Literal(..) | Form::Path(_)) {
            return Ok(section(value));
        }
        let operand = unspellable("operand", value.span);
        let binding = Binding { sizes: Vec::new(), pattern: binder(operand), value };
        Ok(Form::Block(vec![binding], Expr { form: section(variable(operand)), span }.into()))
    }

    /// `(.a.b)` or `(.[i])`.
    fn selection_section(&mut self) -> Result<Form> {
        let argument = unspellable("argument", self.span());
        let mut body = variable(argument);
        if self.ahead(1) == Token::LeftBracket {
            self.at += 2;
            body = Expr { form: self.indexed(body)?, span: self.since(argument.span) };
        }
        Ok(lambda(argument, self.selections(body)?))
    }

    /// `a[i] [j]` can only be a slip.
    pub(super) fn refuse_spaced_index(&self, function: &Expr) -> Result<()> {
        if self.peek() == Token::LeftBracket && matches!(function.form, Form::Node(Op::Index(_), _))
        {
            let message = "an element of an array cannot be applied to an argument";
            return Err(Diagnostic::new(self.span(), message).help(["to index, write `a[i, j]`"]));
        }
        Ok(())
    }
}

/// A name that hides none of the user's.
fn unspellable(role: &str, span: Span) -> Name {
    Name { text: ustr(&format!("the {role}")), span }
}

fn lambda(param: Name, body: Expr) -> Form {
    let params = vec![binder(param)];
    Form::Lambda(None, Function { generics: Vec::new(), params, result: None, body }.into())
}

pub fn named(path: Path) -> Expr {
    Expr { span: path_span(&path), form: Form::Path(path) }
}

pub fn variable(name: Name) -> Expr {
    named(vec![name])
}

pub fn record(fields: Vec<(Ustr, Expr)>) -> Form {
    let (labels, values): (Vec<Ustr>, _) = fields.into_iter().unzip();
    Form::Node(Op::Record(labels.into()), values)
}
