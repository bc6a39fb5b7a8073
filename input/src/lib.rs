//! The keyboard, the mouse, gamepads and actions.
//!
//! The window, or a recording, gives [`InputEvent`]s to the [`Input`] resource. Systems and scripts
//! then ask it what is held, and what was pressed in this frame or fixed step.

mod actions;
mod bindings;
mod buttons;
mod csharp;
mod edges;
mod event;
mod state;

use filbert_ecs::prelude::*;
use filbert_scene::Time;
use filbert_scene::script_api::ScriptApi;

pub use actions::{Control, InputAction};
pub use buttons::{Button, GamepadAxis, GamepadButton, Key, MouseButton};
pub use edges::ButtonChange;
pub use event::InputEvent;
pub use state::Input;

/// Adds the [`Input`] resource, the systems that hand it to frames and fixed steps, and its script
/// bindings.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register_state::<Input>();
    world.insert_resource(Input::default());
    schedule.add(Stage::PreUpdate, state::advance_input);
    schedule.between_runs(Stage::FixedUpdate, between_steps);
    bindings::add(ScriptApi::of(world));
}

fn between_steps(world: &mut World) {
    let is_due = world.resource().is_some_and(Time::is_step_due);
    let is_paused = world.resource().is_some_and(Time::is_paused);
    if let Some(input) = world.resource_mut::<Input>() {
        input.set_in_fixed_step(is_due);
        if is_paused {
            input.withhold_from_steps();
        }
    }
}
