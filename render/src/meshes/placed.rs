//! What the host keeps of an instance: enough to cull it, and to tell that its shadow changed.

use filbert_scene::{MeshRenderer, RenderLayer};
use glam::{Affine3A, Vec3, Vec3A};

use super::look::Look;

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Placed {
    pub centre: Vec3,
    /// The bit of its render layer. It is zero if nothing is drawn.
    pub layer: u32,
    /// Of its box, along the world's axes.
    pub half_size: Vec3,
    /// A hash of all that shapes its shadow. It is zero if it casts none.
    pub shadow: u32,
}

impl Placed {
    #[inline]
    pub fn new(
        (group, look): (u32, &Look),
        renderer: &MeshRenderer,
        transform: &Affine3A,
        layer: RenderLayer,
    ) -> Self {
        let casts = renderer.casts_shadows && look.has_solid;
        Self {
            centre: transform.transform_point3a(look.geometry.centre).into(),
            layer: 1u32.checked_shl(layer.index.into()).unwrap_or(0),
            // Unlike a scaled sphere, this holds under shear.
            half_size: (transform.matrix3.abs() * look.half_size).min(Vec3A::splat(1e12)).into(),
            shadow: if casts { stamp(group, renderer.color.a, transform) } else { 0 },
        }
    }

    pub fn sphere(&self) -> (Vec3, f32) {
        (self.centre, self.half_size.length())
    }
}

/// The position is left out, as the centre shows it.
#[inline]
fn stamp(group: u32, alpha: f32, transform: &Affine3A) -> u32 {
    let [a, b, c, d, e, f, g, h, i] = transform.matrix3.to_cols_array();
    let hash =
        [[a, b], [c, d], [e, f], [g, h], [i, alpha]].iter().fold(u64::from(group), |hash, pair| {
            let mixed =
                (hash ^ bytemuck::cast::<_, u64>(*pair)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            mixed ^ mixed >> 29
        });
    (hash >> 32) as u32 | 1
}

/// Where shadows changed in this frame.
#[derive(Default)]
pub(super) struct Moved {
    /// The old and the new bounds.
    pub spheres: Vec<(Vec3, f32)>,
    pub is_everything: bool,
}

impl Moved {
    /// Past this, testing each sphere against each light costs more than it can save.
    const LIMIT: usize = 4096;

    #[inline]
    pub fn note(&mut self, old: &Placed, new: &Placed) {
        if !self.is_everything && old != new {
            self.spheres
                .extend([old, new].into_iter().filter(|it| it.shadow != 0).map(Placed::sphere));
            self.is_everything = self.spheres.len() > Self::LIMIT;
        }
    }

    pub fn absorb(&mut self, other: Self) {
        if !self.is_everything {
            self.spheres.extend(other.spheres);
            self.is_everything = other.is_everything || self.spheres.len() > Self::LIMIT;
        }
    }
}
