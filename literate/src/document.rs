//! Cuts a source file into code, prose and directives.

use braidc_source::{Diagnostics, SourceFile};
use itertools::Itertools;

use crate::Directive;

pub struct Document {
    pub(crate) blocks: Vec<Block>,
}

pub(crate) enum Block {
    Code(String),
    Prose(String),
    Directive(Box<Directive>),
}

impl Document {
    /// `mark` starts a comment. Only a comment in the first column is prose or a directive.
    pub fn parse(file: &SourceFile, mark: &str) -> Result<Document, Diagnostics> {
        let is_comment = |line: &&str| line.starts_with(mark);
        let is_directive =
            |line: &str| line.strip_prefix(mark).is_some_and(|rest| rest.starts_with(" >"));
        let (mut blocks, mut errors, mut start) = (Vec::new(), Vec::new(), file.start);
        let mut lines = file.text.split_inclusive('\n').peekable();
        while let Some(first) = lines.next() {
            // Within prose, `>` is Markdown's quotation.
            let continues = |line: &&str| {
                is_comment(line) == is_comment(&first)
                    && !(is_directive(first) && is_directive(line))
            };
            let run = [first].into_iter().chain(lines.peeking_take_while(continues)).collect_vec();
            let is_test = first.strip_prefix(mark).is_some_and(|rest| rest.trim_end() == " ==");
            if !is_comment(&first) || is_test {
                let code = run.concat();
                let lines = code.trim_end().lines().skip_while(|line| line.trim().is_empty());
                blocks.push(Block::Code(lines.format("\n").to_string()));
            } else if is_directive(first) {
                let blank = " ".repeat(mark.len());
                let text: String = run.iter().map(|line| line.replacen(mark, &blank, 1)).collect();
                match Directive::parse(&text, mark.len(), start) {
                    Ok(directive) => blocks.push(Block::Directive(directive.into())),
                    Err(error) => errors.push(error),
                }
            } else {
                let lines = run.iter().map(|line| line[mark.len()..].trim_end_matches('\n'));
                let mut lines = lines.map(|line| line.strip_prefix(' ').unwrap_or(line));
                blocks.push(Block::Prose(lines.join("\n")));
            }
            start += run.iter().map(|line| line.len()).sum::<usize>();
        }
        if errors.is_empty() { Ok(Document { blocks }) } else { Err(errors) }
    }

    pub fn directives(&self) -> impl Iterator<Item = &Directive> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Directive(directive) => Some(&**directive),
            Block::Code(_) | Block::Prose(_) => None,
        })
    }
}
