//! Ctrl+C and other requests to end a program take effect between two frames, so that nothing is
//! lost.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Once};

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static IS_REQUESTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// Holds back a request to end the process, from [`defer`](Self::defer) until it is dropped.
///
/// A second Ctrl+C ends the process at once, so that a frame that hangs can still be ended. SIGTERM
/// and SIGHUP often come in pairs, so a second one of those gives the frame three more seconds.
/// When its console is closed, Windows gives a program five seconds.
#[derive(Debug)]
pub struct Interrupt(());

impl Interrupt {
    /// Installs the handlers. Call it before .NET is loaded, since .NET passes signals on to the
    /// handler that it finds.
    pub fn listen() -> Self {
        static LISTENING: Once = Once::new();
        LISTENING.call_once(|| {
            LazyLock::force(&IS_REQUESTED);
            system::listen();
        });
        Self(())
    }

    /// Starts deferring requests to end, and returns the flag that such a request sets.
    pub fn defer(&self) -> Arc<AtomicBool> {
        IS_DEFERRED.store(true, SeqCst);
        Arc::clone(&IS_REQUESTED)
    }

    /// Cancels the three-second limit once frames have stopped, so that saving may take as long as
    /// it needs.
    pub fn begin_saving(&self) {
        #[cfg(unix)]
        system::cancel_time_limit();
    }

    /// If a request was deferred, ends the process as that request would have, so that a shell knows
    /// to stop its loop too. Any error in `ended` is logged first. Otherwise it returns `ended`.
    pub fn exit_if_requested(self, ended: Result<(), crate::Error>) -> Result<(), crate::Error> {
        if IS_REQUESTED.load(SeqCst) {
            if let Err(error) = &ended {
                log::error!("{error}");
            }
            crate::game_log::close();
            system::exit_as_requested();
        }
        ended
    }
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        IS_DEFERRED.store(false, SeqCst);
    }
}
