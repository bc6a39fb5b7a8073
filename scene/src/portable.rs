//! Maths that gives the same bits on x86-64 and ARM, where glam's own does not.
//!
//! glam computes with [`Quat`], [`Vec4`], `Vec3A` and the matrices made of them in each CPU's own
//! vector instructions. On ARM some of that code adds in another order, or rounds once where x86-64
//! rounds twice. Use these functions for a result that becomes part of the world's state. For
//! anything else, convert to glam's `f64` types, such as `DQuat`, which are the same everywhere.
//!
//! ```
//! use filbert_scene::portable;
//! use glam::{Quat, Vec3};
//!
//! let rotation = Quat::from_rotation_z(std::f32::consts::FRAC_PI_2);
//! assert!(portable::rotate(rotation, Vec3::X).abs_diff_eq(Vec3::Y, 1e-6));
//! ```

use glam::{Affine3A, Mat3, Mat3A, Quat, Vec3, Vec4};
/// Sines, powers and logarithms. Those of `f32` and `f64` call the system's, whose last bits vary.
pub use libm;

/// Turns a vector by a unit quaternion, as `rotation * vector` does.
#[inline]
pub fn rotate(rotation: Quat, vector: Vec3) -> Vec3 {
    let (axis, w) = (rotation.xyz(), rotation.w);
    vector * (w * w - axis.length_squared())
        + axis * (vector.dot(axis) * 2.0)
        + axis.cross(vector) * (w * 2.0)
}

/// Scales a quaternion to unit length. One that is zero or not finite becomes the identity.
#[inline]
pub fn normalize(rotation: Quat) -> Quat {
    let parts = Vec4::from(rotation);
    let squares = parts * parts;
    let length = ((squares.x + squares.z) + (squares.y + squares.w)).sqrt();
    if length.is_normal() { Quat::from_vec4(parts / length) } else { Quat::IDENTITY }
}

/// The rotation that is `fraction` of the shorter way from one unit quaternion to another.
pub fn slerp(from: Quat, to: Quat, fraction: f32) -> Quat {
    from.as_dquat().slerp(to.as_dquat(), fraction.into()).normalize().as_quat()
}

/// The matrix that undoes this one. It is not finite if `matrix` has a scale of zero.
#[inline]
pub fn inverse(matrix: Affine3A) -> Affine3A {
    let matrix3 = Mat3A::from(Mat3::from(matrix.matrix3).inverse());
    Affine3A { matrix3, translation: -(matrix3 * matrix.translation) }
}

/// A number if it is above zero, and otherwise `0.0`. Given `-0.0`, `number.max(0.0)` may return
/// either zero, and a hash tells them apart.
#[inline]
pub fn at_least_zero<T: Default + PartialOrd>(number: T) -> T {
    if number > T::default() { number } else { T::default() }
}
