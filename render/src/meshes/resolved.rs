//! Resolves a group's asset references to a mesh and materials on the GPU.

use std::sync::Arc;

use filbert_ecs::profile::Scopes;
use filbert_scene::Mesh;
use glam::Vec3A;

use super::gpu_mesh::{GpuMesh, MeshCache, Submesh};
use super::instance::MeshGroup;
use crate::Gpu;
use crate::materials::{AlphaMode, GpuMaterial, MaterialCache};

/// The half size of the bounds of a mesh whose shader may move a vertex anywhere. It is small
/// enough that the box's squared diagonal is still finite.
const UNBOUNDED: f32 = 1e12;

/// The caches and context that resolving a mesh needs.
pub(super) struct MeshResolver<'a> {
    pub gpu: &'a Gpu,
    pub scopes: &'a Scopes,
    pub materials: &'a mut MaterialCache,
    pub mesh_cache: &'a mut MeshCache,
}

/// A group's mesh and materials, ready to draw.
pub(super) struct ResolvedMesh {
    pub group: MeshGroup,
    pub gpu_mesh: Arc<GpuMesh>,
    /// The material of each submesh.
    materials: Vec<Arc<GpuMaterial>>,
    /// Half the size of a box around the mesh's centre that contains everything drawn.
    pub half_size: Vec3A,
    pub has_opaque: bool,
    pub has_blended: bool,
}

impl ResolvedMesh {
    /// Resolves a group. Returns `None` until the mesh and all of its materials have loaded.
    pub fn new(group: MeshGroup, resolver: &mut MeshResolver<'_>) -> Option<Self> {
        let MeshResolver { gpu, scopes, materials, mesh_cache } = resolver;
        let gpu_mesh = mesh_cache.get(gpu, materials, group.mesh)?;
        let material = |submesh: &Submesh| match (group.material.id(), group.mesh) {
            (None, Mesh::Model { model, .. }) => {
                materials.model_material(gpu, scopes, model, submesh.material)
            }
            _ => materials.get(gpu, scopes, group.material),
        };
        // Request every material before testing any, so that their textures load in parallel.
        let materials: Vec<_> = gpu_mesh.submeshes.iter().map(material).collect();
        let materials: Vec<_> = materials.into_iter().collect::<Option<_>>()?;
        let blends =
            |material: &Arc<GpuMaterial>| material.standard.alpha_mode == AlphaMode::Blended;
        let displaces = materials.iter().flat_map(|it| &it.custom).any(|it| it.program.displaces);
        Some(Self {
            group,
            half_size: if displaces { Vec3A::splat(UNBOUNDED) } else { gpu_mesh.half_size },
            has_opaque: !materials.iter().all(blends),
            has_blended: materials.iter().any(blends),
            gpu_mesh,
            materials,
        })
    }

    pub fn submeshes(&self) -> impl Iterator<Item = (&Submesh, &GpuMaterial)> {
        self.gpu_mesh.submeshes.iter().zip(self.materials.iter().map(|material| &**material))
    }

    /// Whether two meshes cover the same pixels, and so have the same bounds and shadows.
    pub fn has_same_silhouette(&self, other: &Self) -> bool {
        let has_same_shape =
            |(a, b)| Arc::ptr_eq(a, b) || !(affects_silhouette(a) || affects_silhouette(b));
        Arc::ptr_eq(&self.gpu_mesh, &other.gpu_mesh)
            && self.materials.iter().zip(&other.materials).all(has_same_shape)
    }

    /// Whether its shadow may change with time.
    pub fn is_animated(&self) -> bool {
        let uses_time =
            |it: &GpuMaterial| it.custom.as_ref().is_some_and(|it| it.program.uses_time);
        self.has_opaque && self.materials.iter().any(|it| uses_time(it) && affects_silhouette(it))
    }
}

fn affects_silhouette(material: &GpuMaterial) -> bool {
    material.standard.alpha_mode != AlphaMode::Opaque
        || material.custom.as_ref().is_some_and(|custom| custom.program.displaces)
}
