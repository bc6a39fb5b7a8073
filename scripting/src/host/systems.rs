//! Runs a C# system: lends it columns, look-ups and grids, and calls it on batches of rows.

use std::{any::TypeId, ptr};

use filbert_ecs::{
    ComponentId, ComponentInfo, Entity,
    query::{DynamicRows, DynamicRun, QueryIndex},
};
use filbert_scene::{PlaySeed, Time, script_api::ScriptApi};
use filbert_sim::Grid;

use super::{
    Session,
    abi::{Batch, Candidates, LookupTable, MAX_COLUMNS, SystemRun, SystemTime},
    engine::{is_repeat, mute_log_if},
};
use crate::neighbours::NeighbourGrid;

/// How many rows one call gets. It is fixed, so a system sees the same batches at any thread count.
const BATCH_SIZE: usize = 4096;

/// A component whose values C# may use in place.
pub(crate) struct Lent {
    id: ComponentId,
    is_written: bool,
    size: usize,
    rust_type: Option<TypeId>,
}

impl Lent {
    /// Lends items of `size` bytes. Returns `None` if C# could overrun the component or leave it
    /// invalid.
    pub fn new(info: &ComponentInfo, size: usize, is_written: bool) -> Option<Self> {
        let (id, rust_type) = (info.id(), info.type_id());
        (info.layout().size() == size && (!is_written || info.is_replaceable())).then_some(Self {
            id,
            is_written,
            size,
            rust_type,
        })
    }

    /// The address of the first of the rows. It is null if their table lacks the component, or if
    /// the schedule is running a different world, in which the id belongs to another component.
    fn start_in(&self, rows: &mut DynamicRows<'_>) -> *mut u8 {
        let info = rows.components().get(self.id);
        if !info.is_some_and(|it| it.layout().size() == self.size && it.type_id() == self.rust_type)
        {
            return ptr::null_mut();
        }
        let start = if self.is_written { rows.pointer_mut(self.id) } else { rows.pointer(self.id) };
        start.map_or(ptr::null_mut(), |start| start.as_ptr())
    }
}

/// What one span of a system holds.
pub(crate) enum Column {
    Entities,
    Component(Lent),
}

/// A `ComponentLookup`, and the query of the tables that it sees.
pub(crate) struct Lookup {
    pub component: Lent,
    pub query: QueryIndex,
}

/// One C# system, as its ECS system calls it.
pub(crate) struct SystemRunner {
    /// Its place among the scripts' systems.
    pub index: u32,
    /// The query of its spans. A system with none is called once.
    pub query: Option<QueryIndex>,
    pub columns: Vec<Column>,
    pub lookups: Vec<Lookup>,
    pub grids: Vec<NeighbourGrid>,
    /// Whether its batches must run in order, on the calling thread.
    pub is_serial: bool,
    pub api: ScriptApi,
    pub addresses: Addresses,
}

/// The addresses that one run passes to C#. The lists are kept only for their memory.
#[derive(Default)]
pub(crate) struct Addresses {
    batches: Vec<Batch>,
    /// For each look-up, the start of its component in each table.
    columns_by_table: Vec<Vec<*const u8>>,
    lookups: Vec<LookupTable>,
    grids: Vec<*const Grid<2>>,
}

// SAFETY: each run fills the lists afresh before anything reads them, so between runs, when the
// system may move to another thread, the pointers are only numbers.
unsafe impl Send for Addresses {}
// SAFETY: threads only copy the pointers out for C#, which writes through those of one batch on one
// thread. No two batches have a row in common.
unsafe impl Sync for Addresses {}
// SAFETY: its pointers are to data that nothing writes during the run.
unsafe impl Sync for SystemRun<'_> {}

