//! Components that say what an entity's colliders collide with. Each applies to all the colliders
//! on its entity.

use filbert_ecs::prelude::*;
use glam::Vec2;

/// Makes this entity's colliders report what overlaps them, rather than stop it. They weigh nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
pub struct Sensor;

/// Sorts colliders into 32 layers, one for each bit. Two collide if each is in a layer of the
/// other's mask.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Reflect)]
pub struct CollisionLayers {
    /// The layers that this entity's colliders are in.
    pub layers: u32,
    /// The layers that they collide with.
    pub mask: u32,
}

impl Default for CollisionLayers {
    fn default() -> Self {
        Self { layers: 1, mask: u32::MAX }
    }
}

/// Makes this entity's colliders a platform that stops only what comes from one side.
///
/// The platform holds a body that lands within 60° of `up`, and that had cleared it to within 4
/// cm.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct OneWay {
    /// The way that the solid side faces, in the entity's own space.
    pub up: Vec2,
}

impl Default for OneWay {
    fn default() -> Self {
        Self { up: Vec2::Y }
    }
}
