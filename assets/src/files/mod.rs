//! Reading and finding files. Importers use these, so that all formats share the same limits and
//! error messages.

mod atomic;
mod comments;
mod index;
mod kind;
mod mapping;
pub mod paths;
mod stamp;
mod text;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

pub use atomic::write_atomically;
pub(crate) use atomic::{stream_atomically, stream_without_folder_sync};
pub(crate) use comments::block_comment_length;
pub(crate) use index::FolderIndex;
pub use kind::{EXPORT_LIST, FileKind, PREFAB_EXTENSION, PROJECT_FILE, SCENE_EXTENSION};
pub(crate) use mapping::MappedBytes;
pub(crate) use stamp::{Stamp, Stamps};
pub use text::{Text, not_utf8};

use crate::error::{Error, Result};
use crate::limits;

/// The metadata of a file or folder that must exist.
pub fn metadata(path: &Path) -> Result<fs::Metadata> {
    fs::metadata(path).map_err(|error| unreadable(path, &error))
}

/// Reads a whole file, unless it is larger than [`limits::FILE_BYTES`].
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let info = metadata(path)?;
    // A pipe or a device could block, or never end.
    if !info.is_file() {
        return Err(Error::about(path, "this is not a file"));
    }
    if info.len() > limits::FILE_BYTES {
        let (size, limit) = (info.len(), limits::FILE_BYTES);
        return Err(Error::about(path, format!("the file has {size} bytes; the limit is {limit}")));
    }
    filbert_files::retry_while_busy(|| fs::read(path)).map_err(|error| unreadable(path, &error))
}

/// Reads a text file as Filbert does: as UTF-8, or in the encoding that a byte-order mark names.
/// Line endings stay as they are. An invalid byte is not an error, and is percent-encoded, as in
/// `%E9`.
pub fn read_text(path: impl AsRef<Path>) -> Result<String> {
    Ok(Text::decode_owned(read(path.as_ref())?).into_string())
}

/// Whether a file with one of Filbert's extensions is another program's, as Unity's `.meta` and
/// `.prefab` are. A damaged file of Filbert's own still has the first word of its header.
pub(crate) fn is_foreign(path: &Path) -> bool {
    read_text(path).is_ok_and(|text| !text.contains("filbert "))
}

/// Reads a text file and parses it, naming the file in any error.
pub fn parse<T>(path: &Path, parse: impl FnOnce(&Text) -> Result<T>) -> Result<T> {
    parse(&Text::decode_owned(read(path)?)).map_err(|error| error.in_file(path))
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    match error.kind() {
        ErrorKind::NotFound => Error::about(path, "no such file or folder"),
        _ => Error::about(path, format!("cannot be read: {error}")),
    }
}
