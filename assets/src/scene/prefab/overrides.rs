//! Inspects an instance's overrides, and builds the scenes that result from reverting them or
//! applying them to the prefab. Nothing here changes a world or a file.

use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Step;
use filbert_scene::{AssetRef, Hierarchy, Name, StableId, Transform, kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::{self, Key, KeyPath, affects, split};
use super::template::Template;
use super::{Instance, Part, PrefabLink, items};
use crate::data::Data;
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::scene::capture::sort_components;
use crate::scene::{Scene, SceneComponent, SceneEntity};

/// An instance's overrides, as seen from one of its entities. It is a copy, so it doesn't reflect
/// later changes to the world.
#[derive(Clone, Debug)]
pub struct Overrides {
    template: Arc<Template>,
    /// The instance as a file holds it, with its root first.
    tree: Scene,
    /// The entity's id in the prefab, unless it is the root.
    part: Option<StableId>,
}

/// Selects some of an instance's overrides.
#[derive(Clone, Copy, Debug)]
pub enum OverrideScope<'a> {
    /// The overrides of every part, and the entities added and removed. The root's name, position
    /// and rotation are not included.
    Instance,
    /// The overrides at a path within one of the entity's components. An empty path means the whole
    /// component.
    Value(&'a str, &'a [Step]),
}

