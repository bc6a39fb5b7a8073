//! Asset ids: the sidecars that hold them, and how they follow files that move.

mod catalog;
mod fingerprint;
mod moves;
mod scan;
mod sidecar;
mod swaps;
mod write_sidecars;

use std::path::{Path, PathBuf};

pub(crate) use self::catalog::Catalog;
pub(crate) use self::sidecar::Sidecar;
pub use self::sidecar::sidecar_settings;
use crate::data::syntax::Entry;

/// All that this module needs to know about the kinds of asset.
#[derive(Clone, Copy)]
pub(crate) struct FileRules {
    /// Whether a file is given an id before anything refers to it.
    pub is_asset: fn(&Path) -> bool,
    /// The import settings to write in a file's new sidecar.
    pub default_settings: fn(&Path) -> Vec<Entry>,
}

/// Where an asset is.
#[derive(Clone, Debug)]
pub(crate) struct Location {
    pub path: PathBuf,
    /// The path that its sidecar is named after. This differs from `path` if the file has moved
    /// and left its sidecar behind.
    pub owner: PathBuf,
}

impl Location {
    fn beside_sidecar(path: PathBuf) -> Self {
        Self { owner: path.clone(), path }
    }
}
