//! Recording the draw calls of meshes.

use std::ops::Range;

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::cull::DrawList;
use super::pipeline::{Purpose, pipeline, scene_layout};
use super::{Meshes, locate};
use crate::Gpu;
use crate::cameras::View;
use crate::gpu::PassKey;
use crate::lights::ViewLighting;
use crate::materials::Coverage;

/// A camera's pass.
#[derive(Clone, Copy)]
pub(crate) struct MeshPass<'a> {
    pub gpu: &'a Gpu,
    pub key: PassKey,
    pub index: usize,
    pub view: &'a View,
    pub lit: &'a ViewLighting,
}

impl Meshes {
    /// Draws the opaque and masked meshes, and returns the number of draw calls.
    pub fn draw_solid(&self, pass: &mut wgpu::RenderPass<'_>, of: MeshPass<'_>) -> u32 {
        let Some(list) = self.camera_lists.get(of.index) else { return 0 };
        Recorder::for_camera(self, pass, of).draw_list(pass, list)
    }

    /// Draws only the depth of the same, and returns the number of draw calls.
    pub fn draw_depth(&self, pass: &mut wgpu::RenderPass<'_>, of: MeshPass<'_>) -> u32 {
        let Some(list) = self.camera_lists.get(of.index) else { return 0 };
        let purpose = Purpose::Depth(of.key);
        Recorder { purpose, ..Recorder::for_camera(self, pass, of) }.draw_list(pass, list)
    }

    /// Draws the guests with these ids, in this order.
    pub fn draw_blended(
        &self,
        pass: &mut wgpu::RenderPass<'_>,
        of: MeshPass<'_>,
        ids: &[u32],
    ) -> u32 {
        let Some(list) = self.camera_lists.get(of.index) else { return 0 };
        let guests = ids.iter().map(|&id| self.blended[id as usize]);
        let (entries, groups): (Vec<u32>, Vec<_>) = (guests
            .map(|(entry, group)| (entry, locate(entry), group)))
        .filter(|&(_, (bank, slot), _)| list.is_visible[bank][slot as usize])
        .map(|(entry, (bank, _), group)| (entry, (bank, group)))
        .unzip();
        if entries.is_empty() {
            return 0;
        }
        let entries = of.gpu.device().create_buffer_init(&BufferInitDescriptor {
            label: Some("blended order"),
            contents: bytemuck::cast_slice(&entries),
            usage: wgpu::BufferUsages::VERTEX,
        });
        pass.set_vertex_buffer(1, entries.slice(..));
        let mut recorder = Recorder::for_camera(self, pass, of);
        // Instancing a mesh of several parts would draw a far part over a near one.
        let has_one_part = |&(bank, group): &(usize, u32)| {
            self.banks[bank].looks[group as usize]
                .as_ref()
                .is_some_and(|look| look.parts().count() == 1)
        };
        let mut start = 0;
        for run in groups.chunk_by(|a, b| a == b && has_one_part(a)) {
            recorder.draw(pass, run[0], true, start..start + run.len() as u32);
            start += run.len() as u32;
        }
        recorder.calls
    }

    /// Draws the depth of what [`cull_casters`](Self::cull_casters) found under this id.
    pub fn draw_casters(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, id: usize) -> u32 {
        let (list, view) = &self.caster_lists[id];
        Recorder::new(self, gpu, Purpose::Shadow, view.get()).draw_list(pass, list)
    }
}

struct Recorder<'a> {
    meshes: &'a Meshes,
    gpu: &'a Gpu,
    purpose: Purpose,
    view: &'a wgpu::Buffer,
    is_view_mirrored: bool,
    /// The bank that group 0 has.
    bank: Option<usize>,
    calls: u32,
}

impl<'a> Recorder<'a> {
    fn new(meshes: &'a Meshes, gpu: &'a Gpu, purpose: Purpose, view: &'a wgpu::Buffer) -> Self {
        Self { meshes, gpu, purpose, view, is_view_mirrored: false, bank: None, calls: 0 }
    }

    fn for_camera(meshes: &'a Meshes, pass: &mut wgpu::RenderPass<'_>, of: MeshPass<'a>) -> Self {
        of.lit.bind(pass);
        let purpose = if of.key == PassKey::PICK {
            Purpose::Pick
        } else {
            Purpose::Color(of.key, of.lit.key)
        };
        let is_view_mirrored = of.view.transform.matrix3.determinant() < 0.0;
        Self { is_view_mirrored, ..Self::new(meshes, of.gpu, purpose, &of.view.uniform) }
    }

    fn draw_list(mut self, pass: &mut wgpu::RenderPass<'_>, list: &DrawList) -> u32 {
        pass.set_vertex_buffer(1, list.entries.get().slice(..));
        for batch in &list.batches {
            self.draw(pass, (batch.bank, batch.group), false, batch.entries.clone());
        }
        self.calls
    }

    /// Draws those parts of a group's mesh that are blended, or else those that are not.
    fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass<'_>,
        (index, group): (usize, u32),
        is_blended: bool,
        entries: Range<u32>,
    ) {
        let bank = &self.meshes.banks[index];
        let Some(look) = &bank.looks[group as usize] else { return };
        if self.bank.replace(index) != Some(index) {
            let entries = [(0, self.view), (1, &bank.buffer)].map(|(binding, buffer)| {
                wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() }
            });
            let layout = &scene_layout(self.gpu);
            let descriptor = wgpu::BindGroupDescriptor { label: None, layout, entries: &entries };
            pass.set_bind_group(0, &self.gpu.device().create_bind_group(&descriptor), &[]);
        }
        look.geometry.bind(pass);
        for (part, material) in look.parts() {
            if (material.standard.coverage == Coverage::Blended) != is_blended {
                continue;
            }
            // wgpu drops a change of pipeline or group that changes nothing.
            pass.set_pipeline(&pipeline(
                self.gpu,
                self.purpose,
                (part, material),
                (look.group.is_mirrored, self.is_view_mirrored),
            ));
            pass.set_bind_group(1, &material.standard.group, &[]);
            if let Some(custom) = &material.custom {
                pass.set_bind_group(3, &custom.group, &[]);
            }
            pass.draw_indexed(part.indices.clone(), 0, entries.clone());
            self.calls += 1;
        }
    }
}
