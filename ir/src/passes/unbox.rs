//! Carries scalars and small records through branches and loops without their boxes.
//!
//! Values that flow into one another had one type in the source, so a single `Box`, `Unbox` or
//! record among them tells the shape of all. This only moves the boxing to the edges, and the
//! simplifier cancels it there.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::{
    Atom, Block, Build, Builder, ConstructorId, Object, Op, Prim, Program, Stmt, Type, Var,
};

const WIDEST_RECORD: usize = 8;

#[derive(Clone, PartialEq)]
enum Shape {
    Scalar(Type),
    Record(ConstructorId),
}

/// Says whether anything changed.
pub(super) fn run(builder: &mut Builder, body: &mut Block) -> bool {
    let mut flows = Flows { program: builder, facts: FxHashMap::default(), edges: Vec::new() };
    flows.function(body);
    let shapes = flows.shapes();
    if !shapes.is_empty() {
        Splitter { builder, shapes: &shapes }.block(body);
    }
    !shapes.is_empty()
}

#[derive(Default)]
struct Facts {
    shape: Option<Shape>,
    /// A result of a branch or a loop, or a loop's parameter.
    is_join: bool,
    is_loop_param: bool,
    /// A fresh record, or a placeholder.
    is_new: bool,
    is_used_whole: bool,
    is_returned: bool,
}

struct Flows<'a> {
    program: &'a Program,
    facts: FxHashMap<Var, Facts>,
    /// From, to, and whether it enters a loop.
    edges: Vec<(Var, Var, bool)>,
}

impl Flows<'_> {
    fn about(&mut self, atom: Atom, note: impl FnOnce(&mut Facts)) {
        if let Some(var) = atom.var().filter(|&var| self.program.vars[var].ty == Type::Any) {
            note(self.facts.entry(var).or_default());
        }
    }

    fn flow(&mut self, from: &[Atom], to: &[Var], enters_loop: bool) {
        for (&from, &to) in from.iter().zip(to) {
            if let (Atom::Var(source), Type::Any) = (from, &self.program.vars[to].ty) {
                self.about(from, |_| {});
                self.about(to.into(), |facts| facts.is_join = true);
                self.edges.push((source, to, enters_loop));
            }
        }
    }

    fn function(&mut self, body: &Block) {
        self.block(body);
        body.results
            .iter()
            .for_each(|&result| self.about(result, |facts| facts.is_used_whole = true));
        self.tail(body);
    }

    /// A branch in tail position stays as it is, and so do the tail calls in it.
    fn tail(&mut self, block: &Block) {
        if let Some(stmt) = block.tail().filter(|stmt| stmt.op.is_branch()) {
            block
                .results
                .iter()
                .for_each(|&result| self.about(result, |facts| facts.is_returned = true));
            stmt.op.blocks().for_each(|side| self.tail(side));
        }
    }

    fn block(&mut self, block: &Block) {
        block.stmts.iter().for_each(|stmt| self.stmt(stmt));
    }

    fn stmt(&mut self, stmt: &Stmt) {
        match &stmt.op {
            Op::Prim(prim, args) => self.prim(*prim, args, &stmt.results),
            Op::If(_) | Op::Switch(_) => stmt.op.blocks().for_each(|side| {
                self.block(side);
                self.flow(&side.results, &stmt.results, false);
            }),
            Op::For(each) => {
                self.repetition(
                    &each.state,
                    &each.body,
                    &each.body.params[1..],
                    &each.body.results,
                    &stmt.results,
                );
                let elements = &each.body.results[each.state.len()..];
                elements
                    .iter()
                    .for_each(|&element| self.about(element, |facts| facts.is_used_whole = true));
            }
            Op::While(repeat) => {
                self.repetition(
                    &repeat.state,
                    &repeat.body,
                    &repeat.body.params,
                    &repeat.body.results[1..],
                    &stmt.results,
                );
            }
            Op::Lambda(body) | Op::Stream(body) => self.function(body),
        }
    }

    fn repetition(
        &mut self,
        first: &[Atom],
        body: &Block,
        params: &[Var],
        next: &[Atom],
        results: &[Var],
    ) {
        self.block(body);
        self.flow(first, params, true);
        self.flow(next, params, false);
        self.flow(&crate::atoms(params), results, false);
        params
            .iter()
            .for_each(|&param| self.about(param.into(), |facts| facts.is_loop_param = true));
    }

    fn prim(&mut self, prim: Prim, args: &[Atom], results: &[Var]) {
        let scalar = |ty: Type| ty.scalar().map(|_| Shape::Scalar(ty));
        let (subject, shape) = match prim {
            Prim::Object(Object::Field { .. }) => return,
            Prim::Placeholder => return self.about(results[0].into(), |facts| facts.is_new = true),
            Prim::Object(Object::Box) => (results[0].into(), scalar(self.program.type_of(args[0]))),
            Prim::Object(Object::Unbox) => {
                (args[0], scalar(self.program.type_of(results[0].into())))
            }
            Prim::Object(Object::Make(id)) => {
                let is_record =
                    self.program.constructors[id].family.is_none() && args.len() <= WIDEST_RECORD;
                self.about(results[0].into(), |facts| facts.is_new = true);
                (results[0].into(), is_record.then_some(Shape::Record(id)))
            }
            _ => (Atom::Bool(false), None),
        };
        self.about(subject, |facts| facts.shape = facts.shape.take().or(shape));
        args.iter().for_each(|&arg| self.about(arg, |facts| facts.is_used_whole = true));
    }

    /// The shape of each join that is worth splitting.
    fn shapes(&self) -> FxHashMap<Var, Shape> {
        let joins = self.facts.iter().filter(|(_, facts)| facts.is_join && !facts.is_returned);
        let numbers: FxHashMap<Var, usize> = joins.map(|(var, _)| *var).zip(0..).collect();
        let mut classes = UnionFind::new(numbers.len());
        for (from, to, _) in &self.edges {
            if let (Some(&from), Some(&to)) = (numbers.get(from), numbers.get(to)) {
                classes.union(from, to);
            }
        }
        let mut summaries: Vec<Summary> = numbers.iter().map(|_| Summary::default()).collect();
        for (var, &number) in &numbers {
            let (summary, facts) = (&mut summaries[classes.find_mut(number)], &self.facts[var]);
            summary.shapes.extend(&facts.shape);
            summary.is_rebuilt |= facts.is_used_whole;
            summary.is_rebuilt_in_loop |= facts.is_used_whole && facts.is_loop_param;
        }
        for (from, to, enters_loop) in &self.edges {
            match (numbers.get(from), numbers.get(to)) {
                (None, Some(&to)) => {
                    let summary = &mut summaries[classes.find_mut(to)];
                    summary.shapes.extend(&self.facts[from].shape);
                    summary.has_old_source |= !enters_loop && !self.facts[from].is_new;
                }
                (Some(&from), None) => summaries[classes.find_mut(from)].is_rebuilt = true,
                _ => {}
            }
        }
        let verdicts: Vec<Option<&Shape>> = summaries.iter().map(Summary::verdict).collect();
        numbers
            .into_iter()
            .filter_map(|(var, number)| Some((var, verdicts[classes.find_mut(number)]?.clone())))
            .collect()
    }
}

