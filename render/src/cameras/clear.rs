//! Clears one camera's viewport by drawing over it, since a pass's load operation can only clear
//! the whole target.

use super::View;
use crate::Gpu;
use crate::gpu::{Cache, PassKey, Phase, Pipeline, ScenePipelineDescriptor, buffer_entry};

#[derive(Default)]
struct Pipelines(Cache<(PassKey, Phase), Pipeline>);

impl View {
    /// Clears the viewport's colour for [`Phase::ClearColor`], or its depth for
    /// [`Phase::ClearDepth`].
    pub fn clear_viewport(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        key: PassKey,
        phase: Phase,
    ) {
        let descriptor = ScenePipelineDescriptor {
            label: "clear viewport",
            source: concat!(include_str!("../common.wgsl"), include_str!("clear.wgsl")),
            buffers: &[buffer_entry(0, false)],
            textures: None,
            lighting: None,
            vertices: &[],
            topology: wgpu::PrimitiveTopology::TriangleList,
            key,
            phase,
        };
        let pipeline =
            gpu.shared(Pipelines::default).0.get_or_build((key, phase), || descriptor.build(gpu));
        pipeline.bind(gpu, pass, [&self.uniform]);
        pass.draw(0..3, 0..1);
    }
}
