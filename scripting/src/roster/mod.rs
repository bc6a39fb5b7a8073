//! Works out which script objects must be created, changed or destroyed to match the world's
//! script slots. `ScriptSet.cs` carries that out.

mod changes;

use std::{collections::BTreeSet, mem, sync::Arc};

use filbert_ecs::{LayoutVersion, Tick, prelude::*, reflect::Value};
use filbert_scene::{Hierarchy, ScriptSlot, Scripts, StableId, StableIds};

use self::changes::{Changes, Order};
use crate::{ScriptAssembly, ScriptClass, fields, host::wire::Writer};

/// What C# knows a script by. A destroyed script's id is used again once it is released.
pub(crate) type ScriptId = u32;

/// What was last seen of one slot whose class exists.
#[derive(Clone)]
struct Seen {
    class: usize,
    /// None until the slot is first enabled.
    id: Option<ScriptId>,
    /// Whether the slot and its entity are enabled.
    is_called: bool,
    /// Shared, since each snapshot copies the roster.
    fields: Arc<Value>,
}

/// What was last seen of one entity.
#[derive(Clone, Default)]
struct Holder {
    entity: Entity,
    /// None if its slots must be looked at again.
    was_disabled: Option<bool>,
    /// The last `refresh` that found it.
    round: u64,
    slots: Vec<Seen>,
}

#[derive(Clone, Default)]
pub(crate) struct Roster {
    /// Entities with slots in row order, and whether each is disabled.
    rows: Vec<(Entity, bool)>,
    /// By the entity's index.
    holders: Vec<Holder>,
    /// Slots that have gone since `refresh`, and that no holder has any more.
    displaced: Vec<Seen>,
    /// By class.
    orders: Vec<Order>,
    round: u64,
    /// Edits up to this tick have been noted.
    noted: Tick,
    layout: LayoutVersion,
    /// Whether `refresh` is due whatever the layout.
    is_due: bool,
    /// The ids of destroyed scripts, until they are released.
    destroyed_ids: Vec<ScriptId>,
    free_ids: Vec<ScriptId>,
    next_id: ScriptId,
    /// The classes that have a script to call, in order.
    pub active_classes: Vec<u32>,
    missing_classes: BTreeSet<String>,
    misfit_fields: BTreeSet<(usize, String)>,
}

impl Roster {
    /// Whether slots were edited, or scripted entities came, went or moved, since `refresh`.
    pub fn is_stale(&mut self, world: &mut World) -> bool {
        if !self.layout.is_of(world) {
            // Another world's change ticks say nothing about what was seen.
            self.holders.iter_mut().for_each(|holder| holder.was_disabled = None);
            self.is_due = true;
            if self.noted >= world.tick() {
                self.noted = world.advance_tick();
            }
        }
        let mut was_edited = false;
        let edited = world.query_filtered::<Entity, (Changed<Scripts>, IncludeDisabled)>();
        for entity in edited.since(self.noted).iter() {
            was_edited = true;
            if let Some(holder) = self.holders.get_mut(entity.index() as usize) {
                holder.was_disabled = None;
            }
        }
        if was_edited {
            self.noted = world.advance_tick();
        }
        let has_moved = self.layout.update(world);
        let rows = || scripted(world).map(|(entity, _, disabled)| (entity, disabled));
        mem::take(&mut self.is_due)
            || was_edited
            || has_moved && !rows().eq(self.rows.iter().copied())
    }

    /// Frees the ids of the scripts that C# has finished destroying, and returns them.
    pub fn release_ids(&mut self) -> &[ScriptId] {
        let first = self.free_ids.len();
        self.free_ids.append(&mut self.destroyed_ids);
        &self.free_ids[first..]
    }

    /// A restore brings back old slots with their old change ticks, and empties C#'s orders.
    pub fn invalidate(&mut self) {
        self.is_due = true;
        self.orders.clear();
        self.holders.iter_mut().for_each(|holder| holder.was_disabled = None);
    }

