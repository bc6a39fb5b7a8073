//! Begins and renders each imgui frame, and owns the textures that the interface shows.

use std::sync::Arc;

use filbert::ecs::prelude::*;
use filbert::render::{Gpu, RenderTarget};
use filbert::{assets::Image, wgpu};
use imgui::TextureId;
use imgui_wgpu::{RawTextureConfig, RenderData, Renderer, RendererConfig, Texture, TextureConfig};

use super::{Gui, theme};

/// What this frame is drawn on.
#[derive(Default)]
pub(crate) struct Display {
    /// `None` for a frame that is not drawn, and between frames.
    pub target: Option<RenderTarget>,
    /// In pixels.
    pub size: (u32, u32),
    /// Pixels per point.
    pub scale: f32,
    /// The frame's length in seconds.
    pub delta: f64,
    /// Whether the editor is shutting down. The active widget is then released, to commit its
    /// value.
    pub is_shutting_down: bool,
}

/// The label of the system in `Stage::Render` that paints the interface. To draw something first,
/// or to wait for the scene to be drawn, add a system with `.before(PaintInterface)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, filbert::ecs::SystemSet)]
pub struct PaintInterface;

pub(crate) struct Painter {
    gpu: Gpu,
    renderer: Renderer,
    buffers: Option<RenderData>,
}

impl Painter {
    /// `format` must not be an sRGB format, because imgui blends its colours without conversion.
    pub fn new(gui: &mut Gui, gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let config = RendererConfig { texture_format: format, ..RendererConfig::new_srgb() };
        let renderer =
            Renderer::new(gui.context.between_frames(), gpu.device(), gpu.queue(), config);
        Self { gpu: gpu.clone(), renderer, buffers: None }
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Lets the interface show whatever is drawn on `target`.
    pub fn add_target(&mut self, target: &RenderTarget) -> TextureId {
        let config =
            RawTextureConfig { label: None, sampler_desc: TextureConfig::default().sampler_desc };
        let texture = Texture::from_raw_parts(
            self.gpu.device(),
            &self.renderer,
            Arc::new(target.texture().clone()),
            Arc::new(target.display_view().clone()),
            None,
            Some(&config),
            target.texture().size(),
        );
        self.renderer.textures.insert(texture)
    }

    pub fn add_image(&mut self, image: &Image) -> TextureId {
        self.add_pixels([image.width, image.height], &image.pixels, wgpu::FilterMode::Linear)
    }

    /// Uploads RGBA pixels as a texture.
    pub fn add_pixels(
        &mut self,
        [width, height]: [u32; 2],
        pixels: &[u8],
        mag_filter: wgpu::FilterMode,
    ) -> TextureId {
        let mut config = TextureConfig {
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            format: Some(wgpu::TextureFormat::Rgba8Unorm),
            ..TextureConfig::default()
        };
        config.sampler_desc.mag_filter = mag_filter;
        let texture = Texture::new(self.gpu.device(), &self.renderer, config);
        texture.write(self.gpu.queue(), pixels, width, height);
        self.renderer.textures.insert(texture)
    }

    /// Frees a texture. It must not have been shown in this frame.
    pub fn remove(&mut self, id: TextureId) {
        self.renderer.textures.remove(id);
    }
}

pub(crate) fn begin_frame(
    mut gui: NonSendMut<Gui>,
    mut painter: NonSendMut<Painter>,
    display: Res<Display>,
) {
    let Gui { context, fonts, widget_names, .. } = &mut *gui;
    let imgui = context.between_frames();
    let scale = display.scale;
    if fonts.get_mut().update(imgui, scale) {
        let Painter { gpu, renderer, buffers } = &mut *painter;
        renderer.reload_font_texture(imgui, gpu.device(), gpu.queue());
        // The buffers cache the size in pixels, and are not updated when only the scale changes.
        *buffers = None;
    }
    let io = imgui.io_mut();
    io.display_size = <[u32; 2]>::from(display.size).map(|pixels| points(pixels, scale));
    io.display_framebuffer_scale = [scale; 2];
    // imgui asserts that the delta time is positive.
    io.delta_time = (display.delta as f32).max(1e-5);
    widget_names.get_mut().iter_mut().for_each(Vec::clear);
    context.begin();
    if display.is_shutting_down {
        context.release_widget();
    }
}

/// Converts pixels to points. It rounds down, because a scissor one pixel too wide is a GPU error.
fn points(pixels: u32, scale: f32) -> f32 {
    let points = pixels as f32 / scale;
    if points * scale > pixels as f32 { points.next_down() } else { points }
}

pub(crate) fn paint_frame(
    mut gui: NonSendMut<Gui>,
    mut painter: NonSendMut<Painter>,
    display: Res<Display>,
) -> Result<(), imgui_wgpu::RendererError> {
    let lists = gui.context.end();
    let Some(target) = &display.target else { return Ok(()) };
    let Painter { gpu, renderer, buffers } = &mut *painter;
    let prepared = renderer.prepare(lists, buffers.take(), gpu.queue(), gpu.device());
    let buffers = buffers.insert(prepared);

    let [r, g, b, a] = theme::BACKDROP.map(f64::from);
    let mut encoder = gpu.device().create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some("editor interface"),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target.display_view(),
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        })],
        ..Default::default()
    });
    renderer.split_render(lists, buffers, &mut pass)?;
    drop(pass);
    gpu.queue().submit([encoder.finish()]);
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn points_never_cover_more_than_the_pixels() {
        for scale in [1.0, 1.1, 1.25, 13.0 / 12.0, 1.5, 1.75, 2.0, 2.4] {
            for pixels in 1..8192 {
                let covered = super::points(pixels, scale) * scale;
                assert_eq!(covered.ceil(), pixels as f32, "{pixels} pixels at {scale}");
            }
        }
    }
}
