//! Loading in the background, and when a game gets to see the result.

use std::fmt;
use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use filbert_jobs::Background;
use filbert_scene::AssetRef;

use super::store::Slot;
use super::{Asset, Assets, lock};

/// Frames for which an asset that nothing holds stays, in case it is asked for again.
const GRACE_FRAMES: u64 = 600;
const FRAMES_BETWEEN_SWEEPS: u64 = 60;

/// When an asset that loads in the background becomes visible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    /// In the frame after it was asked for, waiting if need be. Runs are then the same on any disk.
    #[default]
    Fixed,
    /// In the first later frame in which it is ready. No frame waits.
    WhenReady,
}

/// Background loads since the lane was last idle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Those that have ended, well or not.
    pub done: usize,
    /// Those that were asked for.
    pub total: usize,
}

impl Progress {
    /// Whether nothing is loading.
    pub fn is_finished(self) -> bool {
        self.done == self.total
    }
}

#[derive(Default)]
pub(super) struct Tally {
    progress: Mutex<Progress>,
    changed: Condvar,
}

/// Counts a load as done even if its importer panics.
struct Pending(Assets);

impl Drop for Pending {
    fn drop(&mut self) {
        let tally = &self.0.0.tally;
        lock(&tally.progress).done += 1;
        tally.changed.notify_all();
    }
}

/// Keeps an asset loaded, and gives its newest version.
#[derive(Clone)]
pub struct Handle<K: Asset> {
    assets: Assets,
    asset: AssetRef<K>,
    slot: Arc<Slot>,
    asked_in_frame: u64,
}

impl<K: Asset> Handle<K> {
    /// The asset, once it has been admitted; see [`Admission`].
    pub fn get(&self) -> Option<Arc<K::Data>> {
        // Even one that is loaded waits for a frame, so that who else uses it makes no difference.
        let is_due = self.assets.0.frames.load(Relaxed) > self.asked_in_frame;
        (is_due && self.assets.may_take(&self.slot)).then(|| self.wait())
    }

    /// The asset, now.
    pub fn wait(&self) -> Arc<K::Data> {
        self.slot.data::<K>(&self.assets)
    }

    /// What a component would hold for it.
    pub fn reference(&self) -> AssetRef<K> {
        self.asset
    }
}

impl<K: Asset> fmt::Debug for Handle<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&self.asset).finish()
    }
}

impl Assets {
    /// Starts loading an asset in the background, unless it is loaded or on its way.
    pub fn load<K: Asset>(&self, asset: AssetRef<K>) -> Handle<K> {
        let slot = self.slot::<K>(asset.id().unwrap_or_default());
        if !slot.is_loaded() && !slot.is_queued.swap(true, Relaxed) {
            let mut progress = lock(&self.0.tally.progress);
            if progress.is_finished() {
                *progress = Progress::default();
            }
            progress.total += 1;
            let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
            let (pending, slot) = (Pending(self.clone()), slot.clone());
            self.0.lane.get_or_init(|| Background::new(cores().min(8))).spawn(move || {
                drop(slot.data::<K>(&pending.0));
                drop(slot);
                drop(pending);
            });
        }
        Handle { assets: self.clone(), asset, slot, asked_in_frame: self.0.frames.load(Relaxed) }
    }

    /// An asset for drawing or sound, which no game state depends on. Under
    /// [`Admission::WhenReady`] it never waits, and gives `None` while the asset loads.
    pub fn present<K: Asset>(&self, asset: AssetRef<K>) -> Option<Arc<K::Data>> {
        let handle = self.load(asset);
        self.may_take(&handle.slot).then(|| handle.wait())
    }

    fn may_take(&self, slot: &Slot) -> bool {
        slot.is_loaded() || *lock(&self.0.admission) == Admission::Fixed
    }

    /// Chooses when background loads become visible.
    pub fn set_admission(&self, admission: Admission) {
        *lock(&self.0.admission) = admission;
    }

    /// How far background loading has got. It depends on timing, so it is for display only.
    pub fn progress(&self) -> Progress {
        *lock(&self.0.tally.progress)
    }

    /// Waits for background loading to finish, for at most `limit`.
    pub fn wait_for_loads(&self, limit: Duration) -> Progress {
        let Tally { progress, changed } = &self.0.tally;
        drop(changed.wait_timeout_while(lock(progress), limit, |it| !it.is_finished()));
        self.progress()
    }

    pub(crate) fn begin_frame(&self) {
        let frame = self.0.frames.fetch_add(1, Relaxed) + 1;
        if frame.is_multiple_of(FRAMES_BETWEEN_SWEEPS) {
            self.unload_used_before(frame.saturating_sub(GRACE_FRAMES));
        }
    }
}
