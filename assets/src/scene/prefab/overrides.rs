//! What an instance changes of its prefab, and the scenes that result from taking changes back or
//! moving them into the prefab. Nothing here changes a world or a file.

use std::borrow::Cow;
use std::sync::Arc;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Step;
use filbert_scene::{AssetRef, Hierarchy, Name, StableId, Transform, kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::template::Template;
use super::{Part, PrefabLink, patch};
use crate::Assets;
use crate::data::{Data, DataFields};
use crate::error::{Error, Result};
use crate::scene::capture::sort_components;
use crate::scene::{Scene, SceneComponent, SceneEntity};

/// An instance's overrides, as seen from one of its entities. It is a copy, which ages.
#[derive(Clone, Debug)]
pub struct Overrides {
    template: Arc<Template>,
    /// The instance as a file holds it, with its root first.
    tree: Scene,
    /// The entity's id in the prefab, unless it is the root.
    part: Option<StableId>,
}

/// Which of an instance's overrides are meant.
#[derive(Clone, Copy, Debug)]
pub enum OverrideScope<'a> {
    /// Those of every part, and the entities added and removed, but not the root's name, place
    /// and rotation.
    Instance,
    /// Those at a path within one of the entity's components; with no steps, all of it.
    Value(&'a str, &'a [Step]),
}

