//! The queue of background loads, and its progress.

use std::num::NonZero;
use std::sync::{Arc, Condvar, Mutex, OnceLock};
use std::time::Duration;

use filbert_jobs::Background;

use crate::sync::lock;

/// When an asset that loads in the background becomes visible.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Admission {
    /// In the frame after it was asked for, waiting if need be. Runs are then the same on any disk.
    #[default]
    Fixed,
    /// In the first later frame in which it is ready. No frame waits.
    WhenReady,
}

/// Counts the background loads since the last time that none was running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many have ended, including those that failed.
    pub done: usize,
    /// How many were asked for.
    pub total: usize,
}

impl Progress {
    /// Whether nothing is loading.
    pub fn is_finished(self) -> bool {
        self.done == self.total
    }
}

#[derive(Default)]
pub(crate) struct LoadQueue {
    /// The worker threads, which start with the first load.
    workers: OnceLock<Background>,
    counter: Arc<Counter>,
    admission: Mutex<Admission>,
}

#[derive(Default)]
struct Counter {
    progress: Mutex<Progress>,
    changed: Condvar,
}

/// Counts a load as done when the guard is dropped, which happens even if the importer panics.
struct DoneGuard(Arc<Counter>);

impl Drop for DoneGuard {
    fn drop(&mut self) {
        lock(&self.0.progress).done += 1;
        self.0.changed.notify_all();
    }
}

impl LoadQueue {
    /// Runs `load` on a background thread. Its captured values are dropped before it counts as
    /// done.
    pub fn spawn(&self, load: impl FnOnce() + Send + 'static) {
        let mut progress = lock(&self.counter.progress);
        if progress.is_finished() {
            *progress = Progress::default();
        }
        progress.total += 1;
        let cores = || std::thread::available_parallelism().map_or(1, NonZero::get);
        let done = DoneGuard(self.counter.clone());
        self.workers.get_or_init(|| Background::new(cores().min(8))).spawn(move || {
            load();
            drop(done);
        });
    }

    pub fn progress(&self) -> Progress {
        *lock(&self.counter.progress)
    }

    /// Waits until nothing is loading, for at most `limit`.
    pub fn wait(&self, limit: Duration) {
        let Counter { progress, changed } = &*self.counter;
        drop(changed.wait_timeout_while(lock(progress), limit, |it| !it.is_finished()));
    }

    pub fn admission(&self) -> Admission {
        *lock(&self.admission)
    }

    pub fn set_admission(&self, admission: Admission) {
        *lock(&self.admission) = admission;
    }
}