impl Overrides {
    /// The overrides of the instance that an entity belongs to, or `None` if the entity is neither
    /// an instance nor a part of one. It reads the whole instance.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let link = world.get::<PrefabLink>(entity)?;
        let mut lineage =
            [entity].into_iter().chain(world.resource::<Hierarchy>()?.ancestors(entity));
        let (root, source) =
            lineage.find_map(|it| Some((it, world.get::<PrefabLink>(it)?.source.as_ref()?)))?;
        let (tree, id) = (Scene::capture_copy(world, &[root]), *world.get::<StableId>(entity)?);
        // A part that was moved to another parent has become one of the scene's own entities.
        if root != entity && tree.entities.iter().any(|own| own.id == id) {
            return None;
        }
        let part = link.part.filter(|_| root != entity);
        Some(Self { template: source.template.clone(), tree, part })
    }

    /// The prefab.
    pub fn prefab(&self) -> AssetRef<kind::Prefab> {
        self.template.prefab
    }

    /// Whether anything in this scope is overridden.
    pub fn any(&self, scope: OverrideScope<'_>) -> bool {
        match scope {
            OverrideScope::Instance => self.split(scope)[0] != self.without_overrides(),
            OverrideScope::Value(component, path) => (self.patch(component))
                .is_some_and(|patch| affects(patch, &self.keys_along(component, path))),
        }
    }

    /// The names of the components that the prefab gives the entity.
    pub fn inherited(&self) -> impl Iterator<Item = &str> {
        let components = self.base(self.part).into_iter().flat_map(SceneEntity::all_components);
        components.map(|component| &*component.name)
    }

    /// How many of the instance's overrides have lost their targets, and do nothing.
    pub fn lost(&self) -> usize {
        // If the prefab is missing, there is no telling whether the targets exist.
        if self.template.is_placeholder {
            0
        } else {
            self.lost_parts().count() + self.lost_items().len()
        }
    }

    /// The instance without the overrides that have lost their targets, for [`Scene::overwrite`].
    pub fn without_lost(&self) -> Scene {
        let mut tree = self.tree.clone();
        self.move_lost(&mut tree, &mut self.without_overrides());
        tree
    }

    /// The instance without the overrides in this scope, for [`Scene::overwrite`].
    pub fn reverted(&self, scope: OverrideScope<'_>) -> Scene {
        let [_, rest] = self.split(scope);
        rest
    }

    /// Applies the overrides in this scope to the prefab. Returns the changed prefab, and the
    /// instance without those overrides.
    pub fn applied(&self, scope: OverrideScope<'_>, world: &World) -> Result<[Scene; 2]> {
        let file = world.resource::<Assets>().cloned().unwrap_or_default().get(self.prefab());
        if file.is_placeholder {
            return Err(Error::new("the prefab is missing or broken"));
        }
        let [mut taken, mut rest] = self.split(scope);
        if let OverrideScope::Instance = scope {
            self.move_lost(&mut taken, &mut rest);
        }
        let (flat, mut expanded) = (file.scene.expand(world)?, taken.expand(world)?.into_owned());
        let inside: FxHashSet<_> = expanded.entities.iter().map(|entity| entity.id).collect();
        let mut leads_out = false;
        taken.visit_data(|data| leads_out |= is_outside(data, &inside));
        if leads_out {
            return Err(Error::new("an override refers to an entity that is not in the prefab"));
        }
        expanded.map_ids(&self.ids_in_prefab());

        let originals: FxHashMap<_, _> = flat.entities.iter().map(|it| (it.id, it)).collect();
        let order = expanded.depth_first()?;
        let mut entities: Vec<_> =
            order.iter().map(|it| expanded.entities[it.entity].clone()).collect();
        // A prefab with several roots has no entity for the root's overrides, so they stay on the
        // instance.
        if !originals.contains_key(&entities[0].id) {
            let root = entities.remove(0).id;
            entities.iter_mut().for_each(|it| it.parent = it.parent.filter(|&id| id != root));
            rest.entities[0].components.clone_from(&self.tree.entities[0].components);
        }
        for entity in &mut entities {
            sort_components(&mut entity.components);
            let Some(original) = originals.get(&entity.id) else { continue };
            (entity.link, entity.comments) = (original.link.clone(), original.comments.clone());
            entity.missing_parent.clone_from(&original.missing_parent);
            for component in &mut entity.components {
                let old = original.components.iter().find(|old| old.name == component.name);
                component.comments = old.map(|old| old.comments.clone()).unwrap_or_default();
            }
        }
        let mut prefab = Scene { entities, extras: file.scene.extras.clone(), ..Scene::default() };
        prefab.collapse(world);
        Ok([prefab, rest])
    }

    /// Maps the instance's ids to ids in the prefab. An added entity keeps its id, unless the
    /// prefab already has that id.
    fn ids_in_prefab(&self) -> FxHashMap<StableId, StableId> {
        let (template, root) = (&self.template, self.tree.entities[0].id);
        let parts = template.entities.iter().map(|it| (template.id_in(root, it.id), it.id));
        let clashing =
            self.tree.entities[1..].iter().filter(|it| template.indices.contains_key(&it.id));
        parts.chain(clashing.map(|it| (it.id, StableId::random()))).collect()
    }

    /// The prefab's entity for a part, or its root if `part` is `None`.
    fn base(&self, part: Option<StableId>) -> Option<&SceneEntity> {
        let index = part.map_or(Some(&0), |part| self.template.indices.get(&part))?;
        Some(&self.template.entities[*index])
    }

    fn parts(&self) -> &[Part] {
        self.tree.entities[0].instance.as_ref().map_or(&[], |instance| &instance.parts)
    }

    fn patch(&self, component: &str) -> Option<&Data> {
        let patches = match self.part {
            Some(id) => &self.parts().iter().find(|part| part.id == id)?.components,
            None => &self.tree.entities[0].components,
        };
        patches.iter().find(|it| it.name == component).map(|it| &it.data)
    }

    /// Converts a path within a component to the keys that its override uses, as far as the
    /// override goes.
    fn keys_along(&self, component: &str, path: &[Step]) -> KeyPath {
        let mut base = self.base(self.part).and_then(|base| base.component(component));
        let (mut patch, mut keys) = (self.patch(component), KeyPath::new());
        for step in path {
            let list = base.map_or(&[][..], Data::items);
            let key = match step {
                Step::Field(name) => name.clone(),
                Step::Index(index) => (patch.and_then(items::entries))
                    .and_then(|entries| items::key_at(list, entries, *index))
                    .unwrap_or_default(),
            };
            let item = items::find(list, &key).map(|index| &list[index]);
            (base, patch) =
                (item.or_else(|| base?.field(&key)), patch.and_then(|it| it.field(&key)));
            keys.push(key);
        }
        keys
    }

    fn lost_parts(&self) -> impl Iterator<Item = &Part> {
        self.parts().iter().filter(|part| !part.is_removed && self.base(Some(part.id)).is_none())
    }

    fn lost_items(&self) -> Vec<(Option<StableId>, &str, KeyPath)> {
        let root = (None, &self.tree.entities[0].components);
        let blocks = self.parts().iter().map(|part| (Some(part.id), &part.components));
        let mut lost = Vec::new();
        for (part, patches) in blocks.chain([root]) {
            let Some(base) = self.base(part) else { continue };
            for SceneComponent { name, data, .. } in patches {
                let paths = patch::lost(data, base.component(name));
                lost.extend(paths.into_iter().map(|path| (part, &**name, path)));
            }
        }
        lost
    }

    fn move_lost(&self, from: &mut Scene, to: &mut Scene) {
        for lost in self.lost_parts() {
            instance_mut(from).parts.retain(|part| part.id != lost.id);
            instance_mut(to).parts.push(lost.clone());
        }
        for (part, component, path) in self.lost_items() {
            move_override(from, to, part, component, &path);
        }
    }

    /// The instance with no overrides.
    fn without_overrides(&self) -> Scene {
        let old = &self.tree.entities[0];
        let instance = old.instance.as_ref().map(|it| {
            Box::new(Instance { prefab: it.prefab.clone(), root: it.root, ..Instance::default() })
        });
        let (comments, missing_parent) = (old.comments.clone(), old.missing_parent.clone());
        let root = SceneEntity { instance, comments, missing_parent, ..SceneEntity::new(old.id) };
        Scene { entities: vec![root], ..Scene::default() }
    }

    /// Splits the instance into two copies: one with only the overrides in this scope, and one with
    /// only the others.
    fn split(&self, scope: OverrideScope<'_>) -> [Scene; 2] {
        let (mut whole, mut few) = (self.tree.clone(), self.without_overrides());
        match scope {
            OverrideScope::Value(component, path) => {
                let path = self.keys_along(component, path);
                move_override(&mut whole, &mut few, self.part, component, &path);
                [few, whole]
            }
            OverrideScope::Instance => {
                move_override(&mut whole, &mut few, None, &Name::name(), &[]);
                for field in ["translation", "rotation"] {
                    move_override(&mut whole, &mut few, None, &Transform::name(), &[field.into()]);
                }
                [whole, few]
            }
        }
    }
}

