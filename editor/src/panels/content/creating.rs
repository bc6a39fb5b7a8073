//! New files: folders, scenes, materials, scripts, data assets, and prefabs made of entities.

use std::path::{Path, PathBuf};

use filbert::assets::{DATA_ASSET_EXTENSION, PREFAB_EXTENSION, Scene, SceneEntity, read_text};
use filbert::ecs::reflect::Value;
use filbert::glam::Vec3;
use filbert::scene::{Camera, DataAsset, StableId};
use filbert_files::names;

use super::Content;
use crate::edit::FileEdit;
use crate::files::free_path;
use crate::panels::file_type::FileType;
use crate::panels::{create, drag_drop};
use crate::selection::{display_name, find};
use crate::{Edit, component};

const NEW: [(&str, FileType, &str); 4] = [
    ("Folder", FileType::Folder, "NewFolder"),
    ("Scene", FileType::Scene, "NewScene.scene"),
    ("Material", FileType::MATERIAL, "NewMaterial.material"),
    ("Script", FileType::Script, "NewScript.cs"),
];

impl Content<'_> {
    /// Draws the menu of new files. The file is created in the open folder, and renaming starts at
    /// once.
    pub(super) fn create_menu(&mut self) {
        self.ui.close_on_escape();
        self.ui.dummy([130.0, 0.0]);
        for (index, (label, kind, name)) in NEW.into_iter().enumerate() {
            if self.ui.row(index, Some(kind.icon().0), label, false) {
                let path = self.start_naming(name);
                self.edits.push(Edit::File(match kind {
                    FileType::Scene => FileEdit::Scene { path, scene: self.default_scene() },
                    FileType::MATERIAL => FileEdit::Material { path, material: Box::default() },
                    FileType::Script => FileEdit::Write { bytes: script(&path).into(), path },
                    _ => FileEdit::Folder(path),
                }));
                self.edits.describe(format!("create {}", label.to_lowercase()));
            }
        }
        let classes = self.document.scripts().map_or(&[][..], |it| it.data_classes());
        if !classes.is_empty() {
            self.ui.separator();
        }
        for (index, class) in (NEW.len()..).zip(classes) {
            if self.ui.row(index, Some(FileType::DATA.icon().0), &class.name, false) {
                let name = class.name.rsplit(['.', '+']).next().unwrap_or_default();
                let path = self.start_naming(&format!("New{name}.{DATA_ASSET_EXTENSION}"));
                let asset = DataAsset::new(&class.name, Value::default());
                self.edits.push(Edit::File(FileEdit::DataAsset { path, asset }));
                self.edits.describe("create data asset");
            }
        }
    }

    /// Finds a free path for a new file in the open folder, and starts renaming that file.
    fn start_naming(&mut self, name: &str) -> PathBuf {
        let path = free_path(&self.browser.folder.join(name));
        self.browser.search.clear();
        self.browser.start_renaming(path.clone());
        path
    }

    fn default_scene(&self) -> Scene {
        let (world, mut scene) = (self.document.world(), Scene::default());
        let mut camera = SceneEntity::new(StableId::random());
        camera.components = create::basics("Camera", Vec3::ZERO, Vec3::ONE, world);
        camera.components.push(component(&Camera::default(), world));
        scene.entities.push(camera);
        scene
    }

    /// Saves an entity that is dropped on the last widget as a prefab, and turns the entity into an
    /// instance of it.
    pub(super) fn receive_entity(&mut self, folder: &Path) {
        let (world, assets) = (self.document.world(), self.document.assets());
        let dropped = drag_drop::ENTITY.receive(self.ui);
        let Some(entity) = dropped.and_then(|id| find(world, id)) else { return };
        if self.document.is_playing() {
            return log::warn!("stop the game to make a prefab");
        }
        let name: String = display_name(world, entity).chars().take(60).collect();
        let name = name.replace(|it: char| it.is_control() || names::is_forbidden(it), " ");
        let name = Some(name.trim_matches([' ', '.'])).filter(|name| names::check(name).is_ok());
        let path =
            free_path(&folder.join(format!("{}.{PREFAB_EXTENSION}", name.unwrap_or("Prefab"))));
        let prefab = assets.id_of(&path).into();
        if let Some([scene, instance]) = Scene::extract_prefab(world, entity, prefab) {
            self.browser.reveal(&path);
            self.edits
                .extend([Edit::File(FileEdit::Scene { path, scene }), Edit::Replace(instance)]);
            self.edits.describe("make prefab");
        }
    }
}

/// If a script is still the unedited template, returns the edit that renames its class after its
/// new file name.
pub(super) fn rename_class(from: &Path, to: &Path) -> Option<FileEdit> {
    let is_new = FileType::of(from) == FileType::Script && read_text(from).ok()? == script(from);
    is_new.then(|| FileEdit::Write { path: to.to_owned(), bytes: script(to).into() })
}

fn script(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    // Capitalising the name also keeps it from being a C# keyword.
    let capitalised = |word: &str| {
        let mut letters = word.chars();
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect::<String>()
    };
    let words = stem.split(|c: char| !c.is_alphabetic() && !c.is_ascii_digit());
    let name: String = words.map(capitalised).collect();
    let prefix =
        if name.starts_with(char::is_alphabetic) && name != "Entity" { "" } else { "Script" };
    format!(
        "using Filbert;

public class {prefix}{name} : Entity
{{
    void OnCreate()
    {{
    }}

    void OnUpdate(float delta)
    {{
    }}
}}
"
    )
}
