//! Render textures: a camera that targets a texture asset draws into one, and the scene samples it
//! in place of that asset.

use std::sync::Arc;

use filbert_assets::{Assets, Image};
use rustc_hash::FxHashMap;

use crate::textures::TextureRef;
use crate::{Gpu, RenderTarget};

/// The two textures of one render texture. A camera may see a sprite or material that shows its own
/// output, and a pass cannot sample its own attachment. So the camera draws into `target`, which is
/// then copied to `sampled`.
struct RenderTexture {
    target: RenderTarget,
    sampled: Arc<wgpu::TextureView>,
}

impl RenderTexture {
    fn new(gpu: &Gpu, width: u32, height: u32) -> Option<Self> {
        let target = RenderTarget::offscreen(gpu, width, height).ok()?;
        let sampled = gpu.device().create_texture(&wgpu::TextureDescriptor {
            label: Some("render texture"),
            size: target.texture().size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: target.scene_format(),
            usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        });
        Some(Self { target, sampled: Arc::new(sampled.create_view(&Default::default())) })
    }
}

/// The render textures in use, by the texture asset that each replaces.
#[derive(Default)]
pub(crate) struct RenderTextures {
    by_texture: FxHashMap<TextureRef, RenderTexture>,
    /// Whether any render texture was created or dropped in this frame.
    pub has_changed: bool,
}

impl RenderTextures {
    /// Keeps one render texture for each loaded asset in `targets`, at that asset's size, and drops
    /// the rest.
    pub fn update(
        &mut self,
        gpu: &Gpu,
        assets: Option<&Assets>,
        targets: impl Iterator<Item = TextureRef>,
    ) {
        let mut old = std::mem::take(&mut self.by_texture);
        self.has_changed = false;
        for asset in targets.filter(|target| target.id().is_some()) {
            let Some(texture) = assets.and_then(|assets| assets.present(asset)) else { continue };
            if self.by_texture.contains_key(&asset) {
                continue;
            }
            let Image { width, height, .. } = texture.image;
            let reused = old.remove(&asset).filter(|old| old.target.size() == (width, height));
            self.has_changed |= reused.is_none();
            let render_texture = reused.or_else(|| RenderTexture::new(gpu, width, height));
            self.by_texture.extend(render_texture.map(|render_texture| (asset, render_texture)));
        }
        self.has_changed |= !old.is_empty();
    }

    /// What cameras draw into, if `texture` is a render texture.
    pub fn target(&self, texture: TextureRef) -> Option<&RenderTarget> {
        Some(&self.by_texture.get(&texture)?.target)
    }

    /// What shaders sample, if `texture` is a render texture.
    pub fn sampled(&self, texture: TextureRef) -> Option<&wgpu::TextureView> {
        Some(&self.by_texture.get(&texture)?.sampled)
    }

    pub fn sampled_views(&self) -> FxHashMap<TextureRef, Arc<wgpu::TextureView>> {
        self.by_texture
            .iter()
            .map(|(&texture, render_texture)| (texture, render_texture.sampled.clone()))
            .collect()
    }

    /// Copies what cameras have drawn into the texture that shaders sample.
    pub fn copy_to_sampled(&self, encoder: &mut wgpu::CommandEncoder, texture: TextureRef) {
        if let Some(RenderTexture { target, sampled }) = self.by_texture.get(&texture) {
            let (from, to) = (target.texture(), sampled.texture());
            encoder.copy_texture_to_texture(from.as_image_copy(), to.as_image_copy(), to.size());
        }
    }
}
