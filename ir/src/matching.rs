//! Compiles pattern matching to decision trees, for every front end.
//!
//! This is the matrix method of Maranget, "Compiling pattern matching to good decision trees"
//! (2008), testing the first row's leftmost part. A pattern is about views of the subject, so
//! nothing here knows how values are laid out.
//!
//! An arm that the tree reaches once is written at its leaf. If any is reached more often, the tree
//! only finds the arm's number and a switch on that follows, so no code is copied, nothing is
//! allocated, and tail calls stay tail calls.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::{Atom, Build, Prim, Type};

/// A pure function of a value: the primitive, on the value and then on `args`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct View {
    pub prim: Prim,
    pub args: Vec<Atom>,
    /// The result's type, where the operands do not settle it.
    pub ty: Option<Type>,
}

#[derive(Clone)]
pub enum Pattern {
    /// Passes the value as this argument of the arm.
    Bind(usize),
    /// An `Int` or a `Bool`, with how many values it can take if that is known.
    Is(Atom, Option<usize>),
    AtLeast(i64),
    /// Each is tried only if those before it match.
    All(Vec<Pattern>),
    Either(Box<[Pattern; 2]>),
    /// Binds nothing.
    Not(Box<Pattern>),
    Through(View, Box<Pattern>),
}

impl Pattern {
    pub const ANY: Pattern = Pattern::All(Vec::new());

    pub fn bool(truth: bool) -> Pattern {
        Pattern::Is(Atom::Bool(truth), Some(2))
    }

    pub fn through(self, prim: Prim, args: &[Atom]) -> Pattern {
        Pattern::Through(View { prim, args: args.to_vec(), ty: None }, Box::new(self))
    }

    pub fn tuple(fields: Vec<Pattern>) -> Pattern {
        let field = |(at, field): (usize, Pattern)| field.through(Prim::Field(at), &[]);
        Pattern::All(fields.into_iter().enumerate().map(field).collect())
    }

    /// One of the `count` cases of a sum.
    pub fn case(case: usize, count: usize, payload: Pattern) -> Pattern {
        let tag = Pattern::Is(Atom::Int(case as i64), Some(count)).through(Prim::Tag, &[]);
        Pattern::All(vec![tag, payload.through(Prim::Payload(case), &[])])
    }

    fn binds(&self) -> bool {
        match self {
            Pattern::Bind(_) => true,
            Pattern::Is(..) | Pattern::AtLeast(_) | Pattern::Not(_) => false,
            Pattern::All(parts) => parts.iter().any(Pattern::binds),
            Pattern::Either(sides) => sides.iter().any(Pattern::binds),
            Pattern::Through(_, inner) => inner.binds(),
        }
    }
}

pub struct Arm {
    pub pattern: Pattern,
    /// Whether its code may be written more than once.
    pub is_small: bool,
}

/// Writes an arm's code, given its number and the values that its pattern binds.
pub type WriteArm<'a, B> = &'a mut dyn FnMut(&mut B, usize, &[Atom]) -> Vec<Atom>;

/// Runs the first arm whose pattern matches. The last must match everything.
pub fn compile<B: Build>(
    builder: &mut B,
    subject: Atom,
    arms: &[Arm],
    write: WriteArm<B>,
) -> Vec<Atom> {
    let mut planner =
        Planner { paths: IndexSet::default(), bindings: Vec::new(), budget: 32 * arms.len() };
    let mut rows = Vec::new();
    for (number, arm) in arms.iter().enumerate() {
        let alternatives = planner.alternatives(None, &arm.pattern, vec![Alternative::default()]);
        let (tests, bindings): (Vec<_>, Vec<_>) = alternatives.into_iter().unzip();
        let row = |(alternative, tests)| Row { arm: number, alternative, tests };
        rows.extend(tests.into_iter().enumerate().map(row));
        planner.bindings.push(bindings);
    }
    let tree = planner.tree(rows);
    let mut reached = vec![0; arms.len()];
    tree.count_leaves(&mut reached);
    let emitter = Emitter { planner: &planner, subject };
    if arms.iter().zip(&reached).all(|(arm, &count)| arm.is_small || count <= 1) {
        return emitter.tree(builder, &tree, &mut |builder, arm, alternative| {
            let values = emitter.bound_values(builder, arm, alternative);
            write(builder, arm, &values)
        });
    }
    let number = |value: usize| Atom::Int(value as i64);
    let found = emitter
        .tree(builder, &tree, &mut |_, arm, alternative| vec![number(arm), number(alternative)]);
    let live: Vec<usize> = (0..arms.len()).filter(|&arm| reached[arm] > 0).collect();
    among(builder, found[0], &live, &mut |builder, arm| {
        let alternatives: Vec<usize> = (0..planner.bindings[arm].len()).collect();
        let values = among(builder, found[1], &alternatives, &mut |builder, alternative| {
            emitter.bound_values(builder, arm, alternative)
        });
        write(builder, arm, &values)
    })
}

