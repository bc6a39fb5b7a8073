//! Prefabs: scenes that other scenes hold instances of.
//!
//! A file holds an instance *collapsed*: a link to the prefab, and overrides. A world holds it
//! *expanded*: the prefab's root is the instance's entity, and its other entities, the *parts*,
//! are ordinary ones marked with a [`PrefabLink`]. Saving finds the overrides by comparison, so
//! nothing that edits a world need know of prefabs.
//!
//! A part's id derives from its instance's id and its own id in the prefab (`PrefabLink::part_id`),
//! so a scene can refer to a part. A reference within a prefab points to the matching part of each
//! instance. When the prefab's file changes, instances are updated in place and keep their entity
//! handles.
//!
//! A nested instance's own id always means the current root of its prefab. Its *lasting id* is the
//! id that the root would have as a part, which still names the same entity if that prefab gets a
//! new root. Any other entity's lasting id is its own id.

mod asset;
mod collapse;
mod compiled;
mod expand;
mod instantiate;
pub(super) mod items;
mod nesting;
mod overrides;
pub(super) mod patch;
mod refresh;
mod retarget;
mod roots;
mod script_overrides;
mod template;

use std::sync::Arc;

use filbert_ecs::Reflect;
use filbert_scene::{AssetRef, StableId, kind};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::template::Template;
use super::{Origin, Scene, SceneComponent, SceneEntity};
use crate::data::{AssetLink, Data};
use crate::database::Assets;

pub(super) use self::expand::Expansion;
pub(super) use self::instantiate::CompiledPrefabs;
pub use self::instantiate::{instantiate, instantiate_many};
pub(crate) use self::instantiate::{instantiate_at, require_loaded};
pub use self::overrides::{OverrideScope, Overrides};
pub(super) use self::refresh::refresh_instances;
pub(super) use self::template::ADDED_ROOT;

/// A scene loaded as an asset.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Prefab {
    /// Its entities, with any instances among them collapsed.
    pub scene: Scene,
    /// Whether this stands in for a missing or broken file.
    pub is_placeholder: bool,
}

/// The data that makes an entity in a file an instance. The entity's own components are the
/// overrides of the prefab's root.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Instance {
    pub prefab: AssetLink,
    /// The lasting id of the entity that was the prefab's root when the overrides were made.
    pub root: Option<StableId>,
    /// The order of the root's children. It is empty for the default order: the prefab's children,
    /// and then those that the scene adds.
    pub order: Vec<StableId>,
    pub parts: Vec<Part>,
    /// The instance's id before it was renumbered, if it has been. References to its parts still
    /// derive from that id.
    pub first_id: Option<StableId>,
}

/// The overrides of one part.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Part {
    /// Its id in the prefab.
    pub id: StableId,
    /// If the part is itself an instance: the lasting id of the entity that was its root when the
    /// overrides were made.
    pub root: Option<StableId>,
    pub is_removed: bool,
    pub components: Vec<SceneComponent>,
    pub order: Vec<StableId>,
    pub comments: Vec<String>,
    pub line: Origin<u32>,
}

/// Marks an entity as an instance of a prefab, or as a part of one. Remove it from an instance to
/// make plain entities of it and its parts.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct PrefabLink {
    #[reflect(skip)]
    source: Option<Arc<Source>>,
    #[reflect(skip)]
    part: Option<StableId>,
    /// The part that is this entity's parent, while the prefab lacks it.
    #[reflect(skip)]
    awaited_parent: Option<StableId>,
}

/// What an instance was expanded from.
#[derive(Debug)]
struct Source {
    template: Arc<Template>,
    instance: Instance,
    root_overrides: Vec<SceneComponent>,
}

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl PrefabLink {
    /// The prefab, if the entity is an instance and not a part of one.
    pub fn prefab(&self) -> Option<AssetRef<kind::Prefab>> {
        self.source.as_ref().map(|source| source.template.prefab)
    }

    /// The id that a part has in a scene, given its instance's id and its own in the prefab.
    /// Files hold these ids, so this must never change.
    pub fn part_id(instance: StableId, part: StableId) -> StableId {
        StableId(xxh3_64_with_seed(&part.0.to_le_bytes(), instance.0))
    }
}

impl SceneEntity {
    /// An instance of a prefab. Its components are overrides, and may leave out any field.
    pub fn instance(id: StableId, prefab: AssetRef<kind::Prefab>, assets: &Assets) -> Self {
        let prefab = prefab.id().map(|id| assets.link_to(id)).unwrap_or_default();
        Self {
            instance: Some(Box::new(Instance { prefab, ..Instance::default() })),
            ..Self::new(id)
        }
    }

    /// The prefab that it is an instance of.
    pub fn prefab(&self) -> Option<&AssetLink> {
        self.instance.as_ref().map(|instance| &instance.prefab)
    }
}

impl Instance {
    /// Calls `visit` on every value that it holds, the link to its prefab included.
    pub fn visit_data(&mut self, visit: &mut impl FnMut(&mut Data)) {
        let mut link = Data::Asset(std::mem::take(&mut self.prefab));
        visit(&mut link);
        if let Data::Asset(link) = link {
            self.prefab = link;
        }
        let components = self.parts.iter_mut().flat_map(|part| &mut part.components);
        components.for_each(|component| component.data.visit_mut(visit));
    }
}

impl Scene {
    pub(crate) fn has_instances(&self) -> bool {
        self.entities.iter().any(|entity| entity.instance.is_some())
    }
}
