//! Declarations, modules and module types.

use std::rc::Rc;

use braidc_source::Span;

use super::Parser;
use crate::Result;
use crate::lexer::Token;
use crate::syntax::{
    Declaration, Definition, Function, Generic, ModuleExpr, ModuleForm, Name, Pattern,
    SignatureExpr, SignatureForm, Spec, TypeDeclaration,
};

impl Parser<'_> {
    pub(super) fn declarations(&mut self, close: Token) -> Result<Vec<Declaration>> {
        let mut declarations = Vec::new();
        while !self.eat(close) {
            declarations.push(self.apart(Self::declaration)?);
        }
        Ok(declarations)
    }

    fn declaration(&mut self) -> Result<Declaration> {
        let attributes = self.attributes()?;
        Ok(match self.peek() {
            keyword @ (Token::Def | Token::Let | Token::Entry) => {
                self.advance();
                let (name, function) = self.definition()?;
                let is_entry = keyword == Token::Entry;
                Declaration::Value(Definition { name, function, is_entry, attributes }.into())
            }
            Token::Import => Declaration::Local(Declaration::Open(self.module()?).into()),
            _ if self.eat(Token::Type) => {
                let declared = self.type_declaration()?;
                self.expect(Token::Equals, "`=`")?;
                Declaration::Type(declared, self.ty()?)
            }
            _ if self.eat(Token::Open) => Declaration::Open(self.module()?),
            _ if self.eat(Token::Local) => {
                let mut inner = self.nested(Self::declaration)?;
                if let Declaration::Value(definition) = &mut inner {
                    definition.attributes.extend(attributes);
                }
                Declaration::Local(inner.into())
            }
            _ if !self.eat(Token::Module) => return Err(self.expected("a declaration")),
            _ if self.eat(Token::Type) => {
                let name = self.name()?;
                self.expect(Token::Equals, "`=`")?;
                Declaration::Signature(name, self.signature()?)
            }
            _ => Declaration::Module(self.name()?, self.module_binding()?),
        })
    }

    fn definition(&mut self) -> Result<(Name, Function)> {
        let is_prefix = self.at_operator_in_parentheses()
            || self.peek() == Token::Name
                && !matches!(self.ahead(1), Token::Operator | Token::Quoted | Token::Bang);
        if is_prefix {
            return Ok((self.new_name()?, self.function()?));
        }
        let left = self.pattern_atom()?;
        if self.peek() == Token::Equals {
            let help = "a definition binds one name; only a local `let` binds a pattern";
            return Err(self.expected("an operator").help([help]));
        }
        let (name, right) = (self.new_operator()?, self.pattern_atom()?);
        Ok((name, self.function_body(Vec::new(), vec![left, right])?))
    }

    /// What follows a function's name.
    pub(super) fn function(&mut self) -> Result<Function> {
        let (generics, params) = (self.generics()?, self.parameters()?);
        self.function_body(generics, params)
    }

    fn function_body(&mut self, generics: Vec<Generic>, params: Vec<Pattern>) -> Result<Function> {
        let result = self.eat(Token::Colon).then(|| self.ty()).transpose()?;
        self.expect(Token::Equals, "`=`")?;
        Ok(Function { generics, params, result, body: self.expr()? })
    }

    fn type_declaration(&mut self) -> Result<TypeDeclaration> {
        Ok(TypeDeclaration { lift: self.lift(), name: self.name()?, generics: self.generics()? })
    }

    fn module_since(&self, start: Span, form: ModuleForm) -> Rc<ModuleExpr> {
        Rc::new(ModuleExpr { form, span: self.since(start) })
    }

    /// What follows a module's name.
    fn module_binding(&mut self) -> Result<Rc<ModuleExpr>> {
        let start = self.span();
        if let Some((name, param)) = self.module_parameter()? {
            let body = self.nested(Self::module_binding)?;
            return Ok(self.module_since(start, ModuleForm::Lambda(name, param, body)));
        }
        let signature = self.eat(Token::Colon).then(|| self.signature()).transpose()?;
        self.expect(Token::Equals, "`=`")?;
        self.module_with(signature)
    }

    fn module_with(&mut self, signature: Option<Rc<SignatureExpr>>) -> Result<Rc<ModuleExpr>> {
        let body = self.module()?;
        let Some(signature) = signature else { return Ok(body) };
        Ok(Rc::new(ModuleExpr { span: signature.span, form: ModuleForm::Ascribe(body, signature) }))
    }

    fn module_parameter(&mut self) -> Result<Option<(Name, Rc<SignatureExpr>)>> {
        let Some(name) = self.named_parameter() else { return Ok(None) };
        let signature = self.signature()?;
        self.expect(Token::RightParen, "`)`")?;
        Ok(Some((name, signature)))
    }

    fn module(&mut self) -> Result<Rc<ModuleExpr>> {
        self.nested(|parser| {
            let start = parser.span();
            let mut module = parser.module_head()?;
            loop {
                let form = match parser.peek() {
                    Token::Name | Token::LeftParen | Token::LeftBrace => {
                        ModuleForm::Apply(module, parser.module_head()?)
                    }
                    _ if parser.eat(Token::Colon) => {
                        ModuleForm::Ascribe(module, parser.signature()?)
                    }
                    _ => return Ok(module),
                };
                parser.deepen()?;
                module = parser.module_since(start, form);
            }
        })
    }

    fn module_head(&mut self) -> Result<Rc<ModuleExpr>> {
        let start = self.span();
        let form = if self.eat(Token::LeftParen) {
            let module = self.module()?;
            self.expect(Token::RightParen, "`)`")?;
            return Ok(module);
        } else if self.eat(Token::Backslash) {
            let (name, param) =
                self.module_parameter()?.ok_or_else(|| self.expected("a module parameter"))?;
            let signature = self.eat(Token::Colon).then(|| self.signature_atom()).transpose()?;
            self.expect(Token::Arrow, "`->`")?;
            ModuleForm::Lambda(name, param, self.module_with(signature)?)
        } else if self.eat(Token::Import) {
            ModuleForm::Import(self.string()?)
        } else if self.eat(Token::LeftBrace) {
            ModuleForm::Structure(self.declarations(Token::RightBrace)?)
        } else if self.peek() == Token::Name {
            ModuleForm::Path(self.path()?)
        } else {
            return Err(self.expected("a module"));
        };
        Ok(self.module_since(start, form))
    }

    fn signature_since(&self, start: Span, form: SignatureForm) -> Rc<SignatureExpr> {
        Rc::new(SignatureExpr { form, span: self.since(start) })
    }

    fn signature(&mut self) -> Result<Rc<SignatureExpr>> {
        self.nested(|parser| {
            let start = parser.span();
            let (name, first) = match parser.module_parameter()? {
                Some((name, param)) => (Some(name), param),
                None => (None, parser.refined_signature()?),
            };
            if name.is_none() && parser.peek() != Token::Arrow {
                return Ok(first);
            }
            parser.expect(Token::Arrow, "`->`")?;
            let result = parser.signature()?;
            Ok(parser.signature_since(start, SignatureForm::Arrow(name, first, result)))
        })
    }

    fn refined_signature(&mut self) -> Result<Rc<SignatureExpr>> {
        let (start, mut signature) = (self.span(), self.signature_atom()?);
        while self.eat(Token::With) {
            self.deepen()?;
            let (path, generics) = (self.path()?, self.generics()?);
            self.expect(Token::Equals, "`=`")?;
            let form = SignatureForm::With(signature, path, generics, self.ty()?);
            signature = self.signature_since(start, form);
        }
        Ok(signature)
    }

    fn signature_atom(&mut self) -> Result<Rc<SignatureExpr>> {
        let start = self.span();
        let form = if self.eat(Token::LeftParen) {
            let signature = self.signature()?;
            self.expect(Token::RightParen, "`)`")?;
            return Ok(signature);
        } else if self.eat(Token::LeftBrace) {
            let mut specs = Vec::new();
            while !self.eat(Token::RightBrace) {
                specs.push(self.spec()?);
            }
            SignatureForm::Specs(specs)
        } else if self.peek() == Token::Name {
            SignatureForm::Path(self.path()?)
        } else {
            return Err(self.expected("a module type"));
        };
        Ok(self.signature_since(start, form))
    }

    fn spec(&mut self) -> Result<Spec> {
        self.attributes()?;
        Ok(if self.eat(Token::Val) {
            let name = if self.at_operator() { self.new_operator()? } else { self.new_name()? };
            let generics = self.generics()?;
            self.expect(Token::Colon, "`:`")?;
            Spec::Value(name, generics, self.ty()?)
        } else if self.eat(Token::Type) {
            let declared = self.type_declaration()?;
            Spec::Type(declared, self.eat(Token::Equals).then(|| self.ty()).transpose()?)
        } else if self.eat(Token::Module) {
            let name = self.name()?;
            self.expect(Token::Colon, "`:`")?;
            Spec::Module(name, self.signature()?)
        } else if self.eat(Token::Include) {
            Spec::Include(self.signature()?)
        } else {
            return Err(self.expected("`val`, `type`, `module`, `include` or `}`"));
        })
    }
}
