//! Refuses prefabs that would never finish expanding.

use rustc_hash::FxHashMap;

use super::template::{PrefabRef, follow};
use crate::data::AssetLink;
use crate::database::Assets;
use crate::error::Result;
use crate::limits;
use crate::scene::Scene;

/// Counts the entities that a scene would expand to, without creating them.
struct EntityCounter<'a> {
    assets: &'a Assets,
    /// The prefabs being counted, outermost first.
    open: Vec<PrefabRef>,
    sizes: FxHashMap<AssetLink, usize>,
}

impl Scene {
    /// Refuses prefabs that contain themselves, nest too deeply or make too many entities. `own`
    /// is the prefab that this scene is about to become.
    pub(crate) fn check_nesting(&self, assets: &Assets, own: Option<PrefabRef>) -> Result<()> {
        EntityCounter { assets, open: Vec::from_iter(own), sizes: FxHashMap::default() }
            .count(self)?;
        Ok(())
    }
}

impl EntityCounter<'_> {
    fn count(&mut self, scene: &Scene) -> Result<usize> {
        let mut total = scene.entities.len();
        for entity in &scene.entities {
            let Some(link) = entity.prefab() else { continue };
            if !self.sizes.contains_key(link) {
                let prefab = follow(self.assets, link);
                self.enter(prefab).map_err(|cause| scene.error(entity.line, cause))?;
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

    fn enter(&mut self, prefab: PrefabRef) -> Result<(), String> {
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