    /// Renumbers the classes for new code. A script whose class is gone is forgotten, as C# has.
    /// The `unstarted` will be given their saved values again, and the rest those of new fields.
    pub fn migrate(&mut self, old: &ScriptAssembly, new: &ScriptAssembly, unstarted: &[ScriptId]) {
        let unstarted = BTreeSet::from_iter(unstarted.iter().copied().map(Some));
        let held = self.holders.iter_mut().map(|holder| &mut holder.slots);
        for slots in held.chain([&mut self.displaced]) {
            slots.retain_mut(|seen| {
                let before = &old.classes()[seen.class];
                let Some(index) = new.class_index(&before.name) else {
                    self.destroyed_ids.extend(seen.id);
                    return false;
                };
                seen.class = index;
                if let Value::Struct(given) = Arc::make_mut(&mut seen.fields) {
                    let is_running = !unstarted.contains(&seen.id);
                    given.retain(|(name, _)| {
                        is_running && new.classes()[index].inherits(before, name)
                    });
                }
                true
            });
        }
        (self.missing_classes, self.misfit_fields) = Default::default();
        self.invalidate();
    }

    /// The message that brings C# into step with the world. It reads only the slots that are new
    /// or edited, or whose entity was switched on or off.
    pub fn refresh(&mut self, world: &World, assembly: Option<&ScriptAssembly>) -> Vec<u8> {
        let mut changes = Changes::default();
        self.orders.resize_with(assembly.map_or(0, |it| it.classes().len()), Order::default);
        self.orders.iter_mut().for_each(Order::begin);
        self.round += 1;
        let mut rows = Vec::with_capacity(self.rows.len());
        for row @ (entity, _, disabled) in scripted(world) {
            rows.push((entity, disabled));
            if self.holder(entity).was_disabled != Some(disabled) {
                let lost = self.look_at(world, assembly, row, &mut changes);
                changes.destroy(lost);
            }
            let holder = &mut self.holders[entity.index() as usize];
            (holder.was_disabled, holder.round) = (Some(disabled), self.round);
            for seen in holder.slots.iter().filter(|seen| seen.is_called) {
                seen.id.into_iter().for_each(|id| self.orders[seen.class].push(id));
            }
        }
        changes.destroy(self.displaced.drain(..));
        for (entity, _) in mem::replace(&mut self.rows, rows) {
            let holder = &mut self.holders[entity.index() as usize];
            if holder.round != self.round {
                changes.destroy(mem::take(holder).slots);
            }
        }
        self.destroyed_ids.extend(changes.destroyed.iter().map(|&(_, id)| id));
        let active = (0..).zip(&self.orders).filter(|(_, order)| !order.is_empty());
        self.active_classes = active.map(|(class, _)| class).collect();
        changes.into_message(&self.orders)
    }

    /// The message that creates the new scripts in one tree, in the middle of a stage. They join
    /// the calling order at the next `refresh`, which also destroys those whose slots have gone.
    /// If the root has just lost a slot, it was the first of the class `removed`.
    pub fn admit(
        &mut self,
        world: &World,
        assembly: &ScriptAssembly,
        root: Entity,
        removed: Option<usize>,
    ) -> Vec<u8> {
        let (mut changes, mut lost) = (Changes::default(), Vec::new());
        if let Some(holder) =
            self.holders.get_mut(root.index() as usize).filter(|it| it.entity == root)
            && let Some(first) = holder.slots.iter().position(|seen| Some(seen.class) == removed)
        {
            lost.push(holder.slots.remove(first));
        }
        for (entity, _) in world.resource::<Hierarchy>().into_iter().flat_map(|it| it.subtree(root))
        {
            let Some(scripts) = world.get::<Scripts>(entity) else { continue };
            let row = (entity, scripts, world.has::<Disabled>(entity));
            if self.holders.get(entity.index() as usize).is_none_or(|it| it.entity != entity) {
                self.rows.push((entity, row.2));
            }
            lost.extend(self.look_at(world, Some(assembly), row, &mut changes));
            self.holder(entity).was_disabled = None;
            self.is_due = true;
        }
        let leaving = Vec::from_iter(lost.iter().filter_map(|seen| seen.id));
        self.displaced.append(&mut lost);
        if leaving.is_empty() && changes.created.is_empty() && changes.values.is_empty() {
            return Vec::new();
        }
        let mut message = Writer::default();
        message.list(&leaving, |message, &id| message.write(id));
        [message.0, changes.into_message(&[])].concat()
    }

