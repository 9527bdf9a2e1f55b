//! Replaces tuples and sums by their parts, so that no later pass meets one.
//!
//! A sum becomes its tag and the payloads of all its cases. An array of aggregates becomes one
//! array for each part.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::{
    Atom, Block, Build, Builder, For, If, Op, Output, Prim, Stmt, Switch, Type, Var, While, atoms,
};

pub(super) fn run(builder: &mut Builder, body: Block) -> Block {
    Flattener { builder, parts: FxHashMap::default() }.flatten_block(body)
}

/// The types of the values that replace one of this type.
pub fn parts_of(ty: &Type) -> Vec<Type> {
    match ty {
        Type::Scalar(_) | Type::Lanes(_) | Type::Any => vec![ty.clone()],
        Type::Array(element) => element_parts(element).into_iter().map(Type::array).collect(),
        Type::Tuple(fields) => fields.iter().flat_map(parts_of).collect(),
        Type::Sum(cases) => {
            [Type::INT].into_iter().chain(cases.iter().flat_map(parts_of)).collect()
        }
        Type::Function(signature) => vec![Type::Function(Rc::new(signature.flat_map(parts_of)))],
    }
}

/// An array of nothing still has a length, so its elements get one part.
pub fn element_parts(element: &Type) -> Vec<Type> {
    let parts = parts_of(element);
    if parts.is_empty() { vec![Type::BOOL] } else { parts }
}

fn width(types: &[Type]) -> usize {
    types.iter().map(|ty| parts_of(ty).len()).sum()
}

struct Flattener<'a> {
    builder: &'a mut Builder,
    parts: FxHashMap<Var, Vec<Atom>>,
}

impl Build for Flattener<'_> {
    fn builder(&mut self) -> &mut Builder {
        self.builder
    }
}

