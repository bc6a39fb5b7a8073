//! How an imported asset refers to other files.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::paths;

/// Another file, relative to the imported file's folder, with forward slashes and the disk's
/// letter case.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileRef(pub String);

impl FileRef {
    /// Its absolute path, given the path of the file that was imported.
    pub fn path(&self, imported: impl AsRef<Path>) -> PathBuf {
        paths::resolve(&paths::real(paths::folder_of(imported.as_ref())), &self.0)
    }
}

/// Why an asset names another file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileRole {
    /// The asset can't be shown without it, as a model can't without its images.
    Required,
    /// A custom property names it, and only the game knows what it is for.
    Property,
}

/// Where an image's bytes are.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageSource {
    /// In a file of its own, which may be missing.
    File(FileRef),
    /// The bytes are embedded, and still encoded. See [`Image::decode`](crate::Image::decode).
    Embedded(Vec<u8>),
}

impl ImageSource {
    /// The image's file, unless it is embedded.
    pub fn file_mut(&mut self) -> Option<&mut FileRef> {
        if let Self::File(file) = self { Some(file) } else { None }
    }
}

/// A file that an imported one refers to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependency {
    /// Its absolute path, or where it was first looked for.
    pub path: PathBuf,
    /// The file that names it.
    pub referrer: PathBuf,
    /// Whether it exists.
    pub found: bool,
    /// Whether it was found only by its absolute path. If a copy were put beside the referrer, that
    /// copy would be used instead.
    pub absolute: bool,
}
