//! The render pipelines that draw a scene, and the passes and phases that they are built for.

use wgpu::CompareFunction::{Always, Equal, Greater, GreaterEqual};

use super::Gpu;

/// The depth buffer's format. Reversed depth needs floating point to spread its precision evenly.
pub(crate) const DEPTH_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A render pipeline, with the layout of its group 0: the view uniform, then the pipeline's own
/// buffers.
#[derive(Clone)]
pub(crate) struct Pipeline {
    pipeline: wgpu::RenderPipeline,
    buffers: wgpu::BindGroupLayout,
}

impl Pipeline {
    /// Sets this pipeline on the pass, with `buffers` at bindings 0, 1, 2 and so on of group 0.
    pub fn bind<const N: usize>(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        buffers: [&wgpu::Buffer; N],
    ) {
        self.bind_resources(gpu, pass, buffers.map(wgpu::Buffer::as_entire_binding));
    }

    /// Like [`bind`](Self::bind), for a group 0 that also holds textures or samplers.
    pub fn bind_resources<'a>(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
    ) {
        let group = super::bind_group(gpu, &self.buffers, resources);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
    }
}

/// The format of the target that picking draws ids into.
pub(crate) const PICK_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R32Uint;

/// The properties of a pass that a pipeline must be built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PassKey {
    pub format: wgpu::TextureFormat,
    pub samples: u32,
}

impl PassKey {
    pub const PICK: Self = Self { format: PICK_FORMAT, samples: 1 };

    pub fn multisample(self) -> wgpu::MultisampleState {
        wgpu::MultisampleState { count: self.samples, ..Default::default() }
    }
}

/// How a pipeline tests depth, and what it writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Phase {
    /// Overwrites the colour, with no depth test.
    ClearColor,
    /// Overwrites the depth, and leaves the colour.
    ClearDepth,
    /// Blends where the depth test passes, and writes no depth.
    Blend,
    /// Writes the depth of fully opaque pixels, and no colour.
    DepthPrepass,
    /// Blends the pixels that are exactly at the stored depth.
    BlendEqual,
    /// Blends the pixels that are in front of the stored depth.
    BlendNearer,
    /// Writes ids for picking.
    Pick { writes_depth: bool },
}

/// Describes a pipeline that draws in a camera's pass.
pub(crate) struct ScenePipelineDescriptor<'a> {
    pub label: &'a str,
    /// WGSL with the entry point `vertex`, and the fragment entry point that `phase` needs.
    pub source: &'a str,
    /// The entries of group 0.
    pub buffers: &'a [wgpu::BindGroupLayoutEntry],
    /// The layout of group 1, if there is one.
    pub textures: Option<&'a wgpu::BindGroupLayout>,
    /// The layout of group 2, for a shader that is lit.
    pub lighting: Option<&'a wgpu::BindGroupLayout>,
    pub vertices: &'a [wgpu::VertexBufferLayout<'a>],
    pub topology: wgpu::PrimitiveTopology,
    pub key: PassKey,
    pub phase: Phase,
}

impl ScenePipelineDescriptor<'_> {
    pub fn build(&self, gpu: &Gpu) -> Pipeline {
        self.build_with_user_layout(gpu, None)
    }

    /// Like [`build`](Self::build), with the layout of a user's shader as group 3.
    pub fn build_with_user_layout(
        &self,
        gpu: &Gpu,
        user_layout: Option<&wgpu::BindGroupLayout>,
    ) -> Pipeline {
        let (device, label) = (gpu.device(), Some(self.label));
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(self.source.into()),
        });
        let buffers = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: self.buffers,
        });
        let groups = [Some(&buffers), self.textures, self.lighting, user_layout];
        let last = groups.iter().rposition(Option::is_some).unwrap_or(0);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups[..=last],
            immediate_size: 0,
        });
        let (entry, compare, writes_depth) = match self.phase {
            Phase::ClearColor => ("fragment", Always, false),
            Phase::ClearDepth => ("clear_depth", Always, true),
            Phase::Blend => ("fragment", GreaterEqual, false),
            Phase::DepthPrepass => ("depth_prepass", GreaterEqual, true),
            Phase::BlendEqual => ("fragment", Equal, false),
            Phase::BlendNearer => ("fragment", Greater, false),
            Phase::Pick { writes_depth } => ("pick", GreaterEqual, writes_depth),
        };
        let blends = matches!(self.phase, Phase::Blend | Phase::BlendEqual | Phase::BlendNearer);
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: self.vertices,
            },
            primitive: wgpu::PrimitiveState { topology: self.topology, ..Default::default() },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(writes_depth),
                // Depth is reversed, so greater is nearer. At equal depth the later draw wins.
                depth_compare: Some(compare),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: self.key.multisample(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format: self.key.format,
                    blend: blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    write_mask: match self.phase {
                        Phase::DepthPrepass | Phase::ClearDepth => wgpu::ColorWrites::empty(),
                        _ => wgpu::ColorWrites::ALL,
                    },
                })],
            }),
            multiview_mask: None,
            cache: None,
        });
        Pipeline { pipeline, buffers }
    }
}
