//! Parents and ordered children. Links live in one resource, so they never change an archetype.

mod edit;
mod enable;
mod flattened;
mod propagate;
mod reflected;

pub use edit::{HierarchyError, Keep, SceneWorld};
pub use enable::Inactive;
pub use propagate::propagate_transforms;

use filbert_ecs::{Entity, Reflect, World};

use crate::hierarchy::flattened::FlatTrees;
use crate::{StableId, Transform, WorldTransform};

/// Stands in for an entity index where there is no entity.
const NONE: u32 = u32::MAX;
/// The parent index of the scene's top-level entities.
const SCENE: u32 = u32::MAX - 1;

/// The first and last entity index of a doubly linked list of siblings.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
struct ListEnds {
    first: u32,
    last: u32,
}

impl Default for ListEnds {
    fn default() -> Self {
        Self { first: NONE, last: NONE }
    }
}

/// One entity's relatives, by entity index.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
struct Links {
    entity: Entity,
    parent: u32,
    previous: u32,
    next: u32,
    children: ListEnds,
}

impl Default for Links {
    fn default() -> Self {
        Self {
            entity: Entity::DANGLING,
            parent: NONE,
            previous: NONE,
            next: NONE,
            children: ListEnds::default(),
        }
    }
}

/// The resource that holds every entity's parent and ordered children. Change it through
/// [`SceneWorld`].
///
/// Trees may have any depth and width. Despawning an entity despawns its descendants.
#[derive(Clone, Debug, Default)]
pub struct Hierarchy {
    links: Vec<Links>,
    roots: ListEnds,
    flat: FlatTrees,
    version: u64,
}

impl Hierarchy {
    fn links(&self, entity: Entity) -> Option<&Links> {
        self.links.get(entity.index() as usize).filter(|links| links.entity == entity)
    }

    fn entity_at(&self, index: u32) -> Option<Entity> {
        self.links.get(index as usize).map(|links| links.entity)
    }

    /// An entity's parent.
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.entity_at(self.links(entity)?.parent)
    }

    /// An entity's children, in order.
    pub fn children(&self, entity: Entity) -> Siblings<'_> {
        Siblings {
            links: &self.links,
            remaining: self.links(entity).map(|l| l.children).unwrap_or_default(),
        }
    }

    /// The scene's top level, in order: the entities that have a [`StableId`] and no parent.
    pub fn roots(&self) -> Siblings<'_> {
        Siblings { links: &self.links, remaining: self.roots }
    }

    /// The children of `parent`, or with `None`, the roots.
    pub fn children_or_roots(&self, parent: Option<Entity>) -> Siblings<'_> {
        parent.map_or_else(|| self.roots(), |parent| self.children(parent))
    }

    /// An entity's parent, its grandparent, and so on up to its root.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.parent(entity), |&entity| self.parent(entity))
    }

    /// An entity and its descendants, each before its children and with its depth below `root`.
    pub fn subtree(&self, root: Entity) -> impl Iterator<Item = (Entity, usize)> {
        std::iter::successors(Some((root, 0)), move |&(mut entity, mut depth)| {
            if let Some(child) = self.children(entity).next() {
                return Some((child, depth + 1));
            }
            while depth > 0 {
                let links = self.links(entity)?;
                if let Some(next) = self.entity_at(links.next) {
                    return Some((next, depth));
                }
                (entity, depth) = (self.entity_at(links.parent)?, depth - 1);
            }
            None
        })
    }

    /// A number that grows whenever a link or the order of the roots changes. Restoring a snapshot
    /// also restores this number, so compare the world's epoch too.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Makes sure that `links` has a slot for `entity`, and returns its index.
    fn ensure_slot(&mut self, entity: Entity) -> u32 {
        let index = entity.index() as usize;
        self.links.resize(self.links.len().max(index + 1), Links::default());
        // The slot's previous entity may have been despawned while this resource was taken out of
        // the world. The despawn hook could not unlink it then, so do that now.
        let former = self.links[index].entity;
        if former != entity && former != Entity::DANGLING {
            while let Some(child) = self.children(former).next() {
                self.detach(child);
            }
            self.detach(former);
        }
        self.links[index].entity = entity;
        entity.index()
    }

    fn ends_mut(&mut self, parent: u32) -> &mut ListEnds {
        if parent == SCENE { &mut self.roots } else { &mut self.links[parent as usize].children }
    }

    /// Makes `left` and `right` neighbours among the children of `parent`.
    fn join(&mut self, parent: u32, left: u32, right: u32) {
        match self.links.get_mut(left as usize) {
            Some(links) => links.next = right,
            None => self.ends_mut(parent).first = right,
        }
        match self.links.get_mut(right as usize) {
            Some(links) => links.previous = left,
            None => self.ends_mut(parent).last = left,
        }
        self.version += 1;
    }

    fn detach(&mut self, entity: Entity) {
        let Some(&Links { parent, previous, next, children, .. }) = self.links(entity) else {
            return;
        };
        if parent != NONE {
            self.join(parent, previous, next);
            self.links[entity.index() as usize] = Links { entity, children, ..Links::default() };
        }
        if parent < SCENE {
            self.flat.record_unlink(entity.index(), parent, self.links.len());
        }
    }

    /// Inserts a detached entity at `position` under `parent`, or among the roots. With no
    /// position, or one past the end, it goes last.
    fn attach(&mut self, entity: Entity, parent: Option<Entity>, position: Option<usize>) {
        let (index, parent_entity) = (self.ensure_slot(entity), parent);
        let parent = parent_entity.map_or(SCENE, |parent| self.ensure_slot(parent));
        let next =
            position.and_then(|position| self.children_or_roots(parent_entity).nth(position));
        let (previous, next) = match next {
            Some(next) => (self.links[next.index() as usize].previous, next.index()),
            None => (self.ends_mut(parent).last, NONE),
        };
        self.links[index as usize].parent = parent;
        self.join(parent, previous, index);
        self.join(parent, index, next);
        if parent != SCENE {
            self.flat.record_link(index, self.links.len());
        }
    }
}

