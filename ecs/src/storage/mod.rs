//! Where entities and components live: slots, tables and their columns.

mod blob_vec;
mod buffer;
mod column;
mod flags;
mod index;
mod newer;
pub(crate) mod pages;
mod plan;
mod positions;
mod shared_caches;
mod slots;
mod table;
mod tables;
mod ticks;

pub(crate) use blob_vec::BlobVec;
pub(crate) use buffer::copy_values;
pub(crate) use column::{Column, Tracking};
pub(crate) use flags::FlagBits;
pub(crate) use index::{GROUP, TableIndex};
pub use plan::Write;
pub(crate) use plan::{Edge, Plan, Plans};
pub(crate) use slots::{Location, ROW_BITS, Slot, Slots};
pub use table::Table;
pub(crate) use tables::{TableId, Tables};
pub use ticks::Tick;
pub(crate) use ticks::{BLOCK, Ticks};
