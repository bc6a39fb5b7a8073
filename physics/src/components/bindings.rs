//! Forces and impulses, for scripts.

use filbert_ecs::prelude::*;
use filbert_scene::script_api::{ScriptApi, component};
use glam::Vec2;

use crate::components::{Forces, Push, RigidBody};

pub(super) fn add(api: &mut ScriptApi) {
    api.add(
        "RigidBody.ApplyForce(this, force, point = null)",
        "Applies a force in newtons for the duration of this fixed step or frame. It acts at a \
         point in the world, or at the centre of mass if `point` is null.",
        |world: &mut World, body: Entity, force: Vec2, point: Option<Vec2>| {
            push(world, body, Push::Force { force, point })
        },
    )
    .add(
        "RigidBody.ApplyImpulse(this, impulse, point = null)",
        "Applies an impulse in newton seconds when the next fixed step begins. It acts at a point \
         in the world, or at the centre of mass if `point` is null.",
        |world: &mut World, body: Entity, impulse: Vec2, point: Option<Vec2>| {
            push(world, body, Push::Impulse { impulse, point })
        },
    )
    .add(
        "RigidBody.ApplyTorque(this, torque)",
        "Applies an anticlockwise torque in newton metres for the duration of this fixed step or \
         frame.",
        |world: &mut World, body: Entity, torque: f32| push(world, body, Push::Torque(torque)),
    )
    .add(
        "RigidBody.ApplyAngularImpulse(this, impulse)",
        "Applies an anticlockwise angular impulse in newton metre seconds when the next fixed \
         step begins.",
        |world: &mut World, body: Entity, impulse: f32| {
            push(world, body, Push::AngularImpulse(impulse))
        },
    );
}

fn push(world: &mut World, body: Entity, push: Push) -> Result<(), String> {
    component::<RigidBody>(world, body)?;
    if let Some(forces) = world.resource_mut::<Forces>() {
        forces.push(body, push);
    }
    Ok(())
}
