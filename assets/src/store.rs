//! The store of loaded assets: one copy of each, a version number, and unloading.
//!
//! It knows nothing of files' formats. Each slot holds the function that loads it, and `C` is the
//! context that the function needs.

use std::any::{Any, TypeId};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use filbert_scene::AssetId;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::files::Stamps;
use crate::sync::lock;

/// How many frames an asset that nothing holds stays loaded, in case it is asked for again.
const GRACE_FRAMES: u64 = 600;
const FRAMES_BETWEEN_SWEEPS: u64 = 60;

pub(crate) struct Store<C> {
    /// The slots, keyed by the kind's marker type and the id, since one file may load as several
    /// kinds.
    slots: Mutex<FxHashMap<(TypeId, AssetId), Arc<Slot<C>>>>,
    frame: AtomicU64,
    revision: AtomicU64,
}

/// The storage for one asset, which is loaded or about to be. Handles share it.
pub(crate) struct Slot<C> {
    id: AssetId,
    load: fn(&C, AssetId) -> Loaded,
    /// The asset's data. It is loaded outside the store's lock, so that threads can load different
    /// assets at once.
    loaded: OnceLock<Mutex<Loaded>>,
    is_queued: AtomicBool,
    /// Whether it has been changed in memory, which unloading would undo.
    is_replaced: AtomicBool,
    last_used_frame: AtomicU64,
}

/// An asset's data, and where it came from.
pub(crate) struct Loaded {
    data: Arc<dyn Any + Send + Sync>,
    origin: Origin,
    /// Why the data is a placeholder. It is taken when it is logged.
    failure: Option<Error>,
}

pub(crate) enum Origin {
    Code,
    Pack,
    Files { stamps: Stamps, has_failed: bool },
}

impl Loaded {
    pub fn new(data: impl Any + Send + Sync, origin: Origin) -> Self {
        Self { data: Arc::new(data), origin, failure: None }
    }

    /// A placeholder for an asset that failed to load from these files.
    pub fn failed(placeholder: impl Any + Send + Sync, stamps: Stamps, error: Error) -> Self {
        let origin = Origin::Files { stamps, has_failed: true };
        Self { failure: Some(error), ..Self::new(placeholder, origin) }
    }

    fn log_failure(&mut self) {
        if let Some(error) = self.failure.take() {
            log::warn!("{error}; using a placeholder");
        }
    }
}

impl<C> Slot<C> {
    pub fn id(&self) -> AssetId {
        self.id
    }

    pub fn is_loaded(&self) -> bool {
        self.loaded.get().is_some()
    }

    /// Marks the slot as queued for loading. Returns false if it was loaded or queued already.
    pub fn mark_queued(&self) -> bool {
        !self.is_loaded() && !self.is_queued.swap(true, Relaxed)
    }

    /// The asset's data. It loads on this thread, unless another thread is loading it already.
    pub fn data<T: Any + Send + Sync>(&self, context: &C) -> Arc<T> {
        let mut loaded = lock(self.get_or_load(context));
        loaded.log_failure();
        loaded.data.clone().downcast().expect("slots are keyed by kind")
    }

    /// Fills the slot with data made in code, unless it is filled already.
    pub fn fill_once<T: Any + Send + Sync>(&self, make: impl FnOnce() -> T) {
        self.loaded.get_or_init(|| Mutex::new(Loaded::new(make(), Origin::Code)));
    }

    fn get_or_load(&self, context: &C) -> &Mutex<Loaded> {
        self.loaded.get_or_init(|| Mutex::new((self.load)(context, self.id)))
    }

    fn stamps(&self) -> Option<Stamps> {
        match &lock(self.loaded.get()?).origin {
            Origin::Files { stamps, .. } => Some(stamps.clone()),
            Origin::Code | Origin::Pack => None,
        }
    }

