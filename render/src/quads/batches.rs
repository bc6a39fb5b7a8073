//! Splits sorted quads into draw calls, and assigns their textures to slots.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::external::ExternalKind;
use super::instance::{QuadGroup, QuadKind};
use super::material::SpriteMaterialBinding;
use super::pipeline::{QuadPipelines, QuadShader, SimpleFeatures};
use crate::Gpu;
use crate::cameras::RenderTextures;
use crate::instances::SLOT_BITS;
use crate::materials::GpuMaterial;
use crate::textures::{TextureCache, TextureRef};

/// Reserved values of an entry's texture slot, as in `instance.wgsl`.
const UNTEXTURED: u32 = 254;
const CIRCLE: u32 = 255;
/// Marks an entry whose instance is in the buffer of [`SourceQuads`](super::SourceQuads).
pub(super) const FROM_SOURCE: u32 = 1 << SLOT_BITS;
const SLOT_SHIFT: u32 = 24;
/// The bit of a texture's sampling that selects the nearest filter, as in `sampling.wgsl`.
const NEAREST: u32 = 1 << 28;
/// The fewest consecutive simple sprites that get a draw call of their own, with the simple shader.
const MIN_SIMPLE_BATCH: u32 = 1024;

/// The buffer that a drawn quad came from, and its index in that buffer.
pub(crate) enum QuadOrigin {
    Sprite(u32),
    Circle(u32),
    Source(u32),
}

impl QuadOrigin {
    /// Decodes the first word of a [`DrawEntry`].
    pub fn from_word(word: u32) -> Self {
        let index = word & (FROM_SOURCE - 1);
        match word >> SLOT_SHIFT {
            CIRCLE => Self::Circle(index),
            _ if word & FROM_SOURCE != 0 => Self::Source(index),
            _ => Self::Sprite(index),
        }
    }
}

/// One quad in the draw order. A texture's slot depends on the quads drawn before it, so the slot
/// is stored here rather than in the instance.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct DrawEntry {
    /// The instance's index in its buffer, with the texture slot in the top byte.
    instance_and_slot: u32,
    sampling: u32,
}

/// One step of drawing a sorted list.
pub(super) enum DrawCommand {
    /// Starts one tilted sorting layer, or any number of flat ones. A list's commands before its
    /// first `BeginLayers` are for flat layers.
    BeginLayers { is_tilted: bool },
    /// A draw call. `textures` is an index into [`Batches::textures`].
    Quads { entries: Range<u32>, textures: usize, shader: QuadShader },
    /// A draw call of sprites that have a material.
    MaterialQuads { entries: Range<u32>, binding: SpriteMaterialBinding },
    /// Consecutive external items of one kind. `ids` is a range of [`Batches::external_ids`].
    External { kind: ExternalKind, ids: Range<usize> },
}

/// A sorted list of quads, as draw commands.
#[derive(Default)]
pub(super) struct Batches {
    entries: Vec<DrawEntry>,
    pub commands: Vec<DrawCommand>,
    pub textures: Vec<wgpu::BindGroup>,
    pub external_ids: Vec<u32>,
    /// How many texture slots every call binds.
    slots: u32,
    /// The bind groups by the textures in them. They are cached, since a new order often needs the
    /// same ones.
    bind_groups: FxHashMap<Vec<wgpu::TextureView>, wgpu::BindGroup>,
}

impl Batches {
    pub fn slots(&self) -> u32 {
        self.slots
    }

    /// Clears the commands, and returns a builder for new ones.
    pub fn rebuild<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        textures: &'a TextureCache,
        render_textures: &'a RenderTextures,
    ) -> BatchBuilder<'a> {
        self.entries.clear();
        self.commands.clear();
        self.external_ids.clear();
        let (bound, by_group, views, finished, start, simple_start, features, is_tilted) =
            Default::default();
        let batches = self;
        BatchBuilder {
            batches,
            gpu,
            textures,
            render_textures,
            bound,
            by_group,
            views,
            finished,
            start,
            simple_start,
            features,
            is_tilted,
        }
    }

    /// Frees the entries, which only a rebuild needs.
    pub fn free_entries(&mut self) {
        self.entries = Vec::new();
    }
}

