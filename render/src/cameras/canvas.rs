//! Textures that cameras draw into, which stand in for texture assets.

use std::sync::Arc;

use filbert_assets::{Assets, Image};
use rustc_hash::FxHashMap;

use crate::textures::TextureRef;
use crate::{Gpu, RenderTarget};

/// Two textures, since a camera may see something that shows its own picture.
struct Canvas {
    drawn: RenderTarget,
    shown: Arc<wgpu::TextureView>,
}

impl Canvas {
    fn new(gpu: &Gpu, width: u32, height: u32) -> Option<Self> {
        let drawn = RenderTarget::offscreen(gpu, width, height).ok()?;
        let shown = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: Some("camera's texture"),
            size: drawn.texture().size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: drawn.scene_format(),
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Some(Self { drawn, shown: Arc::new(shown.create_view(&Default::default())) })
    }
}

#[derive(Default)]
pub(crate) struct Canvases {
    by_texture: FxHashMap<TextureRef, Canvas>,
    /// Whether any came or went in this frame.
    pub has_changed: bool,
}

impl Canvases {
    /// Keeps one for each of `targets` that has loaded, of that texture's size.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        assets: Option<&Assets>,
        targets: impl Iterator<Item = TextureRef>,
    ) {
        let mut old = std::mem::take(&mut self.by_texture);
        self.has_changed = false;
        for target in targets.filter(|target| target.id().is_some()) {
            let Some(texture) = assets.and_then(|assets| assets.present(target)) else { continue };
            if self.by_texture.contains_key(&target) {
                continue;
            }
            let Image { width, height, .. } = texture.image;
            let kept = old.remove(&target).filter(|old| old.drawn.size() == (width, height));
            self.has_changed |= kept.is_none();
            let canvas = kept.or_else(|| Canvas::new(gpu, width, height));
            self.by_texture.extend(canvas.map(|canvas| (target, canvas)));
        }
        self.has_changed |= !old.is_empty();
    }

    pub fn drawn(&self, texture: TextureRef) -> Option<&RenderTarget> {
        Some(&self.by_texture.get(&texture)?.drawn)
    }

    pub fn shown(&self, texture: TextureRef) -> Option<&wgpu::TextureView> {
        Some(&self.by_texture.get(&texture)?.shown)
    }

    pub fn all_shown(&self) -> FxHashMap<TextureRef, Arc<wgpu::TextureView>> {
        self.by_texture.iter().map(|(&texture, canvas)| (texture, canvas.shown.clone())).collect()
    }

    /// Lets the scene show what has been drawn.
    pub fn publish(&self, encoder: &mut wgpu::CommandEncoder, texture: TextureRef) {
        if let Some(Canvas { drawn, shown }) = self.by_texture.get(&texture) {
            let (from, to) = (drawn.texture(), shown.texture());
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
        }
    }
}