impl Overrides {
    /// `None` unless the entity is an instance or a part of one. It reads the whole instance.
    pub fn of(world: &World, entity: Entity) -> Option<Self> {
        let link = world.get::<PrefabLink>(entity)?;
        let mut line = [entity].into_iter().chain(world.resource::<Hierarchy>()?.ancestors(entity));
        let (root, source) =
            line.find_map(|it| Some((it, world.get::<PrefabLink>(it)?.source.as_ref()?)))?;
        let (tree, id) = (Scene::capture_copy(world, &[root]), *world.get::<StableId>(entity)?);
        // A part that is out of its place has become the scene's own.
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

    /// Whether anything is overridden there.
    pub fn any(&self, scope: OverrideScope<'_>) -> bool {
        match scope {
            OverrideScope::Instance => self.split(scope)[0] != self.bare(),
            OverrideScope::Value(component, path) => {
                self.patches().iter().any(|it| it.name == component && reaches(&it.data, path))
            }
        }
    }

    /// The names of the components that the prefab gives the entity.
    pub fn inherited(&self) -> impl Iterator<Item = &str> {
        let place = self.part.map_or(Some(&0), |part| self.template.places.get(&part));
        let components =
            place.into_iter().flat_map(|&place| &self.template.entities[place].components);
        components.map(|component| &*component.name)
    }

    /// The instance without those overrides, for [`Scene::overwrite`].
    pub fn reverted(&self, scope: OverrideScope<'_>) -> Scene {
        let [_, rest] = self.split(scope);
        rest
    }

    /// The prefab with those overrides made its own, and then the instance without them.
    pub fn applied(&self, scope: OverrideScope<'_>, world: &World) -> Result<[Scene; 2]> {
        let file = world.resource::<Assets>().cloned().unwrap_or_default().get(self.prefab());
        if file.is_placeholder {
            return Err(Error::new("the prefab is missing or broken"));
        }
        let [mut taken, mut rest] = self.split(scope);
        let (flat, mut baked) = (file.scene.expand(world)?, taken.expand(world)?.into_owned());
        let inside: FxHashSet<_> = baked.entities.iter().map(|entity| entity.id).collect();
        let mut leads_out = false;
        taken.visit_data(|data| leads_out |= is_outside(data, &inside));
        if leads_out {
            return Err(Error::new("an override refers to an entity that is not in the prefab"));
        }
        baked.map_ids(&self.ids_in_prefab());

        let originals: FxHashMap<_, _> = flat.entities.iter().map(|it| (it.id, it)).collect();
        let order = baked.depth_first()?;
        let mut entities: Vec<_> =
            order.iter().map(|it| baked.entities[it.entity].clone()).collect();
        // A prefab with several roots has no place for what their instance overrides.
        if !originals.contains_key(&entities[0].id) {
            let root = entities.remove(0).id;
            entities.iter_mut().for_each(|it| it.parent = it.parent.filter(|&id| id != root));
            rest.entities[0].components.clone_from(&self.tree.entities[0].components);
        }
        for entity in &mut entities {
            sort_components(&mut entity.components);
            let Some(original) = originals.get(&entity.id) else { continue };
            (entity.link, entity.comments) = (original.link.clone(), original.comments.clone());
            for component in &mut entity.components {
                let old = original.components.iter().find(|old| old.name == component.name);
                component.comments = old.map(|old| old.comments.clone()).unwrap_or_default();
            }
        }
        let mut prefab = Scene { entities, extras: file.scene.extras.clone(), ..Scene::default() };
        prefab.collapse(world);
        Ok([prefab, rest])
    }

    /// An added entity keeps its id, unless the prefab has a use for it.
    fn ids_in_prefab(&self) -> FxHashMap<StableId, StableId> {
        let (template, root) = (&self.template, self.tree.entities[0].id);
        let parts = template.entities.iter().map(|it| (template.id_in([root; 2], it.id), it.id));
        let clashing =
            self.tree.entities[1..].iter().filter(|it| template.places.contains_key(&it.id));
        parts.chain(clashing.map(|it| (it.id, StableId::random()))).collect()
    }

    fn patches(&self) -> &[SceneComponent] {
        let root = &self.tree.entities[0];
        let Some(id) = self.part else { return &root.components };
        let mut parts = root.instance.iter().flat_map(|instance| &instance.parts);
        parts.find(|part| part.id == id).map_or(&[], |part| &part.components)
    }

    /// The instance with no overrides.
    fn bare(&self) -> Scene {
        let old = &self.tree.entities[0];
        let mut root = SceneEntity { comments: old.comments.clone(), ..SceneEntity::new(old.id) };
        root.instance.get_or_insert_default().prefab = old.prefab().cloned().unwrap_or_default();
        Scene { entities: vec![root], ..Scene::default() }
    }

    /// The instance with only those overrides, and with only the others.
    fn split(&self, scope: OverrideScope<'_>) -> [Scene; 2] {
        let (mut whole, mut few) = (self.tree.clone(), self.bare());
        let mut hand_over = |part, component: &str, path: &[Step]| {
            let from = patches_mut(&mut whole, part);
            let Some(place) = from.iter().position(|it| it.name == component) else { return };
            let old = from.remove(place);
            let [taken, rest] = divide(&old.data, path);
            from.extend(rest.map(|data| SceneComponent { data, ..old.clone() }));
            let taken = taken.map(|data| SceneComponent::new(old.name, data));
            patches_mut(&mut few, part).extend(taken);
        };
        match scope {
            OverrideScope::Value(component, path) => {
                hand_over(self.part, component, path);
                [few, whole]
            }
            OverrideScope::Instance => {
                hand_over(None, &Name::name(), &[]);
                for field in ["translation", "rotation"] {
                    hand_over(None, &Transform::name(), &[Step::Field(field.into())]);
                }
                // The two fields came as two overrides of one component.
                few.entities[0].components.dedup_by(|next, first| {
                    let joined = patch::apply(Some(first.data.clone()), &next.data);
                    joined.filter(|_| next.name == first.name).map(|it| first.data = it).is_some()
                });
                [whole, few]
            }
        }
    }
}

impl Scene {
    /// A prefab made of an entity and its descendants, and then the instance of it that stands for
    /// them, for [`overwrite`](Self::overwrite). The entity's place, and references that lead out
    /// of its tree, stay with the instance.
    pub fn extract_prefab(
        world: &World,
        root: Entity,
        prefab: AssetRef<kind::Prefab>,
    ) -> Option<[Self; 2]> {
        let mut trees = Self::capture_trees(world, &[root]);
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
                        let place = fields.iter_mut().filter(|(name, _)| name == "translation");
                        place.for_each(|(_, place)| *place = Data::of(&glam::Vec3::ZERO));
                    }
                    _ => {}
                });
                if let Some(data) = patch::diff(Some(&component.data), &whole, None) {
                    let kept = SceneComponent::new(component.name.clone(), data);
                    patches_mut(&mut instance, part).push(kept);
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

/// The overrides of a part of the instance that `tree` starts with, or of its root.
fn patches_mut(tree: &mut Scene, part: Option<StableId>) -> &mut Vec<SceneComponent> {
    let root = &mut tree.entities[0];
    let Some(id) = part else { return &mut root.components };
    let parts = &mut root.instance.get_or_insert_default().parts;
    let place = parts.iter().position(|part| part.id == id).unwrap_or_else(|| {
        parts.push(Part { id, ..Part::default() });
        parts.len() - 1
    });
    &mut parts[place].components
}

/// The fields of an override that has some, and the name among them that `path` starts with.
fn branch<'a>(patch: &'a Data, path: &'a [Step]) -> Option<(&'a DataFields, Cow<'a, str>)> {
    let fields = match patch {
        Data::Struct(fields) => fields,
        Data::Variant(_, fields) if !fields.is_empty() => fields,
        _ => return None,
    };
    let name = match path.first()? {
        Step::Field(name) => Cow::Borrowed(&**name),
        Step::Index(index) => index.to_string().into(),
    };
    Some((fields, name))
}

fn reaches(patch: &Data, path: &[Step]) -> bool {
    branch(patch, path).is_none_or(|(fields, name)| {
        fields.iter().any(|(field, inner)| *field == name && reaches(inner, &path[1..]))
    })
}

/// What an override does at `path`, and what else it does.
fn divide(patch: &Data, path: &[Step]) -> [Option<Data>; 2] {
    let Some((fields, name)) = branch(patch, path) else { return [Some(patch.clone()), None] };
    let mut halves = [DataFields::new(), DataFields::new()];
    for (field, inner) in fields {
        let parts =
            if *field == name { divide(inner, &path[1..]) } else { [None, Some(inner.clone())] };
        for (half, part) in halves.iter_mut().zip(parts) {
            half.extend(part.map(|part| (field.clone(), part)));
        }
    }
    halves.map(|fields| {
        (!fields.is_empty()).then(|| match patch {
            Data::Variant(name, _) => Data::Variant(name.clone(), fields),
            _ => Data::Struct(fields),
        })
    })
}