/// Builds [`Batches`] from quads that are pushed in drawing order. A batch is the quads that share
/// one bind group of textures, and it may take several draw calls.
pub(super) struct BatchBuilder<'a> {
    batches: &'a mut Batches,
    gpu: &'a Gpu,
    textures: &'a TextureCache,
    render_textures: &'a RenderTextures,
    /// The slot and sampling of each texture in the current batch.
    bound: FxHashMap<TextureRef, (u32, u32)>,
    /// The slot and sampling of each sprite group, which saves a hash look-up. Each is tagged with
    /// the batch that it is valid for.
    by_group: Vec<(usize, (u32, u32))>,
    /// The textures of the current batch, by slot.
    views: Vec<wgpu::TextureView>,
    /// The textures of each finished batch.
    finished: Vec<Vec<wgpu::TextureView>>,
    /// The first entry that no command covers yet.
    start: u32,
    /// All entries from this one on are simple sprites.
    simple_start: u32,
    /// The features that the simple sprites so far need.
    features: SimpleFeatures,
    /// Whether the current sorting layer is tilted.
    is_tilted: bool,
}

impl<'a> BatchBuilder<'a> {
    /// Starts a sorting layer. The call can be left out for a flat layer, unless it follows a
    /// tilted one.
    pub fn begin_layer(&mut self, is_tilted: bool) {
        if std::mem::replace(&mut self.is_tilted, is_tilted) || is_tilted {
            self.end_draw_call();
            self.batches.commands.push(DrawCommand::BeginLayers { is_tilted });
        }
    }

    pub fn push_circle(&mut self, instance: u32) {
        self.push(instance, (CIRCLE, 0));
    }

    #[inline]
    pub fn push_sprite(&mut self, instance: u32, group_id: usize, group: &QuadGroup) {
        let texture_slot = match self.by_group.get(group_id) {
            Some(&(batch, texture_slot)) if batch == self.finished.len() => texture_slot,
            _ => {
                let texture_slot = self.slot_for(group.texture);
                if matches!(group.kind, QuadKind::Whole | QuadKind::Region) {
                    self.features.regions |= group.kind == QuadKind::Region;
                    self.features.nearest |= texture_slot.1 & NEAREST != 0;
                }
                self.by_group
                    .resize(self.by_group.len().max(group_id + 1), (usize::MAX, texture_slot));
                self.by_group[group_id] = (self.finished.len(), texture_slot);
                texture_slot
            }
        };
        match group.kind {
            QuadKind::General | QuadKind::Material(_) => self.push(instance, texture_slot),
            QuadKind::Whole | QuadKind::Region => self.push_entry(instance, texture_slot),
        }
    }

    pub fn push_with_material(
        &mut self,
        instance: u32,
        id: TextureRef,
        material: Arc<GpuMaterial>,
    ) {
        self.end_draw_call();
        let texture = id.id().and_then(|_| self.textures.get(id));
        self.push_entry(instance, texture.map_or((UNTEXTURED, 0), |texture| (0, texture.sampling)));
        let texture =
            texture.map(|it| self.render_textures.sampled(id).unwrap_or(&it.view).clone());
        let (binding, end) = (SpriteMaterialBinding { material, texture }, self.len());
        match self.batches.commands.last_mut() {
            Some(DrawCommand::MaterialQuads { entries, binding: previous })
                if previous.is_same_as(&binding) =>
            {
                entries.end = end
            }
            _ => self
                .batches
                .commands
                .push(DrawCommand::MaterialQuads { entries: end - 1..end, binding }),
        }
        (self.start, self.simple_start) = (end, end);
    }

    pub fn push_textured(&mut self, instance: u32, texture: TextureRef) {
        let texture_slot = self.slot_for(texture);
        self.push(instance, texture_slot);
    }

