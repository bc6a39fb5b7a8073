//! Sprites and shapes: quads that share one pipeline and one back-to-front order.

mod batches;
mod guests;
mod instance;
mod layers;
mod material;
mod overlay;
mod particles;
mod pipeline;
mod runs;
mod sort;
mod sources;

pub(crate) use batches::Origin;
use batches::{Batches, IN_RUN, Step};
use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{Circle, Sprite};
pub(crate) use guests::{Guest, GuestKind, Guests};
use instance::Detail;
use layers::{Order, SortingLayers};
pub(crate) use overlay::{Overlay, upload_overlay};
pub(crate) use particles::gather_particles;
use pipeline::{QuadPipelines, Shading, Variant};
pub(crate) use runs::{QuadRuns, UploadRuns, upload_runs};
use sort::{Item, Sorter};
pub use sources::{QuadSource, QuadWriter, add_quad_source};
pub(crate) use sources::{Watch, gather_debug_lines, refresh_runs};

use crate::cameras::Views;
use crate::gpu::{Idle, MirroredBuffer, PassKey, Phase};
use crate::instances::Instances;
use crate::lights::ViewLighting;
use crate::materials::Materials;
use crate::textures::Textures;
use crate::{Gpu, Output};

/// One order in which to draw the quads, cut into draw calls.
struct QuadList {
    /// What it was last sorted by.
    order: Option<Order>,
    batches: Batches,
    entries: MirroredBuffer,
}

/// How one view draws the quads.
#[derive(Clone, Copy)]
struct Choice {
    list: usize,
    /// Whether parts of one quad can be nearer than others in perspective.
    foreshortens: bool,
}

/// A list for each order that this frame's cameras need. Most cameras share one.
#[derive(Default)]
pub(crate) struct QuadLists {
    lists: Vec<QuadList>,
    /// By view.
    chosen: Vec<Option<Choice>>,
    sorter: Sorter,
    idle: Idle,
    layers: SortingLayers,
    /// The epoch of the materials that the lists hold, if they hold any.
    materials_epoch: Option<u64>,
    pub sprites: u32,
    pub circles: u32,
    pub other_quads: u32,
    pub uploaded_bytes: u64,
}

/// What a sorted item is, above its slot or number.
const KIND: u32 = 3 << 30;
const CIRCLE: u32 = 1 << 30;
const RUN: u32 = 2 << 30;
const GUEST: u32 = 3 << 30;

