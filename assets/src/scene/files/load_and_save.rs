//! Loads and saves scene files, and keeps their asset paths valid across projects.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{SceneFormat, scene_format_of};
use crate::data::syntax::parse_file;
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::files::{self, FileKind, paths};
use crate::project::{Project, ProjectKind};
use crate::scene::Scene;

impl Project {
    /// Reads a scene for use in this project, even one from another project. It may be Filbert's,
    /// or in a [`SceneFormat`]: Hazel's, a model or a map.
    pub fn load_scene(&self, path: impl AsRef<Path>) -> Result<Scene> {
        let path = path.as_ref();
        let stored = SceneFile::read(path)?;
        let around = if self.contains_file(path) { self.clone() } else { Self::around(path)? };
        stored.finish(path, &around, self)
    }

    /// Saves a scene atomically, in any folder. Outside the project, the file gains a line that
    /// names the project, so that [`open`](crate::open) finds its assets and scripts again.
    ///
    /// An entity's components are written as `Name`, `Transform`, and then the rest by name.
    /// Comments become `//` lines above the entity or component that they were in or beside.
    ///
    /// A reference to an entity that the file lacked when it was loaded is kept. A reference to an
    /// entity that has since been deleted becomes `entity(none)`. A missing parent is forgotten
    /// once its child is saved under another.
    ///
    /// A scene saved into another Filbert project joins that project, and its textures stay where
    /// they are.
    pub fn save_scene(&self, scene: &Scene, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if FileKind::of(path) != Some(FileKind::Scene) {
            return Err(Error::about(path, "a scene can only be saved as a .scene file"));
        }
        crate::project::check_new_path(path)?;
        let mut scene = Cow::Borrowed(scene);
        if scene.has_instances() {
            let assets = Assets::new(self.clone());
            let own = assets.id_of(paths::in_real_folder(path)).into();
            let refuse = |error: Error| format!("cannot be saved: {}", error.cause());
            scene.check_nesting(&assets, Some(own)).map_err(|e| Error::about(path, refuse(e)))?;
            if scene.has_unnamed_overrides() {
                scene.to_mut().name_overrides(&assets);
            }
        }
        self.replace_prefab(path, &scene, || self.write_scene(&scene, path))
    }

    pub(super) fn write_scene(&self, scene: &Scene, path: &Path) -> Result<()> {
        let is_at_home = Self::around(path).is_ok_and(|around| around.address() == self.address());
        let is_needed = || self.file().is_some() || scene.has_assets() || self.has_scripts();
        let home = (!is_at_home && is_needed())
            .then(|| paths::relative(&paths::real(paths::folder_of(path)), self.address()));
        let text = scene.to_file_text(home.as_deref()).map_err(|error| error.in_file(path))?;
        files::write_atomically(path, text.as_bytes())
    }

    fn has_scripts(&self) -> bool {
        !self.script_files().is_empty()
    }

    /// The path that identifies the project.
    fn address(&self) -> &Path {
        self.file().unwrap_or(self.root())
    }
}

/// Reads a scene, and the project that it belongs to.
pub(super) fn read_with_project(path: &Path) -> Result<(Project, Scene)> {
    let stored = SceneFile::read(path)?;
    let around = Project::around(path)?;
    let home = match stored.named_project(path).filter(|named| named.exists()) {
        // A scene that was saved into a Filbert project belongs to that project. Only its assets
        // come from the project that it names.
        Some(_) if around.kind() == ProjectKind::Filbert => around.clone(),
        Some(named) if named.is_dir() => Project::bare(named),
        Some(named) => Project::open(named)?,
        None => around.clone(),
    };
    let scene = stored.finish(path, &around, &home)?;
    Ok((home, scene))
}

/// A scene file, read as far as is possible without knowing its project.
enum SceneFile {
    Filbert { scene: Scene, project: Option<String> },
    Foreign(&'static dyn SceneFormat),
}

impl SceneFile {
    fn read(path: &Path) -> Result<Self> {
        files::metadata(path)?;
        match FileKind::of(path) {
            Some(FileKind::Scene) => {
                let (scene, project) = parse_file(path, |text| Scene::parse(text, Some(path)))?;
                Ok(Self::Filbert { scene, project })
            }
            _ if let Some(format) = scene_format_of(path) => Ok(Self::Foreign(format)),
            _ => Err(Error::about(path, "this is not a .scene, a .hazel, a model or a tile map")),
        }
    }

    fn named_project(&self, path: &Path) -> Option<PathBuf> {
        let Self::Filbert { project: Some(project), .. } = self else { return None };
        Some(paths::resolve(&paths::real(paths::folder_of(path)), project))
    }

    /// Finishes reading. `around` is the project that the file lies in, and the result's asset
    /// paths start from the root of `user`.
    fn finish(self, path: &Path, around: &Project, user: &Project) -> Result<Scene> {
        let named = self.named_project(path);
        let base = match &named {
            None => around.root(),
            Some(named) if named.is_dir() => named,
            Some(named) if named.exists() => paths::folder_of(named),
            // The scene was copied into this project along with its assets, and its old project is
            // gone.
            Some(_) if around.kind() != ProjectKind::Bare => around.root(),
            Some(named) => {
                let (path, project) = (path.display(), named.display());
                log::warn!("{path}: its project is missing: no such file or folder as {project}");
                if FileKind::of(named).is_some() { paths::folder_of(named) } else { named }
            }
        };
        let mut scene = match self {
            Self::Filbert { scene, .. } => scene,
            Self::Foreign(format) => format.read(path, around)?,
        };
        if base != user.root() {
            scene.rebase_assets(base, user.root());
        }
        Ok(scene)
    }
}
