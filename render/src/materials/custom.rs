//! Binds the values that a material gives to a user's shader, as group 3.

use std::sync::Arc;

use filbert_ecs::reflect::{Reflect, Value};

use super::builder::MaterialBuilder;
use super::shader::{ShaderProgram, TIME_BINDING};
use super::standard::{bind_group, uniform_buffer};
use super::textures::MaterialTexture;
use crate::textures::TextureRef;

/// A user's shader, with one material's values bound.
pub(crate) struct CustomMaterial {
    pub program: Arc<ShaderProgram>,
    pub bind_group: wgpu::BindGroup,
    /// Keeps the textures cached, so that other materials can share them.
    _textures: Vec<MaterialTexture>,
}

impl CustomMaterial {
    pub(super) fn new(
        builder: &mut MaterialBuilder<'_>,
        program: Arc<ShaderProgram>,
        values: &Value,
        name: &str,
    ) -> Self {
        let (gpu, inputs) = (builder.gpu, &program.inputs);
        let complete = inputs.complete(values);
        let mut textures = Vec::new();
        for texture in &inputs.textures {
            let reference =
                complete.field(&texture.name).and_then(|it| TextureRef::from_value(it).ok());
            let loaded = builder.texture(reference.unwrap_or_default(), texture.encoding());
            textures.push(loaded.unwrap_or_else(|| MaterialTexture::white(gpu)));
        }
        if !builder.is_loading {
            inputs.faults(values).for_each(|fault| log::warn!("{name}: values.{fault}"));
        }

        let buffers: Vec<_> = inputs
            .blocks
            .iter()
            .map(|block| uniform_buffer(gpu, &block.bytes(&complete)))
            .collect();
        let samplers: Vec<_> = (inputs.samplers.iter())
            .map(|sampler| {
                let belongs_to =
                    |texture: &str| sampler.name.strip_suffix("_sampler") == Some(texture);
                let index = inputs.textures.iter().position(|texture| belongs_to(&texture.name));
                index
                    .map_or_else(|| MaterialTexture::white(gpu), |index| textures[index].clone())
                    .sampler(gpu)
            })
            .collect();
        let block_bindings = (inputs.blocks.iter().zip(&buffers))
            .map(|(it, buffer)| (it.binding, buffer.as_entire_binding()));
        let texture_bindings = (inputs.textures.iter().zip(&textures))
            .map(|(it, texture)| (it.binding, wgpu::BindingResource::TextureView(&texture.view)));
        let sampler_bindings = (inputs.samplers.iter().zip(&samplers))
            .map(|(it, sampler)| (it.binding, wgpu::BindingResource::Sampler(sampler)));
        let time = (TIME_BINDING, builder.time_buffer.as_entire_binding());
        let bind_group = bind_group(
            gpu,
            &program.layout,
            block_bindings.chain(texture_bindings).chain(sampler_bindings).chain([time]),
        );
        Self { program, bind_group, _textures: textures }
    }
}
