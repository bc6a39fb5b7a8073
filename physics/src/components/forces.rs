//! Forces and impulses that are queued for the next step.

use filbert_ecs::prelude::*;
use glam::Vec2;

/// One push on a dynamic body, in world space. With no point, it acts at the centre of mass.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub enum Push {
    /// Acts for as long as the fixed step or the frame that pushes it.
    Force {
        /// Newtons.
        force: Vec2,
        /// Where it acts.
        point: Option<Vec2>,
    },
    /// Changes the velocity as the next step begins.
    Impulse {
        /// Newton seconds.
        impulse: Vec2,
        /// Where it acts.
        point: Option<Vec2>,
    },
    /// Newton metres anticlockwise, for as long as a force acts.
    Torque(f32),
    /// Newton metre seconds anticlockwise, as the next step begins.
    AngularImpulse(f32),
}

impl Default for Push {
    fn default() -> Self {
        Self::Torque(0.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[reflect(name = "Waiting")]
pub(super) struct QueuedPush {
    pub body: Entity,
    pub push: Push,
}

/// The resource that takes forces and impulses for the next step. It is in a world only while
/// physics runs there. A push wakes its body, which may have been spawned a moment ago.
///
/// A steady force gives the speed F·t/m at any frame rate and in slow motion, and does nothing
/// while the game is paused. Each step takes the share of a frame's force that falls within that
/// step, and the force's point moves with the body meanwhile. Snapshots hold whatever has yet to
/// act.
#[derive(Clone, Debug, Default, PartialEq, Reflect)]
pub struct Forces {
    pub(super) waiting: Vec<QueuedPush>,
}

impl Forces {
    /// Queues a force or impulse. For a steady force, call this in every fixed step or in every
    /// frame.
    pub fn push(&mut self, body: Entity, push: Push) {
        self.waiting.push(QueuedPush { body, push });
    }

    /// Queues a force at the centre of mass, in newtons.
    pub fn force(&mut self, body: Entity, force: Vec2) {
        self.push(body, Push::Force { force, point: None });
    }

    /// Queues an impulse at the centre of mass, in newton seconds.
    pub fn impulse(&mut self, body: Entity, impulse: Vec2) {
        self.push(body, Push::Impulse { impulse, point: None });
    }

    /// Removes and returns the queued pushes, oldest first.
    pub(crate) fn drain(&mut self) -> impl Iterator<Item = (Entity, Push)> {
        self.waiting.drain(..).map(|QueuedPush { body, push }| (body, push))
    }
}
