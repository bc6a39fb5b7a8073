//! The interface through which other crates teach [`Project::load_scene`] to read other formats.

use std::path::Path;

use crate::error::Result;
use crate::project::Project;
use crate::scene::Scene;

/// A foreign format that loads as a scene. Its files can then be opened, and placed as prefabs.
///
/// Register one with `register!(&MyFormat as &dyn SceneFormat)`. If several recognise a file, the
/// first by name reads it.
pub trait SceneFormat: Sync {
    /// A unique name, which decides the order in which formats are asked.
    fn name(&self) -> &'static str;

    /// Whether a file is in this format.
    fn reads(&self, path: &Path) -> bool;

    /// Reads a file that lies in `project`. The scene's asset paths start from that project's root.
    fn read(&self, path: &Path, project: &Project) -> Result<Scene>;
}

inventory::collect!(&'static dyn SceneFormat);

/// The foreign format that reads a file as a scene.
pub(crate) fn scene_format_of(path: &Path) -> Option<&'static dyn SceneFormat> {
    let formats = inventory::iter::<&dyn SceneFormat>().copied();
    formats.filter(|format| format.reads(path)).min_by_key(|format| format.name())
}
