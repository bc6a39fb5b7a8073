//! The values that a material gives to its shader, as group 3.

use std::sync::Arc;

use filbert_ecs::reflect::{Reflect, Value};

use super::Builder;
use super::images::Map;
use super::shader::{CLOCK_BINDING, Program};
use super::standard::{bind_group, uniform_buffer};
use crate::textures::TextureRef;

/// A user's shader with one material's values.
pub(crate) struct Custom {
    pub program: Arc<Program>,
    pub group: wgpu::BindGroup,
    /// Held so that other materials find them uploaded.
    _maps: Vec<Map>,
}

impl Custom {
    pub(super) fn new(
        builder: &mut Builder<'_>,
        program: Arc<Program>,
        values: &Value,
        name: &str,
    ) -> Self {
        let (gpu, inputs) = (builder.gpu, &program.inputs);
        let complete = inputs.complete(values);
        let mut maps = Vec::new();
        for texture in &inputs.textures {
            let given =
                complete.field(&texture.name).and_then(|it| TextureRef::from_value(it).ok());
            let map = builder.texture(given.unwrap_or_default(), texture.encoding());
            maps.push(map.unwrap_or_else(|| Map::white(gpu)));
        }
        if !builder.is_waiting {
            inputs.faults(values).for_each(|fault| log::warn!("{name}: values.{fault}"));
        }

        let buffers: Vec<_> = inputs
            .blocks
            .iter()
            .map(|block| uniform_buffer(gpu, &block.bytes(&complete)))
            .collect();
        let samplers: Vec<_> = (inputs.samplers.iter())
            .map(|sampler| {
                let is_its = |texture: &str| sampler.name.strip_suffix("_sampler") == Some(texture);
                let own = inputs.textures.iter().position(|texture| is_its(&texture.name));
                own.map_or_else(|| Map::white(gpu), |own| maps[own].clone()).sampler(gpu)
            })
            .collect();
        let of_blocks = (inputs.blocks.iter().zip(&buffers))
            .map(|(it, buffer)| (it.binding, buffer.as_entire_binding()));
        let of_textures = (inputs.textures.iter().zip(&maps))
            .map(|(it, map)| (it.binding, wgpu::BindingResource::TextureView(&map.view)));
        let of_samplers = (inputs.samplers.iter().zip(&samplers))
            .map(|(it, sampler)| (it.binding, wgpu::BindingResource::Sampler(sampler)));
        let clock = (CLOCK_BINDING, builder.clock.as_entire_binding());
        let group = bind_group(
            gpu,
            &program.layout,
            of_blocks.chain(of_textures).chain(of_samplers).chain([clock]),
        );
        Self { program, group, _maps: maps }
    }
}
