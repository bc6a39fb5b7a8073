//! From components to checked plain data. The simulation, `check_bodies` and the editor's outlines
//! all read a scene through this.

pub(crate) mod colliders;
pub(crate) mod joints;
mod tiles;
pub(crate) mod validate;

pub(crate) use tiles::{Traced, has_collision};

/// Gives `$then!` the components, other than the body, that put an entity into physics.
macro_rules! with_attachments {
    ($then:ident) => {
        $then! {
            filbert_scene::BoxCollider, filbert_scene::CircleCollider,
            filbert_scene::CapsuleCollider, filbert_scene::PolygonCollider,
            filbert_scene::ChainCollider, filbert_scene::TileLayer,
            filbert_scene::RevoluteJoint, filbert_scene::DistanceJoint,
            filbert_scene::PrismaticJoint, filbert_scene::WeldJoint, filbert_scene::WheelJoint
        }
    };
}
pub(crate) use with_attachments;

macro_rules! filters {
    ($($component:ty),*) => {
        use filbert_ecs::prelude::*;

        /// Passes entities with a collider or a joint.
        pub(crate) type Attached = Or<($(With<$component>,)*)>;
        pub(crate) type AttachmentChanged = Or<($(Changed<$component>,)*)>;

        pub(crate) fn is_physical(world: &World, entity: Entity) -> bool {
            world.has::<filbert_scene::RigidBody>(entity) $(|| world.has::<$component>(entity))*
        }
    };
}
with_attachments!(filters);

/// Whether it has one of the collider components, which a tile layer is not.
pub(crate) fn has_collider(world: &World, entity: Entity) -> bool {
    world.has::<filbert_scene::BoxCollider>(entity)
        || world.has::<filbert_scene::CircleCollider>(entity)
        || world.has::<filbert_scene::CapsuleCollider>(entity)
        || world.has::<filbert_scene::PolygonCollider>(entity)
        || world.has::<filbert_scene::ChainCollider>(entity)
}
