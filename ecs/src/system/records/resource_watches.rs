//! Which systems ask whether resources have changed, so that a hash can cover the answers.
//!
//! A system's parameters don't show whether it asks. Hashing the answers for all of them would make
//! a needless `resource_mut` look like a divergence, in programs that never look at changes. So a
//! system's resources count from the first time that it asks about any of them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{SystemId, SystemRecord, SystemRecords};
use crate::Tick;
use crate::component::{ComponentId, Components};
use crate::reflect::DecodeError;
use crate::world::{HashKey, SerializationError, State, StateHasher, WorldReader, WorldWriter};

#[derive(Default)]
pub(super) struct ResourceWatches {
    /// It only goes from false to true, and is read only while its system is not running.
    asks: AtomicBool,
    /// The resources that the system takes. An exclusive system adds each when it first asks.
    taken: Mutex<Vec<ComponentId>>,
}

impl Clone for ResourceWatches {
    fn clone(&self) -> Self {
        Self { asks: self.asks.load(Relaxed).into(), taken: self.taken().clone().into() }
    }
}

impl ResourceWatches {
    fn taken(&self) -> MutexGuard<'_, Vec<ComponentId>> {
        self.taken.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The resources whose changes count in a hash.
    fn hashed(&self, components: &Components) -> Vec<ComponentId> {
        let counts = |&id: &ComponentId| self.asks.load(Relaxed) && components[id].is_hashed();
        self.taken().iter().copied().filter(counts).collect()
    }

    /// Adds what a system that last ran at `since` will be told. `key` names the system.
    pub fn hash(
        &self,
        since: Tick,
        key: impl Fn() -> HashKey,
        state: &State,
        hasher: &mut StateHasher<'_>,
    ) {
        // Before its first run a system sees everything as new, as one with no record would.
        if since == Tick::NEVER {
            return;
        }
        for id in self.hashed(hasher.components) {
            let ticks = state.resources.state_ticks(id).unwrap_or_default();
            let answers = usize::from(ticks.changed > since) + 2 * usize::from(ticks.added > since);
            hasher.add_number(key().named("resource").named(hasher.components[id].name()), answers);
        }
    }
}

impl SystemRecords {
    fn resource_watches(&self, system: SystemId) -> Option<&ResourceWatches> {
        self.0.get(system.0).map(|record| &record.watches.resources)
    }

    pub fn note_takes_resource(&self, system: SystemId, id: ComponentId) {
        let taken = self.resource_watches(system).map(ResourceWatches::taken);
        if let Some(mut taken) = taken.filter(|taken| !taken.contains(&id)) {
            taken.push(id);
        }
    }

    #[inline]
    pub fn note_asks_about_resources(&self, system: SystemId) {
        // Reading first keeps the threads of a parallel loop from fighting over the cache line.
        if let Some(watches) = self.resource_watches(system).filter(|it| !it.asks.load(Relaxed)) {
            watches.asks.store(true, Relaxed);
        }
    }

    pub fn any_asks_about_resources(&self) -> bool {
        self.0.iter().any(|record| record.watches.resources.asks.load(Relaxed))
    }

    /// Writes, for each system, the resources whose changes count in a hash.
    pub fn serialize_resource_watches(
        &self,
        out: &mut WorldWriter<'_>,
    ) -> Result<(), SerializationError> {
        for SystemRecord { watches, .. } in &self.0 {
            let ids = watches.resources.hashed(out.components);
            out.bytes.length(ids.len());
            ids.into_iter().try_for_each(|id| out.type_of(id))?;
        }
        Ok(())
    }

    pub fn deserialize_resource_watches(
        &self,
        input: &mut WorldReader<'_>,
    ) -> Result<(), DecodeError> {
        for system in (0..self.0.len()).map(SystemId) {
            for saved in input.list(WorldReader::saved_type)? {
                self.note_takes_resource(system, saved.id);
                self.note_asks_about_resources(system);
            }
        }
        Ok(())
    }
}
