//! Waits for files to change, on a thread of its own.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use notify::event::ModifyKind;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher as _};
use rustc_hash::FxHashSet;

use crate::paths;

/// Programs save in several steps, so changes are reported after this long with no event.
const DEBOUNCE: Duration = Duration::from_millis(60);
/// Steady writing delays a report by no more than this.
const MAX_DELAY: Duration = Duration::from_millis(400);
/// How often to poll for changes that the system sends no events for.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

/// Tells whether the events in a subfolder, such as a build's output, are to be ignored.
type IsIgnored = fn(&Path) -> bool;

/// A thread that watches files. Dropping this stops it.
#[derive(Debug)]
pub struct Watcher(Sender<Signal>);

enum Signal {
    Changed(Changed),
    Stop,
}

/// What [`Changes::wait`] reports.
#[derive(Debug)]
pub enum Changed {
    /// These files or folders were written, added, removed or renamed.
    Paths(Vec<PathBuf>),
    /// Any file may have changed.
    Unknown,
}

impl Watcher {
    /// Starts a thread that subscribes to the system's events for `folder`, and then calls `run`.
    /// With no folder, or if the system refuses, changes are found only by polling.
    pub fn spawn(
        name: &str,
        folder: Option<PathBuf>,
        is_ignored: IsIgnored,
        run: impl FnOnce(Changes) + Send + 'static,
    ) -> io::Result<Self> {
        let (sender, signals) = mpsc::channel();
        let events = sender.clone();
        std::thread::Builder::new().name(name.into()).spawn(move || {
            let subscription = folder.and_then(|folder| {
                let refused =
                    |error: &_| log::info!("{}: polling for changes: {error}", folder.display());
                let watcher = subscribe(&folder, is_ignored, events).inspect_err(refused).ok()?;
                Some((folder, watcher))
            });
            run(Changes { signals, subscription, is_ignored });
        })?;
        Ok(Self(sender))
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.send(Signal::Stop);
    }
}

/// The changes that a [`Watcher`]'s thread waits for.
pub struct Changes {
    signals: Receiver<Signal>,
    subscription: Option<(PathBuf, RecommendedWatcher)>,
    is_ignored: IsIgnored,
}

impl Changes {
    /// Whether a file must be polled. No events come for a link, or for a path outside what is
    /// watched.
    pub fn needs_polling(&self, path: &Path) -> bool {
        let folder = self.subscription.as_ref().map(|(folder, _)| folder);
        folder.is_none_or(|folder| !is_watched(folder, path, self.is_ignored) || path.is_symlink())
    }

    /// Waits for the next batch of changes, or gives `None` once the [`Watcher`] is dropped. While
    /// no events come, it calls `poll` regularly to ask whether anything has changed.
    pub fn wait(&self, mut poll: impl FnMut() -> bool) -> Option<Changed> {
        let (mut first_event, mut paths, mut is_unknown) = (None, FxHashSet::default(), false);
        loop {
            let timeout = if first_event.is_some() { DEBOUNCE } else { POLL_INTERVAL };
            match self.signals.recv_timeout(timeout) {
                Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return None,
                Ok(Signal::Changed(changed)) => {
                    match changed {
                        Changed::Paths(more) => paths.extend(more),
                        Changed::Unknown => is_unknown = true,
                    }
                    if first_event.get_or_insert_with(Instant::now).elapsed() > MAX_DELAY {
                        break;
                    }
                }
                Err(RecvTimeoutError::Timeout) if first_event.is_some() => break,
                Err(RecvTimeoutError::Timeout) if poll() => return Some(Changed::Unknown),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        Some(if is_unknown { Changed::Unknown } else { Changed::Paths(Vec::from_iter(paths)) })
    }
}

fn subscribe(
    folder: &Path,
    is_ignored: IsIgnored,
    events: Sender<Signal>,
) -> notify::Result<RecommendedWatcher> {
    let root = folder.to_owned();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // An error, or an event with no path, may hide any change.
        let notify::Event { kind, mut paths, .. } = event.unwrap_or_default();
        let is_unknown = paths.is_empty();
        paths.retain(|path| is_watched(&root, path, is_ignored));
        // Windows also reports the folder of each changed file, as if all its files had changed.
        if cfg!(windows) && kind == EventKind::Modify(ModifyKind::Any) {
            paths.retain(|path| !path.is_dir());
        }
        // Reading a file also sends an event, which must not count as a change.
        if !matches!(kind, EventKind::Access(_)) && (is_unknown || !paths.is_empty()) {
            let changed = if is_unknown { Changed::Unknown } else { Changed::Paths(paths) };
            _ = events.send(Signal::Changed(changed));
        }
    })?;
    watcher.watch(folder, RecursiveMode::Recursive)?;
    Ok(watcher)
}

/// Whether a [`Watcher`] of `folder` reports events for a path. It leaves out hidden folders, where
/// version control writes a lot, and those that `is_ignored` picks.
pub fn is_watched(folder: &Path, path: &Path, is_ignored: IsIgnored) -> bool {
    let is_skipped = |step: &Path| paths::name_of(step).starts_with('.') || is_ignored(step);
    path.starts_with(folder) && !path.ancestors().take_while(|&it| it != folder).any(is_skipped)
}
