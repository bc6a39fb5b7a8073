//! Inserts a scene's components into entities, and stores whatever doesn't fit in [`Unrecognized`].

use std::borrow::Cow;
use std::cell::OnceCell;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Shape, Value};
use filbert_ecs::{ComponentId, ComponentInfo, WorldError};
use filbert_scene::{Scripts, StableId, StableIds};
use rustc_hash::FxHashMap;

use super::capture::component_order;
use super::diagnostic::{Diagnostic, Reported};
use super::values::{
    FollowedLinks, Normalizer, Preserved, Remainder, Renames, authored, changes_a_number,
};
use super::{MissingEntities, Origin, Scene, SceneComponent, SceneEntity, Unrecognized};
use crate::data::{Data, overbright_color, unknown_fields};
use crate::database::Assets;
use crate::error::Result;

/// Writes the components of one scene. It caches the asset links that it has followed, and logs
/// each diagnostic once.
pub(super) struct ComponentWriter<'a> {
    scene: &'a Scene,
    /// The entity of each of the scene's, in the same order.
    entities: &'a [Entity],
    /// The same by id. It is built when the first reference needs it.
    inside: OnceCell<FxHashMap<StableId, Entity>>,
    links_outside: bool,
    assets: Assets,
    links: FollowedLinks,
    /// By component id, the latest value that had no unknown field. The next is written over it.
    latest: Vec<Value>,
    reported: Reported,
    has_reported_color: bool,
}

impl<'a> ComponentWriter<'a> {
    pub fn new(
        scene: &'a Scene,
        entities: &'a [Entity],
        world: &World,
        links_outside: bool,
        reported: Reported,
    ) -> Self {
        Self {
            scene,
            entities,
            inside: OnceCell::new(),
            links_outside,
            assets: world.resource::<Assets>().cloned().unwrap_or_default(),
            links: FollowedLinks::default(),
            latest: Vec::new(),
            reported,
            has_reported_color: false,
        }
    }

    /// Gives an entity the components of `source`. `present` lists the components that the entity
    /// has already, and those that are equal aren't written again.
    pub fn fill(
        &mut self,
        world: &mut World,
        source: &SceneEntity,
        entity: Entity,
        present: &[SceneComponent],
    ) -> Result<()> {
        let (comments, missing_parent) = (source.comments.clone(), source.missing_parent.clone());
        let mut unrecognized = Unrecognized { comments, missing_parent, ..Default::default() };
        source
            .missing_parent_diagnostic(self.scene)
            .inspect(|diagnostic| self.reported.warn_once(diagnostic));
        // Each insertion may make a table, and the order of tables is part of the world's state. So
        // components go in as a save would list them, however they were written.
        let order = |a: &SceneComponent, b: &SceneComponent| component_order(&a.name, &b.name);
        let is_ready =
            source.shared.is_none() && source.components.is_sorted_by(|a, b| order(a, b).is_le());
        let (own, mut gathered) = match is_ready {
            true => (&source.components[..], Vec::new()),
            false => (&[][..], source.all_components()),
        };
        gathered.sort_by(|a, b| order(a, b));
        for component in own.iter().chain(gathered) {
            let (name, line) = (&component.name, source.line_of(component));
            let Some(info) = authored(world, name) else {
                self.report(Diagnostic::unknown_component(name), line);
                unrecognized.components.push(component.clone());
                continue;
            };
            let id = info.id();
            info.shape().inspect(|shape| self.check_colors(component, shape, line));
            let preserved =
                if present.iter().any(|it| it.name == *name && it.data == component.data) {
                    world.get::<Unrecognized>(entity).and_then(|old| old.values_of(name)).cloned()
                } else {
                    let preserved = self.insert(world, entity, id, &component.data, line);
                    preserved.map_err(|cause| self.scene.error(line, cause))?
                };
            if preserved.is_some() || !component.comments.is_empty() {
                unrecognized.remainders.push(Remainder {
                    component: world.components()[id].name().to_owned().into(),
                    preserved: preserved.map(Box::new),
                    comments: component.comments.clone(),
                });
            }
        }
        let failed = |cause| self.scene.error(source.line, cause);
        if let Some(link) = source.link.as_deref().cloned() {
            world.insert_one(entity, link).map_err(failed)?;
        }
        if unrecognized != Unrecognized::default() {
            world.insert_one(entity, unrecognized).map_err(failed)?;
        } else if world.has::<Unrecognized>(entity) {
            world.remove::<(Unrecognized,)>(entity).map_err(failed)?;
        }
        Ok(())
    }

