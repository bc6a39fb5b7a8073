//! Changes to every entity of a query at once. They move whole columns where they can.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::mem::needs_drop;

use super::World;
use crate::component::Bundle;
use crate::misuse::{Taken, checked};
use crate::query::QueryFilter;
use crate::storage::TableId;
use crate::{Entity, IncludeDisabled};

impl World {
    /// Gives every entity that passes `F` a clone of `bundle`.
    ///
    /// It moves whole columns, unless a hook or a [`Removed`](crate::Removed) log watches the
    /// components, some are being replaced, or `F` looks at changes. Then it goes entity by entity.
    pub fn insert_all<F: QueryFilter + 'static>(
        self: checked!(&mut Self, F),
        bundle: impl Bundle + Clone,
    ) {
        fn insert_all<F: QueryFilter + 'static, B: Bundle + Clone>(world: &mut World, bundle: B) {
            // A bundle that owns something is cloned before anything changes. A clone that panics
            // then leaks nothing, and doesn't even leave an empty table, which a hash would show.
            let clones = RefCell::new(Vec::new());
            if needs_drop::<B>() {
                let count = world.query_filtered::<Entity, F>().count();
                clones.borrow_mut().resize_with(count, || bundle.clone());
            }
            let next = || {
                let ready = needs_drop::<B>().then(|| clones.borrow_mut().pop());
                ready.flatten().unwrap_or_else(|| bundle.clone())
            };
            let can_move_whole = |world: &mut World, table| {
                let plan = world.insert_plan::<B>(table);
                let plan = &world.caches.plans[plan];
                plan.target != table
                    && !plan.writes.iter().any(|write| write.replaces)
                    && !world.hooks.observes_any(&plan.touched)
            };
            world.change_all::<F>(
                can_move_whole,
                |world, table| world.insert_into_table(table, next),
                |world, entity| _ = world.insert(entity, next()),
            );
        }
        insert_all::<F, _>(self, bundle);
    }

    /// The plan for `B` from this table must lead to another table, and replace no component.
    fn insert_into_table<B: Bundle>(&mut self, from: TableId, next: impl Fn() -> B) {
        let plan = self.insert_plan::<B>(from);
        let (plan, state) = (&self.caches.plans[plan], &mut self.state);
        let (first, count) = (state.tables[plan.target].len(), state.tables[from].len());
        state.tables.reserve_added(plan, count);
        let target = &state.tables[plan.target];
        let columns = B::columns(target, &plan.writes);
        // SAFETY: `from` has rows, and this bundle's plan leads to another table, as `insert_all`
        // checked. `reserve_added` made room in the added columns, and they are filled before
        // `move_all` adds the rows, so a clone that panics only leaks.
        unsafe {
            for row in first..first + count {
                next().write_new(columns, row);
            }
            target.write_required(plan, first..first + count);
            state.tables.move_all(from, plan, &mut state.slots);
        }
        state.tables[plan.target].stamp_appended(plan, first, state.tick);
    }

    /// Removes the components `B` from every entity that passes `F`, by whole columns where
    /// [`insert_all`](Self::insert_all) would.
    pub fn remove_all<F: QueryFilter + 'static, B: Bundle>(
        self: checked!(&mut Self, (F, Taken<B>)),
    ) {
        let can_move_whole = |world: &mut Self, table| {
            let plan = world.remove_plan::<B>(table);
            !world.hooks.observes_any(&world.caches.plans[plan].touched)
        };
        let by_table = |world: &mut Self, from| {
            let plan = world.remove_plan::<B>(from);
            let (plan, state) = (&world.caches.plans[plan], &mut world.state);
            let count = state.tables[from].len();
            if plan.target != from {
                // SAFETY: the table has rows and the plan leads to another table. A removal adds no
                // columns to fill. `move_all` leaves the `count` removed values past the source's
                // last row, where `drop_removed` expects them.
                unsafe {
                    state.tables.move_all(from, plan, &mut state.slots);
                    state.tables[from].drop_removed(plan, count);
                }
            }
        };
        self.change_all::<F>(can_move_whole, by_table, |world, entity| {
            _ = world.remove::<B>(entity)
        });
    }

    /// Despawns every entity that passes `F`, by whole tables where no hook or log watches.
    pub fn despawn_all<F: QueryFilter + 'static>(self: checked!(&mut Self, F)) {
        self.change_all::<F>(
            |world, table| !world.observes_despawn(table),
            |world, table| world.state.tables.clear(table, &mut world.state.slots),
            |world, entity| _ = world.despawn(entity),
        );
    }

    /// Despawns every entity. Resources stay.
    pub fn clear(&mut self) {
        self.despawn_all::<IncludeDisabled>();
    }

    /// Changes each matching table at once if `can_move_whole` allows it, and the other matching
    /// entities one by one. `by_table` is given only tables that have rows and passed that test.
    fn change_all<F: QueryFilter + 'static>(
        &mut self,
        can_move_whole: impl Fn(&mut Self, TableId) -> bool,
        by_table: impl Fn(&mut Self, TableId),
        by_entity: impl Fn(&mut Self, Entity),
    ) {
        // The list holds the first entity of each whole table, and then all the other entities.
        // Making it before any change keeps an entity that moves from being changed twice.
        let mut listed = std::mem::take(&mut self.caches.entities);
        listed.clear();
        if F::WHOLE_TABLES {
            listed.extend(self.query_filtered::<Entity, F>().slices().map(|run| run[0]));
        }
        let tables = listed.len();
        for index in 0..tables {
            let table = self.locate(listed[index]).expect("it was just listed").table;
            if !can_move_whole(self, table) {
                listed[index] = Entity::DANGLING;
                listed.extend_from_slice(self.state.tables[table].entities());
            }
        }
        if !F::WHOLE_TABLES {
            listed.extend(self.query_filtered::<Entity, F>());
        }
        // A table that receives rows is already in its final form, so those rows are not moved a
        // second time.
        for &first in &listed[..tables] {
            if let Ok(at) = self.locate(first)
                && can_move_whole(self, at.table)
            {
                by_table(self, at.table);
            }
        }
        listed[tables..].iter().for_each(|&entity| by_entity(self, entity));
        self.caches.entities = listed;
    }
}
