//! From a scene to a world.

use std::borrow::Cow;

use filbert_ecs::Role;
use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Shape, Value};
use filbert_scene::{AssetId, Keep, SceneWorld, StableId, StableIds};
use rustc_hash::{FxHashMap, FxHashSet};

use super::order::Step;
use super::unrecognized::{Remainder, unknown_fields};
use super::{Absent, Scene, SceneComponent, SceneEntity, Unrecognized, overbright_color};
use crate::Assets;
use crate::data::{AssetLink, Data};
use crate::error::{Error, Result};

/// Where a scene's roots go, and what its references to entities outside it mean.
#[derive(Clone, Copy)]
enum Target {
    /// After the world's roots. It is a whole scene, so outside references are dead.
    World,
    /// Among an entity's children, or the roots. Outside references are to the world's entities.
    Among { parent: Option<Entity>, index: Option<usize> },
}

impl Scene {
    /// Adds the whole scene to a world and returns its roots. Entities keep their ids, except
    /// those that the world already has. On an error the world keeps just the entities it had.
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
        if world.resource::<Absent>().is_none() {
            let assets = world.resource::<Assets>().cloned().unwrap_or_default();
            crate::install(world, &mut Schedule::new(), assets);
        }
        if let (Target::World, Some(assets)) = (target, world.resource::<Assets>()) {
            assets.forget_survey();
        }
        if self.entities.iter().any(|entity| entity.link.is_some()) {
            // It was copied out of a world, and its prefabs may have changed since.
            world.insert_transient(crate::SeenRevision(u64::MAX));
        }
        let expanded = self.expand(world)?;
        let scene = expanded.with_free_ids(world)?;
        let steps = scene.depth_first()?;
        // All exist before any is filled in, since references may point forwards.
        let mut entities = vec![Entity::DANGLING; steps.len()];
        for step in &steps {
            entities[step.entity] = world.spawn((scene.entities[step.entity].id,));
        }
        if let Err(error) = scene.build(world, &steps, &entities, target) {
            entities.iter().rev().for_each(|&entity| _ = world.despawn(entity));
            return Err(error);
        }
        let roots = steps.iter().filter(|step| step.parent.is_none());
        Ok(roots.map(|step| entities[step.entity]).collect())
    }

    /// The scene with new ids in place of those that the world already has.
    fn with_free_ids(&self, world: &mut World) -> Result<Cow<'_, Self>> {
        let ids = world.resource_mut::<StableIds>().ok_or_else(|| {
            Error::new("the world cannot hold a scene: `filbert_scene::install` was not called")
        })?;
        let own = || self.entities.iter().map(|entity| entity.id);
        let taken: Vec<_> = own().filter(|&id| ids.entity(id).is_some()).collect();
        if taken.is_empty() {
            return Ok(Cow::Borrowed(self));
        }
        let own: FxHashSet<_> = own().collect();
        let free = std::iter::repeat_with(|| ids.next_id()).filter(|id| !own.contains(id));
        let mut scene = self.clone();
        scene.map_ids(&taken.into_iter().zip(free).collect());
        Ok(Cow::Owned(scene))
    }

    fn build(
        &self,
        world: &mut World,
        steps: &[Step],
        entities: &[Entity],
        target: Target,
    ) -> Result<()> {
        let mut filler = Filler::new(self, entities, world, matches!(target, Target::Among { .. }));
        let mut roots = 0;
        for step in steps {
            let (source, entity) = (&self.entities[step.entity], entities[step.entity]);
            filler.fill(world, source, entity, &[])?;
            let placed = match (step.parent, target) {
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

/// Gives entities their components, remembering what it has looked up and reported.
pub(super) struct Filler<'a> {
    scene: &'a Scene,
    inside: FxHashMap<StableId, Entity>,
    links_outside: bool,
    assets: Assets,
    links: FxHashMap<AssetLink, AssetId>,
    reported: FxHashSet<&'a str>,
    has_reported_color: bool,
}

impl<'a> Filler<'a> {
    pub fn new(scene: &'a Scene, entities: &[Entity], world: &World, links_outside: bool) -> Self {
        Self {
            scene,
            inside: scene.entities.iter().map(|it| it.id).zip(entities.iter().copied()).collect(),
            links_outside,
            assets: world.resource::<Assets>().cloned().unwrap_or_default(),
            links: FxHashMap::default(),
            reported: FxHashSet::default(),
            has_reported_color: false,
        }
    }

    /// `present` is what the entity has already, which isn't written again.
    pub fn fill(
        &mut self,
        world: &mut World,
        source: &'a SceneEntity,
        entity: Entity,
        present: &[SceneComponent],
    ) -> Result<()> {
        let mut left = Unrecognized { comments: source.comments.clone(), ..Default::default() };
        for component in &source.components {
            let name = &component.name;
            let info = world.components().by_name(name);
            let info = info.filter(|info| info.role() == Role::Authored);
            let Some(info) = info else {
                self.report(component, || format!("unknown component `{name}`"));
                left.components.push(component.clone());
                continue;
            };
            let fields = info.shape().and_then(|shape| unknown_fields(&component.data, shape));
            if let Some(fields) = &fields {
                self.report(component, || format!("`{name}` has no field for {fields}"));
            }
            info.shape().inspect(|shape| self.check_colors(component, shape));
            if fields.is_some() || !component.comments.is_empty() {
                let (name, comments) = (info.name().to_owned().into(), component.comments.clone());
                left.remainders.push(Remainder { component: name, fields, comments });
            }
            if present.iter().any(|it| it.name == *name && it.data == component.data) {
                continue;
            }
            let (id, value) = (info.id(), self.value(world, &component.data));
            world
                .insert_value(entity, id, &value)
                .map_err(|cause| self.scene.error(component.line, cause))?;
        }
        if let Some(link) = source.link.as_deref().cloned() {
            world.insert_one(entity, link).map_err(|cause| self.scene.error(source.line, cause))?;
        }
        if left != Unrecognized::default() {
            world.insert_one(entity, left).map_err(|cause| self.scene.error(source.line, cause))?;
        }
        Ok(())
    }

    fn value(&mut self, world: &World, data: &Data) -> Value {
        let outside = |id| match world.resource::<StableIds>()?.entity(id) {
            // The id means another entity here, so keeping it would mislead the next load.
            Some(stranger) => self.links_outside.then_some(stranger),
            None => Some(world.resource::<Absent>()?.handle(id)),
        };
        let entity = |id| self.inside.get(&id).copied().or_else(|| outside(id));
        data.attach(&entity, &mut |link| {
            if !self.links.contains_key(link) {
                self.links.insert(link.clone(), self.assets.follow(link));
            }
            self.links.get(link).copied()
        })
    }

    /// Warns once for a file, whose other colours are likely to be written the same way.
    fn check_colors(&mut self, component: &SceneComponent, shape: &Shape) {
        if self.scene.file.0.is_some()
            && !self.has_reported_color
            && let Some(cause) = overbright_color(&component.data, shape)
        {
            self.has_reported_color = true;
            let cause = format!("{}: {cause}", component.name);
            log::warn!("{}", self.scene.error(component.line, cause));
        }
    }

    /// Warns once for each component's name, as it may be misspelt. A copy made for play or for
    /// undo has no file, and stays quiet.
    fn report(&mut self, component: &'a SceneComponent, what: impl FnOnce() -> String) {
        if self.scene.file.0.is_some() && self.reported.insert(&component.name) {
            let cause = format!("{}; it is kept, but does nothing", what());
            log::warn!("{}", self.scene.error(component.line, cause));
        }
    }
}
