//! Projects: a root folder and its settings.

mod find;
mod format;
mod live_settings;
mod moved_files;
mod portability;
mod settings;

use std::path::{Path, PathBuf};

use crate::data::syntax::{
    Format, apply_settings, changed_settings_text, read_settings, settings_text,
};
use crate::error::{Error, Place, Result};
use crate::files::{self, FileKind, PROJECT_FILE, paths};

pub use filbert_scene::{PhysicsSettings, Solver};
pub(crate) use find::{is_project_file, own_file_in};
pub use format::ProjectFormat;
pub(crate) use live_settings::LiveSettings;
pub use portability::check_new_path;
pub(crate) use portability::check_renamed;
pub use settings::{ExportSettings, ProjectSettings};

const FORMAT: Format = Format { name: "project", version: 1 };
const PATH_SETTINGS: &[&str] = &["start_scene", "icon"];

/// Where a project's settings came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProjectKind {
    /// A `project.filbert`.
    Filbert,
    /// An `.hproj`.
    Hazel,
    /// No file. The project is just the folder around a scene that belongs to no project.
    Bare,
    /// The pack of an exported game. The pack's own path serves as the project's root.
    Packed,
}

/// A folder of scenes, scripts and assets. All its paths are absolute.
#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    kind: ProjectKind,
    file: Option<PathBuf>,
    root: PathBuf,
    asset_folder: PathBuf,
    settings: ProjectSettings,
}

impl Project {
    /// Opens a project file, Filbert's or one of a [`ProjectFormat`], or the folder that holds one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let file = if files::metadata(path)?.is_dir() {
            find::project_file_in(path)?
        } else {
            path.to_owned()
        };
        let root = paths::real(paths::folder_of(&file));
        let (kind, mut settings, asset_folder) = match FileKind::of(&file) {
            Some(FileKind::Project) => {
                let mut settings = ProjectSettings::default();
                let lines = read_settings(&file, FORMAT, PATH_SETTINGS)?;
                let id_line = lines.iter().find(|it| it.name == "id").map_or(0, |it| it.line);
                apply_settings(&mut settings, lines, &file)?;
                settings
                    .check_id()
                    .map_err(|cause| Place::line(id_line).error(cause).in_file(&file))?;
                (ProjectKind::Filbert, settings, root.clone())
            }
            _ if let Some(format) = format::of_project_file(&file) => {
                let (settings, asset_folder) = format.read(&file, &root)?;
                (format.kind(), settings, asset_folder)
            }
            _ => return Err(Error::about(path, "this is not a project file")),
        };
        if settings.name.is_empty() {
            settings.name = paths::name_of(&root);
        }
        Ok(Self { kind, file: Some(paths::in_real_folder(&file)), root, asset_folder, settings })
    }

    /// Makes a folder a project, creating the folder if need be. It fails if the folder is a
    /// project already.
    pub fn create(folder: impl AsRef<Path>, name: &str) -> Result<Self> {
        check_new_path(folder.as_ref())?;
        let file = paths::resolve(&paths::real(folder.as_ref()), PROJECT_FILE);
        if file.exists() {
            return Err(Error::about(&file, "there is a project here already"));
        }
        let settings = ProjectSettings::of_new_project(name);
        write_project_file(&file, &settings)?;
        Self::open(file)
    }

    /// Treats a folder as a project with default settings, whatever it holds.
    pub fn bare(folder: impl AsRef<Path>) -> Self {
        let root = paths::real(folder.as_ref());
        let assets = Some(paths::resolve(&root, "assets")).filter(|assets| assets.is_dir());
        let settings = ProjectSettings { name: paths::name_of(&root), ..Default::default() };
        let asset_folder = assets.unwrap_or_else(|| root.clone());
        Self { kind: ProjectKind::Bare, file: None, root, asset_folder, settings }
    }

    /// A new project, named after its folder, whose file is still to be written.
    pub(crate) fn unwritten(folder: &Path) -> Self {
        let root = paths::real(folder);
        let settings = ProjectSettings::of_new_project(&paths::name_of(&root));
        let file = Some(root.join(PROJECT_FILE));
        Self { kind: ProjectKind::Filbert, file, asset_folder: root.clone(), root, settings }
    }

    pub(crate) fn packed(pack: PathBuf, settings: ProjectSettings) -> Self {
        Self {
            kind: ProjectKind::Packed,
            file: None,
            root: pack.clone(),
            asset_folder: pack,
            settings,
        }
    }

    /// The project's name.
    pub fn name(&self) -> &str {
        &self.settings.name
    }

    /// Where its settings came from.
    pub fn kind(&self) -> ProjectKind {
        self.kind
    }

    /// Whether the project is another engine's, so that Filbert should write there only when it is
    /// asked to.
    pub fn is_read_only(&self) -> bool {
        !matches!(self.kind, ProjectKind::Filbert | ProjectKind::Bare | ProjectKind::Packed)
    }

    /// The project file.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The folder that scenes' asset paths start from.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder that holds its assets and scripts: in a Filbert project, the root.
    pub fn asset_folder(&self) -> &Path {
        &self.asset_folder
    }

    /// Its settings, as they were when it was opened.
    pub fn settings(&self) -> &ProjectSettings {
        &self.settings
    }

    /// The text that its file would have with these settings. Comments, unknown settings and
    /// unchanged lines are kept. If a project with no id is renamed, it is given an id, so that it
    /// keeps its saved games.
    pub fn text_with(&self, settings: &ProjectSettings) -> Result<String> {
        let file = self.file().filter(|_| self.kind == ProjectKind::Filbert);
        let file =
            file.ok_or_else(|| Error::about(&self.root, format!("it has no {PROJECT_FILE}")))?;
        let old = Self::open(file)?.settings;
        let new = settings.clone().with_identity_of(&old);
        changed_settings_text(file, FORMAT, PATH_SETTINGS, [&old, &new])
    }

    /// Its C# files in order, except those under `obj`, `bin` and hidden folders. For a lone scene,
    /// they are the files beside it and under `scripts`.
    pub fn script_files(&self) -> Vec<PathBuf> {
        let mut files = match self.own_folder() {
            Some(folder) => paths::walk(folder),
            None => {
                let scripts = paths::walk(&paths::resolve(&self.root, "scripts"));
                [paths::list(&self.root), scripts].concat()
            }
        };
        files.retain(|file| FileKind::of(file) == Some(FileKind::Script) && file.is_file());
        files.retain(|file| {
            !file.ancestors().take_while(|it| !self.root.starts_with(it)).any(paths::is_obj_or_bin)
        });
        files.sort();
        files
    }

    /// The format of its file, unless that is Filbert's own.
    pub(crate) fn foreign_format(&self) -> Option<&'static dyn ProjectFormat> {
        format::of_project_file(self.file()?)
    }

    /// The folder whose files all belong to the project. A lone scene has none, since it may lie in
    /// a home folder.
    pub(crate) fn own_folder(&self) -> Option<&Path> {
        (self.file.is_some() || self.asset_folder != self.root).then_some(&self.asset_folder)
    }
}

/// Writes the file of a new project.
pub(crate) fn write_project_file(file: &Path, settings: &ProjectSettings) -> Result<()> {
    files::write_atomically(file, settings_text(FORMAT, settings).as_bytes())
}
