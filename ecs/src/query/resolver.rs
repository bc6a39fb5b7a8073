//! Turns the types in a query into component ids.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::World;
use crate::component::{Component, ComponentId};
use crate::storage::Tracking;
use crate::system::SystemId;

enum Source<'w> {
    Registering(&'w mut World),
    ReadOnly(&'w World),
}

/// Gives a query's terms the ids of their types in one world.
pub struct Resolver<'w> {
    source: Source<'w>,
    mentions_disabled: bool,
}

impl<'w> Resolver<'w> {
    pub(super) fn registering(world: &'w mut World) -> Self {
        Self { source: Source::Registering(world), mentions_disabled: false }
    }

    pub(super) fn read_only(world: &'w World) -> Self {
        Self { source: Source::ReadOnly(world), mentions_disabled: false }
    }

    pub(super) fn id<T: Component>(&mut self) -> ComponentId {
        crate::misuse::refuse_bundle::<T>();
        let id = match &mut self.source {
            Source::Registering(world) => world.components.id_or_add::<T>(),
            Source::ReadOnly(world) => {
                world.components.id_to_look_up::<T>().unwrap_or(ComponentId::UNKNOWN)
            }
        };
        self.mentions_disabled |= id == ComponentId::DISABLED;
        id
    }

    /// Like `id`, and also switches on change tracking, which starts when a query first needs it.
    pub(super) fn tracked<T: Component>(&mut self, tracking: Tracking) -> ComponentId {
        let id = self.id::<T>();
        match &mut self.source {
            Source::Registering(world) => {
                world.track(id, tracking);
                world.note_watch(id, tracking);
            }
            Source::ReadOnly(world) => world.note_watch(id, tracking),
        }
        id
    }

    /// A flag's id, and its position among the tables' flags if they have bits for it.
    pub(super) fn flag<T: Component>(&mut self) -> (ComponentId, Option<usize>) {
        let world = match &mut self.source {
            Source::Registering(world) => {
                world.look_up_flag::<T>();
                &**world
            }
            Source::ReadOnly(world) => *world,
        };
        let id = world.components.flag_id::<T>().unwrap_or(ComponentId::UNKNOWN);
        (id, world.state.tables.find_flag(id))
    }

    pub(super) fn mentions_disabled(&self) -> bool {
        self.mentions_disabled
    }
}

impl World {
    /// Calls `prepare`, and notes the filters that it resolves as this system's.
    pub(crate) fn prepare_system<T>(
        &mut self,
        system: SystemId,
        prepare: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.preparing = Some(system);
        let outcome = catch_unwind(AssertUnwindSafe(|| prepare(self)));
        self.preparing = None;
        outcome.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Notes, for hashes, that the system which is being prepared or is running alone has this
    /// filter.
    fn note_watch(&self, id: ComponentId, tracking: Tracking) {
        if let Some(system) = self.preparing.or(self.exclusive_system)
            && id != ComponentId::UNKNOWN
        {
            self.state.records.watch(system, id, tracking);
        }
    }

    /// Notes an exclusive system's filters when it uses a query that may have been cached.
    #[inline]
    pub(crate) fn note_watches<F: super::QueryFilter>(&self) {
        if !F::WHOLE_TABLES && self.exclusive_system.is_some() {
            F::ids(&mut Resolver::read_only(self));
        }
    }
}
