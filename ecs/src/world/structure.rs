//! Spawning and despawning entities, and adding and removing their components.
//!
//! Each operation makes the world consistent before it drops a value or runs a hook's commands.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::ops::Range;

use super::{State, World};
use crate::component::{Bundle, Component, ComponentId, Components};
use crate::names::short_type_name;
use crate::storage::{Edge, Location, Plan, Table, TableId};
use crate::{Entity, WorldError};

/// Rows past a table's end that a spawn plan's bundle has been written to. They become entities
/// when this is dropped, so an iterator that panics loses nothing.
struct WrittenRows<'w> {
    state: &'w mut State,
    plan: &'w Plan,
    rows: Range<usize>,
}

impl Drop for WrittenRows<'_> {
    #[inline]
    fn drop(&mut self) {
        let State { tables, slots, tick, .. } = self.state;
        // SAFETY: with what the bundle requires, the rows are whole.
        unsafe {
            tables[self.plan.target].write_required(self.plan, self.rows.clone());
            tables.spawn_rows(self.plan.target, self.rows.len(), slots);
        }
        tables[self.plan.target].stamp_appended(self.plan, self.rows.start, *tick);
    }
}

impl World {
    #[inline]
    pub(super) fn locate(&self, entity: Entity) -> Result<Location, WorldError> {
        match self.state.slots.locate(entity) {
            Some(at) => Ok(at),
            None => Err(WorldError::NoSuchEntity(entity)),
        }
    }

    #[inline]
    pub(super) fn plan(
        &mut self,
        edge: Edge,
        from: TableId,
        ids: impl FnOnce(&mut Components) -> Vec<ComponentId>,
    ) -> usize {
        self.caches.plans.find(edge, from, &mut self.components, &mut self.state.tables, ids)
    }

    #[inline]
    pub(super) fn insert_plan<B: Bundle>(&mut self, from: TableId) -> usize {
        self.plan(Edge::Insert(TypeId::of::<B>()), from, B::ids)
    }

    #[inline]
    pub(super) fn remove_plan<B: Bundle>(&mut self, from: TableId) -> usize {
        self.plan(Edge::Remove(TypeId::of::<B>()), from, B::ids)
    }