impl QuadLists {
    /// Records a view's draw calls and returns their number. `buffers` are its uniform, the
    /// sprites, the circles and the runs. In each phase, `draw_guests` is given the ids of the
    /// guests whose turn it is, and returns its own number of calls. So does `reset_depth`, which
    /// takes depth back to what it was before the first quad.
    pub fn draw(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass<'_>,
        (key, view, lit): (PassKey, usize, &ViewLighting),
        buffers: [&wgpu::Buffer; 4],
        mut draw_guests: impl FnMut(&mut wgpu::RenderPass<'_>, Phase, GuestKind, &[u32]) -> u32,
        mut reset_depth: impl FnMut(&mut wgpu::RenderPass<'_>) -> u32,
    ) -> u32 {
        let Some(&Some(Choice { list, foreshortens })) = self.chosen.get(view) else { return 0 };
        let QuadList { batches, entries, .. } = &self.lists[list];
        let bands = batches.steps.chunk_by(|_, next| !matches!(next, Step::Band { .. }));
        let turns = bands.flat_map(|band| {
            let is_tilted = matches!(band[0], Step::Band { is_tilted: true });
            phases(key, is_tilted).iter().map(move |&phase| (band, phase))
        });
        let (mut calls, mut has_left_depth) = (0, false);
        for (band, phase) in turns {
            // One layer's quads must hide nothing of the next.
            if has_left_depth {
                calls += reset_depth(pass);
            }
            has_left_depth =
                matches!(phase, Phase::BlendNearer | Phase::Pick { writes_depth: true });
            let allows_plain = phase == Phase::Blend && !foreshortens;
            let mut bound = None;
            for step in band {
                match step {
                    Step::Band { .. } => {}
                    Step::Quads { entries: range, textures, shading } => {
                        let shading = match *shading {
                            Shading::Plain(_) if !allows_plain => Shading::General,
                            shading => shading,
                        };
                        if bound.replace(shading) != Some(shading) {
                            let variant = Variant { key, slots: batches.slots(), phase, shading };
                            QuadPipelines::of(gpu).pipeline(gpu, variant).bind(gpu, pass, buffers);
                            pass.set_vertex_buffer(0, entries.get().slice(..));
                        }
                        pass.set_bind_group(1, &batches.textures[*textures], &[]);
                        pass.draw(0..4, range.clone());
                        calls += 1;
                    }
                    Step::Coated { entries: range, coat } => {
                        coat.bind(gpu, pass, (key, phase), buffers, lit);
                        pass.set_vertex_buffer(0, entries.get().slice(..));
                        pass.draw(0..4, range.clone());
                        (calls, bound) = (calls + 1, None);
                    }
                    Step::Guests { kind, ids } => {
                        calls += draw_guests(pass, phase, *kind, &batches.guests[ids.clone()]);
                        bound = None;
                    }
                }
            }
        }
        calls
    }

    /// Gives each view a list, and returns the order that each list needs.
    fn choose(&mut self, gpu: &Gpu, views: &Views) -> Vec<Order> {
        let mut orders = Vec::new();
        self.chosen.clear();
        self.chosen.extend(views.all.iter().map(|view| {
            let order = self.layers.order(view);
            view.frame.can_see().then(|| {
                let list = orders.iter().position(|&known| known == order).unwrap_or_else(|| {
                    orders.push(order);
                    orders.len() - 1
                });
                let distance = view.frame.clip_from_world.row(3);
                Choice { list, foreshortens: distance.x != 0.0 || distance.y != 0.0 }
            })
        }));
        self.lists.resize_with(orders.len(), || QuadList {
            order: None,
            batches: Batches::default(),
            entries: MirroredBuffer::new(gpu, "quad order", wgpu::BufferUsages::VERTEX, 1024),
        });
        orders
    }
}

/// Parallel planes are ordered exactly by the sort, and would only fight over depth. Tilted quads
/// may cross. Then depth finds the nearest opaque pixel, the sort settles ties with it, and whatever
/// is nearer still must be translucent.
fn phases(key: PassKey, is_tilted: bool) -> &'static [Phase] {
    match (key == PassKey::PICK, is_tilted) {
        (true, false) => &[Phase::Pick { writes_depth: false }],
        (true, true) => &[Phase::Pick { writes_depth: true }],
        (false, false) => &[Phase::Blend],
        (false, true) => &[Phase::OpaqueDepth, Phase::BlendAtDepth, Phase::BlendNearer],
    }
}

/// Sorts the quads again, if something happened that could change their order.
pub(crate) fn sort_quads(
    (gpu, output, views, pool): (Res<Gpu>, Res<Output>, Res<Views>, &Pool),
    (sprites, circles, runs): (Res<Instances<Sprite>>, Res<Instances<Circle>>, Res<QuadRuns>),
    (textures, mut guests): (Res<Textures>, ResMut<Guests>),
    (mut materials, scopes): (ResMut<Materials>, &Scopes),
    mut state: ResMut<QuadLists>,
) {
    if output.target.is_none() {
        return;
    }
    let state = &mut *state;
    state.uploaded_bytes = 0;
    let changes =
        sprites.changes.union(circles.changes).union(runs.changes).union(guests.take_changes());
    if changes.regrouped() {
        state.layers = SortingLayers::default();
        let of_runs = runs.visible().map(|(_, key)| &key.group);
        for group in sprites.groups_in_use().chain(circles.groups_in_use()).chain(of_runs) {
            state.layers.add(group.sorting_layer, group.is_flat);
        }
        for (_, guest) in guests.all() {
            state.layers.add(guest.sorting_layer, guest.is_flat);
        }
    }
    let has_reloaded = state.materials_epoch.take_if(|epoch| *epoch != materials.epoch).is_some();
    let is_stale =
        changes.regrouped() || has_reloaded || textures.has_changed || views.canvases.has_changed;

    let mut has_sorted = false;
    for (order, list) in state.choose(&gpu, &views).into_iter().zip(&mut state.lists) {
        if list.order.replace(order) == Some(order)
            && !is_stale
            && !changes.moved_along(order.axes())
        {
            continue;
        }
        has_sorted = true;
        let (runs, guests): (Vec<_>, Vec<_>) = (runs.visible().collect(), guests.all().collect());
        let number = |item: &Item| (item.what & !KIND) as usize;
        let (sprite_groups, circle_groups) = (sprites.groups(), circles.groups());
        let layer_of = |item: &Item| match item.what & KIND {
            CIRCLE => circle_groups[item.group as usize].sorting_layer,
            RUN => runs[number(item)].1.group.sorting_layer,
            GUEST => guests[number(item)].1.sorting_layer,
            _ => sprite_groups[item.group as usize].sorting_layer,
        };
        let layers = &state.layers;
        let item = |what, position, group| {
            let item = Item { depth: 0, what, group };
            Item { depth: order.key(position, || layers.is_tilted(layer_of(&item))), ..item }
        };
        // Ties stay in this order. So at equal depth sprites cover circles, as in Hazel.
        let items = &mut state.sorter.items;
        items.clear();
        items.extend((GUEST..).zip(&guests).map(|(what, (_, g))| item(what, g.position, 0)));
        items.extend(circles.visible().map(|(slot, k)| item(slot | CIRCLE, k.position, k.group)));
        items.extend(sprites.visible().map(|(slot, key)| item(slot, key.position, key.group)));
        items.extend((RUN..).zip(&runs).map(|(what, (_, key))| item(what, key.position, 0)));

        state.sorter.sort_by(pool, |item| item.depth);
        if layers.are_several() {
            state.sorter.sort_by(pool, |item| layer_of(item).abs_diff(i16::MIN).into());
        }

        let mut builder = list.batches.rebuild(&gpu, &textures, &views.canvases);
        (state.sprites, state.circles, state.other_quads) = (0, 0, 0);
        let mut layer = None;
        for item in &state.sorter.items {
            if order.has_tilted() && layer != Some(layer_of(item)) {
                layer = Some(layer_of(item));
                builder.begin_layer(layers.is_tilted(layer_of(item)));
            }
            match item.what & KIND {
                CIRCLE => {
                    builder.push_circle(item.what & !KIND);
                    state.circles += 1;
                }
                RUN => {
                    for (place, texture) in runs[number(item)].0.quads() {
                        builder.push_textured(place | IN_RUN, texture);
                        state.other_quads += 1;
                    }
                }
                GUEST => {
                    let (kind, guest) = guests[number(item)];
                    builder.push_guest(kind, guest.id);
                }
                _ => {
                    let group = &sprite_groups[item.group as usize];
                    if let Detail::Material(material) = group.detail {
                        state.materials_epoch = Some(materials.epoch);
                        let Some(material) = materials.get(&gpu, scopes, material) else {
                            continue;
                        };
                        builder.push_coated(item.what, group.texture, material);
                    } else {
                        builder.push_sprite(item.what, item.group as usize, group);
                    }
                    state.sprites += 1;
                }
            }
        }
        state.uploaded_bytes += list.entries.write(&gpu, builder.finish());
    }
    if state.idle.has_rested(has_sorted) {
        state.sorter = Sorter::default();
        for list in &mut state.lists {
            list.batches.rest();
            list.entries.forget();
        }
    }
}
