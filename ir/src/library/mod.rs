//! The core library: samplers, densities, quadrature and the arithmetic of `prob`, written once in
//! `stdlib/core` and expanded into IR, so that both targets and the vectoriser get them.

mod syntax;

use rustc_hash::FxHashMap;

use crate::{
    Arith, Atom, Build, Builder, If, IntWidth, Math, Position, Prim, ProbOp, Scalar, Type,
};
use syntax::{Definition, Expr, Name, Statement};

const SOURCES: [&str; 7] = [
    include_str!("../../../stdlib/core/prob.braid"),
    include_str!("../../../stdlib/core/numbers.braid"),
    include_str!("../../../stdlib/core/random.braid"),
    include_str!("../../../stdlib/core/samplers.braid"),
    include_str!("../../../stdlib/core/plain.braid"),
    include_str!("../../../stdlib/core/densities.braid"),
    include_str!("../../../stdlib/core/integrals.braid"),
];

thread_local! {
    static DEFINITIONS: FxHashMap<Name, Definition> =
        SOURCES.into_iter().flat_map(syntax::parse).map(|d| (d.name, d)).collect();
}

/// Panics if the call does not fit the library, which is a fault of the compiler.
pub(crate) fn call(
    builder: &mut Builder,
    name: &str,
    args: &[Atom],
    position: Option<&Position>,
) -> Vec<Atom> {
    DEFINITIONS.with(|definitions| {
        Expander { builder, definitions, position, locals: Vec::new() }.call(name, args)
    })
}

fn scalar_named(name: &str) -> Option<Scalar> {
    let all = [Scalar::Bool, Scalar::Int, Scalar::U64, Scalar::F64, Scalar::Prob];
    all.into_iter().find(|scalar| scalar.name() == name)
}

fn builtin(name: &str) -> Option<Prim> {
    Some(match name {
        "abs" => Prim::Abs,
        "min" => Prim::Min,
        "max" => Prim::Max,
        "select" => Prim::Select,
        "length" => Prim::Length,
        "in_bounds" => Prim::InBounds,
        "bit_length" => Prim::BitLength,
        "from_bits" => Prim::FromBits,
        "wrapping_add" => Prim::Wrapping(Arith::Add, IntWidth::FULL),
        "prob_exp" => Prim::Prob(ProbOp::Exp),
        "prob_log" => Prim::Prob(ProbOp::Log),
        "prob_pow" => Prim::Prob(ProbOp::Pow),
        "prob_floor" => Prim::Prob(ProbOp::Floor),
        "settle" => Prim::Prob(ProbOp::Settle),
        _ => return Math::named(name).map(Prim::Math).or(scalar_named(name).map(Prim::Convert)),
    })
}

struct Expander<'a> {
    builder: &'a mut Builder,
    definitions: &'a FxHashMap<Name, Definition>,
    position: Option<&'a Position>,
    locals: Vec<(Name, Atom)>,
}

