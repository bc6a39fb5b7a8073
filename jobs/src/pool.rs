//! The pool's handle, and starting and stopping its worker threads.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use crate::board::JobBoard;
use crate::signal::Backoff;
use crate::sync::{thread, thread_cell};

/// The usual size of a main thread's stack, so that work that fits there also fits on a worker.
#[cfg(not(loom))]
const STACK_BYTES: usize = 8 << 20;

thread_cell! {
    static WORKER_INDEX: Option<usize> = None;
}

/// This thread's number in its pool, from 1 to `threads() - 1`, or `None` if it isn't a worker.
///
/// 0 is left for the calling thread, so `worker_index().unwrap_or(0)` is a lane in a profile.
/// Which thread runs what varies from run to run: never let this decide a result.
pub fn worker_index() -> Option<usize> {
    WORKER_INDEX.with(|index| index.get())
}

/// A handle to a set of worker threads, which stop when the last clone is dropped.
///
/// Every call blocks until its work is done, and the calling thread works too. Calls nest, and any
/// number of threads may use one pool at once. If a closure panics, work that hasn't started may be
/// skipped, the panic continues in the caller once the rest has ended, and the pool stays usable.
#[derive(Clone, Default)]
pub struct Pool {
    workers: Option<Arc<Workers>>,
}

// Panics are caught piece by piece, and leave nothing in the pool half done.
impl UnwindSafe for Pool {}
impl RefUnwindSafe for Pool {}

impl Pool {
    /// The most threads that a pool has.
    pub const MAX_THREADS: usize = 1024;

    /// Starts a pool of `threads` threads, the caller included. 0 counts as 1.
    ///
    /// Past [`MAX_THREADS`](Self::MAX_THREADS), or if the system refuses a thread, the pool has
    /// fewer; [`threads`](Self::threads) tells.
    pub fn new(threads: usize) -> Self {
        let threads = threads.min(Self::MAX_THREADS);
        Self { workers: (threads > 1).then(|| Arc::new(Workers::start(threads))) }
    }

    /// A pool with no workers: everything runs on the caller, in index order. Costs nothing to make.
    pub const fn serial() -> Self {
        Self { workers: None }
    }

    /// How many threads share a call's work, the caller included.
    #[inline]
    pub fn threads(&self) -> usize {
        self.workers.as_ref().map_or(1, |workers| workers.handles.len() + 1)
    }

    #[inline]
    pub(crate) fn board(&self) -> Option<&JobBoard> {
        self.workers.as_ref().map(|workers| &*workers.board)
    }
}

impl fmt::Debug for Pool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pool").field("threads", &self.threads()).finish()
    }
}

struct Workers {
    board: Arc<JobBoard>,
    handles: Vec<thread::JoinHandle<()>>,
}

impl Workers {
    fn start(threads: usize) -> Self {
        let board = Arc::new(JobBoard::new(Backoff::for_threads(threads)));
        let spawn = |index| {
            let board = Arc::clone(&board);
            spawn_worker(index, move || {
                WORKER_INDEX.with(|cell| cell.set(Some(index)));
                board.worker_loop();
            })
        };
        let handles = (1..threads).map_while(spawn).collect();
        Self { board, handles }
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        // A job's owner borrows a `Pool`, and the last `Pool` is being dropped. So no job is
        // running, and this thread is not one of the workers that it joins.
        self.board.stop();
        for handle in self.handles.drain(..) {
            // Workers catch every panic of the work that they run.
            let _ = handle.join();
        }
    }
}

/// Returns only once the thread is running, so that a new thread's allocations never happen during
/// a frame.
#[cfg(not(loom))]
fn spawn_worker(
    index: usize,
    worker_loop: impl FnOnce() + Send + 'static,
) -> Option<thread::JoinHandle<()>> {
    let started = Arc::new(std::sync::Barrier::new(2));
    let started_there = Arc::clone(&started);
    let builder = thread::Builder::new().name(format!("filbert-job-{index}"));
    let handle = builder.stack_size(STACK_BYTES).spawn(move || {
        started_there.wait();
        worker_loop();
    });
    handle.ok().inspect(|_| {
        started.wait();
    })
}

#[cfg(loom)]
fn spawn_worker(
    _: usize,
    worker_loop: impl FnOnce() + Send + 'static,
) -> Option<thread::JoinHandle<()>> {
    Some(thread::spawn(worker_loop))
}
