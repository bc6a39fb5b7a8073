//! The cache of materials, which rebuilds each one when an asset that it depends on changes.

use std::sync::Arc;

use filbert_assets::Assets;
use filbert_assets::model::{self, Model};
use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{AssetRef, Time, kind};

use super::builder::{FreshnessCheck, MaterialBuilder, RenderTextureViews};
use super::textures::MaterialTextures;
use super::{ExpiringCache, GpuMaterial, InUse, MaterialRef, StandardMaterial};
use crate::cameras::Views;
use crate::{Gpu, Output};

/// Identifies a material in the cache.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum MaterialKey {
    /// The material for a built-in shape or a model's part that doesn't name one.
    Default,
    Asset(MaterialRef),
    /// One of a model's own materials, by index.
    Model(AssetRef<kind::Model>, u32),
}

struct CachedMaterial {
    material: Arc<GpuMaterial>,
    dependencies: Vec<FreshnessCheck>,
    /// The cache's version when the dependencies were last checked.
    checked_version: u64,
}

impl InUse for CachedMaterial {
    fn is_in_use(&self) -> bool {
        self.material.is_in_use()
    }
}

/// The materials that are in use or were used recently.
pub(crate) struct MaterialCache {
    assets: Assets,
    revision: u64,
    cached: ExpiringCache<MaterialKey, CachedMaterial>,
    textures: MaterialTextures,
    render_textures: RenderTextureViews,
    /// The uniform that `time()` reads in users' shaders.
    time_buffer: wgpu::Buffer,
    /// Whether something that was asked for in this frame is still loading.
    is_loading: bool,
    /// Increases when an asset may have changed or loaded. Code that holds materials must then get
    /// them again.
    pub version: u64,
    pub uploaded_bytes: u64,
}

impl MaterialCache {
    pub fn new(gpu: &Gpu) -> Self {
        let time_buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("time"),
            size: 16,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let (assets, cached, textures, render_textures) = Default::default();
        Self {
            assets,
            revision: 0,
            cached,
            textures,
            render_textures,
            time_buffer,
            is_loading: false,
            version: 0,
            uploaded_bytes: 0,
        }
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// A model, or `None` while it is loading.
    pub fn model(&mut self, model: AssetRef<kind::Model>) -> Option<Arc<Model>> {
        let model = self.assets.present(model);
        self.is_loading |= model.is_none();
        model
    }

    /// Returns a material, and builds it if need be. The result is `None` until the material and
    /// its textures have loaded.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        material: MaterialRef,
    ) -> Option<Arc<GpuMaterial>> {
        self.get_or_build(
            gpu,
            scopes,
            material.id().map_or(MaterialKey::Default, |_| MaterialKey::Asset(material)),
        )
    }

    /// Like [`get`](Self::get), for one of a model's own materials.
    pub fn model_material(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        model: AssetRef<kind::Model>,
        index: Option<u32>,
    ) -> Option<Arc<GpuMaterial>> {
        self.get_or_build(
            gpu,
            scopes,
            index.map_or(MaterialKey::Default, |index| MaterialKey::Model(model, index)),
        )
    }

    fn get_or_build(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        key: MaterialKey,
    ) -> Option<Arc<GpuMaterial>> {
        let Self { assets, textures, render_textures, time_buffer, .. } = self;
        if let Some(cached) = self.cached.get(&key)
            && (cached.checked_version == self.version
                || cached.dependencies.iter().all(|is_fresh| is_fresh(assets, render_textures)))
        {
            cached.checked_version = self.version;
            return Some(cached.material.clone());
        }
        let (dependencies, is_loading) = Default::default();
        let mut builder = MaterialBuilder {
            gpu,
            scopes,
            assets,
            textures,
            render_textures,
            time_buffer,
            dependencies,
            is_loading,
        };
        let material = match key {
            MaterialKey::Default => {
                let mut matte = model::Material::plain("");
                matte.double_sided = true;
                Some(GpuMaterial {
                    standard: StandardMaterial::new(gpu, &matte, |_, _| None),
                    custom: None,
                })
            }
            MaterialKey::Asset(material) => builder.asset_material(material),
            MaterialKey::Model(model, index) => builder.model_material(model, index),
        };
        let MaterialBuilder { dependencies, is_loading, .. } = builder;
        self.is_loading |= is_loading;
        self.uploaded_bytes += std::mem::take(&mut self.textures.uploaded_bytes);
        // While a newer version waits for its textures, the older one is still drawn.
        if let Some(material) = material.filter(|_| !is_loading) {
            let material = Arc::new(material);
            self.cached.insert(
                key,
                CachedMaterial { material, dependencies, checked_version: self.version },
            );
        }
        self.cached.get(&key).map(|cached| cached.material.clone())
    }
}

/// Starts a frame for the [`MaterialCache`]. Every system that gets materials must run after this.
pub(crate) fn prepare_materials(
    gpu: Res<Gpu>,
    output: Res<Output>,
    views: Res<Views>,
    assets: Option<Res<Assets>>,
    time: Option<Res<Time>>,
    mut materials: ResMut<MaterialCache>,
) {
    if output.target.is_none() {
        return;
    }
    let materials = &mut *materials;
    let new_assets = assets.as_deref().filter(|assets| !assets.is(&materials.assets));
    if let Some(assets) = new_assets {
        materials.assets = assets.clone();
    }
    let revision = materials.assets.revision();
    let has_reloaded = std::mem::replace(&mut materials.revision, revision) != revision;
    if std::mem::take(&mut materials.is_loading) || has_reloaded || new_assets.is_some() {
        materials.version += 1;
    }
    if views.render_textures.has_changed {
        materials.render_textures = views.render_textures.sampled_views();
        materials.version += 1;
    }
    materials.uploaded_bytes = 0;
    materials.cached.evict_unused();
    materials.textures.evict_unused();
    let seconds = time.map_or(0.0, |time| time.elapsed() as f32);
    gpu.queue().write_buffer(&materials.time_buffer, 0, &seconds.to_ne_bytes());
}
