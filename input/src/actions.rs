//! Actions: names such as "Jump", each bound to any number of keys and buttons.

use filbert_ecs::Reflect;

use crate::{Button, GamepadButton, InputEvent, Key, MouseButton};

/// The [`Button`] code of the first action. It is above the code of every key and button.
const FIRST_ACTION_CODE: u16 = 1024;
/// The most actions that can be bound. Further ones are ignored.
pub(super) const MAX_ACTIONS: usize = 1024;

/// A named set of controls. A project's settings list its actions.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct InputAction {
    /// The name that scripts use for it.
    pub name: String,
    /// Any of these holds it down, and gives it a value of up to 1.
    pub controls: Vec<Control>,
    /// For an axis, such as left against right: these hold it down with a value down to -1.
    pub opposite: Vec<Control>,
}

/// Something that a player can press.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub enum Control {
    /// A key of the keyboard.
    Key(Key),
    /// A button of the mouse.
    Mouse(MouseButton),
    /// A button of any gamepad.
    Gamepad(GamepadButton),
}

impl Control {
    /// The control with this name, in any letter case: `Space`, `1`, `MouseLeft` or `GamepadSouth`.
    pub fn from_name(name: &str) -> Option<Self> {
        // The digits' keys are D0 to D9.
        let digit = || Key::from_name(&format!("D{}", name.parse::<u8>().ok()?));
        let strip_prefix = |prefix: &str| {
            let (start, rest) = name.split_at_checked(prefix.len())?;
            start.eq_ignore_ascii_case(prefix).then_some(rest)
        };
        (Key::from_name(name).or_else(digit).map(Self::Key))
            .or_else(|| MouseButton::from_name(strip_prefix("Mouse")?).map(Self::Mouse))
            .or_else(|| GamepadButton::from_name(strip_prefix("Gamepad")?).map(Self::Gamepad))
    }

    /// The event for pressing this control, or for releasing it.
    pub fn event(self, is_down: bool) -> InputEvent {
        match (self, is_down) {
            (Self::Key(key), true) => InputEvent::KeyDown(key),
            (Self::Key(key), false) => InputEvent::KeyUp(key),
            (Self::Mouse(button), true) => InputEvent::MouseDown(button),
            (Self::Mouse(button), false) => InputEvent::MouseUp(button),
            (Self::Gamepad(button), true) => InputEvent::GamepadDown(button),
            (Self::Gamepad(button), false) => InputEvent::GamepadUp(button),
        }
    }
}

impl Default for Control {
    fn default() -> Self {
        Self::Key(Key::Space)
    }
}

impl From<Control> for Button {
    fn from(control: Control) -> Self {
        match control {
            Control::Key(key) => key.into(),
            Control::Mouse(button) => button.into(),
            Control::Gamepad(button) => button.into(),
        }
    }
}

impl Button {
    pub(super) fn of_action(index: usize) -> Self {
        Self(FIRST_ACTION_CODE + index as u16)
    }

    pub(super) fn action(self) -> Option<usize> {
        self.0.checked_sub(FIRST_ACTION_CODE).map(usize::from)
    }
}
