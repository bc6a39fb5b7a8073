//! A group's mesh and materials, ready to draw.

use std::sync::Arc;

use filbert_ecs::profile::Scopes;
use filbert_scene::Mesh;
use glam::Vec3A;

use super::geometry::{Geometries, Geometry, Part};
use super::instance::MeshGroup;
use crate::Gpu;
use crate::materials::{Coverage, GpuMaterial, Materials};

/// A shader may move a vertex anywhere. Three of these can still be squared and added up.
const UNBOUNDED: f32 = 1e12;

/// Where looks come from.
pub(super) struct Wardrobe<'a> {
    pub gpu: &'a Gpu,
    pub scopes: &'a Scopes,
    pub materials: &'a mut Materials,
    pub geometries: &'a mut Geometries,
}

pub(super) struct Look {
    pub group: MeshGroup,
    pub geometry: Arc<Geometry>,
    /// By part.
    materials: Vec<Arc<GpuMaterial>>,
    /// Of the box about the geometry's centre that holds all that is drawn.
    pub half_size: Vec3A,
    pub has_solid: bool,
    pub has_blended: bool,
}

impl Look {
    /// `None` until all of it has loaded.
    pub fn new(group: MeshGroup, from: &mut Wardrobe<'_>) -> Option<Self> {
        let Wardrobe { gpu, scopes, materials, geometries } = from;
        let geometry = geometries.get(gpu, materials, group.mesh)?;
        let material = |part: &Part| match (group.material.id(), group.mesh) {
            (None, Mesh::Model { model, .. }) => {
                materials.of_model(gpu, scopes, model, part.material)
            }
            _ => materials.get(gpu, scopes, group.material),
        };
        // Every part is asked for, so that their textures load side by side.
        let materials: Vec<_> = geometry.parts.iter().map(material).collect();
        let materials: Vec<_> = materials.into_iter().collect::<Option<_>>()?;
        let blends = |material: &Arc<GpuMaterial>| material.standard.coverage == Coverage::Blended;
        let displaces = materials.iter().flat_map(|it| &it.custom).any(|it| it.program.displaces);
        Some(Self {
            group,
            half_size: if displaces { Vec3A::splat(UNBOUNDED) } else { geometry.half_size },
            has_solid: !materials.iter().all(blends),
            has_blended: materials.iter().any(blends),
            geometry,
            materials,
        })
    }

    pub fn parts(&self) -> impl Iterator<Item = (&Part, &GpuMaterial)> {
        self.geometry.parts.iter().zip(self.materials.iter().map(|material| &**material))
    }

    /// Whether the two cover the same pixels, and so have the same bounds and shadows.
    pub fn has_outline_of(&self, other: &Self) -> bool {
        let is_alike = |(a, b)| Arc::ptr_eq(a, b) || !(shapes_outline(a) || shapes_outline(b));
        Arc::ptr_eq(&self.geometry, &other.geometry)
            && self.materials.iter().zip(&other.materials).all(is_alike)
    }

    /// Whether its shadow may differ from one moment to the next.
    pub fn is_animated(&self) -> bool {
        let uses_time =
            |it: &GpuMaterial| it.custom.as_ref().is_some_and(|it| it.program.uses_time);
        self.has_solid && self.materials.iter().any(|it| uses_time(it) && shapes_outline(it))
    }
}

fn shapes_outline(material: &GpuMaterial) -> bool {
    material.standard.coverage != Coverage::Opaque
        || material.custom.as_ref().is_some_and(|custom| custom.program.displaces)
}
