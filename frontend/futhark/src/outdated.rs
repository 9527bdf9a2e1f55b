//! Today's spelling of what programs from before 2021 wrote otherwise.

use braidc_ir::interface::Primitive;
use braidc_source::{Diagnostic, Span};

use crate::store::Store;
use crate::syntax::Op;
use crate::typed::Operator;
use crate::types::{Size, Type};

pub fn unsafe_keyword(span: Span) -> Diagnostic {
    Diagnostic::new(span, "`unsafe` is no longer a keyword").help(["write `#[unsafe]` instead"])
}

/// For a clash of `i32` and `i64`, perhaps in an argument of the function called `callee`.
pub fn narrow_size(expected: &Type, found: &Type, callee: Option<&str>) -> Option<String> {
    use Primitive::{I32, I64};
    let (Type::Primitive(expected), Type::Primitive(found)) = (expected, found) else {
        return None;
    };
    let advice = match (expected, found, callee) {
        (I32, I64, Some(old @ ("r32" | "r64"))) => {
            format!("write `f{}.i64` for `{old}`", &old[1..])
        }
        (I32, I64, _) | (I64, I32, _) => {
            "declare such values as `i64`, or convert with `i32.i64` and `i64.i32`".to_owned()
        }
        _ => return None,
    };
    Some(format!("sizes, and ranges over them, are `i64` and no longer `i32`: {advice}"))
}

/// For the size `n - 1 - 0 + 1`, which is that of `0...n-1`.
pub fn inclusive_range(size: &Size, store: &Store) -> Option<String> {
    fn without(size: &Size, operator: Operator, constant: i128) -> Option<&Size> {
        match size.operands_of(Op::Builtin(operator))? {
            [rest, last] if last.is(constant) => Some(rest),
            _ => None,
        }
    }
    let last = without(without(size, Operator::Add, 1)?, Operator::Subtract, 0)?;
    let count = store.show_size(without(last, Operator::Subtract, 1)?);
    Some(format!("sizes are compared as they are written: write `0..<{count}` for `0...{count}-1`"))
}
