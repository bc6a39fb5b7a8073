//! Tracks the world's script slots, to work out which script objects must be created, updated or
//! destroyed. `ScriptSet.cs` applies the resulting changes.

mod changes;
mod order;
mod rows;

use std::{cell::Cell, collections::BTreeSet, mem, sync::Arc};

use filbert_ecs::{
    LayoutVersion, RowPosition, Tick,
    prelude::*,
    reflect::{Encoder, Value},
};
use filbert_scene::{Hierarchy, ScriptSlot, Scripts, StableId, StableIds};
use rustc_hash::FxHashMap;

use self::{
    changes::{Changes, Created, SavedValues},
    order::Order,
    rows::{ClassFilter, Rows, StaleRow},
};
use crate::{
    ScriptAssembly, ScriptClass, fields,
    messages::{ScriptId, SharedBytes},
};

/// The last known state of a script slot whose class exists.
#[derive(Clone)]
struct TrackedSlot {
    class: usize,
    /// The script's id, or `None` until the slot is first enabled.
    id: Option<ScriptId>,
    /// Whether the slot and its entity are enabled.
    is_called: bool,
    /// The slot's saved values as C# last received them. They are shared, since each snapshot
    /// clones the tracker.
    fields: Arc<Value>,
}

/// The last known state of an entity's script slots.
#[derive(Clone, Default)]
struct TrackedEntity {
    entity: Entity,
    /// Whether the entity was disabled when its slots were last read, or `None` if they must be
    /// read again.
    was_disabled: Option<bool>,
    /// The number of the last `refresh` that found the entity.
    refresh_count: u64,
    slots: Vec<TrackedSlot>,
}

#[derive(Clone, Default)]
pub(crate) struct SlotTracker {
    /// The entities with slots, as of the last `refresh`.
    rows: Rows,
    /// The entities whose slots have been added or edited since then.
    edited: Vec<Entity>,
    /// The rows that the next `refresh` must look at, in order. `is_stale` finds them.
    stale_rows: Vec<StaleRow>,
    /// Each entity's slots, by the entity's index.
    entities: Vec<TrackedEntity>,
    /// Slots that have been removed since the last `refresh`, whose scripts are still to be
    /// destroyed.
    orphaned_slots: Vec<TrackedSlot>,
    /// Each class's update order, by the class's index.
    orders: Vec<Order>,
    refresh_count: u64,
    /// Edits of `Scripts` up to this change tick have been handled.
    last_tick: Tick,
    layout: LayoutVersion,
    /// Whether the next `refresh` must look at every row.
    is_invalid: bool,
    /// The ids of destroyed scripts, until they are released.
    destroyed_ids: Vec<ScriptId>,
    free_ids: Vec<ScriptId>,
    next_id: ScriptId,
    /// The classes that have a script to call, in ascending order.
    pub active_classes: Vec<u32>,
    /// By class, the saved values of its latest new script, and their encoding. A prefab's
    /// instances all have the same values, so they share both.
    latest_values: FxHashMap<usize, (Arc<Value>, Option<SharedBytes>)>,
    /// The classes and fields that have been warned about, so that each warning is logged once.
    missing_classes: BTreeSet<String>,
    mismatched_fields: BTreeSet<(usize, String)>,
}

impl SlotTracker {
    /// Whether slots were edited, or scripted entities were added, removed or moved, since
    /// `refresh`. If so, the caller must call that next.
    pub fn is_stale(&mut self, world: &mut World) -> bool {
        if !self.layout.is_of(world) {
            // This is a different world, so its change ticks can't be compared with the last one's.
            self.entities.iter_mut().for_each(|entry| entry.was_disabled = None);
            self.is_invalid = true;
            if self.last_tick >= world.tick() {
                self.last_tick = world.advance_tick();
            }
        }
        let mut was_edited = false;
        let edited = world.query_filtered::<Entity, (Changed<Scripts>, IncludeDisabled)>();
        for entity in edited.since(self.last_tick).iter() {
            was_edited = true;
            self.edited.push(entity);
            if let Some(entry) = self.entities.get_mut(entity.index() as usize) {
                entry.was_disabled = None;
            }
        }
        if was_edited {
            self.last_tick = world.advance_tick();
        }
        let (has_moved, is_invalid) = (self.layout.update(world), mem::take(&mut self.is_invalid));
        if !has_moved && !is_invalid && self.edited.is_empty() {
            return false;
        }
        self.rows.compare(world, is_invalid, &mut self.stale_rows);
        // An edited entity that has a new row has just been listed.
        let in_place = self.edited.iter().filter_map(|&entity| {
            let position = world.row_position(entity)?;
            let is_in_place = !is_invalid && self.rows.get(position)?.0 == entity;
            is_in_place.then_some(StaleRow { position, entity: Some(entity) })
        });
        self.stale_rows.extend(in_place);
        self.stale_rows.sort_by_key(|row| row.position);
        self.stale_rows.dedup_by_key(|row| row.position);
        is_invalid || !self.edited.is_empty() || !self.stale_rows.is_empty()
    }

