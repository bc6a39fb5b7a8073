//! Carries a panic from the thread where it happened to the thread that asked for the work.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use crate::sync::atomic::AtomicBool;
use crate::sync::atomic::Ordering::Relaxed;
use crate::sync::{Mutex, lock};

type Payload = Box<dyn Any + Send>;

/// Keeps the panic from the earliest piece of a job, which is the one that a serial run would
/// raise.
pub(crate) struct FirstPanic {
    happened: AtomicBool,
    earliest: Mutex<Option<(usize, Payload)>>,
}

impl FirstPanic {
    pub(crate) fn new() -> Self {
        Self { happened: AtomicBool::new(false), earliest: Mutex::new(None) }
    }

    /// Runs the piece of work at `position`. Never unwinds.
    pub(crate) fn catch(&self, position: usize, piece: impl FnOnce()) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(piece)) {
            self.keep(position, payload);
        }
    }

    #[cold]
    fn keep(&self, position: usize, payload: Payload) {
        self.happened.store(true, Relaxed);
        let mut earliest = lock(&self.earliest);
        let loser = match &*earliest {
            Some((kept, _)) if *kept < position => Some((position, payload)),
            _ => earliest.replace((position, payload)),
        };
        drop(earliest);
        discard(loser);
    }

    pub(crate) fn happened(&self) -> bool {
        self.happened.load(Relaxed)
    }

    /// Continues the kept panic, if any, on this thread. Call it after every helper has left.
    pub(crate) fn resume(&self) {
        if self.happened() {
            let earliest = lock(&self.earliest).take();
            if let Some((_, payload)) = earliest {
                resume_unwind(payload);
            }
        }
    }
}

/// Drops a value whose destructor might panic, on a thread that must not unwind.
pub(crate) fn discard<T>(value: T) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(|| drop(value))) {
        std::mem::forget(payload);
    }
}
