//! Rows and memory for each archetype, as a table.

use std::cmp::Reverse;
use std::fmt;

use super::text::{Bytes, Line, counted};
use crate::World;

/// A world's [`TableStats`](crate::TableStats), with names. `Display` gives a table.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableReport {
    /// By allocated bytes, greatest first.
    pub tables: Vec<TableRow>,
}

/// One archetype's table. What components own on the heap is not counted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TableRow {
    /// The names of its components, sorted.
    pub components: Vec<String>,
    /// Entities in it.
    pub rows: usize,
    /// Further rows that fit without allocating.
    pub spare_rows: usize,
    /// Bytes of the rows' components and entity handles.
    pub used_bytes: usize,
    /// Bytes allocated, with spare rows and change ticks.
    pub allocated_bytes: usize,
}

impl World {
    /// Each table's rows, bytes and spare capacity, ready to print.
    pub fn table_report(&self) -> TableReport {
        let rows = self.table_stats().map(|stats| {
            let names = stats.components.iter().map(|&id| self.components[id].name().to_owned());
            let mut components: Vec<_> = names.collect();
            components.sort();
            let crate::TableStats { rows, spare_rows, used_bytes, allocated_bytes, .. } = stats;
            TableRow { components, rows, spare_rows, used_bytes, allocated_bytes }
        });
        let mut tables: Vec<_> = rows.collect();
        tables.sort_by_key(|table| Reverse(table.allocated_bytes));
        TableReport { tables }
    }
}

impl fmt::Display for TableReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let figures = |f: &mut fmt::Formatter<'_>, [rows, spare, used, allocated]: [usize; 4]| {
            write!(f, "{rows:>10}{spare:>10}{:>10}{:>11}  ", Bytes(used), Bytes(allocated))
        };
        writeln!(f, "{:>10}{:>10}{:>10}{:>11}  components", "rows", "spare", "used", "allocated")?;
        let (mut sums, mut unused) = ([0; 4], 0);
        for table in &self.tables {
            if table.allocated_bytes == 0 {
                unused += 1;
                continue;
            }
            let own = [table.rows, table.spare_rows, table.used_bytes, table.allocated_bytes];
            sums.iter_mut().zip(own).for_each(|(sum, own)| *sum += own);
            figures(f, own)?;
            let names = table.components.join(", ");
            writeln!(f, "{}", Line(if names.is_empty() { "(none)" } else { &names }))?;
        }
        figures(f, sums)?;
        write!(f, "in {}", counted(self.tables.len() as u64 - unused, "table"))?;
        if unused != 0 {
            write!(f, ", besides {unused} with no memory")?;
        }
        Ok(())
    }
}
