//! Reads what moved in a step straight from Box2D. `boxdd` takes a lock and looks up a hash for
//! each body that it reads, which costs a quarter as much as the step.

use boxdd as b2;
use boxdd_sys::ffi;
use glam::Vec2;

use crate::geometry::Pose;
use crate::slots::{BodyId, Id};
use crate::solver::Motion;

/// A world, with the id that Box2D itself has for it.
pub(super) struct World {
    /// Never replaced, so that `native` stays its id.
    safe: b2::World,
    native: ffi::b2WorldId,
}

impl World {
    /// Also returns a static body, for joints to the world to hold on to.
    pub fn new(mut safe: b2::World) -> Result<(Self, b2::BodyId), Box<dyn std::error::Error>> {
        let ground = safe.create_body(safe.body_def())?;
        // `boxdd` shows native ids only in this text. Its version is pinned.
        let text = format!("{ground:?}");
        let field = |name| text.split_once(name)?.1.split(',').next()?.parse::<u16>().ok();
        let (index, generation) =
            field("world0: ").zip(field("world_generation: ")).ok_or("it has no native id")?;
        Ok((Self { safe, native: ffi::b2WorldId { index1: index + 1, generation } }, ground))
    }

    /// Has the body's motions come with this id. A restore undoes it.
    pub fn label(&mut self, name: b2::BodyId, id: BodyId) -> b2::Result<()> {
        self.safe.body(name)?.set_user_data_ptr_raw(std::ptr::without_provenance_mut(id.index()))
    }

    /// Takes a step, lets `read` see its events, and appends the motions of the awake bodies.
    pub fn step(
        &mut self,
        (seconds, sub_steps): (f32, i32),
        motions: &mut Vec<(BodyId, Motion)>,
        read: impl FnOnce(&b2::CompletedStep<'_>) -> b2::Result<()>,
    ) -> b2::Result<()> {
        read(&self.safe.step(seconds, sub_steps)?)?;
        // SAFETY: `native` names `safe`, which is borrowed and between steps.
        let events = unsafe { ffi::b2World_GetBodyEvents(self.native) };
        for index in 0..events.moveCount as usize {
            // SAFETY: Box2D has that many events, which last until the world is next changed.
            let event = unsafe { &*events.moveEvents.add(index) };
            // SAFETY: the body was stepped just now, and nothing has destroyed it since.
            let (linear, angular_velocity) = unsafe {
                let body = event.bodyId;
                (ffi::b2Body_GetLinearVelocity(body), ffi::b2Body_GetAngularVelocity(body))
            };
            let ffi::b2Transform { p, q } = event.transform;
            let pose = Pose { position: Vec2::new(p.x, p.y), rotation: Vec2::new(q.c, q.s) };
            let linear_velocity = Vec2::new(linear.x, linear.y);
            let id = BodyId::new(event.userData.addr());
            motions.push((id, Motion { pose, linear_velocity, angular_velocity }));
        }
        Ok(())
    }
}

impl std::ops::Deref for World {
    type Target = b2::World;

    fn deref(&self) -> &b2::World {
        &self.safe
    }
}

impl std::ops::DerefMut for World {
    fn deref_mut(&mut self) -> &mut b2::World {
        &mut self.safe
    }
}
