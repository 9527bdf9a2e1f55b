//! Types, and type and size parameters.

use braidc_source::Diagnostic;

use super::{Parser, in_label_order, numbered};
use crate::Result;
use crate::lexer::Token;
use crate::syntax::{Expr, Generic, Lift, Name, TypeArgument, TypeExpr, TypeForm};

const MOST_CONSTRUCTORS: usize = 255;

impl Parser<'_> {
    pub(super) fn generics(&mut self) -> Result<Vec<Generic>> {
        let mut generics = Vec::new();
        loop {
            generics.extend(self.size_binders()?.into_iter().map(Generic::Size));
            if !self.eat(Token::Apostrophe) {
                return Ok(generics);
            }
            let lift = self.lift();
            generics.push(Generic::Type(self.name()?, lift));
        }
    }

    pub(super) fn size_binders(&mut self) -> Result<Vec<Name>> {
        let mut names = Vec::new();
        while self.eat_bracket() {
            names.push(self.name()?);
            self.expect(Token::RightBracket, "`]`")?;
        }
        Ok(names)
    }

    pub(super) fn lift(&mut self) -> Lift {
        if self.eat(Token::Tilde) {
            Lift::Sizes
        } else if self.eat_operator("^") {
            Lift::Functions
        } else {
            Lift::Plain
        }
    }

    pub(super) fn ty(&mut self) -> Result<TypeExpr> {
        let start = self.span();
        let form = if self.eat(Token::Question) {
            let sizes = self.size_binders()?;
            self.expect(Token::Dot, "`.`")?;
            TypeForm::Exists(sizes, self.nested(Self::ty)?.into())
        } else if let Some(name) = self.named_parameter() {
            let param = self.nested(Self::ty)?;
            self.expect(Token::RightParen, "`)`")?;
            self.expect(Token::Arrow, "`->`")?;
            TypeForm::Function(Some(name), [param, self.nested(Self::ty)?].into())
        } else {
            let param = self.type_term()?;
            if !self.eat(Token::Arrow) {
                return Ok(param);
            }
            TypeForm::Function(None, [param, self.nested(Self::ty)?].into())
        };
        Ok(TypeExpr { form, span: self.since(start) })
    }

    /// Takes `(name:`.
    pub(super) fn named_parameter(&mut self) -> Option<Name> {
        let next = [0, 1, 2].map(|distance| self.ahead(distance));
        self.eat_if(next == [Token::LeftParen, Token::Name, Token::Colon]).then(|| {
            let name = self.take_name();
            self.advance();
            name
        })
    }

    /// A type with no arrow outside parentheses.
    pub(super) fn type_term(&mut self) -> Result<TypeExpr> {
        let start = self.span();
        let form = if self.eat_operator("*") {
            TypeForm::Unique(self.nested(Self::type_term)?.into())
        } else if self.peek() == Token::Constructor {
            self.nested(Self::sum_type)?
        } else if self.peek() == Token::Name {
            let path = self.path()?;
            let mut arguments = Vec::new();
            while self.at_type_atom() {
                arguments.push(if self.eat_bracket() {
                    TypeArgument::Size(self.size()?)
                } else {
                    TypeArgument::Type(self.type_atom()?)
                });
            }
            TypeForm::Named(path, arguments)
        } else {
            return self.type_atom();
        };
        Ok(TypeExpr { form, span: self.since(start) })
    }

    fn sum_type(&mut self) -> Result<TypeForm> {
        let mut cases = Vec::new();
        while cases.is_empty() || self.eat_operator("|") {
            if self.peek() != Token::Constructor {
                return Err(self.expected("a constructor"));
            }
            let (name, mut payload) = (self.constructor(), Vec::new());
            while self.at_type_atom() {
                payload.push(self.type_atom()?);
            }
            if cases.len() == MOST_CONSTRUCTORS {
                let message = format!("a type can have at most {MOST_CONSTRUCTORS} constructors");
                return Err(Diagnostic::new(name.span, message));
            }
            cases.push((name, payload));
        }
        Ok(TypeForm::Sum(in_label_order(cases, "constructor")?))
    }

    fn at_type_atom(&self) -> bool {
        self.at_bracket()
            || matches!(self.peek(), Token::Name | Token::LeftParen | Token::LeftBrace)
    }

    fn type_atom(&mut self) -> Result<TypeExpr> {
        let start = self.span();
        let form = self.nested(|parser| {
            Ok(if parser.eat_bracket() {
                TypeForm::Array(parser.size()?, parser.type_term()?.into())
            } else if parser.eat(Token::LeftParen) {
                match <[TypeExpr; 1]>::try_from(parser.list(Token::RightParen, Self::ty)?) {
                    Ok([only]) => only.form,
                    Err(parts) => TypeForm::Record(numbered(parts)),
                }
            } else if parser.eat(Token::LeftBrace) {
                TypeForm::Record(parser.fields(|parser, _| {
                    parser.expect(Token::Colon, "`:`")?;
                    parser.ty()
                })?)
            } else if parser.peek() == Token::Name {
                TypeForm::Named(parser.path()?, Vec::new())
            } else {
                return Err(parser.expected("a type"));
            })
        })?;
        Ok(TypeExpr { form, span: self.since(start) })
    }

    /// What follows a `[`.
    fn size(&mut self) -> Result<Option<Box<Expr>>> {
        let size = (self.peek() != Token::RightBracket).then(|| self.expr()).transpose()?;
        self.expect(Token::RightBracket, "`]`")?;
        Ok(size.map(Box::new))
    }
}
