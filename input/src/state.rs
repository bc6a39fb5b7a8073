//! The `Input` resource: what is held, and what has changed.

use filbert_ecs::{Reflect, ResMut, World};
use filbert_scene::Time;
use glam::Vec2;

use crate::actions::{Control, InputAction, MAX_ACTIONS};
use crate::buttons::{Button, GamepadAxis};
use crate::changes::{ButtonChange, Changes};
use crate::event::InputEvent;

/// How far an axis must move to press its button.
const PRESS_THRESHOLD: f32 = 0.5;
/// An axis releases its button when it falls below this. With a single threshold, a jittering stick
/// would press again and again.
const RELEASE_THRESHOLD: f32 = 0.35;

/// The state of the keyboard, the mouse, the gamepads and the project's actions.
///
/// A press is reported in exactly one frame, and in `FixedUpdate`, in exactly one step, however
/// frames and steps line up. No step sees a press that is made while time is scaled to 0.
#[derive(Clone, Debug, Default, Reflect)]
pub struct Input {
    /// The codes of the buttons that are held, sorted.
    down: Vec<u16>,
    /// `None` until the first mouse event.
    cursor: Option<Vec2>,
    axes: [f32; 6],
    actions: Vec<InputAction>,
    for_next_frame: Changes,
    for_next_steps: Changes,
    frame: Changes,
    step: Changes,
    in_fixed_step: bool,
}