/// A switch on a number that is known to be one of `choices`.
fn among<B: Build>(
    builder: &mut B,
    number: Atom,
    choices: &[usize],
    write: &mut dyn FnMut(&mut B, usize) -> Vec<Atom>,
) -> Vec<Atom> {
    let keys: Vec<i64> = choices[..choices.len() - 1].iter().map(|&choice| choice as i64).collect();
    builder.switch(number, &keys, &mut |builder, at| write(builder, choices[at]))
}

/// An entry of [`Planner::paths`], or the subject itself.
type Path = Option<usize>;
type Test<'p> = (Path, &'p Pattern);
/// One way for a pattern to match: what must hold, and where its bound values then are.
type Alternative<'p> = (Vec<Test<'p>>, Vec<(usize, Path)>);

#[derive(Clone)]
struct Row<'p> {
    arm: usize,
    alternative: usize,
    tests: Vec<Test<'p>>,
}

enum Tree<'p> {
    Leaf {
        arm: usize,
        alternative: usize,
    },
    /// There is one more branch than keys, for all other values.
    Switch {
        path: Path,
        keys: Vec<Atom>,
        branches: Vec<Tree<'p>>,
    },
    Guard {
        tests: Vec<Test<'p>>,
        branches: Box<[Tree<'p>; 2]>,
    },
}

impl Tree<'_> {
    fn count_leaves(&self, counts: &mut [usize]) {
        match self {
            Tree::Leaf { arm, .. } => counts[*arm] += 1,
            Tree::Switch { branches, .. } => branches.iter().for_each(|it| it.count_leaves(counts)),
            Tree::Guard { branches, .. } => branches.iter().for_each(|it| it.count_leaves(counts)),
        }
    }
}

struct Planner<'p> {
    paths: IndexSet<(Path, &'p View), FxBuildHasher>,
    /// By arm, and then by alternative.
    bindings: Vec<Vec<Vec<(usize, Path)>>>,
    /// Trees can grow exponentially. After this many switches, the rows left are tried in turn.
    budget: usize,
}

impl<'p> Planner<'p> {
    /// Extends each alternative by each way for the value at `path` to match.
    fn alternatives(
        &mut self,
        path: Path,
        pattern: &'p Pattern,
        mut so_far: Vec<Alternative<'p>>,
    ) -> Vec<Alternative<'p>> {
        const MOST_ALTERNATIVES: usize = 32;
        match pattern {
            Pattern::Bind(argument) => {
                so_far.iter_mut().for_each(|(_, bound)| bound.push((*argument, path)))
            }
            Pattern::All(parts) => {
                return parts
                    .iter()
                    .fold(so_far, |so_far, part| self.alternatives(path, part, so_far));
            }
            Pattern::Through(view, inner) => {
                let path = Some(self.paths.insert_full((path, view)).0);
                return self.alternatives(path, inner, so_far);
            }
            Pattern::Either(sides) if so_far.len() < MOST_ALTERNATIVES || pattern.binds() => {
                return sides
                    .iter()
                    .flat_map(|side| self.alternatives(path, side, so_far.clone()))
                    .collect();
            }
            _ => so_far.iter_mut().for_each(|(tests, _)| tests.push((path, pattern))),
        }
        so_far
    }

    fn tree(&mut self, mut rows: Vec<Row<'p>>) -> Tree<'p> {
        let leaf = Tree::Leaf { arm: rows[0].arm, alternative: rows[0].alternative };
        let (path, possible) = match rows[0].tests.first() {
            None => return leaf,
            Some(&(path, &Pattern::Is(_, possible)))
                if self.budget > 0 && self.is_shared(&rows, path) =>
            {
                (path, possible)
            }
            Some(_) => {
                let tests = rows.remove(0).tests;
                return Tree::Guard { tests, branches: Box::new([leaf, self.tree(rows)]) };
            }
        };
        self.budget -= 1;
        let keys_of: Vec<Option<(usize, Atom)>> = rows.iter().map(|row| row.key_at(path)).collect();
        let mut keys: Vec<Atom> = keys_of.iter().flatten().map(|(_, key)| *key).unique().collect();
        let others = if Some(keys.len()) == possible { keys.pop() } else { None };
        let needing = (0..rows.len()).into_group_map_by(|&row| keys_of[row].map(|(_, key)| key));
        let rows_for = |key: Option<Atom>| needing.get(&key).map_or(&[][..], Vec::as_slice);
        let branch = |wanted: Option<Atom>| {
            let own = if wanted.is_some() { rows_for(wanted) } else { &[] };
            let specialised = own.iter().merge(rows_for(None)).map(|&number| {
                let mut row = rows[number].clone();
                keys_of[number].iter().for_each(|&(at, _)| _ = row.tests.remove(at));
                row
            });
            self.tree(specialised.collect())
        };
        let branches = keys.iter().copied().map(Some).chain([others]).map(branch).collect();
        Tree::Switch { path, keys, branches }
    }

    /// A switch that serves one row alone would only copy the rows after it.
    fn is_shared(&self, rows: &[Row], path: Path) -> bool {
        rows[0].tests.len() == 1 || rows[1..].iter().any(|row| row.key_at(path).is_some())
    }
}

