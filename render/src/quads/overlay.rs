//! Screen-space quads, such as the UI. They are drawn unsorted, over everything that the cameras
//! drew.

use filbert_ecs::prelude::*;
use glam::UVec2;

use super::QuadWriter;
use super::batches::{Batches, DrawCommand, FROM_SOURCE};
use super::pipeline::{PipelineKey, QuadPipelines};
use super::source_quads::QuadList;
use crate::cameras::{Views, write_screen_view};
use crate::gpu::{MirroredBuffer, PassKey, Phase, color_attachment};
use crate::render_context::RenderContext;
use crate::textures::{TextureCache, TextureRef};
use crate::{Gpu, Output, RenderTarget};

pub(crate) struct Overlay {
    list: QuadList,
    /// The texture runs of the previous list.
    previous_textures: Vec<(TextureRef, u32)>,
    batches: Batches,
    view: MirroredBuffer,
    quads: MirroredBuffer,
    entries: MirroredBuffer,
    pub uploaded_bytes: u64,
}

impl Overlay {
    pub fn new(gpu: &Gpu) -> Self {
        use wgpu::BufferUsages as Usage;
        Self {
            list: QuadList::default(),
            previous_textures: Vec::new(),
            batches: Batches::default(),
            view: MirroredBuffer::new(gpu, "overlay view", Usage::UNIFORM, 256),
            quads: MirroredBuffer::new(gpu, "overlay quads", Usage::STORAGE, 1024),
            entries: MirroredBuffer::new(gpu, "overlay draw entries", Usage::VERTEX, 256),
            uploaded_bytes: 0,
        }
    }

    /// Replaces the quads. Their coordinates are pixels from the screen's top left, with Y up.
    pub fn rewrite(&mut self, write: impl FnOnce(&mut QuadWriter<'_>)) {
        std::mem::swap(&mut self.previous_textures, &mut self.list.textures);
        self.list.clear();
        write(&mut QuadWriter::new(&mut self.list));
    }

    /// Whether the quads differ from the last frame's in number or in texture.
    pub fn textures_changed(&self) -> bool {
        self.previous_textures != self.list.textures
    }

    /// The textures in use, with repeats.
    pub fn textures(&self) -> impl Iterator<Item = TextureRef> {
        self.list.textures.iter().map(|run| run.0)
    }

    /// Records a pass if there is anything to draw, and returns the number of draw calls.
    pub fn draw(&self, context: &mut RenderContext<'_>, screen: &RenderTarget) -> u32 {
        if self.list.quads.is_empty() {
            return 0;
        }
        let (gpu, key) = (context.gpu, PassKey { format: screen.scene_format(), samples: 1 });
        let mut pass = context.begin_scene_pass(color_attachment(screen.scene_view(), None));
        let buffers = [&self.view, &self.quads, &self.quads, &self.quads].map(MirroredBuffer::get);
        pass.set_vertex_buffer(0, self.entries.get().slice(..));
        for command in &self.batches.commands {
            if let DrawCommand::Quads { entries, textures, shader } = command {
                let slots = self.batches.slots();
                let pipeline_key = PipelineKey { key, slots, phase: Phase::Blend, shader: *shader };
                QuadPipelines::of(gpu).pipeline(gpu, pipeline_key).bind(gpu, &mut pass, buffers);
                pass.set_bind_group(1, &self.batches.textures[*textures], &[]);
                pass.draw(0..4, entries.clone());
            }
        }
        self.batches.commands.len() as u32
    }
}

/// Uploads the overlay's quads, and batches them again if their textures changed.
pub(crate) fn upload_overlay(
    gpu: Res<Gpu>,
    output: Res<Output>,
    textures: Res<TextureCache>,
    views: Res<Views>,
    mut overlay: ResMut<Overlay>,
) {
    let overlay = &mut *overlay;
    overlay.uploaded_bytes = 0;
    let Some(screen) = output.target.as_ref().filter(|_| !overlay.list.quads.is_empty()) else {
        return;
    };
    overlay.uploaded_bytes = overlay.quads.write(&gpu, &overlay.list.quads)
        + write_screen_view(&gpu, &mut overlay.view, UVec2::from(screen.size()));
    if overlay.textures_changed() || textures.has_changed || views.render_textures.has_changed {
        let mut builder = overlay.batches.rebuild(&gpu, &textures, &views.render_textures);
        let expand = |&(texture, count): &(_, u32)| std::iter::repeat_n(texture, count as usize);
        for (index, texture) in (0..FROM_SOURCE).zip(overlay.list.textures.iter().flat_map(expand))
        {
            builder.push_textured(index | FROM_SOURCE, texture);
        }
        overlay.uploaded_bytes += overlay.entries.write(&gpu, builder.finish());
    }
}
