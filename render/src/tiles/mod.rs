//! Tile layers. Their cells stay on the GPU at four bytes each, and a view draws only the chunks
//! that it sees.

mod chunks;
mod cull;
mod palette;
mod pipeline;

use std::collections::BTreeMap;

use filbert_ecs::prelude::*;
use filbert_scene::{RenderLayer, Time, WorldTransform};
use filbert_tiles::TileLayer;
use glam::Affine3A;

use crate::cameras::{View, Views};
use crate::gpu::{MirroredBuffer, PassKey, Phase};
use crate::quads::{ExternalItem, ExternalItems, ExternalKind};
use crate::textures::{TextureCache, TextureRef};
use crate::{Gpu, Output};
use chunks::ChunkBuffer;
use cull::{Strip, VisibleRegion};
use palette::Palette;
use pipeline::{LayerUniform, PipelineKey, SLOTS, TilePipelines};

/// The top byte of a layer's pick id.
const PICK_TAG: u32 = 250;

/// The GPU state of one [`TileLayer`].
struct GpuLayer {
    /// The component as it was last synced. The two share their cells until either changes.
    source: TileLayer,
    transform: Affine3A,
    render_layer: u8,
    palette: Palette,
    chunks: ChunkBuffer,
    gpu_tiles: MirroredBuffer,
    /// One bind group for every [`SLOTS`] images.
    images: Vec<wgpu::BindGroup>,
    /// What each view sees of the layer.
    views: Vec<LayerView>,
}

/// What one view sees of a layer.
struct LayerView {
    region: Option<VisibleRegion>,
    uniform: MirroredBuffer,
    strips: MirroredBuffer,
    strip_count: u32,
    chunk_count: u32,
}

/// Every tile layer in the world.
#[derive(Default)]
pub(crate) struct TileLayers {
    /// Ordered by entity index, which breaks ties in depth.
    layers: BTreeMap<(u32, Entity), GpuLayer>,
    /// The layers that are drawn. An index into this is a layer's id for sorting and picking.
    drawn: Vec<Entity>,
    pub chunks_drawn: u32,
    pub chunks_built: u32,
    pub uploaded_bytes: u64,
}

impl GpuLayer {
    fn new(gpu: &Gpu) -> Self {
        Self {
            source: TileLayer::default(),
            transform: Affine3A::IDENTITY,
            render_layer: 0,
            palette: Palette::default(),
            chunks: ChunkBuffer::new(gpu),
            gpu_tiles: MirroredBuffer::new(gpu, "tile palette", wgpu::BufferUsages::STORAGE, 256),
            images: Vec::new(),
            views: Vec::new(),
        }
    }

    /// Uploads what changed in the component, and returns the number of chunks that were rebuilt.
    fn sync(&mut self, gpu: &Gpu, new: &TileLayer) -> u32 {
        if new.tilesets != self.source.tilesets || new.layout != self.source.layout {
            *self = Self::new(gpu);
            self.source.tilesets.clone_from(&new.tilesets);
        }
        let built = self.chunks.update(gpu, new, &self.source.cells, &mut self.palette);
        let tilesets = std::mem::take(&mut self.source.tilesets);
        let (cells, collision) = (new.cells.clone(), Default::default());
        self.source = TileLayer { tilesets, cells, collision, ..*new };
        built
    }

    fn is_drawn(&self) -> bool {
        self.source.visible && !self.source.cells.is_empty() && self.transform.is_finite()
    }

    /// Updates the strips and uniform for the view at `index`, and returns the bytes uploaded.
    fn cull(&mut self, gpu: &Gpu, id: u32, index: usize, view: &View) -> u64 {
        if self.views.len() == index {
            let buffer = |usage| MirroredBuffer::new(gpu, "tiles in view", usage, 256);
            self.views.push(LayerView {
                region: None,
                uniform: buffer(wgpu::BufferUsages::UNIFORM),
                strips: buffer(wgpu::BufferUsages::VERTEX),
                strip_count: 0,
                chunk_count: 0,
            });
        }
        let (source, layer_view) = (&self.source, &mut self.views[index]);
        let mut transform = self.transform;
        let eye = view.transform.translation.truncate();
        let shift = (eye - source.parallax_origin) * (1.0 - source.parallax);
        transform.translation += glam::Vec3A::from(shift.extend(0.0));

        let in_mask = view.camera.layer_mask.checked_shr(self.render_layer.into()).unwrap_or(0) & 1;
        let clip_from_layer = view.viewport.clip_from_world * transform;
        let region = (in_mask == 1 && view.viewport.can_see())
            .then(|| VisibleRegion::new(source, &self.palette, &self.chunks, clip_from_layer))
            .flatten();
        let mut bytes = 0;
        if region != layer_view.region {
            let mut strips = Vec::new();
            layer_view.chunk_count =
                region.map_or(0, |region| region.build_strips(&self.chunks, &mut strips));
            (layer_view.region, layer_view.strip_count) = (region, strips.len() as u32);
            bytes += layer_view.strips.write::<Strip>(gpu, &strips);
        }
        if layer_view.strip_count > 0 {
            let uniform = LayerUniform::new(source, transform, (PICK_TAG << 24 | id) + 1);
            bytes += layer_view.uniform.write(gpu, &[uniform]);
        }
        bytes
    }
}

