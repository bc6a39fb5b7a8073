//! Collapses an instance's entities back into a link to the prefab, and overrides.
//!
//! An entity counts as a part only while it is where the prefab has it. One that was moved or
//! duplicated is saved whole, as an entity of the scene's own.

use filbert_ecs::World;
use filbert_scene::StableId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Instance, Part, PrefabLink, Source, patch};
use crate::data::Data;
use crate::scene::capture::sort_components;
use crate::scene::values::Normalizer;
use crate::scene::{Scene, SceneComponent, SceneEntity};

/// For each entity of a template, the index of the matching entity in the scene, if there is one.
type PartIndices = Vec<Option<usize>>;

impl Scene {
    /// Collapses the instances in trees captured from `world`. Each part is given the id that
    /// derives from its instance's, which a pasted part lacks. Returns a map from those new ids
    /// back to the old ones.
    pub(in crate::scene) fn collapse(&mut self, world: &World) -> FxHashMap<StableId, StableId> {
        if self.entities.iter().all(|entity| entity.link.is_none()) {
            return FxHashMap::default();
        }
        let indices: FxHashMap<_, _> = self.entities.iter().map(|it| it.id).zip(0..).collect();
        let mut children = vec![Vec::new(); self.entities.len()];
        for (index, entity) in self.entities.iter().enumerate() {
            entity.parent.iter().for_each(|parent| children[indices[parent]].push(index));
        }

        let (mut found, mut renamed) = (Vec::new(), FxHashMap::default());
        // Maps each part's id in the scene to its instance's id and its own id in the prefab.
        let mut parts = FxHashMap::default();
        for (root, entity) in self.entities.iter().enumerate() {
            let Some(source) = entity.link.as_ref().and_then(|it| it.source.clone()) else {
                continue;
            };
            let part_indices = self.find_parts(root, &source, &children);
            for (original, scene_index) in
                source.template.entities.iter().zip(&part_indices).skip(1)
            {
                let Some(scene_index) = *scene_index else { continue };
                let (old, id) =
                    (self.entities[scene_index].id, PrefabLink::part_id(entity.id, original.id));
                renamed.extend((old != id).then_some((old, id)));
                parts.insert(id, (entity.id, original.id));
            }
            found.push((root, source, part_indices));
        }
        // One of the scene's own entities may have a part's id, if it used to be that part. It gets
        // a new id.
        let part_entities: FxHashSet<_> =
            found.iter().flat_map(|it| &it.2[1..]).flatten().collect();
        for (id, index) in parts.keys().filter_map(|id| indices.get_key_value(id)) {
            if !part_entities.contains(index) {
                let next = |&id: &StableId| Some(PrefabLink::part_id(id, id));
                let mut ids = std::iter::successors(next(id), next);
                renamed.extend(ids.find(|it| !indices.contains_key(it)).map(|free| (*id, free)));
            }
        }
        self.map_ids(&renamed);

        let normalizer = Normalizer::new(world);
        for (root, source, part_indices) in &found {
            let comparison =
                Comparison { scene: self, source, normalizer: &normalizer, part_indices };
            let (components, instance) = comparison.overrides(self.entities[*root].id, &children);
            let root = &mut self.entities[*root];
            (root.components, root.instance) = (components, Some(Box::new(instance)));
        }
        let instances: FxHashSet<_> = found.iter().map(|it| self.entities[it.0].id).collect();
        self.entities.retain(|entity| !parts.contains_key(&entity.id));
        for entity in &mut self.entities {
            let awaited = entity.link.take().and_then(|link| link.awaited_parent);
            let Some(parent) = entity.parent else { continue };
            (entity.parent, entity.parent_part) = match parts.get(&parent) {
                Some(&(instance, part)) => (Some(instance), Some(part)),
                None => (Some(parent), awaited.filter(|_| instances.contains(&parent))),
            };
        }
        renamed.into_iter().map(|(old, id)| (id, old)).collect()
    }

    fn find_parts(&self, root: usize, source: &Source, children: &[Vec<usize>]) -> PartIndices {
        let template = &source.template;
        let mut part_indices = vec![None; template.entities.len()];
        part_indices[0] = Some(root);
        for (parent, template_parent) in template.entities.iter().enumerate() {
            for &child in part_indices[parent].map_or(&[][..], |scene_index| &children[scene_index])
            {
                let Some(part) = self.entities[child].link.as_ref().and_then(|it| it.part) else {
                    continue;
                };
                // Of a part and its clones, the one with the derived id is the original.
                let is_original =
                    self.entities[child].id == PrefabLink::part_id(self.entities[root].id, part);
                if let Some(&template_index) = template.indices.get(&part)
                    && template.entities[template_index].parent == Some(template_parent.id)
                    && (is_original || part_indices[template_index].is_none())
                {
                    part_indices[template_index] = Some(child);
                }
            }
        }
        part_indices
    }
}

/// Compares one instance with its prefab.
struct Comparison<'a> {
    scene: &'a Scene,
    source: &'a Source,
    normalizer: &'a Normalizer<'a>,
    part_indices: &'a PartIndices,
}

