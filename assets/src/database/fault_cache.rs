//! Remembers what imports have found wrong, for a command that checks many scenes.

use std::any::TypeId;
use std::sync::{Mutex, OnceLock};

use filbert_scene::AssetId;
use rustc_hash::FxHashMap;

use crate::error::Error;
use crate::sync::lock;

/// The faults of each asset, by its kind and id. It remembers nothing until it is enabled, since
/// it can't tell when a file changes.
#[derive(Default)]
pub(super) struct FaultCache(OnceLock<Mutex<FxHashMap<(TypeId, AssetId), Vec<Error>>>>);

impl FaultCache {
    pub fn enable(&self) {
        self.0.get_or_init(Mutex::default);
    }

    pub fn is_enabled(&self) -> bool {
        self.0.get().is_some()
    }

    pub fn get(&self, kind: TypeId, id: AssetId) -> Option<Vec<Error>> {
        lock(self.0.get()?).get(&(kind, id)).cloned()
    }

    pub fn insert(&self, kind: TypeId, id: AssetId, faults: &[Error]) {
        if let Some(known) = self.0.get() {
            lock(known).insert((kind, id), faults.to_vec());
        }
    }
}
