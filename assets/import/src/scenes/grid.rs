//! A text grid as a scene: terrain with the grid for its heights.

use std::path::Path;

use filbert_assets::files::paths;
use filbert_assets::{AssetLink, Data, Result, Scene, SceneComponent};
use filbert_ecs::Reflect;
use filbert_scene::{AssetId, Name, StableId, Transform};
use filbert_tiles::Terrain;

use super::entity::entity;
use crate::imported::{ImportSettings, import};

/// Reads a grid for a project whose root is `root`.
pub(super) fn read(path: &Path, root: &Path) -> Result<Scene> {
    // A broken file is refused here. Its warnings are logged later, when the terrain loads it.
    import(path, &ImportSettings::default())?;
    let link = AssetLink { path: paths::relative(root, &paths::in_real_folder(path)), id: None };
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
    Ok(Scene::from_entities(vec![entity(StableId(1), None, components)], Some(path)))
}
