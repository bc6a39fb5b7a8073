//! The names of the temporary files that stand beside a file while it is replaced.

use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::paths;

const DRAFT: &str = ".saving-";

/// The hidden path, beside a file, of that file's draft.
pub(super) fn draft_path(target: &Path) -> PathBuf {
    target.with_file_name(format!("{DRAFT}{:016x}", xxh3_64(paths::name_of(target).as_bytes())))
}

/// Whether this is the temporary file of [`replace_file`](crate::replace_file).
pub fn is_draft(path: &Path) -> bool {
    paths::name_of(path).starts_with(DRAFT)
}
