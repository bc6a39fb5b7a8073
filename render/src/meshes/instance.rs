//! The per-instance data of meshes.

use bytemuck::{Pod, Zeroable};
use filbert_scene::{Mesh, MeshRenderer, RenderLayer};
use glam::{Affine3A, Vec3};

use crate::color;
use crate::instances::Drawable;
use crate::materials::MaterialRef;

/// The `Instance` of `mesh.wgsl`: 64 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct MeshInstance {
    origin: Vec3,
    color: u32,
    x_axis: Vec3,
    receives_shadows: u32,
    /// The Y and Z axes, each padded to 16 bytes as WGSL pads a `vec3f`.
    other_axes: [[f32; 4]; 2],
}

/// What the instances of one draw call have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MeshGroup {
    pub mesh: Mesh,
    pub material: MaterialRef,
    /// Mirroring reverses the winding order, which needs another pipeline.
    pub is_mirrored: bool,
}

impl Drawable for MeshRenderer {
    const NAME: &'static str = "meshes";
    type Instance = MeshInstance;
    type Group = MeshGroup;

    #[inline]
    fn instance(&self, transform: &Affine3A, _: RenderLayer) -> MeshInstance {
        MeshInstance {
            origin: transform.translation.into(),
            color: color::pack(self.color),
            x_axis: transform.matrix3.x_axis.into(),
            receives_shadows: self.receives_shadows.into(),
            other_axes: [1, 2].map(|axis| transform.matrix3.col(axis).extend(0.0).to_array()),
        }
    }

    #[inline]
    fn group(&self, transform: &Affine3A) -> Option<MeshGroup> {
        let is_mirrored = transform.matrix3.determinant() < 0.0;
        self.visible.then_some(MeshGroup { mesh: self.mesh, material: self.material, is_mirrored })
    }
}
