//! The `Input` resource: what is held, and what has changed.

use filbert_ecs::{Reflect, ResMut};
use glam::Vec2;

use crate::actions::{Control, InputAction, MAX_ACTIONS};
use crate::buttons::{Button, GamepadAxis};
use crate::edges::{ButtonChange, Edges};
use crate::event::InputEvent;

/// How far an axis goes to press its button, and comes back to release it. With one threshold, a
/// trembling stick would press again and again.
const PRESS_AT: f32 = 0.5;
const RELEASE_AT: f32 = 0.35;

/// The state of the keyboard, the mouse, the gamepads and the project's actions.
///
/// A press is reported in exactly one frame, and in `FixedUpdate`, in exactly one step, however
/// frames and steps line up. No step hears of a press that is made while time is scaled to 0.
#[derive(Clone, Debug, Default, Reflect)]
pub struct Input {
    down: Vec<u16>,
    /// `None` until the mouse is first heard from.
    cursor: Option<Vec2>,
    axes: [f32; 6],
    actions: Vec<InputAction>,
    for_next_frame: Edges,
    for_next_steps: Edges,
    frame: Edges,
    step: Edges,
    in_fixed_step: bool,
}

impl Input {
    /// Takes an event in, for the frame that comes next.
    pub fn apply(&mut self, event: InputEvent) {
        match event {
            InputEvent::KeyDown(key) => self.set(key.into(), true),
            InputEvent::KeyUp(key) => self.set(key.into(), false),
            InputEvent::MouseDown(button) => {
                self.cursor.get_or_insert_default();
                self.set(button.into(), true);
            }
            InputEvent::MouseUp(button) => self.set(button.into(), false),
            InputEvent::MouseMove(position) => self.cursor = Some(position),
            InputEvent::Scroll(lines) => {
                self.for_next_frame.scroll += lines;
                self.for_next_steps.scroll += lines;
            }
            InputEvent::GamepadDown(button) => self.set(button.into(), true),
            InputEvent::GamepadUp(button) => self.set(button.into(), false),
            InputEvent::GamepadMove(axis, value) => {
                let is_trigger =
                    matches!(axis, GamepadAxis::LeftTrigger | GamepadAxis::RightTrigger);
                let least = if is_trigger { 0.0 } else { -1.0 };
                let value = if value.is_nan() { 0.0 } else { value.clamp(least, 1.0) };
                self.axes[axis as usize] = value;
                for &(button, sign) in axis.buttons() {
                    let threshold = if self.is_down(button) { RELEASE_AT } else { PRESS_AT };
                    self.set(button.into(), value * sign >= threshold);
                }
            }
            InputEvent::ReleaseAll => {
                self.axes = Default::default();
                while let Some(&code) = self.down.last() {
                    self.change(ButtonChange {
                        is_cancelled: true,
                        ..self.edge(Button(code), false)
                    });
                }
            }
        }
        self.follow_controls();
    }

    /// An action is down while any of its controls is.
    fn follow_controls(&mut self) {
        for index in 0..self.actions.len() {
            let InputAction { controls, opposite, .. } = &self.actions[index];
            let is_down = controls.iter().chain(opposite).any(|&control| self.is_down(control));
            self.set(Button::of_action(index), is_down);
        }
    }

    /// Adds an action, or gives new controls to the one of that name. There may be 1,024.
    pub fn bind(&mut self, action: InputAction) {
        match self.actions.iter().position(|known| known.name == action.name) {
            Some(index) => self.actions[index] = action,
            None if self.actions.len() < MAX_ACTIONS => self.actions.push(action),
            None => log::warn!("too many actions, so {:?} is ignored", action.name),
        }
        self.follow_controls();
    }

    /// The action with this name. It is asked about like a key, and stays valid.
    pub fn action(&self, name: &str) -> Option<Button> {
        self.actions.iter().position(|action| action.name == name).map(Button::of_action)
    }

    /// Every action, with its controls.
    pub fn actions(&self) -> &[InputAction] {
        &self.actions
    }

