//! Imported data that a pack stores ready to use.

use std::any::Any;
use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::encode;
use crate::references::{FileRef, FileRole};

/// Data that an [`Importer`](crate::Importer) makes. A pack stores it in bincode, so a game never
/// parses the original file.
///
/// Bincode stores no names. Any change to the type's fields makes older packs unreadable, so for
/// Filbert's own types it calls for a new version of the pack format.
pub trait Packable: Serialize + DeserializeOwned + 'static {
    /// The number that marks this type in a pack. No two types may share one, and those below 256
    /// are Filbert's.
    const TAG: u32;

    /// Whether an export packs this asset even if it needs files from outside the project and
    /// nothing is seen to use it. If this is false, such an asset is left out.
    const PACKS_OUTSIDE_FILES_WHEN_UNUSED: bool = true;

    /// Whether an export packs the original file instead, if that is under a third of the size. The
    /// game then imports it when it loads, so the importer must use [`Source::read`](crate::Source::read).
    const MAY_PACK_ORIGINAL: bool = false;

    /// Each mention of another file. Those files are packed too, and a mention is rewritten if it
    /// would reveal a path on the author's machine.
    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        Vec::new()
    }
}

/// A value of any [`Packable`] type, as an importer returns it.
pub struct ImportedData(Box<dyn AnyPackable>);

/// [`Packable`] in a form that can be a trait object.
trait AnyPackable: Any {
    fn packs_outside_files_when_unused(&self) -> bool;
    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)>;
    fn may_pack_original(&self) -> bool;
    fn to_bytes(&self) -> Vec<u8>;
}

impl<T: Packable> AnyPackable for T {
    fn packs_outside_files_when_unused(&self) -> bool {
        T::PACKS_OUTSIDE_FILES_WHEN_UNUSED
    }

    fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        Packable::references(self)
    }

    fn may_pack_original(&self) -> bool {
        T::MAY_PACK_ORIGINAL
    }

    fn to_bytes(&self) -> Vec<u8> {
        encode(&(T::TAG, self))
    }
}

impl ImportedData {
    /// Wraps a value.
    pub fn new(data: impl Packable) -> Self {
        Self(Box::new(data))
    }

    /// The value, if it is a `T`.
    pub fn downcast<T: Packable>(self) -> Option<T> {
        let any: Box<dyn Any> = self.0;
        any.downcast().ok().map(|data| *data)
    }

    pub(crate) fn packs_outside_files_when_unused(&self) -> bool {
        self.0.packs_outside_files_when_unused()
    }

    pub(crate) fn references(&mut self) -> Vec<(&mut FileRef, FileRole)> {
        self.0.references()
    }

    /// Whether a game should hold the original file, which has this many bytes, in place of this.
    pub(crate) fn prefers_original(&self, file_length: u64) -> bool {
        self.0.may_pack_original() && file_length < self.to_bytes().len() as u64 / 3
    }

    /// The bytes that a pack holds: the tag and then the value.
    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }
}

impl fmt::Debug for ImportedData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ImportedData").finish_non_exhaustive()
    }
}
