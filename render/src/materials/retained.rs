//! A cache that drops what nobody has held for a while.

use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::FxHashMap;

/// Things stay for ten of these, so that a bullet's model is not uploaded for every shot.
const FRAMES_BETWEEN_SWEEPS: u32 = 60;
const IDLE_SWEEPS: u32 = 10;

pub(crate) trait Held {
    /// Whether anything but the cache has it.
    fn is_held(&self) -> bool;
}

impl<T> Held for Arc<T> {
    fn is_held(&self) -> bool {
        Arc::strong_count(self) > 1
    }
}

pub(crate) struct Retained<K, V> {
    /// Each with the number of sweeps that have found it idle.
    values: FxHashMap<K, (V, u32)>,
    frames: u32,
}

impl<K, V> Default for Retained<K, V> {
    fn default() -> Self {
        Self { values: FxHashMap::default(), frames: 0 }
    }
}

impl<K: Eq + Hash, V: Held> Retained<K, V> {
    pub fn get(&mut self, key: &K) -> Option<&mut V> {
        let (value, idle) = self.values.get_mut(key)?;
        *idle = 0;
        Some(value)
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.values.insert(key, (value, 0));
    }

    /// Call it once a frame.
    pub fn sweep(&mut self) {
        self.frames = (self.frames + 1) % FRAMES_BETWEEN_SWEEPS;
        if self.frames == 0 {
            self.values.retain(|_, (value, idle)| {
                *idle = if value.is_held() { 0 } else { *idle + 1 };
                *idle < IDLE_SWEEPS
            });
        }
    }
}
