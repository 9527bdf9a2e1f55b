//! What names stand for.

use std::cell::RefCell;
use std::rc::Rc;

use braidc_source::{Diagnostic, Span, nearest_name};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use ustr::Ustr;

use crate::modules::Functor;
use crate::store::ValueId;
use crate::syntax::{Name, SignatureExpr, path_span};
use crate::typed::{Operator, VarId};
use crate::types::Abbreviation;
use crate::{Result, outdated};

/// Values and modules share one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Space {
    Term,
    Type,
    Signature,
}

pub type Key = (Space, Ustr);
pub type Structure = IndexMap<Key, Item, FxBuildHasher>;

#[derive(Clone)]
pub enum Item {
    Local(VarId),
    Value(ValueId),
    Builtin(Operator),
    Module(Module),
    Type(Rc<Abbreviation>),
    /// It is evaluated again at each use, which gives that use abstract types of its own.
    Signature(Scope, Rc<SignatureExpr>),
}

#[derive(Clone)]
pub enum Module {
    Structure(Rc<Structure>),
    Functor(Rc<Functor>),
}

/// A copy is cheap, and does not see later definitions.
#[derive(Clone, Default)]
pub struct Scope {
    frame: Rc<Frame>,
    visible: usize,
}

#[derive(Default)]
struct Frame {
    parent: Option<Scope>,
    /// Each name's meanings, with the number of definitions before each.
    items: RefCell<FxHashMap<Key, Vec<(usize, Item)>>>,
    order: RefCell<Vec<Key>>,
}

impl Scope {
    /// Only the scope that this gives, and no copy of it, may define names.
    pub fn child(&self) -> Scope {
        Scope {
            frame: Rc::new(Frame { parent: Some(self.clone()), ..Frame::default() }),
            visible: 0,
        }
    }

    pub fn define(&mut self, key: Key, item: Item) {
        self.frame.items.borrow_mut().entry(key).or_default().push((self.visible, item));
        self.frame.order.borrow_mut().push(key);
        self.visible += 1;
    }

    pub fn open(&mut self, structure: &Structure) {
        structure.iter().for_each(|(key, item)| self.define(*key, item.clone()));
    }

    pub fn mark(&self) -> usize {
        self.visible
    }

    /// Forgets what was defined since `mark`.
    pub fn restore(&mut self, mark: usize) {
        for key in self.frame.order.borrow_mut().drain(mark..) {
            self.frame.items.borrow_mut().get_mut(&key).and_then(Vec::pop);
        }
        self.visible = mark;
    }

    fn outwards(&self) -> impl Iterator<Item = &Scope> {
        std::iter::successors(Some(self), |scope| scope.frame.parent.as_ref())
    }

    fn find(&self, space: Space, name: Name) -> Result<Item> {
        let found = self.outwards().find_map(|scope| {
            let items = scope.frame.items.borrow();
            let meanings = items.get(&(space, name.text))?;
            let visible = meanings.partition_point(|meaning| meaning.0 < scope.visible);
            Some(meanings[..visible].last()?.1.clone())
        });
        found.ok_or_else(|| match name.text.as_str() {
            "unsafe" => outdated::unsafe_keyword(name.span),
            "intrinsics" => Diagnostic::new(name.span, "`intrinsics` is not supported yet"),
            _ => {
                let keys = |scope: &Scope| scope.frame.order.borrow()[..scope.visible].to_vec();
                let message = format!("unknown {} `{}`", space.noun(), name.text);
                unknown(message, space, name, self.outwards().flat_map(keys))
            }
        })
    }

    /// Follows the path as far as it names modules, and gives the rest of it too.
    pub fn follow<'a>(&self, space: Space, path: &'a [Name]) -> Result<(Item, &'a [Name])> {
        let space_at = |at: usize| if at + 1 == path.len() { space } else { Space::Term };
        let mut item = self.find(space_at(0), path[0])?;
        for at in 1..path.len() {
            let Item::Module(module) = &item else { return Ok((item, &path[at..])) };
            let (structure, name) = (module.structure(path[at - 1].span)?, path[at]);
            item = structure.get(&(space_at(at), name.text)).cloned().ok_or_else(|| {
                let (module, noun) = (path[at - 1].text, space_at(at).noun());
                let message = format!("the module `{module}` has no {noun} `{}`", name.text);
                unknown(message, space_at(at), name, structure.keys().copied())
            })?;
        }
        Ok((item, &[]))
    }

    pub fn lookup(&self, space: Space, path: &[Name]) -> Result<Item> {
        match self.follow(space, path)? {
            (item, []) => Ok(item),
            (_, fields) => Err(not_a_module(&path[..path.len() - fields.len()])),
        }
    }

    pub fn module(&self, path: &[Name]) -> Result<Module> {
        match self.lookup(Space::Term, path)? {
            Item::Module(module) => Ok(module),
            _ => Err(not_a_module(path)),
        }
    }
}

impl Module {
    pub fn structure(&self, span: Span) -> Result<Rc<Structure>> {
        match self {
            Module::Structure(structure) => Ok(structure.clone()),
            Module::Functor(_) => {
                Err(Diagnostic::new(span, "a parametric module has no members until it is applied"))
            }
        }
    }
}

impl Space {
    pub fn noun(self) -> &'static str {
        match self {
            Space::Term => "name",
            Space::Type => "type",
            Space::Signature => "module type",
        }
    }
}

fn not_a_module(path: &[Name]) -> Diagnostic {
    let message = format!("`{}` is a value, not a module", path[path.len() - 1].text);
    Diagnostic::new(path_span(path), message)
}

fn unknown(
    message: String,
    space: Space,
    name: Name,
    keys: impl Iterator<Item = Key>,
) -> Diagnostic {
    let known = keys.filter(|key| key.0 == space).map(|key| key.1.as_str());
    let nearest = nearest_name(&name.text, known);
    Diagnostic::new(name.span, message).help(nearest.map(|it| format!("did you mean `{it}`?")))
}

/// Refuses a name that one construct binds twice.
#[derive(Default)]
pub struct Distinct(FxHashMap<Key, Span>);

impl Distinct {
    pub fn add(&mut self, space: Space, name: Name) -> Result<()> {
        let Some(first) = self.0.insert((space, name.text), name.span) else { return Ok(()) };
        let message = format!("the {} `{}` is defined twice", space.noun(), name.text);
        Err(Diagnostic::new(name.span, message).cause(first, "first here"))
    }
}
