//! Loads assets in the background, and decides when a game sees the result.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use filbert_scene::AssetRef;

use super::{Asset, Assets};
use crate::load_queue::{Admission, Progress};
use crate::store::Slot;

/// Keeps an asset loaded, and gives its newest version.
#[derive(Clone)]
pub struct Handle<K: Asset> {
    assets: Assets,
    asset: AssetRef<K>,
    slot: Arc<Slot<Assets>>,
    requested_frame: u64,
}

impl<K: Asset> Handle<K> {
    /// The asset, or `None` until it becomes visible. [`Admission`] decides when that is.
    pub fn get(&self) -> Option<Arc<K::Data>> {
        // Even a loaded asset waits a frame, so the result doesn't depend on who else has loaded it.
        let is_due = self.assets.0.store.frame() > self.requested_frame;
        (is_due && self.may_wait()).then(|| self.wait())
    }

    /// The asset, waiting for it to load if need be.
    pub fn wait(&self) -> Arc<K::Data> {
        self.slot.data(&self.assets)
    }

    /// The reference that a component would hold.
    pub fn reference(&self) -> AssetRef<K> {
        self.asset
    }

    /// Whether [`wait`](Self::wait) would return at once, or is allowed to block.
    fn may_wait(&self) -> bool {
        self.slot.is_loaded() || self.assets.0.queue.admission() == Admission::Fixed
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
        if slot.mark_queued() {
            let (assets, slot) = (self.clone(), slot.clone());
            self.0.queue.spawn(move || drop(slot.data::<K::Data>(&assets)));
        }
        Handle { assets: self.clone(), asset, slot, requested_frame: self.0.store.frame() }
    }

    /// Gets an asset for drawing or sound, which no game state may depend on. Under
    /// [`Admission::WhenReady`] it never waits, and gives `None` while the asset loads.
    pub fn present<K: Asset>(&self, asset: AssetRef<K>) -> Option<Arc<K::Data>> {
        let handle = self.load(asset);
        handle.may_wait().then(|| handle.wait())
    }

    /// Chooses when background loads become visible.
    pub fn set_admission(&self, admission: Admission) {
        self.0.queue.set_admission(admission);
    }

    /// How far background loading has got. It depends on timing, so it is for display only.
    pub fn progress(&self) -> Progress {
        self.0.queue.progress()
    }

    /// Waits for background loading to finish, for at most `limit`.
    pub fn wait_for_loads(&self, limit: Duration) -> Progress {
        self.0.queue.wait(limit);
        self.progress()
    }
}