impl SystemRunner {
    /// Runs the system, unless its condition is false. Returns whether it has queued commands.
    pub fn run(&mut self, session: &Session, run: &mut DynamicRun<'_>) -> bool {
        let (csharp, handle, index) = (session.functions(), session.handle(), self.index);
        let is_repeat = is_repeat(run.view().resource());
        let mut batches = usize::from(self.query.is_none());
        if let Some(query) = self.query {
            run.for_each(query, |rows| batches += rows.entities().len().div_ceil(BATCH_SIZE));
        }
        // SAFETY: `session` keeps the handle open, and lets any number of threads run systems. A
        // condition takes no look-up or grid, so it doesn't matter that they are out of date.
        let may_run = mute_log_if(is_repeat, || unsafe {
            (csharp.begin_system)(handle, index, &self.context(run), batches as u32)
        });
        if may_run == 0 {
            return false;
        }

        self.collect_addresses(run);
        let (context, addresses) = (self.context(run), &self.addresses);
        let run_batch = |number: usize| {
            let (run_batch, batch) = (session.functions().run_system, &addresses.batches[number]);
            // SAFETY: `session` keeps the handle open. Each column has the rows of this batch or is
            // null, the query has write access to each that the system takes as a `Span`, and C#
            // checked the item sizes when it loaded. The look-ups and grids have just been filled.
            mute_log_if(is_repeat, || unsafe {
                run_batch(session.handle(), index, &context, batch, number as u32);
            });
        };
        let rows: usize = addresses.batches.iter().map(|batch| batch.rows).sum();
        if self.is_serial || rows <= BATCH_SIZE {
            (0..batches).for_each(run_batch);
        } else {
            run.pool().for_each(batches, run_batch);
        }
        // SAFETY: `session` keeps the handle open, and every batch has ended.
        unsafe { (csharp.end_system)(handle, index, &context) != 0 }
    }

    fn context<'a>(&'a self, run: &'a DynamicRun<'_>) -> SystemRun<'a> {
        let view = run.view();
        let time = view.resource::<Time>().cloned().unwrap_or_default();
        SystemRun {
            time: SystemTime {
                delta: time.delta(),
                fixed_step: time.fixed_step(),
                elapsed: time.elapsed(),
                frame: time.frame(),
            },
            seed: view.resource::<PlaySeed>().map_or(0, |seed| seed.0),
            slots: run.raw_slots(),
            lookups: self.addresses.lookups.as_ptr(),
            grids: self.addresses.grids.as_ptr(),
            api_version: self.api.functions().version(),
            api: &self.api,
            view,
        }
    }

    fn collect_addresses(&mut self, run: &mut DynamicRun<'_>) {
        let Addresses { batches, columns_by_table, lookups, grids } = &mut self.addresses;
        grids.clear();
        grids.extend(self.grids.iter_mut().map(|grid| ptr::from_ref(grid.rebuild(run))));

        lookups.clear();
        columns_by_table.resize_with(self.lookups.len(), Vec::new);
        for (lookup, starts) in self.lookups.iter().zip(columns_by_table) {
            starts.clear();
            run.for_each(lookup.query, |mut rows| {
                starts.resize(starts.len().max(rows.table_number() + 1), ptr::null());
                starts[rows.table_number()] = lookup.component.start_in(&mut rows);
            });
            lookups.push(LookupTable { starts: starts.as_ptr(), len: starts.len() });
        }

        batches.clear();
        let Some(query) = self.query else { return batches.push(Batch::default()) };
        run.for_each(query, |mut rows| {
            let mut columns = [(ptr::null_mut(), 0); MAX_COLUMNS];
            for (found, column) in columns.iter_mut().zip(&self.columns) {
                *found = match column {
                    Column::Component(lent) => (lent.start_in(&mut rows), lent.size),
                    Column::Entities => {
                        (rows.entities().as_ptr().cast_mut().cast(), size_of::<Entity>())
                    }
                };
            }
            let len = rows.entities().len();
            batches.extend((0..len).step_by(BATCH_SIZE).map(|first| Batch {
                rows: BATCH_SIZE.min(len - first),
                columns: columns.map(|(start, size): (*mut u8, usize)| match start.is_null() {
                    true => start,
                    false => start.wrapping_add(first * size),
                }),
            }));
        });
    }
}

/// Lists the agents that a search around a point has to test. Lists that it doesn't need are left
/// as they are.
pub(super) extern "system" fn find_candidates(
    grid: &Grid<2>,
    x: f32,
    y: f32,
    found: &mut [Candidates; 3],
) {
    let mut unused = found.iter_mut();
    grid.for_each_candidates([x, y], |candidates| {
        if let Some(next) = unused.next() {
            let ([xs, ys], entities) =
                (candidates.positions.map(<[f32]>::as_ptr), candidates.entities);
            *next = Candidates { xs, ys, entities: entities.as_ptr(), len: entities.len() };
        }
    });
}
