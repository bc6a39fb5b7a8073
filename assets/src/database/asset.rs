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
    /// The type of the loaded asset.
    type Data: Send + Sync + 'static;

    /// Reads the asset from its file. This may run on any thread.
    fn import(source: &mut Source<'_>) -> Result<Self::Data>;

    /// The data that stands in for a missing or broken asset.
    fn placeholder() -> Self::Data;

    /// The data that an empty reference gives.
    fn none() -> Self::Data {
        Self::placeholder()
    }

    /// Reads the asset from a pack that holds it already imported. If this returns `None`, as it
    /// does by default, the pack's copy of the file is given to [`import`](Self::import) instead.
    fn unpack(_packed: &PackedAsset) -> Option<Result<Self::Data>> {
        None
    }
}