impl Input {
    /// Records an event. The next frame reports the change.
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
                let min = if is_trigger { 0.0 } else { -1.0 };
                let value = if value.is_nan() { 0.0 } else { value.clamp(min, 1.0) };
                self.axes[axis as usize] = value;
                for &(button, sign) in axis.buttons() {
                    let threshold =
                        if self.is_down(button) { RELEASE_THRESHOLD } else { PRESS_THRESHOLD };
                    self.set(button.into(), value * sign >= threshold);
                }
            }
            InputEvent::ReleaseAll => {
                self.axes = Default::default();
                while let Some(&code) = self.down.last() {
                    self.record(ButtonChange {
                        is_cancelled: true,
                        ..self.new_change(Button(code), false)
                    });
                }
            }
        }
        self.update_actions();
    }

    /// Presses and releases actions, so that each is down while any of its controls is.
    fn update_actions(&mut self) {
        for index in 0..self.actions.len() {
            let InputAction { controls, opposite, .. } = &self.actions[index];
            let is_down = controls.iter().chain(opposite).any(|&control| self.is_down(control));
            self.set(Button::of_action(index), is_down);
        }
    }

    /// Adds an action, or gives new controls to the one of that name. The limit is 1,024 actions.
    pub fn bind(&mut self, action: InputAction) {
        match self.actions.iter().position(|known| known.name == action.name) {
            Some(index) => self.actions[index] = action,
            None if self.actions.len() < MAX_ACTIONS => self.actions.push(action),
            None => log::warn!("too many actions, so {:?} is ignored", action.name),
        }
        self.update_actions();
    }

    /// The action with this name. Pass it wherever a key is accepted. It stays valid when the
    /// action is rebound.
    pub fn action(&self, name: &str) -> Option<Button> {
        self.actions.iter().position(|action| action.name == name).map(Button::of_action)
    }

    /// Every action, with its controls.
    pub fn actions(&self) -> &[InputAction] {
        &self.actions
    }

    /// How far a button or an action is pressed, from 0 to 1. An action with opposite controls goes
    /// down to -1.
    pub fn value(&self, button: impl Into<Button>) -> f32 {
        let button: Button = button.into();
        if let Some(action) = button.action().and_then(|index| self.actions.get(index)) {
            let strongest =
                |all: &[Control]| all.iter().map(|&it| self.value(it)).fold(0.0, f32::max);
            return strongest(&action.controls) - strongest(&action.opposite);
        }
        let analog = GamepadAxis::ALL.iter().find_map(|&axis| {
            let (_, sign) = axis.buttons().iter().find(|pair| button == pair.0.into())?;
            Some(self.axis(axis) * sign).filter(|&value| value > 0.0)
        });
        analog.unwrap_or(f32::from(self.is_down(button)))
    }

    /// Where a stick or a trigger is.
    pub fn axis(&self, axis: GamepadAxis) -> f32 {
        self.axes[axis as usize]
    }

    fn new_change(&self, Button(code): Button, is_down: bool) -> ButtonChange {
        ButtonChange { code, is_down, is_cancelled: false, cursor: self.cursor }
    }

    fn set(&mut self, button: Button, is_down: bool) {
        self.record(self.new_change(button, is_down));
    }

    fn record(&mut self, change: ButtonChange) {
        match (self.down.binary_search(&change.code), change.is_down) {
            (Err(index), true) => self.down.insert(index, change.code),
            (Ok(index), false) => _ = self.down.remove(index),
            _ => return,
        }
        self.for_next_frame.list.push(change);
        self.for_next_steps.push_bounded(change);
    }

    /// Enters or leaves a fixed step. Each step takes one queued press of each button, so two
    /// taps between steps are two presses.
    fn set_in_fixed_step(&mut self, inside: bool) {
        self.in_fixed_step = inside;
        self.step.clear();
        if inside {
            self.step.take_first_from(&mut self.for_next_steps);
        }
    }

    /// Drops the presses that are queued for fixed steps, since presses in a paused game are meant
    /// for its menu. One release of each button is kept, because earlier steps saw it go down.
    fn discard_queued_presses(&mut self) {
        self.for_next_steps.keep_releases(self.cursor);
    }

    fn current_changes(&self) -> &Changes {
        if self.in_fixed_step { &self.step } else { &self.frame }
    }

    /// Whether a key, button or action is held.
    pub fn is_down(&self, button: impl Into<Button>) -> bool {
        self.down.contains(&button.into().0)
    }

    /// Whether a key, button or action went down in this frame or fixed step.
    pub fn was_pressed(&self, button: impl Into<Button>) -> bool {
        self.current_changes().has(button.into(), true)
    }

    /// Whether a key, button or action came up in this frame or fixed step.
    pub fn was_released(&self, button: impl Into<Button>) -> bool {
        self.current_changes().has(button.into(), false)
    }

    /// The cursor's pixel, from the top left. In a frame or fixed step that has a press or a
    /// release of a mouse button, it is where that happened, however far the mouse has moved since.
    pub fn cursor(&self) -> Vec2 {
        self.current_changes().click_position().or(self.cursor).unwrap_or_default()
    }

    /// The cursor's latest position, or `None` before the first mouse event.
    pub fn latest_cursor(&self) -> Option<Vec2> {
        self.cursor
    }

    /// This frame's presses and releases, in order.
    pub fn frame_changes(&self) -> &[ButtonChange] {
        &self.frame.list
    }

    /// Whether a button was held just before the [change](Self::frame_changes) with this index.
    pub fn was_down_before(&self, index: usize, button: impl Into<Button>) -> bool {
        let button: Button = button.into();
        let next = self.frame.list[index..].iter().find(|change| change.button() == button);
        next.map_or(self.is_down(button), |change| !change.is_down)
    }

    /// The lines that the wheel turned in this frame or fixed step.
    pub fn scroll(&self) -> Vec2 {
        self.current_changes().scroll
    }
}

/// Starts a frame: the changes that were recorded since the last frame become the current ones.
pub(crate) fn advance_input(mut input: ResMut<Input>) {
    let Input { frame, for_next_frame, .. } = &mut *input;
    std::mem::swap(frame, for_next_frame);
    for_next_frame.clear();
}

/// Runs before each fixed step and after the last, to switch [`Input`] between the step's changes
/// and the frame's.
pub(crate) fn between_steps(world: &mut World) {
    let is_due = world.resource().is_some_and(Time::is_step_due);
    let is_paused = world.resource().is_some_and(Time::is_paused);
    if let Some(input) = world.resource_mut::<Input>() {
        input.set_in_fixed_step(is_due);
        if is_paused {
            input.discard_queued_presses();
        }
    }
}
