//! Sprites and shapes, which are drawn as quads in one back-to-front order.

mod batches;
mod external;
mod instance;
mod layers;
mod material;
mod overlay;
mod particles;
mod pipeline;
mod sort;
mod source_quads;
mod sources;

pub(crate) use batches::QuadOrigin;
use batches::{Batches, DrawCommand, FROM_SOURCE};
pub(crate) use external::{ExternalItem, ExternalItems, ExternalKind};
use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{Circle, Sprite};
use instance::QuadKind;
use layers::{SortingLayers, ViewOrder};
pub(crate) use overlay::{Overlay, upload_overlay};
pub(crate) use particles::extract_particles;
use pipeline::{PipelineKey, QuadPipelines, QuadShader};
use sort::{RadixSorter, SortItem};
pub(crate) use source_quads::{SourceQuads, UploadSourceQuads, upload_source_quads};
pub use sources::{QuadSource, QuadWriter, add_quad_source};
pub(crate) use sources::{QuadSourceParams, extract_debug_lines, update_source_quads};

use crate::cameras::Views;
use crate::gpu::{IdleTimer, MirroredBuffer, PassKey, Phase};
use crate::instances::Instances;
use crate::lights::ViewLighting;
use crate::materials::MaterialCache;
use crate::textures::TextureCache;
use crate::{Gpu, Output};

/// The quads in one sorted order, as draw calls.
struct DrawList {
    /// The order that the list was last sorted in.
    order: Option<ViewOrder>,
    batches: Batches,
    entries: MirroredBuffer,
}

/// Which list a view draws, and how.
#[derive(Clone, Copy)]
struct ViewDrawList {
    list: usize,
    /// Whether perspective can make one part of a flat quad smaller than another. The simple shader
    /// can't draw that.
    foreshortens: bool,
}

/// A draw list for each distinct order that this frame's cameras need. Most cameras share one.
#[derive(Default)]
pub(crate) struct QuadDrawLists {
    lists: Vec<DrawList>,
    /// `None` for a view that can see nothing.
    by_view: Vec<Option<ViewDrawList>>,
    sorter: RadixSorter,
    idle: IdleTimer,
    layers: SortingLayers,
    /// The material cache's version when the lists were built, or `None` if they use no materials.
    material_version: Option<u64>,
    pub sprites: u32,
    pub circles: u32,
    pub other_quads: u32,
    pub uploaded_bytes: u64,
}

