//! Intermediate textures that a frame draws into, such as depth and HDR colour.

use glam::UVec2;
use rustc_hash::FxHashMap;

use super::{Gpu, PassKey};

/// Creates a texture to draw into. It can be sampled unless it is multisampled.
pub(crate) fn create_attachment(gpu: &Gpu, size: UVec2, key: PassKey) -> wgpu::TextureView {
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

/// Reuses attachments between frames, and drops each after a frame that doesn't use it. Cameras
/// draw one after another, so they can share attachments.
#[derive(Default)]
pub(crate) struct AttachmentPool(FxHashMap<(UVec2, PassKey, u8), (wgpu::TextureView, bool)>);

impl AttachmentPool {
    /// Gets an attachment from the pool, or creates it. `index` distinguishes attachments with the
    /// same size and key that are needed at the same time.
    pub fn get(&mut self, gpu: &Gpu, size: UVec2, key: PassKey, index: u8) -> wgpu::TextureView {
        let new = || (create_attachment(gpu, size, key), true);
        let (view, is_used) = self.0.entry((size, key, index)).or_insert_with(new);
        *is_used = true;
        view.clone()
    }

    pub fn end_frame(&mut self) {
        self.0.retain(|_, (_, is_used)| std::mem::take(is_used));
    }
}

/// An attachment that is cleared to the premultiplied colour `clear`, or keeps its contents if that
/// is `None`.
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
