//! Lifts each closure's code into a function of its own, and takes constants out of the code, so
//! that no closure captures one and no object is built twice.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;

use super::{Closure, Expr, Static, Word};
use crate::object::is_word;
use crate::passes::Isolation;
use crate::walk::Substitution;
use crate::{
    Atom, Block, Build, Builder, Constructor, Effect, Function, FunctionId, Object, Op, Prim,
    Signature, Stmt, Type, Var, atoms, layout,
};

#[derive(Default)]
pub(super) struct Lifted {
    /// All the functions. Each follows its closures' code, and its callees unless they recur.
    pub functions: IndexMap<FunctionId, Option<Closure>>,
    /// The variables that no statement defines any more.
    pub constants: FxHashMap<Var, Expr>,
    pub statics: IndexSet<Static<FunctionId>>,
}

pub(super) fn lift(
    builder: &mut Builder,
    functions: &[FunctionId],
    isolation: Option<&Isolation>,
) -> Lifted {
    let mut lifter =
        Lifter { builder, isolation, lifted: Lifted::default(), boxed: FxHashMap::default() };
    for &function in functions {
        let mut body = std::mem::take(&mut lifter.builder.functions[function].body);
        lifter.block(&mut body);
        lifter.builder.functions[function].body = body;
        lifter.lifted.functions.insert(function, None);
    }
    lifter.lifted
}

fn packed(constructor: &Constructor, fields: &[Word]) -> Option<i64> {
    let field = match fields {
        [] => 0,
        &[Word::Immediate(field)] => i32::try_from(field).ok()?,
        _ => return None,
    };
    constructor.may_be_packed.then(|| 256 * i64::from(field) + constructor.tag as i64)
}

struct Lifter<'a> {
    builder: &'a mut Builder,
    /// Only a program that spreads loops has one.
    isolation: Option<&'a Isolation>,
    lifted: Lifted,
    /// For a function that is used as a value, the code that calls it.
    boxed: FxHashMap<FunctionId, FunctionId>,
}

impl Lifter<'_> {
    fn block(&mut self, block: &mut Block) {
        block.stmts.retain_mut(|stmt| {
            self.stmt(stmt);
            let constant = self.constant(stmt);
            constant.map(|value| self.lifted.constants.insert(stmt.results[0], value)).is_none()
        });
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        match &mut stmt.op {
            Op::Lambda(body) => {
                let info = self.builder.vars[stmt.results[0]].clone();
                let results = info.ty.signature().expect("it is a closure").results.clone();
                let name = info.name.as_deref().unwrap_or("closure");
                let (code, captures) =
                    self.lambda(name, std::mem::take(body), results, is_word(&info.ty));
                stmt.op = Op::Prim(Prim::Object(Object::Closure(code)), captures);
            }
            Op::Prim(Prim::Object(Object::Closure(function)), _) => {
                *function = self.caller_of(*function)
            }
            op => op.blocks_mut().for_each(|inner| self.block(inner)),
        }
    }

    /// Gives the code, and what it captures.
    fn lambda(
        &mut self,
        name: &str,
        mut body: Block,
        results: Vec<Type>,
        is_boxed: bool,
    ) -> (FunctionId, Vec<Atom>) {
        let is_thread_safe = self.isolation.is_some_and(|isolation| isolation.allows(&body));
        self.block(&mut body);
        let outer: Vec<Var> = body
            .free_vars()
            .into_iter()
            .filter(|var| !self.lifted.constants.contains_key(var))
            .collect();
        let (mut captures, mut renamed) = (outer.clone(), Substitution::default());
        self.builder.rebind_vars(&mut captures, &mut renamed);
        body.substitute(&renamed);
        let signature = Signature {
            params: self.builder.types_of(&body.params),
            results,
            effect: Effect::Effectful,
        };
        let code = self.builder.functions.push(Function {
            name: name.to_owned(),
            signature,
            may_inline: false,
            body,
        });
        self.lifted.functions.insert(code, Some(Closure { captures, is_boxed, is_thread_safe }));
        (code, atoms(&outer))
    }

    fn caller_of(&mut self, function: FunctionId) -> FunctionId {
        if !self.boxed.contains_key(&function) {
            let Function { name, signature, .. } = &self.builder.functions[function];
            let (name, params) = (name.clone(), signature.params.clone());
            let body = self.builder.block(&vec![Type::Any; params.len()], |builder, args| {
                vec![builder.call_curried(Prim::Call(function), &[], &params, args)]
            });
            let (code, _) = self.lambda(&name, body, vec![Type::Any], true);
            self.boxed.insert(function, code);
        }
        self.boxed[&function]
    }

    fn constant(&mut self, stmt: &Stmt) -> Option<Expr> {
        let ((prim, args), &[result]) = (stmt.as_prim()?, stmt.results.as_slice()) else {
            return None;
        };
        let ty = &self.builder.vars[result].ty;
        let word = |arg: &Atom| match self.lifted.constants.get(&arg.var()?)? {
            Expr::Word(word) => Some(*word),
            _ => None,
        };
        let words = || args.iter().map(word).collect::<Option<Vec<Word>>>();
        let immediate = |value: i64| Some(Expr::Word(Word::Immediate(value)));
        let object = match (prim, args) {
            (Prim::Simd(_), _) if layout::is_constant(prim, args) => {
                let operand = args.first().map_or(ty.clone(), |&arg| self.builder.type_of(arg));
                return Some(Expr::Prim {
                    prim,
                    operand,
                    args: args.iter().copied().map(Expr::Atom).collect(),
                });
            }
            _ if !is_word(ty) => return None,
            (Prim::Placeholder, _) => return immediate(0),
            (Prim::Object(Object::Box), &[Atom::Int(value)]) => return immediate(value),
            (Prim::Object(Object::Box), &[Atom::Bool(truth)]) => return immediate(truth.into()),
            (Prim::Object(Object::Make(id)), _)
                if let Some(value) = packed(&self.builder.constructors[id], &words()?) =>
            {
                return immediate(value);
            }
            (Prim::Object(Object::Make(id)), _) if !self.builder.constructors[id].is_mutable => {
                Static::Block { tag: self.builder.constructors[id].tag, fields: words()? }
            }
            (Prim::Array, _) => Static::Array(words()?),
            (Prim::Object(Object::Text(text)), _) => Static::Text(text),
            (Prim::Object(Object::Closure(code)), []) => Static::Closure(code),
            _ => return None,
        };
        Some(Expr::Word(Word::Static(self.lifted.statics.insert_full(object).0)))
    }
}
