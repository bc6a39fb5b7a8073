//! The text form of cells in scene files. Each row is one line, so that an edit makes a small diff.
//! `"4,7: 1 2*3 . 5h"` starts at column 4 of row 7, and holds tile 1, three of tile 2, an empty
//! cell, and tile 5 flipped horizontally.

use std::fmt::Write;

use glam::IVec2;

use crate::cells::chunk::SIDE;
use crate::{Cells, CellsFull, Chunk, Tile};

/// One line for each row that has a tile.
pub fn write(cells: &Cells) -> Vec<String> {
    let chunks: Vec<_> = cells.chunks().collect();
    let (mut rows, mut runs) = (Vec::new(), Vec::<(i32, Tile, i32)>::new());
    for band in chunks.chunk_by(|a, b| a.0.y == b.0.y) {
        for y in 0..SIDE {
            runs.clear();
            for (at, chunk) in band {
                let tiles = (at.x * Chunk::SIDE..).zip(&chunk.tiles()[y * SIDE..][..SIDE]);
                for (x, &tile) in tiles.filter(|it| !it.1.is_empty()) {
                    match runs.last_mut() {
                        Some((start, same, count)) if (*same, *start + *count) == (tile, x) => {
                            *count += 1;
                        }
                        _ => runs.push((x, tile, 1)),
                    }
                }
            }
            let Some(&(mut next, ..)) = runs.first() else { continue };
            let mut row = format!("{next},{}:", band[0].0.y * Chunk::SIDE + y as i32);
            for &(start, tile, count) in &runs {
                write_run(&mut row, Tile::EMPTY, start - next);
                write_run(&mut row, tile, count);
                next = start + count;
            }
            rows.push(row);
        }
    }
    rows
}

fn write_run(text: &mut String, tile: Tile, count: i32) {
    if count > 0 {
        text.push(' ');
        let _ = tile.write_text(text);
    }
    if count > 1 {
        let _ = write!(text, "*{count}");
    }
}

/// Builds [`Cells`] from lines of text, one at a time.
#[derive(Default)]
pub struct Reader {
    pub cells: Cells,
    /// Where the next row starts if it names no cell: just under the start of the previous row.
    next: IVec2,
    /// A run of adjacent tiles that are not yet set, since setting many at once is faster.
    pending: Vec<Tile>,
    /// How many tiles have been read so far.
    tile_count: usize,
}

impl Reader {
    pub fn read(&mut self, row: &str) -> Result<(), String> {
        let (first, words) = match row.split_once(':') {
            Some((first, words)) => (read_cell(first)?, words),
            None => (self.next, row),
        };
        self.next = first.saturating_add(IVec2::Y);
        let mut cell = first;
        for word in words.split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
            let (tile, count) = read_run(word).ok_or_else(|| {
                format!(
                    "expected a tile such as `7`, `.`, `7h`, `1/7` or `7*3`, found `{word:.40}`"
                )
            })?;
            if tile.is_empty() {
                self.flush(&mut cell).map_err(|error| error.to_string())?;
                cell.x = cell.x.saturating_add_unsigned(count);
                continue;
            }
            // Rows may overlap, so the limit on chunks alone would not bound the work.
            self.tile_count = self.tile_count.saturating_add(count as usize);
            if self.tile_count > Cells::MAX_CHUNKS * SIDE * SIDE {
                return Err(CellsFull::TooMany.to_string());
            }
            self.pending.extend(std::iter::repeat_n(tile, count as usize));
        }
        self.flush(&mut cell).map_err(|error| error.to_string())
    }

    fn flush(&mut self, cell: &mut IVec2) -> Result<(), CellsFull> {
        if !self.pending.is_empty() {
            self.cells.set_row(*cell, &self.pending)?;
            cell.x += self.pending.drain(..).len() as i32;
        }
        Ok(())
    }
}

fn read_cell(text: &str) -> Result<IVec2, String> {
    let cell = text
        .split_once(',')
        .and_then(|(x, y)| Some(IVec2::new(x.trim().parse().ok()?, y.trim().parse().ok()?)));
    cell.ok_or_else(|| format!("expected a column and row such as `4,7`, found `{text:.40}`"))
}

/// Reads a tile and its optional repeat count, such as `7h*3`.
fn read_run(word: &str) -> Option<(Tile, u32)> {
    let (tile, rest) = match word.strip_prefix('.') {
        Some(rest) => (Tile::EMPTY, rest),
        None => Tile::parse_prefix(word)?,
    };
    Some((tile, if rest.is_empty() { 1 } else { rest.strip_prefix('*')?.parse().ok()? }))
}
