//! Brings a world's instances up to date with their prefabs, in place.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_scene::{Keep, SceneWorld, StableId, StableIds};
use rustc_hash::{FxHashMap, FxHashSet};

use super::PrefabLink;
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::scene::component_writer::ComponentWriter;
use crate::scene::missing_entities::MissingEntities;
use crate::scene::spawn::reported_in;
use crate::scene::values::Normalizer;
use crate::scene::{Scene, SceneComponent, SceneEntity};

/// Updates the instances whose prefabs have changed. Entities that stay keep their handles, and
/// components that didn't change aren't written.
pub(crate) fn refresh_instances(world: &mut World, assets: &Assets) -> Result<()> {
    let mut cache = FxHashMap::default();
    let links = world.iter_filtered::<(Entity, &PrefabLink), IncludeDisabled>();
    let outdated = links.filter_map(|(entity, link)| {
        let template = &link.source.as_ref()?.template;
        let cached = cache.entry(Arc::as_ptr(template));
        cached.or_insert_with(|| template.is_outdated(assets)).then_some(entity)
    });
    let before = Scene::capture_trees(world, &outdated.collect::<Vec<_>>());
    if before.entities.is_empty() {
        return Ok(());
    }
    let mut collapsed = before.clone();
    let own_ids = collapsed.collapse(world);
    let expansion = collapsed.expansion(world)?.overridden();
    let reported = reported_in(world);
    expansion.diagnostics.iter().for_each(|diagnostic| reported.warn_once(diagnostic));
    let mut after = expansion.scene.into_owned();
    after.map_ids(&own_ids);

    let in_world = |id: &StableId| own_ids.get(id).copied().unwrap_or(*id);
    let redirects = expansion.redirects.iter();
    let redirects: Vec<_> = redirects
        .filter_map(|(old, new)| Some((find(world, in_world(old))?, in_world(new))))
        .collect();
    let rebuilt: FxHashSet<_> = rebuild(world, &before, after)?.into_iter().collect();
    let redirects = redirects.into_iter().filter_map(|(old, new)| Some((old, find(world, new)?)));
    redirect_references(world, &redirects.collect(), &rebuilt);
    Ok(())
}

fn find(world: &World, id: StableId) -> Option<Entity> {
    world.resource::<StableIds>()?.entity(id)
}

impl Scene {
    /// Updates the world in place, so that the trees under this scene's roots match this scene.
    /// Returns those trees as they were before. An entity that becomes a part of an instance keeps
    /// its id.
    pub fn overwrite(&self, world: &mut World) -> Result<Self> {
        let find = |id| find(world, id);
        let ids = |scene: &Self| FxHashSet::from_iter(scene.entities.iter().map(|it| it.id));
        let roots = self.entities.iter().filter(|it| it.parent.is_none()).map(|root| root.id);
        let entities = roots.clone().map(find).collect::<Option<Vec<_>>>();
        let entities = entities.ok_or_else(|| Error::new("the entity is not in the scene"))?;
        let before = Self::capture_trees(world, &entities);
        let mut after = self.expand(world)?.into_owned();
        let own_ids = before.clone().collapse(world);
        after.map_ids(&own_ids);

        let (old, new) = (ids(&before), ids(&after));
        // A prefab names a nested instance's part by its derived id, even if the part has another
        // id in this world.
        let saved_ids: FxHashMap<_, _> =
            own_ids.iter().map(|(&saved, &own)| (own, saved)).collect();
        let as_part =
            |root, id| PrefabLink::part_id(root, saved_ids.get(&id).copied().unwrap_or(id));
        let as_parts =
            roots.flat_map(|root| old.difference(&new).map(move |&id| (as_part(root, id), id)));
        after.map_ids(&as_parts.filter(|(part, _)| !old.contains(part)).collect());
        if ids(&after).difference(&old).any(|&id| find(id).is_some()) {
            return Err(Error::new("a part has been moved out of it; move that back or delete it"));
        }
        rebuild(world, &before, after)?;
        self.ask_for_refresh(world);
        Ok(before)
    }
}

/// Turns the trees that were captured as `before` into `after`, which holds no instances, and
/// returns their entities.
fn rebuild(world: &mut World, before: &Scene, mut after: Scene) -> Result<Vec<Entity>> {
    let nodes = after.depth_first()?;
    // Only complete values can be compared with those that the entities have.
    let normalizer = Normalizer::new(world);
    for component in after.entities.iter_mut().flat_map(|entity| &mut entity.components) {
        component.data = normalizer.complete(&component.name, &component.data).0.data;
    }

    let entities: Vec<_> = (after.entities.iter())
        .map(|entity| find(world, entity.id).unwrap_or_else(|| world.spawn((entity.id,))))
        .collect();
    let was: FxHashMap<_, _> = before.entities.iter().map(|entity| (entity.id, entity)).collect();
    let reported = reported_in(world);
    let mut writer = ComponentWriter::new(&after, &entities, world, true, reported.clone());
    after.link_after(world, &reported, |world| -> Result<()> {
        for node in &nodes {
            let (new, entity) = (&after.entities[node.entity], entities[node.entity]);
            let old = was.get(&new.id).map_or(&[][..], |old| &old.components);
            remove_dropped(world, entity, old, new);
            writer.fill(world, new, entity, old)?;
            if let Some(parent) = node.parent.map(|parent| entities[parent]) {
                world.set_parent(entity, Some(parent), Keep::Local).map_err(Error::new)?;
            }
        }
        Ok(())
    })?;
    let staying: FxHashSet<StableId> = after.entities.iter().map(|entity| entity.id).collect();
    let mut leaving = Vec::new();
    for gone in before.entities.iter().rev().filter(|entity| !staying.contains(&entity.id)) {
        let Some(entity) = find(world, gone.id) else { continue };
        world
            .resource::<MissingEntities>()
            .inspect(|missing_entities| missing_entities.remember(entity, gone.id));
        leaving.push(entity);
    }
    world.despawn_keeping_links(&leaving);
    if after.entities.iter().any(|entity| !was.contains_key(&entity.id)) {
        revive_references(world);
    }
    Ok(entities)
}

/// Redirects references to missing entities, for any of those entities that now exist.
fn revive_references(world: &mut World) {
    let (Some(missing_entities), Some(ids)) =
        (world.resource::<MissingEntities>(), world.resource::<StableIds>())
    else {
        return;
    };
    let pairs = missing_entities.pairs().into_iter();
    let arrived: FxHashMap<_, _> =
        pairs.filter_map(|(old, id)| Some((old, ids.entity(id)?))).collect();
    redirect_references(world, &arrived, &FxHashSet::default());
}

fn redirect_references(
    world: &mut World,
    new: &FxHashMap<Entity, Entity>,
    except: &FxHashSet<Entity>,
) {
    if !new.is_empty() {
        let all = world.iter_filtered::<Entity, IncludeDisabled>();
        for entity in Vec::from_iter(all.filter(|entity| !except.contains(entity))) {
            world.map_entities(entity, |old| new.get(&old).copied().unwrap_or(old));
        }
    }
}

fn remove_dropped(world: &mut World, entity: Entity, old: &[SceneComponent], new: &SceneEntity) {
    for dropped in old.iter().filter(|old| new.component(&old.name).is_none()) {
        if let Some(id) = world.components().by_name(&dropped.name).map(|info| info.id()) {
            _ = world.remove_by_id(entity, id);
        }
    }
    if new.link.is_none() {
        _ = world.remove::<(PrefabLink,)>(entity);
    }
}
