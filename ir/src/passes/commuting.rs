//! Proves an operator commutative, where swapping its operands only swaps those of primitives that
//! do not mind.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::{Arith, Atom, Block, Prim, Var};

#[derive(PartialEq, Eq, Hash)]
enum Term {
    Leaf(Atom),
    Node(Prim, Vec<usize>),
}

pub(super) fn commutes(combine: &Block) -> bool {
    let mut swapped = combine.params.clone();
    swapped.rotate_left(combine.params.len() / 2);
    let mut terms = IndexSet::new();
    let straight = results(combine, &combine.params, &mut terms);
    straight.is_some() && straight == results(combine, &swapped, &mut terms)
}

/// Each as its place among `terms`.
fn results(block: &Block, args: &[Var], terms: &mut IndexSet<Term>) -> Option<Vec<usize>> {
    let mut known = FxHashMap::default();
    for (&param, &arg) in block.params.iter().zip(args) {
        known.insert(Atom::Var(param), terms.insert_full(Term::Leaf(arg.into())).0);
    }
    let numbers = |atoms: &[Atom],
                   known: &FxHashMap<Atom, usize>,
                   terms: &mut IndexSet<Term>|
     -> Vec<usize> {
        atoms
            .iter()
            .map(|atom| {
                known.get(atom).copied().unwrap_or_else(|| terms.insert_full(Term::Leaf(*atom)).0)
            })
            .collect()
    };
    for stmt in &block.stmts {
        let ((prim, args), &[result]) = (stmt.as_prim()?, stmt.results.as_slice()) else {
            return None;
        };
        let mut operands = numbers(args, &known, terms);
        if is_symmetric(prim) {
            operands.sort_unstable();
        }
        known.insert(result.into(), terms.insert_full(Term::Node(prim, operands)).0);
    }
    Some(numbers(&block.results, &known, terms))
}

fn is_symmetric(prim: Prim) -> bool {
    match prim {
        Prim::Arith(op) | Prim::Wrapping(op, _) => op != Arith::Sub,
        _ => matches!(prim, Prim::And | Prim::Or | Prim::Xor | Prim::Equal | Prim::Min | Prim::Max),
    }
}
