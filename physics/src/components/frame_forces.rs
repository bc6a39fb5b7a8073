//! Forces that are pushed outside the fixed step. Each lasts as long as the frame that pushed it,
//! and every step applies the fraction that falls within that step. So a steady force has the same
//! effect at any frame rate.

use filbert_ecs::prelude::*;
use filbert_scene::{SceneWorld, Time};
use glam::{Vec2, Vec3Swizzles};

use super::forces::{Forces, Push, QueuedPush};

/// A force or a torque, and when it acts: in flicks, from the start of the next step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(name = "Timed")]
struct TimedForce {
    body: Entity,
    push: Push,
    /// Where the body was. A force's point moves with it.
    origin: Vec2,
    start: u64,
    end: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub(super) struct FrameForces {
    timed: Vec<TimedForce>,
    /// This many of the pushes in [`Forces`] were queued during the last step, and apply whole to
    /// the next.
    left_by_step: u64,
    /// The last frame whose forces were taken. Drawing the same frame again doesn't take them
    /// twice.
    ended_frame: u64,
}

fn with_forces(world: &mut World, work: impl FnOnce(&mut World, &mut FrameForces, &Time)) {
    let Some(time) = world.resource::<Forces>().and(world.resource::<Time>()).cloned() else {
        return;
    };
    if world.resource::<FrameForces>().is_none() {
        world.insert_resource(FrameForces::default());
    }
    world.with_resource(|world, forces: &mut FrameForces| work(world, forces, &time));
}

/// Takes the newly queued forces, and hands the next step its share of each. It runs before each
/// fixed step, and once more after a frame's last step, before the clock advances.
pub(super) fn between_steps(world: &mut World) {
    with_forces(world, |world, forces, time| {
        // A force from `Start` belongs to no frame, so it lasts one step.
        if time.is_in_fixed_step() || time.frame() <= 1 {
            forces.left_by_step =
                world.resource::<Forces>().map_or(0, |it| it.waiting.len() as u64);
        } else {
            let frame_start = time.overstep_flicks().saturating_sub(time.frame_flicks());
            forces.take_new(world, frame_start, time.frame_flicks());
        }
        if time.is_step_due() {
            forces.apply_step_share(world, time.step_flicks());
        }
    });
}

/// Takes the forces that were queued after this frame's steps had run. They start to act at the end
/// of the frame.
pub(super) fn end_frame(world: &mut World) {
    with_forces(world, |world, forces, time| {
        if std::mem::replace(&mut forces.ended_frame, time.frame()) != time.frame() {
            forces.take_new(world, time.overstep_flicks(), time.frame_flicks());
        }
    });
}

impl FrameForces {
    /// Moves the forces and torques that were pushed since the last step out of `Forces`. Impulses
    /// stay there.
    fn take_new(&mut self, world: &mut World, start: u64, length: u64) {
        let Some(Forces { waiting }) = world.resource_mut() else { return };
        let (first, known) = (waiting.len().min(self.left_by_step as usize), self.timed.len());
        let lasts = |it: &mut QueuedPush| matches!(it.push, Push::Force { .. } | Push::Torque(_));
        for QueuedPush { body, push } in waiting.extract_if(first.., lasts) {
            let timed = TimedForce { body, push, origin: Vec2::ZERO, start, end: start + length };
            self.timed.extend((length > 0).then_some(timed));
        }
        for timed in &mut self.timed[known..] {
            if let Push::Force { point: Some(_), .. } = timed.push {
                timed.origin = position(world, timed.body);
            }
        }
    }

    /// Queues the fraction of each timed force that falls within the next step, which is `step`
    /// flicks long, and drops the forces that have ended.
    fn apply_step_share(&mut self, world: &mut World, step: u64) {
        self.timed.retain_mut(|TimedForce { body, push, origin, start, end }| {
            let share = (step.min(*end).saturating_sub(*start) as f64 / step as f64) as f32;
            let push = match *push {
                Push::Force { force, point } => Push::Force {
                    force: force * share,
                    point: point.map(|point| point + (position(world, *body) - *origin)),
                },
                Push::Torque(torque) => Push::Torque(torque * share),
                impulse => impulse,
            };
            if let Some(forces) = world.resource_mut::<Forces>().filter(|_| share > 0.0) {
                forces.push(*body, push);
            }
            (*start, *end) = (start.saturating_sub(step), end.saturating_sub(step));
            *end > 0
        });
    }
}

fn position(world: &World, body: Entity) -> Vec2 {
    world.world_transform(body).map_or(Vec2::ZERO, |it| it.translation.xy())
}