    /// Inserts as much of a value as fits, and returns the rest.
    pub fn insert(
        &mut self,
        world: &mut World,
        entity: Entity,
        id: ComponentId,
        data: &Data,
        line: Origin<u32>,
    ) -> Result<Option<Preserved>, WorldError> {
        let (info, data) = (&world.components()[id], with_present_names(world, id, data));
        if let Some(value) = self.exact_value(world, info, &data) {
            match world.insert_value(entity, id, value) {
                Err(WorldError::BadValue { .. }) => {}
                outcome => return outcome.map(|()| None),
            }
        }
        let normalizer = Normalizer::with_links(world, self.links.clone());
        let fit = normalizer.fit(&world.components()[id], &data);
        fit.diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic, line));
        let mut value = Value::default();
        self.attach(world, &fit.accepted, &mut value);
        world.insert_value(entity, id, &value)?;
        let loaded = world.get_value(entity, id).map(|value| Data::from_owned(value, world));
        Ok(loaded
            .filter(|_| !fit.preserved.is_empty())
            .map(|loaded| Preserved { loaded, ..fit.preserved }))
    }

    /// What [`insert`](Self::insert) would apply to a new component, unless it would have to
    /// preserve or report anything.
    pub fn whole_value(&mut self, world: &World, id: ComponentId, data: &Data) -> Option<Value> {
        let (info, data) = (&world.components()[id], with_present_names(world, id, data));
        if let Some(value) = self.exact_value(world, info, &data) {
            return Some(value.clone());
        }
        let fit = Normalizer::with_links(world, self.links.clone()).fit(info, &data);
        let mut value = Value::default();
        self.attach(world, &fit.accepted, &mut value);
        (fit.preserved.is_empty() && fit.diagnostics.is_empty()).then_some(value)
    }

    /// The value of `data`, if a component that accepts it holds all of it exactly, so that nothing
    /// has to be preserved.
    fn exact_value(&mut self, world: &World, info: &ComponentInfo, data: &Data) -> Option<&Value> {
        let (index, shape) = (info.id().index(), info.shape().unwrap_or(&Shape::Dynamic));
        if self.latest.len() <= index {
            self.latest.resize_with(index + 1, Value::default);
        }
        let mut value = std::mem::take(&mut self.latest[index]);
        // Searching for unknown fields is slow, and needless if the names are the latest value's.
        let is_alike = self.attach(world, data, &mut value);
        if changes_a_number(info, data) || (!is_alike && unknown_fields(data, shape).is_some()) {
            return None;
        }
        self.latest[index] = value;
        Some(&self.latest[index])
    }

    /// Calls [`Data::attach_over`] with this scene's entities and assets.
    fn attach(&self, world: &World, data: &Data, value: &mut Value) -> bool {
        let outside = |id| match world.resource::<StableIds>()?.entity(id) {
            // Unless references may lead outside the scene, the id belongs to an unrelated entity
            // here. The reference is dropped, since saving the id would link the two at the next
            // load.
            Some(unrelated) => self.links_outside.then_some(unrelated),
            None => Some(world.resource::<MissingEntities>()?.handle(id)),
        };
        let ids = self.scene.entities.iter().map(|entity| entity.id);
        let pairs = || ids.clone().zip(self.entities.iter().copied()).collect();
        let entity = |id| self.inside.get_or_init(pairs).get(&id).copied().or_else(|| outside(id));
        data.attach_over(value, &entity, &mut |link| Some(self.links.follow(&self.assets, link)))
    }

    /// Warns of a colour channel above 1. It warns once for a file, since its other colours are
    /// likely to have the same mistake.
    fn check_colors(&mut self, component: &SceneComponent, shape: &Shape, line: Origin<u32>) {
        if self.scene.file.0.is_some()
            && !self.has_reported_color
            && let Some(cause) = overbright_color(&component.data, shape)
        {
            self.has_reported_color = true;
            log::warn!("{}", self.scene.error(line, format!("{}: {cause}", component.name)));
        }
    }

    fn report(&self, diagnostic: Diagnostic, line: Origin<u32>) {
        self.reported.warn_once(&diagnostic.at(self.scene, line));
    }
}

/// A component's data, with the present names of any scripts' classes and fields that it holds.
fn with_present_names<'d>(world: &World, id: ComponentId, data: &'d Data) -> Cow<'d, Data> {
    let mut data = Cow::Borrowed(data);
    if world.component_id::<Scripts>() == Some(id)
        && let Some(shape) = world.components()[id].shape()
        && let renames = Renames::of(world)
        && renames.affect_scripts()
    {
        renames.apply(data.to_mut(), shape);
    }
    data
}
