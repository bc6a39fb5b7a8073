//! Components that are stored outside the tables' columns: flags, and authored relationships.
//!
//! The methods that take an id show each as an ordinary component, by copying a value out of its
//! store or into it. Scene files, inspectors and scripts therefore need no code for either.

use super::World;
use crate::component::ComponentId;
use crate::storage::BlobVec;
use crate::{Entity, WorldError};

/// How to reach one such component. The entity is always alive.
pub(crate) struct External {
    pub has: fn(&World, Entity, ComponentId) -> bool,
    /// Copies out the value of an entity that has one. The result holds exactly one value, unless
    /// the type is not reflected.
    pub read: fn(&World, Entity, ComponentId) -> BlobVec,
    /// Adds or replaces the value. It changes nothing if it fails, and applies no hook's commands.
    pub write: fn(&mut World, Entity, BlobVec) -> Result<(), WorldError>,
    /// Removes any value. It applies no hook's commands.
    pub remove: fn(&mut World, Entity, ComponentId),
}

impl World {
    /// The ids of all that the methods that take an id show as an entity's components: those of
    /// [`components_of`](Self::components_of), then the flags that are on, and then the authored
    /// relationships of which it is a source.
    pub fn all_components_of(&self, entity: Entity) -> impl Iterator<Item = ComponentId> {
        self.components_of(entity).iter().copied().chain(self.external_components_of(entity))
    }

    /// Whether [`all_components_of`](Self::all_components_of) lists this id.
    pub fn has_by_id(&self, entity: Entity, id: ComponentId) -> bool {
        self.cell(entity, id).is_some() || self.held_external(entity, id).is_some()
    }

    /// The part of [`all_components_of`](Self::all_components_of) that is not in the entity's table.
    pub fn external_components_of(&self, entity: Entity) -> impl Iterator<Item = ComponentId> {
        let links = self.hooks.relations.authored_of(entity);
        self.flags_of(entity).chain(links.filter(move |&id| self.has_by_id(entity, id)))
    }

    #[inline]
    pub(super) fn external(&self, id: ComponentId) -> Option<&'static External> {
        if self.is_flag(id) { Some(&super::flags::FLAG) } else { self.hooks.relations.external(id) }
    }

    fn held_external(&self, entity: Entity, id: ComponentId) -> Option<&'static External> {
        self.external(id).filter(|it| self.contains(entity) && (it.has)(self, entity, id))
    }

    /// A copy of an entity's value, if `id` is external and the entity has it.
    pub(super) fn read_external(&self, entity: Entity, id: ComponentId) -> Option<BlobVec> {
        let (copy, info) =
            ((self.held_external(entity, id)?.read)(self, entity, id), &self.components[id]);
        assert!(copy.is_of(info) && copy.len() == usize::from(info.reflector().is_some()));
        Some(copy)
    }
}
