//! Between an entity's 3D transform and a body's 2D pose.
//!
//! A body is its entity as seen along the Z axis. The pose takes the position and the turn; the
//! rest (scale, mirroring, shear, tilt) is the stretch, which shapes the colliders.

use filbert_ecs::prelude::*;
use filbert_scene::{Hierarchy, Transform};
use glam::{Affine2, Affine3A, Mat2, Quat, Vec2, Vec3, Vec3Swizzles};

use crate::components::RigidBody;
use crate::geometry::Pose;

/// A world transform, taken apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub pose: Pose,
    /// Takes the entity's own points to metres from the pose.
    pub stretch: Mat2,
}

impl Frame {
    pub const WORLD: Self = Self { pose: Pose::IDENTITY, stretch: Mat2::IDENTITY };

    pub fn of(world: &Affine3A) -> Self {
        let planar = planar(world);
        let (x_axis, y_axis) = (planar.x_axis, planar.y_axis);
        // Mirroring is taken to be in x, so a character that turns round doesn't also spin.
        let side = planar.determinant().signum();
        let rotation = (x_axis * side).normalize_or(Vec2::X);
        let pose = Pose { position: world.translation.xy(), rotation };
        let stretch = Mat2::from_cols(Vec2::new(x_axis.length() * side, 0.0), pose.unturn(y_axis));
        Self { pose, stretch }
    }
}

/// The part of a transform that acts within the XY plane.
fn planar(transform: &Affine3A) -> Mat2 {
    Mat2::from_cols(transform.matrix3.x_axis.xy(), transform.matrix3.y_axis.xy())
}

/// The entity or its nearest ancestor that has a body, and what takes the entity's own space to
/// that one's. It is made of local transforms, so it keeps its bits while the body moves.
pub(crate) fn body_above(world: &World, entity: Entity) -> Option<(Entity, Affine2)> {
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

/// Whether two stretches differ by more than the rounding that turning a body causes.
pub(crate) fn is_restretched(old: Mat2, new: Mat2) -> bool {
    let near = |old: Vec2, new: Vec2| old.abs_diff_eq(new, old.length() * 1e-4);
    !(near(old.x_axis, new.x_axis) && near(old.y_axis, new.y_axis))
}

/// Moves and turns `local` so that, under `parent`, it has `frame`'s pose. Its z and scale stay.
#[inline]
pub(crate) fn place(local: &mut Transform, parent: Option<&Affine3A>, frame: Frame, turned: bool) {
    let mut position = frame.pose.position;
    let mut x_axis = frame.pose.rotation * frame.stretch.x_axis.x.signum();
    if let Some(parent) = parent {
        let inverse = planar(parent).inverse();
        position -= parent.transform_point3(Vec3::Z * local.translation.z).xy();
        (position, x_axis) = (inverse * position, inverse * x_axis);
    }
    if position.is_finite() {
        local.translation = position.extend(local.translation.z);
    }
    if parent.is_some() || (turned && local.rotation.xyz().xy() != Vec2::ZERO) {
        let current = (local.rotation * Vec3::X).xy() * local.scale.x.signum();
        let turn = Vec2::new(current.dot(x_axis), current.perp_dot(x_axis));
        let rotation = about_z(turn, turn.length()) * local.rotation;
        if let Some(unit) = glam::Vec4::from(rotation).try_normalize() {
            local.rotation = Quat::from_vec4(unit);
        }
    } else if turned {
        // Most bodies: with no tilt to keep, the old rotation doesn't matter.
        local.rotation = about_z(x_axis * local.scale.x.signum(), 1.0).normalize();
    }
}

/// The turn from +X to a direction of this length, with no trigonometry and not yet normalised.
fn about_z(Vec2 { x: cos, y: sin }: Vec2, length: f32) -> Quat {
    // Each form loses its digits where the other doesn't.
    let (z, w) = if cos > 0.0 { (sin, length + cos) } else { (length - cos, sin) };
    Quat::from_xyzw(0.0, 0.0, z, w)
}