    /// Whether nothing holds the asset, and it could be loaded again unchanged. A placeholder is
    /// never unloaded, because loading it again would repeat its warning.
    fn can_unload(self: &Arc<Self>) -> bool {
        Arc::strong_count(self) == 1
            && !self.is_replaced.load(Relaxed)
            && self.loaded.get().map(lock).is_some_and(|loaded| {
                Arc::strong_count(&loaded.data) == 1
                    && matches!(
                        loaded.origin,
                        Origin::Pack | Origin::Files { has_failed: false, .. }
                    )
            })
    }
}

impl<C> Store<C> {
    pub fn new() -> Self {
        Self { slots: Mutex::default(), frame: AtomicU64::new(0), revision: AtomicU64::new(0) }
    }

    /// The slot of an asset, which is created empty if need be, and is marked as used in this frame.
    pub fn slot(&self, kind: TypeId, id: AssetId, load: fn(&C, AssetId) -> Loaded) -> Arc<Slot<C>> {
        let mut slots = lock(&self.slots);
        let slot = slots.entry((kind, id)).or_insert_with(|| {
            let (loaded, is_queued, is_replaced, last_used_frame) = Default::default();
            Arc::new(Slot { id, load, loaded, is_queued, is_replaced, last_used_frame })
        });
        slot.last_used_frame.store(self.frame(), Relaxed);
        slot.clone()
    }

    /// Puts data made in code into a slot, in place of any that it has.
    pub fn insert(&self, slot: &Slot<C>, data: impl Any + Send + Sync) {
        let mut new = Some(Loaded::new(data, Origin::Code));
        let loaded = slot.loaded.get_or_init(|| Mutex::new(new.take().expect("it was just made")));
        if let Some(new) = new {
            *lock(loaded) = new;
            self.bump_revision();
        }
    }

    /// Changes a slot's data but keeps its origin, so that a change to its file still reloads it.
    pub fn replace(&self, slot: &Slot<C>, context: &C, data: impl Any + Send + Sync) {
        let mut loaded = lock(slot.get_or_load(context));
        loaded.log_failure();
        slot.is_replaced.store(true, Relaxed);
        loaded.data = Arc::new(data);
        self.bump_revision();
    }

    /// Loads a filled slot again. Other threads get the old data meanwhile. A failure is logged at
    /// once if `should_log` says so, and otherwise when the asset is next asked for.
    pub fn reload(&self, slot: &Slot<C>, context: &C, should_log: impl FnOnce() -> bool) {
        let Some(loaded) = slot.loaded.get() else { return };
        let mut new = (slot.load)(context, slot.id);
        if should_log() {
            new.log_failure();
        }
        *lock(loaded) = new;
        self.bump_revision();
    }

    /// The slots that were loaded from files, each with the stamps that its files had then.
    pub fn loaded_from_files(&self) -> Vec<(Arc<Slot<C>>, Stamps)> {
        let slots = lock(&self.slots);
        slots.values().filter_map(|slot| Some((slot.clone(), slot.stamps()?))).collect()
    }

    pub fn loaded_count(&self) -> usize {
        lock(&self.slots).values().filter(|slot| slot.is_loaded()).count()
    }

    /// Frees the assets that nothing holds, and that were last asked for before the frame `frame`.
    pub fn unload_used_before(&self, frame: u64) {
        let is_needed =
            |slot: &Arc<Slot<C>>| slot.last_used_frame.load(Relaxed) >= frame || !slot.can_unload();
        lock(&self.slots).retain(|_, slot| is_needed(slot));
    }

    /// Counts a frame, and now and then unloads what has long been unused.
    pub fn begin_frame(&self) {
        let frame = self.frame.fetch_add(1, Relaxed) + 1;
        if frame.is_multiple_of(FRAMES_BETWEEN_SWEEPS) {
            self.unload_used_before(frame.saturating_sub(GRACE_FRAMES));
        }
    }

    pub fn frame(&self) -> u64 {
        self.frame.load(Relaxed)
    }

    pub fn revision(&self) -> u64 {
        self.revision.load(Acquire)
    }

    pub fn bump_revision(&self) {
        self.revision.fetch_add(1, Release);
    }
}
