//! Tracks the persistent entities that have survived a scene switch, so that loading their scene
//! again makes no second copy of them.
//!
//! Hand-written scenes all count their ids from 1, so an id alone doesn't identify an entity.
//! An entity is identified by its scene and the id that it has in that scene's file.

use std::collections::{HashMap, HashSet};

use filbert_assets::{Scene, SceneEntity};
use filbert_ecs::prelude::*;
use filbert_scene::{AssetRef, Hierarchy, StableId, StableIds, kind};

use super::Persistent;

type SceneRef = AssetRef<kind::Prefab>;

/// Where an entity came from. An entity with no record comes from the present scene, and has the
/// same id as in the file.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub(crate) struct Origin {
    /// Its id in the world.
    id: StableId,
    scene: SceneRef,
    id_in_file: StableId,
}

/// Updates `origins` to list the entities that are left after `scene` has been cleared away.
pub(crate) fn record(origins: &mut Vec<Origin>, scene: SceneRef, world: &World) {
    let mut known: HashMap<_, _> = origins.drain(..).map(|origin| (origin.id, origin)).collect();
    for &id in world.iter_filtered::<&StableId, IncludeDisabled>() {
        origins.push(known.remove(&id).unwrap_or(Origin { id, scene, id_in_file: id }));
    }
}

/// Prepares `scene`, read from `file`, for spawning beside the survivors. Entities that have survived
/// are removed from it, and the others get new ids if a survivor has theirs. `read` loads a scene.
pub(crate) fn merge_with_survivors(
    scene: &mut Scene,
    file: SceneRef,
    origins: &mut Vec<Origin>,
    world: &mut World,
    read: impl Fn(SceneRef) -> Option<Scene>,
) {
    if origins.is_empty() {
        return;
    }
    let mut by_id = HashMap::<_, Vec<&Origin>>::new();
    origins.iter().for_each(|origin| by_id.entry(origin.id_in_file).or_default().push(origin));
    let (trees, mut others) = (Trees::of(scene), HashMap::new());
    // For each entity that is left out of the scene, the id of the survivor that replaces it, if
    // any.
    let mut present = HashMap::new();
    for entity in &scene.entities {
        let is_same_entity = |origin: &&&Origin| {
            is_persistent_root(origin.id, world)
                && (origin.scene == file || {
                    let other = others.entry(origin.scene).or_insert_with(|| read(origin.scene));
                    other
                        .as_ref()
                        .is_some_and(|it| is_copy(entity.id, &trees, &Trees::of(it), world))
                })
        };
        let Some(root) = by_id.get(&entity.id).and_then(|all| all.iter().find(is_same_entity))
        else {
            continue;
        };
        for member in trees.tree(entity.id) {
            let mut survivors = by_id.get(&member.id).into_iter().flatten();
            present.insert(member.id, survivors.find(|it| it.scene == root.scene).map(|it| it.id));
        }
    }

    let Some(ids) = world.resource_mut::<StableIds>() else { return };
    let in_file: HashSet<_> = scene.entities.iter().map(|entity| entity.id).collect();
    let (mut new_ids, mut is_kept) = (Vec::new(), Vec::new());
    for &SceneEntity { id: id_in_file, .. } in &scene.entities {
        let survivor = present.get(&id_in_file).copied();
        let mut id = id_in_file;
        while ids.entity(id).is_some() || (id != id_in_file && in_file.contains(&id)) {
            id = ids.next_id();
        }
        origins.extend((survivor.is_none() && id != id_in_file).then_some(Origin {
            id,
            scene: file,
            id_in_file,
        }));
        new_ids.push(survivor.flatten().unwrap_or(id));
        is_kept.push(survivor.is_none());
    }
    let (mut new_ids, mut is_kept) = (new_ids.into_iter(), is_kept.into_iter());
    scene.renumber(|| new_ids.next().unwrap_or_default());
    scene.entities.retain(|_| is_kept.next() == Some(true));
}

fn is_persistent_root(id: StableId, world: &World) -> bool {
    let entity = world.resource::<StableIds>().and_then(|ids| ids.entity(id));
    let parent = |entity| world.resource::<Hierarchy>()?.parent(entity);
    entity.is_some_and(|entity| world.has::<Persistent>(entity) && parent(entity).is_none())
}

/// Whether two scenes hold the same entity, as they do when one began as a copy of the other. The
/// editor's ids are random, so the same id and name is enough. With a short, hand-written id, the
/// entities and all their descendants must be equal in every value.
fn is_copy(id: StableId, ours: &Trees<'_>, theirs: &Trees<'_>, world: &World) -> bool {
    let is_random = id.0 > u32::MAX.into();
    let describe = |trees: &Trees<'_>| -> Vec<_> {
        let describe = |entity: &SceneEntity| {
            let components = entity.components.iter().filter(|it| !is_random || it.name == "Name");
            let mut values: Vec<_> =
                components.map(|it| (it.name.clone(), it.data.to_value(world))).collect();
            values.sort_by(|a, b| a.0.cmp(&b.0));
            let prefab = entity
                .prefab()
                .map(|link| filbert_assets::Data::Asset(link.clone()).to_value(world));
            (entity.id, entity.parent, prefab, values)
        };
        trees
            .tree(id)
            .into_iter()
            .take(if is_random { 1 } else { usize::MAX })
            .map(describe)
            .collect()
    };
    describe(ours) == describe(theirs)
}

/// A scene's entities by id, and by their parents' ids.
struct Trees<'a> {
    entities: HashMap<StableId, &'a SceneEntity>,
    children: HashMap<Option<StableId>, Vec<&'a SceneEntity>>,
}

impl<'a> Trees<'a> {
    fn of(scene: &'a Scene) -> Self {
        let mut children = HashMap::<_, Vec<_>>::new();
        scene
            .entities
            .iter()
            .for_each(|entity| children.entry(entity.parent).or_default().push(entity));
        Self {
            entities: scene.entities.iter().map(|entity| (entity.id, entity)).collect(),
            children,
        }
    }

    /// An entity, and then its descendants.
    fn tree(&self, root: StableId) -> Vec<&'a SceneEntity> {
        let (mut tree, mut next) = (Vec::from_iter(self.entities.get(&root).copied()), 0);
        while let Some(parent) = tree.get(next).map(|entity| entity.id) {
            // A scene that is made in code may have a cycle of parents.
            tree.extend(
                self.children.get(&Some(parent)).into_iter().flatten().filter(|it| it.id != root),
            );
            next += 1;
        }
        tree
    }
}
