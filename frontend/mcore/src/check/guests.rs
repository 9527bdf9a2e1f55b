//! The definitions that are included from another language.

use braidc_source::Diagnostic;

use super::{Checked, Checker};
use crate::outside::Outside;
use crate::syntax::{Expr, Form};

impl Checker<'_> {
    /// Makes live the constructors that its conversions use.
    pub(super) fn mention(&mut self, ty: &Outside) -> Checked {
        match ty {
            Outside::Seq(element) | Outside::Tensor(element) => self.mention(element),
            Outside::Record(fields) => fields.iter().try_for_each(|(_, it)| self.mention(it)),
            Outside::Variant(cases) => cases.iter().try_for_each(|(con, payload)| {
                self.constructor(*con).and_then(|_| self.mention(payload))
            }),
            Outside::Int(_) | Outside::Float | Outside::Bool | Outside::Char => Ok(()),
        }
    }

    /// If `used` is a guest's definition or a call of one, shows that beside the mismatch, and the
    /// definition of the argument if it is a variable.
    pub(super) fn explain(&self, error: Diagnostic, used: &Expr, arg: Option<&Expr>) -> Diagnostic {
        if let Form::Apply(function, _) = &used.form {
            return self.explain(error, function, arg);
        }
        let Some((var, guest)) = used.var().and_then(|var| Some((var, self.names.guest(var)?)))
        else {
            return error;
        };
        let own = self.typing.vars[var].map(|ty| self.show(ty));
        let help = own.map(|ty| format!("in MCore, `{}` is `{ty}`", guest.offer.name));
        let error = guest.offer.explain(error).help(help);
        let Some(arg) = arg.and_then(Expr::var) else { return error };
        let (name, ty) = (self.names.vars[arg].name, self.typing.vars[arg].map(|ty| self.show(ty)));
        let text = format!("`{}` is declared here, as `{}`", name.text, ty.unwrap_or_default());
        error.cause(name.span, text)
    }
}
