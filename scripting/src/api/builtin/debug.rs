//! Lines that last a frame.

use filbert_ecs::World;
use filbert_scene::{Color, DebugDraw};
use glam::{Affine3A, Vec2, Vec3};

use crate::ScriptApi;

pub(super) fn add(api: &mut ScriptApi) {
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
