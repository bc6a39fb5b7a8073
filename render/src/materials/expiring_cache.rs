//! A cache that evicts values which have been unused for a while.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// A value is evicted after ten idle sweeps, or 600 frames, so that a bullet's model is not
/// uploaded again for every shot.
const FRAMES_BETWEEN_SWEEPS: u32 = 60;
const MAX_IDLE_SWEEPS: u32 = 10;

pub(crate) trait InUse {
    /// Whether anything other than the cache holds this value.
    fn is_in_use(&self) -> bool;
}

impl<T> InUse for Arc<T> {
    fn is_in_use(&self) -> bool {
        Arc::strong_count(self) > 1
    }
}

pub(crate) struct ExpiringCache<K, V> {
    /// Each value, with the number of consecutive sweeps that found it unused.
    values: FxHashMap<K, (V, u32)>,
    frames: u32,
}

impl<K, V> Default for ExpiringCache<K, V> {
    fn default() -> Self {
        Self { values: FxHashMap::default(), frames: 0 }
    }
}

impl<K: Eq + Hash, V: InUse> ExpiringCache<K, V> {
    pub fn get(&mut self, key: &K) -> Option<&mut V> {
        let (value, idle_sweeps) = self.values.get_mut(key)?;
        *idle_sweeps = 0;
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.values.insert(key, (value, 0));
    }

    /// Counts one frame, and periodically evicts the values that have long been unused.
    pub fn evict_unused(&mut self) {
        self.frames = (self.frames + 1) % FRAMES_BETWEEN_SWEEPS;
        if self.frames == 0 {
            self.values.retain(|_, (value, idle_sweeps)| {
                *idle_sweeps = if value.is_in_use() { 0 } else { *idle_sweeps + 1 };
                *idle_sweeps < MAX_IDLE_SWEEPS
            });
        }
    }
}
