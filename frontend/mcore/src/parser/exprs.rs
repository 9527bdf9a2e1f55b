//! Expressions.

use braidc_source::{Diagnostic, Span};
use ustr::ustr;

use super::{ANY_CASE, CON, LABEL, Parsed, Parser, VAR};
use crate::lexer::Kind;
use crate::syntax::{Arm, Binder, Binding, Decl, Expr, Form, Literal, Pattern, PatternShape};

const INT_BITS: u32 = 63;

fn starts_atom(kind: Kind) -> bool {
    use Kind::*;
    matches!(
        kind,
        Lower
            | QuotedVar
            | Frozen
            | Integer
            | Decimal
            | Character
            | Text
            | True
            | False
            | Never
            | OpenParen
            | OpenBracket
            | OpenBrace
    )
}

fn otherwise(body: Expr) -> Arm {
    Arm { pattern: Pattern::wild(body.span), body }
}

impl Parser<'_> {
    pub(super) fn expr(&mut self) -> Parsed<Expr> {
        self.nested(Self::block)
    }

    fn block(&mut self) -> Parsed<Expr> {
        let (start, mut decls) = (self.next_span(), Vec::new());
        let result = loop {
            let opener = self.next_span();
            if let Some(decl) = if self.accept(Kind::Use) {
                Some(Decl::Use(self.name(&ANY_CASE)?))
            } else {
                self.decl()?
            } {
                self.close(Kind::In, opener)?;
                decls.push(decl);
            } else if let Some(form) = self.keyword_form()? {
                break Expr { form, span: self.since(opener) };
            } else {
                let value = self.application()?;
                if !self.accept(Kind::Semicolon) {
                    break value;
                }
                decls.push(Decl::Let(Binding { binder: Binder::nameless(value.span), value }));
            }
        };
        Ok(if decls.is_empty() {
            result
        } else {
            Expr { form: Form::Block(decls, Box::new(result)), span: self.since(start) }
        })
    }

    /// The forms that run as far right as they can.
    fn keyword_form(&mut self) -> Parsed<Option<Form>> {
        let start = self.take();
        let never = |span: Span| otherwise(Expr { form: Form::Never, span });
        Ok(Some(match start.kind {
            Kind::Lam => {
                let mut params = vec![self.parameter()?];
                params.extend(self.each_after(Kind::Lam, Self::parameter)?);
                Form::Lambda(params, Box::new(self.expr()?))
            }
            Kind::If => {
                let condition = self.expr()?;
                self.close(Kind::Then, start.span)?;
                let pattern = Pattern {
                    shape: PatternShape::Literal(Literal::Bool(true)),
                    span: condition.span,
                };
                let then = Arm { pattern, body: self.expr()? };
                self.close(Kind::Else, start.span)?;
                Form::Match(Box::new(condition), vec![then, otherwise(self.expr()?)])
            }
            Kind::Match => {
                let subject = Box::new(self.expr()?);
                self.close(Kind::With, start.span)?;
                let pattern = self.pattern()?;
                if self.accept(Kind::In) {
                    return Ok(Some(Form::Match(
                        subject,
                        vec![Arm { pattern, body: self.expr()? }, never(start.span)],
                    )));
                }
                self.close(Kind::Then, start.span)?;
                let then = Arm { pattern, body: self.expr()? };
                self.close(Kind::Else, start.span)?;
                Form::Match(subject, vec![then, otherwise(self.expr()?)])
            }
            Kind::Switch => {
                let subject = Box::new(self.expr()?);
                let mut arms = self.each_after(Kind::Case, |this| this.arm(Kind::Then))?;
                self.close(Kind::End, start.span)?;
                arms.push(never(start.span));
                Form::Match(subject, arms)
            }
            // Hints for a partial evaluator, which change no result.
            Kind::Dive | Kind::Prerun => self.expr()?.form,
            _ => {
                self.at -= 1;
                return Ok(None);
            }
        }))
    }

    fn parameter(&mut self) -> Parsed<Binder> {
        let binder = if self.next_kind() == Kind::Dot {
            Binder::nameless(self.next_span())
        } else {
            self.binder()?
        };
        self.expect(Kind::Dot).map(|()| binder)
    }

    pub(super) fn arm(&mut self, mark: Kind) -> Parsed<Arm> {
        let pattern = self.pattern()?;
        self.expect(mark)?;
        Ok(Arm { pattern, body: self.expr()? })
    }

    fn application(&mut self) -> Parsed<Expr> {
        let start = self.next_span();
        let function = if CON.contains(&self.next_kind()) {
            let name = self.name(&CON)?;
            let help = format!(
                "a constructor takes one argument, as in `{} ()`, and is not a function",
                name.text
            );
            let hint = (!starts_atom(self.next_kind())).then_some(help);
            let payload = self.atom().map_err(|error| error.help(hint))?;
            Expr {
                form: Form::Construct(name, Default::default(), Box::new(payload)),
                span: self.since(start),
            }
        } else {
            self.atom()?
        };
        let mut args = Vec::new();
        while starts_atom(self.next_kind()) {
            args.push(self.atom()?);
        }
        Ok(if args.is_empty() {
            function
        } else {
            Expr { form: Form::Apply(Box::new(function), args), span: self.since(start) }
        })
    }

    fn atom(&mut self) -> Parsed<Expr> {
        let (start, depth) = (self.next_span(), self.depth);
        let mut atom = Expr { form: self.primary()?, span: self.since(start) };
        while self.accept(Kind::Dot) {
            self.descend()?;
            let hint = (self.next_kind() == Kind::Decimal)
                .then_some("this reads as a float: write `(t.0).1`");
            let label = match self.next_kind() {
                Kind::Integer => ustr(self.take().text),
                _ => self.name(&LABEL).map_err(|error| error.help(hint))?.text,
            };
            atom = Expr {
                form: Form::Project(Box::new(atom), label, Default::default()),
                span: self.since(start),
            };
        }
        self.depth = depth;
        Ok(atom)
    }

    fn primary(&mut self) -> Parsed<Form> {
        if let Some(literal) = self.literal()? {
            return Ok(Form::Literal(literal));
        }
        let token = match self.next_kind() {
            Kind::Lower | Kind::QuotedVar => return Ok(Expr::named(self.name(&VAR)?, false).form),
            Kind::Frozen => return Ok(Expr::named(self.name(&[Kind::Frozen])?, true).form),
            kind if starts_atom(kind) => self.take(),
            _ => return Err(self.unexpected("an expression")),
        };
        Ok(match token.kind {
            Kind::Decimal => {
                Form::Float(token.text.parse().expect("the lexer's floats are Rust's"))
            }
            Kind::Text => Form::Text(token.unquoted()?.into()),
            Kind::OpenParen => {
                self.parenthesised(Self::expr)?.map_or_else(Form::Record, |inner| inner.form)
            }
            Kind::OpenBracket => Form::Seq(self.list(Kind::CloseBracket, Self::expr)?),
            Kind::OpenBrace
                if self.next_kind() == Kind::CloseBrace || self.ahead(1) == Kind::Equals =>
            {
                Form::Record(self.fields(Kind::Equals, Self::expr)?)
            }
            Kind::OpenBrace => {
                let record = Box::new(self.expr()?);
                self.close(Kind::With, token.span)?;
                Form::Update(record, self.fields(Kind::Equals, Self::expr)?, Default::default())
            }
            _ => Form::Never,
        })
    }

    pub(super) fn literal(&mut self) -> Parsed<Option<Literal>> {
        let token = self.tokens[self.at];
        let literal = match token.kind {
            Kind::True | Kind::False => Literal::Bool(token.kind == Kind::True),
            Kind::Character => {
                Literal::Char(token.unquoted()?.chars().next().expect("the lexer saw one"))
            }
            Kind::Integer => {
                let fits = |value: &i64| braidc_ir::IntWidth(INT_BITS).holds((*value).into());
                let too_wide = || {
                    Diagnostic::new(
                        token.span,
                        format!("this number does not fit in an `Int`'s {INT_BITS} bits"),
                    )
                };
                Literal::Int(token.text.parse().ok().filter(fits).ok_or_else(too_wide)?)
            }
            _ => return Ok(None),
        };
        self.at += 1;
        Ok(Some(literal))
    }
}
