//! A flat loop over all that a nest makes becomes a nest of the same shape, which can merge with it.

use rustc_hash::FxHashMap;

use super::remove_forwarded;
use crate::walk::Substitution;
use crate::{Arith, Atom, Block, Build, Builder, For, Op, Output, Prim, Stmt, Var, cost};

/// A costlier loop gains little, and might keep the nest out of lanes or tiles.
const COSTLIEST_NESTED: usize = 100;

/// The two factors of each product in a function.
pub(super) struct Products(FxHashMap<Var, [Atom; 2]>);

impl Products {
    pub(super) fn of(body: &Block) -> Products {
        let mut products = FxHashMap::default();
        body.for_stmts(&mut |stmt| match stmt.as_prim() {
            Some((prim, &[a, b])) if is_multiplication(prim) => {
                products.insert(stmt.results[0], [a, b]);
            }
            _ => {}
        });
        Products(products)
    }

    /// A constant that is left, and how often each variable occurs.
    fn factors(&self, mut pending: Vec<Atom>) -> Option<(i64, Vec<Var>)> {
        const MOST_FACTORS: usize = 16;
        let (mut constant, mut vars) = (1i64, Vec::new());
        for _ in 0..MOST_FACTORS {
            match pending.pop() {
                Some(Atom::Var(var)) => match self.0.get(&var) {
                    Some(factors) => pending.extend(factors),
                    None => vars.push(var),
                },
                Some(factor) => constant = constant.checked_mul(factor.int()?)?,
                None => {
                    vars.sort();
                    return Some((constant, vars));
                }
            }
        }
        None
    }

    fn is_product(&self, whole: Atom, a: Atom, b: Atom) -> bool {
        self.factors(vec![whole]).is_some_and(|whole| Some(whole) == self.factors(vec![a, b]))
    }
}

/// One that wraps at 64 bits would count an array that cannot exist.
fn is_multiplication(prim: Prim) -> bool {
    match prim {
        Prim::Wrapping(op, width) => op == Arith::Mul && width.0 == 64,
        Prim::Checked(op, _) | Prim::Arith(op) => op == Arith::Mul,
        _ => false,
    }
}

/// `flat` as a nest that reads each of `nest`'s rows where it is made. It is valid only once the
/// two are merged.
pub(super) fn reshaped(
    builder: &mut Builder,
    products: &Products,
    nest: &Stmt,
    flat: &Stmt,
) -> Option<Stmt> {
    let (outer, each) = (nest.as_for()?, flat.as_for()?);
    let is_simple = |output: &Output| match output {
        Output::Reduce(monoid) => !monoid.is_ordered,
        output => matches!(output, Output::Collect),
    };
    let is_loop = |stmt: &Stmt| matches!(stmt.op, Op::For(_) | Op::While(_));
    if !outer.is_parallel()
        || !each.is_parallel()
        || !each.outputs.iter().all(is_simple)
        || each.body.any_stmt(&is_loop)
        || cost::of_block(&each.body) > COSTLIEST_NESTED
    {
        return None;
    }
    let (width, rows) = rows_of(products, nest, each.count)?;
    let has_plain_elements = each.channels(&flat.results).all(|(_, values, results)| {
        let whole = builder.type_of(results[0].into());
        whole.element().is_none_or(|element| *element == builder.type_of(values[0]))
            && builder.type_of(values[0]).scalar().is_some()
    });
    if !has_plain_elements || !flat.op.uses_any(&rows.keys().copied().collect()) {
        return None;
    }

    let copy = builder.copy_stmt(flat, &mut Substitution::default());
    let Op::For(inner) = copy.op else { unreachable!("a copy of a loop is a loop") };
    let For { outputs: inner_outputs, body: mut step, .. } = *inner;
    let outputs = each.outputs.iter().map(|output| match output {
        Output::Collect => Output::Concat { width },
        output => output.clone(),
    });
    let outputs = outputs.collect();
    let body = builder.loop_body(&[], |builder, row, _| {
        let start = builder.prim(Prim::MUL, &[row, width]);
        let body = builder.loop_body(&[], |builder, column, _| {
            let (index, mut replaced) = (step.params[0], Substitution::default());
            let read = |(&array, &row)| (array, builder.prim(Prim::Index, &[row, column]));
            let elements = rows.iter().map(read).collect();
            remove_forwarded(&mut step, index, &elements, &mut replaced);
            step.substitute(&replaced);
            let place = builder.prim(Prim::ADD, &[start, column]);
            builder.splice(step, &[place])
        });
        builder.emit_for(For { count: width, state: vec![], outputs: inner_outputs, body })
    });
    let op = Op::For(Box::new(For { count: outer.count, state: vec![], outputs, body }));
    Some(Stmt { results: flat.results.clone(), op })
}

/// For the nest's arrays of `size` elements, the width and the row of each, if a loop makes it.
fn rows_of(products: &Products, nest: &Stmt, size: Atom) -> Option<(Atom, Substitution)> {
    let outer = nest.as_for()?;
    let is_looped = |row: Atom| {
        let mut loops =
            outer.body.stmts.iter().filter(|it| it.as_for().is_some_and(For::is_parallel));
        loops.any(|stmt| stmt.results.iter().any(|&var| row == var.into()))
    };
    let (mut chosen, mut rows) = (None, Substitution::default());
    for (output, values, results) in outer.channels(&nest.results) {
        if let Output::Concat { width } = *output
            && is_looped(values[0])
            && products.is_product(size, outer.count, width)
            && *chosen.get_or_insert(width) == width
        {
            rows.insert(results[0], values[0]);
        }
    }
    Some((chosen?, rows))
}
