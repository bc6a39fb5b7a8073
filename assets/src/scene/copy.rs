//! Copies a scene from one world to another by whole columns, rather than through a [`Scene`].

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder};
use filbert_ecs::{ComponentId, ComponentInfo, Role, WorldError};
use filbert_scene::{Hierarchy, Keep, SceneWorld, StableId, StableIds};
use rustc_hash::FxHashMap;

use super::capture::component_order;
use super::links::link_after;
use super::{Extras, MissingEntities, PrefabLink, Scene, Unrecognized};
use crate::error::{Error, Result};

/// The ids of an archetype's saved components, in the source world and in the target. `StableId` is
/// first, and the rest are in a file's order.
type Columns = Vec<(ComponentId, ComponentId)>;

impl Scene {
    /// Gives `target` the scene that `source` holds. The result is that of
    /// [`capture`](Self::capture) and [`spawn`](Self::spawn), down to the order of entities and
    /// tables, but many times faster where the two worlds agree on their components.
    pub fn copy(source: &World, target: &mut World) -> Result<()> {
        let entities = depth_first(source);
        let runs = entities
            .chunk_by(|&a, &b| std::ptr::eq(source.components_of(a), source.components_of(b)));
        let archetypes = archetypes(source, target, runs.clone().map(|run| run[0]));
        let Some((archetypes, externals)) = archetypes.zip(externals(source, target)) else {
            return Self::capture(source).spawn(target).map(drop);
        };
        let slots = entities.iter().map(|entity| entity.index() as usize + 1).max();
        let mut archetypes: FxHashMap<_, _> =
            archetypes.into_iter().map(|(key, it)| (key, (it, true))).collect();
        let copy_all = |target: &mut World| -> Result<()> {
            let copies = vec![Entity::DANGLING; slots.unwrap_or(0)];
            let mut copier = Copier { source, target, externals, copies, encoders: Vec::new() };
            for run in runs {
                let Some((columns, is_new)) = archetypes.get_mut(source.components_of(run[0]))
                else {
                    continue;
                };
                // An archetype's first entity is built one component at a time, so that tables are
                // created in the same order as in a load.
                let (first, rest) = run.split_at(usize::from(std::mem::take(is_new)));
                first.iter().try_for_each(|&entity| copier.one(entity, columns))?;
                copier.many(rest, columns)?;
            }
            copier.remap_references(&entities);
            Ok(())
        };
        link_after(target, copy_all).0?;
        target.insert_transient(source.resource::<Extras>().cloned().unwrap_or_default());
        Ok(())
    }
}

fn depth_first(world: &World) -> Vec<Entity> {
    let Some(hierarchy) = world.resource::<Hierarchy>() else { return Vec::new() };
    let (mut order, mut stack) = (Vec::new(), Vec::from_iter(hierarchy.roots().rev()));
    while let Some(entity) = stack.pop() {
        if world.has::<StableId>(entity) {
            order.push(entity);
            stack.extend(hierarchy.children(entity).rev());
        }
    }
    order
}

/// The columns to copy for each archetype of these entities. Returns `None` if the target holds a
/// scene already, or would read some component differently from the source.
fn archetypes<'s>(
    source: &'s World,
    target: &World,
    entities: impl Iterator<Item = Entity>,
) -> Option<FxHashMap<&'s [ComponentId], Columns>> {
    let is_empty = target.resource::<Hierarchy>()?.roots().next().is_none();
    let preserved = source.iter_filtered::<&Unrecognized, IncludeDisabled>();
    let mut unknown = preserved.flat_map(Unrecognized::component_names);
    if !is_empty
        || target.resource::<MissingEntities>().is_none()
        || unknown.any(|name| target.components().by_name(name).is_some())
    {
        return None;
    }
    let ids = (source.component_id::<StableId>()?, target.component_id::<StableId>()?);
    let mut found = FxHashMap::default();
    for components in entities.map(|entity| source.components_of(entity)) {
        if found.contains_key(components) {
            continue;
        }
        let mut saved: Vec<_> = components.iter().map(|&id| &source.components()[id]).collect();
        saved.retain(|info| info.role() == Role::Authored);
        saved.sort_by(|a, b| component_order(a.name(), b.name()));
        let pairs = saved.into_iter().map(|info| with_twin(info, target));
        found.insert(components, [Some(ids)].into_iter().chain(pairs).collect::<Option<_>>()?);
    }
    Some(found)
}

/// The ids of the authored flags and relationships in both worlds, in a file's order. Returns `None`
/// if the target would read one differently.
fn externals(source: &World, target: &World) -> Option<Vec<(ComponentId, ComponentId)>> {
    let all = source.components();
    let flags = all.iter().filter(|info| info.is_flag() && info.role() == Role::Authored);
    let mut saved = Vec::from_iter(flags.chain(source.relation_ids().map(|id| &all[id])));
    saved.sort_by(|a, b| component_order(a.name(), b.name()));
    saved.into_iter().map(|info| with_twin(info, target)).collect()
}