    /// Frees the ids of the scripts that C# has finished destroying, and returns them.
    pub fn release_ids(&mut self) -> &[ScriptId] {
        let first = self.free_ids.len();
        self.free_ids.append(&mut self.destroyed_ids);
        &self.free_ids[first..]
    }

    /// Makes the next `refresh` read every slot. A restore needs this, since it brings back old
    /// slots with their old change ticks, and empties C#'s update orders.
    pub fn invalidate(&mut self) {
        self.is_invalid = true;
        self.orders.clear();
        self.entities.iter_mut().for_each(|entry| entry.was_disabled = None);
    }

    /// Renumbers the classes after a hot reload, and forgets the scripts whose class is gone, which
    /// C# has dropped too. The `unstarted` scripts will be sent all of their saved values again,
    /// and the others only the values of new fields.
    pub fn migrate(&mut self, old: &ScriptAssembly, new: &ScriptAssembly, unstarted: &[ScriptId]) {
        let unstarted = BTreeSet::from_iter(unstarted.iter().copied().map(Some));
        let slot_lists = self.entities.iter_mut().map(|entry| &mut entry.slots);
        for slots in slot_lists.chain([&mut self.orphaned_slots]) {
            slots.retain_mut(|tracked| {
                let before = &old.classes()[tracked.class];
                let Some(index) = new.class_index(&before.name) else {
                    self.destroyed_ids.extend(tracked.id);
                    return false;
                };
                tracked.class = index;
                if let Value::Struct(given) = Arc::make_mut(&mut tracked.fields) {
                    let is_running = !unstarted.contains(&tracked.id);
                    given.retain(|(name, _)| {
                        is_running && new.classes()[index].inherits(before, name)
                    });
                }
                true
            });
        }
        (self.latest_values, self.missing_classes, self.mismatched_fields) = Default::default();
        self.invalidate();
    }

    /// Returns the message that brings C# up to date with the world. It visits only the stale rows,
    /// and reads only the slots that are new or edited, or whose entity was enabled or disabled.
    pub fn refresh(&mut self, world: &World, assembly: Option<&ScriptAssembly>) -> Vec<u8> {
        let mut changes = Changes::default();
        self.orders.resize_with(assembly.map_or(0, |it| it.classes().len()), Order::default);
        self.refresh_count += 1;
        let mut stale_rows = mem::take(&mut self.stale_rows);
        // The entities that may have gone: those that were in the stale rows, and the edited ones.
        let mut displaced = Vec::with_capacity(stale_rows.len() + self.edited.len());
        for row in &stale_rows {
            let Some((entity, classes)) = self.rows.get(row.position) else { continue };
            displaced.push(entity);
            let classes = classes.classes(self.orders.len());
            classes.for_each(|class| self.orders[class].clear_row(row.position));
        }
        displaced.append(&mut self.edited);
        for StaleRow { position, entity } in stale_rows.drain(..) {
            match entity {
                Some(entity) => self.refresh_row(world, assembly, (position, entity), &mut changes),
                None => self.rows.truncate(position),
            }
        }
        self.stale_rows = stale_rows;
        changes.destroy(self.orphaned_slots.drain(..));
        for entity in displaced {
            let entry = self.entities.get_mut(entity.index() as usize);
            if let Some(entry) = entry.filter(|it| it.refresh_count != self.refresh_count) {
                changes.destroy(mem::take(entry).slots);
            }
        }
        self.destroyed_ids.extend(changes.destroyed.iter().map(|it| it.id));
        let message = changes.into_message(&mut self.orders);
        let active = (0..).zip(&self.orders).filter(|(_, order)| !order.is_empty());
        self.active_classes = active.map(|(class, _)| class).collect();
        message
    }

