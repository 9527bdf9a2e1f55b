//! Futhark's values, in their text and binary formats, and the test blocks that hold them.
//!
//! Nothing here touches a file or a process.

mod binary;
mod blocks;
mod compare;
mod cursor;
mod pattern;
mod random;
#[cfg(test)]
mod tests;
mod text;
mod value;

pub use blocks::{Case, Data, Expected, Input, Script, TestPlan};
pub use compare::first_difference;
pub use cursor::{Place, SyntaxError};
pub use pattern::Pattern;
pub use random::{Generator, generate};
pub use text::{literal, type_of_literal};
pub use value::{Scalar, Type, Value};

/// Reads a sequence of values, each of which may be text or binary.
pub fn parse_values(bytes: &[u8]) -> Result<Vec<Value>, SyntaxError> {
    let mut cursor = cursor::Cursor::new(bytes, 1);
    let mut values = Vec::new();
    while let Some(next) = cursor.peek() {
        let read = if next == binary::MARK { binary::read } else { text::read };
        values.push(read(&mut cursor)?);
    }
    Ok(values)
}
