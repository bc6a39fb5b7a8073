//! Opens whatever path a user gives.

use std::path::{Path, PathBuf};

use super::load_and_save::read_with_project;
use super::scene_format_of;
use crate::data::AssetLink;
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::files::{self, FileKind, PROJECT_FILE, paths};
use crate::project::{Project, ProjectKind, is_project_file};
use crate::scene::Scene;

/// A scene and the project that it plays in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The project.
    pub project: Project,
    /// The scene, which is empty if a project with no start scene was opened.
    pub scene: Scene,
    /// The scene's file, as an absolute path.
    pub scene_path: Option<PathBuf>,
}

impl Opened {
    /// Whether the scene is another program's file, so that saving needs a new path.
    pub fn is_read_only(&self) -> bool {
        self.scene_path.as_ref().is_some_and(|path| FileKind::of(path) != Some(FileKind::Scene))
    }
}

/// Opens a project (its folder or its file) at its start scene, or a scene in its project. Either
/// may be Filbert's or Hazel's, and a model or a map opens as a scene. Nothing is written.
pub fn open(path: impl AsRef<Path>) -> Result<Opened> {
    let path = path.as_ref();
    if files::metadata(path)?.is_dir() || is_project_file(path) {
        return open_project(Project::open(path)?);
    }
    if FileKind::of(path) != Some(FileKind::Scene) && scene_format_of(path).is_none() {
        let cause = format!(
            "only a project folder, {PROJECT_FILE}, .scene, .hproj, .hazel, model or tile map can be opened"
        );
        return Err(Error::about(path, cause));
    }
    let (project, scene) = read_with_project(path)?;
    Ok(Opened { project, scene, scene_path: Some(paths::in_real_folder(path)) })
}

fn open_project(project: Project) -> Result<Opened> {
    let scene_path = project.start_scene();
    let scene = match &scene_path {
        Some(path) if !path.exists() => {
            let cause = format!("its start scene is missing: no such file as {}", path.display());
            return Err(Error::about(project.file().unwrap_or(project.root()), cause));
        }
        Some(path) => project.load_scene(path)?,
        None => Scene::default(),
    };
    Ok(Opened { project, scene, scene_path })
}

impl Project {
    /// The path of the scene that opens first. If the scene has moved, it is found through its
    /// sidecar.
    pub fn start_scene(&self) -> Option<PathBuf> {
        self.find_file(self.settings().start_scene.as_ref()?)
    }

    /// The path of the game's icon, which is found in the same way.
    pub fn icon(&self) -> Option<PathBuf> {
        self.find_file(self.settings().icon.as_ref()?)
    }

    fn find_file(&self, written: &str) -> Option<PathBuf> {
        let written = Some(written.to_owned()).filter(|path| !path.is_empty())?;
        let path = paths::resolve(self.root(), &written);
        if path.exists() || self.kind() != ProjectKind::Filbert {
            return Some(path);
        }
        let assets = Assets::new(self.clone());
        assets.path_of(assets.follow(&AssetLink { path: written, id: None })).or(Some(path))
    }
}
