//! The textures and samplers of materials.

use std::any::Any;
use std::sync::{Arc, Weak};

use filbert_assets::model::Model;
use filbert_assets::{Asset, Filter, Image, ImageSource, Texture, TextureSettings, Wrap};
use filbert_ecs::profile::Scopes;
use filbert_scene::kind;
use rustc_hash::FxHashMap;
use wgpu::util::DeviceExt;

use crate::Gpu;
use crate::gpu::Cache;
use crate::textures::{Encoding, Mipmapper};

/// A texture, and how to sample it.
#[derive(Clone)]
pub(crate) struct MaterialTexture {
    pub view: Arc<wgpu::TextureView>,
    pub filter: Filter,
    pub wrap: [Wrap; 2],
}

struct WhiteTexture(Arc<wgpu::TextureView>);

impl MaterialTexture {
    /// Takes the filter and wrap from the settings of `source`.
    pub fn new(view: Arc<wgpu::TextureView>, source: &Texture) -> Self {
        Self { view, filter: source.settings.filter, wrap: [source.settings.wrap; 2] }
    }

    pub fn white(gpu: &Gpu) -> Self {
        let white = gpu.shared(|| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("white"),
                size: wgpu::Extent3d::default(),
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
            };
            let (device, order) = (gpu.device(), Default::default());
            let texture =
                device.create_texture_with_data(gpu.queue(), &descriptor, order, &[255; 4]);
            WhiteTexture(Arc::new(texture.create_view(&Default::default())))
        });
        Self { view: white.0.clone(), filter: Filter::Linear, wrap: [Wrap::Repeat; 2] }
    }

    pub fn sampler(&self, gpu: &Gpu) -> wgpu::Sampler {
        type Samplers = Cache<(Filter, [Wrap; 2]), wgpu::Sampler>;
        gpu.shared(Samplers::default).get_or_build((self.filter, self.wrap), || {
            let [address_mode_u, address_mode_v] = self.wrap.map(|wrap| match wrap {
                Wrap::Clamp => wgpu::AddressMode::ClampToEdge,
                Wrap::Mirror => wgpu::AddressMode::MirrorRepeat,
                _ => wgpu::AddressMode::Repeat,
            });
            let base =
                wgpu::SamplerDescriptor { address_mode_u, address_mode_v, ..Default::default() };
            let is_software = gpu.adapter().get_info().device_type == wgpu::DeviceType::Cpu;
            gpu.device().create_sampler(&match self.filter {
                Filter::Nearest => wgpu::SamplerDescriptor { lod_max_clamp: 0.0, ..base },
                _ => wgpu::SamplerDescriptor {
                    mag_filter: wgpu::FilterMode::Linear,
                    min_filter: wgpu::FilterMode::Linear,
                    mipmap_filter: wgpu::MipmapFilterMode::Linear,
                    anisotropy_clamp: if is_software { 1 } else { 8 },
                    ..base
                },
            })
        })
    }
}

struct UploadedTexture {
    /// Keeps the source's address, which is part of the cache key, from being reused.
    _source: Weak<dyn Any + Send + Sync>,
    view: Weak<wgpu::TextureView>,
}

/// A cache that lets materials share textures. Each texture lives as long as a material holds it.
#[derive(Default)]
pub(super) struct MaterialTextures {
    /// By the address of the texture or model, the index of the model's image, and the encoding.
    uploaded: FxHashMap<(usize, u32, Encoding), UploadedTexture>,
    pub uploaded_bytes: u64,
}

impl MaterialTextures {
    pub fn texture(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        source: &Arc<Texture>,
        encoding: Encoding,
    ) -> Option<MaterialTexture> {
        let view = self.get_or_upload(source, 0, encoding, |bytes| {
            upload(gpu, scopes, source, encoding, bytes)
        })?;
        Some(MaterialTexture::new(view, source))
    }

    /// The texture for an image that is embedded in a model's file.
    pub fn embedded(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        (model, image): (&Arc<Model>, u32),
        encoding: Encoding,
        name: impl FnOnce() -> String,
    ) -> Option<MaterialTexture> {
        let ImageSource::Embedded(file) = &model.images[image as usize] else { return None };
        let view = self.get_or_upload(model, image, encoding, |bytes| {
            let texture = match Image::decode(file) {
                Ok(image) => Texture::new(image, TextureSettings::default()),
                Err(error) => {
                    log::warn!("{}: image {image}: {error}; using a placeholder", name());
                    kind::Texture::placeholder()
                }
            };
            upload(gpu, scopes, &texture, encoding, bytes)
        })?;
        Some(MaterialTexture { view, ..MaterialTexture::white(gpu) })
    }

    fn get_or_upload<T: Any + Send + Sync>(
        &mut self,
        source: &Arc<T>,
        image: u32,
        encoding: Encoding,
        upload: impl FnOnce(&mut u64) -> Option<wgpu::TextureView>,
    ) -> Option<Arc<wgpu::TextureView>> {
        let key = (Arc::as_ptr(source).addr(), image, encoding);
        if let Some(view) = self.uploaded.get(&key).and_then(|cached| cached.view.upgrade()) {
            return Some(view);
        }
        let view = Arc::new(upload(&mut self.uploaded_bytes)?);
        let source: Weak<T> = Arc::downgrade(source);
        self.uploaded.insert(key, UploadedTexture { _source: source, view: Arc::downgrade(&view) });
        Some(view)
    }

    pub fn evict_unused(&mut self) {
        self.uploaded.retain(|_, cached| cached.view.strong_count() > 0);
    }
}

fn upload(
    gpu: &Gpu,
    scopes: &Scopes,
    texture: &Texture,
    encoding: Encoding,
    bytes: &mut u64,
) -> Option<wgpu::TextureView> {
    let Some(uploaded) = Mipmapper::of(gpu, encoding).upload(gpu, texture, scopes) else {
        let Image { width, height, .. } = texture.image;
        log::warn!(
            "this GPU cannot hold a texture of {width}x{height}, so a material goes without"
        );
        return None;
    };
    *bytes += texture.pixels().len() as u64;
    Some(uploaded.view)
}
