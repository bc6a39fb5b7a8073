//! Spawning and despawning entities, and adding and removing their components.
//!
//! Each operation makes the world consistent before it drops a value or runs a hook's commands.
#![allow(unsafe_code)]

use std::any::TypeId;
use std::mem::ManuallyDrop;
use std::ops::Range;

use super::{OldValues, State, World};
use crate::component::{Bundle, Component, ComponentId, Components};
use crate::misuse::{Inserted, LookedUp, Stored, Taken, checked};
use crate::names::short_type_name;
use crate::query::{SimdLevel, dispatch_simd};
use crate::storage::{Edge, Location, Plan, Table, TableId};
use crate::{Entity, WorldError};

/// Rows past a table's end into which bundles have been written. They become entities when this is
/// dropped, so nothing is lost if the iterator of bundles panics.
struct WrittenRows<'w> {
    state: &'w mut State,
    plan: &'w Plan,
    rows: Range<usize>,
}

impl Drop for WrittenRows<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the value's last use.
        unsafe { self.spawn() }
    }
}

impl WrittenRows<'_> {
    /// Does what dropping does, but inline, so that it uses the caller's vectors. Returns the
    /// table's new length.
    #[inline(always)]
    fn finish(self) -> usize {
        let mut written = ManuallyDrop::new(self);
        // SAFETY: the value is neither dropped nor spawned again.
        unsafe { written.spawn() };
        written.rows.end
    }

    /// # Safety
    /// It is called only once.
    #[inline(always)]
    unsafe fn spawn(&mut self) {
        let State { tables, slots, tick, .. } = self.state;
        // SAFETY: the rows are within the target's capacity and hold the bundle's values. The
        // required components fill the other columns before the rows are added.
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

    #[inline(always)]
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

    /// Whether following a plan would run a hook or log a removal.
    #[inline]
    fn is_hooked(&self, plan: usize) -> bool {
        self.hooks.any() && self.hooks.observes_any(&self.caches.plans[plan].touched)
    }

    /// Makes an entity with these components.
    #[inline]
    pub fn spawn<B: Bundle>(&mut self, bundle: checked!(B, Inserted<B>)) -> Entity {
        let plan_number = self.insert_plan::<B>(TableId::EMPTY);
        let (plan, state) = (&self.caches.plans[plan_number], &mut self.state);
        // SAFETY: the plan is this bundle's, and `spawn_row` makes room. The bundle and its
        // required components fill the new row before anything can see it.
        let entity = unsafe {
            let (entity, row) = state.tables.spawn_row(plan.target, &mut state.slots);
            let table = &state.tables[plan.target];
            bundle.write_new(B::columns(table, &plan.writes), row);
            table.write_required(plan, row..row + 1);
            table.stamp_inserted(plan, row, state.tick);
            entity
        };
        if self.is_hooked(plan_number) {
            self.trigger_on_add(entity, plan_number);
            self.flush_hooks();
        }
        entity
    }

    /// Makes an entity for each bundle, and returns them. It is faster than a call for each.
    pub fn spawn_batch<B: Bundle>(
        self: checked!(&mut Self, Inserted<B>),
        bundles: impl IntoIterator<Item = B>,
    ) -> &[Entity] {
        let mut bundles = bundles.into_iter();
        let plan = self.insert_plan::<B>(TableId::EMPTY);
        let table = self.caches.plans[plan].target;
        let first = self.state.tables[table].len();
        // The loop is bound by its number of stores, which wider vectors lower. AVX-512 is left
        // out, because it lets the optimiser scatter each field, which is slower.
        let simd = match self.simd_level() {
            SimdLevel::Baseline => SimdLevel::Baseline,
            SimdLevel::Avx2 | SimdLevel::Avx512 => SimdLevel::Avx2,
        };
        while let Some(bundle) = bundles.next() {
            let expected = bundles.size_hint().0.saturating_add(1);
            self.state.slots.reserve(expected);
            self.state.tables.reserve(table, expected);
            let (plan, state) = (&self.caches.plans[plan], &mut self.state);
            let (start, end) = (state.tables[table].len(), state.tables[table].capacity());
            let columns = B::columns(&state.tables[table], &plan.writes);
            // The iterator is moved in and out, so that its state can stay in registers.
            let fill = move || {
                let mut bundles = bundles;
                let mut written = WrittenRows { state, plan, rows: start..start + 1 };
                // SAFETY: `columns` came from this bundle's plan after `reserve`, and nothing has
                // reallocated them since. Every row written is below `end`, the table's capacity.
                unsafe {
                    bundle.write_new(columns, start);
                    for (row, bundle) in (start + 1..end).zip(&mut bundles) {
                        bundle.write_new(columns, row);
                        written.rows.end = row + 1;
                    }
                }
                (written.finish(), bundles)
            };
            let len;
            // SAFETY: the CPU supports the world's level, and AVX-512 implies AVX2.
            (len, bundles) = unsafe { dispatch_simd(simd, fill) };
            if len < end {
                break;
            }
        }
        if !self.hooks.observes_any(self.state.tables[table].components()) {
            return &self.state.tables[table].entities()[first..];
        }
        let mut entities = std::mem::take(&mut self.caches.entities);
        entities.clear();
        entities.extend_from_slice(&self.state.tables[table].entities()[first..]);
        entities.iter().for_each(|&entity| self.trigger_on_add(entity, plan));
        self.flush_hooks();
        self.caches.entities = entities;
        &self.caches.entities
    }

    /// Spawns the entities whose ids [`EntityIds`](crate::EntityIds) has reserved.
    #[inline]
    pub(crate) fn spawn_reserved(&mut self) {
        for _ in 0..self.state.slots.take_reserved() {
            // SAFETY: the empty table has no values to write.
            unsafe { self.state.tables.spawn_row(TableId::EMPTY, &mut self.state.slots) };
        }
    }

    /// Destroys an entity and drops its components. The last row of its table takes its place.
    // As a call, with its result passed in memory, it takes an eighth longer.
    #[inline(always)]
    pub fn despawn(&mut self, entity: Entity) -> Result<(), WorldError> {
        let at = self.locate(entity)?;
        let hooked = self.hooks.any()
            && self.hooks.sees_despawn(self.state.tables[at.table].components())
            || self.hooks.relations.is_marked(entity);
        if hooked {
            self.despawn_with_hooks(entity, at.table);
        } else {
            // SAFETY: `locate` found the entity at `at`.
            unsafe { self.state.tables.despawn_row(entity, at, &mut self.state.slots) };
        }
        Ok(())
    }

    #[inline(never)]
    fn despawn_with_hooks(&mut self, entity: Entity, table: TableId) {
        self.trigger_on_despawn(entity, table);
        // Breaking links calls `Relation::store_mut`, which is users' code and may move rows.
        if let Ok(at) = self.locate(entity) {
            // SAFETY: `locate` has just found the entity at `at`.
            unsafe { self.state.tables.despawn_row(entity, at, &mut self.state.slots) };
        }
        self.flush_hooks();
    }

    /// Adds components, replacing any that the entity has of the same types.
    #[inline]
    pub fn insert<B: Bundle>(
        &mut self,
        entity: Entity,
        bundle: checked!(B, Inserted<B>),
    ) -> Result<(), WorldError> {
        let at = self.locate(entity)?;
        let plan = self.insert_plan::<B>(at.table);
        // SAFETY: the entity is at `at`, and the plan inserts this bundle from that table.
        // `Bundle::write` fills the plan's writes without panicking.
        unsafe {
            self.insert_planned(entity, at, plan, |table, plan, row| {
                bundle.write(table, &plan.writes, row)
            })
        };
        Ok(())
    }

    /// Adds or replaces one component.
    #[inline]
    pub fn insert_one<T: Component>(
        &mut self,
        entity: Entity,
        component: checked!(T, Stored<T>),
    ) -> Result<(), WorldError> {
        self.insert(entity, (component,))
    }

    /// Moves an entity along an insertion plan. What `write` returns is dropped once the world is
    /// consistent.
    ///
    /// # Safety
    /// The entity is at `at`, the plan with this number is an insertion that starts from that
    /// table, and `write` fills the plan's `writes` without panicking.
    #[inline]
    pub(super) unsafe fn insert_planned<Replaced: OldValues>(
        &mut self,
        entity: Entity,
        at: Location,
        plan_number: usize,
        write: impl FnOnce(&Table, &Plan, usize) -> Replaced,
    ) {
        let hooked = self.is_hooked(plan_number);
        if hooked {
            self.trigger_on_replace(entity, plan_number);
        }
        let (plan, state) = (&self.caches.plans[plan_number], &mut self.state);
        // SAFETY: the caller guarantees that the entity is at `at` and the plan starts there, and
        // hooks cannot move rows. The added values are written here and by `write`, which does not
        // panic.
        let row = unsafe {
            let row = state.tables.move_row(entity, at, plan, &mut state.slots);
            state.tables[plan.target].write_required(plan, row..row + 1);
            row
        };
        let replaced = write(&state.tables[plan.target], plan, row);
        state.tables[plan.target].stamp_inserted(plan, row, state.tick);
        if hooked {
            self.trigger_on_replaced(entity, &replaced);
            self.trigger_on_add(entity, plan_number);
            self.flush_hooks();
        }
        drop(replaced);
    }

    /// Drops those of the components `B` that the entity has.
    #[inline]
    pub fn remove<B: Bundle>(
        &mut self,
        entity: checked!(Entity, Taken<B>),
    ) -> Result<(), WorldError> {
        let at = self.locate(entity)?;
        let plan = self.remove_plan::<B>(at.table);
        // SAFETY: `locate` found the entity at `at`, and the plan removes from that table. The move
        // leaves the removed values past the table's last row, where `drop_removed` expects them.
        unsafe { self.remove_planned(entity, at, plan, |table, plan| table.drop_removed(plan, 1)) };
        Ok(())
    }

    /// Removes one component and returns it.
    #[inline]
    pub fn remove_one<T: Component>(
        &mut self,
        entity: checked!(Entity, LookedUp<T>),
    ) -> Result<T, WorldError> {
        let at = self.locate(entity)?;
        let plan = self.remove_plan::<(T,)>(at.table);
        let Some(&column) = self.caches.plans[plan].removed.first() else {
            return Err(WorldError::MissingComponent { entity, component: short_type_name::<T>() });
        };
        // SAFETY: `locate` found the entity at `at`, and the plan removes only its `T`. The move
        // leaves that value just past the table's last row, where it is read once and never
        // dropped.
        Ok(unsafe {
            self.remove_planned(entity, at, plan, |table, _| {
                table.column_at(column).base().cast::<T>().add(table.len()).read()
            })
        })
    }

    /// Moves an entity along a removal plan. `dispose` is given the table in which the removed
    /// values are parked.
    ///
    /// # Safety
    /// The entity is at `at`, and the plan with this number is a removal that starts from that
    /// table.
    #[inline]
    pub(super) unsafe fn remove_planned<R>(
        &mut self,
        entity: Entity,
        at: Location,
        plan_number: usize,
        dispose: impl FnOnce(&Table, &Plan) -> R,
    ) -> R {
        let hooked = self.is_hooked(plan_number);
        if hooked {
            self.trigger_on_remove(entity, at.table, plan_number);
        }
        let (plan, state) = (&self.caches.plans[plan_number], &mut self.state);
        // SAFETY: the caller guarantees that the entity is at `at` and the plan starts there, and
        // hooks cannot move rows. A removal adds no values that would need writing.
        unsafe { state.tables.move_row(entity, at, plan, &mut state.slots) };
        let result = dispose(&state.tables[at.table], plan);
        if hooked {
            self.flush_hooks();
        }
        result
    }
}
