//! Captures a world's entities as a scene.

use filbert_ecs::Role;
use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Name, StableId, Transform};
use rustc_hash::FxHashSet;

use super::{Extras, PrefabLink, Scene, SceneComponent, SceneEntity, Unrecognized};
use crate::data::Data;

impl Scene {
    /// Copies the authored components of every entity that has a stable id, parents first.
    /// An instance of a prefab becomes one entity, which holds its overrides.
    pub fn capture(world: &World) -> Self {
        let roots = world.resource::<Hierarchy>().map(|all| all.roots().collect::<Vec<_>>());
        let extras = world.resource::<Extras>().cloned().unwrap_or_default();
        let mut scene = Self { extras, ..Self::capture_trees(world, &roots.unwrap_or_default()) };
        scene.collapse(world);
        scene
    }

    /// Like [`capture_trees`](Self::capture_trees), but instances of prefabs are collapsed as in a
    /// file, so they stay linked through [`to_text`](Self::to_text) and a clipboard.
    pub fn capture_copy(world: &World, roots: &[Entity]) -> Self {
        let mut scene = Self::capture_trees(world, roots);
        scene.collapse(world);
        scene
    }

    /// Copies some entities and their descendants, for a paste or an undo. An entity that is listed
    /// along with its ancestor is copied once. References to other entities are kept. Each part of
    /// a prefab instance is copied as an entity. It keeps its link to the prefab, but
    /// [`to_text`](Self::to_text) doesn't write that link.
    pub fn capture_trees(world: &World, roots: &[Entity]) -> Self {
        let Some(hierarchy) = world.resource::<Hierarchy>() else { return Self::default() };
        let chosen: FxHashSet<_> = roots.iter().copied().collect();
        let is_topmost = |root| !hierarchy.ancestors(root).any(|above| chosen.contains(&above));
        let mut seen = FxHashSet::default();
        let tops = roots.iter().filter(|&&root| is_topmost(root) && seen.insert(root));
        let mut stack: Vec<_> = tops.map(|&root| (root, None)).collect();
        stack.reverse();

        let mut scene = Self::default();
        while let Some((entity, parent)) = stack.pop() {
            // An entity with no stable id was made by code, and isn't part of the scene.
            let Some(&id) = world.get::<StableId>(entity) else { continue };
            scene.entities.push(SceneEntity { parent, ..capture_entity(world, entity, id) });
            stack.extend(hierarchy.children(entity).rev().map(|child| (child, Some(id))));
        }
        scene
    }
}

pub(super) fn capture_entity(world: &World, entity: Entity, id: StableId) -> SceneEntity {
    let mut captured = SceneEntity::new(id);
    for component in world.all_components_of(entity) {
        let Some(info) = world.components().get(component) else { continue };
        if info.role() == Role::Authored
            && let Some(value) = world.get_value(entity, component)
        {
            let data = Data::from_owned(value, world);
            captured.components.push(SceneComponent::new(info.name().to_owned(), data));
        }
    }
    if let Some(unrecognized) = world.get::<Unrecognized>(entity) {
        unrecognized.restore(&mut captured);
    }
    captured.link = world.get::<PrefabLink>(entity).cloned().map(Box::new);
    sort_components(&mut captured.components);
    captured
}

pub(super) fn sort_components(components: &mut [SceneComponent]) {
    components.sort_by(|a, b| component_order(&a.name, &b.name));
}

/// The order of components in a file. It goes by name, so that it doesn't depend on what is
/// registered or in which order. `Name` and `Transform` come first, since they identify the entity.
pub(super) fn component_order(a: &str, b: &str) -> std::cmp::Ordering {
    let leaders = [Name::name(), Transform::name()];
    let rank = |name: &str| leaders.iter().position(|l| l == name).unwrap_or(leaders.len());
    (rank(a), a).cmp(&(rank(b), b))
}
