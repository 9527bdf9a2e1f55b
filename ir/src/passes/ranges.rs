//! Removes the overflow checks and comparisons that integer ranges settle.
//!
//! A condition narrows a range only against a constant. Hoisting relies on that: a statement is
//! never made safe by a fact about a variable that it does not mention.

use rustc_hash::FxHashMap;

use super::algebra::Definitions;
use super::scoped::ScopedMap;
use crate::walk::Substitution;
use crate::{
    Arith, Atom, Block, For, IntWidth, Op, Output, Prim, Program, Scalar, Stmt, Type, Var,
};

/// No array that fits in memory is longer.
const LONGEST_ARRAY: i128 = 1 << 48;

pub(super) fn run(program: &Program, mut body: Block, width: IntWidth) -> Block {
    let mut analysis = Ranges {
        program,
        width,
        ranges: ScopedMap::default(),
        elements: FxHashMap::default(),
        below: ScopedMap::default(),
        comparisons: Definitions::default(),
        settled: Substitution::default(),
    };
    analysis.block(&mut body, |_| {});
    body.substitute(&analysis.settled);
    body
}

/// Both ends are included.
#[derive(Clone, Copy)]
struct Range {
    low: i128,
    high: i128,
}

impl Range {
    fn new(low: i128, high: i128) -> Range {
        Range { low, high }
    }

    fn join(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
    }

    fn meet(self, other: Range) -> Range {
        Range::new(self.low.max(other.low), self.high.min(other.high))
    }

    fn arith(self, op: Arith, other: Range) -> Range {
        let corners =
            [self.low, self.high].map(|a| [other.low, other.high].map(|b| op.exact(a, b)));
        let points = corners.into_iter().flatten().map(|corner| Range::new(corner, corner));
        points.reduce(Range::join).expect("there are four corners")
    }
}

struct Ranges<'a> {
    program: &'a Program,
    width: IntWidth,
    ranges: ScopedMap<Var, Range>,
    /// For arrays of integers, the range of their elements.
    elements: FxHashMap<Var, Range>,
    /// The pairs of which the first is known to be less than the second.
    below: ScopedMap<(Atom, Atom), ()>,
    comparisons: Definitions,
    settled: Substitution,
}

