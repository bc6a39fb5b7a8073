//! Spawns a scene's entities in a world.

use std::borrow::Cow;

use filbert_ecs::prelude::*;
use filbert_scene::{Keep, SceneWorld, StableIds};
use rustc_hash::FxHashSet;

use super::component_writer::ComponentWriter;
use super::diagnostic::Reported;
use super::order::TreeNode;
use super::world_setup::{SeenRevision, prepare_world};
use super::{Extras, MissingEntities, Scene};
use crate::database::Assets;
use crate::error::{Error, Result};

/// Where a scene's roots go, and what its references to entities outside it mean.
#[derive(Clone, Copy)]
enum Target {
    /// The roots go after the world's own. This is a whole scene, so its references to outside
    /// entities are dead.
    World,
    /// The roots go among an entity's children, or among the world's roots. References to outside
    /// entities are looked up in the world.
    Among { parent: Option<Entity>, index: Option<usize> },
}

impl Scene {
    /// Adds the whole scene to a world and returns its roots. Entities keep their ids, unless the
    /// world already has those ids. On an error, no entity is added. A value that doesn't fit its
    /// field is not an error: it is reported, and kept for the next save.
    pub fn spawn(&self, world: &mut World) -> Result<Vec<Entity>> {
        let roots = self.add_to(world, Target::World)?;
        world.insert_transient(self.extras.clone());
        Ok(roots)
    }

    /// Like [`spawn`](Self::spawn), for trees from [`capture_trees`](Self::capture_trees). They
    /// go under `parent` at `index` (or last), and their references to entities outside them
    /// are looked up in the world.
    pub fn insert(
        &self,
        world: &mut World,
        parent: Option<Entity>,
        index: Option<usize>,
    ) -> Result<Vec<Entity>> {
        self.add_to(world, Target::Among { parent, index })
    }

    fn add_to(&self, world: &mut World, target: Target) -> Result<Vec<Entity>> {
        if world.resource::<MissingEntities>().is_none() {
            let assets = world.resource::<Assets>().cloned().unwrap_or_default();
            prepare_world(world, assets);
        }
        if let (Target::World, Some(assets)) = (target, world.resource::<Assets>()) {
            assets.invalidate_scan();
        }
        self.ask_for_refresh(world);
        let reported = match target {
            Target::World => self.extras.reported.0.clone(),
            Target::Among { .. } => reported_in(world),
        };
        let expansion = self.expansion(world)?;
        expansion.diagnostics.iter().for_each(|diagnostic| reported.warn_once(diagnostic));
        let scene = with_free_ids(expansion.scene, world)?;
        let nodes = scene.depth_first()?;
        // All entities are spawned before any is given components, since a reference may be to a
        // later one.
        let mut entities = vec![Entity::DANGLING; nodes.len()];
        for node in &nodes {
            entities[node.entity] = world.spawn((scene.entities[node.entity].id,));
        }
        let build =
            |world: &mut World| scene.build(world, &nodes, &entities, target, reported.clone());
        if let Err(error) = scene.link_after(world, &reported, build) {
            entities.iter().rev().for_each(|&entity| _ = world.despawn(entity));
            return Err(error);
        }
        let roots = nodes.iter().filter(|node| node.parent.is_none());
        Ok(roots.map(|node| entities[node.entity]).collect())
    }

    /// Makes the next frame update the world's instances. A scene that was copied out of a world
    /// may hold instances of prefabs that have changed since.
    pub(super) fn ask_for_refresh(&self, world: &mut World) {
        if self.entities.iter().any(|entity| entity.link.is_some()) {
            world.insert_transient(SeenRevision(u64::MAX));
        }
    }

    fn build(
        &self,
        world: &mut World,
        nodes: &[TreeNode],
        entities: &[Entity],
        target: Target,
        reported: Reported,
    ) -> Result<()> {
        let links_outside = matches!(target, Target::Among { .. });
        let mut writer = ComponentWriter::new(self, entities, world, links_outside, reported);
        let mut roots = 0;
        for node in nodes {
            let (source, entity) = (&self.entities[node.entity], entities[node.entity]);
            let mut whole = Cow::Borrowed(source);
            if source.has_pending_overrides {
                whole.to_mut().apply_pending_overrides();
            }
            writer.fill(world, &whole, entity, &[])?;
            let placed = match (node.parent, target) {
                (Some(parent), _) => world.set_parent(entity, Some(entities[parent]), Keep::Local),
                (None, Target::World | Target::Among { parent: None, index: None }) => Ok(()),
                (None, Target::Among { parent, index: None }) => {
                    world.set_parent(entity, parent, Keep::Local)
                }
                (None, Target::Among { parent, index: Some(index) }) => {
                    roots += 1;
                    world.set_parent_at(
                        entity,
                        parent,
                        index.saturating_add(roots - 1),
                        Keep::Local,
                    )
                }
            };
            placed.map_err(|cause| self.error(source.line, cause))?;
        }
        Ok(())
    }
}

/// The diagnostics that have been reported for the scene that a world holds.
pub(super) fn reported_in(world: &mut World) -> Reported {
    if world.resource::<Extras>().is_none() {
        world.insert_transient(Extras::default());
    }
    world.resource::<Extras>().map(|extras| extras.reported.0.clone()).unwrap_or_default()
}

/// The scene with new ids in place of those that the world already has.
fn with_free_ids<'a>(mut scene: Cow<'a, Scene>, world: &mut World) -> Result<Cow<'a, Scene>> {
    let ids = world.resource_mut::<StableIds>().ok_or_else(|| {
        Error::new("the world cannot hold a scene: `filbert_scene::install` was not called")
    })?;
    let own = || scene.entities.iter().map(|entity| entity.id);
    let taken: Vec<_> = own().filter(|&id| ids.entity(id).is_some()).collect();
    if !taken.is_empty() {
        let own: FxHashSet<_> = own().collect();
        let free = std::iter::repeat_with(|| ids.next_id()).filter(|id| !own.contains(id));
        scene.to_mut().map_ids(&taken.into_iter().zip(free).collect());
    }
    Ok(scene)
}
