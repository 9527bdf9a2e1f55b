//! Types, globals and functions.

use braidc_source::{Diagnostic, nearest_name};

use super::Parser;
use crate::Result;
use crate::lexer::Token;
use crate::syntax::{
    Field, Function, Module, Name, Param, Returned, Tag, Type, TypeBody, TypeDecl, TypeForm,
};

const TAGS: [&str; 4] = ["constructor", "external", "native", "nogc"];

impl Parser<'_> {
    fn word_at(&self, at: usize) -> &str {
        if self.token_at(at) == Token::Name { self.text(self.tokens[at].1) } else { "" }
    }

    fn is_at_declaration(&self) -> bool {
        match (self.word_at(self.at), self.token_at(self.at + 1)) {
            ("", _) => false,
            ("structure" | "type" | "alias", Token::Name) | ("global", Token::LeftBrace) => true,
            (_, next) => {
                next == Token::Colon || self.word_at(self.at + 2) == "type" && next == Token::Less
            }
        }
    }

    pub(super) fn declaration(&mut self, module: &mut Module) -> Result<()> {
        let first = self.name("a function, `structure`, `type`, `alias` or `global`")?;
        match (first.text.as_str(), self.peek()) {
            (keyword @ ("structure" | "type" | "alias"), Token::Name) => {
                module.types.push(self.type_declaration(keyword)?)
            }
            ("global", Token::LeftBrace) => {
                self.advance();
                while !self.eat(Token::RightBrace) {
                    module.globals.push(self.nested(Self::variable)?);
                }
            }
            _ => module.functions.push(self.function(first)?),
        }
        Ok(())
    }

    fn type_declaration(&mut self, keyword: &str) -> Result<TypeDecl> {
        let (name, template) = (self.name("a name")?, self.template()?);
        match keyword {
            "alias" => self.expect(Token::Assign, "`=`")?,
            _ => self.expect(Token::Colon, "`:`")?,
        };
        let body = match keyword {
            "alias" => TypeBody::Alias(self.ty()?),
            "type" => TypeBody::Sum(self.separated(Token::Bar, Self::ty)?),
            _ => TypeBody::Structure(self.separated(Token::Comma, Self::field)?),
        };
        Ok(TypeDecl { name, template, body })
    }

    fn template(&mut self) -> Result<Vec<Name>> {
        if !self.eat(Token::Less) {
            return Ok(vec![]);
        }
        let names = self.separated(Token::Comma, |this| {
            if this.word_at(this.at) != "type" {
                return Err(this.unexpected("`type`"));
            }
            this.advance();
            this.name("a name")
        })?;
        self.expect(Token::Greater, "`,` or `>`")?;
        Ok(names)
    }

    fn field(&mut self) -> Result<Field> {
        let start = self.span();
        if !self.eat(Token::LeftParen) {
            let (ty, is_ref) = (self.ty()?, self.eat(Token::Ref));
            return Ok(Field { ty, is_ref, name: self.name("a name")? });
        }
        let name = self.name("a name")?;
        self.expect(Token::Colon, "`:`")?;
        let params = match self.peek() {
            Token::Arrow | Token::RightParen => vec![],
            _ => self.separated(Token::Comma, |this| Ok((this.ty()?, this.eat(Token::Ref))))?,
        };
        let result = self.eat(Token::Arrow).then(|| self.ty().map(Box::new)).transpose()?;
        self.expect(Token::RightParen, "`)`")?;
        let ty = Type { form: TypeForm::Function(params, result), span: self.since(start) };
        Ok(Field { ty, is_ref: false, name })
    }

    fn function(&mut self, name: Name) -> Result<Function> {
        let template = self.template()?;
        self.expect(Token::Colon, "`:`")?;
        let params = match self.peek() {
            Token::Arrow | Token::LeftBracket | Token::LeftBrace | Token::End => vec![],
            _ if self.is_at_declaration() => vec![],
            _ => self.separated(Token::Comma, Self::param)?,
        };
        let result = match self.eat(Token::Arrow) {
            true if self.is_at_variable() => Some(Returned::Slot(self.variable()?)),
            true => Some(Returned::Value(self.expression()?)),
            false => None,
        };
        let mut tags = Vec::new();
        if self.eat(Token::LeftBracket) {
            while !self.eat(Token::RightBracket) {
                tags.push(self.tag()?);
                self.eat(Token::Comma);
            }
        }
        let body = if self.peek() == Token::LeftBrace { self.block()? } else { vec![] };
        Ok(Function { name, template, params, result, tags, body })
    }

    fn param(&mut self) -> Result<Param> {
        Ok(match self.literal()? {
            Some(literal) => Param::Literal(literal),
            None => Param::Named(self.field()?),
        })
    }

    /// Whether the `[` that comes next starts a function's tags, and is no index of its result.
    pub(super) fn is_at_tags(&self) -> bool {
        self.depth == 1
            && (TAGS.contains(&self.word_at(self.at + 1)) || !self.touches_previous(self.at))
    }

    fn tag(&mut self) -> Result<Tag> {
        let name = self.name("a tag or `]`")?;
        if !TAGS.contains(&name.text.as_str()) {
            let help = match nearest_name(&name.text, TAGS) {
                Some(tag) => format!("did you mean `{tag}`?"),
                None => format!("the tags are `{}`", TAGS.join("`, `")),
            };
            return Err(
                Diagnostic::new(name.span, format!("there is no tag `{name}`")).help([help])
            );
        }
        let mut args = Vec::new();
        if name.text == "external" {
            self.expect(Token::LeftParen, "`(`")?;
            args = self.separated(Token::Comma, Self::string)?;
            self.expect(Token::RightParen, "`,` or `)`")?;
            if !matches!(&args[..], [_, _] | [_, _, _])
                || args
                    .get(2)
                    .is_some_and(|convention| !["stdcall", "cdecl"].contains(&&**convention))
            {
                let message = "`external` takes a library, a symbol, and maybe \"stdcall\"";
                return Err(Diagnostic::new(self.since(name.span), message));
            }
        }
        Ok(Tag { name: Name { span: self.since(name.span), ..name }, args })
    }
}