impl TileLayers {
    /// The textures that the drawn layers use, with repeats.
    pub fn textures(&self) -> impl Iterator<Item = TextureRef> {
        let drawn = self.layers.values().filter(|layer| layer.is_drawn());
        drawn.flat_map(|layer| layer.palette.images()).copied().filter(|it| it.id().is_some())
    }

    /// The layer that has this pick id, or `None` if the id is not a tile layer's.
    pub fn picked_entity(&self, id: u32) -> Option<Entity> {
        self.drawn.get((id & 0xff_ffff) as usize).copied().filter(|_| id >> 24 == PICK_TAG)
    }

    /// Records the layers with these ids, and returns the number of draw calls.
    pub fn draw(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        (key, phase): (PassKey, Phase),
        (index, view): (usize, &View),
        ids: &[u32],
    ) -> u32 {
        let mut draw_calls = 0;
        for entity in ids.iter().map(|&id| self.drawn[id as usize]) {
            let layer = &self.layers[&(entity.index(), entity)];
            let Some(layer_view) = layer.views.get(index).filter(|it| it.strip_count > 0) else {
                continue;
            };
            let is_grid = layer_view.region.is_some_and(|region| region.is_grid);
            let slots = pipeline::slots_for(layer.palette.images().len());
            let buffers = [
                &view.uniform,
                layer_view.uniform.get(),
                layer.chunks.buffer(),
                layer.gpu_tiles.get(),
            ];
            let pipeline_key = PipelineKey { key, phase, slots, is_grid };
            TilePipelines::of(gpu).pipeline(gpu, pipeline_key).bind(gpu, pass, buffers);
            pass.set_vertex_buffer(0, layer_view.strips.get().slice(..));
            for (group, images) in (0..).zip(&layer.images) {
                pass.set_bind_group(1, images, &[]);
                pass.draw(Strip::vertices(group, is_grid), 0..layer_view.strip_count);
                draw_calls += 1;
            }
        }
        draw_calls
    }
}

/// Uploads the chunks that changed, and adds the layers to the quads' sort.
pub(crate) fn batch_tiles(
    gpu: Res<Gpu>,
    output: Res<Output>,
    components: Query<(Entity, &TileLayer, &WorldTransform, Option<&RenderLayer>)>,
    mut state: ResMut<TileLayers>,
    mut externals: ResMut<ExternalItems>,
) {
    if output.target.is_none() {
        return;
    }
    let TileLayers { layers, drawn, chunks_built, uploaded_bytes, .. } = &mut *state;
    layers.retain(|&(_, entity), _| components.contains(entity));
    *chunks_built = 0;
    for (entity, component, transform, render_layer) in components.iter() {
        let layer = layers.entry((entity.index(), entity)).or_insert_with(|| GpuLayer::new(&gpu));
        *chunks_built += layer.sync(&gpu, component);
        (layer.transform, layer.render_layer) =
            (transform.0, render_layer.map_or(0, |it| it.index));
    }
    *uploaded_bytes = u64::from(*chunks_built) * chunks::CHUNK_BYTES;

    drawn.clear();
    let mut list = Vec::new();
    for (id, (&(_, entity), layer)) in (0..).zip(layers.iter().filter(|it| it.1.is_drawn())) {
        let Affine3A { matrix3, translation } = layer.transform;
        let is_flat = matrix3.x_axis.z == 0.0 && matrix3.y_axis.z == 0.0;
        let sorting_layer = layer.source.sorting_layer;
        list.push(ExternalItem { id, position: translation.into(), sorting_layer, is_flat });
        drawn.push(entity);
    }
    externals.set(ExternalKind::TileLayer, &list);
}

/// Advances animated tiles, and finds the chunks that each view sees.
pub(crate) fn cull_tiles(
    gpu: Res<Gpu>,
    output: Res<Output>,
    time: Res<Time>,
    views: Res<Views>,
    textures: Res<TextureCache>,
    mut state: ResMut<TileLayers>,
) {
    if output.target.is_none() {
        return;
    }
    let TileLayers { layers, chunks_drawn, uploaded_bytes, .. } = &mut *state;
    *chunks_drawn = 0;
    for (id, layer) in (0..).zip(layers.values_mut().filter(|layer| layer.is_drawn())) {
        let GpuLayer { palette, source, gpu_tiles, images, .. } = layer;
        let is_stale = palette.take_needs_rebuild()
            || textures.has_changed
            || views.render_textures.has_changed;
        if is_stale {
            let view_of = |&image| {
                Some(views.render_textures.sampled(image).unwrap_or(&textures.get(image)?.view))
            };
            let all: Vec<_> = palette.images().iter().map(view_of).collect();
            let (pipelines, slots) = (TilePipelines::of(&gpu), pipeline::slots_for(all.len()));
            *images = all.chunks(SLOTS).map(|it| pipelines.bind_images(&gpu, slots, it)).collect();
        }
        if let Some(new) = palette.refresh(source, &textures, time.elapsed(), is_stale) {
            *uploaded_bytes += gpu_tiles.write(&gpu, new);
        }
        layer.views.truncate(views.all.len());
        for (index, view) in views.all.iter().enumerate() {
            *uploaded_bytes += layer.cull(&gpu, id, index, view);
            *chunks_drawn += layer.views[index].chunk_count;
        }
    }
    // Hidden layers miss changes to textures, so they must rebuild when they are next drawn.
    layers.values_mut().filter(|layer| !layer.is_drawn()).for_each(|it| it.palette.invalidate());
}
