//! Small operations on paths.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// An absolute path with its links resolved, as far as it exists.
pub fn real(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path.ancestors().find_map(|ancestor| {
        Some((fs::canonicalize(ancestor).ok()?, path.strip_prefix(ancestor).ok()?))
    });
    existing.map_or_else(|| path.clone(), |(folder, rest)| join(&folder, rest))
}

/// Like [`real`], but a file that is itself a link stays in the folder where it was named.
pub fn in_real_folder(path: &Path) -> PathBuf {
    path.file_name().map_or_else(|| real(path), |name| real(folder_of(path)).join(name))
}

/// The folder that holds a path, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A path's last part, as text.
pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A path's extension in lower case, without its dot.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Joins two paths, working out `.` and `..` without asking the disk.
pub fn join(base: &Path, path: &Path) -> PathBuf {
    let mut joined = base.to_owned();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = joined.pop(),
            part => joined.push(part),
        }
    }
    joined
}
