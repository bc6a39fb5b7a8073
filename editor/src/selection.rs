//! Which entities the user is working on.

use std::collections::HashSet;

use filbert::ecs::prelude::*;
use filbert::scene::{Hierarchy, Name, StableId, StableIds};

/// The selected entities. They are stored by stable id, so the selection survives undo, Play and
/// Stop, and may name entities that are not in the scene at the moment. The entity selected last is
/// the *primary* one.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    order: Vec<StableId>,
    members: HashSet<StableId>,
}

impl Selection {
    /// The primary id.
    pub fn id(&self) -> Option<StableId> {
        self.order.last().copied()
    }

    /// The primary entity, if `world` has it.
    pub fn entity(&self, world: &World) -> Option<Entity> {
        find(world, self.id()?)
    }

    /// Every selected id, with the primary one last.
    pub fn ids(&self) -> &[StableId] {
        &self.order
    }

    /// Whether an id is selected.
    pub fn contains(&self, id: StableId) -> bool {
        self.members.contains(&id)
    }

    /// The selected entities that `world` has, with the primary one last.
    pub fn entities(&self, world: &World) -> impl DoubleEndedIterator<Item = (StableId, Entity)> {
        self.order.iter().filter_map(|&id| Some((id, find(world, id)?)))
    }

    /// The selected entities that have no selected ancestor, in the hierarchy's order. These are
    /// the ones to move, copy or delete. It may walk the whole scene, so don't call it every frame.
    pub fn topmost(&self, world: &World) -> Vec<(StableId, Entity)> {
        let Some(hierarchy) = world.resource::<Hierarchy>().filter(|_| self.order.len() > 1) else {
            return self.entities(world).collect();
        };
        let (mut found, mut stack) = (Vec::new(), Vec::from_iter(hierarchy.roots().rev()));
        while let Some(entity) = stack.pop() {
            match world.get::<StableId>(entity) {
                Some(&id) if self.contains(id) => found.push((id, entity)),
                _ => stack.extend(hierarchy.children(entity).rev()),
            }
        }
        found
    }

    /// Replaces the selection with these ids.
    pub fn set(&mut self, ids: impl IntoIterator<Item = StableId>) {
        *self = Self::default();
        self.extend(ids);
    }

    /// Selects an id as the primary one, or deselects it if it was selected.
    pub fn toggle(&mut self, id: StableId) {
        if self.members.remove(&id) {
            self.order.retain(|&other| other != id);
        } else {
            self.extend([id]);
        }
    }
}

impl Extend<StableId> for Selection {
    fn extend<I: IntoIterator<Item = StableId>>(&mut self, ids: I) {
        self.order.extend(ids.into_iter().filter(|&id| self.members.insert(id)));
    }
}

/// The entity with a stable id.
pub(crate) fn find(world: &World, id: StableId) -> Option<Entity> {
    world.resource::<StableIds>()?.entity(id)
}

/// An entity's name as lists show it.
pub(crate) fn display_name(world: &World, entity: Entity) -> &str {
    let name = world.get::<Name>(entity).map(|name| name.0.as_str());
    name.filter(|name| !name.trim().is_empty()).unwrap_or("(unnamed)")
}
