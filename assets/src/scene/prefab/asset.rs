//! Prefabs as assets.

use filbert_scene::kind;

use super::Prefab;
use crate::database::{Asset, AssetType, Source};
use crate::error::Result;
use crate::pack::PackedAsset;
use crate::scene::Scene;

inventory::submit!(AssetType::of::<kind::Prefab>());

impl Asset for kind::Prefab {
    type Data = Prefab;

    fn import(source: &mut Source<'_>) -> Result<Prefab> {
        Ok(Prefab { scene: source.project().load_scene(source.path())?, is_placeholder: false })
    }

    fn placeholder() -> Prefab {
        Prefab { scene: Scene::default(), is_placeholder: true }
    }

    fn unpack(packed: &PackedAsset) -> Option<Result<Prefab>> {
        Some(packed.prefab(Scene::from_text).map(|scene| Prefab { scene, is_placeholder: false }))
    }
}
