//! What a file is, judged by its name.

use std::path::Path;

/// The name of the file that makes a folder a Filbert project.
pub const PROJECT_FILE: &str = "project.filbert";

/// The name of the file that lists what an export wrote in its folder.
pub const EXPORT_LIST: &str = ".filbert-export";

/// The extension of a Filbert scene, without its dot.
pub const SCENE_EXTENSION: &str = "scene";

/// The extension of a scene that is meant to be a prefab, without its dot.
pub const PREFAB_EXTENSION: &str = "prefab";

/// The kinds of file that Filbert knows by name, whether or not the program has a reader for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileKind {
    /// `project.filbert`.
    Project,
    /// A `.scene`, or a `.prefab`, which has the same format.
    Scene,
    /// An `.hproj`.
    HazelProject,
    /// A `.hazel`.
    HazelScene,
    /// A PNG or JPEG image.
    Texture,
    /// A `.material`.
    Material,
    /// WGSL source.
    Shader,
    /// C# source.
    Script,
    /// The `.meta` file that holds an asset's id and import settings.
    Sidecar,
}

impl FileKind {
    /// A file's kind, judged by its extension in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        Some(match path.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "filbert" => Self::Project,
            SCENE_EXTENSION | PREFAB_EXTENSION => Self::Scene,
            "hproj" => Self::HazelProject,
            "hazel" => Self::HazelScene,
            "png" | "jpg" | "jpeg" => Self::Texture,
            "material" => Self::Material,
            "wgsl" => Self::Shader,
            "cs" => Self::Script,
            "meta" => Self::Sidecar,
            _ => return None,
        })
    }

    /// Whether [`Project::load_scene`](crate::Project::load_scene) reads it.
    pub fn is_scene(self) -> bool {
        matches!(self, Self::Scene | Self::HazelScene)
    }

    /// Whether it is a project's file.
    pub fn is_project(self) -> bool {
        matches!(self, Self::Project | Self::HazelProject)
    }

    /// Whether a component can refer to it.
    pub fn is_asset(self) -> bool {
        self.is_scene() || matches!(self, Self::Texture | Self::Material | Self::Shader)
    }
}
