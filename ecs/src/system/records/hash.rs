//! Hashes what each system keeps, and what it will be told in its next run.
//!
//! Ticks are never hashed, since every system that runs advances them, a renderer's too. What they
//! decide is hashed instead. A system that keeps nothing and watches nothing adds nothing.

use std::any::TypeId;

use super::{SystemId, SystemRecords};
use crate::component::ComponentId;
use crate::reflect::Reflect;
use crate::storage::{BLOCK, Ticks, Tracking};
use crate::system::since_last_check::LastCheck;
use crate::world::{HashKey, State, StateHasher};
use crate::{Tick, WorldError};

impl SystemRecords {
    pub fn hash(&self, state: &State, hasher: &mut StateHasher<'_>) -> Result<(), WorldError> {
        for (index, record) in self.0.iter().enumerate() {
            let system = SystemId(index);
            if record.is_abandoned() || record.watches.is_outside {
                continue;
            }
            // Most systems add nothing, so their keys are never computed.
            let key = std::cell::LazyCell::new(|| self.key(system));
            let Some(since) = self.read_up_to(system) else {
                hasher.add_number(key.named("finished"), 0);
                continue;
            };
            let filters = record.watches.hashed(hasher.components);
            let hash_unseen = |key: &dyn Fn() -> HashKey, since, hasher: &mut StateHasher<'_>| {
                state.channels.hash_unread(system, since, key, hasher);
                record.watches.resources.hash(since, key, state, hasher);
                // Before its first run a system sees every row, as one with no record would.
                if since != Tick::NEVER && !filters.is_empty() {
                    hasher.add_number(key().named("has run"), 0);
                    filters.iter().for_each(|&it| hash_changes(key(), it, since, state, hasher));
                }
            };
            hash_unseen(&|| *key, since, hasher);
            for (place, local) in record.locals.iter().enumerate() {
                let key = key.named("local").at(place);
                hasher.add_values(key, local)?;
                if hasher.components[local.id()].type_id() == Some(TypeId::of::<LastCheck>()) {
                    hash_unseen(&|| key, Tick(local.as_slice::<LastCheck>()[0].0), hasher);
                }
            }
        }
        Ok(())
    }

    /// Systems of one name take over records in order, so the key holds the place among them.
    fn key(&self, system: SystemId) -> HashKey {
        let name = &self.0[system.0].name;
        let namesakes =
            self.0[..system.0].iter().filter(|it| it.name == *name && !it.is_abandoned());
        HashKey::new("system").named(name).at(namesakes.count())
    }
}

/// Adds the rows that pass one `Changed` or `Added` filter.
fn hash_changes(
    key: HashKey,
    (id, tracking): (ComponentId, Tracking),
    since: Tick,
    state: &State,
    hasher: &mut StateHasher<'_>,
) {
    let key = key.named(hasher.components[id].name()).at(tracking as usize);
    for (index, table) in state.tables.as_slice().iter().enumerate() {
        let Some(column) = table.column(id) else { continue };
        // A column with a newer tick counts even if no row has one, because it moves the borders
        // of a parallel loop's batches, and so the last bits of a float sum. That holds for an
        // empty table too, since rows may move into it first.
        let ticks = column.ticks(tracking);
        if ticks.map_or(table.len() != 0, |ticks| ticks.newest() > since) {
            hasher.add(key.at(index), |out| {
                for start in (0..table.len()).step_by(BLOCK) {
                    // SAFETY: hashing has access to the whole world, which rules out writers.
                    let newer_rows = |it: &Ticks| unsafe { it.newer_rows(start / BLOCK, since) };
                    let rows = ticks.map_or(u64::MAX, newer_rows);
                    (rows & u64::MAX >> BLOCK.saturating_sub(table.len() - start)).encode(out);
                }
            });
        }
    }
}
