//! Recording the draw calls of meshes.

use std::ops::Range;

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::cull::DrawList;
use super::pipeline::{PassKind, pipeline, scene_layout};
use super::{Meshes, split_instance_id};
use crate::Gpu;
use crate::cameras::View;
use crate::gpu::PassKey;
use crate::lights::ViewLighting;
use crate::materials::AlphaMode;

/// The camera pass that meshes are being drawn in.
#[derive(Clone, Copy)]
pub(crate) struct MeshPass<'a> {
    pub gpu: &'a Gpu,
    pub key: PassKey,
    pub index: usize,
    pub view: &'a View,
    pub lighting: &'a ViewLighting,
}

impl Meshes {
    /// Draws the opaque and masked meshes, and returns the number of draw calls.
    pub fn draw_opaque(&self, pass: &mut wgpu::RenderPass<'_>, mesh_pass: MeshPass<'_>) -> u32 {
        let Some(list) = self.camera_lists.get(mesh_pass.index) else { return 0 };
        MeshDrawer::for_camera(self, pass, mesh_pass).draw_list(pass, list)
    }

    /// Draws only the depth of the opaque and masked meshes, and returns the number of draw calls.
    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass<'_>, mesh_pass: MeshPass<'_>) -> u32 {
        let Some(list) = self.camera_lists.get(mesh_pass.index) else { return 0 };
        let pass_kind = PassKind::Depth(mesh_pass.key);
        MeshDrawer { pass_kind, ..MeshDrawer::for_camera(self, pass, mesh_pass) }
            .draw_list(pass, list)
    }

    /// Draws the blended meshes with these [`ExternalItem`](crate::quads::ExternalItem) ids, in
    /// this order, and returns the number of draw calls.
    pub fn draw_blended(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        mesh_pass: MeshPass<'_>,
        ids: &[u32],
    ) -> u32 {
        let Some(list) = self.camera_lists.get(mesh_pass.index) else { return 0 };
        let items = ids.iter().map(|&id| self.blended[id as usize]);
        let (instance_ids, groups): (Vec<u32>, Vec<_>) = (items
            .map(|(instance_id, group)| (instance_id, split_instance_id(instance_id), group)))
        .filter(|&(_, (set, slot), _)| list.is_visible[set][slot as usize])
        .map(|(instance_id, (set, _), group)| (instance_id, (set, group)))
        .unzip();
        if instance_ids.is_empty() {
            return 0;
        }
        let instance_ids = mesh_pass.gpu.device().create_buffer_init(&BufferInitDescriptor {
            label: Some("blended instance ids"),
            contents: bytemuck::cast_slice(&instance_ids),
            usage: wgpu::BufferUsages::VERTEX,
        });
        pass.set_vertex_buffer(1, instance_ids.slice(..));
        let mut drawer = MeshDrawer::for_camera(self, pass, mesh_pass);
        // An instanced call draws one submesh of every instance. If the mesh has several, a far
        // instance's second submesh would cover a near instance's first.
        let has_one_submesh = |&(set, group): &(usize, u32)| {
            self.sets[set].resolved[group as usize]
                .as_ref()
                .is_some_and(|mesh| mesh.submeshes().count() == 1)
        };
        let mut start = 0;
        for run in groups.chunk_by(|a, b| a == b && has_one_submesh(a)) {
            drawer.draw(pass, run[0], true, start..start + run.len() as u32);
            start += run.len() as u32;
        }
        drawer.draw_calls
    }

    /// Draws one shadow map's casters, and returns the number of draw calls. `id` comes from
    /// [`cull_casters`](Self::cull_casters).
    pub fn draw_casters(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, id: usize) -> u32 {
        let (list, view) = &self.caster_lists[id];
        MeshDrawer::new(self, gpu, PassKind::Shadow, view.get()).draw_list(pass, list)
    }
}

/// Records the draw calls of one pass, and counts them.
struct MeshDrawer<'a> {
    meshes: &'a Meshes,
    gpu: &'a Gpu,
    pass_kind: PassKind,
    view: &'a wgpu::Buffer,
    is_view_mirrored: bool,
    /// The instance set whose buffer is bound in group 0.
    bound_set: Option<usize>,
    draw_calls: u32,
}

impl<'a> MeshDrawer<'a> {
    fn new(meshes: &'a Meshes, gpu: &'a Gpu, pass_kind: PassKind, view: &'a wgpu::Buffer) -> Self {
        Self {
            meshes,
            gpu,
            pass_kind,
            view,
            is_view_mirrored: false,
            bound_set: None,
            draw_calls: 0,
        }
    }

    fn for_camera(
        meshes: &'a Meshes,
        pass: &mut wgpu::RenderPass<'_>,
        mesh_pass: MeshPass<'a>,
    ) -> Self {
        mesh_pass.lighting.bind(pass);
        let pass_kind = if mesh_pass.key == PassKey::PICK {
            PassKind::Pick
        } else {
            PassKind::Color(mesh_pass.key, mesh_pass.lighting.key)
        };
        let is_view_mirrored = mesh_pass.view.transform.matrix3.determinant() < 0.0;
        Self {
            is_view_mirrored,
            ..Self::new(meshes, mesh_pass.gpu, pass_kind, &mesh_pass.view.uniform)
        }
    }

    fn draw_list(mut self, pass: &mut wgpu::RenderPass<'_>, list: &DrawList) -> u32 {
        pass.set_vertex_buffer(1, list.instance_ids.get().slice(..));
        for batch in &list.batches {
            self.draw(pass, (batch.set, batch.group), false, batch.instance_ids.clone());
        }
        self.draw_calls
    }

    /// Draws a group's blended submeshes if `is_blended`, and its other submeshes if not.
    fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        (index, group): (usize, u32),
        is_blended: bool,
        instance_ids: Range<u32>,
    ) {
        let set = &self.meshes.sets[index];
        let Some(mesh) = &set.resolved[group as usize] else { return };
        if self.bound_set.replace(index) != Some(index) {
            let entries = [(0, self.view), (1, &set.buffer)].map(|(binding, buffer)| {
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            });
            let layout = &scene_layout(self.gpu);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            pass.set_bind_group(0, &self.gpu.device().create_bind_group(&descriptor), &[]);
        }
        mesh.gpu_mesh.bind(pass);
        for (submesh, material) in mesh.submeshes() {
            if (material.standard.alpha_mode == AlphaMode::Blended) != is_blended {
                continue;
            }
            // wgpu skips setting a pipeline or bind group that is already set.
            pass.set_pipeline(&pipeline(
                self.gpu,
                self.pass_kind,
                (submesh, material),
                (mesh.group.is_mirrored, self.is_view_mirrored),
            ));
            pass.set_bind_group(1, &material.standard.bind_group, &[]);
            if let Some(custom) = &material.custom {
                pass.set_bind_group(3, &custom.bind_group, &[]);
            }
            pass.draw_indexed(submesh.indices.clone(), 0, instance_ids.clone());
            self.draw_calls += 1;
        }
    }
}
