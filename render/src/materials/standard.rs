//! The values and textures that every material has, whether it comes from a file or a model. They
//! are group 1 of `standard.wgsl`.

use bytemuck::{Pod, Zeroable};
use filbert_assets::model::{self, TextureSlot};
use filbert_assets::{Alpha, Material, Shading};
use filbert_scene::Color;
use glam::Vec3;
use wgpu::util::DeviceExt;

use super::textures::MaterialTexture;
use crate::Gpu;
use crate::gpu::buffer_entry;
use crate::textures::{Encoding, TextureRef};

/// The WGSL that reads a standard material. It needs `interface.wgsl` and the constant `HAS_MAPS`.
pub(crate) const SOURCE: &str = include_str!("standard.wgsl");

/// The maps are, in order: base colour, emission, normal, metallic-roughness and occlusion.
const MAPS: usize = 5;
const ENCODINGS: [Encoding; MAPS] =
    [Encoding::Color, Encoding::Color, Encoding::Data, Encoding::Data, Encoding::Data];

/// The `Material` of `standard.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MaterialUniform {
    color: [f32; 4],
    emissive: Vec3,
    cutoff: f32,
    specular: Vec3,
    shininess: f32,
    metallic: f32,
    roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    shading: u32,
    maps: u32,
    padding: [u32; 2],
    /// Two matrix rows for each map. The first row's last element is 1 if the map uses the second
    /// UV set.
    uv_transforms: [[[f32; 4]; 2]; MAPS],
}

/// How a material's alpha is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AlphaMode {
    Opaque,
    Masked,
    Blended,
}

/// A material's group 1, with the properties that select its pipeline.
pub(crate) struct StandardMaterial {
    pub bind_group: wgpu::BindGroup,
    pub alpha_mode: AlphaMode,
    pub is_double_sided: bool,
    pub has_maps: bool,
    /// Keeps the textures cached, so that other materials can share them.
    _textures: [MaterialTexture; MAPS],
}

struct Layout(wgpu::BindGroupLayout);

impl StandardMaterial {
    pub fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
        let build = || {
            let pairs = (0..MAPS as u32)
                .flat_map(|map| [texture_entry(1 + map * 2), sampler_entry(2 + map * 2)]);
            let entries: Vec<_> = pairs.chain([buffer_entry(0, false)]).collect();
            let descriptor =
                wgpu::BindGroupLayoutDescriptor { label: Some("material"), entries: &entries };
            Layout(gpu.device().create_bind_group_layout(&descriptor))
        };
        gpu.shared(build).0.clone()
    }

    pub fn new(
        gpu: &Gpu,
        material: &model::Material,
        mut load_texture: impl FnMut(&TextureSlot, Encoding) -> Option<MaterialTexture>,
    ) -> Self {
        let (alpha_mode, cutoff) = match material.alpha {
            model::Alpha::Opaque => (AlphaMode::Opaque, 0.0),
            model::Alpha::Mask(cutoff) => (AlphaMode::Masked, cutoff),
            model::Alpha::Blend => (AlphaMode::Blended, 0.0),
        };
        let mut uniform = MaterialUniform {
            color: material.base_color,
            emissive: material.emissive.into(),
            cutoff,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            ..Zeroable::zeroed()
        };
        let mut roughness_map = None;
        // The numbers are the `SHADING_` constants of `standard.wgsl`.
        match material.shading {
            model::Shading::BlinnPhong { specular: [0.0, 0.0, 0.0], .. } => uniform.shading = 1,
            model::Shading::BlinnPhong { specular, shininess } => {
                (uniform.shading, uniform.specular, uniform.shininess) =
                    (2, specular.into(), shininess);
            }
            model::Shading::MetallicRoughness { metallic, roughness, map } => {
                (uniform.shading, uniform.metallic, uniform.roughness) = (3, metallic, roughness);
                roughness_map = map;
            }
            _ => {}
        }
        let model::Material { base_color_map, emissive_map, normal_map, occlusion_map, .. } =
            *material;
        let slots = [base_color_map, emissive_map, normal_map, roughness_map, occlusion_map];
        let maps: [MaterialTexture; MAPS] = std::array::from_fn(|index| {
            let map =
                slots[index].and_then(|slot| Some((slot, load_texture(&slot, ENCODINGS[index])?)));
            let Some((TextureSlot { transform: [u, v, offset], second_uvs, .. }, map)) = map else {
                return MaterialTexture::white(gpu);
            };
            uniform.maps |= 1 << index;
            uniform.uv_transforms[index] =
                [[u[0], v[0], offset[0], second_uvs.into()], [u[1], v[1], offset[1], 0.0]];
            map
        });

        let buffer = uniform_buffer(gpu, bytemuck::bytes_of(&uniform));
        let samplers = maps.each_ref().map(|map| map.sampler(gpu));
        let pairs = maps.iter().zip(&samplers).flat_map(|(map, sampler)| {
            [wgpu::BindingResource::TextureView(&map.view), wgpu::BindingResource::Sampler(sampler)]
        });
        let resources = std::iter::once(buffer.as_entire_binding()).chain(pairs);
        let bind_group = bind_group(gpu, &Self::layout(gpu), (0..).zip(resources));
        let (is_double_sided, has_maps) = (material.double_sided, uniform.maps != 0);
        Self { bind_group, alpha_mode, is_double_sided, has_maps, _textures: maps }
    }
}

