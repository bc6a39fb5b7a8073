//! How files refer to assets.

use filbert_scene::AssetId;
use uuid::Builder;
use xxhash_rust::xxh3::xxh3_128;

/// How a file refers to an asset. The default refers to none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AssetLink {
    /// Where the asset was last seen, from the project's root. Empty if that isn't known.
    pub path: String,
    /// The id in its sidecar, which finds it again after a move.
    pub id: Option<AssetId>,
}

impl AssetLink {
    /// Its id, or else the id that derives from its path.
    pub(crate) fn effective_id(&self) -> AssetId {
        self.id.unwrap_or_else(|| derived_id(&self.path))
    }

    pub(crate) fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// The id that a file is first given, from its path. Users' files hold these ids, so this function
/// must never change.
pub(crate) fn derived_id(name: &str) -> AssetId {
    AssetId(Builder::from_custom_bytes(xxh3_128(name.as_bytes()).to_be_bytes()).into_uuid())
}
