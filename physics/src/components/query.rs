//! The inputs and results of casts and overlaps.

use filbert_ecs::prelude::*;
use glam::Vec2;

use super::Collider;

/// A shape placed in the world, to cast or to test for overlap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Probe {
    /// Its centre.
    pub position: Vec2,
    /// Its rotation, in radians anticlockwise.
    pub angle: f32,
    /// Half the size of the rectangle at its core, which may be a line or a point.
    pub half_extents: Vec2,
    /// How far the shape extends beyond that core.
    pub radius: f32,
}

impl Probe {
    /// A point. Casting it gives a ray.
    pub const fn point(position: Vec2) -> Self {
        Self { position, angle: 0.0, half_extents: Vec2::ZERO, radius: 0.0 }
    }

    /// A disc.
    pub const fn circle(position: Vec2, radius: f32) -> Self {
        Self { radius, ..Self::point(position) }
    }

    /// An upright rectangle.
    pub const fn rectangle(position: Vec2, half_extents: Vec2) -> Self {
        Self { half_extents, ..Self::point(position) }
    }

    /// An upright capsule, `height` from tip to tip.
    pub const fn capsule(position: Vec2, radius: f32, height: f32) -> Self {
        let half_length = if height < 2.0 * radius { 0.0 } else { height / 2.0 - radius };
        Self { radius, ..Self::rectangle(position, Vec2::new(0.0, half_length)) }
    }
}

/// Which colliders a query can find. The default finds all solid colliders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ColliderFilter {
    /// The collision layers to search.
    pub mask: u32,
    /// Whether to find sensors too.
    pub sensors: bool,
    /// A body or collider to skip, such as the entity that makes the query.
    pub ignore: Option<Entity>,
}

impl ColliderFilter {
    /// A filter that finds all solid colliders except this entity's.
    pub fn ignoring(entity: Entity) -> Self {
        Self { ignore: Some(entity), ..Self::default() }
    }
}

impl Default for ColliderFilter {
    fn default() -> Self {
        Self { mask: u32::MAX, sensors: false, ignore: None }
    }
}

/// Where a cast hit a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// The collider that was hit.
    pub collider: Collider,
    /// The point of contact, in the world.
    pub point: Vec2,
    /// The collider's outward unit normal at that point.
    pub normal: Vec2,
    /// The fraction of the cast's travel that lay before the hit, from 0 to 1.
    pub fraction: f32,
}

impl CastHit {
    /// Makes a hit from its fields.
    pub fn new(collider: Collider, point: Vec2, normal: Vec2, fraction: f32) -> Self {
        Self { collider, point, normal, fraction }
    }
}
