//! A file's bytes, mapped into memory.
#![allow(unsafe_code)]

use std::fmt;
use std::fs::File;
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use memmap2::Mmap;

use crate::error::{Error, Result};
use crate::files;

/// A part of a mapped file, which keeps the mapping alive.
#[derive(Clone)]
pub(crate) struct MappedBytes(Arc<Mmap>, Range<usize>);

impl MappedBytes {
    pub fn map(path: &Path) -> Result<Self> {
        if !files::metadata(path)?.is_file() {
            return Err(Error::about(path, "this is not a file"));
        }
        // SAFETY: mapping is sound as long as the file's bytes don't change. Filbert replaces a
        // pack only by renaming another file over it, which leaves an existing mapping as it was.
        // Another program could write into the file, just as it could into the game's executable.
        let map = File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
        let map = map.map_err(|error| Error::about(path, format!("cannot be read: {error}")))?;
        let whole = 0..map.len();
        Ok(Self(Arc::new(map), whole))
    }

    /// Another part of the same mapping. `range` counts from the start of the file, not of this
    /// part.
    pub fn part(&self, range: Range<usize>) -> Self {
        Self(self.0.clone(), range)
    }
}

impl Deref for MappedBytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.0[self.1.clone()]
    }
}

impl PartialEq for MappedBytes {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Debug for MappedBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "MappedBytes({:?})", self.1)
    }
}
