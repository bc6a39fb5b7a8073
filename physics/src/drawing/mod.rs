//! The parts of physics that affect only what is drawn: interpolation and debug lines.

mod interpolate;
mod outline;

use filbert_ecs::prelude::*;
use filbert_scene::{Color, DebugDraw};
use glam::Vec2;

pub(crate) use self::interpolate::{InterpolatedTransforms, interpolate, restore_transforms};
pub use self::outline::{outline, outlined};
use crate::simulation::Simulation;
use crate::solver::ContactPoint;

/// The resource that says what physics adds to [`DebugDraw`] in each frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PhysicsDebug {
    /// Whether to draw every collider and joint, with the lines from [`outline()`].
    pub outlines: bool,
    /// Whether to draw each contact point and its normal.
    pub contacts: bool,
}

pub(crate) fn draw_debug(world: &mut World) {
    let wanted = world.resource::<PhysicsDebug>().copied().unwrap_or_default();
    if wanted == PhysicsDebug::default() {
        return;
    }
    world.with_resource(|world, debug: &mut DebugDraw| {
        if wanted.outlines {
            for entity in outlined(world) {
                outline(world, entity, &mut |from, to, color| debug.line(from, to, color));
            }
        }
        if let Some(simulation) = world.non_send_mut::<Simulation>().filter(|_| wanted.contacts) {
            simulation.solver.contacts(&mut |ContactPoint { point, normal }| {
                let at = |offset: Vec2| (point + offset).extend(0.0);
                let (color, across) = (Color::rgb(1.0, 0.25, 0.2), normal.perp() * 0.05);
                debug.line(at(Vec2::ZERO), at(normal * 0.2), color);
                debug.line(at(-across), at(across), color);
            });
        }
    });
}
