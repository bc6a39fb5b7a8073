//! Turns input into focus, hover and clicks on buttons.

use filbert_ecs::prelude::*;
use filbert_input::{Button, ButtonChange, GamepadButton, Input, Key, MouseButton};
use filbert_scene::{Color, Screen};
use glam::Vec2;

use crate::navigate::next_focus;
use crate::targets::{Targets, Widgets};
use crate::{UiButton, UiComputedNode, UiElements, UiLayout};

/// Labels the system in `PreUpdate` that moves the focus and sends [`UiClick`]s.
#[derive(Clone, Copy, Debug)]
pub struct UpdateUi;

/// The event that a button was clicked, with the mouse, a key or a gamepad.
///
/// A click is a press and a release on one button. Losing the window's focus in between cancels
/// it. A frame's input is handled in order, so a slow frame may hold several clicks.
///
/// Scripts are told of a click before `OnFixedUpdate` and `OnUpdate`: first the button's own
/// scripts, and then its ancestors', nearest first. They are not told if an earlier click in the
/// same frame has disabled or covered the button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct UiClick {
    /// The button.
    pub button: Entity,
}

/// The event that a button has gained the focus.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[non_exhaustive]
pub struct UiFocus {
    /// The button.
    pub button: Entity,
    /// How many of this frame's [`UiClick`]s came before it.
    pub earlier_clicks: u32,
}

/// The resource that says which buttons are focused, hovered and held.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Ui {
    /// The button that keys and gamepads act on. Set it to move the focus; a button that can't take
    /// the focus loses it when the next frame begins.
    pub focused: Option<Entity>,
    /// The focused button as of the last [`UiFocus`] check.
    announced: Option<Entity>,
    hovered: Option<Entity>,
    held_by_mouse: Option<Entity>,
    held_by_key: Option<Entity>,
    has_pointer: bool,
    /// Where the mouse was when the focus last followed it.
    cursor: Option<Vec2>,
}

impl Ui {
    /// The enabled button that the mouse is over.
    pub fn hovered(&self) -> Option<Entity> {
        self.hovered
    }

    /// The button that would be clicked if the player let go now.
    pub fn pressed(&self) -> Option<Entity> {
        self.held_by_key.or(self.held_by_mouse.filter(|&held| Some(held) == self.hovered))
    }

    /// Whether the mouse is over a panel, an image or a button, or a modal element is visible. The
    /// game should then ignore clicks. Like [`Input::cursor`], it uses the position of this frame's
    /// click if there was one.
    pub fn has_pointer(&self) -> bool {
        self.has_pointer
    }

    /// Whether a button can be used now: it is visible, enabled, and behind no modal element. Check
    /// this before acting on a frame's second click, since the first may have changed the UI.
    pub fn is_usable(world: &mut World, button: Entity) -> bool {
        let is_interactive =
            |layout: &UiLayout| layout.interactive_nodes().iter().any(|node| node.entity == button);
        world.get::<UiButton>(button).is_some_and(|button| button.enabled)
            && UiLayout::refreshed(world).is_some_and(is_interactive)
    }

    /// The colour to blend over a button in its present state: one of the [`UiButton`]'s four
    /// tints, or transparent if the button is idle.
    pub fn highlight(&self, entity: Entity, button: &UiButton) -> Color {
        match Some(entity) {
            _ if !button.enabled => button.disabled,
            it if it == self.pressed() => button.pressed,
            it if it == self.hovered && (it == self.focused || !button.focusable) => button.hovered,
            it if it == self.focused => button.focused,
            _ => Color::TRANSPARENT,
        }
    }

    fn focus(&mut self, node: Option<&UiComputedNode>) {
        self.focused = node.map(|node| node.entity);
        self.held_by_key = self.held_by_key.filter(|&held| Some(held) == self.focused);
    }

    /// Gives the focus to the button under the mouse, if the mouse has moved or is being pressed.
    fn follow_pointer(&mut self, pixel: Vec2, is_press: bool, targets: &Targets<'_, '_>) {
        let has_moved = self.cursor.replace(pixel) != Some(pixel);
        if (has_moved || is_press)
            && let Some(node) = targets.focusable(targets.button_at(pixel))
        {
            self.focus(Some(node));
        }
    }

    /// Handles a press or a release, and returns the button that it clicks, if any.
    fn handle_change(
        &mut self,
        change: &ButtonChange,
        has_shift: bool,
        targets: &Targets<'_, '_>,
    ) -> Option<Entity> {
        let keys = [Key::Enter, Key::KPEnter, Key::Space].map(Button::from);
        let (button, is_mouse) = (change.button(), change.button() == MouseButton::Left.into());
        if let Some(pixel) = change.cursor {
            self.follow_pointer(pixel, is_mouse && change.is_down, targets);
        }
        let (held, target) = if is_mouse {
            (&mut self.held_by_mouse, change.cursor.and_then(|pixel| targets.button_at(pixel)))
        } else if keys.contains(&button) || button == GamepadButton::South.into() {
            (&mut self.held_by_key, self.focused)
        } else {
            let from = targets.focusable(self.focused);
            let next =
                change.is_down.then(|| next_focus(button, has_shift, from, targets.focusables()));
            self.focus(next.flatten().or(from));
            return None;
        };
        if change.is_down {
            *held = target;
            return None;
        }
        held.take().filter(|&held| Some(held) == target && !change.is_cancelled)
    }

    /// The event to send, if the focus has moved to a button since the last call.
    fn take_focus_event(&mut self, earlier_clicks: u32) -> Option<UiFocus> {
        let has_moved = std::mem::replace(&mut self.announced, self.focused) != self.focused;
        self.focused.filter(|_| has_moved).map(|button| UiFocus { button, earlier_clicks })
    }
}

/// The events that [`update_ui`] sends.
#[derive(SystemParam)]
pub(super) struct UiEvents<'w> {
    clicks: EventWriter<'w, UiClick>,
    focuses: EventWriter<'w, UiFocus>,
}

/// Moves the focus and sends clicks. It handles the frame's input in order, so that one slow frame
/// clicks the same buttons as several fast ones would.
pub(super) fn update_ui(
    elements: UiElements<'_>,
    mut layout: ResMut<UiLayout>,
    widgets: Widgets<'_>,
    input: Res<Input>,
    screen: Res<Screen>,
    mut ui: ResMut<Ui>,
    UiEvents { mut clicks, mut focuses }: UiEvents<'_>,
) {
    layout.refresh(&elements, screen.size);
    let (ui, targets) = (&mut *ui, Targets { layout: &layout, widgets: &widgets });
    ui.focus(targets.focusable(ui.focused).or_else(|| targets.autofocus()));

    let mut click_count = 0;
    for (index, change) in input.frame_changes().iter().enumerate() {
        let is_held = |key| input.was_down_before(index, key);
        let has_shift = is_held(Key::LeftShift) || is_held(Key::RightShift);
        if let Some(button) = ui.handle_change(change, has_shift, &targets) {
            if let Some(focus) = ui.take_focus_event(click_count) {
                focuses.send(focus);
            }
            clicks.send(UiClick { button });
            click_count += 1;
        }
    }

    let cursor = input.latest_cursor();
    if let Some(pixel) = cursor {
        ui.follow_pointer(pixel, false, &targets);
    }
    if let Some(focus) = ui.take_focus_event(click_count) {
        focuses.send(focus);
    }
    ui.hovered = cursor.and_then(|pixel| targets.button_at(pixel));
    ui.has_pointer = layout.computed_nodes().iter().any(|node| node.is_modal)
        || cursor.is_some() && targets.blocker_at(input.cursor()).is_some();
}
