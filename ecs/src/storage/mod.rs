//! Where entities and components live: slots, tables and their columns.

mod buffer;
mod column;
mod pages;
mod plan;
mod slots;
mod table;
mod tables;
mod ticks;
mod values;

pub(crate) use column::{Column, Tracking};
pub use plan::Write;
pub(crate) use plan::{Edge, Plan, Plans};
pub(crate) use slots::{Location, Slot, Slots};
pub use table::Table;
pub(crate) use tables::{TableId, Tables};
pub use ticks::Tick;
pub(crate) use ticks::{BLOCK, Ticks};
pub(crate) use values::Values;
