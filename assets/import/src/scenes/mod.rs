//! Turns models, Tiled maps and text grids into scenes, so that they can be opened, or placed as
//! prefabs.

mod entity;
mod grid;
mod model;
mod tiled;

use std::path::Path;

use filbert_assets::{Project, Result, Scene, SceneFormat};

use crate::format::Format;

struct ImportedScenes;

filbert_assets::register!(&ImportedScenes as &dyn SceneFormat);

impl SceneFormat for ImportedScenes {
    fn name(&self) -> &'static str {
        "Models and maps"
    }

    fn reads(&self, path: &Path) -> bool {
        Format::makes_scene(path)
    }

    fn read(&self, path: &Path, project: &Project) -> Result<Scene> {
        match Format::of(path) {
            Some(Format::TiledMap) => tiled::read(path, project.root()),
            Some(Format::TileGrid) => grid::read(path, project.root()),
            _ => model::read(path, project.root()),
        }
    }
}
