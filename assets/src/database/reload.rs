//! Reloading the assets and settings whose files have changed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Assets, Sidecars};
use crate::error::Error;
use crate::project::ProjectSettings;
use crate::sync::lock;

impl Assets {
    /// Reloads, on this thread, the assets whose files have changed, moved, gone or come back.
    /// Other threads get the old data meanwhile.
    pub fn refresh(&self) {
        self.update_and_reload(None, Sidecars::Leave);
    }

    /// Like [`refresh`](Self::refresh), for when only these files have changed. The project's
    /// folder is searched only if one of them is an asset that was added or removed. Returns the
    /// sidecars' faults.
    pub fn refresh_files(&self, changed: &[PathBuf], sidecars: Sidecars) -> Vec<Error> {
        self.update_and_reload(Some(changed), sidecars)
    }

    /// The project's settings as of the last [`refresh`](Self::refresh). The settings in
    /// [`project`](Self::project) stay as they were when it was opened.
    pub fn project_settings(&self) -> Arc<ProjectSettings> {
        self.0.settings.get()
    }

    /// Updates the catalog and then reloads. If `changed` is `None`, any file may have changed.
    pub(super) fn update_and_reload(
        &self,
        changed: Option<&[PathBuf]>,
        sidecars: Sidecars,
    ) -> Vec<Error> {
        let _reloading = lock(&self.0.reloading);
        let writes = sidecars == Sidecars::Maintain && self.has_sidecars();
        let mut catalog = self.catalog();
        let edited = changed.and_then(|changed| catalog.update_edited(changed, writes));
        let may_have_moved = edited.is_none();
        let errors =
            edited.unwrap_or_else(|| [catalog.update(writes), catalog.ambiguities()].concat());
        drop(catalog);
        self.reload_changed(may_have_moved);
        errors
    }

    /// Reloads after a move that the catalog already knows of.
    pub(crate) fn reload_after_move(&self) {
        let _reloading = lock(&self.0.reloading);
        self.reload_changed(true);
    }

    /// Whether a file that a loaded asset came from has changed, among those that pass the filter.
    pub(super) fn has_changed_among(&self, mut filter: impl FnMut(&Path) -> bool) -> bool {
        self.0.store.loaded_from_files().iter().any(|(_, stamps)| stamps.have_changed(&mut filter))
    }

    fn reload_changed(&self, may_have_moved: bool) {
        let store = &self.0.store;
        if self.0.settings.refresh(self.project()) {
            store.bump_revision();
        }
        for (slot, stamps) in store.loaded_from_files() {
            let has_moved = may_have_moved && {
                let location = self.catalog().locate(slot.id());
                location.as_ref().map(|it| it.path.as_path()) != stamps.first_path()
            };
            if has_moved || stamps.have_changed(|_| true) {
                // A deleted file is not reported until something asks for its asset.
                let exists = || self.path_of(slot.id()).is_some_and(|path| path.exists());
                store.reload(&slot, self, exists);
            }
        }
    }
}
