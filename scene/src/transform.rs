//! An entity's local transform, and the world transform that is computed from it.

use filbert_ecs::Reflect;
use glam::{Affine3A, Quat, Vec3, Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

use crate::portable;

/// Position, rotation and scale, relative to the parent if there is one.
///
/// Adding it also adds a [`WorldTransform`].
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[repr(C)]
pub struct Transform {
    /// The position, in metres.
    pub translation: Vec3,
    /// The rotation, applied after the scale.
    pub rotation: Quat,
    /// The size along each of its own axes. A negative number mirrors.
    pub scale: Vec3,
}

impl Transform {
    /// No translation, rotation or scaling. It is also the default.
    pub const IDENTITY: Self = Self::from_translation(Vec3::ZERO);

    /// A transform at this position, with no rotation or scaling.
    pub const fn from_translation(translation: Vec3) -> Self {
        Self { translation, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }

    /// A transform at these coordinates, with no rotation or scaling.
    pub const fn from_xyz(x: f32, y: f32, z: f32) -> Self {
        Self::from_translation(Vec3::new(x, y, z))
    }

    /// This transform with its rotation replaced.
    pub const fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation, ..self }
    }

    /// This transform with its scale replaced.
    pub const fn with_scale(self, scale: Vec3) -> Self {
        Self { scale, ..self }
    }

    /// The transform nearest to `matrix`. Any shear is dropped.
    pub fn from_matrix(matrix: Affine3A) -> Self {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        // A matrix with a zero scale has no defined rotation, and gets the identity.
        let rotation = portable::normalize(rotation);
        Self { translation, rotation, scale }
    }

    /// The matrix that applies the scale, then the rotation, then the translation.
    #[inline]
    pub fn matrix(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }

    /// The same bits as `parent * self.matrix()`, in little over half the instructions.
    #[inline(always)]
    pub(crate) fn matrix_under(&self, parent: &Affine3A) -> Affine3A {
        // The rotation's nine entries are the diagonal, three sums and three differences. Each
        // group is computed as one vector, and never rearranged into columns.
        let (rotation, scale) = (Vec4::from(self.rotation), Vec3A::from(self.scale));
        let (plain, doubled) = (Vec3A::from_vec4(rotation), Vec3A::from_vec4(rotation + rotation));
        let squares = plain * doubled;
        let products = plain.xxy() * doubled.yzz();
        let by_w = Vec3A::from_vec4(rotation.wwww()) * doubled.zyx();
        let diagonal = (Vec3A::ONE - (squares.yxx() + squares.zzy())) * scale;
        let sums = (products + by_w) * scale.xzy();
        let differences = (products - by_w) * scale.yxz();

        let axes = parent.matrix3;
        let column =
            |x: Vec3A, y: Vec3A, z: Vec3A| axes.x_axis * x + axes.y_axis * y + axes.z_axis * z;
        let [x, y, z] = self.translation.to_array().map(Vec3A::splat);
        Affine3A::from_cols(
            column(diagonal.xxx(), sums.xxx(), differences.yyy()),
            column(differences.xxx(), diagonal.yyy(), sums.zzz()),
            column(sums.yyy(), differences.zzz(), diagonal.zzz()),
            column(x, y, z) + parent.translation,
        )
    }
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// The parent's world matrix times the entity's own, as of the latest propagation.
///
/// For a value that includes changes made since then, call
/// [`SceneWorld::world_transform`](crate::SceneWorld::world_transform).
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect)]
#[repr(transparent)]
pub struct WorldTransform(pub Affine3A);
