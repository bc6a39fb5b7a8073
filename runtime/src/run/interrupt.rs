//! Ctrl+C ends a run between two frames, so that its recording and other outputs aren't lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use signal_hook::consts::SIGINT;
use signal_hook::{flag, low_level};

/// Holds Ctrl+C back from [`defer`](Self::defer) until it is dropped. A second is never held
/// back, so that a frame that hangs can still be ended.
pub(super) struct Interrupt {
    is_fatal: Arc<AtomicBool>,
    has_come: Arc<AtomicBool>,
}

impl Interrupt {
    /// Call it before .NET is loaded, which passes signals on to the handler that it finds.
    pub fn listen() -> Self {
        let (is_fatal, has_come) = (Arc::new(AtomicBool::new(true)), Arc::default());
        // These act in the order in which they are registered.
        let listening = flag::register_conditional_default(SIGINT, Arc::clone(&is_fatal))
            .and_then(|_| flag::register(SIGINT, Arc::clone(&is_fatal)))
            .and_then(|_| flag::register(SIGINT, Arc::clone(&has_come)));
        if let Err(error) = listening {
            log::warn!("Ctrl+C will end the run without its outputs: {error}");
        }
        Self { is_fatal, has_come }
    }

    /// Returns what Ctrl+C will set.
    pub fn defer(&self) -> Arc<AtomicBool> {
        self.is_fatal.store(false, SeqCst);
        Arc::clone(&self.has_come)
    }

    /// Ends the process if Ctrl+C has come, as that is how a shell knows to stop its loop too.
    pub fn pass_on(self) {
        if self.has_come.load(SeqCst) {
            _ = low_level::emulate_default_handler(SIGINT);
        }
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        self.is_fatal.store(true, SeqCst);
    }
}