/// The top two bits of a [`SortItem`]'s id give its kind, and are zero for a sprite. The rest are
/// its slot or index.
const KIND_MASK: u32 = 3 << 30;
const CIRCLE: u32 = 1 << 30;
const SOURCE: u32 = 2 << 30;
const EXTERNAL: u32 = 3 << 30;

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

    /// Gives each view a list, and returns the order that each list needs.
    fn assign_lists(&mut self, gpu: &Gpu, views: &Views) -> Vec<ViewOrder> {
        let mut orders = Vec::new();
        self.by_view.clear();
        self.by_view.extend(views.all.iter().map(|view| {
            let order = self.layers.order(view);
            view.viewport.can_see().then(|| {
                let list = orders.iter().position(|&other| other == order).unwrap_or_else(|| {
                    orders.push(order);
                    orders.len() - 1
                });
                let w_row = view.viewport.clip_from_world.row(3);
                ViewDrawList { list, foreshortens: w_row.x != 0.0 || w_row.y != 0.0 }
            })
        }));
        self.lists.resize_with(orders.len(), || DrawList {
            order: None,
            batches: Batches::default(),
            entries: MirroredBuffer::new(
                gpu,
                "quad draw entries",
                wgpu::BufferUsages::VERTEX,
                1024,
            ),
        });
        orders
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

/// Sorts and batches the quads again, if anything changed that could affect their order.
pub(crate) fn sort_quads(
    (gpu, output, views, pool): (Res<Gpu>, Res<Output>, Res<Views>, &Pool),
    (sprites, circles, source_quads): (
        Res<Instances<Sprite>>,
        Res<Instances<Circle>>,
        Res<SourceQuads>,
    ),
    (textures, mut externals): (Res<TextureCache>, ResMut<ExternalItems>),
    (mut materials, scopes): (ResMut<MaterialCache>, &Scopes),
    mut state: ResMut<QuadDrawLists>,
) {
    if output.target.is_none() {
        return;
    }
    let state = &mut *state;
    state.uploaded_bytes = 0;
    let changes = sprites
        .changes
        .union(circles.changes)
        .union(source_quads.changes)
        .union(externals.take_changes());
    if changes.groups_changed() {
        state.layers = SortingLayers::default();
        let source_groups = source_quads.visible().map(|(_, key)| &key.group);
        for group in sprites.groups_in_use().chain(circles.groups_in_use()).chain(source_groups) {
            state.layers.add(group.sorting_layer, group.is_flat);
        }
        for (_, external) in externals.all() {
            state.layers.add(external.sorting_layer, external.is_flat);
        }
    }
    let has_reloaded =
        state.material_version.take_if(|version| *version != materials.version).is_some();
    let is_stale = changes.groups_changed()
        || has_reloaded
        || textures.has_changed
        || views.render_textures.has_changed;

    let mut has_sorted = false;
    for (order, list) in state.assign_lists(&gpu, &views).into_iter().zip(&mut state.lists) {
        if list.order.replace(order) == Some(order)
            && !is_stale
            && !changes.moved_along(order.axes())
        {
            continue;
        }
        has_sorted = true;
        let (allocations, externals): (Vec<_>, Vec<_>) =
            (source_quads.visible().collect(), externals.all().collect());
        let index_of = |item: &SortItem| (item.id & !KIND_MASK) as usize;
        let (sprite_groups, circle_groups) = (sprites.groups(), circles.groups());
        let layer_of = |item: &SortItem| match item.id & KIND_MASK {
            CIRCLE => circle_groups[item.group as usize].sorting_layer,
            SOURCE => allocations[index_of(item)].1.group.sorting_layer,
            EXTERNAL => externals[index_of(item)].1.sorting_layer,
            _ => sprite_groups[item.group as usize].sorting_layer,
        };
        let layers = &state.layers;
        let item = |id, position, group| {
            let item = SortItem { depth: 0, id, group };
            SortItem { depth: order.key(position, || layers.is_tilted(layer_of(&item))), ..item }
        };
        // The sort is stable, so ties keep this order: at equal depth sprites cover circles, as in
        // Hazel.
        let items = &mut state.sorter.items;
        items.clear();
        items.extend(
            (EXTERNAL..).zip(&externals).map(|(id, (_, external))| item(id, external.position, 0)),
        );
        items.extend(
            circles.visible().map(|(slot, key)| item(slot | CIRCLE, key.position, key.group)),
        );
        items.extend(sprites.visible().map(|(slot, key)| item(slot, key.position, key.group)));
        items.extend((SOURCE..).zip(&allocations).map(|(id, (_, key))| item(id, key.position, 0)));

        state.sorter.sort_by(pool, |item| item.depth);
        if layers.has_multiple() {
            state.sorter.sort_by(pool, |item| layer_of(item).abs_diff(i16::MIN).into());
        }

        let mut builder = list.batches.rebuild(&gpu, &textures, &views.render_textures);
        (state.sprites, state.circles, state.other_quads) = (0, 0, 0);
        let mut layer = None;
        for item in &state.sorter.items {
            if order.has_tilted() && layer != Some(layer_of(item)) {
                layer = Some(layer_of(item));
                builder.begin_layer(layers.is_tilted(layer_of(item)));
            }
            match item.id & KIND_MASK {
                CIRCLE => {
                    builder.push_circle(item.id & !KIND_MASK);
                    state.circles += 1;
                }
                SOURCE => {
                    for (index, texture) in allocations[index_of(item)].0.quads() {
                        builder.push_textured(index | FROM_SOURCE, texture);
                        state.other_quads += 1;
                    }
                }
                EXTERNAL => {
                    let (kind, external) = externals[index_of(item)];
                    builder.push_external(kind, external.id);
                }
                _ => {
                    let group = &sprite_groups[item.group as usize];
                    if let QuadKind::Material(material) = group.kind {
                        state.material_version = Some(materials.version);
                        let Some(material) = materials.get(&gpu, scopes, material) else {
                            continue;
                        };
                        builder.push_with_material(item.id, group.texture, material);
                    } else {
                        builder.push_sprite(item.id, item.group as usize, group);
                    }
                    state.sprites += 1;
                }
            }
        }
        state.uploaded_bytes += list.entries.write(&gpu, builder.finish());
    }
    if state.idle.tick(has_sorted) {
        state.sorter = RadixSorter::default();
        for list in &mut state.lists {
            list.batches.free_entries();
            list.entries.free_mirror();
        }
    }
}
