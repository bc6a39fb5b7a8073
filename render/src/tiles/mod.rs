//! Tile layers. Their cells stay on the GPU, four bytes each, and a view draws the chunks it sees.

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
use crate::quads::{Guest, GuestKind, Guests};
use crate::textures::{TextureRef, Textures};
use crate::{Gpu, Output};
use chunks::Chunks;
use cull::{Sight, Strip};
use palette::Palette;
use pipeline::{SLOTS, TilePipelines, Uniform, Variant};

/// The top byte of a layer's id in the picking pass.
const PICK_KIND: u32 = 250;

/// What the GPU holds of one [`TileLayer`].
struct Layer {
    /// As it was last batched. Its cells are shared with the component's until either changes.
    source: TileLayer,
    transform: Affine3A,
    render_layer: u8,
    palette: Palette,
    chunks: Chunks,
    looks: MirroredBuffer,
    /// One for each [`SLOTS`] images.
    images: Vec<wgpu::BindGroup>,
    /// By view.
    shown: Vec<Shown>,
}

/// What one view sees of a layer.
struct Shown {
    sight: Option<Sight>,
    uniform: MirroredBuffer,
    strips: MirroredBuffer,
    strip_count: u32,
    chunk_count: u32,
}

/// Every tile layer in the world.
#[derive(Default)]
pub(crate) struct TileLayers {
    /// By entity index, which settles ties in depth.
    layers: BTreeMap<(u32, Entity), Layer>,
    /// By the ids that the quads' order and the picking pass know them by.
    drawn: Vec<Entity>,
    pub chunks_drawn: u32,
    pub chunks_built: u32,
    pub uploaded_bytes: u64,
}

impl Layer {
    fn new(gpu: &Gpu) -> Self {
        Self {
            source: TileLayer::default(),
            transform: Affine3A::IDENTITY,
            render_layer: 0,
            palette: Palette::default(),
            chunks: Chunks::new(gpu),
            looks: MirroredBuffer::new(gpu, "tile looks", wgpu::BufferUsages::STORAGE, 256),
            images: Vec::new(),
            shown: Vec::new(),
        }
    }

    /// Catches up with the component, and returns the number of chunks that it built.
    fn follow(&mut self, gpu: &Gpu, new: &TileLayer) -> u32 {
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

    /// Chooses what the view with this index draws, and returns the bytes uploaded.
    fn show(&mut self, gpu: &Gpu, id: u32, index: usize, view: &View) -> u64 {
        if self.shown.len() == index {
            let buffer = |usage| MirroredBuffer::new(gpu, "tiles in view", usage, 256);
            self.shown.push(Shown {
                sight: None,
                uniform: buffer(wgpu::BufferUsages::UNIFORM),
                strips: buffer(wgpu::BufferUsages::VERTEX),
                strip_count: 0,
                chunk_count: 0,
            });
        }
        let (source, shown) = (&self.source, &mut self.shown[index]);
        let mut transform = self.transform;
        let eye = view.transform.translation.truncate();
        let shift = (eye - source.parallax_origin) * (1.0 - source.parallax);
        transform.translation += glam::Vec3A::from(shift.extend(0.0));

        let in_mask = view.camera.layer_mask.checked_shr(self.render_layer.into()).unwrap_or(0) & 1;
        let clip_from_layer = view.frame.clip_from_world * transform;
        let sight = (in_mask == 1 && view.frame.can_see())
            .then(|| Sight::new(source, &self.palette, &self.chunks, clip_from_layer))
            .flatten();
        let mut bytes = 0;
        if sight != shown.sight {
            let mut strips = Vec::new();
            shown.chunk_count = sight.map_or(0, |sight| sight.cut(&self.chunks, &mut strips));
            (shown.sight, shown.strip_count) = (sight, strips.len() as u32);
            bytes += shown.strips.write::<Strip>(gpu, &strips);
        }
        if shown.strip_count > 0 {
            let uniform = Uniform::new(source, transform, (PICK_KIND << 24 | id) + 1);
            bytes += shown.uniform.write(gpu, &[uniform]);
        }
        bytes
    }
}

impl TileLayers {
    /// The images that drawn layers use. Some may repeat.
    pub fn textures(&self) -> impl Iterator<Item = TextureRef> {
        let drawn = self.layers.values().filter(|layer| layer.is_drawn());
        drawn.flat_map(|layer| layer.palette.images()).copied().filter(|it| it.id().is_some())
    }

