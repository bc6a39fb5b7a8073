//! A prefab in the form that is quickest to instantiate: its components' values, ready to copy.

use std::sync::Arc;

use filbert_ecs::Prototype;
use filbert_ecs::prelude::*;
use filbert_scene::{Keep, SceneWorld, ScriptShapes, StableId, StableIds};
use rustc_hash::FxHashSet;

use super::PrefabLink;
use super::template::{PrefabRef, Template};
use crate::data::Data;
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::scene::capture::component_order;
use crate::scene::component_writer::ComponentWriter;
use crate::scene::diagnostic::Reported;
use crate::scene::spawn::reported_in;
use crate::scene::values::authored;
use crate::scene::{Scene, SceneEntity};

/// The id of the instance that a prefab is compiled from. No id that derives from it is kept.
const SAMPLE: StableId = StableId(0x7361_6d70_6c65_2121);

/// One prefab, compiled for one world's types.
pub(super) struct CompiledPrefab {
    /// The instance's entities, depth first. It is empty unless the prefab is copyable.
    prototype: Prototype,
    /// Whether copying gives a whole instance. It doesn't if the prefab has something that is only
    /// kept for the next save: a component or value that doesn't fit, or a dead reference.
    is_copyable: bool,
    /// The entities after the root.
    parts: Vec<CompiledPart>,
    has_links: bool,
    template: Arc<Template>,
    /// The scripts' classes, whose former names have been replaced in the values.
    script_shapes: Option<ScriptShapes>,
}

struct CompiledPart {
    /// Its id in the prefab.
    id: StableId,
    /// Its parent's index in the prototype.
    parent: usize,
}

impl CompiledPrefab {
    /// Expands one instance as loading a scene would, and keeps the values. The world's state is
    /// left as it is, so it never shows whether a prefab had been compiled already.
    pub fn new(world: &mut World, assets: &Assets, prefab: PrefabRef) -> Result<Self> {
        let reported = reported_in(world);
        let mut sample = Scene::default();
        sample.entities.push(SceneEntity::instance(SAMPLE, prefab, assets));
        let expansion = sample.expansion(world)?.overridden();
        expansion.diagnostics.iter().for_each(|diagnostic| reported.warn_once(diagnostic));
        let (scene, nodes) = (&*expansion.scene, expansion.scene.depth_first()?);

        let mut indices = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(index, node)| indices[node.entity] = index);
        let link = |index: usize| scene.entities[index].link.as_deref();
        let parts = nodes.iter().filter_map(|node| {
            Some(CompiledPart { id: link(node.entity)?.part?, parent: indices[node.parent?] })
        });
        let source = link(nodes[0].entity).and_then(|link| link.source.as_ref());
        let is_relation = |name: &str| {
            authored(world, name).is_some_and(|info| world.relation_ids().any(|id| id == info.id()))
        };
        let mut components = scene.entities.iter().flat_map(SceneEntity::all_components);
        let prototype = prototype_of(scene, &indices, world, reported.clone());
        Ok(Self {
            is_copyable: prototype.is_some(),
            prototype: prototype.unwrap_or_else(|| Prototype::new(world, 0)),
            parts: parts.collect(),
            has_links: components.any(|component| is_relation(&component.name)),
            template: source.expect("an expanded instance has a source").template.clone(),
            script_shapes: world.resource().cloned(),
        })
    }

    /// Whether the world's components and scripts' classes are those that it was compiled for.
    #[inline(always)]
    pub fn fits(&self, world: &World) -> bool {
        self.prototype.fits(world)
            && match (&self.script_shapes, world.resource::<ScriptShapes>()) {
                (Some(then), Some(now)) => then.is(now),
                (then, now) => then.is_none() && now.is_none(),
            }
    }

    /// Whether the prefab, or one that is nested in it, has changed.
    pub fn is_outdated(&self, assets: &Assets) -> bool {
        self.template.is_outdated(assets)
    }

    /// Whether [`spawn`](Self::spawn) can make an instance with this id. It can't if a part's id is
    /// taken.
    #[inline]
    pub fn can_spawn(&self, ids: &StableIds, instance: StableId) -> bool {
        self.is_copyable && self.part_ids(instance).all(|id| ids.entity(id).is_none())
    }

    fn part_ids(&self, instance: StableId) -> impl Iterator<Item = StableId> {
        self.parts.iter().map(move |part| PrefabLink::part_id(instance, part.id))
    }

    /// Makes an instance, and returns its root. `entities` is scratch space.
    pub fn spawn(
        &self,
        world: &mut World,
        instance: StableId,
        parent: Option<Entity>,
        entities: &mut Vec<Entity>,
    ) -> Result<Entity> {
        let mut build = |world: &mut World| {
            let set_ids = |hook: &mut Hook<'_>, entities: &[Entity]| {
                let ids = std::iter::once(instance).chain(self.part_ids(instance));
                for (&entity, id) in entities.iter().zip(ids) {
                    *hook.get_mut(entity).expect("each has an id in the prototype") = id;
                }
            };
            world.spawn_prototype(&self.prototype, entities, set_ids).map_err(Error::new)?;
            let root = parent.map(|parent| (entities[0], parent));
            let parts = self.parts.iter().zip(&entities[1..]);
            let links = parts.map(|(part, &child)| (child, entities[part.parent]));
            root.into_iter().chain(links).try_for_each(|(child, parent)| {
                world.set_parent(child, Some(parent), Keep::Local).map_err(Error::new)
            })
        };
        let built = if self.has_links {
            let reported = reported_in(world);
            Scene::default().link_after(world, &reported, build)
        } else {
            build(world)
        };
        if built.is_err() {
            entities.iter().rev().for_each(|&entity| _ = world.despawn(entity));
        }
        built.map(|()| entities[0])
    }
}

/// The prototype of an expanded instance, unless something in it would have to be preserved.
/// `indices` gives each of the scene's entities its index in the prototype.
fn prototype_of(
    scene: &Scene,
    indices: &[usize],
    world: &World,
    reported: Reported,
) -> Option<Prototype> {
    let ids = FxHashSet::from_iter(scene.entities.iter().map(|entity| entity.id));
    let is_dead = |data: &Data| matches!(data, Data::Entity(Some(id)) if !ids.contains(id));
    let placeholders = Vec::from_iter(indices.iter().map(|&index| Prototype::placeholder(index)));
    let mut writer = ComponentWriter::new(scene, &placeholders, world, false, reported);
    let mut prototype = Prototype::new(world, indices.len());
    for (entity, &index) in scene.entities.iter().zip(indices) {
        prototype.insert(world, index, StableId::default()).ok()?;
        let mut components = entity.all_components();
        components.sort_by(|a, b| component_order(&a.name, &b.name));
        for component in components {
            if component.data.any(&is_dead) {
                return None;
            }
            let id = authored(world, &component.name)?.id();
            let value = writer.whole_value(world, id, &component.data)?;
            prototype.insert_value(world, index, id, &value).ok()?;
        }
        prototype.insert(world, index, entity.link.as_deref()?.clone()).ok()?;
    }
    Some(prototype)
}
