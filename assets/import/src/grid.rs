//! Tile grids: text files of rows of small numbers.

use filbert_assets::{Error, Place, Result, excerpt};
use filbert_tiles::map::TileGrid;

use crate::limits;
use crate::sources::Sources;
use crate::text::{AtLine, Attribute};

struct Row {
    line: u32,
    /// The row's cells, up to the last one that isn't blank.
    cells: Vec<u32>,
    /// How many cells were written, blank ones included.
    written: usize,
}

pub fn read(sources: &mut Sources) -> Result<TileGrid> {
    let text: String = sources.read_text()?.chars().map(to_half_width).collect();
    let mut last_title = None;
    let mut rows: Vec<Row> = Vec::new();
    let (mut width, mut has_blanks, mut has_zeros) = (0, false, false);
    for (line, text) in (1..).zip(text.lines()) {
        let mut words = split(without_comment(text)).at(line)?;
        let written = words.len();
        while words.pop_if(|word| word.is_empty()).is_some() {}
        if written == 0 {
            continue;
        }
        let numbers = words.iter().filter(|word| f64::parse(word).is_some()).count();
        // Leading rows are titles unless most of their cells are numbers. A row that is mostly
        // numbers is the grid's first, and any other text in it is an error.
        if rows.is_empty() && numbers * 2 <= words.iter().filter(|word| !word.is_empty()).count() {
            last_title = (numbers > 0).then_some((line, words.len()));
            continue;
        }
        width = width.max(words.len());
        let count = width.max(1) as u64 * (rows.len() as u64 + 1);
        limits::check(count, limits::CELLS, "cells").at(line)?;
        let cells = (1..).zip(&words).map(|(column, word)| cell(word, line, column));
        let cells = cells.collect::<Result<Vec<_>>>()?;
        has_blanks |= words.contains(&"");
        has_zeros |= words.iter().zip(&cells).any(|(word, &cell)| cell == 0 && !word.is_empty());
        rows.push(Row { line, cells, written });
    }
    // A row of only separators is a spreadsheet's blank row, and is dropped. It is kept if this
    // file writes its empty cells as blanks rather than zeros.
    let keep_blank_rows = has_blanks && !has_zeros;
    rows.retain(|row| keep_blank_rows || !row.cells.is_empty());
    while rows.pop_if(|row| row.cells.is_empty()).is_some() {}
    if rows.is_empty() {
        return Err(Error::new("this is not a tile grid: it has no row of numbers"));
    }
    if let Some((line, _)) = last_title.filter(|&(_, cells)| cells == width) {
        sources.warn(line, "this row is not all numbers, so it is taken for a title");
    }
    if let Some(Row { line, written, .. }) = rows.iter().find(|row| row.written < width) {
        let cause = format!("the row has {written} cells, not {width}; the rest are left empty");
        sources.warn(*line, cause);
    }
    let padded =
        |row: &Row| (0..width).map(|x| row.cells.get(x).map_or(0, |&c| c)).collect::<Vec<_>>();
    let cells = rows.iter().flat_map(padded).collect();
    Ok(TileGrid { width: width as u32, height: rows.len() as u32, cells })
}

/// Splits a line into cells. Extra spaces are ignored, but two of any other separator have a blank
/// cell between them.
fn split(line: &str) -> Result<Vec<&str>> {
    let inner = line.trim_end_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
    let separators: &[char] = match [';', ','].map(|separator| inner.contains(separator)) {
        [true, _] => &[';'],
        [_, true] => &[','],
        _ if line.contains([';', ',']) => &[';', ','],
        _ => &['\t'],
    };
    let mut words = Vec::new();
    for field in line.split(separators).filter(|_| !line.trim().is_empty()) {
        let field = field.trim_matches(|c: char| c.is_whitespace() || "\",;".contains(c));
        for word in field.split_whitespace().chain(field.is_empty().then_some("")) {
            limits::check(words.len() as u64 + 1, limits::CELLS, "cells")?;
            words.push(word);
        }
    }
    Ok(words)
}

/// Converts a full-width character to ASCII. East Asian keyboards type full-width digits and
/// commas.
fn to_half_width(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - 0xfee0) as u8),
        _ => character,
    }
}

fn without_comment(line: &str) -> &str {
    // A spreadsheet's errors also start with `#`, and must be reported.
    const ERRORS: [&str; 7] = ["#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"];
    let hash = line.find('#').filter(|&at| !ERRORS.iter().any(|e| line[at..].starts_with(e)));
    &line[..hash.into_iter().chain(line.find("//")).min().unwrap_or(line.len())]
}

fn cell(word: &str, line: u32, column: u32) -> Result<u32> {
    let number = if word.is_empty() { Some(0) } else { u32::parse(word) };
    number.ok_or_else(|| {
        let found = excerpt(word);
        Place::line(line)
            .error(format!("cell {column} should be a whole number from 0, not {found}"))
    })
}