    /// The layer with this id in the picking pass, if the id is a layer's.
    pub fn picked(&self, id: u32) -> Option<Entity> {
        self.drawn.get((id & 0xff_ffff) as usize).copied().filter(|_| id >> 24 == PICK_KIND)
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
        let mut calls = 0;
        for entity in ids.iter().map(|&id| self.drawn[id as usize]) {
            let layer = &self.layers[&(entity.index(), entity)];
            let Some(shown) = layer.shown.get(index).filter(|it| it.strip_count > 0) else {
                continue;
            };
            let is_grid = shown.sight.is_some_and(|sight| sight.is_grid);
            let slots = pipeline::slots_for(layer.palette.images().len());
            let buffers =
                [&view.uniform, shown.uniform.get(), layer.chunks.buffer(), layer.looks.get()];
            let variant = Variant { key, phase, slots, is_grid };
            TilePipelines::of(gpu).pipeline(gpu, variant).bind(gpu, pass, buffers);
            pass.set_vertex_buffer(0, shown.strips.get().slice(..));
            for (group, images) in (0..).zip(&layer.images) {
                pass.set_bind_group(1, images, &[]);
                pass.draw(Strip::vertices(group, is_grid), 0..shown.strip_count);
                calls += 1;
            }
        }
        calls
    }
}

/// Uploads the chunks that changed, and puts the layers in the quads' order.
pub(crate) fn batch_tiles(
    (gpu, output): (Res<Gpu>, Res<Output>),
    components: Query<(Entity, &TileLayer, &WorldTransform, Option<&RenderLayer>)>,
    mut state: ResMut<TileLayers>,
    mut guests: ResMut<Guests>,
) {
    if output.target.is_none() {
        return;
    }
    let TileLayers { layers, drawn, chunks_built, uploaded_bytes, .. } = &mut *state;
    layers.retain(|&(_, entity), _| components.contains(entity));
    *chunks_built = 0;
    for (entity, component, transform, render_layer) in components.iter() {
        let layer = layers.entry((entity.index(), entity)).or_insert_with(|| Layer::new(&gpu));
        *chunks_built += layer.follow(&gpu, component);
        (layer.transform, layer.render_layer) =
            (transform.0, render_layer.map_or(0, |it| it.index));
    }
    *uploaded_bytes = u64::from(*chunks_built) * chunks::BYTES;

    drawn.clear();
    let mut list = Vec::new();
    for (id, (&(_, entity), layer)) in (0..).zip(layers.iter().filter(|it| it.1.is_drawn())) {
        let Affine3A { matrix3, translation } = layer.transform;
        let is_flat = matrix3.x_axis.z == 0.0 && matrix3.y_axis.z == 0.0;
        let sorting_layer = layer.source.sorting_layer;
        list.push(Guest { id, position: translation.into(), sorting_layer, is_flat });
        drawn.push(entity);
    }
    guests.set(GuestKind::TileLayer, &list);
}

/// Advances animated tiles, and finds the chunks that each view sees.
pub(crate) fn cull_tiles(
    (gpu, output, time): (Res<Gpu>, Res<Output>, Res<Time>),
    (views, textures): (Res<Views>, Res<Textures>),
    mut state: ResMut<TileLayers>,
) {
    if output.target.is_none() {
        return;
    }
    let TileLayers { layers, chunks_drawn, uploaded_bytes, .. } = &mut *state;
    *chunks_drawn = 0;
    for (id, layer) in (0..).zip(layers.values_mut().filter(|layer| layer.is_drawn())) {
        let Layer { palette, source, looks, images, .. } = layer;
        let is_stale = palette.take_growth() || textures.has_changed || views.canvases.has_changed;
        if is_stale {
            let view_of =
                |&image| Some(views.canvases.shown(image).unwrap_or(&textures.get(image)?.view));
            let all: Vec<_> = palette.images().iter().map(view_of).collect();
            let (pipelines, slots) = (TilePipelines::of(&gpu), pipeline::slots_for(all.len()));
            *images = all.chunks(SLOTS).map(|it| pipelines.bind_images(&gpu, slots, it)).collect();
        }
        if let Some(new) = palette.refresh(source, &textures, time.elapsed(), is_stale) {
            *uploaded_bytes += looks.write(&gpu, new);
        }
        layer.shown.truncate(views.all.len());
        for (index, view) in views.all.iter().enumerate() {
            *uploaded_bytes += layer.show(&gpu, id, index, view);
            *chunks_drawn += layer.shown[index].chunk_count;
        }
    }
    // Hidden layers miss the news of textures, so they look again when they are next drawn.
    layers.values_mut().filter(|layer| !layer.is_drawn()).for_each(|it| it.palette.invalidate());
}
