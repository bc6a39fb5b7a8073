//! Running a fragment shader over a whole picture.

use wgpu::util::DeviceExt;

use crate::Gpu;
use crate::gpu::{Cache, bind_group, buffer_entry, color_attachment, sampler_entry, texture_entry};
use crate::recorder::Recorder;

/// The entry point that `filter.wgsl` has itself.
const COPY: &str = "copy_picture";

pub(super) struct Filter {
    /// For profiles and errors.
    pub name: &'static str,
    /// WGSL, to which `filter.wgsl` is added.
    pub source: &'static str,
    pub entry: &'static str,
    /// Bindings 0 and 3.
    pub pictures: [wgpu::TextureView; 2],
    /// Binding 2.
    pub parameters: Option<wgpu::Buffer>,
    /// Whether its output goes over what is there, as a premultiplied colour.
    pub blends: bool,
}

impl Filter {
    pub fn copy(picture: &wgpu::TextureView) -> Self {
        let pictures = [picture.clone(), picture.clone()];
        let (name, entry) = ("composite", COPY);
        Self { name, source: "", entry, pictures, parameters: None, blends: false }
    }

    /// Records a pass that covers `target`.
    pub fn fill(&self, recorder: &mut Recorder<'_>, target: &wgpu::TextureView) {
        let (gpu, onto) =
            (recorder.gpu, color_attachment(target, (!self.blends).then_some([0.0; 4])));
        self.draw(gpu, &mut recorder.pass(self.name, Some(onto), None), target.texture().format());
    }

    /// Covers the pass's viewport. If the shader is broken, the picture passes through unchanged.
    pub fn draw(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, format: wgpu::TextureFormat) {
        let shared = gpu.shared(|| Shared::new(gpu));
        let parameters = self.parameters.as_ref().unwrap_or(&shared.no_parameters);
        let key = (self.source, self.entry, format, self.blends, parameters.size());
        let build = || self.build(gpu, format, parameters.size());
        let Some(pipeline) = shared.pipelines.get_or_build(key, build) else {
            if self.entry != COPY {
                Self::copy(&self.pictures[0]).draw(gpu, pass, format);
            }
            return;
        };
        let resources = [
            wgpu::BindingResource::TextureView(&self.pictures[0]),
            wgpu::BindingResource::Sampler(&shared.sampler),
            parameters.as_entire_binding(),
            wgpu::BindingResource::TextureView(&self.pictures[1]),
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
        parameter_bytes: u64,
    ) -> Option<wgpu::RenderPipeline> {
        let (device, label) = (gpu.device(), Some(self.name));
        let errors = device.push_error_scope(wgpu::ErrorFilter::Validation);
        // The author's text goes first, so that errors give its own line numbers.
        let source = [self.source, "\n", include_str!("filter.wgsl")].concat();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let mut parameters = buffer_entry(2, false);
        if let wgpu::BindingType::Buffer { min_binding_size, .. } = &mut parameters.ty {
            // Too few parameters then fail here, rather than taking the whole frame with them.
            *min_binding_size = wgpu::BufferSize::new(parameter_bytes);
        }
        let color = wgpu::TextureSampleType::Float { filterable: true };
        let sampler = sampler_entry(1, wgpu::SamplerBindingType::Filtering);
        let entries = &[texture_entry(0, color), sampler, parameters, texture_entry(3, color)];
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

/// A uniform buffer that holds `bytes`, padded as WGSL pads a struct.
pub(super) fn parameters(gpu: &Gpu, bytes: &[u8]) -> wgpu::Buffer {
    let mut contents = bytes.to_vec();
    contents.resize(bytes.len().max(1).next_multiple_of(16), 0);
    gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("parameters"),
        contents: &contents,
        usage: wgpu::BufferUsages::UNIFORM,
    })
}

/// The source, the entry point, the target, whether it blends, and the size of the parameters.
type Key = (&'static str, &'static str, wgpu::TextureFormat, bool, u64);

struct Shared {
    pipelines: Cache<Key, Option<wgpu::RenderPipeline>>,
    sampler: wgpu::Sampler,
    no_parameters: wgpu::Buffer,
}

impl Shared {
    fn new(gpu: &Gpu) -> Self {
        let sampler = gpu.device().create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self { pipelines: Cache::default(), sampler, no_parameters: parameters(gpu, &[]) }
    }
}
