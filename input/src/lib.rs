//! The keyboard, the mouse, gamepads and actions.
//!
//! The window, or a recording, gives [`InputEvent`]s to the [`Input`] resource. Systems and scripts
//! then ask it what is held, and what was pressed in this frame or fixed step.
//!
//! ```
//! use filbert_ecs::prelude::*;
//! use filbert_input::{Input, InputEvent, Key};
//!
//! let (mut world, mut schedule) = (World::new(), Schedule::new());
//! filbert_scene::install(&mut world, &mut schedule);
//! filbert_input::install(&mut world, &mut schedule);
//!
//! world.resource_mut::<Input>().unwrap().apply(InputEvent::KeyDown(Key::Space));
//! schedule.run(&mut world).unwrap();
//! assert!(world.resource::<Input>().unwrap().was_pressed(Key::Space));
//! ```
//!
//! | Module | Holds |
//! |---|---|
//! | `buttons` | The names and codes of keys, buttons and axes |
//! | `event` | [`InputEvent`], which a window or a recording reports |
//! | `actions` | [`InputAction`], a name for a set of controls |
//! | `changes` | The presses and releases of one frame or fixed step |
//! | `state` | The [`Input`] resource and its systems |
//! | `bindings`, `csharp` | The functions that scripts call, and the C# enums of keys and buttons |

mod actions;
mod bindings;
mod buttons;
mod changes;
mod csharp;
mod event;
mod state;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::ScriptApi;

pub use actions::{Control, InputAction};
pub use buttons::{Button, GamepadAxis, GamepadButton, Key, MouseButton};
pub use changes::ButtonChange;
pub use event::InputEvent;
pub use state::Input;

/// Adds the [`Input`] resource, the systems that hand it to frames and fixed steps, and its script
/// bindings.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register_state::<Input>();
    world.insert_resource(Input::default());
    schedule.add(Stage::PreUpdate, state::advance_input);
    schedule.between_runs(Stage::FixedUpdate, state::between_steps);
    bindings::add(ScriptApi::of(world));
}