/// A component's id, and that of the target's component with the same name and shape.
fn with_twin(info: &ComponentInfo, target: &World) -> Option<(ComponentId, ComponentId)> {
    let twin = target.components().by_name(info.name())?;
    let is_alike = twin.role() == Role::Authored && twin.shape() == info.shape();
    is_alike.then_some((info.id(), twin.id()))
}

struct Copier<'a> {
    source: &'a World,
    target: &'a mut World,
    /// What an entity may have besides its table's columns.
    externals: Vec<(ComponentId, ComponentId)>,
    /// Each entity's copy, by the index of the original.
    copies: Vec<Entity>,
    encoders: Vec<Encoder>,
}

impl Copier<'_> {
    fn encode(&mut self, entities: &[Entity], columns: &Columns) {
        self.encoders.resize_with(self.encoders.len().max(columns.len()), Encoder::new);
        for (out, &(id, _)) in self.encoders.iter_mut().zip(columns) {
            out.clear();
            entities.iter().for_each(|&entity| _ = self.source.encode_component(entity, id, out));
        }
    }

    fn one(&mut self, entity: Entity, columns: &Columns) -> Result<()> {
        self.encode(&[entity], columns);
        let mut values = columns.iter().zip(&self.encoders).map(|(id, it)| (id.1, it.as_bytes()));
        let id = Vec::from_iter(values.next());
        let copy = self.target.spawn_encoded(1, &id).map_err(Error::new)?[0];
        for (id, bytes) in values {
            self.target.insert_encoded(copy, id, &mut Decoder::new(bytes)).map_err(Error::new)?;
        }
        self.finish(entity, copy)
    }

    fn many(&mut self, entities: &[Entity], columns: &Columns) -> Result<()> {
        self.encode(entities, columns);
        let values = columns.iter().zip(&self.encoders).map(|(id, it)| (id.1, it.as_bytes()));
        let copies = self.target.spawn_encoded(entities.len(), &Vec::from_iter(values));
        let mut pairs = entities.iter().zip(copies.map_err(Error::new)?);
        pairs.try_for_each(|(&entity, copy)| self.finish(entity, copy))
    }

    fn finish(&mut self, entity: Entity, copy: Entity) -> Result<()> {
        self.copies[entity.index() as usize] = copy;
        for &(id, twin) in &self.externals {
            // There is an encoder, since every entity has a column of stable ids.
            let out = &mut self.encoders[0];
            out.clear();
            if self.source.encode_component(entity, id, out) {
                let input = &mut Decoder::new(out.as_bytes());
                self.target.insert_encoded(copy, twin, input).map_err(Error::new)?;
            }
        }
        self.carry::<PrefabLink>(entity, copy).map_err(Error::new)?;
        self.carry::<Unrecognized>(entity, copy).map_err(Error::new)?;
        let parent = self.source.resource::<Hierarchy>().and_then(|all| all.parent(entity));
        let Some(parent) = parent.map(|parent| self.copies[parent.index() as usize]) else {
            return Ok(());
        };
        self.target.set_parent(copy, Some(parent), Keep::Local).map_err(Error::new)
    }

    fn carry<T: Clone + Send + Sync + 'static>(
        &mut self,
        from: Entity,
        to: Entity,
    ) -> Result<(), WorldError> {
        self.source.get::<T>(from).map_or(Ok(()), |value| self.target.insert_one(to, value.clone()))
    }

    fn remap_references(&mut self, entities: &[Entity]) {
        let mut missing_entities = FxHashMap::default();
        for (handle, id) in self
            .source
            .resource::<MissingEntities>()
            .map(MissingEntities::pairs)
            .unwrap_or_default()
        {
            let found = self.target.resource::<StableIds>().and_then(|ids| ids.entity(id));
            missing_entities.insert(handle, found.ok_or(id));
        }
        // References are visited in the same order as in a load, since that decides the stand-in
        // handles.
        let Some(handles) = self.target.remove_resource::<MissingEntities>() else { return };
        for entity in entities {
            self.target.map_entities(self.copies[entity.index() as usize], |old| {
                let copy =
                    self.copies.get(old.index() as usize).filter(|_| self.source.contains(old));
                let missing =
                    || Some(missing_entities.get(&old)?.unwrap_or_else(|id| handles.handle(id)));
                copy.copied().or_else(missing).unwrap_or(Entity::DANGLING)
            });
        }
        self.target.insert_transient(handles);
    }
}
