//! Collider components. Their lengths are local, so they scale with the entity as a sprite does.

use filbert_ecs::prelude::*;
use filbert_scene::Surface;
use glam::Vec2;

/// A rectangular collider. The default size fits a sprite.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct BoxCollider {
    /// Its centre, relative to the entity.
    pub offset: Vec2,
    /// Half of its width and height.
    pub half_extents: Vec2,
    /// Its density, friction and bounciness.
    pub material: Surface,
}

impl Default for BoxCollider {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, half_extents: Vec2::splat(0.5), material: Surface::default() }
    }
}

/// A circular collider. The default size fits a drawn circle.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct CircleCollider {
    /// Its centre, relative to the entity.
    pub offset: Vec2,
    /// The radius. Only the entity's X scale affects it, since the circle stays round.
    pub radius: f32,
    /// Its density, friction and bounciness.
    pub material: Surface,
}

impl Default for CircleCollider {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, radius: 0.5, material: Surface::default() }
    }
}

/// An upright capsule collider. It slides over edges, so it is the usual shape for a character.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
pub struct CapsuleCollider {
    /// Its centre, relative to the entity.
    pub offset: Vec2,
    /// Half of its width. Scaled by the entity's x scale alone, since the ends stay round.
    pub radius: f32,
    /// The height from tip to tip. At twice the radius or less, the capsule is a circle.
    pub height: f32,
    /// Its density, friction and bounciness.
    pub material: Surface,
}

impl Default for CapsuleCollider {
    fn default() -> Self {
        Self { offset: Vec2::ZERO, radius: 0.25, height: 1.0, material: Surface::default() }
    }
}

/// A solid polygon collider. It may be concave, but its edges may not cross.
///
/// A concave polygon is split into convex parts.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct PolygonCollider {
    /// Its corners, relative to the entity, in order either way round.
    pub points: Vec<Vec2>,
    /// Its density, friction and bounciness.
    pub material: Surface,
}

impl Default for PolygonCollider {
    fn default() -> Self {
        let points = vec![Vec2::new(-0.5, -0.5), Vec2::new(0.5, -0.5), Vec2::new(0.0, 0.5)];
        Self { points, material: Surface::default() }
    }
}

/// A chain of edges for ground, whose joins don't snag sliding bodies. It has no mass, and is solid
/// on one side only: the top, where it runs from left to right.
///
/// It has no inside, and stops only what comes from its left as it runs. It doesn't stop other
/// chains or tiles.
#[derive(Clone, Debug, PartialEq, Reflect)]
pub struct ChainCollider {
    /// Its points, relative to the entity.
    pub points: Vec<Vec2>,
    /// Whether the last point joins the first. A clockwise loop keeps bodies out, and an
    /// anticlockwise one keeps them in.
    pub closed: bool,
    /// Its density, friction and bounciness.
    pub material: Surface,
}

impl Default for ChainCollider {
    fn default() -> Self {
        let points = vec![Vec2::new(-0.5, 0.0), Vec2::new(0.5, 0.0)];
        Self { points, closed: false, material: Surface::default() }
    }
}
