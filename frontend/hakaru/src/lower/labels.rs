//! Names for the parts of a sampler's draws: those of the variables that it returns.

use braidc_ir::interface::Label;
use rustc_hash::FxHashMap;

use crate::typed::{Local, Node, Term};

pub(super) fn of(program: &Term) -> Label {
    Labeller::default().label(program)
}

#[derive(Default)]
struct Labeller<'a> {
    names: FxHashMap<usize, &'a str>,
    /// The measures and functions that are bound to names, whose labels are those of their results.
    definitions: FxHashMap<usize, Label>,
}

impl<'a> Labeller<'a> {
    fn declare(&mut self, locals: impl IntoIterator<Item = &'a Local>) {
        self.names.extend(locals.into_iter().map(|local| (local.id, &*local.name)));
    }

    /// Of a value, or of what a measure or a function gives.
    fn label(&mut self, term: &'a Term) -> Label {
        match &term.node {
            Node::Var(id) if term.ty.is_data() => {
                self.names.get(id).map_or(Label::None, |&name| Label::Name(name.to_owned()))
            }
            Node::Var(id) => self.definitions.get(id).cloned().unwrap_or(Label::None),
            Node::Tuple => Label::Fields(term.args.iter().map(|field| self.label(field)).collect()),
            Node::Block(bindings) => {
                for (binding, value) in bindings.iter().zip(&term.args) {
                    self.declare([&binding.local]);
                    if !binding.local.ty.is_data() {
                        let label = self.label(value);
                        self.definitions.insert(binding.local.id, label);
                    }
                }
                self.label(&term.args[bindings.len()])
            }
            Node::Function(locals) => {
                self.declare(locals);
                self.label(&term.args[0])
            }
            Node::Apply if !term.ty.is_data() => self.label(&term.args[0]),
            Node::Coerce | Node::Return => self.label(&term.args[0]),
            Node::Weight => self.label(&term.args[1]),
            Node::If => self.shared_label(&term.args[1..]),
            Node::Match(branches) => {
                self.declare(branches.iter().flat_map(|branch| &branch.locals));
                self.shared_label(&term.args[1..])
            }
            Node::Superpose => self.shared_label(&term.args),
            _ => Label::None,
        }
    }

    fn shared_label(&mut self, alternatives: &'a [Term]) -> Label {
        let drawing = alternatives.iter().filter(|term| !matches!(term.node, Node::Reject));
        drawing.map(|term| self.label(term)).reduce(agreement).unwrap_or(Label::None)
    }
}

fn agreement(a: Label, b: Label) -> Label {
    match (a, b) {
        (Label::Fields(a), Label::Fields(b)) => {
            Label::Fields(a.into_iter().zip(b).map(|(a, b)| agreement(a, b)).collect())
        }
        (a, b) if a == b => a,
        _ => Label::None,
    }
}
