//! Meshes' vertex and index buffers, and the cache that holds them.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use filbert_assets::model::{MeshPart, Model, Topology};
use filbert_scene::Mesh;
use glam::{Vec3, Vec3A, Vec4};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::primitives;
use crate::Gpu;
use crate::materials::{ExpiringCache, InUse, MaterialCache};

/// The `VertexInput` of `mesh.wgsl`: 52 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    /// Zero for lines and points that have no normal. Those are drawn unlit.
    normal: [i16; 4],
    /// Zero if the mesh has no tangents.
    tangent: [i16; 4],
    uvs: [[f32; 2]; 2],
    color: [u16; 4],
}

pub(super) const VERTEX_LAYOUT: wgpu::VertexBufferLayout<'static> = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![
        0 => Float32x3, 1 => Snorm16x4, 2 => Snorm16x4, 3 => Float32x4, 4 => Unorm16x4
    ],
};

impl Vertex {
    fn new(part: &MeshPart, index: usize) -> Self {
        let to_snorm = |vector: Vec4| (vector * 32767.0).round().to_array().map(|it| it as i16);
        let normal = part.normals.get(index).map_or(Vec3::ZERO, |&normal| normal.into());
        let color = part.colors.get(index).unwrap_or(&[1.0; 4]);
        let uv = part.uvs.get(index).copied().unwrap_or_default();
        Self {
            position: part.positions[index],
            normal: to_snorm(normal.extend(0.0)),
            tangent: to_snorm(part.tangents.get(index).map_or(Vec4::ZERO, |&it| it.into())),
            uvs: [uv, part.second_uvs.get(index).copied().unwrap_or(uv)],
            color: color.map(|channel| (channel * 65535.0).round() as u16),
        }
    }
}

/// The range of a mesh's indices that is drawn with one material.
pub(super) struct Submesh {
    pub indices: Range<u32>,
    pub topology: Topology,
    /// An index into the model's materials.
    pub material: Option<u32>,
}

/// One mesh on the GPU, with its bounding box in local space.
pub(super) struct GpuMesh {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    pub submeshes: Vec<Submesh>,
    pub center: Vec3A,
    pub half_size: Vec3A,
}

impl GpuMesh {
    fn new(gpu: &Gpu, parts: &[MeshPart]) -> Result<Self, &'static str> {
        let (mut vertices, mut indices, mut submeshes) =
            (Vec::new(), Vec::<u32>::new(), Vec::new());
        for part in parts {
            let (base, start) = (vertices.len() as u32, indices.len() as u32);
            vertices.extend((0..part.positions.len()).map(|index| Vertex::new(part, index)));
            indices.extend(part.indices.iter().map(|index| base.saturating_add(*index)));
            let MeshPart { topology, material, .. } = *part;
            submeshes.push(Submesh { indices: start..indices.len() as u32, topology, material });
        }
        if size_of_val(&vertices[..]).max(size_of_val(&indices[..])) as u64
            > gpu.limits().max_buffer_size
        {
            return Err("is too large for this GPU");
        }
        let points = vertices.iter().map(|vertex| Vec3A::from(vertex.position));
        let (min, max) =
            points.fold((Vec3A::MAX, Vec3A::MIN), |(min, max), it| (min.min(it), max.max(it)));
        let upload = |contents: &[u8], usage| {
            gpu.device().create_buffer_init(&BufferInitDescriptor {
                label: Some("mesh"),
                contents,
                usage,
            })
        };
        Ok(Self {
            vertices: upload(bytemuck::cast_slice(&vertices), wgpu::BufferUsages::VERTEX),
            indices: upload(bytemuck::cast_slice(&indices), wgpu::BufferUsages::INDEX),
            submeshes,
            center: min.midpoint(max),
            half_size: (max - min) / 2.0,
        })
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

struct CachedMesh {
    model: Option<Arc<Model>>,
    gpu_mesh: Option<Arc<GpuMesh>>,
}

impl InUse for CachedMesh {
    /// A mesh that failed to upload stays cached, so that its warning isn't repeated.
    fn is_in_use(&self) -> bool {
        self.gpu_mesh.as_ref().is_none_or(InUse::is_in_use)
    }
}

/// The meshes that are in use or were used recently.
#[derive(Default)]
pub(super) struct MeshCache {
    uploaded: ExpiringCache<Mesh, CachedMesh>,
    pub uploaded_bytes: u64,
}

impl MeshCache {
    pub fn begin_frame(&mut self) {
        self.uploaded.evict_unused();
        self.uploaded_bytes = 0;
    }

    /// Returns a mesh, and uploads it if need be. The result is `None` while the model is loading,
    /// or if the mesh has nothing to draw.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        materials: &mut MaterialCache,
        mesh: Mesh,
    ) -> Option<Arc<GpuMesh>> {
        let model = match mesh {
            Mesh::Model { model, .. } => Some(materials.model(model)?),
            _ => None,
        };
        let address = |model: &Option<Arc<Model>>| model.as_ref().map(Arc::as_ptr);
        if let Some(cached) =
            self.uploaded.get(&mesh).filter(|it| address(&it.model) == address(&model))
        {
            return cached.gpu_mesh.clone();
        }
        let built_in = |part: MeshPart| GpuMesh::new(gpu, &[part]).ok();
        let gpu_mesh = match mesh {
            Mesh::Plane => built_in(primitives::plane()),
            Mesh::Sphere => built_in(primitives::sphere()),
            Mesh::Cylinder => built_in(primitives::cylinder()),
            Mesh::Model { model: reference, index } => {
                // A model with no meshes is a placeholder, and its failure has already been
                // reported.
                let meshes =
                    model.as_ref().map(|model| &model.meshes).filter(|all| !all.is_empty());
                let found = meshes.and_then(|meshes| match meshes.get(index as usize) {
                    Some(mesh) if mesh.parts.is_empty() => None,
                    Some(mesh) => Some(GpuMesh::new(gpu, &mesh.parts)),
                    None => Some(Err("does not exist")),
                });
                let name = || reference.id().and_then(|id| materials.assets().name_of(id));
                let warn =
                    |cause: &_| log::warn!("{}: mesh {index} {cause}", name().unwrap_or_default());
                found.and_then(|found| found.inspect_err(warn).ok())
            }
            _ => built_in(primitives::cube()),
        };
        self.uploaded_bytes +=
            gpu_mesh.as_ref().map_or(0, |it| it.vertices.size() + it.indices.size());
        let gpu_mesh = gpu_mesh.map(Arc::new);
        self.uploaded.insert(mesh, CachedMesh { model, gpu_mesh: gpu_mesh.clone() });
        gpu_mesh
    }
}