impl Ranges<'_> {
    fn any(&self) -> Range {
        Range::new(self.width.min().into(), self.width.max().into())
    }

    fn fits(&self, range: Range) -> bool {
        self.width.holds(range.low) && self.width.holds(range.high)
    }

    fn range(&self, atom: Atom) -> Range {
        match atom {
            Atom::Int(value) => Range::new(value.into(), value.into()),
            _ => atom.var().and_then(|var| self.ranges.get(&var)).copied().unwrap_or(self.any()),
        }
    }

    fn narrow(&mut self, atom: Atom, to: Range) {
        let narrowed = self.range(atom).meet(to);
        if let Some(var) = atom.var().filter(|_| narrowed.low <= narrowed.high) {
            self.ranges.insert(var, narrowed);
        }
    }

    /// Whether `a + gap <= b` is known, for a gap of 0 or 1.
    fn ordered(&self, a: Atom, b: Atom, gap: i128) -> bool {
        self.range(a).high + gap <= self.range(b).low || self.below.get(&(a, b)).is_some()
    }

    fn assume_ordered(&mut self, a: Atom, b: Atom, gap: i128) {
        let any = self.any();
        match (a, b) {
            (Atom::Int(low), _) => self.narrow(b, Range::new(i128::from(low) + gap, any.high)),
            (_, Atom::Int(high)) => self.narrow(a, Range::new(any.low, i128::from(high) - gap)),
            _ if gap > 0 => self.below.insert((a, b), ()),
            _ => {}
        }
    }

    fn assume(&mut self, condition: Atom, truth: bool) {
        let Some((prim, args)) =
            condition.var().and_then(|var| self.comparisons.get(&var)).cloned()
        else {
            return;
        };
        match (prim, truth) {
            (Prim::Not, _) => self.assume(args[0], !truth),
            (Prim::And, true) | (Prim::Or, false) => {
                args.iter().for_each(|&a| self.assume(a, truth))
            }
            (Prim::Less, true) => self.assume_ordered(args[0], args[1], 1),
            (Prim::Less, false) => self.assume_ordered(args[1], args[0], 0),
            (Prim::LessEqual, true) => self.assume_ordered(args[0], args[1], 0),
            (Prim::LessEqual, false) => self.assume_ordered(args[1], args[0], 1),
            (Prim::InBounds, true) => {
                self.narrow(args[0], Range::new(0, self.range(args[1]).high - 1));
                self.assume_ordered(args[0], args[1], 1);
            }
            _ => {}
        }
    }

    /// Gives the ranges of the block's results.
    fn block(&mut self, block: &mut Block, on_entry: impl FnOnce(&mut Self)) -> Vec<Range> {
        let (ranges, below) = (self.ranges.enter(), self.below.enter());
        on_entry(self);
        block.stmts.iter_mut().for_each(|stmt| self.stmt(stmt));
        let results = block.results.iter().map(|&atom| self.range(atom)).collect();
        self.ranges.leave(ranges);
        self.below.leave(below);
        results
    }

    fn stmt(&mut self, stmt: &mut Stmt) {
        match &mut stmt.op {
            Op::Prim(Prim::Check(_), args) => self.assume(args[0], true),
            Op::Prim(prim, args) if stmt.results.len() == 1 => {
                self.prim(stmt.results[0], prim, args)
            }
            Op::If(branch) => {
                let condition = branch.condition;
                let then = self.block(&mut branch.then, |this| this.assume(condition, true));
                let otherwise =
                    self.block(&mut branch.otherwise, |this| this.assume(condition, false));
                if branch.then.stops() {
                    self.assume(condition, false);
                }
                for (&result, a, b) in itertools::izip!(&stmt.results, then, otherwise) {
                    self.ranges.insert(result, a.join(b));
                }
            }
            Op::For(each) => self.for_loop(each, &stmt.results),
            op => op.blocks_mut().for_each(|block| _ = self.block(block, |_| {})),
        }
    }

    fn for_loop(&mut self, each: &mut For, results: &[Var]) {
        let (index, count) = (each.index(), each.count);
        let iterations = Range::new(0, self.range(count).high.max(1));
        let values = self.block(&mut each.body, |this| {
            this.ranges.insert(index, Range::new(0, iterations.high - 1));
            this.below.insert((index.into(), count), ());
        });
        let mut values = values.into_iter().skip(each.state.len());
        let mut results = results.iter().skip(each.state.len());
        for output in &mut each.outputs {
            let term =
                values.by_ref().take(output.value_count()).last().expect("outputs take values");
            let result =
                *results.by_ref().take(output.result_count()).last().expect("and give some");
            let is_scalar = matches!(output, Output::Reduce(_));
            let Some(monoid) = output.monoid_mut() else {
                self.elements.insert(result, term);
                continue;
            };
            if let Some(Prim::Checked(Arith::Add, _)) = monoid.operator() {
                let total = term.arith(Arith::Mul, iterations);
                if self.fits(total)
                    && let Op::Prim(prim, _) = &mut monoid.combine.stmts[0].op
                {
                    *prim = Prim::ADD;
                }
                let total = total.meet(self.any());
                if is_scalar {
                    self.ranges.insert(result, total)
                } else {
                    _ = self.elements.insert(result, total)
                }
            }
        }
    }

    fn prim(&mut self, result: Var, prim: &mut Prim, args: &[Atom]) {
        let is_other_number = |&arg: &Atom| {
            matches!(self.program.type_of(arg), Type::F64 | Type::F32 | Type::PROB | Type::U64)
        };
        if args.iter().any(is_other_number) {
            return;
        }
        let range = |at: usize| self.range(args[at]);
        let found = match *prim {
            Prim::Arith(op) => range(0).arith(op, range(1)),
            Prim::Checked(op, _) | Prim::Wrapping(op, _) => {
                let exact = range(0).arith(op, range(1));
                let own = if let Prim::Wrapping(_, own) = *prim { own } else { self.width };
                if self.fits(exact) && own.holds(exact.low) && own.holds(exact.high) {
                    *prim = Prim::Arith(op);
                } else if let Prim::Wrapping(..) = prim {
                    return self
                        .narrow(result.into(), Range::new(own.min().into(), own.max().into()));
                }
                exact
            }
            Prim::Div if range(1).low >= 0 => range(0).join(Range::new(0, 0)),
            Prim::Min => {
                Range::new(range(0).low.min(range(1).low), range(0).high.min(range(1).high))
            }
            Prim::Max => {
                Range::new(range(0).low.max(range(1).low), range(0).high.max(range(1).high))
            }
            Prim::And | Prim::Or | Prim::Xor if self.program.type_of(args[0]) == Type::INT => {
                let (a, b) = (range(0), range(1));
                match *prim {
                    Prim::And if b.low >= 0 => Range::new(0, b.high),
                    _ if a.low.min(b.low) >= 0 => Range::new(
                        0,
                        (a.high.max(b.high) as u128 + 1).next_power_of_two() as i128 - 1,
                    ),
                    _ => return,
                }
            }
            Prim::ShiftRight => range(0).join(Range::new(0, 0)),
            Prim::Index
                if let Some(&Type::Scalar(Scalar::Narrow { bits, is_signed })) =
                    self.program.type_of(args[0]).element() =>
            {
                let low = if is_signed { -1 << (bits - 1) } else { 0 };
                Range::new(low, low + (1 << bits) - 1)
            }
            Prim::Select => range(1).join(range(2)),
            Prim::Length => Range::new(0, LONGEST_ARRAY),
            Prim::BitLength => Range::new(0, 64),
            Prim::Index => match args[0].var().and_then(|array| self.elements.get(&array)) {
                Some(range) => *range,
                None => return,
            },
            Prim::Array => {
                self.elements.extend(
                    (0..args.len()).map(range).reduce(Range::join).map(|all| (result, all)),
                );
                return;
            }
            Prim::Equal
            | Prim::Less
            | Prim::LessEqual
            | Prim::InBounds
            | Prim::Not
            | Prim::And
            | Prim::Or => {
                return self.comparison(result, *prim, args);
            }
            _ => return,
        };
        self.narrow(result.into(), found);
    }

    fn comparison(&mut self, result: Var, prim: Prim, args: &[Atom]) {
        self.comparisons.insert(result, (prim, args.to_vec()));
        let &[a, b] = args else { return };
        let truth = match prim {
            Prim::Equal if self.ordered(a, b, 1) || self.ordered(b, a, 1) => false,
            Prim::Less if self.ordered(a, b, 1) => true,
            Prim::Less if self.ordered(b, a, 0) => false,
            Prim::LessEqual if self.ordered(a, b, 0) => true,
            Prim::LessEqual if self.ordered(b, a, 1) => false,
            Prim::InBounds if self.range(a).low >= 0 && self.ordered(a, b, 1) => true,
            _ => return,
        };
        self.settled.insert(result, Atom::Bool(truth));
    }
}
