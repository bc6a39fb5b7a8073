//! Flags: bits on an entity that switch without moving its row.

use std::any::TypeId;

use super::snapshot::described;
use super::{External, HashKey, StateHasher, World};
use crate::component::{Component, ComponentId, ComponentInfo};
use crate::query::{FlagMut, QueryFilter};
use crate::storage::BlobVec;
use crate::system::Target;
use crate::{CommandBuffer, Entity, Reflect, WorldError};

/// Shows a flag that is on as a component with its default value.
pub(super) const FLAG: External = External {
    has: World::flag_by_id,
    read: |world, _, id| {
        let info = &world.components[id];
        info.reflector().map_or_else(|| BlobVec::new(info), |it| it.new_default(info))
    },
    write: |world, entity, value| world.set_flag_by_id(entity, value.id(), true),
    remove: |world, entity, id| _ = world.set_flag_by_id(entity, id, false),
};

/// The flag that was last set, so that setting it again skips the lookup.
pub(super) struct LastFlag {
    type_id: TypeId,
    /// Its position among the tables' flags.
    position: usize,
}

impl Default for LastFlag {
    /// It matches no flag, since this type is not empty.
    fn default() -> Self {
        Self { type_id: TypeId::of::<Self>(), position: 0 }
    }
}

impl World {
    /// Registers a flag that people author, as [`register`](Self::register) does a component. Scene
    /// files and the methods that take an id then show it as a component with no fields, which an
    /// entity has while the flag is on.
    ///
    /// For a flag that only code sets, [`register_state`](Self::register_state) is enough.
    pub fn register_flag<T: Reflect>(&mut self) -> ComponentId {
        self.components.flag_id_or_add::<T>();
        self.register::<T>()
    }

    /// Switches an entity's flag `T` on or off. The entity's row stays where it is.
    ///
    /// A flag is any empty type, and every entity has every flag, off at first. Queries filter by
    /// one with [`Flagged`](crate::Flagged) and [`Unflagged`](crate::Unflagged).
    ///
    /// ```
    /// # use filbert_ecs::prelude::*;
    /// struct Stunned;
    ///
    /// let mut world = World::new();
    /// let [guard, _] = [(); 2].map(|()| world.spawn(()));
    /// world.set_flag::<Stunned>(guard, true).unwrap();
    /// assert_eq!(world.query_filtered::<Entity, Flagged<Stunned>>().single(), Some(guard));
    /// ```
    ///
    /// # Panics
    /// If this world uses `T` as a component.
    #[inline]
    pub fn set_flag<T: Component>(&mut self, entity: Entity, on: bool) -> Result<(), WorldError> {
        if self.caches.last_flag.type_id != TypeId::of::<T>() {
            self.look_up_flag::<T>();
        }
        self.set_flag_at(self.caches.last_flag.position, entity, on)
    }

    #[inline]
    fn set_flag_at(&mut self, flag: usize, entity: Entity, on: bool) -> Result<(), WorldError> {
        match self.state.tables.set_flag(flag, entity, on, &self.state.slots) {
            Some(()) => Ok(()),
            None => Err(WorldError::NoSuchEntity(entity)),
        }
    }

    /// Gives the tables bits for `T`, if need be, and remembers its position.
    #[inline(never)]
    pub(crate) fn look_up_flag<T: Component>(&mut self) {
        let position = self.state.tables.find_or_add_flag(self.components.flag_id_or_add::<T>());
        self.caches.last_flag = LastFlag { type_id: TypeId::of::<T>(), position };
    }

    /// Switches the flag `T` of every entity that passes `F`, up to 64 rows at a time.
    pub fn set_flag_all<F: QueryFilter + 'static, T: Component>(&mut self, on: bool) {
        self.query_filtered::<FlagMut<T>, F>().slices_mut().for_each(|mut flags| flags.fill(on));
    }

    /// Whether the entity is alive and its flag `T` is on.
    ///
    /// # Panics
    /// If this world uses `T` as a component.
    #[inline]
    pub fn flag<T: Component>(&self, entity: Entity) -> bool {
        self.components.flag_id::<T>().is_some_and(|id| self.flag_by_id(entity, id))
    }

    /// The ids of the flags that are on for an entity, in order; none if it is dead.
    pub fn flags_of(&self, entity: Entity) -> impl Iterator<Item = ComponentId> {
        let tables = &self.state.tables;
        let at = self.state.slots.locate(entity).filter(|at| tables[at.table].flags().any_in_use());
        let mut on = Vec::new();
        if let Some(at) = at {
            let all = tables.flags().iter().enumerate();
            on.extend(all.filter(|it| tables[at.table].flags().get(it.0, at.row)).map(|it| *it.1));
        }
        on.sort_unstable();
        on.into_iter()
    }

    /// Whether the entity is alive, `id` is a flag, and it is on.
    #[inline]
    fn flag_by_id(&self, entity: Entity, id: ComponentId) -> bool {
        let tables = &self.state.tables;
        let found = tables.find_flag(id).zip(self.state.slots.locate(entity));
        found.is_some_and(|(flag, at)| tables[at.table].flags().get(flag, at.row))
    }

    pub(super) fn is_flag(&self, id: ComponentId) -> bool {
        self.components.get(id).is_some_and(ComponentInfo::is_flag)
    }

    /// `id` is a flag's.
    fn set_flag_by_id(
        &mut self,
        entity: Entity,
        id: ComponentId,
        on: bool,
    ) -> Result<(), WorldError> {
        let flag = self.state.tables.find_or_add_flag(id);
        self.set_flag_at(flag, entity, on)
    }

    /// Adds the flags to the state hash. One that is off everywhere doesn't count.
    pub(super) fn hash_flags(&self, hasher: &mut StateHasher<'_>) -> Result<(), WorldError> {
        let tables = &self.state.tables;
        for (flag, &id) in tables.flags().iter().enumerate() {
            let mut blocks = tables.flagged_blocks(flag).peekable();
            if blocks.peek().is_some() && described(&self.components, id)?.is_hashed() {
                hasher.add(HashKey::new("flag").named(self.components[id].name()), |out| {
                    blocks.for_each(|(table, row, bits)| {
                        [table.entities()[row].to_bits(), bits].encode(out);
                    });
                });
            }
        }
        Ok(())
    }
}

impl CommandBuffer {
    /// Switches an entity's [flag](World::set_flag) `T` on or off.
    #[inline]
    pub fn set_flag<T: Component>(&mut self, target: impl Into<Target>, on: bool) {
        self.queue_on([target.into()], move |world, [entity]| world.set_flag::<T>(entity, on));
    }
}
