//! The parts of the C# API that need more of the engine than `filbert-scripting` can see.

mod animation;
mod assets;
mod audio;
#[cfg(feature = "physics")]
mod casts;
mod input;
#[cfg(feature = "physics")]
mod physics;
mod saves;
mod scenes;
mod screen;
mod tweens;
mod ui;

use filbert_ecs::prelude::*;
use filbert_scripting::ScriptApi;

/// Call it after the engine's other systems are installed, and before a game's.
pub(crate) fn install(world: &mut World, schedule: &mut Schedule) {
    ScriptApi::hide_state(world);
    let api = ScriptApi::of(world);
    animation::add(api, schedule);
    assets::add(api);
    audio::add(api);
    input::add(api);
    #[cfg(feature = "physics")]
    casts::add(api);
    #[cfg(feature = "physics")]
    physics::add(api, schedule);
    saves::add(api);
    scenes::add(api);
    screen::add(api);
    tweens::add(api, schedule);
    ui::add(api, schedule);
}
