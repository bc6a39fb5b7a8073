//! The interface through which other crates teach [`Project`](super::Project) to open other engines' projects.

use std::path::{Path, PathBuf};

use super::{ProjectKind, ProjectSettings};
use crate::error::Result;
use crate::files::paths;

/// Another engine's project files. Filbert opens such a project read-only.
///
/// Register one with `register!(&MyFormat as &dyn ProjectFormat)`, along with a
/// [`SceneFormat`](crate::SceneFormat) for its scenes.
pub trait ProjectFormat: Sync {
    /// What [`Project::kind`](super::Project::kind) gives for such a project.
    fn kind(&self) -> ProjectKind;

    /// The extension of its project files, in lower case and without a dot.
    fn extension(&self) -> &'static str;

    /// The extension of its scenes, in lower case and without a dot.
    fn scene_extension(&self) -> &'static str;

    /// Reads the project file that lies in the folder `root`. Returns its settings, and the
    /// absolute path of the folder that holds its assets.
    fn read(&self, file: &Path, root: &Path) -> Result<(ProjectSettings, PathBuf)>;

    /// The root folder and the settings for a scene of this format that is in no project. The
    /// scene's paths start from that folder, and the project is named after it.
    fn lone_scene(&self, scene: &Path) -> (PathBuf, ProjectSettings) {
        (paths::folder_of(scene).to_owned(), ProjectSettings::default())
    }

    /// The folder, among a project's assets, in which that engine builds scripts. Of the files in
    /// it, [`import_into`](crate::import_into) copies only scripts and Filbert's own kinds.
    fn build_folder(&self) -> Option<&'static str> {
        None
    }
}

inventory::collect!(&'static dyn ProjectFormat);

/// The registered formats. They are sorted, since the order of registration depends on the linker.
pub(super) fn all() -> Vec<&'static dyn ProjectFormat> {
    let mut all: Vec<_> = inventory::iter::<&dyn ProjectFormat>().copied().collect();
    all.sort_by_key(|format| format.extension());
    all
}

/// The format of another engine's project file, judged by its extension.
pub(crate) fn of_project_file(path: &Path) -> Option<&'static dyn ProjectFormat> {
    let extension = paths::extension(path);
    all().into_iter().find(|format| format.extension() == extension)
}

/// The project format that another engine's scene belongs to, judged by its extension.
pub(super) fn of_scene_file(path: &Path) -> Option<&'static dyn ProjectFormat> {
    let extension = paths::extension(path);
    all().into_iter().find(|format| format.scene_extension() == extension)
}
