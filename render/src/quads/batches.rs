//! Cutting sorted quads into draw calls, each with a set of texture slots.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use rustc_hash::FxHashMap;

use super::guests::GuestKind;
use super::instance::{Detail, QuadGroup};
use super::material::Coat;
use super::pipeline::{Needs, QuadPipelines, Shading};
use crate::Gpu;
use crate::cameras::Canvases;
use crate::instances::SLOT_BITS;
use crate::materials::GpuMaterial;
use crate::textures::{TextureRef, Textures};

/// Paints that are not texture slots, as in `quad.wgsl`.
const PLAIN: u32 = 254;
const CIRCLE: u32 = 255;
/// Marks an instance as being in the buffer of runs.
pub(super) const IN_RUN: u32 = 1 << SLOT_BITS;
const PAINT_SHIFT: u32 = 24;
/// The filter's bit in a texture's sampling, as in `window.wgsl`.
const NEAREST: u32 = 1 << 28;
/// So many plain sprites in a row are worth a draw call of their own.
const LEAST_PLAIN: u32 = 1024;

/// The buffer that a drawn quad came from, and its place there.
pub(crate) enum Origin {
    Sprite(u32),
    Circle(u32),
    Run(u32),
}

impl Origin {
    /// From the first word of an [`Entry`].
    pub fn of(word: u32) -> Self {
        let place = word & (IN_RUN - 1);
        match word >> PAINT_SHIFT {
            CIRCLE => Self::Circle(place),
            _ if word & IN_RUN != 0 => Self::Run(place),
            _ => Self::Sprite(place),
        }
    }
}

/// One quad's turn to be drawn. A texture's slot depends on the quads before it, so it is kept
/// here and not in the instance.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// The instance's place in its buffer, and above it the paint.
    instance_and_paint: u32,
    sampling: u32,
}

/// One turn in the order.
pub(super) enum Step {
    /// Starts one tilted sorting layer, or any number of flat ones. Steps before any are flat.
    Band { is_tilted: bool },
    /// A draw call, with its textures as a place in [`Batches::textures`].
    Quads { entries: Range<u32>, textures: usize, shading: Shading },
    /// A draw call of sprites that have a material.
    Coated { entries: Range<u32>, coat: Coat },
    /// The ids of guests that follow each other, as places in [`Batches::guests`].
    Guests { kind: GuestKind, ids: Range<usize> },
}

#[derive(Default)]
pub(super) struct Batches {
    entries: Vec<Entry>,
    pub steps: Vec<Step>,
    pub textures: Vec<wgpu::BindGroup>,
    pub guests: Vec<u32>,
    /// How many texture slots every call binds.
    slots: u32,
    /// The calls' bind groups by their textures, since a new order often needs the same ones.
    groups: FxHashMap<Vec<wgpu::TextureView>, wgpu::BindGroup>,
}

impl Batches {
    pub fn slots(&self) -> u32 {
        self.slots
    }

    pub fn rebuild<'a>(
        &'a mut self,
        gpu: &'a Gpu,
        textures: &'a Textures,
        canvases: &'a Canvases,
    ) -> Builder<'a> {
        self.entries.clear();
        self.steps.clear();
        self.guests.clear();
        let (bound, by_group, views, closed, start, plain_start, needs, is_tilted) =
            Default::default();
        let batches = self;
        Builder {
            batches,
            gpu,
            textures,
            canvases,
            bound,
            by_group,
            views,
            closed,
            start,
            plain_start,
            needs,
            is_tilted,
        }
    }

    /// Frees the entries, which only a rebuild needs.
    pub fn rest(&mut self) {
        self.entries = Vec::new();
    }
}

/// Takes quads in drawing order.
pub(super) struct Builder<'a> {
    batches: &'a mut Batches,
    gpu: &'a Gpu,
    textures: &'a Textures,
    canvases: &'a Canvases,
    /// The paint and sampling of each texture in the open batch.
    bound: FxHashMap<TextureRef, (u32, u32)>,
    /// The same for each group of sprites, without hashing, and the batch that it holds for.
    by_group: Vec<(usize, (u32, u32))>,
    views: Vec<wgpu::TextureView>,
    /// The textures of each finished batch.
    closed: Vec<Vec<wgpu::TextureView>>,
    /// The first entry that no step has yet.
    start: u32,
    /// From this entry on, all are plain sprites.
    plain_start: u32,
    /// Of the plain sprites so far.
    needs: Needs,
    /// Of the open band.
    is_tilted: bool,
}

impl<'a> Builder<'a> {
    /// Flat layers need not be announced, but for one that follows a tilted layer.
    pub fn begin_layer(&mut self, is_tilted: bool) {
        if std::mem::replace(&mut self.is_tilted, is_tilted) || is_tilted {
            self.end_call();
            self.batches.steps.push(Step::Band { is_tilted });
        }
    }

    pub fn push_circle(&mut self, instance: u32) {
        self.push(instance, (CIRCLE, 0));
    }

