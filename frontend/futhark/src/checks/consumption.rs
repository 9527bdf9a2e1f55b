//! Checks that nothing is used after an in-place update may have changed it.
//!
//! This interprets a definition over sets of roots. Consuming a value ends the life of its roots,
//! and so of every value that shares one. A function or a loop may consume only the roots that are
//! its own, since it may run more than once.

mod aliases;
mod bodies;
mod operations;

use braidc_source::{Diagnostic, Span};
use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::Result;
use crate::store::{Store, ValueId};
use crate::tree::{Expr, Form, Function, Pattern, Shape};
use crate::typed::VarId;
use crate::types::{Marks, Type};
use aliases::{Aliases, Root, Roots};

/// Gives the parts of the function's result that alias nothing.
pub fn check(store: &Store, function: &Function) -> Result<Marks> {
    if let Some(declared) = &function.declared
        && function.params.is_empty()
        && declared.marks.any()
    {
        return Err(Diagnostic::new(declared.span, "a constant cannot have a unique type"));
    }
    let mut checker = Consumption {
        store,
        roots: PrimaryMap::new(),
        vars: FxHashMap::default(),

        consumed: Vec::new(),
        frames: Vec::new(),
    };
    Ok(checker.function(function)?.1)
}

struct Consumption<'a> {
    store: &'a Store,
    roots: PrimaryMap<Root, Memory>,
    vars: FxHashMap<VarId, Aliases>,

    /// In the order in which they were.
    consumed: Vec<Root>,
    /// For each function and loop that this is inside, its uses of outer roots.
    frames: Vec<FxHashMap<Root, Span>>,
}

#[derive(Clone, Copy)]
struct Memory {
    owner: Owner,
    /// How many frames it was made inside.
    depth: usize,
    /// The first variable to hold it.
    name: Option<(Ustr, Span)>,
    consumed_at: Option<Span>,
}

#[derive(Clone, Copy, PartialEq)]
enum Owner {
    Frame,
    Caller,
    Program,
}

