//! FutharkScript's syntax: calls, literals, tuples, records, fields, indices and `let`.

use braidc_ir::interface::Primitive;
use braidc_source::{DEEPEST_NESTING, Diagnostic, SourceFile, Span, nearest_name, too_deep};
use braidc_values::{Type, Value, literal, parse_values, type_of_literal};
use itertools::Itertools;

use crate::builtins::Builtin;
use crate::datum::numbered;

pub type Parsed<T> = Result<T, Diagnostic>;

pub enum Expr {
    Constant(Value),
    /// It has no suffix, so its use settles its type.
    Number(String),
    Array(Vec<Expr>),
    /// A tuple's labels are its fields' numbers.
    Record(Vec<(String, Expr)>),
    /// A name alone is a call with no arguments.
    Call(String, Vec<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// Several names take a tuple apart.
    Let(Vec<String>, Box<Expr>, Box<Expr>),
    Field(Box<Expr>, String),
    Index(Box<Expr>, Vec<Expr>),
}

impl Expr {
    pub fn parse(file: &SourceFile) -> Parsed<Expr> {
        let mut parser = Parser::new(&file.text, file.start);
        let expr = parser.expr()?;
        if parser.rest().is_empty() { Ok(expr) } else { Err(parser.expected("the end")) }
    }

    fn parts(&self) -> Vec<&Expr> {
        match self {
            Expr::Constant(_) | Expr::Number(_) => Vec::new(),
            Expr::Array(parts) | Expr::Call(_, parts) | Expr::Builtin(_, parts) => {
                parts.iter().collect()
            }
            Expr::Record(fields) => fields.iter().map(|(_, field)| field).collect(),
            Expr::Let(_, value, body) => vec![value, body],
            Expr::Field(record, _) => vec![record],
            Expr::Index(array, indices) => [&**array].into_iter().chain(indices).collect(),
        }
    }

    /// The names that it takes from the program.
    pub fn names(&self) -> Vec<&str> {
        let (own, parts) = match self {
            Expr::Let(bound, value, body) => {
                let mut free = body.names();
                free.retain(|name| !bound.iter().any(|it| it == name));
                (free, vec![&**value])
            }
            Expr::Call(name, _) => (vec![name.as_str()], self.parts()),
            _ => (Vec::new(), self.parts()),
        };
        own.into_iter().chain(parts.into_iter().flat_map(Expr::names)).unique().collect()
    }

