//! One loaded copy of each asset: loading, reloading and unloading.

use std::any::{Any, TypeId};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, OnceLock};

use filbert_scene::{AssetId, AssetRef};

use super::source::Stamps;
use super::{Asset, Assets, Sidecars, Source, lock};
use crate::error::{Error, Result};

/// The place of one asset, loaded or about to be. Handles share it.
pub(super) struct Slot {
    id: AssetId,
    read: fn(&Assets, AssetId) -> Loaded,
    /// Fills outside the store's lock, so that threads load different assets at once.
    loaded: OnceLock<Mutex<Loaded>>,
    pub is_queued: AtomicBool,
    /// Whether it has been changed in memory, which unloading would undo.
    is_replaced: AtomicBool,
    last_used: AtomicU64,
}

struct Loaded {
    data: Arc<dyn Any + Send + Sync>,
    origin: Origin,
    /// Why it is a placeholder, until that has been logged.
    failure: Option<Error>,
}

impl Loaded {
    fn new(data: impl Any + Send + Sync, origin: Origin) -> Self {
        Self { data: Arc::new(data), origin, failure: None }
    }

    fn report_failure(&mut self) {
        if let Some(error) = self.failure.take() {
            log::warn!("{error}; using a placeholder");
        }
    }
}

enum Origin {
    Code,
    Pack,
    Files { stamps: Stamps, has_failed: bool },
}

impl Slot {
    pub fn is_loaded(&self) -> bool {
        self.loaded.get().is_some()
    }

    /// Loads it here, or waits for the thread that is doing so.
    pub fn data<K: Asset>(&self, assets: &Assets) -> Arc<K::Data> {
        let loaded = self.loaded.get_or_init(|| Mutex::new((self.read)(assets, self.id)));
        let mut loaded = lock(loaded);
        loaded.report_failure();
        loaded.data.clone().downcast().expect("slots are keyed by kind")
    }

    fn stamps(&self) -> Option<Stamps> {
        match &lock(self.loaded.get()?).origin {
            Origin::Files { stamps, .. } => Some(stamps.clone()),
            Origin::Code | Origin::Pack => None,
        }
    }

    /// A placeholder stays, or its warning would come again.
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

impl Assets {
    pub(super) fn slot<K: Asset>(&self, id: AssetId) -> Arc<Slot> {
        let mut slots = lock(&self.0.slots);
        let slot = slots.entry((TypeId::of::<K>(), id)).or_insert_with(|| {
            let (loaded, is_queued, is_replaced, last_used) = Default::default();
            Arc::new(Slot { id, read: Self::read::<K>, loaded, is_queued, is_replaced, last_used })
        });
        slot.last_used.store(self.0.frames.load(Relaxed), Relaxed);
        slot.clone()
    }

    /// An asset, loaded now if it has to be. A missing or broken file gives a placeholder and one
    /// warning. Each call takes a lock.
    pub fn get<K: Asset>(&self, asset: AssetRef<K>) -> Arc<K::Data> {
        self.slot::<K>(asset.id().unwrap_or_default()).data::<K>(self)
    }

    /// Adds an asset made in code, in place of any earlier one of that kind and name.
    pub fn add<K: Asset>(&self, name: &str, data: K::Data) -> AssetRef<K> {
        let id = id_in_code(name);
        let mut new = Some(Loaded::new(data, Origin::Code));
        let slot = self.slot::<K>(id);
        let loaded = slot.loaded.get_or_init(|| Mutex::new(new.take().expect("it was just made")));
        if let Some(new) = new {
            *lock(loaded) = new;
            self.0.revision.fetch_add(1, Release);
        }
        AssetRef::new(id)
    }

    /// Like [`add`](Self::add), but keeps an asset of that name if there is one already.
    #[doc(hidden)]
    pub fn add_once<K: Asset>(&self, name: &str, make: impl FnOnce() -> K::Data) -> AssetRef<K> {
        let id = id_in_code(name);
        let make = || Mutex::new(Loaded::new(make(), Origin::Code));
        self.slot::<K>(id).loaded.get_or_init(make);
        AssetRef::new(id)
    }

    /// Changes an asset in memory, for all who use it, until its file changes.
    pub fn replace<K: Asset>(&self, asset: AssetRef<K>, data: K::Data) {
        let Some(slot) = asset.id().map(|id| self.slot::<K>(id)) else { return };
        slot.data::<K>(self);
        slot.is_replaced.store(true, Relaxed);
        lock(slot.loaded.get().expect("it has just been loaded")).data = Arc::new(data);
        self.0.revision.fetch_add(1, Release);
    }

    fn read<K: Asset>(&self, id: AssetId) -> Loaded {
        if id == AssetId::NONE {
            return Loaded::new(K::none(), Origin::Code);
        }
        let cooked = self.0.pack.as_ref().and_then(|pack| K::unpack(&pack.cooked(id)?));
        let (data, stamps) = match cooked {
            Some(Ok(data)) => return Loaded::new(data, Origin::Pack),
            Some(error) => (error, Stamps::default()),
            None => {
                let (data, source) = self.import::<K>(id);
                let remarks = source.iter().flat_map(|it| it.faults.iter().chain(&it.warnings));
                remarks.for_each(|remark| log::warn!("{remark}"));
                (data, source.map(|source| source.stamps).unwrap_or_default())
            }
        };
        let origin = Origin::Files { stamps, has_failed: data.is_err() };
        match data {
            Ok(data) => Loaded::new(data, origin),
            Err(error) => Loaded { failure: Some(error), ..Loaded::new(K::placeholder(), origin) },
        }
    }

