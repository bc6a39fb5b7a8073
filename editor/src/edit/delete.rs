//! Deletes any number of entities with a single search of the scene for references to them.

use std::collections::{HashMap, HashSet};

use filbert::assets::Scene;
use filbert::ecs::prelude::*;
use filbert::ecs::reflect::{Shape, Value};
use filbert::ecs::{ComponentId, Role};
use filbert::scene::{Hierarchy, StableId};

use super::apply::{EditError, find, restore_edit};
use super::{Edit, Position};

/// Consecutive siblings, which one `Spawn` edit can restore.
struct Run {
    roots: Vec<Entity>,
    position: Position,
}

/// What becomes of the links to the entities that go.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Links {
    /// Each kind follows its rule, which may delete the source too.
    Break,
    /// They stay in their sources' components.
    Keep,
}

/// Pushes the inverse edits on a stack: the last one pushed is the first to apply.
pub(super) fn delete(
    world: &mut World,
    ids: impl Iterator<Item = StableId>,
    links: Links,
    undo: &mut Vec<Edit>,
) -> Result<(), EditError> {
    let mut entities = ids.map(|id| find(world, id)).collect::<Result<Vec<_>, _>>()?;
    if links == Links::Break {
        let taken = world.despawned_with(&entities);
        entities.extend(taken.into_iter().filter(|&it| world.has::<StableId>(it)));
    }
    let runs = runs_of(world, &entities);
    let trees: Vec<_> = runs.iter().map(|run| Scene::capture_trees(world, &run.roots)).collect();
    let references = references_to(world, &trees);
    let roots = Vec::from_iter(runs.iter().rev().flat_map(|run| &run.roots).copied());
    match links {
        // A hook or a relationship may have despawned it already.
        Links::Break => roots.into_iter().for_each(|root| _ = world.despawn(root)),
        Links::Keep => world.despawn_keeping_links(&roots),
    }
    // A source loses its component with its last link, so undo has to add that again.
    undo.extend(references.into_iter().map(|(owner, kind, edit)| match edit {
        Edit::Set { entity, component, value }
            if world.contains(owner) && !world.has_by_id(owner, kind) =>
        {
            Edit::Add { entity, component, value: Some(value) }
        }
        edit => edit,
    }));
    let spawns = runs.into_iter().zip(trees).rev();
    undo.extend(spawns.map(|(run, trees)| Edit::Spawn { trees, position: run.position }));
    Ok(())
}

/// Groups entities into runs. The runs of one parent are in sibling order, so that undo restores
/// each at its old index.
fn runs_of(world: &World, entities: &[Entity]) -> Vec<Run> {
    let Some(hierarchy) = world.resource::<Hierarchy>() else { return Vec::new() };
    let chosen: HashSet<_> = entities.iter().copied().collect();
    let (mut runs, mut seen) = (Vec::new(), HashSet::new());
    for &entity in entities {
        let above = hierarchy.parent(entity);
        if !seen.insert(above) || hierarchy.ancestors(entity).any(|it| chosen.contains(&it)) {
            continue;
        }
        let parent = above.and_then(|parent| world.get(parent).copied());
        let mut open = None;
        for (index, sibling) in hierarchy.children_or_roots(above).enumerate() {
            if chosen.contains(&sibling) {
                let position = Position { parent, index: Some(index) };
                open.get_or_insert(Run { roots: Vec::new(), position }).roots.push(sibling);
            } else {
                runs.extend(open.take());
            }
        }
        // A run at the end needs no index, which saves counting siblings on undo.
        runs.extend(open.map(|run| Run { position: Position { parent, index: None }, ..run }));
    }
    runs
}

/// The edits that restore references into each group of trees from outside it. Undo gives a deleted
/// entity a new handle, so those references would otherwise dangle. Each comes with the entity and
/// the component that it sets.
fn references_to(world: &World, groups: &[Scene]) -> Vec<(Entity, ComponentId, Edit)> {
    let numbered = groups.iter().enumerate();
    let group_of: HashMap<StableId, usize> = numbered
        .flat_map(|(group, trees)| trees.entities.iter().map(move |entity| (entity.id, group)))
        .collect();
    let mut edits = Vec::new();
    for (entity, id, kind, mut value) in components_with_references(world) {
        let mut refers = false;
        value.map_entities(&mut |target| {
            let group = world.get::<StableId>(target).and_then(|id| group_of.get(id));
            refers |= group.is_some() && group != group_of.get(&id);
            target
        });
        let edit = refers.then(|| restore_edit(world, entity, kind)).flatten();
        edits.extend(edit.map(|edit| (entity, kind, edit)));
    }
    edits
}

/// Each component in the scene that may refer to an entity, with its owner and its value.
pub(crate) fn components_with_references(
    world: &World,
) -> impl Iterator<Item = (Entity, StableId, ComponentId, Value)> {
    let holders = (world.components().iter()).filter(|info| {
        info.role() == Role::Authored && info.shape().is_some_and(Shape::may_hold_entity)
    });
    let holders: Vec<_> = holders.map(|info| info.id()).collect();
    world.iter_filtered::<(Entity, &StableId), IncludeDisabled>().flat_map(move |(entity, &id)| {
        let value = |&kind| Some((entity, id, kind, world.get_value(entity, kind)?));
        holders.iter().filter_map(value).collect::<Vec<_>>()
    })
}
