//! The world: entities, their components, resources and events.

mod bulk;
mod by_id;
mod columns;
mod hash;
mod hooks;
mod image;
mod layout_version;
mod lookup;
mod redefine;
mod resources;
mod snapshot;
mod stats;
mod structure;

pub use by_id::RawComponent;
pub use hooks::Hook;
pub use image::{Image, ImageError, ImageType};
pub(crate) use image::{ImageReader, ImageWriter};
pub use layout_version::LayoutVersion;
pub use snapshot::Snapshot;
pub use stats::TableStats;

use std::any::{Any, TypeId};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::component::{Component, ComponentId, Components, PlainComponent, Role};
use crate::profile::Scopes;
use crate::query::cpu_has_wide_vectors;
use crate::storage::{Plans, Slots, Tables, Tracking};
use crate::system::{Channels, Memories, MemoryId, NewReaders};
use crate::{Entity, Pool, Reflect, Tick, WorldError};
use hooks::Hooks;
use resources::Resources;

/// Everything that a snapshot holds.
pub(crate) struct State {
    pub slots: Slots,
    pub tables: Tables,
    pub resources: Resources,
    pub channels: Channels,
    pub memories: Memories,
    /// What writes from outside a system are stamped with: later than any system's last run.
    pub tick: Tick,
}

/// Tells one world, between restores, from every other. A clone keeps its address from reuse.
#[derive(Clone, Default)]
pub(crate) struct Identity(Arc<()>);

impl PartialEq for Identity {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// What is rebuilt on demand, and dropped by a restore.
#[derive(Default)]
struct Caches {
    plans: Plans,
    queries: FxHashMap<TypeId, Box<dyn Any + Send + Sync>>,
    entities: Vec<Entity>,
}

/// Entities with their components, and resources. Worlds share nothing with each other.
///
/// One holds up to 268,435,455 entities in up to 65,535 archetypes, and panics past that.
pub struct World {
    pub(crate) state: State,
    pub(crate) components: Components,
    pub(crate) hooks: Hooks,
    pub(crate) identity: Identity,
    /// Inside an exclusive system, its previous run.
    pub(crate) since: Tick,
    /// Inside an exclusive system, its memory.
    pub(crate) exclusive_system: Option<MemoryId>,
    pub(crate) new_readers: NewReaders,
    /// Inside an exclusive system that is being profiled, its scopes.
    pub(crate) scopes: Scopes,
    pub(crate) wide_vectors: bool,
    pool: Pool,
    epoch: u64,
    caches: Caches,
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
        let (slots, resources, channels, memories) = Default::default();
        let tables = Tables::new(&components);
        let state = State { slots, tables, resources, channels, memories, tick: Tick(1) };
        Self::from_parts(state, components, Hooks::default())
    }

    fn from_parts(state: State, components: Components, hooks: Hooks) -> Self {
        let (identity, since, scopes, pool, epoch, caches) = Default::default();
        let wide_vectors = cpu_has_wide_vectors();
        Self {
            state,
            components,
            hooks,
            identity,
            since,
            exclusive_system: None,
            new_readers: NewReaders::default(),
            scopes,
            wide_vectors,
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

    /// Allows or forbids query loops to use AVX2. By default they use it wherever the CPU has it.
    ///
    /// The results are the same either way. Forbid it to measure your systems as they would run on
    /// an older CPU, or to compare the two paths.
    pub fn set_vector_dispatch(&mut self, allowed: bool) {
        self.wide_vectors = allowed && cpu_has_wide_vectors();
    }

    /// The types that this world knows.
    pub fn components(&self) -> &Components {
        &self.components
    }

    /// The id of `T`, if this world has met it.
    pub fn component_id<T: 'static>(&self) -> Option<ComponentId> {
        self.components.id::<T>()
    }

    /// Describes a component that people author: it is in scene files, inspectors, snapshots and
    /// hashes. Any type is a component without this, but those tools need it.
    ///
    /// Panics if another registered type has the same name.
    pub fn register<T: Reflect>(&mut self) -> ComponentId {
        self.components.describe::<T>(Role::Authored)
    }

    /// Describes a run-time component, a resource or an event, for snapshots and hashes.
    pub fn register_state<T: Reflect>(&mut self) -> ComponentId {
        self.components.describe::<T>(Role::State)
    }

    /// Describes a type that snapshots hold but hashes leave out: computed, or only for show.
    pub fn register_derived<T: Reflect>(&mut self) -> ComponentId {
        self.components.describe::<T>(Role::Derived)
    }

    /// Declares a type to be outside the state: hashes skip it, and snapshots hold its default.
    pub fn register_transient<T: Component + Default>(&mut self) -> ComponentId {
        self.components.describe_transient::<T>()
    }

    /// Describes a component that has no Rust type.
    pub fn register_plain(&mut self, plain: PlainComponent) -> Result<ComponentId, WorldError> {
        self.components.describe_plain(plain)
    }

    /// From now on, an entity that gains an `A` and has no `B` gains this one in the same step.
    pub fn require<A: Component, B: Component + Copy>(&mut self, value: B) {
        self.components.require::<A, B>(value);
        self.caches.plans = Plans::default();
    }

    /// Starts recording changes to `T` now, rather than when a query first asks about them.
    pub fn track_changes<T: Component>(&mut self) {
        let id = self.components.id_or_add::<T>();
        self.track(id, Tracking::Changed);
    }

    pub(crate) fn track(&mut self, id: ComponentId, tracking: Tracking) {
        if !self.components[id].tracks(tracking) {
            self.components.track(id, tracking);
            self.state.tables.track(id, tracking, self.state.tick);
        }
    }

    /// The tick that a write made now gets.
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

    /// Inside an exclusive system, the events since it last ran: from its first call on, they wait
    /// for it as for an [`EventReader`](crate::EventReader). Elsewhere, those still held: at least
    /// all of the latest frame's.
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
        // Each of a frame's ticks gets its turn at being the one that crosses.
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
