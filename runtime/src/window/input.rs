//! Turns winit's events into the engine's.

use filbert_input::{InputEvent, Key, MouseButton};
use glam::{DVec2, Vec2};
use winit::event::{self, KeyEvent, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// Touchpads report scrolling in pixels. This many count as one line of a wheel.
const PIXELS_PER_LINE: f64 = 20.0;

macro_rules! key_table {
    ($($same:ident)*; $($winit:ident:$ours:ident)*) => {
        &[$((KeyCode::$same, Key::$same),)* $((KeyCode::$winit, Key::$ours),)*]
    };
}

const KEYS: &[(KeyCode, Key)] = key_table! {
    Space Comma Minus Period Slash Semicolon Equal Backslash Escape Enter Tab Backspace Insert
    Delete PageUp PageDown Home End CapsLock ScrollLock NumLock PrintScreen Pause F1 F2 F3 F4 F5
    F6 F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24 F25;
    KeyA:A KeyB:B KeyC:C KeyD:D KeyE:E KeyF:F KeyG:G KeyH:H KeyI:I KeyJ:J KeyK:K KeyL:L KeyM:M
    KeyN:N KeyO:O KeyP:P KeyQ:Q KeyR:R KeyS:S KeyT:T KeyU:U KeyV:V KeyW:W KeyX:X KeyY:Y KeyZ:Z
    Digit0:D0 Digit1:D1 Digit2:D2 Digit3:D3 Digit4:D4 Digit5:D5 Digit6:D6 Digit7:D7 Digit8:D8
    Digit9:D9 Numpad0:KP0 Numpad1:KP1 Numpad2:KP2 Numpad3:KP3 Numpad4:KP4 Numpad5:KP5 Numpad6:KP6
    Numpad7:KP7 Numpad8:KP8 Numpad9:KP9 Quote:Apostrophe BracketLeft:LeftBracket
    BracketRight:RightBracket Backquote:GraveAccent IntlBackslash:World1 IntlRo:World2
    ArrowRight:Right ArrowLeft:Left ArrowDown:Down ArrowUp:Up NumpadDecimal:KPDecimal
    NumpadDivide:KPDivide NumpadMultiply:KPMultiply NumpadSubtract:KPSubtract NumpadAdd:KPAdd
    NumpadEnter:KPEnter NumpadEqual:KPEqual ShiftLeft:LeftShift ControlLeft:LeftControl
    AltLeft:LeftAlt SuperLeft:LeftSuper ShiftRight:RightShift ControlRight:RightControl
    AltRight:RightAlt SuperRight:RightSuper ContextMenu:Menu
};

/// The engine's key for a place on the keyboard, so that W, A, S and D lie together in any layout.
pub fn key(code: KeyCode) -> Option<Key> {
    KEYS.iter().find(|(known, _)| *known == code).map(|&(_, key)| key)
}

/// The engine's name for a mouse button.
pub fn mouse_button(button: event::MouseButton) -> Option<MouseButton> {
    match button {
        event::MouseButton::Left => Some(MouseButton::Left),
        event::MouseButton::Right => Some(MouseButton::Right),
        event::MouseButton::Middle => Some(MouseButton::Middle),
        event::MouseButton::Back => Some(MouseButton::Back),
        event::MouseButton::Forward => Some(MouseButton::Forward),
        event::MouseButton::Other(_) => None,
    }
}

/// The input that a window's event stands for, if any. A held key's repeats give `None`.
pub fn input_event(event: &WindowEvent) -> Option<InputEvent> {
    Some(match *event {
        WindowEvent::KeyboardInput {
            event: KeyEvent { physical_key: PhysicalKey::Code(code), state, repeat: false, .. },
            ..
        } => {
            let event = if state.is_pressed() { InputEvent::KeyDown } else { InputEvent::KeyUp };
            event(key(code)?)
        }
        WindowEvent::MouseInput { state, button, .. } => {
            let event =
                if state.is_pressed() { InputEvent::MouseDown } else { InputEvent::MouseUp };
            event(mouse_button(button)?)
        }
        WindowEvent::CursorMoved { position, .. } => {
            InputEvent::MouseMove(DVec2::new(position.x, position.y).as_vec2())
        }
        WindowEvent::MouseWheel { delta, .. } => InputEvent::Scroll(match delta {
            MouseScrollDelta::LineDelta(x, y) => Vec2::new(x, y),
            MouseScrollDelta::PixelDelta(by) => {
                (DVec2::new(by.x, by.y) / PIXELS_PER_LINE).as_vec2()
            }
        }),
        // Keys that are held now will be released in another window, so release them here.
        WindowEvent::Focused(false) => InputEvent::ReleaseAll,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_has_exactly_one_place() {
        let mut reached: Vec<_> = KEYS.iter().filter_map(|&(code, _)| key(code)).collect();
        reached.sort();
        assert_eq!(reached, Key::ALL);
    }
}
