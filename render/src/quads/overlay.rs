//! Quads in the screen's pixels, drawn in the order given over the finished picture.

use filbert_ecs::prelude::*;
use glam::UVec2;

use super::QuadWriter;
use super::batches::{Batches, IN_RUN, Step};
use super::pipeline::{QuadPipelines, Variant};
use super::runs::Draft;
use crate::cameras::{Views, write_screen_view};
use crate::gpu::{MirroredBuffer, PassKey, Phase, color_attachment};
use crate::recorder::Recorder;
use crate::textures::{TextureRef, Textures};
use crate::{Gpu, Output, RenderTarget};

pub(crate) struct Overlay {
    draft: Draft,
    /// The stretches of the draft before this one.
    former: Vec<(TextureRef, u32)>,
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
            draft: Draft::default(),
            former: Vec::new(),
            batches: Batches::default(),
            view: MirroredBuffer::new(gpu, "overlay's view", Usage::UNIFORM, 256),
            quads: MirroredBuffer::new(gpu, "overlay", Usage::STORAGE, 1024),
            entries: MirroredBuffer::new(gpu, "overlay's order", Usage::VERTEX, 256),
            uploaded_bytes: 0,
        }
    }

    /// Replaces the quads. They have Y up, from the screen's top left.
    pub fn rewrite(&mut self, write: impl FnOnce(&mut QuadWriter<'_>)) {
        std::mem::swap(&mut self.former, &mut self.draft.textures);
        self.draft.clear();
        write(&mut QuadWriter::new(&mut self.draft));
    }

    /// Whether the quads differ from the last frame's in number or in texture.
    pub fn is_regrouped(&self) -> bool {
        self.former != self.draft.textures
    }

    /// The textures in use, with repeats.
    pub fn textures(&self) -> impl Iterator<Item = TextureRef> {
        self.draft.textures.iter().map(|stretch| stretch.0)
    }

    /// Records a pass if there is anything to draw, and returns the number of draw calls.
    pub fn draw(&self, recorder: &mut Recorder<'_>, screen: &RenderTarget) -> u32 {
        if self.draft.quads.is_empty() {
            return 0;
        }
        let (gpu, key) = (recorder.gpu, PassKey { format: screen.scene_format(), samples: 1 });
        let mut pass = recorder.scene_pass(color_attachment(screen.scene_view(), None));
        let buffers = [&self.view, &self.quads, &self.quads, &self.quads].map(MirroredBuffer::get);
        pass.set_vertex_buffer(0, self.entries.get().slice(..));
        for step in &self.batches.steps {
            if let Step::Quads { entries, textures, shading } = step {
                let slots = self.batches.slots();
                let variant = Variant { key, slots, phase: Phase::Blend, shading: *shading };
                QuadPipelines::of(gpu).pipeline(gpu, variant).bind(gpu, &mut pass, buffers);
                pass.set_bind_group(1, &self.batches.textures[*textures], &[]);
                pass.draw(0..4, entries.clone());
            }
        }
        self.batches.steps.len() as u32
    }
}

pub(crate) fn upload_overlay(
    (gpu, output): (Res<Gpu>, Res<Output>),
    (textures, views): (Res<Textures>, Res<Views>),
    mut overlay: ResMut<Overlay>,
) {
    let overlay = &mut *overlay;
    overlay.uploaded_bytes = 0;
    let Some(screen) = output.target.as_ref().filter(|_| !overlay.draft.quads.is_empty()) else {
        return;
    };
    overlay.uploaded_bytes = overlay.quads.write(&gpu, &overlay.draft.quads)
        + write_screen_view(&gpu, &mut overlay.view, UVec2::from(screen.size()));
    if overlay.is_regrouped() || textures.has_changed || views.canvases.has_changed {
        let mut builder = overlay.batches.rebuild(&gpu, &textures, &views.canvases);
        let each = |&(texture, count): &(_, u32)| std::iter::repeat_n(texture, count as usize);
        for (place, texture) in (0..IN_RUN).zip(overlay.draft.textures.iter().flat_map(each)) {
            builder.push_textured(place | IN_RUN, texture);
        }
        overlay.uploaded_bytes += overlay.entries.write(&gpu, builder.finish());
    }
}
