//! Converts between an entity's 3D transform and a body's 2D pose.
//!
//! A body is its entity as seen along the Z axis. The pose holds the position and the rotation. All
//! the rest (scale, mirroring, shear and tilt) goes into one matrix, `scale`, which is baked into
//! the shapes.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Transform, portable};
use glam::{Affine2, Affine3A, Mat2, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::components::RigidBody;
use crate::geometry::Pose;

/// A world transform, split into a rigid pose and the remainder.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyFrame {
    pub pose: Pose,
    /// Maps the entity's local points to metres in the body's frame. It may also mirror and shear.
    pub scale: Mat2,
}

impl BodyFrame {
    pub const WORLD: Self = Self { pose: Pose::IDENTITY, scale: Mat2::IDENTITY };

    pub fn of(world: &Affine3A) -> Self {
        let planar = planar(world);
        let (x_axis, y_axis) = (planar.x_axis, planar.y_axis);
        // Mirroring is assigned to the x axis, so a character that flips to face the other way
        // doesn't also rotate.
        let side = planar.determinant().signum();
        let rotation = (x_axis * side).normalize_or(Vec2::X);
        let pose = Pose { position: world.translation.xy(), rotation };
        let scale =
            Mat2::from_cols(Vec2::new(x_axis.length() * side, 0.0), pose.inverse_rotate(y_axis));
        Self { pose, scale }
    }
}

/// The part of a transform that acts within the XY plane.
fn planar(transform: &Affine3A) -> Mat2 {
    Mat2::from_cols(transform.matrix3.x_axis.xy(), transform.matrix3.y_axis.xy())
}

/// Finds the nearest entity with a body, starting at `entity` and going up. Also returns the
/// transform from `entity`'s space to that body's. That transform is a product of local ones, so
/// its bits don't change while the body moves.
pub(crate) fn nearest_body(world: &World, entity: Entity) -> Option<(Entity, Affine2)> {
    let hierarchy = world.resource::<Hierarchy>()?;
    let (mut at, mut within) = (entity, Affine3A::IDENTITY);
    while !world.has::<RigidBody>(at) {
        if let Some(local) = world.get::<Transform>(at) {
            within = local.matrix() * within;
        }
        at = hierarchy.parent(at)?;
    }
    Some((at, Affine2::from_mat2_translation(planar(&within), within.translation.xy())))
}

/// Whether two scales differ by more than the rounding error that rotating a body causes.
pub(crate) fn is_rescaled(old: Mat2, new: Mat2) -> bool {
    let near = |old: Vec2, new: Vec2| old.abs_diff_eq(new, old.length() * 1e-4);
    !(near(old.x_axis, new.x_axis) && near(old.y_axis, new.y_axis))
}

/// Moves and turns `local` so that, under `parent`, it has `frame`'s pose. Its z and scale stay.
#[inline]
pub(crate) fn set_pose(
    local: &mut Transform,
    parent: Option<&Affine3A>,
    frame: BodyFrame,
    turned: bool,
) {
    let mut position = frame.pose.position;
    let mut x_axis = frame.pose.rotation * frame.scale.x_axis.x.signum();
    if let Some(parent) = parent {
        let inverse = planar(parent).inverse();
        position -= parent.transform_point3(Vec3::Z * local.translation.z).xy();
        (position, x_axis) = (inverse * position, inverse * x_axis);
    }
    if position.is_finite() {
        local.translation = position.extend(local.translation.z);
    }
    if parent.is_some() || (turned && local.rotation.xyz().xy() != Vec2::ZERO) {
        let current = portable::rotate(local.rotation, Vec3::X).xy() * local.scale.x.signum();
        let turn = Vec2::new(current.dot(x_axis), current.perp_dot(x_axis));
        let rotation = about_z(turn, turn.length()) * local.rotation;
        if rotation.is_finite() && rotation != Quat::from_array([0.0; 4]) {
            local.rotation = portable::normalize(rotation);
        }
    } else if turned {
        // The common case. There is no tilt to preserve, so the old rotation doesn't matter.
        local.rotation = portable::normalize(about_z(x_axis * local.scale.x.signum(), 1.0));
    }
}

/// The rotation from +X to a direction of this length, without trigonometry. It is not normalised.
fn about_z(Vec2 { x: cos, y: sin }: Vec2, length: f32) -> Quat {
    // Each formula is precise where the other suffers from cancellation.
    let (z, w) = if cos > 0.0 { (sin, length + cos) } else { (length - cos, sin) };
    Quat::from_xyzw(0.0, 0.0, z, w)
}
