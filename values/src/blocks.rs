//! Test blocks: the comments, each from a line `-- ==` to its end, that say how to test a program.

use std::path::PathBuf;

use crate::cursor::{Cursor, Result};
use crate::{Generator, Pattern, Value, text};

/// What all the blocks of a program ask for. Tests of `structure` concern another compiler's IR,
/// and are left out.
#[derive(Default, Debug)]
pub struct TestPlan {
    pub tags: Vec<String>,
    /// If set, the program must be refused with such a message.
    pub refusal: Option<Pattern>,
    pub warnings: Vec<Pattern>,
    pub cases: Vec<Case>,
    /// The entry points that must hold of generated values.
    pub properties: Vec<String>,
}

#[derive(Debug)]
pub struct Case {
    pub line: usize,
    pub name: Option<String>,
    /// Each is given the same input.
    pub entries: Vec<String>,
    /// The words before `input`, such as `compiled` or `notest`.
    pub tags: Vec<String>,
    pub input: Input,
    pub expected: Expected,
}

#[derive(PartialEq, Debug)]
pub enum Input {
    Given(Data),
    Random(Vec<Generator>),
    Script(Script),
}

/// An expression in FutharkScript.
#[derive(PartialEq, Debug)]
pub enum Script {
    Inline(String),
    /// Relative to the program's folder.
    File(PathBuf),
}

#[derive(PartialEq, Debug)]
pub enum Data {
    Inline(Vec<Value>),
    /// Relative to the program's folder.
    File(PathBuf),
}

#[derive(Debug)]
pub enum Expected {
    /// Any results will do.
    Success,
    Output(Data),
    /// What a plainer build of the same program gives.
    AutoOutput,
    Failure(Pattern),
}

impl TestPlan {
    pub fn parse(program: &str) -> Result<TestPlan> {
        let mut plan = TestPlan::default();
        let program = program.strip_prefix('\u{feff}').unwrap_or(program);
        let mut lines = program.lines().zip(1..).peekable();
        while let Some((line, number)) = lines.next() {
            let Some(rest) = line.strip_prefix("-- ==").filter(|rest| !rest.starts_with('='))
            else {
                continue;
            };
            // Spaces take the place of the marks, so that columns stay as they are.
            let mut block = format!("     {rest}");
            while let Some((line, _)) = lines.next_if(|(line, _)| line.starts_with("--")) {
                block.extend(["\n  ", &line[2..]]);
            }
            plan.read_block(&mut Cursor::new(block.as_bytes(), number))?;
        }
        Ok(plan)
    }

    fn read_block(&mut self, cursor: &mut Cursor) -> Result<()> {
        let mut entries = vec!["main".to_owned()];
        while cursor.peek().is_some() {
            if self.refusal.is_some() {
                return Err(cursor.error("a program that must be refused can have no other tests"));
            } else if cursor.accept("tags") {
                let tag = |word: &str| (!word.is_empty()).then(|| word.to_owned());
                self.tags.extend(in_braces(cursor, |cursor| cursor.word_as("a tag", tag))?);
            } else if cursor.accept("entry:") {
                entries = names_on_line(cursor);
            } else if cursor.accept("property:") {
                self.properties.extend(names_on_line(cursor));
            } else if cursor.accept("warning:") {
                self.warnings.push(read_pattern(cursor)?);
            } else if cursor.accept("structure") {
                cursor.word();
                text_in_braces(cursor)?;
            } else if self.cases.is_empty() && cursor.accept("error:") {
                self.refusal = Some(read_pattern(cursor)?);
            } else {
                self.cases.push(read_case(cursor, &entries)?);
            }
        }
        Ok(())
    }
}

