//! Reads a text as a table in CSV.

use super::TextAsset;

/// What spreadsheets put between cells. Those in many languages use semicolons.
const SEPARATORS: [u8; 3] = [b',', b';', b'\t'];

impl TextAsset {
    /// The cells of each row of a CSV table, with the header as the first row. Rows that hold
    /// nothing are left out, and the others may differ in length.
    ///
    /// With no `separator`, it is the one that a first line such as `sep=;` names. Otherwise it is
    /// the comma, semicolon or tab that divides the most rows, and a comma if none divides more
    /// than half of them.
    pub fn csv_rows(&self, separator: Option<u8>) -> Vec<Vec<String>> {
        let (declared, text) = match self.text.strip_prefix("sep=").map(|it| (it.as_bytes(), it)) {
            Some(([separator, b'\n', ..], rest)) => (Some(*separator), &rest[2..]),
            _ => (None, &*self.text),
        };
        if let Some(separator) = separator.or(declared) {
            return rows(text, separator);
        }
        let divided = |rows: &[Vec<String>]| rows.iter().filter(|row| row.len() > 1).count();
        let tables = SEPARATORS.map(|separator| rows(text, separator));
        // The last of several equal tables is chosen, so reversing them prefers the comma.
        (tables.into_iter().enumerate().rev())
            .filter(|(index, rows)| *index == 0 || divided(rows) * 2 > rows.len())
            .max_by_key(|(_, rows)| (divided(rows), rows.first().map(Vec::len)))
            .map_or_else(Vec::new, |(_, rows)| rows)
    }
}

fn rows(text: &str, separator: u8) -> Vec<Vec<String>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    // Reading from memory can't fail, and rows of any length are allowed.
    let records = builder.from_reader(text.as_bytes()).into_byte_records().flatten();
    records
        .filter(|record| !record.as_slice().trim_ascii().is_empty())
        .map(|record| record.iter().map(|cell| String::from_utf8_lossy(cell).into()).collect())
        .collect()
}
