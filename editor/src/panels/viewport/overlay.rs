//! What the editor draws over the scene: outlines, colliders, icons for cameras and lights, camera
//! frustums and light ranges.

use filbert::ecs::prelude::*;
use filbert::glam::{Vec2, Vec3};
use filbert::physics::outlined;
use filbert::scene::{
    AmbientLight, Camera, DirectionalLight, Hierarchy, PointLight, Projection, SceneWorld,
    SpotLight, StableId, WorldTransform,
};

use super::bounds::{corners, oriented_box};
use super::{Canvas, SceneView};
use crate::gui::theme::{self, Rgba};
use crate::panels::create;
use crate::{Gui, Rect, Selection, Session};

const ICON_RADIUS: f32 = 13.0;
/// More icons or outlines than this would hide the scene, and make a frame's cost grow with it.
const MAX_OVERLAYS: usize = 256;
const MAX_COLLIDERS: usize = 1000;

pub(super) struct EntityIcon {
    entity: Entity,
    pub id: StableId,
    pub area: Rect,
}

pub(super) fn overlay(
    ui: NonSendMut<Gui>,
    session: NonSend<Session>,
    view: Res<SceneView>,
    selection: Res<Selection>,
) {
    let (Some(document), Some(canvas)) = (session.document(), view.canvas(&ui)) else { return };
    let (ui, world) = (&*ui, document.world());
    let Some(hierarchy) = world.resource::<Hierarchy>() else { return };
    let newest = selection.ids().iter().rev().take(MAX_OVERLAYS);
    let chosen: Vec<_> = newest.filter_map(|&id| crate::selection::find(world, id)).collect();
    // The selection's descendants, which move with it, get fainter outlines.
    let below = chosen.iter().flat_map(|&entity| hierarchy.subtree(entity).skip(1));
    for (entity, _) in below.take(MAX_OVERLAYS - chosen.len()) {
        outline(&canvas, world, entity, &[(theme::faded(theme::ACCENT, 0.45), 1.0)]);
    }
    if view.shows_all_colliders {
        let is_in_view = |&entity: &Entity| {
            let place = world.get::<WorldTransform>(entity).map(|pose| pose.0.translation.into());
            place.and_then(|at| canvas.to_display(at)).is_some_and(|at| view.area.contains(at))
        };
        // If there are too many to draw, draw only the colliders of entities in view.
        let is_crowded = outlined(world).nth(MAX_COLLIDERS).is_some();
        let shown = outlined(world).filter(|entity| !is_crowded || is_in_view(entity));
        shown.take(MAX_COLLIDERS).for_each(|entity| colliders(&canvas, world, entity));
    }
    for &entity in chosen.iter().rev() {
        // The dark edge keeps the outline visible on an entity of the accent colour.
        outline(&canvas, world, entity, &[(theme::BACKDROP, 3.5), (theme::ACCENT, 1.5)]);
    }
    chosen.iter().take(MAX_OVERLAYS / 8).for_each(|&entity| colliders(&canvas, world, entity));
    if let Some(entity) = selection.entity(world) {
        frustum(&canvas, world, entity, view.aspect());
        light_range(&canvas, world, entity);
    }
    for EntityIcon { entity, id, area } in entity_icons(&view, &canvas, world, &selection) {
        let (list, background) = (ui.get_window_draw_list(), theme::faded(theme::BACKDROP, 0.7));
        list.add_circle(area.centre().to_array(), ICON_RADIUS, background).filled(true).build();
        drop(list);
        let color = if selection.contains(id) { theme::ACCENT } else { theme::TEXT };
        ui.paint_centred(area, color, &ui.glyph(create::icon_of(world, entity)));
    }
}

/// The icons of the cameras and lights that are in view.
pub(super) fn entity_icons(
    view: &SceneView,
    canvas: &Canvas,
    world: &World,
    selection: &Selection,
) -> impl Iterator<Item = EntityIcon> {
    type HasIcon = Or<(
        With<Camera>,
        With<PointLight>,
        With<SpotLight>,
        With<DirectionalLight>,
        With<AmbientLight>,
    )>;
    let with_icons = world.iter_filtered::<(Entity, &StableId), HasIcon>();
    with_icons.take(if view.hides_icons { 0 } else { MAX_OVERLAYS }).filter_map(|(entity, &id)| {
        let centre = canvas.to_display(world.world_transform(entity)?.translation.into())?;
        // The game's camera is often exactly where the editor's is, and its icon would cover the
        // view's centre.
        let is_in_the_way = world.has::<Camera>(entity)
            && !selection.contains(id)
            && !view.camera.is_2d
            && centre.distance(view.area.centre()) < 1.0;
        let area = Rect { min: centre - ICON_RADIUS, max: centre + ICON_RADIUS };
        (view.area.contains(centre) && !is_in_the_way).then_some(EntityIcon { entity, id, area })
    })
}

