//! A text grid as a scene: terrain with the grid for its heights.

use std::path::Path;

use filbert_ecs::Reflect;
use filbert_scene::{AssetId, Name, StableId, Transform};
use filbert_tiles::Terrain;

use super::{Scene, SceneComponent, SceneEntity};
use crate::data::{AssetLink, Data};
use crate::error::Result;
use crate::files::paths;
use crate::import::{self, ImportSettings};

impl Scene {
    /// Reads a grid for a project whose root is `root`.
    pub(crate) fn from_grid_file(path: &Path, root: &Path) -> Result<Self> {
        // A broken file is refused here. Its warnings are told when the terrain loads it.
        import::import(path, &ImportSettings::default())?;
        let link = AssetLink { path: paths::spell(root, &paths::in_real_folder(path)), id: None };
        let terrain = Terrain { grid: AssetId::from_u128(1).into(), ..Terrain::default() };
        let name = Name(path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        let components = vec![
            SceneComponent::new(Name::name(), Data::of(&name)),
            SceneComponent::new(Transform::name(), Data::of(&Transform::IDENTITY)),
            SceneComponent::new(
                Terrain::name(),
                Data::detach(terrain.to_value(), &|_| None, &|_| link.clone()),
            ),
        ];
        let entity = SceneEntity { components, ..SceneEntity::new(StableId(1)) };
        Ok(Self::from_entities(vec![entity], Some(path)))
    }
}