    pub fn push_external(&mut self, kind: ExternalKind, id: u32) {
        self.end_draw_call();
        let Batches { commands, external_ids, .. } = &mut *self.batches;
        external_ids.push(id);
        match commands.last_mut() {
            Some(DrawCommand::External { kind: last, ids }) if *last == kind => ids.end += 1,
            _ => commands.push(DrawCommand::External {
                kind,
                ids: external_ids.len() - 1..external_ids.len(),
            }),
        }
    }

    /// The slot and sampling of a texture, which is added to the batch if need be.
    fn slot_for(&mut self, texture: TextureRef) -> (u32, u32) {
        let texture_slot = match texture.id().is_none() {
            true => None,
            false => self.bound.get(&texture).copied().or_else(|| self.bind_new(texture)),
        };
        texture_slot.unwrap_or((UNTEXTURED, 0))
    }

    fn len(&self) -> u32 {
        self.batches.entries.len() as u32
    }

    /// Pushes a quad that needs the general shader.
    fn push(&mut self, instance: u32, texture_slot: (u32, u32)) {
        if self.len() - self.simple_start >= MIN_SIMPLE_BATCH {
            self.end_draw_call();
        }
        self.push_entry(instance, texture_slot);
        self.simple_start = self.len();
    }

    fn push_entry(&mut self, instance: u32, (texture_slot, sampling): (u32, u32)) {
        let instance_and_slot = instance | texture_slot << SLOT_SHIFT;
        self.batches.entries.push(DrawEntry { instance_and_slot, sampling });
    }

    /// Gives a texture the next slot, and starts a new batch if none is free.
    fn bind_new(&mut self, id: TextureRef) -> Option<(u32, u32)> {
        let texture = self.textures.get(id)?;
        if self.views.len() == self.gpu.texture_slots() as usize {
            self.finish_batch();
        }
        let texture_slot = (self.views.len() as u32, texture.sampling);
        self.views.push(self.render_textures.sampled(id).unwrap_or(&texture.view).clone());
        self.bound.insert(id, texture_slot);
        Some(texture_slot)
    }

    /// Emits the commands for the pending entries. Trailing simple sprites get their own draw call
    /// if there are enough of them, or if nothing else is pending.
    fn end_draw_call(&mut self) {
        let (end, textures) = (self.len(), self.finished.len());
        let splits_simple =
            self.simple_start == self.start || end - self.simple_start >= MIN_SIMPLE_BATCH;
        let split = if splits_simple { self.simple_start } else { end };
        let parts = [
            (self.start..split, QuadShader::General),
            (split..end, QuadShader::Simple(self.features)),
        ];
        for (entries, shader) in parts.into_iter().filter(|part| !part.0.is_empty()) {
            self.batches.commands.push(DrawCommand::Quads { entries, textures, shader });
        }
        (self.start, self.simple_start) = (end, end);
    }

    fn finish_batch(&mut self) {
        self.end_draw_call();
        self.finished.push(std::mem::take(&mut self.views));
        self.bound.clear();
    }

    /// Creates the bind groups, and returns the entries that the commands refer to.
    #[expect(clippy::mutable_key_type, reason = "a texture view hashes by its identity")]
    pub fn finish(mut self) -> &'a [DrawEntry] {
        if !self.batches.entries.is_empty() {
            self.finish_batch();
        }
        let Self { batches, gpu, finished, .. } = self;
        let mut old_bind_groups = std::mem::take(&mut batches.bind_groups);
        // No batch has more textures than the first.
        let slots = QuadPipelines::slots_for(gpu, finished.first().map_or(0, Vec::len));
        if std::mem::replace(&mut batches.slots, slots) != slots {
            old_bind_groups.clear();
        }
        batches.textures.clear();
        for views in finished {
            let group = batches.bind_groups.entry(views).or_insert_with_key(|views| {
                let create = || QuadPipelines::of(gpu).bind_textures(gpu, slots, views);
                old_bind_groups.remove(views).unwrap_or_else(create)
            });
            batches.textures.push(group.clone());
        }
        &batches.entries
    }
}