    /// Records the entity that a row now holds, and adds its scripts to the update orders.
    fn refresh_row(
        &mut self,
        world: &World,
        assembly: Option<&ScriptAssembly>,
        (position, entity): (RowPosition, Entity),
        changes: &mut Changes,
    ) {
        let disabled = world.has::<Disabled>(entity);
        if self.entry(entity).was_disabled != Some(disabled) {
            let scripts = world.get(entity).expect("its table has the component");
            let lost = self.read_slots(world, assembly, (entity, scripts, disabled), changes);
            changes.destroy(lost);
        }
        let entry = &mut self.entities[entity.index() as usize];
        (entry.was_disabled, entry.refresh_count) = (Some(disabled), self.refresh_count);
        let mut classes = ClassFilter::default();
        for tracked in entry.slots.iter().filter(|tracked| tracked.is_called) {
            classes.insert(tracked.class);
            tracked.id.into_iter().for_each(|id| self.orders[tracked.class].add(position, id));
        }
        self.rows.set(position, entity, classes);
    }

    /// Writes the message that creates the new scripts in one subtree in the middle of a stage, or
    /// nothing if no script has changed. They join the update order at the next `refresh`, which
    /// also destroys the scripts whose slots are gone.
    ///
    /// If the root has just lost a slot, it was the first one of the class `removed`.
    pub fn create_added(
        &mut self,
        world: &World,
        assembly: &ScriptAssembly,
        root: Entity,
        removed: Option<usize>,
        message: &mut Encoder,
    ) {
        let (mut changes, mut lost) = (Changes::default(), Vec::new());
        if let Some(entry) =
            self.entities.get_mut(root.index() as usize).filter(|it| it.entity == root)
            && let Some(first) =
                entry.slots.iter().position(|tracked| Some(tracked.class) == removed)
        {
            lost.push(entry.slots.remove(first));
        }
        for (entity, _) in world.resource::<Hierarchy>().into_iter().flat_map(|it| it.subtree(root))
        {
            let Some(scripts) = world.get::<Scripts>(entity) else { continue };
            let row = (entity, scripts, world.has::<Disabled>(entity));
            lost.extend(self.read_slots(world, Some(assembly), row, &mut changes));
            self.entry(entity).was_disabled = None;
            self.edited.push(entity);
        }
        changes.removed.extend(lost.iter().filter_map(|tracked| tracked.id));
        self.orphaned_slots.append(&mut lost);
        if !(changes.removed.is_empty() && changes.created.is_empty() && changes.values.is_empty())
        {
            changes.write(message);
        }
    }

    /// The entry for an entity. If its index belonged to an entity that is gone, that one's slots
    /// are queued for destruction.
    #[inline]
    fn entry(&mut self, entity: Entity) -> &mut TrackedEntity {
        let index = entity.index() as usize;
        if self.entities.len() <= index {
            self.entities.resize_with(index + 1, TrackedEntity::default);
        }
        let entry = &mut self.entities[index];
        if entry.entity != entity {
            self.orphaned_slots.extend(
                mem::replace(entry, TrackedEntity { entity, ..TrackedEntity::default() }).slots,
            );
        }
        entry
    }

    /// Reads one entity's slots, records their changes, and returns the slots that it has lost.
    fn read_slots(
        &mut self,
        world: &World,
        assembly: Option<&ScriptAssembly>,
        (entity, scripts, disabled): (Entity, &Scripts, bool),
        changes: &mut Changes,
    ) -> Vec<TrackedSlot> {
        let mut old = mem::take(&mut self.entry(entity).slots);
        let mut new = Vec::with_capacity(scripts.slots.len());
        for (place, slot) in scripts.slots.iter().enumerate() {
            let Some((index, class)) = self.find_class(slot, assembly) else { continue };
            let same_class =
                scripts.slots[place..].iter().filter(|it| it.class == slot.class).count();
            let mut tracked = match find_tracked(&old, index, slot, same_class) {
                Some(position) => old.remove(position),
                None => {
                    TrackedSlot { class: index, id: None, is_called: false, fields: Arc::default() }
                }
            };
            tracked.is_called = slot.enabled && !disabled;
            if tracked.is_called {
                let id = *tracked.id.get_or_insert_with(|| {
                    let id = self.new_id();
                    changes.created.push(Created { id, class: index as u32, entity });
                    id
                });
                if let Some(members) = self.changed_values(world, class, &mut tracked, slot) {
                    changes.values.push(SavedValues { id, members });
                }
            }
            new.push(tracked);
        }
        self.entry(entity).slots = new;
        old
    }