fn read_case(cursor: &mut Cursor, entries: &[String]) -> Result<Case> {
    let start = *cursor;
    let name = cursor.quoted()?.map(|name| String::from_utf8_lossy(name).into_owned());
    let mut tags = Vec::new();
    loop {
        match cursor.word() {
            "" => return Err(start.expected("a test case, such as `input { 1 } output { 2 }`")),
            "input" => break,
            tag => tags.push(tag.to_owned()),
        }
    }
    let input = if tags.iter().any(|tag| tag == "random") {
        Input::Random(in_braces(cursor, read_generator)?)
    } else if tags.iter().any(|tag| tag == "script") {
        Input::Script(match read_file_name(cursor)? {
            Some(path) => Script::File(path),
            None => Script::Inline(text_in_braces(cursor)?),
        })
    } else {
        Input::Given(read_data(cursor)?)
    };
    let expected = read_expected(cursor)?;
    Ok(Case { line: start.line(), name, entries: entries.to_vec(), tags, input, expected })
}

fn read_expected(cursor: &mut Cursor) -> Result<Expected> {
    if cursor.accept("auto") {
        cursor.require("output").map(|()| Expected::AutoOutput)
    } else if cursor.accept("output") {
        read_data(cursor).map(Expected::Output)
    } else if cursor.accept("error:") {
        read_pattern(cursor).map(Expected::Failure)
    } else {
        Ok(Expected::Success)
    }
}

fn read_data(cursor: &mut Cursor) -> Result<Data> {
    match read_file_name(cursor)? {
        Some(path) => Ok(Data::File(path)),
        None => in_braces(cursor, text::read).map(Data::Inline),
    }
}

fn read_file_name(cursor: &mut Cursor) -> Result<Option<PathBuf>> {
    if !cursor.accept("@") {
        return Ok(None);
    }
    cursor.peek().ok_or_else(|| cursor.expected("the name of a file"))?;
    let name = cursor.take_while(|byte| !byte.is_ascii_whitespace());
    Ok(Some(String::from_utf8_lossy(name).into_owned().into()))
}

impl std::str::FromStr for Generator {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Generator, String> {
        let mut cursor = Cursor::new(text.as_bytes(), 1);
        let generator = read_generator(&mut cursor).map_err(|problem| problem.to_string())?;
        cursor.peek().map_or(Ok(generator), |_| Err(cursor.expected("no more").to_string()))
    }
}

fn read_generator(cursor: &mut Cursor) -> Result<Generator> {
    let before = *cursor;
    text::read_type(cursor).map(Generator::Any).or_else(|not_a_type| {
        *cursor = before;
        if cursor.peek() == Some(b'[') {
            return Err(not_a_type);
        }
        text::read(cursor).map(Generator::Constant)
    })
}

fn read_pattern(cursor: &mut Cursor) -> Result<Pattern> {
    let start = *cursor;
    Pattern::new(cursor.rest_of_line())
        .map_err(|problem| start.error(format!("this is not a regular expression: {problem}")))
}

fn names_on_line(cursor: &mut Cursor) -> Vec<String> {
    cursor.rest_of_line().split_whitespace().map(str::to_owned).collect()
}

fn in_braces<T>(cursor: &mut Cursor, read: impl Fn(&mut Cursor) -> Result<T>) -> Result<Vec<T>> {
    cursor.require("{")?;
    let mut items = Vec::new();
    while !matches!(cursor.peek(), Some(b'}') | None) {
        items.push(read(cursor)?);
    }
    cursor.require("}").map(|()| items)
}

fn text_in_braces(cursor: &mut Cursor) -> Result<String> {
    cursor.require("{")?;
    let rest = cursor.rest();
    let mut depth = 1;
    while depth > 0 {
        cursor.take_while(|byte| !b"{}\"".contains(&byte));
        if cursor.accept("{") {
            depth += 1;
        } else if cursor.quoted()?.is_none() {
            cursor.require("}")?;
            depth -= 1;
        }
    }
    Ok(String::from_utf8_lossy(&rest[..rest.len() - cursor.rest().len() - 1]).trim().to_owned())
}
