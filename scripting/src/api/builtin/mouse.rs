//! The mouse. Keys are read so often that they come with the frame instead.

use filbert_ecs::World;
use filbert_scene::{Input, MouseButton};

use crate::ScriptApi;

pub(super) fn add(api: &mut ScriptApi) {
    api.add_undeclared("Input.Button", button_state)
        .add_undeclared("Input.Cursor", |world: &mut World| {
            world.resource().map(Input::cursor).unwrap_or_default()
        })
        .add_undeclared("Input.Scroll", |world: &mut World| {
            world.resource().map(Input::scroll).unwrap_or_default()
        });
}

/// The bits of `KeyState`.
fn button_state(world: &mut World, code: u16) -> u8 {
    let (Some(input), Some(button)) = (world.resource::<Input>(), MouseButton::from_code(code))
    else {
        return 0;
    };
    u8::from(input.is_down(button))
        | u8::from(input.was_pressed(button)) << 1
        | u8::from(input.was_released(button)) << 2
}
