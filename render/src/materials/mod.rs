//! Materials on the GPU, with their textures and users' shaders. Nothing here knows about meshes.

mod custom;
mod images;
mod retained;
mod shader;
mod standard;

use std::sync::Arc;

use filbert_assets::model::{self, Model, TextureSlot};
use filbert_assets::{Asset, Assets, ImageSource, Material};
use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{AssetRef, Time, kind};
use rustc_hash::FxHashMap;

use self::images::{Images, Map};
use crate::cameras::Views;
use crate::lights::LightingKey;
use crate::textures::{Encoding, TextureRef};
use crate::{Gpu, Output};

pub(crate) use self::custom::Custom;
pub(crate) use self::retained::{Held, Retained};
pub(crate) use self::shader::{PLAIN_SOURCE, Program};
pub use self::shader::{ShaderError, ShaderInputs};
pub(crate) use self::standard::{Coverage, SOURCE as STANDARD_SOURCE, Standard};

pub(crate) type MaterialRef = AssetRef<kind::Material>;

/// A material that is ready to draw with.
pub(crate) struct GpuMaterial {
    pub standard: Standard,
    pub custom: Option<Custom>,
}

/// The function `lit` that a [`Program`] needs. With no lighting, it leaves colours as they are.
pub(crate) fn lit_source(lighting: Option<LightingKey>) -> String {
    match lighting {
        Some(lighting) => format!("{}{}", lighting.source(), include_str!("lit.wgsl")),
        None => "fn lit(in: Fragment) -> vec3f { return in.color.rgb; }\n".to_owned(),
    }
}

/// Whose material it is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Owner {
    /// That of a built-in shape, or of a model's part, that has none.
    Nobody,
    Asset(MaterialRef),
    Model(AssetRef<kind::Model>, u32),
}

/// The pictures of cameras, by the textures that they stand in for.
type Canvases = FxHashMap<TextureRef, Arc<wgpu::TextureView>>;
/// Says whether something that went into a material is still the newest version.
type IsNewest = Box<dyn Fn(&Assets, &Canvases) -> bool + Send + Sync>;

struct Built {
    material: Arc<GpuMaterial>,
    inputs: Vec<IsNewest>,
    checked_in: u64,
}

impl Held for Built {
    fn is_held(&self) -> bool {
        self.material.is_held()
    }
}

/// The materials in use, and those that were until lately.
pub(crate) struct Materials {
    assets: Assets,
    revision: u64,
    built: Retained<Owner, Built>,
    images: Images,
    canvases: Canvases,
    /// What `time()` reads.
    clock: wgpu::Buffer,
    is_waiting: bool,
    /// Rises when an asset may have changed or arrived. Those who hold materials then ask again.
    pub epoch: u64,
    pub uploaded_bytes: u64,
}

/// What building one material needs, and the assets that it has read so far.
struct Builder<'a> {
    gpu: &'a Gpu,
    scopes: &'a Scopes,
    assets: &'a Assets,
    images: &'a mut Images,
    canvases: &'a Canvases,
    clock: &'a wgpu::Buffer,
    inputs: Vec<IsNewest>,
    is_waiting: bool,
}

impl Builder<'_> {
    /// `None` while it loads.
    fn read<K: Asset>(&mut self, asset: AssetRef<K>) -> Option<Arc<K::Data>> {
        let data = self.assets.present(asset);
        self.is_waiting |= data.is_none();
        let used = data.clone()?;
        self.inputs.push(Box::new(move |assets, _| {
            assets.present(asset).is_some_and(|newest| Arc::ptr_eq(&newest, &used))
        }));
        data
    }

    fn texture(&mut self, texture: TextureRef, encoding: Encoding) -> Option<Map> {
        let source = self.read(texture.id().map(TextureRef::new)?)?;
        let canvas = self.canvases.get(&texture).cloned();
        let map = match canvas.clone() {
            Some(view) => Some(Map::new(view, &source)),
            None => self.images.texture(self.gpu, self.scopes, &source, encoding),
        };
        self.inputs.push(Box::new(move |_, canvases| canvases.get(&texture) == canvas.as_ref()));
        map
    }

    fn asset(&mut self, reference: MaterialRef) -> Option<GpuMaterial> {
        let material = self.read(reference)?;
        let program = match material.shader.id() {
            Some(id) => match Program::of(
                self.gpu,
                id,
                self.assets.path_of(id).unwrap_or_default(),
                &*self.read(material.shader)?,
            ) {
                None => return Some(self.plain(&Material::placeholder())),
                program => program,
            },
            None => None,
        };
        let name = || reference.id().and_then(|id| self.assets.name_of(id));
        let name = name().unwrap_or_else(|| "a material made in code".to_owned());
        let custom = program.map(|program| Custom::new(self, program, &material.values, &name));
        Some(GpuMaterial { custom, ..self.plain(&material) })
    }

    fn plain(&mut self, material: &Material) -> GpuMaterial {
        let (description, textures) = standard::describe(material);
        let standard = Standard::new(self.gpu, &description, |slot, encoding| {
            self.texture(textures[slot.image as usize], encoding)
        });
        GpuMaterial { standard, custom: None }
    }

    fn of_model(&mut self, reference: AssetRef<kind::Model>, index: u32) -> Option<GpuMaterial> {
        let (model, owner) = (self.read(reference)?, reference.id()?);
        let description = model.materials.get(index as usize)?;
        let standard = Standard::new(self.gpu, description, |slot: &TextureSlot, encoding| {
            let map = match &model.images[slot.image as usize] {
                ImageSource::File(file) => {
                    self.texture(self.assets.id_within(owner, file).into(), encoding)
                }
                ImageSource::Embedded(_) => {
                    let name = || self.assets.name_of(owner).unwrap_or_default();
                    self.images.embedded(
                        self.gpu,
                        self.scopes,
                        (&model, slot.image),
                        encoding,
                        name,
                    )
                }
            };
            Some(Map { filter: slot.filter, wrap: slot.wrap, ..map? })
        });
        Some(GpuMaterial { standard, custom: None })
    }
}

