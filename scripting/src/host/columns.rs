//! Lends a table's columns to a C# system, a batch of rows to each thread.

use std::any::TypeId;

use filbert_ecs::{
    ComponentId, ComponentInfo, Entity,
    query::{DynamicQuery, DynamicRows},
};
use filbert_scene::{Time, Transform};

use super::{
    Session,
    abi::SystemTime,
    engine::{is_repeat, logging_once},
};

/// The compiler refuses a system with more spans.
const MOST_COLUMNS: usize = 16;
/// Batches are cut by rows alone, so a system sees the same ones at any thread count.
const BATCH: usize = 4096;

/// What one span of a system holds.
pub(crate) enum Column {
    Entities,
    Component { id: ComponentId, is_written: bool, size: usize, rust_type: Option<TypeId> },
}

impl Column {
    /// A span of items of `size` bytes, unless C# could overrun the component or make it invalid.
    pub fn of(info: &ComponentInfo, size: usize, is_written: bool) -> Option<Self> {
        let (id, rust_type) = (info.id(), info.type_id());
        // A transform has padding, but is otherwise only floats.
        let takes_any_bytes = info.is_plain_data() || rust_type == Some(TypeId::of::<Transform>());
        (takes_any_bytes && info.layout().size() == size).then_some(Self::Component {
            id,
            is_written,
            size,
            rust_type,
        })
    }

    pub fn add_to(&self, query: DynamicQuery) -> DynamicQuery {
        match *self {
            Self::Entities => query,
            Self::Component { id, is_written: true, .. } => query.write(id),
            Self::Component { id, .. } => query.read(id),
        }
    }

    /// None if the schedule is running a world in which the id means something else.
    fn lend(&self, rows: &mut DynamicRows<'_>) -> Option<Lent> {
        let &Self::Component { id, is_written, size, rust_type } = self else {
            let start = rows.entities().as_ptr().cast_mut().cast();
            return Some(Lent { start, size: size_of::<Entity>() });
        };
        let info = rows.components().get(id)?;
        let is_same = info.layout().size() == size && info.type_id() == rust_type;
        let start = if is_written { rows.pointer_mut(id) } else { rows.pointer(id) };
        start.filter(|_| is_same).map(|start| Lent { start: start.as_ptr(), size })
    }
}

#[derive(Clone, Copy)]
struct Lent {
    start: *mut u8,
    size: usize,
}

// SAFETY: threads take batches of rows that don't overlap.
unsafe impl Sync for Lent {}

impl Session {
    /// Runs the system with this index, whose spans `columns` describe, over one table.
    pub fn run_system(
        &self,
        system: usize,
        columns: &[Column],
        rows: &mut DynamicRows<'_>,
        time: &Time,
    ) {
        let mut lent = [Lent { start: std::ptr::null_mut(), size: 0 }; MOST_COLUMNS];
        for (lent, column) in lent.iter_mut().zip(columns) {
            let Some(found) = column.lend(rows) else { return };
            *lent = found;
        }
        let time = SystemTime {
            delta: time.delta(),
            fixed_step: time.fixed_step(),
            elapsed: time.elapsed(),
            frame: time.frame(),
        };
        let is_repeat = is_repeat(rows.resource());
        rows.pool().for_each_range(rows.entities().len(), BATCH, |batch| {
            let starts = lent.each_ref().map(|it| it.start.wrapping_add(batch.start * it.size));
            let run = self.functions().run_system;
            // SAFETY: the handle is open, and any number of threads may run systems. Each column
            // has these rows, lent as the system's signature asks, and C# has checked their sizes.
            logging_once(is_repeat, || unsafe {
                run(self.handle(), system as u32, starts.as_ptr(), batch.len() as u32, &time)
            });
        });
    }
}
