//! Actions, gamepads and the mouse, for scripts.

use filbert_ecs::prelude::*;
use filbert_ecs::query::{Reads, WorldView};
use filbert_scene::script_api::ScriptApi;
use filbert_scene::{Camera, CameraView};

use crate::{Button, Control, GamepadAxis, GamepadButton, Input, InputAction, Key, MouseButton};

const SYSTEM_INPUT: &str = "SystemInput";

type ButtonQuery = fn(&Input, Button) -> bool;

/// The name, documentation and body of each method that `Actions` and `Gamepad` both have.
const BUTTON_QUERIES: [(&str, &str, ButtonQuery); 3] = [
    ("IsDown", "Whether it is held down.", |input, it| input.is_down(it)),
    ("WasPressed", "Whether it was pressed in this frame or fixed step.", |input, it| {
        input.was_pressed(it)
    }),
    ("WasReleased", "Whether it was released in this frame or fixed step.", |input, it| {
        input.was_released(it)
    }),
];

pub(super) fn add(api: &mut ScriptApi) {
    api.describe_class("Actions", "The project's named input actions.");
    api.describe_class("Gamepad", "The buttons, sticks and triggers of gamepads.");
    api.add_system_parameter(
        SYSTEM_INPUT,
        "Actions and gamepads, as a parameter of a system.",
        Reads::new().resource::<Input>(),
    );
    add_mouse(api);
    api.add_undeclared("Input.Key", |world: WorldView<'_>, code: u16| {
        let key = world.resource().zip(Key::from_code(code));
        key.map_or(0, |(input, key)| state_bits(input, key.into()))
    });
    api.set_key_reader(write_key_states);
    for (name, doc, query) in BUTTON_QUERIES {
        api.add_for_systems(
            SYSTEM_INPUT,
            &format!("Actions.{name}(action)"),
            doc,
            move |world: WorldView<'_>, it: String| query_action(world, &it, query),
        )
        .add_for_systems(
            SYSTEM_INPUT,
            &format!("Gamepad.{name}(button)"),
            doc,
            move |world: WorldView<'_>, it: GamepadButton| {
                world.resource().is_some_and(|input| query(input, it.into()))
            },
        );
    }
    api.add_for_systems(
        SYSTEM_INPUT,
        "Actions.Value(action)",
        "Returns how far an action is pressed, from 0 to 1. Its opposite controls give values \
         down to -1.",
        |world: WorldView<'_>, name: String| {
            query_action(world, &name, |input, it| input.value(it))
        },
    )
    .add(
        "Actions.Bind(action, controls, opposite = \"\")",
        "Adds an action or replaces its controls, which are named as in \"Space, GamepadSouth\".",
        bind,
    )
    .add_for_systems(
        SYSTEM_INPUT,
        "Gamepad.Axis(axis)",
        "Returns a stick's position from -1 to 1, with right and up positive, or a trigger's from \
         0 to 1.",
        |world: WorldView<'_>, axis: GamepadAxis| {
            world.resource::<Input>().map_or(0.0, |input| input.axis(axis))
        },
    );
}

/// Runs `query` on the action with this name. The error lists the actions that exist.
fn query_action<T>(
    world: WorldView<'_>,
    name: &str,
    query: fn(&Input, Button) -> T,
) -> Result<T, String> {
    let input = world.resource::<Input>().ok_or("This world has no input.")?;
    let unknown = || {
        let names: Vec<_> = input.actions().iter().map(|action| action.name.as_str()).collect();
        let known = if names.is_empty() { "none".into() } else { names.join(", ") };
        format!("The project's settings have no action called \"{name}\"; they have {known}.")
    };
    Ok(query(input, input.action(name).ok_or_else(unknown)?))
}

fn bind(world: &mut World, name: String, controls: String, opposite: String) -> Result<(), String> {
    if name.is_empty() {
        return Err("An action needs a name.".into());
    }
    let parse = |list: &str| -> Result<_, String> {
        let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
        let unknown = |name| {
            let example = "W, Space, MouseLeft, GamepadSouth";
            format!("No key or button is called \"{name}\"; a list is like \"{example}\".")
        };
        names.map(|name| Control::from_name(name).ok_or_else(|| unknown(name))).collect()
    };
    let action = InputAction { name, controls: parse(&controls)?, opposite: parse(&opposite)? };
    world.resource_mut::<Input>().ok_or("This world has no input.")?.bind(action);
    Ok(())
}

fn add_mouse(api: &mut ScriptApi) {
    api.add_undeclared("Input.Button", |world: WorldView<'_>, code: u16| {
        let button = world.resource().zip(MouseButton::from_code(code));
        button.map_or(0, |(input, button)| state_bits(input, button.into()))
    })
    .add_undeclared("Input.Cursor", |world: WorldView<'_>| {
        world.resource().map(Input::cursor).unwrap_or_default()
    })
    .add_undeclared("Input.Scroll", |world: WorldView<'_>| {
        world.resource().map(Input::scroll).unwrap_or_default()
    })
    .add_getter(
        "Screen.MouseInWorld",
        "The point on the plane Z = 0 that is under the mouse in the main camera's view, or null.",
        |world: &World| {
            let pixel = world.resource::<Input>()?.cursor();
            let view = CameraView::of(world, Camera::main(world)?)?;
            view.screen_to_world(pixel, 0.0).map(|point| point.truncate())
        },
    );
}

fn write_key_states(world: &World, states: &mut [u8]) {
    if let Some(input) = world.resource() {
        for &key in Key::ALL {
            states[usize::from(key.code())] = state_bits(input, key.into());
        }
    }
}

/// The bits of C#'s `KeyState`.
fn state_bits(input: &Input, button: Button) -> u8 {
    u8::from(input.is_down(button))
        | u8::from(input.was_pressed(button)) << 1
        | u8::from(input.was_released(button)) << 2
}
