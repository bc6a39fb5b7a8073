//! The sorted lists of quads, and recording their draw calls.

use super::ExternalKind;
use super::batches::{Batches, DrawCommand};
use super::layers::{SortingLayers, ViewOrder};
use super::pipeline::{PipelineKey, QuadPipelines, QuadShader};
use super::sort::RadixSorter;
use crate::Gpu;
use crate::gpu::{IdleTimer, MirroredBuffer, PassKey, Phase};
use crate::lights::ViewLighting;

/// The quads in one sorted order, as draw calls.
pub(super) struct DrawList {
    /// The order that the list was last sorted in.
    pub order: Option<ViewOrder>,
    pub batches: Batches,
    pub entries: MirroredBuffer,
}

/// Which list a view draws, and how.
#[derive(Clone, Copy)]
pub(super) struct ViewDrawList {
    pub list: usize,
    /// Whether perspective can make one part of a flat quad smaller than another. The simple shader
    /// can't draw that.
    pub foreshortens: bool,
}

/// A draw list for each distinct order that this frame's cameras need. Most cameras share one.
#[derive(Default)]
pub(crate) struct QuadDrawLists {
    pub(super) lists: Vec<DrawList>,
    /// The list that each view draws, or `None` for a view that can see nothing.
    pub(super) by_view: Vec<Option<ViewDrawList>>,
    pub(super) sorter: RadixSorter,
    pub(super) idle: IdleTimer,
    pub(super) layers: SortingLayers,
    /// The material cache's version when the lists were built, or `None` if they use no materials.
    pub(super) material_version: Option<u64>,
    pub sprites: u32,
    pub circles: u32,
    pub other_quads: u32,
    pub uploaded_bytes: u64,
}

impl QuadDrawLists {
    /// Records a view's draw calls, and returns their number.
    ///
    /// `buffers` are the view's uniform, the sprites, the circles and the source quads. In each
    /// phase, `draw_externals` draws the external items with the given ids. `reset_depth` restores
    /// the depth buffer to what it held before the first quad. Both return their number of draw
    /// calls.
    pub fn draw(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        (key, view, lighting): (PassKey, usize, &ViewLighting),
        buffers: [&wgpu::Buffer; 4],
        mut draw_externals: impl FnMut(&mut wgpu::RenderPass<'_>, Phase, ExternalKind, &[u32]) -> u32,
        mut reset_depth: impl FnMut(&mut wgpu::RenderPass<'_>) -> u32,
    ) -> u32 {
        let Some(&Some(ViewDrawList { list, foreshortens })) = self.by_view.get(view) else {
            return 0;
        };
        let DrawList { batches, entries, .. } = &self.lists[list];
        let layer_groups =
            batches.commands.chunk_by(|_, next| !matches!(next, DrawCommand::BeginLayers { .. }));
        let passes = layer_groups.flat_map(|layer_group| {
            let is_tilted = matches!(layer_group[0], DrawCommand::BeginLayers { is_tilted: true });
            phases(key, is_tilted).iter().map(move |&phase| (layer_group, phase))
        });
        let (mut draw_calls, mut depth_is_dirty) = (0, false);
        for (layer_group, phase) in passes {
            // The depth that one layer wrote must not hide anything on the next.
            if depth_is_dirty {
                draw_calls += reset_depth(pass);
            }
            depth_is_dirty =
                matches!(phase, Phase::BlendNearer | Phase::Pick { writes_depth: true });
            let allows_simple = phase == Phase::Blend && !foreshortens;
            let mut bound = None;
            for command in layer_group {
                match command {
                    DrawCommand::BeginLayers { .. } => {}
                    DrawCommand::Quads { entries: range, textures, shader } => {
                        let shader = match *shader {
                            QuadShader::Simple(_) if !allows_simple => QuadShader::General,
                            shader => shader,
                        };
                        if bound.replace(shader) != Some(shader) {
                            let pipeline_key =
                                PipelineKey { key, slots: batches.slots(), phase, shader };
                            QuadPipelines::of(gpu)
                                .pipeline(gpu, pipeline_key)
                                .bind(gpu, pass, buffers);
                            pass.set_vertex_buffer(0, entries.get().slice(..));
                        }
                        pass.set_bind_group(1, &batches.textures[*textures], &[]);
                        pass.draw(0..4, range.clone());
                        draw_calls += 1;
                    }
                    DrawCommand::MaterialQuads { entries: range, binding } => {
                        binding.bind(gpu, pass, (key, phase), buffers, lighting);
                        pass.set_vertex_buffer(0, entries.get().slice(..));
                        pass.draw(0..4, range.clone());
                        (draw_calls, bound) = (draw_calls + 1, None);
                    }
                    DrawCommand::External { kind, ids } => {
                        draw_calls +=
                            draw_externals(pass, phase, *kind, &batches.external_ids[ids.clone()]);
                        bound = None;
                    }
                }
            }
        }
        draw_calls
    }
}

/// The phases that a layer is drawn in.
///
/// The sort orders flat quads exactly, and writing depth would only make them Z-fight. Tilted quads
/// may intersect, so they take three phases. A prepass finds the depth of the nearest opaque pixel.
/// The pixels at that depth are then blended in sorted order, and last the nearer ones, which must
/// be translucent.
fn phases(key: PassKey, is_tilted: bool) -> &'static [Phase] {
    match (key == PassKey::PICK, is_tilted) {
        (true, false) => &[Phase::Pick { writes_depth: false }],
        (true, true) => &[Phase::Pick { writes_depth: true }],
        (false, false) => &[Phase::Blend],
        (false, true) => &[Phase::DepthPrepass, Phase::BlendEqual, Phase::BlendNearer],
    }
}
