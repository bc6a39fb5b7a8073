//! Forces and impulses, for scripts.

use filbert_ecs::prelude::*;
use filbert_scene::script_api::{ScriptApi, component};
use glam::Vec2;

use crate::components::{Forces, Push, RigidBody};

pub(super) fn add(api: &mut ScriptApi) {
    api.add(
        "RigidBody.ApplyForce(this, force, point = null)",
        "Pushes it for as long as this fixed step or frame lasts, in newtons, at a point of the \
         world or else at its centre of mass.",
        |world: &mut World, body: Entity, force: Vec2, point: Option<Vec2>| {
            push(world, body, Push::Force { force, point })
        },
    )
    .add(
        "RigidBody.ApplyImpulse(this, impulse, point = null)",
        "Strikes it as the next fixed step begins, in newton seconds, at a point of the world or \
         else at its centre of mass.",
        |world: &mut World, body: Entity, impulse: Vec2, point: Option<Vec2>| {
            push(world, body, Push::Impulse { impulse, point })
        },
    )
    .add(
        "RigidBody.ApplyTorque(this, torque)",
        "Turns it anticlockwise for as long as this fixed step or frame lasts, in newton metres.",
        |world: &mut World, body: Entity, torque: f32| push(world, body, Push::Torque(torque)),
    )
    .add(
        "RigidBody.ApplyAngularImpulse(this, impulse)",
        "Spins it anticlockwise as the next fixed step begins, in newton metre seconds.",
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
