//! The world: entities, their components, resources and events.

mod bulk;
mod by_id;
mod copies;
mod external;
mod flags;
mod flush;
mod hash;
mod hooks;
mod layout_version;
mod lookup;
mod positions;
mod prototype;
mod raw;
mod redefine;
mod replaced;
mod resources;
mod serialize;
mod snapshot;
mod spawn_encoded;
mod stats;
mod structure;

pub(crate) use external::External;
pub use flush::EndlessCommands;
pub(crate) use hash::{HashKey, StateHasher};
pub use hooks::Hook;
pub use layout_version::LayoutVersion;
pub use positions::RowPosition;
pub use prototype::Prototype;
pub use raw::{RawColumn, RawSlots, RawTicks};
pub use replaced::OldValues;
pub(crate) use resources::ResourceChanges;
pub use serialize::{SerializationError, SerializedType, SerializedWorld};
pub(crate) use serialize::{WorldReader, WorldWriter};
pub use snapshot::Snapshot;
pub use stats::TableStats;

use std::any::{Any, TypeId};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::component::{Component, ComponentId, Components, PlainComponent, Role};
use crate::misuse::{LookedUp, Stored, checked, refuse_bundle, refuse_lookup};
use crate::profile::Scopes;
use crate::query::{Dispatcher, SimdLevel};
use crate::schedule::OneShotCache;
use crate::storage::{Plans, Slots, Tables, Tracking};
use crate::system::{Channels, NewReaders, SystemId, SystemRecords};
use crate::{Entity, Pool, Reflect, Tick, WorldError};
use hooks::Hooks;
use resources::Resources;

/// Everything that a snapshot holds.
pub(crate) struct State {
    pub slots: Slots,
    pub tables: Tables,
    pub resources: Resources,
    pub channels: Channels,
    pub records: SystemRecords,
    /// The change tick for writes from outside a system. It is later than any system's last run.
    pub tick: Tick,
}

/// Identifies a world until it is next restored. It is the address of an allocation, which cannot
/// be reused while any clone of the id exists.
#[derive(Clone, Default)]
pub(crate) struct WorldId(Arc<()>);

impl PartialEq for WorldId {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What is rebuilt on demand, and dropped by a restore.
#[derive(Default)]
pub(crate) struct Caches {
    pub one_shots: OneShotCache,
    plans: Plans,
    queries: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
    entities: Vec<Entity>,
    last_flag: flags::LastFlag,
    slots_hash: hash::SlotsHash,
}

/// Entities with their components, and resources. Worlds share nothing with each other.
///
/// One holds up to 268,435,455 entities in up to 65,535 archetypes, and panics past that.
pub struct World {
    pub(crate) state: State,
    pub(crate) components: Components,
    pub(crate) hooks: Hooks,
    pub(crate) id: WorldId,
    /// Inside an exclusive system, the tick of its previous run.
    pub(crate) since: Tick,
    /// Inside an exclusive system, its id.
    pub(crate) exclusive_system: Option<SystemId>,
    /// The system whose parameters are being prepared.
    pub(crate) preparing: Option<SystemId>,
    pub(crate) new_readers: NewReaders,
    /// Inside an exclusive system that is being profiled, its scopes.
    pub(crate) scopes: Scopes,
    pub(crate) simd: Dispatcher,
    pool: Pool,
    epoch: u64,
    pub(crate) caches: Caches,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for World {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("World").field("entities", &self.len()).finish_non_exhaustive()
    }
}

impl World {
    /// An empty world that runs on the calling thread alone; see [`set_pool`](Self::set_pool).
    pub fn new() -> Self {
        let components = Components::new();
        let (slots, resources, channels, records) = Default::default();
        let tables = Tables::new(&components);
        let state = State { slots, tables, resources, channels, records, tick: Tick(1) };
        Self::from_parts(state, components, Hooks::default())
    }

    fn from_parts(state: State, components: Components, hooks: Hooks) -> Self {
        let (id, since, scopes, pool, epoch, caches) = Default::default();
        Self {
            state,
            components,
            hooks,
            id,
            since,
            exclusive_system: None,
            preparing: None,
            new_readers: NewReaders::default(),
            scopes,
            simd: Dispatcher::default(),
            pool,
            epoch,
            caches,
        }
    }

    /// The threads that schedules and parallel loops use.
    #[inline]
    pub fn pool(&self) -> &Pool {
        &self.pool
    }

    /// Sets the threads. Worlds can share a pool, and results do not depend on its size.
    pub fn set_pool(&mut self, pool: Pool) {
        self.pool = pool;
    }

    /// The widest vector instructions that query loops may use.
    #[inline]
    pub fn simd_level(&self) -> SimdLevel {
        self.simd.level()
    }

    /// Makes every query loop use these vector instructions. The results are the same with any. Use
    /// it to measure your systems as they would run on another CPU, or to compare the levels.
    ///
    /// Panics if this CPU does not support the level.
    pub fn set_simd_level(&mut self, level: SimdLevel) {
        self.simd = Dispatcher::fixed(level);
    }