    fn import<K: Asset>(&self, id: AssetId) -> (Result<K::Data>, Option<Source<'_>>) {
        let Some(place) = lock(&self.0.catalog).locate(id) else {
            let kind = K::NAME.to_lowercase();
            return (Err(Error::new(format!("no {kind} in the project has the id {id}"))), None);
        };
        let mut source = Source::new(self, id, place);
        (K::import(&mut source), Some(source))
    }

    /// Imports an asset afresh, keeping nothing. Gives it if it loads, and its faults.
    pub(crate) fn try_import<K: Asset>(&self, id: AssetId) -> (Option<K::Data>, Vec<Error>) {
        let (data, faults, _) = self.trace_import::<K>(id);
        (data, faults)
    }

    /// Like [`try_import`](Self::try_import), and gives the other files that it depends on.
    pub(crate) fn trace_import<K: Asset>(
        &self,
        id: AssetId,
    ) -> (Option<K::Data>, Vec<Error>, Vec<PathBuf>) {
        let (data, source) = self.import::<K>(id);
        let parts =
            |it: Source<'_>| ([it.faults, it.missing].concat(), it.warnings, it.stamps.others());
        let (mut faults, warnings, files) = source.map(parts).unwrap_or_default();
        warnings.iter().for_each(|warning| log::warn!("{warning}"));
        let data = data.map_err(|error| faults.push(error)).ok();
        if let Some(known) = self.0.faults.get() {
            lock(known).insert((TypeId::of::<K>(), id), faults.clone());
        }
        (data, faults, files)
    }

    fn loaded_files(&self) -> Vec<(Arc<Slot>, Stamps)> {
        let slots = lock(&self.0.slots);
        slots.values().filter_map(|slot| Some((slot.clone(), slot.stamps()?))).collect()
    }

    /// Reloads, on this thread, the assets whose files have changed, moved, gone or come back.
    /// Other threads get the old ones meanwhile.
    pub fn refresh(&self) {
        self.catch_up(None, Sidecars::Leave);
    }

    /// Like [`refresh`](Self::refresh), when only these files are known to have changed. If none
    /// is an asset that has come or gone, the project's folder is not searched. Returns the
    /// sidecars' faults.
    pub fn refresh_files(&self, changed: &[PathBuf], sidecars: Sidecars) -> Vec<Error> {
        self.catch_up(Some(changed), sidecars)
    }

    /// With no list of what has `changed`, anything may have.
    pub(super) fn catch_up(&self, changed: Option<&[PathBuf]>, sidecars: Sidecars) -> Vec<Error> {
        let _alone = lock(&self.0.refreshing);
        let writes = sidecars == Sidecars::Maintain && self.has_sidecars();
        let mut catalog = lock(&self.0.catalog);
        let edited = changed.and_then(|changed| catalog.update_edited(changed, writes));
        let may_have_moved = edited.is_none();
        let errors =
            edited.unwrap_or_else(|| [catalog.update(writes), catalog.ambiguities()].concat());
        drop(catalog);
        self.reload(may_have_moved);
        errors
    }

    pub(super) fn reload(&self, may_have_moved: bool) {
        self.refresh_settings();
        for (slot, stamps) in self.loaded_files() {
            let has_moved = may_have_moved && {
                let place = lock(&self.0.catalog).locate(slot.id);
                place.as_ref().map(|[path, _]| path.as_path()) != stamps.path()
            };
            if let Some(loaded) = slot.loaded.get()
                && (has_moved || stamps.have_changed(|_| true))
            {
                let mut new = (slot.read)(self, slot.id);
                // Deleting a file is no fault until something asks for it.
                if self.path_of(slot.id).is_some_and(|path| path.exists()) {
                    new.report_failure();
                }
                *lock(loaded) = new;
                self.0.revision.fetch_add(1, Release);
            }
        }
    }

    pub(super) fn has_changed_among(&self, mut is_of_interest: impl FnMut(&Path) -> bool) -> bool {
        self.loaded_files().iter().any(|(_, stamps)| stamps.have_changed(&mut is_of_interest))
    }

    /// Frees every asset that no handle or `Arc` holds, but for those made or changed in code.
    pub fn unload_unused(&self) {
        self.unload_used_before(u64::MAX);
    }

    pub(super) fn unload_used_before(&self, frame: u64) {
        let is_needed =
            |slot: &Arc<Slot>| slot.last_used.load(Relaxed) >= frame || !slot.can_unload();
        lock(&self.0.slots).retain(|_, slot| is_needed(slot));
    }

    /// How many assets are in memory, placeholders included.
    #[doc(hidden)]
    pub fn loaded_count(&self) -> usize {
        lock(&self.0.slots).values().filter(|slot| slot.is_loaded()).count()
    }
}

/// No path starts with a NUL, so no file has this id.
fn id_in_code(name: &str) -> AssetId {
    super::derived_id(&format!("\0{name}"))
}
