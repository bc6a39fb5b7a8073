//! Passes a table's columns to a C# system, in batches of rows that run in parallel.

use std::any::TypeId;

use filbert_ecs::{
    ComponentId, ComponentInfo, Entity,
    query::{DynamicQuery, DynamicRows},
};
use filbert_scene::{Time, Transform};

use super::{
    Session,
    abi::SystemTime,
    engine::{is_repeat, mute_log_if},
};

/// The most spans that a system can take. The compiler rejects a system with more.
const MAX_COLUMNS: usize = 16;
/// How many rows one call gets. It is fixed, so a system sees the same batches at any thread count.
const BATCH_SIZE: usize = 4096;

/// What one span of a system holds.
pub(crate) enum Column {
    Entities,
    Component { id: ComponentId, is_written: bool, size: usize, rust_type: Option<TypeId> },
}

impl Column {
    /// A span of items of `size` bytes. Returns `None` if C# could overrun the component or leave
    /// it invalid.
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

    /// The start of the column in one table. Returns `None` if the schedule is running a different
    /// world, in which the id belongs to another component.
    fn pointer_in(&self, rows: &mut DynamicRows<'_>) -> Option<ColumnPointer> {
        let &Self::Component { id, is_written, size, rust_type } = self else {
            let start = rows.entities().as_ptr().cast_mut().cast();
            return Some(ColumnPointer { start, size: size_of::<Entity>() });
        };
        let info = rows.components().get(id)?;
        let is_same = info.layout().size() == size && info.type_id() == rust_type;
        let start = if is_written { rows.pointer_mut(id) } else { rows.pointer(id) };
        start.filter(|_| is_same).map(|start| ColumnPointer { start: start.as_ptr(), size })
    }
}

#[derive(Clone, Copy)]
struct ColumnPointer {
    start: *mut u8,
    size: usize,
}

// SAFETY: the pointer is only dereferenced by C#, and each thread passes it a batch of rows that
// overlaps no other thread's.
unsafe impl Sync for ColumnPointer {}

impl Session {
    /// Runs the system with this index, whose spans `columns` describe, over one table.
    pub fn run_system(
        &self,
        system: usize,
        columns: &[Column],
        rows: &mut DynamicRows<'_>,
        time: &Time,
    ) {
        let mut pointers = [ColumnPointer { start: std::ptr::null_mut(), size: 0 }; MAX_COLUMNS];
        for (pointer, column) in pointers.iter_mut().zip(columns) {
            let Some(found) = column.pointer_in(rows) else { return };
            *pointer = found;
        }
        let time = SystemTime {
            delta: time.delta(),
            fixed_step: time.fixed_step(),
            elapsed: time.elapsed(),
            frame: time.frame(),
        };
        let is_repeat = is_repeat(rows.resource());
        rows.pool().for_each_range(rows.entities().len(), BATCH_SIZE, |batch| {
            let starts = pointers.each_ref().map(|it| it.start.wrapping_add(batch.start * it.size));
            let run = self.functions().run_system;
            // SAFETY: `self` keeps the handle open, and a session lets any number of threads run
            // systems. Every column has the rows of this batch, the query has write access to each
            // that the system takes as a `Span`, and C# checked the item sizes when it loaded.
            mute_log_if(is_repeat, || unsafe {
                run(self.handle(), system as u32, starts.as_ptr(), batch.len() as u32, &time)
            });
        });
    }
}
