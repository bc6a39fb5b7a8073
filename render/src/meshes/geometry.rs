//! Vertices and indices on the GPU.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use filbert_assets::model::{MeshPart, Model, Topology};
use filbert_scene::Mesh;
use glam::{Vec3, Vec3A, Vec4};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::primitives;
use crate::Gpu;
use crate::materials::{Held, Materials, Retained};

/// The `Attributes` of `mesh.wgsl`: 52 bytes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: [f32; 3],
    /// Zero for lines and points that have none, which are then unlit.
    normal: [i16; 4],
    /// Zero if there is none.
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
    fn of(part: &MeshPart, index: usize) -> Self {
        let signed = |vector: Vec4| (vector * 32767.0).round().to_array().map(|it| it as i16);
        let normal = part.normals.get(index).map_or(Vec3::ZERO, |&normal| normal.into());
        let color = part.colors.get(index).unwrap_or(&[1.0; 4]);
        let uv = part.uvs.get(index).copied().unwrap_or_default();
        Self {
            position: part.positions[index],
            normal: signed(normal.extend(0.0)),
            tangent: signed(part.tangents.get(index).map_or(Vec4::ZERO, |&it| it.into())),
            uvs: [uv, part.second_uvs.get(index).copied().unwrap_or(uv)],
            color: color.map(|channel| (channel * 65535.0).round() as u16),
        }
    }
}

/// The stretch of a mesh that has one material.
pub(super) struct Part {
    pub indices: Range<u32>,
    pub topology: Topology,
    /// An index of the model's materials.
    pub material: Option<u32>,
}

/// One mesh.
pub(super) struct Geometry {
    vertices: wgpu::Buffer,
    indices: wgpu::Buffer,
    pub parts: Vec<Part>,
    pub centre: Vec3A,
    pub half_size: Vec3A,
}

impl Geometry {
    fn new(gpu: &Gpu, from: &[MeshPart]) -> Result<Self, &'static str> {
        let (mut vertices, mut indices, mut parts) = (Vec::new(), Vec::<u32>::new(), Vec::new());
        for part in from {
            let (base, start) = (vertices.len() as u32, indices.len() as u32);
            vertices.extend((0..part.positions.len()).map(|index| Vertex::of(part, index)));
            indices.extend(part.indices.iter().map(|index| base.saturating_add(*index)));
            let MeshPart { topology, material, .. } = *part;
            parts.push(Part { indices: start..indices.len() as u32, topology, material });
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
            parts,
            centre: min.midpoint(max),
            half_size: (max - min) / 2.0,
        })
    }

    pub fn bind(&self, pass: &mut wgpu::RenderPass<'_>) {
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
    }
}

struct Uploaded {
    model: Option<Arc<Model>>,
    geometry: Option<Arc<Geometry>>,
}

impl Held for Uploaded {
    /// One that failed stays, or its warning would come again.
    fn is_held(&self) -> bool {
        self.geometry.as_ref().is_none_or(Held::is_held)
    }
}

/// The meshes in use, and those that were until lately.
#[derive(Default)]
pub(super) struct Geometries {
    uploaded: Retained<Mesh, Uploaded>,
    pub uploaded_bytes: u64,
}

impl Geometries {
    pub fn begin_frame(&mut self) {
        self.uploaded.sweep();
        self.uploaded_bytes = 0;
    }

    /// `None` while it loads, or if there is nothing of it to draw.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        materials: &mut Materials,
        mesh: Mesh,
    ) -> Option<Arc<Geometry>> {
        let model = match mesh {
            Mesh::Model { model, .. } => Some(materials.model(model)?),
            _ => None,
        };
        let address = |model: &Option<Arc<Model>>| model.as_ref().map(Arc::as_ptr);
        if let Some(known) =
            self.uploaded.get(&mesh).filter(|it| address(&it.model) == address(&model))
        {
            return known.geometry.clone();
        }
        let built_in = |part: MeshPart| Geometry::new(gpu, &[part]).ok();
        let geometry = match mesh {
            Mesh::Plane => built_in(primitives::plane()),
            Mesh::Sphere => built_in(primitives::sphere()),
            Mesh::Cylinder => built_in(primitives::cylinder()),
            Mesh::Model { model: reference, index } => {
                // One with no meshes is a placeholder, which has had its warning.
                let meshes =
                    model.as_ref().map(|model| &model.meshes).filter(|all| !all.is_empty());
                let found = meshes.and_then(|meshes| match meshes.get(index as usize) {
                    Some(mesh) if mesh.parts.is_empty() => None,
                    Some(mesh) => Some(Geometry::new(gpu, &mesh.parts)),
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
            geometry.as_ref().map_or(0, |it| it.vertices.size() + it.indices.size());
        let geometry = geometry.map(Arc::new);
        self.uploaded.insert(mesh, Uploaded { model, geometry: geometry.clone() });
        geometry
    }
}
