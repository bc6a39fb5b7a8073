//! Packed scenes: entities grouped by their components, with each component as one column.

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::{Decoder, Encoder};
use filbert_ecs::{ComponentId, Role};
use filbert_scene::{AssetId, Hierarchy, Keep, SceneWorld, StableId, StableIds};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use super::layout_hash::{has_layout, layout_hash};
use super::links::link_after;
use super::{MissingEntities, Scene};
use crate::error::{Error, Result};
use crate::limits;
use crate::pack::{Content, Pack, PackWriter, damaged, decode, encode};

/// A scene as a pack stores it. Entities are numbered in order, group after group.
#[derive(Serialize, Deserialize)]
struct Stored<'a> {
    #[serde(borrow)]
    groups: Vec<Group<'a>>,
    ids: Vec<u64>,
    /// Each entity and its parent, depth first.
    tree: Vec<(u32, Option<u32>)>,
    /// The entities that refer to others.
    referrers: Vec<u32>,
    /// Pairs of an encoded entity handle and the stable id that it stands for.
    targets: Vec<(u64, u64)>,
}

#[derive(Serialize, Deserialize)]
struct Group<'a> {
    count: u32,
    /// A component's name, the hash of its layout, and its values.
    #[serde(borrow)]
    columns: Vec<(&'a str, u64, &'a [u8])>,
}

/// For each column's name and layout hash, the world's component with that name and layout, if any.
type Components<'a> = FxHashMap<(&'a str, u64), Option<ComponentId>>;

/// A group's components, and its entities.
type Members = (Vec<ComponentId>, Vec<Entity>);

impl PackWriter<'_> {
    /// Adds a scene, by spawning it in `world`, which is empty and has the game's components.
    /// What the world doesn't recognise is left out.
    pub fn add_scene(&mut self, name: &str, scene: &Scene, mut world: World) -> Result<()> {
        let roots = scene.spawn(&mut world)?;
        self.add(AssetId::NONE, name, Content::Scene, &cook(&mut world, &roots))
    }
}

impl Pack {
    /// Adds a scene to a world, as [`Scene::spawn`] would, and returns its roots. If a component's
    /// fields have changed since the pack was cooked, the scene is read from its text, which is slower.
    /// A scene from [`PackWriter::add_scene`] has no text, and is then refused.
    pub fn spawn_scene(&self, name: &str, world: &mut World) -> Result<Vec<Entity>> {
        let missing = || Error::about(self.path(), format!("it has no {name}"));
        let packed = self.scene(name).ok_or_else(missing)?;
        let in_pack = |error: Error| packed.error(error.cause());
        let bytes = packed.bytes().map_err(in_pack)?;
        let stored: Stored<'_> = decode(&bytes).map_err(in_pack)?;
        let components = stored.components(world);
        if components.values().any(Option::is_none)
            && let Some(text) = self.prefab_named(name)
        {
            return text.prefab(Scene::from_text)?.spawn(world);
        }
        spawn(&stored, &components, world).map_err(in_pack)
    }
}

fn cook(world: &mut World, roots: &[Entity]) -> Vec<u8> {
    let hierarchy = world.resource::<Hierarchy>().expect("a scene was spawned here");
    let order = roots.iter().flat_map(|&root| hierarchy.subtree(root));
    let order = order.filter(|&(entity, _)| world.has::<StableId>(entity));
    let tree: Vec<_> = order.map(|(entity, _)| (entity, hierarchy.parent(entity))).collect();

    let (mut members, mut indices) = (Vec::new(), FxHashMap::default());
    for &(entity, _) in &tree {
        let components = authored(world, world.components_of(entity).iter().copied());
        let index = *indices.entry(components.clone()).or_insert(members.len());
        members.extend((index == members.len()).then_some((components, Vec::new())));
        members[index].1.push(entity);
    }
    let members = split_by_externals(world, members);
    let entities: Vec<Entity> = members.iter().flat_map(|(_, all)| all).copied().collect();
    let numbers: FxHashMap<_, u32> = entities.iter().copied().zip(0..).collect();
    let (mut referrers, mut handles) = (Vec::new(), Vec::new());
    for &entity in &entities {
        let before = handles.len();
        world.map_entities(entity, |target| {
            handles.push(target);
            target
        });
        referrers.extend((handles.len() > before).then(|| numbers[&entity]));
    }
    handles.sort_unstable();
    handles.dedup();

    let id = |entity| {
        world.get(entity).copied().or_else(|| world.resource::<MissingEntities>()?.id(entity))
    };
    let column = |component, entities: &[Entity]| {
        let mut out = Encoder::new();
        entities.iter().for_each(|&entity| _ = world.encode_component(entity, component, &mut out));
        (&world.components()[component], out.into_bytes())
    };
    let encoded: Vec<Vec<_>> = (members.iter())
        .map(|(components, all)| components.iter().map(|&id| column(id, all)).collect())
        .collect();
    let groups = members.iter().zip(&encoded).map(|((_, all), columns)| Group {
        count: all.len() as u32,
        columns: columns
            .iter()
            .map(|(it, bytes)| (it.name(), layout_hash(it), &bytes[..]))
            .collect(),
    });
    let number = |entity| numbers.get(&entity).copied();
    encode(&Stored {
        groups: groups.collect(),
        ids: entities.iter().filter_map(|&entity| id(entity)).map(|id: StableId| id.0).collect(),
        tree: tree.iter().map(|&(it, parent)| (numbers[&it], parent.and_then(number))).collect(),
        referrers,
        targets: handles.iter().filter_map(|&it| Some((it.to_bits(), id(it)?.0))).collect(),
    })
}

fn authored(world: &World, ids: impl Iterator<Item = ComponentId>) -> Vec<ComponentId> {
    ids.filter(|&id| world.components()[id].role() == Role::Authored).collect()
}

