//! C's own syntax: literals, precedence, calls and blocks.

use braidc_ir::layout::DEEPEST_INDENT;
use pretty::{Arena, DocAllocator, DocBuilder};

pub type Doc<'a> = DocBuilder<'a, Arena<'a>>;

/// How tightly an expression holds together, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Binding {
    /// Comparisons, logic and bit operations, which are always bracketed when they are mixed.
    Loose,
    Sum,
    Product,
    Prefix,
    Postfix,
}

pub struct Code<'a> {
    pub doc: Doc<'a>,
    binding: Binding,
}

impl<'a> Code<'a> {
    pub fn new(doc: Doc<'a>, binding: Binding) -> Self {
        Code { doc, binding }
    }

    pub fn at_least(self, binding: Binding) -> Doc<'a> {
        if self.binding >= binding { self.doc } else { self.doc.parens() }
    }

    pub fn prefixed(self, prefix: impl Into<String>) -> Self {
        Code::new(
            self.doc.0.text(prefix.into()).append(self.at_least(Binding::Postfix)),
            Binding::Prefix,
        )
    }

    pub fn suffixed(self, suffix: impl pretty::Pretty<'a, Arena<'a>>) -> Self {
        Code::new(self.at_least(Binding::Postfix).append(suffix), Binding::Postfix)
    }

    pub fn infix(self, operator: &'static str, right: Self) -> Self {
        let (binding, left_needs, right_needs) = match operator {
            "+" | "-" => (Binding::Sum, Binding::Sum, Binding::Product),
            "*" | "/" => (Binding::Product, Binding::Product, Binding::Prefix),
            "<" | "<=" | "==" => (Binding::Loose, Binding::Sum, Binding::Sum),
            "=" => (Binding::Loose, Binding::Postfix, Binding::Loose),
            "&&" | "||" => (Binding::Loose, Binding::Prefix, Binding::Prefix),
            _ => (Binding::Loose, Binding::Postfix, Binding::Postfix),
        };
        let rest = self.doc.0.line().append(right.at_least(right_needs)).nest(4);
        Code::new(
            self.at_least(left_needs).append(" ").append(operator).append(rest.group()),
            binding,
        )
    }
}

/// Items with commas between them, as many on a line as fit.
pub fn commas<'a>(docs: &'a Arena<'a>, items: impl IntoIterator<Item = Doc<'a>>) -> Doc<'a> {
    let next = |(at, item): (usize, Doc<'a>)| {
        if at == 0 { item } else { docs.text(",").append(docs.line().append(item).group()) }
    };
    docs.concat(items.into_iter().enumerate().map(next)).nest(4)
}

pub fn call<'a>(
    docs: &'a Arena<'a>,
    function: impl Into<String>,
    args: impl IntoIterator<Item = Doc<'a>>,
) -> Code<'a> {
    Code::new(docs.text(function.into()).append(commas(docs, args).parens()), Binding::Postfix)
}

/// Braces around lines, inside `depth` other blocks.
pub fn block<'a>(head: Doc<'a>, lines: impl IntoIterator<Item = Doc<'a>>, depth: usize) -> Doc<'a> {
    let docs = head.0;
    let lines = docs.concat(lines.into_iter().map(|line| docs.hardline().append(line)));
    head.append(" {")
        .append(lines.nest(if depth < DEEPEST_INDENT { 2 } else { 0 }))
        .append(docs.hardline())
        .append("}")
}

pub fn string_literal(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'\n' => "\\n".to_owned(),
        b'\t' => "\\t".to_owned(),
        // Two question marks could start a trigraph.
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
