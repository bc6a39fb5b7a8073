//! The trait that says what a kind of asset loads as.

use filbert_scene::AssetKind;

use super::Source;
use crate::error::Result;
use crate::pack::PackedAsset;

/// A kind of asset that [`Assets`](crate::Assets) can load. A game may add its own.
///
/// Implementing this is enough for references to load, reload and be packed. Register an
/// [`AssetType`](crate::AssetType) too, and the kind's files are also given sidecars and checked.
pub trait Asset: AssetKind {
    /// What it loads as.
    type Data: Send + Sync + 'static;

    /// Reads it from its file. This may run on any thread.
    fn import(source: &mut Source<'_>) -> Result<Self::Data>;

    /// What stands in for a missing or broken one.
    fn placeholder() -> Self::Data;

    /// What a reference to none gives.
    fn none() -> Self::Data {
        Self::placeholder()
    }

    /// Reads it from a pack that holds it already imported. With `None`, the default, the pack's
    /// copy of the file is given to [`import`](Self::import) instead.
    fn unpack(_packed: &PackedAsset) -> Option<Result<Self::Data>> {
        None
    }
}
