//! The pipelines that draw meshes. Their bind groups are, in order: the view and instances, the
//! material, the lights, and the user's shader.

use filbert_assets::model::Topology;

use super::gpu_mesh::{Submesh, VERTEX_LAYOUT};
use crate::Gpu;
use crate::gpu::{Cache, DEPTH_FORMAT, PassKey, buffer_entry};
use crate::lights::{self, LightingKey};
use crate::materials::{
    AlphaMode, DEFAULT_SHADER_SOURCE, GpuMaterial, STANDARD_SOURCE, ShaderProgram,
    StandardMaterial, lit_source,
};

/// What a pass draws meshes for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum PassKind {
    Color(PassKey, LightingKey),
    /// Only depth, in a camera's pass.
    Depth(PassKey),
    Pick,
    Shadow,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PipelineKey {
    pass_kind: PassKind,
    topology: wgpu::PrimitiveTopology,
    is_mirrored: bool,
    /// Whether front faces wind clockwise on the screen.
    is_clockwise: bool,
    is_double_sided: bool,
    alpha_mode: AlphaMode,
    has_maps: bool,
}

/// The pipelines of one user's shader, or of the default shader.
#[derive(Default)]
struct Pipelines(Cache<PipelineKey, wgpu::RenderPipeline>);

struct SceneLayout(wgpu::BindGroupLayout);

/// The layout of group 0.
pub(super) fn scene_layout(gpu: &Gpu) -> wgpu::BindGroupLayout {
    let entries = &[buffer_entry(0, false), buffer_entry(1, true)];
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some("meshes"), entries };
    gpu.shared(|| SceneLayout(gpu.device().create_bind_group_layout(&descriptor))).0.clone()
}

pub(super) fn pipeline(
    gpu: &Gpu,
    pass_kind: PassKind,
    (submesh, material): (&Submesh, &GpuMaterial),
    (is_mirrored, is_view_mirrored): (bool, bool),
) -> wgpu::RenderPipeline {
    let StandardMaterial { alpha_mode, is_double_sided, has_maps, .. } = material.standard;
    let pipeline_key = PipelineKey {
        pass_kind,
        topology: match submesh.topology {
            Topology::Triangles => wgpu::PrimitiveTopology::TriangleList,
            Topology::Lines => wgpu::PrimitiveTopology::LineList,
            Topology::Points => wgpu::PrimitiveTopology::PointList,
        },
        is_mirrored,
        is_clockwise: is_mirrored != is_view_mirrored,
        // Shadows are double-sided, so that light doesn't leak through the back of a wall.
        is_double_sided: is_double_sided || pass_kind == PassKind::Shadow,
        alpha_mode,
        has_maps: has_maps && (pass_kind != PassKind::Shadow || alpha_mode == AlphaMode::Masked),
    };
    let program = material.custom.as_ref().map(|custom| &*custom.program);
    let pipelines = program.map_or_else(|| gpu.shared(Pipelines::default), ShaderProgram::shared);
    pipelines.0.get_or_build(pipeline_key, || pipeline_key.build(gpu, program))
}

impl PipelineKey {
    fn source(self, program: Option<&ShaderProgram>) -> String {
        let constants = format!(
            "const HAS_MAPS = {};\nconst IS_MASKED = {};\nconst IS_BLENDED = {};\nconst MIRROR_SIGN = {}.0;\n",
            self.has_maps,
            self.alpha_mode == AlphaMode::Masked,
            self.alpha_mode == AlphaMode::Blended,
            if self.is_mirrored { -1 } else { 1 },
        );
        let lit = lit_source(match self.pass_kind {
            PassKind::Color(_, lighting) => Some(lighting),
            PassKind::Depth(_) | PassKind::Pick | PassKind::Shadow => None,
        });
        let user = program.map_or(DEFAULT_SHADER_SOURCE, |program| &program.source);
        [
            user,
            &constants,
            include_str!("../common.wgsl"),
            STANDARD_SOURCE,
            &lit,
            include_str!("mesh.wgsl"),
        ]
        .concat()
    }

    fn build(self, gpu: &Gpu, program: Option<&ShaderProgram>) -> wgpu::RenderPipeline {
        let (device, label) = (gpu.device(), Some("meshes"));
        let source = wgpu::ShaderSource::Wgsl(self.source(program).into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let (entry, key) = match self.pass_kind {
            PassKind::Color(key, _) => (Some("fragment"), Some(key)),
            PassKind::Depth(key) => (Some("alpha_test"), Some(key)),
            PassKind::Pick => (Some("pick"), Some(PassKey::PICK)),
            PassKind::Shadow => {
                ((self.alpha_mode == AlphaMode::Masked).then_some("alpha_test"), None)
            }
        };
        let is_lit = matches!(self.pass_kind, PassKind::Color(..));
        let layouts = [scene_layout(gpu), StandardMaterial::layout(gpu), lights::layout(gpu)];
        let [scene, material, lights] = layouts.each_ref().map(Some);
        let groups = [scene, material, lights.filter(|_| is_lit), program.map(|it| &it.layout)];
        let last = groups.iter().rposition(Option::is_some).unwrap_or(0);
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &groups[..=last],
            immediate_size: 0,
        });
        let blends = is_lit && self.alpha_mode == AlphaMode::Blended;
        let target = key.map(|key| wgpu::ColorTargetState {
            blend: blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
            write_mask: match self.pass_kind {
                PassKind::Depth(_) => wgpu::ColorWrites::empty(),
                _ => wgpu::ColorWrites::ALL,
            },
            ..key.format.into()
        });
        let targets = Vec::from_iter(target.map(Some));
        let instance_id_layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<u32>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![5 => Uint32],
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[VERTEX_LAYOUT, instance_id_layout],
            },
            primitive: wgpu::PrimitiveState {
                topology: self.topology,
                front_face: if self.is_clockwise {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: (!self.is_double_sided).then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!blends),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: key.map(PassKey::multisample).unwrap_or_default(),
            fragment: entry.map(|entry| wgpu::FragmentState {
                module: &module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
