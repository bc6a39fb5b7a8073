//! What the player is doing to the buttons.

use filbert_ecs::prelude::*;
use filbert_input::{Button, ButtonChange, GamepadButton, Input, Key, MouseButton};
use filbert_scene::{Color, Screen};
use glam::Vec2;

use super::{
    UiButton, UiComputedNode, UiElements, UiImage, UiLayout, UiNode, UiPanel, navigate::next_focus,
};

/// Labels the system in `PreUpdate` that moves the focus and sends [`UiClick`]s.
#[derive(Clone, Copy, Debug)]
pub struct UpdateUi;

/// The event that a button was clicked, with the mouse, a key or a gamepad.
///
/// A click is a press and a release on one button. Losing the window's focus in between cancels
/// it. A frame's input is handled in order, so a slow frame may hold several clicks.
///
/// Scripts hear of a click before `OnFixedUpdate` and `OnUpdate`: first the button's own, and then
/// its ancestors', nearest first. They don't hear of it if an earlier click in the same frame has
/// disabled or covered the button.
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
    /// The button that keys and gamepads act on. Set it to move the focus; one that can't take it
    /// loses it when the next frame begins.
    pub focused: Option<Entity>,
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

    /// Whether the mouse is over a panel, an image or a button, or a modal element shows. The game
    /// should then leave clicks alone. Like [`Input::cursor`], it goes by where this frame's click
    /// was.
    pub fn has_pointer(&self) -> bool {
        self.has_pointer
    }

    /// Whether a button can be used as things are now: it shows, is enabled, and is behind no modal
    /// element. Ask before acting on a frame's second click, if the first may have changed that.
    pub fn is_usable(world: &mut World, button: Entity) -> bool {
        let is_reachable =
            |layout: &UiLayout| layout.reachable().iter().any(|place| place.entity == button);
        world.get::<UiButton>(button).is_some_and(|button| button.enabled)
            && UiLayout::refreshed(world).is_some_and(is_reachable)
    }

    /// The colour to blend over a button in its present state: one of the [`UiButton`]'s four
    /// highlights, or transparent if the button is idle.
    pub fn highlight(&self, entity: Entity, button: &UiButton) -> Color {
        match Some(entity) {
            _ if !button.enabled => button.disabled,
            it if it == self.pressed() => button.pressed,
            it if it == self.hovered && (it == self.focused || !button.focusable) => button.hovered,
            it if it == self.focused => button.focused,
            _ => Color::TRANSPARENT,
        }
    }
}

type Surfaces<'w> = Query<'w, (Has<UiPanel>, Has<UiImage>), With<UiNode>>;

/// The elements as they are laid out in this frame.
struct Targets<'a, 'b, 's> {
    layout: &'a UiLayout,
    buttons: &'a Query<'b, &'static UiButton>,
    surfaces: &'a Surfaces<'s>,
}

impl Targets<'_, '_, '_> {
    fn enabled(&self, entity: Entity) -> Option<&UiButton> {
        self.buttons.get(entity).filter(|button| button.enabled)
    }

    /// The foremost panel, image or button at a pixel.
    fn solid_at(&self, pixel: Vec2) -> Option<&UiComputedNode> {
        let is_solid = |entity| {
            self.buttons.contains(entity) || self.surfaces.get(entity).is_some_and(|it| it.0 | it.1)
        };
        self.layout.reachable().iter().rfind(|it| it.rect.contains(pixel) && is_solid(it.entity))
    }

    fn button_at(&self, pixel: Vec2) -> Option<Entity> {
        // An icon on a button is part of the button.
        let mut holders = std::iter::successors(self.solid_at(pixel), |place| {
            self.layout.computed_nodes().get(place.parent.filter(|_| !place.is_modal)?)
        });
        let button = holders.find(|place| self.buttons.contains(place.entity))?.entity;
        self.enabled(button).map(|_| button)
    }

    /// The buttons that can take the focus.
    fn stops(&self) -> impl DoubleEndedIterator<Item = &UiComputedNode> + Clone {
        let is_focusable = |place: &&UiComputedNode| {
            self.enabled(place.entity).is_some_and(|button| button.focusable)
        };
        self.layout.reachable().iter().filter(is_focusable)
    }

    fn stop(&self, entity: Option<Entity>) -> Option<&UiComputedNode> {
        entity.and_then(|entity| self.stops().find(|place| place.entity == entity))
    }

    fn autofocus(&self) -> Option<&UiComputedNode> {
        self.stops().find(|place| self.enabled(place.entity).is_some_and(|it| it.autofocus))
    }
}

