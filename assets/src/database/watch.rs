//! Reloads assets as their files change.

use std::path::Path;

use filbert_files::{Changed, Changes};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Assets;
use crate::files::paths;
use crate::project::Project;

/// Whether a [`Watcher`] may write sidecars.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sidecars {
    /// It writes nothing, as suits a player.
    Leave,
    /// It calls [`Assets::write_sidecars`] at the start and after each change, as suits an editor.
    Maintain,
}

/// Watches a project's files on a thread of its own, until it is dropped.
#[derive(Debug)]
pub struct Watcher {
    _thread: Option<filbert_files::Watcher>,
}

impl Watcher {
    /// Calls `run` on a new thread, with the changes to a project's folder. Build output is left
    /// out. [`Assets::watch`] reloads assets in this way, and the runtime recompiles scripts.
    pub fn spawn(project: &Project, run: impl FnOnce(Changes) + Send + 'static) -> Self {
        let folder = project.own_folder().map(Path::to_owned);
        let thread =
            filbert_files::Watcher::spawn("filbert-watch", folder, paths::is_build_output, run);
        let warn = |error: &_| log::warn!("changed files will not be reloaded: {error}");
        Self { _thread: thread.inspect_err(warn).ok() }
    }
}

impl Assets {
    /// Starts reloading assets whose files change. `on_reload` runs on the watcher's thread after
    /// each reload, so that it can wake a window that sleeps.
    ///
    /// An asset reloads when its file, its sidecar or a file that it names changes. That happens
    /// 60 ms after the last write, or at most 400 ms after the first. Links, and files outside the
    /// project, are polled every 400 ms.
    ///
    /// Loading, editing or moving an asset that has a sidecar costs the same in a project of any
    /// size. The whole folder is searched once when a file has no sidecar, has changed since its
    /// sidecar was written, appears or disappears, or when a folder moves.
    #[must_use = "watching stops when the watcher is dropped"]
    pub fn watch(&self, sidecars: Sidecars, on_reload: impl Fn() + Send + 'static) -> Watcher {
        let assets = self.clone();
        Watcher::spawn(self.project(), move |changes| {
            assets.follow_changes(&changes, sidecars, on_reload)
        })
    }

    fn follow_changes(&self, changes: &Changes, sidecars: Sidecars, on_reload: impl Fn()) {
        let (mut reported, mut changed) = (FxHashSet::default(), None);
        loop {
            let revision = self.revision();
            for error in self.update_and_reload(changed.as_deref(), sidecars) {
                // The same failure comes back after every change, so each is logged only once.
                if reported.insert(error.to_string()) {
                    log::warn!("{error}");
                }
            }
            if self.revision() != revision {
                on_reload();
            }
            // The answers are cached, so that a poll asks the disk only about the files that it must.
            let mut is_polled = FxHashMap::default();
            let mut needs_polling = |path: &Path| {
                *is_polled.entry(path.to_owned()).or_insert_with(|| changes.needs_polling(path))
            };
            changed = match changes.wait(|| self.has_changed_among(&mut needs_polling)) {
                Some(Changed::Paths(paths)) => Some(paths),
                Some(Changed::Unknown) => None,
                None => return,
            };
        }
    }
}
