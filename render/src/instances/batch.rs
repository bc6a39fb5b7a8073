//! The system that brings an [`Instances`] resource up to date with its entities.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use filbert_animation::SheetFrame;
use filbert_ecs::prelude::*;
use filbert_scene::{SpriteMaterial, WorldTransform};

use super::groups::GroupInterner;
use super::keys::StoredKey;
use super::upload::BLOCK_BYTES;
use super::{Drawable, DrawnEntities, Instances, KeyChanges};
use crate::{Gpu, Output};

/// The optional components that change how a sprite is drawn.
#[derive(SystemParam)]
pub(crate) struct SpriteOverrides<'w> {
    frames: Query<'w, &'static SheetFrame>,
    materials: Query<'w, &'static SpriteMaterial>,
    removed_frames: Removed<'w, SheetFrame>,
    removed_materials: Removed<'w, SpriteMaterial>,
}

/// Updates the instances of `D` whose entities changed, and uploads their blocks.
pub(crate) fn batch<D: Drawable>(
    gpu: Res<Gpu>,
    output: Res<Output>,
    pool: &Pool,
    mut entities: DrawnEntities<D>,
    SpriteOverrides { frames, materials, removed_frames, removed_materials }: SpriteOverrides,
    mut instances: ResMut<Instances<D>>,
) {
    let was_up_to_date = entities.begin_frame(&output);
    if output.target.is_none() {
        return;
    }
    let (all, changed) = (&entities.all, &entities.changed);
    let Instances { slots, keys, groups, in_use, buffer, uploader, uploaded_blocks, .. } =
        &mut *instances;

    if was_up_to_date {
        let lost_overrides = removed_frames.iter().chain(removed_materials.iter());
        for entity in entities.structural_changes().chain(lost_overrides) {
            match all.get(entity) {
                Some(_) => slots.mark_dirty_or_insert(entity),
                None => slots.remove(entity),
            }
        }
        // Marking runs in parallel, but inserting can't. New entities take a second, serial pass.
        let has_new_entities = AtomicBool::new(false);
        changed.par_iter().for_each(|entity| {
            if !slots.mark_dirty(entity) && !has_new_entities.load(Relaxed) {
                has_new_entities.store(true, Relaxed);
            }
        });
        if has_new_entities.into_inner() {
            changed.iter().for_each(|entity| slots.mark_dirty_or_insert(entity));
        }
    } else {
        slots.clear();
    }

    // A full scan handles the first frame, and entities that were disabled or lost their transform.
    let count = all.count();
    if slots.len() != count {
        slots.retain(|entity| all.get(entity).is_some());
        all.iter().for_each(|(entity, ..)| slots.insert_if_absent(entity));
    }
    let slot_count = slots.len();

    let mut changes = KeyChanges::default();
    // Unused groups are never removed one by one. Instead, the table is rebuilt once it has far
    // more groups than there are instances.
    if groups.all().len() > 2 * slot_count + 1024 {
        *groups = GroupInterner::default();
        slots.mark_all_dirty();
        changes = KeyChanges::GROUPS;
    }
    if slots.take_layout_changed() {
        changes = KeyChanges::GROUPS;
    }
    keys.resize(slot_count, StoredKey::HIDDEN);
    if buffer.reserve(&gpu, (slot_count.div_ceil(Instances::<D>::PER_BLOCK) * BLOCK_BYTES) as u64) {
        slots.mark_all_dirty();
    }

    // If no entity has one of these components, skip looking it up for each entity.
    let frames = (!frames.is_empty()).then_some(&frames);
    let materials = (!materials.is_empty()).then_some(&materials);
    let dirty = slots.take_dirty_blocks(keys);
    uploaded_blocks.clear();
    uploaded_blocks.extend(dirty.iter().map(|block| block.index));
    let uploaded_bytes = (dirty.len() * BLOCK_BYTES) as u64;
    changes = changes.union(uploader.write(&gpu, pool, buffer.get(), dirty, |block, bytes| {
        let mut changes = KeyChanges::default();
        let destinations = bytes.chunks_exact_mut(size_of::<D::Instance>());
        for ((&entity, key), destination) in
            block.entities.iter().zip(&mut *block.keys).zip(destinations)
        {
            let new =
                all.get(entity).and_then(|(_, drawable, WorldTransform(transform), layer)| {
                    let animated =
                        frames.and_then(|it| drawable.with_sheet_frame(transform, it.get(entity)?));
                    let (drawable, transform) =
                        animated.as_ref().map_or((drawable, transform), |it| (&it.0, &it.1));
                    let instance = drawable.instance(transform, layer.copied().unwrap_or_default());
                    destination.copy_from_slice(bytemuck::bytes_of(&instance));
                    let mut group = drawable.group(transform).filter(|_| transform.is_finite())?;
                    if let Some(sprite_material) = materials.and_then(|it| it.get(entity)) {
                        group = D::with_material(group, sprite_material.material);
                    }
                    let group = groups.intern(group, key.group);
                    Some(StoredKey { position: transform.translation.into(), group })
                });
            let old = std::mem::replace(key, new.unwrap_or(StoredKey::HIDDEN));
            changes = changes.union(KeyChanges::between(&old.to_visible(), &key.to_visible()));
        }
        changes
    }));
    if changes.groups_changed() {
        groups.commit();
        in_use.clear();
        in_use.resize(groups.all().len(), false);
        for key in keys.iter().filter_map(|key| key.to_visible()) {
            in_use[key.group as usize] = true;
        }
    }

    (instances.changes, instances.uploaded_bytes) = (changes, uploaded_bytes);
    if slot_count < count && !std::mem::replace(&mut instances.has_overflowed, true) {
        log::warn!("this GPU can hold only {slot_count} of the {count} {}", D::NAME);
    }
}
