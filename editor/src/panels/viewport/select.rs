//! Selecting in the viewport, by a click or with a box.

use filbert::assets::PrefabLink;
use filbert::ecs::prelude::*;
use filbert::glam::{UVec2, Vec2, Vec3};
use filbert::scene::{Hierarchy, StableId, WorldTransform};
use imgui::MouseButton;

use super::bounds::{self, corners, oriented_box};
use super::{Canvas, SceneView, Stroke, Tool, overlay};
use crate::gui::input::EventQueue;
use crate::gui::theme;
use crate::{Gui, Rect, Selection, Session};

#[derive(Default)]
pub(super) struct Picker {
    /// Where the button was pressed, while the press may still become a click or a box selection.
    pressed_at: Option<Vec2>,
    is_box: bool,
    /// A click that waits for the scene to be drawn.
    click: Option<Click>,
    last_pixel: Option<UVec2>,
}

struct Click {
    pixel: UVec2,
    ray: (Vec3, Vec3),
    icon: Option<StableId>,
    toggles: bool,
}

impl Picker {
    /// Ignores the rest of the current stroke, for example because the gizmo has taken it.
    pub fn cancel(&mut self) {
        self.pressed_at = None;
    }

    pub fn needs_render(&self) -> bool {
        self.click.is_some()
    }
}

pub(super) fn select(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    view: Res<SceneView>,
    queue: Res<EventQueue>,
    mut picker: ResMut<Picker>,
    mut selection: ResMut<Selection>,
) {
    let (Some(document), Some(canvas)) = (session.document(), view.canvas(&ui)) else { return };
    let (world, pointer) = (document.world(), Vec2::from(ui.io().mouse_pos));
    match canvas.stroke().filter(|_| Tool::BUILT_IN.contains(&view.tool)) {
        None => picker.cancel(),
        Some(Stroke::Began) => (picker.pressed_at, picker.is_box) = (Some(pointer), false),
        Some(_) => picker.is_box |= ui.is_mouse_dragging(MouseButton::Left),
    }
    let Some(start) = picker.pressed_at else { return };
    let (min, max) = (start.min(pointer).max(view.area.min), start.max(pointer).min(view.area.max));
    let adds = queue.ctrl() || queue.shift();
    match (picker.is_box, canvas.stroke() == Some(Stroke::Ended)) {
        (false, false) => {}
        (false, true) => {
            let pixel = ((start - view.area.min) * ui.io().display_framebuffer_scale[0]).as_uvec2();
            let entity_icons = overlay::entity_icons(&view, &canvas, world, &selection);
            let icon = entity_icons.filter(|it| it.area.contains(start)).last().map(|it| it.id);
            picker.click = Some(Click { pixel, ray: canvas.ray(), icon, toggles: adds });
        }
        (true, false) => {
            let list = ui.get_window_draw_list();
            let fill = theme::faded(theme::ACCENT, 0.12);
            list.add_rect(min.to_array(), max.to_array(), fill).filled(true).build();
            list.add_rect(min.to_array(), max.to_array(), theme::ACCENT).build();
        }
        (true, true) if adds => selection.extend(enclosed(&canvas, world, Rect { min, max })),
        (true, true) => selection.set(enclosed(&canvas, world, Rect { min, max })),
    }
}

/// The entities wholly inside a box, so that a large background is not selected too. A parent that
/// draws nothing is left out.
fn enclosed(canvas: &Canvas, world: &World, area: Rect) -> impl Iterator<Item = StableId> {
    let is_inside = move |point| canvas.to_display(point).is_some_and(|at| area.contains(at));
    let is_leaf = |entity| {
        world.resource().is_some_and(|all: &Hierarchy| all.children(entity).next().is_none())
    };
    let all = world.iter::<(Entity, &StableId, &WorldTransform)>();
    all.filter_map(move |(entity, &id, pose)| {
        let is_enclosed = match oriented_box(world, entity) {
            Some((pose, size)) => corners(pose, size).into_iter().all(is_inside),
            None => is_leaf(entity) && is_inside(pose.0.translation.into()),
        };
        is_enclosed.then_some(id)
    })
}

/// Asks the renderer what it has just drawn under the click.
pub(super) fn pick(
    session: NonSend<Session>,
    mut picker: ResMut<Picker>,
    mut selection: ResMut<Selection>,
) {
    let (Some(click), Some(document)) = (picker.click.take(), session.document()) else { return };
    let world = document.world();
    let seen = filbert::render::pick(world, click.pixel.x, click.pixel.y).unwrap_or_else(|error| {
        log::error!("{error}");
        None
    });
    let mut hits = Vec::from_iter(click.icon);
    let owners = seen.map(|entity| owners(world, entity));
    // A click on the grid hits an entity with no stable id. The ray still finds what is behind it.
    let behind = owners.is_some().then(|| bounds::pick(world, click.ray));
    for id in owners.into_iter().chain(behind).flatten().take(64) {
        hits.extend((!hits.contains(&id)).then_some(id));
    }
    let is_same_place = picker.last_pixel.replace(click.pixel) == Some(click.pixel);
    if click.toggles {
        return hits.first().into_iter().for_each(|&id| selection.toggle(id));
    }
    // Another click in the same place selects what lies behind.
    let current = hits.iter().position(|&id| Some(id) == selection.id());
    let next = current.filter(|_| is_same_place).map_or(0, |index| (index + 1) % hits.len());
    selection.set(hits.get(next).copied());
}

/// The candidates for a click on an entity: the prefab instance that it is part of, and then the
/// entity itself.
fn owners(world: &World, entity: Entity) -> Vec<StableId> {
    let above = world.resource::<Hierarchy>().into_iter().flat_map(|all| all.ancestors(entity));
    let line: Vec<_> =
        [entity].into_iter().chain(above).filter(|&it| world.has::<StableId>(it)).collect();
    let instance = line
        .iter()
        .take_while(|&&it| world.has::<PrefabLink>(it))
        .find(|&&it| world.get::<PrefabLink>(it).is_some_and(|link| link.prefab().is_some()));
    instance.into_iter().chain(line.first()).filter_map(|&it| world.get(it).copied()).collect()
}