    /// Returns the message that destroys every script.
    pub fn destroy_all(mut self) -> Vec<u8> {
        let mut changes = Changes::default();
        changes.destroy(self.orphaned_slots);
        for entity in self.rows.entities().chain(self.edited) {
            let entry = self.entities.get_mut(entity.index() as usize);
            changes.destroy(entry.map(mem::take).unwrap_or_default().slots);
        }
        self.orders.fill_with(Order::default);
        changes.into_message(&mut self.orders)
    }

    fn new_id(&mut self) -> ScriptId {
        self.free_ids.pop().unwrap_or_else(|| {
            self.next_id += 1;
            self.next_id - 1
        })
    }

    fn find_class<'a>(
        &mut self,
        slot: &ScriptSlot,
        assembly: Option<&'a ScriptAssembly>,
    ) -> Option<(usize, &'a ScriptClass)> {
        let name = &slot.class;
        if let Some(assembly) = assembly
            && let Some(index) = assembly.class_index(name)
        {
            return Some((index, &assembly.classes()[index]));
        }
        // A slot has no class until one is picked in the inspector.
        if !name.is_empty() && !self.missing_classes.contains(name) {
            self.missing_classes.insert(name.clone());
            let classes = assembly.map_or(&[][..], ScriptAssembly::classes);
            let hint = classes.iter().find(|class| class.resembles(name));
            let hint = hint.map(|class| format!(" (is it {}?)", class.name)).unwrap_or_default();
            log::warn!("script class {name} was not found{hint}; its saved values are kept");
        }
        None
    }

    /// Encodes the slot's values that C# hasn't received yet. Unchanged values are left out, so
    /// that editing one field during play doesn't reset the others.
    fn changed_values(
        &mut self,
        world: &World,
        class: &ScriptClass,
        tracked: &mut TrackedSlot,
        slot: &ScriptSlot,
    ) -> Option<SharedBytes> {
        if *tracked.fields == slot.fields {
            return None;
        }
        let is_new = *tracked.fields == Value::default();
        if let Some((fields, encoded)) = self.latest_values.get(&tracked.class)
            && is_new
            && **fields == slot.fields
        {
            tracked.fields = fields.clone();
            return encoded.clone();
        }
        let before = mem::replace(&mut tracked.fields, Arc::new(slot.fields.clone()));
        let depends_on_world = Cell::new(false);
        let by_stable_id = |id| {
            depends_on_world.set(true);
            world.resource::<StableIds>()?.entity(StableId(id))
        };
        let mut changed = Vec::new();
        for (field, default) in class.settable() {
            let saved = fields::saved(field, &slot.fields);
            if saved == fields::saved(field, &before) {
                continue;
            }
            let value = fields::fit(saved.unwrap_or(default), &field.shape, default, &by_stable_id);
            changed.extend(value.map(|value| (field, value)));
        }
        for path in class.misfits(&slot.fields) {
            if self.mismatched_fields.insert((tracked.class, path.clone())) {
                let class = &class.name;
                log::warn!(
                    "the value saved for {class}.{path} doesn't fit the field's type, so it is not used"
                );
            }
        }
        let mut members = Encoder::new();
        members.length(changed.len());
        for (field, value) in &changed {
            members.text(&field.name);
            value.encode(&mut members);
        }
        let encoded = (!changed.is_empty()).then(|| SharedBytes::from(members.as_bytes()));
        if is_new && !depends_on_world.get() {
            self.latest_values.insert(tracked.class, (tracked.fields.clone(), encoded.clone()));
        }
        encoded
    }
}

/// Finds the index in `old` of the tracked slot that `slot` corresponds to. `same_class` counts
/// `slot` and the later slots of its class. If some slots of that class were removed, the saved
/// values tell which tracked slot is this one.
fn find_tracked(
    old: &[TrackedSlot],
    class: usize,
    slot: &ScriptSlot,
    same_class: usize,
) -> Option<usize> {
    let places = || (0..old.len()).filter(|&place| old[place].class == class);
    let gone = places().count().saturating_sub(same_class);
    let same = places().take(gone + 1).find(|&place| *old[place].fields == slot.fields);
    same.or_else(|| places().next())
}

/// Each entity that has script slots, in row order, and whether it is disabled.
pub(crate) fn scripted_entities(world: &World) -> impl Iterator<Item = (Entity, &Scripts, bool)> {
    world.iter_filtered::<(Entity, &Scripts, Has<Disabled>), IncludeDisabled>()
}
