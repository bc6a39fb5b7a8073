//! Tells scripts of clicks, and lets them see and move the focus.

use filbert_ecs::prelude::*;
use filbert_scene::Hierarchy;
use filbert_scene::script_api::{Callback, Callbacks, ScriptApi};

use crate::{Ui, UiClick, UiFocus, UiLayout, UpdateUi};

const ON_FOCUS: Callback =
    Callback::new("OnFocus", "Called when the entity's `UiButton` gains the focus.");
const ON_CLICK: Callback =
    Callback::new("OnClick", "Called when the entity's `UiButton` is clicked.");
const ON_BUTTON_CLICK: Callback<Entity> = Callback::with_argument(
    "OnButtonClick",
    "button",
    "Called on each ancestor of a `UiButton` that is clicked, after the button's own `OnClick`.",
);

pub(super) fn add(api: &mut ScriptApi, schedule: &mut Schedule) {
    api.add_callback(ON_FOCUS).add_callback(ON_CLICK).add_callback(ON_BUTTON_CLICK);
    api.describe_class("Ui", "The focus and the pointer in the game's UI.");
    api.add_property(
        "Ui.Focused",
        "The button that keys and gamepads act on, or null.",
        |world: &mut World| world.resource::<Ui>()?.focused,
        |world: &mut World, button: Option<Entity>| {
            if let Some(ui) = world.resource_mut::<Ui>() {
                ui.focused = button;
            }
        },
    )
    .add_getter("Ui.Hovered", "The button that the mouse is over, or null.", |world: &mut World| {
        world.resource::<Ui>()?.hovered()
    })
    .add_getter(
        "Ui.HasPointer",
        "Whether the mouse is over a panel, an image or a button, or a modal element is visible.",
        |world: &mut World| world.resource().is_some_and(Ui::has_pointer),
    )
    .add_getter(
        "UiNode.Rect(this)",
        "The element's current rectangle on the screen, or null if it is hidden.",
        UiLayout::rect_of,
    );
    schedule.add(Stage::PreUpdate, call_scripts.named("run scripts (UI)").after(UpdateUi));
}

/// Calls `OnFocus`, `OnClick` and `OnButtonClick`, in the order in which the events happened.
fn call_scripts(world: &mut World) {
    let clicks = world.events::<UiClick>().to_vec();
    let mut focuses = world.events::<UiFocus>().to_vec().into_iter().peekable();
    let mut callbacks = Callbacks::default();
    for (index, UiClick { button, .. }) in (0..).zip(clicks) {
        while let Some(focus) = focuses.next_if(|focus| focus.earlier_clicks <= index) {
            callbacks.queue(world, focus.button, ON_FOCUS);
        }
        // An earlier click may have disabled this button, or opened a dialog over it.
        if index == 0 || Ui::is_usable(world, button) {
            callbacks.queue(world, button, ON_CLICK);
            for ancestor in world.resource::<Hierarchy>().iter().flat_map(|it| it.ancestors(button))
            {
                callbacks.queue_with(world, ancestor, ON_BUTTON_CLICK, &button);
            }
        }
        callbacks.run(world);
    }
    focuses.for_each(|focus| callbacks.queue(world, focus.button, ON_FOCUS));
    callbacks.run(world);
}
