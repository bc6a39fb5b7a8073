//! Reads the projects and scenes of the Hazel engine.

mod components;
mod scene;
mod scripts;
mod truncation;
mod yaml;

use std::path::{Path, PathBuf};

use filbert_assets::files::{self, paths};
use filbert_assets::{
    FileKind, Project, ProjectFormat, ProjectKind, ProjectSettings, Result, Scene, SceneFormat,
    Solver,
};

use self::yaml::Node;

struct Hazel;

filbert_assets::register!(&Hazel as &dyn ProjectFormat);
filbert_assets::register!(&Hazel as &dyn SceneFormat);

impl ProjectFormat for Hazel {
    fn kind(&self) -> ProjectKind {
        ProjectKind::Hazel
    }

    fn extension(&self) -> &'static str {
        "hproj"
    }

    fn scene_extension(&self) -> &'static str {
        "hazel"
    }

    fn read(&self, file: &Path, root: &Path) -> Result<(ProjectSettings, PathBuf)> {
        read_project(file, root)
    }

    /// Before Hazel had projects, scenes lay in `assets/scenes`, and paths began with `assets/`.
    fn lone_scene(&self, scene: &Path) -> (PathBuf, ProjectSettings) {
        let mut near = scene.ancestors().skip(1).take(3);
        let assets = near.find(|folder| paths::name_of(folder).eq_ignore_ascii_case("assets"));
        (paths::folder_of(assets.unwrap_or(scene)).to_owned(), default_settings())
    }

    fn build_folder(&self) -> Option<&'static str> {
        Some("Scripts")
    }
}

impl SceneFormat for Hazel {
    fn name(&self) -> &'static str {
        "Hazel"
    }

    fn reads(&self, path: &Path) -> bool {
        FileKind::of(path) == Some(FileKind::HazelScene)
    }

    fn read(&self, path: &Path, project: &Project) -> Result<Scene> {
        scene::read_scene(path, project)
    }
}

/// The default settings of a Hazel project. They use version 2 of Box2D, which Hazel's games were
/// tuned on.
fn default_settings() -> ProjectSettings {
    let mut settings = ProjectSettings::default();
    settings.physics.solver = Solver::Box2dV2;
    settings
}

/// Reads the `.hproj` in the folder `root`, giving its settings and its asset folder.
fn read_project(file: &Path, root: &Path) -> Result<(ProjectSettings, PathBuf)> {
    files::parse(file, |text| {
        let document = yaml::parse(text)?;
        let project = root_key(&document, "Project", "project")?;
        let text = |key| project.or(key, Node::text, String::new());
        let asset_folder = paths::resolve(root, &project.require("AssetDirectory")?.text()?);
        let start_scene = Some(text("StartScene")?).filter(|path| !path.is_empty());
        let mut settings = default_settings();
        settings.name = text("Name")?;
        settings.start_scene =
            start_scene.map(|path| paths::relative(root, &paths::resolve(&asset_folder, &path)));
        Ok((settings, asset_folder))
    })
}

/// The value of the top-level key that identifies a Hazel file as a scene or a project.
fn root_key<'n, 'a>(document: &'n Node<'a>, key: &str, what: &str) -> Result<&'n Node<'a>> {
    let cause = || format!("this is not a Hazel {what}: it has no `{key}` key");
    document.get(key).ok().flatten().ok_or_else(|| document.error(cause()))
}
