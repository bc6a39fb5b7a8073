//! A prefab made ready to copy: flat, depth first, with every field given.

use std::sync::Arc;

use filbert_scene::{AssetRef, StableId, kind};
use rustc_hash::FxHashMap;

use super::patch::Completer;
use super::{Prefab, PrefabLink};
use crate::data::{AssetLink, Data};
use crate::error::Result;
use crate::scene::{Scene, SceneComponent, SceneEntity};
use crate::{Assets, limits};

pub type PrefabRef = AssetRef<kind::Prefab>;

#[derive(Debug)]
pub struct Template {
    pub prefab: PrefabRef,
    /// The root is first.
    pub entities: Vec<SceneEntity>,
    pub places: FxHashMap<StableId, usize>,
    /// The prefab and those nested in it, as they were when this was made.
    pub files: FxHashMap<PrefabRef, Arc<Prefab>>,
}

impl Template {
    /// `flat` has no instances. With several roots or none, it is given one above them.
    pub fn new(prefab: PrefabRef, flat: &Scene, completer: &Completer<'_>) -> Result<Self> {
        let steps = flat.depth_first()?;
        let has_one_root = steps.iter().filter(|step| step.parent.is_none()).count() == 1;
        let added_root = (!has_one_root).then_some(Self::ADDED_ROOT);
        let mut entities = Vec::from_iter(added_root.map(SceneEntity::new));
        for source in steps.iter().map(|step| &flat.entities[step.entity]) {
            let complete = |component: &SceneComponent| {
                let whole = completer.complete(&component.name, &component.data);
                whole.map_err(|cause| flat.error(component.line, cause))
            };
            entities.push(SceneEntity {
                parent: source.parent.or(added_root),
                components: source.components.iter().map(complete).collect::<Result<_>>()?,
                ..SceneEntity::new(source.id)
            });
        }
        let places = entities.iter().enumerate().map(|(place, it)| (it.id, place)).collect();
        Ok(Self { prefab, entities, places, files: FxHashMap::default() })
    }

    /// An id that nobody picks.
    const ADDED_ROOT: StableId = StableId(0x7072_6566_6162_2121);

    pub fn is_outdated(&self, assets: &Assets) -> bool {
        self.files.iter().any(|(&prefab, used)| !Arc::ptr_eq(used, &assets.get(prefab)))
    }

    /// Where an instance's ids come from: its own, and the one that its parts' derive from.
    pub fn id_in(&self, [instance, seed]: [StableId; 2], id: StableId) -> StableId {
        if id == self.entities[0].id { instance } else { PrefabLink::part_id(seed, id) }
    }

    /// An entity's components, with their references leading within an instance. One to an entity
    /// that the prefab lacks gets a derived id too, and so stays dead.
    pub fn components_in(&self, ids: [StableId; 2], place: usize) -> Vec<SceneComponent> {
        let mut components = self.entities[place].components.clone();
        for component in &mut components {
            component.data.visit_mut(&mut |data| {
                if let Data::Entity(Some(id)) = data {
                    *id = self.id_in(ids, *id);
                }
            });
        }
        components
    }
}

pub fn follow(assets: &Assets, link: &AssetLink) -> PrefabRef {
    assets.follow(link).into()
}

/// Counts what a scene would expand to, before any of it is made.
struct Census<'a> {
    assets: &'a Assets,
    /// The prefabs being counted, outermost first.
    open: Vec<PrefabRef>,
    sizes: FxHashMap<AssetLink, usize>,
}

impl Scene {
    /// Refuses prefabs that contain themselves, nest too deeply or make too many entities. `own`
    /// is the prefab that this scene is about to become.
    pub(crate) fn check_nesting(&self, assets: &Assets, own: Option<PrefabRef>) -> Result<()> {
        Census { assets, open: Vec::from_iter(own), sizes: FxHashMap::default() }.count(self)?;
        Ok(())
    }
}

impl Census<'_> {
    fn count(&mut self, scene: &Scene) -> Result<usize> {
        let mut total = scene.entities.len();
        for entity in &scene.entities {
            let Some(link) = entity.prefab() else { continue };
            if !self.sizes.contains_key(link) {
                let prefab = follow(self.assets, link);
                self.admit(prefab).map_err(|cause| scene.error(entity.line, cause))?;
                let size = self.count(&self.assets.get(prefab).scene)?;
                self.open.pop();
                self.sizes.insert(link.clone(), size);
            }
            total += self.sizes[link].saturating_sub(1);
            if total > limits::ENTITIES {
                let limit = limits::ENTITIES;
                let cause = format!("its prefabs make more than the limit of {limit} entities");
                return Err(scene.error(entity.line, cause));
            }
        }
        Ok(total)
    }

    fn admit(&mut self, prefab: PrefabRef) -> Result<(), String> {
        let first = self.open.iter().position(|&open| open == prefab);
        self.open.push(prefab);
        if let Some(first) = first {
            let names = self.open[first..].iter().filter_map(|it| self.assets.name_of(it.id()?));
            let chain = names.collect::<Vec<_>>().join(" holds ");
            return Err(format!("a prefab cannot contain itself: {chain}"));
        }
        if self.open.len() > limits::NESTING {
            return Err(format!("prefabs nest deeper than the limit of {}", limits::NESTING));
        }
        Ok(())
    }
}