/// Splits each group wherever its entities' flags or kinds of link change, and gives those columns
/// too. Gathering like entities would make fewer groups, but change the order of a table's rows.
fn split_by_externals(world: &World, groups: Vec<Members>) -> Vec<Members> {
    let externals = |entity| authored(world, world.external_components_of(entity));
    let mut split = Vec::new();
    for (components, entities) in groups {
        let runs = entities.chunk_by(|&a, &b| externals(a) == externals(b));
        split
            .extend(runs.map(|run| ([&components[..], &externals(run[0])].concat(), run.to_vec())));
    }
    split
}

fn spawn(
    stored: &Stored<'_>,
    components: &Components<'_>,
    world: &mut World,
) -> Result<Vec<Entity>> {
    let count = stored.groups.iter().map(|group| group.count as usize).sum::<usize>();
    if count != stored.ids.len() || count > limits::ENTITIES {
        return Err(damaged());
    }
    let mut entities = Vec::with_capacity(count);
    let (roots, _) = link_after(world, |world| stored.build(components, world, &mut entities));
    if roots.is_err() {
        entities.iter().rev().for_each(|&entity| _ = world.despawn(entity));
    }
    roots
}

impl Stored<'_> {
    /// Finds each component once, however many groups have it, since hashing a layout is slow.
    fn components(&self, world: &World) -> Components<'_> {
        let mut components = Components::default();
        for &(name, hash, _) in self.groups.iter().flat_map(|group| &group.columns) {
            components.entry((name, hash)).or_insert_with(|| {
                let info = world.components().by_name(name)?;
                has_layout(info, hash).then(|| info.id())
            });
        }
        components
    }

    fn build(
        &self,
        components: &Components<'_>,
        world: &mut World,
        entities: &mut Vec<Entity>,
    ) -> Result<Vec<Entity>> {
        let (id_column, ids) = self.free_ids(world)?;
        // For each group that has links, the numbers of its entities, and those columns.
        let mut links = Vec::new();
        for group in &self.groups {
            let (first, count) = (entities.len(), group.count as usize);
            let mut columns = vec![(id_column, ids[first..first + count].as_flattened())];
            for &(name, hash, bytes) in &group.columns {
                let is_new = |id: &ComponentId| columns.iter().all(|(other, _)| other != id);
                let id = components[&(name, hash)].filter(is_new);
                let cause =
                    || format!("`{name}` is not as it was when this was cooked; cook again");
                columns.push((id.ok_or_else(|| Error::new(cause()))?, bytes));
            }
            let is_link = |it: &mut (ComponentId, _)| world.relation_ids().any(|id| id == it.0);
            let own = columns.extract_if(.., is_link).map(|(id, bytes)| (id, Decoder::new(bytes)));
            let own = Vec::from_iter(own);
            links.extend((!own.is_empty()).then_some((first..first + count, own)));
            entities.extend(world.spawn_encoded(count, &columns).map_err(Error::new)?);
        }
        let entity = |number: u32| entities.get(number as usize).copied().ok_or_else(damaged);
        let mut roots = Vec::new();
        for &(number, parent) in &self.tree {
            let (child, parent) = (entity(number)?, parent.map(entity).transpose()?);
            // Links are written in the tree's order, which is also the order within each column.
            let group = links.partition_point(|(numbers, _)| numbers.end <= number as usize);
            let own = links.get_mut(group).filter(|(numbers, _)| numbers.start <= number as usize);
            for (id, input) in own.into_iter().flat_map(|(_, columns)| columns) {
                world.insert_encoded(child, *id, input).map_err(Error::new)?;
            }
            // Roots are given their parent too, which puts them in the scene's order. They were
            // spawned in the order of their groups.
            world.set_parent(child, parent, Keep::Local).map_err(Error::new)?;
            roots.extend(parent.is_none().then_some(child));
        }
        let targets = self.targets(world, entities);
        for &referrer in &self.referrers {
            let map = |old: Entity| targets.get(&old.to_bits()).copied().unwrap_or_default();
            world.map_entities(entity(referrer)?, map);
        }
        Ok(roots)
    }

    /// The column of stable ids. An id that the world already has is replaced with a new one.
    fn free_ids(&self, world: &mut World) -> Result<(ComponentId, Vec<[u8; 8]>)> {
        let column = world.component_id::<StableId>();
        let (column, ids) = column.zip(world.resource_mut::<StableIds>()).ok_or_else(|| {
            Error::new("the world cannot hold a scene: `filbert_scene::install` was not called")
        })?;
        let mut own = None;
        let mut free = |mut id: StableId| {
            if ids.entity(id).is_some() {
                let own = own.get_or_insert_with(|| FxHashSet::from_iter(self.ids.clone()));
                while own.contains(&id.0) {
                    id = ids.next_id();
                }
            }
            id.0.to_le_bytes()
        };
        Ok((column, self.ids.iter().map(|&id| free(StableId(id))).collect()))
    }

    /// The entity for each encoded handle. An entity that the scene lacks gets a dead handle.
    fn targets(&self, world: &World, entities: &[Entity]) -> FxHashMap<u64, Entity> {
        if self.targets.is_empty() {
            return FxHashMap::default();
        }
        let inside: FxHashMap<_, _> = self.ids.iter().zip(entities.iter().copied()).collect();
        let find_missing = |id| match world.resource::<StableIds>()?.entity(id) {
            Some(_) => None,
            None => Some(world.resource::<MissingEntities>()?.handle(id)),
        };
        let find = |id: &u64| inside.get(id).copied().or_else(|| find_missing(StableId(*id)));
        self.targets.iter().filter_map(|(handle, id)| Some((*handle, find(id)?))).collect()
    }
}
