//! A project's trash: a hidden folder that holds deleted files.
//!
//! Each deleted item gets a folder named `NUMBER.DEPTH`, and keeps its project-relative path inside
//! that. `DEPTH` is the number of components in that path, which distinguishes a deleted folder
//! from a folder that only contains a deleted file.

use std::path::{Path, PathBuf};
use std::{fs, io};

use filbert::assets::Project;

pub(crate) struct Trash<'a> {
    root: &'a Path,
    folder: PathBuf,
}

/// Something in the trash.
pub(crate) struct Trashed {
    pub path: PathBuf,
    /// Its original path, relative to the project's root.
    pub origin: PathBuf,
}

impl<'a> Trash<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self { root: project.root(), folder: project.root().join(".trash") }
    }

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.folder)
    }

    /// Each folder's number, depth and path, the newest first.
    fn slots(&self) -> Vec<(u32, usize, PathBuf)> {
        let slot = |entry: fs::DirEntry| {
            let name = entry.file_name();
            let (number, depth) = name.to_str()?.split_once('.')?;
            Some((number.parse().ok()?, depth.parse().ok()?, entry.path()))
        };
        let mut slots: Vec<_> = entries(&self.folder).filter_map(slot).collect();
        slots.sort_by(|a, b| b.cmp(a));
        slots
    }

    /// The path in the trash to which a file of the project should be moved.
    pub fn place_for(&self, path: &Path) -> io::Result<PathBuf> {
        let origin = path.strip_prefix(self.root).map_err(io::Error::other)?;
        if !self.folder.exists() {
            fs::create_dir(&self.folder)?;
            fs::write(self.folder.join(".gitignore"), "*\n")?;
        }
        let number = self.slots().first().map_or(1, |(last, ..)| last.saturating_add(1));
        Ok(self.folder.join(format!("{number}.{}", origin.iter().count())).join(origin))
    }

    /// Lists the trash, most recently deleted first.
    pub fn list(&self) -> Vec<Trashed> {
        let item = |(_, depth, slot): (u32, usize, PathBuf)| {
            // A file's name sorts before that of its sidecar.
            let first = |folder: PathBuf, _| entries(&folder).map(|entry| entry.path()).min();
            let path = (0..depth).try_fold(slot.clone(), first)?;
            Some(Trashed { origin: path.strip_prefix(&slot).ok()?.to_owned(), path })
        };
        self.slots().into_iter().filter_map(item).collect()
    }

    /// Removes the folders left empty after `gone` has been moved out of the trash.
    pub fn tidy_after(&self, gone: &Path) {
        let mut folders = gone.ancestors().skip(1).take_while(|folder| self.holds(folder));
        _ = folders.try_for_each(fs::remove_dir);
    }

    /// Deletes everything in it for good.
    pub fn empty(&self) -> io::Result<()> {
        fs::remove_dir_all(&self.folder)
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}
