//! What the user does, handed to imgui no faster than it can follow.

use std::collections::VecDeque;

use filbert::ecs::prelude::*;
use filbert::glam::Vec2;
use filbert::scene::{InputEvent, Key, MouseButton};

use super::Gui;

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
        /// The key by its place on a US keyboard, which is what a game gets.
        place: Key,
        /// The key by what is printed on it, which is what a shortcut means.
        printed: Key,
        /// Whether it went down.
        down: bool,
    },
    /// A gamepad's button or stick moved. A playing game gets it, whichever panel has the keyboard.
    Gamepad(InputEvent),
    /// Text was typed, or came from an input method.
    Text(String),
    /// The window lost the keyboard.
    FocusLost,
    /// The window got the keyboard, perhaps from a program that has changed files.
    FocusGained,
    /// A file was dragged from the desktop and dropped on the window.
    FileDropped(std::path::PathBuf),
    /// The user asked to close the window.
    Close,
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

#[derive(Default)]
pub(crate) struct EventQueue {
    waiting: VecDeque<Event>,
    /// The keys that are down, by what is printed on them.
    held: Vec<Key>,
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

    pub fn is_held(&self, key: Key) -> bool {
        self.held.contains(&key)
    }

    pub fn ctrl(&self) -> bool {
        self.held.iter().copied().any(is_ctrl)
    }

    pub fn shift(&self) -> bool {
        self.held.iter().any(|key| matches!(key, Key::LeftShift | Key::RightShift))
    }

    /// imgui sees states, not events: a click, or a key that it acts on, needs a frame to itself.
    fn needs_own_frame(&self, event: &Event) -> bool {
        match event {
            Event::Pointer(_) | Event::Wheel(_) | Event::Text(_) | Event::FocusGained => false,
            Event::Key { down: false, .. } | Event::FileDropped(_) | Event::Gamepad(_) => false,
            Event::Key { printed, .. } => {
                // Text that shared a frame with Ctrl would be ignored.
                self.ctrl() || is_ctrl(*printed) || editing_key(*printed).is_some()
            }
            Event::Button(..) | Event::FocusLost | Event::Close => true,
        }
    }

    fn advance(&mut self) {
        let has_moved = self.events.iter().any(|event| matches!(event, Event::Pointer(_)));
        self.events.clear();
        self.chords.clear();
        // A drop counts only if its target saw the drag in the frame before.
        if has_moved && matches!(self.waiting.front(), Some(Event::Button(_, false))) {
            return;
        }
        while let Some(next) = self.waiting.front() {
            let alone = self.needs_own_frame(next);
            if alone && !self.events.is_empty() {
                break;
            }
            let Some(event) = self.waiting.pop_front() else { break };
            match event {
                Event::Key { printed: key, down: true, .. } => {
                    self.held.push(key);
                    self.chords.push(Chord { ctrl: self.ctrl(), shift: self.shift(), key });
                }
                Event::Key { printed, down: false, .. } => self.held.retain(|&key| key != printed),
                Event::FocusLost => self.held.clear(),
                // The letter of a shortcut is not typing.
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
            Event::FocusGained | Event::FileDropped(_) | Event::Close | Event::Gamepad(_) => {}
        }
    }
    let alt = queue.held.iter().any(|key| matches!(key, Key::LeftAlt | Key::RightAlt));
    let command =
        if io.config_mac_os_behaviors { imgui::Key::ModSuper } else { imgui::Key::ModCtrl };
    io.add_key_event(command, queue.ctrl());
    io.add_key_event(imgui::Key::ModShift, queue.shift());
    io.add_key_event(imgui::Key::ModAlt, alt);
}

/// Command counts as Ctrl.
fn is_ctrl(key: Key) -> bool {
    matches!(key, Key::LeftControl | Key::RightControl | Key::LeftSuper | Key::RightSuper)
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

/// The letters that text fields take with Ctrl.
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
