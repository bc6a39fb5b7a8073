//! The addresses of a world's storage, for code in another language that finds components itself.

use std::ptr::NonNull;

use super::World;
use crate::component::ComponentId;
use crate::storage::{BLOCK, ROW_BITS, Slot, Ticks, Tracking};

/// The table in which a world looks up its entities. It is valid until the world next changes.
///
/// To find an entity, XOR its [bits](crate::Entity::to_bits) with the item at its index. The low
/// [`ROW_BITS`](Self::ROW_BITS) bits of the result are its row, and the others are its table. For a
/// dead entity, that table doesn't exist.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct RawSlots {
    /// The first item.
    pub start: *const u64,
    /// The number of items. An entity whose index is past them is dead.
    pub len: usize,
}

impl RawSlots {
    /// How many bits hold a row.
    pub const ROW_BITS: u32 = ROW_BITS;
    /// No table's number is this or higher.
    pub const TABLE_LIMIT: usize = u16::MAX as usize;
}

/// The addresses of one component's values in one table.
///
/// They are valid while the world is alive and its [`LayoutVersion`](crate::LayoutVersion) stays
/// the same. Code that uses them must follow Rust's rules itself: it must not read a value while
/// anything writes it, or write it while anything else borrows it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct RawColumn {
    /// The value in the first row.
    pub values: NonNull<u8>,
    /// The size of each value in bytes.
    pub item_size: usize,
    /// Its change ticks, if the component's changes are tracked.
    pub change_ticks: Option<RawTicks>,
}

/// The addresses of a column's change ticks. After writing a row's value, store the bits of
/// [`World::tick`] in three places, so that [`Changed`](crate::Changed) reports it: `rows[row]`,
/// `blocks[row / BLOCK_ROWS * BLOCK_STRIDE]` and `column`.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct RawTicks {
    /// The first row's tick.
    pub rows: *mut u64,
    /// The first block's tick.
    pub blocks: *mut u64,
    /// The column's tick.
    pub column: *mut u64,
}

impl RawTicks {
    /// How many rows share a block.
    pub const BLOCK_ROWS: usize = BLOCK;
    /// The distance between two blocks' ticks, in ticks.
    pub const BLOCK_STRIDE: usize = Ticks::BLOCK_STRIDE;
}

impl World {
    /// The address of the table in which entities are looked up.
    #[inline]
    pub fn raw_slots(&self) -> RawSlots {
        let slots: &[Slot] = self.state.slots.as_slice();
        RawSlots { start: slots.as_ptr().cast(), len: slots.len() }
    }

    /// The addresses of a component in the table with this number, or `None` if the table lacks it.
    /// Taking them does not count as a change.
    #[inline]
    pub fn raw_column(&self, table: usize, id: ComponentId) -> Option<RawColumn> {
        let column = self.state.tables.as_slice().get(table)?.column(id)?;
        let change_ticks = column.ticks(Tracking::Changed).map(Ticks::addresses);
        Some(RawColumn { values: column.base(), item_size: column.item_size(), change_ticks })
    }

    /// Whether a component's values are kept in tables, as those of flags and relationships aren't.
    #[inline]
    pub fn is_in_tables(&self, id: ComponentId) -> bool {
        self.external(id).is_none()
    }
}
