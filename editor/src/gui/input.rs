//! Input events, and the queue that feeds them to imgui at a pace at which none is missed.

use std::collections::VecDeque;

use filbert::ecs::prelude::*;
use filbert::glam::Vec2;
use filbert::scene::{InputEvent, Key, MouseButton};

use super::Gui;

const CTRL: [Key; 2] = [Key::LeftControl, Key::RightControl];

/// Something that the user did, in a window or in a test.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// The pointer moved to here, in points from the top left corner.
    Pointer(Vec2),
    /// A mouse button went down (`true`) or up.
    Button(MouseButton, bool),
    /// The wheel turned by this many lines.
    Wheel(Vec2),
    /// A key went down or up.
    Key {
        /// The physical key, named as on a US keyboard. Games get this one.
        place: Key,
        /// The key as the user's layout labels it. Shortcuts use this one.
        printed: Key,
        /// Whether it went down.
        down: bool,
    },
    /// The modifiers changed. Until the first such event, they are derived from the key events.
    Modifiers(Modifiers),
    /// A gamepad's button or stick moved. A playing game gets it, whichever panel has the keyboard.
    Gamepad(InputEvent),
    /// Text was typed, or came from an input method.
    Text(String),
    /// The window lost the keyboard focus.
    FocusLost,
    /// The window gained the keyboard focus. Another program may have changed files meanwhile.
    FocusGained,
    /// A file was dragged from the desktop and dropped on the window.
    FileDropped(std::path::PathBuf),
    /// The user asked to close the window.
    Close,
}

/// The modifiers that are in effect, whichever keys the user's layout gives them to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Ctrl, or on macOS Command too.
    pub ctrl: bool,
    /// Shift.
    pub shift: bool,
    /// Alt.
    pub alt: bool,
    /// The Super or Windows key, which belongs to the desktop.
    pub logo: bool,
}

/// A key with the modifiers that were held when it went down.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chord {
    pub ctrl: bool,
    pub shift: bool,
    pub key: Key,
}

impl Chord {
    pub const fn plain(key: Key) -> Self {
        Self { ctrl: false, shift: false, key }
    }

    pub const fn ctrl(key: Key) -> Self {
        Self { ctrl: true, ..Self::plain(key) }
    }

    pub const fn shifted(self) -> Self {
        Self { shift: true, ..self }
    }
}

impl std::fmt::Display for Chord {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let ctrl = if self.ctrl { "Ctrl+" } else { "" };
        let shift = if self.shift { "Shift+" } else { "" };
        write!(f, "{ctrl}{shift}{}", self.key.name())
    }
}

struct HeldKey {
    place: Key,
    /// The key's meaning when it was pressed. The layout may have changed since.
    printed: Key,
}

#[derive(Default)]
pub(crate) struct EventQueue {
    waiting: VecDeque<Event>,
    held: Vec<HeldKey>,
    /// The modifiers as the window last reported them; `None` if it never has.
    modifiers: Option<Modifiers>,
    pointer: Option<Vec2>,
    /// This frame's events, and the chords among them.
    pub events: Vec<Event>,
    pub chords: Vec<Chord>,
}

impl EventQueue {
    pub fn push(&mut self, event: Event) {
        self.waiting.push_back(event);
    }

    pub fn is_empty(&self) -> bool {
        self.waiting.is_empty()
    }

    /// Whether the key at this place on a US keyboard is down.
    pub fn is_held(&self, place: Key) -> bool {
        self.held.iter().any(|key| key.place == place)
    }

    fn modifiers(&self) -> Modifiers {
        let any = |keys: [Key; 2]| self.held.iter().any(|key| keys.contains(&key.printed));
        self.modifiers.unwrap_or_else(|| Modifiers {
            ctrl: any(CTRL),
            shift: any([Key::LeftShift, Key::RightShift]),
            alt: any([Key::LeftAlt, Key::RightAlt]),
            logo: any([Key::LeftSuper, Key::RightSuper]),
        })
    }

    pub fn ctrl(&self) -> bool {
        self.modifiers().ctrl
    }

    pub fn shift(&self) -> bool {
        self.modifiers().shift
    }

    /// Where the pointer is, once that is known.
    pub fn pointer(&self) -> Option<Vec2> {
        self.pointer
    }

    /// The points that the pointer has passed through in this frame.
    pub fn pointer_path(&self) -> impl Iterator<Item = Vec2> {
        self.events.iter().filter_map(|event| match *event {
            Event::Pointer(at) => Some(at),
            _ => None,
        })
    }

    /// imgui reads the state of the input once a frame, so a click, or a key that it acts on, needs
    /// a frame of its own.
    fn needs_own_frame(&self, event: &Event) -> bool {
        match event {
            Event::Pointer(_) | Event::Wheel(_) | Event::Text(_) | Event::FocusGained => false,
            Event::Key { down: false, .. } | Event::FileDropped(_) | Event::Gamepad(_) => false,
            // A change to Ctrl would also apply to the text or scrolling earlier in the same frame.
            Event::Modifiers(modifiers) => modifiers.ctrl != self.ctrl(),
            Event::Key { printed, .. } => {
                // Text that shared a frame with Ctrl would be ignored.
                self.ctrl() || CTRL.contains(printed) || editing_key(*printed).is_some()
            }
            Event::Button(..) | Event::FocusLost | Event::Close => true,
        }
    }

