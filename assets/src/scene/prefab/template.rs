//! A template is a prefab that is ready to be instantiated: nested prefabs are expanded, entities
//! are in depth-first order, and every field has a value.

use std::sync::Arc;

use filbert_scene::{AssetRef, StableId, kind};
use rustc_hash::FxHashMap;

use super::{Prefab, PrefabLink};
use crate::data::{AssetLink, Data};
use crate::database::Assets;
use crate::error::Result;
use crate::scene::diagnostic::Diagnostic;
use crate::scene::values::Normalizer;
use crate::scene::{Scene, SceneComponent, SceneEntity};

pub type PrefabRef = AssetRef<kind::Prefab>;

/// The id of the root that is added to a prefab with several roots, or none. It is a fixed value
/// that no real entity is likely to have.
pub const ADDED_ROOT: StableId = StableId(0x7072_6566_6162_2121);

#[derive(Debug)]
pub struct Template {
    pub prefab: PrefabRef,
    pub is_placeholder: bool,
    /// The entities, with the root first. Instances share each component that refers to no entity.
    pub entities: Vec<SceneEntity>,
    pub indices: FxHashMap<StableId, usize>,
    /// For each nested instance, the id that its prefab's root would have as a part. An instance's
    /// own id always means the current root, but this id stays with the entity if the prefab gets a
    /// new root.
    lasting_ids: FxHashMap<StableId, StableId>,
    /// Maps other ids that older scenes may use to the entities' current ids. They are lasting ids,
    /// and the ids that entities had before they were made into a nested prefab.
    pub aliases: FxHashMap<StableId, StableId>,
    /// The prefab and those nested in it, as they were when this template was built.
    pub files: FxHashMap<PrefabRef, Arc<Prefab>>,
}

impl Template {
    /// Builds a template. `flat` is the prefab's `file`, with its instances expanded.
    pub fn new(
        (prefab, file): (PrefabRef, Arc<Prefab>),
        mut flat: Scene,
        normalizer: &Normalizer<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Result<Self> {
        let nodes = flat.depth_first()?;
        let has_one_root = nodes.iter().filter(|node| node.parent.is_none()).count() == 1;
        let added_root = (!has_one_root).then_some(ADDED_ROOT);
        let mut template = Self {
            prefab,
            is_placeholder: file.is_placeholder,
            entities: Vec::from_iter(added_root.map(SceneEntity::new)),
            indices: FxHashMap::default(),
            lasting_ids: FxHashMap::default(),
            aliases: FxHashMap::default(),
            files: FxHashMap::from_iter([(prefab, file)]),
        };
        for node in nodes {
            let source =
                std::mem::replace(&mut flat.entities[node.entity], SceneEntity::new(ADDED_ROOT));
            if let Some(nested) = source.link.as_ref().and_then(|link| link.source.as_ref()) {
                template.add_nested(source.id, &nested.template);
            }
            diagnostics.extend(source.missing_parent_diagnostic(&flat));
            let parent = source.parent.or(added_root);
            template
                .entities
                .push(SceneEntity { parent, ..complete(source, &flat, normalizer, diagnostics) });
        }
        template.indices = template.entities.iter().map(|it| it.id).zip(0..).collect();
        template.aliases.retain(|alias, id| {
            !template.indices.contains_key(alias) && template.indices.contains_key(id)
        });
        Ok(template)
    }

    fn add_nested(&mut self, instance: StableId, nested: &Self) {
        let (root, part) = (nested.root(), |id| PrefabLink::part_id(instance, id));
        self.files.extend(nested.files.iter().map(|(prefab, file)| (*prefab, file.clone())));
        for (&id, &lasting) in [(&root, &root)].into_iter().chain(&nested.lasting_ids) {
            self.lasting_ids.insert(nested.id_in(instance, id), part(lasting));
        }
        for (&alias, &id) in [(&root, &root)].into_iter().chain(&nested.aliases) {
            self.aliases.insert(part(alias), nested.id_in(instance, id));
        }
        // If the instance has the id of its prefab's root, the prefab was extracted from this tree.
        // Older scenes may then name its entities by their original ids.
        if root == instance {
            self.aliases.extend(nested.entities[1..].iter().map(|it| (it.id, part(it.id))));
        }
    }

    pub fn root(&self) -> StableId {
        self.entities[0].id
    }

    /// The id by which an override finds this entity again, even if it stops being a root.
    pub fn lasting_id(&self, id: StableId) -> StableId {
        self.lasting_ids.get(&id).copied().unwrap_or(id)
    }

    /// The index of the entity that has or had this id.
    pub fn find(&self, id: StableId) -> Option<usize> {
        self.indices.get(self.aliases.get(&id).unwrap_or(&id)).copied()
    }

    pub fn is_outdated(&self, assets: &Assets) -> bool {
        self.files.iter().any(|(&prefab, used)| !Arc::ptr_eq(used, &assets.get(prefab)))
    }

    /// The id that one of its entities has in an instance.
    pub fn id_in(&self, instance: StableId, id: StableId) -> StableId {
        if id == self.root() { instance } else { PrefabLink::part_id(instance, id) }
    }

    /// One of its entities as it is in an instance, with references mapped to that instance's
    /// entities. A reference to an entity that the prefab lacks gets a derived id too, and so stays
    /// dead.
    pub fn entity_in(&self, instance: StableId, index: usize) -> SceneEntity {
        let mut entity = self.entities[index].clone();
        entity.id = self.id_in(instance, entity.id);
        entity.parent = entity.parent.map(|parent| self.id_in(instance, parent));
        for component in &mut entity.components {
            component.data.visit_mut(&mut |data| {
                if let Data::Entity(Some(id)) = data {
                    *id = self.id_in(instance, *id);
                }
            });
        }
        entity
    }
}

/// A copy of an entity's id and components, with required components added and every field filled
/// in. Components that it shares with a nested prefab are complete already.
fn complete(
    mut source: SceneEntity,
    scene: &Scene,
    normalizer: &Normalizer<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> SceneEntity {
    let mut entity = SceneEntity::new(source.id);
    let required = source.components.iter().flat_map(|it| normalizer.required_by(&it.name));
    for name in required.collect::<Vec<_>>() {
        if source.component(name).is_none() {
            source.components.push(SceneComponent::new(name.to_owned(), Data::Struct(Vec::new())));
        }
    }
    let mut shared = Vec::new();
    for component in &source.components {
        let (whole, found) = normalizer.complete(&component.name, &component.data);
        let line = source.line_of(component);
        diagnostics.extend(found.into_iter().map(|diagnostic| diagnostic.at(scene, line)));
        if whole.data.refers_to_entity() {
            entity.components.push(whole)
        } else {
            shared.push(whole)
        }
    }
    entity.shared = match shared.is_empty() {
        true => source.shared.take(),
        false => Some(source.inherited().cloned().chain(shared).collect()),
    };
    entity
}

pub fn follow(assets: &Assets, link: &AssetLink) -> PrefabRef {
    assets.follow(link).into()
}
