//! What is costly to make, kept for as long as it is likely to be asked for.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Weak};

/// A value lives while a caller holds it or while it is among the latest. Callers at different
/// times, such as the playhead and an export, therefore never evict each other's.
pub struct Kept<K, T> {
    by_key: BTreeMap<K, Weak<T>>,
    /// Oldest first.
    pub latest: VecDeque<Arc<T>>,
}

impl<K, T> Default for Kept<K, T> {
    fn default() -> Self {
        Self { by_key: BTreeMap::new(), latest: VecDeque::new() }
    }
}

impl<K: Ord, T> Kept<K, T> {
    pub fn get(&self, key: &K) -> Option<Arc<T>> {
        self.by_key.get(key)?.upgrade()
    }

    /// Call it before making a value, so that no more than `most` are kept with that one.
    pub fn make_room(&mut self, most: usize) {
        self.latest.drain(..(self.latest.len() + 1).saturating_sub(most));
        self.by_key.retain(|_, value| value.strong_count() > 0);
    }

    pub fn insert(&mut self, key: K, value: T) -> Arc<T> {
        let value = Arc::new(value);
        self.by_key.insert(key, Arc::downgrade(&value));
        self.latest.push_back(Arc::clone(&value));
        value
    }

    #[cfg(all(test, feature = "gui"))]
    pub fn alive(&self) -> usize {
        self.by_key.values().filter_map(Weak::upgrade).count()
    }
}