impl Build for Expander<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl<'a> Expander<'a> {
    fn position(&self) -> &'a Position {
        self.position.expect("library code that can fail is called with a position")
    }

    fn local(&self, name: &str) -> Option<Atom> {
        self.locals.iter().rev().find(|(known, _)| *known == name).map(|(_, value)| *value)
    }

    fn call(&mut self, name: &str, args: &[Atom]) -> Vec<Atom> {
        let Some(definition) = self.definitions.get(name) else {
            return match name {
                "checked_add" => vec![self.checked(Arith::Add, args[0], args[1], self.position())],
                "checked_mul" => vec![self.checked(Arith::Mul, args[0], args[1], self.position())],
                _ => {
                    let prim = builtin(name);
                    self.prims(
                        prim.unwrap_or_else(|| panic!("`{name}` is not in the library")),
                        args,
                    )
                }
            };
        };
        let params: Vec<Type> = definition.params.iter().map(|(_, ty)| ty.clone()).collect();
        assert_eq!(self.builder.types_of(args), params, "the arguments of `{name}`");
        if !definition.outline {
            return self.expand(definition, args, self.position);
        }
        let function = self.builder.outlined.get(name).copied().unwrap_or_else(|| {
            let body = self.block(&params, |this, args| this.expand(definition, args, None));
            let function = self.builder.add_function(name, body);
            self.builder.outlined.insert(definition.name, function);
            function
        });
        self.prims(Prim::Call(function), args)
    }

    fn expand(
        &mut self,
        definition: &Definition,
        args: &[Atom],
        position: Option<&Position>,
    ) -> Vec<Atom> {
        let mut callee = Expander {
            builder: self.builder,
            definitions: self.definitions,
            position,
            locals: definition
                .params
                .iter()
                .map(|(name, _)| *name)
                .zip(args.iter().copied())
                .collect(),
        };
        let results = callee.values(&definition.body);
        let types = self.builder.types_of(&results);
        assert_eq!(types, definition.results, "the results of `{}`", definition.name);
        results
    }

    fn bind(&mut self, names: impl IntoIterator<Item = Name>, values: &[Atom]) {
        for (name, &value) in itertools::zip_eq(names, values) {
            self.builder.suggest_name(value, name);
            self.locals.push((name, value));
        }
    }

    /// Expands `body` with the names bound.
    fn scoped(
        &mut self,
        names: impl IntoIterator<Item = Name>,
        values: &[Atom],
        body: &Expr,
    ) -> Vec<Atom> {
        let outer = self.locals.len();
        self.bind(names, values);
        let results = self.values(body);
        self.locals.truncate(outer);
        results
    }

    fn all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<Atom> {
        exprs.into_iter().flat_map(|expr| self.values(expr)).collect()
    }

    fn values(&mut self, expr: &Expr) -> Vec<Atom> {
        match expr {
            Expr::Constant(atom) => vec![*atom],
            Expr::Name("true") => vec![Atom::Bool(true)],
            Expr::Name("false") => vec![Atom::Bool(false)],
            Expr::Name(name) => self.local(name).map_or_else(|| self.call(name, &[]), |v| vec![v]),
            Expr::Values(exprs) => self.all(exprs),
            Expr::Array(elements) => {
                let elements = self.all(elements);
                let ty = Type::array(self.ty(elements[0]));
                vec![self.typed_prim(Prim::Array, &elements, ty)]
            }
            Expr::Prim(prim, args) => {
                let args = self.all(args);
                self.prims(*prim, &args)
            }
            Expr::Call(name, args) => {
                let args = self.all(args);
                match self.local(name) {
                    Some(closure) => self.apply(closure, &args),
                    None => self.call(name, &args),
                }
            }
            Expr::Block(statements, result) => {
                let outer = self.locals.len();
                statements.iter().for_each(|statement| self.statement(statement));
                let results = self.values(result);
                self.locals.truncate(outer);
                results
            }
            Expr::If { rare, condition, then, otherwise } => {
                let condition = self.values(condition)[0];
                let then = self.block(&[], |this, _| this.values(then));
                let otherwise = self.block(&[], |this, _| this.values(otherwise));
                self.emit_if(If { condition, rare: *rare, then, otherwise })
            }
            Expr::For { index, count, state, body } => {
                let count = self.values(count)[0];
                let initial = self.all(state.iter().map(|(_, value)| value));
                let names = [*index].into_iter().chain(state.iter().map(|(name, _)| *name));
                self.fold(count, &initial, |this, at, state| {
                    this.scoped(names, &[&[at], state].concat(), body)
                })
            }
            Expr::Sum { index, count, term } => {
                let count = self.values(count)[0];
                let body = self.loop_body(&[], |this, at, _| this.scoped([*index], &[at], term));
                let scalar = self.ty(body.results[0]).scalar().expect("the terms are numbers");
                let monoid = self.prim_monoid(Prim::ADD, Atom::number(scalar, 0));
                self.reduce(count, monoid, |this, at| this.splice(body, &[at]))
            }
            Expr::Repeat { state, body } => {
                let initial = self.all(state.iter().map(|(_, value)| value));
                let names = state.iter().map(|(name, _)| *name);
                self.repeat(&initial, |this, state| this.scoped(names, state, body))
            }
            Expr::Lambda(params, body) => {
                let (names, types): (Vec<Name>, Vec<Type>) = params.iter().cloned().unzip();
                vec![self.lambda(&types, |this, args| this.scoped(names, args, body))]
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(names, value) => {
                let values = self.values(value);
                self.bind(names.iter().copied(), &values);
            }
            Statement::Check { holds, message, reported } => {
                let (holds, reported) = (self.values(holds)[0], self.all(reported));
                self.check(holds, self.position(), message, &reported);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_definition_is_well_typed() {
        let mut builder = Builder::default();
        DEFINITIONS.with(|definitions| {
            for (name, definition) in definitions.iter() {
                let params: Vec<Type> =
                    definition.params.iter().map(|(_, ty)| ty.clone()).collect();
                let body =
                    builder.block(&params, |b, args| b.library_at(&"here".into(), name, args));
                builder.add_function(name, body);
            }
        });
        assert_eq!(crate::verify(&builder), Ok(()));
    }
}
