//! A project's trash: a hidden folder in which deleted files wait.
//!
//! Each has a folder `NUMBER.DEPTH`, in which it lies at the path that it had in the project. That
//! path has `DEPTH` steps, which tells a deleted folder from one that only leads to a file.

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
    /// Where it was, from the project's root.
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

    /// Where to move a file of the project to.
    pub fn place_for(&self, path: &Path) -> io::Result<PathBuf> {
        let origin = path.strip_prefix(self.root).map_err(io::Error::other)?;
        if !self.folder.exists() {
            fs::create_dir(&self.folder)?;
            fs::write(self.folder.join(".gitignore"), "*\n")?;
        }
        let number = self.slots().first().map_or(1, |(last, ..)| last.saturating_add(1));
        Ok(self.folder.join(format!("{number}.{}", origin.iter().count())).join(origin))
    }

    /// The last to be deleted is first.
    pub fn list(&self) -> Vec<Trashed> {
        let item = |(_, depth, slot): (u32, usize, PathBuf)| {
            // A file's name sorts before that of its sidecar.
            let first = |folder: PathBuf, _| entries(&folder).map(|entry| entry.path()).min();
            let path = (0..depth).try_fold(slot.clone(), first)?;
            Some(Trashed { origin: path.strip_prefix(&slot).ok()?.to_owned(), path })
        };
        self.slots().into_iter().filter_map(item).collect()
    }

    /// Removes the folders that were there only for something that has left.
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
