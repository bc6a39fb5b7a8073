//! Loading and saving scenes, wherever their files lie.
//!
//! In memory, a scene's asset paths start from the root of the project that loaded it. In a file
//! they start from the project around the file, unless its `project` line names another.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::{Project, ProjectKind, hazel_files_in, own_file_in};
use crate::error::{Error, Result};
use crate::files::{self, FileKind, paths};
use crate::import::Format;
use crate::scene::Scene;
use crate::{Assets, hazel};

impl Project {
    /// Reads a Filbert or Hazel scene, a model or a map, for use in this project, even one from another project.
    pub fn load_scene(&self, path: impl AsRef<Path>) -> Result<Scene> {
        let path = path.as_ref();
        let stored = Stored::read(path)?;
        let around = if self.holds(path) { self.clone() } else { Self::around(path)? };
        stored.finish(path, &around, self)
    }

    /// Saves a scene atomically, in any folder. Outside the project, the file gains a line that
    /// names the project, so that [`open`](crate::open) finds its assets and scripts again.
    pub fn save_scene(&self, scene: &Scene, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        if FileKind::of(path) != Some(FileKind::Scene) {
            return Err(Error::about(path, "a scene can only be saved as a .scene file"));
        }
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

    pub(crate) fn write_scene(&self, scene: &Scene, path: &Path) -> Result<()> {
        let is_at_home = Self::around(path).is_ok_and(|around| around.address() == self.address());
        let is_needed = || self.file.is_some() || scene.has_assets() || self.has_scripts();
        let home = (!is_at_home && is_needed())
            .then(|| paths::spell(&paths::real(paths::folder_of(path)), self.address()));
        let text = scene.to_file_text(home.as_deref()).map_err(|error| error.in_file(path))?;
        files::write_atomically(path, text.as_bytes())
    }

    fn has_scripts(&self) -> bool {
        !self.script_files().is_empty()
    }

    /// The path that identifies the project.
    fn address(&self) -> &Path {
        self.file().unwrap_or(&self.root)
    }

    /// Whether a file is in this project's folder, and in no project nested there.
    fn holds(&self, file: &Path) -> bool {
        let file = paths::join(&paths::real(Path::new(".")), file);
        self.own_folder().is_some_and(|own| {
            let mut between = file.ancestors().skip(1).take_while(|&folder| folder != own);
            file.starts_with(own) && between.all(|folder| own_file_in(folder).is_none())
        })
    }

    /// The nearest project that a file lies in, or else a bare one.
    pub fn around(scene: &Path) -> Result<Self> {
        let is_hazel = FileKind::of(scene) == Some(FileKind::HazelScene);
        let scene = paths::in_real_folder(scene);
        for folder in scene.ancestors().skip(1) {
            let hazel_project = || {
                let files = hazel_files_in(folder).into_iter();
                files.flat_map(Self::open).find(|project| scene.starts_with(&project.asset_folder))
            };
            // A folder may be both kinds of project while a game moves over.
            match own_file_in(folder) {
                Some(_) if is_hazel && let Some(project) = hazel_project() => return Ok(project),
                Some(file) => return Self::open(file),
                None if let Some(project) = hazel_project() => return Ok(project),
                None => {}
            }
        }
        // Before Hazel had projects, scenes lay in `assets/scenes` and paths began `assets/`.
        let mut near = scene.ancestors().skip(1).take(if is_hazel { 3 } else { 0 });
        let assets = near.find(|folder| paths::name_of(folder).eq_ignore_ascii_case("assets"));
        let mut project = Self::bare(paths::folder_of(assets.unwrap_or(&scene)));
        if is_hazel {
            project.settings.physics.solver = super::Solver::Box2dV2;
        }
        Ok(project)
    }
}

/// Reads a scene, and the project that it belongs to.
pub(super) fn read_at_home(path: &Path) -> Result<(Project, Scene)> {
    let stored = Stored::read(path)?;
    let around = Project::around(path)?;
    let home = match stored.named_project(path).filter(|named| named.exists()) {
        // A scene saved into a Filbert project joins it, and only borrows its assets from afar.
        Some(_) if around.kind == ProjectKind::Filbert => around.clone(),
        Some(named) if named.is_dir() => Project::bare(named),
        Some(named) => Project::open(named)?,
        None => around.clone(),
    };
    let scene = stored.finish(path, &around, &home)?;
    Ok((home, scene))
}

/// A scene file, read as far as is possible without knowing its project.
enum Stored {
    Filbert { scene: Scene, project: Option<String> },
    Hazel,
    Model,
    TiledMap,
    Grid,
}

impl Stored {
    fn read(path: &Path) -> Result<Self> {
        files::metadata(path)?;
        match FileKind::of(path) {
            Some(FileKind::Scene) => {
                let (scene, project) =
                    crate::syntax::parse_file(path, |text| Scene::parse(text, Some(path)))?;
                Ok(Self::Filbert { scene, project })
            }
            Some(FileKind::HazelScene) => Ok(Self::Hazel),
            _ if Format::makes_scene(path) => Ok(match Format::of(path) {
                Some(Format::TiledMap) => Self::TiledMap,
                Some(Format::TileGrid) => Self::Grid,
                _ => Self::Model,
            }),
            _ => Err(Error::about(path, "this is not a .scene, a .hazel, a model or a tile map")),
        }
    }

    fn named_project(&self, path: &Path) -> Option<PathBuf> {
        let Self::Filbert { project: Some(project), .. } = self else { return None };
        Some(paths::resolve(&paths::real(paths::folder_of(path)), project))
    }

    /// Gives the scene with its asset paths starting from `user`'s root.
    fn finish(self, path: &Path, around: &Project, user: &Project) -> Result<Scene> {
        let named = self.named_project(path);
        let base = match &named {
            None => around.root(),
            Some(named) if named.is_dir() => named,
            Some(named) if named.exists() => paths::folder_of(named),
            // The scene was gathered into a project with its assets, and its old one is gone.
            Some(_) if around.kind != ProjectKind::Bare => around.root(),
            Some(named) => {
                let (path, project) = (path.display(), named.display());
                log::warn!("{path}: its project is missing: no such file or folder as {project}");
                if FileKind::of(named).is_some() { paths::folder_of(named) } else { named }
            }
        };
        let mut scene = match self {
            Self::Filbert { scene, .. } => scene,
            Self::Model => Scene::from_model_file(path, base)?,
            Self::TiledMap => Scene::from_tiled_file(path, base)?,
            Self::Grid => Scene::from_grid_file(path, base)?,
            Self::Hazel => hazel::read_scene(path, around)?,
        };
        if base != user.root() {
            scene.rebase_assets(base, user.root());
        }
        Ok(scene)
    }
}
