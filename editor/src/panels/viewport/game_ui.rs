//! Outlines and click selection for the game's UI, which is visible only in the game view.

use filbert::ecs::prelude::*;
use filbert::glam::Vec2;
use filbert::scene::{StableId, UiImage, UiLabel, UiLayout, UiNode, UiPanel};

use super::{SceneView, Stroke, TITLE};
use crate::gui::theme;
use crate::{Gui, Selection, Session};

#[derive(Default)]
pub(super) struct AutoGameView {
    selected: Option<StableId>,
    /// Whether the game view is on only because an element was selected.
    has_switched: bool,
}

pub(super) fn edit_game_ui(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    mut view: ResMut<SceneView>,
    mut selection: ResMut<Selection>,
    mut auto_view: Scratch<AutoGameView>,
) {
    let Some(document) = session.document().filter(|it| !it.is_playing()) else { return };
    let world = document.world();
    auto_view.has_switched &= view.game_view[0];
    if let Some(entity) = selection.entity(world)
        && std::mem::replace(&mut auto_view.selected, selection.id()) != selection.id()
    {
        let (is_element, is_game_view) = (world.has::<UiNode>(entity), &mut view.game_view[0]);
        let is_users_choice = *is_game_view && !auto_view.has_switched;
        *is_game_view = is_element || is_users_choice;
        auto_view.has_switched = is_element && !is_users_choice;
    }

    let layout = world.resource::<UiLayout>().filter(|_| view.is_shown && view.is_game_view());
    let Some(places) = layout.map(UiLayout::computed_nodes) else { return };
    let Some(_window) = ui.window(TITLE).begin() else { return };
    let scale = ui.io().display_framebuffer_scale[0];
    let id_of = |entity| world.get::<StableId>(entity).copied();
    if view.stroke == Some(Stroke::Began) {
        let pixel = (Vec2::from(ui.io().mouse_pos) - view.area.min) * scale;
        let shows =
            |it| world.has::<UiPanel>(it) || world.has::<UiImage>(it) || world.has::<UiLabel>(it);
        let under = places.iter().rfind(|it| it.rect.contains(pixel) && shows(it.entity));
        selection.set(under.and_then(|place| id_of(place.entity)));
    }
    let list = ui.get_window_draw_list();
    for place in
        places.iter().filter(|it| id_of(it.entity).is_some_and(|id| selection.contains(id)))
    {
        let corners = [place.rect.min, place.rect.max()];
        let [min, max] = corners.map(|pixel| (view.area.min + pixel / scale).to_array());
        list.add_rect(min, max, theme::ACCENT).thickness(1.5).build();
    }
}
