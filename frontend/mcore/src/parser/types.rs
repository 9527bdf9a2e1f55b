//! Types. Sets of constructors, as in `T{A B}`, are read and ignored.

use super::{ANY_CASE, Parsed, Parser, TYPE, VAR};
use crate::lexer::Kind;
use crate::syntax::{TypeExpr, TypeForm, TypeId};

impl Parser<'_> {
    pub(super) fn ty(&mut self) -> Parsed<TypeExpr> {
        let start = self.next_span();
        let form = self.nested(Self::type_form)?;
        Ok(TypeExpr { form, span: self.since(start) })
    }

    fn type_form(&mut self) -> Parsed<TypeForm> {
        if self.accept(Kind::All) {
            let name = self.name(&VAR)?;
            self.optional(Kind::DoubleColon, Self::skip_braces)?;
            self.expect(Kind::Dot)?;
            return Ok(TypeForm::All(name.text, Box::new(self.ty()?)));
        } else if self.accept(Kind::Use) {
            let lang = self.name(&ANY_CASE)?;
            self.expect(Kind::In)?;
            return Ok(TypeForm::Use(lang, Box::new(self.ty()?)));
        }
        let head = self.type_atom()?.ok_or_else(|| self.unexpected("a type"))?;
        let mut args = Vec::new();
        loop {
            let is_record = self.ahead(1) == Kind::CloseBrace || self.ahead(2) == Kind::Colon;
            if self.next_kind() == Kind::OpenBrace && !is_record {
                self.skip_braces()?;
            } else if let Some(arg) = self.type_atom()? {
                args.push(arg);
            } else {
                break;
            }
        }
        let left = head.applied(args);
        Ok(match self.optional(Kind::Arrow, Self::ty)? {
            Some(right) => TypeForm::Arrow(Box::new([left, right])),
            None => left.form,
        })
    }

    fn skip_braces(&mut self) -> Parsed<()> {
        let opener = self.next_span();
        self.expect(Kind::OpenBrace)?;
        while !matches!(self.next_kind(), Kind::CloseBrace | Kind::EndOfFile) {
            self.at += 1;
        }
        self.close(Kind::CloseBrace, opener)
    }

    fn type_atom(&mut self) -> Parsed<Option<TypeExpr>> {
        let start = self.next_span();
        let built_in = |id, args| TypeExpr::built_in(id, args, start).form;
        let form = match self.next_kind() {
            Kind::Lower | Kind::QuotedVar => TypeForm::Var(self.name(&VAR)?.text),
            Kind::Upper | Kind::QuotedType => TypeForm::Named(self.name(&TYPE)?.text, None),
            _ => match self.take().kind {
                Kind::Unknown | Kind::Underscore => TypeForm::Hole,
                Kind::Int => built_in(TypeId::INT, vec![]),
                Kind::Float => built_in(TypeId::FLOAT, vec![]),
                Kind::Bool => built_in(TypeId::BOOL, vec![]),
                Kind::Char => built_in(TypeId::CHAR, vec![]),
                Kind::String => {
                    built_in(TypeId::SEQ, vec![TypeExpr::built_in(TypeId::CHAR, vec![], start)])
                }
                Kind::OpenParen => {
                    self.parenthesised(Self::ty)?.map_or_else(TypeForm::Record, |inner| inner.form)
                }
                Kind::OpenBrace => TypeForm::Record(self.fields(Kind::Colon, Self::ty)?),
                kind @ (Kind::OpenBracket | Kind::Tensor) => {
                    let id = if kind == Kind::Tensor {
                        self.expect(Kind::OpenBracket).map(|()| TypeId::TENSOR)?
                    } else {
                        TypeId::SEQ
                    };
                    let element = self.ty()?;
                    self.close(Kind::CloseBracket, start)?;
                    built_in(id, vec![element])
                }
                _ => {
                    self.at -= 1;
                    return Ok(None);
                }
            },
        };
        Ok(Some(TypeExpr { form, span: self.since(start) }))
    }
}
