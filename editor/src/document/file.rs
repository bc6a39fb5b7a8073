//! The file that a document was loaded from, and whether another program has changed it since.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use filbert::assets::FileKind;

use crate::files::{file_time, follow_move};

/// The default is no file, as for a new scene.
#[derive(Default)]
pub(crate) struct SceneFile {
    path: Option<PathBuf>,
    is_read_only: bool,
    /// The file's modification time as of the last load or save.
    modified: Option<SystemTime>,
    /// The modification time of a change that the user has chosen not to load.
    ignored: Option<SystemTime>,
}

impl SceneFile {
    /// A file that the scene has just been loaded from.
    pub fn loaded(path: Option<PathBuf>) -> Self {
        let modified = path.as_deref().and_then(file_time);
        Self::loaded_at(path, modified)
    }

    /// A file that the scene was loaded from when its modification time was `modified`.
    pub fn loaded_at(path: Option<PathBuf>, modified: Option<SystemTime>) -> Self {
        let is_read_only =
            path.as_ref().is_some_and(|it| FileKind::of(it) != Some(FileKind::Scene));
        Self { path, is_read_only, modified, ignored: None }
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    pub fn modified(&self) -> Option<SystemTime> {
        self.modified
    }

    /// Whether another program has written the file since it was loaded or saved.
    pub fn has_changed_on_disk(&self) -> bool {
        self.path().and_then(file_time).is_some_and(|now| Some(now) != self.modified)
    }

    /// Whether the file has a change that the user has neither loaded nor ignored.
    pub fn has_unseen_change(&self) -> bool {
        let is_unseen = |now| ![self.modified, self.ignored].contains(&Some(now));
        self.path().and_then(file_time).is_some_and(is_unseen)
    }

    /// Stops offering a reload until the file changes again. Save still asks before overwriting.
    pub fn ignore_change_on_disk(&mut self) {
        self.ignored = self.path().and_then(file_time);
    }

    /// Updates the path after the file, or a folder that it is in, has moved.
    pub fn follow_move(&mut self, from: &Path, to: &Path) {
        self.path.iter_mut().for_each(|path| follow_move(path, from, to));
    }

    pub(super) fn mark_saved(&mut self, path: &Path) {
        self.path = Some(path.to_owned());
        self.is_read_only = false;
        self.modified = file_time(path);
    }
}
