//! Gravity for scripts, and their collision and trigger callbacks.

mod casts;

use filbert_ecs::prelude::*;
use filbert_scene::script_api::{Callback, Callbacks, ScriptApi};
use glam::Vec2;

use crate::components::{Collider, ContactEvent, SensorEvent, TouchPhase};
use crate::{Gravity, Physics};

/// A touch between two solid colliders.
#[derive(Clone, Default, Reflect)]
struct Collision {
    /// The entity of the other body. In OnCollisionExit it may have been destroyed.
    other: Entity,
    /// The entity of the other collider: the body's own, or a descendant.
    other_collider: Entity,
    /// Where they met, in the world. Zero in OnCollisionExit.
    point: Vec2,
    /// The unit vector out of the other collider: up, on landing. Zero in OnCollisionExit.
    normal: Vec2,
}

const ON_COLLISION_ENTER: Callback<Collision> = Callback::with_argument(
    "OnCollisionEnter",
    "collision",
    "Called after a physics step in which two solid colliders met. It goes to each collider's \
     entity, and to its body's entity if that is an ancestor.",
);
const ON_COLLISION_EXIT: Callback<Collision> = Callback::with_argument(
    "OnCollisionExit",
    "collision",
    "Called after a physics step in which two solid colliders parted, or once either has been \
     destroyed. It goes to the same entities as `OnCollisionEnter`.",
);
const ON_TRIGGER_ENTER: Callback<Entity> = Callback::with_argument(
    "OnTriggerEnter",
    "other",
    "Called after a physics step in which a collider entered a `Sensor`. It goes to the entities \
     of both, and to their bodies' entities if those are ancestors. `other` is the entity of the \
     other body.",
);
const ON_TRIGGER_EXIT: Callback<Entity> = Callback::with_argument(
    "OnTriggerExit",
    "other",
    "Called after a physics step in which a collider left a `Sensor`, or once either has been \
     destroyed. It goes to the same entities as `OnTriggerEnter`. `other` may no longer be alive.",
);

pub(super) fn add(api: &mut ScriptApi, schedule: &mut Schedule) {
    api.describe_class(
        "Physics",
        "Gravity, and queries of the colliders as of the last step or `Sync`. A ray doesn't hit \
         the collider that it starts in. A distance may be infinite, and a cast that goes \
         nowhere hits nothing.",
    );
    casts::add(api);
    api.add_callback(ON_COLLISION_ENTER).add_callback(ON_COLLISION_EXIT);
    api.add_callback(ON_TRIGGER_ENTER).add_callback(ON_TRIGGER_EXIT);
    api.add_property(
        "Physics.Gravity",
        "The acceleration of free fall, in metres a second squared.",
        |world: &mut World| world.resource::<Gravity>().map_or(Vec2::ZERO, |it| it.0),
        |world: &mut World, gravity: Vec2| world.insert_resource(Gravity(gravity)),
    );
    schedule.add(Stage::FixedUpdate, call_scripts.named("run scripts (touches)").after(Physics));
}

fn call_scripts(world: &mut World) {
    let mut callbacks = Callbacks::default();
    for &ContactEvent { phase, a, b, point, normal, .. } in world.events() {
        let callback =
            if phase == TouchPhase::Began { ON_COLLISION_ENTER } else { ON_COLLISION_EXIT };
        for (own, other, normal) in [(a, b, -normal), (b, a, normal)] {
            let touch =
                Collision { other: other.body, other_collider: other.entity, point, normal };
            listeners(own).for_each(|entity| callbacks.queue_with(world, entity, callback, &touch));
        }
    }
    for &SensorEvent { phase, sensor, visitor, .. } in world.events() {
        let callback = if phase == TouchPhase::Began { ON_TRIGGER_ENTER } else { ON_TRIGGER_EXIT };
        for (own, other) in [(sensor, visitor), (visitor, sensor)] {
            listeners(own)
                .for_each(|entity| callbacks.queue_with(world, entity, callback, &other.body));
        }
    }
    callbacks.run(world);
}

/// The entities whose scripts get a collider's callbacks: the collider's own, and its body's.
fn listeners(Collider { entity, body }: Collider) -> impl Iterator<Item = Entity> {
    [entity].into_iter().chain((body != entity).then_some(body))
}
