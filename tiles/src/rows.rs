//! Cells as text, a row a line, so that an edit shows as a small difference: `"4,7: 1 2*3 . 5h"`.

use std::fmt::Write;

use glam::IVec2;

use super::{Cells, CellsFull, Chunk, Flips, Tile};

const SIDE: usize = Chunk::SIDE as usize;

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
        write_tile(text, tile);
    }
    if count > 1 {
        let _ = write!(text, "*{count}");
    }
}

pub fn write_tile(text: &mut String, tile: Tile) {
    let _ = match (tile.tileset(), tile.index()) {
        (_, None) => text.write_char('.'),
        (0, Some(index)) => write!(text, "{index}"),
        (tileset, Some(index)) => write!(text, "{tileset}/{index}"),
    };
    text.extend(Flips::LETTERS.iter().filter(|it| tile.flips().contains(it.1)).map(|it| it.0));
}

#[derive(Default)]
pub struct Reader {
    pub cells: Cells,
    /// Where a row that names no cell starts: under the one before.
    next: IVec2,
    /// Tiles wait here, to be set many at a time.
    waiting: Vec<Tile>,
    written: usize,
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
            self.written = self.written.saturating_add(count as usize);
            if self.written > Cells::MAX_CHUNKS * SIDE * SIDE {
                return Err(CellsFull::TooMany.to_string());
            }
            self.waiting.extend(std::iter::repeat_n(tile, count as usize));
        }
        self.flush(&mut cell).map_err(|error| error.to_string())
    }

    fn flush(&mut self, cell: &mut IVec2) -> Result<(), CellsFull> {
        if !self.waiting.is_empty() {
            self.cells.set_row(*cell, &self.waiting)?;
            cell.x += self.waiting.drain(..).len() as i32;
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

fn read_run(word: &str) -> Option<(Tile, u32)> {
    let (tile, rest) = match word.strip_prefix('.') {
        Some(rest) => (Tile::EMPTY, rest),
        None => read_tile(word)?,
    };
    Some((tile, if rest.is_empty() { 1 } else { rest.strip_prefix('*')?.parse().ok()? }))
}

fn read_tile(word: &str) -> Option<(Tile, &str)> {
    let (first, rest) = read_number(word)?;
    let (tileset, (index, mut rest)) = match rest.strip_prefix('/') {
        Some(rest) => (u8::try_from(first).ok()?, read_number(rest)?),
        None => (0, (first, rest)),
    };
    let mut flips = Flips::NONE;
    while let Some(&(_, flip)) = Flips::LETTERS.iter().find(|it| rest.starts_with(it.0)) {
        (flips, rest) = (flips | flip, &rest[1..]);
    }
    let tile = Tile::new(index).in_tileset(tileset).with_flips(flips);
    (!tile.is_empty()).then_some((tile, rest))
}

fn read_number(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}
