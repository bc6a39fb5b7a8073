//! The system that sorts the quads and builds their draw lists.

use filbert_ecs::prelude::*;
use filbert_ecs::profile::Scopes;
use filbert_scene::{Circle, Sprite};

use super::batches::{Batches, FROM_SOURCE};
use super::draw::{DrawList, ViewDrawList};
use super::instance::QuadKind;
use super::layers::{SortingLayers, ViewOrder};
use super::sort::{RadixSorter, SortItem};
use super::{ExternalItems, QuadDrawLists, SourceQuads};
use crate::cameras::Views;
use crate::gpu::MirroredBuffer;
use crate::instances::Instances;
use crate::materials::MaterialCache;
use crate::textures::TextureCache;
use crate::{Gpu, Output};

/// The top two bits of a [`SortItem`]'s id give its kind, and are zero for a sprite. The rest are
/// its slot or index.
const KIND_MASK: u32 = 3 << 30;
const CIRCLE: u32 = 1 << 30;
const SOURCE: u32 = 2 << 30;
const EXTERNAL: u32 = 3 << 30;

impl QuadDrawLists {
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

/// The items to sort, and the textures and materials that they refer to.
#[derive(SystemParam)]
pub(crate) struct QuadInputs<'w> {
    sprites: Res<'w, Instances<Sprite>>,
    circles: Res<'w, Instances<Circle>>,
    source_quads: Res<'w, SourceQuads>,
    externals: ResMut<'w, ExternalItems>,
    textures: Res<'w, TextureCache>,
    materials: ResMut<'w, MaterialCache>,
}

/// Sorts and batches the quads again, if anything changed that could affect their order.
pub(crate) fn sort_quads(
    gpu: Res<Gpu>,
    output: Res<Output>,
    views: Res<Views>,
    pool: &Pool,
    scopes: &Scopes,
    inputs: QuadInputs,
    mut state: ResMut<QuadDrawLists>,
) {
    if output.target.is_none() {
        return;
    }
    let QuadInputs { sprites, circles, source_quads, mut externals, textures, mut materials } =
        inputs;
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
