//! What a key means under the user's keyboard layout.
//!
//! Shortcuts follow the layout and its remapped keys, such as Caps Lock used as Ctrl. In a layout
//! with another alphabet, they use the user's Latin layout, or else the US one. The digits and the
//! keys for flying go by their physical positions.

use filbert::scene::Key;
use filbert::winit::event::KeyEvent;
use filbert::winit::keyboard::{self, KeyLocation, ModifiersState, NamedKey};
use filbert::winit::platform::modifier_supplement::KeyEventExtModifierSupplement;

use crate::Modifiers;

/// Stands for any symbol that a US keyboard lacks. No shortcut uses it.
const OTHER: Key = Key::World1;

/// On macOS, Command takes the place of Ctrl.
pub(super) fn modifiers(state: ModifiersState) -> Modifiers {
    let is_command = cfg!(target_os = "macos") && state.super_key();
    Modifiers {
        ctrl: state.control_key() || is_command,
        shift: state.shift_key(),
        alt: state.alt_key(),
        logo: state.super_key() && !is_command,
    }
}

/// The key that this event means in a shortcut. `has_other_alphabet` is called only when its answer
/// matters.
pub(super) fn printed(event: &KeyEvent, place: Key, has_other_alphabet: impl Fn() -> bool) -> Key {
    if let keyboard::Key::Named(name) = event.logical_key {
        return named(name);
    } else if event.location == KeyLocation::Numpad {
        return place;
    }
    let symbol = event.key_without_modifiers().to_text().and_then(|text| text.chars().next());
    let is_letter_key = (Key::A..=Key::Z).contains(&place);
    match symbol {
        // The digits stay in their row even where they need Shift, as in French.
        _ if (Key::D0..=Key::D9).contains(&place) => place,
        Some(letter @ ('a'..='z' | 'A'..='Z')) => ascii(letter).unwrap_or(OTHER),
        Some(letter) if is_of_other_alphabet(letter) => latin_letter(event).unwrap_or(place),
        // Greek and Hebrew layouts have punctuation on the Q key, as Dvorak does. Unlike Dvorak
        // they have no Q elsewhere, so the physical key counts.
        _ if is_letter_key && has_other_alphabet() => place,
        _ => symbol.and_then(ascii).unwrap_or(if is_letter_key { OTHER } else { place }),
    }
}

/// Keys are numbered by their capital letters and unshifted punctuation in ASCII.
fn ascii(symbol: char) -> Option<Key> {
    symbol.is_ascii().then(|| Key::from_code(symbol.to_ascii_uppercase() as u16))?
}

fn is_of_other_alphabet(symbol: char) -> bool {
    // Greek is the first block of Unicode after the Latin ones; Vietnamese has a later one.
    symbol >= '\u{370}' && !('\u{1e00}'..='\u{1eff}').contains(&symbol)
}

/// With Ctrl held, the system reports the control code of the key's letter in the user's Latin
/// layout.
fn latin_letter(event: &KeyEvent) -> Option<Key> {
    match *event.text_with_all_modifiers()?.as_bytes() {
        [code @ 1..=26] => ascii(char::from(b'A' + code - 1)),
        _ => None,
    }
}

/// Maps a named key. Layouts move these too: Caps Lock may be Escape, or in Colemak, Backspace.
fn named(name: NamedKey) -> Key {
    macro_rules! keys {
        ($($same:ident)*; $($winit:ident:$ours:ident)*) => {
            match name {
                $(NamedKey::$same => Key::$same,)*
                $(NamedKey::$winit => Key::$ours,)*
                _ => OTHER,
            }
        };
    }
    keys! {
        Space Escape Enter Tab Backspace Insert Delete PageUp PageDown Home End F1 F2 F3 F4 F5 F6
        F7 F8 F9 F10 F11 F12 F13 F14 F15 F16 F17 F18 F19 F20 F21 F22 F23 F24 F25 CapsLock
        ScrollLock NumLock PrintScreen Pause;
        ArrowLeft:Left ArrowRight:Right ArrowUp:Up ArrowDown:Down Control:LeftControl
        Shift:LeftShift Alt:LeftAlt Super:LeftSuper ContextMenu:Menu
    }
}
