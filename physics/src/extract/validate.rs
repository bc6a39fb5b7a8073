//! Validates values before a solver sees them, since Box2D either aborts on a bad value or spreads
//! it to other bodies.

use std::fmt;
use std::ops::RangeInclusive;

use filbert_scene::Surface;
use glam::{Mat2, Vec2};

use crate::components::RigidBody;
use crate::placement::BodyFrame;

pub(crate) const SIGNED: RangeInclusive<f32> = -1e6..=1e6;
pub(crate) const UNSIGNED: RangeInclusive<f32> = 0.0..=1e6;

/// A component and its field.
pub(crate) type Field = (&'static str, &'static str);

/// A value that can't be simulated.
#[derive(Debug)]
pub(crate) struct InvalidValue {
    pub field: Field,
    pub cause: String,
}

pub(crate) type Checked<T = ()> = Result<T, InvalidValue>;

impl fmt::Display for InvalidValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.field {
            (component, "") => write!(f, "{component} {}", self.cause),
            (component, field) => write!(f, "{component}.{field} {}", self.cause),
        }
    }
}

pub(crate) fn require(holds: bool, field: Field, cause: impl FnOnce() -> String) -> Checked {
    if holds { Ok(()) } else { Err(InvalidValue { field, cause: cause() }) }
}

pub(crate) fn number(field: Field, value: f32, range: RangeInclusive<f32>) -> Checked {
    require(range.contains(&value), field, || {
        format!("is {value:?}, but must be from {} to {}", range.start(), range.end())
    })
}

pub(crate) fn vector(field: Field, value: Vec2) -> Checked {
    require(SIGNED.contains(&value.x) && SIGNED.contains(&value.y), field, || {
        format!("is {value}, but must be from {} to {}", SIGNED.start(), SIGNED.end())
    })
}

/// The unit vector along `value` once it is scaled.
pub(crate) fn direction(field: Field, value: Vec2, scale: Mat2) -> Checked<Vec2> {
    // Normalise twice, since a tiny vector's length is too imprecise for one pass to give a unit
    // vector.
    let unit = (scale * value).try_normalize().map(Vec2::normalize);
    unit.ok_or_else(|| InvalidValue { field, cause: format!("is {value}, which is no direction") })
}

pub(crate) fn needs_v3(field: Field, is_v3: bool) -> Checked {
    require(is_v3, field, || "needs the Box2dV3 solver, but Box2dV2 is in use".to_owned())
}

pub(crate) fn body(body: &RigidBody, frame: BodyFrame) -> Checked {
    let field = |name| ("RigidBody", name);
    vector(field("linear_velocity"), body.linear_velocity)?;
    number(field("angular_velocity"), body.angular_velocity, SIGNED)?;
    number(field("linear_damping"), body.linear_damping, UNSIGNED)?;
    number(field("angular_damping"), body.angular_damping, UNSIGNED)?;
    number(field("gravity_scale"), body.gravity_scale, SIGNED)?;
    transform(frame.scale, frame.pose.position)
}

/// Whether the body's velocity is past the limits, as conflicting joints can cause. It must then be
/// left out, since its numbers would overflow within a few steps, and Box2D would abort.
#[inline]
pub(crate) fn has_diverged(body: &RigidBody) -> bool {
    body.linear_velocity.abs().max_element().max(body.angular_velocity.abs()) > *SIGNED.end()
}

pub(crate) fn transform(scale: Mat2, position: Vec2) -> Checked {
    require(scale.is_finite(), ("Transform", "scale"), || {
        "or rotation, here or in a parent, is not a finite number".to_owned()
    })?;
    require(scale.determinant() != 0.0, ("Transform", "scale"), || {
        "here or in a parent leaves it no area in the XY plane".to_owned()
    })?;
    vector(("Transform", "translation"), position)
}

pub(crate) fn surface(component: &'static str, material: Surface) -> Checked {
    if material.density != 0.0 {
        number((component, "material.density"), material.density, 1e-6..=1e6)?;
    }
    number((component, "material.friction"), material.friction, UNSIGNED)?;
    number((component, "material.restitution"), material.restitution, 0.0..=100.0)?;
    number((component, "material.restitution_threshold"), material.restitution_threshold, UNSIGNED)
}
