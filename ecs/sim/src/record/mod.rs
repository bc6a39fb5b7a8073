//! Results as tidy CSV, and as a plot.

mod columns;
mod csv_file;
mod plot;
mod table;

pub(crate) use columns::{Columns, text_cell, value_text};
pub(crate) use csv_file::{CsvFile, CsvPosition};
pub use plot::Plot;
pub(crate) use table::Table;

use std::marker::PhantomData;
use std::path::Path;

use filbert_ecs::Reflect;

use crate::Error;

/// Streams values of one type to a CSV file: a row for each value, and a column for each field.
///
/// Nested structs, vectors and arrays spread into columns such as `position.x` and `counts.0`.
/// `None` is an empty cell, and an enum with no fields is its variant's name. Floats read back with
/// the same bits. Text that a spreadsheet would take for a formula gets a `'` in front.
///
/// It always starts its file afresh. For a run that may be resumed, use
/// [`Simulation::add_table`](crate::Simulation::add_table).
///
/// Text gets that `'` if it starts with `=`, `+`, `-`, `@`, `'`, a tab or a line break.
pub struct Recorder<Row> {
    file: CsvFile,
    columns: Columns,
    row: PhantomData<fn(&Row)>,
}

impl<Row: Reflect> Recorder<Row> {
    /// Creates or replaces the file, and writes the header. A list in `Row` is an error.
    pub fn create(path: impl AsRef<Path>) -> Result<Self, Error> {
        let columns = Columns::of::<Row>()?;
        let file = CsvFile::create(path.as_ref(), &Columns::header(columns.names())?)?;
        Ok(Self { file, columns, row: PhantomData })
    }

    /// Appends a row, through a buffer.
    pub fn write(&mut self, row: &Row) -> Result<(), Error> {
        let mut cells = Vec::new();
        self.columns.push_cells(&row.to_value(), &mut cells);
        self.file.write(&cells)
    }

    /// Empties the buffer into the file. Dropping the recorder does too, but cannot report errors.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.file.flush()
    }
}