/// Of joins that flow into one another.
#[derive(Default)]
struct Summary<'a> {
    shapes: Vec<&'a Shape>,
    is_rebuilt: bool,
    is_rebuilt_in_loop: bool,
    /// Whether a record that exists anyway flows in.
    has_old_source: bool,
}

impl<'a> Summary<'a> {
    fn verdict(&self) -> Option<&'a Shape> {
        let shape = *self.shapes.first()?;
        let would_copy = self.is_rebuilt_in_loop || self.is_rebuilt && self.has_old_source;
        let is_worthwhile = matches!(shape, Shape::Scalar(_)) || !would_copy;
        (is_worthwhile && self.shapes.iter().all(|other| *other == shape)).then_some(shape)
    }
}

struct Splitter<'a> {
    builder: &'a mut Builder,
    shapes: &'a FxHashMap<Var, Shape>,
}

impl Splitter<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(&mut block.stmts) {
            stmt.op.blocks_mut().for_each(|inner| self.block(inner));
            let joins = stmt.results.clone();
            match &mut stmt.op {
                op if op.is_branch() => op.blocks_mut().for_each(|side| {
                    self.take_apart(&mut side.results, 0, &joins, &mut side.stmts)
                }),
                Op::For(each) => {
                    self.state(&mut each.state, &mut each.body, 0, &joins, &mut block.stmts);
                }
                Op::While(repeat) => {
                    self.state(&mut repeat.state, &mut repeat.body, 1, &joins, &mut block.stmts)
                }
                _ => {}
            }
            let rebuilt = self.put_together(&mut stmt.results);
            block.stmts.push(stmt);
            block.stmts.extend(rebuilt);
        }
    }

    fn state(
        &mut self,
        first: &mut Vec<Atom>,
        body: &mut Block,
        offset: usize,
        joins: &[Var],
        before: &mut Vec<Stmt>,
    ) {
        let joins = &joins[..first.len()];
        self.take_apart(first, 0, joins, before);
        self.take_apart(&mut body.results, offset, joins, &mut body.stmts);
        let rebuilt = self.put_together(&mut body.params);
        body.stmts.splice(0..0, rebuilt);
    }

    /// Replaces the values that flow into `joins`, which start at `offset`, by their parts.
    fn take_apart(
        &mut self,
        values: &mut Vec<Atom>,
        offset: usize,
        joins: &[Var],
        stmts: &mut Vec<Stmt>,
    ) {
        let (added, parts) = self.builder.capture(|builder| {
            let parts = |(at, &value): (usize, &Atom)| match at
                .checked_sub(offset)
                .and_then(|at| self.shapes.get(joins.get(at)?))
            {
                None => vec![value],
                Some(Shape::Scalar(ty)) => vec![builder.unboxed(value, ty)],
                Some(Shape::Record(id)) => {
                    let count = builder.constructors[*id].field_count;
                    builder.fields(value, count)
                }
            };
            values.iter().enumerate().flat_map(parts).collect()
        });
        stmts.extend(added);
        *values = parts;
    }

    /// Replaces the joins by their parts, and gives the statements that define them anew.
    fn put_together(&mut self, vars: &mut Vec<Var>) -> Vec<Stmt> {
        let mut rebuilt = Vec::new();
        for var in std::mem::take(vars) {
            let (object, types) = match self.shapes.get(&var) {
                None => {
                    vars.push(var);
                    continue;
                }
                Some(Shape::Scalar(ty)) => (Object::Box, vec![ty.clone()]),
                Some(Shape::Record(id)) => {
                    (Object::Make(*id), vec![Type::Any; self.builder.constructors[*id].field_count])
                }
            };
            let parts: Vec<Var> =
                types.into_iter().map(|ty| self.builder.new_var_like(var, ty)).collect();
            rebuilt.push(Stmt {
                results: vec![var],
                op: Op::Prim(Prim::Object(object), crate::atoms(&parts)),
            });
            vars.extend(parts);
        }
        rebuilt
    }
}
