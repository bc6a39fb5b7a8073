//! The screen, cameras and debug lines, for scripts.

use filbert_ecs::prelude::*;
use glam::{Affine3A, Vec2, Vec3};

use crate::Color;
use crate::script_api::ScriptApi;
use crate::visual::{Camera, CameraView, DebugDraw, Screen};

/// A half line through the world.
#[derive(Clone, Default, Reflect)]
struct Ray {
    /// Where it starts.
    origin: Vec3,
    /// Where it heads, at length 1.
    direction: Vec3,
}

pub(super) fn add(world: &mut World) {
    let api = ScriptApi::of(world);
    add_screen(api);
    add_debug_lines(api);
}

fn add_screen(api: &mut ScriptApi) {
    api.describe_class(
        "Screen",
        "The screen. A recording holds its size, so these members replay exactly.",
    );
    api.add_getter("Screen.Size", "The width and height in pixels.", |world: &mut World| {
        Screen::of(world).size.as_vec2()
    })
    .add_getter(
        "Screen.MainCamera",
        "The entity of the active camera that draws to the screen first, or null.",
        |world: &mut World| Camera::main(world),
    )
    .add(
        "Camera.ScreenToWorld(this, pixel, z = 0)",
        "Returns the point on the plane at `z` that is shown at a pixel, or null if there is \
         none.",
        |world: &mut World, camera: Entity, pixel: Vec2, z: f32| {
            view(world, camera).map(|view| view.screen_to_world(pixel, z))
        },
    )
    .add(
        "Camera.ScreenToRay(this, pixel)",
        "Returns the ray through a pixel, starting at the near plane.",
        |world: &mut World, camera: Entity, pixel: Vec2| {
            let ray = view(world, camera).map(|view| view.screen_to_ray(pixel));
            ray.map(|(origin, direction)| Ray { origin, direction })
        },
    )
    .add(
        "Camera.WorldToScreen(this, point)",
        "Returns the pixel at which a point is shown, which may be off the screen, or null if the \
         point is behind the camera.",
        |world: &mut World, camera: Entity, point: Vec3| {
            view(world, camera).map(|view| view.world_to_screen(point))
        },
    );
}

fn view(world: &World, entity: Entity) -> Result<CameraView, &'static str> {
    CameraView::of(world, entity).ok_or("The entity has no Camera.")
}

fn add_debug_lines(api: &mut ScriptApi) {
    api.describe_class("DebugDraw", "Draws lines for one frame, for debugging.");
    api.add(
        "DebugDraw.Line(from, to, color)",
        "Draws a line over this frame.",
        |world: &mut World, from: Vec3, to: Vec3, color: Color| {
            draw(world, |debug| debug.line(from, to, color));
        },
    )
    .add(
        "DebugDraw.Circle(center, radius, color)",
        "Draws the outline of a circle over this frame.",
        |world: &mut World, center: Vec3, radius: f32, color: Color| {
            draw(world, |debug| debug.circle(center, radius, color));
        },
    )
    .add(
        "DebugDraw.Rectangle(center, size, color)",
        "Draws the outline of a rectangle over this frame.",
        |world: &mut World, center: Vec3, size: Vec2, color: Color| {
            draw(world, |debug| debug.rectangle(Affine3A::from_translation(center), size, color));
        },
    );
}

fn draw(world: &mut World, lines: impl FnOnce(&mut DebugDraw)) {
    world.resource_mut().map(lines);
}