impl Ui {
    fn focus(&mut self, place: Option<&UiComputedNode>) {
        self.focused = place.map(|place| place.entity);
        self.held_by_key = self.held_by_key.filter(|&held| Some(held) == self.focused);
    }

    /// The focus goes to the button that the mouse moves over, or presses.
    fn point_at(&mut self, pixel: Vec2, is_press: bool, targets: &Targets<'_, '_, '_>) {
        let has_moved = self.cursor.replace(pixel) != Some(pixel);
        if (has_moved || is_press)
            && let Some(place) = targets.stop(targets.button_at(pixel))
        {
            self.focus(Some(place));
        }
    }

    /// Acts on a press or a release, and returns the button that it clicks.
    fn follow(
        &mut self,
        edge: &ButtonChange,
        has_shift: bool,
        targets: &Targets<'_, '_, '_>,
    ) -> Option<Entity> {
        let keys = [Key::Enter, Key::KPEnter, Key::Space].map(Button::from);
        let (button, is_mouse) = (edge.button(), edge.button() == MouseButton::Left.into());
        if let Some(pixel) = edge.cursor {
            self.point_at(pixel, is_mouse && edge.is_down, targets);
        }
        let (held, target) = if is_mouse {
            (&mut self.held_by_mouse, edge.cursor.and_then(|pixel| targets.button_at(pixel)))
        } else if keys.contains(&button) || button == GamepadButton::South.into() {
            (&mut self.held_by_key, self.focused)
        } else {
            let from = targets.stop(self.focused);
            let next = edge.is_down.then(|| next_focus(button, has_shift, from, targets.stops()));
            self.focus(next.flatten().or(from));
            return None;
        };
        if edge.is_down {
            *held = target;
            return None;
        }
        held.take().filter(|&held| Some(held) == target && !edge.is_cancelled)
    }

    /// The event for a focus that has moved since the last call.
    fn announce(&mut self, earlier_clicks: u32) -> Option<UiFocus> {
        let has_moved = std::mem::replace(&mut self.announced, self.focused) != self.focused;
        self.focused.filter(|_| has_moved).map(|button| UiFocus { button, earlier_clicks })
    }
}

/// Goes through the frame's input in order, so that a slow frame clicks what fast ones would.
pub(super) fn update_ui(
    (elements, mut layout): (UiElements<'_>, ResMut<UiLayout>),
    (buttons, surfaces): (Query<&'static UiButton>, Surfaces<'_>),
    (input, screen, mut ui): (Res<Input>, Res<Screen>, ResMut<Ui>),
    (mut clicks, mut focuses): (EventWriter<UiClick>, EventWriter<UiFocus>),
) {
    layout.refresh(&elements, screen.size);
    let (ui, targets) =
        (&mut *ui, Targets { layout: &layout, buttons: &buttons, surfaces: &surfaces });
    ui.focus(targets.stop(ui.focused).or_else(|| targets.autofocus()));

    let mut click_count = 0;
    for (index, edge) in input.frame_changes().iter().enumerate() {
        let is_held = |key| input.was_down_before(index, key);
        let has_shift = is_held(Key::LeftShift) || is_held(Key::RightShift);
        if let Some(button) = ui.follow(edge, has_shift, &targets) {
            if let Some(focus) = ui.announce(click_count) {
                focuses.send(focus);
            }
            clicks.send(UiClick { button });
            click_count += 1;
        }
    }

    let cursor = input.latest_cursor();
    if let Some(pixel) = cursor {
        ui.point_at(pixel, false, &targets);
    }
    if let Some(focus) = ui.announce(click_count) {
        focuses.send(focus);
    }
    ui.hovered = cursor.and_then(|pixel| targets.button_at(pixel));
    ui.has_pointer = layout.computed_nodes().iter().any(|place| place.is_modal)
        || cursor.is_some() && targets.solid_at(input.cursor()).is_some();
}
