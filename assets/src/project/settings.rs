//! What a project file holds.

use filbert_ecs::prelude::*;
use filbert_input::InputAction;
use filbert_scene::{LightSettings, PhysicsSettings};
use uuid::Uuid;

use crate::data::Data;

/// A project's settings.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ProjectSettings {
    /// The name in the window's title.
    pub name: String,
    /// The game's version, such as 1.2.0. It stands in an export's log and its file's properties.
    pub version: String,
    /// The picture for the game's window and its program, from the project's root.
    pub icon: Option<String>,
    /// A UUID, which tells the project from others of its name, and finds its saved games.
    pub id: Option<String>,
    /// The name under which games were saved before the project had an id: by default its present
    /// one. It is empty if there were none.
    pub saves_from: Option<String>,
    /// The scene that opens first, from the project's root.
    pub start_scene: Option<String>,
    /// How bodies are simulated.
    pub physics: PhysicsSettings,
    /// The renderer's budgets for lights and shadows.
    pub lights: LightSettings,
    /// Names for what the player can do, and the controls that do it.
    pub actions: Vec<InputAction>,
    /// Which files an exported game holds.
    pub export: ExportSettings,
}

/// Exceptions to what an export holds. Each path is a file or a folder, from the project's root,
/// in which `*` stands for any part of a name.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ExportSettings {
    /// Files to pack although nothing is seen to use them. `*` stands for any part of a name.
    pub include: Vec<String>,
    /// Art, sound and scenes to leave out, unless the game uses them.
    pub exclude: Vec<String>,
    /// Ship all of .NET, for scripts that load its assemblies by names that they work out.
    pub whole_runtime: bool,
}

impl ProjectSettings {
    pub(super) fn of_new_project(name: &str) -> Self {
        let (id, saves_from) = (Some(Uuid::new_v4().to_string()), Some(String::new()));
        Self { name: name.to_owned(), id, saves_from, ..Self::default() }
    }

    /// The lines that give a new project's file a fresh id, for a file that has none.
    pub fn new_identity_text() -> String {
        let Self { id, saves_from, .. } = Self::of_new_project("");
        format!("id: {}\nsaves_from: {}\n", Data::of(&id), Data::of(&saves_from))
    }

    /// Completes settings that were edited from `old`, so that the game still finds its saved
    /// games.
    pub(super) fn with_identity_of(mut self, old: &Self) -> Self {
        self.id = self.id.or_else(|| old.id.clone());
        self.saves_from = self.saves_from.or_else(|| old.saves_from.clone());
        if self.name != old.name {
            self.id.get_or_insert_with(|| Uuid::new_v4().to_string());
            self.saves_from.get_or_insert_with(|| old.name.clone());
        }
        self
    }

    /// Checks the id, and normalises its text, since it is part of a folder's name.
    pub(super) fn check_id(&mut self) -> Result<(), String> {
        if let Some(id) = &mut self.id {
            let refuse = |_| format!("id: expected a UUID, found {id:?}");
            *id = Uuid::try_parse(id).map_err(refuse)?.to_string();
        }
        Ok(())
    }
}
