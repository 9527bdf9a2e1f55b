//! A recursive-descent parser. MCore needs one token of lookahead, and its programs bring tens of
//! thousands of lines of library with them, so this is written for speed.

mod exprs;
mod patterns;
mod types;

use braidc_source::{DEEPEST_NESTING, Diagnostic, SourceFile, Span, too_deep};
use itertools::Itertools;
use ustr::{Ustr, ustr};

use crate::lexer::{self, Kind, Token};
use crate::syntax::{
    Binder, Binding, Decl, Label, LangDecl, Module, Name, SemDecl, TypeDecl, TypeExpr, TypeForm,
    Utest,
};

type Parsed<T> = Result<T, Diagnostic>;

const VAR: [Kind; 2] = [Kind::Lower, Kind::QuotedVar];
const CON: [Kind; 2] = [Kind::Upper, Kind::QuotedCon];
const TYPE: [Kind; 2] = [Kind::Upper, Kind::QuotedType];
const ANY_CASE: [Kind; 2] = [Kind::Lower, Kind::Upper];
const LABEL: [Kind; 3] = [Kind::Lower, Kind::Upper, Kind::QuotedLabel];

pub fn parse(file: &SourceFile) -> Parsed<Module> {
    Parser { tokens: lexer::tokens(file)?, at: 0, depth: 0 }.module()
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    at: usize,
    depth: u32,
}

impl<'a> Parser<'a> {
    fn ahead(&self, distance: usize) -> Kind {
        self.tokens.get(self.at + distance).map_or(Kind::EndOfFile, |token| token.kind)
    }

    fn next_kind(&self) -> Kind {
        self.ahead(0)
    }

