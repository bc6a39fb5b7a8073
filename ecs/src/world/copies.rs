//! Spawns entities whose values are copied straight into their tables.
#![allow(unsafe_code)]

use rustc_hash::FxHashMap;

use super::prototype::map_entities;
use super::{Hook, World};
use crate::component::{ComponentId, Role};
use crate::storage::{BlobVec, Edge, TableId, Tables};
use crate::{Entity, WorldError};

impl World {
    /// Spawns a copy of each of `originals`, and replaces the contents of `copies` with them.
    ///
    /// A copy has its original's components, flags and authored links, but is not
    /// [`Disabled`](crate::Disabled). Transient components get their default value. References to
    /// any of the originals are redirected to its copy. `prepare` is given the copies before any
    /// hook sees them.
    ///
    /// It fails before changing anything if an original is dead, or has a component that is not
    /// registered. Any other error is that of a link, as in [`defer_links`](Self::defer_links).
    pub fn clone_entities(
        &mut self,
        originals: &[Entity],
        copies: &mut Vec<Entity>,
        prepare: impl FnOnce(&mut Hook<'_>, &[Entity]),
    ) -> Result<(), WorldError> {
        for &original in originals {
            let table = &self.state.tables[self.locate(original)?.table];
            let mut infos = table.components().iter().map(|&id| &self.components[id]);
            if let Some(info) = infos.find(|info| info.role() == Role::Undescribed) {
                return Err(WorldError::Undescribed(info.name().into()));
            }
        }
        copies.clear();
        for &original in originals {
            let at = self.locate(original)?;
            let plan = self.clone_plan(at.table);
            let source = |tables: &Tables, _, id| {
                tables[at.table].column(id).expect("the plan lists its columns").item(at.row)
            };
            // SAFETY: `clone_plan` starts from the empty table, and every type in it is registered.
            // `source` gives the original's value of the id that it is asked for, at a row that
            // `locate` found, and `&mut self` rules out writers.
            copies.push(unsafe { self.spawn_copy(plan, source) });
        }
        let (copies, mut by_original) = (&copies[..], None);
        let mut redirect = |entity: Entity| match originals {
            [only] => {
                if entity == *only {
                    copies[0]
                } else {
                    entity
                }
            }
            _ => {
                let pairs = || originals.iter().copied().zip(copies.iter().copied());
                let map = by_original.get_or_insert_with(|| FxHashMap::from_iter(pairs()));
                map.get(&entity).copied().unwrap_or(entity)
            }
        };
        let mut externals = Vec::new();
        for (&original, &copy) in originals.iter().zip(copies) {
            let at = self.locate(copy)?;
            for (id, column) in self.state.tables[at.table].columns() {
                // SAFETY: `locate` found the row, the column holds the type with this id, and
                // `&mut self` rules out other borrows.
                unsafe { map_entities(&self.components[id], column.item(at.row), &mut redirect) };
            }
            let ids = self.external_components_of(original);
            for value in ids.filter_map(|id| self.read_external(original, id)) {
                // SAFETY: for a reflected type, `read_external` gives one value of it, which
                // nothing else sees. For any other type the address is not used.
                unsafe { map_entities(&self.components[value.id()], value.item(0), &mut redirect) };
                externals.push((copy, value));
            }
        }
        self.finish_copies(copies, externals, prepare)
    }

    /// The plan that spawns an entity with the components of this table, except `Disabled`.
    fn clone_plan(&mut self, table: TableId) -> usize {
        let edge = Edge::CloneOf(table);
        if let Some(plan) = self.caches.plans.get(edge, TableId::EMPTY) {
            return plan;
        }
        let mut ids = self.state.tables[table].components().to_vec();
        ids.retain(|&id| id != ComponentId::DISABLED);
        self.plan(edge, TableId::EMPTY, |_| ids)
    }

    /// Spawns an entity along a plan, with clones of the values that `source` gives, and runs no
    /// hook. `source` takes the position of one of the plan's writes, and its component.
    ///
    /// # Safety
    /// The plan starts from the empty table, and no type that it writes is undescribed. `source`
    /// gives the address of an initialised value of that component, which nothing is writing.
    #[inline]
    pub(super) unsafe fn spawn_copy(
        &mut self,
        plan: usize,
        source: impl Fn(&Tables, usize, ComponentId) -> *mut u8,
    ) -> Entity {
        let (plan, state) = (&self.caches.plans[plan], &mut self.state);
        state.tables.reserve(plan.target, 1);
        let table = &state.tables[plan.target];
        let row = table.len();
        // SAFETY: `reserve` made room for the row, and the caller gives a value of each written
        // column's type. The required components fill the other columns before the row is added, so
        // a clone that panics only leaks.
        let entity = unsafe {
            for (position, write) in plan.writes.iter().enumerate() {
                let id = table.components()[write.column];
                let target = table.column_at(write.column).item(row);
                self.components[id].copy_value(source(&state.tables, position, id), target);
            }
            table.write_required(plan, row..row + 1);
            state.tables.spawn_row(plan.target, &mut state.slots).0
        };
        state.tables[plan.target].stamp_inserted(plan, row, state.tick);
        entity
    }

    /// Gives entities from [`spawn_copy`](Self::spawn_copy) their flags and links, and runs their
    /// hooks.
    pub(super) fn finish_copies(
        &mut self,
        copies: &[Entity],
        externals: Vec<(Entity, BlobVec)>,
        prepare: impl FnOnce(&mut Hook<'_>, &[Entity]),
    ) -> Result<(), WorldError> {
        prepare(&mut Hook::new(self), copies);
        let run_hooks = |world: &mut Self| {
            copies.iter().for_each(|&copy| world.trigger_on_spawn(copy));
        };
        let outcome = if externals.is_empty() {
            run_hooks(self);
            Ok(())
        } else {
            let written = self.defer_links(|world| {
                let written = externals.into_iter().try_for_each(|(entity, value)| {
                    let external = world.external(value.id());
                    external.map_or(Ok(()), |external| (external.write)(world, entity, value))
                });
                run_hooks(world);
                written
            });
            written.and_then(|written| written)
        };
        self.flush_hooks();
        outcome
    }
}
