//! Checks that the outside can call a definition.

use braidc_ir::interface::Primitive;
use braidc_source::Diagnostic;
use itertools::Itertools;

use super::{Checked, Checker};
use crate::outside::{EntryPoint, Outside};
use crate::syntax::{ConId, Expr, TypeId};
use crate::types::{Node, Ty};

impl Checker<'_> {
    /// `named` is a variable, unless it names an intrinsic that can fail.
    pub(super) fn entry_point(&mut self, named: &Expr) -> Checked<EntryPoint> {
        let is_defined = |var: &_| !self.names.is_in_prelude(self.names.vars[*var].name.span);
        let var = named.var().filter(is_defined).ok_or_else(|| {
            Diagnostic::new(named.span, "--entry names an intrinsic")
                .help(["define a function that calls it, and name that"])
        })?;
        let (name, whole) = (self.names.vars[var].name, self.variable(var)?);
        let (mut parts, mut rest) = (Vec::new(), whole);
        while let Node::Arrow(param, result) = *self.typing.types.node(rest) {
            parts.push(param);
            rest = result;
        }
        parts.push(rest);
        let parts = parts.into_iter().map(|part| self.outside(part, &mut Vec::new()));
        let mut params: Vec<Outside> = parts.collect::<Result<_, _>>().map_err(|obstacle| {
            let message = format!("`{}` cannot be an entry point, as {obstacle}", name.text);
            let help = "define a function that calls it on plain data, with its type written out";
            Diagnostic::new(name.span, message)
                .label(format!("this is `{}`", self.show(whole)))
                .help([help])
        })?;
        let result = params.pop().expect("it was pushed above");
        Ok(EntryPoint { name, var, params, result })
    }

    /// `open` has the variants that the type is inside.
    fn outside(&mut self, ty: Ty, open: &mut Vec<String>) -> Result<Outside, String> {
        let (head, args) = self.typing.types.spine(ty);
        Ok(match (head.clone(), args.as_slice()) {
            (Node::Named(TypeId::INT), _) => Outside::Int(Primitive::I64),
            (Node::Named(TypeId::FLOAT), _) => Outside::Float,
            (Node::Named(TypeId::BOOL), _) => Outside::Bool,
            (Node::Named(TypeId::CHAR), _) => Outside::Char,
            (Node::Named(TypeId::SEQ), &[it]) => Outside::Seq(self.outside(it, open)?.into()),
            (Node::Named(TypeId::TENSOR), &[it]) => Outside::Tensor(self.outside(it, open)?.into()),
            (Node::Named(family), _) => self.variant_outside(ty, family, open)?,
            (Node::Record(fields), _) => {
                let fields = fields.iter().map(|&(label, it)| Ok((label, self.outside(it, open)?)));
                Outside::Record(fields.collect::<Result<_, String>>()?)
            }
            (Node::Arrow(..), _) => {
                return Err(format!("it is higher-order: `{}` is a function", self.show(ty)));
            }
            (Node::Unsolved(..), _) => return Err("its type is not fully known".to_owned()),
            _ => return Err("it is polymorphic".to_owned()),
        })
    }

    fn variant_outside(
        &mut self,
        ty: Ty,
        family: TypeId,
        open: &mut Vec<String>,
    ) -> Result<Outside, String> {
        let shown = self.show(ty);
        if open.contains(&shown) {
            return Err(format!("`{shown}` is recursive"));
        }
        // Those that no live code mentions may be faulty.
        let constructors = self.names.constructors.keys().filter(|&con| {
            (self.type_vars, self.expanding) = Default::default();
            self.constructor_type(con).is_ok_and(|it| it.family == family)
        });
        let constructors = constructors.collect_vec();
        let opaque = || format!("the outside cannot look into a `{shown}`");
        if constructors.is_empty() {
            return Err(opaque());
        }
        open.push(shown.clone());
        let case = |con: ConId| {
            let (payload, result) = self.constructor(con).map_err(|_| opaque())?;
            self.typing.types.unify(result, ty).map_err(|_| opaque())?;
            Ok((con, self.outside(payload, open)?))
        };
        let cases = constructors.into_iter().map(case).collect::<Result<_, String>>();
        open.pop();
        cases.map(Outside::Variant)
    }
}
