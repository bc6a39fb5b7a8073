//! Reloads assets as their files change.

use std::ops::ControlFlow::{self, Break, Continue};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::{EventKind, RecursiveMode, Watcher as _};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Assets;
use crate::files::paths;

/// Programs save in several steps, so a reload waits for this much quiet.
const QUIET: Duration = Duration::from_millis(60);
/// Steady writing elsewhere in the project delays a reload by no more than this.
const LONGEST_WAIT: Duration = Duration::from_millis(400);
/// How often to look at files that the system sends no events for.
const POLL: Duration = Duration::from_millis(400);

/// Whether a [`Watcher`] may write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sidecars {
    /// It writes nothing, as suits a player.
    Leave,
    /// It calls [`Assets::write_sidecars`] at the start and after each change, as suits an editor.
    Maintain,
}

/// Reloads changed assets on a thread of its own, until it is dropped.
#[derive(Debug)]
pub struct Watcher(Sender<Signal>);

enum Signal {
    /// With no paths, anything may have.
    Changed(Vec<PathBuf>),
    Stop,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.send(Signal::Stop);
    }
}

impl Assets {
    /// Starts reloading assets whose files change. `on_reload` runs on the watcher's thread after
    /// any has been, so that it can wake a window that sleeps.
    #[must_use = "watching stops when the watcher is dropped"]
    pub fn watch(&self, sidecars: Sidecars, on_reload: impl Fn() + Send + 'static) -> Watcher {
        let (sender, signals) = mpsc::channel();
        let (assets, events) = (self.clone(), sender.clone());
        let thread = std::thread::Builder::new().name("filbert-watch".into());
        if let Err(error) = thread.spawn(move || assets.run(sidecars, events, &signals, on_reload))
        {
            log::warn!("changed files will not be reloaded: {error}");
        }
        Watcher(sender)
    }

    fn run(
        &self,
        sidecars: Sidecars,
        events: Sender<Signal>,
        signals: &Receiver<Signal>,
        on_reload: impl Fn(),
    ) {
        let folder = self.project().own_folder();
        let subscription = folder.and_then(|folder| {
            let refused =
                |error: &_| log::info!("{}: polling for changes: {error}", folder.display());
            subscribe(folder, events).inspect_err(refused).ok()
        });
        let watched = folder.filter(|_| subscription.is_some());
        // A file that is a link changes with no event.
        let is_unwatched =
            |path: &Path| watched.is_none_or(|folder| !is_seen(folder, path) || path.is_symlink());
        let (mut reported, mut changed) = (FxHashSet::default(), None);
        loop {
            let revision = self.revision();
            for error in self.catch_up(changed.as_deref(), sidecars) {
                // Each failure is told once, and the draft that it left sends no event.
                if reported.insert(error.to_string()) {
                    log::warn!("{error}");
                }
            }
            if self.revision() != revision {
                on_reload();
            }
            // Remembered, so that a poll asks the disk only about the files that it must.
            let mut unwatched = FxHashMap::default();
            let mut is_polled = |path: &Path| {
                *unwatched.entry(path.to_owned()).or_insert_with(|| is_unwatched(path))
            };
            match wait_for_change(signals, || self.has_changed_among(&mut is_polled)) {
                Continue(paths) => changed = paths,
                Break(()) => return,
            }
        }
    }
}

/// Gives the paths that have changed, where they are known.
fn wait_for_change(
    signals: &Receiver<Signal>,
    mut poll: impl FnMut() -> bool,
) -> ControlFlow<(), Option<Vec<PathBuf>>> {
    let (mut first, mut changed) = (None, Some(FxHashSet::default()));
    loop {
        match signals.recv_timeout(if first.is_some() { QUIET } else { POLL }) {
            Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return Break(()),
            Ok(Signal::Changed(paths)) => {
                match &mut changed {
                    Some(changed) if !paths.is_empty() => changed.extend(paths),
                    _ => changed = None,
                }
                if first.get_or_insert_with(Instant::now).elapsed() > LONGEST_WAIT {
                    break;
                }
            }
            Err(RecvTimeoutError::Timeout) if first.is_some() => break,
            Err(RecvTimeoutError::Timeout) if poll() => return Continue(None),
            Err(RecvTimeoutError::Timeout) => {}
        }
    }
    Continue(changed.map(Vec::from_iter))
}

fn subscribe(
    folder: &Path,
    events: Sender<Signal>,
) -> notify::Result<impl notify::Watcher + use<>> {
    let root = folder.to_owned();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // An error or an event with no path may hide any change.
        let notify::Event { kind, mut paths, .. } = event.unwrap_or_default();
        let is_unknown = paths.is_empty();
        paths.retain(|path| is_seen(&root, path));
        // Reading a file is an event too.
        if !matches!(kind, EventKind::Access(_)) && (is_unknown || !paths.is_empty()) {
            _ = events.send(Signal::Changed(paths));
        }
    })?;
    watcher.watch(folder, RecursiveMode::Recursive)?;
    Ok(watcher)
}

/// Whether events about a path are heeded. Builds and version control write a lot.
pub(super) fn is_seen(folder: &Path, path: &Path) -> bool {
    let is_noisy =
        |step: &Path| paths::name_of(step).starts_with('.') || paths::is_build_output(step);
    path.starts_with(folder) && !path.ancestors().take_while(|&it| it != folder).any(is_noisy)
}