impl Row<'_> {
    /// The constant that the row needs at the path, and which of its tests says so.
    fn key_at(&self, path: Path) -> Option<(usize, Atom)> {
        self.tests.iter().enumerate().find_map(|(at, test)| match test {
            (own, Pattern::Is(key, _)) if *own == path => Some((at, *key)),
            _ => None,
        })
    }
}

struct Emitter<'a, 'p> {
    planner: &'a Planner<'p>,
    subject: Atom,
}

fn look(builder: &mut impl Build, value: Atom, view: &View) -> Atom {
    let args = [&[value], view.args.as_slice()].concat();
    match &view.ty {
        Some(ty) => builder.typed_prim(view.prim, &args, ty.clone()),
        None => builder.prim(view.prim, &args),
    }
}

/// Whether the value matches.
fn matches<B: Build>(builder: &mut B, value: Atom, pattern: &Pattern) -> Atom {
    match pattern {
        Pattern::Bind(_) => Atom::Bool(true),
        Pattern::Is(Atom::Bool(true), _) => value,
        Pattern::Is(Atom::Bool(false), _) => builder.prim(Prim::Not, &[value]),
        Pattern::Is(key, _) => builder.prim(Prim::Equal, &[value, *key]),
        Pattern::AtLeast(least) => builder.prim(Prim::LessEqual, &[Atom::Int(*least), value]),
        Pattern::All(parts) => parts.iter().fold(Atom::Bool(true), |so_far, part| {
            builder.when(so_far, |builder| vec![matches(builder, value, part)])[0]
        }),
        Pattern::Either(sides) => {
            let first = matches(builder, value, &sides[0]);
            builder.if_else(
                first,
                |_| vec![Atom::Bool(true)],
                |builder| vec![matches(builder, value, &sides[1])],
            )[0]
        }
        Pattern::Not(inner) => {
            let holds = matches(builder, value, inner);
            builder.prim(Prim::Not, &[holds])
        }
        Pattern::Through(view, inner) => {
            let part = look(builder, value, view);
            matches(builder, part, inner)
        }
    }
}

impl Emitter<'_, '_> {
    /// The simplifier shares the views that this repeats.
    fn value(&self, builder: &mut impl Build, path: Path) -> Atom {
        let Some(path) = path else { return self.subject };
        let (parent, view) = self.planner.paths[path];
        let whole = self.value(builder, parent);
        look(builder, whole, view)
    }

    fn bound_values(&self, builder: &mut impl Build, arm: usize, alternative: usize) -> Vec<Atom> {
        // Of two bindings of one argument, the later wins.
        let bound = self.planner.bindings[arm][alternative]
            .iter()
            .rev()
            .unique_by(|(argument, _)| *argument);
        bound.sorted().map(|(_, path)| self.value(builder, *path)).collect()
    }

    fn tree<B: Build>(
        &self,
        builder: &mut B,
        tree: &Tree,
        leaf: &mut dyn FnMut(&mut B, usize, usize) -> Vec<Atom>,
    ) -> Vec<Atom> {
        let (condition, branches) = match tree {
            Tree::Leaf { arm, alternative } => return leaf(builder, *arm, *alternative),
            Tree::Guard { tests, branches } => {
                let holds = tests.iter().fold(Atom::Bool(true), |so_far, (path, pattern)| {
                    builder.when(so_far, |builder| {
                        let value = self.value(builder, *path);
                        vec![matches(builder, value, pattern)]
                    })[0]
                });
                (holds, [&branches[0], &branches[1]])
            }
            Tree::Switch { path, keys, branches } => {
                let value = self.value(builder, *path);
                let [Atom::Bool(first)] = keys[..] else {
                    let keys: Vec<i64> = keys.iter().filter_map(|key| key.int()).collect();
                    return builder.switch(value, &keys, &mut |builder, at| {
                        self.tree(builder, &branches[at], leaf)
                    });
                };
                (value, [!first, first].map(|at| &branches[usize::from(at)]))
            }
        };
        let [then, otherwise] = branches
            .map(|branch| builder.block(&[], |builder, _| self.tree(builder, branch, leaf)));
        builder.emit_if(crate::If { condition, rare: false, then, otherwise })
    }
}
