//! Calls of externals.

use braidc_externals::{Foreigns, Values};
use braidc_ir::{Atom, Build, Type};
use braidc_source::{Diagnostic, Span};

use super::Lowering;
use crate::syntax::VarId;
use crate::types::Node;

impl Values for Lowering<'_> {
    fn library_call(&mut self, name: &str, args: &[Atom]) -> Atom {
        self.prelude(name, args)
    }

    fn foreigns(&mut self) -> &mut Foreigns {
        &mut self.foreigns
    }
}

impl Lowering<'_> {
    fn as_declared(&mut self, var: VarId, args: &[Atom]) -> Vec<Atom> {
        let mut ty = self.typing.vars[var].expect("a live external has been checked");
        let unboxed = |&arg: &Atom| {
            let &Node::Arrow(param, result) = self.typing.types.node(ty) else {
                unreachable!("there is a parameter for each argument")
            };
            ty = result;
            self.unboxed(arg, &self.representation(param))
        };
        args.iter().map(unboxed).collect()
    }

    /// Takes exactly the external's arguments.
    pub(super) fn external(&mut self, var: VarId, args: &[Atom], span: Span) -> Atom {
        if let Some(guest) = self.names.guest(var) {
            return self.guest(guest, args, span);
        }
        let (name, is_intrinsic) =
            (self.names.vars[var].name.text, !self.names.is_users_external(var));
        if is_intrinsic && let Some(result) = self.intrinsic(&name, args) {
            return result;
        }
        let position = self.sources.position(span);
        if let Some(function) = name.strip_prefix("core.").filter(|_| is_intrinsic) {
            let args = self.as_declared(var, args);
            return self.library_at(&position, function, &args)[0];
        }
        match self.bindings.map(|bindings| bindings.chosen.get(&var)) {
            Some(Some(binding)) if is_intrinsic => return binding.call(self, args, None),
            Some(Some(binding)) => {
                let site = self.position(span);
                return binding.call(self, args, Some((position, site)));
            }
            Some(None) => {
                self.errors.push(Diagnostic::new(span, format!("`{name}` is not supported yet")))
            }
            None => self.check(
                Atom::Bool(false),
                &position,
                "it fails, prints or calls an external",
                &[],
            ),
        }
        self.placeholder(Type::Any)
    }
}
