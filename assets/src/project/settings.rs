//! What a project file holds.

use filbert_ecs::prelude::*;
use filbert_scene::{InputAction, LightSettings, PhysicsSettings};

/// A project's settings.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
#[non_exhaustive]
pub struct ProjectSettings {
    /// The name in the window's title.
    pub name: String,
    /// The scene that opens first, from the project's root.
    pub start_scene: Option<String>,
    /// How bodies are simulated.
    pub physics: PhysicsSettings,
    /// The renderer's budgets for lights and shadows.
    pub lights: LightSettings,
    /// Names for what the player can do, and the controls that do it.
    pub actions: Vec<InputAction>,
}
