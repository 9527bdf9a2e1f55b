//! What the printer and the emitters share in order to write code that people can read.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::walk::VarSet;
use crate::{Atom, Block, Effect, Object, Op, Prim, Program, Simd, Stmt, Type, Var};

/// Indentation stops growing at this depth, since its cost is quadratic.
pub const DEEPEST_INDENT: usize = 24;

/// Whether it is a letter, and then letters, digits or `_`, which any target takes as it is.
pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// Users' names as identifiers of any target: lower-case ASCII, starting with a letter.
pub fn identifier(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    let name: String = name.chars().map(plain).collect();
    let name = name.trim_start_matches(|c: char| !c.is_ascii_alphabetic()).trim_end_matches('_');
    if name.is_empty() { "v" } else { name }.to_owned()
}

/// Numbers variables in the order they are met. The number keeps them apart from each other and
/// from every keyword and library name of the target.
pub struct Names<'a> {
    program: &'a Program,
    numbers: RefCell<FxHashMap<Var, usize>>,
}

impl<'a> Names<'a> {
    pub fn new(program: &'a Program) -> Self {
        Names { program, numbers: RefCell::default() }
    }

    pub fn of(&self, var: Var) -> String {
        let mut numbers = self.numbers.borrow_mut();
        let next = numbers.len() + 1;
        let number = numbers.entry(var).or_insert(next);
        match &self.program.vars[var].name {
            Some(name) => format!("{}_{number}", identifier(name)),
            None => format!("t{number}"),
        }
    }
}

/// The variables that read better written out at their use than bound: nameless, used once, in
/// the block that defines them, and free to be computed later. Constants always are.
///
/// Nothing is read later than a statement that could change or free it. Where references are
/// `counted`, those that may need a count are bound.
pub fn subexpressions(program: &Program, body: &Block, counted: bool) -> VarSet {
    let mut found = VarSet::default();
    find_subexpressions(program, body, &body.use_counts(), counted, &mut found);
    found
}

fn find_subexpressions(
    program: &Program,
    block: &Block,
    uses: &FxHashMap<Var, usize>,
    counted: bool,
    found: &mut VarSet,
) {
    const MOST_OPERATIONS: usize = 8;
    // For each variable that is used here, how many statements before that could free memory.
    let (mut used_here, mut hazards) = (FxHashMap::<Var, usize>::default(), 0);
    let is_hazard = |stmt: &Stmt| {
        stmt.as_prim().is_none_or(|(prim, args)| {
            matches!(prim, Prim::Call(_) | Prim::Apply)
                || prim.updates()
                || counted && prim.effect(program, args) == Effect::Effectful
        })
    };
    for stmt in &block.stmts {
        stmt.op
            .blocks()
            .for_each(|inner| find_subexpressions(program, inner, uses, counted, found));
        // These mention an operand twice, or evaluate it on every iteration.
        let repeats = matches!(stmt.op, Op::For(_) | Op::Prim(Prim::Apply, _));
        if !repeats {
            stmt.op.for_operands(|atom| used_here.extend(atom.var().zip(Some(hazards))));
        }
        hazards += usize::from(is_hazard(stmt));
    }
    used_here.extend(block.results.iter().filter_map(|atom| atom.var().zip(Some(hazards))));
    let (mut readers, mut hazards) = (VarSet::default(), 0);
    let mut sizes: FxHashMap<Var, usize> = FxHashMap::default();
    for stmt in &block.stmts {
        hazards += usize::from(is_hazard(stmt));
        let (Some((prim, args)), &[var]) = (stmt.as_prim(), stmt.results.as_slice()) else {
            continue;
        };
        if is_constant(prim, args) && !(counted && program.vars[var].ty.is_managed()) {
            found.insert(var);
            continue;
        }
        let size = 1 + args.iter().filter_map(|arg| sizes.get(&arg.var()?)).sum::<usize>();
        let info = &program.vars[var];
        let is_reader = |arg: &Atom| arg.is_in(&readers) || program.type_of(*arg).is_managed();
        let reads = args.iter().any(is_reader);
        if info.name.is_none()
            && !(counted && info.ty.is_managed() && info.ty != Type::Any || prim == Prim::Array)
            && !(counted && matches!(prim, Prim::Object(Object::Closure(_) | Object::Make(_))))
            && uses.get(&var) == Some(&1)
            && used_here.get(&var).is_some_and(|&by_then| !reads || by_then == hazards)
            && prim.effect(program, args) <= Effect::Guarded
            && !matches!(prim, Prim::Call(_))
            && size < MOST_OPERATIONS
        {
            readers.extend(reads.then_some(var));
            sizes.insert(var, size);
            found.insert(var);
        }
    }
}

/// Whether it costs nothing to repeat.
pub(crate) fn is_constant(prim: Prim, args: &[Atom]) -> bool {
    let is_free = matches!(prim, Prim::Simd(Simd::Splat | Simd::LaneCount | Simd::LaneNumbers))
        || matches!(
            prim,
            Prim::Object(Object::Box | Object::Closure(_) | Object::Make(_)) | Prim::Placeholder
        );
    is_free && args.iter().all(|arg| arg.is_constant())
}

/// A runtime's source, cut into top-level items so that a program carries only those it uses.
///
/// An item starts at an unindented line after a blank one. Runtime names start with `br_` or
/// `BR_`, and each belongs to the first item that mentions it. An item with no new name, such as
/// a definition after its prototype, goes with the first name in it. One with no name is always kept.
pub struct RuntimeItems<'a> {
    pub items: Vec<&'a str>,
}

impl<'a> RuntimeItems<'a> {
    pub fn new(files: &[&'a str]) -> Self {
        let mut items = Vec::new();
        for file in files {
            let mut start = 0;
            for (at, _) in file.match_indices("\n\n") {
                if !file[at + 2..].starts_with(char::is_whitespace) {
                    items.push(&file[start..at]);
                    start = at + 2;
                }
            }
            items.push(file[start..].trim_end());
        }
        RuntimeItems { items }
    }

    /// The items that `code` needs, in order, each as `show` writes it. What an item needs in
    /// turn is read from that text.
    pub fn needed_by(&self, code: &str, show: impl Fn(&str) -> String) -> Vec<String> {
        let mut owners: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        let mut pending = Vec::new();
        for (number, item) in self.items.iter().enumerate() {
            let known = owners.len();
            runtime_names(item).for_each(|name| _ = owners.entry(name).or_insert(vec![number]));
            match runtime_names(item).next() {
                _ if owners.len() > known => {}
                Some(first) => owners.entry(first).or_default().push(number),
                None => pending.push(number),
            }
        }
        let needs = |text: &str| -> Vec<usize> {
            runtime_names(text).filter_map(|name| owners.get(name)).flatten().copied().collect()
        };
        pending.extend(needs(code));
        let mut shown = vec![None; self.items.len()];
        while let Some(number) = pending.pop() {
            if shown[number].is_none() {
                let text = show(self.items[number]);
                pending.extend(needs(&text));
                shown[number] = Some(text);
            }
        }
        shown.into_iter().flatten().collect()
    }
}

fn runtime_names(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with("br_") || word.starts_with("BR_"))
}
