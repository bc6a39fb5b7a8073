//! A game whose scripts read the files of a project.

use std::fs;

use filbert::assets::{Assets, Project, Scene};
use tempfile::TempDir;

use crate::game::Game;

pub struct Files {
    folder: TempDir,
    assets: Assets,
}

impl Files {
    /// Gives a game an empty project.
    pub fn of(game: &mut Game) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let assets = Assets::new(Project::create(folder.path(), "Files").unwrap());
        filbert::assets::install(&mut game.world, &mut game.schedule, assets.clone());
        Self { folder, assets }
    }

    /// Saves a file, and reloads what has changed, as the watcher would.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        filbert::assets::write_atomically(self.folder.path().join(name), contents.as_ref())
            .unwrap();
        self.assets.refresh();
    }

    pub fn write_data(&self, name: &str, class: &str, fields: &str) {
        let text = format!("filbert data 1\nclass: {class:?}\n{fields}\n");
        self.write(&format!("{name}.dataasset"), text);
    }

    pub fn delete(&self, name: &str) {
        fs::remove_file(self.folder.path().join(name)).unwrap();
        self.assets.refresh();
    }
}

/// Spawns an entity with a script, whose fields are written as in a scene.
pub fn spawn(game: &mut Game, class: &str, fields: &str) {
    let scripts = format!("Scripts: {{ slots: [{{ class: {class:?}, fields: {{ {fields} }} }}] }}");
    let id = filbert::scene::StableId::random().0;
    let text = format!("filbert scene 1 entity {id} {{ Transform: {{}}, {scripts} }} end");
    Scene::from_text(&text).unwrap().insert(&mut game.world, None, None).unwrap();
}
