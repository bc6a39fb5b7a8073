//! The lane for work that outlasts a frame: loading, compiling, sweeps.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use crate::panics::discard;

/// Threads that are separate from any [`Pool`](crate::Pool), so a waiting frame never picks up a
/// long load.
///
/// Clones share the threads. When the last is dropped, they finish the tasks already spawned and
/// stop; the drop doesn't wait for that. Inside a task, rayon's parallel iterators use this lane.
///
/// ```
/// let background = filbert_jobs::Background::new(1);
/// let task = background.spawn(|| "a texture".len());
/// assert_eq!(task.wait(), 9);
/// ```
#[derive(Clone, Debug)]
pub struct Background {
    threads: Arc<rayon::ThreadPool>,
}

impl Background {
    /// Starts a lane of `threads` threads. 0 counts as 1.
    ///
    /// # Panics
    /// If the system refuses to start a thread.
    pub fn new(threads: usize) -> Self {
        let threads = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.clamp(1, crate::Pool::MAX_THREADS))
            .thread_name(|index| format!("filbert-back-{index}"))
            .build()
            .unwrap_or_else(|error| panic!("can't start the background threads: {error}"));
        Self { threads: Arc::new(threads) }
    }

    /// Queues `f`. It runs even if the returned task is dropped.
    pub fn spawn<T: Send + 'static>(&self, f: impl FnOnce() -> T + Send + 'static) -> Task<T> {
        let result =
            Arc::new(ResultCell { state: Mutex::new(State::Running), filled: Condvar::new() });
        let task = Task { result: Arc::clone(&result) };
        self.threads.spawn_fifo(move || {
            let outcome = catch_unwind(AssertUnwindSafe(f));
            *result.lock() = State::Finished(outcome);
            result.filled.notify_all();
            // If the `Task` is gone, this drops the result. That drop may panic, and rayon would
            // abort.
            discard(result);
        });
        task
    }
}

enum State<T> {
    Running,
    Finished(std::thread::Result<T>),
    Taken,
}

struct ResultCell<T> {
    state: Mutex<State<T>>,
    filled: Condvar,
}

impl<T> ResultCell<T> {
    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A handle to the result of [`Background::spawn`]. If the work panicked, taking the result resumes
/// that panic.
pub struct Task<T> {
    result: Arc<ResultCell<T>>,
}

impl<T> Task<T> {
    /// Whether the work has ended.
    pub fn is_finished(&self) -> bool {
        !matches!(*self.result.lock(), State::Running)
    }

    /// The result, if it is ready and hasn't been taken. Never waits for the work.
    pub fn try_take(&self) -> Option<T> {
        if !self.is_finished() {
            return None;
        }
        let state = std::mem::replace(&mut *self.result.lock(), State::Taken);
        match state {
            State::Finished(outcome) => Some(outcome.unwrap_or_else(|panic| resume_unwind(panic))),
            State::Running | State::Taken => None,
        }
    }

    /// Blocks until the result is ready. One background task may wait for another that it spawned.
    ///
    /// # Panics
    /// If [`try_take`](Self::try_take) has already returned the result.
    pub fn wait(self) -> T {
        // On a background thread, the awaited work may be queued behind the current task, so run
        // the queue meanwhile. On any other thread this runs nothing.
        while !self.is_finished() && rayon::yield_now() == Some(rayon::Yield::Executed) {}
        let running = |state: &mut State<T>| matches!(state, State::Running);
        drop(self.result.filled.wait_while(self.result.lock(), running));
        self.try_take().expect("the task's result was already taken")
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("finished", &self.is_finished()).finish()
    }
}
