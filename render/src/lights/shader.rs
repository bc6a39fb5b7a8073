//! The WGSL and the bind group layout that all lit shaders share.

use filbert_scene::LightSettings;

use crate::Gpu;
use crate::gpu::{buffer_entry, sampler_entry, texture_entry};

/// How a shader finds its lights. Each key needs its own pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LightingKey {
    /// Loops over a uniform array with this capacity.
    Uniform(u32),
    /// Loops over the whole storage buffer.
    Unclustered,
    /// Loops over the lights of the storage buffer that are assigned to the pixel's cluster.
    Clustered,
}

impl Default for LightingKey {
    fn default() -> Self {
        Self::Uniform(LightSettings::default().uniform_lights)
    }
}

impl LightingKey {
    /// WGSL that declares `Surface`, the functions that make one, and `shade`.
    pub fn source(self) -> String {
        // An `override` cannot size a uniform array, so the size is spliced in.
        let lights = match self {
            Self::Uniform(capacity) => {
                format!("@binding(1) var<uniform> lights: array<Light, {capacity}>")
            }
            _ => "@binding(2) var<storage> lights: array<Light>".to_owned(),
        };
        let search = match self {
            Self::Clustered => include_str!("clustered.wgsl"),
            _ => include_str!("unclustered.wgsl"),
        };
        let shading = concat!(
            include_str!("types.wgsl"),
            include_str!("shading.wgsl"),
            include_str!("shadows.wgsl")
        );
        format!("@group(2) {lights};\n{shading}{search}")
    }
}

struct Layout(wgpu::BindGroupLayout);

/// The layout of group 2, which is the same for every [`LightingKey`].
pub(crate) fn layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let build = || {
        let entries = [
            buffer_entry(0, false),
            buffer_entry(1, false),
            buffer_entry(2, true),
            buffer_entry(3, true),
            buffer_entry(4, true),
            texture_entry(5, wgpu::TextureSampleType::Depth),
            sampler_entry(6, wgpu::SamplerBindingType::Comparison),
        ];
        let visibility = wgpu::ShaderStages::FRAGMENT;
        Layout(gpu.device().create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some("lighting"),
            entries: &entries.map(|entry| wgpu::BindGroupLayoutEntry { visibility, ..entry }),
        }))
    };
    gpu.shared(build).0.clone()
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use wgpu::naga::{self, TypeInner};

    use super::super::clusters::ClusterGrid;
    use super::super::pack::GpuLight;
    use super::super::views::LightingUniform;
    use super::*;
    use crate::lights::ShadowMap;

    /// A struct's size and its members' offsets, as the shader compiler lays them out.
    fn in_shader<'a>(module: &'a naga::Module, name: &str) -> (usize, Vec<(&'a str, usize)>) {
        let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
        let TypeInner::Struct { members, span } = &ty.inner else { panic!("{name} is no struct") };
        let members = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize));
        (*span as usize, members.collect())
    }

    macro_rules! in_rust {
        ($type:ty: $($field:ident),*) => {
            (size_of::<$type>(), vec![$((stringify!($field), offset_of!($type, $field))),*])
        };
    }

    #[test]
    fn rust_and_the_shader_agree_on_the_layout() {
        for key in [LightingKey::Uniform(7), LightingKey::Unclustered, LightingKey::Clustered] {
            let source = [include_str!("../common.wgsl"), &key.source()].concat();
            let module = naga::front::wgsl::parse_str(&source)
                .unwrap_or_else(|error| panic!("{}", error.emit_to_string(&source)));
            assert_eq!(
                in_shader(&module, "Light"),
                in_rust!(GpuLight: position, falloff, color, shadow, axis, cone)
            );
            assert_eq!(
                in_shader(&module, "ShadowMap"),
                in_rust!(ShadowMap: clip_from_world, center, half_size, texel_size, inner_extent, count, padding)
            );
            assert_eq!(
                in_shader(&module, "Lighting"),
                in_rust!(LightingUniform: sky, local_count, ground, count, grid)
            );
            assert_eq!(
                in_shader(&module, "ClusterGrid"),
                in_rust!(ClusterGrid: grid_from_world, world_from_grid, size, perspective, slicing,
                    summary_words, words)
            );
        }
    }
}
