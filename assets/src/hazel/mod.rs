//! Reads the projects and scenes of the Hazel engine.

mod components;
mod cut;
mod scene;
mod scripts;
mod yaml;

use std::path::{Path, PathBuf};

pub(crate) use scene::read_scene;

use self::yaml::Node;
use crate::error::Result;
use crate::files::{self, paths};
use crate::project::{ProjectSettings, Solver};

/// Reads the `.hproj` in the folder `root`, giving its settings and its asset folder.
pub(crate) fn read_project(file: &Path, root: &Path) -> Result<(ProjectSettings, PathBuf)> {
    files::parse(file, |text| {
        let document = yaml::parse(text)?;
        let project = root_key(&document, "Project", "project")?;
        let text = |key| project.or(key, Node::text, String::new());
        let asset_folder = paths::resolve(root, &project.require("AssetDirectory")?.text()?);
        let start_scene = Some(text("StartScene")?).filter(|path| !path.is_empty());
        let mut settings = ProjectSettings {
            name: text("Name")?,
            start_scene: start_scene
                .map(|path| paths::spell(root, &paths::resolve(&asset_folder, &path))),
            ..Default::default()
        };
        settings.physics.solver = Solver::Box2dV2;
        Ok((settings, asset_folder))
    })
}

/// The key by which a Hazel file is known for what it is.
fn root_key<'n, 'a>(document: &'n Node<'a>, key: &str, what: &str) -> Result<&'n Node<'a>> {
    let cause = || format!("this is not a Hazel {what}: it has no `{key}` key");
    document.get(key).ok().flatten().ok_or_else(|| document.error(cause()))
}