    #[inline]
    pub fn push_sprite(&mut self, instance: u32, number: usize, group: &QuadGroup) {
        let paint = match self.by_group.get(number) {
            Some(&(batch, paint)) if batch == self.closed.len() => paint,
            _ => {
                let paint = self.paint(group.texture);
                if matches!(group.detail, Detail::Whole | Detail::Region) {
                    self.needs.regions |= group.detail == Detail::Region;
                    self.needs.nearest |= paint.1 & NEAREST != 0;
                }
                self.by_group.resize(self.by_group.len().max(number + 1), (usize::MAX, paint));
                self.by_group[number] = (self.closed.len(), paint);
                paint
            }
        };
        match group.detail {
            Detail::General | Detail::Material(_) => self.push(instance, paint),
            Detail::Whole | Detail::Region => self.push_plain(instance, paint),
        }
    }

    pub fn push_coated(&mut self, instance: u32, id: TextureRef, material: Arc<GpuMaterial>) {
        self.end_call();
        let texture = id.id().and_then(|_| self.textures.get(id));
        self.push_plain(instance, texture.map_or((PLAIN, 0), |texture| (0, texture.sampling)));
        let texture = texture.map(|it| self.canvases.shown(id).unwrap_or(&it.view).clone());
        let (coat, end) = (Coat { material, texture }, self.len());
        match self.batches.steps.last_mut() {
            Some(Step::Coated { entries, coat: last }) if last.is(&coat) => entries.end = end,
            _ => self.batches.steps.push(Step::Coated { entries: end - 1..end, coat }),
        }
        (self.start, self.plain_start) = (end, end);
    }

    pub fn push_textured(&mut self, instance: u32, texture: TextureRef) {
        let paint = self.paint(texture);
        self.push(instance, paint);
    }

    pub fn push_guest(&mut self, kind: GuestKind, id: u32) {
        self.end_call();
        let Batches { steps, guests, .. } = &mut *self.batches;
        guests.push(id);
        match steps.last_mut() {
            Some(Step::Guests { kind: last, ids }) if *last == kind => ids.end += 1,
            _ => steps.push(Step::Guests { kind, ids: guests.len() - 1..guests.len() }),
        }
    }

    fn paint(&mut self, texture: TextureRef) -> (u32, u32) {
        let paint = match texture.id().is_none() {
            true => None,
            false => self.bound.get(&texture).copied().or_else(|| self.bind(texture)),
        };
        paint.unwrap_or((PLAIN, 0))
    }

    fn len(&self) -> u32 {
        self.batches.entries.len() as u32
    }

    fn push(&mut self, instance: u32, paint: (u32, u32)) {
        if self.len() - self.plain_start >= LEAST_PLAIN {
            self.end_call();
        }
        self.push_plain(instance, paint);
        self.plain_start = self.len();
    }

    fn push_plain(&mut self, instance: u32, (paint, sampling): (u32, u32)) {
        let instance_and_paint = instance | paint << PAINT_SHIFT;
        self.batches.entries.push(Entry { instance_and_paint, sampling });
    }

    fn bind(&mut self, id: TextureRef) -> Option<(u32, u32)> {
        let texture = self.textures.get(id)?;
        if self.views.len() == self.gpu.texture_slots() as usize {
            self.close();
        }
        let paint = (self.views.len() as u32, texture.sampling);
        self.views.push(self.canvases.shown(id).unwrap_or(&texture.view).clone());
        self.bound.insert(id, paint);
        Some(paint)
    }

    fn end_call(&mut self) {
        let (end, textures) = (self.len(), self.closed.len());
        let goes_alone = self.plain_start == self.start || end - self.plain_start >= LEAST_PLAIN;
        let split = if goes_alone { self.plain_start } else { end };
        let parts =
            [(self.start..split, Shading::General), (split..end, Shading::Plain(self.needs))];
        for (entries, shading) in parts.into_iter().filter(|part| !part.0.is_empty()) {
            self.batches.steps.push(Step::Quads { entries, textures, shading });
        }
        (self.start, self.plain_start) = (end, end);
    }

    fn close(&mut self) {
        self.end_call();
        self.closed.push(std::mem::take(&mut self.views));
        self.bound.clear();
    }

    /// Makes the draw calls, and returns the entries that they refer to.
    #[expect(clippy::mutable_key_type, reason = "a texture view hashes by its identity")]
    pub fn finish(mut self) -> &'a [Entry] {
        if !self.batches.entries.is_empty() {
            self.close();
        }
        let Self { batches, gpu, closed, .. } = self;
        let mut old_groups = std::mem::take(&mut batches.groups);
        // The first batch is the fullest.
        let slots = QuadPipelines::slots_for(gpu, closed.first().map_or(0, Vec::len));
        if std::mem::replace(&mut batches.slots, slots) != slots {
            old_groups.clear();
        }
        batches.textures.clear();
        for views in closed {
            let group = batches.groups.entry(views).or_insert_with_key(|views| {
                let bind = || QuadPipelines::of(gpu).bind_textures(gpu, slots, views);
                old_groups.remove(views).unwrap_or_else(bind)
            });
            batches.textures.push(group.clone());
        }
        &batches.entries
    }
}
