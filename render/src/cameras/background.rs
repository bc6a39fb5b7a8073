//! Clearing a viewport, where a pass could clear only the whole target.

use super::View;
use crate::Gpu;
use crate::gpu::{Cache, PassKey, Phase, Pipeline, PipelineRecipe, buffer_entry};

#[derive(Default)]
struct Pipelines(Cache<(PassKey, Phase), Pipeline>);

impl View {
    /// Clears its colour in [`Phase::Background`], or its depth in [`Phase::EraseDepth`].
    pub fn fill(&self, gpu: &Gpu, pass: &mut wgpu::RenderPass<'_>, key: PassKey, phase: Phase) {
        let recipe = PipelineRecipe {
            label: "background",
            source: concat!(include_str!("../common.wgsl"), include_str!("background.wgsl")),
            buffers: &[buffer_entry(0, false)],
            textures: None,
            lighting: None,
            vertices: &[],
            topology: wgpu::PrimitiveTopology::TriangleList,
            key,
            phase,
        };
        let pipeline =
            gpu.shared(Pipelines::default).0.get_or_build((key, phase), || recipe.build(gpu));
        pipeline.bind(gpu, pass, [&self.uniform]);
        pass.draw(0..3, 0..1);
    }
}