fn outline(canvas: &Canvas, world: &World, entity: Entity, pens: &[(Rgba, f32)]) {
    let Some((pose, size)) = oriented_box(world, entity) else { return };
    let pose = world.get(entity).map_or(pose, |layer| canvas.parallax_shift(layer) * pose);
    let corners = corners(pose, size);
    let faces_the_eye = |bits: usize, axis: usize| {
        let [u, v] = [1, 2].map(|turn| 1 << ((axis + turn) % 3));
        let [a, b, c] = [0, u, v].map(|step| canvas.to_display(corners[bits & 1 << axis | step]));
        let Some(((a, b), c)) = a.zip(b).zip(c) else { return true };
        let is_mirrored = pose.matrix3.determinant() < 0.0;
        ((b - a).perp_dot(c - a) < 0.0) ^ is_mirrored == (bits >> axis & 1 == 1)
    };
    // Skip the duplicate edges of a flat box, and the back edges of a solid one.
    let is_distinct = |bits: &usize| (0..3).all(|axis| size[axis] > 0.0 || bits >> axis & 1 == 0);
    let is_seen = |bits, axis: usize| {
        size.min_element() == 0.0
            || [1, 2].into_iter().any(|turn| faces_the_eye(bits, (axis + turn) % 3))
    };
    for &(color, thickness) in pens {
        for bits in (0..8).filter(is_distinct) {
            let edges = (0..3).filter(|&axis| bits >> axis & 1 == 0 && size[axis] > 0.0);
            for axis in edges.filter(|&axis| is_seen(bits, axis)) {
                canvas.line(corners[bits], corners[bits | 1 << axis], color, thickness);
            }
        }
    }
}

fn colliders(canvas: &Canvas, world: &World, entity: Entity) {
    filbert::physics::outline(world, entity, &mut |from, to, color| {
        canvas.line(from, to, color.to_array(), 1.5);
    });
}

/// Draws a camera's frustum for a view with this aspect ratio.
fn frustum(canvas: &Canvas, world: &World, entity: Entity, aspect: f32) {
    const REACH: f32 = 4.0;
    let (Some(camera), Some(pose)) = (world.get::<Camera>(entity), world.world_transform(entity))
    else {
        return;
    };
    let (half_height, depth) = match camera.projection {
        Projection::Orthographic { height, .. } => (height / 2.0, 0.0),
        Projection::Perspective { fov_y, .. } => ((fov_y / 2.0).tan() * REACH, REACH),
    };
    let edge = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(|(x, y)| {
        pose.transform_point3((Vec2::new(x * aspect, y) * half_height).extend(-depth))
    });
    let color = theme::faded(theme::TEXT, 0.6);
    canvas.polygon(&edge, color, 1.0);
    for corner in edge.into_iter().filter(|_| depth > 0.0) {
        canvas.line(Vec3::from(pose.translation), corner, color, 1.0);
    }
}

/// Draws a point light's range, a spot light's cone, or a directional light's direction.
fn light_range(canvas: &Canvas, world: &World, entity: Entity) {
    let Some(pose) = world.world_transform(entity) else { return };
    let (origin, color) = (Vec3::from(pose.translation), theme::faded(theme::WARNING, 0.6));
    let ahead = Vec3::from(-pose.z_axis).normalize_or(Vec3::NEG_Z);
    let ring = |centre: Vec3, normal: Vec3, radius: f32| {
        let (x, y) = normal.any_orthonormal_pair();
        let points: [Vec3; 64] = std::array::from_fn(|index| {
            let way = Vec2::from_angle(index as f32 * std::f32::consts::TAU / 64.0) * radius;
            centre + x * way.x + y * way.y
        });
        canvas.polygon(&points, color, 1.0);
        points.into_iter().step_by(16)
    };
    if let Some(light) = world.get::<PointLight>(entity) {
        Vec3::AXES.into_iter().for_each(|axis| _ = ring(origin, axis, light.range));
    }
    if let Some(light) = world.get::<SpotLight>(entity) {
        let edge = Vec2::from_angle(light.outer_angle) * light.range;
        ring(origin + ahead * edge.x, ahead, edge.y)
            .for_each(|at| canvas.line(origin, at, color, 1.0));
    }
    if world.has::<DirectionalLight>(entity) {
        ring(origin, ahead, 0.3).for_each(|at| canvas.line(at, at + ahead * 2.0, color, 1.0));
    }
}