    /// Makes an entity with these components.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: B) -> Entity {
        let plan_number = self.insert_plan::<B>(TableId::EMPTY);
        let (plan, state) = (&self.caches.plans[plan_number], &mut self.state);
        // SAFETY: the bundle and what it requires fill the new row at once.
        let entity = unsafe {
            let (entity, row) = state.tables.spawn_row(plan.target, &mut state.slots);
            let table = &state.tables[plan.target];
            bundle.write_new(B::columns(table, &plan.writes), row);
            table.write_required(plan, row..row + 1);
            table.stamp_inserted(plan, row, state.tick);
            entity
        };
        if self.hooks.any() {
            self.announce_added(entity, plan_number);
            self.flush_hooks();
        }
        entity
    }

    /// Makes an entity for each bundle, and returns them. It is faster than a call for each.
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> &[Entity] {
        let mut bundles = bundles.into_iter();
        let plan = self.insert_plan::<B>(TableId::EMPTY);
        let table = self.caches.plans[plan].target;
        let first = self.state.tables[table].len();
        while let Some(bundle) = bundles.next() {
            let expected = bundles.size_hint().0.saturating_add(1);
            self.state.slots.reserve(expected);
            self.state.tables.reserve(table, expected);
            let (plan, state) = (&self.caches.plans[plan], &mut self.state);
            let (start, end) = (state.tables[table].len(), state.tables[table].capacity());
            let columns = B::columns(&state.tables[table], &plan.writes);
            let mut written = WrittenRows { state, plan, rows: start..start + 1 };
            // SAFETY: the plan is this bundle's, and the rows are within the capacity.
            unsafe {
                bundle.write_new(columns, start);
                for (row, bundle) in (start + 1..end).zip(&mut bundles) {
                    bundle.write_new(columns, row);
                    written.rows.end = row + 1;
                }
            }
            if written.rows.end < end {
                break;
            }
        }
        if !self.hooks.watches_any(self.state.tables[table].components()) {
            return &self.state.tables[table].entities()[first..];
        }
        let mut entities = std::mem::take(&mut self.caches.entities);
        entities.clear();
        entities.extend_from_slice(&self.state.tables[table].entities()[first..]);
        entities.iter().for_each(|&entity| self.announce_added(entity, plan));
        self.flush_hooks();
        self.caches.entities = entities;
        &self.caches.entities
    }

    /// Makes the entities that [`EntityIds`](crate::EntityIds) promised.
    #[inline]
    pub(crate) fn spawn_promised(&mut self) {
        for _ in 0..self.state.slots.take_promised() {
            // SAFETY: the empty table has no values to write.
            unsafe { self.state.tables.spawn_row(TableId::EMPTY, &mut self.state.slots) };
        }
    }

    /// Destroys an entity and drops its components. The last row of its table takes its place.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), WorldError> {
        let at = self.locate(entity)?;
        let hooked = self.hooks.any();
        if hooked {
            self.announce_despawn(entity, at.table);
        }
        // SAFETY: hooks move no rows, so the entity is still there; its values get parked.
        unsafe {
            self.state.tables.despawn_row(entity, at, &mut self.state.slots);
            self.state.tables[at.table].drop_parked(1);
        }
        if hooked {
            self.flush_hooks();
        }
        Ok(())
    }

    /// Adds components, replacing any that the entity has of the same types.
    #[inline]
    pub fn insert<B: Bundle>(&mut self, entity: Entity, bundle: B) -> Result<(), WorldError> {
        let at = self.locate(entity)?;
        let plan = self.insert_plan::<B>(at.table);
        // SAFETY: the plan is this bundle's, from the entity's table.
        unsafe {
            self.insert_planned(entity, at, plan, |table, plan, row| {
                bundle.write(table, &plan.writes, row)
            })
        };
        Ok(())
    }

    /// Adds or replaces one component.
    #[inline]
    pub fn insert_one(
        &mut self,
        entity: Entity,
        component: impl Component,
    ) -> Result<(), WorldError> {
        self.insert(entity, (component,))
    }

    /// What `write` returns is dropped when the world is consistent.
    ///
    /// # Safety
    /// The entity is at `at`, `plan` inserts from there, and `write` fills the plan's `writes`
    /// without panicking.
    #[inline]
    pub(super) unsafe fn insert_planned<Replaced>(
        &mut self,
        entity: Entity,
        at: Location,
        plan_number: usize,
        write: impl FnOnce(&Table, &Plan, usize) -> Replaced,
    ) {
        let hooked = self.hooks.any();
        if hooked {
            self.announce_replaced(entity, plan_number);
        }
        let (plan, state) = (&self.caches.plans[plan_number], &mut self.state);
        // SAFETY: by the contract; hooks move no rows, and the new values are written at once.
        let row = unsafe {
            let row = state.tables.move_row(entity, at, plan, &mut state.slots);
            state.tables[plan.target].write_required(plan, row..row + 1);
            row
        };
        let replaced = write(&state.tables[plan.target], plan, row);
        state.tables[plan.target].stamp_inserted(plan, row, state.tick);
        if hooked {
            self.announce_added(entity, plan_number);
            self.flush_hooks();
        }
        drop(replaced);
    }

    /// Drops those of the components `B` that the entity has.
    #[inline]
    pub fn remove<B: Bundle>(&mut self, entity: Entity) -> Result<(), WorldError> {
        let at = self.locate(entity)?;
        let plan = self.remove_plan::<B>(at.table);
        // SAFETY: the plan removes from the entity's table, and the parked values are dropped.
        unsafe { self.remove_planned(entity, at, plan, |table, plan| table.drop_removed(plan, 1)) };
        Ok(())
    }

    /// Removes one component and returns it.
    #[inline]
    pub fn remove_one<T: Component>(&mut self, entity: Entity) -> Result<T, WorldError> {
        let at = self.locate(entity)?;
        let plan = self.remove_plan::<(T,)>(at.table);
        let Some(&column) = self.caches.plans[plan].removed.first() else {
            return Err(WorldError::MissingComponent { entity, component: short_type_name::<T>() });
        };
        // SAFETY: the plan removes from the entity's table, and parks just the `T` that is taken.
        Ok(unsafe {
            self.remove_planned(entity, at, plan, |table, _| {
                table.column_at(column).base().cast::<T>().add(table.len()).read()
            })
        })
    }

    /// `dispose` is given the table where the removed values are parked.
    ///
    /// # Safety
    /// The entity is at `at`, and `plan` removes from there.
    #[inline]
    pub(super) unsafe fn remove_planned<R>(
        &mut self,
        entity: Entity,
        at: Location,
        plan_number: usize,
        dispose: impl FnOnce(&Table, &Plan) -> R,
    ) -> R {
        let hooked = self.hooks.any();
        if hooked {
            self.announce_removed(entity, at.table, plan_number);
        }
        let (plan, state) = (&self.caches.plans[plan_number], &mut self.state);
        // SAFETY: by the contract; hooks move no rows, and a removal adds no values.
        unsafe { state.tables.move_row(entity, at, plan, &mut state.slots) };
        let result = dispose(&state.tables[at.table], plan);
        if hooked {
            self.flush_hooks();
        }
        result
    }
}
