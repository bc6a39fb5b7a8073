//! The world-space bounds of instances, for culling them and for finding the shadows that changed.

use filbert_scene::{MeshRenderer, RenderLayer};
use glam::{Affine3A, Vec3, Vec3A};

use super::resolved::ResolvedMesh;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct InstanceBounds {
    pub center: Vec3,
    /// The bit of the instance's render layer, or zero if nothing is drawn.
    pub layer_bit: u32,
    /// Half the size of the axis-aligned bounding box.
    pub half_size: Vec3,
    /// A hash of everything that shapes the instance's shadow, or zero if it casts none.
    pub shadow_hash: u32,
}

impl InstanceBounds {
    #[inline]
    pub fn new(
        (group, mesh): (u32, &ResolvedMesh),
        renderer: &MeshRenderer,
        transform: &Affine3A,
        layer: RenderLayer,
    ) -> Self {
        let casts = renderer.casts_shadows && mesh.has_opaque;
        Self {
            center: transform.transform_point3a(mesh.gpu_mesh.center).into(),
            layer_bit: 1u32.checked_shl(layer.index.into()).unwrap_or(0),
            // Unlike a scaled sphere, this box stays correct under shear.
            half_size: (transform.matrix3.abs() * mesh.half_size).min(Vec3A::splat(1e12)).into(),
            shadow_hash: if casts { shadow_hash(group, renderer.color.a, transform) } else { 0 },
        }
    }

    pub fn sphere(&self) -> (Vec3, f32) {
        (self.center, self.half_size.length())
    }
}

/// Hashes what shapes an instance's shadow. The hash is never zero. The position is left out, since
/// a change of position shows in the bounds' centre.
#[inline]
fn shadow_hash(group: u32, alpha: f32, transform: &Affine3A) -> u32 {
    let [a, b, c, d, e, f, g, h, i] = transform.matrix3.to_cols_array();
    let hash =
        [[a, b], [c, d], [e, f], [g, h], [i, alpha]].iter().fold(u64::from(group), |hash, pair| {
            let mixed =
                (hash ^ bytemuck::cast::<_, u64>(*pair)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ mixed >> 29
        });
    (hash >> 32) as u32 | 1
}

/// Where shadow casters changed in this frame.
#[derive(Default)]
pub(super) struct CasterChanges {
    /// The bounding spheres of the changed casters, both before and after.
    pub spheres: Vec<(Vec3, f32)>,
    /// Whether every caster counts as changed, in which case `spheres` is incomplete.
    pub all_changed: bool,
}

impl CasterChanges {
    /// With more spheres than this, testing each against each light costs more than it can save.
    const MAX_SPHERES: usize = 4096;

    #[inline]
    pub fn record(&mut self, old: &InstanceBounds, new: &InstanceBounds) {
        if !self.all_changed && old != new {
            self.spheres.extend(
                [old, new].into_iter().filter(|it| it.shadow_hash != 0).map(InstanceBounds::sphere),
            );
            self.all_changed = self.spheres.len() > Self::MAX_SPHERES;
        }
    }

    pub fn merge(&mut self, other: Self) {
        if !self.all_changed {
            self.spheres.extend(other.spheres);
            self.all_changed = other.all_changed || self.spheres.len() > Self::MAX_SPHERES;
        }
    }
}
