//! Caches that are filled through a shared reference, and expire through an exclusive one.

use std::any::{Any, TypeId};
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::FxBuildHasher;

/// The bits of a key's hash that choose among an entry's children.
const BITS: u32 = 3;

type Cache = Box<dyn Any + Send + Sync>;
type Children = [OnceLock<Box<Entry>>; 1 << BITS];

struct Entry {
    key: TypeId,
    fresh: OnceLock<Cache>,
    /// The cache since it expired. Refreshing it is cheaper than making another.
    expired: Mutex<Option<Cache>>,
    children: Children,
}

/// A cache for each key, in a hash trie that only grows. Reading a fresh cache writes nothing, so
/// threads do not slow each other.
#[derive(Default)]
pub(crate) struct SharedCaches {
    roots: Children,
    /// It is read only through `&mut self`, so its stores need no ordering.
    any_fresh: AtomicBool,
}

impl SharedCaches {
    /// The cache for `key`, which always has the same type. If it is not fresh, one thread calls
    /// `refresh` with the expired cache, if there is one, while the others wait.
    #[inline]
    pub fn get_or_refresh<T: Any + Send + Sync>(
        &self,
        key: TypeId,
        refresh: impl FnOnce(Option<Box<T>>) -> Box<T>,
    ) -> &T {
        let entry = self.entry(key);
        let cache = entry.fresh.get_or_init(|| {
            self.any_fresh.store(true, Relaxed);
            let expired = entry.expired.lock().unwrap_or_else(PoisonError::into_inner).take();
            refresh(expired.and_then(|cache| cache.downcast().ok()))
        });
        cache.downcast_ref().expect("a key has one type of cache")
    }

    #[inline]
    fn entry(&self, key: TypeId) -> &Entry {
        let (mut children, mut hash) = (&self.roots, FxBuildHasher.hash_one(key));
        loop {
            let entry = children[hash as usize % children.len()].get_or_init(|| {
                let (fresh, expired, children) = Default::default();
                Box::new(Entry { key, fresh, expired, children })
            });
            if entry.key == key {
                return entry;
            }
            (children, hash) = (&entry.children, hash.rotate_right(BITS));
        }
    }

    /// Makes every cache need a refresh before its next use.
    #[inline]
    pub(super) fn expire(&mut self) {
        fn expire_all(children: &mut Children) {
            for entry in children.iter_mut().filter_map(OnceLock::get_mut) {
                if let Some(cache) = entry.fresh.take() {
                    entry.expired = Mutex::new(Some(cache));
                }
                expire_all(&mut entry.children);
            }
        }
        if std::mem::take(self.any_fresh.get_mut()) {
            expire_all(&mut self.roots);
        }
    }
}