    #[inline]
    fn holder(&mut self, entity: Entity) -> &mut Holder {
        let index = entity.index() as usize;
        if self.holders.len() <= index {
            self.holders.resize_with(index + 1, Holder::default);
        }
        let holder = &mut self.holders[index];
        if holder.entity != entity {
            self.displaced
                .extend(mem::replace(holder, Holder { entity, ..Holder::default() }).slots);
        }
        holder
    }

    /// Notes what one entity's slots are now, and returns those that it has lost.
    fn look_at(
        &mut self,
        world: &World,
        assembly: Option<&ScriptAssembly>,
        (entity, scripts, disabled): (Entity, &Scripts, bool),
        changes: &mut Changes,
    ) -> Vec<Seen> {
        let mut old = mem::take(&mut self.holder(entity).slots);
        let mut new = Vec::with_capacity(scripts.slots.len());
        for (place, slot) in scripts.slots.iter().enumerate() {
            let Some((index, class)) = self.find_class(slot, assembly) else { continue };
            let alike = scripts.slots[place..].iter().filter(|it| it.class == slot.class).count();
            let mut seen = match find_seen(&old, index, slot, alike) {
                Some(position) => old.remove(position),
                None => Seen { class: index, id: None, is_called: false, fields: Arc::default() },
            };
            seen.is_called = slot.enabled && !disabled;
            if seen.is_called {
                let id = *seen.id.get_or_insert_with(|| {
                    let id = self.new_id();
                    changes.created.push((index, id, entity));
                    id
                });
                if let Some(values) = self.changed_values(world, class, &mut seen, slot) {
                    changes.values.push((id, values));
                }
            }
            new.push(seen);
        }
        self.holder(entity).slots = new;
        old
    }

    /// The message that destroys every script.
    pub fn dismiss(mut self) -> Vec<u8> {
        let mut changes = Changes::default();
        changes.destroy(self.displaced);
        for (entity, _) in self.rows {
            changes.destroy(mem::take(&mut self.holders[entity.index() as usize].slots));
        }
        self.orders.iter_mut().for_each(Order::begin);
        changes.into_message(&self.orders)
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

    /// The slot's values that C# hasn't had yet, so that editing one in play resets no other.
    fn changed_values(
        &mut self,
        world: &World,
        class: &ScriptClass,
        seen: &mut Seen,
        slot: &ScriptSlot,
    ) -> Option<Writer> {
        if *seen.fields == slot.fields {
            return None;
        }
        let before = mem::replace(&mut seen.fields, Arc::new(slot.fields.clone()));
        let by_stable_id = |id| world.resource::<StableIds>()?.entity(StableId(id));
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
            if self.misfit_fields.insert((seen.class, path.clone())) {
                let class = &class.name;
                log::warn!(
                    "the value saved for {class}.{path} doesn't fit the field's type, so it is not used"
                );
            }
        }
        let mut values = Writer::default();
        values.list(&changed, |values, (field, value)| {
            values.text(&field.name);
            fields::write_value(values, value, &field.shape);
        });
        (!changed.is_empty()).then_some(values)
    }
}

/// The place of what was last seen of a slot, which is the first of `alike` slots of its class. If
/// some of those have gone, its values tell which it is.
fn find_seen(old: &[Seen], class: usize, slot: &ScriptSlot, alike: usize) -> Option<usize> {
    let places = || (0..old.len()).filter(|&place| old[place].class == class);
    let gone = places().count().saturating_sub(alike);
    let same = places().take(gone + 1).find(|&place| *old[place].fields == slot.fields);
    same.or_else(|| places().next())
}

pub(crate) fn scripted(world: &World) -> impl Iterator<Item = (Entity, &Scripts, bool)> {
    world.iter_filtered::<(Entity, &Scripts, Has<Disabled>), IncludeDisabled>()
}
