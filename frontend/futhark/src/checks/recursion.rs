//! A recursive function may not make new functions for itself, so that all can be inlined.

use braidc_source::Diagnostic;

use crate::Result;
use crate::store::{Store, ValueId};
use crate::syntax::{Lift, Op};
use crate::tree::{Expr, Form, Function, Pattern};
use crate::types::Type;

pub fn check(store: &Store, function: &Function, own: ValueId) -> Result<()> {
    let holds_function = |ty: &Type| store.lift_of(ty) == Lift::Functions;
    if holds_function(&function.result) {
        return Err(Diagnostic::new(
            function.span,
            "a recursive function cannot return a function",
        )
        .help(["give it further parameters instead"]));
    }
    let fixed: Vec<_> =
        function.params.iter().map(|it| holds_function(&it.ty).then_some(it)).collect();
    if fixed.iter().any(Option::is_some) { calls(&function.body, own, &fixed) } else { Ok(()) }
}

/// `fixed` has each parameter that must be passed on as it is.
fn calls(expr: &Expr, own: ValueId, fixed: &[Option<&Pattern>]) -> Result<()> {
    let is_own = |expr: &Expr| matches!(expr.form, Form::Global(value, _) if value == own);
    let mut parts = expr.parts();
    if is_own(expr) {
        let message = "a recursive function that takes a function must be given all its arguments";
        return Err(Diagnostic::new(expr.span, message));
    }
    if matches!(expr.form, Form::Node(Op::Apply(_), _))
        && is_own(parts[0])
        && parts.len() > fixed.len()
    {
        parts.remove(0);
        for (argument, param) in parts.iter().zip(fixed) {
            let Some(param) = param else { continue };
            if !matches!(argument.form, Form::Local(var, _) if param.whole_name() == Some(var)) {
                let message = "a recursive call must pass on the same function that it was given";
                return Err(
                    Diagnostic::new(argument.span, message).cause(param.span, "which is this")
                );
            }
        }
    }
    parts.into_iter().try_for_each(|part| calls(part, own, fixed))
}
