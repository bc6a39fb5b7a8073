//! Turns components into validated shapes and joints. The simulation, `check_bodies` and the
//! editor's outlines all read a scene through this module.

pub(crate) mod colliders;
pub(crate) mod joints;
mod tiles;
pub(crate) mod validate;

pub(crate) use tiles::{TileCache, has_collision};

/// Calls the macro `$then` with every collider and joint component, and `TileLayer`.
macro_rules! with_attachments {
    ($then:ident) => {
        $then! {
            crate::components::BoxCollider, crate::components::CircleCollider,
            crate::components::CapsuleCollider, crate::components::PolygonCollider,
            crate::components::ChainCollider, filbert_tiles::TileLayer,
            crate::components::RevoluteJoint, crate::components::DistanceJoint,
            crate::components::PrismaticJoint, crate::components::WeldJoint, crate::components::WheelJoint
        }
    };
}
pub(crate) use with_attachments;

macro_rules! filters {
    ($($component:ty),*) => {
        use filbert_ecs::prelude::*;

        /// Matches entities that have a collider, a tile layer or a joint.
        pub(crate) type Attached = Or<($(With<$component>,)*)>;
        pub(crate) type AttachmentChanged = Or<($(Changed<$component>,)*)>;

        pub(crate) fn is_physical(world: &World, entity: Entity) -> bool {
            world.has::<crate::components::RigidBody>(entity) $(|| world.has::<$component>(entity))*
        }
    };
}
with_attachments!(filters);

/// Whether the entity has a collider component. A tile layer doesn't count.
pub(crate) fn has_collider(world: &World, entity: Entity) -> bool {
    world.has::<crate::components::BoxCollider>(entity)
        || world.has::<crate::components::CircleCollider>(entity)
        || world.has::<crate::components::CapsuleCollider>(entity)
        || world.has::<crate::components::PolygonCollider>(entity)
        || world.has::<crate::components::ChainCollider>(entity)
}
