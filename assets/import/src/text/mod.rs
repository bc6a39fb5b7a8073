//! What the text formats share: decoding, line numbers, XML and JSON.

mod element;
mod json;
mod xml;

use std::path::Path;

use encoding_rs::UTF_8;
use filbert_assets::files::{self, Text};
use filbert_assets::{Error, Place, Result, excerpt};

pub use element::{Attribute, Element};
pub use json::Json;

/// Reads text with every line ending as `\n`: UTF-8, unless a byte-order mark or an XML declaration
/// names another encoding.
pub fn read(path: &Path) -> Result<Text> {
    let bytes = files::read(path)?;
    let text = Text::decode_as(xml::declared_encoding(&bytes).unwrap_or(UTF_8), &bytes);
    refuse_empty_or_lfs(text.as_bytes())?;
    Ok(text.with_plain_line_endings())
}

/// Fails for the two common kinds of file that aren't what their names say: an empty file and a Git
/// LFS pointer.
pub fn refuse_empty_or_lfs(bytes: &[u8]) -> Result<()> {
    if bytes.is_empty() {
        Err(Error::new("the file is empty"))
    } else if bytes.starts_with(b"version https://git-lfs") {
        Err(Error::new("this is a Git LFS pointer, not the file it stands for"))
    } else {
        Ok(())
    }
}

/// A finite number.
pub fn number(word: &str) -> Result<f32> {
    let number = word.trim().parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or_else(|| Error::new(format!("expected a number, found {}", excerpt(word))))
}

/// A text, and where its lines start.
pub struct Lines<'a> {
    text: &'a str,
    breaks: Vec<usize>,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, breaks: text.match_indices('\n').map(|(at, _)| at).collect() }
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.breaks.partition_point(|&at| at < offset) as u32 + 1
    }
}

/// Gives an error a line, unless it has a place already.
pub trait AtLine {
    fn at(self, line: u32) -> Self;
}

impl<T> AtLine for Result<T> {
    fn at(self, line: u32) -> Self {
        self.map_err(|error| match (error.file(), error.line()) {
            (None, None) => Place::line(line).error(error.cause()),
            _ => error,
        })
    }
}

/// Decodes base 64, with or without padding and white space.
pub fn base64(text: &[u8]) -> Result<Vec<u8>> {
    use base64::Engine;
    let mut digits: Vec<u8> = text.iter().copied().filter(|c| !c.is_ascii_whitespace()).collect();
    while digits.pop_if(|last| *last == b'=').is_some() {}
    let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(digits);
    bytes.map_err(|error| Error::new(format!("the base 64 data is broken: {error}")))
}
