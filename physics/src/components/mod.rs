//! The components, events and query types of 2D physics. They exist even in a build with no solver.

mod bindings;
mod body;
mod collider;
mod events;
mod filter;
mod forces;
mod frame_forces;
mod joint;
mod query;

use filbert_ecs::prelude::*;
use filbert_scene::needs_transform;
use filbert_scene::script_api::ScriptApi;

pub use body::{BodyKind, RigidBody};
pub use collider::{BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, PolygonCollider};
pub use events::{Collider, ContactEvent, SensorEvent, TouchPhase};
pub use filter::{CollisionLayers, OneWay, Sensor};
pub use forces::{Forces, Push};
pub use joint::{
    Attachment, DistanceJoint, JointLimits, JointMotor, JointSpring, PrismaticJoint, RevoluteJoint,
    WeldJoint, WheelJoint,
};
pub use query::{CastHit, ColliderFilter, Probe};

/// Adds the components and events, and the bindings that need no solver. Bodies don't move until
/// [`install`](crate::install) adds the simulation.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<RigidBody>();
    needs_transform::<RigidBody>(world);
    world.register::<BoxCollider>();
    world.register::<CircleCollider>();
    world.register::<CapsuleCollider>();
    world.register::<PolygonCollider>();
    world.register::<ChainCollider>();
    world.register::<Sensor>();
    world.register::<CollisionLayers>();
    world.register::<OneWay>();
    world.register::<RevoluteJoint>();
    world.register::<DistanceJoint>();
    world.register::<PrismaticJoint>();
    world.register::<WeldJoint>();
    world.register::<WheelJoint>();
    world.register_state::<Forces>();
    world.register_state::<frame_forces::FrameForces>();
    world.register_state::<ContactEvent>();
    world.register_state::<SensorEvent>();
    bindings::add(ScriptApi::of(world));
    schedule.between_runs(Stage::FixedUpdate, frame_forces::between_steps);
    // This is the first system of the last stage, so it runs after all of a frame's logic.
    schedule.add(Stage::Render, frame_forces::end_frame.named("time forces"));
}
