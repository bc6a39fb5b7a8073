//! Builds a [`GpuMaterial`] from a material asset, or from one of a model's materials.

use std::sync::Arc;

use filbert_assets::model::TextureSlot;
use filbert_assets::{Asset, Assets, ImageSource, Material};
use filbert_ecs::profile::Scopes;
use filbert_scene::{AssetRef, kind};
use rustc_hash::FxHashMap;

use super::textures::{MaterialTexture, MaterialTextures};
use super::{CustomMaterial, GpuMaterial, MaterialRef, ShaderProgram, StandardMaterial, standard};
use crate::Gpu;
use crate::textures::{Encoding, TextureRef};

/// The views of render textures, by the texture assets that they replace.
pub(super) type RenderTextureViews = FxHashMap<TextureRef, Arc<wgpu::TextureView>>;
/// Tells whether an asset or render texture that a material was built from is still the current
/// one.
pub(super) type FreshnessCheck = Box<dyn Fn(&Assets, &RenderTextureViews) -> bool + Send + Sync>;

/// Builds one material, and records the assets that it depends on.
pub(super) struct MaterialBuilder<'a> {
    pub gpu: &'a Gpu,
    pub scopes: &'a Scopes,
    pub assets: &'a Assets,
    pub textures: &'a mut MaterialTextures,
    pub render_textures: &'a RenderTextureViews,
    pub time_buffer: &'a wgpu::Buffer,
    pub dependencies: Vec<FreshnessCheck>,
    pub is_loading: bool,
}

impl MaterialBuilder<'_> {
    /// Gets an asset and records the dependency. `None` while the asset is loading.
    fn read<K: Asset>(&mut self, asset: AssetRef<K>) -> Option<Arc<K::Data>> {
        let data = self.assets.present(asset);
        self.is_loading |= data.is_none();
        let used = data.clone()?;
        self.dependencies.push(Box::new(move |assets, _| {
            assets.present(asset).is_some_and(|newest| Arc::ptr_eq(&newest, &used))
        }));
        data
    }

    pub fn texture(&mut self, texture: TextureRef, encoding: Encoding) -> Option<MaterialTexture> {
        let source = self.read(texture.id().map(TextureRef::new)?)?;
        let render_texture = self.render_textures.get(&texture).cloned();
        let map = match render_texture.clone() {
            Some(view) => Some(MaterialTexture::new(view, &source)),
            None => self.textures.texture(self.gpu, self.scopes, &source, encoding),
        };
        self.dependencies.push(Box::new(move |_, render_textures| {
            render_textures.get(&texture) == render_texture.as_ref()
        }));
        map
    }

    pub fn asset_material(&mut self, reference: MaterialRef) -> Option<GpuMaterial> {
        let material = self.read(reference)?;
        let program = match material.shader.id() {
            Some(id) => match ShaderProgram::get_or_compile(
                self.gpu,
                id,
                self.assets.path_of(id).unwrap_or_default(),
                &*self.read(material.shader)?,
            ) {
                None => return Some(self.standard_material(&Material::placeholder())),
                program => program,
            },
            None => None,
        };
        let name = || reference.id().and_then(|id| self.assets.name_of(id));
        let name = name().unwrap_or_else(|| "a material made in code".to_owned());
        let custom =
            program.map(|program| CustomMaterial::new(self, program, &material.values, &name));
        Some(GpuMaterial { custom, ..self.standard_material(&material) })
    }

    fn standard_material(&mut self, material: &Material) -> GpuMaterial {
        let (description, textures) = standard::to_description(material);
        let standard = StandardMaterial::new(self.gpu, &description, |slot, encoding| {
            self.texture(textures[slot.image as usize], encoding)
        });
        GpuMaterial { standard, custom: None }
    }

    pub fn model_material(
        &mut self,
        reference: AssetRef<kind::Model>,
        index: u32,
    ) -> Option<GpuMaterial> {
        let (model, model_id) = (self.read(reference)?, reference.id()?);
        let description = model.materials.get(index as usize)?;
        let standard =
            StandardMaterial::new(self.gpu, description, |slot: &TextureSlot, encoding| {
                let map = match &model.images[slot.image as usize] {
                    ImageSource::File(file) => {
                        self.texture(self.assets.id_within(model_id, file).into(), encoding)
                    }
                    ImageSource::Embedded(_) => {
                        let name = || self.assets.name_of(model_id).unwrap_or_default();
                        self.textures.embedded(
                            self.gpu,
                            self.scopes,
                            (&model, slot.image),
                            encoding,
                            name,
                        )
                    }
                };
                Some(MaterialTexture { filter: slot.filter, wrap: slot.wrap, ..map? })
            });
        Some(GpuMaterial { standard, custom: None })
    }
}
