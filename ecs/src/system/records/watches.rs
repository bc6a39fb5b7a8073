//! Which changes a system looks at, so that a hash can cover what it will be told.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::resource_watches::ResourceWatches;
use super::{SystemId, SystemRecords};
use crate::access::{Access, AccessTarget};
use crate::component::{ComponentId, Components};
use crate::reflect::{DecodeError, Reflect};
use crate::storage::Tracking;
use crate::world::{SerializationError, WorldReader, WorldWriter};

/// The version of the optional section that holds the watches in a serialised world.
const SECTION_VERSION: u32 = 1;

/// What a hash needs to know of a system's code.
#[derive(Default)]
pub(super) struct Watches {
    /// Whether the system is outside the simulation, so that hashes leave its record out.
    pub is_outside: bool,
    /// Its `Changed` and `Added` filters. An exclusive system declares none, and so adds each when
    /// it first uses it, possibly through `&World`.
    filters: Mutex<Vec<(ComponentId, Tracking)>>,
    pub resources: ResourceWatches,
}

impl Clone for Watches {
    fn clone(&self) -> Self {
        let (filters, resources) = (self.filters().clone().into(), self.resources.clone());
        Self { is_outside: self.is_outside, filters, resources }
    }
}

impl Watches {
    fn filters(&self) -> MutexGuard<'_, Vec<(ComponentId, Tracking)>> {
        self.filters.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, filter: (ComponentId, Tracking)) {
        let mut filters = self.filters();
        if !filters.contains(&filter) {
            filters.push(filter);
        }
    }

    /// The filters that count in a hash. A change to an unhashed type is as unhashed as its value.
    pub fn hashed(&self, components: &Components) -> Vec<(ComponentId, Tracking)> {
        let counts = |id| !self.is_outside && components[id].is_hashed();
        self.filters().iter().copied().filter(|&(id, _)| counts(id)).collect()
    }
}

impl Access {
    /// Whether a system with this access can change anything that a hash covers, but for its locals.
    pub fn can_write_hashed_state(&self, components: &Components) -> bool {
        let is_hashed = |target| match target {
            AccessTarget::Component(id) | AccessTarget::Resource(id) | AccessTarget::Events(id) => {
                components[id].is_hashed()
            }
            _ => true,
        };
        self.exclusive || self.has_commands || self.written().any(is_hashed)
    }
}

impl SystemRecords {
    /// Notes that a system has a `Changed` or `Added` filter.
    pub fn watch(&self, system: SystemId, id: ComponentId, tracking: Tracking) {
        if let Some(record) = self.0.get(system.0) {
            record.watches.add((id, tracking));
        }
    }

    /// Says whether a system is outside the simulation, so that hashes leave its record out.
    pub fn set_outside(&mut self, system: SystemId, is_outside: bool) {
        self.0[system.0].watches.is_outside = is_outside;
    }

    /// Writes nothing if no system has anything to note.
    pub fn serialize_watches(&self, out: &mut WorldWriter<'_>) -> Result<(), SerializationError> {
        let live = self.0.iter().enumerate().filter(|(_, record)| !record.is_abandoned());
        let all =
            live.map(|(id, it)| (id, it.watches.is_outside, it.watches.hashed(out.components)));
        let noted = Vec::from_iter(all.filter(|(_, outside, all)| *outside || !all.is_empty()));
        if noted.is_empty() {
            return Ok(());
        }
        SECTION_VERSION.encode(&mut out.bytes);
        out.bytes.length(noted.len());
        for (index, is_outside, filters) in noted {
            SystemId(index).serialize(&mut out.bytes);
            is_outside.encode(&mut out.bytes);
            out.bytes.length(filters.len());
            for (id, tracking) in filters {
                out.type_of(id)?;
                (tracking == Tracking::Added).encode(&mut out.bytes);
            }
        }
        Ok(())
    }

    /// Reads the section if the input goes on with it. Without it, each system's watches are noted
    /// when the system is next prepared.
    pub fn deserialize_watches(&mut self, input: &mut WorldReader<'_>) -> Result<(), DecodeError> {
        if !input.bytes.take_prefix(&SECTION_VERSION.to_le_bytes()) {
            return Ok(());
        }
        for _ in 0..input.bytes.length()? {
            let system = self.read_id(&mut input.bytes)?;
            self.set_outside(system, bool::decode(&mut input.bytes)?);
            for _ in 0..input.bytes.length()? {
                let (id, is_added) = (input.saved_type()?.id, bool::decode(&mut input.bytes)?);
                self.watch(system, id, if is_added { Tracking::Added } else { Tracking::Changed });
            }
        }
        Ok(())
    }
}
