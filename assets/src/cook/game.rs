//! A pack that is a whole game, which plays with no project folder.

use std::path::Path;

use filbert_ecs::World;
use filbert_ecs::reflect::{Decoder, Encoder, Reflect, Value};

use super::Listing;
use super::cooker::Cooker;
use super::select::Selection;
use super::text_fields::TextFields;
use crate::data::derived_id;
use crate::database::Assets;
use crate::error::{Error, Result};
use crate::files::paths;
use crate::pack::{Content, Pack, encode};
use crate::project::{ExportSettings, Project, ProjectSettings};
use crate::scene::{Opened, Scene};

/// The name of the entry that holds the project's settings. No path starts with a NUL, so no file
/// has this name.
const SETTINGS: &str = "\0\0settings";
/// The name of an empty entry that a game has if its project has scripts.
const HAS_SCRIPTS: &str = "\0\0scripts";

impl Pack {
    /// Packs a game. The pack holds the project's settings, and its own art, sound and scenes. It
    /// also holds the files that those use, that its scripts name, and that its settings include.
    /// Scenes aren't stored as columns, because a game must spawn them exactly as it does from the
    /// project.
    ///
    /// A script names a file with a string that holds its path. Comments don't count, nor does C#
    /// that an `#if` of one symbol leaves out. An interpolated or concatenated string names every
    /// project file that matches it, provided that more than its extension is fixed. A string in a
    /// scene or a data asset that holds the path of a grid names that grid. If the game's code
    /// mentions `TextAsset`, the same goes for any text file.
    ///
    /// If nothing uses a map, the files that its properties name are not packed, and the map itself
    /// is left out if it needs a file from outside the project. A file from outside the project's
    /// parent folder keeps only its file name, unless a script or the settings name it.
    pub fn cook_game(assets: &Assets, path: impl AsRef<Path>) -> Result<()> {
        Self::cook_and_list_game(assets, path, None, None).map(drop)
    }

    /// Like [`cook_game`](Self::cook_game), and lists what was packed. The Rust sources in
    /// `crate_folder` are searched for files' names too. `game` is a world with the game's
    /// components and these assets. If it is given, unknown components and overrides that have lost
    /// their targets are left out, along with the files that only they name.
    pub fn cook_and_list_game(
        assets: &Assets,
        path: impl AsRef<Path>,
        crate_folder: Option<&Path>,
        game: Option<&World>,
    ) -> Result<Listing> {
        let project = assets.project();
        let start = project.start_scene().ok_or_else(|| {
            let cause = "it names no start scene, so the game would have nothing to play";
            Error::about(project.file().unwrap_or(project.root()), cause)
        })?;
        let selection = Selection::of_game(project, &start, crate_folder)?;
        let mut listing = Listing::default();
        Self::write(path, |pack| {
            pack.compresses = true;
            let mut cooker = Cooker::new(assets, pack, &selection);
            cooker.game = game;
            cooker.text_fields = game.map(TextFields::of).unwrap_or_default();
            cooker.add_roots(&mut || None)?;
            let start_scene = Some(cooker.name_of(assets.id_of(&start)));
            let icon = project.icon().map(|icon| cooker.name_of(assets.id_of(icon)));
            listing = cooker.into_listing();
            if selection.scripts.as_ref().is_some_and(|scripts| !scripts.is_empty()) {
                pack.add(derived_id(HAS_SCRIPTS), HAS_SCRIPTS, Content::File, &[])?;
            }
            let export = ExportSettings::default();
            let mut stored = Encoder::new();
            ProjectSettings { start_scene, icon, export, ..project.settings().clone() }
                .to_value()
                .encode(&mut stored);
            pack.add(derived_id(SETTINGS), SETTINGS, Content::File, &encode(&stored.into_bytes()))
        })?;
        Ok(listing)
    }

    /// Whether this is a game whose project had C# scripts. They are not in the pack.
    pub fn needs_scripts(&self) -> bool {
        self.asset(derived_id(HAS_SCRIPTS)).is_some()
    }

    /// Opens what [`cook_game`](Self::cook_game) made, at its start scene or at the one that had
    /// the path `scene` in the project.
    pub fn open_game(self, scene: Option<&Path>) -> Result<(Assets, Opened)> {
        let error = |cause: String| Error::about(self.path(), cause);
        let settings = self.file(derived_id(SETTINGS)).transpose()?.and_then(|bytes| {
            ProjectSettings::from_value(&Value::decode(&mut Decoder::new(&bytes)).ok()?).ok()
        });
        let settings = settings.ok_or_else(|| error("this pack is not a game".into()))?;
        // The pack's own file serves as the project's root, so no asset is ever found on the disk
        // by accident.
        let project = Project::packed(paths::in_real_folder(self.path()), settings);
        let assets = Assets::with_pack(project.clone(), self.clone());

        let path = scene.map(Path::to_owned).or_else(|| project.start_scene()).unwrap_or_default();
        let id = assets.id_of(&path);
        let packed =
            self.asset(id).ok_or_else(|| error(format!("it has no {}", path.display())))?;
        let opened = Opened {
            project,
            scene: packed.prefab(Scene::from_text)?,
            scene_path: assets.path_of(id),
        };
        Ok((assets, opened))
    }
}
