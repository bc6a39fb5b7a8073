//! What the player is doing to the buttons.

use filbert_ecs::prelude::*;
use glam::Vec2;

use super::{
    Screen, UiButton, UiElements, UiImage, UiLayout, UiNode, UiPanel, UiPlace, navigate::next_focus,
};
use crate::{Button, Color, GamepadButton, Input, Key, MouseButton};

/// Labels the system in `PreUpdate` that moves the focus and sends [`UiClick`]s.
#[derive(Clone, Copy, Debug)]
pub struct UpdateUi;

/// The event that a button was clicked, with the mouse, a key or a gamepad.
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
}

/// The resource that says which buttons are focused, hovered and held.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Ui {
    /// The button that keys and gamepads act on. Set it to move the focus; one that can't take it
    /// loses it when the next frame begins.
    pub focused: Option<Entity>,
    announced: Option<Entity>,
    hovered: Option<Entity>,
    held_by_mouse: Option<Entity>,
    held_by_key: Option<Entity>,
    has_pointer: bool,
    /// Where the mouse was last frame.
    cursor: Vec2,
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

    /// Whether the mouse is over a panel, an image or a button, or a modal element shows. The game
    /// should then leave clicks alone.
    pub fn has_pointer(&self) -> bool {
        self.has_pointer
    }

    /// The colour that is washed over a button now.
    #[doc(hidden)]
    pub fn wash(&self, entity: Entity, button: &UiButton) -> Color {
        match Some(entity) {
            _ if !button.enabled => button.disabled,
            it if it == self.pressed() => button.pressed,
            it if it == self.hovered && (it == self.focused || !button.focusable) => button.hovered,
            it if it == self.focused => button.focused,
            _ => Color::TRANSPARENT,
        }
    }
}

/// Follows a press and its release on `target`, and says whether they made a click.
fn follow_press(
    input: &Input,
    controls: &[Button],
    target: Option<Entity>,
    held: &mut Option<Entity>,
) -> bool {
    let any = |test: fn(&Input, Button) -> bool| controls.iter().any(|&it| test(input, it));
    // A frame may hold a release and the next press, or a press and its release.
    let mut released = held.take_if(|_| any(Input::was_released));
    if any(Input::was_pressed) {
        *held = target;
    }
    if !any(Input::is_down) {
        released = held.take().or(released);
    }
    released.is_some() && released == target
}

pub(super) fn update_ui(
    (elements, mut layout): (UiElements<'_>, ResMut<UiLayout>),
    (buttons, surfaces): (Query<&UiButton>, Query<(Has<UiPanel>, Has<UiImage>), With<UiNode>>),
    (input, screen, mut ui): (Res<Input>, Res<Screen>, ResMut<Ui>),
    (mut clicks, mut focuses): (EventWriter<UiClick>, EventWriter<UiFocus>),
) {
    layout.refresh(&elements, screen.size);
    let (ui, all, cursor) = (&mut *ui, layout.places(), input.cursor());
    let modal = all.iter().rposition(|place| place.is_modal);
    let reachable = &all[modal.unwrap_or(0)..];
    let enabled = |entity| buttons.get(entity).filter(|button| button.enabled);

    let is_solid = |place: &&UiPlace| {
        buttons.contains(place.entity) || surfaces.get(place.entity).is_some_and(|it| it.0 | it.1)
    };
    let under = reachable.iter().rev().filter(is_solid).find(|place| place.rect.contains(cursor));
    // An icon on a button is part of the button.
    let mut holders =
        std::iter::successors(under, |place| all.get(place.parent.filter(|_| !place.is_modal)?));
    let button = holders.find(|place| buttons.contains(place.entity));
    ui.hovered = button.map(|place| place.entity).filter(|&entity| enabled(entity).is_some());
    ui.has_pointer = under.is_some() || modal.is_some();

    let is_focusable = |entity| enabled(entity).is_some_and(|button| button.focusable);
    let stops = reachable.iter().filter(|place| is_focusable(place.entity));
    let has_moved = std::mem::replace(&mut ui.cursor, cursor) != cursor;
    let is_pointing = has_moved || input.was_pressed(MouseButton::Left);
    let find = |entity: Option<Entity>| stops.clone().find(|place| Some(place.entity) == entity);
    let is_automatic = |place: &&UiPlace| enabled(place.entity).is_some_and(|it| it.autofocus);
    let focused = find(ui.hovered.filter(|_| is_pointing))
        .or_else(|| find(ui.focused))
        .or_else(|| stops.clone().find(is_automatic));
    ui.focused = next_focus(&input, focused, stops.clone()).or(focused).map(|place| place.entity);
    if std::mem::replace(&mut ui.announced, ui.focused) != ui.focused
        && let Some(button) = ui.focused
    {
        focuses.send(UiFocus { button });
    }

    let keys = [Key::Enter, Key::KPEnter, Key::Space].map(Button::from);
    let keys = [keys[0], keys[1], keys[2], GamepadButton::South.into()];
    ui.held_by_key = ui.held_by_key.filter(|&held| Some(held) == ui.focused);
    for (controls, target, held) in [
        (&[MouseButton::Left.into()][..], ui.hovered, &mut ui.held_by_mouse),
        (&keys[..], ui.focused, &mut ui.held_by_key),
    ] {
        if follow_press(&input, controls, target, held)
            && let Some(button) = target
        {
            clicks.send(UiClick { button });
        }
    }
}
