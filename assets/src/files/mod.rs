//! Reading, writing and finding files.

mod atomic;
mod index;
mod kind;
pub(crate) mod paths;
mod stamp;
mod temporary;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

pub(crate) use atomic::stream_atomically;
pub use atomic::write_atomically;
pub(crate) use index::FolderIndex;
pub use kind::{EXPORT_LIST, FileKind, PREFAB_EXTENSION, PROJECT_FILE, SCENE_EXTENSION};
pub(crate) use stamp::Stamp;
pub use temporary::{WorkFolder, is_draft};

use crate::error::{Error, Place, Result};
use crate::limits;

/// The facts of a file or folder that must exist.
pub(crate) fn metadata(path: &Path) -> Result<fs::Metadata> {
    fs::metadata(path).map_err(|error| unreadable(path, &error))
}

pub(crate) fn read(path: &Path) -> Result<Vec<u8>> {
    let facts = metadata(path)?;
    // A pipe or a device could block, or never end.
    if !facts.is_file() {
        return Err(Error::about(path, "this is not a file"));
    }
    if facts.len() > limits::FILE_BYTES {
        let (size, limit) = (facts.len(), limits::FILE_BYTES);
        return Err(Error::about(path, format!("the file has {size} bytes; the limit is {limit}")));
    }
    fs::read(path).map_err(|error| unreadable(path, &error))
}

/// Reads UTF-8, or UTF-16 with a byte-order mark, as some Windows tools save it. The mark is
/// dropped; line endings stay as they are.
#[doc(hidden)]
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    decode(read(path)?).map_err(|error| error.in_file(path))
}

/// Whether a file with one of Filbert's extensions is another program's, as Unity's `.meta` and
/// `.prefab` are. A damaged file of Filbert's own still has the first word of its header.
pub(crate) fn is_foreign(path: &Path) -> bool {
    read(path).is_ok_and(|mut bytes| {
        // UTF-16 pads each letter with a zero.
        bytes.retain(|&byte| byte != 0);
        !bytes.windows(8).any(|word| word == b"filbert ")
    })
}

/// Reads a text file and parses it, naming the file in any error.
pub(crate) fn parse<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    parse(&read_text(path)?).map_err(|error| error.in_file(path))
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::about(path, "no such file or folder"),
        _ => Error::about(path, format!("cannot be read: {error}")),
    }
}

pub(crate) fn decode(bytes: Vec<u8>) -> Result<String> {
    let mut text = match bytes.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes)?,
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).map_err(|error| {
            let good = &error.as_bytes()[..error.utf8_error().valid_up_to()];
            let line = good.iter().filter(|&&byte| byte == b'\n').count() + 1;
            Place::line(line as u32).error("this is not UTF-8 text; save the file as UTF-8")
        })?,
    };
    if text.starts_with('\u{feff}') {
        text.remove(0);
    }
    Ok(text)
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd) = bytes.as_chunks::<2>();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    text.ok().filter(|_| odd.is_empty()).ok_or_else(|| Error::new("the UTF-16 text is damaged"))
}
