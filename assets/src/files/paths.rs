//! Converts between paths on the disk and paths as they are written in files, where either slash
//! and any letter case may be used.

use std::fs;
use std::path::{Component, Path, PathBuf};

use filbert_files::paths::{canonical, plain, with_slashes};
pub use filbert_files::paths::{extension, folder_of, in_real_folder, join, name_of, real};
use rustc_hash::FxHashSet;

use super::{EXPORT_LIST, FolderIndex};

/// Resolves a path that is written in a file, relative to `base`. Each part takes the letter case
/// that it has on the disk. Parts that don't exist stay as written.
pub fn resolve(base: &Path, written: &str) -> PathBuf {
    let written = plain(written.as_ref()).to_string_lossy().replace('\\', "/");
    let path = join(base, written.as_ref());
    if is_spelled_as_on_disk(&path) {
        return path;
    }
    let mut found = PathBuf::new();
    for part in path.components() {
        found.push(part);
        if matches!(part, Component::Normal(_)) && !is_spelled_as_on_disk(&found) {
            found = with_name_on_disk(&found).unwrap_or(found);
        }
    }
    found
}

/// Whether a path is sure to exist with exactly these names.
fn is_spelled_as_on_disk(path: &Path) -> bool {
    // Other systems find a file by several spellings, each of which would get an id of its own.
    match cfg!(target_os = "linux") {
        true => path.exists(),
        false => canonical(path).is_ok_and(|canonical| canonical == path),
    }
}

/// Corrects the last part of a path to the name of the entry that Windows would open for it.
fn with_name_on_disk(path: &Path) -> Option<PathBuf> {
    let (index, name) = (FolderIndex::of(path.parent()?), name_of(path));
    let listed = index.named(&name).or_else(|| index.named(name.trim_end_matches(['.', ' '])));
    // A listing lacks Windows' short names, such as `TEXTUR~1`.
    let unlisted = || Some(path.with_file_name(canonical(path).ok()?.file_name()?));
    listed.map(Path::to_owned).or_else(|| unlisted().filter(|_| !path.is_symlink()))
}

/// Formats `path` to be written in a file, with forward slashes. It is relative to `base`, unless
/// the two share no folder and so are unlikely to be moved together.
pub fn relative(base: &Path, path: &Path) -> String {
    let shared = base.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let climbs = base.components().count() - shared;
    let related = base.components().take(shared).any(|part| matches!(part, Component::Normal(_)));
    if climbs > 0 && !related {
        return with_slashes(path);
    }
    let descent = path.components().skip(shared).map(|part| part.as_os_str().to_string_lossy());
    let parts: Vec<_> = std::iter::repeat_n("..".into(), climbs).chain(descent).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// A folder's entries in order, without the hidden ones. A folder that can't be read has none.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let mut paths = list_with_hidden(folder);
    paths.retain(|path| !is_hidden(path));
    paths
}

pub(super) fn is_hidden(path: &Path) -> bool {
    name_of(path).starts_with('.')
}

pub(super) fn list_with_hidden(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<_> = entries.collect();
    // All the paths have the same folder, and comparing text is faster than comparing paths by
    // their parts.
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    paths
}

/// All the files under a folder, in order, except hidden ones and build output.
pub fn walk(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut seen = FxHashSet::default();
    let (mut folders, mut links) = (vec![folder.to_owned()], Vec::new());
    // Links come last, so that a folder which is reached both ways is listed under its own name.
    while let Some(folder) = folders.pop().or_else(|| links.pop()) {
        // Links can form a cycle.
        if !seen.insert(real(&folder)) {
            continue;
        }
        for path in list(&folder) {
            if path.is_file() {
                files.push(path);
            } else if !is_build_output(&path) {
                if path.is_symlink() { links.push(path) } else { folders.push(path) }
            }
        }
    }
    files.sort();
    files
}

/// Whether a folder holds what Cargo, .NET or an export has built.
pub(crate) fn is_build_output(folder: &Path) -> bool {
    // The name alone is not enough, since collections of models keep their OBJ files in a folder
    // called `OBJ`.
    let is_dotnets = is_obj_or_bin(folder)
        && !FolderIndex::of(folder_of(folder)).with_extension("csproj").is_empty();
    // Cargo marks its folder with `CACHEDIR.TAG`, and an export marks its own with its list.
    is_dotnets || ["CACHEDIR.TAG", EXPORT_LIST].iter().any(|mark| folder.join(mark).exists())
}

/// Whether a path is under `folder`, and in no hidden folder or build output. Only such files are
/// watched, since builds and version control write a lot.
pub(crate) fn is_watched(folder: &Path, path: &Path) -> bool {
    filbert_files::is_watched(folder, path, is_build_output)
}

pub(crate) fn is_obj_or_bin(folder: &Path) -> bool {
    matches!(name_of(folder).to_lowercase().as_str(), "obj" | "bin")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_a_path_and_resolving_it_are_inverse() {
        for (base, path, spelled) in [
            ("/none/game", "/none/game/art/a.png", "art/a.png"),
            ("/none/game", "/none/art/a.png", "../art/a.png"),
            ("/none/game", "/elsewhere/a.png", "/elsewhere/a.png"),
            ("/none/game", "/none/game", "."),
            ("/", "/none/a.png", "none/a.png"),
            #[cfg(windows)]
            (r"C:\none\game", r"C:\none\game\art\a.png", "art/a.png"),
            #[cfg(windows)]
            (r"C:\none\game", r"Q:\none\a.png", "Q:/none/a.png"),
        ] {
            assert_eq!(relative(base.as_ref(), path.as_ref()), spelled);
            assert_eq!(resolve(base.as_ref(), spelled), Path::new(path));
        }
    }
}