    fn next_span(&self) -> Span {
        self.tokens[self.at].span
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at - 1].span)
    }

    fn take(&mut self) -> Token<'a> {
        self.at += 1;
        self.tokens[self.at - 1]
    }

    fn accept(&mut self, kind: Kind) -> bool {
        let is_there = self.next_kind() == kind;
        self.at += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, kind: Kind) -> Parsed<()> {
        if self.accept(kind) { Ok(()) } else { Err(self.unexpected(kind.description())) }
    }

    /// Expects the token that ends what `opener` began.
    fn close(&mut self, kind: Kind, opener: Span) -> Parsed<()> {
        self.expect(kind).map_err(|error| error.cause(opener, "to go with this"))
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let found = self.next_kind();
        let help = match (found, wanted) {
            (Kind::Underscore, "a name") => {
                Some("`_` is only a pattern: write `lam. e`, or `a; b`")
            }
            (Kind::Plus | Kind::Less | Kind::Greater, _) => {
                Some("there are no operators: write `addi a b`, `ltf a b` and so on")
            }
            (Kind::In, "a declaration, or `mexpr`") => {
                Some("a declaration before `mexpr` has no `in`")
            }
            (Kind::Lam | Kind::If | Kind::Match | Kind::Upper, _) if wanted.starts_with('`') => {
                Some("as an argument, this needs parentheses")
            }
            _ => None,
        };
        Diagnostic::new(
            self.next_span(),
            format!("expected {wanted}, found {}", found.description()),
        )
        .help(help)
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.descend()?;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING { Err(too_deep(self.next_span())) } else { Ok(()) }
    }

    fn separated<T>(
        &mut self,
        separator: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.accept(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Items that each follow a `starter`.
    fn each_after<T>(
        &mut self,
        starter: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while self.accept(starter) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn optional<T>(
        &mut self,
        starter: Kind,
        item: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<T>> {
        self.accept(starter).then(|| item(self)).transpose()
    }

    /// What follows an opening bracket, up to its `closer`.
    fn list<T>(
        &mut self,
        closer: Kind,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let opener = self.tokens[self.at - 1].span;
        let items =
            if self.next_kind() == closer { vec![] } else { self.separated(Kind::Comma, item)? };
        self.close(closer, opener).map(|()| items)
    }

    /// What follows `(`: one item, or the fields of a tuple.
    fn parenthesised<T>(
        &mut self,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Result<T, Vec<(Label, T)>>> {
        let mut is_single = false;
        let mut items = self.list(Kind::CloseParen, |this| {
            let parsed = item(this)?;
            is_single = this.ahead(1) == Kind::CloseParen && this.accept(Kind::Comma);
            Ok(parsed)
        })?;
        Ok(match items.len() {
            1 if !is_single => Ok(items.remove(0)),
            _ => Err((0..).map(|at: u32| ustr(&at.to_string())).zip(items).collect()),
        })
    }

    /// What follows `{`: labels, each with a `mark` and an item.
    fn fields<T>(
        &mut self,
        mark: Kind,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<(Label, T)>> {
        let fields = self.list(Kind::CloseBrace, |this| {
            let label = this.name(&LABEL)?;
            this.expect(mark)?;
            Ok((label, item(this)?))
        })?;
        if let Some((label, _)) = fields.iter().duplicates_by(|(label, _)| label.text).next() {
            return Err(Diagnostic::new(
                label.span,
                format!("the field `{}` is given twice", label.text),
            ));
        }
        Ok(fields.into_iter().map(|(label, item)| (label.text, item)).collect())
    }

    fn name(&mut self, kinds: &[Kind]) -> Parsed<Name> {
        if !kinds.contains(&self.next_kind()) {
            return Err(self.unexpected(kinds[0].description()));
        }
        let token = self.take();
        let text =
            if token.text.ends_with('"') { ustr(&token.unquoted()?) } else { ustr(token.text) };
        Ok(Name { text, span: token.span })
    }

    fn module(&mut self) -> Parsed<Module> {
        let includes = self.each_after(Kind::Include, |this| this.name(&[Kind::Text]))?;
        let mut decls = Vec::new();
        while !matches!(self.next_kind(), Kind::Mexpr | Kind::EndOfFile) {
            let start = self.next_span();
            let decl = if self.accept(Kind::Lang) {
                Some(Decl::Lang(Box::new(self.lang()?)))
            } else {
                self.decl()?
            };
            let decl = decl.ok_or_else(|| self.unexpected("a declaration, or `mexpr`"))?;
            if let Decl::Recursive(_) | Decl::Lang(_) = decl {
                self.close(Kind::End, start)?;
            }
            decls.push(decl);
        }
        let result = self.optional(Kind::Mexpr, Self::expr)?;
        self.expect(Kind::EndOfFile)?;
        Ok(Module { includes, decls, result })
    }

    /// A declaration that may be local or at the top, without the `in` or `end` after it.
    fn decl(&mut self) -> Parsed<Option<Decl>> {
        let start = self.take();
        Ok(Some(match start.kind {
            Kind::Let => Decl::Let(self.binding()?),
            Kind::Recursive if self.next_kind() != Kind::Let => {
                return Err(self.unexpected("`let`"));
            }
            Kind::Recursive => Decl::Recursive(self.each_after(Kind::Let, Self::binding)?),
            Kind::Type => Decl::Type(self.type_decl()?),
            Kind::Con => Decl::Con(self.name(&CON)?, self.optional(Kind::Colon, Self::ty)?),
            Kind::Utest => Decl::Utest(self.utest(start.span)?),
            Kind::External => {
                let name = self.name(&[Kind::Lower, Kind::Upper, Kind::QuotedVar])?;
                let has_effect = self.accept(Kind::Not);
                self.expect(Kind::Colon)?;
                Decl::External { name, has_effect, ty: self.ty()? }
            }
            _ => {
                self.at -= 1;
                return Ok(None);
            }
        }))
    }

    fn binder(&mut self) -> Parsed<Binder> {
        Ok(Binder::new(self.name(&VAR)?, self.optional(Kind::Colon, Self::ty)?))
    }

    fn binding(&mut self) -> Parsed<Binding> {
        let binder = self.binder()?;
        let help =
            (self.next_kind() == Kind::Lower).then_some("a function is written `let f = lam x. e`");
        self.expect(Kind::Equals).map_err(|error| error.help(help))?;
        Ok(Binding { binder, value: self.expr()? })
    }

    fn type_head(&mut self) -> Parsed<TypeDecl> {
        let (name, mut params) = (self.name(&TYPE)?, Vec::<Ustr>::new());
        while VAR.contains(&self.next_kind()) {
            params.push(self.name(&VAR)?.text);
        }
        Ok(TypeDecl { name, params, alias: None })
    }

    fn type_decl(&mut self) -> Parsed<TypeDecl> {
        let head = self.type_head()?;
        Ok(TypeDecl { alias: self.optional(Kind::Equals, Self::ty)?, ..head })
    }

    fn utest(&mut self, start: Span) -> Parsed<Utest> {
        let mut parts = vec![self.expr()?];
        self.close(Kind::With, start)?;
        parts.push(self.expr()?);
        parts.extend(self.optional(Kind::Using, Self::expr)?);
        let using = parts.get(2).map(|using| using.span);
        let on_failure = self.optional(Kind::Else, Self::expr)?;
        let has_else = on_failure.is_some();
        parts.extend(on_failure);
        Ok(Utest { span: self.since(start), parts, using, has_else, types: Default::default() })
    }

    fn lang(&mut self) -> Parsed<LangDecl> {
        let name = self.name(&ANY_CASE)?;
        let includes = self.optional(Kind::Equals, |this| {
            this.separated(Kind::Plus, |this| this.name(&ANY_CASE))
        })?;
        let renames = self.each_after(Kind::With, Self::rename)?;
        let mut lang = LangDecl {
            name,
            includes: includes.unwrap_or_default(),
            renames,
            types: vec![],
            sems: vec![],
        };
        loop {
            if self.accept(Kind::Syn) {
                let head = self.type_head()?;
                self.expect(Kind::Equals)?;
                lang.types.push((head, self.each_after(Kind::Bar, Self::syn_constructor)?));
            } else if self.accept(Kind::Type) {
                lang.types.push((self.type_decl()?, vec![]));
            } else if self.accept(Kind::Sem) {
                lang.sems.push(self.sem()?);
            } else {
                return Ok(lang);
            }
        }
    }

    fn rename(&mut self) -> Parsed<(Name, Vec<(Name, Name)>)> {
        let new = self.name(&ANY_CASE)?;
        self.expect(Kind::Equals)?;
        let old = self.separated(Kind::Plus, |this| {
            let lang = this.name(&ANY_CASE)?;
            this.expect(Kind::Dot)?;
            Ok((lang, this.name(&ANY_CASE)?))
        })?;
        Ok((new, old))
    }

    fn syn_constructor(&mut self) -> Parsed<(Name, TypeExpr)> {
        let name = self.name(&CON)?;
        let has_payload =
            !matches!(self.next_kind(), Kind::Bar | Kind::Syn | Kind::Sem | Kind::Type | Kind::End);
        Ok((
            name,
            if has_payload {
                self.ty()?
            } else {
                TypeExpr { form: TypeForm::Record(vec![]), span: name.span }
            },
        ))
    }

    fn sem(&mut self) -> Parsed<SemDecl> {
        let name = self.name(&VAR)?;
        if self.accept(Kind::Colon) {
            return Ok(SemDecl::Type(name, self.ty()?));
        }
        let mut params = Vec::new();
        while !self.accept(Kind::Equals) {
            let opener = self.next_span();
            if self.accept(Kind::OpenParen) {
                params.push(self.binder()?);
                self.close(Kind::CloseParen, opener)?;
            } else {
                params.push(Binder::new(self.name(&VAR)?, None));
            }
        }
        Ok(SemDecl::Cases(name, params, self.each_after(Kind::Bar, |this| this.arm(Kind::Arrow))?))
    }
}
