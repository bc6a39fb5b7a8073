//! What a window or a recording reports.

use glam::Vec2;

use crate::buttons::{GamepadAxis, GamepadButton, Key, MouseButton};

/// Something that the player did.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum InputEvent {
    /// A key went down. A repeat while it is held does nothing.
    KeyDown(Key),
    /// A key came up.
    KeyUp(Key),
    /// A mouse button went down.
    MouseDown(MouseButton),
    /// A mouse button came up.
    MouseUp(MouseButton),
    /// The cursor moved to this pixel, from the top left.
    MouseMove(Vec2),
    /// The wheel turned by this many lines.
    Scroll(Vec2),
    /// A gamepad's button went down.
    GamepadDown(GamepadButton),
    /// A gamepad's button came up.
    GamepadUp(GamepadButton),
    /// A stick or a trigger moved to this value.
    GamepadMove(GamepadAxis, f32),
    /// The window lost focus, so everything counts as released. These releases cause no clicks.
    ReleaseAll,
}