impl Consumption<'_> {
    fn root(&mut self, owner: Owner) -> Root {
        let depth = self.frames.len();
        self.roots.push(Memory { owner, depth, name: None, consumed_at: None })
    }

    fn new_roots(&mut self, owner: Owner) -> Roots {
        Roots::from_iter([self.root(owner)])
    }

    fn fresh(&mut self, ty: &Type) -> Aliases {
        Aliases::of(ty, &Marks::NONE, &mut |ty, _| match ty {
            Type::Function(_) => Roots::default(),
            _ => self.new_roots(Owner::Frame),
        })
    }

    /// A value whose marked parts are fresh, and whose others may be each other or any of `roots`.
    fn derived(&mut self, ty: &Type, marks: &Marks, mut roots: Roots) -> Aliases {
        Aliases::of(ty, marks, &mut |ty, is_fresh| {
            if is_fresh {
                return self.new_roots(Owner::Frame);
            }
            if roots.is_empty() && !matches!(ty, Type::Function(_)) {
                roots = self.new_roots(Owner::Frame);
            }
            roots.clone()
        })
    }

    fn is_own(&self, root: Root) -> bool {
        self.roots[root].owner == Owner::Frame && self.roots[root].depth >= self.frames.len()
    }

    fn describe(&self, root: Root) -> String {
        self.roots[root].name.map_or("a value".to_owned(), |(name, _)| format!("`{name}`"))
    }

    /// Adds where the root got its name.
    fn about(&self, root: Root, error: Diagnostic) -> Diagnostic {
        let Some((name, span)) = self.roots[root].name else { return error };
        error.cause(span, format!("`{name}` is bound here"))
    }

    fn observe(&mut self, roots: &Roots, name: Option<Ustr>, span: Span) -> Result<()> {
        let depth = self.frames.len();
        for root in roots.iter() {
            let memory = self.roots[root];
            if let Some(consumed_at) = memory.consumed_at {
                let consumed = self.describe(root);
                let used = name.map_or(consumed.clone(), |name| format!("`{name}`"));
                let through = if used == consumed {
                    String::new()
                } else {
                    format!("it may alias {consumed}")
                };
                return Err(Diagnostic::new(span, format!("{used} is used after it was consumed"))
                    .label(through)
                    .cause(consumed_at, "consumed here")
                    .help(["to keep the old value, consume a `copy` of it"]));
            }
            if let Some(frame) = self.frames.last_mut().filter(|_| memory.depth < depth) {
                frame.entry(root).or_insert(span);
            }
        }
        Ok(())
    }

    fn consume(&mut self, roots: &Roots, span: Span) -> Result<()> {
        self.observe(roots, None, span)?;
        if let Some(root) = roots.iter().find(|root| !self.is_own(*root)) {
            let reason = match self.roots[root].owner {
                Owner::Program => "it is a top-level constant",
                Owner::Caller => "it is a parameter whose type has no `*`",
                Owner::Frame => "it is from outside this function or loop",
            };
            let message =
                format!("this consumes {}, which cannot be consumed", self.describe(root));
            let error =
                Diagnostic::new(span, message).label(reason).help(["consume a `copy` instead"]);
            return Err(self.about(root, error));
        }
        roots.iter().for_each(|root| self.roots[root].consumed_at = Some(span));
        self.consumed.extend(roots.iter());
        Ok(())
    }

    fn bind(&mut self, pattern: &Pattern, aliases: &Aliases) {
        let whole = match &pattern.shape {
            Shape::Bind(var) => {
                let name = (self.store.vars[*var].name, pattern.span);
                for root in aliases.roots().iter() {
                    self.roots[root].name.get_or_insert(name);
                }
                self.vars.insert(*var, aliases.clone());
                return;
            }
            Shape::Annotated(inner, _) => return self.bind(inner, aliases),
            Shape::Construct(name, _) => {
                aliases.part(pattern.ty.payload(*name).map_or(0, |it| it.0))
            }
            Shape::Wild | Shape::Literal(_) | Shape::Record(_) => aliases,
        };
        pattern
            .parts()
            .into_iter()
            .enumerate()
            .for_each(|(at, part)| self.bind(part, whole.part(at)));
    }

    fn expr(&mut self, expr: &Expr) -> Result<Aliases> {
        match &expr.form {
            Form::Local(var, _) => {
                let Some(aliases) = self.vars.get(var).cloned() else {
                    return Ok(self.fresh(&expr.ty));
                };
                self.observe(&aliases.roots(), Some(self.store.vars[*var].name), expr.span)?;
                Ok(aliases)
            }
            Form::Global(value, instance) => {
                // A constant is made anew for sizes that only its use knows.
                let is_generic = !instance.types.is_empty() || !instance.sizes.is_empty();
                let is_made_anew = matches!(expr.ty, Type::Function(_))
                    || is_generic && !self.store.resolve(&expr.ty).vars().is_empty();
                Ok(if is_made_anew {
                    self.fresh(&expr.ty)
                } else {
                    self.constant(*value, &expr.ty)
                })
            }
            Form::Node(op, operands) => self.operation(op, operands, expr),
            Form::Annotated(_, inner, _) => self.expr(inner),
            Form::Lambda(function) => {
                let (captured, fresh) = self.function(function)?;
                Ok(Aliases::Function(captured, Some((function.params.len(), fresh))))
            }
            Form::Block(bindings, body) => {
                for binding in bindings {
                    let aliases = self.passed(&binding.value)?;
                    self.bind(&binding.pattern, &aliases);
                }
                self.expr(body)
            }
            Form::Match(subject, cases) => {
                let subject = self.expr(subject)?;
                cases.iter().for_each(|case| self.bind(&case.0, &subject));
                self.branches(cases.iter().map(|case| &case.1))
            }
            Form::Loop(repetition) => self.repetition(repetition),
        }
    }

    fn constant(&mut self, value: ValueId, ty: &Type) -> Aliases {
        let name = self.store.values[value].name;
        Aliases::of(ty, &Marks::NONE, &mut |ty, _| {
            // Libraries count on constants of abstract types not being tracked.
            let Type::Array(..) = ty else { return Roots::default() };
            let name = Some((name.text, name.span));
            Roots::from_iter([self.roots.push(Memory {
                owner: Owner::Program,
                depth: 0,
                name,
                consumed_at: None,
            })])
        })
    }

    /// An argument, or the value of a `let`.
    fn passed(&mut self, expr: &Expr) -> Result<Aliases> {
        let before = self.consumed.len();
        let aliases = self.expr(expr)?;
        if expr.ty.holds(&mut |part| matches!(part, Type::Function(_)))
            && let Some(&root) =
                self.consumed[before..].iter().find(|it| self.roots[**it].name.is_some())
        {
            let message = format!(
                "an expression that gives a function cannot consume {}",
                self.describe(root)
            );
            return Err(Diagnostic::new(expr.span, message));
        }
        Ok(aliases)
    }

    fn branches<'e>(&mut self, branches: impl IntoIterator<Item = &'e Expr>) -> Result<Aliases> {
        let (before, mut consumed, mut results) =
            (self.consumed.len(), FxHashMap::default(), Vec::new());
        for branch in branches {
            results.push(self.expr(branch)?);
            for root in self.consumed.drain(before..) {
                consumed.insert(root, self.roots[root].consumed_at.take());
            }
        }
        // What one branch consumes, another may return: the result is then its only holder.
        let mut heirs = FxHashMap::default();
        for (root, span) in consumed {
            self.roots[root].consumed_at = span;
            self.consumed.push(root);
            heirs.insert(root, self.root(Owner::Frame));
        }
        let joined =
            results.into_iter().reduce(|all, one| all.join(&one)).expect("there is a branch");
        Ok(joined.map(&mut |root| heirs.get(&root).copied().unwrap_or(root)))
    }
}
