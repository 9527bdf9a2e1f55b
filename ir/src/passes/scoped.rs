//! A map whose entries end with the block that made them.

use std::hash::Hash;

use rustc_hash::FxHashMap;

pub(crate) struct ScopedMap<K, V> {
    entries: FxHashMap<K, V>,
    /// Each key written, with the value that it hid.
    undo: Vec<(K, Option<V>)>,
}

pub(crate) struct Scope(usize);

impl<K, V> Default for ScopedMap<K, V> {
    fn default() -> Self {
        ScopedMap { entries: FxHashMap::default(), undo: Vec::new() }
    }
}

impl<K: Clone + Eq + Hash, V> ScopedMap<K, V> {
    pub fn get(&self, key: &K) -> Option<&V> {
        self.entries.get(key)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.undo.push((key.clone(), self.entries.insert(key, value)));
    }

    pub fn enter(&self) -> Scope {
        Scope(self.undo.len())
    }

    pub fn leave(&mut self, scope: Scope) {
        for (key, hidden) in self.undo.drain(scope.0..).rev() {
            match hidden {
                Some(value) => self.entries.insert(key, value),
                None => self.entries.remove(&key),
            };
        }
    }
}