impl Flattener<'_> {
    fn parts(&self, atoms: &[Atom]) -> Vec<Atom> {
        let parts = |atom: &Atom| atom.var().and_then(|var| self.parts.get(&var).cloned());
        atoms.iter().flat_map(|atom| parts(atom).unwrap_or_else(|| vec![*atom])).collect()
    }

    fn element(&self, atom: Atom) -> Vec<Atom> {
        let parts = self.parts(&[atom]);
        if parts.is_empty() { vec![Atom::Bool(false)] } else { parts }
    }

    fn split_vars(&mut self, vars: &[Var]) -> Vec<Var> {
        let mut split = Vec::new();
        for &var in vars {
            let ty = self.ty(var.into());
            if ty.scalar().is_some() || ty == Type::Any {
                split.push(var);
                continue;
            }
            let parts: Vec<Var> =
                parts_of(&ty).into_iter().map(|ty| self.builder.new_var_like(var, ty)).collect();
            self.parts.insert(var, atoms(&parts));
            split.extend(parts);
        }
        split
    }

    fn flatten_block(&mut self, block: Block) -> Block {
        let params = self.split_vars(&block.params);
        let (stmts, ()) = self.capture(|this| block.stmts.into_iter().for_each(|s| this.stmt(s)));
        Block { params, stmts, results: self.parts(&block.results) }
    }

    fn stmt(&mut self, stmt: Stmt) {
        let op = match stmt.op {
            Op::Prim(prim, args) => match self.aggregate(prim, &args, &stmt.results) {
                Some(parts) => {
                    parts.iter().for_each(|&part| self.builder.inherit_name(stmt.results[0], part));
                    self.parts.insert(stmt.results[0], parts);
                    return;
                }
                None => Op::Prim(prim, self.parts(&args)),
            },
            Op::If(branch) => Op::If(Box::new(If {
                condition: self.parts(&[branch.condition])[0],
                rare: branch.rare,
                then: self.flatten_block(branch.then),
                otherwise: self.flatten_block(branch.otherwise),
            })),
            Op::Switch(switch) => Op::Switch(Box::new(Switch {
                subject: self.parts(&[switch.subject])[0],
                keys: switch.keys,
                branches: switch
                    .branches
                    .into_iter()
                    .map(|side| self.flatten_block(side))
                    .collect(),
            })),
            Op::For(each) => Op::For(Box::new(self.for_loop(*each))),
            Op::While(repeat) => Op::While(Box::new(While {
                state: self.parts(&repeat.state),
                body: self.flatten_block(repeat.body),
            })),
            Op::Lambda(body) => Op::Lambda(Box::new(self.flatten_block(*body))),
            Op::Stream(body) => Op::Stream(Box::new(self.flatten_block(*body))),
        };
        let results = self.split_vars(&stmt.results);
        self.push(Stmt { results, op });
    }

    fn for_loop(&mut self, each: For) -> For {
        let mut values = each.body.results.clone().into_iter();
        let mut body = self.flatten_block(each.body);
        body.results = self.parts(&values.by_ref().take(each.state.len()).collect::<Vec<_>>());
        let mut outputs = Vec::new();
        for mut output in each.outputs {
            let own: Vec<Atom> = values.by_ref().take(output.value_count()).collect();
            if let Output::Histogram { bins, .. } | Output::Concat { width: bins } = &mut output {
                *bins = self.parts(&[*bins])[0];
            }
            if let Some(monoid) = output.monoid_mut() {
                monoid.neutral = self.parts(&monoid.neutral);
                monoid.combine = self.flatten_block(std::mem::take(&mut monoid.combine));
                body.results.extend(self.parts(&own));
                outputs.push(output);
            } else {
                let parts = self.element(own[0]);
                outputs.extend(parts.iter().map(|_| output.clone()));
                body.results.extend(parts);
            }
        }
        For { count: self.parts(&[each.count])[0], state: self.parts(&each.state), outputs, body }
    }

    /// The parts of the result, for the primitives that see the structure of a value.
    fn aggregate(&mut self, prim: Prim, args: &[Atom], results: &[Var]) -> Option<Vec<Atom>> {
        use Prim::{Array, Field, Index, Inject, Length, Payload, Placeholder, Slice, Tag, Tuple};
        if !matches!(
            prim,
            Array
                | Field(_)
                | Index
                | Inject(_)
                | Length
                | Payload(_)
                | Placeholder
                | Slice
                | Tag
                | Tuple
        ) {
            return None;
        }
        let result = self.ty((*results.first()?).into());
        let subject = args.first().map(|&arg| self.ty(arg));
        let first = self.parts(&args[..args.len().min(1)]);
        let cut = |skipped: usize| first[skipped..][..parts_of(&result).len()].to_vec();
        Some(match (prim, subject, &result) {
            (Prim::Tuple, ..) => self.parts(args),
            (Prim::Field(at), Some(Type::Tuple(fields)), _) => cut(width(&fields[..at])),
            (Prim::Payload(at), Some(Type::Sum(cases)), _) => cut(1 + width(&cases[..at])),
            (Prim::Tag, ..) => vec![first[0]],
            (Prim::Inject(case), _, Type::Sum(cases)) => {
                let mut parts = vec![Atom::Int(case as i64)];
                for (at, ty) in cases.iter().enumerate() {
                    parts.extend(if at == case {
                        first.clone()
                    } else {
                        self.placeholders(&parts_of(ty))
                    });
                }
                parts
            }
            (Prim::Placeholder, ..) => self.placeholders(&parts_of(&result)),
            (Prim::Length, ..) => vec![self.prim(prim, &first[..1])],
            (Prim::Index | Prim::Slice, ..) => {
                let bounds = self.parts(&args[1..]);
                let each = |&array: &Atom| self.prim(prim, &[&[array], bounds.as_slice()].concat());
                first.iter().take(parts_of(&result).len()).map(each).collect()
            }
            (Prim::Array, ..) => {
                let rows: Vec<Vec<Atom>> = args.iter().map(|&arg| self.element(arg)).collect();
                let column = |(at, ty): (usize, Type)| {
                    self.typed_prim(prim, &rows.iter().map(|row| row[at]).collect::<Vec<_>>(), ty)
                };
                parts_of(&result).into_iter().enumerate().map(column).collect()
            }
            _ => return None,
        })
    }
}