    fn advance(&mut self) {
        let has_moved = self.pointer_path().next().is_some();
        self.events.clear();
        self.chords.clear();
        // A drop counts only if its target saw the drag in the frame before.
        if has_moved && matches!(self.waiting.front(), Some(Event::Button(_, false))) {
            return;
        }
        while let Some(next) = self.waiting.front() {
            let alone = self.needs_own_frame(next);
            // The wheel must act on what was under the pointer when it turned.
            let leaves_wheel = matches!(next, Event::Pointer(_))
                && self.events.iter().any(|event| matches!(event, Event::Wheel(_)));
            if alone && !self.events.is_empty() || leaves_wheel {
                break;
            }
            let Some(mut event) = self.waiting.pop_front() else { break };
            match event {
                Event::Key { place, printed, down: true } => {
                    self.held.push(HeldKey { place, printed });
                    let Modifiers { ctrl, shift, alt, logo } = self.modifiers();
                    self.chords.extend((!alt && !logo).then_some(Chord {
                        ctrl,
                        shift,
                        key: printed,
                    }));
                }
                Event::Key { place, ref mut printed, down: false } => {
                    for key in self.held.extract_if(.., |key| key.place == place) {
                        *printed = key.printed;
                    }
                }
                Event::Modifiers(modifiers) => self.modifiers = Some(modifiers),
                Event::Pointer(at) => self.pointer = Some(at),
                Event::FocusLost => {
                    self.held.clear();
                    self.modifiers = self.modifiers.map(|_| Modifiers::default());
                }
                // The letter of a shortcut must not be typed as text.
                Event::Text(_) if self.ctrl() => continue,
                _ => {}
            }
            self.events.push(event);
            if alone {
                break;
            }
        }
    }
}

pub(crate) fn deliver_events(mut gui: NonSendMut<Gui>, mut queue: ResMut<EventQueue>) {
    queue.advance();
    let io = gui.context.between_frames().io_mut();
    for event in &queue.events {
        match *event {
            Event::Pointer(at) => io.add_mouse_pos_event(at.to_array()),
            Event::Button(button, down) => {
                let button = match button {
                    MouseButton::Left => imgui::MouseButton::Left,
                    MouseButton::Right => imgui::MouseButton::Right,
                    MouseButton::Middle => imgui::MouseButton::Middle,
                    _ => continue,
                };
                io.add_mouse_button_event(button, down);
            }
            Event::Wheel(lines) => io.add_mouse_wheel_event(lines.to_array()),
            Event::Key { printed, down, .. } => {
                if let Some(key) = editing_key(printed).or(command_key(printed)) {
                    io.add_key_event(key, down);
                }
            }
            Event::Text(ref text) => {
                text.chars().filter(|c| !c.is_control()).for_each(|c| io.add_input_character(c));
            }
            Event::FocusLost => io.app_focus_lost = true,
            Event::FocusGained | Event::FileDropped(_) | Event::Close => {}
            Event::Modifiers(_) | Event::Gamepad(_) => {}
        }
    }
    let command =
        if io.config_mac_os_behaviors { imgui::Key::ModSuper } else { imgui::Key::ModCtrl };
    io.add_key_event(command, queue.ctrl());
    io.add_key_event(imgui::Key::ModShift, queue.shift());
    io.add_key_event(imgui::Key::ModAlt, queue.modifiers().alt);
}

fn editing_key(key: Key) -> Option<imgui::Key> {
    Some(match key {
        Key::Tab => imgui::Key::Tab,
        Key::Left => imgui::Key::LeftArrow,
        Key::Right => imgui::Key::RightArrow,
        Key::Up => imgui::Key::UpArrow,
        Key::Down => imgui::Key::DownArrow,
        Key::PageUp => imgui::Key::PageUp,
        Key::PageDown => imgui::Key::PageDown,
        Key::Home => imgui::Key::Home,
        Key::End => imgui::Key::End,
        Key::Insert => imgui::Key::Insert,
        Key::Delete => imgui::Key::Delete,
        Key::Backspace => imgui::Key::Backspace,
        Key::Enter | Key::KPEnter => imgui::Key::Enter,
        Key::Escape => imgui::Key::Escape,
        _ => return None,
    })
}

/// The letters that are shortcuts in text fields when Ctrl is held.
fn command_key(key: Key) -> Option<imgui::Key> {
    Some(match key {
        Key::A => imgui::Key::A,
        Key::C => imgui::Key::C,
        Key::V => imgui::Key::V,
        Key::X => imgui::Key::X,
        Key::Y => imgui::Key::Y,
        Key::Z => imgui::Key::Z,
        _ => return None,
    })
}
