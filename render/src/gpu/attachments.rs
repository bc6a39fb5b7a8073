//! Textures that a frame draws into on the way to its target.

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::{Gpu, PassKey};

/// A texture to draw into, which can be sampled if it has one sample a pixel.
pub(crate) fn new_attachment(gpu: &Gpu, size: UVec2, key: PassKey) -> wgpu::TextureView {
    let mut usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
    usage.set(wgpu::TextureUsages::TEXTURE_BINDING, key.samples == 1);
    usage.set(wgpu::TextureUsages::COPY_SRC, key == PassKey::PICK);
    let texture = gpu.device().create_texture(&wgpu::TextureDescriptor {
        label: Some("attachment"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: key.samples,
        dimension: wgpu::TextureDimension::D2,
        format: key.format,
        usage,
        view_formats: &[],
    });
    texture.create_view(&Default::default())
}

/// Keeps each for as long as every frame asks for it. Cameras draw in turn, so they share them.
#[derive(Default)]
pub(crate) struct Attachments(FxHashMap<(UVec2, PassKey, u8), (wgpu::TextureView, bool)>);

impl Attachments {
    /// `copy` tells apart those that are alike and are needed at once.
    pub fn get(&mut self, gpu: &Gpu, size: UVec2, key: PassKey, copy: u8) -> wgpu::TextureView {
        let new = || (new_attachment(gpu, size, key), true);
        let (view, is_used) = self.0.entry((size, key, copy)).or_insert_with(new);
        *is_used = true;
        view.clone()
    }

    pub fn end_frame(&mut self) {
        self.0.retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}

/// Keeps what is there, unless given a premultiplied colour to `clear` it to.
pub(crate) fn color_attachment(
    view: &wgpu::TextureView,
    clear: Option<[f32; 4]>,
) -> wgpu::RenderPassColorAttachment<'_> {
    let load = clear.map_or(wgpu::LoadOp::Load, |color| {
        let [r, g, b, a] = color.map(f64::from);
        wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a })
    });
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }
}