/// Converts a material asset to the description that models' materials have. Its texture slots
/// index the list that is returned with it.
pub(super) fn to_description(material: &Material) -> (model::Material, Vec<TextureRef>) {
    let Material { tiling, offset, .. } = *material;
    let mut textures = Vec::new();
    let mut slot = |texture: TextureRef| {
        let mut slot = TextureSlot::new(textures.len() as u32);
        slot.transform = [[tiling.x, 0.0], [0.0, tiling.y], offset.into()];
        textures.push(texture);
        Some(slot)
    };
    let linear = |color: Color| Vec3::from_slice(&color.to_linear());
    let mut description = model::Material::plain("");
    description.shading = match material.shading {
        Shading::BlinnPhong { specular, shininess } => {
            model::Shading::BlinnPhong { specular: linear(specular).into(), shininess }
        }
        Shading::MetallicRoughness { metallic, roughness, map } => {
            model::Shading::MetallicRoughness { metallic, roughness, map: slot(map) }
        }
        _ => model::Shading::Unlit,
    };
    description.alpha = match material.alpha {
        Alpha::Mask { cutoff } => model::Alpha::Mask(cutoff),
        Alpha::Blend => model::Alpha::Blend,
        _ => model::Alpha::Opaque,
    };
    (description.base_color, description.base_color_map) =
        (material.color.to_linear(), slot(material.texture));
    description.emissive = (linear(material.emissive) * material.emissive_strength).into();
    description.emissive_map = slot(material.emissive_map);
    (description.normal_scale, description.normal_map) =
        (material.normal_scale, slot(material.normal_map));
    description.occlusion_map = slot(material.occlusion_map);
    description.double_sided = material.double_sided;
    (description, textures)
}

pub(super) fn uniform_buffer(gpu: &Gpu, contents: &[u8]) -> wgpu::Buffer {
    let (label, usage) = (Some("material"), wgpu::BufferUsages::UNIFORM);
    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor { label, contents, usage })
}

pub(super) fn bind_group<'a>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    resources: impl Iterator<Item = (u32, wgpu::BindingResource<'a>)>,
) -> wgpu::BindGroup {
    let entries: Vec<_> =
        resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }).collect();
    gpu.device().create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("material"),
        layout,
        entries: &entries,
    })
}

pub(super) fn texture_entry(binding: u32) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Float { filterable: true },
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    wgpu::BindGroupLayoutEntry { ty, ..buffer_entry(binding, false) }
}

pub(super) fn sampler_entry(binding: u32) -> wgpu::BindGroupLayoutEntry {
    let ty = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
    wgpu::BindGroupLayoutEntry { ty, ..buffer_entry(binding, false) }
}