impl Scene {
    /// Makes a prefab of an entity and its descendants. Returns the prefab, and the instance that
    /// replaces those entities, for [`overwrite`](Self::overwrite). The entity's position, and
    /// references to entities outside its tree, become overrides on the instance.
    pub fn extract_prefab(
        world: &World,
        root: Entity,
        prefab: AssetRef<kind::Prefab>,
    ) -> Option<[Self; 2]> {
        let mut trees = Self::capture_trees(world, &[root]);
        // Overrides must name the parts of nested instances by the ids that a save gives them.
        let own_ids = trees.clone().collapse(world);
        trees.map_ids(&own_ids.into_iter().map(|(saved, own)| (own, saved)).collect());
        let id = trees.entities.first()?.id;
        let entities = vec![SceneEntity::instance(id, prefab, world.resource::<Assets>()?)];
        let mut instance = Self { entities, ..Self::default() };
        let inside: FxHashSet<_> = trees.entities.iter().map(|entity| entity.id).collect();
        for entity in &mut trees.entities {
            let part = (entity.id != id).then_some(entity.id);
            for component in &mut entity.components {
                let whole = component.data.clone();
                component.data.visit_mut(&mut |data| match data {
                    _ if is_outside(data, &inside) => *data = Data::Entity(None),
                    Data::Struct(fields)
                        if part.is_none() && component.name == Transform::name() =>
                    {
                        let translation =
                            fields.iter_mut().filter(|(name, _)| name == "translation");
                        translation.for_each(|(_, value)| *value = Data::of(&glam::Vec3::ZERO));
                    }
                    _ => {}
                });
                if let Some(data) = patch::diff(Some(&component.data), &whole, None) {
                    let patch = SceneComponent::new(component.name.clone(), data);
                    patches_mut(&mut instance, part).push(patch);
                }
            }
        }
        trees.collapse(world);
        Some([trees, instance])
    }
}

fn is_outside(data: &Data, inside: &FxHashSet<StableId>) -> bool {
    matches!(data, Data::Entity(Some(id)) if !inside.contains(id))
}

/// The instance that `tree` starts with.
fn instance_mut(tree: &mut Scene) -> &mut Instance {
    tree.entities[0].instance.get_or_insert_default()
}

/// The overrides of a part of the instance that `tree` starts with, or of its root.
fn patches_mut(tree: &mut Scene, part: Option<StableId>) -> &mut Vec<SceneComponent> {
    let Some(id) = part else { return &mut tree.entities[0].components };
    let parts = &mut instance_mut(tree).parts;
    let index = parts.iter().position(|part| part.id == id).unwrap_or_else(|| {
        parts.push(Part { id, ..Part::default() });
        parts.len() - 1
    });
    &mut parts[index].components
}

/// Moves the override at a path from one copy of an instance to another.
fn move_override(
    from: &mut Scene,
    to: &mut Scene,
    part: Option<StableId>,
    component: &str,
    path: &[Key],
) {
    let patches = patches_mut(from, part);
    let Some(index) = patches.iter().position(|it| it.name == component) else { return };
    let old = patches.remove(index);
    let [taken, rest] = split(&old.data, path);
    patches.extend(rest.map(|data| SceneComponent { data, ..old.clone() }));
    if let Some(taken) = taken {
        let taken = SceneComponent { data: taken, comments: Vec::new(), ..old };
        patch::add_component(patches_mut(to, part), taken);
    }
}