impl Materials {
    pub fn new(gpu: &Gpu) -> Self {
        let clock = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("clock"),
            size: 16,
            usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        });
        let (assets, built, images, canvases) = Default::default();
        Self {
            assets,
            revision: 0,
            built,
            images,
            canvases,
            clock,
            is_waiting: false,
            epoch: 0,
            uploaded_bytes: 0,
        }
    }

    pub fn assets(&self) -> &Assets {
        &self.assets
    }

    /// A model, or `None` while it loads.
    pub fn model(&mut self, model: AssetRef<kind::Model>) -> Option<Arc<Model>> {
        let model = self.assets.present(model);
        self.is_waiting |= model.is_none();
        model
    }

    /// `None` until it and its textures have loaded.
    pub fn get(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        material: MaterialRef,
    ) -> Option<Arc<GpuMaterial>> {
        self.find(gpu, scopes, material.id().map_or(Owner::Nobody, |_| Owner::Asset(material)))
    }

    /// As [`get`](Self::get), for one of a model's own materials.
    pub fn of_model(
        &mut self,
        gpu: &Gpu,
        scopes: &Scopes,
        model: AssetRef<kind::Model>,
        index: Option<u32>,
    ) -> Option<Arc<GpuMaterial>> {
        self.find(gpu, scopes, index.map_or(Owner::Nobody, |index| Owner::Model(model, index)))
    }

    fn find(&mut self, gpu: &Gpu, scopes: &Scopes, owner: Owner) -> Option<Arc<GpuMaterial>> {
        let Self { assets, images, canvases, clock, .. } = self;
        if let Some(built) = self.built.get(&owner)
            && (built.checked_in == self.epoch
                || built.inputs.iter().all(|is_newest| is_newest(assets, canvases)))
        {
            built.checked_in = self.epoch;
            return Some(built.material.clone());
        }
        let (inputs, is_waiting) = Default::default();
        let mut builder =
            Builder { gpu, scopes, assets, images, canvases, clock, inputs, is_waiting };
        let material = match owner {
            Owner::Nobody => {
                let mut matte = model::Material::plain("");
                matte.double_sided = true;
                Some(GpuMaterial {
                    standard: Standard::new(gpu, &matte, |_, _| None),
                    custom: None,
                })
            }
            Owner::Asset(material) => builder.asset(material),
            Owner::Model(model, index) => builder.of_model(model, index),
        };
        let Builder { inputs, is_waiting, .. } = builder;
        self.is_waiting |= is_waiting;
        self.uploaded_bytes += std::mem::take(&mut self.images.uploaded_bytes);
        // While a newer version waits for its textures, the older one goes on drawing.
        if let Some(material) = material.filter(|_| !is_waiting) {
            let material = Arc::new(material);
            self.built.insert(owner, Built { material, inputs, checked_in: self.epoch });
        }
        self.built.get(&owner).map(|built| built.material.clone())
    }
}

/// Starts a frame for [`Materials`]: every system that asks it for one goes after this.
pub(crate) fn watch_materials(
    (gpu, output, views): (Res<Gpu>, Res<Output>, Res<Views>),
    (assets, time): (Option<Res<Assets>>, Option<Res<Time>>),
    mut materials: ResMut<Materials>,
) {
    if output.target.is_none() {
        return;
    }
    let materials = &mut *materials;
    let other = assets.as_deref().filter(|assets| !assets.is(&materials.assets));
    if let Some(assets) = other {
        materials.assets = assets.clone();
    }
    let revision = materials.assets.revision();
    let has_reloaded = std::mem::replace(&mut materials.revision, revision) != revision;
    if std::mem::take(&mut materials.is_waiting) || has_reloaded || other.is_some() {
        materials.epoch += 1;
    }
    if views.canvases.has_changed {
        materials.canvases = views.canvases.all_shown();
        materials.epoch += 1;
    }
    materials.uploaded_bytes = 0;
    materials.built.sweep();
    materials.images.sweep();
    let seconds = time.map_or(0.0, |time| time.elapsed() as f32);
    gpu.queue().write_buffer(&materials.clock, 0, &seconds.to_ne_bytes());
}
