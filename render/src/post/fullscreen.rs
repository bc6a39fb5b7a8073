//! Runs a fragment shader over a whole viewport.

use wgpu::util::DeviceExt;

use crate::Gpu;
use crate::gpu::{Cache, bind_group, buffer_entry, color_attachment, sampler_entry, texture_entry};
use crate::render_context::RenderContext;

/// The fragment entry point of `fullscreen.wgsl`, which copies its input.
const COPY: &str = "copy_picture";

pub(super) struct FullscreenPass {
    /// The name that profiles and errors show.
    pub name: &'static str,
    /// WGSL, to which `fullscreen.wgsl` is appended.
    pub source: &'static str,
    pub entry: &'static str,
    /// The textures at bindings 0 and 3.
    pub inputs: [wgpu::TextureView; 2],
    /// The uniform buffer at binding 2.
    pub uniform: Option<wgpu::Buffer>,
    /// Whether the output is blended over the target as a premultiplied colour, rather than
    /// replacing it.
    pub blends: bool,
}

impl FullscreenPass {
    pub fn copy(input: &wgpu::TextureView) -> Self {
        let inputs = [input.clone(), input.clone()];
        let (name, entry) = ("composite", COPY);
        Self { name, source: "", entry, inputs, uniform: None, blends: false }
    }

    /// Records a pass that covers `target`.
    pub fn record(&self, context: &mut RenderContext<'_>, target: &wgpu::TextureView) {
        let (gpu, attachment) =
            (context.gpu, color_attachment(target, (!self.blends).then_some([0.0; 4])));
        self.draw(
            gpu,
            &mut context.begin_pass(self.name, Some(attachment), None),
            target.texture().format(),
        );
    }

    /// Draws over the pass's viewport. If the shader is invalid, the input is copied unchanged.
    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, format: wgpu::TextureFormat) {
        let shared = gpu.shared(|| SharedResources::new(gpu));
        let uniform = self.uniform.as_ref().unwrap_or(&shared.empty_uniform);
        let key = (self.source, self.entry, format, self.blends, uniform.size());
        let build = || self.build(gpu, format, uniform.size());
        let Some(pipeline) = shared.pipelines.get_or_build(key, build) else {
            if self.entry != COPY {
                Self::copy(&self.inputs[0]).draw(gpu, pass, format);
            }
            return;
        };
        let resources = [
            wgpu::BindingResource::TextureView(&self.inputs[0]),
            wgpu::BindingResource::Sampler(&shared.sampler),
            uniform.as_entire_binding(),
            wgpu::BindingResource::TextureView(&self.inputs[1]),
        ];
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(
            0,
            &bind_group(gpu, &pipeline.get_bind_group_layout(0), resources),
            &[],
        );
        pass.draw(0..3, 0..1);
    }

    fn build(
        &self,
        gpu: &Gpu,
        format: wgpu::TextureFormat,
        uniform_bytes: u64,
    ) -> Option<wgpu::RenderPipeline> {
        let (device, label) = (gpu.device(), Some(self.name));
        let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
        // The user's text goes first, so that errors have its own line numbers.
        let source = [self.source, "\n", include_str!("fullscreen.wgsl")].concat();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let mut uniform = buffer_entry(2, false);
        if let wgpu::BindingType::Buffer { min_binding_size, .. } = &mut uniform.ty {
            // Declaring the size makes a uniform that is too small fail this pipeline now, rather
            // than the whole frame later.
            *min_binding_size = wgpu::BufferSize::new(uniform_bytes);
        }
        let color = wgpu::TextureSampleType::Float { filterable: true };
        let sampler = sampler_entry(1, wgpu::SamplerBindingType::Filtering);
        let entries = &[texture_entry(0, color), sampler, uniform, texture_entry(3, color)];
        let group =
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&group)],
                immediate_size: 0,
            })),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some(self.entry),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    blend: self.blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    ..format.into()
                })],
            }),
            multiview_mask: None,
            cache: None,
        });
        let error = pollster::block_on(errors.pop());
        let report = |error: &_| log::error!("the pass {} is skipped: {error}", self.name);
        error.inspect(report).is_none().then_some(pipeline)
    }
}

/// A uniform buffer that holds `bytes`, padded to a multiple of 16 as WGSL pads a struct.
pub(super) fn uniform_buffer(gpu: &Gpu, bytes: &[u8]) -> wgpu::Buffer {
    let mut contents = bytes.to_vec();
    contents.resize(bytes.len().max(1).next_multiple_of(16), 0);
    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("post pass uniform"),
        contents: &contents,
        usage: wgpu::BufferUsages::UNIFORM,
    })
}

/// The source, the entry point, the target's format, whether it blends, and the uniform's size.
type PipelineKey = (&'static str, &'static str, wgpu::TextureFormat, bool, u64);

struct SharedResources {
    pipelines: Cache<PipelineKey, Option<wgpu::RenderPipeline>>,
    sampler: wgpu::Sampler,
    empty_uniform: wgpu::Buffer,
}

impl SharedResources {
    fn new(gpu: &Gpu) -> Self {
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self { pipelines: Cache::default(), sampler, empty_uniform: uniform_buffer(gpu, &[]) }
    }
}