    /// Lets each query loop use the [`SimdLevel`] that suits it, as it does by default, or else keeps
    /// all of them to the baseline.
    pub fn set_vector_dispatch(&mut self, allowed: bool) {
        self.simd =
            if allowed { Dispatcher::default() } else { Dispatcher::fixed(SimdLevel::Baseline) };
    }

    /// The types that this world knows.
    pub fn components(&self) -> &Components {
        &self.components
    }

    /// The id of `T`, if this world has met it.
    pub fn component_id<T: 'static>(&self) -> Option<ComponentId> {
        self.components.id::<T>()
    }

    /// Registers a component that people author. It is then in scene files, inspectors, snapshots
    /// and hashes. Any type can be a component without this, but those tools need it.
    ///
    /// Panics if another registered type has the same name.
    pub fn register<T: Reflect>(&mut self) -> ComponentId {
        self.components.register::<T>(Role::Authored)
    }

    /// Registers a run-time component, a resource or an event, for snapshots and hashes.
    pub fn register_state<T: Reflect>(&mut self) -> ComponentId {
        self.components.register::<T>(Role::State)
    }

    /// Registers a computed or cosmetic type, which snapshots hold but hashes leave out.
    pub fn register_derived<T: Reflect>(&mut self) -> ComponentId {
        self.components.register::<T>(Role::Derived)
    }

    /// Declares a type to be outside the state: hashes skip it, and snapshots hold its default.
    pub fn register_transient<T: Component + Default>(&mut self) -> ComponentId {
        self.components.register_transient::<T>()
    }

    /// Registers a component that has no Rust type.
    pub fn register_plain(&mut self, plain: PlainComponent) -> Result<ComponentId, WorldError> {
        self.components.register_plain(plain)
    }

    /// From now on, an entity that gains an `A` and has no `B` gains this one in the same step.
    pub fn require<A: Component, B: Component + Copy>(
        self: checked!(&mut Self, (LookedUp<A>, Stored<B>)),
        value: B,
    ) {
        refuse_lookup::<A>();
        refuse_bundle::<B>();
        self.components.require::<A, B>(value);
        self.caches.plans = Plans::default();
    }

    /// Starts recording changes to `T` now, rather than when a query first asks about them.
    pub fn track_changes<T: Component>(self: checked!(&mut Self, LookedUp<T>)) {
        refuse_lookup::<T>();
        let id = self.components.id_or_add::<T>();
        self.track(id, Tracking::Changed);
    }

    pub(crate) fn track(&mut self, id: ComponentId, tracking: Tracking) {
        if !self.components[id].tracks(tracking) {
            self.components.track(id, tracking);
            self.state.tables.track(id, tracking, self.state.tick);
        }
    }

    /// The change tick that a write would get now.
    #[inline]
    pub fn tick(&self) -> Tick {
        self.state.tick
    }

    /// Returns a tick that is no earlier than any write so far, and earlier than all to come.
    /// Give it to [`Query::since`](crate::Query::since) to see changes outside a system.
    pub fn advance_tick(&mut self) -> Tick {
        let before = self.state.tick;
        self.state.tick = before.after(1);
        before
    }

    /// How many times this world has been restored. Caches kept outside it can compare this.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Sends an event from outside a system.
    pub fn send<E: Component>(&mut self, event: E) {
        self.state.channels.events_mut::<E>(&mut self.components).send(event, self.state.tick);
    }

    /// The events of type `E`.
    ///
    /// Inside an exclusive system, they are the events sent since it last ran. From its first call
    /// on, they are kept for it as for an [`EventReader`](crate::EventReader). Elsewhere, they are
    /// all the events that are still kept, which include the latest frame's.
    pub fn events<E: Component>(&self) -> &[E] {
        let channel = self.components.id::<E>().and_then(|id| self.state.channels.events(id));
        if let Some(reader) = self.exclusive_system
            && channel.is_none_or(|channel| !channel.is_read_by(reader))
        {
            self.new_readers.add::<E>(reader);
        }
        channel.map_or(&[], |channel| channel.since(self.since))
    }
}

#[cfg(test)]
mod tests {
    use crate::Tick;
    use crate::prelude::*;

    #[test]
    fn a_write_is_reported_once_as_ticks_cross_32_bits() {
        fn count(changed: Query<&u8, Changed<u8>>, mut seen: ResMut<Vec<u8>>) {
            *seen = changed.iter().copied().collect();
        }
        // Try each of a frame's ticks as the one that crosses the boundary.
        for before in 0..16 {
            let (mut world, mut schedule) = (World::new(), Schedule::new());
            let written = world.spawn_batch([(0u8,), (9,)])[0];
            world.insert_resource(Vec::<u8>::new());
            schedule.add(Stage::Update, count).run(&mut world).unwrap();
            world.state.tick = Tick(u64::from(u32::MAX) - before);
            for value in 1..5 {
                *world.get_mut::<u8>(written).unwrap() = value;
                for expected in [vec![value], vec![]] {
                    schedule.run(&mut world).unwrap();
                    assert_eq!(world.resource(), Some(&expected));
                }
            }
            assert!(world.tick().to_bits() > 1 << 32);
        }
    }
}
