//! The names in scope. A `use` is one entry, however many names it brings.

use rustc_hash::FxHashMap;
use ustr::Ustr;

use crate::syntax::{ConId, LangId, TypeId, VarId};

/// When a name or a language came into scope. The latest hides the rest.
pub type Moment = usize;

pub struct Namespace<T> {
    entries: FxHashMap<Ustr, Vec<(Moment, T)>>,
    order: Vec<(Moment, Ustr)>,
}

impl<T> Default for Namespace<T> {
    fn default() -> Self {
        Namespace { entries: FxHashMap::default(), order: Vec::new() }
    }
}

impl<T: Copy> Namespace<T> {
    pub fn bind(&mut self, name: Ustr, value: T, moment: Moment) {
        self.entries.entry(name).or_default().push((moment, value));
        self.order.push((moment, name));
    }

    pub fn get(&self, name: Ustr) -> Option<(Moment, T)> {
        self.entries.get(&name)?.last().copied()
    }

    /// With those that are hidden, from the first.
    pub fn all(&self, name: Ustr) -> impl Iterator<Item = (Moment, T)> {
        self.entries.get(&name).into_iter().flatten().copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Ustr> {
        self.order.iter().map(|(_, name)| *name)
    }

    pub fn hide(&mut self, is_hidden: impl Fn(&str) -> bool) {
        self.entries.retain(|name, _| !is_hidden(name));
        self.order.retain(|(_, name)| !is_hidden(name));
    }

    fn leave(&mut self, since: Moment) {
        while let Some((_, name)) = self.order.pop_if(|(moment, _)| *moment > since) {
            self.entries.get_mut(&name).and_then(Vec::pop);
        }
    }
}

#[derive(Default)]
pub struct Scope {
    now: Moment,
    pub values: Namespace<VarId>,
    pub constructors: Namespace<ConId>,
    pub types: Namespace<TypeId>,
    /// With whether it is the language being defined.
    pub used: Vec<(Moment, LangId, bool)>,
}

impl Scope {
    pub fn tick(&mut self) -> Moment {
        self.now += 1;
        self.now
    }

    /// Forgets all that came after the moment.
    pub fn leave(&mut self, since: Moment) {
        self.values.leave(since);
        self.constructors.leave(since);
        self.types.leave(since);
        while self.used.pop_if(|(moment, ..)| *moment > since).is_some() {}
    }

    /// The latest of a plain entry and what the languages in use offer.
    pub fn latest<T>(
        &self,
        plain: Option<(Moment, T)>,
        in_lang: impl Fn(LangId, bool) -> Option<T>,
    ) -> Option<T> {
        let since = plain.as_ref().map_or(0, |(moment, _)| *moment);
        let mut later = self.used.iter().rev().take_while(|(moment, ..)| *moment > since);
        later.find_map(|&(_, lang, is_own)| in_lang(lang, is_own)).or(plain.map(|(_, value)| value))
    }
}