    /// How far it is pressed, from 0 to 1. An action with opposite controls goes down to -1.
    pub fn value(&self, button: impl Into<Button>) -> f32 {
        let button: Button = button.into();
        if let Some(action) = button.action().and_then(|index| self.actions.get(index)) {
            let most = |all: &[Control]| all.iter().map(|&it| self.value(it)).fold(0.0, f32::max);
            return most(&action.controls) - most(&action.opposite);
        }
        let pushed = GamepadAxis::ALL.iter().find_map(|&axis| {
            let (_, sign) = axis.buttons().iter().find(|pair| button == pair.0.into())?;
            Some(self.axis(axis) * sign).filter(|&value| value > 0.0)
        });
        pushed.unwrap_or(f32::from(self.is_down(button)))
    }

    /// Where a stick or a trigger is.
    pub fn axis(&self, axis: GamepadAxis) -> f32 {
        self.axes[axis as usize]
    }

    fn edge(&self, Button(code): Button, is_down: bool) -> ButtonChange {
        ButtonChange { code, is_down, is_cancelled: false, cursor: self.cursor }
    }

    fn set(&mut self, button: Button, is_down: bool) {
        self.change(self.edge(button, is_down));
    }

    fn change(&mut self, edge: ButtonChange) {
        match (self.down.binary_search(&edge.code), edge.is_down) {
            (Err(place), true) => self.down.insert(place, edge.code),
            (Ok(place), false) => _ = self.down.remove(place),
            _ => return,
        }
        self.for_next_frame.list.push(edge);
        self.for_next_steps.push_bounded(edge);
    }

    /// Enters or leaves a fixed step. Each step takes one waiting press of each button, so two
    /// taps between steps are two presses.
    pub(crate) fn set_in_fixed_step(&mut self, inside: bool) {
        self.in_fixed_step = inside;
        self.step.clear();
        if inside {
            self.step.take_first_from(&mut self.for_next_steps);
        }
    }

    /// Drops what waits for a fixed step, since presses in a paused game are meant for its menu.
    /// One release of each button stays, for steps that saw it go down.
    pub(crate) fn withhold_from_steps(&mut self) {
        self.for_next_steps.keep_releases(self.cursor);
    }

    fn edges(&self) -> &Edges {
        if self.in_fixed_step { &self.step } else { &self.frame }
    }

    /// Whether it is held.
    pub fn is_down(&self, button: impl Into<Button>) -> bool {
        self.down.contains(&button.into().0)
    }

    /// Whether it went down in this frame or fixed step.
    pub fn was_pressed(&self, button: impl Into<Button>) -> bool {
        self.edges().has(button.into(), true)
    }

    /// Whether it came up in this frame or fixed step.
    pub fn was_released(&self, button: impl Into<Button>) -> bool {
        self.edges().has(button.into(), false)
    }

    /// The cursor's pixel, from the top left. In a frame or fixed step that has a press or a release
    /// of a mouse button, it is where that happened, however far the mouse has moved since.
    pub fn cursor(&self) -> Vec2 {
        self.edges().click_position().or(self.cursor).unwrap_or_default()
    }

    /// Where the mouse was last seen, if it has been.
    pub fn latest_cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// This frame's presses and releases, in order.
    pub fn frame_changes(&self) -> &[ButtonChange] {
        &self.frame.list
    }

    /// Whether it was held just before the [change](Self::frame_changes) with this index.
    pub fn was_down_before(&self, index: usize, button: impl Into<Button>) -> bool {
        let button: Button = button.into();
        let next = self.frame.list[index..].iter().find(|edge| edge.button() == button);
        next.map_or(self.is_down(button), |edge| !edge.is_down)
    }

    /// The lines that the wheel turned in this frame or fixed step.
    pub fn scroll(&self) -> Vec2 {
        self.edges().scroll
    }
}

/// Makes the events that came since the last frame this frame's.
pub(crate) fn advance_input(mut input: ResMut<Input>) {
    let Input { frame, for_next_frame, .. } = &mut *input;
    std::mem::swap(frame, for_next_frame);
    for_next_frame.clear();
}
