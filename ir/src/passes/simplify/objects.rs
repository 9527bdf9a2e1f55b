//! Simplifies boxes, blocks and calls.

use super::Simplifier;
use crate::{Atom, Build, FunctionId, Object, Prim, Stmt, Type, Var};

impl Simplifier<'_> {
    fn definition(&self, atom: Atom) -> Option<(Prim, &[Atom])> {
        self.definitions.get(&atom.var()?).map(|(prim, args)| (*prim, args.as_slice()))
    }

    /// What made the value, whatever casts it has been through.
    fn origin(&self, atom: Atom) -> Option<(Prim, &[Atom])> {
        match self.definition(atom)? {
            (Prim::Object(Object::Cast), &[inner]) => self.origin(inner),
            other => Some(other),
        }
    }

    pub(super) fn known_object(
        &mut self,
        object: Object,
        args: &[Atom],
        result: Var,
    ) -> Option<Atom> {
        let ty = self.ty(result.into());
        let Prim::Object(maker) = self.origin(*args.first()?)?.0 else {
            let is_undefined = self.origin(args[0])?.0 == Prim::Placeholder
                && matches!(object, Object::Unbox | Object::Field { .. });
            return is_undefined.then(|| self.undefined(ty));
        };
        let parts = self.origin(args[0])?.1;
        let constructors = &self.builder.constructors;
        match (object, maker) {
            (Object::Unbox, Object::Box) if self.builder.type_of(parts[0]) == ty => Some(parts[0]),
            // Only code that cannot run does this.
            (Object::Unbox, Object::Box) if ty == Type::F64 => Some(self.undefined(ty)),
            (Object::Box, Object::Unbox) => Some(parts[0]),
            (Object::Payload, Object::Make(_)) => parts.first().copied(),
            (Object::Tag { .. }, Object::Make(id)) => Some(Atom::Int(constructors[id].tag as i64)),
            (Object::Field { at, .. }, Object::Make(_)) => parts.get(at).copied(),
            (Object::IsImmediate, Object::Make(id)) if !constructors[id].may_be_packed => {
                Some(Atom::Bool(false))
            }
            (Object::IsImmediate, Object::Box) => {
                Some(Atom::Bool(matches!(self.builder.type_of(parts[0]), Type::INT | Type::BOOL)))
            }
            (Object::Apply, Object::Box) => {
                let closure = parts[0];
                let params = self.builder.type_of(closure).signature()?.params.clone();
                self.apply_known(Prim::Apply, &[closure], &params, &args[1..])
            }
            (Object::Apply, Object::Closure(function)) => {
                let params = self.builder.functions[function].signature.params.clone();
                self.apply_known(Prim::Call(function), &[], &params, &args[1..])
            }
            _ => None,
        }
    }

    fn undefined(&mut self, ty: Type) -> Atom {
        match ty {
            Type::Scalar(scalar) => Atom::number(scalar, 0),
            ty => self.simplified_prim(Prim::Placeholder, &[], ty),
        }
    }

    fn apply_known(
        &mut self,
        call: Prim,
        callee: &[Atom],
        params: &[Type],
        args: &[Atom],
    ) -> Option<Atom> {
        self.changed = true;
        let (stmts, value): (Vec<Stmt>, Atom) =
            self.builder.capture(|builder| builder.call_curried(call, callee, params, args));
        stmts.into_iter().for_each(|stmt| self.stmt(stmt));
        Some(self.resolve(value))
    }

    pub(super) fn inline_call(&mut self, function: FunctionId, args: &[Atom]) -> Option<Vec<Atom>> {
        let inlining = &self.builder.inlining;
        let body = inlining.bodies.get(&function)?.clone();
        let is_known = |&arg: &Atom| match self.origin(arg) {
            Some((Prim::Object(Object::Box), &[inner])) => {
                matches!(self.builder.type_of(inner), Type::F64 | Type::Function(_))
            }
            Some((prim, _)) => matches!(prim, Prim::Object(Object::Make(_) | Object::Closure(_))),
            None => {
                self.builder.type_of(arg) == Type::F64
                    || self.builder.type_of(arg).signature().is_some()
            }
        };
        // What a known argument settles falls away, and so does a function with one caller.
        let shrinks = inlining.used_once.contains(&function) || args.iter().any(is_known);
        let size = body.size();
        let is_worthwhile = shrinks || size <= 4 + inlining.largest / 8;
        (is_worthwhile && self.spend(size)).then(|| self.inline_copy(&body, args))
    }
}