impl Comparison<'_> {
    /// The overrides of the instance's root, and an [`Instance`] with all the other overrides.
    fn overrides(&self, id: StableId, children: &[Vec<usize>]) -> (Vec<SceneComponent>, Instance) {
        let Source { template, instance: old, root_overrides } = self.source;
        let template_indices: FxHashMap<_, _> =
            self.part_indices.iter().copied().zip(0..).collect();
        let order = |scene_index: usize| {
            let template_index =
                |&child: &usize| template_indices.get(&Some(child)).copied().unwrap_or(usize::MAX);
            let is_usual = children[scene_index].is_sorted_by_key(template_index);
            let listed = children[scene_index].iter().filter(|_| !is_usual);
            listed.map(|&child| self.scene.entities[child].id).collect::<Vec<_>>()
        };
        // Overrides of parts that the prefab lacks are kept, in case those parts come back.
        let mut parts: FxHashMap<_, _> = old.parts.iter().map(|it| (it.id, it.clone())).collect();
        for (template_index, entity) in template.entities.iter().enumerate().skip(1) {
            let has_parent =
                entity.parent.is_some_and(|it| self.part_indices[template.indices[&it]].is_some());
            let old = parts.remove(&entity.id).unwrap_or_default();
            let mut part = Part { id: entity.id, root: None, ..old };
            (part.is_removed, part.components, part.order) = match self.part_indices[template_index]
            {
                Some(scene_index) => (
                    false,
                    self.components(id, template_index, &part.components),
                    order(scene_index),
                ),
                None => (has_parent || part.is_removed, Vec::new(), Vec::new()),
            };
            if part != (Part { id: entity.id, ..Part::default() }) {
                let lasting = template.lasting_id(entity.id);
                part.root = Some(lasting).filter(|&it| it != entity.id && !part.is_removed);
                parts.insert(entity.id, part);
            }
        }
        let mut parts: Vec<_> = parts.into_values().collect();
        parts.sort_by_key(|part| part.id);
        let prefab = template.prefab.id().map(|id| self.normalizer.assets.link_to(id));
        let instance = Instance {
            prefab: prefab.unwrap_or_default(),
            root: old.root,
            order: match self.part_indices[0].filter(|_| template.entities.len() > 1) {
                Some(root) => order(root),
                None => old.order.clone(),
            },
            parts,
            first_id: None,
        };
        (self.components(id, 0, root_overrides), instance)
    }

    fn components(
        &self,
        id: StableId,
        template_index: usize,
        old: &[SceneComponent],
    ) -> Vec<SceneComponent> {
        let Some(scene_index) = self.part_indices[template_index] else { return Vec::new() };
        let now: &SceneEntity = &self.scene.entities[scene_index];
        let base = self.source.template.entity_in(id, template_index);
        let names =
            now.components.iter().chain(&base.components).chain(base.inherited()).chain(old);
        let names: FxHashSet<_> = names.map(|it| self.normalizer.name(&it.name)).collect();
        let mut overrides = Vec::from_iter(names.into_iter().filter_map(|name| {
            let old = old.iter().find(|old| self.normalizer.name(&old.name) == name);
            let base = base.component(name);
            let data = self.component(name, base, now.component(name), old.map(|old| &old.data))?;
            let comments = old.map(|old| old.comments.clone()).unwrap_or_default();
            let is_added = base.is_none()
                && patch::is_partial(name, &data)
                && old.is_none_or(|old| old.is_added);
            Some(SceneComponent {
                comments,
                is_added,
                ..SceneComponent::new(name.to_owned(), data)
            })
        }));
        sort_components(&mut overrides);
        overrides
    }

    fn component(
        &self,
        name: &str,
        base: Option<&Data>,
        now: Option<&Data>,
        old: Option<&Data>,
    ) -> Option<Data> {
        // An override that still gives the current value is kept as written, even if the prefab has
        // lost its target.
        let still_holds = |old: &&Data| match (patch::apply(base.cloned(), old), now) {
            (Some(given), Some(now)) => self.normalizer.complete(name, &given).0.data.is_same(now),
            (given, now) => given.is_none() && now.is_none(),
        };
        if let Some(mut old) = old.filter(still_holds).cloned() {
            let assets = &self.normalizer.assets;
            old.visit_mut(&mut |data| match data {
                Data::Asset(link) if !link.path.is_empty() => {
                    *link = assets.link_to(self.normalizer.follow(link));
                }
                _ => {}
            });
            return Some(old);
        }
        match now {
            Some(now) if old.is_none() && base.is_some_and(|base| base.is_same(now)) => None,
            // Complete the prefab's value first, since an undo may have brought back an instance
            // from before the component's type last changed.
            Some(now) => {
                let base = base.map(|base| self.normalizer.complete(name, base).0.data);
                patch::diff(base.as_ref(), now, old)
            }
            None => base.map(|_| patch::removed()),
        }
    }
}
