//! Turns gamepads' events into the engine's.

use std::fmt;

use filbert_input::{GamepadAxis, GamepadButton, InputEvent};
use gilrs::{Axis, Button, EventType, Gilrs};

const BUTTONS: [(Button, GamepadButton); 15] = [
    (Button::South, GamepadButton::South),
    (Button::East, GamepadButton::East),
    (Button::West, GamepadButton::West),
    (Button::North, GamepadButton::North),
    (Button::LeftTrigger, GamepadButton::LeftBumper),
    (Button::RightTrigger, GamepadButton::RightBumper),
    (Button::Select, GamepadButton::Select),
    (Button::Start, GamepadButton::Start),
    (Button::Mode, GamepadButton::Guide),
    (Button::LeftThumb, GamepadButton::LeftStick),
    (Button::RightThumb, GamepadButton::RightStick),
    (Button::DPadUp, GamepadButton::Up),
    (Button::DPadRight, GamepadButton::Right),
    (Button::DPadDown, GamepadButton::Down),
    (Button::DPadLeft, GamepadButton::Left),
];

/// The gamepads that are plugged in, now or later. Together they act as one.
pub struct Gamepads(Option<Gilrs>);

impl Gamepads {
    /// Starts listening. On a system with no gamepad support, there are never any events.
    pub fn open() -> Self {
        Self(Gilrs::new().inspect_err(|error| log::debug!("no gamepads: {error}")).ok())
    }

    /// Passes on what has happened since the last call.
    pub fn poll(&mut self, mut deliver: impl FnMut(InputEvent)) {
        while let Some(event) = self.0.as_mut().and_then(Gilrs::next_event) {
            if event.event == EventType::Disconnected {
                BUTTONS.iter().for_each(|&(_, button)| deliver(InputEvent::GamepadUp(button)));
                GamepadAxis::ALL
                    .iter()
                    .for_each(|&axis| deliver(InputEvent::GamepadMove(axis, 0.0)));
            }
            input_event(event.event).into_iter().for_each(&mut deliver);
        }
    }
}

impl fmt::Debug for Gamepads {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Gamepads").finish_non_exhaustive()
    }
}

fn input_event(event: EventType) -> Option<InputEvent> {
    let ours = |button| BUTTONS.iter().find(|pair| pair.0 == button).map(|pair| pair.1);
    let (axis, value) = match event {
        EventType::ButtonPressed(button, _) => return ours(button).map(InputEvent::GamepadDown),
        EventType::ButtonReleased(button, _) => return ours(button).map(InputEvent::GamepadUp),
        EventType::ButtonChanged(Button::LeftTrigger2, to, _) => (GamepadAxis::LeftTrigger, to),
        EventType::ButtonChanged(Button::RightTrigger2, to, _) => (GamepadAxis::RightTrigger, to),
        EventType::AxisChanged(Axis::LeftStickX, to, _) => (GamepadAxis::LeftX, to),
        EventType::AxisChanged(Axis::LeftStickY, to, _) => (GamepadAxis::LeftY, to),
        EventType::AxisChanged(Axis::RightStickX, to, _) => (GamepadAxis::RightX, to),
        EventType::AxisChanged(Axis::RightStickY, to, _) => (GamepadAxis::RightY, to),
        _ => return None,
    };
    Some(InputEvent::GamepadMove(axis, value))
}