/// An iterator over an entity's children, or over the roots, in order.
#[derive(Clone, Debug)]
pub struct Siblings<'a> {
    links: &'a [Links],
    remaining: ListEnds,
}

impl Siblings<'_> {
    /// Yields the entity at one end of the remaining list, and lets `step` move that end inwards.
    fn take_at(&mut self, index: u32, step: impl FnOnce(&mut ListEnds, &Links)) -> Option<Entity> {
        let links = self.links.get(index as usize)?;
        if self.remaining.first == self.remaining.last {
            self.remaining = ListEnds::default();
        } else {
            step(&mut self.remaining, links);
        }
        Some(links.entity)
    }
}

impl Iterator for Siblings<'_> {
    type Item = Entity;

    fn next(&mut self) -> Option<Entity> {
        self.take_at(self.remaining.first, |ends, links| ends.first = links.next)
    }
}

impl DoubleEndedIterator for Siblings<'_> {
    fn next_back(&mut self) -> Option<Entity> {
        self.take_at(self.remaining.last, |ends, links| ends.last = links.previous)
    }
}

pub(crate) fn install(world: &mut World) {
    world.register::<Transform>();
    world.register_derived::<WorldTransform>();
    world.require::<Transform, _>(WorldTransform::default());
    world.register_state::<Hierarchy>();
    world.insert_resource(Hierarchy::default());
    enable::install(world);

    world.on_add::<StableId>(|hook, entity| {
        if let Some(hierarchy) = hook.resource_mut::<Hierarchy>()
            && hierarchy.links(entity).is_none_or(|links| links.parent == NONE)
        {
            hierarchy.attach(entity, None, None);
        }
    });
    world.on_remove::<StableId>(|hook, entity| {
        if let Some(hierarchy) = hook.resource_mut::<Hierarchy>()
            && hierarchy.parent(entity).is_none()
        {
            hierarchy.detach(entity);
        }
    });
    world.on_remove::<Transform>(|hook, entity| {
        if let Some(hierarchy) = hook.resource_mut::<Hierarchy>()
            && hierarchy.children(entity).next().is_some()
        {
            hierarchy.flat.record_move(entity.index(), hierarchy.links.len());
        }
    });
    world.on_despawn(|hook, entity| {
        while let Some(hierarchy) = hook.resource_mut::<Hierarchy>()
            && hierarchy.links(entity).is_some()
        {
            let child = hierarchy.children(entity).next();
            hierarchy.detach(child.unwrap_or(entity));
            match child {
                Some(child) => hook.commands().despawn(child),
                None => hierarchy.links[entity.index() as usize] = Links::default(),
            }
        }
    });
}
