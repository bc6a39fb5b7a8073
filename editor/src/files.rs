//! Helpers for listing and naming files and folders.

use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filbert::assets::{FileKind, Project};
use lucide_icons::Icon;

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub path: PathBuf,
    pub name: String,
    pub is_folder: bool,
    pub kind: Option<FileKind>,
}

impl Entry {
    pub fn icon(&self) -> Icon {
        match self.kind {
            _ if self.is_folder => Icon::Folder,
            Some(FileKind::Scene | FileKind::HazelScene) => Icon::Clapperboard,
            Some(FileKind::Project | FileKind::HazelProject) => Icon::Package,
            Some(FileKind::Texture) => Icon::Image,
            Some(FileKind::Script) => Icon::FileCode,
            _ => Icon::File,
        }
    }
}

/// When a file was last written.
pub(crate) fn file_time(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|file| file.modified()).ok()
}

/// Lists a folder: subfolders and then files, each sorted by name. Hidden files and sidecars are
/// left out.
pub(crate) fn list_folder(folder: &Path) -> io::Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for item in folder.read_dir()? {
        let item = item?;
        let (path, name) = (item.path(), item.file_name().to_string_lossy().into_owned());
        let is_folder = path.is_dir();
        let kind = FileKind::of(&path).filter(|_| !is_folder);
        if !name.starts_with('.') && kind != Some(FileKind::Sidecar) {
            entries.push(Entry { path, name, is_folder, kind });
        }
    }
    entries.sort_by_cached_key(|entry| (!entry.is_folder, entry.name.to_lowercase()));
    Ok(entries)
}

/// Lists a project's files and folders, breadth first. It doesn't enter symbolic links or build
/// folders.
pub(crate) fn list_tree(project: &Project) -> Vec<Entry> {
    // A scene with no project may be in a huge folder, such as the user's home.
    let limit = if project.file().is_some() { usize::MAX } else { 50_000 };
    let folder = project.asset_folder();
    let (mut entries, mut next) = (list_folder(folder).unwrap_or_default(), 0);
    while next < entries.len() {
        if entries.len() >= limit && entries[next].is_folder {
            log::warn!(
                "{}: with no project, the search stops after {limit} files, so some are not listed",
                folder.display()
            );
            break;
        }
        let Entry { path, is_folder, .. } = &entries[next];
        if *is_folder && !path.is_symlink() && !path.join("CACHEDIR.TAG").exists() {
            let inside = list_folder(path).unwrap_or_default();
            entries.extend(inside);
        }
        next += 1;
    }
    entries
}

/// Returns `wanted` if nothing has that name in any letter case, or else the first free one of
/// `name2`, `name3`...
pub(crate) fn free_path(wanted: &Path) -> PathBuf {
    let numbered = (2..).map(|number| {
        let mut name = wanted.file_stem().unwrap_or_default().to_owned();
        name.push(number.to_string());
        wanted.with_file_name(name).with_added_extension(wanted.extension().unwrap_or_default())
    });
    let mut choices = std::iter::once(wanted.to_owned()).chain(numbered);
    choices
        .find(|path| filbert_files::paths::in_any_case(path).is_empty())
        .expect("the numbers have no end")
}

/// Updates `path` after `from` has moved to `to`, if `path` is `from` or is inside it.
pub(crate) fn follow_move(path: &mut PathBuf, from: &Path, to: &Path) {
    if let Ok(rest) = path.strip_prefix(from) {
        *path = to.iter().chain(rest).collect();
    }
}