    /// The files that it loads, unless it computes the name of one.
    pub fn files(&self) -> Option<Vec<&str>> {
        let mut files = match self {
            Expr::Builtin(_, args) => match args.last()? {
                Expr::Constant(name) => vec![str::from_utf8(name.bytes()).ok()?],
                _ => return None,
            },
            _ => Vec::new(),
        };
        for part in self.parts() {
            files.extend(part.files()?);
        }
        Some(files)
    }
}

pub struct Parser<'a> {
    text: &'a str,
    /// Where the text starts among all the sources.
    start: usize,
    /// Just past the last token.
    pub at: usize,
    depth: u32,
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_'".contains(letter)
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, start: usize) -> Self {
        Parser { text, start, at: 0, depth: 0 }
    }

    /// From the next token on.
    pub fn rest(&self) -> &'a str {
        let mut rest = self.text[self.at..].trim_start();
        while rest.starts_with("--") {
            rest = rest.trim_start_matches(|letter| letter != '\n').trim_start();
        }
        rest
    }

    /// Of a part of the text.
    pub fn span(&self, part: &str) -> Span {
        let start = self.start + (part.as_ptr().addr() - self.text.as_ptr().addr());
        Span { start, end: start + part.len() }
    }

    fn take(&mut self, length: usize) -> &'a str {
        let rest = self.rest();
        self.at = self.text.len() - rest.len() + length;
        &rest[..length]
    }

    pub fn accept(&mut self, symbol: &str) -> bool {
        self.rest().starts_with(symbol) && !self.take(symbol.len()).is_empty()
    }

    fn require(&mut self, symbol: &str) -> Parsed<()> {
        if self.accept(symbol) { Ok(()) } else { Err(self.expected(&format!("`{symbol}`"))) }
    }

    pub fn expected(&self, what: &str) -> Diagnostic {
        let length = self.rest().chars().next().map_or(0, char::len_utf8);
        match &self.rest()[..self.next_word().len().max(length)] {
            "" => Diagnostic::new(
                self.span(&self.text[self.at..self.at]),
                format!("expected {what}, found nothing"),
            ),
            found => Diagnostic::new(self.span(found), format!("expected {what}, found `{found}`")),
        }
    }

    fn next_word(&self) -> &'a str {
        self.rest().split(|letter| !is_in_name(letter)).next().unwrap_or_default()
    }

    fn accept_word(&mut self, word: &str) -> bool {
        self.next_word() == word && self.accept(word)
    }

    /// A name, or the number of a field.
    pub fn word(&mut self) -> Parsed<&'a str> {
        match self.next_word() {
            "" | "let" | "in" => Err(self.expected("a name")),
            word => Ok(self.take(word.len())),
        }
    }

    fn list<T>(&mut self, end: &str, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.accept(end) {
            items.push(item(self)?);
            if !self.accept(",") && !self.rest().starts_with(end) {
                return Err(self.expected(&format!("`,` or `{end}`")));
            }
        }
        Ok(items)
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > DEEPEST_NESTING {
            return Err(too_deep(self.span(self.next_word())));
        }
        Ok(())
    }

    pub fn expr(&mut self) -> Parsed<Expr> {
        let depth = self.depth;
        self.descend()?;
        let expr = if self.accept_word("let") { self.binding() } else { self.call() };
        self.depth = depth;
        expr
    }

    fn binding(&mut self) -> Parsed<Expr> {
        let name = |this: &mut Self| this.word().map(str::to_owned);
        let names = if self.accept("(") { self.list(")", name)? } else { vec![name(self)?] };
        self.require("=")?;
        let value = self.expr()?;
        if !self.accept_word("in") && self.next_word() != "let" {
            return Err(self.expected("`in`"));
        }
        Ok(Expr::Let(names, value.into(), self.expr()?.into()))
    }

    fn call(&mut self) -> Parsed<Expr> {
        let mut head = if self.accept("$") { self.builtin()? } else { self.operand()? };
        if let Expr::Call(_, args) | Expr::Builtin(_, args) = &mut head {
            while self.is_at_operand() {
                args.push(self.operand()?);
            }
        }
        Ok(head)
    }

    fn builtin(&mut self) -> Parsed<Expr> {
        let name = self.word()?;
        let builtin = Builtin::ALL.into_iter().find(|it| it.name() == name).ok_or_else(|| {
            let nearest = nearest_name(name, Builtin::ALL.map(Builtin::name));
            Diagnostic::new(self.span(name), format!("there is no function `${name}`"))
                .help(nearest.map(|name| format!("did you mean `${name}`?")))
        })?;
        Ok(Expr::Builtin(builtin, Vec::new()))
    }

    fn is_at_operand(&self) -> bool {
        self.rest().starts_with(|first| is_in_name(first) || "([{\"-".contains(first))
            && !matches!(self.next_word(), "let" | "in")
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let (mut operand, depth) = (self.atom()?, self.depth);
        loop {
            // After a space, a bracket starts an array.
            let is_index = self.text[self.at..].starts_with('[');
            operand = if is_index && self.accept("[") {
                Expr::Index(operand.into(), self.list("]", Self::expr)?)
            } else if self.accept(".") {
                Expr::Field(operand.into(), self.word()?.to_owned())
            } else {
                self.depth = depth;
                return Ok(operand);
            };
            self.descend()?;
        }
    }

    fn atom(&mut self) -> Parsed<Expr> {
        if !self.is_at_operand() {
            Err(self.expected("an expression"))
        } else if self.accept("(") {
            let mut parts = self.list(")", Self::expr)?;
            Ok(if parts.len() == 1 { parts.remove(0) } else { Expr::Record(numbered(parts)) })
        } else if self.accept("{") {
            self.record()
        } else if self.rest().starts_with('[') {
            self.array()
        } else if self.rest().starts_with('"') {
            self.string()
        } else if let Some(constant) = self.empty_array().or_else(|| self.scalar()) {
            constant
        } else {
            Ok(Expr::Call(self.word()?.to_owned(), Vec::new()))
        }
    }

    fn record(&mut self) -> Parsed<Expr> {
        let fields = self.list("}", |this| {
            let label = this.word()?;
            this.require("=")?;
            Ok((label, this.expr()?))
        })?;
        if let Some(label) = fields.iter().map(|(label, _)| *label).duplicates().next() {
            let message = format!("the field `{label}` is given twice");
            return Err(Diagnostic::new(self.span(label), message));
        }
        Ok(Expr::Record(fields.into_iter().map(|(label, it)| (label.to_owned(), it)).collect()))
    }

    fn array(&mut self) -> Parsed<Expr> {
        let bracket = self.take(1);
        match self.list("]", Self::expr)? {
            rows if rows.is_empty() => {
                Err(Diagnostic::new(self.span(bracket), "an empty array needs its type")
                    .help(["write it as in `empty([0]i32)`"]))
            }
            rows => Ok(Expr::Array(rows)),
        }
    }

    fn string(&mut self) -> Parsed<Expr> {
        let (rest, mut text) = (self.rest(), String::new());
        let mut letters = rest.char_indices().skip(1);
        while let Some((at, letter)) = letters.next() {
            text.push(match letter {
                '"' => {
                    self.take(at + 1);
                    return Ok(Expr::Constant(Value::of_bytes(text.into())));
                }
                '\n' => break,
                '\\' => match letters.next() {
                    Some((_, 'n')) => '\n',
                    Some((_, 't')) => '\t',
                    Some((_, escaped @ ('\\' | '"' | '\''))) => escaped,
                    _ => return Err(Diagnostic::new(self.span(&rest[at..=at]), "unknown escape")),
                },
                letter => letter,
            });
        }
        Err(Diagnostic::new(self.span(&rest[..1]), "this string is not closed"))
    }

    fn empty_array(&mut self) -> Option<Parsed<Expr>> {
        self.rest().strip_prefix("empty")?.trim_start().strip_prefix("([")?;
        let text = self.take(self.rest().find(')')? + 1);
        Some(match parse_values(text.as_bytes()) {
            Ok(mut values) => Ok(Expr::Constant(values.remove(0))),
            Err(error) => Err(Diagnostic::new(self.span(text), error.message)),
        })
    }

    /// None if a name is next.
    fn scalar(&mut self) -> Option<Parsed<Expr>> {
        let mut before = None;
        let is_past = |letter: char| {
            let may_be_signed = matches!(before.replace(letter), None | Some('e' | 'E' | 'p'));
            !(is_in_name(letter) || letter == '.' || may_be_signed && "+-".contains(letter))
        };
        let word = self.rest().split(is_past).next()?;
        let element = type_of_literal(word);
        let typed = element.and_then(|element| Some((element, literal(word, element)?)));
        if typed.is_none() && !word.starts_with(|first: char| first.is_numeric() || first == '-') {
            return None;
        }
        self.take(word.len());
        let fault = |what: &str| Err(Diagnostic::new(self.span(word), format!("`{word}` {what}")));
        Some(match typed {
            None => fault("is not a number"),
            Some((element, _)) if element != Primitive::Bool && !word.contains(element.name()) => {
                Ok(Expr::Number(word.to_owned()))
            }
            Some((element, scalar)) if scalar.fits(element) => {
                Ok(Expr::Constant(Value::new(Type { shape: Vec::new(), element }, [scalar])))
            }
            Some(_) => fault("is out of range"),
        })
    }
}
