//! Finds entities by [`Name`] without searching the scene.

use std::hash::BuildHasher;

use filbert_ecs::{Entity, IncludeDisabled, LayoutVersion, Tick, World};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Name;

/// Stands in for an index at either end of a list.
const NONE: u32 = u32::MAX;

/// How many entities of one name are compared before a plain search joins in.
const FEW: usize = 8;

/// The entity with this name, disabled or not. Of several, it is the one that a query visits first.
///
/// The first call indexes every name, as does the first after a restore. Later calls read only the
/// names that have been written since.
///
/// ```
/// use filbert_scene::{Name, find_by_name};
///
/// let mut world = filbert_ecs::World::new();
/// let door = world.spawn((Name::new("Door"),));
/// assert_eq!(find_by_name(&mut world, "Door"), Some(door));
/// ```
pub fn find_by_name(world: &mut World, name: &str) -> Option<Entity> {
    if world.resource::<NameIndex>().is_none() {
        install(world);
    }
    world.with_resource(|world, index: &mut NameIndex| {
        index.update(world);
        index.find(world, name)
    })?
}

/// The entities with each name, as linked lists. It is a cache, so it is outside the state.
///
/// An entity that is despawned or loses its name stays listed until a look-up meets it, or its
/// index is used again. Spawning and despawning therefore cost nothing here.
#[derive(Default)]
struct NameIndex {
    /// The first node of each list, by the hash of its name.
    heads: FxHashMap<u64, u32>,
    /// A node for each listed entity, by the entity's index.
    nodes: Vec<Option<Node>>,
    /// The names written up to this tick are listed.
    last_tick: Tick,
    /// Tells when the world has been restored.
    layout: LayoutVersion,
    /// Scratch space for `update`.
    changed: Vec<Entity>,
}

#[derive(Clone, Copy)]
struct Node {
    entity: Entity,
    hash: u64,
    previous: u32,
    next: u32,
}

impl NameIndex {
    fn update(&mut self, world: &mut World) {
        if !self.layout.is_of(world) {
            self.layout.update(world);
            self.heads.clear();
            self.nodes.clear();
            self.last_tick = Tick::NEVER;
        }
        let Some(id) = world.component_id::<Name>() else { return };
        world.changed_since(id, self.last_tick, &mut self.changed);
        if !self.changed.is_empty() {
            self.last_tick = world.advance_tick();
        }
        while let Some(entity) = self.changed.pop() {
            if let Some(Name(name)) = world.get(entity) {
                self.unlink(entity.index());
                self.link(entity, FxBuildHasher.hash_one(name.as_str()));
            }
        }
    }

    fn find(&mut self, world: &World, name: &str) -> Option<Entity> {
        let mut next = *self.heads.get(&FxBuildHasher.hash_one(name))?;
        let (mut first, mut compared, mut search) = (None, 0, None);
        while let Some(node) = self.node(next).copied() {
            next = node.next;
            match world.get::<Name>(node.entity) {
                None => self.unlink(node.entity.index()),
                Some(other) if other.0 != name => {}
                Some(_) => {
                    let found = (world.row_position(node.entity), node.entity);
                    first = Some(first.map_or(found, |first| found.min(first)));
                    compared += 1;
                }
            }
            // If many entities share the name, a search may meet one of them before the list ends.
            // Taking a step of each costs at most twice the quicker way.
            if compared > FEW {
                let rows = || world.iter_filtered::<(Entity, &Name), IncludeDisabled>();
                let row = search.get_or_insert_with(rows).next();
                if let Some((entity, _)) = row.filter(|(_, other)| other.0 == name) {
                    return Some(entity);
                }
            }
        }
        first.map(|(_, entity)| entity)
    }

    fn node(&mut self, index: u32) -> Option<&mut Node> {
        self.nodes.get_mut(index as usize)?.as_mut()
    }

    fn link(&mut self, entity: Entity, hash: u64) {
        let index = entity.index();
        let next = self.heads.insert(hash, index).unwrap_or(NONE);
        if let Some(next) = self.node(next) {
            next.previous = index;
        }
        self.nodes.resize(self.nodes.len().max(index as usize + 1), None);
        self.nodes[index as usize] = Some(Node { entity, hash, previous: NONE, next });
    }

    fn unlink(&mut self, index: u32) {
        let Some(node) = self.nodes.get_mut(index as usize).and_then(Option::take) else { return };
        if let Some(next) = self.node(node.next) {
            next.previous = node.previous;
        }
        match self.node(node.previous) {
            Some(previous) => previous.next = node.next,
            None if node.next == NONE => _ = self.heads.remove(&node.hash),
            None => _ = self.heads.insert(node.hash, node.next),
        }
    }
}

pub(crate) fn install(world: &mut World) {
    world.insert_transient(NameIndex::default());
}
